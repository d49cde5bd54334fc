//! What takes going through all of a room's work to tell, such as the order in which it is listed.
//! Each is worked out when first asked for, and shared by every copy of the room until the work changes.

use std::{
    cmp::Reverse,
    sync::{Arc, OnceLock},
};

use foldhash::HashMap;
use jiff::Timestamp;

use super::{KnownAction, KnownArtifact, Room, Subject};
use crate::protocol::*;

#[derive(Debug, Default)]
pub(super) struct Order {
    actions: OnceLock<Vec<Arc<KnownAction>>>,
    successors: OnceLock<HashMap<ActionId, ActionId>>,
    histories: OnceLock<HashMap<ArtifactId, Vec<Arc<KnownAction>>>>,
    subjects: [OnceLock<Arc<[Subject]>>; 4],
    unnumbered: OnceLock<Vec<ArtifactId>>,
    artifacts: OnceLock<Vec<Arc<KnownArtifact>>>,
    versions: OnceLock<usize>,
    changed_at: OnceLock<Option<Timestamp>>,
    progressed_at: OnceLock<Option<Timestamp>>,
    deeds: OnceLock<HashMap<ParticipantId, Timestamp>>,
}

/// The same for the copies of a room that no update has come between.
#[derive(Clone, Debug, Default)]
pub struct Edition(Arc<()>);

impl PartialEq for Edition {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Room {
    pub(super) fn work_changes(&mut self) {
        self.order = Arc::default();
    }

    fn ordered(&self) -> impl Iterator<Item = &KnownAction> {
        let sort = || {
            let mut all: Vec<_> = self.actions.values().cloned().collect();
            all.sort_by_cached_key(|known| {
                let Action { status, created_at, completed_at, updated_at, .. } = &known.action;
                (
                    status.is_finished().then_some(Reverse(completed_at.unwrap_or(*updated_at))),
                    *created_at,
                )
            });
            all
        };
        self.order.actions.get_or_init(sort).iter().map(Arc::as_ref)
    }

    /// Unfinished work oldest first, then finished work newest first.
    pub fn actions_in_order(&self) -> Vec<&KnownAction> {
        self.ordered().collect()
    }

    /// The actions that the host says are unfinished, oldest first.
    pub fn open_work(&self) -> impl Iterator<Item = &KnownAction> {
        self.ordered().take_while(|it| !it.action.status.is_finished()).filter(|it| it.is_open())
    }

    pub fn open_actions(&self) -> impl Iterator<Item = &Action> {
        self.open_work().map(|known| &known.action)
    }

    /// The latest action that follows on from this one.
    pub fn successor_of(&self, id: &ActionId) -> Option<&ActionId> {
        let successors = self.order.successors.get_or_init(|| {
            let all = self.actions.values().map(|known| &known.action);
            let mut links: Vec<_> =
                all.filter_map(|it| Some((it.supersedes_action_id.clone()?, it))).collect();
            links.sort_by_key(|(_, next)| next.created_at);
            links.into_iter().map(|(id, next)| (id, next.id.clone())).collect()
        });
        successors.get(id).or_else(|| Some(&self.actions.get(id)?.successor.as_ref()?.action_id))
    }

    /// Every round on an artifact that has been read, with its number within its action.
    pub fn numbered_rounds_on(
        &self,
        artifact: &ArtifactId,
    ) -> impl Iterator<Item = (&Round, usize)> + use<'_> {
        let histories = self.order.histories.get_or_init(|| {
            let mut histories = HashMap::<_, Vec<_>>::default();
            for known in self.actions.values() {
                for round in known.reviews.iter().flat_map(|history| &history.rounds) {
                    let of_artifact = histories.entry(round.artifact.id.clone()).or_default();
                    if !of_artifact.last().is_some_and(|last| Arc::ptr_eq(last, known)) {
                        of_artifact.push(known.clone());
                    }
                }
            }
            histories
        });
        histories.get_key_value(artifact).into_iter().flat_map(|(artifact, actions)| {
            let histories = actions.iter().flat_map(|known| &known.reviews);
            let rounds = histories.flat_map(|history| history.rounds.iter().zip(1..));
            rounds.filter(move |(round, _)| round.artifact.id == *artifact)
        })
    }

