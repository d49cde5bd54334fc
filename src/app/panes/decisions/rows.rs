//! The rows: decisions. It shows the ballots that the host shows, and no others.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::{
    layout::{
        contents::Contents,
        lines::{dotted, flowed, muted, quoted, under},
        source::{Concerned, Item, ItemKey},
        view::View,
    },
    protocol::*,
    room::{KnownDecision, Subject, Want, time_left},
    text::{self, Line, Tone},
};

/// Options listed in the pane; the detail has them all.
const OPTIONS_LISTED: usize = 8;

pub fn contents(view: View) -> Contents {
    let item = |view: View, subject: &Subject| {
        let Subject::Decision(number) = subject else { return None };
        let known = view.room.decisions.get(number)?;
        let answers = known.decision.response_state.iter();
        Some(Item {
            people: Concerned::Named(
                answers
                    .flat_map(|state| state.responded.iter().chain(&state.outstanding))
                    .cloned()
                    .collect(),
            ),
            state: format!(
                "{} {}",
                known.decision.status,
                if known.decision.is_open() { "open" } else { "" }
            ),
            needs_me: known.awaits_me(),
            ..Item::new(
                ItemKey::Subject(Subject::Decision(known.decision.seq)),
                lines(view, known, false),
            )
        })
    };
    let sealed =
        view.room.concluded || view.room.open_decisions().count() < view.room.decisions.len();
    let empty =
        if view.room.link.settled { "Nothing has been put to a vote here." } else { "reading…" };
    let mut contents = Contents::listing(view, view.room.listed_decisions(), empty, item)
        .lacking(view.room.unreadable_decisions);
    if view.room.failures.contains_key(&Want::Decisions) {
        contents.foot.push(muted("The list of decisions ").join(view.awaiting(&Want::Decisions)));
    }
    contents.foot.extend(sealed.then(|| receipts(view)));
    contents
}

fn receipts(view: View) -> Line {
    muted("Receipts: ").join(match view.room.verdict.as_deref() {
        Some(verdict) if verdict.is_failure() => {
            Line::of(format!("✗ {}", verdict.sentence()), Tone::Bad)
        }
        Some(verdict) if verdict.is_verified() => {
            Line::of(format!("✓ {}", verdict.sentence()), Tone::Good)
        }
        Some(verdict) => muted(verdict.sentence()),
        None => view.awaiting(&Want::Receipts),
    })
}

pub fn lines(view: View, known: &KnownDecision, whole: bool) -> Vec<Line> {
    let decision = &known.decision;
    let most = |rows| if whole { usize::MAX } else { rows };
    let (state, tone) = match &decision.status {
        DecisionStatus::Voting => ("◆ voting".to_owned(), Tone::Accent),
        DecisionStatus::Proposing => ("○ proposing".to_owned(), Tone::Accent),
        DecisionStatus::Resolved if decision.resolved_winner.is_some() => {
            ("✓ decided".to_owned(), Tone::Good)
        }
        DecisionStatus::Resolved => ("– undecided".to_owned(), Tone::Muted),
        other => (format!("? {other}"), Tone::Warn),
    };
    let head = Line::of(state, tone).padded(12).with(format!("#{} ", decision.seq), Tone::Faint);
    let mut lines = vec![head.with(&decision.question, Tone::Strong).hanging(12)];
    if whole || decision.is_open() {
        lines.extend(
            decision.context.iter().flat_map(|context| quoted(context, 2, view.width, most(2))),
        );
        lines.extend(completion(view, decision, most(4)));
        lines.extend(decision.options.iter().zip(1..).take(most(OPTIONS_LISTED)).map(
            |(option, number)| {
                let backers = known.choices.iter().filter(|choice| choice.option == Some(number));
                let backers: Vec<_> = backers.map(|choice| view.room.author(&choice.who)).collect();
                let line = muted(format!("{number}. "))
                    .with_verbatim(text::opening(option), Tone::Plain)
                    .truncated(most(view.width * 2));
                let size = option.lines().nth(1).map(|_| {
                    format!(
                        "{}, sha256 {}",
                        text::count(option.lines().count(), "line"),
                        Sha256::of(option).short()
                    )
                });
                let size = Line::of(size.unwrap_or_default(), Tone::Faint);
                under(2, dotted([line, size, Line::of(text::list(&backers), Tone::Good)]))
                    .hanging(5)
            },
        ));
        let more = decision.options.len().saturating_sub(most(OPTIONS_LISTED));
        lines.extend((more > 0).then(|| under(2, muted(format!("… and {more} more")))));
    }
    if decision.is_open() {
        lines.extend(answers(view, known, whole).into_iter().map(|line| under(2, line)));
        lines.extend(flowed(rules(view, decision), 2, view.width));
    }
    lines.extend(known.outcome().map(|outcome| under(2, Line::of(outcome, Tone::Plain))));
    lines.extend(
        decision
            .receipt_hash
            .iter()
            .filter(|_| whole)
            .map(|hash| under(2, muted(format!("receipt {hash}")))),
    );
    lines.push(Line::new());
    lines
}

