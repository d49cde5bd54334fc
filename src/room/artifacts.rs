//! The artifacts of a room, and the versions of them that have been read.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use super::{Denied, Room, Want, require};
use crate::protocol::*;

/// Versions whose content is kept, in a whole room: 16 MiB at the most.
const CONTENT_LIMIT: usize = 64;
/// Past this, the artifacts that the host no longer lists go, the oldest first.
const ARTIFACT_LIMIT: usize = 5_000;
/// Versions of one artifact whose number and hash are remembered.
const HEAD_LIMIT: usize = 1_000;

#[derive(Clone, Debug)]
pub struct KnownArtifact {
    pub artifact: Artifact,
    pub listed: bool,
    /// The versions known of, from rounds and from reads.
    pub heads: BTreeMap<Ordinal, VersionHead>,
    pub(super) contents: Vec<Arc<KnownVersion>>,
}

/// A version as it was read, with the hash that its bytes really have.
#[derive(Clone, Debug)]
pub struct KnownVersion {
    pub version: Version,
    /// `None` for an external version, until its file has been read from a clone.
    pub computed: Option<Sha256>,
    pub reviews: Vec<Review>,
    pub unread: Option<Unread>,
}

/// Why the file of an external version could not be read from a clone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unread {
    /// The commit is not there, and this command would bring it.
    Unfetched(String),
    Unavailable(String),
    /// The commit is there, and is not what the room says.
    Refuted(String),
}

impl KnownVersion {
    pub fn new(version: Version, reviews: Vec<Review>) -> Self {
        let computed = version.content.as_ref().map(|content| Sha256::of(content.as_bytes()));
        Self { version, computed, reviews, unread: None }
    }

    pub fn why_no_text(&self) -> Option<String> {
        let why = match &self.unread {
            _ if self.version.content.is_some() => return None,
            Some(Unread::Unfetched(command)) => {
                &format!("the clone lacks its commit, which `{command}` brings")
            }
            Some(Unread::Unavailable(why) | Unread::Refuted(why)) => why,
            None if self.computed.is_some() => "it is not UTF-8 text",
            None => "it has not been read from a clone",
        };
        Some(format!("v{} is a file in git, and {why}", self.version.head.ordinal))
    }

    /// Why these are not the bytes that the version, and the round if given, say they are.
    pub fn mismatch(&self, pinned: Option<&Sha256>) -> Option<String> {
        let VersionHead { ordinal, sha256: stated, source, .. } = &self.version.head;
        match (&self.computed, pinned) {
            _ if let Some(Unread::Refuted(why)) = &self.unread => Some(why.clone()),
            (None, _) if *source != Source::External || self.version.external.is_none() => {
                Some(format!("the host sent v{ordinal} without its content"))
            }
            (Some(computed), _) if computed != stated => Some(format!(
                "hash mismatch: the text of v{ordinal} has SHA-256 {computed}, but the host says {stated}"
            )),
            (_, Some(pinned)) if pinned != stated => Some(format!(
                "hash mismatch: v{ordinal} has SHA-256 {stated}, but the round pins {pinned}"
            )),
            _ => None,
        }
    }
}

impl KnownArtifact {
    pub fn head(&self, id: &VersionId) -> Option<&VersionHead> {
        self.heads.values().rev().find(|head| head.id == *id)
    }

    /// The newest version, once its number is known.
    pub fn newest(&self) -> Option<&VersionHead> {
        self.head(&self.artifact.current_revision_id)
    }

    /// The numbers before the newest's, as many as can be remembered.
    pub fn earlier_numbers(&self) -> impl Iterator<Item = Ordinal> {
        (1..self.newest().map_or(0, |head| head.ordinal.0)).rev().take(HEAD_LIMIT - 1).map(Ordinal)
    }

    pub fn content(&self, pick: &Pick) -> Option<&Arc<KnownVersion>> {
        self.contents.iter().find(|content| pick.matches(&content.version.head))
    }

    /// "Release plan v2", or just the name while the number is not known.
    pub fn label(&self, id: &VersionId) -> String {
        let name = &self.artifact.name;
        self.head(id).map_or_else(|| name.clone(), |head| format!("{name} v{}", head.ordinal))
    }

    pub(super) fn learn(&mut self, head: &VersionHead) {
        self.heads.entry(head.ordinal).or_insert_with(|| head.clone());
        if self.heads.len() > HEAD_LIMIT {
            self.heads.pop_first();
        }
    }
}

impl Room {
    pub fn artifact_name(&self, id: &ArtifactId) -> String {
        let name = self.artifacts.get(id).map(|document| document.artifact.name.clone());
        name.unwrap_or_else(|| format!("artifact {}", id.short()))
    }

    pub fn version_label(&self, artifact: &ArtifactId, version: &VersionId) -> String {
        let label = self.artifacts.get(artifact).map(|document| document.label(version));
        label.unwrap_or_else(|| self.artifact_name(artifact))
    }

    /// Takes in a version's number and hash, where its text is not needed.
    pub fn learn_head(&mut self, artifact: &ArtifactId, head: &VersionHead) {
        if let Some(known) = self.artifacts.get_mut(artifact) {
            Arc::make_mut(known).learn(head);
            self.work_changes();
        }
    }

    pub fn result_of(&self, artifact: &ArtifactId) -> Option<&AuthoritativeResult> {
        self.results.iter().find(|result| result.artifact_id == *artifact)
    }

