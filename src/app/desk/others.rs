//! Whatever others have written on the desk's version, which nobody should approve past unseen.

use std::collections::BTreeSet;

use crate::{
    layout::view::View,
    protocol::*,
    room::Room,
    text::{self, Line, Tone},
    threads,
};

#[derive(Clone, PartialEq)]
pub struct Statement {
    author: ParticipantId,
    pub kind: Kind,
    body: String,
}

/// What is easiest to miss, and most likely to be against approving, comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Correction,
    LateNote,
    Objection,
    Comment,
    Approval,
}

#[derive(Clone, Copy)]
pub enum LineComments {
    /// Where they also stand under their text.
    Counted,
    Quoted,
}

impl Kind {
    /// Its glyph, what its author did, what it is, and its tone.
    fn look(self) -> (&'static str, &'static str, &'static str, Tone) {
        match self {
            Kind::Correction => ("✎", "corrects their review", "correction", Tone::Bad),
            Kind::LateNote => ("✎", "adds a late note", "late note", Tone::Warn),
            Kind::Objection => ("✗", "requests changes", "objection", Tone::Bad),
            Kind::Comment => ("·", "comments", "comment", Tone::Warn),
            Kind::Approval => ("✓", "approves", "approval", Tone::Good),
        }
    }
}

/// In any round, or outside one.
pub fn statements(room: &Room, artifact: &ArtifactId, version: &VersionId) -> Vec<Statement> {
    let rounds: Vec<_> = room.rounds_on(artifact).filter(|it| it.revision.id == *version).collect();
    let read = room.artifacts.get(artifact).and_then(|it| it.content(&Pick::Id(version.clone())));
    let in_rounds = rounds.iter().flat_map(|round| &round.reviews);
    let is_later = |alone: &&Review| {
        in_rounds.clone().all(|it| it.id != alone.id || it.updated_at < alone.updated_at)
    };
    let alone = read.into_iter().flat_map(|read| &read.reviews).filter(is_later);

    let reviews = in_rounds.clone().chain(alone).map(|review| {
        let kind = match review.disposition {
            Disposition::Approve => Kind::Approval,
            Disposition::ChangesRequested => Kind::Objection,
            _ => Kind::Comment,
        };
        (kind, &review.reviewer_id, review.body.as_deref().unwrap_or_default())
    });
    let corrections = in_rounds.clone().flat_map(|review| &review.corrections);
    let notes = rounds.iter().flat_map(|round| &round.notes).chain(corrections).map(|note| {
        let kind = if note.kind == NoteKind::Late { Kind::LateNote } else { Kind::Correction };
        (kind, &note.reviewer_id, note.body.as_str())
    });
    let all: BTreeSet<_> = reviews.chain(notes).collect();
    all.into_iter()
        .filter(|(_, author, body)| !room.people.is_me(author) && !body.trim().is_empty())
        .map(|(kind, author, body)| Statement { author: author.clone(), kind, body: body.into() })
        .collect()
}

impl Statement {
    fn rows(&self, view: View, line_comments: LineComments) -> Vec<Line> {
        let (glyph, did, _, tone) = self.kind.look();
        let comments = threads::comments(&self.body);
        let end = comments.first().map_or(self.body.len(), |(span, _)| span.start);
        let words = on_one_line(&self.body[..end]);
        let mut line = Line::of(format!("{glyph} "), tone)
            .join(view.person(&self.author))
            .with(format!(" {did}: "), Tone::Muted)
            .with_verbatim(&words, Tone::Plain);
        let mut separator = if words.is_empty() { "" } else { " · " };
        match line_comments {
            LineComments::Counted if comments.is_empty() => {}
            LineComments::Counted => {
                let counted = text::count(comments.len(), "line comment");
                line.push(format!("{separator}{counted}"), Tone::Muted);
            }
            LineComments::Quoted => {
                for (_, comment) in &comments {
                    let suggests =
                        if comment.suggestion.is_some() { ", with a suggestion" } else { "" };
                    line.push(
                        format!("{separator}{}{suggests}: ", comment.citation()),
                        Tone::Muted,
                    );
                    line = line.with_verbatim(on_one_line(&comment.text), Tone::Plain);
                    separator = " · ";
                }
            }
        }
        line.hanging(2).wrap(view.width)
    }
}

fn on_one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// Such as `1 correction and 2 approvals`.
pub fn counted(statements: &[Statement]) -> String {
    let kinds = statements.chunk_by(|a, b| a.kind == b.kind);
    text::list(&Vec::from_iter(kinds.map(|alike| text::count(alike.len(), alike[0].kind.look().2))))
}

/// At most `most` rows, shared fairly. If anything is left out, the last says so and ends in `rest`.
pub fn rows(
    statements: &[Statement],
    view: View,
    line_comments: LineComments,
    most: usize,
    rest: Line,
) -> Vec<Line> {
    let each: Vec<_> = statements.iter().map(|it| it.rows(view, line_comments)).collect();
    if each.iter().map(Vec::len).sum::<usize>() <= most {
        return each.concat();
    }
    let room = most.saturating_sub(1);
    let needed = |share: usize| each.iter().map(|rows| rows.len().min(share)).sum::<usize>();
    let share = (1..=room).rfind(|&share| needed(share) <= room).unwrap_or(1);
    let mut rows = Vec::new();
    for mut own in each.iter().take(room).cloned() {
        // A condition often comes last, so the middle gives way.
        let last = own.pop().filter(|_| share > 1 || own.is_empty());
        if own.len() >= share {
            own.truncate((share - 1).max(1));
            let cut = own.pop().unwrap_or_default().truncated(view.width.saturating_sub(2));
            own.push(cut.with(" …", Tone::Warn));
        }
        rows.extend(own.into_iter().chain(last));
    }
    let left_out = each.iter().map(Vec::len).sum::<usize>() - rows.len();
    let warning = format!("▲ Others wrote {} · ", text::count(left_out, "more row"));
    rows.push(Line::of(warning, Tone::Warn).join(rest).truncated(view.width));
    rows
}
