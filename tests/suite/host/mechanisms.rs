//! The five mechanisms whose ballot is not a single option, from the ballot to its replay.

use roomwatch::protocol::receipt::{Checked, Verdict};
use serde_json::{Value, json};

use crate::support::site::{Caller, room, text};

const REPLAYED: Verdict = Verdict::Open(Checked { decisions: 1, replayed: 1 });

async fn asked(mechanism: &str) -> [Caller; 3] {
    let voters = room(json!({ "mechanism": mechanism, "early_close": true })).await;
    voters[0].ask(&["a", "b", "c"]).await;
    voters
}

#[tokio::test]
async fn each_is_cast_by_text_or_number_then_sealed_and_replayed() {
    for (mechanism, words, ballots, first, scores) in [
        (
            "approval",
            "array of every option",
            json!([["1", "b", "a"], ["b"], "b"]),
            json!(["a", "b"]),
            json!({ "a": 1, "b": 3, "c": 0 }),
        ),
        (
            "ranked_choice",
            "ranked array",
            json!([["#2", "a"], ["b"], ["c"]]),
            json!(["b", "a"]),
            json!({ "a": 0, "b": 2, "c": 1 }),
        ),
        (
            "ranked_pairwise",
            "ranked array",
            json!([["a", "2"], ["c", "b"], ["b", "a"]]),
            json!(["a", "b"]),
            json!({ "a": 0, "b": 2, "c": -2 }),
        ),
        (
            "score_vote",
            "scores from 0 to 5",
            json!([{ "1": 4.5 }, { "b": 3 }, { "b": 2 }]),
            json!({ "a": 4.5 }),
            json!({ "a": 4.5, "b": 5, "c": 0 }),
        ),
        (
            "quadratic_vote",
            "credits",
            json!([{ "a": 9 }, { "b": 4 }, { "2": 4 }]),
            json!({ "a": 9 }),
            json!({ "a": 3, "b": 4, "c": 0 }),
        ),
    ] {
        let voters = asked(mechanism).await;
        assert!(text(&voters[0].get("").await["rules"]["how_to_choose"]).contains(words));
        for (at, voter) in voters.iter().enumerate() {
            voter.post("choose", json!({ "choice": ballots[at] })).await;
        }
        assert_eq!(voters[1].get("").await["choices"][0]["choice"], first, "{mechanism}");
        voters[0].pass(45);
        let count = voters[0].get("outcome").await["resolution_payload"].take();
        assert_eq!((&count["winner"], &count["per_option_score"]), (&json!("b"), &scores));
        assert_eq!(voters[0].verdict().await, REPLAYED, "{mechanism}");
    }
}

#[tokio::test]
async fn a_ballot_that_would_not_count_is_refused_with_the_right_form() {
    for (mechanism, ballot, code) in [
        ("approval", json!([]), "input.invalid"),
        ("approval", json!(["a", "d"]), "choice.invalid_option"),
        ("ranked_choice", json!(["a", "1"]), "input.invalid"),
        ("score_vote", json!("a"), "input.invalid"),
        ("score_vote", json!({ "a": 1, "1": 2 }), "input.invalid"),
        ("quadratic_vote", json!({ "a": 1.5 }), "input.invalid"),
        ("quadratic_vote", json!({ "a": 5, "b": 5 }), "input.invalid"),
    ] {
        let [voter, ..] = asked(mechanism).await;
        let refusal =
            voter.call("POST choose", json!({ "choice": ballot })).await.refused(400, code);
        assert!(text(&refusal["hint"]).starts_with("choose with"));
    }
}

#[tokio::test]
async fn nothing_wins_a_ranked_vote_in_which_everyone_abstained() {
    for mechanism in ["ranked_choice", "ranked_pairwise"] {
        let voters = asked(mechanism).await;
        for voter in &voters {
            voter.post("abstain", json!({ "reason": "No view" })).await;
        }
        voters[0].pass(45);
        let outcome = voters[0].get("outcome").await;
        assert_eq!(
            (text(&outcome["status"]), &outcome["resolved_winner"]),
            ("resolved", &Value::Null)
        );
        assert_eq!(voters[0].verdict().await, REPLAYED);
    }
}

#[tokio::test]
async fn a_threshold_can_raise_a_majority_but_not_lower_it() {
    let [creator, dev, _] = room(json!({ "threshold": 0.5 })).await;
    creator.ask(&["a", "b"]).await;
    assert_eq!(
        dev.get("").await["decision"]["response_state"]["threshold"]["comparison"],
        "strict"
    );
    let lower = json!({ "config": { "mechanism": "supermajority", "threshold": 0.6 } });
    creator.stranger().call("POST /api/rooms", lower).await.refused(400, "input.invalid");
}