    /// Without `left`, `listed` is the whole list.
    pub(super) fn list_artifacts(&mut self, listed: Vec<Artifact>, left: Option<Vec<ArtifactId>>) {
        let left = left.unwrap_or_else(|| {
            let ids: HashSet<_> = listed.iter().map(|artifact| &artifact.id).collect();
            let gone = |it: &&Arc<KnownArtifact>| it.listed && !ids.contains(&it.artifact.id);
            self.artifacts.values().filter(gone).map(|it| it.artifact.id.clone()).collect()
        });
        for id in left {
            if let Some(known) = self.artifacts.get_mut(&id) {
                Arc::make_mut(known).listed = false;
                self.work_changes();
                self.leads.raise(Want::Artifact(id));
            }
        }
        for artifact in listed {
            let known = self.artifacts.get(&artifact.id);
            if known.is_some_and(|known| known.listed && known.artifact == artifact) {
                continue;
            }
            // Changing an answer is sure to move the artifact's counter, but not the action's.
            let moved = known.is_some_and(|known| known.artifact.revision != artifact.revision);
            let is_on_it = |action: &&Action| {
                action.open_round().is_some()
                    && action.target_artifact_id.as_ref() == Some(&artifact.id)
            };
            let reviewed = moved.then(|| self.actions.values().map(|it| &it.action).find(is_on_it));
            if let Some(action) = reviewed.flatten() {
                self.leads.raise(Want::Rounds(action.id.clone()));
            }
            self.leads.due.remove(&Want::Artifact(artifact.id.clone()));
            let known = self.find_artifact(artifact.clone());
            (known.artifact, known.listed) = (artifact, true);
        }
        if !self.keeps_all && self.artifacts.len() > ARTIFACT_LIMIT + ARTIFACT_LIMIT / 4 {
            let spare = self.artifacts.values().filter(|it| !it.listed && it.contents.is_empty());
            let mut spare: Vec<_> =
                spare.map(|it| (it.artifact.updated_at, it.artifact.id.clone())).collect();
            spare.sort();
            for (_, id) in spare.iter().take(self.artifacts.len() - ARTIFACT_LIMIT) {
                self.artifacts.remove(id);
            }
            self.leads.trimmed = true;
            self.work_changes();
        }
    }

    /// Takes an artifact from a side read; while it is listed, the room reads speak for it.
    pub(super) fn find_artifact(&mut self, artifact: Artifact) -> &mut KnownArtifact {
        self.work_changes();
        if !self.artifacts.contains_key(&artifact.id) {
            self.leads.due.remove(&Want::Artifact(artifact.id.clone()));
        }
        let document = self.artifacts.entry(artifact.id.clone()).or_insert_with(|| {
            let artifact = artifact.clone();
            Arc::new(KnownArtifact {
                artifact,
                listed: false,
                heads: BTreeMap::new(),
                contents: Vec::new(),
            })
        });
        let document = Arc::make_mut(document);
        if !document.listed && document.artifact.updated_at <= artifact.updated_at {
            document.artifact = artifact;
        }
        document
    }

    pub(super) fn keep_artifact(&mut self, read: ArtifactRead) {
        let id = read.artifact.id.clone();
        let document = self.find_artifact(read.artifact);
        let Some(version) = read.revision else { return };
        // A version never changes, so the first reading stands whatever the host says later.
        if document.content(&Pick::Id(version.head.id.clone())).is_some() {
            return read.reviews.into_iter().for_each(|review| self.keep_review(review));
        }
        document.learn(&version.head);
        document.contents.push(Arc::new(KnownVersion::new(version, read.reviews)));
        self.leads.contents.extend((!self.keeps_all).then_some(id));
        if self.leads.contents.len() > CONTENT_LIMIT
            && let Some(oldest) = self.leads.contents.pop_front()
            && let Some(document) = self.artifacts.get_mut(&oldest)
        {
            Arc::make_mut(document).contents.remove(0);
        }
    }

    /// The reader's review of a version, given in a round or alone, whose counter fences the next.
    pub fn own_review(
        &self,
        artifact: &Artifact,
        version: &VersionId,
    ) -> Result<Option<&Review>, Denied> {
        let read = self.artifacts.get(&artifact.id);
        let read = read.and_then(|known| known.content(&Pick::Id(version.clone())));
        let mut reviews = read.into_iter().flat_map(|read| &read.reviews);
        let own = reviews.find(|review| self.people.is_me(&review.reviewer_id));
        let ReviewStatus { current, superseded } = &artifact.review_status;
        let is_later = |summary: &ReviewSummary| {
            (self.people.is_me(&summary.reviewer_id) && summary.revision_id == *version)
                && own.is_none_or(|own| own.updated_at < summary.updated_at)
        };
        let behind = current.iter().chain(superseded).any(is_later);
        require(!behind, "your earlier review of this version is still being read").map(|()| own)
    }

    pub(super) fn keep_review(&mut self, review: Review) {
        self.work_changes();
        let is_it =
            |content: &Arc<KnownVersion>| content.version.head.id == review.artifact_revision_id;
        let holder = self.artifacts.iter().find(|(_, known)| known.contents.iter().any(is_it));
        let document = holder.map(|(id, _)| id.clone()).and_then(|id| self.artifacts.get_mut(&id));
        let mut contents =
            document.into_iter().flat_map(|document| &mut Arc::make_mut(document).contents);
        if let Some(content) = contents.find(|content| is_it(content)).map(Arc::make_mut) {
            content.reviews.retain(|other| other.reviewer_id != review.reviewer_id);
            content.reviews.push(review);
        }
    }
}
