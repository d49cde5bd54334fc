//! What happened in a room since a moment: facts, in the room's own words.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use jiff::{Timestamp, tz::TimeZone};
use serde::Serialize;

use super::{Look, Size, Unmeasured};
use crate::{
    protocol::*,
    room::{KnownAction, KnownArtifact, KnownDecision, Logged, Room, Subject},
    text,
};

/// How many of an artifact's new versions get a line.
const VERSIONS_LISTED: usize = 8;
/// Versions asked for at once, well within what a room keeps.
const VERSIONS_AT_ONCE: usize = 24;

pub type Sizes = HashMap<VersionId, Size>;

/// In the order in which those of one moment are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Happened {
    Talk,
    /// A speaker's last words.
    Said,
    Version,
    Approved,
    Decided,
    Undecided,
    Failed,
    Cancelled,
    Completed,
    Concluded,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fact {
    pub kind: Happened,
    pub at: Timestamp,
    pub subject: Subject,
    /// The title, question or name.
    pub what: String,
    /// The outcome, the result, the author or the speakers.
    pub detail: String,
    /// It closed while the reader's answer was missing.
    pub without_me: bool,
    pub version: Option<Ordinal>,
    pub size: Option<Size>,
}

#[derive(Clone, Debug, Default)]
pub struct Recap {
    /// In order of time.
    pub facts: Vec<Fact>,
    /// Whoever wrote the most comes first.
    pub speakers: Vec<Speaker>,
    /// Each way in which the facts may be too few.
    pub not_known: Vec<String>,
    /// What must be read, and then measured, for the sizes of the new versions.
    pub wanted: Vec<(ArtifactId, Pick)>,
    pub unmeasured: Vec<Unmeasured>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Speaker {
    pub name: String,
    pub messages: usize,
    pub last_words: String,
}

impl Happened {
    pub fn word(self) -> &'static str {
        match self {
            Self::Concluded => "concluded",
            Self::Approved => "approved",
            Self::Decided => "decided",
            Self::Undecided => "undecided",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
            Self::Completed => "completed",
            Self::Version => "version",
            Self::Talk => "talk",
            Self::Said => "said",
        }
    }

    pub fn is_talk(self) -> bool {
        matches!(self, Self::Talk | Self::Said)
    }
}

impl Fact {
    fn new(kind: Happened, at: Timestamp, subject: Subject, what: &str, detail: &str) -> Self {
        let what = one_line(what);
        let detail = one_line(detail);
        Self { kind, at, subject, what, detail, without_me: false, version: None, size: None }
    }
}

impl Look {
    /// Now, in a room that is on screen. The host's clock is known only to a second, so what has
    /// been shown sets the time.
    pub fn at(room: &Room) -> Self {
        let entry = room.history.iter().next_back().map(|logged| logged.entry.at);
        let decisions = room.decisions.values().filter_map(|known| known.decision.resolved_at);
        let at = decisions.chain(room.work_changed_at()).chain(entry).max().unwrap_or_default();
        Self { at, through: room.history.cursor }
    }

    /// Whether anything has happened since, so that the history is worth reading.
    pub fn is_behind(&self, room: &Room) -> bool {
        room.history.cursor != self.through || Self::at(room).at > self.at
    }
}

impl Recap {
    pub fn of(room: &Room, since: Timestamp, sizes: &Sizes) -> Self {
        let mut recap = Self::default();
        let ended = room.actions.values().filter_map(|known| ending(room, known));
        let resolved = room.decisions.values().filter_map(|known| resolution(room, known));
        recap.facts = ended.chain(resolved).filter(|fact| fact.at > since).collect();
        for known in room.artifacts.values().filter(|known| known.artifact.updated_at > since) {
            recap.add_versions(room, known, since, sizes);
        }
        recap.wanted.truncate(VERSIONS_AT_ONCE);
        recap.add_endings(room, since);
        recap.add_talk(room, since);
        if Look::at(room).at > since && room.link.settled {
            recap.not_known = room.unknowns();
        }
        recap.facts.sort_by_key(|fact| (fact.at, fact.kind, fact.version));
        recap
    }

