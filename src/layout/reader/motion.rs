//! Moving the cursor, and keeping what matters on screen.

use std::ops::Range;

use super::rows::{At, On, Row, Spot};
use super::{Reader, View};
use crate::diff::{Kind, Side};

/// The rows kept in view beyond the cursor, and above a change, where there is room.
const MARGIN: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    /// With no cursor shown, `Up` and `Down` scroll.
    Up,
    Down,
    PageUp,
    PageDown,
    Top,
    Bottom,
    /// See [`Reader::go_on`].
    NextChange,
    PreviousChange,
    /// Moves the text by rows; positive is further on.
    Scroll(i32),
    /// Puts the cursor on a row of the screen, and opens a fold there.
    Click(u16),
}

impl Reader {
    /// Moves, by the size of the last lay-out.
    pub fn go(&mut self, motion: Motion) {
        self.settle();
        let Some(at) = self.sheet().locate(self.cursor) else { return };
        // One row of the last page stays, for the eye to find its place.
        let page = self.height.saturating_sub(1).max(1) as isize;
        match motion {
            Motion::Up if self.shows_cursor => self.step(at, -1),
            Motion::Down if self.shows_cursor => self.step(at, 1),
            Motion::Up => self.scroll(-1),
            Motion::Down => self.scroll(1),
            Motion::Scroll(rows) => self.scroll(rows as isize),
            Motion::PageUp => self.cursor = self.walk(at, -page).0,
            Motion::PageDown => self.cursor = self.walk(at, page).0,
            Motion::Top => {
                let first = self.sheet().down_from(At::default()).next();
                // At another width, the old side of this row may stand above the new.
                let old = first
                    .as_ref()
                    .and_then(|row| row.part(Side::Old))
                    .filter(|it| !it.bytes.is_empty());
                let old = old.map(|part| Spot::at(Side::Old, part.bytes.start));
                self.cursor = old.or(first.map(|row| row.spot)).unwrap_or(self.cursor);
            }
            Motion::Bottom => {
                let last = self.sheet().up_from(At { stretch: usize::MAX, ..at }).next();
                self.cursor = last.map_or(self.cursor, |row| row.spot);
            }
            Motion::NextChange => _ = self.go_on(),
            Motion::PreviousChange => _ = self.go_back(),
            Motion::Click(y) => {
                if let Some(row) = self.screen().get(usize::from(y)) {
                    (self.cursor, self.cursor_row) = (row.spot, y.into());
                    self.reveal(row.spot);
                }
            }
        }
    }

    /// Goes to the rest of this change, or to the next. After the last, it goes to whatever has not
    /// been on screen: changes, open comments, and text that was never read. False if nothing is left.
    pub fn go_on(&mut self) -> bool {
        self.settle();
        let Some(at) = self.sheet().locate(self.cursor) else { return false };
        let before = (self.cursor, self.cursor_row);
        let comparison = self.comparison.clone();
        let block = self.stretches[at.stretch].block;
        // The rendered view has no removed text, so it can never show all of a change.
        let changes = if self.view == View::Rendered { &[] } else { comparison.changes() };
        let unseen_in = |change: &Range<usize>| change.clone().find_map(|it| self.unseen_in(it));
        let rest = changes.iter().find(|change| change.contains(&block)).and_then(unseen_in);
        // Or each stretch of unread text would cost another lap of the changes.
        let is_reading_the_rest = !changes.iter().any(|change| change.contains(&block))
            && changes.iter().all(|change| self.has_seen(change))
            && self.next_unread().is_some();

        if let Some(rest) = rest.filter(|rest| self.is_below_screen(*rest)) {
            self.go_to_unseen(rest);
        } else if !is_reading_the_rest && self.go_to_next_change() {
            return true;
        } else if let Some(change) = changes.iter().find(|change| !self.has_seen(change)) {
            match change.clone().find_map(|block| self.unseen_in(block)) {
                Some(spot) => self.go_to_unseen(spot),
                None => self.go_to_change(change),
            }
        } else if let Some(id) = self.unseen_remark() {
            self.go_to_remark(id);
        } else if let Some(spot) = self.next_unread() {
            self.go_to_unseen(spot);
        }
        before != (self.cursor, self.cursor_row)
    }

