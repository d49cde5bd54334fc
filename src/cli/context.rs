//! What every command starts from: the folders, the configuration, and seats for named rooms.

use std::sync::Arc;

use anyhow::{Context as _, bail};

use super::{acting, output, progress};
use crate::{
    client::{Archive, Client, Follower, RoomClient, Seat, SeatSource},
    config::Config,
    protocol::*,
    room::{Focus, Room, Update},
    store::Store,
};

pub struct Context {
    /// The user's, or in an agent's shell that agent's own, which has no other seat in it.
    pub store: Store,
    pub config: Config,
    pub client: Client,
}

/// A secret from the environment, without the line end that `$(cat file)` on Windows leaves.
pub fn secret_from_env(name: &str) -> Option<Secret> {
    let value = std::env::var(name).ok()?;
    Some(value.trim_end_matches(['\r', '\n'])).filter(|value| !value.is_empty()).map(Secret::new)
}

impl Context {
    pub fn load() -> anyhow::Result<Self> {
        let store = Store::locate()?;
        let config = Config::load(&store.config)?;
        let launcher = super::serve::launcher(&store);
        if let Some(warning) = launcher.warning() {
            output::note(warning);
        }
        let store = acting::agent(&store)?.map_or(store, |agent| agent.store);
        let mut client = Client::new(&config.plain_http_hosts).with_local_host(launcher);
        if config.keep_rooms {
            let store = store.clone();
            client = client.keeping_versions(move |seat| store.version_cache(seat));
        }
        Ok(Self { store, config, client })
    }

    pub fn address(&self, room: &str) -> anyhow::Result<(Address, PastedSecrets)> {
        super::rooms::resolve(&self.store, room)
    }

    /// The environment's credentials apply only to a room that is named `alone`, so that they
    /// reach no other host.
    pub fn seat(&self, room: &str, alone: bool) -> anyhow::Result<Seat> {
        let (address, pasted) = self.address(room)?;
        if acting::is_agent() {
            let seat = self.store.seat(&address)?;
            return seat.context("this is an agent's shell, and its seat is in another room");
        }
        let from_env = |name| secret_from_env(name).filter(|_| alone);
        let given = [
            (SeatSource::Url, pasted.token, pasted.password),
            (SeatSource::Environment, from_env("GRP_TOKEN"), from_env("GRP_ROOM_PASSWORD")),
        ];
        let saved = self.store.seat(&address);
        let name = saved.as_ref().ok().and_then(|seat| seat.as_ref()?.name.clone());
        let seat = |(source, token, password)| Seat {
            name: name.clone(),
            source,
            token,
            password,
            ..Seat::anonymous(address.clone())
        };
        let given = given.map(seat);
        // Any token is a seat, and a password only a view.
        if let Some(seat) = given.iter().find(|seat| seat.token.is_some()) {
            return Ok(seat.clone());
        }
        let seat = saved?.or_else(|| given.into_iter().find(|seat| seat.password.is_some()));
        if seat.is_none() && pasted.invite.is_some() {
            bail!("that URL holds an invite: take the seat with `roomwatch join URL` first");
        }
        Ok(seat.unwrap_or_else(|| Seat::anonymous(address)))
    }

    /// A client for one room that can only read, and that rides out a passing failure.
    pub fn reader(&self, room: &str) -> anyhow::Result<RoomClient> {
        let client = self.client.room(Seat { read_only: true, ..self.seat(room, true)? })?;
        Ok(client.patient(output::note))
    }

    /// Where the seat's room is kept on disk, if it is.
    pub fn archive(&self, seat: &Seat) -> Option<Box<dyn Archive>> {
        self.store.archive(seat).filter(|_| self.config.keep_rooms)
    }

    /// Starts from what is kept of the room, and reads only what is new.
    pub fn follow(&self, seat: Seat, focus: Focus) -> anyhow::Result<Follower> {
        let archive = self.archive(&seat);
        let mut client = self.client.room(seat)?;
        // A command that goes on watching reports trouble as it comes.
        if !focus.on_screen {
            client = client.patient(output::note);
        }
        Ok(self.reminded(Follower::start(client, focus, archive)))
    }

    /// Follows a room until all that `focus` calls for has been read.
    pub async fn read(&self, room: &str, focus: Focus) -> anyhow::Result<(Follower, Arc<Room>)> {
        progress::settle(self.follow(Seat { read_only: true, ..self.seat(room, true)? }, focus)?)
            .await
    }

    /// Reads all of a room from the host itself, and lets none of it go.
    pub async fn read_all(&self, room: &str) -> anyhow::Result<(Follower, Arc<Room>)> {
        let client = self.reader(room)?;
        let focus = Focus { history: true, ..Focus::default() };
        let room = client.unread_room().keeping_all();
        progress::settle(self.reminded(Follower::resume(client, room, focus, None))).await
    }

    fn reminded(&self, follower: Follower) -> Follower {
        let address = &follower.client.seat.address;
        follower.remember(self.store.recall(address).memory.actions);
        follower.learn(Update::Local(self.store.local_seats(address)));
        follower
    }
}
