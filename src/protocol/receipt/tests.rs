use serde_json::json;

use super::*;

const ROOM: &str = "https://host.example/r/release-plan";

fn signer() -> Signer {
    Signer::from_seed(&[7; 32])
}

fn verdict(outcome: &Value) -> Verdict {
    verify(outcome, "release-plan", &[signer().public_key().clone()])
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
            "room_id": ROOM,
            "decision_id": "d",
            "mechanism": {
                "kind": "simple_majority",
                "parameters": { "question": "Ship?", "options": ["yes", "no"] },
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
    let conclusion =
        listed(&json!({ "decision_kind": "conclusion", "room_id": ROOM, "prev_hash": previous }));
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
        ("resolved_outcome", json!("no_pass"), Fault::Differs),
        ("options", json!(["yes", "maybe"]), Fault::Differs),
        ("agreement", json!(true), Fault::Differs),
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
        ("/outcome/diagnostics/eligible_voters", json!(1), failed(1, Fault::Tally)),
        ("/outcome/diagnostics", json!({}), failed(1, Fault::Malformed)),
        ("/outcome/status", json!("canceled"), failed(1, Fault::Tally)),
        ("/outcome/status", json!("won"), failed(1, Fault::Malformed)),
        ("/outcome/tallies", json!({ "yes": 2, "maybe": 0 }), failed(1, Fault::Tally)),
        ("/votes", Value::Null, failed(1, Fault::Malformed)),
        ("/votes/1/choice", json!(7), failed(1, Fault::Malformed)),
        ("/mechanism/parameters/options", json!(["yes", "yes"]), failed(1, Fault::Malformed)),
        ("/room_id", Value::Null, failed(1, Fault::Malformed)),
        ("/room_id", json!("https://host.example/r/another"), failed(1, Fault::OtherRoom)),
        ("/prev_hash", Value::Null, failed(2, Fault::Fork)),
    ] {
        let outcome = room(|claim| *claim.pointer_mut(pointer).unwrap() = value.clone());
        assert_eq!(verdict(&outcome), expected, "{pointer}");
    }
}

#[test]
fn what_cannot_be_replayed_is_not_said_to_be() {
    for (pointer, value) in [("/votes", json!([])), ("/mechanism/kind", json!("conviction_vote"))] {
        let verdict = verdict(&room(|claim| *claim.pointer_mut(pointer).unwrap() = value.clone()));
        assert_eq!(verdict, Verdict::Closed(Checked { decisions: 3, replayed: 0 }));
        assert!(verdict.sentence().contains("no tally could be replayed"));
    }
}

#[test]
fn a_host_without_signatures_is_neither_verified_nor_failed() {
    let open = json!({ "decisions": [{ "seq": 1 }] });
    let unsigned = json!({ "decisions": [{ "seq": 1, "resolved_winner": "yes" }] });
    let verdicts = [verdict(&open), verdict(&unsigned), verify(&room(|_| ()), "release-plan", &[])];
    assert_eq!(verdicts, [Verdict::NoReceipts, Verdict::Unsigned, Verdict::NoKeys]);
    assert!(verdicts.iter().all(|verdict| !verdict.is_verified() && !verdict.is_failure()));
    assert!(verdict(&json!("<html>")).is_failure());
}

/// The verdict on one decision with these parameters, in which "yes" won with three of five votes.
fn three_of_five(kind: &str, parameters: Value, edit: impl Fn(&mut Value)) -> Verdict {
    verdict(&room(|claim| {
        let vote = |(agent, choice)| json!({ "agent_id": format!("{agent}"), "choice": choice });
        claim["votes"] = (0..).zip(["yes", "yes", "yes", "no", "no"]).map(vote).collect();
        claim["outcome"]["tallies"] = json!({ "yes": 3, "no": 2 });
        claim["outcome"]["diagnostics"] = json!({ "cast_votes": 5, "eligible_voters": 5 });
        claim["mechanism"]["kind"] = json!(kind);
        for (key, value) in parameters.as_object().unwrap() {
            claim["mechanism"]["parameters"][key] = value.clone();
        }
        edit(claim);
    }))
}

