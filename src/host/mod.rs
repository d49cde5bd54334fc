//! The embedded host: a GRP server on loopback, for `roomwatch serve`, the demo and the tests.
//!
//! `rules` decides everything, with no I/O. `http` turns requests into calls on it, `rooms` lets one
//! call at a time into a room, and `writer` and `database` put each change on disk before its answer.

mod clock;
mod database;
mod http;
mod rooms;
mod rules;
mod secrets;
mod writer;

use std::{
    net::Ipv4Addr,
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use anyhow::Context;
use axum::serve::ListenerExt;
use tokio::{net::TcpListener, task::JoinHandle};

pub use self::{
    clock::Clock,
    database::FILE as DATABASE_FILE,
    rules::{Protocol, TurnLeases},
};
use self::{database::Database, rooms::Host};

/// How long `Running::stop` waits for a client that is in mid-request.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Clone, Debug)]
pub struct Options {
    /// Where the database is. With none, it is in memory.
    pub data: Option<PathBuf>,
    /// 0 takes any free port.
    pub port: u16,
    pub protocol: Protocol,
    /// Whether rooms enforce their caps on the number of messages.
    pub message_caps: bool,
    pub turns: TurnLeases,
    pub clock: Clock,
    /// Slugs for the first rooms that are created, in order. Later ones get random slugs.
    pub slugs: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            data: None,
            port: 0,
            protocol: Protocol::default(),
            message_caps: true,
            turns: TurnLeases::default(),
            clock: Clock::default(),
            slugs: Vec::new(),
        }
    }
}

/// A host that is serving. Dropping it stops it.
pub struct Running {
    host: Arc<Host>,
    server: JoinHandle<std::io::Result<()>>,
}

pub async fn start(options: Options) -> anyhow::Result<Running> {
    let database = Database::open(options.data.as_deref())?;
    let address = (Ipv4Addr::LOCALHOST, options.port);
    let listener = TcpListener::bind(address).await;
    let listener =
        listener.with_context(|| format!("cannot listen on 127.0.0.1:{}", options.port))?;
    let origin = format!("http://{}", listener.local_addr()?);
    let host = Arc::new(Host::open(options, database, origin)?);

    let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
    let watched = host.clone();
    let server = axum::serve(listener, http::router(host.clone()))
        .with_graceful_shutdown(async move { watched.stopped().await });
    Ok(Running { host, server: tokio::spawn(server.into_future()) })
}

impl Running {
    /// `http://127.0.0.1:PORT`.
    pub fn origin(&self) -> String {
        self.host.charter.origin.clone()
    }

    pub fn clock(&self) -> &Clock {
        &self.host.clock
    }

    /// Ends only if the database cannot be written, after which the host answers nothing.
    pub async fn failure(&self) -> anyhow::Error {
        anyhow::anyhow!("cannot save to the database: {}", self.host.writer.failure().await)
    }

    /// Lets the requests under way finish first. Afterwards the port and the database are free.
    pub async fn stop(mut self) {
        self.host.stopping.send_replace(true);
        _ = tokio::time::timeout(GRACE, &mut self.server).await;
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.host.stopping.send_replace(true);
        self.host.writer.close();
    }
}

/// A panic in one request does not shut everyone else out.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