    /// Only what it says of one artifact's versions, with all that is wanted for that.
    pub fn of_versions(room: &Room, id: &ArtifactId, since: Timestamp, sizes: &Sizes) -> Self {
        let mut recap = Self::default();
        if let Some(known) = room.artifacts.get(id).filter(|it| it.artifact.updated_at > since) {
            recap.add_versions(room, known, since, sizes);
        }
        recap
    }

    /// Whether the history, and the finished work that it leads to, may add to it. Talk alone
    /// that is all here does not call for them.
    pub fn may_grow(&self, room: &Room, since: Look) -> bool {
        let history = &room.history;
        let reaches_back = history.get(0).is_some_and(|oldest| oldest.entry.at <= since.at)
            && (history.backfilled.is_none() || history.opened_at <= since.through);
        let mut entries = history.iter().rev().take_while(|logged| logged.entry.at > since.at);
        !(reaches_back || history.is_whole())
            || self.facts.iter().any(|fact| !fact.kind.is_talk())
            || entries.any(|logged| logged.entry.kind == EntryKind::ArtifactCreated)
            || room.actions.values().any(|known| known.is_unknown())
    }

    fn add_versions(
        &mut self,
        room: &Room,
        known: &KnownArtifact,
        since: Timestamp,
        sizes: &Sizes,
    ) {
        let id = &known.artifact.id;
        let Some(newest) = known.newest() else {
            return self
                .wanted
                .push((id.clone(), Pick::Id(known.artifact.current_revision_id.clone())));
        };
        let mut text_of = |number: u64| {
            let pick = Pick::Number(Ordinal(number));
            let read = known.content(&pick).map(|read| read.version.content.clone());
            if read.is_none() && !self.wanted.contains(&(id.clone(), pick.clone())) {
                self.wanted.push((id.clone(), pick));
            }
            read
        };
        for (number, listed) in (1..=newest.ordinal.0).rev().zip(1..=VERSIONS_LISTED + 1) {
            let Some(head) = known.heads.get(&Ordinal(number)) else {
                text_of(number);
                break;
            };
            if head.created_at <= since {
                break;
            }
            let is_last = listed > VERSIONS_LISTED;
            let size = sizes.get(&head.id).copied();
            if size.is_none() && !is_last && head.source == Source::Native {
                let old = if number == 1 { Some(Some("".into())) } else { text_of(number - 1) };
                if let (Some(Some(old)), Some(Some(new))) = (old, text_of(number)) {
                    self.unmeasured.push(Unmeasured { version: head.id.clone(), old, new });
                }
            }
            let remark = match size {
                Some(size) => format!(", {size}"),
                None if head.source == Source::External => ", a git commit".to_owned(),
                None => String::new(),
            };
            let rest = if is_last && number > 1 { "; those before it are not listed" } else { "" };
            let detail = format!("by {}{remark}{rest}", room.people.called(&head.authored_by));
            let subject = Subject::Artifact(id.clone());
            let what = known.label(&head.id);
            let fact = Fact::new(Happened::Version, head.created_at, subject, &what, &detail);
            self.facts.push(Fact { version: Some(head.ordinal), size, ..fact });
        }
    }