    /// False if there is none after the cursor.
    pub fn go_to_next_change(&mut self) -> bool {
        self.settle();
        let Some(at) = self.sheet().locate(self.cursor) else { return false };
        let block = self.stretches[at.stretch].block;
        let changes = self.comparison.changes();
        let ahead = &changes[changes.partition_point(|it| it.start <= block)..];
        let next = ahead.iter().find(|it| self.start_of(it).is_some_and(|start| start > at));
        next.cloned().inspect(|change| self.go_to_change(change)).is_some()
    }

    /// Goes to the change before the cursor. False if there is none.
    pub fn go_back(&mut self) -> bool {
        self.settle();
        let Some(at) = self.sheet().locate(self.cursor) else { return false };
        let block = self.stretches[at.stretch].block;
        let previous = self.comparison.changes().iter().rfind(|it| it.end <= block).cloned();
        previous.inspect(|change| self.go_to_change(change)).is_some()
    }

    /// Comes in from another file: at the first change, or at the last.
    pub fn enter(&mut self, at_start: bool) {
        let changes = self.comparison.changes();
        self.opening = at_start;
        self.range_start = None;
        match changes.last().filter(|_| !at_start).cloned() {
            Some(last) => self.frame(&last),
            None => self.cursor = Spot::at(Side::New, 0),
        }
    }

    fn is_below_screen(&self, spot: Spot) -> bool {
        self.screen().last().map(|row| row.at) < self.sheet().locate(spot)
    }

    /// Puts a place near the top, so that what follows it fills the screen.
    fn go_to_unseen(&mut self, spot: Spot) {
        self.reveal(spot);
        self.cursor = spot;
        self.cursor_row = self.margin().min(1);
    }

    /// Takes the screen as the user sees it for the starting point of whatever they do next.
    pub(super) fn settle(&mut self) {
        if std::mem::take(&mut self.opening) {
            self.frame_first_change();
        }
        self.cursor_row = self.row_on_screen(self.cursor).unwrap_or(0);
    }

    pub(super) fn row_on_screen(&self, spot: Spot) -> Option<usize> {
        let at = self.sheet().locate(spot)?;
        self.screen().iter().position(|row| row.at == at)
    }

    /// Puts it where the first frame will, for keys that come before that frame.
    pub fn place_cursor(&mut self) {
        if self.opening {
            self.frame_first_change();
        }
    }

    pub(super) fn frame_first_change(&mut self) {
        if let Some(stop) = self.comparison.changes().first().cloned() {
            self.frame(&stop);
        }
    }

    /// Goes to a change, without scrolling if all of it is in view.
    fn go_to_change(&mut self, stop: &Range<usize>) {
        let screen = self.screen();
        let rows = self.rows_of(stop);
        self.frame(stop);
        let place = |at: At| screen.iter().position(|row| row.at == at);
        if rows.iter().all(|row| place(row.at).is_some()) {
            self.cursor_row =
                self.sheet().locate(self.cursor).and_then(place).unwrap_or(self.cursor_row);
        }
    }

    /// Puts the cursor on a change's first new words, with as much of the change in view as fits.
    fn frame(&mut self, stop: &Range<usize>) {
        let rows = self.rows_of(stop);
        self.cursor = self.first_words(stop);
        let at = self.sheet().locate(self.cursor);
        let above = rows.iter().position(|row| Some(row.at) == at);
        self.cursor_row = match (above, self.height.checked_sub(rows.len())) {
            (Some(above), Some(spare)) => above + spare.min((MARGIN + 1).max(self.height / 4)),
            (Some(above), None) if above + 2 * self.margin() < self.height => {
                above + self.margin().min(1)
            }
            _ => self.height / 2,
        };
    }

