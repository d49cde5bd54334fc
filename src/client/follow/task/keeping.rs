//! Taking the room from its archive.

use super::{
    Following, SideReads,
    stage::{OnDisk, Stage},
};
use crate::room::Room;

impl Following {
    /// Becomes the one that adds to the archive if it may, and fetches what was shelved if that is needed.
    pub(super) async fn take_over(&mut self) {
        let Some(archive) = &mut self.archive else { return };
        let needs_shelved = self.room.needs_shelved(&self.focus);
        if archive.claim(self.focus.history) || (needs_shelved && self.stage != Stage::Unread) {
            self.recall(self.focus.history || needs_shelved).await;
            self.show();
        }
    }

    pub(super) async fn recall(&mut self, whole: bool) {
        let Some(mut archive) = self.archive.take() else { return };
        // Reads under way were made for the room as it is here.
        self.schedule.start_over();
        self.side = SideReads::default();
        let unread = self.client.unread_room();
        let before = self.room.clone();
        let in_front = self.focus.history;
        let recalling = tokio::task::spawn_blocking(move || {
            archive.store(&before);
            archive.claim(in_front);
            let room = archive.recall(unread, whole);
            (archive, room)
        });
        let Ok((archive, room)) = recalling.await else { return };
        self.archive = Some(archive);
        let found = room.map_or(OnDisk::Nothing, |room| self.adopt(room));
        self.stage = self.stage.after_recall(found);
    }

    fn adopt(&mut self, saved: Room) -> OnDisk {
        let before = std::mem::replace(&mut self.room, saved);
        let remote = &self.client.remote;
        if let (Some(support), None) = (&self.room.support, remote.known_discovery()) {
            remote.throttle.set_own_host(support.has_slim_reads());
            remote.discover_ahead();
        }
        if let Some(update) = self.learned.clone() {
            self.room.apply(remote.now(), update);
        }
        let room = &mut self.room;
        let was_live = before.is_loaded() && !before.link.from_disk;
        let is_same =
            room.history.cursor == before.history.cursor && room.revision == before.revision;
        if was_live && is_same {
            room.link = before.link;
            room.fence = before.fence;
            room.calls = before.calls;
            room.history.repaired_after = before.history.repaired_after;
            return OnDisk::TheSame;
        }
        room.link.from_disk = true;
        room.link.found_another_past = before.link.found_another_past;
        room.link.trouble = before.link.trouble;
        room.link.clock_offset = before.link.clock_offset;
        if was_live { OnDisk::NotWhatWasShown } else { OnDisk::AllThatIsKnown }
    }
}
