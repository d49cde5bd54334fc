//! What a follower does when its handle tells it something.

use tokio::sync::oneshot;

use super::{Command, Following, reading::pacer_for};
use crate::{
    protocol::*,
    room::{Focus, Update},
};

impl Following {
    pub(super) fn obey(&mut self, command: Command) {
        match command {
            Command::Stop => {}
            Command::Focus(focus) => self.refocus(focus),
            Command::Remember(ids) => self.remembered = ids,
            Command::Learn(update) => {
                self.learned = Some((*update).clone());
                self.room.apply(self.client.remote.now(), *update);
            }
            Command::Keep(cursor, artifacts, kept) => {
                if cursor == self.room.history.cursor {
                    self.keep_artifacts(artifacts);
                }
                kept.send(()).ok();
            }
            Command::Confirm(count, done) => self.confirm(count, done),
            Command::ReadAgain(done) => self.read_for(done),
            Command::Wrote(answer, shown) => {
                // A read that began before the write would put the older state back.
                self.schedule.start_over();
                self.room.link.behind_write = true;
                if let Some(answer) = answer {
                    self.apply(self.client.remote.now(), Update::Answered(answer));
                }
                self.show();
                shown.send(()).ok();
                return;
            }
        }
        self.show_now();
    }

    fn keep_artifacts(&mut self, artifacts: Vec<Artifact>) {
        for artifact in artifacts {
            let read = ArtifactRead { artifact, revision: None, reviews: Vec::new() };
            self.apply(self.client.remote.now(), Update::Artifact(read.into()));
        }
        self.show();
    }

    fn refocus(&mut self, focus: Focus) {
        let before = std::mem::replace(&mut self.focus, focus);
        let focus = &self.focus;
        if focus.on_screen != before.on_screen {
            self.pacer = pacer_for(focus);
        }
        if focus.on_screen && !before.on_screen {
            // A read from before may still be waiting behind those of other rooms.
            self.schedule.start_over();
        } else if focus.calls && !before.calls {
            self.schedule.ring();
        }
        let looked_at =
            |it: &Focus| (it.action.clone(), it.versions.first().map(|it| it.0.clone()));
        if looked_at(focus) != looked_at(&before) && self.room.unplaced_change().is_some() {
            self.room.doubt(focus);
        }
    }

    /// A host cannot be restored under a stream that stays open. Without one, only a read can tell.
    fn confirm(&mut self, count: Option<Box<RoomRead>>, done: oneshot::Sender<()>) {
        let ahead =
            count.as_ref().and_then(|it| it.current_through) > Some(self.room.history.cursor);
        if let Some(count) = count {
            self.apply(self.client.remote.now(), Update::Snapshot(count));
        }
        if !ahead && !self.room.link.from_disk && self.listening.is_unbroken() {
            self.show();
            done.send(()).ok();
        } else if self.client.budgets.read.hurry().is_ok() {
            self.read_for(done);
        }
    }

    fn read_for(&mut self, done: oneshot::Sender<()>) {
        self.awaiting_a_read.push(done);
        self.schedule.start_over();
    }
}
