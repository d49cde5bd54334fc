//! What has been on screen, what has not, and the way to the rest.

use std::ops::Range;

use super::rows::{On, Row, Spot};
use super::{Reader, View};
use crate::diff::{Kind, Pair, Ranges, Side, Version};
use crate::store::{BookmarkView, ByteSet, ReadingPlace, Seen};
use crate::threads::ThreadId;

const VIEWS: [(View, BookmarkView); 5] = [
    (View::Inline, BookmarkView::Inline),
    (View::SideBySide, BookmarkView::SideBySide),
    (View::Unified, BookmarkView::Unified),
    (View::Full, BookmarkView::Full),
    (View::Rendered, BookmarkView::Rendered),
];

pub(super) fn shown_by<'a>(rows: impl Iterator<Item = &'a Row>) -> Seen {
    let mut shown = Seen::default();
    for row in rows {
        if let Some(part) = row.part(Side::Old) {
            shown.old.add(part.bytes.clone());
        }
        if let Some(part) = row.part(Side::New) {
            shown.new.add(part.bytes.clone());
            shown.old.merge(&part.removed.clone().into());
        }
        match row.spot {
            Spot { on: On::Marker, side: Side::New, byte, .. } => _ = shown.moves.insert(byte),
            Spot { on: On::Remark(id), extra: 0, .. } => _ = shown.remarks.insert(id),
            _ => {}
        }
    }
    shown
}

impl Reader {
    pub fn seen(&self) -> &Seen {
        &self.seen
    }

    /// What of the new text has been on screen, in this version or an earlier one.
    pub fn read(&self) -> &ByteSet {
        &self.read.new
    }

    /// Takes as seen what a frame showed, now or on another day, of the same two texts.
    pub fn record(&mut self, shown: &Seen) {
        self.seen.merge(shown);
        self.read.new.merge(&shown.new);
        let version = self.comparison.version(Side::New);
        let block_at = |byte| self.comparison.block_at(Side::New, version.piece_at(byte));
        let mut met = Vec::new();
        for bytes in shown.new.within(0..version.text().len()).filter(|_| self.owes_text) {
            met.extend(block_at(bytes.start)..=block_at(bytes.end - 1));
        }
        for block in met {
            self.carry_read(block);
        }
    }

    /// Makes all of the new text something to be read, and not only its changes. `read` is what
    /// was read of each text before, and of the old one it counts as far as it is still there.
    pub fn owe_text(&mut self, read: &Pair<ByteSet>) {
        self.owes_text = true;
        self.read.old.merge(&read.old);
        self.read.new.merge(&read.new);
        self.carry_all_read();
    }

    pub(super) fn carry_all_read(&mut self) {
        if !self.read.old.ranges().is_empty() {
            for block in 0..self.comparison.blocks().len() {
                self.carry_read(block);
            }
        }
    }

    fn carry_read(&mut self, block: usize) {
        let bytes = Pair::from_fn(|side| self.comparison.bytes(block, side));
        let was_read = self.read.old.covers(bytes.old.clone());
        match self.comparison.blocks()[block].kind {
            Kind::Same if bytes.old.len() == bytes.new.len() => {
                let shifted = |at: usize| at - bytes.old.start + bytes.new.start;
                for read in self.read.old.within(bytes.old.clone()) {
                    self.read.new.add(shifted(read.start)..shifted(read.end));
                }
            }
            Kind::Cosmetic if was_read => self.read.new.add(bytes.new),
            Kind::Changed if was_read && self.has_seen_block(block) => self.read.new.add(bytes.new),
            _ => {}
        }
    }

    /// `None` until the user has moved.
    pub fn place(&self) -> Option<ReadingPlace> {
        let (_, view) = VIEWS.into_iter().find(|(view, _)| *view == self.view)?;
        (!self.opening).then(|| ReadingPlace {
            view,
            is_exact: self.wants_exact,
            unfolded: self.unfolded,
            toggled: self.toggled.clone(),
            byte: self.in_new_text(self.cursor),
            row: self.cursor_row,
        })
    }

    /// The caller vouches that the place is in the same two texts.
    pub fn resume(&mut self, place: &ReadingPlace) {
        self.wants_exact = place.is_exact;
        self.unfolded = place.unfolded;
        self.toggled = place.toggled.clone();
        let view = VIEWS.into_iter().find(|(_, view)| *view == place.view);
        self.set_view(view.map_or(self.view, |(view, _)| view));
        let byte = self.comparison.version(Side::New).text().floor_char_boundary(place.byte);
        self.cursor = Spot::at(Side::New, byte);
        self.cursor_row = place.row;
        self.opening = false;
    }

