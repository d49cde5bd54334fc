//! Following a room over a network that fails: nothing is lost or doubled, and "live" is true.

mod answers;
mod clocks;
mod economy;
mod pacing;
mod pasts;
mod routes;
mod saved;
mod streams;
mod versions;

use std::sync::Arc;

use roomwatch::{
    client::{Client, Follower, Outcome},
    protocol::{Fence, IdempotencyKey, Write},
    room::{Focus, Room},
};
use serde_json::json;

use crate::support::{
    eventually,
    proxy::{Fault, Proxy},
    site::{Caller, room},
    user::{User, seat_of},
};

const LIVE: &str = "● live";
const STREAM: &str = "GET /events/stream";
const DELTA: &str = "GET ?since=";

/// A user whose room has been read with a fault in place, and someone else in that room.
async fn watching(faults: impl IntoIterator<Item = (&'static str, Fault)>) -> (User, Caller) {
    let [me, dev, _] = room(json!({})).await;
    let proxy = Proxy::before(&me.origin).await;
    faults.into_iter().for_each(|(pattern, fault)| proxy.once(pattern, fault));
    (User::behind(proxy, &me).await, dev)
}

fn messages(user: &User) -> Vec<&str> {
    said(&user.room)
}

fn said(room: &Room) -> Vec<&str> {
    room.history.iter().filter_map(|logged| logged.entry.said.as_deref()).collect()
}

fn on_screen() -> Focus {
    Focus { on_screen: true, history: true, ..Focus::default() }
}

fn follow(caller: &Caller, proxy: &Proxy, focus: Focus) -> Follower {
    Follower::start(Client::default().room(seat_of(caller, &proxy.origin)).unwrap(), focus, None)
}

/// The room once it is `ready`, with nothing left to read.
async fn once(follower: &Follower, ready: impl Fn(&Room) -> bool) -> Arc<Room> {
    eventually(|| Some(follower.current()).filter(|room| room.link.settled && ready(room))).await
}

async fn post(follower: &Follower, fence: &Fence) -> Outcome {
    let write = Write::Discuss { body: "Go ahead".into(), stance: None };
    follower.write(&write, fence, &IdempotencyKey::fresh()).await
}

fn logged(user: &User, words: &str) -> bool {
    let calls = user.client.log.calls();
    calls
        .iter()
        .any(|call| format!("{} {:?} {:?}", call.what, call.trouble, call.received).contains(words))
}

/// Two equal messages and a third arrive, each once and in order.
async fn hears_everything(user: &mut User, from: &Caller) {
    let before = messages(user).len();
    for body in ["Twice", "Twice", "日本語"] {
        from.say(body).await;
    }
    user.see("日本語").await;
    user.settle().await;
    assert_eq!(messages(user)[before..], ["Twice", "Twice", "日本語"]);
}
