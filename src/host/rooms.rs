//! Every room of a running host, and the one way into each: `Host::visit`.

use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, Mutex},
};

use anyhow::Context;
use http::StatusCode;
use serde_json::Value;
use tokio::sync::{Semaphore, watch};

use super::{
    Clock, Options,
    database::{Change, Database},
    lock,
    rules::{Charter, Credentials, Founding, NewRoom, Refusal, Room, Ruling, parse},
    secrets,
    writer::{Ticket, Writer},
};
use crate::protocol::{Sha256, receipt::Signer};

/// How many streams and long polls can be open at once.
const LISTENERS: usize = 256;
/// How many creations can be repeated under their `Idempotency-Key`.
const CREATIONS: usize = 1024;

pub struct Host {
    pub charter: Arc<Charter>,
    pub clock: Clock,
    pub writer: Writer,
    pub listeners: Arc<Semaphore>,
    pub stopping: watch::Sender<bool>,
    rooms: Mutex<Registry>,
}

struct Registry {
    by_slug: HashMap<String, Arc<Slot>>,
    chosen_slugs: VecDeque<String>,
    /// Only in memory, because each answer holds a token.
    creations: VecDeque<Creation>,
}

struct Creation {
    key: Sha256,
    request: Sha256,
    answer: Value,
    ticket: Ticket,
}

pub struct Slot {
    slug: String,
    /// The room, unless it has been deleted, and its last change.
    state: Mutex<(Option<Room>, Ticket)>,
    /// Rung on every change.
    pub bell: watch::Sender<()>,
}

impl Slot {
    fn new(slug: String, room: Room, ticket: Ticket) -> (String, Arc<Self>) {
        let state = Mutex::new((Some(room), ticket));
        (slug.clone(), Arc::new(Self { slug, state, bell: watch::Sender::default() }))
    }
}

fn internal(message: impl Into<String>) -> Refusal {
    Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, "internal.error", message)
}

impl Host {
    pub fn open(options: Options, database: Database, origin: String) -> anyhow::Result<Self> {
        let charter = Arc::new(Charter {
            origin,
            protocol: options.protocol,
            signer: Signer::from_seed(&database.signing_seed()?),
            message_caps: options.message_caps,
            turns: options.turns,
        });
        let restore = |(slug, records): (String, Vec<_>)| {
            let room = Room::restore(charter.clone(), &records);
            let room =
                room.with_context(|| format!("cannot read room {slug} from the database"))?;
            Ok(Slot::new(slug, room, Ticket::default()))
        };
        let by_slug = database.rooms()?.into_iter().map(restore).collect::<anyhow::Result<_>>()?;
        let (chosen_slugs, creations) = (options.slugs.into(), VecDeque::new());
        Ok(Self {
            charter,
            clock: options.clock,
            writer: Writer::start(database)?,
            listeners: Arc::new(Semaphore::new(LISTENERS)),
            stopping: watch::Sender::default(),
            rooms: Mutex::new(Registry { by_slug, chosen_slugs, creations }),
        })
    }

    pub fn slot(&self, slug: &str) -> Ruling<Arc<Slot>> {
        lock(&self.rooms).by_slug.get(slug).cloned().ok_or_else(|| Refusal::not_found("room"))
    }

    /// Runs `act` on the room as it is now. The result, even of a read, is held back until all that
    /// it could reflect is on disk, so nobody is ever told of something that a crash would undo.
    pub async fn visit<T>(
        &self,
        slot: &Slot,
        act: impl FnOnce(&mut Room) -> Ruling<T>,
    ) -> Ruling<T> {
        let (result, ticket) = {
            let (room, ticket) = &mut *lock(&slot.state);
            let room = room.as_mut().ok_or_else(|| Refusal::not_found("room"))?;
            room.advance(self.clock.now());
            let result = act(room);
            let records = room.drain_unsaved();
            if !records.is_empty() {
                *ticket = self.writer.submit(Change::Save(slot.slug.clone(), records));
                slot.bell.send_replace(());
            }
            (result, *ticket)
        };
        self.saved(ticket).await?;
        result
    }

    pub async fn saved(&self, ticket: Ticket) -> Ruling<()> {
        self.writer.saved(ticket).await.map_err(|why| internal(format!("cannot save: {why}")))
    }

    pub async fn create(&self, body: &[u8], retry_key: Option<&str>) -> Ruling {
        let new: NewRoom = parse(body)?;
        let password_hash = match new.password.clone() {
            Some(password) => Some(
                secrets::hash_password(password)
                    .await
                    .ok_or_else(|| internal("cannot hash a password"))?,
            ),
            None => None,
        };
        let (answer, ticket) = self.register(new, password_hash, retry_key, Sha256::of(body))?;
        self.saved(ticket).await?;
        Ok(answer)
    }

    fn register(
        &self,
        new: NewRoom,
        password_hash: Option<String>,
        retry_key: Option<&str>,
        request: Sha256,
    ) -> Ruling<(Value, Ticket)> {
        let mut rooms = lock(&self.rooms);
        let key = retry_key.map(Sha256::of);
        if let Some(first) = rooms.creations.iter().find(|first| Some(&first.key) == key.as_ref()) {
            let same = first.request == request;
            return same
                .then(|| (first.answer.clone(), first.ticket))
                .ok_or_else(Refusal::key_reused);
        }
        let chosen =
            rooms.chosen_slugs.pop_front().filter(|slug| !rooms.by_slug.contains_key(slug));
        let slug = chosen.unwrap_or_else(secrets::slug);
        let given = Founding {
            slug: slug.clone(),
            now: self.clock.now(),
            salt: secrets::entropy().expose().into(),
            entropy: secrets::entropy(),
            password_hash,
        };
        let (mut room, answer) = Room::found(self.charter.clone(), new, given)?;
        let ticket = self.writer.submit(Change::Save(slug.clone(), room.drain_unsaved()));
        rooms.by_slug.extend([Slot::new(slug, room, ticket)]);
        if let Some(key) = key {
            rooms.creations.truncate(CREATIONS - 1);
            rooms.creations.push_front(Creation { key, request, answer: answer.clone(), ticket });
        }
        Ok((answer, ticket))
    }

    pub async fn delete(
        &self,
        slot: &Slot,
        caller: &Credentials,
        confirmation: Option<&str>,
    ) -> Ruling {
        let answer = self.visit(slot, |room| room.allow_deletion(caller, confirmation)).await?;
        lock(&slot.state).0 = None;
        let ticket = self.writer.submit(Change::Delete(slot.slug.clone()));
        lock(&self.rooms).by_slug.remove(&slot.slug);
        slot.bell.send_replace(());
        self.saved(ticket).await?;
        Ok(answer)
    }

    pub async fn stopped(&self) {
        _ = self.stopping.subscribe().wait_for(|stopping| *stopping).await;
    }
}