    /// How many changes have not yet been wholly on screen.
    pub fn unseen_changes(&self) -> usize {
        self.comparison.changes().iter().filter(|change| !self.has_seen(change)).count()
    }

    /// How many lines are to be read, and have never been wholly on screen.
    pub fn unread_lines(&self) -> usize {
        let version = self.comparison.version(Side::New);
        if self.owes_text { version.line_count() - whole_lines(self.read(), version) } else { 0 }
    }

    /// The same, without the lines of the changes that are counted as unseen.
    pub fn unread_lines_besides_changes(&self) -> usize {
        if !self.owes_text {
            return 0;
        }
        let mut counted = self.read().clone();
        let unseen = self.comparison.changes().iter().filter(|change| !self.has_seen(change));
        for block in unseen.flat_map(Range::clone) {
            counted.add(self.comparison.bytes(block, Side::New));
        }
        let version = self.comparison.version(Side::New);
        version.line_count() - whole_lines(&counted, version)
    }

    /// The places where only wrapping or padding changed, and the old text was never shown.
    pub fn folded_places(&self) -> usize {
        let is_shown = |block: usize| {
            let is_covered = |side| self.seen.side(side).covers(self.comparison.bytes(block, side));
            Side::BOTH.into_iter().all(is_covered)
        };
        let places = self.comparison.cosmetic().iter().cloned();
        places.filter(|place| !place.clone().all(is_shown)).count()
    }

    pub fn has_shown_remark(&self, id: ThreadId) -> bool {
        self.seen.remarks.contains(&id)
    }

    pub(super) fn has_seen(&self, blocks: &Range<usize>) -> bool {
        blocks.clone().all(|block| self.has_seen_block(block))
    }

    fn has_seen_block(&self, block: usize) -> bool {
        let bytes = Pair::from_fn(|side| self.comparison.bytes(block, side));
        let was_drawn =
            |side: Side| self.seen.side(side).within(bytes[side].clone()).any(|it| !it.is_empty());
        match self.comparison.blocks()[block].kind {
            Kind::Marker(Side::New) => self.seen.moves.contains(&bytes.new.start),
            // Asked first, so that no detail is worked out for what was never drawn.
            Kind::Changed if !Side::BOTH.into_iter().any(was_drawn) => false,
            Kind::Changed => self.first_gap(&bytes).is_none() || self.unseen_in(block).is_none(),
            _ => true,
        }
    }

    /// The first place of a block that differs, and has not been on screen.
    pub(super) fn unseen_in(&self, block: usize) -> Option<Spot> {
        if self.comparison.blocks()[block].kind != Kind::Changed {
            return None;
        }
        match &self.comparison.detail(block).edits {
            Some(edits) => edits.iter().find_map(|edit| self.first_gap(edit)),
            None => self.first_gap(&Pair::from_fn(|side| self.comparison.bytes(block, side))),
        }
    }

    fn first_gap(&self, bytes: &Ranges) -> Option<Spot> {
        Side::BOTH.into_iter().find_map(|side| {
            Some(Spot::at(side, self.seen.side(side).first_gap(bytes[side].clone())?))
        })
    }

    /// The next text that was never read: from the cursor on, and then from the start.
    pub(super) fn next_unread(&self) -> Option<Spot> {
        let end = self.comparison.version(Side::New).text().len();
        let from = |start: usize| self.read().first_gap(start..end);
        let byte = from(self.in_new_text(self.cursor)).or_else(|| from(0))?;
        self.owes_text.then_some(Spot::at(Side::New, byte))
    }
}

fn whole_lines(read: &ByteSet, version: &Version) -> usize {
    let text = version.text();
    let line_at =
        |byte| if byte == text.len() { version.line_count() + 1 } else { version.line_at(byte) };
    let whole = |seen: Range<usize>| {
        let starts_midway = seen.start > 0 && text.as_bytes()[seen.start - 1] != b'\n';
        line_at(seen.end).saturating_sub(line_at(seen.start) + usize::from(starts_midway))
    };
    read.within(0..text.len()).filter(|seen| !seen.is_empty()).map(whole).sum()
}
