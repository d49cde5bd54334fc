//! Work that is too slow for the thread that draws, and the comparisons that it has made lately.

use std::{
    collections::VecDeque,
    fmt,
    sync::{Arc, OnceLock},
    time::Duration,
};

use crate::{
    diff::{Comparison, Format},
    protocol::Sha256,
};

const KEPT: usize = 8;
/// The first comparison is quick, and a coarse one is then made again with time to spare.
pub const QUICK: Duration = Duration::from_millis(10);
pub const THOROUGH: Duration = Duration::from_secs(5);

/// To be run on any thread, and followed by [`super::Msg::Ran`].
pub struct Job(Box<dyn FnOnce() + Send>);

impl Job {
    pub fn run(self) {
        (self.0)();
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Job")
    }
}

/// What a job will have made.
pub type Later<T> = Arc<OnceLock<T>>;

/// Two texts to compare, each with its hash.
#[derive(Clone)]
pub struct Texts {
    pub format: Format,
    pub old: Option<(Sha256, Arc<str>)>,
    pub new: (Sha256, Arc<str>),
}

impl Texts {
    /// The same for the same two texts, and short enough to store.
    pub fn identity(&self) -> String {
        let old = self.old.as_ref().map_or("", |(hash, _)| hash.as_str());
        Sha256::of(format!("{old} {} {:?}", self.new.0, self.format)).to_string()
    }
}

#[derive(Default)]
pub struct Background {
    pub jobs: Vec<Job>,
    /// By the identity of their texts: the quick comparison, and then any thorough one.
    recent: VecDeque<(String, Vec<Later<Arc<Comparison>>>)>,
}

impl Background {
    /// Work whose result has been dropped is not begun.
    pub fn start<T: Send + Sync + 'static>(
        &mut self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Later<T> {
        let later = Later::default();
        let wanted = Arc::downgrade(&later);
        self.jobs.push(Job(Box::new(move || _ = wanted.upgrade().map(|it| it.set(work())))));
        later
    }

    /// The finest comparison that there is so far. Asking sets the next one going.
    pub fn comparison(&mut self, texts: &Texts) -> Option<Arc<Comparison>> {
        let identity = texts.identity();
        let known = self.recent.iter().position(|(other, _)| *other == identity);
        let mut tries =
            known.and_then(|at| self.recent.remove(at)).map(|(_, tries)| tries).unwrap_or_default();
        let budget = match &tries[..] {
            [] => Some(QUICK),
            [quick] if quick.get().is_some_and(|it| it.is_coarse()) => Some(THOROUGH),
            _ => None,
        };
        if let Some(budget) = budget {
            let Texts { format, old, new } = texts.clone();
            tries.push(self.start(move || {
                Arc::new(Comparison::of(format, old.map(|it| it.1), new.1, budget))
            }));
        }
        let finest = tries.iter().rev().find_map(|made| made.get()).cloned();
        self.recent.push_front((identity, tries));
        self.recent.truncate(KEPT);
        finest
    }
}
