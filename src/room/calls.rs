//! The log of each seat's calls: the host's where there is one to be had, and this machine's own.

use std::{collections::BTreeMap, sync::Arc};

use jiff::{SignedDuration, Timestamp};

use super::{LocalSeat, Room};
use crate::protocol::*;

/// An agent that does something else has left off trying once this long has passed, or three of its
/// usual pauses.
const LEFT_OFF: SignedDuration = SignedDuration::from_secs(20);
/// How long after its last refusal a run of them still counts as going on.
const STILL_TRYING: SignedDuration = SignedDuration::from_mins(10);

#[derive(Clone, Debug, Default)]
pub struct Calls {
    host: HostCalls,
    local: Arc<[LocalSeat]>,
    /// What has been added to the local seats' times, to make them the host's.
    local_offset: SignedDuration,
    /// Both logs as one, if any local seat keeps one.
    merged: Option<CallLog>,
}

#[derive(Clone, Debug, Default)]
enum HostCalls {
    #[default]
    Unread,
    Withheld,
    Known(Arc<CallLog>),
}

#[derive(Clone, Debug, Default)]
pub struct CallLog {
    cursor: CallCursor,
    since: Timestamp,
    pub as_of: Timestamp,
    pub capped: Capped,
    pub seats: BTreeMap<ParticipantId, Arc<SeatCalls>>,
    /// It is this machine's alone, and says nothing of the seats that it does not list.
    is_partial: bool,
}

/// Refusals for one reason, with no success since at what was refused.
#[derive(Clone, Debug, PartialEq)]
pub struct Streak<'a> {
    pub count: usize,
    pub since: Timestamp,
    pub last: &'a LoggedCall,
    /// How many of them were followed by a read before the next.
    rereads: usize,
}

impl Streak<'_> {
    /// Whether it catches up each time, and the conversation has moved again.
    pub fn is_outrun(&self) -> bool {
        self.last.is_behind() && self.rereads * 2 + 1 >= self.count
    }
}

impl Calls {
    /// Every call that is known. It may not [cover](CallLog::covers) every seat.
    pub fn log(&self) -> Option<&CallLog> {
        self.merged.as_ref().or(self.host_log())
    }

    /// Only the host's log has every seat, the speaking turns and the caps.
    pub fn host_log(&self) -> Option<&CallLog> {
        if let HostCalls::Known(log) = &self.host { Some(log) } else { None }
    }

    pub fn log_of(&self, id: &ParticipantId) -> Option<&CallLog> {
        self.log().filter(|log| log.covers(id))
    }

    pub(super) fn is_unread(&self) -> bool {
        matches!(self.host, HostCalls::Unread)
    }

    pub(super) fn local_seats(&self) -> &[LocalSeat] {
        &self.local
    }

    /// What is left when the host has to be read afresh.
    pub(super) fn without_the_host(mut self) -> Self {
        self.host = HostCalls::Unread;
        self.merge();
        self
    }

    /// `None` is the host's refusal to give it.
    pub(super) fn take(&mut self, page: Option<Box<CallsPage>>) {
        self.host.take(page);
        self.merge();
    }

    pub(super) fn take_local(&mut self, seats: Vec<LocalSeat>) {
        self.local = seats.into();
        self.local_offset = SignedDuration::ZERO;
        self.merge();
    }

    /// This machine's log is always up to date.
    pub(super) fn note_time(&mut self, now: Timestamp, clock_offset: SignedDuration) {
        let shift = clock_offset - std::mem::replace(&mut self.local_offset, clock_offset);
        if !shift.is_zero() && !self.local.is_empty() {
            self.local = self.local.iter().map(|seat| seat.clone().shifted(shift)).collect();
            self.merge();
        }
        if let Some(merged) = &mut self.merged {
            merged.as_of = merged.as_of.max(now);
        }
    }

    /// A seat's own log replaces the host's, which shows only its server: that listens even when the agent has gone.
    fn merge(&mut self) {
        let mut merged = None;
        for seat in self.local.iter() {
            let Some(calls) = seat.calls.clone() else { continue };
            let partial = || CallLog { is_partial: true, ..CallLog::default() };
            let log =
                merged.get_or_insert_with(|| self.host_log().cloned().unwrap_or_else(partial));
            let hosts = log.seats.get(&seat.id);
            let own = SeatCalls {
                participant_id: seat.id.clone(),
                by_invite: hosts.is_some_and(|it| it.by_invite),
                listening: seat.listening.clone(),
                calls,
                turns: hosts.map(|it| it.turns.clone()).unwrap_or_default(),
            };
            log.seats.insert(seat.id.clone(), own.into());
        }
        self.merged = merged;
    }
}

impl HostCalls {
    fn take(&mut self, page: Option<Box<CallsPage>>) {
        *self = match (page, std::mem::take(self)) {
            (None, _) => Self::Withheld,
            (Some(page), Self::Known(log))
                if page.since == log.since && page.cursor < log.cursor =>
            {
                Self::Known(log)
            }
            (Some(page), _) if page.whole => Self::Known(CallLog::default().with(*page).into()),
            (Some(page), Self::Known(log)) => {
                Self::Known(Arc::unwrap_or_clone(log).with(*page).into())
            }
            (Some(_), other) => other,
        };
    }
}

