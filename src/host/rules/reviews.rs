//! Exact review: a round freezes one version and its reviewers until all of them have answered.

use super::{actions::StoredAction, artifacts::StoredArtifact, *};

#[derive(Clone, Serialize, Deserialize)]
pub struct ReviewRound {
    /// The event that requested it.
    pub event: Seq,
    pub version: VersionReference,
    pub requested_at: Timestamp,
    /// The action's revision when it opened. An answer may quote any from then on.
    opened_at_revision: Counter,
    pub required: Vec<ParticipantId>,
    pub reviews: Vec<Review>,
    pub notes: Vec<ReviewNote>,
}

impl Row for ReviewRound {
    const KIND: &str = "round";
    type Key = Seq;

    fn key(&self) -> Seq {
        self.event
    }
}

impl ReviewRound {
    pub fn review_by(&self, id: &ParticipantId) -> Option<&Review> {
        self.reviews.iter().find(|review| review.reviewer_id == *id)
    }

    pub fn tally(&self) -> RoundTally {
        let approvals =
            self.reviews.iter().filter(|it| it.disposition == Disposition::Approve).count();
        RoundTally { approvals, changes_requested: self.reviews.len() - approvals }
    }
}

#[derive(Deserialize)]
pub struct Submission {
    expected_action_revision: Counter,
    expected_artifact_revision: Counter,
    artifact_revision_id: VersionId,
}

/// What a reviewer says, in a round or outside one.
#[derive(Deserialize)]
pub struct Judgement {
    pub disposition: Disposition,
    pub body: Option<String>,
    pub expected_review_revision: Option<Counter>,
}

#[derive(Deserialize)]
pub struct Answer {
    expected_action_revision: Counter,
    artifact_revision_id: VersionId,
    #[serde(flatten)]
    judgement: Judgement,
}

#[derive(Deserialize)]
pub struct Remark {
    artifact_revision_id: VersionId,
    kind: NoteKind,
    body: String,
    corrects_review_id: Option<ReviewId>,
}

impl Room {
    pub(super) fn rounds_of(
        &self,
        action: &StoredAction,
    ) -> impl DoubleEndedIterator<Item = &ReviewRound> {
        action.rounds.iter().filter_map(|event| self.rows.rounds.get(event))
    }

    pub(super) fn request_review(
        &mut self,
        who: &Member,
        mut action: StoredAction,
        ask: Submission,
    ) -> Ruling {
        action.check_seen(Some(&ask.expected_action_revision))?;
        action.check_holder(who, "submit it for review")?;
        let target = action.wire.target_artifact_id.as_ref();
        let target = target.filter(|_| action.wire.completion == Completion::Group);
        let version = target.and_then(|id| self.current_reference(id)).ok_or_else(|| {
            Refusal::invalid("a review needs an action with group completion and an artifact")
        })?;
        let artifact = self.artifact(version.artifact_id.as_str())?.clone();
        artifact.check_seen(&ask.expected_artifact_revision)?;
        artifact.check_current(&ask.artifact_revision_id)?;
        let last = self.rounds_of(&action).next_back().map(|round| &round.version);
        let approved = artifact.approved.as_ref().filter(|_| action.amends.is_some());
        require!(
            last != Some(&version)
                && approved.is_none_or(|it| it.revision_id != version.revision_id),
            Refusal::conflict("action.review_closed", "this version has been reviewed already")
                .hint("publish a new version first")
        );

        let amended =
            action.amends.as_ref().and_then(|id| self.rows.actions.get(id)?.wire.review.as_ref());
        let reviewed_before =
            |id| amended.is_some_and(|it| it.required_participant_ids.contains(id));
        let required = self.rows.members.listed();
        let required =
            required.filter(|it| self.votes(it) || it.id == who.id || reviewed_before(&it.id));
        let required = required.filter(|member| member.can_work());
        let required: Vec<_> = required.map(|member| member.id.clone()).collect();
        let approval = Judgement {
            disposition: Disposition::Approve,
            body: None,
            expected_review_revision: None,
        };
        let shown = self.under_review(&version)?;
        let approval = self.judge(who, &version.revision_id, None, approval)?;

        action.let_go(ActionStatus::InReview, self.now);
        action.wire.review = Some(ReviewState {
            state: RoundState::Pending,
            artifact_revision_id: version.revision_id.clone(),
            requested_by_id: who.id.clone(),
            requested_at: self.now,
            required_participant_ids: required.clone(),
            responded_participant_ids: Vec::new(),
        });
        let data =
            merged(self.version_fields(&version), json!({ "round": action.rounds.len() + 1 }));
        let round = ReviewRound {
            event: self.announce(&action, "action.review_requested", Some(who), data),
            version,
            requested_at: self.now,
            opened_at_revision: next(&action.wire.revision),
            required,
            reviews: Vec::new(),
            notes: Vec::new(),
        };
        action.rounds.push(round.event);
        Ok(merged(shown, self.enter_review(who, action, artifact, round, approval)))
    }

