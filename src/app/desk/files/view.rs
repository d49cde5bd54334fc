//! One file as the desk shows it, and how much of it has been on screen.

use jiff::Timestamp;

use crate::{
    app::{background::Texts, viewer::Viewer},
    change::{File, Withheld},
    diff::{Format, Pair},
    layout::reader::Reader,
    protocol::Sha256,
    store::{Progress, Seen, TextsId},
};

#[derive(Clone)]
pub struct FileView {
    pub name: String,
    pub file: File,
    /// Its place among the version's files, unless only an earlier version changed it.
    pub index: Option<usize>,
    pub showing: Showing,
    pub viewer: Viewer,
    /// What its reader does not know: that its facts were seen, or all of it on another day.
    seen: Seen,
    /// What has not been on screen. `None` until it has been compared.
    left: Option<Left>,
    is_recalled: bool,
}

#[derive(Clone, PartialEq)]
pub enum Showing {
    /// A text that is to be read whole, with the hashes under which that is kept.
    Document { old: Option<Sha256>, new: Sha256 },
    /// All that the version does to the file.
    Change,
    /// What changed since the earlier version. Once that is seen, so is the change that it `completes`.
    Revision { completes: Option<TextsId> },
    /// All that the version does to the file, which is what the earlier one did.
    AsBefore,
    /// All that the version does to a revised file, since some of it was never seen.
    Rest,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Left {
    pub changes: usize,
    /// Of a text that is to be read whole, besides those of the changes.
    pub lines: usize,
}

impl FileView {
    pub fn new(name: &str, file: File, index: Option<usize>, showing: Showing) -> FileView {
        let format = Format::of(name);
        let id = match &showing {
            Showing::Document { old, new } => {
                TextsId::of(old.as_ref(), new, format != Format::Prose)
            }
            _ => TextsId::of_file(&file.identity),
        };
        let is_message = file.path.is_none() && !matches!(showing, Showing::Document { .. });
        let format = if is_message { Format::Exact } else { format };
        let texts = Texts { id, format, old: file.old.clone(), new: file.new.clone() };
        FileView {
            name: name.to_owned(),
            file,
            index,
            showing,
            viewer: Viewer::of(texts),
            seen: Seen::default(),
            left: None,
            is_recalled: false,
        }
    }

    pub fn id(&self) -> &TextsId {
        &self.viewer.texts.id
    }

    pub fn reader(&self) -> Option<&Reader> {
        self.viewer.reader.as_ref()
    }

    pub fn is_pending(&self) -> bool {
        self.file.withheld == Some(Withheld::Pending)
    }

    pub fn left(&self) -> Option<Left> {
        // An exact comparison has changes that were folded when all of it was seen.
        let is_exact = self.reader().is_some_and(Reader::wants_exact);
        if self.seen.all && !is_exact { Some(Left::default()) } else { self.left }
    }

    pub fn is_seen(&self) -> bool {
        self.left() == Some(Left::default())
    }

    /// Whether it is unseen, or has an open comment that is.
    pub fn has_more(&self) -> bool {
        !self.is_seen() || self.reader().is_some_and(Reader::has_unseen_remark)
    }

    /// The same change to it was wholly on screen in an earlier round.
    pub fn take_as_seen(&mut self) {
        self.seen.all = true;
    }

    /// Takes in what was seen on other days, once there is a reader to take it.
    pub fn recall(&mut self, progress: &Progress) {
        let kept = progress.seen(self.id()).filter(|_| !self.is_recalled);
        self.seen.facts |= kept.is_some_and(|kept| kept.facts);
        self.seen.all |= kept.is_some_and(|kept| kept.all);
        let bookmark = progress.bookmark(self.id());
        let Some(reader) = self.viewer.reader.as_mut().filter(|_| !self.is_recalled) else {
            return;
        };
        if let Showing::Document { old, new } = &self.showing {
            let old = old.as_ref().map(|old| progress.read(old)).unwrap_or_default();
            reader.owe_text(&Pair { old, new: progress.read(new) });
        }
        if let Some(kept) = kept {
            reader.record(kept);
        }
        if let Some(bookmark) = bookmark {
            reader.resume(&bookmark.place);
        }
        self.is_recalled = true;
        self.take_stock();
    }

    /// Takes the reader as a frame showed it, under the file's facts if `with_facts`.
    pub fn take_drawn(&mut self, reader: Reader, with_facts: bool) {
        self.viewer.reader = Some(reader);
        self.seen.facts |= with_facts && !self.file.facts.is_empty();
        self.take_stock();
    }

    pub fn take_stock(&mut self) {
        let facts = usize::from(!self.file.facts.is_empty() && !self.seen.facts);
        self.left = self.reader().map(|reader| Left {
            changes: reader.unseen_changes().max(facts),
            lines: reader.unread_lines_besides_changes(),
        });
    }

    /// Adds what has been seen of it. Returns whether that is news.
    pub fn add_to(&self, progress: &mut Progress, now: Timestamp) -> bool {
        let mut seen = self.seen.clone();
        let mut is_news = false;
        if let Some(reader) = self.reader() {
            seen.merge(reader.seen());
        }
        match (&self.showing, self.reader()) {
            (Showing::Document { new, .. }, Some(reader)) => {
                is_news = progress.add_read(new, reader.read(), now);
            }
            (Showing::Document { .. }, None) => {}
            // The clone may have it another day, and it has not been seen then.
            _ if matches!(self.file.withheld, Some(Withheld::Unreadable(_))) => {}
            _ => seen.all |= self.is_seen(),
        }
        if let Showing::Revision { completes: Some(whole) } = &self.showing {
            is_news |= progress.add_seen(whole, &Seen { all: seen.all, ..Seen::default() }, now);
        }
        is_news | progress.add_seen(self.id(), &seen, now)
    }
}
