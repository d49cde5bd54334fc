//! The socket: choosing its port, accepting connections, and closing those that do nothing.

use std::{net::Ipv4Addr, sync::Arc, time::Duration};

use anyhow::Context;
use axum::Router;
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    net::{TcpListener, TcpSocket, TcpStream},
    sync::watch,
    task::JoinSet,
    time::sleep,
};

use super::{database::Database, rooms::Host};

/// Even in a crowd, a new connection has this long to make its request.
const NEWCOMER: Duration = Duration::from_secs(1);

/// How much a host takes on at once.
#[derive(Clone, Copy, Debug)]
pub struct Capacity {
    pub connections: usize,
    /// How long a connection is kept without a request.
    pub idle: Duration,
}

impl Default for Capacity {
    fn default() -> Self {
        Self { connections: 16_000, idle: Duration::from_secs(30) }
    }
}

impl Capacity {
    pub fn polls(self) -> usize {
        self.connections * 5 / 8
    }

    /// Apart from the polls, so that waiting agents cannot shut a watcher out. The two together
    /// leave room for reads and writes.
    pub fn streams(self) -> usize {
        self.connections / 4
    }
}

/// Port 0 is the one that this data was served on before, since every seat holds it in its URL.
pub fn listen(asked: u16, database: &Database) -> anyhow::Result<TcpListener> {
    let known = database.port()?.filter(|_| asked == 0);
    let listener = match (bind(known.unwrap_or(asked)), known) {
        (Err(error), Some(port)) => {
            tracing::warn!(
                "cannot listen on port {port} again ({error}), so this run takes another; \
                 seats from earlier runs work only once the host is restarted with {port} free"
            );
            return bind(0).context("cannot listen on 127.0.0.1");
        }
        (listener, _) => listener.with_context(|| format!("cannot listen on 127.0.0.1:{asked}"))?,
    };
    let port = listener.local_addr()?.port();
    if database.port()? != Some(port) {
        database.set_port(port)?;
    }
    Ok(listener)
}

fn bind(port: u16) -> std::io::Result<TcpListener> {
    let socket = TcpSocket::new_v4()?;
    // On Windows this would let another program take the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind((Ipv4Addr::LOCALHOST, port).into())?;
    socket.listen(4096)
}

/// Ends once the host is stopping and the requests under way have been answered.
pub async fn serve(listener: TcpListener, router: Router, host: Arc<Host>, capacity: Capacity) {
    let (mut open, crowded) = (JoinSet::new(), watch::Sender::new(()));
    loop {
        let has_room = open.len() < capacity.connections;
        if !has_room {
            crowded.send_replace(());
        }
        tokio::select! {
            () = host.stopped() => break,
            Some(_) = open.join_next() => {}
            accepted = listener.accept(), if has_room => match accepted {
                Ok((stream, _)) => {
                    let (router, host) = (router.clone(), host.clone());
                    open.spawn(converse(stream, router, host, capacity.idle, crowded.subscribe()));
                }
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    crowded.send_replace(());
                    sleep(NEWCOMER / 4).await;
                }
            },
        }
    }
    drop(listener);
    while open.join_next().await.is_some() {}
}

/// When the host is crowded or stopping, the connection ends as soon as it is idle.
async fn converse(
    stream: TcpStream,
    router: Router,
    host: Arc<Host>,
    idle: Duration,
    mut crowded: watch::Receiver<()>,
) {
    _ = stream.set_nodelay(true);
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(idle)
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router));
    let mut connection = std::pin::pin!(connection);
    let crowded = async {
        sleep(NEWCOMER).await;
        crowded.changed().await
    };
    tokio::select! {
        _ = &mut connection => return,
        () = host.stopped() => {}
        _ = crowded => {}
    }
    connection.as_mut().graceful_shutdown();
    _ = connection.await;
}
