//! Actions: creating them, and the changes that every later step is made of.

use super::*;

/// An action, and what the wire does not show of it.
#[derive(Clone, Serialize, Deserialize)]
pub struct StoredAction {
    #[serde(rename = "action")]
    pub wire: Action,
    /// The reviewed action that this one amends, directly or after abandoned attempts.
    pub amends: Option<ActionId>,
    pub successor: Option<ActionId>,
    /// The events that opened its review rounds.
    pub rounds: Vec<Seq>,
    /// How long a lease its holder asked for.
    lease_seconds: Option<i64>,
}

impl Row for StoredAction {
    const KIND: &str = "action";
    type Key = ActionId;

    fn key(&self) -> ActionId {
        self.wire.id.clone()
    }

    fn is_listed(&self) -> bool {
        !self.wire.status.is_finished()
    }
}

impl StoredAction {
    pub fn check_open(&self) -> Ruling<()> {
        let status = &self.wire.status;
        require!(
            !status.is_finished(),
            Refusal::conflict("action.closed", format!("this action has ended: it is {status}"))
        );
        Ok(())
    }

    pub fn check_seen(&self, expected: Option<&Counter>) -> Ruling<()> {
        let expected =
            expected.ok_or_else(|| Refusal::invalid("the action's revision is missing"))?;
        require!(*expected == self.wire.revision, Refusal::stale("action", "this action"));
        self.check_open()
    }

    /// Refuses while a review or a vote on completion has the work frozen.
    pub fn check_not_frozen(&self) -> Ruling<()> {
        match self.wire.status {
            ActionStatus::InReview => {
                Err(Refusal::conflict("action.review_in_progress", "this work is under review"))
            }
            ActionStatus::AwaitingCompletion => Err(Refusal::conflict(
                "action.completion_pending",
                "the group is deciding whether this work is complete",
            )),
            _ => self.check_open(),
        }
    }

    /// `deed` completes "only the holder can …".
    pub fn check_holder(&self, who: &Member, deed: &str) -> Ruling<()> {
        self.check_not_frozen()?;
        require!(
            self.wire.holder_id.as_ref() == Some(&who.id),
            Refusal::conflict("claim.required", format!("only the action's holder can {deed}"))
        );
        Ok(())
    }

    /// Puts it in someone's hands under a new epoch, with a lease of `seconds`.
    pub fn give_to(&mut self, holder: &ParticipantId, now: Timestamp, seconds: i64) {
        self.let_go(ActionStatus::InProgress, now);
        self.lease_seconds = Some(seconds);
        let action = &mut self.wire;
        action.holder_id = Some(holder.clone());
        action.holder_epoch = next(&action.holder_epoch);
        action.lease_expires_at = Some(later(now, seconds));
        (action.recovery_reason, action.recovery_override) = (None, false);
    }

    /// Leaves it with no holder.
    pub fn let_go(&mut self, status: ActionStatus, now: Timestamp) {
        let action = &mut self.wire;
        action.previous_holder_id = action.holder_id.take().or(action.previous_holder_id.take());
        (action.holder_changed_at, action.lease_expires_at) = (Some(now), None);
        action.status = status;
    }

    pub fn finish(&mut self, status: ActionStatus, result: Option<ActionResult>, now: Timestamp) {
        let action = &mut self.wire;
        (action.status, action.result) = (status, result);
        (action.completed_at, action.lease_expires_at) = (Some(now), None);
    }
}

#[derive(Deserialize)]
pub struct Assignment {
    title: String,
    description: Option<String>,
    start: Option<bool>,
    mode: Option<Mode>,
    completion: Option<Completion>,
    assignee_id: Option<ParticipantId>,
    participant_ids: Option<Vec<ParticipantId>>,
    target_artifact_id: Option<ArtifactId>,
    ttl_seconds: Option<i64>,
    deadline_at: Option<Timestamp>,
    supersedes_action_id: Option<ActionId>,
}

impl Room {
    pub(super) fn action(&self, id: &str) -> Ruling<&StoredAction> {
        self.rows.actions.get(&ActionId::new(id)).ok_or_else(|| Refusal::not_found("action"))
    }

