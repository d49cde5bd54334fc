//! A room's entries: each once, in order, however they arrived.

mod past;
mod saved;

use std::sync::Arc;

use imbl::Vector;
use serde::{Deserialize, Serialize};

pub use self::past::{Landmark, Rewrite};
use super::People;
use crate::protocol::*;

/// Work events kept. Messages are never dropped.
const QUIET_LIMIT: usize = 4_000;
/// What is left when the rest is shelved: the newest entries, up to this many and this much text.
const BRIEF_ENTRIES: usize = 200;
const BRIEF_BYTES: usize = 160 << 10;
/// These stay in a brief, however much work has followed them.
pub const LAST_MESSAGES: usize = 10;

/// An entry's place. Messages known without an event of their own (the stand-ins of the first
/// read, and repairs) follow the event before them, numbered from 1.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct EntryKey(pub Seq, pub u32);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Logged {
    pub key: EntryKey,
    pub entry: Arc<Entry>,
}

#[derive(Clone, Debug, Default)]
pub struct History {
    entries: Vector<Logged>,
    /// The last event that the live reads have covered.
    pub cursor: Seq,
    /// Where the live reads began. What lies before comes from the backfill.
    pub opened_at: Seq,
    /// The pages of the backfill, held back until it is complete.
    earlier: Vector<Logged>,
    /// How far the backfill has come; `None` once it is done.
    pub backfilled: Option<Seq>,
    /// What the stand-ins turned out to be, so that a position on one survives.
    stand_ins: Arc<[EntryKey]>,
    /// Messages in the room, loaded or not.
    messages: usize,
    quiet: usize,
    /// Whether old work events have been dropped to bound memory.
    pub trimmed: bool,
    /// Entries that could not be read.
    pub unreadable: usize,
    /// The host's count of messages up to an event.
    counted: (Seq, usize),
    repair: Option<Arc<FullDiscussion>>,
    /// For each repair so far, the entry before the first message that it put in.
    pub repaired_after: Vector<EntryKey>,
    /// The earlier entries are on disk, and not here.
    shelved: bool,
    /// The newest entry that a delta gave. Each read asks for it again, to see that the past stands.
    anchor: Option<Arc<Entry>>,
    /// The same for events that have no entry, which are asked for when the host has been out of sight.
    pub(super) last_event: Option<Landmark>,
    /// When the host was last found to have another past.
    pub rewrite: Option<Rewrite>,
    /// The last revision that was read before then.
    lost_revision: Option<Counter>,
    /// The entries from before then, until the new ones are all here to be compared with them.
    former: Option<Vector<Logged>>,
}

impl History {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn get(&self, index: usize) -> Option<&Logged> {
        self.entries.get(index)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Logged> + ExactSizeIterator {
        self.entries.iter()
    }

    pub fn last_key(&self) -> EntryKey {
        self.entries.last().map(|last| last.key).unwrap_or_default()
    }

    pub fn message_count(&self) -> usize {
        self.messages
    }

    pub fn is_whole(&self) -> bool {
        self.backfilled.is_none() && !self.shelved
    }

    /// About how much talk the backfill has still to bring, going by the messages that are here.
    pub fn bytes_to_download(&self) -> usize {
        let said = || self.entries.iter().filter_map(|logged| logged.entry.said.as_deref());
        let each = said().map(str::len).sum::<usize>() / said().count().max(1);
        self.backfilled.map_or(0, |_| each.saturating_mul(self.messages))
    }

    pub fn is_shelved(&self) -> bool {
        self.shelved
    }

    pub(super) fn shelve(&mut self) {
        let mut bytes = 0;
        let fits = |logged: &&Logged| {
            let before = bytes;
            bytes += logged.entry.said.as_ref().map_or(0, |said| said.len());
            before < BRIEF_BYTES
        };
        let kept = self.entries.iter().rev().take(BRIEF_ENTRIES).take_while(fits).count();
        // The count of messages is moved up, since the entries that followed it may be gone.
        if self.counted.0 <= self.cursor {
            self.counted = (self.cursor, self.messages + self.shortfall());
        }
        let recent = self.entries.split_off(self.len() - kept);
        let is_message = |logged: &&Logged| logged.entry.is_message();
        let lacking = LAST_MESSAGES.saturating_sub(recent.iter().filter(is_message).count());
        let earlier = std::mem::replace(&mut self.entries, recent);
        for message in earlier.iter().rev().filter(is_message).take(lacking) {
            self.entries.push_front(message.clone());
        }
        (self.earlier, self.quiet, self.shelved) = (Vector::new(), 0, true);
    }

