//! Rooms as they are after some weeks: long messages, much finished work, and many at once.

mod commands;
mod every_tool;
mod many;
mod once;
mod recording;
mod shapes;
mod talk;
mod work;

use std::{
    process::Command,
    time::{Duration, Instant},
};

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
    for section in [
        "needs", "fifty", "talk", "filter", "crowd", "reviewed", "open", "rounds", "day", "once",
        "commands", "answers",
    ] {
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
                "once" => once::measure(host).await?,
                "commands" => commands::measure(host).await?,
                "answers" => every_tool::measure(host).await?,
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
        Self::behind(Link::to(host, round_trip).await?)
    }

    fn behind(link: Link) -> Result<Self> {
        let home = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        let data = Store::in_folder(home.path()).data;
        std::fs::create_dir_all(&data)?;
        std::fs::create_dir_all(home.path().join(".local/share"))?;
        std::os::unix::fs::symlink(data, home.path().join(".local/share/roomwatch"))?;
        Ok(Self { home, link })
    }

    async fn seated(host: &Served, room: &RoomClient) -> Result<Self> {
        let machine = Self::new(host, Duration::ZERO).await?;
        machine.save(room).map(|()| machine)
    }

    fn save(&self, room: &RoomClient) -> Result<()> {
        self.save_behind(&self.link, room)
    }

    fn save_behind(&self, link: &Link, room: &RoomClient) -> Result<()> {
        let (address, _) = Address::parse(&link.url(room))?;
        Store::in_folder(self.home.path()).save_seat(&Seat { address, ..(*room.seat).clone() })
    }

    fn app(&self, arguments: &[String]) -> Watcher {
        Watcher::at_home(self.home.path(), arguments, "", WIDE)
    }

    fn open(&self, room: &RoomClient) -> Watcher {
        self.app(&[self.link.url(room)])
    }

    fn run(&self, verb: &str, room: &RoomClient) -> Result<()> {
        self.time(&[verb, &self.link.url(room)]).map(drop)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command.env_clear().env("HOME", self.home.path()).args(arguments);
        command
    }

    /// The seconds that a command takes, and its reads.
    fn time(&self, arguments: &[&str]) -> Result<(f64, usize)> {
        self.link.take_reads();
        let started = Instant::now();
        let ran = self.command(arguments).output()?;
        anyhow::ensure!(matches!(ran.status.code(), Some(0 | 1)), "{arguments:?}: {ran:?}");
        Ok((started.elapsed().as_secs_f64(), self.link.take_reads()))
    }
}