    /// The unfinished action that an artifact is attached to. There is at most one.
    pub(super) fn action_on(&self, artifact: &ArtifactId) -> Option<&StoredAction> {
        self.rows.actions.listed().find(|it| it.wire.target_artifact_id.as_ref() == Some(artifact))
    }

    pub(super) fn action_view(&self, action: &StoredAction) -> Action {
        let wire = action.wire.clone();
        let reported = wire.participants.iter().filter(|it| it.status == PartStatus::Completed);
        Action {
            available: wire.status == ActionStatus::Open,
            recoverable: wire.lease_expires_at.is_some_and(|end| end <= self.now),
            progress: Progress { completed: reported.count(), required: wire.participants.len() },
            ..wire
        }
    }

    /// For a holder who is seen to be there: `grp` renews no lease by itself. The actions keep their
    /// revisions, so that the holder's next step is not made stale by this.
    pub(super) fn extend_leases(&mut self, who: &Member) {
        let extended = self.rows.actions.listed().filter_map(|action| {
            let seconds = action.lease_seconds.unwrap_or(DEFAULT_LEASE);
            // One that has hardly begun is not worth a write.
            let is_due = action.wire.holder_id.as_ref() == Some(&who.id)
                && action.wire.lease_expires_at? < later(self.now, seconds - seconds / 10);
            let mut action = is_due.then(|| action.clone())?;
            action.wire.lease_expires_at = Some(later(self.now, seconds));
            Some(action)
        });
        for action in extended.collect::<Vec<_>>() {
            self.rows.actions.put(action);
        }
    }

    /// Stores a changed action under its next revision, and gives it as an answer.
    pub(super) fn save_action(&mut self, mut action: StoredAction) -> Value {
        action.wire.revision = next(&action.wire.revision);
        action.wire.updated_at = self.now;
        let answer = json!({ "action": self.action_view(&action) });
        self.rows.actions.put(action);
        answer
    }

    pub(super) fn announce(
        &mut self,
        action: &StoredAction,
        event: &str,
        who: Option<&Member>,
        data: Value,
    ) -> Seq {
        let ids = json!({
            "action_id": action.wire.id,
            "title": action.wire.title,
            "artifact_id": action.wire.target_artifact_id,
        });
        self.publish(News::mirrored(event, who, merged(ids, data)))
    }

    /// `announce`, then `save_work`.
    pub(super) fn commit_action(
        &mut self,
        action: StoredAction,
        event: &str,
        who: &Member,
        data: Value,
    ) -> Ruling {
        self.announce(&action, event, Some(who), data);
        Ok(self.save_action(action))
    }

    pub(super) fn create_action(&mut self, who: &Member, mut new: Assignment) -> Ruling {
        line("title", &new.title, limit::TITLE)?;
        let description =
            optional(prose, "description", new.description.take(), limit::DESCRIPTION)?;
        let seconds = lease(new.ttl_seconds)?;
        let predecessor =
            new.supersedes_action_id.as_ref().map(|id| self.action(id.as_str()).cloned());
        let predecessor = predecessor.transpose()?;
        let amends = predecessor.as_ref().map(|it| inherit(it, &mut new)).transpose()?.flatten();
        let (completion, participants) = self.division_of(&new)?;
        if let Some(assignee) = &new.assignee_id {
            self.participant("assignee_id", assignee)?;
        }
        if let Some(artifact) = &new.target_artifact_id {
            self.artifact(artifact.as_str())?;
            if let Some(other) = self.action_on(artifact) {
                let message =
                    format!("\"{}\" is already working on that artifact", other.wire.title);
                return Err(Refusal::conflict("claim.active", message));
            }
        }

        let wire = Action {
            id: ActionId::new(self.new_id()),
            revision: 0.into(),
            title: new.title,
            description,
            created_by: who.id.clone(),
            assignee_id: new.assignee_id,
            holder_id: None,
            previous_holder_id: None,
            target_artifact_id: new.target_artifact_id,
            handoff_note: None,
            holder_changed_at: None,
            recovery_reason: None,
            recovery_override: false,
            status: ActionStatus::Open,
            deadline_at: new.deadline_at,
            mode: new.mode.unwrap_or(Mode::Single),
            completion,
            available: false,
            participants,
            progress: Progress::default(),
            holder_epoch: 0.into(),
            lease_expires_at: None,
            recoverable: false,
            result: None,
            completion_decision_id: None,
            completion_proposed_by_id: None,
            completion_proposed_at: None,
            review: None,
            supersedes_action_id: new.supersedes_action_id,
            created_at: self.now,
            updated_at: self.now,
            completed_at: None,
            unknown: BTreeMap::new(),
        };
        let mut action =
            StoredAction { wire, amends, successor: None, rounds: Vec::new(), lease_seconds: None };
        if action.wire.mode == Mode::All {
            action.wire.status = ActionStatus::InProgress;
        } else if new.start != Some(false) {
            let holder = action.wire.assignee_id.clone().unwrap_or_else(|| who.id.clone());
            action.give_to(&holder, self.now, seconds);
        }
        if let Some(predecessor) = predecessor {
            self.rows
                .actions
                .put(StoredAction { successor: Some(action.wire.id.clone()), ..predecessor });
        }
        let Action { holder_id, supersedes_action_id, .. } = &action.wire;
        let data = json!({ "holder_id": holder_id, "supersedes_action_id": supersedes_action_id });
        self.commit_action(action, "action.created", who, data)
    }

