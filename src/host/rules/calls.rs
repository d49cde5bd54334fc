//! The call log: what each seat has lately asked of the host, and how that ended.
//!
//! It holds only words that the host chose: never a body, a ballot, a path or a credential. It is
//! no part of the room's state, so it moves no revision, wakes nobody, and is saved after the fact.

use std::collections::VecDeque;

use super::{turns::TurnStatus, *};

/// The most calls in one page, shared among the seats in it.
const PAGE_CALLS: usize = 2048;
/// Reads that are further apart than this many seconds are not one run.
const RUN_GAP: i64 = 60;

#[derive(Default)]
pub struct CallLog {
    pub(super) seats: HashMap<ParticipantId, SeatLog>,
    pub(super) unsaved: HashSet<ParticipantId>,
    /// Whether anything is unsaved but reads and waits that succeeded.
    pub(super) has_news: bool,
    pub(super) cursor: CallCursor,
    /// When this process began to keep it.
    pub(super) opened: Option<(CallCursor, Timestamp)>,
}

#[derive(Default)]
pub(super) struct SeatLog {
    pub calls: Recent<LoggedCall>,
    pub turns: Recent<LoggedTurn>,
    pub listening: Vec<(CallCursor, Listening)>,
    pub changed: CallCursor,
}

/// The latest records, in order of id. Only the last ever changes.
pub(super) struct Recent<T> {
    pub records: VecDeque<T>,
    /// How many came before them, and how many from the very first are saved as they stand.
    pub dropped: usize,
    pub saved: usize,
    pub changed: CallCursor,
}

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self { records: VecDeque::new(), dropped: 0, saved: 0, changed: CallCursor::default() }
    }
}

impl<T: Clone> Recent<T> {
    pub fn push(&mut self, record: T, most: usize) {
        if self.records.len() == most {
            self.records.pop_front();
            self.dropped += 1;
        }
        self.records.push_back(record);
    }

    fn change_last(&mut self) -> Option<&mut T> {
        self.saved = self.saved.min((self.dropped + self.records.len()).saturating_sub(1));
        self.records.back_mut()
    }

    /// Those after the cursor, and the one before them, which may have changed since.
    fn since(&self, cursor: Option<CallCursor>, most: usize, id: fn(&T) -> CallCursor) -> Vec<T> {
        let first = match cursor {
            None => 0,
            Some(cursor) if cursor >= self.changed => self.records.len(),
            Some(cursor) => self.records.partition_point(|it| id(it) <= cursor).saturating_sub(1),
        };
        let first = first.max(self.records.len().saturating_sub(most));
        self.records.range(first..).cloned().collect()
    }
}

/// A call that has begun, to be handed back to [`Room::end_call`].
pub struct OpenCall {
    seat: ParticipantId,
    operation: CallKind,
    listening: Option<(CallCursor, Timestamp)>,
}

/// How a call ended.
#[derive(Clone, Copy)]
pub enum Ended<'a> {
    Answered,
    Refused(&'a Refusal),
    HungUp,
}

impl<'a, T> From<&'a Ruling<T>> for Ended<'a> {
    fn from(ruling: &'a Ruling<T>) -> Self {
        ruling.as_ref().err().map_or(Self::Answered, Self::Refused)
    }
}

impl CallLog {
    /// The cursor follows the clock, so that it grows across restarts too.
    fn tick(&mut self, now: Timestamp) -> CallCursor {
        self.cursor = CallCursor((self.cursor.0 + 1).max(now.as_microsecond().unsigned_abs()));
        self.opened.get_or_insert((self.cursor, now));
        self.cursor
    }

    fn touch(&mut self, seat: &ParticipantId, now: Timestamp) -> (CallCursor, &mut SeatLog) {
        let cursor = self.tick(now);
        self.unsaved.insert(seat.clone());
        let log = self.seats.entry(seat.clone()).or_default();
        log.changed = cursor;
        (cursor, log)
    }
}