    pub fn rounds_on(&self, artifact: &ArtifactId) -> impl Iterator<Item = &Round> + use<'_> {
        self.numbered_rounds_on(artifact).map(|(round, _)| round)
    }

    /// Oldest first.
    pub fn artifacts_in_order(&self) -> Vec<&KnownArtifact> {
        let sorted = self.order.artifacts.get_or_init(|| {
            let mut all: Vec<_> = self.artifacts.values().cloned().collect();
            all.sort_by_cached_key(|known| known.artifact.created_at);
            all
        });
        sorted.iter().map(Arc::as_ref).collect()
    }

    /// The artifacts whose newest version has a number that is not known.
    pub fn unnumbered_artifacts(&self) -> &[ArtifactId] {
        self.order.unnumbered.get_or_init(|| {
            let all = self.artifacts.iter().filter(|(_, known)| known.newest().is_none());
            all.map(|(id, _)| id.clone()).collect()
        })
    }

    /// How many versions with a text the artifacts are known to have, whether or not they have been read.
    pub fn version_count(&self) -> usize {
        *self.order.versions.get_or_init(|| {
            let with_text =
                self.artifacts.values().filter(|it| it.artifact.kind != Source::External);
            let counts =
                with_text.map(|known| known.newest().map_or(1, |it| it.ordinal.0 as usize));
            counts.fold(0, usize::saturating_add)
        })
    }

    /// When an action or an artifact last changed.
    pub fn work_changed_at(&self) -> Option<Timestamp> {
        *self.order.changed_at.get_or_init(|| {
            let edits = self.artifacts.values().map(|known| known.artifact.updated_at);
            let actions = self.actions.values().map(|known| &known.action);
            actions
                .flat_map(|it| it.completed_at.into_iter().chain([it.updated_at]))
                .chain(edits)
                .max()
        })
    }

    /// When work last began, changed hands, got a version or a review, or ended. A renewed lease is no progress.
    pub fn progressed_at(&self) -> Option<Timestamp> {
        *self.order.progressed_at.get_or_init(|| {
            let actions = self.actions.values().map(|known| &known.action);
            let steps = actions.flat_map(|it| [it.holder_changed_at, it.completed_at]).flatten();
            let edits = self.artifacts.values().map(|known| known.artifact.updated_at);
            steps.chain(edits).chain(self.deeds_in_work().values().copied()).max()
        })
    }

    /// When each member last did something that the work shows.
    pub fn deeds_in_work(&self) -> &HashMap<ParticipantId, Timestamp> {
        self.order.deeds.get_or_init(|| {
            let mut deeds = HashMap::<&ParticipantId, Timestamp>::default();
            let mut note = |id, at: Timestamp| {
                deeds.entry(id).and_modify(|last| *last = at.max(*last)).or_insert(at);
            };
            for known in self.artifacts.values() {
                if let Some(head) = known.newest() {
                    note(&head.authored_by, head.created_at);
                }
                for review in &known.artifact.review_status.current {
                    note(&review.reviewer_id, review.updated_at);
                }
            }
            for action in self.actions.values().map(|known| &known.action) {
                note(&action.created_by, action.created_at);
                // The last review ends reviewed work, and anyone may have cancelled it.
                if action.review.is_none()
                    && action.status == ActionStatus::Completed
                    && let (Some(holder), Some(at)) = (&action.holder_id, action.completed_at)
                {
                    note(holder, at);
                }
                if let Some(round) = &action.review {
                    note(&round.requested_by_id, round.requested_at);
                }
                for part in &action.participants {
                    if let Some(at) = part.completed_at {
                        note(&part.participant_id, at);
                    }
                }
            }
            let last_rounds =
                self.actions.values().filter_map(|it| it.reviews.as_ref()?.rounds.last());
            for review in last_rounds.flat_map(|round| &round.reviews) {
                note(&review.reviewer_id, review.updated_at);
            }
            deeds.into_iter().map(|(id, at)| (id.clone(), at)).collect()
        })
    }

    pub fn listed_actions(&self) -> Arc<[Subject]> {
        self.subjects(0, || {
            self.ordered().map(|it| Subject::Action(it.action.id.clone())).collect()
        })
    }

    pub fn listed_rounds(&self) -> Arc<[Subject]> {
        self.subjects(1, || self.rounds_in_order().iter().map(|round| round.subject()).collect())
    }

    pub fn listed_artifacts(&self) -> Arc<[Subject]> {
        let all = || self.artifacts_in_order().into_iter();
        self.subjects(2, || all().map(|it| Subject::Artifact(it.artifact.id.clone())).collect())
    }

    pub fn listed_decisions(&self) -> Arc<[Subject]> {
        let all = || self.decisions_in_order().into_iter();
        self.subjects(3, || all().map(|it| Subject::Decision(it.decision.seq)).collect())
    }

    fn subjects(&self, list: usize, make: impl FnOnce() -> Arc<[Subject]>) -> Arc<[Subject]> {
        self.order.subjects[list].get_or_init(make).clone()
    }
}
