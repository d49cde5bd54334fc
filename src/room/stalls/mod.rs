//! Why nothing is happening: small named rules over a room and a clock.

mod activity;
mod answers;
mod circles;
mod inquiry;
mod nudge;
mod presence;
mod quotes;
mod refusals;
mod reviews;
mod talk;
mod thresholds;
mod turns;
mod votes;
mod ways;
mod work;

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use jiff::{SignedDuration, Timestamp};

pub(super) use self::circles::Repeats;
use self::inquiry::{Inquiry, Raised};
pub use self::{
    quotes::{Quote, Quoted},
    refusals::Cap,
    thresholds::{Limit, Threshold, Thresholds},
    ways::{Fix, Way},
};
use super::{LinkState, Room, Subject};
use crate::{protocol::ParticipantId, text};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// Worst first.
    pub groups: Vec<Group>,
    pub unjudged: Vec<Unjudged>,
}

/// Everything that waits for one participant, or for nobody in particular.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    pub blocker: Option<ParticipantId>,
    pub headline: String,
    pub findings: Vec<Finding>,
}

/// Its rule, its subject and its group's blocker identify it for as long as it lasts.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub rule: Rule,
    pub subject: Subject,
    /// Who is waiting on whom, for what.
    pub summary: String,
    pub since: Option<Timestamp>,
    /// When it became the trouble that it is. Unlike `since`, this does not move on with idle talk.
    pub began: Option<Timestamp>,
    pub evidence: String,
    /// The blocker's last words, output and refusal. They are the same for all findings of a group.
    pub quotes: Vec<Quote>,
    /// What it takes to end it.
    pub remedy: String,
    /// What can be done about it, best first.
    pub ways: Vec<Way>,
}

impl Finding {
    /// The ways out that the reader can take.
    pub fn my_ways(&self) -> impl Iterator<Item = &Way> {
        self.ways.iter().filter(|way| way.is_mine())
    }

    pub fn fix(&self) -> Option<Fix> {
        self.my_ways().next().map(|way| way.fix)
    }
}

/// A rule that may apply, though what has been read cannot tell.
#[derive(Clone, Debug, PartialEq)]
pub struct Unjudged {
    pub rule: Rule,
    pub why: String,
}

macro_rules! rules {
    ($($rule:ident = $name:literal => $judge:path $(| $threshold:path)*,)*) => {
        /// In the order in which a group lists them: causes, then consequences.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Rule {
            $($rule,)*
        }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$rule,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$rule => $name,)*
                }
            }

            pub fn thresholds(self) -> Vec<Threshold> {
                match self {
                    $(Self::$rule => vec![$($threshold.declared()),*],)*
                }
            }

            fn judge(self, inquiry: &mut Inquiry) {
                match self {
                    $(Self::$rule => $judge(inquiry),)*
                }
            }
        }
    };
}

rules! {
    AgentPaused = "agent-paused" => presence::agent_paused,
    MessageCap = "message-cap" => refusals::message_cap,
    ObserverOwes = "observer-owes" => presence::observer_owes,
    AlwaysBehind = "always-behind" => refusals::always_behind | refusals::REFUSALS,
    KeepsRefused = "keeps-refused" => refusals::keeps_refused | refusals::REFUSALS,
    NotListening = "not-listening" => presence::not_listening | presence::LISTENING | activity::ABSENCE,
    MissingReviewer = "missing-reviewer" => reviews::missing_reviewer | reviews::REVIEW,
    RoundCannotPass = "round-cannot-pass" => reviews::round_cannot_pass | reviews::OBJECTION,
    NoNewVersion = "no-new-version" => reviews::no_new_version | reviews::REWORK,
    LeaseEnded = "lease-ended" => work::lease_ended | activity::LEASE,
    UntakenOffer = "untaken-offer" => work::untaken_offer | work::OFFER,
    MissingReport = "missing-report" => work::missing_report | work::REPORTS,
    UnacceptedCompletion = "unaccepted-completion" => votes::unaccepted_completion | votes::ACCEPTANCE,
    MissingVote = "missing-vote" => votes::missing_vote | votes::VOTE_CLOSING,
    UnusedGrants = "unused-grants" => turns::unused_grants | turns::UNUSED_GRANTS,
    IdleFloor = "idle-floor" => turns::idle_floor | turns::FLOOR,
    FloorWhileOwing = "floor-while-owing" => turns::floor_while_owing | turns::FLOOR | reviews::REVIEW | votes::VOTE_CLOSING,
    FloorHogged = "floor-hogged" => talk::floor_hogged | talk::HOGGING,
    ClosesWhileQueued = "closes-while-queued" => turns::closes_while_queued | votes::VOTE_CLOSING,
    GoingInCircles = "going-in-circles" => circles::going_in_circles | circles::REPEATS | circles::CIRCLING,
    DeadlinePassed = "deadline-passed" => work::deadline_passed,
    ReviewSpiral = "review-spiral" => reviews::review_spiral | reviews::ROUNDS,
    OpenAmendment = "open-amendment" => work::open_amendment | reviews::REWORK,
    NeverJoined = "never-joined" => presence::never_joined | presence::JOIN,
    UnansweredRequest = "unanswered-request" => answers::unanswered_request | presence::LISTENING | activity::ABSENCE | answers::SILENCE | answers::IDLE,
    AllWaiting = "all-waiting" => answers::all_waiting | answers::IDLE,
}

impl Rule {
    /// Whether it says why someone cannot get on, where the rest say what waits.
    pub fn is_cause(self) -> bool {
        self < Self::MissingReviewer
    }

