//! `serve --listen`: what a caller from another machine gets. Here they all come from loopback, as
//! they do through a proxy or a tunnel.

use roomwatch::{
    host::{self, Options, Protocol, Running, Sharing},
    protocol::{DISCOVERY_PATH, Origin, code},
};
use serde_json::{Value, json};

use super::{mcp::Mcp, self_starting::User};
use crate::support::site::{Caller, text};

const PUBLIC_URL: &str = "https://rooms.example";

struct Shared {
    host: Running,
    /// Of a room that anyone on this machine may read and join.
    creator: Caller,
    stranger: Caller,
}

impl Shared {
    async fn start() -> Self {
        let public_url = Origin::parse(PUBLIC_URL).unwrap();
        let sharing = Some(Sharing { listen: "127.0.0.1:0".parse().unwrap(), public_url });
        let host = host::start(Options { sharing, ..Options::default() }).await.unwrap();
        let open = json!({ "about": "A secret plan", "config": { "visibility": "public" } });
        let creator = Caller::of(&host.origin(), Protocol::default()).create(open).await;
        let mut stranger = creator.stranger();
        stranger.reconnect(&format!("http://{}", host.shared_at().unwrap()));
        Self { host, creator, stranger }
    }

    async fn invite(&self) -> Value {
        self.creator.post("invites", json!({ "label": "guest" })).await
    }
}

/// Unlike `Caller::call`, this takes answers that the published schemas do not list.
async fn answer(caller: &Caller, route: &str, body: Value) -> (u16, String) {
    let response = caller.request(route).body(body.to_string()).send().await.unwrap();
    (response.status().as_u16(), response.text().await.unwrap())
}

#[tokio::test]
async fn a_stranger_gets_nothing_and_cannot_tell_which_rooms_there_are() {
    let Shared { creator, stranger, host: _host } = Shared::start().await;
    let locked = json!({ "password": "open, sesame, open", "config": { "visibility": "private" } });
    let locked = creator.create(locked).await;
    let stranger = stranger.with("x-room-password", "open, sesame, open");
    for route in [
        "GET /r/*",
        "GET /api/rooms/*",
        "GET /api/rooms/*/outcome",
        "GET /api/rooms/*/events/stream",
        "POST /api/rooms/*/join",
        "DELETE /api/rooms/*",
        "POST /api/rooms",
        "GET /api/rooms",
    ] {
        let mut answers = Vec::new();
        for slug in [creator.slug(), locked.slug(), "nosuchroom"] {
            let body = json!({ "password": "open, sesame, open" });
            answers.push(answer(&stranger, &route.replace('*', slug), body).await);
        }
        answers.dedup();
        assert!(matches!(answers[..], [(403, _)]), "{route}: {answers:?}");
    }
    for (path, tool, arguments) in [
        ("/mcp", "read_room", json!({ "slug": creator.slug() })),
        ("/mcp", "join_room", json!({ "slug": creator.slug() })),
        ("/mcp/host", "create_room", json!({})),
        ("/mcp/host", "list_rooms", json!({ "token": creator.token })),
    ] {
        let refused = Mcp::at(&stranger, path).tool(tool, arguments).await;
        assert!(refused["error"]["code"].is_string(), "{tool}: {refused}");
    }
    assert_eq!(creator.stranger().get("").await["about"], "A secret plan");
}

#[tokio::test]
async fn an_invite_carries_the_public_url_and_its_seat_works_from_outside() {
    let shared = Shared::start().await;
    let invite = shared.invite().await;
    assert_eq!(invite["join_url"], format!("{PUBLIC_URL}/r/{}", shared.creator.slug()));
    let outside = shared.stranger.with("host", "rooms.example");
    let join = json!({ "invite": invite["invite_token"] });
    let guest = outside.join_with(join.clone()).await;
    guest.say(&"A long message. ".repeat(6000)).await;
    let keys = guest.get("outcome").await["verification"]["jwks_url"].take();
    assert_eq!(keys, format!("{PUBLIC_URL}{DISCOVERY_PATH}"));
    assert_eq!(outside.get(DISCOVERY_PATH).await["issuer_id"], PUBLIC_URL);
    let seat = json!({ "slug": guest.slug(), "token": guest.token });
    assert_eq!(Mcp::at(&guest, "/mcp").tool("outcome", seat).await["ok"], true);

    guest.call("POST join", json!({})).await.refused(403, code::INVITE_REQUIRED);
    let other = shared.creator.create(json!({ "config": { "visibility": "public" } })).await;
    assert_eq!(answer(&guest, &format!("GET {}", other.room), Value::Null).await.0, 401);
    for (name, value) in
        [("origin", PUBLIC_URL), ("sec-fetch-site", "same-origin"), ("host", "page.example")]
    {
        assert_eq!(answer(&guest.with(name, value), "GET", Value::Null).await.0, 403, "{name}");
    }
    outside.join_with(join).await;
    guest.call("GET", Value::Null).await.refused(401, code::TOKEN_SUPERSEDED);
}

#[tokio::test]
async fn a_proxy_that_is_pointed_at_the_local_port_makes_nobody_local() {
    let shared = Shared::start().await;
    for (name, value) in [
        ("x-forwarded-for", "127.0.0.1"),
        ("forwarded", "for=127.0.0.1"),
        ("via", "1.1 proxy"),
        ("host", "rooms.example"),
    ] {
        let relayed = shared.creator.stranger().with(name, value);
        assert_eq!(answer(&relayed, "GET", Value::Null).await.0, 403, "{name}");
        assert_eq!(answer(&relayed, "POST /api/rooms", json!({})).await.0, 403, "{name}");
    }
}

#[tokio::test]
async fn wrong_guesses_are_slowed_and_lock_nobody_out() {
    let shared = Shared::start().await;
    let guess = async |number: u32| {
        let guesser = shared.stranger.with("authorization", &format!("Bearer t_{number}"));
        let guesser = guesser.with("x-forwarded-for", &format!("192.0.2.{number}"));
        answer(&guesser, "GET", Value::Null).await.0
    };
    let statuses = futures::future::join_all((0..40).map(guess)).await;
    let count = |status| statuses.iter().filter(|it| **it == status).count();
    assert!(count(401) >= 10 && count(429) >= 20, "{statuses:?}");
    let invite = shared.invite().await;
    shared
        .stranger
        .join_with(json!({ "invite": text(&invite["invite_token"]) }))
        .await
        .get("")
        .await;
    shared.host.clock().advance(std::time::Duration::from_secs(60));
    assert_eq!(guess(99).await, 401);
}

#[tokio::test]
async fn serve_names_what_is_wrong_with_its_addresses_and_its_invites_carry_the_url() {
    let user = User::new();
    user.make("plan").await;
    let same_port = format!("127.0.0.1:{}", user.port());
    for (listen, url, why) in [
        (same_port.as_str(), PUBLIC_URL, "a port of its own"),
        ("3002", PUBLIC_URL, "an IP address and a port"),
        ("127.0.0.1:0", "rooms.example", "must start with https://"),
        ("127.0.0.1:0", "https://rooms.example/grp", "no path"),
    ] {
        let ran = user.run(&["serve", "--listen", listen, "--public-url", url]).await;
        assert!(ran.failed(2).contains(why), "{why}");
    }
    let _served = user.start(&["serve", "--listen", "127.0.0.1:0", "--public-url", PUBLIC_URL]);
    let block = user.run(&["invite", "plan", "guest"]).await.ok();
    assert!(block.contains(&format!("{PUBLIC_URL}/r/")) && !block.contains("127.0.0.1"), "{block}");
}