    /// How it will be completed, and who must report if that is everyone.
    fn division_of(&self, new: &Assignment) -> Ruling<(Completion, Vec<Part>)> {
        match new.mode {
            Some(Mode::Other(_)) => return Err(unknown_word("mode", "single, handoff or all")),
            Some(Mode::All) => {}
            _ if new.participant_ids.is_some() => {
                return Err(Refusal::invalid("participant_ids is only for mode all"));
            }
            _ => {
                return match new.completion.clone().unwrap_or(Completion::Holder) {
                    completion @ (Completion::Holder | Completion::Group) => {
                        Ok((completion, Vec::new()))
                    }
                    _ => Err(unknown_word("completion", "holder or group")),
                };
            }
        }
        require!(
            new.completion.is_none()
                && new.assignee_id.is_none()
                && new.target_artifact_id.is_none()
                && new.start != Some(false),
            Refusal::invalid("mode all starts at once, with no completion, assignee or artifact")
        );
        let everyone =
            || self.voters().filter(|it| it.can_work()).map(|member| member.id.clone()).collect();
        let ids: Vec<_> = new.participant_ids.clone().unwrap_or_else(everyone);
        require!(
            !ids.is_empty() && ids.iter().collect::<HashSet<_>>().len() == ids.len(),
            Refusal::invalid("participant_ids must name at least one participant, each once")
        );
        let part = |participant_id| {
            self.participant("participant_ids", &participant_id)?;
            let (started_at, completed_at, result) = Default::default();
            Ok(Part {
                participant_id,
                status: PartStatus::Pending,
                started_at,
                completed_at,
                result,
            })
        };
        Ok((Completion::All, ids.into_iter().map(part).collect::<Ruling<_>>()?))
    }
}

/// Makes the successor of a reviewed result an amendment, and gives the action that it amends.
fn inherit(predecessor: &StoredAction, new: &mut Assignment) -> Ruling<Option<ActionId>> {
    let earlier = &predecessor.wire;
    require!(
        earlier.status.is_finished(),
        Refusal::conflict("action.not_finished", "only a finished action can be superseded")
    );
    let approved = earlier.review.as_ref().is_some_and(|round| round.state == RoundState::Approved);
    let amends = approved.then(|| earlier.id.clone()).or_else(|| predecessor.amends.clone());
    if amends.is_some() {
        require!(
            new.mode != Some(Mode::All)
                && new.completion.as_ref().is_none_or(|it| *it == Completion::Group)
                && (new.target_artifact_id.is_none()
                    || new.target_artifact_id == earlier.target_artifact_id),
            Refusal::invalid("an amendment of a reviewed result keeps its artifact and its review")
        );
        new.completion = Some(Completion::Group);
        new.target_artifact_id.clone_from(&earlier.target_artifact_id);
    }
    Ok(amends)
}
