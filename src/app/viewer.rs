//! A reader whose comparison is being made elsewhere, since none is made on the thread that draws.

use std::{collections::VecDeque, sync::Arc};

use super::Effect;
use crate::{diff::Comparison, layout::reader::Reader, protocol::Sha256, room::KnownVersion};

const KEPT: usize = 8;

/// The hashes of an old and a new text.
#[derive(Clone, Debug, PartialEq)]
pub struct Pair(Option<Sha256>, Sha256);

#[derive(Default)]
pub struct Comparisons {
    /// `None` while it is being made.
    recent: VecDeque<(Pair, Option<Arc<Comparison>>)>,
    pub requests: Vec<Effect>,
}

impl Comparisons {
    /// A result that nothing waits for any more is dropped.
    pub fn finish(&mut self, pair: &Pair, comparison: Arc<Comparison>) {
        if let Some((_, slot)) = self.recent.iter_mut().find(|(other, _)| other == pair) {
            *slot = Some(comparison);
        }
    }
}

pub struct Viewer {
    old: Option<Arc<str>>,
    new: Arc<str>,
    pair: Option<Pair>,
    pub reader: Option<Reader>,
}

impl Viewer {
    pub fn new(old: Option<Arc<str>>, new: Arc<str>) -> Self {
        Self { old, new, pair: None, reader: None }
    }

    /// Two versions whose hashes have been computed already. An external one has nothing to show.
    pub fn of_versions(old: Option<&KnownVersion>, new: &KnownVersion) -> Option<Self> {
        let pair = Pair(old.and_then(|old| old.computed.clone()), new.computed.clone()?);
        let texts = Self::new(
            old.and_then(|old| old.version.content.clone()),
            new.version.content.clone()?,
        );
        Some(Self { pair: Some(pair), ..texts })
    }

    /// Asks for the comparison, or takes it, or takes a finer one.
    pub fn sync(&mut self, comparisons: &mut Comparisons) -> Option<&mut Reader> {
        let hash = |text: &Arc<str>| Sha256::of(text.as_bytes());
        let pair =
            self.pair.get_or_insert_with(|| Pair(self.old.as_ref().map(hash), hash(&self.new)));
        let known = comparisons
            .recent
            .iter()
            .find(|(other, _)| other == pair)
            .map(|(_, made)| made.clone());
        match (known, &mut self.reader) {
            (Some(Some(made)), None) => self.reader = Some(Reader::new(made)),
            (Some(Some(made)), Some(reader)) if !Arc::ptr_eq(reader.comparison(), &made) => {
                reader.refine(made)
            }
            (None, None) => {
                if comparisons.recent.len() == KEPT {
                    comparisons.recent.pop_front();
                }
                comparisons.recent.push_back((pair.clone(), None));
                let (pair, old, new) = (pair.clone(), self.old.clone(), self.new.clone());
                comparisons.requests.push(Effect::Compare { pair, old, new });
            }
            _ => {}
        }
        self.reader.as_mut()
    }
}
