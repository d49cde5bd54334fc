//! Leaving: giving up the turn, and saying who is left waiting.

use super::{App, Effect, Target, plans};
use crate::{client::SeatSource, room::Subject, text};

impl App {
    /// Gives up any turn that was taken here.
    pub fn quit(&mut self) {
        for index in 0..self.rooms.len() {
            let view = &mut self.rooms[index];
            self.effects.extend(
                view.memory_to_keep(self.clock, true).map(|keep| Effect::Keep(index, keep)),
            );
            if let Some(release) = plans::speech::release(view).filter(|_| view.owns_turn) {
                self.send_quietly(index, release);
            }
        }
        self.effects.push(Effect::Quit);
    }

    /// What to say once the terminal is restored, and the last answers are in.
    pub fn farewell(&self) -> Vec<String> {
        let mut farewell = Vec::new();
        for (index, view) in self.rooms.iter().enumerate() {
            if self.write_block(&Target::Room(index)).is_some()
                || view.seat.source == SeatSource::Demo
            {
                continue;
            }
            for duty in
                view.duties.iter().filter(|duty| duty.subject != Subject::Turn || !view.owns_turn)
            {
                let names: Vec<_> =
                    duty.waiting.iter().map(|id| view.room.people.name(id)).collect();
                let waiting =
                    if names.is_empty() { "the room".to_owned() } else { text::list(&names) };
                let what = text::sentence(&duty.what);
                farewell
                    .push(format!("{}: {what} Left waiting: {waiting}.", view.room.address.slug));
            }
        }
        let lost =
            self.unknown.iter().filter(|lost| self.sending.iter().all(|it| it.key != lost.key));
        let unanswered = self.sending.iter().chain(lost);
        farewell.extend(
            unanswered
                .map(|sent| format!("Outcome unknown, for no answer had come: {}.", sent.what)),
        );
        farewell.extend(
            self.notice.iter().filter(|it| it.tone == text::Tone::Bad).map(|it| it.text.clone()),
        );
        farewell
    }
}
