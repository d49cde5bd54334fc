//! Drafts, and the mark on one that has been sent with no answer, which outlives the process.

use std::collections::BTreeMap;

use super::{App, Effect};
use crate::{
    protocol::*,
    store::{Draft, DraftKey, Keep},
};

/// Holds the idempotency key and the digest of the write.
const UNANSWERED: &str = "(unanswered)";

#[derive(Default)]
pub struct Drafts(pub BTreeMap<DraftKey, Draft>);

fn digest(write: &Write) -> Sha256 {
    Sha256::of(format!("{:?} {}", write.route(), write.body()))
}

impl Drafts {
    pub fn text(&self, key: &DraftKey, label: &str) -> Option<&str> {
        self.0.get(key)?.get(label).map(String::as_str)
    }

    /// Whether the draft has been sent with no answer, and under which key if that was as `write`.
    pub fn unanswered(&self, key: &DraftKey, write: &Write) -> Option<Option<IdempotencyKey>> {
        let (sent_key, sent) = self.text(key, UNANSWERED)?.split_once(' ')?;
        Some((sent == digest(write).as_str()).then(|| IdempotencyKey::new(sent_key)))
    }
}

impl App {
    /// A room's drafts. With no room open there are some too, which last until quitting.
    pub(super) fn drafts(&self, room: Option<usize>) -> &Drafts {
        room.map_or(&self.loose_drafts, |room| &self.rooms[room].drafts)
    }

    /// Takes what has been typed in the room on screen. Returns whether the draft changed.
    pub(super) fn keep_draft(&mut self, key: &DraftKey, mut draft: Draft) -> bool {
        let mark = self.drafts(self.current).text(key, UNANSWERED).filter(|_| !draft.is_empty());
        draft.extend(mark.map(|mark| (UNANSWERED.to_owned(), mark.to_owned())));
        self.replace_draft(self.current, key, draft)
    }

    /// Marks a draft as sent, or with `None` as answered.
    pub(super) fn mark_draft(
        &mut self,
        room: Option<usize>,
        key: &DraftKey,
        sent: Option<(&IdempotencyKey, &Write)>,
    ) {
        let Some(mut draft) = self.drafts(room).0.get(key).cloned() else { return };
        draft.remove(UNANSWERED);
        draft.extend(
            sent.map(|(key, write)| (UNANSWERED.to_owned(), format!("{key} {}", digest(write)))),
        );
        self.replace_draft(room, key, draft);
    }

    pub(super) fn replace_draft(
        &mut self,
        room: Option<usize>,
        key: &DraftKey,
        draft: Draft,
    ) -> bool {
        let drafts = room.map_or(&mut self.loose_drafts, |room| &mut self.rooms[room].drafts);
        let before = match draft.is_empty() {
            true => drafts.0.remove(key),
            false => drafts.0.insert(key.clone(), draft.clone()),
        };
        let changed = before.unwrap_or_default() != draft;
        self.effects.extend(
            room.filter(|_| changed)
                .map(|room| Effect::Keep(room, Keep::Draft(key.clone(), draft))),
        );
        changed
    }
}