#[test]
fn a_mechanism_binds_a_receipt_that_signs_no_rule_or_hides_its_ballots() {
    let replayed = |replayed| Verdict::Closed(Checked { decisions: 3, replayed });
    let hide = |claim: &mut Value| claim["votes"] = json!([]);
    assert_eq!(three_of_five("simple_majority", json!({}), |_| ()), replayed(3));
    assert_eq!(three_of_five("simple_majority", json!({}), hide), replayed(0));
    assert_eq!(three_of_five("supermajority", json!({}), |_| ()), failed(1, Fault::Threshold));
    for weaker in [json!({ "pass_threshold": 0.5 }), json!({ "plurality_fallthrough": true })] {
        assert_eq!(three_of_five("supermajority", weaker, |_| ()), failed(1, Fault::Threshold));
    }
    assert_eq!(three_of_five("supermajority", json!({}), hide), failed(1, Fault::Threshold));
    let agreement = three_of_five("simple_majority", json!({ "agreement": true }), hide);
    assert_eq!(agreement, failed(1, Fault::Agreement));
    for nonsense in [json!({ "quorum": "half" }), json!({ "pass_threshold": -1 })] {
        assert_eq!(three_of_five("plurality", nonsense, |_| ()), failed(1, Fault::Malformed));
    }
}

#[test]
fn a_quorum_is_unknown_only_where_abstentions_are_signed_in_an_unknown_form() {
    let short = |key: &str, abstentions: Value| {
        three_of_five("simple_majority", json!({ "quorum": 1 }), |claim| {
            claim["outcome"]["diagnostics"]["eligible_voters"] = json!(6);
            claim[key] = abstentions.clone();
        })
    };
    let replayed = |replayed| Verdict::Closed(Checked { decisions: 3, replayed });
    assert_eq!(short("abstentions", json!([{}])), replayed(3));
    assert_eq!(short("responses", json!({ "abstained": 1 })), replayed(0));
    assert_eq!(short("abstentions", json!([])), failed(1, Fault::Quorum));
    assert_eq!(short("overrides", json!([])), failed(1, Fault::Quorum));
}

#[test]
fn a_key_that_is_signed_twice_is_malformed() {
    use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD as BASE64};
    let header = BASE64.encode(r#"{"alg":"EdDSA","typ":"t","kid":"k"}"#);
    let parses =
        |payload| Jws::parse(&format!("{header}.{}.", BASE64.encode(payload)), "t").is_ok();
    assert!(parses(r#"{"a": {"b": "x\":\\", "c:": 1}, "b": 2}"#));
    assert!(!parses(r#"{"a": {"b": 1, "\u0062": 2}}"#));
}

#[test]
fn the_list_cannot_speak_for_another_room_or_headline_another_winner() {
    let mut outcome = room(|_| ());
    let keys = [signer().public_key().clone()];
    assert_eq!(verify(&outcome, "another", &keys), failed(1, Fault::OtherRoom));
    outcome["resolved_winner"] = json!("no");
    let differs = Verdict::Failed { receipt: Subject::Outcome, fault: Fault::Differs };
    assert_eq!(verdict(&outcome), differs);
}

/// `GRP_SCHEMAS` names the folder that also holds receipts signed by the reference implementation.
#[test]
#[ignore = "needs ../shared"]
fn the_reference_receipts_are_judged_rightly() {
    let folder = std::env::var_os("GRP_SCHEMAS").unwrap();
    let file = std::fs::read(std::path::Path::new(&folder).join("receipts.json")).unwrap();
    let file: Value = serde_json::from_slice(&file).unwrap();
    let keys = Vec::<Jwk>::deserialize(&file["keys"]).unwrap();
    for case in file["cases"].as_array().unwrap() {
        let verdict = verify(&case["outcome"], case["slug"].as_str().unwrap(), &keys);
        let replayed = verdict == Verdict::Open(Checked { decisions: 1, replayed: 1 });
        let right = if case["sound"] == true { replayed } else { verdict.is_failure() };
        assert!(right, "{}: {verdict:?}", case["slug"]);
    }
}
