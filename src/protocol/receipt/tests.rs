use serde_json::json;

use super::*;

fn signer() -> Signer {
    Signer::from_seed(&[7; 32])
}

fn verdict(outcome: &Value) -> Verdict {
    verify(outcome, &[signer().public_key().clone()])
}

fn failed(number: u64, fault: Fault) -> Verdict {
    Verdict::Failed { receipt: Subject::Decision(DecisionNumber(number)), fault }
}

fn listed(claim: &Value) -> Value {
    let jws = signer().sign(&json!({ "grp": claim }));
    json!({
        "seq": claim["sequence"],
        "question": "Ship?",
        "resolved_winner": claim["outcome"]["winning_option"],
        "prev_hash": claim["prev_hash"],
        "receipt_hash": hash(&jws),
        "receipt_jws": jws,
    })
}

/// A room whose decisions were sealed in the order 2, 1, 3, each signed after `edit`.
fn room(edit: impl Fn(&mut Value)) -> Value {
    let mut decisions = Vec::new();
    let mut previous = Value::Null;
    for number in [2, 1, 3] {
        let mut claim = json!({
            "room_id": "https://host.example/r/release-plan",
            "mechanism": {
                "kind": "simple_majority",
                "parameters": { "question": "Ship?", "options": ["yes", "no"], "agreement": true },
            },
            "votes": [{ "agent_id": "a", "choice": "yes" }, { "agent_id": "b", "choice": "yes" }],
            "outcome": {
                "status": "completed",
                "winning_option": "yes",
                "tallies": { "yes": 2, "no": 0 },
                "diagnostics": { "cast_votes": 2, "eligible_voters": 2 },
            },
            "prev_hash": previous,
            "sequence": number,
        });
        edit(&mut claim);
        decisions.push(listed(&claim));
        previous = listed(&claim)["receipt_hash"].take();
    }
    decisions.swap(0, 1);
    let conclusion = listed(&json!({ "decision_kind": "conclusion", "prev_hash": previous }));
    json!({ "slug": "release-plan", "decisions": decisions, "conclusion": conclusion })
}

#[test]
fn the_chain_follows_the_order_of_sealing() {
    let mut outcome = room(|_| ());
    let all = Checked { decisions: 3, replayed: 3 };
    assert_eq!(verdict(&outcome), Verdict::Closed(all));
    outcome["conclusion"] = Value::Null;
    assert_eq!(verdict(&outcome), Verdict::Open(all));
}

#[test]
fn a_change_to_the_list_fails_by_name() {
    let sound = room(|_| ());
    let jws = |at: usize| sound["decisions"][at]["receipt_jws"].as_str().unwrap();
    let (signed, _) = jws(0).rsplit_once('.').unwrap();
    let (_, signature) = jws(1).rsplit_once('.').unwrap();
    for (field, value, fault) in [
        ("receipt_jws", json!(format!("{signed}.{signature}")), Fault::Signature),
        ("receipt_jws", json!("not a receipt"), Fault::Malformed),
        ("receipt_jws", Value::Null, Fault::Missing),
        ("receipt_jws", json!(Signer::from_seed(&[8; 32]).sign(&json!({}))), Fault::UnknownKey),
        ("receipt_hash", json!("sha256:00"), Fault::Hash),
        ("prev_hash", Value::Null, Fault::Link),
        ("resolved_winner", json!("no"), Fault::Differs),
        ("question", json!("Hold?"), Fault::Differs),
    ] {
        let mut outcome = sound.clone();
        outcome["decisions"][0][field] = value;
        assert_eq!(verdict(&outcome), failed(1, fault), "{field}");
    }
}

#[test]
fn a_receipt_that_is_left_out_breaks_the_next_link() {
    let without = |at| {
        let mut outcome = room(|_| ());
        outcome["decisions"].as_array_mut().unwrap().remove(at);
        verdict(&outcome)
    };
    assert_eq!(without(0), failed(3, Fault::Link));
    assert_eq!(without(2), Verdict::Failed { receipt: Subject::Conclusion, fault: Fault::Link });
}

#[test]
fn a_valid_signature_does_not_excuse_a_false_claim() {
    for (pointer, value, expected) in [
        ("/votes/1/choice", json!("no"), failed(1, Fault::Tally)),
        ("/votes/1/agent_id", json!("a"), failed(1, Fault::Tally)),
        ("/outcome/diagnostics/eligible_voters", json!(3), failed(1, Fault::Tally)),
        ("/room_id", json!("https://host.example/r/another"), failed(1, Fault::OtherRoom)),
        ("/prev_hash", Value::Null, failed(2, Fault::Fork)),
    ] {
        let outcome = room(|claim| *claim.pointer_mut(pointer).unwrap() = value.clone());
        assert_eq!(verdict(&outcome), expected, "{pointer}");
    }
}

#[test]
fn what_cannot_be_replayed_is_not_said_to_be() {
    for (pointer, value) in [
        ("/votes", json!([])),
        ("/mechanism/kind", json!("ranked_choice")),
        ("/mechanism/parameters/agreement", json!(false)),
    ] {
        let verdict = verdict(&room(|claim| *claim.pointer_mut(pointer).unwrap() = value.clone()));
        assert_eq!(verdict, Verdict::Closed(Checked { decisions: 3, replayed: 0 }));
        assert!(verdict.sentence().contains("no tally could be replayed"));
    }
}

#[test]
fn a_host_without_signatures_is_neither_verified_nor_failed() {
    let open = json!({ "decisions": [{ "seq": 1 }] });
    let unsigned = json!({ "decisions": [{ "seq": 1, "resolved_winner": "yes" }] });
    let verdicts = [verdict(&open), verdict(&unsigned), verify(&room(|_| ()), &[])];
    assert_eq!(verdicts, [Verdict::NoReceipts, Verdict::Unsigned, Verdict::NoKeys]);
    assert!(verdicts.iter().all(|verdict| !verdict.is_verified() && !verdict.is_failure()));
    assert!(verdict(&json!("<html>")).is_failure());
}
