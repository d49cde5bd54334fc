//! Work that is too slow for the thread that draws, and the comparisons that it has made lately.

use std::{
    collections::VecDeque,
    fmt,
    sync::{Arc, OnceLock},
    time::Duration,
};

use crate::{
    change::Text,
    diff::{Comparison, Format, Pair},
    store::TextsId,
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

/// Two texts to compare, or one to read alone.
#[derive(Clone)]
pub struct Texts {
    pub id: TextsId,
    pub format: Format,
    pub old: Option<Text>,
    pub new: Text,
}

impl Texts {
    pub fn compare(&self, is_exact: bool, budget: Duration) -> Comparison {
        if let Some(old) = self.old.as_ref().filter(|_| !self.new.is_whole()) {
            let parts = Pair { old: old.parts(), new: self.new.parts() };
            if parts.old.len() == parts.new.len() {
                let pairs =
                    parts.old.into_iter().zip(parts.new).map(|(old, new)| Pair { old, new });
                return Comparison::in_parts(&pairs.collect::<Vec<_>>(), budget);
            }
        }
        let format = if is_exact || !self.new.is_whole() { Format::Exact } else { self.format };
        let old = self.old.as_ref().map(|old| old.content.clone());
        Comparison::of(format, old, self.new.content.clone(), budget)
    }
}

#[derive(Default)]
pub struct Background {
    pub jobs: Vec<Job>,
    after_the_frame: Vec<Job>,
    recent: VecDeque<Recent>,
}

struct Recent {
    texts: TextsId,
    is_exact: bool,
    /// The quick comparison, and then any thorough one.
    tries: Vec<Later<Arc<Comparison>>>,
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

    /// For heavy work that the next frame does not need, and would have to share the processor with.
    pub fn start_after_the_frame<T: Send + Sync + 'static>(
        &mut self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Later<T> {
        let later = self.start(work);
        self.after_the_frame.extend(self.jobs.pop());
        later
    }

    pub fn note_frame(&mut self) {
        self.jobs.append(&mut self.after_the_frame);
    }

    /// The finest comparison that there is so far. Asking sets the next one going.
    pub fn comparison(&mut self, texts: &Texts, is_exact: bool) -> Option<Arc<Comparison>> {
        let known =
            self.recent.iter().position(|it| it.texts == texts.id && it.is_exact == is_exact);
        let known = known.and_then(|at| self.recent.remove(at));
        let mut tries = known.map(|known| known.tries).unwrap_or_default();
        let compare = |budget| {
            let texts = texts.clone();
            move || Arc::new(texts.compare(is_exact, budget))
        };
        match &tries[..] {
            [] => tries.push(self.start(compare(QUICK))),
            [quick] if quick.get().is_some_and(|it| it.is_coarse()) => {
                tries.push(self.start_after_the_frame(compare(THOROUGH)));
            }
            _ => {}
        }
        let finest = tries.iter().rev().find_map(|made| made.get()).cloned();
        self.recent.push_front(Recent { texts: texts.id.clone(), is_exact, tries });
        self.recent.truncate(KEPT);
        finest
    }
}
