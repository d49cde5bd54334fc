//! What is done to an artifact outside any action: edit claims, and standalone reviews.

use super::{artifacts::StoredArtifact, reviews::Judgement, *};

/// Each reviewer's latest word on one version. A round keeps its own copies, which never change.
#[derive(Serialize, Deserialize)]
pub struct StoredReviews {
    version: VersionId,
    reviews: Vec<Review>,
}

impl Row for StoredReviews {
    const KIND: &str = "opinions";
    type Key = VersionId;

    fn key(&self) -> VersionId {
        self.version.clone()
    }
}

#[derive(Deserialize)]
pub struct NewClaim {
    expected_revision: Counter,
    ttl_seconds: Option<i64>,
}

#[derive(Deserialize)]
pub struct HeldClaim {
    claim_epoch: Counter,
    ttl_seconds: Option<i64>,
}

#[derive(Deserialize)]
pub struct StandaloneReview {
    historical: Option<bool>,
    #[serde(flatten)]
    judgement: Judgement,
}

impl StoredArtifact {
    pub fn live_claim(&self, now: Timestamp) -> Option<&Claim> {
        self.wire.claim.as_ref().filter(|claim| claim.expires_at > now)
    }

    /// Extends this member's live claim, or gives them a new one.
    pub fn claim_for(&mut self, who: &Member, now: Timestamp, seconds: i64) {
        let expires_at = later(now, seconds);
        self.wire.claim = Some(match self.live_claim(now) {
            Some(claim) if claim.holder_id == who.id => Claim { expires_at, ..claim.clone() },
            _ => {
                self.claims_made += 1;
                let epoch = self.claims_made.into();
                Claim { holder_id: who.id.clone(), epoch, acquired_at: now, expires_at }
            }
        });
    }

    pub fn check_claim(&self, who: &Member, epoch: Option<&Counter>, now: Timestamp) -> Ruling<()> {
        let epoch = epoch.ok_or_else(|| {
            Refusal::conflict(
                "claim.required",
                "claim this artifact first, and send the claim's epoch",
            )
        })?;
        require!(
            self.live_claim(now)
                .is_some_and(|claim| claim.holder_id == who.id && claim.epoch == *epoch),
            Refusal::conflict("claim.fenced", "that claim is not yours, or it has ended")
        );
        Ok(())
    }
}

/// Keeps one summary for each reviewer.
pub fn replace_summary(summaries: &mut Vec<ReviewSummary>, summary: ReviewSummary) {
    summaries.retain(|other| other.reviewer_id != summary.reviewer_id);
    summaries.push(summary);
}

impl Room {
    pub(super) fn claim_artifact(
        &mut self,
        who: &Member,
        mut artifact: StoredArtifact,
        new: NewClaim,
    ) -> Ruling {
        artifact.check_seen(&new.expected_revision)?;
        if let Some(claim) = artifact.live_claim(self.now).filter(|it| it.holder_id != who.id) {
            let message = format!("{} has claimed this artifact", self.name_of(&claim.holder_id));
            return Err(Refusal::conflict("claim.active", message)
                .details(json!({ "holder_id": claim.holder_id, "expires_at": claim.expires_at })));
        }
        artifact.claim_for(who, self.now, lease(new.ttl_seconds)?);
        Ok(self.commit_artifact(artifact, "artifact.claimed", who, json!({})))
    }

    pub(super) fn renew_claim(
        &mut self,
        who: &Member,
        mut artifact: StoredArtifact,
        held: HeldClaim,
    ) -> Ruling {
        artifact.check_claim(who, Some(&held.claim_epoch), self.now)?;
        artifact.claim_for(who, self.now, lease(held.ttl_seconds)?);
        Ok(self.commit_artifact(artifact, "artifact.claim_renewed", who, json!({})))
    }

    pub(super) fn release_claim(
        &mut self,
        who: &Member,
        mut artifact: StoredArtifact,
        held: HeldClaim,
    ) -> Ruling {
        artifact.check_claim(who, Some(&held.claim_epoch), self.now)?;
        artifact.wire.claim = None;
        Ok(self.commit_artifact(artifact, "artifact.claim_released", who, json!({})))
    }

    pub(super) fn reviews(&self, version: &VersionId) -> &[Review] {
        self.rows.reviews.get(version).map_or(&[], |reviews| &reviews.reviews)
    }

    pub(super) fn own_review(&self, who: &Member, version: &VersionId) -> Option<&Review> {
        self.reviews(version).iter().find(|review| review.reviewer_id == who.id)
    }

    pub(super) fn file_review(
        &mut self,
        artifact: &mut StoredArtifact,
        who: &Member,
        review: Review,
    ) {
        let version = review.artifact_revision_id.clone();
        let summary = ReviewSummary {
            reviewer_id: who.id.clone(),
            display_name: Some(who.name.clone()),
            revision_id: version.clone(),
            disposition: review.disposition.clone(),
            updated_at: self.now,
        };
        let ReviewStatus { current, superseded } = &mut artifact.wire.review_status;
        let is_current = version == artifact.wire.current_revision_id;
        replace_summary(if is_current { current } else { superseded }, summary);
        let others = self.reviews(&version).iter().filter(|other| other.reviewer_id != who.id);
        let reviews = others.cloned().chain([review]).collect();
        self.rows.reviews.put(StoredReviews { version, reviews });
    }

    pub(super) fn review_version(
        &mut self,
        who: &Member,
        mut artifact: StoredArtifact,
        version: &str,
        standalone: StandaloneReview,
    ) -> Ruling {
        let version = self.version(&artifact.wire.id, &VersionId::new(version))?.pointer();
        if standalone.historical != Some(true) {
            let hint = "to review an earlier version, set historical";
            artifact.check_current(&version.id).map_err(|refusal| refusal.hint(hint))?;
        }
        require!(
            !matches!(standalone.judgement.disposition, Disposition::Other(_)),
            unknown_word("disposition", "comment, approve or changes_requested")
        );
        let earlier = self.own_review(who, &version.id).cloned();
        let review = self.judge(who, &version.id, earlier.as_ref(), standalone.judgement)?;
        self.file_review(&mut artifact, who, review.clone());
        let data = json!({
            "revision_id": version.id,
            "version": version.ordinal,
            "disposition": review.disposition,
        });
        self.commit_artifact(artifact, "artifact.reviewed", who, data);
        Ok(json!({ "review": review }))
    }
}
