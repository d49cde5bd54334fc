//! Answering a review round, and the notes and reviews that answer none.

use jiff::Timestamp;

use super::{Built, Proposal, within};
use crate::{
    protocol::*,
    room::{Act, Answer, Denied, KnownVersion, Room, RoundView, require},
    text::{Line, Tone},
};

pub const NEVER_SHOWN: &str = "▲ Its content was never shown: the hash is asserted, not verified.";

/// A round as it was first seen, with the fence that an answer to it carries.
#[derive(Clone, Debug)]
pub struct Pinned {
    pub action: ActionId,
    pub version: VersionId,
    action_revision: Counter,
    requested_at: Option<Timestamp>,
}

/// The version that was read.
pub struct Reading<'a> {
    pub artifact: &'a ArtifactId,
    pub version: &'a KnownVersion,
    pub round: Option<&'a Pinned>,
    /// What to remind the reviewer of, such as how much of it was on screen.
    pub reminders: Vec<Line>,
}

impl Pinned {
    pub fn of(round: &RoundView) -> Self {
        let action = &round.work.action;
        Self {
            action: action.id.clone(),
            version: round.version.clone(),
            action_revision: action.revision.clone(),
            requested_at: round.state.map(|state| state.requested_at),
        }
    }

    pub fn round<'a>(&self, room: &'a Room) -> Option<RoundView<'a>> {
        room.round(&self.action, &self.version)
    }

    /// The round, if it is still the one that was opened and still takes answers.
    pub fn open<'a>(&self, room: &'a Room) -> Result<RoundView<'a>, String> {
        let same =
            |round: &RoundView| round.state.map(|state| state.requested_at) == self.requested_at;
        let round = self.round(room).filter(RoundView::is_open).filter(same);
        round.ok_or_else(|| match self.successor(room) {
            Some(next) => {
                format!(
                    "this round has ended, and another has opened on {}",
                    room.round_label(&next)
                )
            }
            None => "this round has ended".to_owned(),
        })
    }

    /// The round that the action has open now.
    pub fn successor<'a>(&self, room: &'a Room) -> Option<RoundView<'a>> {
        room.actions.get(&self.action)?.open_round()
    }
}

/// Why a version's bytes cannot be trusted to be those that the round pins, if they cannot.
pub fn mismatch(room: &Room, version: &KnownVersion, pinned: Option<&Pinned>) -> Option<String> {
    let round = pinned.and_then(|pinned| pinned.round(room));
    let recorded = round.and_then(|round| Some(&round.round()?.revision.sha256));
    let presented = round.and_then(|round| {
        let current = &round.work.reviews.as_ref()?.review_presentation.as_ref()?.current;
        (current.id == *round.version).then_some(&current.sha256)
    });
    version.mismatch(recorded).or_else(|| version.mismatch(presented))
}

impl<'a> Reading<'a> {
    /// Such as "Release plan v2".
    pub fn label(&self, room: &Room) -> String {
        format!("{} v{}", room.artifact_name(self.artifact), self.version.version.head.ordinal)
    }

    fn id(&self) -> &'a VersionId {
        &self.version.version.head.id
    }

    fn recorded<'r>(&self, room: &'r Room) -> Result<(&'a Pinned, RoundView<'r>), Denied> {
        let pinned = self.round.filter(|pinned| pinned.version == *self.id());
        let pinned = pinned.ok_or(Denied {
            why: "no round pins this version".to_owned(),
            instead: Some(crate::room::Instead::ReviewAlone),
        })?;
        let round = pinned.round(room).filter(|round| round.record.is_some());
        Ok((
            pinned,
            round.ok_or("the round's record has not been read, so its hash cannot be matched")?,
        ))
    }

    fn check(
        &self,
        room: &Room,
        disposition: &Disposition,
        body: Option<&str>,
    ) -> Result<(), Denied> {
        if *disposition != Disposition::Approve {
            require(body.is_some_and(|body| !body.trim().is_empty()), "write a response first")?;
        } else if let Some(why) = mismatch(room, self.version, self.round) {
            return Err(format!("approval is impossible: {why}").into());
        }
        within("your response", body.unwrap_or_default(), 0..=limit::REVIEW)
    }

    /// Says exactly what is being judged.
    fn describe(&self, room: &Room, proposal: Proposal, round: Option<usize>) -> Proposal {
        let round = round.map(|number| format!(", round {number}")).unwrap_or_default();
        proposal
            .saying(format!("{}{round}", self.label(room)), Tone::Strong)
            .saying(format!("sha256 {}", self.version.version.head.sha256), Tone::Muted)
            .noting(self.reminders.iter().cloned())
    }

    /// Checks that the reader may answer, and gives the counter of the answer that they would replace.
    pub fn replaces(&self, room: &Room) -> Result<Option<Counter>, Denied> {
        let round = self.recorded(room)?.0.open(room)?;
        room.may(Act::Review(round))?;
        Ok(own_answer(room, &round).map(|review| review.revision.clone()))
    }

    /// The same, for a review outside any round.
    pub fn replaces_alone(&self, room: &Room) -> Result<Option<Counter>, Denied> {
        let known =
            room.artifacts.get(self.artifact).ok_or("the artifact has not been read yet")?;
        Ok(room.own_review(&known.artifact, self.id())?.map(|review| review.revision.clone()))
    }

    /// The round, if it has ended and takes the reader's late notes.
    pub fn ended_round(&self, room: &Room) -> Result<&'a Pinned, Denied> {
        let (pinned, round) = self.recorded(room)?;
        require(pinned.open(room).is_err(), "the round is still open, so you can answer it")?;
        room.may(Act::Note(round))?;
        Ok(pinned)
    }

    pub fn review_to_correct(&self, room: &Room) -> Result<ReviewId, Denied> {
        let mine = own_answer(room, &self.recorded(room)?.1);
        Ok(mine.ok_or("you have no review in this round to correct")?.id.clone())
    }
}

