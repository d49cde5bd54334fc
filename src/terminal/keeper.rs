//! Writes drafts and reading marks to disk on a thread of its own, so that typing never waits.

use std::{collections::BTreeMap, sync::mpsc, thread::JoinHandle};

use tokio::sync::mpsc::UnboundedSender;

use super::News;
use crate::{
    app::Msg,
    protocol::Address,
    store::{Keep, Store},
};

pub struct Keeper {
    queue: mpsc::Sender<(Address, Keep)>,
    thread: Option<JoinHandle<()>>,
}

impl Keeper {
    pub(super) fn start(store: Option<Store>, news: UnboundedSender<News>) -> Self {
        let (queue, queued) = mpsc::channel::<(Address, Keep)>();
        let work = move |store: Store| {
            while let Ok(first) = queued.recv() {
                // Of several states of one file, only the last is worth writing.
                let batch = [first].into_iter().chain(queued.try_iter());
                let latest: BTreeMap<_, _> =
                    batch.map(|it| (store.path_of(&it.0, &it.1), it)).collect();
                for (address, keep) in latest.into_values() {
                    if let Err(error) = store.keep(&address, keep) {
                        news.send(News::App(Msg::Trouble(format!("Not saved: {error:#}")))).ok();
                    }
                }
            }
        };
        Self { queue, thread: store.map(|store| std::thread::spawn(move || work(store))) }
    }

    pub fn keep(&self, address: Address, keep: Keep) {
        // Without a store there is no thread, and nothing is meant to be kept.
        self.queue.send((address, keep)).ok();
    }

    /// Returns once everything has been written.
    pub fn finish(self) {
        drop(self.queue);
        self.thread.map(JoinHandle::join);
    }
}