    /// The conclusion, and endings whose action the host does not name.
    fn add_endings(&mut self, room: &Room, since: Timestamp) {
        for logged in room.history.iter().rev().take_while(|logged| logged.entry.at > since) {
            let entry = &*logged.entry;
            let subject = Subject::Entry(logged.key);
            let kind = match entry.kind {
                EntryKind::RoomConcluded => {
                    let statement = entry.text("closing_statement").unwrap_or_default();
                    let fact =
                        Fact::new(Happened::Concluded, entry.at, subject, "the room", statement);
                    self.facts.push(fact);
                    continue;
                }
                EntryKind::ActionCompleted => Happened::Completed,
                EntryKind::ActionFailed => Happened::Failed,
                EntryKind::ActionCancelled => Happened::Cancelled,
                _ => continue,
            };
            let is_near = |known: &&Arc<KnownAction>| {
                ended_at(&known.action).duration_since(entry.at).abs().as_secs() < 2
            };
            let is_over = |known: &Arc<KnownAction>| known.action.status.is_finished();
            let is_listed = match entry.action_id() {
                Some(id) => room.actions.get(&id).is_some_and(is_over),
                None => room.actions.values().filter(is_near).any(is_over),
            };
            if !is_listed {
                let what =
                    entry.action_id().map_or("an action".to_owned(), |id| room.action_title(&id));
                self.facts.push(Fact::new(kind, entry.at, subject, &what, ""));
            }
        }
    }

    /// How much each member said, and their last words: those tell a deadlock from a success.
    fn add_talk(&mut self, room: &Room, since: Timestamp) {
        let mut speakers = BTreeMap::<&str, (usize, &Logged)>::new();
        let mut first = None;
        let recent = room.history.iter().rev().take_while(|logged| logged.entry.at > since);
        for logged in recent.filter(|logged| logged.entry.is_message()) {
            let who = logged.entry.who.as_deref().unwrap_or("someone");
            speakers.entry(who).or_insert((0, logged)).0 += 1;
            first = Some(logged);
        }
        let mine = room.people.me().and_then(|me| room.people.given_name(me));
        let is_other = |who: &str| Some(who) != mine || room.people.is_ambiguous(who);
        let Some(first) = first.filter(|_| speakers.keys().any(|who| is_other(who))) else {
            return;
        };
        let mut speakers: Vec<_> = speakers.into_iter().collect();
        speakers.sort_by_key(|(_, (_, last))| last.key);
        for (who, (messages, last)) in speakers {
            let name = room.author(who);
            let last_words = both_ends(last.entry.said.as_deref().unwrap_or_default());
            let subject = Subject::Entry(last.key);
            self.facts.push(Fact::new(Happened::Said, last.entry.at, subject, &name, &last_words));
            self.speakers.push(Speaker { name, messages, last_words });
        }
        self.speakers.sort_by_cached_key(|it| (Reverse(it.messages), it.name.clone()));
        let total = text::count(self.speakers.iter().map(|it| it.messages).sum(), "message");
        let more_before = !room.history.is_whole()
            && room.history.get(0).is_some_and(|oldest| oldest.entry.at > since)
            && room.history.len() < room.history.message_count();
        let what = if more_before { format!("at least {total}") } else { total };
        let each: Vec<_> =
            self.speakers.iter().map(|it| format!("{} {}", it.name, it.messages)).collect();
        let subject = Subject::Entry(first.key);
        self.facts.push(Fact::new(
            Happened::Talk,
            first.entry.at,
            subject,
            &what,
            &each.join(", "),
        ));
    }
}

/// A time of day, with as much of the date as it needs.
pub fn moment(at: Timestamp, now: Timestamp, zone: &TimeZone) -> String {
    let then = zone.to_datetime(at);
    let today = zone.to_datetime(now).date();
    let format = match now.duration_since(at).as_hours() {
        _ if then.date() == today => "%H:%M",
        0..144 => "%a %H:%M",
        _ => "%-d %b %H:%M",
    };
    then.strftime(format).to_string()
}

fn ended_at(action: &Action) -> Timestamp {
    action.completed_at.unwrap_or(action.updated_at)
}