    /// Where the entry is (`Ok`) or would be (`Err`).
    pub fn position(&self, key: EntryKey) -> Result<usize, usize> {
        let stood_in =
            (key.0 == self.opened_at).then(|| self.stand_ins.get(key.1.checked_sub(1)? as usize));
        let find = |key: EntryKey| self.entries.binary_search_by_key(&key, |logged| logged.key);
        find(key).or_else(|at| stood_in.flatten().map_or(Err(at), |real| find(*real)))
    }

    /// The index of the first entry after `key`.
    pub fn index_after(&self, key: EntryKey) -> usize {
        self.position(key).map_or_else(|at| at, |at| at + 1)
    }

    pub fn after(&self, key: EntryKey) -> impl Iterator<Item = &Logged> {
        (self.index_after(key)..self.len()).filter_map(|index| self.get(index))
    }

    /// How many messages the host counts that are not here.
    pub fn shortfall(&self) -> usize {
        let (through, total) = self.counted;
        if self.backfilled.is_some() || self.cursor < through {
            return 0;
        }
        let later = self.entries.iter().rev().take_while(|logged| logged.key.0 > through);
        let later = later.filter(|logged| logged.entry.is_message()).count();
        total.saturating_sub(self.messages.saturating_sub(later))
    }

    pub(super) fn counted_through(&self) -> Seq {
        self.counted.0
    }

    /// Starts from the tail of the first plain read.
    pub(super) fn open(&mut self, read: &RoomRead) {
        let through = read.current_through.unwrap_or_default();
        let stand_in = |(said, number): (&Said, u32)| Logged {
            key: EntryKey(through, number),
            entry: Arc::new(message(through, said.clone())),
        };
        let Self { repaired_after, rewrite, lost_revision, former, .. } = std::mem::take(self);
        *self = Self { repaired_after, rewrite, lost_revision, former, ..Self::default() };
        // Without a cursor there is nothing to backfill up to: the live reads start from nothing.
        if read.current_through.is_some() {
            self.entries = read.discussion.iter().zip(1..).map(stand_in).collect();
            (self.cursor, self.opened_at, self.backfilled) = (through, through, Some(Seq(0)));
            self.messages = read.discussion_total();
        } else {
            self.former = None;
        }
        self.count(read);
    }

    pub(super) fn count(&mut self, read: &RoomRead) {
        if let Some(through) = read.current_through {
            self.counted = (through, read.roomwatch_messages.unwrap_or(read.discussion_total()));
        }
    }

    pub(super) fn extend(&mut self, entries: Lenient<Entry>, through: Seq) {
        let cursor = self.cursor;
        self.unreadable += entries.unreadable;
        self.move_anchor(entries.iter());
        self.insert_all(entries.items.into_iter().filter(|entry| entry.seq > cursor));
        self.cursor = through.max(cursor);
    }

    pub(super) fn insert_all(&mut self, entries: impl IntoIterator<Item = Entry>) {
        for entry in entries {
            let is_message = entry.is_message();
            if insert(&mut self.entries, entry) {
                *(if is_message { &mut self.messages } else { &mut self.quiet }) += 1;
            }
        }
    }

    pub(super) fn backfill(&mut self, entries: Lenient<Entry>, next: Option<Seq>) {
        if self.backfilled.is_none() {
            return;
        }
        let opened_at = self.opened_at;
        self.unreadable += entries.unreadable;
        self.move_anchor(entries.iter().filter(|entry| entry.seq <= opened_at));
        for entry in entries.items.into_iter().filter(|entry| entry.seq <= self.opened_at) {
            insert(&mut self.earlier, entry);
        }
        self.backfilled = next.filter(|next| *next < self.opened_at);
        if self.backfilled.is_none() {
            let stand_ins =
                self.entries.iter().take_while(|logged| logged.key.0 <= self.opened_at).count();
            let mut whole = std::mem::take(&mut self.earlier);
            let newest =
                whole.iter().rev().filter(|logged| logged.entry.is_message()).take(stand_ins);
            let mut real: Vec<_> = newest.map(|logged| logged.key).collect();
            real.reverse();
            self.stand_ins = real.into();
            whole.append(self.entries.skip(stand_ins));
            self.replace(whole);
            self.compare_with_former();
        }
    }

    pub(super) fn is_repair_waiting(&self) -> bool {
        self.repair.is_some()
    }

    pub(super) fn offer_repair(&mut self, full: FullDiscussion) {
        self.repair = Some(Arc::new(full));
    }

