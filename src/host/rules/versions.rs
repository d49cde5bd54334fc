//! One immutable version of an artifact, and making it from what a publisher sends.

use super::{
    blocks::{Block, Text},
    patches::Operation,
    *,
};

#[derive(Serialize, Deserialize)]
pub struct StoredVersion {
    artifact_id: ArtifactId,
    #[serde(rename = "version")]
    pub wire: Version,
    pub claim_epoch: Option<Counter>,
    pub baton_overlap: bool,
    /// Only until it is saved.
    #[serde(skip)]
    body: Option<Body>,
}

/// The long part of a version. `wire` has no content.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Body {
    content: Option<Arc<str>>,
    blocks: Option<Vec<Block>>,
    change: Option<Value>,
}

impl Row for StoredVersion {
    const KIND: &str = "version";
    type Key = VersionId;

    fn key(&self) -> VersionId {
        self.wire.head.id.clone()
    }

    fn take_body(&mut self) -> Option<Arc<str>> {
        Some(serde_json::to_string(&self.body.take()?).ok()?.into())
    }
}

impl StoredVersion {
    pub fn pointer(&self) -> VersionPointer {
        let VersionHead { id, ordinal, sha256, .. } = self.wire.head.clone();
        VersionPointer { id, ordinal, sha256 }
    }
}

impl Body {
    fn into_text(self) -> Option<Text> {
        Some(Text { content: self.content?, blocks: self.blocks })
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
    fn body(&self, version: &StoredVersion) -> Ruling<Body> {
        if let Some(body) = &version.body {
            return Ok(body.clone());
        }
        let position = self.rows.versions.position(&version.key()).ok_or_else(no_such_version)?;
        let body: Body = self.stored_body(StoredVersion::KIND, position)?;
        let hash = body.content.as_ref().map(|content| Sha256::of(content.as_bytes()));
        let whole =
            version.wire.external.is_some() || hash.as_ref() == Some(&version.wire.head.sha256);
        if whole { Ok(body) } else { Err(damaged(StoredVersion::KIND)) }
    }

    /// None for an external version.
    pub(super) fn text_of(&self, version: &StoredVersion) -> Ruling<Option<Text>> {
        self.body(version).map(Body::into_text)
    }

    pub(super) fn version_view(&self, version: &StoredVersion) -> Ruling {
        let mut body = self.body(version)?;
        let own = json!({
            "content": body.content,
            "change": body.change.take(),
            "claim_epoch": version.claim_epoch,
            "baton_overlap": version.baton_overlap,
        });
        let mut view = merged(json!(version.wire), own);
        view["blocks"] = body.into_text().and_then(|text| text.blocks_to_wire()).into();
        Ok(view)
    }

    pub(super) fn version_numbered(
        &self,
        artifact: &ArtifactId,
        ordinal: Ordinal,
    ) -> Ruling<VersionId> {
        let is_it =
            |it: &&StoredVersion| it.wire.head.ordinal == ordinal && it.artifact_id == *artifact;
        self.rows.versions.all().iter().rfind(is_it).map(Row::key).ok_or_else(no_such_version)
    }

    pub(super) fn version(
        &self,
        artifact: &ArtifactId,
        version: &VersionId,
    ) -> Ruling<&StoredVersion> {
        let version = self.rows.versions.get(version).filter(|it| it.artifact_id == *artifact);
        version.ok_or_else(no_such_version)
    }

    pub(super) fn current_reference(&self, artifact: &ArtifactId) -> Option<VersionReference> {
        let revision_id = self.rows.artifacts.get(artifact)?.wire.current_revision_id.clone();
        let sha256 = self.rows.versions.get(&revision_id)?.wire.head.sha256.clone();
        Some(VersionReference { artifact_id: artifact.clone(), revision_id, sha256 })
    }

    /// How events and entries name a version.
    pub(super) fn version_fields(&self, version: &VersionReference) -> Value {
        json!({
            "artifact_id": version.artifact_id,
            "revision_id": version.revision_id,
            "name": self.rows.artifacts.get(&version.artifact_id).map(|it| &it.wire.name),
            "version": self.rows.versions.get(&version.revision_id).map(|it| it.wire.head.ordinal),
        })
    }

    /// The version that would follow `base`. Nothing is stored.
    pub(super) fn draft_version(
        &self,
        who: &Member,
        artifact: &ArtifactId,
        source: &Source,
        base: Option<&StoredVersion>,
        new: Content,
    ) -> Ruling<StoredVersion> {
        let ordinal = Ordinal(base.map_or(1, |base| base.wire.head.ordinal.0 + 1));
        let (text, change, sha256) = match source {
            Source::External => (None, None, check_external(&new)?),
            _ => {
                let earlier = base.map(|base| self.text_of(base)).transpose()?.flatten();
                let (text, change) = native(earlier, ordinal, &new)?;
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
            base.is_none_or(|it| it.wire.head.sha256 != sha256 || it.wire.external != new.external),
            Refusal::invalid("this is the same as the current version")
        );
        let head = VersionHead {
            // With the hash in it, no id comes to mean other bytes after a backup is restored.
            id: VersionId::new(self.derived_id(&format!("{artifact} {ordinal} {sha256}"))),
            ordinal,
            base_revision_id: base.map(|base| base.wire.head.id.clone()),
            source: source.clone(),
            sha256,
            authored_by: who.id.clone(),
            created_at: self.now,
        };
        let (content, blocks) = text.map(|text| (text.content, text.blocks)).unzip();
        Ok(StoredVersion {
            artifact_id: artifact.clone(),
            wire: Version { head, content: None, external: new.external },
            body: Some(Body { content, blocks: blocks.flatten(), change }),
            claim_epoch: None,
            baton_overlap: false,
        })
    }
}

fn no_such_version() -> Refusal {
    Refusal::not_found("artifact").hint("it has no such version")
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
        (Some(base), None, None, Some(operations), None) => {
            within("the number of operations", operations.len(), 1..=50)?;
            let text = base.patched(operations, &label)?;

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
