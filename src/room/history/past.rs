//! Whether the host's past is still the one that was read. A host that has been restored uses the
//! same numbers again, so only the entries themselves can tell.

use std::{collections::HashMap, sync::Arc};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{EntryKey, History};
use crate::{protocol::*, text};

/// How many events before the first read are asked for, to find an entry to hold on to.
const REACH: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rewrite {
    pub at: Timestamp,
    /// How many of the messages that were here the host no longer has, once that is known.
    pub lost: Option<usize>,
    /// How many messages, from the first, are known to be as they were.
    #[serde(default)]
    pub shared: usize,
}

impl std::fmt::Display for Rewrite {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("The host's past has changed, as after a restore")?;
        if let Some(lost @ 1..) = self.lost {
            write!(f, ", and it has lost {}", text::count(lost, "message"))?;
        }
        f.write_str(". This is the room as the host has it now.")
    }
}

/// An event, as much of it as tells it from another with its number.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Landmark {
    pub seq: Seq,
    pub at: Timestamp,
}

impl History {
    fn anchored_at(&self) -> Seq {
        self.anchor.as_ref().map(|anchor| anchor.seq).unwrap_or_default()
    }

    /// The event to ask for again, if it is later than any that a delta repeats.
    pub fn landmark(&self) -> Option<Landmark> {
        self.last_event.filter(|event| event.seq > self.anchored_at())
    }

    /// Whether the newest events could be swapped for others with nothing here to show it.
    pub(in crate::room) fn lacks_landmark(&self) -> bool {
        self.cursor > self.landmark().map_or(self.anchored_at(), |event| event.seq)
    }

    /// Where a live read starts: early enough to bring something that is known already.
    pub fn read_from(&self) -> Seq {
        Seq(match &self.anchor {
            Some(anchor) => anchor.seq.min(self.cursor).0.saturating_sub(1),
            None => self.opened_at.0.saturating_sub(REACH),
        })
    }

    /// Whether a delta from [`Self::read_from`] shows that the host has another past.
    pub fn is_contradicted_by(&self, read: &RoomRead) -> bool {
        let head = read.page.as_ref().and_then(|page| page.room_event);
        let goes_on = read.page.as_ref().is_some_and(|page| !page.complete);
        if head.is_some_and(|head| head < self.cursor) {
            return true;
        }
        let fresh = read.new.iter().filter(|it| it.seq > self.cursor && it.is_message()).count();
        if read.roomwatch_messages.is_some_and(|count| count < self.messages + fresh) {
            return true;
        }
        let Some(anchor) = &self.anchor else {
            let last = read.new.iter().rfind(|it| it.seq <= self.opened_at && it.is_message());
            let stand_ins =
                || self.entries.iter().filter(|it| it.key.0 <= self.opened_at && it.key.1 > 0);
            let can_tell = stand_ins().next().is_some() || self.messages == 0;
            return last.is_some_and(|last| {
                can_tell
                    && !stand_ins()
                        .any(|it| it.entry.at == last.at || has_words_of(last, &it.entry))
            });
        };
        match read.new.iter().find(|entry| entry.seq == anchor.seq) {
            Some(entry) => {
                (&entry.kind, entry.at) != (&anchor.kind, anchor.at) || !has_words_of(entry, anchor)
            }
            None => {
                read.new.unreadable == 0 && !(goes_on && read.current_through < Some(anchor.seq))
            }
        }
    }

    /// Takes out of a delta what it was asked to repeat.
    pub(in crate::room) fn drop_overlap(&self, read: &mut RoomRead) {
        match &self.anchor {
            Some(anchor) => read.new.items.retain(|entry| entry.seq > anchor.seq),
            None => {
                let repeated = read.new.iter().take_while(|it| it.seq <= self.opened_at).count();
                read.new.items.drain(..repeated.saturating_sub(1));
            }
        }
        if read.current_through.is_some_and(|through| through <= self.cursor) {
            read.new.unreadable = 0;
        }
    }

    /// Whether these hold a message from among the events that earlier reads had passed over.
    pub(in crate::room) fn has_latecomer(&self, entries: &[Entry]) -> bool {
        let after = self.anchor.as_ref().map_or(self.opened_at, |anchor| anchor.seq);
        entries.iter().any(|it| it.is_message() && after < it.seq && it.seq <= self.cursor)
    }

    pub(super) fn move_anchor<'a>(&mut self, entries: impl Iterator<Item = &'a Entry>) {
        let newest = entries.max_by_key(|entry| entry.seq);
        if let Some(entry) =
            newest.filter(|it| self.anchor.as_ref().is_none_or(|old| old.seq < it.seq))
        {
            self.anchor = Some(Arc::new(entry.clone()));
        }
    }

    pub(in crate::room) fn note_rewrite(&mut self, at: Timestamp, revision: Option<Counter>) {
        self.rewrite = Some(Rewrite { at, lost: None, shared: 0 });
        self.lost_revision = revision;
        self.former.get_or_insert_with(|| self.entries.clone());
    }

    /// Whether this number may have named a state of the past that is gone, as well as one of this.
    /// Counters have no promised order, but one that counts up is caught, and for any other it only errs on the safe side.
    pub fn may_be_of_a_lost_past(&self, revision: &Counter) -> bool {
        let size = |counter: &Counter| (counter.as_str().len(), counter.as_str().to_owned());
        self.lost_revision.as_ref().is_some_and(|last| size(revision) <= size(last))
    }

    /// The last change of the past, once all that can be told of it is known.
    pub fn known_rewrite(&self) -> Option<Rewrite> {
        self.rewrite.filter(|it| it.lost.is_some() || self.backfilled.is_none())
    }

    /// The past has changed, and it is not yet known from where on.
    pub fn is_comparing(&self) -> bool {
        self.former.is_some()
    }

    /// Everything after the last message that the two pasts share counts as not yet seen.
    pub(super) fn compare_with_former(&mut self) {
        let Some(former) = self.former.take() else { return };
        let mut now = HashMap::<_, Vec<_>>::new();
        for logged in self.entries.iter().filter(|it| it.entry.is_message()) {
            now.entry((&logged.entry.who, &logged.entry.said)).or_default().push(logged);
        }
        let mut shared = EntryKey::default();
        let mut lost = 0;
        for old in former.iter().map(|it| &it.entry).filter(|entry| entry.is_message()) {
            let mut twins = now.get(&(&old.who, &old.said)).into_iter().flatten();
            // A message's two forms may be stamped a moment apart.
            match twins.find(|it| it.entry.at.duration_since(old.at).abs().as_millis() < 100) {
                Some(twin) if lost == 0 => shared = twin.key,
                Some(_) => {}
                None => lost += 1,
            }
        }
        self.repaired_after.push_back(shared);
        let shared =
            self.entries.iter().filter(|it| it.key <= shared && it.entry.is_message()).count();
        self.rewrite = self.rewrite.map(|it| Rewrite { lost: Some(lost), shared, ..it });
    }
}

/// What was stored has had any credential taken out of it.
fn has_words_of(entry: &Entry, known: &Entry) -> bool {
    entry.said == known.said
        || known.said.as_ref().is_some_and(|said| said.contains(Secret::HIDDEN))
}
