//! Mandates: the seven checks, whose keys are trusted, and what no mandate opens.

use std::sync::{Arc, Mutex};

use axum::{Json, Router, routing::get};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD as BASE64};
use ed25519_dalek::{Signer, SigningKey};
use roomwatch::{
    host::{Issuer, Options},
    protocol::*,
};
use serde_json::{Value, json};

use super::mcp::Mcp;
use crate::support::site::{Caller, each, room, site, text};

struct Principal {
    key: SigningKey,
    iss: String,
    kid: String,
}

impl Principal {
    fn new(seed: u8) -> Self {
        let key = SigningKey::from_bytes(&[seed; 32]);
        let coded = bs58::encode([&[0xed, 1], &key.verifying_key().to_bytes()[..]].concat());
        let did = format!("did:key:z{}", coded.into_string());
        Self { key, iss: did.clone(), kid: did }
    }

    /// One that allows choosing and discussing anywhere, but for `changes`, by JSON pointer.
    fn sign(&self, changes: Value) -> String {
        let now = jiff::Timestamp::now().as_second();
        let grp = json!({
            "rooms": ["*"],
            "actions": ["choose", "discuss"],
            "weight_cap": 1,
            "rate_caps": null,
            "trust_stage": 2,
        });
        let mut claims = json!({
            "iss": self.iss,
            "sub": "did:example:agent",
            "jti": "urn:uuid:1",
            "nbf": now - 60,
            "exp": now + 600,
            "grp": grp,
        });
        for (pointer, value) in changes.as_object().unwrap() {
            *claims.pointer_mut(pointer).unwrap() = value.clone();
        }
        let header = json!({ "alg": "EdDSA", "typ": "grp-mandate+jwt", "kid": self.kid });
        let signed = [header, claims].map(|part| BASE64.encode(part.to_string())).join(".");
        format!("{signed}.{}", BASE64.encode(self.key.sign(signed.as_bytes()).to_bytes()))
    }

    fn agent(&self, room: &Caller, changes: Value) -> Caller {
        room.stranger().with("x-mandate", &self.sign(changes))
    }
}

async fn is_refused(agent: Caller, status: u16, code: &str) {
    agent.call("POST discuss", json!({ "body": "Hello" })).await.refused(status, code);
}

#[tokio::test]
async fn a_mandate_is_the_whole_credential_and_the_receipt_names_it() {
    let config = json!({ "auth": "mandate_required", "creator_votes": false, "early_close": true });
    let site = site(Options::default()).await;
    let creator =
        site.create(json!({ "question": "Go?", "options": ["a", "b"], "config": config })).await;
    creator.stranger().call("POST join", json!({})).await.refused(401, "auth.mandate_required");
    is_refused(creator.clone(), 401, "auth.mandate_required").await;

    let principal = Principal::new(1);
    let agent = principal.agent(&creator, json!({ "/grp/rooms": [creator.url()] }));
    is_refused(agent.clone(), 403, "room.join_required").await;
    let joined = agent.post("join", json!({ "display_name": "dev" })).await;
    assert_eq!(joined.get("participant_token"), Some(&Value::Null));
    assert_eq!(agent.post("join", json!({})).await, joined);
    assert_eq!(agent.get("next-action").await["status"], "actionable");
    let mut door = Mcp::at(&site, "/mcp");
    door.meta = json!({ "mandate": principal.sign(json!({ "/jti": "urn:uuid:2" })) });
    door.tool("choose", json!({ "slug": creator.slug(), "choice": "a" })).await;
    creator.pass(45);

    let outcome = agent.get("outcome").await;
    let payload = text(&outcome["decisions"][0]["receipt_jws"]).split('.').nth(1).unwrap();
    let payload: Value = serde_json::from_slice(&BASE64.decode(payload).unwrap()).unwrap();
    let vote = &payload["grp"]["votes"][0];
    assert_eq!([&vote["agent_id"], &vote["mandate_ref"]], ["did:example:agent", "urn:uuid:2"]);
    assert!(agent.verdict().await.is_verified());
}

#[tokio::test]
async fn each_check_refuses_by_name() {
    let [creator, ..] = room(json!({ "auth": "either", "mechanism": "quadratic_vote" })).await;
    let principal = Principal::new(1);
    let with = |changes| principal.agent(&creator, changes);
    with(json!({})).post("join", json!({})).await;
    let now = creator.now().as_second();
    for (changes, status, code) in [
        (json!({ "/iss": Principal::new(2).iss }), 401, "signature_invalid"),
        (json!({ "/exp": now - 1 }), 401, "expired"),
        (json!({ "/nbf": now + 300 }), 401, "not_yet_valid"),
        (json!({ "/grp/rooms": ["urn:grp:room:another", "*"] }), 403, "room_not_in_scope"),
        (json!({ "/grp/actions": ["choose"] }), 403, "action_not_in_scope"),
        (json!({ "/grp/trust_stage": 3 }), 401, "malformed"),
        (json!({ "/exp": null }), 401, "malformed"),
    ] {
        is_refused(with(changes), status, &format!("mandate.{code}")).await;
    }
    let forger = Principal { key: Principal::new(2).key, ..Principal::new(1) };
    is_refused(forger.agent(&creator, json!({})), 401, "mandate.signature_invalid").await;
    let namesake = Principal::new(2).agent(&creator, json!({}));
    namesake.call("POST join", json!({})).await.refused(403, "mandate.subject_taken");
    is_refused(namesake, 403, "room.join_required").await;

    creator.ask(&["a", "b"]).await;
    let capped = with(json!({ "/grp/weight_cap": 4 }));
    let ballot = |b| json!({ "choice": { "a": 3, "b": b } });
    capped.call("POST choose", ballot(2)).await.refused(403, "mandate.weight_cap_exceeded");
    capped.post("choose", ballot(1)).await;
    let slow = with(json!({ "/grp/rate_caps": { "limit": 2, "window_seconds": 100 } }));
    let keyed = slow.with(header::IDEMPOTENCY_KEY, "k");
    assert_eq!(keyed.say("Second").await, keyed.say("Second").await);
    is_refused(slow.clone(), 429, "mandate.rate_cap_exceeded").await;
    creator.pass(101);
    slow.say("Later").await;

    creator.call("PATCH settings", json!({ "settings": { "auth": "token_only" } })).await.ok();
    is_refused(slow, 401, "auth.mandate_not_accepted").await;
}

