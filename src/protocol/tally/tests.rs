use serde_json::{Value, json};

use super::{Decided::*, Mechanism::*, *};
use crate::protocol::Ballot;

fn options() -> Vec<String> {
    ["a", "b", "c"].map(String::from).into()
}

fn read(rule: &Rule, ballot: &Value) -> Result<Marks, Spoiled> {
    let find = |name: &str| rule.options.iter().position(|option| option == name);
    rule.read(&Ballot::deserialize(ballot).unwrap(), find)
}

fn votes(marks: &[Marks]) -> Vec<Vote<'_>> {
    marks.iter().map(|marks| Vote { marks, weight: 1.0 }).collect()
}

fn count(rule: &Rule, ballots: &Value, abstained: usize, eligible: usize, seed: &str) -> Tally {
    let ballots = ballots.as_array().unwrap().iter();
    let marks: Vec<_> = ballots.filter_map(|ballot| read(rule, ballot).ok()).collect();
    rule.count(&votes(&marks), Turnout { cast: marks.len(), abstained, eligible }, seed)
}

#[test]
fn each_mechanism_draws_its_line_where_the_specification_does() {
    let transfer = json!([["a"], ["a"], ["b"], ["b"], ["c", "b"]]);
    let compromise = json!([["a", "c"], ["a", "c"], ["b", "c"], ["b", "c"], ["c"]]);
    for (mechanism, ballots, abstained, expected) in [
        (SimpleMajority, json!(["a", "a", "a", "b", "b"]), 0, Passed(0)),
        (SimpleMajority, json!(["a", "a", "a", "b", "b", "c"]), 0, Rejected),
        (SimpleMajority, json!(["a", "a"]), 0, NoQuorum),
        (SimpleMajority, json!(["b"]), 2, Passed(1)),
        (SimpleMajority, json!([]), 6, Rejected),
        (Supermajority, json!(["a", "a", "a", "a", "b", "b"]), 0, Passed(0)),
        (Supermajority, json!(["a", "a", "a", "b", "b"]), 0, Rejected),
        (Plurality, json!(["a", "b", "c", "c"]), 0, Led(2)),
        (Approval, json!([["a", "a", "a", "b"], ["b"], ["c", "b"]]), 0, Passed(1)),
        (RankedChoice, transfer, 0, Passed(1)),
        (RankedPairwise, compromise, 0, Passed(2)),
        (ScoreVote, json!([{ "a": 5, "b": 3 }, { "b": 2.5 }, { "c": 1 }]), 0, Passed(1)),
        (QuadraticVote, json!([{ "a": 9 }, { "b": 4 }, { "b": 4 }]), 0, Passed(1)),
    ] {
        let options = options();
        let tally = count(&Rule::of(&mechanism, &options, 0.5), &ballots, abstained, 6, "seed");
        assert_eq!(tally.outcome, expected, "{mechanism} {ballots}");
    }
}

#[test]
fn a_spoiled_ballot_is_named() {
    for (mechanism, ballot, expected) in [
        (Plurality, json!(["a"]), Spoiled::Shape),
        (ScoreVote, json!("a"), Spoiled::Shape),
        (Approval, json!(["a", "d"]), Spoiled::UnknownOption),
        (RankedChoice, json!(["a", "a"]), Spoiled::Repeated),
        (RankedPairwise, json!([]), Spoiled::Blank),
        (ScoreVote, json!({ "a": 0 }), Spoiled::Blank),
        (ScoreVote, json!({ "a": 5.5 }), Spoiled::OutOfRange),
        (QuadraticVote, json!({ "a": 5, "b": 5 }), Spoiled::OutOfRange),
        (QuadraticVote, json!({ "a": 12, "b": -3 }), Spoiled::OutOfRange),
    ] {
        assert_eq!(read(&Rule::of(&mechanism, &options(), 0.0), &ballot), Err(expected));
    }
}

#[test]
fn a_tie_among_numbers_is_drawn_in_the_order_of_their_values() {
    let options = ["30", "15", "60"].map(String::from);
    let rule = Rule::of(&Plurality, &options, 0.5);
    let winner = |seed| count(&rule, &json!(["30", "15"]), 0, 2, seed).outcome.winner().unwrap();
    assert_eq!(["d1", "d2", "d3", "d4", "d5", "d6"].map(winner), [1, 0, 0, 0, 1, 0]);
}

#[test]
fn a_locked_winner_survives_whatever_the_silent_do() {
    let options = options();
    let mut rng = fastrand::Rng::with_seed(1);
    for mechanism in MECHANISMS {
        let rule = Rule::of(&mechanism, &options, 0.5);
        let mut locks = 0;
        for _ in 0..500 {
            let mut ballot = || match (rule.method, rng.usize(..6).saturating_sub(3)) {
                (Method::Single(_), option) => Marks::One(option),
                (Method::Score { .. }, option) => Marks::Weighted(vec![(option, 5.0)]),
                (Method::Quadratic { .. }, option) => Marks::Weighted(vec![(option, 9.0)]),
                (_, option) => Marks::Several(vec![option]),
            };
            let marks = [(); 5].map(|()| ballot());
            let turnout = |cast| Turnout { cast, abstained: 0, eligible: 5 };
            let winner =
                |cast| rule.count(&votes(&marks[..cast]), turnout(cast), "seed").outcome.winner();
            for cast in (0..5).filter(|n| rule.is_locked(&votes(&marks[..*n]), turnout(*n))) {
                assert!(winner(cast).is_some() && winner(cast) == winner(5), "{marks:?}");
                locks += 1;
            }
        }
        assert_eq!(locks == 0, matches!(mechanism, RankedChoice | RankedPairwise));
    }
}

/// `GRP_SCHEMAS` names the folder that also holds elections counted by the reference engine.
#[test]
#[ignore = "needs ../shared"]
fn every_election_of_the_reference_engine_comes_out_the_same() {
    let folder = std::env::var_os("GRP_SCHEMAS").unwrap();
    let lines = std::fs::read_to_string(std::path::Path::new(&folder).join("tallies.jsonl"));
    for line in lines.unwrap().lines() {
        let case: Value = line.parse().unwrap();
        let options = Vec::<String>::deserialize(&case["parameters"]["options"]).unwrap();
        let rule = Rule::of(&Mechanism::deserialize(&case["mechanism"]).unwrap(), &options, 0.0);
        let signed = rule.as_signed(&case["parameters"]).unwrap();
        assert_eq!(signed.method, rule.method, "{line}");
        let eligible = case["eligible"].as_u64().unwrap();
        let seed = case["seed"].as_str().unwrap();
        let Tally { outcome, scores } = count(&signed, &case["ballots"], 0, eligible as _, seed);
        let ours = json!([outcome.word(), outcome.winner().map(|at| &options[at])]);
        assert_eq!(ours, json!([case["outcome"], case["winner"]]), "{line}");
        for (option, score) in options.iter().zip(scores) {
            let rounded = |score: Option<f64>| score.map(|score| (score / ROUNDING).round());
            assert_eq!(rounded(score), rounded(case["scores"][option].as_f64()), "{line}");
        }
    }
}
