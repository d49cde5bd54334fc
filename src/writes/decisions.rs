//! Asking a question, running its decision, and ballots. Every write names its decision.

use std::collections::BTreeMap;

use jiff::SignedDuration;
use serde_json::Number;

use super::{Built, Proposal, within};
use crate::{
    protocol::*,
    room::{Act, Denied, KnownDecision, Room, require},
    text::{self, Line, Tone},
};

/// A host leaves a ballot beyond these out of its tally, so none is sent.
const TOP_SCORE: f64 = 5.0;
const CREDITS: u64 = 9;
/// Bytes of an option past which a ballot names it by its number.
const SPELLED_OUT: usize = 1_000;

#[derive(Default)]
pub struct Question {
    pub question: String,
    pub context: Option<String>,
    pub options: Vec<String>,
    /// It passes only if everyone accepts.
    pub agreement: bool,
    pub collect_for: Option<SignedDuration>,
    pub choose_for: Option<SignedDuration>,
}

/// The form that a ballot takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    One,
    Several,
    Ranked,
    Scores,
    Credits,
}

/// An option on a ballot, by its place from 0, with its score or credits as they were typed.
pub struct Marked {
    pub option: usize,
    pub weight: Option<String>,
}

pub fn ask(room: &Room, asked: Question) -> Built {
    room.may(Act::Ask)?;
    let Question { question, context, options, agreement, collect_for, choose_for } = asked;
    within("the question", &question, limit::QUESTION)?;
    for (option, number) in options.iter().zip(1..) {
        within(&format!("option {number}"), option, 1..=limit::OPTION)?;
    }
    let count = text::count(options.len(), "option");
    let listed = numbered(&options);
    let write = Write::Ask {
        question: question.clone(),
        context,
        options,
        agreement: agreement.then_some(true),
        proposal_window: collect_for.map(|time| time.as_secs()),
        voting_window: choose_for.map(|time| time.as_secs()),
    };
    Ok(Proposal::new("Ask your question", write)
        .saying(question, Tone::Strong)
        .saying(format!("It opens a decision with {count}."), Tone::Plain)
        .quoting(Some(&listed)))
}

fn numbered(options: &[String]) -> String {
    options.iter().zip(1..).map(|(option, number)| format!("{number}. {option}\n")).collect()
}

fn on(seen: &Decision, what: &str, write: Write) -> Proposal {
    let number = seen.seq;
    Proposal::new(format!("{what} decision #{number}"), write)
        .saying(&seen.question, Tone::Strong)
        .guarded(move |room| still_open(room, number).map(drop))
}

fn still_open(room: &Room, number: DecisionNumber) -> Result<&KnownDecision, Denied> {
    let open = room.decisions.get(&number).filter(|now| now.decision.is_open());
    Ok(open.ok_or(format!("decision #{number} has closed"))?)
}

pub fn propose(room: &Room, seen: &Decision, option: String) -> Built {
    room.may(Act::Propose(seen))?;
    within("the option", &option, 1..=limit::OPTION)?;
    let write = Write::Propose { decision: seen.seq, option: option.clone() };
    Ok(on(seen, "Add this option to", write).quoting(Some(&option)))
}

pub fn start_choosing(room: &Room, seen: &KnownDecision) -> Built {
    let decision = &seen.decision;
    room.may(Act::StartChoosing(decision))?;
    let number = decision.seq;
    let options = whole_options(seen)?.to_vec();
    let decision_id = decision.id.clone().ok_or("the list of decisions is still being read")?;
    Ok(on(decision, "Start the vote on", Write::StartChoosing { decision_id })
        .saying("No more options can then be added.", Tone::Plain)
        .quoting(Some(&numbered(&options)))
        .guarded(move |room| {
            let same = room.decisions.get(&number).is_some_and(|it| it.decision.options == options);
            require(same, "the options have changed since you chose this")
        }))
}

pub fn cancel(room: &Room, seen: &Decision, reason: String) -> Built {
    room.may(Act::CancelDecision(seen))?;
    Ok(on(seen, "Cancel", Write::CancelDecision { decision: seen.seq, reason })
        .saying("▲ It ends undecided, for good, with a receipt that says so.", Tone::Warn))
}

