//! The rows: artifacts, their versions, and which of them counts.

use crate::{
    app::panes::reviews,
    layout::{
        contents::{AT_CAP, Contents},
        lines::{dotted, muted, under},
        source::{Item, ItemKey},
        view::View,
    },
    protocol::*,
    room::{KnownArtifact, Subject, time_left},
    text::{self, Line, Tone},
};

pub fn contents(view: View) -> Contents {
    let make = |view: View, subject: &Subject| {
        let Subject::Artifact(id) = subject else { return None };
        Some(item(view, view.room.artifacts.get(id)?))
    };
    Contents::listing(
        view,
        view.room.listed_artifacts(),
        view.no_work("No document or code has been shared here yet."),
        make,
    )
    .lacking(view.room.unreadable_artifacts)
    .noting(view.room.artifacts_at_cap && view.room.may_lack_work(), AT_CAP)
}

fn item(view: View, document: &KnownArtifact) -> Item {
    let room = view.room;
    let artifact = &document.artifact;
    let round =
        room.action_on(&artifact.id).and_then(|action| room.actions.get(&action.id)?.open_round());
    let mut head = vec![Line::of(&artifact.name, Tone::Strong)];
    head.extend(document.newest().map(|newest| {
        let versions = text::count(newest.ordinal.0 as usize, "version");
        muted(format!("{versions}, the last by ")).join(view.person(&newest.authored_by))
    }));
    head.extend((artifact.kind == Source::External).then(|| Line::of("kept in git", Tone::Warn)));
    head.extend(round.map(|_| Line::of("in review", Tone::Accent)));

    let mut standing = Vec::new();
    match room.result_of(&artifact.id) {
        Some(result) => {
            let number =
                document.head(&result.revision_id).map(|head| format!("v{}", head.ordinal));
            let which = number.unwrap_or_else(|| format!("sha256 {}", result.sha256.short()));
            standing.push(Line::of(format!("✓ {which} is the agreed version"), Tone::Good));
            standing.extend(
                result
                    .open_successor_action_id
                    .as_ref()
                    .map(|_| Line::of("an amendment is open", Tone::Warn)),
            );
        }
        None => standing.push(muted("no version is agreed yet")),
    }
    standing.extend(artifact.claim.as_ref().map(|claim| {
        let left = format!(", {}", time_left(claim.expires_at, view.now));
        muted("claimed by ").join(view.person(&claim.holder_id)).with(left, Tone::Muted)
    }));
    let states = [
        (round.is_some(), "in review "),
        (room.result_of(&artifact.id).is_some(), "authoritative "),
        (artifact.claim.is_some(), "claimed "),
        (artifact.kind == Source::External, "external "),
    ];
    let lines = vec![dotted(head).hanging(2), under(2, dotted(standing))];
    Item {
        people: view.members(
            artifact.claim.iter().map(|claim| &claim.holder_id).chain([&artifact.created_by]),
        ),
        state: states.iter().filter(|(holds, _)| *holds).map(|(_, state)| *state).collect(),
        needs_me: round.is_some_and(|round| room.owes_review(&round)),
        ..Item::new(ItemKey::Subject(Subject::Artifact(artifact.id.clone())), lines)
    }
}

/// What is known of one version, for choosing among them.
pub fn version(view: View, document: &KnownArtifact, ordinal: Ordinal) -> Line {
    let Some(head) = document.heads.get(&ordinal) else { return Line::new() };
    let counts = view
        .room
        .result_of(&document.artifact.id)
        .is_some_and(|result| result.revision_id == head.id);
    let by = view
        .person(&head.authored_by)
        .with(format!(", {} ago", view.since(head.created_at)), Tone::Muted);
    let marks = [Line::of(head.sha256.short(), Tone::Faint), by];
    dotted(marks.into_iter().chain(counts.then(|| Line::of("agreed", Tone::Good))))
}

/// Everyone's latest word on a version, in a round or not.
pub fn reviews_of(view: View, artifact: &Artifact, version: &VersionId) -> Line {
    let all = artifact.review_status.current.iter().chain(&artifact.review_status.superseded);
    dotted(all.filter(|review| review.revision_id == *version).map(|review| {
        let (glyph, words, tone) = reviews::rows::disposition(&review.disposition);
        Line::of(format!("{glyph} "), tone)
            .join(view.person(&review.reviewer_id))
            .with(format!(" {words}"), tone)
    }))
}
