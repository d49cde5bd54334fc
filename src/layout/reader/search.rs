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
        self.find_ahead(forward) || self.find_from_end(forward)
    }

    /// Like [`Reader::find`], but not round the end.
    pub fn find_ahead(&mut self, forward: bool) -> bool {
        self.settle();
        self.go_to_match(self.next_match(Some(self.cursor), forward))
    }

    /// Goes to the first match of all, or to the last.
    pub fn find_from_end(&mut self, forward: bool) -> bool {
        self.go_to_match(self.next_match(None, forward))
    }

    fn go_to_match(&mut self, found: Option<Spot>) -> bool {
        let Some(hit) = found else { return false };
        self.go_to(hit);
        self.hit = Some(hit);
        true
    }

    fn next_match(&self, from: Option<Spot>, forward: bool) -> Option<Spot> {
        let needle = self.needle.as_ref()?;
        let blocks = self.comparison.blocks();
        // Each block is two stretches, old then new.
        let last = (2 * blocks.len()).checked_sub(1)?;
        let stretch_of =
            |spot: Spot| 2 * spot.block(&self.comparison) + usize::from(spot.side == Side::New);
        let here = from.map_or(if forward { 0 } else { last }, stretch_of);
        let split = from.map(|from| from.byte + usize::from(forward && self.hit == Some(from)));
        let steps = if forward { last - here } else { here };
        (0..=steps).find_map(|step| {
            let stretch = if forward { here + step } else { here - step };
            let block = stretch / 2;
            let side = Side::BOTH[stretch % 2];
            if side == Side::Old
                && (blocks[block].kind != Kind::Changed || self.view == View::Rendered)
            {
                return None;
            }
            let mut bytes = self.comparison.bytes(block, side);
            match split.filter(|_| step == 0) {
                Some(split) if forward => bytes.start = split,
                Some(split) => bytes.end = split,
                None => {}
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
