//! A proxy in front of a host under test, which notes every request and breaks some on demand.

use std::{
    io,
    sync::{Arc, Mutex},
};

use http::HeaderMap;
use roomwatch::protocol::header;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    sync::watch,
    task::JoinSet,
};

#[derive(Clone, Debug)]
pub struct Seen {
    /// The method and the whole target, such as "POST /api/rooms/x/discuss".
    pub line: String,
    pub headers: HeaderMap,
    pub body: Value,
}

impl Seen {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn key(&self) -> &str {
        self.header(header::IDEMPOTENCY_KEY).expect("every write has a key")
    }

    /// `pattern` is a method and any part of the target. The method "WRITE" is any but GET, and
    /// leaves out presence, which follows from typing.
    fn is(&self, pattern: &str) -> bool {
        let (method, part) = pattern.split_once(' ').unwrap_or((pattern, ""));
        let is_write = !self.line.starts_with("GET") && !self.line.ends_with("/composing");
        (self.line.starts_with(method) || (method == "WRITE" && is_write))
            && self.line.contains(part)
    }
}

#[derive(Clone)]
pub enum Fault {
    /// Closes the connection, and the host hears nothing.
    DropBefore,
    /// Closes the connection once the host has answered.
    DropAfter,
    /// Answers in the host's place with a status line, any headers, and a body.
    Answer(String, String),
    /// Sends these bytes in the host's place, and then keeps the socket open.
    Stall(String),
    Endless,
    /// Keeps the request from the host until the gate opens.
    Hold(watch::Receiver<bool>),
    Rewrite(Arc<dyn Fn(&mut Value) + Send + Sync>),
    Header(&'static str, &'static str),
    /// Passes a body on a byte at a time, with CRLF for each line break.
    Trickle,
    /// Closes a stream halfway through its first event.
    Cut,
    /// Passes a body on in this many pieces, with this long before each.
    Slow(usize, std::time::Duration),
}

impl Fault {
    pub fn refusal(status: u16, code: &str) -> Self {
        let error = json!({ "error": { "code": code, "message": "No", "hint": "a hint" } });
        Self::Answer(format!("{status} Refused"), error.to_string())
    }

    pub fn ok(body: impl ToString) -> Self {
        Self::Answer("200 OK".into(), body.to_string())
    }

    pub fn rewrite(change: impl Fn(&mut Value) + Send + Sync + 'static) -> Self {
        Self::Rewrite(Arc::new(change))
    }

    pub fn silence() -> Self {
        Self::Stall(String::new())
    }

    /// An event stream that says only this.
    pub fn stream(said: &str) -> Self {
        Self::Stall(format!("HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n{said}"))
    }
}

struct Rule {
    pattern: String,
    fault: Fault,
    once: bool,
}

#[derive(Default)]
struct State {
    host: String,
    rules: Vec<Rule>,
    seen: Vec<Seen>,
    /// The bytes of the bodies passed on, before any compression.
    bytes: usize,
    plain: bool,
}

pub struct Proxy {
    pub origin: String,
    state: Arc<Mutex<State>>,
    _serving: JoinSet<()>,
}

/// A way for one fault to put another in its place.
pub struct Rules(std::sync::Weak<Mutex<State>>);

impl Rules {
    pub fn replace(&self, pattern: &str, fault: Fault) {
        let rule = Rule { pattern: pattern.into(), fault, once: false };
        self.0.upgrade().unwrap().lock().unwrap().rules = vec![rule];
    }
}

impl Proxy {
    pub fn rules(&self) -> Rules {
        Rules(Arc::downgrade(&self.state))
    }

    pub async fn before(host: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State { host: host.into(), ..State::default() }));
        let shared = state.clone();
        let mut serving = JoinSet::new();
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        serving.spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((socket, _)) = listener.accept().await {
                connections.spawn(serve(socket, shared.clone(), http.clone()));
            }
        });
        Self { origin, state, _serving: serving }
    }

    pub fn move_to(&self, host: &str) {
        self.state.lock().unwrap().host = host.into();
    }

    pub fn once(&self, pattern: &str, fault: Fault) {
        self.state.lock().unwrap().rules.push(Rule { pattern: pattern.into(), fault, once: true });
    }

    pub fn always(&self, pattern: &str, fault: Fault) {
        self.state.lock().unwrap().rules.push(Rule { pattern: pattern.into(), fault, once: false });
    }

    /// Holds back what matches until `true` is sent.
    pub fn hold(&self, pattern: &str) -> watch::Sender<bool> {
        let (gate, waiting) = watch::channel(false);
        self.always(pattern, Fault::Hold(waiting));
        gate
    }

    /// From now on the host seems to give only what is published.
    pub fn hide_extensions(&self) {
        self.state.lock().unwrap().plain = true;
    }

    /// The bytes of the answers since the last call.
    pub fn take_bytes(&self) -> usize {
        std::mem::take(&mut self.state.lock().unwrap().bytes)
    }

    pub fn heal(&self) {
        self.state.lock().unwrap().rules.clear();
    }

    pub fn seen(&self, pattern: &str) -> Vec<Seen> {
        self.state.lock().unwrap().seen.iter().filter(|seen| seen.is(pattern)).cloned().collect()
    }

    pub fn writes(&self) -> Vec<Seen> {
        self.seen("WRITE")
    }
}

