//! Rooms as they are after some weeks: long messages, much finished work, and many at once.

mod many;
mod recording;
mod shapes;
mod talk;
mod work;

use std::{process::Command, time::Duration};

use anyhow::Result;
use roomwatch::{
    client::{RoomClient, Seat},
    protocol::Address,
    store::Store,
};
use tempfile::TempDir;

use crate::{
    link::Link,
    rooms::{BINARY, Served},
    watcher::{WIDE, Watcher},
};

/// Each has a host of its own, which nothing else has filled.
pub async fn measure(wanted: impl Fn(&str) -> bool) -> Result<()> {
    for section in
        ["needs", "fifty", "talk", "filter", "crowd", "reviewed", "open", "rounds", "day"]
    {
        if wanted(section) {
            let host = &Served::start()?;
            match section {
                "needs" => many::needs(host).await?,
                "fifty" => many::quiet(host).await?,
                "talk" => talk::bytes(host).await?,
                "filter" => talk::filter(host).await?,
                "crowd" => talk::crowd(host).await?,
                "reviewed" => work::reviewed(host).await?,
                "open" => work::open(host).await?,
                "rounds" => work::rounds_and_decisions(host).await?,
                _ => recording::day(host).await?,
            }
        }
    }
    Ok(())
}

/// A user's machine, whose seats reach the host through a link.
struct Machine {
    home: TempDir,
    link: Link,
}

impl Machine {
    async fn new(host: &Served, round_trip: Duration) -> Result<Self> {
        let home = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        Ok(Self { home, link: Link::to(host, round_trip).await? })
    }

    async fn seated(host: &Served, room: &RoomClient) -> Result<Self> {
        let machine = Self::new(host, Duration::ZERO).await?;
        machine.save(room).map(|()| machine)
    }

    fn save(&self, room: &RoomClient) -> Result<()> {
        let (mut store, (address, _)) =
            (Store::in_folder(self.home.path()), Address::parse(&self.link.url(room))?);
        store.data = self.home.path().join(".local/share/roomwatch");
        store.save_seat(&Seat { address, ..(*room.seat).clone() })
    }

    fn app(&self, arguments: &[String]) -> Watcher {
        Watcher::at_home(self.home.path(), arguments, "", WIDE)
    }

    fn open(&self, room: &RoomClient) -> Watcher {
        self.app(&[self.link.url(room)])
    }

    fn run(&self, verb: &str, room: &RoomClient) -> Result<()> {
        let mut command = Command::new(BINARY);
        let ran = command
            .env_clear()
            .env("HOME", self.home.path())
            .arg(verb)
            .arg(self.link.url(room))
            .output()?;
        anyhow::ensure!(matches!(ran.status.code(), Some(0 | 1)), "{ran:?}");
        Ok(())
    }
}
