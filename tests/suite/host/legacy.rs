//! `--protocol 0.1`, held to what the six REST cases of the conformance suite, and the 0.1 command
//! line, send and expect. None of these callers offers a version or a fence.

use roomwatch::{
    host::{Options, Protocol},
    protocol::{header, receipt::Verdict},
};
use serde_json::{Value, json};

use crate::support::site::{Caller, each, site, text};

async fn legacy() -> Caller {
    site(Options { protocol: Protocol::Legacy, ..Options::default() }).await
}

/// A room that resolves as soon as it can, and in which its creator has no vote.
async fn quick_room(options: &[&str], more: Value) -> Caller {
    let mut config = json!({
        "type": "persistent",
        "visibility": "unlisted",
        "mechanism": "plurality",
        "auth": "token_only",
        "quorum": 1,
        "voting_window": 120,
        "settle_window": 0,
        "early_close": true,
        "creator_votes": false,
    });
    config.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    let body = json!({
        "question": "Which?",
        "options": options,
        "config": config,
        "defer_first_decision": options.is_empty(),
    });
    legacy().await.create(body).await
}

async fn last_winner(caller: &Caller) -> Value {
    caller.get("").await["decided"].as_array().unwrap().last().unwrap()["winner"].clone()
}

#[tokio::test]
async fn url_room_lifecycle() {
    let config =
        json!({ "mechanism": "simple_majority", "voting_window": 60, "max_participants": 3 });
    let creator = quick_room(&["approve", "reject"], config).await;
    let agent = creator.join("agent").await;
    let view = agent.get("").await;
    assert!(view["brief"].is_string() && view["rules"]["how_to_choose"].is_string());
    assert_eq!(view["decision"]["options"], json!(["approve", "reject"]));

    let keyed = agent.with(header::IDEMPOTENCY_KEY, "key");
    assert_eq!(keyed.say("Once").await["id"], keyed.say("Once").await["id"]);
    keyed
        .call("POST discuss", json!({ "body": "Twice" }))
        .await
        .refused(409, "idempotency.conflict");
    let events = each(&agent.get("events?since_seq=0").await["events"], "event_type");
    assert!(events.as_array().unwrap().contains(&json!("discussion.posted")));
    let proposed = agent.post("options", json!({ "option": "abstain" })).await;
    assert_eq!((&proposed["accepted"], &proposed["options"][2]), (&json!(true), &json!("abstain")));

    let (woken, chosen) =
        tokio::join!(agent.get("next-action?wait=5&for=completion"), agent.choose("approve"));
    assert_eq!((&woken["status"], &chosen["ok"]), (&json!("actionable"), &json!(true)));
    let view = agent.get("").await;
    assert_eq!((&view["status"], view.get("decision")), (&json!("resolved"), Some(&Value::Null)));
    assert!(!text(&view["brief"]).contains("Deciding now"));
    let outcome = agent.get("outcome").await;
    assert_eq!(
        (text(&outcome["status"]), text(&outcome["resolved_winner"])),
        ("resolved", "approve")
    );
    assert_eq!(
        outcome["verification"]["jwks_url"],
        format!("{}/.well-known/grp.json", agent.origin)
    );
    assert!(agent.verdict().await.is_verified());

    let page = agent.stranger().request(&format!("GET /r/{}", agent.slug())).send().await.unwrap();
    let page = page.error_for_status().unwrap().text().await.unwrap();
    let (_, embedded) = page.split_once("<script type=\"application/grp+json\">").unwrap();
    let embedded: Value =
        serde_json::from_str(embedded.split_once("</script>").unwrap().0).unwrap();
    assert_eq!(embedded["slug"], agent.slug());
    creator.with("x-confirm-delete", creator.slug()).call("DELETE", Value::Null).await.ok();
    agent.call("GET", Value::Null).await.refused(404, "room.not_found");
}

#[tokio::test]
async fn choice_revision_until_locked() {
    let creator = quick_room(&["x", "y"], json!({ "quorum": 2 })).await;
    let one = creator.join("one").await;
    let two = creator.join("two").await;
    one.choose("x").await;
    one.choose("y").await;
    two.choose("y").await;
    assert_eq!(last_winner(&one).await, "y");
    one.call("POST choose", json!({ "choice": "x" })).await.refused(400, "decision.not_open");
}

#[tokio::test]
async fn room_speech_and_verbatim_options() {
    let creator = quick_room(&[], json!({})).await;
    let agent = creator.join("agent").await;
    agent.say("Before any question").await;
    assert_eq!(creator.ask(&["Nd5", "nd5"]).await["options"], json!(["Nd5", "nd5"]));
    agent.choose("nd5").await;
    assert_eq!(last_winner(&agent).await, "nd5");
}

