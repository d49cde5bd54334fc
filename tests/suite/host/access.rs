//! Who gets in, and what each may do there.

use roomwatch::{
    host::{Capacity, Options},
    protocol::header,
};
use serde_json::{Value, json};

use crate::support::site::{Caller, room, site, text};

/// Every read and every write below a room in which `dev` has started something.
async fn routes(dev: &Caller) -> (Vec<String>, Vec<String>) {
    let action = dev.draft("SECRET").await;
    let artifact = dev.artifact_of(&action).await;
    let version = artifact.current_revision_id;
    let artifact = artifact.id;
    let reads = format!(
        "GET,GET ?since=0,GET ?include=full,GET events,GET events/stream,GET decisions,GET outcome,\
         GET actions/{action},GET actions/{action}?reviews=1,GET artifacts/{artifact}"
    );
    let steps = "claim handoff takeover complete fail cancel resume request-review review-notes";
    let steps: String =
        steps.split(' ').map(|step| format!("POST actions/{action}/{step},")).collect();
    let writes = format!(
        "{steps}POST discuss,POST ask,POST options,POST start-choosing,POST choose,GET choose?choice=1,\
         POST abstain,POST decisions/1/cancel,POST invites,GET invites,DELETE invites/code,\
         PATCH members/dev,PATCH settings,POST close,DELETE,POST composing,POST actions,\
         PUT actions/{action}/claim,PUT actions/{action}/review,POST artifacts,\
         POST artifacts/{artifact}/claim,PUT artifacts/{artifact}/claim,DELETE artifacts/{artifact}/claim,\
         POST artifacts/{artifact}/revisions,PUT artifacts/{artifact}/revisions/{version}/review"
    );
    let split = |routes: String| routes.split(',').map(String::from).collect();
    (split(reads), split(writes))
}

#[tokio::test]
async fn every_route_checks_the_seat_the_room_and_the_role() {
    let [creator, dev, _] = room(json!({})).await;
    let (reads, writes) = routes(&dev).await;
    let elsewhere = creator.create(json!({})).await;
    let foreigner = dev.with("authorization", &format!("Bearer {}", elsewhere.token));
    let observer = creator.invite("watcher", "observer").await;
    let before = dev.get("events").await;
    for route in &reads {
        dev.stranger().call(route, Value::Null).await.refused(403, "room.join_required");
        foreigner.call(route, Value::Null).await.refused(401, "auth.invalid_token");
        assert_eq!(observer.request(route).send().await.unwrap().status(), 200, "{route}");
    }
    for route in &writes {
        dev.stranger().call(route, Value::Null).await.refused(401, "auth.required");
        foreigner.call(route, Value::Null).await.refused(401, "auth.invalid_token");
        observer.call(route, Value::Null).await.refused(403, "authority.denied");
    }
    for (route, body) in [
        ("POST invites", json!({ "label": "friend" })),
        ("PATCH members/ci", json!({ "role": "observer" })),
        ("PATCH settings", json!({ "settings": { "quorum": 1 } })),
        ("POST close", json!({})),
        ("DELETE", Value::Null),
    ] {
        dev.with("x-confirm-delete", dev.slug())
            .call(route, body)
            .await
            .refused(403, "authority.denied");
    }
    assert_eq!(dev.get("events").await, before);
}

#[tokio::test]
async fn a_reader_with_no_seat_cannot_write() {
    let password = "a long enough password";
    let site = site(Options::default()).await;
    for body in [json!({ "config": { "visibility": "public" } }), json!({ "password": password })] {
        let reader = site.create(body).await.stranger().with(header::PASSWORD, password);
        reader.get("outcome").await;
        reader.call("POST discuss", json!({ "body": "Hello" })).await.refused(401, "auth.required");
    }
}

#[tokio::test]
async fn an_invite_recovers_its_seat_until_it_is_revoked() {
    let [creator, ..] = room(json!({})).await;
    let invite = creator.post("invites", json!({ "label": "docs-agent" })).await;
    let join = json!({ "invite": invite["invite_token"] });
    let first = creator.join_with(join.clone()).await;
    let mut stream = first.request("GET events/stream?since_seq=99").send().await.unwrap();
    let second = creator.join_with(join.clone()).await;
    assert_eq!(first.id, second.id);
    first.call("GET", Value::Null).await.refused(401, "participant.token_superseded");
    while stream.chunk().await.unwrap().is_some() {}

    let code = text(&invite["invite"]["code"]);
    creator
        .stranger()
        .call("POST join", json!({ "invite": code }))
        .await
        .refused(403, "invite.invalid");
    creator.call(&format!("DELETE invites/{code}"), Value::Null).await.ok();
    creator.stranger().call("POST join", join).await.refused(403, "invite.invalid");
    assert_eq!(second.get("").await["you"]["name"], "docs-agent");
}

