//! What each participant did, in order of time.

use std::{collections::BTreeMap, sync::Arc};

use jiff::Timestamp;

use crate::{
    protocol::*,
    room::{Answer, EntryKey, History, Logged, Room, Subject},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Action,
    /// A review that is owed, or one that ended with neither verdict known.
    Review,
    Approval,
    Objection,
    Turn,
    Message,
    Refusal,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Item {
    pub from: Timestamp,
    pub subject: Subject,
    pub kind: Kind,
    /// `None` while it lasts.
    pub until: Option<Timestamp>,
}

impl Item {
    /// What stays the same when it ends.
    fn place(&self) -> (Timestamp, &Subject) {
        (self.from, &self.subject)
    }

    fn message(&(from, key): &Post) -> Self {
        Self { from, subject: Subject::Entry(key), kind: Kind::Message, until: Some(from) }
    }
}

type Post = (Timestamp, EntryKey);

#[derive(Clone, Debug, Default)]
pub(super) struct Lane {
    pub name: String,
    pub id: Option<ParticipantId>,
    /// Both oldest first.
    pub spans: Vec<Item>,
    pub posts: Arc<Vec<Post>>,
}

impl Lane {
    /// The items on each side of the place where `is_early` stops being true.
    fn around(&self, is_early: impl Fn(&Item) -> bool) -> (Option<Item>, Option<Item>) {
        let span = self.spans.partition_point(&is_early);
        let post = self.posts.partition_point(|post| is_early(&Item::message(post)));
        let at = |span: Option<usize>, post: Option<usize>| {
            let span = span.and_then(|index| self.spans.get(index)).cloned();
            span.into_iter().chain(post.and_then(|index| self.posts.get(index)).map(Item::message))
        };
        (at(span.checked_sub(1), post.checked_sub(1)).max(), at(Some(span), Some(post)).min())
    }

    pub fn first(&self) -> Option<Item> {
        self.around(|_| false).1
    }

    pub fn last(&self) -> Option<Item> {
        self.around(|_| true).0
    }

    pub fn before(&self, item: &Item) -> Option<Item> {
        self.around(|other| other.place() < item.place()).0
    }

    pub fn after(&self, item: &Item) -> Option<Item> {
        self.around(|other| other.place() <= item.place()).1
    }

    pub fn nearest(&self, item: &Item) -> Option<Item> {
        let (before, from) = self.around(|other| other.place() < item.place());
        from.into_iter()
            .chain(before)
            .min_by_key(|other| other.from.duration_since(item.from).abs())
    }
}

/// The times of every author's messages, kept so that a lay-out reads only the new ones.
#[derive(Clone, Debug, Default)]
pub(super) struct Messages {
    by_author: BTreeMap<Arc<str>, Arc<Vec<Post>>>,
    last: Option<Logged>,
    /// The history's count of messages at that point, and whether it was whole.
    counted: (usize, bool),
}

impl Messages {
    pub fn catch_up(&mut self, history: &History) {
        let counted = (history.message_count(), history.is_whole());
        let messages = |logged: &&Logged| logged.entry.is_message();
        let only_grew = |last: &Logged| {
            let kept = history.position(last.key).ok().and_then(|index| history.get(index));
            kept.is_some_and(|kept| kept.key == last.key && kept.entry == last.entry)
                && (
                    self.counted.0 + history.after(last.key).filter(messages).count(),
                    self.counted.1,
                ) == counted
        };
        match self.last.take().filter(only_grew) {
            Some(last) => {
                let key = last.key;
                self.last = Some(last);
                self.add(history.after(key).filter(messages));
            }
            None => {
                self.by_author.clear();
                self.add(history.iter().filter(messages));
            }
        }
        self.counted = counted;
    }

    fn add<'a>(&mut self, messages: impl Iterator<Item = &'a Logged>) {
        let mut last = None;
        for logged in messages {
            let author = logged.entry.who.clone().unwrap_or_else(|| "someone".into());
            let posts = Arc::make_mut(self.by_author.entry(author).or_default());
            // A host's clock may step back; the order of its events may not.
            let at = posts.last().map_or(logged.entry.at, |(last, _)| logged.entry.at.max(*last));
            posts.push((at, logged.key));
            last = Some(logged);
        }
        self.last = last.cloned().or(self.last.take());
    }
}

/// In joining order. Messages under a name that several share get a lane of their own.
pub(super) fn of(room: &Room, messages: &Messages) -> Vec<Lane> {
    let people = &room.people;
    let mut spans = spans(room);
    let mut ids: Vec<_> = people.participants().map(|member| &member.id).collect();
    let speakers = messages.by_author.keys().filter_map(|name| people.id_of(name));
    for id in spans.keys().copied().chain(speakers) {
        if !ids.contains(&id) {
            ids.push(id);
        }
    }
    let mut authors = messages.by_author.clone();
    let lane_of = |id: &ParticipantId| {
        let name = people.given_name(id).filter(|name| !people.is_ambiguous(name));
        let posts = name.and_then(|name| authors.remove(name)).unwrap_or_default();
        let mut spans = spans.remove(id).unwrap_or_default();
        spans.sort();
        Lane { name: people.called(id), id: Some(id.clone()), spans, posts }
    };
    let mut lanes: Vec<_> = ids.into_iter().map(lane_of).collect();
    let by_name =
        |(name, posts): (Arc<str>, _)| Lane { name: room.author(&name), posts, ..Lane::default() };
    lanes.extend(authors.into_iter().map(by_name));
    lanes
}

fn spans(room: &Room) -> BTreeMap<&ParticipantId, Vec<Item>> {
    let mut spans = BTreeMap::<_, Vec<_>>::new();
    let mut add = |id, kind, subject, from, until| {
        spans.entry(id).or_default().push(Item { from, subject, kind, until });
    };
    for tenure in room.tenures() {
        add(tenure.holder, Kind::Turn, Subject::Turn, tenure.from, tenure.until);
    }
    for (id, seat) in room.calls.log().into_iter().flat_map(|log| &log.seats) {
        for call in seat.calls.iter().filter(|call| call.is_refused()) {
            add(id, Kind::Refusal, Subject::Person(id.clone()), call.at, Some(call.at));
        }
    }
    for held in room.journal.holdings.iter() {
        let unknown = room.actions.get(&held.action).filter(|work| work.is_unknown());
        let until = held.until.or(unknown.map(|work| work.action.updated_at));
        add(&held.holder, Kind::Action, Subject::Action(held.action.clone()), held.from, until);
    }
    for work in room.actions.values() {
        let action = &work.action;
        let ended = (!work.is_open()).then(|| action.completed_at.unwrap_or(action.updated_at));
        for part in &action.participants {
            let subject = Subject::Action(action.id.clone());
            let until = part.completed_at.or(ended);
            add(&part.participant_id, Kind::Action, subject, action.created_at, until);
        }
        for round in work.rounds() {
            let opened = room.round_opened_at(&round);
            for (id, answer) in round.answers() {
                let (kind, until) = match answer {
                    Answer::Given(review) => match review.disposition {
                        Disposition::Approve => (Kind::Approval, Some(review.updated_at)),
                        Disposition::ChangesRequested => (Kind::Objection, Some(review.updated_at)),
                        _ => (Kind::Review, Some(review.updated_at)),
                    },
                    Answer::Missing => (Kind::Review, ended),
                    Answer::NotRead => continue,
                };
                if let Some(from) = opened.or(until) {
                    add(id, kind, round.subject(), from, until);
                }
            }
        }
    }
    spans
}
