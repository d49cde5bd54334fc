//! Who wrote each line of the desk's version, worked out from all the versions before it.

use std::sync::Arc;

use super::shelf::{Shelf, Supply};
use crate::{
    app::background::Later,
    diff::{Blame, Format},
    layout::{reader::Origins, view::View},
    protocol::*,
    text::{Line, Tone},
};

/// The most versions that are gone through. Older lines are credited to the first of them.
const LATEST: u64 = 500;

pub struct Authors {
    pub picks: Vec<Pick>,
    /// The versions that are gone through.
    heads: Vec<VersionHead>,
    /// For each line, the one that it comes from.
    job: Option<Later<Arc<[usize]>>>,
    /// Why the versions before those are not known.
    pub trouble: Option<String>,
}

impl Authors {
    pub fn of(version: Ordinal) -> Self {
        let numbers = version.0.saturating_sub(LATEST) + 1..=version.0;
        Self {
            picks: numbers.map(Ordinal).map(Pick::Number).collect(),
            heads: Vec::new(),
            job: None,
            trouble: None,
        }
    }

    pub fn follow(&mut self, format: Format, shelf: &mut Shelf, supply: &mut Supply) {
        let Some(mut versions) =
            self.job.is_none().then(|| shelf.all(&self.picks, supply)).flatten()
        else {
            return;
        };
        for version in &mut versions {
            if let Some(why) = version.as_ref().ok().and_then(|known| known.why_no_text()) {
                *version = Err(why);
            }
        }
        // Nothing can be said across a version that is not to be had.
        if let Some(gap) = versions.iter().rposition(Result::is_err) {
            self.trouble = versions.drain(..=gap).next_back().and_then(Result::err);
        }
        let versions: Vec<_> = versions.into_iter().flatten().collect();
        self.heads = versions.iter().map(|known| known.version.head.clone()).collect();
        let work = move || {
            let mut blame = Blame::new(format);
            versions
                .iter()
                .filter_map(|known| known.version.content.clone())
                .for_each(|text| blame.add(text));
            blame.lines().into()
        };
        self.job = Some(supply.background.start(work));
    }

    pub fn is_done(&self) -> bool {
        self.job.as_ref().is_some_and(|lines| lines.get().is_some())
    }

    pub fn origins(&self, view: View) -> Option<Origins> {
        let heads = &self.heads;
        let lines = self.job.as_ref()?;
        let label = |(at, head): (usize, &VersionHead)| match head.ordinal {
            number if at == 0 && number.0 > 1 => {
                Line::of(format!("v{number} or before"), Tone::Faint)
            }
            number => {
                Line::of(format!("v{number} "), Tone::Muted).join(view.person(&head.authored_by))
            }
        };
        Some(Origins {
            labels: heads.iter().enumerate().map(label).collect(),
            lines: lines.get()?.clone(),
        })
    }
}
