//! A version never changes, so one that has been read is not asked for again.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use futures::{StreamExt, TryStreamExt, stream};

use super::{Client, Failure, RoomClient, Seat};
use crate::protocol::*;

/// Where a room's versions are kept between runs. A failure only means that one is read again.
pub trait VersionCache: Send + Sync {
    fn heads(&self, artifact: &ArtifactId) -> Vec<VersionHead>;

    /// `None` unless its text still has the hash that the host gave for it.
    fn version(&self, artifact: &ArtifactId, id: &VersionId) -> Option<Version>;

    fn keep(&self, artifact: &ArtifactId, name: &str, version: &Version);

    /// The host has another past, in which the same ids may name other versions.
    fn forget(&self);
}

pub(super) type FindCache = Arc<dyn Fn(&Seat) -> Option<Arc<dyn VersionCache>> + Send + Sync>;

impl Client {
    /// `find` gives the cache for a seat's room, if it has one.
    pub fn keeping_versions(
        self,
        find: impl Fn(&Seat) -> Option<Arc<dyn VersionCache>> + Send + Sync + 'static,
    ) -> Self {
        Self { find_cache: Some(Arc::new(find)), ..self }
    }
}

/// The versions of one artifact: from the disk where they are there, and else from the host.
pub struct Versions {
    client: RoomClient,
    artifact: ArtifactId,
    newest: VersionId,
    saved: HashMap<VersionId, VersionHead>,
    /// A restored host gives old numbers to new versions, so a saved one is known by its number
    /// only where the host's newest leads back to it.
    numbered: BTreeMap<Ordinal, VersionId>,
}

impl RoomClient {
    /// `artifact` must be as the host has it now.
    pub fn versions(&self, artifact: &Artifact) -> Versions {
        let mut versions = Versions {
            client: self.clone(),
            artifact: artifact.id.clone(),
            newest: artifact.current_revision_id.clone(),
            saved: HashMap::new(),
            numbered: BTreeMap::new(),
        };
        versions.look_at_the_disk();
        versions
    }
}

impl Versions {
    fn look_at_the_disk(&mut self) {
        let heads = self.client.cache.iter().flat_map(|cache| cache.heads(&self.artifact));
        self.saved = heads.map(|head| (head.id.clone(), head)).collect();
        self.numbered.clear();
        let mut next = self.saved.get(&self.newest);
        while let Some(head) = next {
            self.numbered.insert(head.ordinal, head.id.clone());
            let base = head.base_revision_id.as_ref().and_then(|id| self.saved.get(id));
            next = base.filter(|base| base.ordinal < head.ordinal);
        }
    }

    pub fn saved_head(&self, pick: &Pick) -> Option<&VersionHead> {
        match pick {
            Pick::Id(id) => self.saved.get(id),
            Pick::Number(number) => self.saved.get(self.numbered.get(number)?),
        }
    }

    pub fn saved(&self, pick: &Pick) -> Option<Version> {
        self.client.cache.as_ref()?.version(&self.artifact, &self.saved_head(pick)?.id)
    }

    pub async fn read(&self, pick: &Pick) -> Result<Version, Failure> {
        if let Some(version) = self.saved(pick) {
            return Ok(version);
        }
        let read = self.client.version(&self.artifact, pick).await?;
        read.revision.ok_or_else(|| Failure::Unreadable("it holds no version".to_owned()))
    }

    /// Reads the versions between the newest and those that were saved earlier, so that all of
    /// those are known by their numbers again. For a caller that is about to read every version.
    pub async fn bridge_gaps(&mut self) -> Result<(), Failure> {
        let Some(oldest) = self.saved.values().map(|head| head.ordinal).min() else {
            return Ok(());
        };
        let newest = self.read(&Pick::Id(self.newest.clone())).await?.head.ordinal;
        let saved: HashSet<_> = self.saved.values().map(|head| head.ordinal).collect();
        let gaps = (oldest.0..newest.0).map(Ordinal).filter(|it| !saved.contains(it));
        let read = |number| {
            let versions = &*self;
            async move { versions.read(&Pick::Number(number)).await.map(drop) }
        };
        let reads = stream::iter(gaps).map(read).buffer_unordered(self.client.reads_at_once());
        reads.try_collect::<()>().await?;
        self.look_at_the_disk();
        Ok(())
    }
}
