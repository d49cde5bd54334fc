//! Group commit: one thread saves whatever has queued up, so that many writes share one disk sync.

use std::{
    sync::{Mutex, mpsc},
    thread,
};

use tokio::sync::watch;

use super::{
    database::{Change, Database},
    lock,
};

/// A change's place in the order of saving.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub struct Ticket(usize);

pub struct Writer {
    queue: Mutex<(Ticket, Option<mpsc::Sender<Change>>)>,
    /// The last change that is on disk, or why no more will be.
    saved: watch::Receiver<Result<Ticket, String>>,
    thread: Mutex<Option<thread::JoinHandle<()>>>,
}

impl Writer {
    pub fn start(mut database: Database) -> std::io::Result<Self> {
        let (queue, changes) = mpsc::channel();
        let (report, saved) = watch::channel(Ok(Ticket::default()));
        let thread = thread::Builder::new().name("host-writer".into()).spawn(move || {
            let mut count = 0;
            while let Ok(first) = changes.recv() {
                let batch: Vec<_> = std::iter::once(first).chain(changes.try_iter()).collect();
                count += batch.len();
                let result = database.commit(&batch).map_err(|error| error.to_string());
                // The rooms in memory are now ahead of the disk, so nothing more may be answered.
                let failed = result.is_err();
                report.send_modify(|saved| *saved = result.map(|()| Ticket(count)));
                if failed {
                    break;
                }
            }
        })?;
        let queue = Mutex::new((Ticket::default(), Some(queue)));
        Ok(Self { queue, saved, thread: Mutex::new(Some(thread)) })
    }

    pub fn submit(&self, change: Change) -> Ticket {
        let (last, queue) = &mut *lock(&self.queue);
        last.0 += 1;
        // If the thread has ended, `saved` tells whoever waits for this ticket.
        _ = queue.as_ref().map(|queue| queue.send(change));
        *last
    }

    pub async fn saved(&self, ticket: Ticket) -> Result<(), String> {
        let mut saved = self.saved.clone();
        let settled =
            saved.wait_for(|saved| saved.as_ref().map_or(true, |last| *last >= ticket)).await;
        settled.map_err(|_| "the host is stopping".to_owned())?.clone().map(drop)
    }

    /// Ends only if saving has stopped, with the reason.
    pub async fn failure(&self) -> String {
        self.saved(Ticket(usize::MAX)).await.err().unwrap_or_default()
    }

    /// Saves what is queued, and lets go of the database.
    pub fn close(&self) {
        lock(&self.queue).1 = None;
        _ = lock(&self.thread).take().map(thread::JoinHandle::join);
    }
}
