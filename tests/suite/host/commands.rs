//! `verify` and `check`, run as the real binary.

use axum::{Json, Router, routing::get};
use roomwatch::host::{Options, Protocol};
use serde_json::{Value, json};

use crate::support::{
    binary::{Ran, roomwatch},
    site::{room, site},
};

/// The exit status, and all that it printed.
async fn run(args: &[&str], token: &str) -> (i32, String) {
    let home = tempfile::tempdir().unwrap();
    let mut command = roomwatch(home.path());
    command.args(args).env("GRP_TOKEN", token);
    let Ran { status, out, err } = Ran::of(command).await;
    (status, out + &err)
}

/// A host that answers with these two documents, whatever it is asked to accept.
async fn fixed_host(discovery: Value, outcome: Value) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let routes = Router::new()
        .route("/.well-known/grp.json", get(Json(discovery)))
        .route("/api/rooms/{slug}/outcome", get(Json(outcome)));
    tokio::spawn(axum::serve(listener, routes).into_future());
    origin
}

#[tokio::test]
async fn verify_tells_an_open_a_closed_a_changed_and_an_unsigned_chain_apart() {
    let [creator, dev, _] = room(json!({ "early_close": true, "settle_window": 0 })).await;
    let expect = async |url: &str, status, words: &str| {
        let (code, printed) = run(&["verify", url], &dev.token).await;
        assert!(code == status && printed.contains(words), "{code}: {printed}");
    };
    expect(&dev.url(), 0, "No receipts yet").await;
    creator.ask(&["a", "b"]).await;
    creator.choose("a").await;
    dev.choose("a").await;
    expect(&dev.url(), 0, "its tally was replayed. No conclusion has closed the chain yet").await;
    creator.post("close", json!({})).await;
    expect(&dev.url(), 0, "closed by a signed conclusion").await;
    let (_, printed) = run(&["verify", "--json", &dev.url()], &dev.token).await;
    assert_eq!(serde_json::from_str::<Value>(&printed).unwrap()["verdict"], "closed");

    let discovery = dev.get("/.well-known/grp.json").await;
    let mut changed = dev.get("outcome").await;
    changed["decisions"][0]["resolved_winner"] = json!("b");
    let unsigned = json!({ "decisions": [{ "seq": 1, "resolved_winner": "a" }] });
    for (outcome, words) in [(changed, "Failed at decision 1"), (unsigned, "does not sign")] {
        let origin = fixed_host(discovery.clone(), outcome).await;
        expect(&format!("{origin}/r/{}", dev.slug()), 1, words).await;
    }
    let relay = fixed_host(discovery, dev.get("outcome").await).await;
    expect(&format!("{relay}/r/another"), 1, "signed for another room").await;
    assert_eq!(run(&["verify", &dev.url()], "wrong").await.0, 2);
}

#[tokio::test]
async fn check_reports_each_finding_and_its_own_limits() {
    let results = async |host: &str| {
        let (_, printed) = run(&["check", "--json", host], "").await;
        crate::support::site::each(
            &serde_json::from_str::<Value>(&printed).unwrap()["checks"],
            "result",
        )
    };
    let ours = site(Options::default()).await;
    assert_eq!(results(&ours.origin).await, json!(["passed", "passed", "passed", "passed"]));
    let (code, printed) = run(&["check", ours.origin.trim_start_matches("http://")], "").await;
    assert!(code == 0 && printed.contains("no certification"), "{printed}");

    let transports = json!({ "rest": "/api", "mcp": "/mcp" });
    let older =
        fixed_host(json!({ "protocol_version": "0.1", "transports": transports }), json!({})).await;
    assert_eq!(run(&["check", &older], "").await.0, 0);
    let legacy = site(Options { protocol: Protocol::Legacy, ..Options::default() }).await;
    assert_eq!(results(&legacy.origin).await, json!(["passed", "passed", "skipped", "passed"]));

    let rest_only = json!({ "protocol_version": "0.1", "transports": { "rest": "/api" } });
    let (code, printed) = run(&["check", &fixed_host(rest_only, json!({})).await], "").await;
    assert!(code == 1 && printed.contains("no MCP"), "{printed}");

    let odd =
        fixed_host(json!({ "protocol_version": "\u{1b}[2J", "transports": transports }), json!({}))
            .await;
    assert_eq!(results(&odd).await, json!(["failed", "failed", "failed", "passed"]));
    assert!(!run(&["check", &odd], "").await.1.contains('\u{1b}'));
}