    pub(super) fn answer_review(
        &mut self,
        who: &Member,
        action: StoredAction,
        answer: Answer,
    ) -> Ruling {
        let closed = || {
            Refusal::conflict("action.review_closed", "no round is open on that version")
                .hint("read the action again; a late note can still be added to an earlier round")
        };
        let state = action.wire.open_round().ok_or_else(closed)?;
        require!(state.artifact_revision_id == answer.artifact_revision_id, closed());
        let round = self.rounds_of(&action).next_back().ok_or_else(closed)?.clone();
        let during = value_of(&round.opened_at_revision)..=value_of(&action.wire.revision);
        require!(
            during.contains(&value_of(&answer.expected_action_revision)),
            Refusal::stale("action", "this action")
        );
        require!(
            round.required.contains(&who.id),
            Refusal::denied("you are no reviewer of this round")
        );
        require!(
            state.requested_by_id != who.id,
            Refusal::denied("asking for the review was your approval, and it cannot be changed")
        );
        let Judgement { disposition, body, .. } = &answer.judgement;
        match disposition {
            Disposition::Approve => {}
            Disposition::ChangesRequested => {
                text(
                    "the body of a request for changes",
                    body.as_deref().unwrap_or(""),
                    limit::REVIEW,
                )?;
            }
            _ => return Err(unknown_word("disposition", "approve or changes_requested")),
        }
        let artifact = self.artifact(round.version.artifact_id.as_str())?.clone();
        let shown = self.under_review(&round.version)?;
        let earlier = round.review_by(&who.id);
        let review = self.judge(who, &round.version.revision_id, earlier, answer.judgement)?;

        let data = merged(
            self.version_fields(&round.version),
            json!({ "disposition": review.disposition }),
        );
        self.announce(&action, "artifact.reviewed", Some(who), data);
        Ok(merged(shown, self.enter_review(who, action, artifact, round, review)))
    }

    /// The answer's part that can fail to be read, and so is fetched before anything changes.
    fn under_review(&self, version: &VersionReference) -> Ruling {
        let version = self.version(&version.artifact_id, &version.revision_id)?;
        Ok(json!({ "revision": self.version_view(version)? }))
    }

    /// A first review, or the next revision of an earlier one.
    pub(super) fn judge(
        &mut self,
        who: &Member,
        version: &VersionId,
        earlier: Option<&Review>,
        judgement: Judgement,
    ) -> Ruling<Review> {
        let body = optional(prose, "body", judgement.body, limit::REVIEW)?;
        // An artifact's read shows their last word on the version, which may be from another round.
        let filed = self.own_review(who, version).map(|review| review.revision.clone());
        let seen = judgement.expected_review_revision.as_ref();
        require!(
            seen == earlier.map(|review| &review.revision)
                || (seen.is_some() && seen == filed.as_ref()),
            Refusal::stale("review", "your own review")
                .hint("to change your answer, send its revision as expected_review_revision")
        );
        Ok(Review {
            id: earlier.map_or_else(|| ReviewId::new(self.new_id()), |review| review.id.clone()),
            revision: filed.as_ref().map_or(1.into(), next),
            artifact_revision_id: version.clone(),
            reviewer_id: who.id.clone(),
            disposition: judgement.disposition,
            body,
            created_at: earlier.map_or(self.now, |review| review.created_at),
            updated_at: self.now,
            reviewer_name: None,
            corrections: Vec::new(),
        })
    }

