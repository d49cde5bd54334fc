//! Moving the cursor, and keeping what matters on screen.

use std::ops::Range;

use super::rows::{At, On, Row, Spot};
use super::{Reader, Remark};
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
    /// After the last change, goes to the first that has not been seen, and then to each such open remark.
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
        let block = self.stretches[at.stretch].block;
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
            Motion::NextChange => {
                let (passed, ahead) =
                    self.stops.split_at(self.stops.partition_point(|it| it.start <= block));
                let is_below =
                    |stop: &&Range<usize>| self.start_of(stop).is_some_and(|start| start > at);
                let unseen =
                    || passed.iter().find(|stop| stop.end <= block && !self.has_seen(stop));
                let next = ahead.iter().find(is_below).or_else(unseen).cloned();
                let is_unseen = |it: &&Remark| it.is_open && !self.has_shown_remark(it.id);
                match (next, self.remarks.iter().find(is_unseen).map(|remark| remark.id)) {
                    (Some(stop), _) => self.go_to_change(&stop),
                    (None, remark) => remark.into_iter().for_each(|id| self.go_to_remark(id)),
                }
            }
            Motion::PreviousChange => {
                let previous =
                    self.stops[..self.stops.partition_point(|it| it.end <= block)].last().cloned();
                previous.into_iter().for_each(|stop| self.go_to_change(&stop));
            }
            Motion::Click(y) => {
                if let Some(row) = self.screen().get(usize::from(y)) {
                    (self.cursor, self.cursor_row) = (row.spot, y.into());
                    self.reveal(row.spot);
                }
            }
        }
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

    pub(super) fn frame_first_change(&mut self) {
        if let Some(stop) = self.stops.first().cloned() {
            self.frame(&stop);
        }
    }

    /// Goes to a change, without scrolling if all of it is in view.
    fn go_to_change(&mut self, stop: &Range<usize>) {
        let (screen, rows) = (self.screen(), self.rows_of(stop));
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
            super::View::Rendered => self.sheet().locate(self.first_words(stop)),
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
        line.into_iter().for_each(|line| self.reveal(line));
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
        let (sheet, count) = (self.sheet(), rows.unsigned_abs() + 1);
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