pub fn abstain(room: &Room, seen: &Decision, reason: String) -> Built {
    room.may(Act::Abstain(seen))?;
    let says = "You count as having voted, for no option. Your reason is always shown.";
    Ok(on(seen, "Abstain on", Write::Abstain { decision: seen.seq, reason })
        .saying(says, Tone::Plain))
}

/// The one ballot of a decision that completes an action.
pub fn accept(room: &Room, seen: &Decision) -> Built {
    room.may(Act::Vote(seen))?;
    let completion = seen.action_completion.as_ref().ok_or("this decision completes no action")?;
    let result = completion.result.as_ref().map(|result| room.describe_result(result));
    let title = room.action_title(&completion.action_id);
    let write =
        Write::Choose { decision: seen.seq, choice: Ballot::One("1".to_owned()), rationale: None };
    Ok(on(seen, "Accept the result in", write)
        .saying(format!("Once everyone accepts, \"{title}\" completes with:"), Tone::Plain)
        .quoting(Some(result.as_deref().unwrap_or("no stated result"))))
}

fn whole_options(seen: &KnownDecision) -> Result<&[String], Denied> {
    require(seen.has_whole_options(), "the options have not been read in full yet")?;
    Ok(&seen.decision.options)
}

/// The ballot that the reader may cast.
pub fn shape(room: &Room, seen: &KnownDecision) -> Result<Shape, Denied> {
    room.may(Act::Vote(&seen.decision))?;
    require(!whole_options(seen)?.is_empty(), "there is no option to choose yet")?;
    if seen.decision.agreement {
        return Ok(Shape::One);
    }
    let mechanism = room.config.as_ref().and_then(|config| config.mechanism.as_ref());
    Ok(match mechanism.ok_or("the room's mechanism has not been read")? {
        Mechanism::SimpleMajority | Mechanism::Supermajority | Mechanism::Plurality => Shape::One,
        Mechanism::Approval => Shape::Several,
        Mechanism::RankedChoice | Mechanism::RankedPairwise => Shape::Ranked,
        Mechanism::ScoreVote => Shape::Scores,
        Mechanism::QuadraticVote => Shape::Credits,
        Mechanism::Other(name) => {
            return Err(format!("roomwatch does not know the ballot of \"{name}\"").into());
        }
    })
}

pub fn choose(
    room: &Room,
    seen: &KnownDecision,
    marks: &[Marked],
    rationale: Option<String>,
) -> Built {
    choose_as_read(room, seen, marks, rationale, &|_| None)
}

/// Each choice is an option's text or its number, with `=N` for a score or credits.
pub fn choose_by_name(
    room: &Room,
    seen: &KnownDecision,
    choices: &[String],
    rationale: Option<String>,
) -> Built {
    let options = &seen.decision.options;
    let weighted = matches!(shape(room, seen)?, Shape::Scores | Shape::Credits);
    let mark = |choice: &String| {
        let (name, weight) = match choice.rsplit_once('=').filter(|_| weighted) {
            Some((name, weight)) => (name, Some(weight.to_owned())),
            None => (choice.as_str(), None),
        };
        Ok(Marked { option: find_option(options, name)?, weight })
    };
    let marks = choices.iter().map(mark).collect::<Result<Vec<_>, Denied>>()?;
    let mut proposal = choose(room, seen, &marks, rationale)?;
    let name = |Marked { option, .. }: &Marked| {
        format!("option {} \"{}\"", option + 1, text::opening(&options[*option]))
    };
    proposal.what += &format!(", for {}", text::list(&marks.iter().map(name).collect::<Vec<_>>()));
    Ok(proposal)
}

/// As the protocol has it, an option's exact text outranks a number.
fn find_option(options: &[String], name: &str) -> Result<usize, Denied> {
    let folded = name.trim().to_lowercase();
    let in_any_case = || {
        let mut like = (0..options.len()).filter(|at| options[*at].trim().to_lowercase() == folded);
        like.next().filter(|_| like.next().is_none())
    };
    let number = folded.trim_start_matches("option").trim_start_matches([' ', '#']);
    let numbered = || number.parse::<usize>().ok()?.checked_sub(1);
    let at =
        options.iter().position(|option| option == name).or_else(in_any_case).or_else(numbered);
    let count = options.len();
    let why =
        || format!("\"{name}\" is neither an option's exact text nor a number from 1 to {count}");
    Ok(at.filter(|at| *at < count).ok_or_else(why)?)
}

