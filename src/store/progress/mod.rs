//! How far the review of an artifact has come. Any two copies merge, so windows share them freely.

mod from_drafts;
mod seen;

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    time::SystemTime,
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::seen::{ByteSet, Seen};
use super::{Store, changes::TIME_GRAIN, file_name, files};
use crate::{protocol::*, threads::ThreadId};

/// Of one artifact, each for another pair of its versions.
const BOOKMARKS: usize = 6;
/// The comparisons of which it is kept what was seen: a few rounds of the largest change.
const COMPARISONS: usize = 5_000;
/// The versions of a document of which it is kept what was read.
const TEXTS: usize = 50;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub artifact: ArtifactId,
    /// In the order of their comments' ids.
    settled: Vec<Settling>,
    /// Newest first.
    bookmarks: Vec<Bookmark>,
    /// When a review was last answered, which ends the bookmarks made before.
    answered_at: Option<Timestamp>,
    #[serde(default)]
    seen: BTreeMap<TextsId, Dated<Seen>>,
    /// By a text's hash, what of it has been on screen, in its own version or an earlier one.
    #[serde(default)]
    read: BTreeMap<Sha256, Dated<ByteSet>>,
}

/// With when it last grew, so that the oldest can make way.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Dated<T> {
    at: Timestamp,
    shown: T,
}

/// The user's last word on one comment.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Settling {
    comment: ThreadId,
    is_settled: bool,
    at: Timestamp,
}

/// The same for the same two texts, compared in the same way.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TextsId(Sha256);