    /// Puts in the messages whose events were dropped. It waits for the live reads to pass the
    /// full read, or a message would arrive by both ways.
    pub(super) fn repair(&mut self, people: &People) {
        let cursor = self.cursor;
        let Some(full) =
            self.repair.take_if(|full| full.current_through.is_none_or(|at| at <= cursor))
        else {
            return;
        };
        let through = full.current_through.unwrap_or(cursor);
        let mut posted = &full.discussion[..];
        let mut whole = Vector::<Logged>::new();
        let restore = |whole: &mut Vector<Logged>, posted: &Posted| {
            let EntryKey(seq, number) = whole.last().map(|last| last.key).unwrap_or_default();
            let who = people.given_name(&posted.participant_id).map(str::to_owned);
            let said = Said {
                who: who.unwrap_or_else(|| people.name(&posted.participant_id)).into(),
                said: posted.body.clone(),
                at: posted.posted_at,
                stance: posted.stance.clone(),
                about_action_id: posted.about_action_id.clone(),
            };
            whole.push_back(Logged {
                key: EntryKey(seq, number + 1),
                entry: Arc::new(message(seq, said)),
            });
        };
        let real = self.entries.iter().filter(|logged| logged.key.1 == 0);
        let covered = real.clone().filter(|logged| logged.key.0 <= through);
        let mut to_match = covered.clone().filter(|logged| logged.entry.is_message()).count();
        for logged in covered {
            if logged.entry.is_message() {
                to_match -= 1;
                let candidates = &posted[..posted.len().saturating_sub(to_match)];
                // If the two accounts disagree, any repair could double a message.
                let Some(found) = twin(&logged.entry, candidates) else { return };
                for lost in posted[..found].iter() {
                    restore(&mut whole, lost);
                }
                posted = &posted[found + 1..];
            }
            whole.push_back(logged.clone());
        }
        for lost in posted.iter() {
            restore(&mut whole, lost);
        }
        whole.extend(real.filter(|logged| logged.key.0 > through).cloned());
        let same =
            whole.iter().zip(&self.entries).take_while(|(now, before)| now.key == before.key);
        self.repaired_after.push_back(same.last().map(|(now, _)| now.key).unwrap_or_default());
        self.stand_ins = Arc::default();
        self.replace(whole);
    }

    fn replace(&mut self, entries: Vector<Logged>) {
        self.messages = entries.iter().filter(|logged| logged.entry.is_message()).count();
        self.quiet = entries.len() - self.messages;
        self.entries = entries;
    }

    /// Drops the oldest work events, a batch at a time so that the cost per event stays flat.
    pub(super) fn trim(&mut self) {
        if self.quiet > QUIET_LIMIT + QUIET_LIMIT / 4 {
            let mut excess = self.quiet - QUIET_LIMIT;
            let keep = |logged: &&Logged| {
                let dropped = excess > 0 && !logged.entry.is_message();
                excess -= usize::from(dropped);
                !dropped
            };
            self.entries = self.entries.iter().filter(keep).cloned().collect();
            (self.quiet, self.trimmed) = (QUIET_LIMIT, true);
        }
    }
}

/// The post that an entry stands for. Equal words may be another's, so the nearest in time wins.
fn twin(entry: &Entry, posts: &[Posted]) -> Option<usize> {
    let equal =
        posts.iter().enumerate().filter(|(_, post)| Some(&post.body) == entry.said.as_ref());
    let exact = equal.clone().find(|(_, post)| post.posted_at == entry.at);
    let nearest = || equal.min_by_key(|(_, post)| post.posted_at.duration_since(entry.at).abs());
    exact.or_else(nearest).map(|(index, _)| index)
}

/// Returns whether the entry was new.
fn insert(entries: &mut Vector<Logged>, entry: Entry) -> bool {
    let logged = Logged { key: EntryKey(entry.seq, 0), entry: Arc::new(entry) };
    if entries.last().is_none_or(|last| last.key < logged.key) {
        entries.push_back(logged);
        return true;
    }
    let Err(at) = entries.binary_search_by_key(&logged.key, |other| other.key) else {
        return false;
    };
    entries.insert(at, logged);
    true
}

fn message(seq: Seq, said: Said) -> Entry {
    Entry {
        seq,
        kind: EntryKind::Discussion,
        at: said.at,
        who: Some(said.who),
        said: Some(said.said),
        stance: said.stance,
        about_action_id: said.about_action_id,
        rest: Default::default(),
    }
}
