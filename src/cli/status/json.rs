//! The JSON of `status`. Every key is always there, and null means not known or none.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::{
    protocol::*,
    room::{Answer, KnownAction, KnownArtifact, KnownDecision, Room, RoundView},
};

pub fn person(room: &Room, id: &ParticipantId) -> Value {
    json!({ "id": id, "name": room.people.given_name(id) })
}

fn each<T>(items: impl IntoIterator<Item = T>, view: impl Fn(T) -> Value) -> Value {
    items.into_iter().map(view).collect()
}

pub(super) fn status(room: &Room, seat: &str, now: Timestamp, unknowns: &[String]) -> Value {
    let people = &room.people;
    json!({
        "room": room.address.to_string(),
        "about": room.about,
        "as_of": now,
        "concluded": room.concluded,
        "revision": room.revision,
        "has_work": room.has_work(),
        "credential": seat,
        "you": people.me().map(|id| {
            json!({ "id": id, "name": people.given_name(id), "role": people.my_role() })
        }),
        "cannot_write": room.write_block(),
        "members": each(&people.members, |it| {
            json!({ "id": it.id, "name": it.display_name, "role": it.role, "last_seen_at": it.last_seen_at })
        }),
        "owed": each(room.duties(now), |it| {
            json!({ "subject": it.subject.to_json(), "what": it.what, "when": it.when })
        }),
        "message_count": room.history.message_count(),
        "messages": each(super::last_messages(room), |it| {
            let ambiguous = it.who.as_ref().is_some_and(|who| people.is_ambiguous(who));
            json!({ "at": it.at, "who": it.who, "ambiguous": ambiguous, "stance": it.stance, "said": it.said })
        }),
        "composing": each(room.composing_now(now), |it| person(room, &it.participant_id)),
        "actions": each(room.actions_in_order(), |it| action(room, it)),
        "reviews": each(room.rounds_in_order(), |it| round(room, &it)),
        "turn": room.turn.as_ref().map(|it| turn(room, it)),
        "artifacts": each(room.artifacts_in_order(), |it| artifact(room, it)),
        "decisions": each(room.decisions_in_order(), decision),
        "may_lack_work": room.may_lack_work(),
        "not_known": unknowns,
    })
}

fn action(room: &Room, work: &KnownAction) -> Value {
    let action = &work.action;
    json!({
        "id": action.id,
        "title": action.title,
        "description": action.description,
        "status": (!work.is_unknown()).then_some(&action.status),
        "available": action.available,
        "mode": action.mode,
        "completion": action.completion,
        "created_by": person(room, &action.created_by),
        "holder": action.holder_id.as_ref().map(|id| person(room, id)),
        "lease_expires_at": action.lease_expires_at,
        "deadline_at": action.deadline_at,
        "parts": each(&action.participants, |it| {
            json!({ "member": person(room, &it.participant_id), "status": it.status })
        }),
        "artifact_id": action.target_artifact_id,
        "result": action.result,
        "predecessor_id": action.supersedes_action_id,
        "successor_id": room.successor_of(&action.id),
    })
}

fn round(room: &Room, round: &RoundView) -> Value {
    let answers = each(round.answers(), |(id, answer)| {
        let (word, review) = match answer {
            Answer::Given(review) => (review.disposition.as_str(), Some(review)),
            Answer::NotRead => ("not_read", None),
            Answer::Missing => ("missing", None),
        };
        json!({
            "reviewer": person(room, id),
            "answer": word,
            "at": review.map(|it| it.updated_at),
            "body": review.and_then(|it| it.body.as_ref()),
        })
    });
    json!({
        "action_id": round.work.action.id,
        "artifact_id": round.artifact(),
        "label": room.round_label(round),
        "round": round.number(),
        "version": version(round.version, round.round().map(|it| &it.revision)),
        "open": round.is_open(),
        "standing": round.standing(),
        "requested_at": room.round_opened_at(round),
        "answers": answers,
    })
}

fn version(id: &VersionId, head: Option<&VersionHead>) -> Value {
    json!({ "id": id, "number": head.map(|it| it.ordinal), "sha256": head.map(|it| &it.sha256) })
}

fn turn(room: &Room, turn: &SpeakingTurn) -> Value {
    let holder = turn.holder.as_ref();
    json!({
        "holder": holder.map(|it| person(room, &it.participant_id)),
        "expires_at": holder.map(|it| it.expires_at),
        "yours": turn.own.as_ref().map(|it| json!({ "status": it.status, "position": it.queue_position })),
        "queue": turn.roomwatch_queue.as_ref().map(|queue| each(queue, |it| person(room, &it.participant_id))),
    })
}

fn artifact(room: &Room, document: &KnownArtifact) -> Value {
    let artifact = &document.artifact;
    let result = room.result_of(&document.artifact.id);
    json!({
        "id": artifact.id,
        "name": artifact.name,
        "kind": artifact.kind,
        "newest": version(&artifact.current_revision_id, document.newest()),
        "claimed_by": artifact.claim.as_ref().map(|it| person(room, &it.holder_id)),
        "authoritative": result.map(|it| version(&it.revision_id, document.head(&it.revision_id))),
        "open_amendment_id": result.and_then(|it| it.open_successor_action_id.as_ref()),
    })
}

fn decision(known: &KnownDecision) -> Value {
    let decision = &known.decision;
    let state = decision.response_state.as_ref();
    json!({
        "number": decision.seq,
        "question": decision.question,
        "options": decision.options,
        "status": decision.status,
        "closes_at": decision.voting_ends_at,
        "responded": state.map(|it| &it.responded),
        "outstanding": state.map(|it| &it.outstanding),
        "winner": decision.resolved_winner,
        "outcome": known.outcome(),
    })
}
