//! One room under the host's rules, with no network, disk or clock: for simulations.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{
    lock,
    rules::{
        Charter, Credentials, Ended, FindBody, Founding, OpenCall, Protocol, Query, Refusal, Room,
        Ruling, TurnLeases, Wait, WriteCall, operation, typed,
    },
};
use crate::protocol::{receipt::Signer, *};

type Bodies = Arc<Mutex<HashMap<(String, usize), Arc<str>>>>;

pub struct Offline {
    room: Room,
    now: Timestamp,
    bodies: Bodies,
    secrets_made: u64,
}

/// A long poll that is open.
pub struct LongPoll {
    caller: Credentials,
    wait: Wait,
    logged: Option<OpenCall>,
}

/// For a room that no host serves.
pub(super) fn charter(bodies: Box<FindBody>) -> Charter {
    Charter {
        origin: "http://127.0.0.1".into(),
        public_url: None,
        protocol: Protocol::Coordination,
        signer: Signer::from_seed(&[0; 32]),
        message_caps: true,
        turns: TurnLeases::default(),
        bodies,
    }
}

fn bearer(token: Option<&Secret>) -> Credentials {
    Credentials { token: token.cloned(), ..Credentials::default() }
}

fn told<T>(ruling: Ruling<T>) -> Result<T, Box<WireError>> {
    ruling.map_err(|Refusal { error, .. }| error)
}

impl Offline {
    /// The room that this body of `POST /api/rooms` makes, and its creator's token.
    pub fn found(body: Value, now: Timestamp) -> Result<(Self, Secret), Box<WireError>> {
        let bodies = Bodies::default();
        let stored = bodies.clone();
        let charter =
            charter(Box::new(move |_, kind, at| lock(&stored).get(&(kind.into(), at)).cloned()));
        let slug = "offline".into();
        let salt = String::new();
        let entropy = Secret::new("creator");
        let given = Founding { slug, now, salt, entropy, password_hash: None };
        let (room, answer) = told(Room::found(charter.into(), told(typed(body))?, given))?;
        let token = Secret::new(answer["creator_token"].as_str().unwrap_or_default());
        Ok((Self { room, now, bodies, secrets_made: 0 }, token))
    }

    pub fn advance(&mut self, now: Timestamp) {
        self.now = now;
        self.room.advance(now);
    }

    fn logged<T>(
        &mut self,
        (caller, kind): (&Credentials, CallKind),
        act: impl FnOnce(&mut Room) -> Ruling<T>,
    ) -> Result<T, Box<WireError>> {
        let open = self.room.begin_call(caller, kind, self.now);
        let answer = act(&mut self.room);
        if let Some(open) = open {
            self.room.end_call(open, (&answer).into(), self.now);
        }
        let rows = self.room.drain_unsaved().into_iter();
        lock(&self.bodies)
            .extend(rows.filter_map(|it| Some(((it.kind.into(), it.position), it.body?))));
        told(answer)
    }

    /// `query` holds the query string's parameters.
    pub fn read(
        &mut self,
        token: &Secret,
        path: &[&str],
        query: Value,
    ) -> Result<Value, Box<WireError>> {
        let caller = bearer(Some(token));
        let query = told(typed::<Query>(query))?;
        self.logged((&caller, operation("GET", path)), |room| room.read(&caller, path, &query))
    }

    /// Gives the answer as JSON text.
    pub fn write(
        &mut self,
        token: Option<&Secret>,
        write: &Write,
        fence: Fence,
    ) -> Result<String, Box<WireError>> {
        let (method, path) = write.route();
        let body = write.body().to_string();
        let path: Vec<_> = path.iter().map(String::as_str).collect();
        self.secrets_made += 1;
        let call = WriteCall {
            method,
            path: &path,
            body: body.as_bytes(),
            credentials: bearer(token),
            fence,
            retry_key: None,
            entropy: Secret::new(self.secrets_made.to_string()),
        };
        let kind = operation(call.method.as_str(), &path);
        self.logged((&call.credentials, kind), |room| room.write(&call))
    }

    /// Begins `next-action?for=activity`.
    pub fn listen(&mut self, token: &Secret, since: Seq) -> LongPoll {
        let query = typed(json!({ "for": "activity", "since_seq": since })).unwrap_or_default();
        let caller = bearer(Some(token));
        let logged = self.room.begin_call(&caller, CallKind::Wait, self.now);
        LongPoll { wait: self.room.begin_wait(&query), caller, logged }
    }

    /// Whether it has been answered. With `time_is_up`, it is.
    pub fn is_woken(&mut self, poll: &mut LongPoll, time_is_up: bool) -> bool {
        let answer = self.room.wake(&poll.caller, &mut poll.wait, time_is_up);
        let woken = !matches!(answer, Ok(None));
        if let Some(open) = poll.logged.take_if(|_| woken) {
            self.room.end_call(open, (&answer).into(), self.now);
        }
        woken
    }

    pub fn hang_up(&mut self, poll: LongPoll) {
        if let Some(open) = poll.logged {
            self.room.end_call(open, Ended::HungUp, self.now);
        }
    }
}
