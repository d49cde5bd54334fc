//! Answering a review round, and the notes and reviews that answer none.

use crate::{
    app::{
        desk::{Desk, Pinned},
        field::{Field, Kind},
        form::{Form, FormSpec},
        plan::{Planned, Proposal, Scene, require},
    },
    protocol::*,
    room::{Answer, KnownVersion, Room, RoundView},
    store::DraftKey,
    text::{self, Tone},
};

/// The field that holds a response, in every form that shares the version's draft.
pub const RESPONSE: &str = "Response";

/// The desk, once its version has been on screen.
pub struct Reading<'a> {
    pub desk: &'a Desk,
    pub content: &'a KnownVersion,
    pub draft: DraftKey,
    /// Such as "Release plan v2".
    pub label: String,
}

impl<'a> Reading<'a> {
    pub fn of(scene: &Scene<'a>) -> Result<Self, String> {
        let desk = scene.desk()?;
        let shown = desk.target.as_deref().zip(desk.draft_key()).filter(|_| desk.shown);
        let (content, draft) = shown.ok_or("the version has not been shown yet")?;
        let label = format!(
            "{} v{}",
            scene.room.artifact_name(&desk.artifact),
            content.version.head.ordinal
        );
        Ok(Self { desk, content, draft, label })
    }

    fn round(&self, scene: &Scene<'a>) -> Result<(&'a Pinned, RoundView<'a>), String> {
        let alone = scene.app.keymap.key_of("review-alone");
        let pinned = self
            .desk
            .round
            .as_ref()
            .ok_or(format!("no round pins this version; {alone} reviews it on its own"))?;
        let round = pinned.round(scene.room).filter(|round| round.record.is_some());
        Ok((
            pinned,
            round.ok_or("the round's record has not been read, so its hash cannot be matched")?,
        ))
    }

    /// A form on this version's draft.
    pub fn form(
        &self,
        title: &str,
        fields: Vec<Field>,
        submit: impl Fn(&Form, &crate::app::App) -> Planned + 'static,
    ) -> Planned {
        FormSpec::new(format!("{title} · {}", self.label), self.draft.0.clone(), fields, submit)
            .plan()
    }

    /// Says exactly what is being judged, and how much of it was seen.
    fn describe(&self, proposal: Proposal, round: Option<usize>) -> Proposal {
        let round = round.map(|number| format!(", round {number}")).unwrap_or_default();
        let proposal = proposal
            .saying(format!("{}{round}", self.label), Tone::Strong)
            .saying(format!("sha256 {}", self.content.version.head.sha256), Tone::Muted);
        let Some(reader) = self.desk.reader() else {
            return proposal.saying(
                "▲ Its content was never shown: the hash is asserted, not verified.",
                Tone::Warn,
            );
        };
        let (unseen, what) = match reader.comparison().has_old() {
            true => (reader.unseen_changes(), "change"),
            false => (reader.unseen_lines(), "line"),
        };
        let against = self
            .desk
            .old
            .as_ref()
            .map(|old| format!(" against v{}", old.version.head.ordinal))
            .unwrap_or_default();
        let proposal = match unseen {
            0 => {
                proposal.saying(format!("✓ Every {what}{against} has been on screen."), Tone::Good)
            }
            1 => proposal
                .saying(format!("▲ 1 {what}{against} has not yet been on screen."), Tone::Warn),
            _ => proposal.saying(
                format!("▲ {unseen} {what}s{against} have not yet been on screen."),
                Tone::Warn,
            ),
        };
        match reader.comparison().hidden_count() {
            0 => proposal,
            hidden => proposal.saying(
                format!("▲ It holds {}.", text::count(hidden, "hidden character")),
                Tone::Warn,
            ),
        }
    }

    fn check_bytes(&self, scene: &Scene) -> Result<(), String> {
        self.desk
            .mismatch(scene.room)
            .map_or(Ok(()), |why| Err(format!("approval is impossible: {why}")))
    }
}

pub fn response_field() -> Field {
    Field::new(RESPONSE, Kind::Text(limit::REVIEW))
}