/// Enough to go on reading the same two texts another day.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bookmark {
    pub texts: TextsId,
    pub at: Timestamp,
    pub place: ReadingPlace,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ReadingPlace {
    pub view: BookmarkView,
    #[serde(alias = "shows_cosmetic")]
    pub is_exact: bool,
    pub unfolded: bool,
    pub toggled: BTreeSet<usize>,
    /// Of the new text.
    pub byte: usize,
    /// Of the screen.
    pub row: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BookmarkView {
    #[default]
    Inline,
    SideBySide,
    Unified,
    Full,
    Rendered,
}

impl TextsId {
    pub fn of(old: Option<&Sha256>, new: &Sha256, is_code: bool) -> Self {
        let old = old.map_or("", Sha256::as_str);
        let way = if is_code { "Code" } else { "Prose" };
        Self(Sha256::of(format!("{old} {new} {way}")))
    }

    /// Of one file of a change, by that file's identity.
    pub fn of_file(identity: &Sha256) -> Self {
        Self(identity.clone())
    }
}

impl Progress {
    pub fn new(artifact: ArtifactId) -> Self {
        Self {
            artifact,
            settled: Vec::new(),
            bookmarks: Vec::new(),
            answered_at: None,
            seen: BTreeMap::new(),
            read: BTreeMap::new(),
        }
    }

    pub fn merge(&mut self, other: &Self) {
        for Settling { comment, is_settled, at } in &other.settled {
            self.settle(*comment, *is_settled, *at);
        }
        if let Some(at) = other.answered_at {
            self.drop_bookmarks(at);
        }
        for bookmark in &other.bookmarks {
            self.keep_bookmark(bookmark.clone());
        }
        for (texts, Dated { at, shown }) in &other.seen {
            self.add_seen(texts, shown, *at);
        }
        for (text, Dated { at, shown }) in &other.read {
            self.add_read(text, shown, *at);
        }
    }

    pub fn seen(&self, texts: &TextsId) -> Option<&Seen> {
        Some(&self.seen.get(texts)?.shown)
    }

    /// Returns whether that is news.
    pub fn add_seen(&mut self, texts: &TextsId, seen: &Seen, at: Timestamp) -> bool {
        grow(&mut self.seen, COMPARISONS, texts, at, |kept| kept.merge(seen))
    }

    pub fn read(&self, text: &Sha256) -> ByteSet {
        self.read.get(text).map(|kept| kept.shown.clone()).unwrap_or_default()
    }

    /// Returns whether that is news.
    pub fn add_read(&mut self, text: &Sha256, read: &ByteSet, at: Timestamp) -> bool {
        grow(&mut self.read, TEXTS, text, at, |kept| kept.merge(read))
    }

    /// Newest first.
    pub fn bookmarks(&self) -> &[Bookmark] {
        &self.bookmarks
    }

    pub fn settled(&self) -> BTreeSet<ThreadId> {
        self.settled.iter().filter(|it| it.is_settled).map(|it| it.comment).collect()
    }

    pub fn settle(&mut self, comment: ThreadId, is_settled: bool, at: Timestamp) {
        let settling = Settling { comment, is_settled, at };
        match self.settled.binary_search_by_key(&comment, |it| it.comment) {
            Ok(place) if self.settled[place].at <= at => self.settled[place] = settling,
            Ok(_) => {}
            Err(place) => self.settled.insert(place, settling),
        }
    }

    pub fn bookmark(&self, texts: &TextsId) -> Option<&Bookmark> {
        self.bookmarks.iter().find(|bookmark| bookmark.texts == *texts)
    }

    pub fn keep_bookmark(&mut self, bookmark: Bookmark) {
        let is_outdated = self.bookmark(&bookmark.texts).is_some_and(|it| it.at > bookmark.at);
        if is_outdated || Some(bookmark.at) <= self.answered_at {
            return;
        }
        self.bookmarks.retain(|other| other.texts != bookmark.texts);
        self.bookmarks.push(bookmark);
        self.bookmarks.sort_by_key(|it| (Reverse(it.at), it.texts.clone()));
        self.bookmarks.truncate(BOOKMARKS);
    }

    /// A review that has been answered is no longer half done.
    pub fn drop_bookmarks(&mut self, at: Timestamp) {
        self.answered_at = self.answered_at.max(Some(at));
        self.bookmarks.retain(|bookmark| bookmark.at > at);
    }
}

/// Adds to one entry of a map that holds at most so many. Returns whether anything was added.
fn grow<K: Clone + Ord, T: Clone + Default + PartialEq>(
    map: &mut BTreeMap<K, Dated<T>>,
    most: usize,
    key: &K,
    at: Timestamp,
    add: impl FnOnce(&mut T),
) -> bool {
    let before = map.get(key).cloned().unwrap_or_default();
    let mut shown = before.shown.clone();
    add(&mut shown);
    if shown == before.shown {
        return false;
    }
    map.insert(key.clone(), Dated { at: at.max(before.at), shown });
    if map.len() > most
        && let Some(oldest) = map.iter().min_by_key(|(_, kept)| kept.at).map(|it| it.0.clone())
    {
        map.remove(&oldest);
    }
    true
}

impl Store {
    pub(super) fn progress_path(&self, address: &Address, artifact: &ArtifactId) -> PathBuf {
        self.room_folder(address).join("progress").join(file_name(artifact.as_str()) + ".json")
    }

    /// One for each artifact that has any. What is wrong with a file goes into `problems`.
    pub fn progress(&self, address: &Address, problems: &mut Vec<String>) -> Vec<Progress> {
        let mut found = self.progress_in_drafts(address);
        for path in files::list(&self.room_folder(address).join("progress")) {
            match files::load(&path) {
                Ok(saved) => found.extend(saved),
                Err(error) => problems.push(format!("{error:#}")),
            }
        }
        let mut merged = BTreeMap::new();
        for progress in found {
            let blank = Progress::new(progress.artifact.clone());
            merged.entry(progress.artifact.clone()).or_insert(blank).merge(&progress);
        }
        merged.into_values().collect()
    }

    /// Only those that may have been saved since then.
    pub fn progress_since(&self, address: &Address, since: SystemTime) -> Vec<Progress> {
        let is_recent = |path: &PathBuf| {
            let saved = path.metadata().and_then(|file| file.modified());
            saved.is_ok_and(|saved| saved + TIME_GRAIN >= since)
        };
        let paths = files::list(&self.room_folder(address).join("progress"));
        paths.into_iter().filter(is_recent).filter_map(|path| files::load(&path).ok()?).collect()
    }

    pub(super) fn merge_progress(&self, address: &Address, new: &Progress) -> anyhow::Result<()> {
        let path = self.progress_path(address, &new.artifact);
        files::change_or(&path, Progress::new(new.artifact.clone()), |saved| saved.merge(new))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    fn comment(number: u64) -> ThreadId {
        serde_json::from_value(number.into()).unwrap()
    }

    fn bookmark(text: &str, second: i64) -> Bookmark {
        Bookmark {
            texts: TextsId::of(None, &Sha256::of(text), false),
            at: at(second),
            place: ReadingPlace::default(),
        }
    }

    #[test]
    fn two_windows_come_to_the_same_progress_whichever_saves_first() {
        let mut one = Progress::new(ArtifactId::new("a"));
        let mut other = one.clone();
        one.settle(comment(1), true, at(1));
        one.settle(comment(2), true, at(2));
        one.keep_bookmark(bookmark("first", 3));
        other.settle(comment(1), false, at(4));
        other.drop_bookmarks(at(5));
        other.keep_bookmark(bookmark("second", 6));

        let address = Address::parse("http://127.0.0.1:1/r/room").unwrap().0;
        for order in [[&one, &other], [&other, &one]] {
            let folder = tempfile::tempdir().unwrap();
            let store = Store::in_folder(folder.path());
            for progress in order {
                store.merge_progress(&address, progress).unwrap();
            }
            let saved = store.progress(&address, &mut Vec::new()).remove(0);
            assert_eq!(saved.settled(), [comment(2)].into());
            assert_eq!(saved.bookmarks, [bookmark("second", 6)]);
        }
    }

    #[test]
    fn the_oldest_bookmark_makes_way() {
        let mut progress = Progress::new(ArtifactId::new("a"));
        for second in 1..=7 {
            progress.keep_bookmark(bookmark(&second.to_string(), second));
        }
        assert_eq!(progress.bookmark(&bookmark("1", 1).texts), None);
        assert!(progress.bookmark(&bookmark("2", 2).texts).is_some());
    }
}
