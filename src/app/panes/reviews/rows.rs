//! The rows: review rounds, and the answers to one.

use crate::{
    layout::{
        contents::Contents,
        lines::{barred, flowed, muted, under},
        source::{Item, ItemKey},
        view::View,
    },
    protocol::*,
    room::{Answer, RoundView, Subject, Want},
    text::{self, Line, Tone},
};

pub fn contents(view: View) -> Contents {
    let make = |view: View, subject: &Subject| {
        let Subject::Round(action, version) = subject else { return None };
        let round = view.room.round(action, version)?;
        Some(Item {
            people: view.members(round.answers().into_iter().map(|(id, _)| id)),
            state: round.standing(),
            needs_me: view.room.owes_review(&round),
            ..Item::new(ItemKey::Subject(round.subject()), lines(view, &round, 2))
        })
    };
    let empty = view.no_work("Nobody has asked for a review.");
    Contents::listing(view, view.room.listed_rounds(), empty, make)
}

/// Keeps the reader and the first few of the others who have not answered. Returns how many went.
fn leave_out_missing(view: View, answers: &mut Vec<(&ParticipantId, Answer)>) -> usize {
    const MISSING_LISTED: usize = 20;
    let mut missing: usize = 0;
    answers.retain(|(id, answer)| {
        let can_go = matches!(answer, Answer::Missing) && !view.room.people.is_me(id);
        missing += usize::from(can_go);
        !can_go || missing <= MISSING_LISTED
    });
    missing.saturating_sub(MISSING_LISTED)
}

/// A round with its answers and notes, each text cut to `most` rows.
pub fn lines(view: View, round: &RoundView, most: usize) -> Vec<Line> {
    let mut lines = headline(view, round);
    let mut answers = round.answers();
    let left_out = if most < usize::MAX { leave_out_missing(view, &mut answers) } else { 0 };
    let widest = answers
        .iter()
        .map(|(id, _)| view.person(id).width())
        .max()
        .unwrap_or(0)
        .min(view.width / 2);
    for (id, answer) in answers {
        let (glyph, words) = verdict(view, round, answer);
        lines.push(
            under(
                2,
                glyph.join(view.person(id).padded(widest)).with("  ", Tone::Plain).join(words),
            )
            .hanging(4),
        );
        if let Answer::Given(Review { body: Some(body), .. }) = answer {
            lines.extend(barred(body, 4, view.width, most, |text, room| view.prose(text, room)));
        }
    }
    if left_out > 0 {
        lines.push(under(2, muted(format!("… and {left_out} more who have not answered"))));
    }
    let mut notes: Vec<_> = round
        .round()
        .into_iter()
        .flat_map(|round| {
            round.notes.iter().chain(round.reviews.iter().flat_map(|review| &review.corrections))
        })
        .collect();
    notes.sort_by_key(|note| (note.created_at, &note.id));
    notes.dedup_by_key(|note| &note.id);
    for note in notes {
        let kind = if note.kind == NoteKind::Late { "late note" } else { note.kind.as_str() };
        let by = muted(format!("✎ {kind} by ")).join(view.person(&note.reviewer_id));
        lines.push(under(2, by.with(" (changes no answer)", Tone::Faint)));
        lines.extend(barred(&note.body, 4, view.width, most, |text, room| view.prose(text, room)));
    }
    lines.extend(round.checkpoint().map(|checkpoint| under(2, self::checkpoint(checkpoint))));
    lines
}

fn headline(view: View, round: &RoundView) -> Vec<Line> {
    let label = Line::of(
        view.room.round_label(round),
        if round.is_open() { Tone::Strong } else { Tone::Muted },
    );
    let record = match round.record {
        Some((number, record)) => vec![
            muted(format!("round {number}")),
            Line::of(record.revision.sha256.short(), Tone::Faint),
        ],
        None => vec![view.awaiting(&Want::Rounds(round.work.action.id.clone()))],
    };
    flowed([label].into_iter().chain(record).chain([standing(round)]), 0, view.width)
}

pub fn standing(round: &RoundView) -> Line {
    let approved = round.state.is_some_and(|state| state.state == RoundState::Approved);
    let tone = match () {
        () if round.cannot_pass() => Tone::Bad,
        () if round.is_open() => Tone::Accent,
        () if approved => Tone::Good,
        () => Tone::Muted,
    };
    Line::of(round.standing(), tone)
}

/// A glyph, and the same in words.
pub fn verdict(view: View, round: &RoundView, answer: Answer) -> (Line, Line) {
    let (glyph, words, tone) = match answer {
        Answer::Given(review) => disposition(&review.disposition),
        Answer::NotRead => ("…", "answered; not read yet".to_owned(), Tone::Muted),
        Answer::Missing => match round.state.filter(|_| round.is_open()) {
            Some(state) => ("?", format!("missing {}", view.since(state.requested_at)), Tone::Warn),
            None => ("?", "missing".to_owned(), Tone::Muted),
        },
    };
    (Line::of(format!("{glyph} "), tone), Line::of(words, tone))
}

pub fn disposition(disposition: &Disposition) -> (&'static str, String, Tone) {
    match disposition {
        Disposition::Approve => ("✓", "approved".to_owned(), Tone::Good),
        Disposition::ChangesRequested => ("✗", "changes requested".to_owned(), Tone::Bad),
        other => ("·", other.to_string(), Tone::Muted),
    }
}

pub fn checkpoint(checkpoint: &Checkpoint) -> Line {
    let Checkpoint {
        current_round,
        elapsed_seconds,
        artifact_bytes,
        growth_bytes,
        prior_round,
        ..
    } = checkpoint;
    let facts = [
        Some(format!("{} so far", text::age(*elapsed_seconds))),
        artifact_bytes.map(|bytes| format!("{bytes} bytes")),
        growth_bytes
            .filter(|bytes| *bytes != 0)
            .map(|bytes| format!("{bytes:+} since the first round")),
        prior_round.map(|last| {
            format!("last round {} for, {} against", last.approvals, last.changes_requested)
        }),
    ];
    let facts: Vec<_> = facts.into_iter().flatten().collect();
    Line::of(
        format!("▲ This review has reached round {current_round}: {}", facts.join(", ")),
        Tone::Warn,
    )
}

/// This round and some of those before it, which is where the objections being answered are.
pub fn with_earlier(view: View, round: &RoundView, earlier: usize, most: usize) -> Vec<Line> {
    let mut all = lines(view, round, most);
    for previous in std::iter::successors(round.previous(), RoundView::previous).take(earlier) {
        all.push(Line::new());
        all.extend(lines(view, &previous, most));
    }
    all
}
