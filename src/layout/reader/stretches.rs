//! What is shown of a comparison and what is folded, in order, before anything is wrapped.

use std::ops::Range;

use super::{Reader, View, rendered};
use crate::diff::{Kind, Side, Version};

/// Context is this many pieces, or fewer once they make up `CONTEXT_BYTES`.
const CONTEXT: usize = 3;
const CONTEXT_BYTES: usize = 240;
/// Of a long passage with an open comment, the last pieces, which stay in view.
const REMARKED: usize = 8;

#[derive(Clone, Debug)]
pub(super) struct Stretch {
    pub shape: Shape,
    /// Its block, or the first of them.
    pub block: usize,
    /// Of the new text. Those of all stretches cover it in order.
    pub pieces: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Context,
    Fold,
    Change,
    /// Where a move starts on this side.
    Marker(Side),
    Rendered,
}

impl Reader {
    /// Folds or unfolds the unchanged text at the cursor; on a change, the text on both sides.
    pub fn toggle_fold(&mut self) {
        self.settle();
        let Some(at) = self.sheet().locate(self.cursor) else { return };
        let here = &self.stretches[at.stretch];
        let around = match here.shape {
            Shape::Context | Shape::Fold => vec![here.pieces.start],
            _ => vec![here.pieces.start.wrapping_sub(1), here.pieces.end],
        };
        let runs: Vec<_> = around.into_iter().filter_map(|piece| self.quiet_run(piece)).collect();
        let mut folds = self.stretches.iter().filter(|stretch| stretch.shape == Shape::Fold);
        let unfold = folds.any(|fold| runs.iter().any(|run| run.contains(&fold.pieces.start)));
        for run in runs.iter() {
            self.set_unfolded(run.start, unfold);
        }
    }

    pub fn toggle_all_folds(&mut self) {
        self.unfolded = !self.unfolded;
        self.toggled.clear();
        self.arrange();
    }

    /// Folds or unfolds the run of unchanged text that holds a piece.
    pub(super) fn set_unfolded(&mut self, piece: usize, unfolded: bool) {
        let Some(run) = self.quiet_run(piece) else { return };
        self.toggled.retain(|piece| !run.contains(piece));
        self.toggled.extend((unfolded != self.unfolded).then_some(piece));
        self.arrange();
    }

    fn quiet_run(&self, piece: usize) -> Option<Range<usize>> {
        self.runs()
            .find(|run| run.shape == Shape::Context && run.pieces.contains(&piece))
            .map(|run| run.pieces)
    }

    pub(super) fn arrange(&mut self) {
        let comparison = &self.comparison;
        let version = comparison.version(Side::New);
        let mut stretches = Vec::new();
        let add = |shape, pieces: Range<usize>| {
            let block = comparison.block_at(Side::New, pieces.start);
            (!pieces.is_empty()).then_some(Stretch { shape, block, pieces })
        };
        if self.view == View::Rendered {
            stretches
                .extend(rendered::parts(version).filter_map(|(shape, pieces)| add(shape, pieces)));
        }
        for run in self.runs().take_while(|_| self.view != View::Rendered) {
            let is_toggled = || self.toggled.range(run.pieces.clone()).next().is_some();
            if run.shape != Shape::Context
                || self.view == View::Full
                || self.unfolded != is_toggled()
            {
                stretches.push(run);
                continue;
            }
            let mut at = run.pieces.start;
            for fold in self.folds(&run) {
                stretches.extend(add(Shape::Context, at..fold.start));
                at = fold.end;
                stretches.extend(add(Shape::Fold, fold));
            }
            stretches.extend(add(Shape::Context, at..run.pieces.end));
        }
        self.stretches = stretches.into();
    }

    /// The stretches as they are with nothing folded.
    fn runs(&self) -> impl Iterator<Item = Stretch> {
        let blocks = self.comparison.blocks();
        let shape = |block: usize| match blocks[block].kind {
            Kind::Changed => Shape::Change,
            Kind::Same | Kind::Cosmetic => Shape::Context,
            Kind::Marker(side) => Shape::Marker(side),
        };
        let mut all = (0..blocks.len()).peekable();
        let runs = std::iter::from_fn(move || {
            let block = all.next()?;
            let mut run =
                Stretch { shape: shape(block), block, pieces: blocks[block].pieces.new.clone() };
            let goes_on = |&next: &usize| {
                [shape(block), shape(next)] == [Shape::Context; 2]
                    && blocks[next].moved == blocks[block].moved
            };
            while let Some(next) = all.next_if(goes_on) {
                run.pieces.end = blocks[next].pieces.new.end;
            }
            Some(run)
        });
        runs.filter(|run| run.shape != Shape::Context || !run.pieces.is_empty())
    }

    /// What is folded of a run: all but its ends, and the text of open comments.
    fn folds(&self, run: &Stretch) -> Vec<Range<usize>> {
        let version = self.comparison.version(Side::New);
        let pieces = run.pieces.clone();
        // A patch shows little enough as it is, and its hunks' headers are text to be seen.
        if pieces.len() < 2 || !self.texts.new.is_whole() {
            return Vec::new();
        }
        let is_last = self.comparison.block_at(Side::New, pieces.end - 1) + 1
            == self.comparison.blocks().len();
        let before = if run.block == 0 { 0 } else { context(version, pieces.clone()) };
        let after = if is_last { 0 } else { context(version, pieces.clone().rev()) };
        let remarks = self.remarks_after(&pieces).filter(|(_, remark)| remark.is_open);
        let mut kept: Vec<_> = remarks
            .map(|(_, remark)| remark.pieces(version))
            .map(|remarked| remarked.start.max(remarked.end.saturating_sub(REMARKED))..remarked.end)
            .chain(std::iter::once(pieces.end - after..pieces.end))
            .collect();
        kept.sort_by_key(|kept| kept.start);
        let mut at = pieces.start + before;
        let up_to = |kept: Range<usize>| {
            let fold = at..kept.start;
            at = at.max(kept.end);
            fold
        };
        kept.into_iter().map(up_to).filter(|fold| fold.len() > 1).collect()
    }
}

fn context(version: &Version, pieces: impl Iterator<Item = usize>) -> usize {
    let mut bytes = 0;
    let is_wanted = |piece: &usize| {
        let is_wanted = bytes < CONTEXT_BYTES;
        bytes += version.piece(*piece).len();
        is_wanted
    };
    pieces.take(CONTEXT).take_while(is_wanted).count()
}
