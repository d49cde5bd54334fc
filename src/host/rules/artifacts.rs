//! Artifacts: creating them, publishing versions, and reading them.

use super::{versions::Content, *};

/// An artifact, and what the wire does not show of it.
#[derive(Clone, Serialize, Deserialize)]
pub struct StoredArtifact {
    #[serde(rename = "artifact")]
    pub wire: Artifact,
    pub claims_made: u64,
    /// Its newest version that passed exact review.
    pub approved: Option<AuthoritativeResult>,
}

impl Row for StoredArtifact {
    const KIND: &str = "artifact";
    type Key = ArtifactId;

    fn key(&self) -> ArtifactId {
        self.wire.id.clone()
    }

    fn is_listed(&self) -> bool {
        self.approved.is_some()
    }
}

impl StoredArtifact {
    pub fn check_seen(&self, expected: &Counter) -> Ruling<()> {
        require!(*expected == self.wire.revision, Refusal::stale("artifact", "this artifact"));
        Ok(())
    }

    pub fn check_current(&self, version: &VersionId) -> Ruling<()> {
        let current = &self.wire.current_revision_id;
        require!(
            version == current,
            Refusal::conflict(
                "artifact.base_conflict",
                "that is not the artifact's current version"
            )
            .details(json!({ "current_revision_id": current }))
        );
        Ok(())
    }
}

#[derive(Deserialize)]
pub struct NewArtifact {
    name: String,
    kind: Source,
    media_type: Option<String>,
    exclusive: Option<bool>,
    baton_mode: Option<BatonMode>,
    action_id: Option<ActionId>,
    expected_action_revision: Option<Counter>,
    ttl_seconds: Option<i64>,
    #[serde(flatten)]
    content: Content,
}

#[derive(Deserialize)]
pub struct Publication {
    expected_revision: Counter,
    base_revision_id: VersionId,
    claim_epoch: Option<Counter>,
    action_id: Option<ActionId>,
    ttl_seconds: Option<i64>,
    #[serde(flatten)]
    content: Content,
}

impl Room {
    pub(super) fn artifact(&self, id: &str) -> Ruling<&StoredArtifact> {
        self.rows.artifacts.get(&ArtifactId::new(id)).ok_or_else(|| Refusal::not_found("artifact"))
    }

    pub(super) fn artifact_view(&self, artifact: &StoredArtifact) -> Artifact {
        let claim = artifact.live_claim(self.now).cloned();
        Artifact { claimable: claim.is_none(), claim, ..artifact.wire.clone() }
    }

    /// Those of unfinished actions, and then the newest, in order of creation.
    pub(super) fn active_artifacts(&self) -> Vec<Artifact> {
        let attached =
            self.rows.actions.listed().filter_map(|it| it.wire.target_artifact_id.as_ref());
        let attached = attached.filter_map(|id| self.rows.artifacts.get(id));
        let mut seen = HashSet::new();
        let candidates = attached.chain(self.rows.artifacts.all().iter().rev());
        let listed = candidates.filter(|it| seen.insert(&it.wire.id)).take(limit::WORKING_SET);
        let mut artifacts: Vec<_> = listed.map(|artifact| self.artifact_view(artifact)).collect();
        artifacts.sort_by_key(|artifact| artifact.created_at);
        artifacts
    }

    pub(super) fn authoritative_results(&self) -> Vec<AuthoritativeResult> {
        let results = self.rows.artifacts.listed().filter_map(|artifact| artifact.approved.clone());
        let with_amendment = |result: AuthoritativeResult| {
            let amendment =
                self.action_on(&result.artifact_id).filter(|action| action.amends.is_some());
            let open_successor_action_id = amendment.map(|action| action.wire.id.clone());
            AuthoritativeResult { open_successor_action_id, ..result }
        };
        results.map(with_amendment).collect()
    }

    /// Stores a changed artifact under its next revision, and gives it as an answer.
    pub(super) fn save_artifact(&mut self, mut artifact: StoredArtifact) -> Value {
        artifact.wire.revision = next(&artifact.wire.revision);
        artifact.wire.updated_at = self.now;
        let answer = json!({ "artifact": self.artifact_view(&artifact) });
        self.rows.artifacts.put(artifact);
        answer
    }

    /// Announces a change, and then stores it.
    pub(super) fn commit_artifact(
        &mut self,
        artifact: StoredArtifact,
        event: &str,
        who: &Member,
        data: Value,
    ) -> Value {
        let id = artifact.wire.id.clone();
        let answer = self.save_artifact(artifact);
        let current = self.current_reference(&id).map(|version| self.version_fields(&version));
        self.publish(News::mirrored(event, who, merged(json!(current), data)));
        answer
    }

