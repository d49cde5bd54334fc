//! Going from file to file: by change, by match and by comment.

use super::{FileView, Files};
use crate::{
    app::overlays::Readable,
    layout::reader::{Motion, Reader},
    text::Needle,
    threads::ThreadId,
};

impl Readable for Files {
    fn go(&mut self, motion: Motion) {
        match (motion, self.reader_mut()) {
            (Motion::NextChange, _) => self.go_on(),
            (Motion::PreviousChange, _) => self.go_back(),
            (_, Some(reader)) => reader.go(motion),
            (_, None) => {}
        }
    }

    fn seek(&mut self, needle: Option<Needle>) {
        self.needle = needle;
        self.show(self.at);
    }

    fn find(&mut self, forward: bool) -> bool {
        if self.reader_mut().is_some_and(|reader| reader.find_ahead(forward)) {
            return true;
        }
        let Some(needle) = self.needle.clone() else { return false };
        for at in self.round_from_here(forward) {
            let FileView { file, viewer, .. } = &mut self.views[at];
            let may_match =
                file.old.iter().chain([&file.new]).any(|text| needle.is_in(&text.content));
            let Some(reader) = viewer.reader.as_mut().filter(|_| may_match) else { continue };
            reader.search(Some(needle.clone()));
            if reader.clone().find_from_end(forward) {
                self.show(at);
                return self.reader_mut().is_some_and(|reader| reader.find_from_end(forward));
            }
        }
        false
    }

    fn widen(&mut self) -> bool {
        if self.reader_mut().is_some_and(Reader::drop_range) {
            return true;
        }
        let had_search = self.needle.is_some();
        self.seek(None);
        had_search
    }
}

impl Files {
    pub fn show(&mut self, at: usize) {
        // A message has only one view, so it is passed over.
        if let Some(reader) = self.current().reader().filter(|it| it.comparison().has_old()) {
            self.view = reader.view();
        }
        self.at = at.min(self.views.len() - 1);
        let needle = self.needle.clone();
        let view = self.view;
        if let Some(reader) = self.reader_mut() {
            reader.search(needle);
            reader.set_view(view);
            reader.place_cursor();
        }
    }

    /// The other files, nearest first and round the end, and last of all this one.
    fn round_from_here(&self, forward: bool) -> impl Iterator<Item = usize> + use<> {
        let count = self.views.len();
        let here = self.at;
        (1..=count).map(move |step| (here + if forward { step } else { count - step }) % count)
    }

    /// Through this file, and then to the next that has something unseen, or else simply the next.
    fn go_on(&mut self) {
        let is_seen = !self.current().has_more();
        let went_on = |reader: &mut Reader| {
            if is_seen { reader.go_to_next_change() } else { reader.go_on() }
        };
        if self.reader_mut().is_some_and(went_on) {
            return;
        }
        let unseen = self.round_from_here(true).find(|&at| self.views[at].has_more());
        let next = unseen.filter(|&at| at != self.at).unwrap_or(self.at + 1);
        if next < self.views.len() {
            self.enter(next, true);
        }
    }

    fn go_back(&mut self) {
        if !self.reader_mut().is_some_and(Reader::go_back) && self.at > 0 {
            self.enter(self.at - 1, false);
        }
    }

    fn enter(&mut self, at: usize, at_start: bool) {
        self.show(at);
        if let Some(reader) = self.reader_mut() {
            reader.enter(at_start);
        }
    }

    pub fn go_to_remark(&mut self, id: ThreadId) {
        let has_it = |view: &FileView| view.reader().is_some_and(|it| it.has_remark(id));
        let places = [self.at].into_iter().chain(0..self.views.len());
        let Some(at) = places.into_iter().find(|&at| has_it(&self.views[at])) else { return };
        self.show(at);
        if let Some(reader) = self.reader_mut() {
            reader.go_to_remark(id);
        }
    }

    /// Goes to the next or previous open comment, round the end if need be.
    pub fn step_to_remark(&mut self, forward: bool) {
        let here = self.reader_mut().and_then(|reader| reader.next_remark(forward));
        let elsewhere = || {
            self.round_from_here(forward).find_map(|at| {
                let mut open = self.views[at].reader()?.open_remarks();
                Some((at, if forward { open.next() } else { open.next_back() }?))
            })
        };
        if let Some((at, id)) = here.map(|id| (self.at, id)).or_else(elsewhere) {
            self.show(at);
            self.go_to_remark(id);
        }
    }
}