/// The fixed result that accepting would complete an action with.
pub fn completion(view: View, decision: &Decision, most: usize) -> Vec<Line> {
    let Some(completion) = &decision.action_completion else { return Vec::new() };
    let title = view.room.action_title(&completion.action_id);
    let result = completion
        .result
        .iter()
        .flat_map(|result| quoted(&view.room.describe_result(result), 2, view.width, most));
    [under(2, muted(format!("If all accept, \"{title}\" completes with:")))]
        .into_iter()
        .chain(result)
        .collect()
}

fn answers(view: View, known: &KnownDecision, whole: bool) -> Vec<Line> {
    let mut lines = Vec::new();
    let names = |names: &[String]| {
        text::list(&names.iter().map(|name| view.room.author(name)).collect::<Vec<_>>())
    };
    for choice in known.choices.iter().filter(|choice| choice.option.is_none() || whole) {
        let ballot = choice.choice.as_ref().map(|ballot| {
            ballot.as_str().map_or_else(|| text::opening(&ballot.to_string()), text::opening)
        });
        let ballot =
            ballot.or(choice.option.map(|number| format!("option {number}"))).unwrap_or_default();
        let why = choice.rationale.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
        lines.push(muted(format!("{} chose {ballot}{why}", view.room.author(&choice.who))));
    }
    for Abstention { who, reason } in &known.abstentions {
        lines.push(muted(format!("{} abstained: {reason}", view.room.author(who))));
    }
    match (
        &known.decision.response_state,
        known.decision.choices_cast.zip(known.decision.eligible_voters),
    ) {
        (Some(ResponseState { responded, outstanding, .. }), _) => {
            let rows =
                [("answered", responded, Tone::Plain), ("? not yet", outstanding, Tone::Warn)];
            let rows = rows.into_iter().filter(|(_, who, _)| !who.is_empty());
            lines.extend(
                rows.map(|(label, who, tone)| Line::of(format!("{label}: {}", names(who)), tone)),
            );
        }
        (None, Some((cast, of))) => {
            lines.push(muted(format!("{cast} of {of} have voted; the host does not say who")))
        }
        (None, None) => lines.push(muted("The host does not say who has answered.")),
    }
    lines
}

fn rules(view: View, decision: &Decision) -> Vec<Line> {
    let config = view.room.config.as_deref();
    let state = decision.response_state.as_ref();
    let mut parts = vec![Line::of(
        format!(
            "closes {}, {}",
            view.clock(decision.voting_ends_at),
            time_left(decision.voting_ends_at, view.now)
        ),
        Tone::Plain,
    )];
    parts
        .extend(decision.settling.as_ref().map(|_| Line::of("about to close early", Tone::Accent)));
    parts.extend(
        config
            .and_then(|config| config.mechanism.as_ref())
            .map(|name| muted(name.as_str().replace('_', " "))),
    );
    parts.extend(state.map(|state| match state.quorum.met {
        true => muted("enough have voted"),
        false => muted(format!("at least {} must vote", state.quorum.required)),
    }));
    parts.extend(state.map(|state| muted(threshold(&state.threshold))));
    let hidden = config
        .and_then(|config| config.choice_visibility.as_deref())
        .is_some_and(|shown| shown != "live");
    parts.extend(hidden.then(|| muted("votes are hidden")));
    parts
}

/// Only `kind` is published, so a share and its comparison are known by their values.
fn threshold(fields: &BTreeMap<String, Value>) -> String {
    let says = |word: &str| fields.values().any(|value| value == word);
    let share = fields.values().filter_map(Value::as_f64).find(|share| *share < 1.0);
    let bound = if says("strict") {
        "over "
    } else if says("inclusive") {
        "at least "
    } else {
        ""
    };
    match (fields.get("kind").and_then(Value::as_str), share) {
        (Some("unanimity"), _) => "needs everyone".to_owned(),
        (Some("share"), Some(share)) => format!("needs {bound}{:.0}%", share * 100.0),
        (kind, _) => format!("threshold: {}", kind.unwrap_or("not known").replace('_', " ")),
    }
}
