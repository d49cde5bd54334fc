//! Creating an artifact, publishing a version, and the claim to edit one.

use std::sync::Arc;

use super::{Built, Proposal};
use crate::{
    protocol::*,
    room::{Act, Denied, KnownArtifact, KnownVersion, Room, require},
    text::{self, Tone},
};

pub fn native(content: String) -> Result<Payload, Denied> {
    let length = content.len();
    let most = limit::CONTENT_BYTES;
    require(length <= most, format!("the text has {length} bytes, and the limit is {most}"))?;
    Ok(Payload::Native { content: content.into() })
}

pub fn external(
    repository: &str,
    commit: &str,
    path: Option<String>,
    sha256: &str,
) -> Result<Payload, Denied> {
    let uri = repository.trim().to_owned();
    let bare = |url: url::Url| {
        (url.scheme() == "https" && url.username().is_empty())
            && url.password().or(url.query()).or(url.fragment()).is_none()
    };
    require(
        url::Url::parse(&uri).is_ok_and(bare),
        "the repository should be an https URL with no credentials, query or fragment",
    )?;
    let provider_revision = commit.trim().to_lowercase();
    require(
        matches!(const_hex::decode(&provider_revision).map(|bytes| bytes.len()), Ok(20 | 32)),
        "the commit should be 40 hexadecimal digits, or 64",
    )?;
    let provider = "git".to_owned();
    let verification = "asserted".to_owned();
    let external = ExternalReference { provider, uri, path, provider_revision, verification };
    Ok(Payload::External { external, sha256: sha256.parse()? })
}

/// A version that has been read, and whose bytes are what its hash says.
pub fn checked<'a>(known: &'a KnownArtifact, id: &VersionId) -> Result<&'a KnownVersion, Denied> {
    let version = known.content(&Pick::Id(id.clone())).ok_or("the version is still being read")?;
    version.mismatch(None).map_or(Ok(version), |why| Err(why.into()))
}

/// Names the bytes, and shows them against `old`.
fn showing(
    proposal: Proposal,
    payload: &Payload,
    title: String,
    old: Option<Arc<str>>,
) -> Proposal {
    let proposal = proposal.saying(format!("sha256 {}", payload.sha256()), Tone::Muted);
    match payload {
        Payload::Native { content } => {
            let size = text::count(content.len(), "byte");
            let says = format!("{size}, exactly as shown. A version can never be changed.");
            proposal.previewing(title, old, content.clone()).saying(says, Tone::Plain)
        }
        Payload::External { external, .. } => {
            let ExternalReference { uri, provider_revision: commit, path, .. } = external;
            let path = path.as_deref().unwrap_or_default();
            proposal
                .saying(format!("{uri} at {commit} {path}: asserted, not verified."), Tone::Plain)
        }
    }
}

pub fn create(room: &Room, seen: Option<&Action>, name: String, payload: Payload) -> Built {
    room.may(Act::CreateArtifact(seen))?;
    let write = Write::CreateArtifact {
        name: name.clone(),
        kind: payload.source(),
        payload: payload.clone(),
        action_id: seen.map(|action| action.id.clone()),
        expected_action_revision: seen.map(|action| action.revision.clone()),
    };
    Ok(showing(Proposal::new(format!("Create {name}"), write), &payload, name, None))
}

/// `begun` is the version that the text was started from.
pub fn publish(room: &Room, seen: &Artifact, begun: &VersionId, payload: Payload) -> Built {
    room.may(Act::Publish(seen))?;
    let known = room.artifacts.get(&seen.id).ok_or("the artifact is no longer in the room")?;
    // Only a newer base, which the confirmation shows in full, replaces the fence that was seen.
    let unmoved = known.artifact.current_revision_id == seen.current_revision_id;
    let fenced = if unmoved { seen } else { &known.artifact };
    let base = &checked(known, &fenced.current_revision_id)?.version;
    let number = base.head.ordinal;
    require(
        base.content.is_none() || payload.sha256() != base.head.sha256,
        format!("the text is the same as v{number}"),
    )?;
    let action_id = room.action_on(&seen.id).map(|action| action.id.clone());
    let claim = room.my_claim(seen).filter(|_| action_id.is_none());
    let write = Write::Publish {
        artifact: seen.id.clone(),
        expected_revision: fenced.revision.clone(),
        base_revision_id: base.head.id.clone(),
        payload: payload.clone(),
        action_id,
        claim_epoch: claim.map(|claim| claim.epoch.clone()),
    };
    let mut proposal =
        Proposal::new(format!("Publish a version of {} after v{number}", seen.name), write);
    if *begun != base.head.id {
        let start = &checked(known, begun)?.version;
        let from = start.head.ordinal;
        let old = &start.content;
        let moved = format!(
            "▲ The base has moved: you began from v{from}, and the newest is v{number}. Publishing undoes any of their changes that your text lacks; go back to merge them."
        );
        proposal = proposal.saying(moved, Tone::Warn);
        if let (Some(theirs), Payload::Native { content: mine }) = (&base.content, &payload) {
            proposal = proposal
                .previewing(
                    format!("Their change: v{from} → v{number}"),
                    old.clone(),
                    theirs.clone(),
                )
                .previewing(format!("Your change: v{from} → your text"), old.clone(), mine.clone());
        }
    }
    let id = seen.id.clone();
    let version = base.head.id.clone();
    let title = format!("What publishing does: v{number} → your text");
    Ok(showing(proposal, &payload, title, base.content.clone()).guarded(move |room| {
        require(
            room.artifacts.get(&id).is_some_and(|now| now.artifact.current_revision_id == version),
            "another version has been published. Your text is kept; go back and press enter to see both changes",
        )
    }))
}

pub fn claim(room: &Room, seen: &Artifact) -> Built {
    room.may(Act::ClaimArtifact(seen))?;
    let write = Write::ClaimArtifact {
        artifact: seen.id.clone(),
        expected_revision: seen.revision.clone(),
    };
    Ok(Proposal::new(format!("Claim {}", seen.name), write)
        .saying("The others see that you are editing it.", Tone::Plain))
}

pub fn renew(room: &Room, seen: &Artifact) -> Built {
    on_my_claim(
        room,
        seen,
        "Renew",
        "It stays yours to edit for longer.",
        |artifact, claim_epoch| Write::RenewArtifact { artifact, claim_epoch },
    )
}

pub fn release(room: &Room, seen: &Artifact) -> Built {
    on_my_claim(
        room,
        seen,
        "Release",
        "Someone else may then claim it.",
        |artifact, claim_epoch| Write::ReleaseArtifact { artifact, claim_epoch },
    )
}

fn on_my_claim(
    room: &Room,
    seen: &Artifact,
    verb: &str,
    then: &str,
    write: fn(ArtifactId, Counter) -> Write,
) -> Built {
    room.may(Act::UseClaim(seen))?;
    let claim = room.my_claim(seen).ok_or("the claim has gone")?;
    let write = write(seen.id.clone(), claim.epoch.clone());
    Ok(Proposal::new(format!("{verb} your claim on {}", seen.name), write)
        .saying(then, Tone::Plain))
}
