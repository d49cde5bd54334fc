//! Everything that has been written in review of an artifact.

use std::collections::BTreeSet;

use super::comments;
use crate::protocol::*;
use crate::room::Room;

/// The text of a review, a late note or a correction.
#[derive(Clone, Debug, PartialEq)]
pub struct Response {
    pub author: ParticipantId,
    pub round: Option<usize>,
    pub version: Ordinal,
    /// Whether what it says counts even where it points at no text.
    pub objects: bool,
    pub body: String,
}

impl Response {
    fn of(review: &Review, round: Option<usize>, version: Ordinal) -> Option<Response> {
        let objects = review.disposition == Disposition::ChangesRequested;
        Some(Response {
            author: review.reviewer_id.clone(),
            round,
            version,
            objects,
            body: review.body.clone()?,
        })
    }
}

/// Of every round of every action, and of reviews outside rounds as far as they have been read.
pub fn responses(room: &Room, artifact: &ArtifactId) -> Vec<Response> {
    let mut all = Vec::new();
    let mut in_rounds = BTreeSet::new();
    for (round, number) in room.numbered_rounds_on(artifact) {
        let version = round.revision.ordinal;
        in_rounds.extend(round.reviews.iter().map(|review| &review.id));
        all.extend(
            round.reviews.iter().filter_map(|review| Response::of(review, Some(number), version)),
        );
        let notes =
            round.notes.iter().chain(round.reviews.iter().flat_map(|review| &review.corrections));
        all.extend(notes.map(|note| Response {
            author: note.reviewer_id.clone(),
            round: Some(number),
            version,
            objects: false,
            body: note.body.clone(),
        }));
    }
    for id in reviewed(room, artifact) {
        let Some(content) =
            room.artifacts.get(artifact).and_then(|it| it.content(&Pick::Id(id.clone())))
        else {
            continue;
        };
        let alone = content.reviews.iter().filter(|review| !in_rounds.contains(&review.id));
        all.extend(
            alone.filter_map(|review| Response::of(review, None, content.version.head.ordinal)),
        );
    }
    all.sort_by_key(|response| response.version);
    all
}

/// The versions that comments are about, and those with a review that no round tells of.
pub fn versions_to_read(room: &Room, artifact: &ArtifactId, responses: &[Response]) -> Vec<Pick> {
    let cited = |response: &Response| {
        let places = comments(&response.body).into_iter().map(|(_, comment)| comment.place.version);
        places.filter(|&version| version.0 > 0).chain([response.version]).collect::<Vec<_>>()
    };
    let document = room.artifacts.get(artifact);
    let newest = document.and_then(|it| it.heads.keys().next_back().copied()).unwrap_or_default();
    let numbers: BTreeSet<_> =
        responses.iter().flat_map(cited).filter(|&version| version <= newest).collect();
    let pinned: BTreeSet<_> = room.rounds_on(artifact).map(|round| &round.revision.id).collect();
    let alone = reviewed(room, artifact).into_iter().filter(|id| !pinned.contains(id));
    numbers.into_iter().rev().map(Pick::Number).chain(alone.cloned().map(Pick::Id)).collect()
}

fn reviewed<'a>(room: &'a Room, artifact: &ArtifactId) -> BTreeSet<&'a VersionId> {
    let status = room.artifacts.get(artifact).map(|document| &document.artifact.review_status);
    status
        .into_iter()
        .flat_map(|it| it.current.iter().chain(&it.superseded))
        .map(|it| &it.revision_id)
        .collect()
}
