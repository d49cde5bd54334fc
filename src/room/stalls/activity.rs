//! Whether a member is working, waiting or gone: from facts where there are any, and else with patience.

use jiff::{SignedDuration, Timestamp};

use super::{inquiry::Inquiry, thresholds::Time};
use crate::{
    protocol::*,
    room::{Matter, Program, ProgramState, Purpose, Task, Wait, Who},
};

/// How long a holder with no running program and no live lease may be silent.
pub(super) const LEASE: Time = Time::minutes("lease", 45);
/// The same for an agent that has read what is wanted of it.
pub(super) const ABSENCE: Time = Time::minutes("absence", 45);

/// How long an agent that is waiting may take between one call and the next.
const BETWEEN_POLLS: SignedDuration = SignedDuration::from_secs(45);

impl<'a> Inquiry<'a> {
    /// Its program, unless the seat has been used by another since that ended.
    pub fn program(&self, id: &ParticipantId) -> Option<&'a Program> {
        let program = self.room.program(id)?;
        let last_call = self.room.calls.log().and_then(|log| log.last(id, |_| true));
        let is_replaced = matches!(program.state, ProgramState::Exited)
            && last_call.is_some_and(|call| call.at.duration_since(program.since) > BETWEEN_POLLS);
        (!is_replaced).then_some(program)
    }

    /// Whether it would hear a message now.
    pub fn is_listening(&self, id: &ParticipantId) -> bool {
        let Some(log) = self.room.calls.log_of(id) else { return false };
        let mut last_calls = log.calls(id).iter().rev().take(2);
        log.listening(id).is_some()
            || last_calls.any(|call| {
                let polls =
                    call.operation.is_wait() || (call.operation.is_read() && call.count > 1);
                polls && log.as_of.duration_since(call.ended()) < BETWEEN_POLLS
            })
    }

    /// An agent does nothing else during a long poll, as it may beside a stream.
    fn is_idling(&self, id: &ParticipantId) -> bool {
        let listening = self.room.calls.log().and_then(|log| log.listening(id));
        self.is_listening(id) && listening.is_none_or(|it| it.on != CallKind::Stream)
    }

    /// Whether a running program or a live lease says so.
    pub fn is_known_to_work(&self, id: &ParticipantId) -> bool {
        match self.program(id) {
            Some(program) => program.state == ProgramState::Running && !self.is_idling(id),
            None => self.held_by(id).any(|action| action.lease_expires_at > Some(self.now)),
        }
    }

    /// Real agents work for half an hour without a word, so it takes long to doubt one that has work.
    pub fn is_working(&self, id: &ParticipantId) -> bool {
        if self.room.people.is_me(id) || self.is_idling(id) {
            return false;
        }
        if self.program(id).is_some() {
            return self.is_known_to_work(id);
        }
        self.is_known_to_work(id)
            || self.waits_on(id).any(|wait| self.has_taken_up(id, wait.matter))
    }

    fn has_taken_up(&self, id: &ParticipantId, matter: Matter) -> bool {
        if let Matter::Duty(Task::Finish(action)) = matter {
            return !self.is_overdue(self.quiet_since(id, action), LEASE);
        }
        let Some(due) = self.due(matter) else { return false };
        let is_report = matches!(matter, Matter::Duty(Task::Report(_)));
        let Some(log) = self.room.calls.log_of(id) else {
            let quiet_since = self.last_deed(id).map_or(due, |deed| deed.max(due));
            return is_report && !self.is_overdue(quiet_since, ABSENCE);
        };
        // One that has since talked, or been refused, has passed it over or taken its words for an answer.
        let is_deed = |kind: &CallKind| {
            kind.is_write() && !matches!(kind, CallKind::Composing | CallKind::Turn)
        };
        let last_deed = log.last(id, is_deed).filter(|call| call.at > due);
        let has_replied = last_deed.is_some_and(|it| it.operation.is_speech() || it.is_refused());
        self.has_read_since(id, due)
            && (is_report || !has_replied)
            && log.silent_since(id).is_some_and(|since| !self.is_overdue(since, ABSENCE))
    }

    /// Whether a member has had `patience` for what fell due then, and is not kept from it.
    pub fn is_late(&self, id: &ParticipantId, due: Timestamp, patience: Time) -> bool {
        if !self.is_overdue(due, patience) || self.waits_for_me(id) {
            return false;
        }
        // Work excuses it only until it has long been back in the room.
        let passed_over = |deed: Timestamp| deed.duration_since(due) > self.limits.time(ABSENCE);
        if self.last_deed(id).is_some_and(passed_over) && self.program(id).is_none() {
            return true;
        }
        let worked = self.room.deeds_in_work().get(id).copied();
        let free_since = worked.max(self.program(id).map(|program| program.since));
        free_since.is_none_or(|since| self.is_overdue(since, patience)) && !self.is_working(id)
    }

    /// Whether it has asked the reader something, and the last thing that it did was to ask or to wait.
    pub fn waits_for_me(&self, id: &ParticipantId) -> bool {
        let is_on_me = |wait: &Wait| wait.member().is_some_and(|on| self.room.people.is_me(on));
        self.asked_by(id).any(|wait| is_on_me(&wait)) && self.last_asked(id).is_some()
    }

    /// Whether it cannot be expected to get on with its own work until someone has answered it.
    pub fn waits_for_an_answer(&self, id: &ParticipantId) -> bool {
        self.last_asked(id).is_some_and(|wait| {
            wait.on != Who::Anyone || wait.request().is_some_and(|it| it.purpose == Purpose::Waits)
        })
    }

    /// Its open request, if it has done nothing since.
    fn last_asked(&self, id: &ParticipantId) -> Option<Wait<'a>> {
        let wait = self.asked_by(id).last()?;
        let request = wait.request().filter(|request| request.purpose >= Purpose::Asks)?;
        (self.last_deed(id) <= Some(request.at())).then_some(wait)
    }

    fn asked_by(&self, id: &ParticipantId) -> impl Iterator<Item = Wait<'a>> {
        self.waits_in_words().filter(move |wait| wait.waiter == Some(id))
    }

    fn held_by(&self, id: &ParticipantId) -> impl Iterator<Item = &'a Action> {
        self.waits_on(id).filter_map(|wait| match wait.matter {
            Matter::Duty(Task::Finish(action)) => Some(action),
            _ => None,
        })
    }

    /// When a holder last gave a sign of being at this work.
    pub fn quiet_since(&self, holder: &ParticipantId, action: &Action) -> Timestamp {
        // Only the holder can publish to an attached artifact.
        let artifact =
            action.target_artifact_id.as_ref().and_then(|id| self.room.artifacts.get(id));
        let edited = artifact.map(|known| known.artifact.updated_at);
        let signs = [self.last_deed(holder), edited, action.holder_changed_at];
        signs.into_iter().flatten().fold(action.updated_at, Ord::max)
    }

    /// When it began to be waited for. Under GRP 0.1, only the history says when a vote opened.
    pub fn due(&self, matter: Matter) -> Option<Timestamp> {
        let opens =
            |it: &&Entry| matches!(it.kind, EntryKind::DecisionOpened | EntryKind::ChoosingStarted);
        match matter {
            Matter::Answer(request) => Some(request.at()),
            Matter::Duty(task @ Task::Vote(_)) => {
                task.since().or_else(|| Some(self.recent_entries().find(opens)?.at))
            }
            Matter::Duty(task) => task.since(),
        }
    }
}
