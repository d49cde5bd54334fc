//! Seats and rooms that may not write, and a host that has only 0.1.

use roomwatch::{
    app::commands,
    client::{Client, Outcome, Seat},
    host::{Options, Protocol},
    protocol::*,
    store::Recalled,
};
use serde_json::json;

use super::scenes::Scene;
use crate::support::{
    proxy::{Fault, Proxy},
    site::{Caller, site},
    user::{User, seat_of},
    work::queue,
};

/// Runs every writing command, types on, and quits.
async fn writes_nothing(proxy: Proxy, seat: Seat, why: &str) {
    let mut user = User::start(seat, proxy, Recalled::default());
    user.settle().await;
    user.sees("read-only");
    for command in commands::all().filter(|it| it.may_write()) {
        user.keys(":");
        user.paste(command.name);
        user.keys("<enter>");
        user.sees(why);
    }
    user.press("ity<ctrl-c>").await;
    assert_eq!(user.asked, []);
}

async fn through_a_proxy(caller: &Caller) -> (Proxy, Seat) {
    let proxy = Proxy::before(&caller.origin).await;
    let seat = seat_of(caller, &proxy.origin);
    (proxy, seat)
}

#[tokio::test]
async fn read_only_writes_nothing_even_past_the_app() {
    let stage = Scene::Turns.set().await;
    queue(&stage.me).await;
    let (proxy, seat) = through_a_proxy(&stage.me).await;
    let seat = Seat { read_only: true, ..seat };
    let client = Client::default().room(seat.clone()).unwrap();
    let write = Write::Close { statement: None };
    let outcome = client.write(&write, &Fence::default(), &IdempotencyKey::fresh()).await;
    assert!(matches!(outcome, Outcome::Refused(_)) && proxy.writes().is_empty());
    writes_nothing(proxy, seat, "started with --read-only").await;
}

#[tokio::test]
async fn an_observer_writes_nothing() {
    let stage = Scene::Turns.set().await;
    let (proxy, seat) = through_a_proxy(&stage.me.invite("auditor", "observer").await).await;
    writes_nothing(proxy, seat, "observer's seat cannot write").await;
}

#[tokio::test]
async fn a_reader_without_a_seat_writes_nothing() {
    let site = site(Options::default()).await;
    for (visibility, password) in [("public", None), ("private", Some("a long password"))] {
        let mut new = json!({ "about": "A test", "config": { "visibility": visibility } });
        password.inspect(|password| new["password"] = json!(password));
        let creator = site.create(new).await;
        let (proxy, seat) = through_a_proxy(&creator).await;
        let seat = Seat { password: password.map(Secret::new), ..Seat::anonymous(seat.address) };
        writes_nothing(proxy, seat, "reading without a seat").await;
    }
}

#[tokio::test]
async fn a_concluded_room_takes_nothing_even_from_an_open_form() {
    let (mut user, stage) = Scene::Empty.open().await;
    user.press("i").await;
    stage.me.write(Write::Close { statement: None }).await;
    user.see("concluded").await;
    user.press("Hello<enter>").await;
    assert_eq!(user.asked, []);
    let (proxy, seat) = through_a_proxy(&stage.me).await;
    writes_nothing(proxy, seat, "room has concluded").await;
}

#[tokio::test]
async fn a_phased_room_or_an_unknown_declaration_takes_nothing() {
    let stage = Scene::Turns.set().await;
    let phased = Fault::rewrite(|read| read["foreground"] = json!({ "phase": "work" }));
    let undeclared = Fault::rewrite(|host| host["metadata"]["coordination"] = json!(null));
    for (pattern, fault, why) in
        [("GET /api/", phased, "phased experiment"), ("GET grp.json", undeclared, "does not know")]
    {
        let (proxy, seat) = through_a_proxy(&stage.me).await;
        proxy.always(pattern, fault);
        writes_nothing(proxy, seat, why).await;
    }
}

#[tokio::test]
async fn a_superseded_token_is_explained() {
    let stage = Scene::Empty.set().await;
    let invite = stage.me.post("invites", json!({ "label": "lead", "role": "participant" })).await;
    let invite = json!({ "invite": invite["invite_token"] });
    let mut user = User::at(&stage.me.join_with(invite.clone()).await).await;
    stage.me.join_with(invite).await;
    user.keys("iHello<enter>");
    user.see("Someone joined this seat again").await;
}

#[tokio::test]
async fn a_0_1_host_has_conversation_and_decisions_only() {
    let site = site(Options { protocol: Protocol::Legacy, ..Options::default() }).await;
    let creator = site.create(json!({ "about": "A test" })).await;
    creator.join("dev").await;
    let mut user = User::at(&creator).await;
    for keys in ["iHello<enter>", "6sWhich?<tab>a<ctrl-j>b<enter><ctrl-y>", "c<enter><ctrl-y>"] {
        user.press(keys).await;
        user.sees("✓ Done");
    }
    for keys in ["2s", "5s", ":speaking-turns<enter>"] {
        user.press(keys).await;
        user.sees("This host has no actions, artifacts or turns");
    }
    assert_eq!(user.asked.len(), 3, "no presence either");
}
