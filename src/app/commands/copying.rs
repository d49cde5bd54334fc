//! Copying the selection, or an address whole however the screen has wrapped it.

use serde_json::Value;

use super::Command;
use crate::{
    app::{
        Effect,
        intent::{Intent, Planned},
        overlays::{Choice, Picker},
        scene::{RoomScene, Scene},
    },
    layout::lines::muted,
    room::{Room, Subject},
    text::{self, Line},
};

/// In the conversation, the addresses of this many entries are offered, from the selected one back.
const ENTRIES_BACK: usize = 50;

pub const COPY: Command =
    Command::new("copy", "Copy the selection", copy).keys("Y").also("yank clipboard");

pub const COPY_ADDRESS: Command =
    Command::new("copy-address", "Copy a whole address from the selection", copy_address)
        .keys("U")
        .also("url link");

/// Anything hidden in the text is made visible.
fn copy(scene: Scene) -> Planned {
    let own = scene.overlays.body().and_then(|body| body.selected_text());
    let text = own.or_else(|| text_of(&scene.in_room().ok()?));
    let text = text.ok_or("select something with text in it first")?;
    Ok(Intent::effect(Effect::Copy { text: text::visible_block(&text), lead: String::new() }))
}

fn text_of(RoomScene { room, subject, .. }: &RoomScene) -> Option<String> {
    Some(match subject.as_ref()? {
        Subject::Entry(key) => {
            let entry = &room.history.get(room.history.position(*key).ok()?)?.entry;
            entry.said.as_deref().map_or_else(|| room.narrate(entry), str::to_owned)
        }
        Subject::Action(id) => room.action_title(id),
        Subject::Round(id, version) => {
            room.round(id, version)?.round()?.revision.sha256.to_string()
        }
        Subject::Artifact(id) => room.artifacts.get(id)?.newest()?.sha256.to_string(),
        Subject::Decision(number) => room.decisions.get(number)?.decision.question.clone(),
        _ => return None,
    })
}

fn copy_address(scene: Scene) -> Planned {
    let here = scene.in_room()?;
    let body = scene.overlays.body();
    let own = body.and_then(|body| body.selected_text()).map(|text| (text, Line::new()));
    let entries = if body.is_some() { 1 } else { ENTRIES_BACK };
    let of_subject = here.subject.iter().flat_map(|it| texts(here.room, it, entries));
    let mut choices: Vec<Choice> = Vec::new();
    for (words, by) in own.into_iter().chain(of_subject) {
        for address in text::markdown_addresses(&words) {
            if choices.iter().all(|known| known.label != address) {
                let lead = format!("{address} · ");
                let intent = Intent::effect(Effect::Copy { text: address.clone(), lead });
                choices.push(Choice::new(address, by.clone(), intent));
            }
        }
    }
    Picker::unless_only_one("Copy an address", choices).ok_or("there is no address here".into())
}

/// What has been written in and about something, each with its author where that is known.
fn texts(room: &Room, subject: &Subject, entries: usize) -> Vec<(String, Line)> {
    let whole = match subject {
        Subject::Entry(key) => {
            let last = room.history.position(*key).unwrap_or_else(|near| near);
            let entries = (0..=last).rev().take(entries).filter_map(|at| room.history.get(at));
            let said = entries.filter_map(|logged| {
                let by = muted(logged.entry.who.as_deref().unwrap_or_default()).truncated(16);
                Some((logged.entry.said.as_deref()?.to_owned(), by))
            });
            return said.collect();
        }
        Subject::Action(id) | Subject::Round(id, _) => {
            serde_json::to_value(room.actions.get(id).map(|it| (&it.action, it.reviews.as_deref())))
        }
        Subject::Artifact(id) => {
            serde_json::to_value(room.artifacts.get(id).map(|it| &it.artifact))
        }
        Subject::Decision(number) => {
            let known = room.decisions.get(number);
            serde_json::to_value(known.map(|it| (&it.abstentions, &it.choices, &it.decision)))
        }
        _ => return Vec::new(),
    };
    strings(whole.unwrap_or_default()).into_iter().map(|it| (it, Line::new())).collect()
}

fn strings(value: Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.into_iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.into_values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
