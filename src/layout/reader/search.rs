//! Finding text, in the order in which it is shown.

use super::rows::Spot;
use super::{Reader, View};
use crate::diff::{Kind, Side};
use crate::text::Needle;

impl Reader {
    /// Sets what is highlighted, and what `find` looks for.
    /// Returns whether there was a search before.
    pub fn search(&mut self, needle: Option<Needle>) -> bool {
        self.hit = None;
        std::mem::replace(&mut self.needle, needle).is_some()
    }

    /// Goes to the next or previous match, round the end if need be. False if there is none.
    pub fn find(&mut self, forward: bool) -> bool {
        self.settle();
        let Some(hit) = self.next_match(forward) else { return false };
        self.go_to(hit);
        self.hit = Some(hit);
        true
    }

    fn next_match(&self, forward: bool) -> Option<Spot> {
        let (needle, blocks) = (self.needle.as_ref()?, self.comparison.blocks());
        if blocks.is_empty() {
            return None;
        }
        // Each block is two stretches, old then new. The cursor's own comes first and again last.
        let stretches = 2 * blocks.len();
        let here =
            2 * self.cursor.block(&self.comparison) + usize::from(self.cursor.side == Side::New);
        let split = self.cursor.byte + usize::from(forward && self.hit == Some(self.cursor));
        (0..=stretches).find_map(|step| {
            let stretch = (if forward { here + step } else { here + stretches - step }) % stretches;
            let (block, side) = (stretch / 2, Side::BOTH[stretch % 2]);
            if side == Side::Old
                && (blocks[block].kind != Kind::Changed || self.view == View::Rendered)
            {
                return None;
            }
            let mut bytes = self.comparison.bytes(block, side);
            match (step, forward) {
                (0, true) => bytes.start = split,
                (0, false) => bytes.end = split,
                _ => {}
            }
            // Of its old side, a change that is drawn inline shows only the removed words.
            let is_inline = || side == Side::Old && self.sheet().is_inline(block);
            let is_shown = |start: &usize| {
                let is_removed = || {
                    self.comparison
                        .detail(block)
                        .edits
                        .iter()
                        .flatten()
                        .any(|e| e.old.contains(start))
                };
                bytes.contains(start) && (!is_inline() || is_removed())
            };
            let matches = needle.matches_near(self.comparison.version(side).text(), &bytes);
            let mut starts = matches.map(|found| found.start).filter(is_shown);
            let byte = if forward { starts.next() } else { starts.last() }?;
            Some(Spot::at(side, byte))
        })
    }
}
