//! Ballots, in the form that each mechanism takes. Every one names its decision.

use std::collections::BTreeMap;

use serde_json::Number;

use crate::{
    app::{
        field::{Field, Kind, Picking},
        form::{Form, FormSpec},
        plan::{Planned, Proposal, Scene, require},
    },
    protocol::*,
    text::{Line, Tone},
};

/// A host leaves a ballot beyond these out of its tally, so none is sent.
const TOP_SCORE: f64 = 5.0;
const CREDITS: u64 = 9;

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Picked(Picking),
    Scores,
    Credits,
}

fn voting<'a>(scene: &Scene<'a>) -> Result<&'a Decision, String> {
    let decision = &scene.decision()?.decision;
    require(decision.status == DecisionStatus::Voting, "choosing has not begun")?;
    if let Some(caller) = decision.response_state.as_ref().map(|state| state.caller) {
        require(caller.eligible, "you are not among those who choose here")?;
        require(caller.may_submit || caller.may_revise, "your ballot is locked")?;
    }
    Ok(decision)
}

fn on(decision: &Decision, what: &str, write: Write) -> Proposal {
    let number = decision.seq;
    let still_open = move |room: &crate::room::Room| {
        room.decisions.get(&number).is_some_and(|known| known.decision.is_open())
    };
    Proposal::new(format!("{what} on decision #{number}"), write)
        .saying(&decision.question, Tone::Strong)
        .guarded(move |room| require(still_open(room), &format!("decision #{number} has closed")))
}

pub fn accept(scene: &Scene) -> Planned {
    let decision = voting(scene)?;
    let completion =
        decision.action_completion.as_ref().ok_or("this decision completes no action")?;
    let result = completion.result.as_ref().map(|result| scene.room.describe_result(result));
    let write = Write::Choose {
        decision: decision.seq,
        choice: Ballot::One("1".to_owned()),
        rationale: None,
    };
    on(decision, "Accept the completion", write)
        .saying(
            format!(
                "Once everyone accepts, \"{}\" completes with:",
                scene.room.action_title(&completion.action_id)
            ),
            Tone::Plain,
        )
        .quoting(Some(result.as_deref().unwrap_or("no stated result")))
        .plan()
}

pub fn choose(scene: &Scene) -> Planned {
    let decision = voting(scene)?.clone();
    if decision.action_completion.is_some() {
        return accept(scene);
    }
    require(!decision.options.is_empty(), "there is no option to choose yet")?;
    let mechanism = scene.room.config.as_ref().and_then(|config| config.mechanism.as_ref());
    let (shape, how) = match mechanism.ok_or("the room's mechanism has not been read")? {
        Mechanism::SimpleMajority | Mechanism::Supermajority | Mechanism::Plurality => {
            (Shape::Picked(Picking::One), "Choose one.")
        }
        Mechanism::Approval => {
            (Shape::Picked(Picking::Several), "Mark every option that you accept, with space.")
        }
        Mechanism::RankedChoice | Mechanism::RankedPairwise => {
            (Shape::Picked(Picking::Ranked), "Rank options with space, the best first.")
        }
        Mechanism::ScoreVote => (Shape::Scores, "Score options from 0 to 5."),
        Mechanism::QuadraticVote => (
            Shape::Credits,
            "Spend up to 9 whole credits. An option gets the square root of its share.",
        ),
        Mechanism::Other(name) => {
            return Err(format!("roomwatch does not know the ballot of \"{name}\""));
        }
    };
    let mut fields = match shape {
        Shape::Picked(picking) => {
            vec![Field::new("Choice", Kind::Pick(picking, decision.options.clone()))]
        }
        _ => weight_labels(&decision)
            .map(|label| Field::new(label, Kind::Line(8)).optional("0"))
            .collect(),
    };
    fields.push(Field::new("Rationale", Kind::Line(limit::NOTE)).optional(""));
    let (title, draft) =
        (format!("Choose · {}", decision.question), format!("choose/{}", decision.seq));
    let form = FormSpec::new(title, draft, fields, move |form, _| {
        let (choice, rationale) = (ballot(form, &decision, shape)?, form.optional("Rationale"));
        let words = match &choice {
            Ballot::One(option) => option.clone(),
            Ballot::Several(options) => options.join("\n"),
            Ballot::Weighted(weights) => {
                weights.iter().map(|(option, weight)| format!("{weight}: {option}\n")).collect()
            }
        };
        on(
            &decision,
            "Cast your ballot",
            Write::Choose { decision: decision.seq, choice, rationale },
        )
        .quoting(Some(&words))
        .plan()
    });
    FormSpec { intro: vec![Line::of(how, Tone::Muted)], ..form }.plan()
}

fn weight_labels(decision: &Decision) -> impl Iterator<Item = String> {
    decision.options.iter().zip(1..).map(|(option, number)| format!("{number}. {option}"))
}

fn ballot(form: &Form, decision: &Decision, shape: Shape) -> Result<Ballot, String> {
    let mut picked =
        form.picks("Choice").iter().filter_map(|at| decision.options.get(*at).cloned());
    match shape {
        Shape::Picked(Picking::One) => {
            return picked.next().map(Ballot::One).ok_or_else(|| "choose an option".to_owned());
        }
        Shape::Picked(_) => return Ok(Ballot::Several(picked.collect())),
        Shape::Scores | Shape::Credits => {}
    }
    let mut weights = BTreeMap::new();
    for (label, option) in weight_labels(decision).zip(&decision.options) {
        let Some(text) = form.optional(&label) else { continue };
        let fits = |weight: &Number| match shape {
            Shape::Credits => weight.as_u64().is_some_and(|credits| credits <= CREDITS),
            _ => weight.as_f64().is_some_and(|score| (0.0..=TOP_SCORE).contains(&score)),
        };
        let expected = if shape == Shape::Credits {
            "a whole number from 0 to 9"
        } else {
            "a number from 0 to 5"
        };
        weights.insert(
            option.clone(),
            text.trim()
                .parse()
                .ok()
                .filter(fits)
                .ok_or(format!("\"{option}\" needs {expected}"))?,
        );
    }
    let spent: u64 = weights.values().filter_map(Number::as_u64).sum();
    require(
        shape != Shape::Credits || spent <= CREDITS,
        &format!("that spends {spent} credits, and you have {CREDITS}"),
    )?;
    require(
        weights.values().any(|weight| weight.as_f64() > Some(0.0)),
        "give at least one option more than 0",
    )?;
    Ok(Ballot::Weighted(weights))
}

pub fn abstain(scene: &Scene) -> Planned {
    let decision = voting(scene)?.clone();
    require(
        !decision.agreement,
        "an agreement needs everyone's acceptance, so nobody can abstain",
    )?;
    let fields = vec![Field::new("Reason", Kind::Line(limit::REASON))];
    FormSpec::new(
        format!("Abstain · {}", decision.question),
        format!("abstain/{}", decision.seq),
        fields,
        move |form, _| {
            on(
                &decision,
                "Abstain",
                Write::Abstain { decision: decision.seq, reason: form.text("Reason") },
            )
            .saying(
                "It counts towards the quorum and supports no option. Your reason is always shown.",
                Tone::Plain,
            )
            .plan()
        },
    )
    .plan()
}
