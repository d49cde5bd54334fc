//! A history to and from its stored form.

use super::History;
use crate::room::saved::format::SavedHistory;

impl From<&History> for SavedHistory {
    fn from(live: &History) -> Self {
        Self {
            entries: live.entries.iter().cloned().collect(),
            cursor: live.cursor,
            opened_at: live.opened_at,
            earlier: live.earlier.iter().cloned().collect(),
            backfilled: live.backfilled,
            stand_ins: live.stand_ins.clone(),
            messages: live.messages,
            quiet: live.quiet,
            trimmed: live.trimmed,
            unreadable: live.unreadable,
            counted: live.counted,
            repaired_after: live.repaired_after.iter().copied().collect(),
            shelved: live.shelved,
            anchor: live.anchor.clone(),
            last_event: live.last_event,
            rewrite: live.rewrite,
            lost_revision: live.lost_revision.clone(),
        }
    }
}

impl From<SavedHistory> for History {
    fn from(saved: SavedHistory) -> Self {
        Self {
            entries: saved.entries.into_iter().collect(),
            cursor: saved.cursor,
            opened_at: saved.opened_at,
            earlier: saved.earlier.into_iter().collect(),
            backfilled: saved.backfilled,
            stand_ins: saved.stand_ins,
            messages: saved.messages,
            quiet: saved.quiet,
            trimmed: saved.trimmed,
            unreadable: saved.unreadable,
            counted: saved.counted,
            repaired_after: saved.repaired_after.into_iter().collect(),
            shelved: saved.shelved,
            anchor: saved.anchor,
            last_event: saved.last_event,
            rewrite: saved.rewrite,
            lost_revision: saved.lost_revision,
            ..Self::default()
        }
    }
}
