//! A loopback relay to the host that delays bytes and counts reads.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use anyhow::Result;
use roomwatch::client::RoomClient;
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
    reads: Arc<AtomicUsize>,
}

impl Link {
    /// Connecting costs nothing; every byte takes half of `round_trip`.
    pub async fn to(host: &Served, round_trip: Duration) -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let link = Self { port: listener.local_addr()?.port(), reads: Arc::default() };
        let (target, reads) = (host.origin.authority().to_owned(), link.reads.clone());
        tokio::spawn(async move {
            while let (Ok((near, _)), Ok(far)) =
                (listener.accept().await, TcpStream::connect(&target).await)
            {
                _ = (near.set_nodelay(true), far.set_nodelay(true));
                let ((near_in, near_out), (far_in, far_out)) =
                    (near.into_split(), far.into_split());
                tokio::spawn(relay(near_in, far_out, round_trip / 2, reads.clone()));
                tokio::spawn(relay(far_in, near_out, round_trip / 2, Arc::default()));
            }
        });
        Ok(link)
    }

    pub fn url(&self, room: &RoomClient) -> String {
        format!("http://127.0.0.1:{}/r/{}", self.port, room.seat.address.slug)
    }

    /// The reads since the last call.
    pub fn take_reads(&self) -> usize {
        self.reads.swap(0, Ordering::Relaxed)
    }
}

async fn relay(
    mut from: OwnedReadHalf,
    mut to: OwnedWriteHalf,
    delay: Duration,
    reads: Arc<AtomicUsize>,
) {
    let (sender, mut queue) = mpsc::unbounded_channel::<(Instant, Vec<u8>)>();
    tokio::spawn(async move {
        while let Some((due, bytes)) = queue.recv().await {
            tokio::time::sleep_until(due).await;
            if to.write_all(&bytes).await.is_err() {
                break;
            }
        }
    });
    let mut buffer = vec![0; 1 << 16];
    while let Ok(count @ 1..) = from.read(&mut buffer).await {
        reads.fetch_add(usize::from(buffer.starts_with(b"GET ")), Ordering::Relaxed);
        _ = sender.send((Instant::now() + delay, buffer[..count].to_vec()));
    }
}
