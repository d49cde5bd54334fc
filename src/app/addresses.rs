//! Copying an address whole, however the screen has wrapped it.

use serde_json::Value;

use super::{
    App,
    overlays::{Choice, Picker},
    plan::{Planned, locally},
};
use crate::{
    layout::panes::muted,
    room::{Room, Subject},
    text::{self, Line, Tone},
};

/// In the conversation, the addresses of this many entries are offered, from the selected one back.
const ENTRIES_BACK: usize = 50;

impl App {
    pub(super) fn copying_an_address(&self) -> Planned {
        let scene = self.scene()?;
        let own = self.body().and_then(|body| body.selected_text());
        let entries = if self.body().is_some() { 1 } else { ENTRIES_BACK };
        let of_subject = scene.subject.iter().flat_map(|it| texts(scene.room, it, entries));
        let mut addresses: Vec<(String, Line)> = Vec::new();
        for (words, by) in own.map(|it| (it, Line::new())).into_iter().chain(of_subject) {
            for address in text::markdown_addresses(&words) {
                if addresses.iter().all(|(known, _)| *known != address) {
                    addresses.push((address, by.clone()));
                }
            }
        }
        let choice = |(address, by): (String, Line)| {
            Choice::new(address.clone(), by, move |app| app.copy_address(&address))
        };
        match &addresses[..] {
            [] => Err("there is no address here".into()),
            [_] => locally(move |app| app.copy_address(&addresses[0].0)),
            _ => locally(move |app| {
                app.open(Picker::new(
                    "Copy an address",
                    addresses.into_iter().map(choice).collect(),
                ))
            }),
        }
    }

    fn copy_address(&mut self, address: &str) {
        let said = format!("{address} · {}", self.copy(address.to_owned()));
        self.tell(Tone::Plain, said);
    }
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