async fn read_request(socket: &mut BufReader<TcpStream>) -> io::Result<(Seen, Vec<u8>)> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        if socket.read_line(&mut head).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let fields = head.lines().skip(1).filter_map(|line| line.split_once(": "));
    let headers = fields.map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
    let line = head.split(" HTTP/").next().unwrap().to_owned();
    let mut seen = Seen { line, headers: headers.collect(), body: Value::Null };
    let mut body = vec![0; seen.header("content-length").map_or(0, |it| it.parse().unwrap())];
    socket.read_exact(&mut body).await?;
    seen.body = serde_json::from_slice(&body).unwrap_or_default();
    Ok((seen, body))
}

/// One request to a connection, so that closing it ends the answer.
async fn serve(
    socket: TcpStream,
    state: Arc<Mutex<State>>,
    http: reqwest::Client,
) -> anyhow::Result<()> {
    socket.set_nodelay(true)?;
    let mut socket = BufReader::new(socket);
    let (seen, body) = read_request(&mut socket).await?;
    let (host, mut fault) = {
        let State { host, rules, seen: all, .. } = &mut *state.lock().unwrap();
        all.push(seen.clone());
        let at = rules.iter().position(|rule| seen.is(&rule.pattern));
        let take = |at: usize| {
            if rules[at].once { rules.remove(at).fault } else { rules[at].fault.clone() }
        };
        (host.clone(), at.map(take))
    };
    match &mut fault {
        Some(Fault::DropBefore) => return Ok(()),
        Some(Fault::Answer(head, body)) => {
            let answer = format!("HTTP/1.1 {head}\r\nconnection: close\r\n\r\n{body}");
            return Ok(socket.write_all(answer.as_bytes()).await?);
        }
        Some(Fault::Stall(said)) => {
            socket.write_all(said.as_bytes()).await?;
            return Ok(socket.read_to_end(&mut Vec::new()).await.map(drop)?);
        }
        Some(Fault::Endless) => {
            socket.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
            let spaces = vec![b' '; 1 << 20];
            loop {
                socket.write_all(&spaces).await?;
            }
        }
        Some(Fault::Hold(gate)) => drop(gate.wait_for(|open| *open).await?),
        _ => {}
    }
    let (method, target) = seen.line.split_once(' ').unwrap();
    anyhow::ensure!(target.starts_with('/'), "only the host under test is ever called");
    let mut headers = seen.headers;
    headers.remove("host");
    let request = http.request(method.parse()?, format!("{host}{target}")).headers(headers);
    relay(request.body(body).send().await?, fault, socket.into_inner(), &state).await
}

async fn relay(
    mut answer: reqwest::Response,
    fault: Option<Fault>,
    mut socket: TcpStream,
    state: &Mutex<State>,
) -> anyhow::Result<()> {
    let mut headers = answer.headers().clone();
    match fault {
        Some(Fault::DropAfter) => return Ok(()),
        Some(Fault::Header(name, value)) => drop(headers.insert(name, value.parse()?)),
        _ => {}
    }
    let mut head = format!("HTTP/1.1 {}\r\nconnection: close\r\n", answer.status());
    for (name, value) in &headers {
        if !["content-length", "transfer-encoding", "connection"].contains(&name.as_str()) {
            head += &format!("{name}: {}\r\n", value.to_str()?);
        }
    }
    socket.write_all(format!("{head}\r\n").as_bytes()).await?;
    let streams = head.contains("text/event-stream");
    let plain = state.lock().unwrap().plain;
    if !streams && (plain || matches!(fault, Some(Fault::Rewrite(_) | Fault::Slow(..)))) {
        let mut body = serde_json::from_slice(&answer.bytes().await?)?;
        if plain {
            drop_extensions(&mut body);
        }
        if let Some(Fault::Rewrite(change)) = &fault {
            change(&mut body);
        }
        let body = body.to_string();
        state.lock().unwrap().bytes += body.len();
        let Some(Fault::Slow(pieces, pause)) = fault else {
            return Ok(socket.write_all(body.as_bytes()).await?);
        };
        for piece in body.as_bytes().chunks(body.len().div_ceil(pieces)) {
            tokio::time::sleep(pause).await;
            socket.write_all(piece).await?;
        }
        return Ok(());
    }
    while let Some(chunk) = answer.chunk().await? {
        state.lock().unwrap().bytes += chunk.len();
        match fault {
            Some(Fault::Cut) if chunk.contains(&b'{') => {
                return Ok(socket.write_all(&chunk[..chunk.len() / 2]).await?);
            }
            Some(Fault::Trickle) => {
                for byte in std::str::from_utf8(&chunk)?.replace('\n', "\r\n").bytes() {
                    socket.write_all(&[byte]).await?;
                    tokio::task::yield_now().await;
                }
            }
            _ => socket.write_all(&chunk).await?,
        }
    }
    Ok(())
}

fn drop_extensions(value: &mut Value) {
    if let Some(members) = value.as_object_mut() {
        members.retain(|name, _| !name.starts_with("roomwatch_"));
        members.values_mut().for_each(drop_extensions);
    }
}