    pub(super) fn create_artifact(&mut self, who: &Member, new: NewArtifact) -> Ruling {
        line("name", &new.name, limit::TITLE)?;
        let seconds = lease(new.ttl_seconds)?;
        let media_type = match (&new.kind, new.media_type.as_deref()) {
            (Source::Native, None) => "text/markdown",
            (Source::Native, Some(known @ ("text/markdown" | "text/plain"))) => known,
            (Source::Native, _) => {
                return Err(unknown_word("media_type", "text/markdown or text/plain"));
            }
            (Source::External, given) => given.unwrap_or("application/octet-stream"),
            (Source::Other(_), _) => return Err(unknown_word("kind", "native or external")),
        };
        line("media_type", media_type, limit::TITLE)?;
        let baton_mode = match (new.baton_mode, new.exclusive) {
            (Some(BatonMode::Other(_)), _) => {
                return Err(unknown_word("baton_mode", "none, advisory or enforced"));
            }
            (Some(mode), _) => mode,
            (None, Some(true)) => BatonMode::Enforced,
            (None, _) => BatonMode::None,
        };
        let action =
            new.action_id.as_ref().map(|id| self.action(id.as_str()).cloned()).transpose()?;
        if let Some(action) = &action {
            action.check_seen(new.expected_action_revision.as_ref())?;
            action.check_holder(who, "attach an artifact")?;
            require!(
                action.wire.target_artifact_id.is_none(),
                Refusal::conflict(
                    "action.artifact_attached",
                    "this action has its artifact already"
                )
            );
        }
        let position = self.rows.artifacts.all().len();
        let id = ArtifactId::new(self.derived_id(&format!("artifact {position} {}", self.now)));
        let version = self.draft_version(who, &id, &new.kind, None, new.content)?;

        let wire = Artifact {
            id: id.clone(),
            revision: 0.into(),
            name: new.name,
            kind: new.kind,
            media_type: media_type.into(),
            current_revision_id: version.wire.head.id.clone(),
            created_by: who.id.clone(),
            exclusive: baton_mode == BatonMode::Enforced,
            baton_mode,
            claim: None,
            claimable: true,
            review_status: ReviewStatus::default(),
            created_at: self.now,
            updated_at: self.now,
        };
        let mut artifact = StoredArtifact { wire, claims_made: 0, approved: None };
        if action.is_some() && artifact.wire.baton_mode != BatonMode::None {
            artifact.claim_for(who, self.now, seconds);
        }
        let answer = json!({ "current_revision": self.version_view(&version)?, "action": null });
        self.rows.versions.put(version);
        self.extend_leases(who);
        let attached = new.action_id.as_ref().and_then(|id| self.rows.actions.get(id)).cloned();
        let attached = attached.map(|mut action| {
            action.wire.target_artifact_id = Some(id);
            self.save_action(action)
        });
        let data = json!({ "action_id": new.action_id });
        let created = self.commit_artifact(artifact, "artifact.created", who, data);
        Ok(merged(merged(answer, created), json!(attached)))
    }

    pub(super) fn publish_version(
        &mut self,
        who: &Member,
        mut artifact: StoredArtifact,
        new: Publication,
    ) -> Ruling {
        artifact.check_seen(&new.expected_revision)?;
        artifact.check_current(&new.base_revision_id)?;
        let seconds = lease(new.ttl_seconds)?;
        let id = artifact.wire.id.clone();
        let action = self.action_on(&id);
        action.iter().try_for_each(|action| action.check_holder(who, "publish its artifact"))?;
        let action_id = action.map(|action| action.wire.id.clone());
        require!(
            new.action_id.is_none() || new.action_id == action_id,
            Refusal::conflict("claim.required", "that action is not working on this artifact")
        );
        let overlap = artifact.live_claim(self.now).is_some_and(|claim| claim.holder_id != who.id);
        if new.action_id.is_some() && artifact.wire.baton_mode != BatonMode::None {
            artifact.claim_for(who, self.now, seconds);
        } else if artifact.wire.exclusive || new.claim_epoch.is_some() {
            artifact.check_claim(who, new.claim_epoch.as_ref(), self.now)?;
        }
        let base = self.version(&id, &new.base_revision_id)?;
        let mut version =
            self.draft_version(who, &id, &artifact.wire.kind, Some(base), new.content)?;
        let own_claim = artifact.live_claim(self.now).filter(|claim| claim.holder_id == who.id);
        version.claim_epoch = own_claim.map(|claim| claim.epoch.clone());
        version.baton_overlap = overlap;

        let wire = &mut artifact.wire;
        wire.current_revision_id = version.wire.head.id.clone();
        for summary in std::mem::take(&mut wire.review_status.current) {
            claims::replace_summary(&mut wire.review_status.superseded, summary);
        }
        let answer = json!({ "revision": self.version_view(&version)? });
        self.extend_leases(who);
        self.rows.versions.put(version);
        let data = json!({ "action_id": action_id });
        Ok(merged(answer, self.commit_artifact(artifact, "artifact.revision_published", who, data)))
    }

    pub(super) fn read_artifact(&self, id: &str, query: &Query) -> Ruling {
        let artifact = self.artifact_view(self.artifact(id)?);
        if query.view.as_deref() == Some("metadata") {
            return Ok(json!({ "artifact": artifact }));
        }
        let id = match (&query.revision, query.version) {
            (Some(_), Some(_)) => {
                return Err(Refusal::invalid("give revision or version, not both"));
            }
            (Some(id), None) => id.clone(),
            (None, Some(ordinal)) => self.version_numbered(&artifact.id, ordinal)?,
            (None, None) => artifact.current_revision_id.clone(),
        };
        let revision = self.version_view(self.version(&artifact.id, &id)?)?;
        Ok(json!({
            "artifact": artifact,
            "revision": revision,
            "reviews": self.reviews(&id),
        }))
    }
}