/// The name under which a request below a room is logged.
pub fn operation(method: &str, path: &[&str]) -> CallKind {
    use CallKind::*;
    match (method, path) {
        ("GET", ["events", "stream"]) => Stream,
        ("GET", ["next-action"]) => Wait,
        // Where ballots are secret, so is abstaining.
        (_, ["choose" | "abstain"]) => Vote,
        ("GET" | "HEAD", []) => Read,
        ("GET" | "HEAD", ["actions", ..]) => ReadAction,
        ("GET" | "HEAD", ["artifacts", ..]) => ReadArtifact,
        ("GET" | "HEAD", ["decisions" | "outcome"]) => ReadDecisions,
        ("GET" | "HEAD", ["events"]) => ReadEvents,
        ("GET" | "HEAD", _) => ReadOther,
        (_, ["discuss"]) => Discuss,
        (_, ["ask"]) => Ask,
        (_, ["options"]) => Propose,
        (_, ["composing"]) => Composing,
        (_, ["turns"]) => Turn,
        (_, ["start-choosing"]) => StartChoosing,
        (_, ["decisions", _, "cancel"]) => CancelDecision,
        (_, ["actions"]) => StartAction,
        (_, ["actions" | "artifacts", _, "claim"]) => Claim,
        (_, ["actions", _, "handoff"]) => HandOff,
        (_, ["actions", _, "takeover"]) => TakeOver,
        (_, ["actions", _, "complete"]) => Complete,
        (_, ["actions", _, "fail"]) => Fail,
        (_, ["actions", _, "cancel"]) => Cancel,
        (_, ["actions", _, "resume"]) => Resume,
        (_, ["actions", _, "request-review"]) => RequestReview,
        (_, ["actions" | "artifacts", .., "review"]) => Review,
        (_, ["actions", _, "review-notes"]) => ReviewNote,
        (_, ["artifacts"]) => CreateArtifact,
        (_, ["artifacts", _, "revisions"]) => Publish,
        (_, ["join"]) => Join,
        (_, ["invites", ..]) => Invite,
        (_, ["members", _]) => SetRole,
        (_, ["members", _, "reseat"]) => Reseat,
        (_, ["settings"]) => Settings,
        (_, ["close"]) => Close,
        _ => Unknown,
    }
}

impl Room {
    /// Nothing is logged of a caller who never had a seat. One whose token has been replaced is
    /// logged under the seat that it lost.
    pub fn begin_call(
        &mut self,
        credentials: &Credentials,
        operation: CallKind,
        now: Timestamp,
    ) -> Option<OpenCall> {
        let holds_it = self.seat(credentials).ok().map(|member| &member.id);
        let listens = operation.is_wait() && holds_it.is_some();
        let seat = holds_it.or_else(|| self.seat_once_held(credentials))?.clone();
        let listening = listens.then(|| {
            let (cursor, log) = self.calls.touch(&seat, now);
            log.listening.push((cursor, Listening { on: operation.clone(), since: now }));
            (cursor, now)
        });
        Some(OpenCall { seat, operation, listening })
    }

    pub fn end_call(&mut self, open: OpenCall, ended: Ended, now: Timestamp) {
        let OpenCall { seat, operation, listening } = open;
        self.calls.has_news |= operation.is_write() || matches!(ended, Ended::Refused(_));
        let (id, log) = self.calls.touch(&seat, now);
        if let Some((cursor, _)) = listening {
            let place = log.listening.iter().position(|(other, _)| *other == cursor);
            // Otherwise the seat has gone to another process, of which this says nothing.
            let Some(place) = place else { return };
            log.listening.remove(place);
        }
        let (status, code) = match ended {
            Ended::Answered => (Some(200), None),
            Ended::Refused(it) => (Some(it.status.as_u16()), Some(it.error.code.as_str().into())),
            Ended::HungUp => (None, None),
        };
        let (at, until) = listening.map_or((now, None), |(_, began)| (began, Some(now)));
        let call = LoggedCall { id, operation, status, code, at, until, count: 1 };
        let continues = log.calls.records.back().is_some_and(|last| {
            (&last.operation, last.status) == (&call.operation, call.status)
                && !call.operation.is_write()
                && !call.is_refused()
                && later(last.ended(), RUN_GAP) >= at
        });
        log.calls.changed = id;
        if !continues {
            log.calls.push(call, CALLS_KEPT);
        } else if let Some(last) = log.calls.change_last() {
            (last.count, last.until) = (last.count.saturating_add(1), Some(now));
        }
    }