#[tokio::test]
async fn a_mandate_opens_no_coordination_write_and_is_asked_for_none() {
    let [creator, dev, ci] = room(json!({ "auth": "either" })).await;
    let principal = Principal::new(1);
    let agent = principal.agent(&creator, json!({}));
    agent.post("join", json!({})).await;
    let beside_a_token = creator.with("x-mandate", &principal.sign(json!({})));
    for caller in [&agent, &beside_a_token] {
        for route in [
            "POST actions",
            "POST artifacts",
            "POST turns",
            "POST composing",
            "POST invites",
            "GET invites",
            "DELETE",
        ] {
            caller.call(route, Value::Null).await.refused(401, "auth.mandate_not_accepted");
        }
    }
    let plan = creator.draft("Text").await;
    creator.submit(&plan).await.ok();
    dev.review(&plan, None).await.ok();
    assert_eq!(ci.review(&plan, None).await.ok()["action"]["status"], "completed");
}

#[tokio::test]
async fn a_private_room_still_needs_an_invite_which_can_be_bound_to_a_principal() {
    let site = site(Options::default()).await;
    let creator =
        site.create(json!({ "config": { "auth": "either", "visibility": "private" } })).await;
    let [right, wrong] = [1, 2].map(Principal::new);
    let binding = json!({ "kind": "principal", "value": right.iss });
    let invite = creator.post("invites", json!({ "label": "dev", "binding": binding })).await;
    let agent = right.agent(&creator, json!({}));
    let body = json!({ "invite": invite["invite_token"] });
    agent.call("POST join", json!({})).await.refused(403, "room.invite_required");
    for other in [creator.stranger(), wrong.agent(&creator, json!({}))] {
        other.call("POST join", body.clone()).await.refused(403, "invite.invalid");
    }
    agent.post("join", body).await;
    assert_eq!(each(&agent.get("").await["roster"]["joined"], "name"), json!(["creator", "dev"]));
}

#[tokio::test]
async fn only_an_issuer_that_the_operator_named_is_fetched_and_it_can_revoke() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let iss = format!("http://{}", listener.local_addr().unwrap());
    let principal = Principal { iss, kid: "key-1".into(), ..Principal::new(1) };
    let x = BASE64.encode(principal.key.verifying_key().to_bytes());
    let key = json!({ "kid": "key-1", "kty": "OKP", "crv": "Ed25519", "alg": "EdDSA", "x": x });
    // Its document, and how often that was fetched.
    let state = Arc::new(Mutex::new((json!({ "keys": [key] }), 0)));
    let served = state.clone();
    let document = async move || {
        let (document, fetches) = &mut *served.lock().unwrap();
        *fetches += 1;
        ([("cache-control", "no-store")], Json(document.clone()))
    };
    tokio::spawn(
        axum::serve(listener, Router::new().route(DISCOVERY_PATH, get(document))).into_future(),
    );

    let [elsewhere, ..] = room(json!({})).await;
    is_refused(principal.agent(&elsewhere, json!({})), 401, "mandate.issuer_untrusted").await;
    let issuers = vec![Issuer::new(&principal.iss.parse().unwrap()).unwrap()];
    let site = site(Options { issuers, ..Options::default() }).await;
    let creator = site.create(json!({ "config": { "auth": "either" } })).await;
    let below = json!({ "/iss": format!("{}/other", principal.iss) });
    is_refused(principal.agent(&creator, below), 401, "mandate.issuer_untrusted").await;
    assert_eq!(state.lock().unwrap().1, 0);

    let agent = principal.agent(&creator, json!({}));
    agent.post("join", json!({})).await;
    let by_document = json!({ "/iss": format!("{}{DISCOVERY_PATH}", principal.iss) });
    principal.agent(&creator, by_document).say("The same seat").await;
    state.lock().unwrap().0["revocations"] = json!([{ "jti": "urn:uuid:1" }]);
    is_refused(agent.clone(), 401, "mandate.revoked").await;
    state.lock().unwrap().0["revocations"] = json!("unreadable");
    is_refused(agent, 503, "mandate.issuer_unreachable").await;
}
