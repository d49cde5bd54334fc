//! A bare HTTP caller for a host under test.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex},
    time::Duration,
};

use roomwatch::{
    host::{self, Options, Protocol, Running},
    protocol::*,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::contract::{CONTRACT, Exchange};

#[derive(Clone)]
pub struct Caller {
    http: reqwest::Client,
    pub origin: String,
    legacy: bool,
    /// What a relative path is below.
    pub room: String,
    headers: http::HeaderMap,
    pub id: ParticipantId,
    pub token: String,
    /// The operations that have passed the schemas.
    pub checked: Arc<Mutex<BTreeSet<String>>>,
    host: Option<Arc<Running>>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: http::HeaderMap,
    pub body: Value,
}

impl Reply {
    #[track_caller]
    pub fn ok(self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        self.body
    }

    #[track_caller]
    pub fn refused(mut self, status: u16, code: &str) -> Value {
        assert_eq!(
            (self.status, &self.body["error"]["code"]),
            (status, &json!(code)),
            "{}",
            self.body
        );
        self.body["error"].take()
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no string"))
}

/// One field of each item of a list.
pub fn each(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

pub async fn site(options: Options) -> Caller {
    let protocol = options.protocol;
    let running = host::start(options).await.unwrap();
    let caller = Caller::of(&running.origin(), protocol);
    Caller { host: Some(Arc::new(running)), ..caller }
}

/// A new host with one room: its creator, and `dev` and `ci`, who have joined.
pub async fn room(config: Value) -> [Caller; 3] {
    let site = site(Options::default()).await;
    let creator = site.create(json!({ "about": "A test", "config": config })).await;
    let dev = creator.join("dev").await;
    let ci = creator.join("ci").await;
    [creator, dev, ci]
}

impl Caller {
    pub fn of(origin: &str, protocol: Protocol) -> Self {
        let caller = Self {
            http: reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap(),
            origin: origin.into(),
            legacy: protocol == Protocol::Legacy,
            room: String::new(),
            headers: http::HeaderMap::new(),
            id: ParticipantId::new(""),
            token: String::new(),
            checked: Arc::default(),
            host: None,
        };
        if caller.legacy { caller } else { caller.with(header::ACCEPT_PROTOCOL, ACCEPTED) }
    }

    pub fn with(&self, name: &'static str, value: &str) -> Self {
        let mut caller = self.clone();
        caller.headers.insert(name, value.parse().unwrap());
        caller
    }

    pub fn without(&self, name: &str) -> Self {
        let mut caller = self.clone();
        caller.headers.remove(name);
        caller
    }

    /// After a restart, whose port may be the same: the old connections are dead.
    pub fn reconnect(&mut self, origin: &str) {
        (self.http, self.origin) = (Self::of(origin, Protocol::default()).http, origin.into());
    }

    pub fn stranger(&self) -> Self {
        self.without("authorization")
    }

    pub fn slug(&self) -> &str {
        self.room.rsplit('/').next().unwrap()
    }

    pub fn url(&self) -> String {
        format!("{}/r/{}", self.origin, self.slug())
    }

    pub fn now(&self) -> jiff::Timestamp {
        self.host.as_ref().map_or_else(jiff::Timestamp::now, |host| host.clock().now())
    }

    pub fn pass(&self, seconds: u64) {
        self.host.as_ref().unwrap().clock().advance(Duration::from_secs(seconds));
    }

    /// `route` is a method and a path, which is below the room unless it begins with a slash.
    pub fn request(&self, route: &str) -> reqwest::RequestBuilder {
        let (method, path) = route.split_once(' ').unwrap_or((route, ""));
        let url = match path.chars().next() {
            Some('/') => format!("{}{path}", self.origin),
            None | Some('?') => format!("{}{}{path}", self.origin, self.room),
            Some(_) => format!("{}{}/{path}", self.origin, self.room),
        };
        self.http.request(method.parse().unwrap(), url).headers(self.headers.clone())
    }

    /// A null body is none.
    pub async fn try_call(&self, route: &str, body: Value) -> reqwest::Result<Reply> {
        let sent = Some(&body).filter(|body| !body.is_null());
        let request = self.request(route).body(sent.map(Value::to_string).unwrap_or_default());
        let request = request.build()?;
        let method = request.method().clone();
        let url = request.url().clone();
        let response = self.http.execute(request).await?;
        let status = response.status().as_u16();
        let headers = response.headers().clone();
        let received = &serde_json::from_slice(&response.bytes().await?).unwrap();
        let legacy = self.legacy;
        let method = method.as_str();
        let path = url.path();
        let exchange = Exchange { legacy, method, path, sent, status, received };
        let operation = CONTRACT.as_ref().and_then(|contract| contract.check(&exchange));
        self.checked.lock().unwrap().extend(operation);
        Ok(Reply { status, headers, body: received.clone() })
    }

    pub async fn call(&self, route: &str, body: Value) -> Reply {
        self.try_call(route, body).await.unwrap()
    }

    pub async fn get(&self, path: &str) -> Value {
        self.call(&format!("GET {path}"), Value::Null).await.ok()
    }

    pub async fn read<T: DeserializeOwned>(&self, path: &str) -> T {
        serde_json::from_str(&self.get(path).await.to_string()).unwrap()
    }

    pub async fn post(&self, path: &str, body: Value) -> Value {
        self.call(&format!("POST {path}"), body).await.ok()
    }

    /// The caller with the seat that the answer to a create or a join grants.
    pub fn seated(&self, answer: &Value) -> Self {
        let token = answer.get("creator_token").unwrap_or(&answer["participant_token"]);
        let mut caller = self.with("authorization", &format!("Bearer {}", text(token)));
        (caller.id, caller.token) =
            (ParticipantId::new(text(&answer["participant_id"])), text(token).into());
        if let Some(slug) = answer["slug"].as_str() {
            caller.room = format!("/api/rooms/{slug}");
        }
        caller
    }

    pub async fn create(&self, body: Value) -> Self {
        self.seated(&self.stranger().post("/api/rooms", body).await)
    }

    pub async fn join(&self, name: &str) -> Self {
        self.join_with(json!({ "display_name": name })).await
    }

    pub async fn join_with(&self, body: Value) -> Self {
        self.seated(&self.stranger().post("join", body).await)
    }

    pub async fn invite(&self, label: &str, role: &str) -> Self {
        let invite = self.post("invites", json!({ "label": label, "role": role })).await;
        self.join_with(json!({ "invite": invite["invite_token"] })).await
    }

    /// The caller with the fences of a read made now.
    pub async fn caught_up(&self) -> Self {
        let read = self.get("").await;
        let caller = self.with(header::EXPECTED_REVISION, text(&read["state_revision"]));
        match read["speaking_turn"]["observation"].as_str() {
            Some(observation) => caller.with(header::OBSERVATION, observation),
            None => caller,
        }
    }

    /// Sends one of the client's writes as the client would, with a fresh fence where it takes one.
    pub async fn send(&self, write: &Write) -> Reply {
        let caller = if write.is_room_fenced() { self.caught_up().await } else { self.clone() };
        let (method, below) = write.route();
        let path = if below.is_empty() { "/api/rooms".into() } else { below.join("/") };
        let caller = caller.with(header::IDEMPOTENCY_KEY, IdempotencyKey::fresh().as_str());
        caller.call(&format!("{method} {path}"), write.body()).await
    }

    /// `send`, for a write that must succeed with an answer that the client accepts.
    pub async fn write(&self, write: Write) -> Answered {
        let answer = self.send(&write).await.ok();
        let answer: Answered = serde_json::from_str(&answer.to_string()).unwrap();
        assert!(answer.answers(&write), "{write:?} was answered with {answer:?}");
        answer
    }

    pub async fn ask(&self, options: &[&str]) -> Value {
        self.post("ask", json!({ "question": "Which?", "options": options })).await["decision"]
            .take()
    }

    pub async fn choose(&self, choice: &str) -> Value {
        self.post("choose", json!({ "choice": choice })).await
    }

    pub async fn say(&self, body: &str) -> Value {
        self.post("discuss", json!({ "body": body })).await
    }

    pub async fn verdict(&self) -> receipt::Verdict {
        let discovery: Discovery = self.read(DISCOVERY_PATH).await;
        receipt::verify(&self.get("outcome").await, self.slug(), &discovery.keys)
    }
}