pub fn approve(scene: &Scene) -> Planned {
    let reading = Reading::of(scene)?;
    reading.check_bytes(scene)?;
    let body =
        scene.view.drafts.text(&reading.draft, RESPONSE).filter(|body| !body.trim().is_empty());
    require(
        body.is_none_or(|body| body.chars().count() <= limit::REVIEW),
        "your response is over the limit of 32000 characters",
    )?;
    let proposal =
        answer(scene, Disposition::Approve, body.map(str::to_owned), own_counter(scene)?)?;
    proposal.using(reading.draft).plan()
}

pub fn request_changes(scene: &Scene) -> Planned {
    let counter = own_counter(scene)?;
    let fields = vec![response_field().hinting("what should change")];
    Reading::of(scene)?.form("Request changes", fields, move |form, app| {
        answer(
            &app.scene()?,
            Disposition::ChangesRequested,
            Some(form.text(RESPONSE)),
            counter.clone(),
        )?
        .plan()
    })
}

/// Checks that the reader may answer, and gives the counter of the answer that they would replace.
fn own_counter(scene: &Scene) -> Result<Option<Counter>, String> {
    let (pinned, _) = Reading::of(scene)?.round(scene)?;
    let round = pinned.open(scene.room)?;
    require(
        !round.state.is_some_and(|it| scene.is_me(&it.requested_by_id)),
        "you requested this review, which counts as your approval",
    )?;
    let (me, answer) = round
        .answers()
        .into_iter()
        .find(|(id, _)| scene.is_me(id))
        .ok_or("you are not a reviewer in this round")?;
    require(answer != Answer::NotRead, "your earlier answer has not been read yet")?;
    Ok(round.round().and_then(|record| record.review_by(me)).map(|review| review.revision.clone()))
}

fn answer(
    scene: &Scene,
    disposition: Disposition,
    body: Option<String>,
    counter: Option<Counter>,
) -> Result<Proposal, String> {
    let reading = Reading::of(scene)?;
    let pinned = reading.round(scene)?.0.clone();
    let round = pinned.open(scene.room)?;
    let approves = disposition == Disposition::Approve;
    let what =
        format!("{} {}", if approves { "Approve" } else { "Request changes to" }, reading.label);
    let write = Write::Review {
        action: pinned.action.clone(),
        expected_action_revision: pinned.action_revision.clone(),
        artifact_revision_id: pinned.version.clone(),
        disposition,
        body: body.clone(),
        expected_review_revision: counter,
    };
    let mut proposal = reading.describe(Proposal::new(what, write), round.number());
    let watched = pinned.clone();
    proposal = proposal
        .foretelling(move |room| Some(what_follows(room, &watched.open(room).ok()?, approves)));
    if round.answers().iter().any(|(id, answer)| scene.is_me(id) && *answer != Answer::Missing) {
        proposal = proposal.saying("This replaces your earlier answer.", Tone::Warn);
    }
    Ok(proposal.quoting(body.as_deref()).guarded(move |room| pinned.open(room).map(drop)))
}

fn what_follows(room: &Room, round: &RoundView, approves: bool) -> String {
    let others = |ids: Vec<&ParticipantId>| {
        let ids: Vec<_> = ids.into_iter().filter(|id| !room.people.is_me(id)).collect();
        (!ids.is_empty()).then(|| room.people.all_called(ids))
    };
    let unread = round.answers().iter().any(|(_, answer)| *answer == Answer::NotRead);
    let waits = others(round.missing()).map(|names| format!("still waits for {names}"));
    let ending = waits.clone().unwrap_or_else(|| "goes back to its editor".to_owned());
    match (others(round.objectors()), waits) {
        _ if !approves => format!("The round then cannot pass, and {ending}."),
        (Some(names), _) => {
            format!("The round cannot pass, since {names} requested changes. It then {ending}.")
        }
        (None, Some(waits)) => format!("The round then {waits}."),
        (None, None) if unread => {
            "Yours is the last answer; some of the others have not been read yet.".to_owned()
        }
        (None, None) => format!("This completes the action \"{}\".", round.work.action.title),
    }
}