    /// Whether it says only that a member is slow with something, which has one cause however often it is so.
    pub fn is_lateness(self) -> bool {
        use Rule::*;
        matches!(
            self,
            MissingReviewer
                | RoundCannotPass
                | NoNewVersion
                | LeaseEnded
                | MissingReport
                | OpenAmendment
                | UnansweredRequest
        )
    }

    /// Its summary says more than that something is held up, which it may not be.
    fn speaks_for_its_group(self) -> bool {
        self.is_cause()
            || matches!(self, Self::UnusedGrants | Self::GoingInCircles | Self::UnansweredRequest)
    }
}

/// Stale knowledge is no evidence of a wait, so a stale room is judged as of its last read.
pub fn examine(room: &Room, now: Timestamp, limits: &Thresholds) -> Report {
    examine_all(room, now, limits, None)
}

/// Only what is known to have waited for `after`, which stands in for each rule's own patience.
pub fn examine_after(
    room: &Room,
    now: Timestamp,
    limits: &Thresholds,
    after: SignedDuration,
) -> Report {
    examine_all(room, now, limits, Some(after))
}

/// What can be done with one agent, whether or not any rule finds it stuck.
pub fn ways_with(room: &Room, now: Timestamp, id: &ParticipantId) -> Vec<(Subject, Way)> {
    let limits = Thresholds::default();
    let inquiry = Inquiry::new(room, now, &limits, None);
    let role = inquiry.restore_role(id).filter(|_| inquiry.is_observer(id));
    let own = [inquiry.nudge(id, ""), inquiry.reseat(id), role].into_iter().flatten();
    let owed = inquiry.debts(id).into_iter().flat_map(|task| {
        inquiry.ways_round(id, task).into_iter().map(move |way| (task.subject(), way))
    });
    owed.chain(own.map(|way| (Subject::Person(id.clone()), way))).collect()
}

fn examine_all(
    room: &Room,
    now: Timestamp,
    limits: &Thresholds,
    after: Option<SignedDuration>,
) -> Report {
    let now = match room.link_state(now) {
        LinkState::Live | LinkState::Polling => now,
        LinkState::Stale { since } => since,
        _ => return Report::default(),
    };
    let mut inquiry = Inquiry::new(room, now, limits, after);
    for &rule in Rule::ALL {
        inquiry.rule = rule;
        rule.judge(&mut inquiry);
        if let Some(after) = after {
            inquiry
                .raised
                .retain(|it| it.finding.since.is_some_and(|at| now.duration_since(at) >= after));
        }
    }
    let mut by_blocker = BTreeMap::<_, Vec<Raised>>::new();
    for raised in std::mem::take(&mut inquiry.raised) {
        by_blocker.entry(raised.blocker.clone()).or_default().push(raised);
    }
    let mut groups: Vec<_> =
        by_blocker.into_iter().map(|(blocker, raised)| group(&inquiry, blocker, raised)).collect();
    groups.sort_by_cached_key(|group| {
        let things = things(group.findings.iter());
        let explained = group.findings.iter().any(|finding| finding.rule.is_cause());
        (!explained, group.blocker.is_none(), Reverse(things), group.since().unwrap_or(now))
    });
    Report { groups, unjudged: inquiry.unjudged }
}

impl Report {
    /// The names of the rules that were not judged, with the reason that they share.
    pub fn unjudged_by_reason(&self) -> Vec<(String, &str)> {
        let mut rules = BTreeMap::<_, Vec<_>>::new();
        for unjudged in &self.unjudged {
            rules.entry(unjudged.why.as_str()).or_default().push(unjudged.rule.name());
        }
        rules.into_iter().map(|(why, rules)| (text::list(&rules), why)).collect()
    }
}

impl Group {
    /// When its longest wait began.
    pub fn since(&self) -> Option<Timestamp> {
        self.findings.iter().filter_map(|finding| finding.since).min()
    }
}

/// Several rules may speak of one thing, and an action's round is that action.
fn things<'a>(findings: impl Iterator<Item = &'a Finding>) -> usize {
    findings.map(|finding| finding.subject.whole()).collect::<BTreeSet<_>>().len()
}

fn group(inquiry: &Inquiry, blocker: Option<ParticipantId>, raised: Vec<Raised>) -> Group {
    let Inquiry { room, now, .. } = *inquiry;
    let count = things(raised.iter().map(|raised| &raised.finding));
    let only = raised.first().filter(|_| count == 1);
    let cause = raised.first().filter(|first| first.finding.rule.speaks_for_its_group());
    let mut headline = match (&blocker, cause.or(only)) {
        (_, Some(first)) if cause.is_some() => first.finding.summary.clone(),
        (Some(id), _) => {
            let who = match room.people.is_me(id) {
                true => "You are".to_owned(),
                false => format!("{} is", room.people.name(id)),
            };
            let what = only.map_or_else(|| text::count(count, "thing"), |only| only.thing.clone());
            format!("{who} holding up {what}")
        }
        (None, Some(only)) => only.finding.summary.clone(),
        (None, None) => format!("{count} things wait for nobody in particular"),
    };
    let quotes = inquiry.quotes(blocker.as_ref());
    let quoting = |raised: Raised| Finding { quotes: quotes.clone(), ..raised.finding };
    let findings = raised.into_iter().map(quoting).collect();
    let group = Group { blocker, headline: String::new(), findings };
    if let Some(since) = group.since() {
        headline += &format!(", for {}", text::age(now.duration_since(since).as_secs()));
    }
    Group { headline, ..group }
}
