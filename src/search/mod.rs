//! Finding words in the saved rooms, with no network.

mod hit;
mod query;
mod scan;
mod texts;

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, Read},
    ops::ControlFlow,
    sync::{
        atomic::{AtomicUsize, Ordering},
        mpsc,
    },
    thread,
};

use self::hit::Hits;
pub use self::{
    hit::{Hit, Location},
    query::{BadQuery, Query},
};
use crate::{
    client::Seat,
    protocol::*,
    room::{Logged, Room},
    store::Store,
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

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Lack {
    #[error("nothing is saved yet")]
    Everything,
    #[error("earlier messages are not saved")]
    Messages,
    #[error("some finished work and its reviews are not saved")]
    Work,
    #[error("some of its finished work can no longer be found")]
    LostWork,
    #[error("the saved copy cannot be read: {0}")]
    Unreadable(String),
}

impl Lack {
    pub fn is_mended_by_opening(&self) -> bool {
        *self != Lack::LostWork
    }
}

/// Gives `take` each room as soon as it is searched, the most recently saved first.
pub fn search(
    store: &Store,
    seats: &[Seat],
    query: &Query,
    mut take: impl FnMut(Found) -> ControlFlow<()>,
) {
    let saved_at = |seat: &Seat| fs::metadata(store.recording_path(&seat.address))?.modified();
    let mut seats: Vec<_> = seats.iter().collect();
    seats.sort_by_cached_key(|seat| std::cmp::Reverse(saved_at(seat).ok()));
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    let next = AtomicUsize::new(0);
    thread::scope(|scope| {
        let (sender, results) = mpsc::sync_channel(threads);
        for _ in 0..threads.min(seats.len()) {
            let sender = sender.clone();
            let seats = &seats;
            let next = &next;
            scope.spawn(move || {
                // Threads that share a pattern take turns at its scratch space.
                let query = query.clone();
                let mut buffer = Vec::new();
                loop {
                    let turn = next.fetch_add(1, Ordering::Relaxed);
                    let Some(seat) = seats.get(turn) else { return };
                    if sender.send((turn, search_room(store, seat, &query, &mut buffer))).is_err() {
                        return;
                    }
                }
            });
        }
        drop(sender);
        let mut waiting = BTreeMap::new();
        let mut given = 0;
        for (turn, found) in results {
            waiting.insert(turn, found);
            while let Some(found) = waiting.remove(&given) {
                given += 1;
                if take(found).is_break() {
                    return;
                }
            }
        }
    });
}

/// For a room that is not kept on disk, in what has been read of it.
pub fn search_unsaved(room: &Room, query: &Query) -> Found {
    let mut hits = Hits::new(query);
    for Logged { key, entry } in room.history.iter().filter(|it| it.entry.is_message()) {
        let seq = (key.1 == 0).then_some(key.0);
        hits.add_message(
            seq,
            entry.at,
            entry.who.as_deref(),
            entry.said.as_deref().unwrap_or_default(),
        );
    }
    hits.add_room(room);
    let mut searched_versions = 0;
    for (id, known) in &room.artifacts {
        for head in known.heads.values() {
            let read = known.content(&Pick::Id(head.id.clone()));
            if let Some(text) = read.and_then(|read| read.version.content.as_ref()) {
                hits.add_version(id, &known.artifact.name, head, text);
                searched_versions += 1;
            }
        }
    }
    let lack = if room.is_loaded() { lack_of(room) } else { Some(Lack::Everything) };
    Found {
        address: room.address.clone(),
        name: room.name().to_owned(),
        hits: hits.newest_first(),
        lack,
        unread_versions: room.version_count().saturating_sub(searched_versions),
    }
}

fn search_room(store: &Store, seat: &Seat, query: &Query, buffer: &mut Vec<u8>) -> Found {
    let address = &seat.address;
    let mut hits = Hits::new(query);
    let scanned = scan::saved_room(store, address, buffer, &mut hits);

    // Decoding the whole room is the slow way, taken only for a name or for what it lacks.
    let room = std::cell::LazyCell::new(|| store.read_saved_room(seat));
    let mut bytes = Vec::new();
    let mut searched_versions = 0;
    for saved in store.saved_versions(address) {
        bytes.clear();
        let read = File::open(&saved.path).and_then(|mut file| file.read_to_end(&mut bytes));
        searched_versions += usize::from(read.is_ok());
        if read.is_ok()
            && query.in_plain_file.is_match(&bytes)
            && Sha256::of(&bytes) == saved.head.sha256
        {
            let known = room.as_ref().ok().and_then(Option::as_ref);
            let name = known.map(|room| room.artifact_name(&saved.artifact));
            let name = name.unwrap_or_else(|| format!("artifact {}", saved.artifact.short()));
            hits.add_version(&saved.artifact, &name, &saved.head, &String::from_utf8_lossy(&bytes));
        }
    }
    let if_whole = store.versions_if_saved_whole(address);
    let versions = if_whole.or_else(|| Some(room.as_ref().ok()?.as_ref()?.version_count()));
    let unread_versions = versions.unwrap_or(0).saturating_sub(searched_versions);
    let lack = match scanned {
        Ok(()) if if_whole.is_some() => None,
        Ok(()) => match &*room {
            Ok(Some(room)) => lack_of(room),
            Ok(None) => Some(Lack::Everything),
            Err(error) => Some(Lack::Unreadable(format!("{error:#}"))),
        },
        Err(error) if error.kind() == io::ErrorKind::NotFound => Some(Lack::Everything),
        Err(error) => Some(Lack::Unreadable(error.to_string())),
    };
    let name = seat.room_name().to_owned();
    Found { address: address.clone(), name, hits: hits.newest_first(), lack, unread_versions }
}

/// What to say of so many [`Found::unread_versions`], unless there are none.
pub fn of_unread_versions(count: usize) -> Option<String> {
    let versions = text::count(count, "version");
    (count > 0).then(|| format!("left out, as never read here: at least {versions}"))
}

fn lack_of(room: &Room) -> Option<Lack> {
    if room.has_unfetched_messages() {
        return Some(Lack::Messages);
    }
    if room.has_lost_track_of_work() {
        return Some(Lack::LostWork);
    }
    room.has_unfetched_work().then_some(Lack::Work)
}