    /// Adds an answer to the open round, and settles the round if it was the last.
    fn enter_review(
        &mut self,
        who: &Member,
        mut action: StoredAction,
        mut artifact: StoredArtifact,
        mut round: ReviewRound,
        review: Review,
    ) -> Value {
        self.file_review(&mut artifact, who, review.clone());
        round.reviews.retain(|other| other.reviewer_id != who.id);
        round.reviews.push(review);
        if let Some(mut state) = action.wire.review.take() {
            let reviewers = round.reviews.iter().map(|review| review.reviewer_id.clone());
            state.responded_participant_ids = reviewers.collect();
            if state.missing().next().is_none() {
                state.state =
                    self.settle_round(&mut action, &mut artifact, &round, &state.requested_by_id);
            }
            action.wire.review = Some(state);
        }
        let answer = json!({ "reviews": round.reviews });
        self.rows.rounds.put(round);
        merged(merged(answer, self.save_artifact(artifact)), self.save_action(action))
    }

    fn settle_round(
        &mut self,
        action: &mut StoredAction,
        artifact: &mut StoredArtifact,
        round: &ReviewRound,
        editor: &ParticipantId,
    ) -> RoundState {
        let data = self.version_fields(&round.version);
        let objection = round.reviews.iter().rfind(|it| it.disposition != Disposition::Approve);
        if let Some(objection) = objection {
            let objector = self.rows.members.get(&objection.reviewer_id).cloned();
            action.give_to(editor, self.now, DEFAULT_LEASE);
            self.announce(action, "action.review_changes_requested", objector.as_ref(), data);
            return RoundState::ChangesRequested;
        }
        let reference = round.version.clone();
        artifact.approved = Some(AuthoritativeResult {
            action_id: action.wire.id.clone(),
            artifact_id: reference.artifact_id.clone(),
            revision_id: reference.revision_id.clone(),
            sha256: reference.sha256.clone(),
            completed_at: Some(self.now),
            open_successor_action_id: None,
        });
        let result = ActionResult::ArtifactRevision { reference, note: None };
        action.finish(ActionStatus::Completed, Some(result), self.now);
        let editor = self.rows.members.get(editor).cloned();
        self.announce(action, "action.completed", editor.as_ref(), data);
        RoundState::Approved
    }

    pub(super) fn add_note(
        &mut self,
        who: &Member,
        action: &StoredAction,
        remark: Remark,
    ) -> Ruling {
        prose("body", &remark.body, limit::REVIEW)?;
        let round = self
            .rounds_of(action)
            .rfind(|it| it.version.revision_id == remark.artifact_revision_id);
        let mut round = round.ok_or_else(|| Refusal::not_found("review"))?.clone();
        require!(
            round.required.contains(&who.id),
            Refusal::denied("you were no reviewer of that round")
        );
        let own = round.review_by(&who.id).map(|review| &review.id);
        match (&remark.kind, &remark.corrects_review_id) {
            (NoteKind::Late, None) => {}
            (NoteKind::Correction, Some(id)) if own == Some(id) => {}
            (NoteKind::Correction, Some(_)) => {
                return Err(Refusal::denied("you can correct only your own review in that round"));
            }
            _ => return Err(unknown_word("kind", "late, or correction with corrects_review_id")),
        }
        let note = ReviewNote {
            id: ReviewId::new(self.new_id()),
            action_id: action.wire.id.clone(),
            artifact_revision_id: remark.artifact_revision_id,
            reviewer_id: who.id.clone(),
            kind: remark.kind,
            corrects_review_id: remark.corrects_review_id,
            body: remark.body,
            created_at: self.now,
        };
        let data = merged(self.version_fields(&round.version), json!({ "kind": note.kind }));
        self.announce(action, "action.review_note_added", Some(who), data);
        let answer = json!({ "review_note": self.note_view(&note) });
        round.notes.push(note);
        self.rows.rounds.put(round);
        Ok(answer)
    }
}
