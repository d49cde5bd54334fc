//! Artifacts: creating them, publishing versions, and reading them.

use super::{versions::Content, *};

/// An artifact, and what the wire does not show of it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Document {
    pub artifact: Artifact,
    pub claims_made: u64,
    /// Its newest version that passed exact review.
    pub approved: Option<AuthoritativeResult>,
}

impl Row for Document {
    const KIND: &str = "artifact";
    type Key = ArtifactId;

    fn key(&self) -> ArtifactId {
        self.artifact.id.clone()
    }

    fn is_listed(&self) -> bool {
        self.approved.is_some()
    }
}

impl Document {
    pub fn check_seen(&self, expected: &Counter) -> Ruling<()> {
        require!(*expected == self.artifact.revision, Refusal::stale("artifact", "this artifact"));
        Ok(())
    }

    pub fn check_current(&self, version: &VersionId) -> Ruling<()> {
        let current = &self.artifact.current_revision_id;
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
    pub(super) fn document(&self, id: &str) -> Ruling<&Document> {
        self.rows.documents.get(&ArtifactId::new(id)).ok_or_else(|| Refusal::not_found("artifact"))
    }

    pub(super) fn artifact_view(&self, document: &Document) -> Artifact {
        let claim = document.live_claim(self.now).cloned();
        Artifact { claimable: claim.is_none(), claim, ..document.artifact.clone() }
    }

    /// Those of unfinished actions, and then the newest, in order of creation.
    pub(super) fn active_artifacts(&self) -> Vec<Artifact> {
        let attached =
            self.rows.work.listed().filter_map(|it| it.action.target_artifact_id.as_ref());
        let attached = attached.filter_map(|id| self.rows.documents.get(id));
        let mut seen = HashSet::new();
        let documents = attached.chain(self.rows.documents.all().iter().rev());
        let documents =
            documents.filter(|it| seen.insert(&it.artifact.id)).take(limit::WORKING_SET);
        let mut artifacts: Vec<_> =
            documents.map(|document| self.artifact_view(document)).collect();
        artifacts.sort_by_key(|artifact| artifact.created_at);
        artifacts
    }

    pub(super) fn authoritative_results(&self) -> Vec<AuthoritativeResult> {
        let results = self.rows.documents.listed().filter_map(|document| document.approved.clone());
        let with_amendment = |result: AuthoritativeResult| {
            let amendment = self.work_on(&result.artifact_id).filter(|work| work.amends.is_some());
            let open_successor_action_id = amendment.map(|work| work.action.id.clone());
            AuthoritativeResult { open_successor_action_id, ..result }
        };
        results.map(with_amendment).collect()
    }

    /// Stores a changed artifact under its next revision, and gives it as an answer.
    pub(super) fn save_document(&mut self, mut document: Document) -> Value {
        document.artifact.revision = next(&document.artifact.revision);
        document.artifact.updated_at = self.now;
        let answer = json!({ "artifact": self.artifact_view(&document) });
        self.rows.documents.put(document);
        answer
    }

    /// Announces a change, and then stores it.
    pub(super) fn commit_document(
        &mut self,
        document: Document,
        event: &str,
        who: &Member,
        data: Value,
    ) -> Value {
        let id = document.artifact.id.clone();
        let answer = self.save_document(document);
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
        let work = new.action_id.as_ref().map(|id| self.work(id.as_str()).cloned()).transpose()?;
        if let Some(work) = &work {
            work.check_seen(new.expected_action_revision.as_ref())?;
            work.check_holder(who, "attach an artifact")?;
            require!(
                work.action.target_artifact_id.is_none(),
                Refusal::conflict(
                    "action.artifact_attached",
                    "this action has its artifact already"
                )
            );
        }
        let position = self.rows.documents.all().len();
        let id = ArtifactId::new(self.derived_id(&format!("artifact {position}")));
        let edition = self.draft_edition(who, &id, &new.kind, None, new.content)?;

        let artifact = Artifact {
            id: id.clone(),
            revision: 0.into(),
            name: new.name,
            kind: new.kind,
            media_type: media_type.into(),
            current_revision_id: edition.version.head.id.clone(),
            created_by: who.id.clone(),
            exclusive: baton_mode == BatonMode::Enforced,
            baton_mode,
            claim: None,
            claimable: true,
            review_status: ReviewStatus::default(),
            created_at: self.now,
            updated_at: self.now,
        };
        let mut document = Document { artifact, claims_made: 0, approved: None };
        if work.is_some() && document.artifact.baton_mode != BatonMode::None {
            document.claim_for(who, self.now, seconds);
        }
        let answer = json!({ "current_revision": edition.to_wire(), "action": null });
        self.rows.editions.put(edition);
        let attached = work.map(|mut work| {
            work.action.target_artifact_id = Some(id);
            self.save_work(work)
        });
        let data = json!({ "action_id": new.action_id });
        let created = self.commit_document(document, "artifact.created", who, data);
        Ok(merged(merged(answer, created), json!(attached)))
    }

    pub(super) fn publish_version(
        &mut self,
        who: &Member,
        mut document: Document,
        new: Publication,
    ) -> Ruling {
        document.check_seen(&new.expected_revision)?;
        document.check_current(&new.base_revision_id)?;
        let seconds = lease(new.ttl_seconds)?;
        let id = document.artifact.id.clone();
        let work = self.work_on(&id);
        work.iter().try_for_each(|work| work.check_holder(who, "publish its artifact"))?;
        let action_id = work.map(|work| work.action.id.clone());
        require!(
            new.action_id.is_none() || new.action_id == action_id,
            Refusal::conflict("claim.required", "that action is not working on this artifact")
        );
        let overlap = document.live_claim(self.now).is_some_and(|claim| claim.holder_id != who.id);
        if new.action_id.is_some() && document.artifact.baton_mode != BatonMode::None {
            document.claim_for(who, self.now, seconds);
        } else if document.artifact.exclusive || new.claim_epoch.is_some() {
            document.check_claim(who, new.claim_epoch.as_ref(), self.now)?;
        }
        let base = self.edition(&id, &new.base_revision_id)?;
        let mut edition =
            self.draft_edition(who, &id, &document.artifact.kind, Some(base), new.content)?;
        let own_claim = document.live_claim(self.now).filter(|claim| claim.holder_id == who.id);
        edition.claim_epoch = own_claim.map(|claim| claim.epoch.clone());
        edition.baton_overlap = overlap;

        let artifact = &mut document.artifact;
        artifact.current_revision_id = edition.version.head.id.clone();
        for summary in std::mem::take(&mut artifact.review_status.current) {
            claims::replace_summary(&mut artifact.review_status.superseded, summary);
        }
        let answer = json!({ "revision": edition.to_wire() });
        self.rows.editions.put(edition);
        let data = json!({ "action_id": action_id });
        Ok(merged(answer, self.commit_document(document, "artifact.revision_published", who, data)))
    }

    pub(super) fn read_artifact(&self, id: &str, query: &Query) -> Ruling {
        let artifact = self.artifact_view(self.document(id)?);
        if query.view.as_deref() == Some("metadata") {
            return Ok(json!({ "artifact": artifact }));
        }
        let version = match (&query.revision, query.version) {
            (Some(_), Some(_)) => {
                return Err(Refusal::invalid("give revision or version, not both"));
            }
            (Some(id), None) => id.clone(),
            (None, Some(ordinal)) => self.version_id(&artifact.id, ordinal),
            (None, None) => artifact.current_revision_id.clone(),
        };
        let revision = self.edition(&artifact.id, &version)?.to_wire();
        Ok(json!({
            "artifact": artifact,
            "revision": revision,
            "reviews": self.opinions(&version),
        }))
    }
}
