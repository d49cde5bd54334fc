//! The desk's responses: to a round, after one, and outside any.

use super::{commands::REVIEW_ALONE, others};
use crate::{
    app::{
        form::{Field, Form, FormSpec, Kind, Label},
        intent::{Planned, propose},
        scene::RoomScene,
    },
    protocol::*,
    room::{Denied, Room, require},
    store::Purpose,
    text::{self, Line, Tone},
    threads,
    writes::{
        Built, DraftId, Proposal,
        reviews::{self, Pinned, Reading},
    },
};

const WITHDRAWS: &str =
    "It withdraws any approval of yours: `roomwatch approved` then refuses this version.";

const TAKES_RESPONSE: &str =
    "▲ The words that you began for another answer go with this approval. Are they meant for it?";

/// The desk's version, once it has been on screen.
pub fn reading<'a>(scene: &RoomScene<'a>) -> Result<Reading<'a>, Denied> {
    let desk = scene.desk()?;
    let version = desk.target.as_deref().filter(|_| desk.shown);
    let version = version.ok_or("the version has not been shown yet")?;
    let width = desk.width.saturating_sub(4).max(20);
    let view = scene.cx.view_of(scene.open, width);
    let reminders =
        [desk.reminders(scene.cx, view), desk.left_out(scene.room, &scene.open.writing)].concat();
    Ok(Reading { artifact: &desk.artifact, version, round: desk.round.as_ref(), reminders })
}

/// Builds a write whose body is `own` words and then the line comments, which it uses up.
fn with_comments(
    scene: &RoomScene,
    own: Option<(&DraftId, &str)>,
    build: impl FnOnce(&Room, &Reading, Option<String>) -> Built,
) -> Planned {
    let parts = own.into_iter().chain(scene.desk()?.comments(&scene.open.writing));
    let (drafts, texts): (Vec<_>, Vec<_>) =
        parts.filter(|(_, text)| !text.trim().is_empty()).unzip();
    let texts: Vec<&str> = texts.into_iter().chain(still_standing(scene)?).collect();
    let body = (!texts.is_empty()).then(|| texts.join("\n\n"));
    let mut proposal = build(scene.room, &reading(scene)?, body)?;
    proposal.drafts.extend(drafts.into_iter().cloned());
    propose(Ok(proposal))
}

/// The reviewer's own answer in the open round, which another would take the place of.
fn replaced<'a>(room: &'a Room, round: Option<&Pinned>) -> Option<&'a Review> {
    reviews::own_answer(room, &round?.open(room).ok()?)
}

fn still_standing<'a>(scene: &RoomScene<'a>) -> Result<Vec<&'a str>, Denied> {
    let desk = scene.desk()?;
    let earlier = replaced(scene.room, desk.round.as_ref());
    Ok(earlier.map(|review| desk.still_standing(review)).unwrap_or_default())
}

/// A form on this version's response.
pub fn response_form(
    scene: &RoomScene,
    title: &str,
    fields: Vec<Field>,
    submit: impl Fn(&Form, &RoomScene) -> Planned + 'static,
) -> Planned {
    let desk = scene.desk()?;
    let label = reading(scene)?.label(scene.room);
    let draft = desk.response_purpose().ok_or("the version has not been read")?;
    let count = desk.comments(&scene.open.writing).count() + still_standing(scene)?.len();
    let intro = (count > 0)
        .then(|| format!("{} will follow these words.", text::count(count, "line comment")));
    let form = FormSpec::new(format!("{title} · {label}"), draft, fields, move |form, scene| {
        submit(form, &scene.in_room()?)
    });
    FormSpec { intro: Vec::from_iter(intro.map(|it| Line::of(it, Tone::Muted))), ..form }.plan()
}

fn responding(
    scene: &RoomScene,
    title: &str,
    fields: Vec<Field>,
    build: impl Fn(&Form, &Room, &Reading, Option<String>) -> Built + 'static,
) -> Planned {
    response_form(scene, title, fields, move |form, scene| {
        let own = form.text(Label::Response);
        with_comments(scene, Some((&form.draft_id, &own)), |room, reading, body| {
            build(form, room, reading, body)
        })
    })
}

