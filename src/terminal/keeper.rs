//! The store's drafts and marks, on a thread of its own, so that typing never waits.

use std::{collections::BTreeMap, path::PathBuf, sync::mpsc, thread::JoinHandle, time::SystemTime};

use tokio::sync::{mpsc::UnboundedSender, oneshot};

use super::News;
use crate::{
    app::Msg,
    protocol::Address,
    store::{Draft, Keep, Store, Unsent},
};

enum Job {
    Keep(Address, Keep),
    Recall(Address, usize, u64),
    /// Dropped once all that came before it has been tried.
    Flush(#[expect(dead_code, reason = "its end is the signal")] oneshot::Sender<()>),
}

pub struct Keeper {
    queue: mpsc::Sender<Job>,
    thread: Option<JoinHandle<Vec<Draft>>>,
}

struct Work {
    store: Store,
    news: UnboundedSender<News>,
    /// What is not on disk yet, oldest first, with only the last state of each file.
    waiting: Vec<(PathBuf, Address, Keep)>,
    /// The last error of each file, so that it is told once.
    errors: BTreeMap<PathBuf, String>,
    started: SystemTime,
    /// When each room's progress was last looked at.
    looked: BTreeMap<Address, SystemTime>,
    /// What each room was last told is on disk, and after how many edits.
    recalled: BTreeMap<usize, (u64, Unsent)>,
}

impl Keeper {
    /// Without a store there is no thread, and nothing is meant to be kept.
    pub(super) fn start(store: Option<Store>, news: UnboundedSender<News>) -> Self {
        let (queue, jobs) = mpsc::channel();
        let work = |store| Work {
            store,
            news,
            waiting: Vec::new(),
            errors: BTreeMap::new(),
            started: SystemTime::now(),
            looked: BTreeMap::new(),
            recalled: BTreeMap::new(),
        };
        Self { queue, thread: store.map(work).map(|work| std::thread::spawn(|| work.run(jobs))) }
    }

    pub fn keep(&self, address: Address, keep: Keep) {
        _ = self.queue.send(Job::Keep(address, keep));
    }

    pub fn recall(&self, address: Address, room: usize, edits: u64) {
        _ = self.queue.send(Job::Recall(address, room, edits));
    }

    /// Ends once everything handed over so far is on disk, or cannot be put there.
    pub fn flushed(&self) -> impl Future<Output = ()> + use<> {
        let (done, wait) = oneshot::channel();
        _ = self.queue.send(Job::Flush(done));
        async { _ = wait.await }
    }

    /// Waits for the last of it, and returns the drafts that could not be saved.
    pub fn finish(self) -> Vec<Draft> {
        drop(self.queue);
        self.thread.and_then(|thread| thread.join().ok()).unwrap_or_default()
    }
}

impl Work {
    fn run(mut self, jobs: mpsc::Receiver<Job>) -> Vec<Draft> {
        while let Ok(first) = jobs.recv() {
            let mut afterwards = Vec::new();
            for job in [first].into_iter().chain(jobs.try_iter()) {
                let Job::Keep(address, keep) = job else {
                    afterwards.push(job);
                    continue;
                };
                let path = self.store.path_of(&address, &keep);
                self.waiting.retain(|(other, ..)| *other != path);
                self.waiting.push((path, address, keep));
            }
            self.save();
            // While something is unsaved, the disk is not the truth.
            let is_saved = self.waiting.is_empty();
            for job in afterwards.into_iter().filter(|_| is_saved) {
                // A room that has just been forgotten must not seem to have had its drafts sent.
                if let Job::Recall(address, room, edits) = job
                    && self.store.has_folder_for(&address)
                {
                    self.look_for_progress(&address, room);
                    let unsent = self.store.unsent(&address, &mut Vec::new());
                    let found = (edits, unsent.clone());
                    // Each message costs a frame, and this is asked every second.
                    if self.recalled.insert(room, found.clone()) != Some(found) {
                        _ = self.news.send(News::App(Msg::Recalled { room, edits, unsent }));
                    }
                }
            }
        }
        self.save();
        let draft = |(_, _, keep)| if let Keep::Draft(draft) = keep { Some(draft) } else { None };
        self.waiting.into_iter().filter_map(draft).collect()
    }

    fn look_for_progress(&mut self, address: &Address, room: usize) {
        let last = self.looked.insert(address.clone(), SystemTime::now());
        let progress = self.store.progress_since(address, last.unwrap_or(self.started));
        if !progress.is_empty() {
            _ = self.news.send(News::App(Msg::Progressed(room, progress)));
        }
    }

    fn save(&mut self) {
        self.waiting.retain(|(path, address, keep)| {
            let Err(error) = self.store.keep(address, keep) else {
                self.errors.remove(path);
                return false;
            };
            let error = format!("Not saved: {error:#}");
            if self.errors.insert(path.clone(), error.clone()).is_none() {
                _ = self.news.send(News::App(Msg::Trouble(error)));
            }
            true
        });
    }
}
