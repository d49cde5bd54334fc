//! A need: a duty, a stall or a mention, in the one form that the inbox lists and tells.

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Aside, NeedId, mentions::Mention};
use crate::{
    protocol::{Mode, ParticipantId},
    room::{
        Duty, Room, Subject,
        stalls::{Finding, Group, Quote, Rule},
    },
    text,
};

/// What lapses within this goes ahead of everything that can wait.
const IMMINENT: SignedDuration = SignedDuration::from_mins(10);

/// In the order of the inbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Review,
    Vote,
    Handoff,
    Report,
    Turn,
    Stall,
    Mention,
    /// Work that the reader took, and so knows of.
    Held,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    Open,
    PutOff { until: Timestamp },
    Dismissed { at: Timestamp },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Need {
    pub id: NeedId,
    pub kind: Kind,
    pub subject: Subject,
    /// For a stall: the rule that found it, and who is in the way.
    pub stall: Option<(Rule, Option<ParticipantId>)>,
    pub what: String,
    /// Such as "asked 15m ago".
    pub when: String,
    pub since: Option<Timestamp>,
    pub due: Option<Timestamp>,
    /// When it last began or came back. What was done about it before then no longer counts.
    pub arose: Option<Timestamp>,
    pub standing: Standing,
    /// For a stall: the blocker's last words, output and refusal.
    pub quotes: Vec<Quote>,
}

impl Need {
    pub(super) fn of_duty(room: &Room, duty: &Duty) -> Self {
        let (kind, since, due) = match &duty.subject {
            Subject::Round(action, version) => {
                let round = room.round(action, version);
                (Kind::Review, round.and_then(|round| room.round_opened_at(&round)), None)
            }
            Subject::Decision(number) => {
                let known = room.decisions.get(number);
                (Kind::Vote, None, known.map(|known| known.decision.voting_ends_at))
            }
            Subject::Action(id) if let Some(action) = room.action(id) => {
                let kind = match action.mode {
                    Mode::All => Kind::Report,
                    _ if duty.waiting.is_empty() => Kind::Held,
                    _ => Kind::Handoff,
                };
                (kind, action.holder_changed_at.or(Some(action.created_at)), action.deadline_at)
            }
            _ => (Kind::Turn, None, room.my_grant().map(|grant| grant.expires_at)),
        };
        let need = Self::new(room, kind, &duty.subject, None, since);
        // A restored host uses a lost decision's number again, so only its time tells it from that one.
        let arose = match &duty.subject {
            Subject::Decision(number) => {
                let known = room.decisions.get(number);
                let state = known.and_then(|known| known.decision.response_state.as_ref());
                let restored = room.history.rewrite.map(|rewrite| rewrite.at);
                state.map(|state| state.choosing_opens_at).or(restored)
            }
            _ => need.arose,
        };
        Self { what: duty.what.clone(), when: duty.when.clone(), due, arose, ..need }
    }

    pub(super) fn of_stall(room: &Room, group: &Group, finding: &Finding, now: Timestamp) -> Self {
        let Finding { rule, subject, summary, since, began, quotes, .. } = finding;
        let blocker = group.blocker.as_ref();
        let need = Self::new(room, Kind::Stall, subject, blocker, *since);
        let id = match (rule, subject) {
            // Agents that keep saying that they wait are found by each in turn, and are one trouble.
            (Rule::AllWaiting | Rule::GoingInCircles | Rule::UnansweredRequest, Subject::Room) => {
                Self::new(room, Kind::Stall, subject, None, *since).id
            }
            (Rule::AgentPaused, _) => NeedId::of(&(&need.id, rule.name())),
            _ => need.id.clone(),
        };
        Self {
            id,
            stall: Some((*rule, blocker.cloned())),
            what: summary.clone(),
            when: since.map(|at| format!("for {}", age(at, now))).unwrap_or_default(),
            arose: need.arose.and(*began),
            quotes: quotes.clone(),
            ..need
        }
    }

