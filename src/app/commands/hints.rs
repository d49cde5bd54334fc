//! The words of the hints that depend on the moment.

use crate::{
    app::{App, desk::Desk, field::Kind, overlays::Topic},
    layout::geometry::Pane,
    room::Subject,
};

pub fn panes_only(app: &App, words: &'static str) -> Option<&'static str> {
    (app.body().is_none() && app.pane.is_on_dashboard()).then_some(words)
}

pub fn source_hint(app: &App) -> Option<&'static str> {
    match app.exact {
        true => Some("rendered"),
        false => panes_only(app, "source").filter(|_| app.pane == Pane::Conversation),
    }
}

pub fn new_line_hint(app: &App) -> Option<&'static str> {
    let form = app.form()?;
    matches!(form.spec.fields.get(form.focus)?.kind, Kind::Text(_)).then_some("new line")
}

pub fn open_hint(app: &App) -> Option<&'static str> {
    Some(match (app.body(), app.pane) {
        (Some(body), _) if body.get::<Desk>().is_some() => return None,
        _ if matches!(app.topic(), Some(Topic::Agents { .. })) => "calls",
        _ if matches!(app.topic(), Some(Topic::Guide(_))) => "next step",
        (Some(_), _) if matches!(app.subject(), Some(Subject::Decision(_))) => return None,
        (Some(_), _) => "artifact",
        (None, Pane::Reviews) => "review",
        (None, Pane::Stalls | Pane::Timeline) => "go there",
        (None, _) => "open",
    })
}

pub fn agents_hint(app: &App) -> Option<&'static str> {
    match app.topic() {
        Some(Topic::Agents { all: false }) => Some("all rooms"),
        Some(Topic::Agents { all: true }) => app.current.map(|_| "this room"),
        _ => (app.body().is_none() && matches!(app.pane, Pane::Stalls | Pane::Inbox))
            .then_some("agents"),
    }
}

pub fn turn_hint(app: &App) -> Option<&'static str> {
    let asked = app.view()?.room.turn.as_ref()?.own.is_some();
    panes_only(app, if asked { "give up the turn" } else { "ask for the turn" })
}

pub fn submit_hint(app: &App) -> Option<&'static str> {
    let Some(form) = app.form() else { return Some("choose") };
    let turn = app.view().and_then(|view| view.room.turn.as_ref()).filter(|_| form.spec.speech);
    Some(if turn.is_some_and(|turn| turn.own.is_none()) { "queue" } else { form.spec.enter })
}

pub fn next_field_hint(app: &App) -> Option<&'static str> {
    let next = || app.form().filter(|form| form.values.len() > 1).map(|_| "next field");
    app.completion().map(|_| "complete the name").or_else(next)
}

/// For the commands on unread messages, once some have been passed over.
pub fn unread_hint(app: &App, words: &'static str) -> Option<&'static str> {
    let passed_over = app.view()?.has_unread_above() && app.pane == Pane::Conversation;
    panes_only(app, words).filter(|_| passed_over)
}

pub fn edit_hint(app: &App) -> Option<&'static str> {
    crate::app::plans::desk::unsent(&app.scene().ok()?).ok().map(|_| "edit")
}

pub fn settle_hint(app: &App) -> Option<&'static str> {
    Some(if app.scene().ok()?.desk().ok()?.is_on_settled() { "reopen" } else { "settle" })
}
