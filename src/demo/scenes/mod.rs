//! The rooms of each scene. A story is one room's past, and the temper of its agents.

mod blocked;
mod calm;
mod release;
mod stuck;

use super::{Scene, stage::Stage, troupe::Troupe};

#[derive(Clone, Copy)]
pub enum Story {
    Release,
    MissingReviewer,
    AbandonedTurn,
    VanishedHolder,
    ReviewSpiral,
    SlowAgent,
    DeadAgent,
    Handover,
    Healthy,
    Concluded,
}

pub fn stories(scene: Scene) -> &'static [Story] {
    use Story::*;
    match scene {
        Scene::Release => &[Release],
        Scene::MissingReviewer => &[MissingReviewer],
        Scene::AbandonedTurn => &[AbandonedTurn],
        Scene::VanishedHolder => &[VanishedHolder],
        Scene::ReviewSpiral => &[ReviewSpiral],
        Scene::SlowAgent => &[SlowAgent],
        Scene::DeadAgent => &[DeadAgent],
        Scene::Fleet => &[
            Release,
            MissingReviewer,
            AbandonedTurn,
            VanishedHolder,
            ReviewSpiral,
            Handover,
            Healthy,
            Concluded,
        ],
    }
}

impl Story {
    pub fn slug(self) -> &'static str {
        match self {
            Self::Release => "release-4-2",
            Self::MissingReviewer => "security-advisory",
            Self::AbandonedTurn => "api-versioning",
            Self::VanishedHolder => "docs-search",
            Self::ReviewSpiral => "log-retention",
            Self::SlowAgent => "database-migration",
            Self::DeadAgent => "key-rotation",
            Self::Handover => "status-page",
            Self::Healthy => "dependency-updates",
            Self::Concluded => "outage-review",
        }
    }

    pub async fn lay(self, stage: &mut Stage) -> anyhow::Result<Troupe> {
        match self {
            Self::Release => release::lay(stage).await,
            Self::MissingReviewer => stuck::missing_reviewer(stage).await,
            Self::AbandonedTurn => stuck::abandoned_turn(stage).await,
            Self::VanishedHolder => stuck::vanished_holder(stage).await,
            Self::ReviewSpiral => stuck::review_spiral(stage).await,
            Self::SlowAgent => blocked::slow_agent(stage).await,
            Self::DeadAgent => blocked::dead_agent(stage).await,
            Self::Handover => calm::handover(stage).await,
            Self::Healthy => calm::healthy(stage).await,
            Self::Concluded => calm::concluded(stage).await,
        }
    }
}
