//! Finding words in the saved rooms, with no network.

mod excerpt;
mod hit;
mod query;

use std::{
    collections::{BTreeMap, HashSet},
    fmt, fs, io,
    ops::ControlFlow,
    sync::{
        atomic::{AtomicUsize, Ordering},
        mpsc,
    },
    thread,
};

use self::hit::Hits;
pub use self::{
    hit::Hit,
    query::{BadQuery, Query},
};
use crate::{
    client::Seat,
    protocol::*,
    room::{Location, Missing, Room, Texts},
    store::{Index, Packer, Store},
    text,
};

const MOST_THREADS: usize = 8;

/// What one room holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub address: Address,
    pub name: String,
    /// Newest first.
    pub hits: Vec<Hit>,
    /// Why it may hold more, if it is saved only in part.
    pub lack: Option<Lack>,
    /// At least this many of its versions have never been read here, and so were not searched.
    pub unread_versions: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lack {
    Missing(Missing),
    Unreadable(String),
}

impl Lack {
    pub fn is_mended_by_opening(&self) -> bool {
        *self != Lack::Missing(Missing::LostWork)
    }
}

impl fmt::Display for Lack {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Missing(Missing::Everything) => "its talk is not saved yet",
            Self::Missing(Missing::Messages) => "earlier messages are not saved",
            Self::Missing(Missing::Work) => "some finished work and its reviews are not saved",
            Self::Missing(Missing::LostWork) => "some of its finished work can no longer be found",
            Self::Unreadable(why) => return write!(f, "the saved copy cannot be read: {why}"),
        })
    }
}

/// Searches several rooms at once. `prepare` runs on a room's own thread, and `take` is given what it
/// makes as soon as may be, the most recently saved room first.
pub fn search<T: Send>(
    store: &Store,
    seats: &[Seat],
    query: &Query,
    prepare: impl Fn(Found) -> T + Sync,
    mut take: impl FnMut(T) -> ControlFlow<()>,
) {
    let saved_at = |seat: &Seat| fs::metadata(store.recording_path(&seat.address))?.modified();
    let mut seats: Vec<_> = seats.iter().collect();
    seats.sort_by_cached_key(|seat| std::cmp::Reverse(saved_at(seat).ok()));
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    let next = AtomicUsize::new(0);
    let search_some = |sender: mpsc::SyncSender<_>| {
        // Threads that share a pattern take turns at its scratch space.
        let query = query.clone();
        let mut buffer = Vec::new();
        let mut behind = Vec::new();
        loop {
            let turn = next.fetch_add(1, Ordering::Relaxed);
            let Some(seat) = seats.get(turn) else { break };
            let found = search_room(store, seat, &query, &mut buffer, &mut behind);
            if sender.send((turn, prepare(found))).is_err() {
                break;
            }
        }
        for index in behind {
            index.update(0);
        }
    };
    thread::scope(|scope| {
        let (sender, results) = mpsc::sync_channel(threads);
        for _ in 0..threads.min(seats.len()) {
            let sender = sender.clone();
            scope.spawn(|| search_some(sender));
        }
        drop(sender);
        let mut waiting = BTreeMap::new();
        let mut given = 0;
        for (turn, prepared) in results {
            waiting.insert(turn, prepared);
            while let Some(prepared) = waiting.remove(&given) {
                given += 1;
                if take(prepared).is_break() {
                    return;
                }
            }
        }
    });
}

/// For a room that is not kept on disk, in what has been read of it.
pub fn search_unsaved(room: &Room, query: &Query) -> Found {
    let mut hits = Hits::new(query);
    let mut packer = Packer::new(&mut hits);
    Texts(&mut |text, origin| packer.add(text, &origin)).of_room(room);
    let (searched_versions, lack) = match packer.finish() {
        Ok(versions) => (versions.len(), room.missing().map(Lack::Missing)),
        Err(error) => (0, Some(Lack::Unreadable(error.to_string()))),
    };
    Found {
        address: room.address.clone(),
        name: room.name().to_owned(),
        hits: hits.newest_first(),
        lack,
        unread_versions: room.version_count().saturating_sub(searched_versions),
    }
}

/// An index that turns out to be far behind is added to `behind`.
fn search_room(
    store: &Store,
    seat: &Seat,
    query: &Query,
    buffer: &mut Vec<u8>,
    behind: &mut Vec<Index>,
) -> Found {
    let address = &seat.address;
    let mut hits = Hits::new(query);
    let mut searched_versions = HashSet::new();
    let mut search_in = |index: Index| {
        let searched = index.search(&query.grams, buffer, &mut hits)?;
        behind.extend(searched.is_behind.then_some(index));
        searched_versions.extend(searched.versions);
        io::Result::Ok(searched.damaged_lines)
    };
    let damaged_lines = search_in(store.room_index(address));
    // A version that cannot be read counts as one that never was.
    search_in(store.version_index(address)).ok();
    let mut hits = hits.newest_first();
    name_artifacts(&mut hits, store, seat);

    let coverage = store.coverage(seat);
    let versions = coverage.iter().flatten().next().map_or(0, |coverage| coverage.versions);
    let lack = match (damaged_lines, coverage) {
        (_, Ok(None)) => Some(Lack::Missing(Missing::Everything)),
        (_, Err(error)) => Some(Lack::Unreadable(format!("{error:#}"))),
        (Err(error), _) => Some(Lack::Unreadable(error.to_string())),
        (Ok(lines @ 1..), _) => {
            Some(Lack::Unreadable(format!("damage to {}", text::count(lines, "line"))))
        }
        (_, Ok(Some(coverage))) => coverage.missing.map(Lack::Missing),
    };
    Found {
        address: address.clone(),
        name: seat.room_name().to_owned(),
        hits,
        lack,
        unread_versions: versions.saturating_sub(searched_versions.len()),
    }
}

/// A version may have been saved without its artifact's name, which only the whole room then has.
fn name_artifacts(hits: &mut [Hit], store: &Store, seat: &Seat) {
    let room = std::cell::LazyCell::new(|| {
        let saved = store.read_saved_room(seat).ok().flatten();
        saved.unwrap_or_else(|| Room::new(seat.address.clone(), None))
    });
    for Hit { origin, .. } in hits {
        if let (Location::Version { artifact, number }, None) = (&origin.location, &origin.within) {
            origin.within = Some(format!("{} v{number}", room.artifact_name(artifact)));
        }
    }
}

/// What to say of so many [`Found::unread_versions`], unless there are none.
pub fn of_unread_versions(count: usize) -> Option<String> {
    let versions = text::count(count, "version");
    (count > 0).then(|| format!("left out, as never read here: at least {versions}"))
}
