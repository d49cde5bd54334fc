//! Leaving: giving up the turn, and saying who is left waiting.

use super::{App, Effect, commands::Name};
use crate::{client::SeatSource, room::Subject, store::Draft, text};

impl App {
    /// Giving up a turn is a write, which no letter may make.
    pub(super) fn quit_unless_it_writes(&mut self) {
        if self.rooms.iter().all(|view| view.writing.outbox.leave(&view.room).is_none()) {
            return self.quit();
        }
        let key = self.keymap.key_of(Name::Interrupt);
        self.warn(format!("Quitting gives up your speaking turn. Press {key} to do both."));
    }

    /// Gives up any turn that was taken here.
    pub fn quit(&mut self) {
        for index in 0..self.rooms.len() {
            self.keep_marks(index);
            let view = &mut self.rooms[index];
            self.effects.extend(
                view.memory_to_keep(self.clock, true).map(|keep| Effect::Keep(index, keep)),
            );
            if let Some(release) = view.writing.outbox.leave(&view.room) {
                self.dispatch(Some(index), release);
            }
        }
        self.effects.push(Effect::Quit);
    }

    /// What to say once the terminal is restored, and the last answers are in.
    pub fn farewell(&self, unsaved: &[Draft]) -> Vec<String> {
        let mut farewell = Vec::new();
        for (index, view) in self.rooms.iter().enumerate() {
            if self.write_block(Some(index)).is_some() || view.seat.source == SeatSource::Demo {
                continue;
            }
            for duty in view
                .duties
                .iter()
                .filter(|duty| duty.subject != Subject::Turn || !view.writing.outbox.holds_turn())
            {
                let names: Vec<_> =
                    duty.waiting.iter().map(|id| view.room.people.name(id)).collect();
                let waiting =
                    if names.is_empty() { "the room".to_owned() } else { text::list(&names) };
                let what = text::sentence(&duty.what);
                farewell.push(format!("{}: {what} Left waiting: {waiting}.", view.room.name()));
            }
        }
        let unanswered = self.places().flat_map(|at| self.writing(at).outbox.unanswered());
        farewell
            .extend(unanswered.map(|it| format!("Outcome unknown, for no answer had come: {it}.")));
        let held = self.places().flat_map(|at| self.writing(at).outbox.held());
        farewell.extend(held.map(|what| format!("Not sent: {what}.")));
        for draft in unsaved
            .iter()
            .chain(self.lobby.all())
            .filter(|it| !it.fields.is_empty() && !super::desk::is_progress(it))
        {
            farewell.push("This draft is saved nowhere, so here it is:".to_owned());
            for (label, words) in &draft.fields {
                farewell
                    .extend(format!("{label}: {words}").lines().map(|line| format!("  {line}")));
            }
        }
        farewell.extend(
            self.notice.iter().filter(|it| it.tone == text::Tone::Bad).map(|it| it.text.clone()),
        );
        farewell
    }
}
