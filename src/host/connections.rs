//! The socket: choosing its port, accepting connections, and closing those that do nothing.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, ensure};
use axum::Router;
use hyper::{
    server::conn::http1,
    service::{Service, service_fn},
};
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

/// Is added to each request.
#[derive(Clone, Copy)]
pub struct Peer {
    pub address: IpAddr,
    pub socket: Socket,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Socket {
    Local,
    Shared,
}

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

/// Never on the local socket's own port, where a proxy's callers could not be told from local ones.
pub fn listen_outside(address: SocketAddr, local: SocketAddr) -> anyhow::Result<TcpListener> {
    let covers_it = address.ip().is_unspecified() || address.ip() == local.ip();
    ensure!(
        !covers_it || address.port() != local.port(),
        "--listen needs a port of its own, such as {}: {local} is for this machine, which may \
         do more than others",
        SocketAddr::new(address.ip(), local.port().wrapping_add(1))
    );
    bind_to(address).with_context(|| format!("cannot listen on {address}"))
}

fn bind(port: u16) -> std::io::Result<TcpListener> {
    bind_to((Ipv4Addr::LOCALHOST, port).into())
}

fn bind_to(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Windows this would let another program take the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(4096)
}

/// Ends once the host is stopping and the requests under way have been answered.
pub async fn serve(
    local: TcpListener,
    shared: Option<TcpListener>,
    router: Router,
    host: Arc<Host>,
    capacity: Capacity,
) {
    let Some(shared) = shared else {
        return accept(local, Socket::Local, router, host, capacity).await;
    };
    // Each has places of its own, so that strangers cannot crowd this machine out.
    let outside = Capacity { connections: capacity.connections / 8, ..capacity };
    let inside = Capacity { connections: capacity.connections - outside.connections, ..capacity };
    tokio::join!(
        accept(local, Socket::Local, router.clone(), host.clone(), inside),
        accept(shared, Socket::Shared, router, host, outside),
    );
}

async fn accept(
    listener: TcpListener,
    socket: Socket,
    router: Router,
    host: Arc<Host>,
    capacity: Capacity,
) {
    let mut open = JoinSet::new();
    let crowded = watch::Sender::new(());
    loop {
        let has_room = open.len() < capacity.connections;
        if !has_room {
            crowded.send_replace(());
        }
        tokio::select! {
            () = host.stopped() => break,
            Some(_) = open.join_next() => {}
            accepted = listener.accept(), if has_room => match accepted {
                Ok((stream, from)) => {
                    let peer = Peer { address: from.ip(), socket };
                    let crowded = crowded.subscribe();
                    open.spawn(converse(stream, peer, router.clone(), host.clone(), capacity.idle, crowded));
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
    peer: Peer,
    router: Router,
    host: Arc<Host>,
    idle: Duration,
    mut crowded: watch::Receiver<()>,
) {
    _ = stream.set_nodelay(true);
    let routes = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: http::Request<hyper::body::Incoming>| {
        request.extensions_mut().insert(peer);
        routes.call(request)
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(idle)
        .serve_connection(TokioIo::new(stream), service);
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
