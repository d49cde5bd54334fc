//! Leaving: what to ask first, giving up the turn, and saying who is left waiting.

use std::collections::BTreeMap;

use super::{
    App, Effect,
    form::Label,
    intent::{Intent, Planned},
    overlays::Question,
    rooms::OpenRoom,
    scene::Scene,
};
use crate::{
    client::SeatSource,
    protocol::ParticipantId,
    room::{Duty, ProgramState, Subject},
    store::Draft,
    text::{self, Line, Tone},
};

/// Quits, after a question if that would do more than close the window.
pub fn asking_first(scene: Scene) -> Planned {
    let holds_turn = |open: &&OpenRoom| open.writing.outbox().leave(&open.room).is_some();
    let mut notes: Vec<_> = (scene.cx.rooms.iter().filter(holds_turn))
        .map(|open| format!("Quitting gives up your speaking turn in {}.", open.room.name()))
        .map(|note| Line::of(note, Tone::Plain))
        .collect();
    notes.extend(runs_to_be_ended(scene));
    if notes.is_empty() {
        return Ok(Intent::Quit);
    }
    Ok(Intent::open(Question::before("Quit", notes, Intent::Quit)))
}

fn runs_to_be_ended(scene: Scene) -> Option<Line> {
    let mut names = Vec::new();
    for open in scene.cx.rooms.iter() {
        let is_working = |id: &&ParticipantId| {
            open.room.program(id).is_some_and(|program| program.state == ProgramState::Running)
        };
        let working = scene.cx.settings.runs.iter().filter(is_working);
        names.extend(working.map(|id| open.room.people.name(id)));
    }
    let verb = if names.len() == 1 { "is" } else { "are" };
    let note = format!(
        "{} {verb} working. Quitting ends that, and the next `roomwatch run` goes on from there.",
        text::list(&names)
    );
    (!names.is_empty()).then(|| Line::of(note, Tone::Warn))
}

impl App {
    /// Gives up any turn that was taken here.
    pub fn quit(&mut self) {
        for open in self.context.rooms.iter_mut() {
            open.save(self.context.clock.now, true);
            open.writing.leave(&open.room);
        }
        self.effects.push(Effect::Quit);
    }

    /// What to say once the terminal is restored, and the last answers are in.
    pub fn farewell(&self, unsaved: &[Draft]) -> Vec<String> {
        let rooms = &self.context.rooms;
        let is_mine = |open: &&OpenRoom| {
            self.context.may_write(Some(open.index)).is_ok() && open.seat.source != SeatSource::Demo
        };
        let mut farewell: Vec<_> = rooms.iter().filter(is_mine).flat_map(left_waiting).collect();
        for outbox in rooms.writings().map(|writing| writing.outbox()) {
            let unknown = |what| format!("Outcome unknown, for no answer had come: {what}.");
            farewell.extend(outbox.unanswered().map(unknown));
            farewell.extend(outbox.held().map(|what| format!("Not sent: {what}.")));
        }
        let forgotten = rooms.iter().filter(|open| open.is_forgotten());
        let roomless =
            forgotten.flat_map(|open| open.writing.all()).chain(rooms.writing(None).all());
        let drafts: BTreeMap<_, _> =
            unsaved.iter().chain(roomless).map(|it| (&it.id, it)).collect();
        for draft in drafts.into_values().filter(|it| !it.fields.is_empty()) {
            farewell.push("This draft is saved nowhere, so here it is:".to_owned());
            for (id, words) in &draft.fields {
                let field = format!("{}: {words}", Label::from(*id).words());
                farewell.extend(field.lines().map(|line| format!("  {line}")));
            }
        }
        let refusal = self.status.notice.iter().filter(|notice| notice.tone == Tone::Bad);
        farewell.extend(refusal.map(|notice| notice.text.clone()));
        farewell
    }
}

fn left_waiting(open: &OpenRoom) -> impl Iterator<Item = String> {
    let stays = |duty: &&Duty| duty.subject != Subject::Turn || !open.writing.outbox().holds_turn();
    open.duties.iter().filter(stays).map(|duty| {
        let names: Vec<_> = duty.waiting.iter().map(|id| open.room.people.name(id)).collect();
        let waiting = if names.is_empty() { "the room".to_owned() } else { text::list(&names) };
        format!("{}: {} Left waiting: {waiting}.", open.room.name(), text::sentence(&duty.what))
    })
}
