//! Comments, drawn under the text that they are about.

use std::ops::Range;

use super::Reader;
use super::rows::{On, Spot};
use crate::diff::{Side, Version};
use crate::text::{self, Line, Tone, Wash};
use crate::threads::ThreadId;

/// The most rows of a comment's own text; the answers have the rest.
const BODY_ROWS: usize = 10;

#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    pub id: ThreadId,
    /// Of the new text. If they are none, it stands under the line before them.
    pub bytes: Range<usize>,
    /// No fold hides it while it is.
    pub is_open: bool,
    /// Of the bar down its left.
    pub tone: Tone,
    pub head: Line,
    /// Markdown.
    pub body: String,
    pub shows_source: bool,
    pub foot: Vec<Line>,
}

impl Remark {
    pub(super) fn pieces(&self, version: &Version) -> Range<usize> {
        let last = version.piece_at(self.bytes.end.saturating_sub(1));
        version.piece_at(self.bytes.start).min(last)..last + 1
    }

    pub fn rows(&self, width: usize) -> Vec<Line> {
        let room = width.saturating_sub(2).max(1);
        let mut body = text::prose(&self.body, room, self.shows_source);
        if body.len() > BODY_ROWS {
            let more = text::count(body.len() - (BODY_ROWS - 1), "more row");
            body.splice(
                BODY_ROWS - 1..,
                [Line::of(format!("… {more}, in the answers"), Tone::Faint)],
            );
        }
        let foot = self.foot.iter().flat_map(|line| line.wrap(room));
        let rows = self.head.wrap(room).into_iter().chain(body).chain(foot);
        rows.map(|row| Line::of("┃ ", self.tone).join(row).padded(width).washed(Wash::Panel))
            .collect()
    }
}

impl Reader {
    pub fn set_remarks(&mut self, mut remarks: Vec<Remark>) {
        remarks.sort_by_key(|remark| remark.bytes.end);
        if *remarks != *self.remarks {
            self.remarks = remarks.into();
            self.arrange();
        }
    }

    /// The remark that the cursor is on; unless `exactly`, also one about the cursor's line.
    pub fn remark_here(&self, exactly: bool) -> Option<ThreadId> {
        match self.cursor.on {
            On::Remark(id) if self.remarks.iter().any(|remark| remark.id == id) => return Some(id),
            _ if exactly => return None,
            _ => {}
        }
        let version = self.comparison.version(Side::New);
        let piece = version.piece_at(self.in_new_text(self.cursor));
        let here = self.remarks.iter().filter(|remark| remark.pieces(version).contains(&piece));
        here.min_by_key(|remark| !remark.is_open).map(|remark| remark.id)
    }

    pub fn go_to_remark(&mut self, id: ThreadId) {
        let version = self.comparison.version(Side::New);
        let Some(remark) = self
            .remarks
            .iter()
            .find(|remark| remark.id == id)
            .filter(|_| version.piece_count() > 0)
        else {
            return;
        };
        let byte = version.start(remark.pieces(version).end - 1);
        self.go_to(Spot { on: On::Remark(id), ..Spot::at(Side::New, byte) });
        self.cursor_row = self.height / 3;
    }

    pub fn has_remark(&self, id: ThreadId) -> bool {
        self.comparison.version(Side::New).piece_count() > 0
            && self.remarks.iter().any(|remark| remark.id == id)
    }

    pub fn open_remarks(&self) -> impl DoubleEndedIterator<Item = ThreadId> {
        self.remarks.iter().filter(|remark| remark.is_open).map(|remark| remark.id)
    }

    pub(super) fn unseen_remark(&self) -> Option<ThreadId> {
        self.open_remarks().find(|&id| !self.has_shown_remark(id) && self.has_remark(id))
    }

    pub fn has_unseen_remark(&self) -> bool {
        self.unseen_remark().is_some()
    }

    /// The nearest open remark after the cursor, or before it.
    pub fn next_remark(&mut self, forward: bool) -> Option<ThreadId> {
        self.settle();
        let version = self.comparison.version(Side::New);
        let piece = version.piece_at(self.in_new_text(self.cursor));
        let on = self.remarks.iter().position(|remark| self.cursor.on == On::Remark(remark.id));
        let next = on
            .unwrap_or_else(|| self.remarks.partition_point(|it| it.pieces(version).end <= piece));
        let (before, after) = self.remarks.split_at(next + usize::from(forward && on.is_some()));
        let is_open = |remark: &&Remark| remark.is_open && self.has_remark(remark.id);
        let found = if forward { after.iter().find(is_open) } else { before.iter().rfind(is_open) };
        found.map(|remark| remark.id)
    }

    /// The remarks that stand under one of these pieces, each with that piece.
    pub(super) fn remarks_after(
        &self,
        pieces: &Range<usize>,
    ) -> impl Iterator<Item = (usize, &Remark)> {
        let version = self.comparison.version(Side::New);
        let piece = |remark: &Remark| remark.pieces(version).end - 1;
        let [from, to] =
            [pieces.start, pieces.end].map(|at| self.remarks.partition_point(|it| piece(it) < at));
        self.remarks[from..to].iter().map(move |remark| (piece(remark), remark))
    }

    pub(super) fn is_remarked(&self, bytes: &Range<usize>) -> bool {
        let overlaps = |it: &Remark| {
            it.bytes.start < bytes.end && bytes.start < it.bytes.end && !it.bytes.is_empty()
        };
        self.remarks.iter().any(|remark| remark.is_open && overlaps(remark))
    }
}