pub fn own_answer<'a>(room: &Room, round: &RoundView<'a>) -> Option<&'a Review> {
    round.round()?.review_by(room.people.me()?)
}

/// `replaces` is what [`Reading::replaces`] gave when the response was begun.
pub fn answer(
    room: &Room,
    reading: &Reading,
    replaces: Option<Counter>,
    disposition: Disposition,
    body: Option<String>,
) -> Built {
    reading.check(room, &disposition, body.as_deref())?;
    let replacing = reading.replaces(room)?.is_some();
    let (pinned, round) = reading.recorded(room)?;
    let approves = disposition == Disposition::Approve;
    let verb = if approves { "Approve" } else { "Request changes to" };
    let write = Write::Review {
        action: pinned.action.clone(),
        expected_action_revision: pinned.action_revision.clone(),
        artifact_revision_id: pinned.version.clone(),
        disposition,
        body: body.clone(),
        expected_review_revision: replaces,
    };
    let proposal = Proposal::new(format!("{verb} {}", reading.label(room)), write);
    let watched = pinned.clone();
    let guarded = pinned.clone();
    Ok(reading
        .describe(room, proposal, round.number())
        .foretelling(move |room| Some(what_follows(room, &watched.open(room).ok()?, approves)))
        .noting(replacing.then(|| Line::of("This replaces your earlier answer.", Tone::Warn)))
        .quoting(body.as_deref())
        .guarded(move |room| Ok(guarded.open(room).map(drop)?)))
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

pub fn late_note(room: &Room, reading: &Reading, body: String) -> Built {
    reading.ended_round(room)?;
    note(room, reading, body, None)
}

pub fn correct(room: &Room, reading: &Reading, body: String) -> Built {
    note(room, reading, body, Some(reading.review_to_correct(room)?))
}

fn note(room: &Room, reading: &Reading, body: String, corrects: Option<ReviewId>) -> Built {
    within("the note", &body, 1..=limit::REVIEW)?;
    let (pinned, _) = reading.recorded(room)?;
    let (kind, name) = match corrects {
        Some(_) => (NoteKind::Correction, "correction"),
        None => (NoteKind::Late, "late note"),
    };
    let write = Write::Note {
        action: pinned.action.clone(),
        artifact_revision_id: pinned.version.clone(),
        kind,
        body: body.clone(),
        corrects_review_id: corrects,
    };
    Ok(Proposal::new(format!("Add a {name} on {}", reading.label(room)), write)
        .saying("It stays on the record, and changes no answer and no outcome.", Tone::Plain)
        .quoting(Some(&body)))
}

/// `replaces` is what [`Reading::replaces_alone`] gave when the response was begun.
pub fn standalone(
    room: &Room,
    reading: &Reading,
    replaces: Option<Counter>,
    disposition: Disposition,
    body: Option<String>,
) -> Built {
    reading.check(room, &disposition, body.as_deref())?;
    // A host keeps one such review for each member, so a comment would erase the objection.
    let objections = room.objections_to(reading.artifact, &reading.version.version);
    let objects = objections.iter().any(|it| room.people.is_me(it.reviewer));
    require(
        !(objects && disposition == Disposition::Comment),
        "a comment would erase your request for changes. Request changes again with the new words, or approve",
    )?;
    let newest = room.artifacts.get(reading.artifact).map(|it| &it.artifact.current_revision_id);
    let verb = match disposition {
        Disposition::Approve => "Approve",
        Disposition::ChangesRequested => "Request changes to",
        _ => "Comment on",
    };
    let replacing = replaces.is_some();
    let write = Write::ReviewVersion {
        artifact: reading.artifact.clone(),
        version: reading.id().clone(),
        disposition,
        body: body.clone(),
        expected_review_revision: replaces,
        historical: (newest != Some(reading.id())).then_some(true),
    };
    let proposal = Proposal::new(format!("{verb} {}", reading.label(room)), write);
    let earlier = "This replaces your earlier review of this version.";
    Ok(reading
        .describe(room, proposal, None)
        .saying("It answers no round, and completes nothing.", Tone::Plain)
        .noting(replacing.then(|| Line::of(earlier, Tone::Warn)))
        .quoting(body.as_deref()))
}
