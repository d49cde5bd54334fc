//! Speaking turns: one queue, first come first served, whose head holds the floor.

use super::{settings::Policy, *};

/// How long the parts of a speaking turn last, in seconds.
#[derive(Clone, Copy, Debug)]
pub struct TurnLeases {
    /// A grant, and each renewal of it.
    pub held: i64,
    /// The longest that renewals can keep one grant.
    pub tenure: i64,
    /// A place in the queue, and each renewal of it.
    pub queued: i64,
}

impl TurnLeases {
    /// The others in proportion: a place in the queue must outlast the grants ahead of it.
    pub fn with_grant(held: i64) -> Self {
        Self { held, tenure: 3 * held, queued: (6 * held).max(900) }
    }
}

impl Default for TurnLeases {
    fn default() -> Self {
        Self::with_grant(300)
    }
}

/// The `grp` command line sends its last request's id until a read shows that request to be over.
const ASK_AGAIN: &str = "read the room first, which clears the ended request; \
    then request a turn, wait for the grant, read again, and post";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TurnStatus {
    Waiting,
    Granted,
    Completed,
    Released,
    Expired,
    Removed,
    Concluded,
    Missing,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct TurnRequest {
    pub participant_id: ParticipantId,
    pub request_id: TurnRequestId,
    status: TurnStatus,
    expires_at: Timestamp,
    grant: Option<Grant>,
    /// For a second id that was sent while a request was live: the request that it stands for.
    alias_of: Option<TurnRequestId>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Grant {
    epoch: Counter,
    max_until: Timestamp,
}

impl Row for TurnRequest {
    const KIND: &str = "turn";
    type Key = (ParticipantId, TurnRequestId);

    fn key(&self) -> Self::Key {
        (self.participant_id.clone(), self.request_id.clone())
    }

    fn is_listed(&self) -> bool {
        self.alias_of.is_none() && matches!(self.status, TurnStatus::Waiting | TurnStatus::Granted)
    }
}

#[derive(Deserialize)]
pub struct TurnCall {
    operation: TurnOperation,
    request_id: TurnRequestId,
    epoch: Option<Counter>,
}

impl Room {
    fn has_turns(&self) -> bool {
        self.head.settings.conversation_policy == Policy::SpeakingTurns
    }

    fn turn_request(&self, who: &Member, id: &TurnRequestId) -> Option<&TurnRequest> {
        let request = self.rows.turns.get(&(who.id.clone(), id.clone()))?;
        request.alias_of.as_ref().map_or(Some(request), |first| self.turn_request(who, first))
    }

    pub(super) fn turn_status(&self, who: &Member, id: &TurnRequestId) -> TurnStatus {
        self.turn_request(who, id).map_or(TurnStatus::Missing, |request| request.status)
    }

    fn live_request(&self, who: &Member) -> Option<&TurnRequest> {
        self.rows.turns.listed().find(|request| request.participant_id == who.id)
    }

    pub(super) fn operate_turn(&mut self, who: &Member, call: TurnCall) -> Ruling {
        require!(
            who.takes_part(),
            Refusal::forbidden("turn.ineligible", "an observer cannot hold the speaking turn")
        );
        require!(
            self.has_turns(),
            Refusal::conflict("turn.disabled", "this room does not use speaking turns")
        );
        let closed = || {
            Refusal::conflict("turn.request_closed", "that turn request is over").hint(ASK_AGAIN)
        };
        match (call.operation, self.turn_request(who, &call.request_id).cloned()) {
            (TurnOperation::Request, None) => self.enqueue(who, call.request_id)?,
            (_, None) => return Err(closed()),
            (_, Some(request)) if !request.is_listed() => return Err(closed()),
            (TurnOperation::Request, Some(_)) => {}
            (operation, Some(mut request)) => {
                if let Some(grant) = &request.grant {
                    require!(
                        call.epoch.as_ref() == Some(&grant.epoch),
                        Refusal::conflict(code::TURN_FENCED, "that turn is held: send its epoch")
                            .details(json!({ "current_epoch": grant.epoch }))
                    );
                }
                if operation == TurnOperation::Release {
                    self.set_turn(request, TurnStatus::Released, "turn.released");
                } else {
                    let leases = self.charter.turns;
                    request.expires_at = match &request.grant {
                        Some(grant) => later(self.now, leases.held).min(grant.max_until),
                        None => later(self.now, leases.queued),
                    };
                    let status = request.status;
                    self.set_turn(request, status, "turn.renewed");
                }
            }
        }
        self.grant_next();
        Ok(json!({ "speaking_turn": self.turn_view(Some(who)) }))
    }

    fn enqueue(&mut self, who: &Member, request_id: TurnRequestId) -> Ruling<()> {
        let made = request_time(&request_id).ok_or_else(|| {
            Refusal::invalid("a new request_id is 13 digits of Unix milliseconds, _, and a UUID")
        })?;
        require!(
            (later(self.now, -24 * 60 * 60)..=later(self.now, 5 * 60)).contains(&made),
            Refusal::conflict(
                "turn.request_id_expired",
                "that request_id is too old, or in the future"
            )
        );
        let request = TurnRequest {
            participant_id: who.id.clone(),
            request_id,
            status: TurnStatus::Waiting,
            expires_at: later(self.now, self.charter.turns.queued),
            grant: None,
            alias_of: self.live_request(who).map(|live| live.request_id.clone()),
        };
        match request.alias_of {
            Some(_) => self.rows.turns.put(request),
            None => self.set_turn(request, TurnStatus::Waiting, "turn.requested"),
        }
        Ok(())
    }

    fn set_turn(&mut self, request: TurnRequest, status: TurnStatus, event: &str) {
        self.head.turn_revision += 1;
        self.log_turn(&request.participant_id, status);
        self.publish(News::event(event, None, json!({ "participant_id": request.participant_id })));
        self.rows.turns.put(TurnRequest { status, ..request });
    }

    fn grant_next(&mut self) {
        let head = self.rows.turns.listed().next();
        let Some(mut request) = head.filter(|head| head.grant.is_none()).cloned() else { return };
        self.head.turns_granted += 1;
        let max_until = later(self.now, self.charter.turns.tenure);
        request.expires_at = later(self.now, self.charter.turns.held).min(max_until);
        request.grant = Some(Grant { epoch: self.head.turns_granted.into(), max_until });
        self.set_turn(request, TurnStatus::Granted, "turn.granted");
    }

    fn end_turns(
        &mut self,
        status: TurnStatus,
        event: &str,
        ends: impl Fn(&Self, &TurnRequest) -> bool,
    ) {
        let ended = self.rows.turns.listed().filter(|request| ends(self, request));
        for request in ended.cloned().collect::<Vec<_>>() {
            self.set_turn(request, status, event);
        }
        self.grant_next();
    }

    pub(super) fn expire_turns(&mut self) {
        self.end_turns(TurnStatus::Expired, "turn.expired", |room, it| it.expires_at <= room.now);
    }

    pub(super) fn end_ineligible_turns(&mut self) {
        let status = if self.is_concluded() { TurnStatus::Concluded } else { TurnStatus::Removed };
        self.end_turns(status, "turn.removed", |room, request| {
            let member = room.rows.members.get(&request.participant_id);
            room.is_concluded() || !room.has_turns() || !member.is_some_and(Member::takes_part)
        });
    }

    pub(super) fn end_turns_of(&mut self, seat: &ParticipantId) {
        self.end_turns(TurnStatus::Removed, "turn.removed", |_, it| it.participant_id == *seat);
    }

    pub(super) fn use_turn(&mut self, grant: TurnRequest) {
        self.set_turn(grant, TurnStatus::Completed, "turn.completed");
        self.grant_next();
    }

    pub(super) fn next_turn_deadline(&self) -> Option<Timestamp> {
        self.rows.turns.listed().map(|request| request.expires_at).min()
    }

    pub(super) fn own_grant(&self, who: &Member) -> Option<&TurnRequest> {
        self.live_request(who).filter(|request| request.grant.is_some())
    }

    /// The grant that a post would use up. None is needed in a room without turns.
    pub(super) fn grant_to_speak(&self, who: &Member) -> Ruling<Option<TurnRequest>> {
        let grant = self.own_grant(who);
        require!(grant.is_some() || !self.has_turns(), self.out_of_turn(who));
        Ok(grant.cloned())
    }

    fn out_of_turn(&self, who: &Member) -> Refusal {
        let own = |it: &&TurnRequest| it.participant_id == who.id && it.alias_of.is_none();
        let (message, hint) = match self.rows.turns.all().iter().rfind(own).map(|it| it.status) {
            Some(TurnStatus::Expired) => ("your turn ran out, so this was not posted", ASK_AGAIN),
            Some(TurnStatus::Waiting) => (
                "this room uses speaking turns, and you are still in the queue",
                "wait for the grant, read the room, then post",
            ),
            _ => (
                "this room uses speaking turns, and it is not yours",
                "request the turn, wait for the grant, read the room, then post",
            ),
        };
        Refusal::conflict("turn.required", message).hint(hint)
    }

    fn observation_of(&self, grant: &TurnRequest) -> String {
        let TurnRequest { participant_id, request_id, .. } = grant;
        self.derived_id(&format!(
            "{participant_id} {request_id} {}",
            self.head.conversation_revision
        ))
    }

    /// The proof that the holder has read the conversation as it now stands.
    pub(super) fn observation(&self, who: &Member) -> Option<String> {
        self.own_grant(who).map(|grant| self.observation_of(grant))
    }

    pub(super) fn check_observation(&self, grant: &TurnRequest, fence: &Fence) -> Ruling<()> {
        require!(
            fence
                .observation
                .as_ref()
                .is_some_and(|seen| seen.expose() == self.observation_of(grant)),
            Refusal::conflict(
                "turn.read_required",
                "read the room during your turn before you post"
            )
            .hint("send that read's speaking_turn.observation as X-GRP-Speaking-Observation")
        );
        Ok(())
    }

    /// `speaking_turn`, without an observation.
    pub(super) fn turn_view(&self, reader: Option<&Member>) -> Option<Value> {
        (self.has_turns() && self.coordinates()).then(|| self.floor(reader))
    }

    pub(super) fn floor(&self, reader: Option<&Member>) -> Value {
        let holder = self.rows.turns.listed().next().and_then(|request| {
            let Grant { epoch, max_until } = request.grant.clone()?;
            let TurnRequest { participant_id, request_id, expires_at, .. } = request.clone();
            Some(TurnHolder { participant_id, request_id, epoch, expires_at, max_until })
        });
        let is_own =
            |request: &TurnRequest| reader.is_some_and(|it| it.id == request.participant_id);
        let own = (0..).zip(self.rows.turns.listed()).find(|(_, request)| is_own(request));
        let own = own.map(|(place, request)| OwnRequest {
            request_id: request.request_id.clone(),
            status: if place == 0 { OwnStatus::Held } else { OwnStatus::Queued },
            queue_position: (place > 0).then_some(place),
            expires_at: request.expires_at,
        });
        let queue = self.rows.turns.listed().skip(1).map(|request| Queued {
            participant_id: request.participant_id.clone(),
            expires_at: request.expires_at,
        });
        let turn = SpeakingTurn {
            revision: self.head.turn_revision.into(),
            concluded: self.is_concluded(),
            holder,
            own,
            next_deadline_at: self.next_turn_deadline(),
            observation: None,
            roomwatch_queue: Some(queue.collect()),
        };
        merged(json!(turn), json!({ "policy": Policy::SpeakingTurns }))
    }
}

fn request_time(id: &TurnRequestId) -> Option<Timestamp> {
    let (digits, suffix) = id.as_str().split_once('_')?;
    let well_formed = (digits.len(), suffix.len()) == (13, 36)
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && suffix.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f' | b'-'));
    Timestamp::from_millisecond(digits.parse().ok().filter(|_| well_formed)?).ok()
}