impl Room {
    /// What a read sends to be given the newer calls with it, on a host that has them.
    pub fn calls_cursor(&self) -> Option<CallCursor> {
        let cursor = self.calls.host_log().map(|log| log.cursor).unwrap_or_default();
        self.offers(&Extension::CallLog).then_some(cursor)
    }

    /// Why there is no call log that covers every seat.
    pub fn lack_of_calls(&self) -> Option<&'static str> {
        match self.calls.host {
            HostCalls::Known(_) => None,
            HostCalls::Withheld => {
                Some("without read receipts, the call log is the operator's alone")
            }
            _ if self.offers(&Extension::CallLog) => Some("the call log has not been read"),
            _ => Some("this host keeps no call log"),
        }
    }
}

impl CallLog {
    fn with(mut self, page: CallsPage) -> Self {
        for mut seat in page.seats {
            let known = self.seats.remove(&seat.participant_id).map(Arc::unwrap_or_clone);
            let (calls, turns) = known.map(|it| (it.calls, it.turns)).unwrap_or_default();
            seat.calls = continued(calls, seat.calls, CALLS_KEPT, |call| call.id);
            seat.turns = continued(turns, seat.turns, TURNS_KEPT, |turn| turn.id);
            self.seats.insert(seat.participant_id.clone(), seat.into());
        }
        let CallsPage { cursor, since, as_of, capped, .. } = page;
        Self { cursor, since, as_of, capped, ..self }
    }

    pub fn covers(&self, id: &ParticipantId) -> bool {
        !self.is_partial || self.seats.contains_key(id)
    }

    /// Oldest first.
    pub fn calls(&self, id: &ParticipantId) -> &[LoggedCall] {
        self.seats.get(id).map_or(&[], |seat| &seat.calls)
    }

    pub fn listening(&self, id: &ParticipantId) -> Option<&Listening> {
        self.seats.get(id)?.listening.as_ref()
    }

    pub fn last(&self, id: &ParticipantId, of: fn(&CallKind) -> bool) -> Option<&LoggedCall> {
        self.own_calls(id).rfind(|call| of(&call.operation))
    }

    /// Since when a seat is known to have neither called nor listened.
    pub fn silent_since(&self, id: &ParticipantId) -> Option<Timestamp> {
        let last = self.last(id, |_| true).map(LoggedCall::ended);
        let since = if self.is_partial { last? } else { self.since };
        self.listening(id).is_none().then(|| last.map_or(since, |last| last.max(since)))
    }

    /// The runs of refusals that are still going on, the latest first.
    pub fn streaks(&self, id: &ParticipantId) -> Vec<Streak<'_>> {
        let mut streaks = Vec::<(Streak, bool)>::new();
        let mut succeeded = Vec::new();
        // A join begins a new process, which does not answer for the last one.
        let is_join = |call: &LoggedCall| call.operation == CallKind::Join && !call.is_refused();
        for call in self.own_calls(id).rev().take_while(|call| !is_join(call)) {
            let aim = if call.operation.is_speech() { &CallKind::Discuss } else { &call.operation };
            let same = |(streak, _): &&mut (Streak, bool)| {
                streak.last.code == call.code && streak.last.is_behind() == call.is_behind()
            };
            if call.operation.is_read() && !call.is_refused() {
                for (_, has_read) in streaks.iter_mut() {
                    *has_read = true;
                }
            }
            if succeeded.contains(&aim) || call.found_nothing() {
                continue;
            } else if !call.is_refused() {
                succeeded.push(aim);
            } else if let Some((streak, has_read)) = streaks.iter_mut().find(same) {
                (streak.count, streak.since) = (streak.count + 1, call.at);
                streak.rereads += usize::from(std::mem::take(has_read));
            } else {
                streaks.push((Streak { count: 1, since: call.at, last: call, rereads: 0 }, false));
            }
        }
        streaks.into_iter().map(|(streak, _)| streak).filter(|it| self.goes_on(id, it)).collect()
    }

    fn goes_on(&self, id: &ParticipantId, Streak { count, since, last, .. }: &Streak) -> bool {
        let quiet = self.as_of.duration_since(last.at);
        let pause = last.at.duration_since(*since) / i32::try_from(*count).unwrap_or(i32::MAX);
        let did_else = || {
            let later = self.own_calls(id).rev().take_while(|call| call.id > last.id);
            let mut done = later.filter(|call| !call.is_refused()).map(|call| &call.operation);
            done.any(|kind| kind.is_write() && *kind != CallKind::Composing)
        };
        match last.code.as_deref() {
            _ if quiet >= STILL_TRYING => false,
            Some(code::AT_MESSAGE_CAP) => {
                self.capped.everyone || self.capped.participant_ids.contains(id)
            }
            // Whatever else it does, it has still not been heard.
            _ if last.is_behind() => true,
            _ => quiet < LEFT_OFF.max(pause.saturating_mul(3)) || !did_else(),
        }
    }

    /// A call with a token that has been replaced is logged under the seat, and is not the seat's.
    fn own_calls(
        &self,
        id: &ParticipantId,
    ) -> impl DoubleEndedIterator<Item = &LoggedCall> + use<'_> {
        self.calls(id).iter().filter(|call| call.code.as_deref() != Some(code::TOKEN_SUPERSEDED))
    }
}