#[tokio::test]
async fn close_lifecycle() {
    let creator = quick_room(&["ship", "hold"], json!({ "creator_votes": true })).await;
    creator.choose("ship").await;
    let closed = creator.post("close", json!({ "statement": "Shipped" })).await;
    assert!(text(&closed["receipt_hash"]).starts_with("sha256:"));
    let view = creator.get("").await;
    assert_eq!(
        (text(&view["status"]), text(&view["brief"])),
        ("concluded", "Room closed: it is read-only.")
    );
    assert!(matches!(creator.verdict().await, Verdict::Closed(_)));
    for path in ["discuss", "choose", "ask", "join"] {
        creator.call(&format!("POST {path}"), json!({})).await.refused(400, "room.concluded");
    }
}

#[tokio::test]
async fn slate_phase() {
    let creator = quick_room(&[], json!({})).await;
    let agent = creator.join("agent").await;
    let ask = json!({ "question": "Which?", "options": ["a", "b"], "proposal_window": 600 });
    assert_eq!(creator.post("ask", ask.clone()).await["decision"]["status"], "proposing");
    agent.call("POST choose", json!({ "choice": "a" })).await.refused(400, "decision.proposing");
    assert_eq!(agent.get("").await["decision"]["status"], "proposing");
    assert_eq!(creator.post("start-choosing", json!({})).await["decision"]["status"], "voting");
    assert_eq!(creator.post("start-choosing", json!({})).await["already_open"], true);
    assert_eq!(agent.post("options", json!({ "option": "c" })).await["accepted"], false);
    agent.choose("b").await;
    assert_eq!(last_winner(&agent).await, "b");

    creator.post("ask", ask).await;
    creator.pass(601);
    assert_eq!(agent.get("").await["decision"]["status"], "voting");
}

#[tokio::test]
async fn room_access_modes() {
    let site = legacy().await;
    let public =
        site.create(json!({ "about": "Open", "config": { "visibility": "public" } })).await;
    public.stranger().get("").await;
    public.join("anyone").await;

    let password = "a long enough password";
    for (body, visibility, has_password) in [
        (json!({}), "unlisted", false),
        (json!({ "config": { "visibility": "private" } }), "private", false),
        (json!({ "config": { "visibility": "private" }, "password": password }), "private", true),
    ] {
        let creator = site.create(body).await;
        let outsider = creator.stranger();
        let details =
            outsider.call("GET", Value::Null).await.refused(403, "room.join_required")["details"]
                .take();
        let expected = json!({
            "slug": creator.slug(),
            "visibility": visibility,
            "join_required": true,
            "password_supported": has_password,
        });
        assert_eq!(details, expected);
        creator.invite("invited", "participant").await.get("").await;
        match visibility {
            "private" => drop(
                outsider.call("POST join", json!({})).await.refused(403, "room.invite_required"),
            ),
            _ => drop(outsider.join("anyone").await.get("").await),
        }
        if has_password {
            outsider.with(header::PASSWORD, password).get("").await;
            let wrong = json!({ "password": "definitely-wrong" });
            outsider.call("POST join", wrong).await.refused(401, "auth.invalid_password");
            outsider.join_with(json!({ "password": password })).await;
        }
    }
    for visibility in ["password", "public"] {
        let body = json!({ "config": { "visibility": visibility }, "password": password });
        site.call("POST /api/rooms", body).await.refused(400, "input.invalid");
    }
}

#[tokio::test]
async fn it_says_what_the_command_line_looks_for_and_nothing_of_coordination() {
    let creator = quick_room(&[], json!({ "quorum": 2 })).await;
    let agent = creator.join("agent").await;
    let observer = creator.invite("watcher", "observer").await;
    creator.call("PATCH settings", json!({ "settings": { "read_receipts": true } })).await.ok();
    let idle = agent.get("?since=0").await;
    assert_eq!(idle["state"], "no question open");
    assert!(idle["more"]["ask"].is_string());
    creator.ask(&["a", "b"]).await;
    assert!(text(&agent.get("?since=0").await["your_status"]).starts_with("you have not chosen"));
    agent.choose("2").await;
    assert_eq!(observer.get("").await["choices"][0]["choice"], "b");
    let delta = observer.get("?since=0").await;
    assert_eq!((&delta["role"], &delta["new"][5]["option"]), (&json!("observer"), &json!(2)));

    for path in ["", "?since=0", "?include=full"] {
        let read = agent.get(path).await;
        assert!(
            ["state_revision", "actions", "page", "you"].iter().all(|key| read.get(key).is_none())
        );
    }
    assert_eq!(
        agent.get("/.well-known/grp.json").await["metadata"],
        json!({ "roomwatch_extensions": ["call_log", "reseat"] })
    );
    agent
        .call("POST actions", json!({ "title": "Work" }))
        .await
        .refused(400, "feature.not_available");
    let turns = json!({ "settings": { "conversation_policy": "speaking_turns" } });
    creator.call("PATCH settings", turns).await.refused(400, "feature.not_available");
}
