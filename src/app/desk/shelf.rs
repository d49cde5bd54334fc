//! The versions that a desk has at hand. Each is taken once, from the room or from a clone.

use std::{collections::BTreeMap, sync::Arc};

use crate::{
    app::background::{Background, Later},
    protocol::*,
    room::{KnownVersion, Room, Want},
    store::{Clones, Progress},
};

/// The room keeps few versions, so no more than this are asked of it at a time.
const AT_ONCE: usize = 16;

/// All that a desk may draw on as it catches up.
pub struct Supply<'a> {
    pub room: &'a Room,
    /// `None` where the user has opened nothing, so that git is not run.
    pub clones: Option<&'a Clones>,
    pub progress: &'a Progress,
    pub has_colour: bool,
    pub background: &'a mut Background,
}

pub struct Shelf {
    artifact: ArtifactId,
    versions: BTreeMap<Pick, Later<Arc<KnownVersion>>>,
}

impl Shelf {
    pub fn new(artifact: ArtifactId) -> Self {
        Self { artifact, versions: BTreeMap::new() }
    }

    /// `None` while it is being read.
    pub fn version(
        &mut self,
        pick: &Pick,
        supply: &mut Supply,
    ) -> Option<Result<Arc<KnownVersion>, String>> {
        if !self.versions.contains_key(pick) {
            let Some(known) =
                supply.room.artifacts.get(&self.artifact).and_then(|it| it.content(pick)).cloned()
            else {
                let failure =
                    supply.room.failures.get(&Want::Version(self.artifact.clone(), pick.clone()));
                return failure.map(|why| Err(why.to_string()));
            };
            let names_file = known.version.external.as_ref().is_some_and(|it| it.path.is_some());
            let later = match supply.clones.filter(|_| names_file).cloned() {
                Some(clones) => supply.background.start(move || Arc::new(clones.read(&known))),
                None => Arc::new(known.into()),
            };
            self.versions.insert(pick.clone(), later);
        }
        self.versions.get(pick)?.get().cloned().map(Ok)
    }

    /// A version that is what it claims to be. One that is not could fold a change out of sight.
    pub fn trusted(
        &mut self,
        pick: &Pick,
        supply: &mut Supply,
    ) -> Option<Result<Arc<KnownVersion>, String>> {
        Some(
            self.version(pick, supply)?
                .and_then(|known| known.mismatch(None).map_or(Ok(known), Err)),
        )
    }

    /// Like [`Self::trusted`] for each of them, once none is being read.
    pub fn all(
        &mut self,
        picks: &[Pick],
        supply: &mut Supply,
    ) -> Option<Vec<Result<Arc<KnownVersion>, String>>> {
        let each: Vec<_> = picks.iter().map(|pick| self.trusted(pick, supply)).collect();
        each.into_iter().collect()
    }

    /// The first few of these that are still to be read.
    pub fn lacking<'a>(
        &'a self,
        picks: &'a [Pick],
        room: &'a Room,
    ) -> impl Iterator<Item = (ArtifactId, Pick)> {
        let lacking = picks.iter().filter(|pick| !self.versions.contains_key(pick));
        let mut asked = 0;
        // One that failed stays wanted, so that it is tried again, and holds up no other.
        lacking.map(|pick| (self.artifact.clone(), pick.clone())).take_while(move |(id, pick)| {
            asked +=
                usize::from(!room.failures.contains_key(&Want::Version(id.clone(), pick.clone())));
            asked <= AT_ONCE
        })
    }
}
