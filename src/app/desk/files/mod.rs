//! A version as a list of files, of which one is on screen. A document is a list of one.

pub mod list;
mod moving;
mod view;

use std::sync::Arc;

use jiff::Timestamp;

pub use self::view::{FileView, Left, Showing};
use crate::{
    app::background::{Background, QUICK},
    change::{Change, Compared, File, Revised, Text},
    diff::UNHURRIED,
    layout::reader::{Reader, View},
    protocol::Sha256,
    store::{Bookmark, Progress, ReadingPlace, TextsId},
    text::Needle,
};

pub struct Files {
    pub change: Arc<Change>,
    /// Never empty. What is new comes first.
    views: Vec<FileView>,
    at: usize,
    /// Whether they show what changed since an earlier version.
    pub is_revision: bool,
    /// Why they do not, though that was asked for.
    pub trouble: Option<String>,
    /// Every file has been read and compared, and not only the first.
    pub is_whole: bool,
    /// The search and the view go along from file to file.
    needle: Option<Needle>,
    view: View,
    /// What was last stored. Another window has its own place, and the two must not take turns.
    kept_place: Option<(TextsId, ReadingPlace)>,
    has_kept_all: bool,
}

impl Files {
    /// `name` tells the language of its text.
    pub fn of_document(name: &str, change: Change, old: Option<(Sha256, Text)>) -> Option<Files> {
        let (old_hash, old) = old.unzip();
        let is_revision = old.is_some();
        let file = File { old, ..change.files.first()?.clone() };
        let showing = Showing::Document { old: old_hash, new: file.identity.clone() };
        let view = FileView::new(name, file, Some(0), showing);
        Some(Files { is_revision, is_whole: true, ..Files::of(change, vec![view])? })
    }

    pub fn of_change(compared: Compared, progress: &Progress) -> Option<Files> {
        let Compared { change, since, trouble } = compared;
        let view = |(index, file): (usize, &File)| {
            FileView::new(change.name_of(file), file.clone(), Some(index), Showing::Change)
        };
        let views = match &since {
            Some(since) => revised_views(&change, since, progress),
            None => change.files.iter().enumerate().map(view).collect(),
        };
        let mut files =
            Files { is_revision: since.is_some(), trouble, ..Files::of(change, views)? };
        let marked = |bookmark: &Bookmark| files.place_of(&bookmark.texts);
        files.at = progress.bookmarks().iter().find_map(marked).unwrap_or(0);
        Some(files)
    }

    fn of(change: Change, views: Vec<FileView>) -> Option<Files> {
        (!views.is_empty()).then(|| Files {
            change: change.into(),
            views,
            at: 0,
            is_revision: false,
            trouble: None,
            is_whole: false,
            needle: None,
            view: View::default(),
            kept_place: None,
            has_kept_all: false,
        })
    }

    /// Compares the file on screen, or all of them. That is too slow for the thread that draws.
    pub fn compare(&mut self, all: bool, progress: &Progress) {
        let budget = if all { UNHURRIED } else { QUICK };
        for (at, view) in self.views.iter_mut().enumerate() {
            if (all || at == self.at) && !view.is_pending() {
                view.viewer.take(view.viewer.texts.compare(false, budget).into());
            }
            view.recall(progress);
        }
        self.is_whole = all;
    }

    /// Takes the whole list, and keeps what the user has done in the part that came first.
    pub fn complete_with(&mut self, mut whole: Files) {
        whole.at = whole.place_of(self.current().id()).unwrap_or(0);
        whole.needle = self.needle.take();
        whole.kept_place = self.kept_place.take();
        for begun in self.views.drain(..).filter(|view| view.reader().is_some()) {
            if let Some(at) = whole.place_of(begun.id()) {
                whole.views[at] = begun;
            }
        }
        *self = whole;
    }

    fn place_of(&self, id: &TextsId) -> Option<usize> {
        self.views.iter().position(|view| view.id() == id)
    }

    pub fn views(&self) -> &[FileView] {
        &self.views
    }

    pub fn views_mut(&mut self) -> &mut [FileView] {
        &mut self.views
    }

    pub fn at(&self) -> usize {
        self.at
    }

    pub fn current(&self) -> &FileView {
        &self.views[self.at]
    }

    pub fn current_mut(&mut self) -> &mut FileView {
        &mut self.views[self.at]
    }

    pub fn reader_mut(&mut self) -> Option<&mut Reader> {
        self.current_mut().viewer.reader.as_mut()
    }

    /// Takes in the comparison of the file on screen, or a finer one.
    pub fn sync(&mut self, progress: &Progress, has_colour: bool, background: &mut Background) {
        let view = self.current_mut();
        if !view.is_pending() && view.viewer.sync(background) {
            view.take_stock();
        }
        view.recall(progress);
        if let Some(reader) = self.reader_mut() {
            reader.set_has_colour(has_colour);
        }
    }

    /// Adds what has been seen, and the place once the user has moved. Returns whether that is news.
    pub fn add_to(&mut self, progress: &mut Progress, now: Timestamp) -> bool {
        let mut is_news = self.current().add_to(progress, now);
        // Files that are as they were seen stay seen in the next round too, opened or not.
        if self.is_whole && !std::mem::replace(&mut self.has_kept_all, true) {
            for view in self.views.iter().filter(|view| view.showing == Showing::AsBefore) {
                is_news |= view.add_to(progress, now);
            }
        }
        let view = self.current();
        let place = view.reader().and_then(|reader| Some((view.id().clone(), reader.place()?)));
        if let Some((texts, place)) = place.filter(|it| self.kept_place.as_ref() != Some(it)) {
            self.kept_place = Some((texts.clone(), place.clone()));
            progress.keep_bookmark(Bookmark { texts, at: now, place });
            is_news = true;
        }
        is_news
    }
}

/// What changed since the earlier version, then what of that was never seen, then the rest.
fn revised_views(change: &Change, since: &[Revised], progress: &Progress) -> Vec<FileView> {
    let was_seen =
        |identity: &Sha256| progress.seen(&TextsId::of_file(identity)).is_some_and(|seen| seen.all);
    let mut views = Vec::new();
    for Revised { index, earlier, difference } in since {
        let view = |file: &File, showing| {
            FileView::new(change.name_of(file), file.clone(), *index, showing)
        };
        let whole = index.map(|index| &change.files[index]);
        let is_known = earlier.as_ref().is_some_and(was_seen);
        match (difference, whole) {
            (Some(revision), Some(whole)) if revision.identity != whole.identity => {
                let completes = is_known.then(|| TextsId::of_file(&whole.identity));
                views.push(view(revision, Showing::Revision { completes }));
                if !is_known && !was_seen(&whole.identity) {
                    views.push(view(whole, Showing::Rest));
                }
            }
            (Some(file), _) => views.push(view(file, Showing::Revision { completes: None })),
            (None, Some(whole)) => {
                let mut same = view(whole, Showing::AsBefore);
                if is_known {
                    same.take_as_seen();
                }
                views.push(same);
            }
            (None, None) => {}
        }
    }
    views.sort_by_key(|view| (!matches!(view.showing, Showing::Revision { .. }), view.is_seen()));
    views
}
