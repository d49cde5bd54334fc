//! What differs within one block.

use super::{Pair, Ranges, Role, Side, Version, names, spacing, words};

/// More removed text than this, in one place, is easier to read on lines of its own.
const LONGEST_INLINE: usize = 400;

/// Ranges are bytes of each version.
#[derive(Debug, Default)]
pub struct Detail {
    /// What differs in meaning, or `None` if the sides have too little in common.
    pub edits: Option<Vec<Ranges>>,
    /// The gaps that differ and mean nothing.
    pub spacing: Vec<Ranges>,
    /// The differences that are hard to see, in words.
    pub names: Vec<String>,
    /// Whether one of them is in the line endings.
    pub line_endings: bool,
    /// Whether the new text, with the removed words set into it, shows all that matters.
    pub fits_inline: bool,
}

impl Detail {
    pub(super) fn of_cosmetic(versions: &Pair<Version>, change: &Ranges) -> Detail {
        let spacing = spacing::only(versions, change).unwrap_or_else(|| vec![change.clone()]);
        Detail { edits: Some(Vec::new()), spacing, ..Detail::default() }
    }

    pub(super) fn of_change(versions: &Pair<Version>, pieces: &Ranges) -> Detail {
        let change = Pair::from_fn(|side| versions[side].bytes(&pieces[side]));
        let texts = Pair::from_fn(|side| versions[side].text());
        let parts = Pair::from_fn(|side| &texts[side][change[side].clone()]);
        let role = Pair::from_fn(|side| versions[side].role(pieces[side].start));
        let is_row =
            Side::BOTH.iter().all(|&side| role[side] == Role::Row && pieces[side].len() == 1);
        let stretches = match parts.old.is_empty() || parts.new.is_empty() {
            true => None,
            false => {
                is_row.then(|| words::by_cells(parts)).flatten().or_else(|| words::edits(parts))
            }
        };

        let mut detail = Detail::default();
        detail.names.extend(names::line_endings(texts, &change));
        detail.line_endings = !detail.names.is_empty();
        // What was hard to see in words that are now gone altogether is beside the point.
        let is_removal = parts.new.is_empty() && !parts.old.trim().is_empty();
        if stretches.is_none() && !is_removal {
            detail.name(names::in_edit(texts, &change));
        }
        detail.edits = stretches.map(|stretches| {
            let stretches = stretches.iter().map(|stretch| words::within(&change, stretch));
            stretches.filter_map(|stretch| detail.take_in(versions, &stretch)).collect()
        });
        detail.name(names::final_newline(texts, &change));

        let fits = |edit: &Ranges| {
            edit.old.len() <= LONGEST_INLINE
                && Side::BOTH.iter().all(|&side| !spacing::has_break(&versions[side], &edit[side]))
        };
        detail.fits_inline = detail.names.is_empty()
            && role.new != Role::Code
            && detail
                .edits
                .as_ref()
                .is_some_and(|edits| !edits.is_empty() && edits.iter().all(fits));
        detail
    }

    /// Sorts a stretch between kept words into spacing and, if anything is left, an edit.
    fn take_in(&mut self, versions: &Pair<Version>, stretch: &Ranges) -> Option<Ranges> {
        if let Some(gaps) = spacing::only(versions, stretch) {
            self.spacing.extend(gaps);
            return None;
        }
        let (edit, mut gaps) = spacing::trimmed(versions, stretch);
        gaps.reverse();
        self.spacing.extend(gaps);
        self.name(names::in_edit(Pair::from_fn(|side| versions[side].text()), stretch));
        Some(edit)
    }

    fn name(&mut self, names: impl IntoIterator<Item = &'static str>) {
        for name in names {
            if !self.names.iter().any(|other| other == name) {
                self.names.push(name.to_owned());
            }
        }
    }

    /// Edits and spacing together, in order. Outside them, both sides have the same bytes.
    pub fn differences(&self) -> Vec<&Ranges> {
        let mut all: Vec<_> = self.edits.iter().flatten().chain(&self.spacing).collect();
        all.sort_by_key(|it| (it.old.start, it.new.start, it.old.end, it.new.end));
        all
    }
}
