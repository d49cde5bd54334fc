//! Counting, closing early, secrecy, and the receipts that come of them.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use roomwatch::{
    host::Options,
    protocol::receipt::{Checked, Verdict},
};
use serde_json::{Value, json};

use crate::support::site::{Caller, each, room, site, text};

fn early(mut config: Value) -> Value {
    (config["early_close"], config["settle_window"]) = (json!(true), json!(0));
    config
}

/// The `grp` claim of the last decision's receipt.
async fn signed(caller: &Caller) -> Value {
    let outcome = caller.get("outcome").await;
    let jws = text(&outcome["decisions"].as_array().unwrap().last().unwrap()["receipt_jws"]);
    let payload = URL_SAFE_NO_PAD.decode(jws.split('.').nth(1).unwrap()).unwrap();
    serde_json::from_slice::<Value>(&payload).unwrap()["grp"].take()
}

#[tokio::test]
async fn the_window_ends_a_vote_whether_or_not_anyone_is_looking() {
    for (config, ballots, status) in [
        (json!({}), ["a", "a", "b"], "completed"),
        (json!({}), ["a", "b", ""], "rejected"),
        (json!({ "mechanism": "supermajority" }), ["a", "a", "b"], "completed"),
        (json!({ "mechanism": "supermajority", "threshold": 0.75 }), ["a", "a", "b"], "rejected"),
        (json!({ "mechanism": "plurality" }), ["a", "b", ""], "completed"),
        (json!({ "quorum": 4 }), ["a", "a", "a"], "no_quorum"),
        (json!({}), ["", "", ""], "no_quorum"),
    ] {
        let voters = room(config.clone()).await;
        let ends = voters[0].ask(&["a", "b"]).await["voting_ends_at"].take();
        for (voter, choice) in voters.iter().zip(ballots).filter(|(_, choice)| !choice.is_empty()) {
            assert_eq!(voter.choose(choice).await["status"], "voting");
        }
        voters[0].pass(100_000);
        let claim = signed(&voters[0]).await;
        assert_eq!(claim["outcome"]["status"], status, "{config} {ballots:?}");
        assert_eq!(claim["windows"]["voting_ended_at"], ends);
        assert_eq!(voters[0].verdict().await, Verdict::Open(Checked { decisions: 1, replayed: 1 }));
    }
}

#[tokio::test]
async fn a_mechanism_that_it_cannot_count_is_refused_by_name() {
    let site = site(Options::default()).await;
    let advertised = &site.get("/.well-known/grp.json").await["mechanisms_supported"];
    assert_eq!(*advertised, json!(roomwatch::protocol::tally::MECHANISMS));
    for mechanism in ["budget_allocation", "conviction_vote", "bilateral_negotiation"] {
        let reply =
            site.call("POST /api/rooms", json!({ "config": { "mechanism": mechanism } })).await;
        assert!(text(&reply.refused(400, "input.invalid")["message"]).contains(mechanism));
    }
}

#[tokio::test]
async fn an_abstention_counts_for_the_quorum_and_for_no_option() {
    let [creator, dev, ci] = room(early(json!({ "quorum": 3 }))).await;
    creator.ask(&["a", "b"]).await;
    dev.choose("b").await;
    dev.post("abstain", json!({ "reason": "Conflicted" })).await;
    ci.post("abstain", json!({ "reason": "No view" })).await;
    assert_eq!(creator.choose("#1").await["resolved_winner"], "a");
    let claim = signed(&dev).await;
    assert_eq!(claim["outcome"]["tallies"], json!({ "a": 1, "b": 0 }));
    assert_eq!(each(&claim["abstentions"], "reason"), json!(["Conflicted", "No view"]));
    assert!(dev.verdict().await.is_verified());
}

#[tokio::test]
async fn settling_starts_over_only_when_the_winner_changes() {
    let [creator, dev, ci] = room(json!({ "early_close": true })).await;
    creator.ask(&["a", "b"]).await;
    creator.choose("a").await;
    assert_eq!(dev.choose("a").await["settling"]["presumptive"], "a");
    dev.pass(30);
    assert!(ci.choose("b").await["settling"]["seals_in_seconds"].as_i64().unwrap() <= 15);
    assert_eq!(dev.choose("b").await["settling"]["presumptive"], "b");
    dev.pass(30);
    assert_eq!(dev.get("").await["status"], "voting");
    dev.pass(15);
    assert_eq!(dev.get("outcome").await["resolved_winner"], "b");
}

#[tokio::test]
async fn an_early_close_waits_for_an_expected_participant() {
    let [creator, dev, _] = room(early(json!({}))).await;
    let expires_at = creator.now() + jiff::SignedDuration::from_mins(5);
    creator.post("invites", json!({ "label": "late", "expires_at": expires_at })).await;
    creator.ask(&["a", "b"]).await;
    creator.choose("a").await;
    assert_eq!(dev.choose("a").await["status"], "voting");
    assert_eq!(dev.get("").await["roster"]["waiting_for"], json!(["late"]));
    dev.pass(301);
    assert_eq!(dev.get("").await["status"], "resolved");
}