    pub(super) fn of_mention(room: &Room, mention: &Mention, now: Timestamp) -> Self {
        let Mention { id, request, what, .. } = mention;
        // After a restore, the same words may stand where a lost message did.
        let rewrite =
            room.history.rewrite.filter(|it| it.lost > Some(0) && it.shared <= request.number);
        Self {
            id: id.clone(),
            kind: Kind::Mention,
            subject: Subject::Entry(request.message.key),
            stall: None,
            what: what.clone(),
            when: format!("{} ago", age(request.at(), now)),
            since: Some(request.at()),
            due: None,
            arose: rewrite.map(|rewrite| rewrite.at),
            standing: Standing::Open,
            quotes: Vec::new(),
        }
    }

    fn new(
        room: &Room,
        kind: Kind,
        subject: &Subject,
        blocker: Option<&ParticipantId>,
        since: Option<Timestamp>,
    ) -> Self {
        // A grant has no time on the wire, so each window has its own idea of when it began.
        let is_turn = *subject == Subject::Turn;
        let grant = room.turn.as_ref().and_then(|turn| turn.holder.as_ref()).filter(|_| is_turn);
        Self {
            id: NeedId::of(&(kind, subject, blocker, grant.map(|grant| &grant.request_id))),
            kind,
            subject: subject.clone(),
            stall: None,
            what: String::new(),
            when: String::new(),
            since,
            due: None,
            arose: since.filter(|_| !is_turn),
            standing: Standing::Open,
            quotes: Vec::new(),
        }
    }

    pub(super) fn apply(&mut self, aside: Option<Aside>, now: Timestamp) {
        match aside.filter(|aside| self.arose <= Some(aside.at)) {
            None => {}
            Some(Aside { at, until: None }) => self.standing = Standing::Dismissed { at },
            Some(Aside { until: Some(until), .. }) if until > now => {
                self.standing = Standing::PutOff { until };
            }
            // One that was fetched back by hand is no news.
            Some(Aside { at, until }) if until <= Some(at) => {}
            Some(Aside { until, .. }) => self.arose = until,
        }
    }

    pub fn is_open(&self) -> bool {
        self.standing == Standing::Open
    }

    /// The room waits for a duty whatever the reader thinks of it, so that can only be put off.
    pub fn can_be_dismissed(&self) -> bool {
        matches!(self.kind, Kind::Stall | Kind::Mention)
    }

    /// Sorts the most urgent first, across rooms.
    pub fn urgency(&self, now: Timestamp) -> impl Ord + use<> {
        let imminent = self.due.filter(|due| due.duration_since(now) < IMMINENT);
        (imminent.unwrap_or(Timestamp::MAX), self.kind, self.due.or(self.since))
    }

    pub fn to_json(&self, room: &Room) -> Value {
        let until = if let Standing::PutOff { until } = self.standing { Some(until) } else { None };
        json!({
            "id": self.id,
            "kind": self.kind,
            "room": room.address.to_string(),
            "name": room.name(),
            "live": room.is_confirmed(),
            "what": self.what,
            "subject": self.subject.to_json(),
            "since": self.since,
            "due": self.due,
            "put_off_until": until,
            "quotes": self.quotes,
        })
    }
}

impl Room {
    /// Whether the host has answered, and did so at the last try.
    pub fn is_confirmed(&self) -> bool {
        !self.link.from_disk && self.link.trouble.is_none()
    }
}

impl Kind {
    pub fn glyph(self) -> &'static str {
        match self {
            Self::Stall => "▲",
            Self::Mention => "@",
            _ => "◆",
        }
    }
}

impl std::fmt::Display for Need {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.when.as_str() {
            "" => f.write_str(&self.what),
            when if self.kind == Kind::Mention => write!(f, "{} ({when})", self.what),
            when if self.what.ends_with(['?', '.', '!']) => write!(f, "{} {when}", self.what),
            when => write!(f, "{}, {when}", self.what),
        }
    }
}

fn age(at: Timestamp, now: Timestamp) -> String {
    text::age(now.duration_since(at).as_secs())
}
