//! The commands of a form, a prompt or a picker. Every other key there is text.

use super::{ALWAYS, Command, Scope};
use crate::app::{
    form::Form,
    intent::{Intent, Planned},
    overlays::Edit,
    scene::Scene,
};

pub static TYPING: Scope = Scope {
    title: "While typing",
    beneath: Some(&ALWAYS),
    commands: &[
        Command::new("submit", "Send a message, or go on to the question", |_| Ok(Intent::Submit))
            .keys("enter")
            .live_hint(submit_hint),
        Command::new("new-line", "Break the line", |_| Ok(Intent::Edit(Edit::Text("\n".into()))))
            .keys("ctrl-j alt-enter")
            .live_hint(|scene| scene.overlays.form()?.takes_lines().then_some("new line")),
        NEXT_FIELD,
        Command::new("previous-field", "Go to the previous field", |_| {
            Ok(Intent::Edit(Edit::NextField { forward: false }))
        })
        .keys("shift-tab"),
        Command::new("editor", "Edit the text in `$VISUAL` or `$EDITOR`", |_| {
            Ok(Intent::Edit(Edit::InEditor))
        })
        .keys("ctrl-x alt-e")
        .live_hint(|scene| scene.overlays.form()?.long_field().map(|_| "$EDITOR")),
        LEAVE,
    ],
};

pub const NEXT_FIELD: Command =
    Command::new("next-field", "Complete a name after `@`, or go to the next field", next_field)
        .keys("tab")
        .live_hint(next_field_hint);

pub const LEAVE: Command = Command::new("leave", "Leave, keeping the draft", |_| Ok(Intent::Leave))
    .keys("esc")
    .live_hint(|scene| Some(scene.overlays.form().map_or("close", |_| "keep draft")));

fn submit_hint(scene: Scene) -> Option<&'static str> {
    let Some(Form { spec, .. }) = scene.overlays.form() else { return Some("choose") };
    let turn = scene.cx.room().and_then(|room| room.turn.as_ref()).filter(|_| spec.speech);
    Some(if turn.is_some_and(|turn| turn.own.is_none()) { "queue" } else { spec.enter })
}

fn next_field(scene: Scene) -> Planned {
    let completion = scene.overlays.form().and_then(|form| form.completion(scene.cx.room()?));
    Ok(completion.map_or(Intent::Edit(Edit::NextField { forward: true }), |it| it.taking()))
}

fn next_field_hint(scene: Scene) -> Option<&'static str> {
    let form = scene.overlays.form()?;
    match scene.cx.room().and_then(|room| form.completion(room)) {
        Some(_) => Some("complete the name"),
        None => (form.spec.fields.len() > 1).then_some("next field"),
    }
}
