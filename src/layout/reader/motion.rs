//! Moving the cursor, and keeping what matters on screen.

use super::Reader;
use super::rows::{At, Row, Spot};
use crate::diff::Side;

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
    /// After the last change, goes to the first that has not been seen.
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
        let changes = self.comparison.changes();
        match motion {
            Motion::Up if self.shows_cursor => self.step(at, -1),
            Motion::Down if self.shows_cursor => self.step(at, 1),
            Motion::Up => self.scroll(-1),
            Motion::Down => self.scroll(1),
            Motion::Scroll(rows) => self.scroll(rows as isize),
            Motion::PageUp => self.cursor = self.walk(at, -page).0,
            Motion::PageDown => self.cursor = self.walk(at, page).0,
            Motion::Top => {
                let side = if self.comparison.bytes(0, Side::Old).is_empty() {
                    Side::New
                } else {
                    Side::Old
                };
                self.cursor = Spot::at(side, 0);
            }
            Motion::Bottom => {
                let last = self.sheet().up_from(At { block: usize::MAX, ..at }).next();
                self.cursor = last.map_or(self.cursor, |row| row.spot);
            }
            Motion::NextChange => {
                let next = changes.get(changes.partition_point(|&block| block <= at.block));
                let unseen =
                    || changes.iter().find(|&&block| block < at.block && !self.has_seen(block));
                next.or_else(unseen)
                    .copied()
                    .into_iter()
                    .for_each(|block| self.go_to_change(block));
            }
            Motion::PreviousChange => {
                let previous = changes[..changes.partition_point(|&block| block < at.block)].last();
                previous.copied().into_iter().for_each(|block| self.go_to_change(block));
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
        if let Some(&block) = self.comparison.changes().first() {
            self.frame(block);
        }
    }

    /// Goes to a change, without scrolling if all of it is in view.
    fn go_to_change(&mut self, block: usize) {
        let screen = self.screen();
        let goes_on = |row: &Row| {
            self.sheet().down_from(row.at).nth(1).is_some_and(|next| next.at.block == block)
        };
        let first = screen.iter().position(|row| row.at == At { block, item: 0, row: 0 });
        match first.filter(|_| !screen.last().is_some_and(goes_on)) {
            Some(y) => (self.cursor, self.cursor_row) = (screen[y].spot, y),
            None => self.frame(block),
        }
    }

    /// Shows a whole change if it fits, and otherwise starts at its first changed word.
    fn frame(&mut self, block: usize) {
        let rows = self
            .sheet()
            .down_from(At { block, item: 0, row: 0 })
            .take_while(|row| row.at.block == block);
        let rows: Vec<Row> = rows.take(self.height + 1).collect();
        let Some(first) = rows.first() else { return };
        let first_edit = self.comparison.detail(block).edits.iter().flatten().next();
        (self.cursor, self.cursor_row) = match (self.height.checked_sub(rows.len()), first_edit) {
            (Some(spare), _) => (first.spot, spare.min((MARGIN + 1).max(self.height / 4))),
            (None, Some(edit)) => {
                let side = if edit.old.is_empty() || first.spot.side == Side::New {
                    Side::New
                } else {
                    Side::Old
                };
                let last_byte = self.comparison.bytes(block, side).end - 1;
                (Spot::at(side, edit[side].start.min(last_byte)), self.margin().min(1))
            }
            (None, None) => (first.spot, self.margin()),
        };
    }

    fn step(&mut self, at: At, rows: isize) {
        let lowest = self.height.saturating_sub(1 + self.margin()).max(self.cursor_row);
        let highest = self.margin().min(self.cursor_row);
        self.cursor = self.walk(at, rows).0;
        self.cursor_row = self.cursor_row.saturating_add_signed(rows).clamp(highest, lowest);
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
