//! Taking the room from its archive.

use super::{Following, SideReads};

impl Following {
    /// Becomes the one that adds to the archive if it may, and fetches what was shelved if that is needed.
    pub(super) async fn take_over(&mut self) {
        let Some(archive) = &mut self.archive else { return };
        let whole = self.focus.history || self.room.needs_shelved(&self.focus);
        let unshelve = self.opened && self.room.needs_shelved(&self.focus);
        if archive.claim(self.focus.history) || unshelve {
            self.recall(whole).await;
            self.show();
        }
    }

    pub(super) async fn recall(&mut self, whole: bool) {
        let Some(mut archive) = self.archive.take() else { return };
        let (unread, before, in_front) =
            (self.client.unread_room(), self.room.clone(), self.focus.history);
        let recalling = tokio::task::spawn_blocking(move || {
            archive.store(&before);
            archive.claim(in_front);
            let room = archive.recall(unread, whole);
            (archive, room, before)
        });
        let Ok((archive, room, before)) = recalling.await else { return };
        self.archive = Some(archive);
        // Reads under way were made for the room as it was here.
        self.rung |= self.reading.take().is_some();
        self.side = SideReads::default();
        let Some(mut room) = room else {
            (self.opened, self.rung) = (false, true);
            return;
        };
        let was_live = before.is_loaded() && !before.link.from_disk;
        if was_live
            && (room.history.cursor, &room.revision) == (before.history.cursor, &before.revision)
        {
            (room.link, room.fence, room.calls) = (before.link, before.fence, before.calls);
            room.history.repaired_after = before.history.repaired_after;
        } else {
            (room.link.from_disk, room.link.found_another_past) =
                (true, before.link.found_another_past);
            (room.link.trouble, room.link.clock_offset) =
                (before.link.trouble, before.link.clock_offset);
            (self.behind, self.withheld) = (true, was_live);
        }
        (self.room, self.opened, self.rung) = (room, true, true);
    }
}
