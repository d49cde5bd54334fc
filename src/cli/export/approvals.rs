//! Checking that each version which the account calls approved has the bytes that were approved.

use crate::{protocol::*, room::Room};

/// Each version that a round approved or that a result names, with the hash given for it there.
pub fn pinned(room: &Room) -> Vec<VersionReference> {
    let reference =
        |artifact: &ArtifactId, version: &VersionId, sha256: &Sha256| VersionReference {
            artifact_id: artifact.clone(),
            revision_id: version.clone(),
            sha256: sha256.clone(),
        };
    let mut pinned: Vec<_> = room
        .results
        .iter()
        .map(|it| reference(&it.artifact_id, &it.revision_id, &it.sha256))
        .collect();
    for known in room.actions.values() {
        if let Some(ActionResult::ArtifactRevision { reference, .. }) = &known.action.result {
            pinned.push(reference.clone());
        }
        for round in known.rounds() {
            let approved = round.state.is_some_and(|state| state.state == RoundState::Approved);
            let record = round.round().filter(|_| approved);
            pinned.extend(
                record.map(|it| reference(&it.artifact.id, &it.revision.id, &it.revision.sha256)),
            );
        }
    }
    pinned
}

/// What is wrong with each that is not as it was pinned, or that the host would not give.
pub fn faults(room: &Room, pinned: &[VersionReference]) -> Vec<String> {
    let fault = |VersionReference { artifact_id, revision_id, sha256 }: &VersionReference| {
        let known = room.artifacts.get(artifact_id);
        let why = match known.and_then(|known| known.content(&Pick::Id(revision_id.clone()))) {
            Some(version) => version.mismatch(Some(sha256))?,
            None => "the host did not give its content, so its hash is not checked".to_owned(),
        };
        Some(format!("{}: {why}", room.version_label(artifact_id, revision_id)))
    };
    let mut faults: Vec<_> = pinned.iter().filter_map(fault).collect();
    faults.sort();
    faults.dedup();
    faults
}