    /// A join comes with no token, so the rules log it.
    pub(super) fn log_join(&mut self, seat: &ParticipantId) {
        self.stop_listening(seat);
        let open = OpenCall { seat: seat.clone(), operation: CallKind::Join, listening: None };
        self.end_call(open, Ended::Answered, self.now);
    }

    /// Whoever was listening for this seat no longer holds it.
    pub(super) fn stop_listening(&mut self, seat: &ParticipantId) {
        self.calls.touch(seat, self.now).1.listening.clear();
    }

    pub(super) fn log_turn(&mut self, seat: &ParticipantId, status: TurnStatus) {
        let now = self.now;
        self.calls.has_news = true;
        let (id, log) = self.calls.touch(seat, now);
        log.turns.changed = id;
        if log.turns.records.back().is_none_or(|last| last.ended_at.is_some()) {
            let turn =
                LoggedTurn { id, asked_at: now, granted_at: None, ended_at: None, ending: None };
            log.turns.push(turn, TURNS_KEPT);
        }
        let Some(turn) = log.turns.change_last() else { return };
        turn.ending = match status {
            TurnStatus::Waiting | TurnStatus::Granted => None,
            TurnStatus::Completed => Some(TurnEnding::Used),
            TurnStatus::Released => Some(TurnEnding::Released),
            TurnStatus::Expired => Some(TurnEnding::Lapsed),
            _ => Some(TurnEnding::Removed),
        };
        turn.granted_at = turn.granted_at.or((status == TurnStatus::Granted).then_some(now));
        turn.ended_at = turn.ending.is_some().then_some(now);
    }

    /// Adds a page to a read of the room that asks for one, if the reader may have it.
    pub(super) fn with_calls(
        &mut self,
        mut read: Value,
        reader: Option<&Member>,
        query: &Query,
    ) -> Value {
        let asked = query.roomwatch_calls;
        if let Some(page) = asked.and_then(|since| self.calls_page(reader, Some(since)).ok()) {
            read[CALLS] = json!(page);
        }
        read
    }

    pub(super) fn calls_page(
        &mut self,
        reader: Option<&Member>,
        since: Option<CallCursor>,
    ) -> Ruling<CallsPage> {
        require!(
            reader.is_some_and(|reader| reader.operator || self.head.settings.read_receipts),
            Refusal::denied(
                "the call log is for the operator, and for every seat with read_receipts"
            )
        );
        let cursor = self.calls.tick(self.now);
        let as_of = self.now;
        let (opened, opened_at) = self.calls.opened.unwrap_or((cursor, as_of));
        let since = since.filter(|since| (opened..cursor).contains(since));
        let none = SeatLog::default();
        let invited = self.seats_filled_by_invite();
        let seats = self.rows.members.all().iter();
        let seats = seats.map(|member| (member, self.calls.seats.get(&member.id).unwrap_or(&none)));
        let seats: Vec<_> = seats.filter(|(_, log)| Some(log.changed) > since).collect();
        let share = (PAGE_CALLS / seats.len().max(1)).max(16);
        let seats = seats.into_iter().map(|(member, log)| SeatCalls {
            participant_id: member.id.clone(),
            by_invite: invited.contains(&member.id),
            listening: log.listening.first().map(|(_, listening)| listening.clone()),
            calls: log.calls.since(since, share, |call| call.id),
            turns: log.turns.since(since, share / 8, |turn| turn.id),
        });
        let whole = since.is_none();
        let capped = self.capped();
        let seats = seats.collect();
        Ok(CallsPage { cursor, whole, since: opened_at, as_of, capped, seats })
    }
}
