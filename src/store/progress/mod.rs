//! How far the review of an artifact has come. Any two copies merge, so windows share them freely.

mod from_drafts;

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    path::PathBuf,
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Store, file_name, files};
use crate::{protocol::*, threads::ThreadId};

/// Of one artifact, each for another pair of its versions.
const BOOKMARKS: usize = 6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub artifact: ArtifactId,
    /// In the order of their comments' ids.
    settled: Vec<Settling>,
    /// Newest first.
    bookmarks: Vec<Bookmark>,
    /// When a review was last answered, which ends the bookmarks made before.
    answered_at: Option<Timestamp>,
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
    pub view: BookmarkView,
    pub shows_cosmetic: bool,
    pub unfolded: bool,
    pub toggled: BTreeSet<usize>,
    /// Of the new text.
    pub byte: usize,
    /// Of the screen.
    pub row: usize,
    pub seen: BookmarkSeen,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BookmarkView {
    Inline,
    SideBySide,
    Unified,
    Full,
    Rendered,
}

/// What of the two texts has been on screen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BookmarkSeen {
    /// Bytes, in ascending ranges.
    pub old: Vec<Range<usize>>,
    pub new: Vec<Range<usize>>,
    /// Where in the new text each move starts whose marker was shown.
    pub moves: BTreeSet<usize>,
    pub remarks: BTreeSet<ThreadId>,
}

impl TextsId {
    pub fn of(old: Option<&Sha256>, new: &Sha256, is_code: bool) -> Self {
        let old = old.map_or("", Sha256::as_str);
        let way = if is_code { "Code" } else { "Prose" };
        Self(Sha256::of(format!("{old} {new} {way}")))
    }
}

impl Progress {
    pub fn new(artifact: ArtifactId) -> Self {
        Self { artifact, settled: Vec::new(), bookmarks: Vec::new(), answered_at: None }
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
            view: BookmarkView::Inline,
            shows_cosmetic: false,
            unfolded: false,
            toggled: BTreeSet::new(),
            byte: 0,
            row: 0,
            seen: BookmarkSeen::default(),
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
