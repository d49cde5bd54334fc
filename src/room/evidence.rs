//! Whether a write whose answer was lost seems to have landed.

use super::Room;
use crate::protocol::*;

impl Room {
    /// Compares the room with how it was `before` the write. This is evidence, never proof.
    /// `None` means that no read would show it either way.
    pub fn shows_effect_of(&self, write: &Write, before: &Room) -> Option<bool> {
        // What was so already is no sign of anything.
        self.looks_written(write, before)
            .filter(|_| before.looks_written(write, before) != Some(true))
    }

    fn looks_written(&self, write: &Write, before: &Room) -> Option<bool> {
        let me = self.people.me()?;
        let my_name = self.people.given_name(me);
        let since = || self.history.after(before.history.last_key()).map(|logged| &logged.entry);
        let decision = |number| self.decisions.get(number).map(|known| &known.decision);
        let artifact = |id| self.artifacts.get(id).map(|document| &document.artifact);
        let claim = |room: &Room, id| room.artifacts.get(id)?.artifact.claim.clone();
        Some(match write {
            Write::Discuss { body, .. } => since().any(|entry| {
                entry.who.as_deref() == my_name
                    && entry.said.as_deref().map(str::trim) == Some(body.trim())
            }),
            Write::Ask { question, .. } => self.decisions.iter().any(|(number, known)| {
                !before.decisions.contains_key(number) && known.decision.question == *question
            }),
            Write::Propose { decision: number, option } => {
                decision(number)?.options.contains(option)
            }
            Write::StartChoosing { decision_id } => self.decisions.values().any(|known| {
                known.decision.id.as_ref() == Some(decision_id)
                    && known.decision.status != DecisionStatus::Proposing
            }),
            Write::Choose { decision: number, .. } | Write::Abstain { decision: number, .. } => {
                decision(number)?.response_state.as_ref()?.caller.responded
            }
            Write::CancelDecision { decision: number, .. } => {
                decision(number)?.resolved_outcome.as_deref() == Some("canceled")
            }
            Write::StartAction(new) => self.actions.iter().any(|(id, work)| {
                !before.actions.contains_key(id)
                    && work.action.created_by == *me
                    && work.action.title == new.title
            }),
            Write::Step { action, step, .. } => shows_step(self.action(action)?, step, me),
            Write::RenewAction { action, .. } => {
                self.action(action)?.lease_expires_at > before.action(action)?.lease_expires_at
            }
            Write::RequestReview { action, artifact_revision_id, .. } => {
                self.round(action, artifact_revision_id).is_some()
            }
            Write::Review { action, artifact_revision_id, disposition, body, .. } => {
                let review = self.round(action, artifact_revision_id)?.round()?.review_by(me);
                review.is_some_and(|review| {
                    review.disposition == *disposition && review.body == *body
                })
            }
            Write::Note { action, artifact_revision_id, body, .. } => {
                let round = self.round(action, artifact_revision_id)?.round()?;
                let mut notes = round
                    .notes
                    .iter()
                    .chain(round.reviews.iter().flat_map(|review| &review.corrections));
                notes.any(|note| note.reviewer_id == *me && note.body == *body)
            }
            Write::CreateArtifact { name, .. } => self.artifacts.iter().any(|(id, document)| {
                !before.artifacts.contains_key(id) && document.artifact.name == *name
            }),
            Write::Publish { artifact: id, base_revision_id, payload, .. } => {
                artifact(id)?.current_revision_id != *base_revision_id
                    && self.artifacts.get(id)?.newest()?.sha256 == payload.sha256()
            }
            Write::ClaimArtifact { artifact: id, .. }
            | Write::RenewArtifact { artifact: id, .. } => {
                claim(self, id) != claim(before, id)
                    && claim(self, id).is_some_and(|claim| claim.holder_id == *me)
            }
            Write::ReleaseArtifact { artifact: id, .. } => {
                claim(self, id).is_none_or(|claim| claim.holder_id != *me)
            }
            Write::ReviewVersion { artifact: id, version, disposition, .. } => {
                let ReviewStatus { current, superseded } = &artifact(id)?.review_status;
                current.iter().chain(superseded).any(|review| {
                    (&review.reviewer_id, &review.revision_id, &review.disposition)
                        == (me, version, disposition)
                })
            }
            Write::Turn { operation: TurnOperation::Request, .. } => {
                self.turn.as_ref()?.own.is_some()
            }
            Write::Turn { operation: TurnOperation::Release, .. } => {
                self.turn.as_ref()?.own.is_none()
            }
            Write::Invite { label, .. } => {
                let count = |room: &Room| {
                    room.people.invites.iter().filter(|it| it.label == *label).count()
                };
                count(self) > count(before)
            }
            Write::Reseat { participant } => {
                let name = self.people.given_name(participant)?;
                let count =
                    |room: &Room| room.people.invites.iter().filter(|it| it.label == name).count();
                count(self) > count(before)
            }
            Write::SetRole { participant, role } => self.people.member(participant)?.role == *role,
            Write::Settings { settings } => {
                settings.as_object()?.iter().all(|(key, value)| self.setting(key) == *value)
            }
            Write::Close { .. } => self.concluded,
            Write::Turn { .. }
            | Write::Composing { .. }
            | Write::CreateRoom { .. }
            | Write::RevokeInvite { .. }
            | Write::Join { .. } => {
                return None;
            }
        })
    }
}

fn shows_step(action: &Action, step: &Step, me: &ParticipantId) -> bool {
    let my_part =
        action.participants.iter().find(|part| part.participant_id == *me).map(|part| &part.status);
    match step {
        Step::Claim {} | Step::TakeOver { .. } => action.holder_id.as_ref() == Some(me),
        Step::HandTo { to_participant_id: to, .. } => action.holder_id.as_ref() == Some(to),
        Step::Offer { .. } => action.holder_id.as_ref() != Some(me),
        Step::Complete { .. } => {
            action.status == ActionStatus::Completed || my_part == Some(&PartStatus::Completed)
        }
        Step::ProposeCompletion { .. } => action.completion_proposed_by_id.as_ref() == Some(me),
        Step::Fail { .. } => action.status == ActionStatus::Failed,
        Step::Cancel {} => action.status == ActionStatus::Cancelled,
        Step::Resume { .. } => action.status == ActionStatus::InProgress,
    }
}
