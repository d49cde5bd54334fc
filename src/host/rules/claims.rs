//! What is done to an artifact outside any action: edit claims, and standalone reviews.

use super::{artifacts::Document, reviews::Judgement, *};

/// Each reviewer's latest word on one version. A round keeps its own copies, which never change.
#[derive(Serialize, Deserialize)]
pub struct Opinions {
    version: VersionId,
    reviews: Vec<Review>,
}

impl Row for Opinions {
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
pub struct Opinion {
    historical: Option<bool>,
    #[serde(flatten)]
    judgement: Judgement,
}

impl Document {
    pub fn live_claim(&self, now: Timestamp) -> Option<&Claim> {
        self.artifact.claim.as_ref().filter(|claim| claim.expires_at > now)
    }

    /// Extends this member's live claim, or gives them a new one.
    pub fn claim_for(&mut self, who: &Member, now: Timestamp, seconds: i64) {
        let expires_at = later(now, seconds);
        self.artifact.claim = Some(match self.live_claim(now) {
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
        mut document: Document,
        new: NewClaim,
    ) -> Ruling {
        document.check_seen(&new.expected_revision)?;
        if let Some(claim) = document.live_claim(self.now).filter(|it| it.holder_id != who.id) {
            let message = format!("{} has claimed this artifact", self.name_of(&claim.holder_id));
            return Err(Refusal::conflict("claim.active", message)
                .details(json!({ "holder_id": claim.holder_id, "expires_at": claim.expires_at })));
        }
        document.claim_for(who, self.now, lease(new.ttl_seconds)?);
        Ok(self.commit_document(document, "artifact.claimed", who, json!({})))
    }

    pub(super) fn renew_claim(
        &mut self,
        who: &Member,
        mut document: Document,
        held: HeldClaim,
    ) -> Ruling {
        document.check_claim(who, Some(&held.claim_epoch), self.now)?;
        document.claim_for(who, self.now, lease(held.ttl_seconds)?);
        Ok(self.commit_document(document, "artifact.claim_renewed", who, json!({})))
    }

    pub(super) fn release_claim(
        &mut self,
        who: &Member,
        mut document: Document,
        held: HeldClaim,
    ) -> Ruling {
        document.check_claim(who, Some(&held.claim_epoch), self.now)?;
        document.artifact.claim = None;
        Ok(self.commit_document(document, "artifact.claim_released", who, json!({})))
    }

    pub(super) fn opinions(&self, version: &VersionId) -> &[Review] {
        self.rows.opinions.get(version).map_or(&[], |opinions| &opinions.reviews)
    }

    pub(super) fn file_opinion(&mut self, document: &mut Document, who: &Member, review: Review) {
        let version = review.artifact_revision_id.clone();
        let summary = ReviewSummary {
            reviewer_id: who.id.clone(),
            display_name: Some(who.name.clone()),
            revision_id: version.clone(),
            disposition: review.disposition.clone(),
            updated_at: self.now,
        };
        let ReviewStatus { current, superseded } = &mut document.artifact.review_status;
        let is_current = version == document.artifact.current_revision_id;
        replace_summary(if is_current { current } else { superseded }, summary);
        let others = self.opinions(&version).iter().filter(|other| other.reviewer_id != who.id);
        let reviews = others.cloned().chain([review]).collect();
        self.rows.opinions.put(Opinions { version, reviews });
    }

    pub(super) fn review_version(
        &mut self,
        who: &Member,
        mut document: Document,
        version: &str,
        opinion: Opinion,
    ) -> Ruling {
        let version = self.edition(&document.artifact.id, &VersionId::new(version))?.pointer();
        if opinion.historical != Some(true) {
            let hint = "to review an earlier version, set historical";
            document.check_current(&version.id).map_err(|refusal| refusal.hint(hint))?;
        }
        require!(
            !matches!(opinion.judgement.disposition, Disposition::Other(_)),
            unknown_word("disposition", "comment, approve or changes_requested")
        );
        let earlier =
            self.opinions(&version.id).iter().find(|it| it.reviewer_id == who.id).cloned();
        let review = self.judge(who, &version.id, earlier.as_ref(), opinion.judgement)?;
        self.file_opinion(&mut document, who, review.clone());
        let data = json!({
            "revision_id": version.id,
            "version": version.ordinal,
            "disposition": review.disposition,
        });
        self.commit_document(document, "artifact.reviewed", who, data);
        Ok(json!({ "review": review }))
    }
}
