//! What one seat is writing: its drafts, its outbox, and the marks that are kept of both.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use jiff::Timestamp;

use crate::{
    app::{Effect, Target, form::Label},
    client::Outcome,
    protocol::{ArtifactId, IdempotencyKey},
    room::{Denied, Room},
    store::{Draft, Keep, Progress, Purpose, Unsent},
    writes::{Dispatch, DraftId, Ending, Outbox, Outgoing, Report},
};

pub struct Writing {
    /// With none, nothing is stored.
    pub(super) room: Option<usize>,
    outbox: Outbox,
    /// Oldest first.
    drafts: Vec<Draft>,
    /// This window's. The rest are as the store last had them.
    own: BTreeSet<DraftId>,
    /// Those that may hold words which were not meant, so that even a message asks before it goes.
    doubted: BTreeSet<DraftId>,
    /// How far each review has come.
    progress: BTreeMap<ArtifactId, Progress>,
    /// Tells whether a look at the store was taken before the latest change.
    edits: u64,
    /// In the order that they must be carried out: a mark is stored before its write leaves.
    effects: Vec<Effect>,
}

impl Writing {
    pub fn new(room: Option<usize>) -> Self {
        Self {
            room,
            outbox: Outbox::default(),
            drafts: Vec::new(),
            own: BTreeSet::new(),
            doubted: BTreeSet::new(),
            progress: BTreeMap::new(),
            edits: 0,
            effects: Vec::new(),
        }
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    pub fn store(&mut self, keep: Keep) {
        self.effects.extend(self.room.map(|room| Effect::Keep(room, keep)));
    }

    /// Asks for what other windows have shared or left.
    pub fn look_for_others(&mut self) {
        self.effects.extend(self.room.map(|room| Effect::Recall { room, edits: self.edits }));
    }

    /// Takes the answer to that, unless something has changed here since.
    pub fn recall_as_of(&mut self, edits: u64, unsent: Unsent) {
        if self.edits == edits {
            self.recall(unsent);
        }
    }

    /// Takes what the store holds that is shared, or was left by a window that has ended.
    pub fn recall(&mut self, Unsent { drafts, marks }: Unsent) {
        self.drafts.retain(|draft| self.own.contains(&draft.id));
        self.drafts.extend(drafts.into_iter().filter(|draft| !self.own.contains(&draft.id)));
        self.drafts.sort_by(|a, b| a.id.cmp(&b.id));
        self.outbox.recall(marks);
    }

    /// Adds what this window or another has stored.
    pub fn recall_progress(&mut self, progress: Vec<Progress>) {
        for saved in progress {
            let own = self.progress.entry(saved.artifact.clone());
            own.and_modify(|own| own.merge(&saved)).or_insert(saved);
        }
    }

    pub fn progress(&self, artifact: &ArtifactId) -> Cow<'_, Progress> {
        let blank = || Cow::Owned(Progress::new(artifact.clone()));
        self.progress.get(artifact).map_or_else(blank, Cow::Borrowed)
    }

    /// `change` returns whether there is anything new to store.
    pub fn change_progress(
        &mut self,
        artifact: &ArtifactId,
        change: impl FnOnce(&mut Progress) -> bool,
    ) {
        let blank = || Progress::new(artifact.clone());
        let progress = self.progress.entry(artifact.clone()).or_insert_with(blank);
        if change(progress) {
            let progress = Box::new(progress.clone());
            self.store(Keep::Progress(progress));
        }
    }

    /// For a room that has been forgotten, whose drafts are then nowhere else.
    pub fn claim_all(&mut self) {
        self.own.extend(self.drafts.iter().map(|draft| draft.id.clone()));
    }

    /// Stores this window's drafts afresh, since forgetting a room removes them from the disk.
    pub fn store_own_again(&mut self) {
        let own = self.drafts.iter().filter(|draft| self.own.contains(&draft.id));
        for draft in own.cloned().collect::<Vec<_>>() {
            if draft.shared {
                self.own.remove(&draft.id);
            }
            self.edits += 1;
            self.store(Keep::Draft(draft));
        }
    }

    /// It stays so until it is sent or emptied.
    pub fn doubt(&mut self, id: &DraftId) {
        self.doubted.insert(id.clone());
    }

    pub fn is_doubted(&self, id: &DraftId) -> bool {
        self.doubted.contains(id)
    }

