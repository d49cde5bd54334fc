//! Every room of a running host, and the one way into each: `Host::visit`.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    sync::{Arc, Mutex},
};

use http::StatusCode;
use jiff::SignedDuration;
use serde_json::{Value, json};
use tokio::sync::{Semaphore, watch};

use super::{
    Clock, Issuer, Options,
    bodies::Bodies,
    call::Call,
    database::{Change, Database, records, slugs},
    lock,
    outside::Throttle,
    rules::{Charter, Credentials, Founding, NewRoom, Refusal, Room, Ruling, parse},
    secrets,
    writer::{Ticket, Writer},
};
use crate::protocol::{Sha256, receipt::Signer};

const HOUSEKEEPING: SignedDuration = SignedDuration::from_mins(10);
/// How many creations can be repeated under their `Idempotency-Key`.
const CREATIONS: usize = 1024;

pub struct Host {
    pub charter: Arc<Charter>,
    pub clock: Clock,
    pub writer: Writer,
    pub issuers: Vec<Issuer>,
    pub logs_calls: bool,
    pub reseated: Option<super::Reseated>,
    /// The places for long polls, and for streams.
    pub polls: Arc<Semaphore>,
    pub streams: Arc<Semaphore>,
    pub throttle: Throttle,
    pub stopping: watch::Sender<bool>,
    rooms: Mutex<Registry>,
    /// The rooms whose records could not be read. Those are left as they are.
    set_aside: HashSet<String>,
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
    /// Rung on every change but a message, which most who wait have no use for.
    pub business_bell: watch::Sender<()>,
}

impl Slot {
    /// For what is no part of the room's state, and so is not saved with it and rings no bell.
    pub fn aside<T>(&self, act: impl FnOnce(&mut Room) -> T) -> Option<T> {
        lock(&self.state).0.as_mut().map(act)
    }

    fn new(slug: String, room: Room, ticket: Ticket) -> (String, Arc<Self>) {
        let state = Mutex::new((Some(room), ticket));
        let (bell, business_bell) = Default::default();
        (slug.clone(), Arc::new(Self { slug, state, bell, business_bell }))
    }
}

impl Host {
    pub fn open(options: Options, database: Database, origin: String) -> anyhow::Result<Self> {
        let reader = database.reader()?;
        let bodies = Arc::new(Bodies::new(database.reader()?));
        let stored = bodies.clone();
        let charter = Arc::new(Charter {
            origin,
            public_url: options.sharing.map(|sharing| sharing.public_url),
            protocol: options.protocol,
            signer: Signer::from_seed(&database.signing_seed()?),
            message_caps: options.message_caps,
            turns: options.turns,
            bodies: Box::new(move |room, kind, position| stored.fetch(room, kind, position)),
        });
        let mut by_slug = HashMap::new();
        let mut set_aside = HashSet::new();
        for slug in slugs(&reader)? {
            let records = records(&reader, &slug).map_err(anyhow::Error::from);
            match records.and_then(|records| Room::restore(charter.clone(), &slug, &records)) {
                Ok(room) => by_slug.extend([Slot::new(slug, room, Ticket::default())]),
                Err(error) => {
                    tracing::error!(
                        "room {slug} is set aside, and the others are served: {error:#}; \
                         its records are left as they are"
                    );
                    set_aside.insert(slug);
                }
            }
        }
        tracing::info!(rooms = by_slug.len(), set_aside = set_aside.len(), "started");
        let chosen_slugs = options.slugs.into();
        let creations = VecDeque::new();
        Ok(Self {
            charter,
            clock: options.clock,
            writer: Writer::start(database, bodies)?,
            issuers: options.issuers,
            logs_calls: options.logs_calls,
            reseated: options.reseated,
            polls: Semaphore::new(options.capacity.polls()).into(),
            streams: Semaphore::new(options.capacity.streams()).into(),
            set_aside,
            throttle: Throttle::default(),
            stopping: watch::Sender::default(),
            rooms: Mutex::new(Registry { by_slug, chosen_slugs, creations }),
        })
    }

