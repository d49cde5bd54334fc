//! What the desk's version is compared with.

use super::Desk;
use crate::{
    protocol::*,
    room::{Room, Want},
};

#[derive(Clone, Debug, PartialEq)]
pub enum Base {
    LastReviewed,
    Previous,
    Version(Pick),
    /// No other version. A document is read alone, and a patch or a commit against its own base.
    None,
    /// A commit's parent.
    Parent,
    /// Nothing at all: a patch, or the file that a commit is named with, is read as one text.
    Text,
}

impl Desk {
    /// The number of the version that the files are compared with.
    pub fn earlier(&self) -> Option<Ordinal> {
        let is_used = self.files.as_ref().is_none_or(|files| files.is_revision);
        self.old.as_ref().filter(|_| is_used).map(|old| old.version.head.ordinal)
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

/// The latest version before `target` that the reader reviewed, in any round or on its own.
fn last_reviewed(room: &Room, target: &VersionHead, artifact: &ArtifactId) -> Option<VersionId> {
    let me = room.people.me()?;
    let document = room.artifacts.get(artifact)?;
    let rounds = room.rounds_on(artifact).filter(|round| round.revision.ordinal < target.ordinal);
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
