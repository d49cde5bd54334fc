//! The claim to edit an artifact.

use crate::{
    app::plan::{Planned, Proposal, Scene},
    protocol::*,
};

pub fn claim(scene: &Scene) -> Planned {
    let artifact = &scene.document()?.artifact;
    match &artifact.claim {
        _ if artifact.claimable => {}
        Some(claim) if scene.is_me(&claim.holder_id) => {
            return Err("you already hold the claim".to_owned());
        }
        Some(claim) => {
            return Err(format!("{} holds the claim", scene.room.people.name(&claim.holder_id)));
        }
        None => return Err("the host says that this artifact cannot be claimed now".to_owned()),
    }
    let write = Write::ClaimArtifact {
        artifact: artifact.id.clone(),
        expected_revision: artifact.revision.clone(),
    };
    Proposal::new(format!("Claim {}", artifact.name), write).plan()
}

pub fn renew(scene: &Scene) -> Planned {
    on_my_claim(scene, "Renew", |artifact, claim_epoch| Write::RenewArtifact {
        artifact,
        claim_epoch,
    })
}

pub fn release(scene: &Scene) -> Planned {
    on_my_claim(scene, "Release", |artifact, claim_epoch| Write::ReleaseArtifact {
        artifact,
        claim_epoch,
    })
}

pub fn my_epoch(scene: &Scene, artifact: &Artifact) -> Option<Counter> {
    artifact
        .claim
        .as_ref()
        .filter(|claim| scene.is_me(&claim.holder_id))
        .map(|claim| claim.epoch.clone())
}

fn on_my_claim(scene: &Scene, verb: &str, write: fn(ArtifactId, Counter) -> Write) -> Planned {
    let artifact = &scene.document()?.artifact;
    let epoch = my_epoch(scene, artifact).ok_or("you hold no claim on this artifact")?;
    Proposal::new(
        format!("{verb} your claim on {}", artifact.name),
        write(artifact.id.clone(), epoch),
    )
    .plan()
}
