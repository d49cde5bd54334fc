//! What is being written in a room: this window's drafts, those that are nobody's, and the outbox.

use std::collections::BTreeSet;

use super::{App, Effect, form::Label};
use crate::{
    store::{Draft, DraftKey, Keep, Unsent},
    writes::{DraftId, Outbox},
};

#[derive(Default)]
pub struct Writing {
    pub outbox: Outbox,
    /// Oldest first.
    drafts: Vec<Draft>,
    /// The rest are as the store last had them.
    own: BTreeSet<DraftId>,
    /// Tells whether a look at the store was taken before the latest change.
    pub edits: u64,
}

impl Writing {
    /// Takes what the store holds that is shared, or was left by a window that has ended.
    pub fn recall(&mut self, Unsent { drafts, marks }: Unsent) {
        self.drafts.retain(|draft| self.own.contains(&draft.id));
        self.drafts.extend(drafts.into_iter().filter(|draft| !self.own.contains(&draft.id)));
        self.drafts.sort_by(|a, b| a.id.cmp(&b.id));
        self.outbox.recall(marks);
    }

    pub fn all(&self) -> &[Draft] {
        &self.drafts
    }

    /// The drafts for one purpose that are not on their way, this window's own first.
    pub fn unused<'a>(&'a self, key: &DraftKey) -> impl Iterator<Item = &'a Draft> + use<'a> {
        let fits = |draft: &&Draft| draft.key == *key && !self.outbox.is_sending(&draft.id);
        let mut drafts: Vec<_> = self.drafts.iter().filter(fits).collect();
        drafts.sort_by_key(|draft| !self.own.contains(&draft.id));
        drafts.into_iter()
    }

    /// A field of the draft that a form for `key` would open on.
    pub fn text(&self, key: &DraftKey, label: &Label) -> Option<&str> {
        self.unused(key).next()?.fields.get(label.words()).map(String::as_str)
    }

    /// Returns whether the store has to be told. An empty draft is removed.
    fn keep(&mut self, draft: &Draft) -> bool {
        let at = self.drafts.iter().position(|other| other.id == draft.id);
        let is_own = !draft.shared && !draft.fields.is_empty();
        let claimed = is_own && self.own.insert(draft.id.clone());
        self.own.retain(|id| is_own || *id != draft.id);
        let changed = match at {
            Some(at) if draft.fields.is_empty() => Some(self.drafts.remove(at)).is_some(),
            Some(at) => std::mem::replace(&mut self.drafts[at], draft.clone()) != *draft,
            None if draft.fields.is_empty() => false,
            None => {
                self.drafts.push(draft.clone());
                true
            }
        };
        self.edits += u64::from(changed || claimed);
        changed || claimed
    }
}

impl App {
    /// With no room open there is some too, which lasts until quitting.
    pub(super) fn writing(&self, room: Option<usize>) -> &Writing {
        room.and_then(|room| self.rooms.get(room)).map_or(&self.lobby, |view| &view.writing)
    }

    pub(super) fn writing_mut(&mut self, room: Option<usize>) -> &mut Writing {
        room.and_then(|room| self.rooms.get_mut(room))
            .map_or(&mut self.lobby, |view| &mut view.writing)
    }

    /// Every room's number, and `None`.
    pub(super) fn places(&self) -> impl Iterator<Item = Option<usize>> + use<> {
        (0..self.rooms.len()).map(Some).chain([None])
    }

    /// Takes what has been typed in the room on screen. Returns whether that is news.
    pub(super) fn keep_draft(&mut self, draft: Draft) -> bool {
        self.keep_draft_in(self.current, draft)
    }

    fn keep_draft_in(&mut self, room: Option<usize>, draft: Draft) -> bool {
        let changed = self.writing_mut(room).keep(&draft);
        self.effects
            .extend(room.filter(|_| changed).map(|room| Effect::Keep(room, Keep::Draft(draft))));
        changed
    }

    pub(super) fn drop_draft(&mut self, room: Option<usize>, id: &DraftId) {
        if let Some(draft) = self.writing(room).all().iter().find(|draft| draft.id == *id) {
            self.keep_draft_in(room, Draft { fields: Default::default(), ..draft.clone() });
        }
    }
}