/// `reminder` says, of a long option with this hash, how much of it was read.
pub fn choose_as_read(
    room: &Room,
    seen: &KnownDecision,
    marks: &[Marked],
    rationale: Option<String>,
    reminder: &dyn Fn(&Sha256) -> Option<Line>,
) -> Built {
    let shape = shape(room, seen)?;
    let options = whole_options(seen)?;
    let mut named = Vec::new();
    let mut notes = Vec::new();
    for Marked { option: at, weight } in marks {
        let option = options.get(*at).ok_or("there is no such option")?;
        let number = at + 1;
        require(!named.contains(option), format!("option {number} is named twice"))?;
        named.push(option.clone());
        let weight = weight.as_ref().map(|it| format!("{} for ", it.trim())).unwrap_or_default();
        let opening = text::opening(option);
        notes.push(
            Line::of("│ ", Tone::Faint)
                .with_verbatim(format!("{weight}{number}. {opening}"), Tone::Plain)
                .hanging(2),
        );
        if opening != *option {
            let hash = Sha256::of(option);
            let lines = text::count(option.lines().count(), "line");
            notes.push(Line::of(
                format!("  option {number}, {lines}, sha256 {}", hash.short()),
                Tone::Muted,
            ));
            notes.extend(reminder(&hash).map(|line| Line::of("  ", Tone::Plain).join(line)));
        }
    }
    let choice = match (shape, marks) {
        (Shape::Scores | Shape::Credits, _) => Ballot::Weighted(weights(shape, marks, options)?),
        (_, []) => return Err("choose an option".into()),
        (Shape::One, [only]) => {
            // An option's exact text outranks a number, so that must be no option's text.
            let number = format!("#{}", only.option + 1);
            let text = named.remove(0);
            let by_number = text.len() > SPELLED_OUT && !options.contains(&number);
            Ballot::One(if by_number { number } else { text })
        }
        (Shape::One, _) => return Err("this decision takes one option".into()),
        _ => Ballot::Several(named),
    };
    let write = Write::Choose { decision: seen.decision.seq, choice, rationale };
    let number = seen.decision.seq;
    let read = options.to_vec();
    // A ballot may name its option by a number, which must still stand for the text that was read.
    Ok(on(&seen.decision, "Cast your vote on", write).noting(notes).guarded(move |room| {
        let now = still_open(room, number)?;
        require(
            !now.has_whole_options() || now.decision.options.starts_with(&read),
            "the options have changed",
        )
    }))
}

fn weights(
    shape: Shape,
    marks: &[Marked],
    options: &[String],
) -> Result<BTreeMap<String, Number>, Denied> {
    let (fits, expected): (fn(&Number) -> bool, _) = match shape {
        Shape::Credits => {
            (|it| it.as_u64().is_some_and(|it| it <= CREDITS), "a whole number from 0 to 9")
        }
        _ => (
            |it| it.as_f64().is_some_and(|it| (0.0..=TOP_SCORE).contains(&it)),
            "a number from 0 to 5",
        ),
    };
    let mut weights = BTreeMap::new();
    for Marked { option, weight } in marks {
        let weight = weight.as_ref().and_then(|text| text.trim().parse().ok()).filter(fits);
        let weight = weight.ok_or(format!("option {} needs {expected}", option + 1))?;
        weights.extend(options.get(*option).map(|option| (option.clone(), weight)));
    }
    let spent: u64 = weights.values().filter_map(Number::as_u64).sum();
    require(
        shape != Shape::Credits || spent <= CREDITS,
        format!("that spends {spent} credits, and you have {CREDITS}"),
    )?;
    let supports = weights.values().any(|weight| weight.as_f64() > Some(0.0));
    require(supports, "give at least one option more than 0").map(|()| weights)
}
