//! The embedded host: a GRP server for `roomwatch serve`, the demo and the tests.
//!
//! `rules` decides everything, with no I/O. `http` turns REST and MCP requests into a `call`, `rooms`
//! lets one call at a time into a room, and `writer` and `database` put each change on disk before its
//! answer. `folder` and `launcher` start and stop it from another process.

mod backup;
mod bodies;
mod call;
mod call_log;
mod clock;
mod connections;
mod database;
mod files;
mod folder;
mod http;
mod issuers;
mod launcher;
mod migration;
mod offline;
mod outside;
mod restore;
mod rooms;
mod rules;
mod secrets;
mod stamp;
mod waiting;
mod writer;

use std::{
    net::SocketAddr,
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use tokio::{net::TcpListener, task::JoinHandle};

pub use self::{
    backup::{Backup, Damaged, back_up},
    clock::Clock,
    connections::Capacity,
    database::FILE as DATABASE_FILE,
    files::{create_folder, open_private},
    folder::{Control, Folder, Occupant},
    issuers::Issuer,
    launcher::{Launcher, USUAL_PORT, port_from_env},
    offline::{LongPoll, Offline},
    outside::Sharing,
    restore::{Restored, restore},
    rules::{Protocol, TurnLeases},
};
use self::{database::Database, rooms::Host};

/// How long `Running::stop` waits for a client that is in mid-request.
const GRACE: Duration = Duration::from_secs(2);

/// Is given each invite that is made for a seat's new process. The demo's agents have no other
/// way to be handed one.
pub type Reseated = tokio::sync::broadcast::Sender<crate::protocol::Secret>;

#[derive(Clone, Debug)]
pub struct Options {
    /// Where the database is. With none, it is in memory.
    pub data: Option<PathBuf>,
    /// 0 takes the port that the data was last served on, or else any that is free.
    pub port: u16,
    /// With none, only this machine can reach it.
    pub sharing: Option<Sharing>,
    pub protocol: Protocol,
    /// Whether rooms enforce their caps on the number of messages.
    pub message_caps: bool,
    pub turns: TurnLeases,
    pub clock: Clock,
    pub capacity: Capacity,
    /// Whose mandates are accepted, besides those of a `did:key`.
    pub issuers: Vec<Issuer>,
    /// Slugs for the first rooms that are created, in order. Later ones get random slugs.
    pub slugs: Vec<String>,
    /// Off only to measure what it costs.
    pub logs_calls: bool,
    pub reseated: Option<Reseated>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            data: None,
            port: 0,
            sharing: None,
            protocol: Protocol::default(),
            message_caps: true,
            turns: TurnLeases::default(),
            clock: Clock::default(),
            capacity: Capacity::default(),
            issuers: Vec::new(),
            slugs: Vec::new(),
            logs_calls: true,
            reseated: None,
        }
    }
}

/// A host that is serving. Dropping it stops it.
pub struct Running {
    host: Arc<Host>,
    server: JoinHandle<()>,
    port: u16,
    shared_at: Option<SocketAddr>,
}

pub async fn start(options: Options) -> anyhow::Result<Running> {
    let database = Database::open(options.data.as_deref())?;
    let local = connections::listen(options.port, &database)?;
    let address = local.local_addr()?;
    let shared = options.sharing.as_ref().map(|it| connections::listen_outside(it.listen, address));
    let shared = shared.transpose()?;
    let shared_at = shared.as_ref().map(TcpListener::local_addr).transpose()?;
    let capacity = options.capacity;
    let host = Arc::new(Host::open(options, database, format!("http://{address}"))?);
    tokio::spawn(host.clone().keep_house());
    tokio::spawn(host.clone().keep_saving_calls());
    let router = http::router(host.clone());
    let server = tokio::spawn(connections::serve(local, shared, router, host.clone(), capacity));
    Ok(Running { host, server, port: address.port(), shared_at })
}

impl Running {
    /// `http://127.0.0.1:PORT`.
    pub fn origin(&self) -> String {
        self.host.charter.origin.clone()
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// Where it listens for other machines.
    pub fn shared_at(&self) -> Option<SocketAddr> {
        self.shared_at
    }

    pub fn clock(&self) -> &Clock {
        &self.host.clock
    }

    /// Ends only if the database cannot be written, after which the host answers nothing.
    pub async fn failure(&self) -> anyhow::Error {
        let why = self.host.writer.failure().await;
        tracing::error!(why, "stopping");
        anyhow::anyhow!("cannot save to the database: {why}")
    }

    /// Lets the requests under way finish first. Afterwards the port and the database are free.
    pub async fn stop(mut self) {
        self.host.stopping.send_replace(true);
        _ = tokio::time::timeout(GRACE, &mut self.server).await;
        self.server.abort();
        tracing::info!("stopped");
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.host.stopping.send_replace(true);
        self.host.save_calls(true);
        self.host.writer.close();
    }
}

/// A panic in one request does not shut everyone else out.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