fn ending(room: &Room, known: &KnownAction) -> Option<Fact> {
    let action = &known.action;
    let people = &room.people;
    let kind = match action.status {
        ActionStatus::Completed => Happened::Completed,
        ActionStatus::Failed => Happened::Failed,
        ActionStatus::Cancelled => Happened::Cancelled,
        _ => return None,
    };
    let at = ended_at(action);
    let review = action.review.as_ref();
    if let Some(round) = known.rounds().pop().filter(|_| kind == Happened::Completed)
        && let Some(state) = review.filter(|state| state.state == RoundState::Approved)
    {
        let by = format!("by {}", people.all_called(&state.responded_participant_ids));
        return Some(Fact::new(
            Happened::Approved,
            at,
            round.subject(),
            &room.round_label(&round),
            &by,
        ));
    }
    let result = action.result.as_ref().map(|result| room.describe_result(result));
    let subject = Subject::Action(action.id.clone());
    let unanswered = review.filter(|state| state.state == RoundState::Pending);
    let mut missing =
        unanswered.into_iter().flat_map(ReviewState::missing).chain(action.unreported());
    Some(Fact {
        without_me: missing.any(|id| people.is_me(id)),
        ..Fact::new(kind, at, subject, &action.title, &result.unwrap_or_default())
    })
}

fn resolution(room: &Room, known: &KnownDecision) -> Option<Fact> {
    let decision = &known.decision;
    let outcome = known.outcome()?;
    let kind = match (decision.resolved_outcome.as_deref(), &decision.resolved_winner) {
        (Some("canceled"), _) => Happened::Cancelled,
        (_, Some(_)) => Happened::Decided,
        (_, None) => Happened::Undecided,
    };
    let at = decision.resolved_at?;
    let subject = Subject::Decision(decision.seq);
    Some(Fact {
        without_me: kind != Happened::Cancelled && closed_without_me(room, decision) == Some(true),
        ..Fact::new(kind, at, subject, &decision.question, &outcome)
    })
}

/// A resolved decision does not say who answered, so this rests on the entries of its time. It
/// is claimed only where they account for its ballots, and none can be the reader's.
fn closed_without_me(room: &Room, decision: &Decision) -> Option<bool> {
    let people = &room.people;
    let end = decision.resolved_at?;
    let me = people.member(people.me()?)?;
    let is_creator = people.members.first() == Some(me);
    let excused = is_creator && room.config.as_ref()?.creator_votes == Some(false);
    let listed = decision.eligible_participant_ids.as_ref().is_none_or(|ids| ids.contains(&me.id));
    if me.role != Role::Participant || me.joined_at > Some(end) || excused || !listed {
        return Some(false);
    }
    let mut voters = BTreeSet::new();
    // The ballot that seals a decision may be dated a moment after the seal.
    let during = |entry: &&Entry| entry.at.duration_since(end).as_secs() < 2;
    for entry in room.history.iter().rev().map(|logged| &*logged.entry).filter(during) {
        match entry.kind {
            EntryKind::ChoiceSubmitted | EntryKind::Abstained => {
                _ = voters.insert(entry.who.as_deref()?)
            }
            EntryKind::DecisionOpened if entry.text("question") == Some(&decision.question) => {
                let cast =
                    decision.choices_cast.unwrap_or(decision.resolved_winner.is_some().into());
                return Some(voters.len() >= cast && !voters.contains(me.display_name.as_deref()?));
            }
            _ => {}
        }
    }
    None
}

/// A long message most often ends with what it wants.
fn both_ends(said: &str) -> String {
    const BYTES: usize = 200;
    if said.len() <= 2 * BYTES {
        return one_line(said);
    }
    let start = &said[..said.floor_char_boundary(BYTES)];
    let end = &said[said.ceil_char_boundary(said.len() - BYTES)..];
    format!("{} … {}", one_line(start), one_line(end))
}

/// The start of someone's text, with its line breaks as spaces.
fn one_line(text: &str) -> String {
    const BYTES: usize = 500;
    let start = &text[..text.floor_char_boundary(BYTES)];
    let rest = if start.len() < text.len() { "…" } else { "" };
    start.split_whitespace().collect::<Vec<_>>().join(" ") + rest
}
