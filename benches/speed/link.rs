//! A loopback relay to the host that delays bytes, and counts the reads and the bytes that come back.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use anyhow::Result;
use roomwatch::{client::RoomClient, protocol::Origin};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{
        TcpListener, TcpStream,
        tcp::{OwnedReadHalf, OwnedWriteHalf},
    },
    sync::mpsc,
    time::Instant,
};

use crate::rooms::Served;

pub struct Link {
    port: u16,
    out: Arc<Counts>,
    back: Arc<Counts>,
}

#[derive(Default)]
struct Counts {
    reads: AtomicUsize,
    bytes: AtomicUsize,
}

impl Link {
    /// Connecting costs nothing; every byte takes half of `round_trip`.
    pub async fn to(host: &Served, round_trip: Duration) -> Result<Self> {
        Self::to_origin(&host.origin, round_trip).await
    }

    pub async fn to_origin(origin: &Origin, round_trip: Duration) -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let link =
            Self { port: listener.local_addr()?.port(), out: Arc::default(), back: Arc::default() };
        let target = origin.authority().to_owned();
        let out = link.out.clone();
        let back = link.back.clone();
        tokio::spawn(async move {
            while let (Ok((near, _)), Ok(far)) =
                (listener.accept().await, TcpStream::connect(&target).await)
            {
                _ = (near.set_nodelay(true), far.set_nodelay(true));
                let (near_in, near_out) = near.into_split();
                let (far_in, far_out) = far.into_split();
                tokio::spawn(relay(near_in, far_out, round_trip / 2, out.clone()));
                tokio::spawn(relay(far_in, near_out, round_trip / 2, back.clone()));
            }
        });
        Ok(link)
    }

    pub fn url(&self, room: &RoomClient) -> String {
        format!("http://127.0.0.1:{}/r/{}", self.port, room.seat.address.slug)
    }

    /// The reads since the last call.
    pub fn take_reads(&self) -> usize {
        self.out.reads.swap(0, Ordering::Relaxed)
    }

    /// The kilobytes that have come back since the last call, once none has for a second.
    pub async fn take_kilobytes(&self) -> f64 {
        let mut all = 0;
        loop {
            tokio::time::sleep(Duration::from_secs(1)).await;
            match self.back.bytes.swap(0, Ordering::Relaxed) {
                0 => return all as f64 / 1e3,
                more => all += more,
            }
        }
    }
}

async fn relay(
    mut from: OwnedReadHalf,
    mut to: OwnedWriteHalf,
    delay: Duration,
    counts: Arc<Counts>,
) {
    let (sender, mut queue) = mpsc::unbounded_channel::<(Instant, Vec<u8>)>();
    tokio::spawn(async move {
        while let Some((due, bytes)) = queue.recv().await {
            if due > Instant::now() {
                tokio::time::sleep_until(due).await;
            }
            if to.write_all(&bytes).await.is_err() {
                break;
            }
        }
    });
    let mut buffer = vec![0; 1 << 16];
    while let Ok(count @ 1..) = from.read(&mut buffer).await {
        counts.bytes.fetch_add(count, Ordering::Relaxed);
        counts.reads.fetch_add(usize::from(buffer.starts_with(b"GET ")), Ordering::Relaxed);
        _ = sender.send((Instant::now() + delay, buffer[..count].to_vec()));
    }
}