/// `newer` may begin with a later state of what `known` ends with.
fn continued<T>(
    mut known: Vec<T>,
    newer: Vec<T>,
    most: usize,
    id: impl Fn(&T) -> CallCursor,
) -> Vec<T> {
    known.retain(|old| newer.first().is_none_or(|first| id(old) < id(first)));
    known.extend(newer);
    known.drain(..known.len().saturating_sub(most));
    known
}

impl LoggedCall {
    /// Whether it was a post that the conversation had moved on from.
    pub fn is_behind(&self) -> bool {
        self.operation.is_speech() && self.status == Some(412)
    }

    /// Why it was refused, in a sentence.
    pub fn explanation(&self) -> Option<&'static str> {
        let status = self.status.filter(|_| self.is_refused())?;
        Some(match (self.code.as_deref().unwrap_or_default(), status) {
            _ if self.is_behind() => "Someone else spoke between its read and its post.",
            (code::AT_MESSAGE_CAP, _) => "It has reached one of the room's message caps.",
            ("turn.required", _) => "It spoke without holding the speaking turn.",
            ("turn.read_required", _) => "It held the turn, but had not read the room during it.",
            ("turn.disabled", _) => "It asked for a speaking turn in a room that has none.",
            ("turn.ineligible", _) => "It asked for a speaking turn from an observer's seat.",
            ("turn.request_closed" | "turn.expired", _) => "Its turn had already ended.",
            ("turn.request_id_expired", _) => {
                "Its turn request was dated far from the host's time."
            }
            (code::TURN_FENCED, _) => "Its turn had been granted, and it did not name that grant.",
            (code::TOKEN_SUPERSEDED, _) => {
                "It came from a process that has lost this seat to another."
            }
            (code::VERSION_UNSUPPORTED, _) => {
                "Its client does not speak this host's version of GRP."
            }
            ("authority.denied", _) => "Its role, or the room's settings, do not allow that.",
            ("room.concluded", _) => "The room had concluded.",
            ("room.at_capacity", _) => "The room is full.",
            ("decision.not_open", _) => "It named no decision that was open.",
            ("decision.proposing", _) => "It voted while options were still being collected.",
            ("decision.already_open", _) => "Another decision has to end first.",
            ("choice.invalid_option", _) => "Its ballot named no option of that decision.",
            ("choice.not_eligible", _) => "It has no vote on that decision.",
            ("claim.active", _) => "Someone else holds that work.",
            ("claim.required" | "claim.fenced", _) => "It does not hold that work, or no longer.",
            ("action.review_closed", _) => "That round of review had ended.",
            ("action.review_in_progress", _) => "That work is frozen while it is in review.",
            ("action.completion_pending", _) => {
                "That work is frozen until its completion is decided."
            }
            ("action.closed", _) => "That action had already ended.",
            ("action.already_reported", _) => "It had already reported on that action.",
            ("action.amendment_open", _) => "An amendment is still open.",
            ("artifact.base_conflict", _) => "It edited a version that is no longer the newest.",
            ("artifact.block_conflict", _) => "Its patch did not fit the text.",
            ("idempotency.conflict", _) => {
                "It used one idempotency key for two different requests."
            }
            ("tool.unread", _) => "It had not yet read the whole of what it was answering.",
            ("tool.invalid", _) => "It called a tool with arguments that do not fit.",
            ("tool.queued", _) => "Its speaking turn had not come yet.",
            ("tool.unreachable", _) => "Its tools could not reach the host.",
            ("tool.refused", _) => "Its tools would not do that in the room's present state.",
            ("feature.not_available", _) => "This host does not offer that.",
            (_, 400) => "The host could not accept what it sent.",
            (_, 401) => "The host did not accept its credentials.",
            (_, 403) => "This seat may not do that.",
            (_, 404) => "What it named does not exist.",
            (_, 409) => "That cannot be done in the room's present state.",
            (_, 412) => "What it acted on had changed since it read it.",
            (_, 413) => "What it sent was too large.",
            (_, 429) => "It called too often.",
            (_, 500..) => "The host failed to answer it.",
            _ => "The host turned it down.",
        })
    }

    /// "412 state.precondition_failed", "200" or "hung up".
    pub fn result(&self) -> String {
        match (self.status, &self.code) {
            (Some(status), Some(code)) => format!("{status} {code}"),
            (Some(status), None) => status.to_string(),
            (None, _) => "hung up".to_owned(),
        }
    }
}
