//! The review desk: one version, held still while it is read, and what it is compared with.

mod draw;

use std::sync::Arc;

pub use self::draw::{hidden, position};
use super::{
    drafts::Writing,
    form::Label,
    viewer::{Comparisons, Viewer},
};
use crate::{
    layout::reader::Reader,
    protocol::*,
    room::{KnownVersion, Room, RoundView, Subject, Want},
    store::DraftKey,
    text::Needle,
    writes::{
        DraftId,
        reviews::{self, Pinned},
    },
};

pub struct Desk {
    pub artifact: ArtifactId,
    pub pick: Pick,
    pub base: Base,
    pub round: Option<Pinned>,
    /// Taken once, so that nothing the host says later changes the text under the reader.
    pub target: Option<Arc<KnownVersion>>,
    pub old: Option<Arc<KnownVersion>>,
    /// Why the base that was asked for is not being used.
    pub base_trouble: Option<String>,
    viewer: Option<Viewer>,
    /// The target has been on screen.
    pub shown: bool,
    searching: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Base {
    LastReviewed,
    Previous,
    Version(Pick),
    None,
}

impl Desk {
    fn new(artifact: ArtifactId, pick: Pick, base: Base, round: Option<Pinned>) -> Self {
        Self {
            artifact,
            pick,
            base,
            round,
            target: None,
            old: None,
            base_trouble: None,
            viewer: None,
            shown: false,
            searching: false,
        }
    }

    /// A round opens on its pinned version; an artifact on its newest against the one before.
    pub fn open(room: &Room, subject: &Subject) -> Option<Self> {
        match subject {
            Subject::Round(action, version) => {
                let round = room.round(action, version)?;
                let pick = Pick::Id(version.clone());
                Some(Self::new(
                    round.artifact()?.clone(),
                    pick,
                    Base::LastReviewed,
                    Some(Pinned::of(&round)),
                ))
            }
            Subject::Artifact(id) => {
                let newest = room.artifacts.get(id)?.artifact.current_revision_id.clone();
                Some(Self::on_version(room, id, Pick::Id(newest), Base::Previous))
            }
            _ => None,
        }
    }

    /// Any version, with the round that pinned it if there was one.
    pub fn on_version(room: &Room, artifact: &ArtifactId, pick: Pick, base: Base) -> Self {
        let pins_it = |round: &RoundView| {
            round.artifact() == Some(artifact)
                && (pick == Pick::Id(round.version.clone())
                    || round.round().is_some_and(|it| pick.matches(&it.revision)))
        };
        let round = room.rounds_in_order().into_iter().find(pins_it);
        Self::new(artifact.clone(), pick.clone(), base, round.as_ref().map(Pinned::of))
    }

    pub fn rebase(&mut self, base: Base) {
        (self.base, self.old, self.base_trouble, self.viewer) = (base, None, None, None);
    }

    pub fn reader(&self) -> Option<&Reader> {
        self.viewer.as_ref()?.reader.as_ref()
    }

    pub fn reader_mut(&mut self) -> Option<&mut Reader> {
        self.viewer.as_mut()?.reader.as_mut()
    }

    /// Returns whether there was a search before.
    pub fn search(&mut self, needle: Option<Needle>) -> bool {
        let before = std::mem::replace(&mut self.searching, needle.is_some());
        if let Some(reader) = self.reader_mut() {
            reader.search(needle);
        }
        before
    }

    pub fn topic(&self) -> Subject {
        let round = |pinned: &Pinned| Subject::Round(pinned.action.clone(), pinned.version.clone());
        self.round.as_ref().map_or_else(|| Subject::Artifact(self.artifact.clone()), round)
    }

    /// Each version has a response of its own.
    pub fn response_key(&self) -> Option<DraftKey> {
        Some(DraftKey(format!("review/{}", self.target.as_ref()?.version.head.id)))
    }

    /// Each line comment that has not been sent is a shared draft under this key.
    pub fn comments_key(&self) -> Option<DraftKey> {
        Some(DraftKey(format!("{}/comments", self.response_key()?.0)))
    }

    /// The reviewer's own words so far.
    pub fn response<'a>(&self, writing: &'a Writing) -> Option<(&'a DraftId, &'a str)> {
        unsent(writing, self.response_key()).next()
    }