    pub fn all(&self) -> &[Draft] {
        &self.drafts
    }

    /// The drafts for one purpose that are not on their way, this window's own first.
    pub fn unused<'a>(&'a self, purpose: &Purpose) -> impl Iterator<Item = &'a Draft> + use<'a> {
        let fits = |draft: &&Draft| draft.purpose == *purpose && !self.outbox.is_sending(&draft.id);
        let mut drafts: Vec<_> = self.drafts.iter().filter(fits).collect();
        drafts.sort_by_key(|draft| !self.own.contains(&draft.id));
        drafts.into_iter()
    }

    /// A field of the draft that a form for `purpose` would open on.
    pub fn text(&self, purpose: &Purpose, label: &Label) -> Option<&str> {
        self.unused(purpose).next()?.fields.get(&label.id()).map(String::as_str)
    }

    /// Returns whether that is news. An empty draft is removed.
    pub fn keep(&mut self, draft: Draft) -> bool {
        let is_own = !draft.shared && !draft.fields.is_empty();
        let is_claimed = is_own && self.own.insert(draft.id.clone());
        self.own.retain(|id| is_own || *id != draft.id);
        let at = self.drafts.iter().position(|other| other.id == draft.id);
        match at {
            Some(at) if draft.fields.is_empty() => {
                self.drafts.remove(at);
                self.doubted.remove(&draft.id);
            }
            Some(at) if self.drafts[at] == draft && !is_claimed => return false,
            Some(at) => self.drafts[at] = draft.clone(),
            None if draft.fields.is_empty() => return false,
            None => self.drafts.push(draft.clone()),
        }
        self.edits += 1;
        self.store(Keep::Draft(draft));
        true
    }

    pub fn discard(&mut self, id: &DraftId) {
        if let Some(draft) = self.drafts.iter().find(|draft| draft.id == *id) {
            self.keep(Draft { fields: Default::default(), ..draft.clone() });
        }
    }

    pub fn outbox(&self) -> &Outbox {
        &self.outbox
    }

    pub fn follow(&mut self, room: &Room) {
        self.outbox.follow(room);
    }

    /// Returns its key, or none if it is held behind the write that is under way.
    pub fn send(
        &mut self,
        room: Option<&Arc<Room>>,
        outgoing: Outgoing,
        now: Timestamp,
    ) -> Result<Option<IdempotencyKey>, Denied> {
        let Some(outgoing) = self.outbox.hold(outgoing) else { return Ok(None) };
        let dispatch = self.outbox.send(room, outgoing, now)?;
        let key = dispatch.key.clone();
        self.dispatch(dispatch);
        Ok(Some(key))
    }

    pub fn take_held(&mut self) -> Option<Outgoing> {
        self.outbox.take_held()
    }

    pub fn note_typing(&mut self, room: &Room, now: Timestamp) {
        for dispatch in self.outbox.note_typing(room, now) {
            self.dispatch(dispatch);
        }
    }

    /// Gives up a turn that was taken here.
    pub fn leave(&mut self, room: &Room) {
        if let Some(release) = self.outbox.leave(room) {
            self.dispatch(release);
        }
    }

    pub fn finish(
        &mut self,
        room: Option<&Room>,
        key: &IdempotencyKey,
        outcome: Outcome,
    ) -> Option<Report> {
        let report = self.outbox.finish(room, key, outcome.into());
        self.edits += 1;
        let done = report.iter().filter(|report| report.ending == Ending::Done);
        for draft in done.flat_map(|report| &report.drafts) {
            self.discard(draft);
        }
        // After the drafts have gone, so that a crash never leaves a sent draft with no mark.
        for key in self.outbox.take_spent() {
            self.store(Keep::Answered(key));
        }
        report
    }

    fn dispatch(&mut self, Dispatch { write, fence, key, host, mark, interrupts }: Dispatch) {
        if let Some(mark) = mark {
            self.store(Keep::Unanswered(mark));
        }
        if let Some((room, agent)) = self.room.zip(interrupts) {
            self.effects.push(Effect::StopAndTell { room, agent, message: write.into(), key });
        } else if let Some(target) = host.map(Target::Host).or(self.room.map(Target::Room)) {
            self.effects.push(Effect::Write { target, write: write.into(), fence, key });
        }
    }
}