    fn first_words(&self, stop: &Range<usize>) -> Spot {
        let comparison = &self.comparison;
        let bytes = |block, side| comparison.bytes(block, side);
        if comparison.blocks()[stop.start].kind == Kind::Marker(Side::New) {
            return Spot {
                on: On::Marker,
                ..Spot::at(Side::New, bytes(stop.start, Side::New).start)
            };
        }
        let inked = [Side::New, Side::Old].into_iter().find_map(|side| {
            let version = comparison.version(side);
            let mut pieces = stop.clone().flat_map(|block| {
                comparison.blocks()[block].pieces[side].clone().map(move |it| (block, it))
            });
            pieces
                .find(|(_, piece)| !version.is_blank(*piece))
                .map(|(block, piece)| (block, side, version.start(piece)))
        });
        let side = if bytes(stop.start, Side::New).is_empty() { Side::Old } else { Side::New };
        let (block, side, start) =
            inked.unwrap_or((stop.start, side, bytes(stop.start, side).start));
        let edit = comparison.detail(block).edits.iter().flatten().next();
        let byte = edit.map_or(start, |edit| {
            let words = comparison.texts(edit)[side];
            edit[side].start + words.find(|c: char| !c.is_whitespace()).unwrap_or(0)
        });
        Spot::at(side, byte.min(bytes(block, side).end - 1))
    }

    /// The first row of a change, or of the text that holds it.
    fn start_of(&self, stop: &Range<usize>) -> Option<At> {
        let stretch = self.stretches.partition_point(|stretch| stretch.block < stop.start);
        match self.view {
            View::Rendered => self.sheet().locate(self.first_words(stop)),
            _ => Some(At { stretch, ..At::default() }),
        }
    }

    /// A change's rows, up to one more than fit.
    fn rows_of(&self, stop: &Range<usize>) -> Vec<Row> {
        let rows = self.start_of(stop).into_iter().flat_map(|start| self.sheet().down_from(start));
        rows.take_while(|row| self.stretches[row.at.stretch].block < stop.end)
            .take(self.height + 1)
            .collect()
    }

    fn step(&mut self, at: At, rows: isize) {
        let lowest = self.height.saturating_sub(1 + self.margin()).max(self.cursor_row);
        let highest = self.margin().min(self.cursor_row);
        let line = self.range_start.and_then(|_| self.line_beside_cursor(rows > 0));
        if let Some(line) = line {
            self.reveal(line);
        }
        let beside = self.cursor_row.saturating_add_signed(rows);
        let row = line.and_then(|line| self.row_on_screen(line)).unwrap_or(beside);
        self.cursor = line.unwrap_or_else(|| self.walk(at, rows).0);
        self.cursor_row = row.clamp(highest, lowest);
    }

    /// Moves the text under the cursor, which is pushed along by the edge of the screen.
    fn scroll(&mut self, rows: isize) {
        let screen = self.screen();
        let (Some(top), Some(bottom)) = (screen.first(), screen.last()) else { return };
        let (edge, moved) = self.walk(if rows < 0 { top.at } else { bottom.at }, rows);
        let last = screen.len() - 1;
        (self.cursor, self.cursor_row) =
            match self.cursor_row.checked_add_signed(-moved).filter(|&y| y <= last) {
                Some(y) => (self.cursor, y),
                None => {
                    let back = if rows < 0 { last as isize } else { -(last as isize) };
                    let far_edge =
                        self.sheet().locate(edge).map_or(edge, |at| self.walk(at, back).0);
                    (far_edge, if rows < 0 { last } else { 0 })
                }
            };
    }

    /// The place some rows away, or as far as the text goes, and how many rows away that is.
    fn walk(&self, from: At, rows: isize) -> (Spot, isize) {
        let sheet = self.sheet();
        let count = rows.unsigned_abs() + 1;
        let reached = match rows {
            ..0 => sheet.up_from(from).take(count).enumerate().last(),
            _ => sheet.down_from(from).take(count).enumerate().last(),
        };
        reached.map_or((self.cursor, 0), |(moved, row)| (row.spot, moved as isize * rows.signum()))
    }

    fn margin(&self) -> usize {
        MARGIN.min(self.height / 4)
    }
}