pub fn response(hint: &'static str) -> Field {
    Field::new(Label::Response, Kind::Text(limit::REVIEW)).optional(hint)
}

pub fn approve(scene: &RoomScene) -> Planned {
    let response = scene.desk()?.response(&scene.open.writing);
    with_comments(scene, response, |room, reading, body| {
        let mut approval =
            reviews::answer(room, reading, reading.replaces(room)?, Disposition::Approve, body)?;
        if response.is_some() {
            approval.warn_first(TAKES_RESPONSE);
        }
        let key = scene.cx.key_of(&REVIEW_ALONE);
        let later =
            format!("To withdraw it later, press {key} on this version and request changes.");
        Ok(unless_others_write(approval.saying(later, Tone::Muted), room, reading))
    })
}

/// Makes an approval void once others have written what its confirmation does not show.
fn unless_others_write(approval: Proposal, room: &Room, reading: &Reading) -> Proposal {
    let artifact = reading.artifact.clone();
    let version = reading.version.version.head.id.clone();
    let shown = others::statements(room, &artifact, &version);
    let unguarded = approval.clone();
    approval.guarded(move |room| {
        unguarded.stands(room)?;
        let is_shown =
            others::statements(room, &artifact, &version).iter().all(|it| shown.contains(it));
        require(is_shown, "someone has just written on this version, so read that first")
    })
}

pub fn request_changes(scene: &RoomScene) -> Planned {
    let read = reading(scene)?;
    let replaces = read.replaces(scene.room)?;
    // The host keeps only the last answer, so the new one starts from the words of the old.
    let earlier =
        replaced(scene.room, read.round).and_then(|it| it.body.as_deref()).unwrap_or_default();
    let end = threads::comments(earlier).first().map_or(earlier.len(), |(span, _)| span.start);
    responding(
        scene,
        "Request changes",
        vec![response("what should change").starting_as(earlier[..end].trim_end())],
        move |_, room, reading, body| {
            reviews::answer(room, reading, replaces.clone(), Disposition::ChangesRequested, body)
        },
    )
}

pub fn late_note(scene: &RoomScene) -> Planned {
    reading(scene)?.ended_round(scene.room)?;
    responding(scene, "Late note", vec![response("")], |_, room, reading, body| {
        reviews::late_note(room, reading, body.unwrap_or_default())
    })
}

pub fn correct(scene: &RoomScene) -> Planned {
    let read = reading(scene)?;
    let title = format!("Correct your review · {}", read.label(scene.room));
    let draft = Purpose::Correction(read.review_to_correct(scene.room)?);
    let fields = vec![Field::new(Label::Correction, Kind::Text(limit::REVIEW))];
    FormSpec::new(title, draft, fields, |form, scene| {
        let scene = scene.in_room()?;
        propose(reviews::correct(scene.room, &reading(&scene)?, form.text(Label::Correction)))
    })
    .plan()
}

pub fn standalone(scene: &RoomScene) -> Planned {
    const VERDICTS: [Disposition; 3] =
        [Disposition::Comment, Disposition::Approve, Disposition::ChangesRequested];
    let replaces = reading(scene)?.replaces_alone(scene.room)?;
    let fields = vec![
        response(""),
        Field::one_of(Label::Verdict, ["comment", "approve", "request changes"])
            .stored_as(0, VERDICTS.iter().map(Disposition::as_str)),
    ];
    responding(scene, "Review outside any round", fields, move |form, room, reading, body| {
        let verdict = form.one_of(Label::Verdict, &VERDICTS);
        let review = reviews::standalone(room, reading, replaces.clone(), verdict.clone(), body)?;
        Ok(match verdict {
            Disposition::Approve => unless_others_write(review, room, reading),
            Disposition::ChangesRequested => review.saying(WITHDRAWS, Tone::Plain),
            _ => review,
        })
    })
}
