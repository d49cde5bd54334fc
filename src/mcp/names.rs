//! What things are called in results, and finding them by what a model calls them. No id is needed:
//! the second of two with one name is "Name (2)".

use super::{
    page::{member, quoted},
    refusal::Refusal,
};
use crate::{
    protocol::*,
    room::{KnownAction, KnownArtifact, Room, RoundView},
    text,
};

/// How many names a result lists.
const LISTED: usize = 8;

fn folded(name: &str) -> String {
    name.trim().trim_matches(['"', '\'', '`']).trim_start_matches('@').to_lowercase()
}

fn numbered(name: &str, earlier_twins: usize) -> String {
    match earlier_twins {
        0 => name.to_owned(),
        twins => format!("{name} ({})", twins + 1),
    }
}

pub(super) fn of_artifact(room: &Room, id: &ArtifactId) -> String {
    let Some(known) = room.artifacts.get(id) else { return "an artifact".to_owned() };
    let name = &known.artifact.name;
    let earlier = room.artifacts_in_order().into_iter().take_while(|it| it.artifact.id != *id);
    numbered(name, earlier.filter(|it| it.artifact.name.eq_ignore_ascii_case(name)).count())
}

/// Only unfinished work is numbered.
pub(super) fn of_work(room: &Room, action: &Action) -> String {
    if action.status.is_finished() {
        return action.title.clone();
    }
    let earlier = room.open_actions().take_while(|it| it.id != action.id);
    numbered(
        &action.title,
        earlier.filter(|it| it.title.eq_ignore_ascii_case(&action.title)).count(),
    )
}

/// Such as `"Release plan" v2`.
pub(super) fn of_version(room: &Room, artifact: &ArtifactId, version: &VersionId) -> String {
    let name = quoted(&of_artifact(room, artifact));
    match room.artifacts.get(artifact).and_then(|known| known.head(version)) {
        Some(head) => format!("{name} v{}", head.ordinal),
        None => name,
    }
}

pub(super) fn of_round(room: &Room, round: &RoundView) -> String {
    match round.artifact() {
        Some(artifact) => of_version(room, artifact, round.version),
        None => quoted(&round.work.action.title),
    }
}

/// The reader is "you". Another member of that name is told apart.
pub(super) fn of_member(room: &Room, id: &ParticipantId) -> String {
    member(&room.people.called(id))
}

pub(super) fn some_of(mut names: Vec<String>) -> String {
    if names.len() > LISTED {
        let more = format!("{} more", names.len() - LISTED + 1);
        names.truncate(LISTED - 1);
        names.push(more);
    }
    text::list(&names)
}

/// The first that has exactly this name, or else the first that has it in another letter case.
fn exactly<T: Copy>(named: &[(String, T)], wanted: &str) -> Option<T> {
    let exact = named.iter().find(|(name, _)| name == wanted);
    let wanted = folded(wanted);
    exact.or_else(|| named.iter().find(|(name, _)| folded(name) == wanted)).map(|(_, it)| *it)
}

fn unknown<T>(kind: &str, wanted: &str, named: &[(String, T)]) -> Refusal {
    let names: Vec<_> = named.iter().map(|(name, _)| quoted(name)).collect();
    let why = format!("no {kind} is called {}", quoted(wanted));
    match names.is_empty() {
        true => Refusal::invalid(format!("{why}: the room has none")),
        false => Refusal::invalid(why).next(format!("call again with one of {}", some_of(names))),
    }
}

/// Newest first.
fn artifacts(room: &Room) -> Vec<(String, &KnownArtifact)> {
    let mut twins = std::collections::HashMap::<_, usize>::new();
    let mut named = Vec::new();
    for known in room.artifacts_in_order() {
        let earlier = twins.entry(known.artifact.name.to_ascii_lowercase()).or_default();
        named.push((numbered(&known.artifact.name, *earlier), known));
        *earlier += 1;
    }
    named.reverse();
    named
}

/// With the number, if it was called such as "Release plan v2".
pub(super) fn artifact<'a>(
    room: &'a Room,
    wanted: &str,
) -> Result<(&'a KnownArtifact, Option<u64>), Refusal> {
    let named = artifacts(room);
    let versioned = || {
        let (name, number) = wanted.trim().rsplit_once(' ')?;
        let number = number.strip_prefix(['v', 'V'])?.parse().ok()?;
        Some((exactly(&named, name)?, Some(number)))
    };
    let found = exactly(&named, wanted).map(|known| (known, None)).or_else(versioned);
    found.ok_or_else(|| unknown("artifact", wanted, &named))
}

/// By its title or its artifact's name: unfinished work first, and then the latest to finish.
pub(super) fn work<'a>(room: &'a Room, wanted: &str) -> Result<&'a KnownAction, Refusal> {
    let all = room.actions_in_order();
    let named: Vec<_> = all.iter().map(|known| (of_work(room, &known.action), *known)).collect();
    let on_artifact = || {
        let id = &artifact(room, wanted).ok()?.0.artifact.id;
        all.iter().copied().find(|known| known.action.target_artifact_id.as_ref() == Some(id))
    };
    exactly(&named, wanted).or_else(on_artifact).ok_or_else(|| unknown("work", wanted, &named))
}

pub(super) fn participant<'a>(room: &'a Room, wanted: &str) -> Result<&'a ParticipantId, Refusal> {
    let named: Vec<_> =
        room.people.participants().map(|it| (room.people.name(&it.id), &it.id)).collect();
    let myself = || room.people.me().filter(|_| matches!(&*folded(wanted), "me" | "myself"));
    exactly(&named, wanted).or_else(myself).ok_or_else(|| unknown("participant", wanted, &named))
}
