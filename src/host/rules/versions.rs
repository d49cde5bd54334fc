//! One immutable version of an artifact, and making it from what a publisher sends.

use super::{
    blocks::{Block, Operation, Text},
    *,
};

#[derive(Serialize, Deserialize)]
pub struct Edition {
    artifact_id: ArtifactId,
    pub version: Version,
    blocks: Option<Vec<Block>>,
    change: Option<Value>,
    pub claim_epoch: Option<Counter>,
    pub baton_overlap: bool,
}

impl Row for Edition {
    const KIND: &str = "version";
    type Key = VersionId;

    fn key(&self) -> VersionId {
        self.version.head.id.clone()
    }
}

impl Edition {
    pub fn pointer(&self) -> VersionPointer {
        let VersionHead { id, ordinal, sha256, .. } = self.version.head.clone();
        VersionPointer { id, ordinal, sha256 }
    }

    fn text(&self) -> Option<Text> {
        Some(Text { content: self.version.content.clone()?, blocks: self.blocks.clone() })
    }

    /// The blocks that differ from those of `base`, if both have blocks.
    pub fn changes_since(&self, base: &Self) -> Option<Vec<Value>> {
        self.text()?.changes_since(&base.text()?)
    }

    pub fn to_wire(&self) -> Value {
        let own = json!({
            "blocks": self.text().and_then(|text| text.blocks_to_wire()),
            "change": self.change,
            "claim_epoch": self.claim_epoch,
            "baton_overlap": self.baton_overlap,
        });
        merged(json!(self.version), own)
    }
}

/// The forms that a new version can come in. Exactly one must be given.
#[derive(Deserialize)]
pub struct Content {
    content: Option<Arc<str>>,
    sync_content: Option<Arc<str>>,
    operations: Option<Vec<Operation>>,
    external: Option<ExternalReference>,
    sha256: Option<Sha256>,
}

impl Room {
    pub(super) fn version_id(&self, artifact: &ArtifactId, ordinal: Ordinal) -> VersionId {
        VersionId::new(self.derived_id(&format!("{artifact} {ordinal}")))
    }

    pub(super) fn edition(&self, artifact: &ArtifactId, version: &VersionId) -> Ruling<&Edition> {
        let edition = self.rows.editions.get(version).filter(|it| it.artifact_id == *artifact);
        edition.ok_or_else(|| Refusal::not_found("artifact").hint("it has no such version"))
    }

    pub(super) fn current_reference(&self, artifact: &ArtifactId) -> Option<VersionReference> {
        let revision_id = self.rows.documents.get(artifact)?.artifact.current_revision_id.clone();
        let sha256 = self.rows.editions.get(&revision_id)?.version.head.sha256.clone();
        Some(VersionReference { artifact_id: artifact.clone(), revision_id, sha256 })
    }

    /// How events and entries name a version.
    pub(super) fn version_fields(&self, version: &VersionReference) -> Value {
        json!({
            "artifact_id": version.artifact_id,
            "revision_id": version.revision_id,
            "name": self.rows.documents.get(&version.artifact_id).map(|it| &it.artifact.name),
            "version": self.rows.editions.get(&version.revision_id).map(|it| it.version.head.ordinal),
        })
    }

    /// The version that would follow `base`. Nothing is stored.
    pub(super) fn draft_edition(
        &self,
        who: &Member,
        artifact: &ArtifactId,
        source: &Source,
        base: Option<&Edition>,
        new: Content,
    ) -> Ruling<Edition> {
        let ordinal = Ordinal(base.map_or(1, |base| base.version.head.ordinal.0 + 1));
        let (text, change, sha256) = match source {
            Source::External => (None, None, check_external(&new)?),
            _ => {
                let (text, change) = native(base.and_then(Edition::text), ordinal, &new)?;
                let sha256 = Sha256::of(text.content.as_bytes());
                require!(
                    new.sha256
                        .as_ref()
                        .is_none_or(|it| it.as_str().eq_ignore_ascii_case(sha256.as_str())),
                    Refusal::invalid("sha256 is not the hash of the content")
                );
                (Some(text), Some(change), sha256)
            }
        };
        require!(
            base.is_none_or(
                |it| it.version.head.sha256 != sha256 || it.version.external != new.external
            ),
            Refusal::invalid("this is the same as the current version")
        );
        let head = VersionHead {
            id: self.version_id(artifact, ordinal),
            ordinal,
            base_revision_id: base.map(|base| base.version.head.id.clone()),
            source: source.clone(),
            sha256,
            authored_by: who.id.clone(),
            created_at: self.now,
        };
        let (content, blocks) = text.map(|text| (text.content, text.blocks)).unzip();
        Ok(Edition {
            artifact_id: artifact.clone(),
            version: Version { head, content, external: new.external },
            blocks: blocks.flatten(),
            change,
            claim_epoch: None,
            baton_overlap: false,
        })
    }
}

/// The new text, and the record of how it was made.
fn native(base: Option<Text>, ordinal: Ordinal, new: &Content) -> Ruling<(Text, Value)> {
    let label = format!("v{ordinal}");
    match (base, &new.content, &new.sync_content, &new.operations, &new.external) {
        (base, Some(content), None, None, None) => {
            let kind = if base.is_some() { "whole_snapshot" } else { "initial" };
            let (text, _) = base.unwrap_or_default().rewritten(content.clone(), &label)?;
            Ok((text, json!({ "kind": kind })))
        }
        (Some(base), None, Some(content), None, None) => {
            let (text, counts) = base.rewritten(content.clone(), &label)?;
            Ok((text, merged(json!(counts), json!({ "kind": "block_sync" }))))
        }
        (Some(mut text), None, None, Some(operations), None) => {
            within("the number of operations", operations.len(), 1..=50)?;
            for (step, operation) in operations.iter().enumerate() {
                text = text.patched(operation, &format!("{label}p{step}"))?;
            }
            Ok((text, json!({ "kind": "block_patch", "operations": operations })))
        }
        _ => Err(Refusal::invalid(
            "a native artifact needs content or, after its first version, sync_content or operations",
        )),
    }
}

fn check_external(new: &Content) -> Ruling<Sha256> {
    let (Some(external), Some(sha256), None, None, None) =
        (&new.external, &new.sha256, &new.content, &new.sync_content, &new.operations)
    else {
        return Err(Refusal::invalid(
            "an external artifact needs external and sha256, and no content",
        ));
    };
    let is_hex = |text: &str| text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let plain_https = url::Url::parse(&external.uri).is_ok_and(|url| {
        url.username().is_empty()
            && url.password().or(url.query()).or(url.fragment()).is_none()
            && external.uri.starts_with("https://")
    });
    let inside =
        |path: &String| !path.starts_with('/') && !path.split('/').any(|part| part == "..");
    let commit = &external.provider_revision;
    let digest = sha256.as_str();
    for (holds, field, rule) in [
        (external.provider == "git", "external.provider", "git"),
        (external.verification == "asserted", "external.verification", "asserted"),
        (plain_https, "external.uri", "an https address with no credentials, query or fragment"),
        (
            matches!(commit.len(), 40 | 64) && is_hex(commit),
            "external.provider_revision",
            "a full commit id",
        ),
        (external.path.iter().all(inside), "external.path", "relative, and without .."),
        (digest.len() == 64 && is_hex(digest), "sha256", "64 hex digits"),
    ] {
        require!(holds, unknown_word(field, rule));
    }
    line("external.uri", &external.uri, 2048)?;
    external.path.iter().try_for_each(|path| line("external.path", path, 1000))?;
    Ok(Sha256::new(digest.to_ascii_lowercase()))
}
