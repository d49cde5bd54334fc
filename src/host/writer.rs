//! Group commit: one thread saves whatever has queued up, so that many writes share one disk sync.

use std::{
    sync::{Arc, Mutex, mpsc},
    thread,
    time::Duration,
};

use tokio::sync::watch;

use super::{
    bodies::Bodies,
    database::{Change, Database},
    lock,
};

/// After this long with nothing to save, the file is made whole without its log.
const LULL: Duration = Duration::from_secs(2);

/// A change's place in the order of saving.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub struct Ticket(usize);

pub struct Writer {
    queue: Mutex<(Ticket, Option<mpsc::Sender<Change>>)>,
    /// The last change that is on disk, or why no more will be.
    saved: watch::Receiver<Result<Ticket, String>>,
    thread: Mutex<Option<thread::JoinHandle<()>>>,
    bodies: Arc<Bodies>,
}

impl Writer {
    pub fn start(mut database: Database, bodies: Arc<Bodies>) -> std::io::Result<Self> {
        let (queue, changes) = mpsc::channel();
        let (report, saved) = watch::channel(Ok(Ticket::default()));
        let held = bodies.clone();
        let thread = thread::Builder::new().name("host-writer".into()).spawn(move || {
            let mut count = 0;
            let next = |database: &mut Database| {
                changes.recv_timeout(LULL).or_else(|_| {
                    // If this fails, the log still holds everything.
                    _ = database.fold_log();
                    changes.recv()
                })
            };
            while let Ok(first) = next(&mut database) {
                let batch: Vec<_> = std::iter::once(first).chain(changes.try_iter()).collect();
                count += batch.len();
                let result = database.commit(&batch).map_err(|error| error.to_string());
                // The rooms in memory are now ahead of the disk, so nothing more may be answered.
                let failed = result.is_err();
                report.send_modify(|saved| *saved = result.map(|()| Ticket(count)));
                if failed {
                    break;
                }
                held.release(&batch);
            }
        })?;
        let queue = Mutex::new((Ticket::default(), Some(queue)));
        Ok(Self { queue, saved, thread: Mutex::new(Some(thread)), bodies })
    }

    pub fn submit(&self, change: Change) -> Ticket {
        self.bodies.hold(&change);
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
        self.bodies.close();
        lock(&self.queue).1 = None;
        _ = lock(&self.thread).take().map(thread::JoinHandle::join);
    }
}
