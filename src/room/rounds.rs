//! Review rounds, put together from an action and its history without ever guessing an answer.

use jiff::Timestamp;

use super::{EntryKey, KnownAction, Room, Subject};
use crate::protocol::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Answer<'a> {
    Given(&'a Review),
    /// The host says they have answered; what they said has not been read yet.
    NotRead,
    Missing,
}

impl<'a> Answer<'a> {
    pub fn words(self) -> &'a str {
        match self {
            Self::Given(review) => match &review.disposition {
                Disposition::Approve => "approved",
                Disposition::ChangesRequested => "requested changes",
                other => other.as_str(),
            },
            Self::NotRead => "answered, but the answer has not been read",
            Self::Missing => "missing",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct RoundView<'a> {
    pub work: &'a KnownAction,
    pub version: &'a VersionId,
    /// Its number, from 1, and its record: both come with the history.
    pub record: Option<(usize, &'a Round)>,
    /// Present for the latest round only.
    pub state: Option<&'a ReviewState>,
}

impl KnownAction {
    /// Oldest first.
    pub fn rounds(&self) -> Vec<RoundView<'_>> {
        let recorded = self.reviews.iter().flat_map(|history| &history.rounds).zip(1..);
        let view = |(round, number)| {
            let round: &Round = round;
            RoundView {
                work: self,
                version: &round.revision.id,
                record: Some((number, round)),
                state: None,
            }
        };
        let mut rounds: Vec<_> = recorded.map(view).collect();
        if let Some(state) = &self.action.review {
            let version = &state.artifact_revision_id;
            match rounds.iter().rposition(|round| round.version == version) {
                Some(latest) => {
                    // Anything after it is from a history that is ahead of the room read.
                    rounds.truncate(latest + 1);
                    rounds[latest].state = Some(state);
                }
                None => {
                    rounds.push(RoundView { work: self, version, record: None, state: Some(state) })
                }
            }
        }
        rounds
    }

    pub fn open_round(&self) -> Option<RoundView<'_>> {
        self.rounds().pop().filter(RoundView::is_open)
    }
}

impl<'a> RoundView<'a> {
    pub fn subject(&self) -> Subject {
        Subject::Round(self.work.action.id.clone(), self.version.clone())
    }

    pub fn is_open(&self) -> bool {
        self.state.is_some() && self.work.is_open() && self.work.action.open_round().is_some()
    }

    pub fn previous(&self) -> Option<RoundView<'a>> {
        self.work.rounds().into_iter().take_while(|other| other.version != self.version).last()
    }

    pub fn number(&self) -> Option<usize> {
        self.record.map(|(number, _)| number)
    }

    pub fn round(&self) -> Option<&'a Round> {
        self.record.map(|(_, round)| round)
    }

    pub fn artifact(&self) -> Option<&'a ArtifactId> {
        self.round().map(|round| &round.artifact.id).or(self
            .work
            .action
            .target_artifact_id
            .as_ref())
    }

    /// Every required reviewer. The host names those of the latest round only; an earlier round
    /// ended when all had answered, so its answers name them.
    pub fn answers(&self) -> Vec<(&'a ParticipantId, Answer<'a>)> {
        let given = |id| self.round().and_then(|round| round.review_by(id)).map(Answer::Given);
        let Some(state) = self.state else {
            // A history that was read while the round was open lacks its last answers.
            let then =
                self.work.reviews.as_ref().and_then(|history| history.action.review.as_ref());
            if let Some(then) = then.filter(|then| then.artifact_revision_id == *self.version) {
                let required = then.required_participant_ids.iter();
                return required.map(|id| (id, given(id).unwrap_or(Answer::NotRead))).collect();
            }
            let reviews = self.round().into_iter().flat_map(|round| &round.reviews);
            return reviews.map(|review| (&review.reviewer_id, Answer::Given(review))).collect();
        };
        let answer = |id| match state.responded_participant_ids.contains(id) {
            true => (id, given(id).unwrap_or(Answer::NotRead)),
            false => (id, Answer::Missing),
        };
        state.required_participant_ids.iter().map(answer).collect()
    }

    pub fn missing(&self) -> Vec<&'a ParticipantId> {
        self.state.into_iter().flat_map(ReviewState::missing).collect()
    }

    pub fn objectors(&self) -> Vec<&'a ParticipantId> {
        let objects = |(id, answer)| match answer {
            Answer::Given(Review { disposition: Disposition::ChangesRequested, .. }) => Some(id),
            _ => None,
        };
        self.answers().into_iter().filter_map(objects).collect()
    }

    pub fn cannot_pass(&self) -> bool {
        self.is_open() && !self.objectors().is_empty()
    }

    /// How it stands or ended, in a few words.
    pub fn standing(&self) -> String {
        match self.state.map(|state| &state.state) {
            _ if self.cannot_pass() => "this round cannot pass".to_owned(),
            _ if self.is_open() => "open".to_owned(),
            Some(RoundState::Pending) if self.work.is_unknown() => "not known".to_owned(),
            Some(RoundState::Pending) => format!("unfinished, action {}", self.work.state()),
            Some(state) => state.as_str().replace('_', " "),
            None if !self.objectors().is_empty() => "changes requested".to_owned(),
            None => "ended".to_owned(),
        }
    }

    /// The host's stock-taking, which only the latest round has.
    pub fn checkpoint(&self) -> Option<&'a Checkpoint> {
        let presentation = self.work.reviews.as_ref()?.review_presentation.as_ref()?;
        presentation.checkpoint.as_ref().filter(|_| presentation.current.id == *self.version)
    }
}

impl Room {
    pub fn round(&self, action: &ActionId, version: &VersionId) -> Option<RoundView<'_>> {
        self.actions.get(action)?.rounds().into_iter().rfind(|round| round.version == version)
    }

    /// Open rounds first, then the rest by action, newest first.
    pub fn rounds_in_order(&self) -> Vec<RoundView<'_>> {
        self.rounds_of(self.actions_in_order().into_iter())
    }

    /// In the same order.
    pub fn rounds_of<'a>(
        &self,
        actions: impl Iterator<Item = &'a KnownAction>,
    ) -> Vec<RoundView<'a>> {
        let mut rounds: Vec<_> = actions.flat_map(|work| work.rounds().into_iter().rev()).collect();
        rounds.sort_by_cached_key(|round| (!self.owes_review(round), !round.is_open()));
        rounds
    }

    /// "Release plan v2", as far as it is known.
    pub fn round_label(&self, round: &RoundView) -> String {
        match (round.round(), round.artifact()) {
            (Some(record), _) => format!("{} v{}", record.artifact.name, record.revision.ordinal),
            (None, Some(artifact)) => self.version_label(artifact, round.version),
            (None, None) => round.work.action.title.clone(),
        }
    }

    /// When the round was requested, if that is known.
    pub fn round_opened_at(&self, round: &RoundView) -> Option<Timestamp> {
        round.state.map(|state| state.requested_at).or_else(|| {
            let index = self.history.position(EntryKey(round.round()?.event, 0)).ok()?;
            Some(self.history.get(index)?.entry.at)
        })
    }
}