    pub fn slot(&self, slug: &str) -> Ruling<Arc<Slot>> {
        if self.set_aside.contains(slug) {
            let message = "this room's stored records are damaged, so the host has set it aside";
            return Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "room.set_aside", message)
                .hint("the host's log names the damage; its operator can bring the room back from a backup"));
        }
        lock(&self.rooms).by_slug.get(slug).cloned().ok_or_else(|| Refusal::not_found("room"))
    }

    /// Runs `act` on the room as it is now. The result, even of a read, is held back until all that
    /// it could reflect is on disk, so nobody is ever told of something that a crash would undo.
    pub async fn visit<T>(
        &self,
        slot: &Slot,
        act: impl FnOnce(&mut Room) -> Ruling<T>,
    ) -> Ruling<T> {
        let (result, ticket) = self.enter(slot, act);
        self.saved(ticket).await?;
        result
    }

    /// `visit`, for a caller who tells nobody of the result before the ticket is saved.
    pub fn enter<T>(
        &self,
        slot: &Slot,
        act: impl FnOnce(&mut Room) -> Ruling<T>,
    ) -> (Ruling<T>, Ticket) {
        let mut state = lock(&slot.state);
        let (Some(room), ticket) = &mut *state else {
            return (Err(Refusal::not_found("room")), Ticket::default());
        };
        let before = room.last_seq();
        room.advance(self.clock.now());
        let result = act(room);
        let records = room.drain_unsaved();
        if records.is_empty() {
            return (result, *ticket);
        }
        *ticket = self.writer.submit(Change::Save(slot.slug.clone(), records));
        let ticket = *ticket;
        let only_talk = room.has_only_talked_since(before);
        drop(state);
        slot.bell.send_replace(());
        if !only_talk {
            slot.business_bell.send_replace(());
        }
        (result, ticket)
    }

    fn slots(&self) -> Vec<Arc<Slot>> {
        lock(&self.rooms).by_slug.values().cloned().collect()
    }

    /// No answer waits for this.
    pub fn save_calls(&self, all: bool) {
        for slot in self.slots() {
            slot.aside(|room| {
                let rows = Some(room.drain_unsaved_calls(all)).filter(|rows| !rows.is_empty());
                rows.map(|rows| self.writer.submit(Change::Save(slot.slug.clone(), rows)))
            });
        }
    }

    /// Even in rooms that nobody calls, deadlines pass and old answers are dropped.
    pub async fn keep_house(self: Arc<Self>) {
        loop {
            let next = self.clock.now().checked_add(HOUSEKEEPING).ok();
            for slot in self.slots() {
                _ = self.enter(&slot, |room| {
                    let forget = |last| self.writer.submit(Change::Forget(slot.slug.clone(), last));
                    Ok(room.forget_the_old().map(forget))
                });
            }
            tokio::select! {
                () = self.stopped() => return,
                () = self.clock.sleep_until(next) => {}
            }
        }
    }

    /// The rooms in which a token or a mandate has a seat, newest first.
    pub async fn rooms_of(&self, call: &Call) -> Ruling {
        call.source.require_local("list rooms")?;
        let token = call.presented.token.clone();
        let mandate = self.mandate(&call.presented).await?;
        if token.is_none() && mandate.is_none() {
            return Err(Refusal::unauthorized("auth.required", "this needs a token or a mandate"));
        }
        let credentials = Credentials { token, mandate, ..Credentials::default() };
        let mut rooms = Vec::new();
        for slot in self.slots() {
            rooms.extend(self.visit(&slot, |room| room.listing(&credentials)).await);
        }
        rooms.sort_by_key(|(created_at, _)| std::cmp::Reverse(*created_at));
        Ok(json!({ "rooms": rooms.into_iter().map(|(_, room)| room).collect::<Value>() }))
    }

    pub async fn saved(&self, ticket: Ticket) -> Ruling<()> {
        self.writer
            .saved(ticket)
            .await
            .map_err(|why| Refusal::internal(format!("cannot save: {why}")))
    }

    pub async fn create(&self, call: &Call) -> Ruling {
        call.source.require_local("make a room")?;
        let mut new: NewRoom = parse(&call.body)?;
        new.mandate = self.mandate(&call.presented).await?;
        let creator = new.mandate.as_ref().map(|mandate| mandate.identity()).unwrap_or_default();
        let key = call.retry_key.as_ref().map(|key| Sha256::of(format!("{creator} {key}")));
        let password_hash = match new.password.clone() {
            Some(password) => Some(
                secrets::hash_password(password)
                    .await
                    .ok_or_else(|| Refusal::internal("cannot hash a password"))?,
            ),
            None => None,
        };
        let (answer, ticket) = self.register(new, password_hash, key, Sha256::of(&call.body))?;
        self.saved(ticket).await?;
        Ok(answer)
    }

    fn register(
        &self,
        new: NewRoom,
        password_hash: Option<String>,
        key: Option<Sha256>,
        request: Sha256,
    ) -> Ruling<(Value, Ticket)> {
        let mut rooms = lock(&self.rooms);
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
        tracing::info!(room = %slug, "created");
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
        slot.business_bell.send_replace(());
        self.saved(ticket).await?;
        Ok(answer)
    }

    pub async fn stopped(&self) {
        _ = self.stopping.subscribe().wait_for(|stopping| *stopping).await;
    }
}