    /// Oldest first, each as it will stand in the response.
    pub fn comments<'a>(
        &self,
        writing: &'a Writing,
    ) -> impl Iterator<Item = (&'a DraftId, &'a str)> + use<'a> {
        unsent(writing, self.comments_key())
    }

    /// The versions still to be read.
    pub fn versions(&self) -> Vec<(ArtifactId, Pick)> {
        let base = if let Base::Version(pick) = &self.base { Some(pick) } else { None };
        [&self.pick].into_iter().chain(base).map(|it| (self.artifact.clone(), it.clone())).collect()
    }

    /// Why the target's bytes cannot be trusted, if they cannot.
    pub fn mismatch(&self, room: &Room) -> Option<String> {
        reviews::mismatch(room, self.target.as_ref()?, self.round.as_ref())
    }

    /// Takes in whatever has been read or compared since the last frame.
    pub fn sync(&mut self, room: &Room, comparisons: &mut Comparisons) {
        let document = room.artifacts.get(&self.artifact);
        let content = |pick: &Pick| document?.content(pick).cloned();
        if self.target.is_none() {
            self.target = content(&self.pick);
        }
        self.resolve_base(room);
        if let (None, Base::Version(pick)) = (&self.old, &self.base) {
            let (old, failure) = (
                content(pick),
                room.failures.get(&Want::Version(self.artifact.clone(), pick.clone())),
            );
            // A base that is not what it claims to be could fold a change out of sight.
            let unfit = old.as_ref().and_then(|old| old.mismatch(None));
            match unfit.or(failure.map(ToString::to_string)) {
                Some(why) => (self.base, self.base_trouble) = (Base::None, Some(why)),
                None => self.old = old,
            }
        }

        if self.viewer.is_none() && (self.base == Base::None || self.old.is_some()) {
            self.viewer =
                self.target.as_ref().and_then(|new| Viewer::of_versions(self.old.as_deref(), new));
        }
        self.viewer.as_mut().and_then(|viewer| viewer.sync(comparisons));
    }

    /// Settles which version the base is, once enough has been read to tell.
    pub fn resolve_base(&mut self, room: &Room) {
        if let Some(base) = self.known_base(room) {
            self.base = base;
        }
    }

    fn known_base(&self, room: &Room) -> Option<Base> {
        let document = room.artifacts.get(&self.artifact);
        match (&self.base, &self.round) {
            (Base::Previous, _) => {
                let known = || document?.heads.values().find(|head| self.pick.matches(head));
                let ordinal =
                    self.target.as_ref().map(|target| &target.version.head).or_else(known)?.ordinal;
                Some(if ordinal.0 > 1 {
                    Base::Version(Pick::Number(Ordinal(ordinal.0 - 1)))
                } else {
                    Base::None
                })
            }
            (Base::LastReviewed, Some(pinned)) => {
                let Some(record) = pinned.round(room)?.round() else {
                    return room
                        .failures
                        .contains_key(&Want::Rounds(pinned.action.clone()))
                        .then_some(Base::None);
                };
                let reviewed = last_reviewed(room, &record.revision, &self.artifact);
                Some(reviewed.map_or(Base::None, |version| Base::Version(Pick::Id(version))))
            }
            _ => None,
        }
    }
}

fn unsent(writing: &Writing, key: Option<DraftKey>) -> impl Iterator<Item = (&DraftId, &str)> {
    let drafts = key.map(|key| writing.unused(&key)).into_iter().flatten();
    drafts.filter_map(|it| Some((&it.id, it.fields.get(Label::Response.words())?.as_str())))
}

/// The latest version before `target` that the reader reviewed, in any round or on its own.
fn last_reviewed(room: &Room, target: &VersionHead, artifact: &ArtifactId) -> Option<VersionId> {
    let (me, document) = (room.people.me()?, room.artifacts.get(artifact)?);
    let rounds =
        room.actions.values().flat_map(|work| &work.reviews).flat_map(|history| &history.rounds);
    let rounds = rounds
        .filter(|round| round.artifact.id == *artifact && round.revision.ordinal < target.ordinal);
    let in_rounds =
        rounds.filter_map(|round| Some((round.review_by(me)?.updated_at, &round.revision.id)));
    let is_earlier = |id: &VersionId| match document.head(id) {
        Some(head) => head.ordinal < target.ordinal,
        None => document.artifact.current_revision_id == target.id,
    };
    let summaries = document.artifact.review_status.superseded.iter();
    let alone =
        summaries.filter(|review| review.reviewer_id == *me && is_earlier(&review.revision_id));
    let latest = in_rounds
        .chain(alone.map(|review| (review.updated_at, &review.revision_id)))
        .max_by_key(|it| it.0);
    latest.map(|(_, version)| version.clone())
}