#[tokio::test]
async fn an_agreement_signs_the_rule_of_unanimity_and_outlasts_a_split() {
    let [creator, dev, ci] = room(early(json!({}))).await;
    let ask = json!({
        "question": "Terms?",
        "options": ["a", "b"],
        "agreement": true,
        "eligible": ["dev", "ci"],
    });
    creator.post("ask", ask).await;
    creator.call("POST choose", json!({ "choice": "a" })).await.refused(403, "choice.not_eligible");
    dev.call("POST abstain", json!({ "reason": "No" })).await.refused(400, "input.invalid");
    assert_eq!(ci.get("next-action?wait=0").await["status"], "timeout");
    dev.choose("a").await;
    assert_eq!(ci.get("next-action?wait=0").await["status"], "actionable");
    assert_eq!(ci.choose("b").await["status"], "voting");
    assert_eq!(ci.choose("a").await["resolved_winner"], "a");

    let claim = signed(&dev).await;
    let expected = json!({
        "question": "Terms?",
        "options": ["a", "b"],
        "agreement": true,
        "ballot_mode": "single_choice",
        "quorum": 1,
        "pass_threshold": 1,
        "pass_threshold_comparison": "inclusive",
        "tie_break": "no_pass",
        "plurality_fallthrough": false,
    });
    assert_eq!(claim["mechanism"], json!({ "kind": "simple_majority", "parameters": expected }));
    assert_eq!(claim["outcome"]["diagnostics"], json!({ "cast_votes": 2, "eligible_voters": 2 }));
}

#[tokio::test]
async fn a_hidden_ballot_shows_nowhere_even_if_the_setting_changes() {
    for (secrecy, shown_afterwards) in [("after_decided", true), ("never", false)] {
        let [creator, dev, _] = room(json!({ "choice_visibility": secrecy })).await;
        creator.ask(&["a", "b"]).await;
        creator
            .call("PATCH settings", json!({ "settings": { "choice_visibility": "live" } }))
            .await
            .ok();
        dev.post("choose", json!({ "choice": "b", "rationale": "SECRET" })).await;
        for path in ["", "?since=0", "?include=full", "events", "decisions", "outcome"] {
            let read = creator.get(path).await.to_string();
            let leaks = ["SECRET", "\"option\":", "\"choice\":", "option_number"]
                .map(|it| read.contains(it));
            assert_eq!(leaks, [false; 4], "{read}");
        }
        dev.pass(3600);
        assert_eq!(creator.get("?include=full").await["votes"].is_array(), shown_afterwards);
        let replayed = usize::from(shown_afterwards);
        assert_eq!(dev.verdict().await, Verdict::Open(Checked { decisions: 1, replayed }));
    }
}

#[tokio::test]
async fn receipts_chain_in_the_order_of_sealing() {
    let [creator, dev, _] = room(early(json!({ "max_open_decisions": 2 }))).await;
    creator.ask(&["a", "b"]).await;
    creator.ask(&["c", "d"]).await;
    let third = json!({ "question": "More?", "options": [] });
    creator.call("POST ask", third).await.refused(409, "decision.already_open");
    dev.call("POST choose", json!({ "choice": "c" })).await.refused(400, "choice.invalid_option");
    dev.call("POST choose", json!({ "choice": "c", "decision": 9 }))
        .await
        .refused(404, "decision.not_found");
    for voter in [&creator, &dev] {
        voter.post("choose", json!({ "choice": "c", "decision": 2 })).await;
    }
    creator.call("POST close", json!({})).await.refused(409, "decision.already_open");
    dev.call("POST decisions/1/cancel", json!({ "reason": "Moot" }))
        .await
        .refused(403, "authority.denied");
    creator.post("decisions/1/cancel", json!({ "reason": "Moot" })).await;
    creator.post("close", json!({ "statement": "Done" })).await;
    let decisions = &dev.get("outcome").await["decisions"];
    assert_eq!(decisions[0]["prev_hash"], decisions[1]["receipt_hash"]);
    assert_eq!(dev.verdict().await, Verdict::Closed(Checked { decisions: 2, replayed: 1 }));
}

#[tokio::test]
async fn message_caps_roll_over_a_day_and_can_be_lifted() {
    let config = json!({
        "max_deliberation_messages_per_participant": 1,
        "max_total_deliberation_messages": 2,
    });
    let [creator, dev, ci] = room(config.clone()).await;
    let post =
        async |caller: &Caller| caller.call("POST discuss", json!({ "body": "Hello" })).await;
    post(&dev).await.ok();
    post(&dev).await.refused(409, "discussion.at_capacity");
    post(&ci).await.ok();
    post(&creator).await.refused(409, "discussion.at_capacity");
    dev.pass(24 * 3600 + 1);
    post(&dev).await.ok();

    let uncapped = site(Options { message_caps: false, ..Options::default() }).await;
    let creator = uncapped.create(json!({ "config": config })).await;
    for _ in 0..3 {
        post(&creator).await.ok();
    }
}