pub fn late_note(scene: &Scene) -> Planned {
    let reading = Reading::of(scene)?;
    let (pinned, round) = reading.round(scene)?;
    require(pinned.open(scene.room).is_err(), "the round is still open, so you can answer it")?;
    require(
        round.answers().iter().any(|(id, _)| scene.is_me(id)),
        "you were not a reviewer in this round",
    )?;
    let (pinned, label) = (pinned.clone(), reading.label.clone());
    reading.form("Late note", vec![response_field()], move |form, _| {
        note(&pinned, &label, form.text(RESPONSE), None)
    })
}

pub fn correct(scene: &Scene) -> Planned {
    let reading = Reading::of(scene)?;
    let (pinned, round) = reading.round(scene)?;
    let mine =
        round.round().zip(scene.room.people.me()).and_then(|(record, me)| record.review_by(me));
    let (review, pinned, label) = (
        mine.ok_or("you have no review in this round to correct")?.id.clone(),
        pinned.clone(),
        reading.label,
    );
    let fields = vec![Field::new("Correction", Kind::Text(limit::REVIEW))];
    FormSpec::new(
        format!("Correct your review · {label}"),
        format!("correction/{review}"),
        fields,
        move |form, _| note(&pinned, &label, form.text("Correction"), Some(review.clone())),
    )
    .plan()
}

fn note(
    pinned: &Pinned,
    label: &str,
    body: String,
    corrects_review_id: Option<ReviewId>,
) -> Planned {
    let (kind, name) = if corrects_review_id.is_some() {
        (NoteKind::Correction, "correction")
    } else {
        (NoteKind::Late, "late note")
    };
    let (action, artifact_revision_id) = (pinned.action.clone(), pinned.version.clone());
    let write =
        Write::Note { action, artifact_revision_id, kind, body: body.clone(), corrects_review_id };
    Proposal::new(format!("Add a {name} on {label}"), write)
        .saying("It stays on the record, and changes no answer and no outcome.", Tone::Plain)
        .quoting(Some(&body))
        .plan()
}

pub fn standalone(scene: &Scene) -> Planned {
    const VERDICTS: [Disposition; 3] =
        [Disposition::Comment, Disposition::Approve, Disposition::ChangesRequested];
    let reading = Reading::of(scene)?;
    let (artifact, version) =
        (reading.desk.artifact.clone(), reading.content.version.head.id.clone());
    let document =
        scene.room.artifacts.get(&artifact).ok_or("the artifact has not been read yet")?;
    let historical = (document.artifact.current_revision_id != version).then_some(true);
    let reviews = document
        .content(&Pick::Id(version.clone()))
        .into_iter()
        .flat_map(|content| &content.reviews);
    let counter = reviews
        .filter(|review| scene.is_me(&review.reviewer_id))
        .map(|review| review.revision.clone())
        .next();
    let verdicts = Field::one_of("Verdict", ["comment", "approve", "request changes"]);
    reading.form(
        "Review outside any round",
        vec![response_field().optional(""), verdicts],
        move |form, app| {
            let scene = app.scene()?;
            let (reading, body) = (Reading::of(&scene)?, form.optional(RESPONSE));
            let disposition = VERDICTS[form.picked("Verdict") % VERDICTS.len()].clone();
            match disposition {
                Disposition::Approve => reading.check_bytes(&scene)?,
                _ => require(body.is_some(), "write a response first")?,
            }
            let what = format!(
                "Record \"{}\" on {}",
                disposition.as_str().replace('_', " "),
                reading.label
            );
            let (artifact, version, expected_review_revision) =
                (artifact.clone(), version.clone(), counter.clone());
            let write = Write::ReviewVersion {
                artifact,
                version,
                disposition,
                body: body.clone(),
                expected_review_revision,
                historical,
            };
            let proposal = reading.describe(Proposal::new(what, write), None);
            proposal
                .saying("It answers no round, and completes nothing.", Tone::Plain)
                .quoting(body.as_deref())
                .plan()
        },
    )
}