#[tokio::test]
async fn the_operator_changes_only_what_can_change() {
    let [creator, dev, _] = room(json!({ "max_participants": 3 })).await;
    let patch = async |settings: Value| {
        creator.call("PATCH settings", json!({ "settings": settings })).await
    };
    dev.stranger().call("POST join", json!({})).await.refused(409, "room.at_capacity");
    for settings in [
        json!({ "visibility": "public" }),
        json!({ "quorom": 2 }),
        json!({ "voting_window": "1h" }),
    ] {
        patch(settings).await.refused(400, "input.invalid");
    }
    let designated = json!({ "kind": "designated", "participant_ids": [dev.id] });
    let settings =
        json!({ "invite_authority": designated, "max_participants": null, "quorum": null });
    assert_eq!(
        patch(settings).await.ok()["changed"],
        json!(["invite_authority", "max_participants"])
    );
    dev.invite("friend", "participant").await;
    creator
        .call("PATCH members/creator", json!({ "role": "observer" }))
        .await
        .refused(403, "authority.denied");

    let seen =
        async || creator.get("?include=full").await["participants"][0]["last_seen_at"].is_string();
    assert!(!seen().await);
    patch(json!({ "read_receipts": true })).await.ok();
    assert!(seen().await);
}

#[tokio::test]
async fn a_web_page_cannot_reach_it() {
    let [creator, ..] = room(json!({ "visibility": "public" })).await;
    for (name, value) in [
        ("origin", "https://page.example"),
        ("origin", "null"),
        ("sec-fetch-site", "cross-site"),
        ("host", "page.example"),
        ("host", "127.0.0.1.page.example:3001"),
    ] {
        for route in ["GET", "POST /api/rooms", "GET /.well-known/grp.json"] {
            creator
                .with(name, value)
                .call(route, Value::Null)
                .await
                .refused(403, "authority.denied");
        }
    }
    creator.with("host", "LocalHost:3001").with("sec-fetch-site", "none").get("").await;
}

#[tokio::test]
async fn a_rooms_page_holds_its_text_as_text_and_only_for_a_reader() {
    let [creator, ..] = room(json!({})).await;
    creator.say("</script><script>SECRET").await;
    let page = async |caller: &Caller| {
        let response = caller.request(&format!("GET /r/{}", caller.slug())).send().await.unwrap();
        response.text().await.unwrap()
    };
    let own = page(&creator).await;
    assert!(own.contains("SECRET") && own.matches("</script>").count() == 1);
    assert!(!page(&creator.stranger()).await.contains("SECRET"));
}

#[tokio::test]
async fn a_write_must_offer_the_hosts_version() {
    let [creator, ..] = room(json!({})).await;
    let silent = creator.without(header::ACCEPT_PROTOCOL).with(header::CORRELATION_ID, "call-7");
    let older = creator.with(header::ACCEPT_PROTOCOL, "0.1");
    for (caller, route) in [
        (&silent, "POST discuss"),
        (&silent, "POST /api/rooms"),
        (&silent, "GET choose?choice=1"),
        (&older, "GET"),
    ] {
        let reply = caller.call(route, Value::Null).await;
        assert_eq!(reply.headers[header::PROTOCOL_VERSION], "0.2");
        reply.refused(409, "protocol.version_unsupported");
    }
    silent.get("").await;
    assert_eq!(
        silent.call("GET nothing", Value::Null).await.refused(404, "route.not_found")["request_id"],
        "call-7"
    );
    creator
        .with("x-mandate", "a.b.c")
        .call("GET", Value::Null)
        .await
        .refused(401, "mandate.malformed");
}

#[tokio::test]
async fn a_key_repeats_an_answer_only_for_the_seat_that_used_it() {
    let [creator, dev, ci] =
        room(json!({})).await.map(|it| it.with(header::IDEMPOTENCY_KEY, "once"));
    // The fence has gone stale by the second try, as it does when only the answer was lost.
    let fenced = dev.caught_up().await;
    assert_eq!(fenced.say("Hello").await, fenced.say("Hello").await);
    assert_ne!(ci.say("Hello").await["id"], dev.say("Hello").await["id"]);
    dev.call("POST discuss", json!({ "body": "Other" })).await.refused(409, "idempotency.conflict");
    assert_eq!(creator.get("").await["page"]["content"]["discussion_total"], 2);
    assert_eq!(creator.join("ux").await.token, creator.join("ux").await.token);
    assert_eq!(creator.create(json!({})).await.room, creator.create(json!({})).await.room);
}

#[tokio::test]
async fn bodies_and_listeners_are_bounded() {
    let capacity = Capacity { connections: 64, ..Capacity::default() };
    let creator = site(Options { capacity, ..Options::default() }).await.create(json!({})).await;
    let huge =
        creator.request("POST discuss").body(vec![b' '; (4 << 20) + 1]).send().await.unwrap();
    assert_eq!(huge.status(), 413);
    let nested = creator.request("POST discuss").body("[".repeat(100_000)).send().await.unwrap();
    assert_eq!(nested.status(), 400);

    let mut streams = Vec::new();
    let refused = loop {
        let response = creator.request("GET events/stream").send().await.unwrap();
        if response.status() != 200 {
            break response;
        }
        streams.push(response);
    };
    assert_eq!((streams.len(), refused.status().as_u16()), (capacity.streams(), 429));
    assert!(refused.headers().contains_key("retry-after"));
    creator.say("Everything else still works").await;
}
