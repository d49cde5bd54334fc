//! Finding an artifact by what the user calls it, and reading its versions.

use std::{collections::HashMap, process::ExitCode, sync::Arc};

use anyhow::{Context as _, bail};
use futures::{StreamExt, stream};

use super::{context::Context, gate::Inquiry, output, progress::Progress};
use crate::{
    client::{RoomClient, Versions},
    protocol::*,
    room::{KnownVersion, Room, Update, Want},
    store::Clones,
    text,
};

pub struct Found {
    pub client: RoomClient,
    pub versions: Versions,
    inquiry: Inquiry,
    clones: Clones,
    pub artifact: Artifact,
}

impl Found {
    pub async fn find(room: &str, wanted: &str) -> anyhow::Result<Self> {
        let context = Context::load()?;
        let inquiry = Inquiry::start(&context, room, wanted).await?;
        let artifact = inquiry.artifact().await?;
        Ok(Self {
            client: inquiry.follower.client.clone(),
            versions: inquiry.follower.client.versions(&artifact),
            inquiry,
            clones: Clones(context.config.clones),
            artifact,
        })
    }

    /// The room, as it was read to find the artifact.
    pub async fn room(&self) -> anyhow::Result<Arc<Room>> {
        self.inquiry.whole_room().await
    }

    /// With no number, the newest.
    pub async fn version(&self, number: Option<u64>) -> anyhow::Result<KnownVersion> {
        let newest = &self.artifact.current_revision_id;
        let pick = number.map_or_else(|| Pick::Id(newest.clone()), |n| Pick::Number(Ordinal(n)));
        let which = number.map_or_else(|| "the newest version".to_owned(), |n| format!("v{n}"));
        self.read(&pick, &which).await
    }

    async fn read(&self, pick: &Pick, which: &str) -> anyhow::Result<KnownVersion> {
        let failed = || format!("cannot read {which} of {}", self.artifact.name);
        let version = self.versions.read(pick).await.with_context(failed)?;
        Ok(self.clones.read(&KnownVersion::new(version, Vec::new())))
    }

    pub fn text_of(&self, content: &KnownVersion) -> Result<Arc<str>, ExitCode> {
        text_of(&self.artifact.name, content)
    }
}

/// A version's text, or the status to exit with once it has been said why there is none.
pub fn text_of(name: &str, content: &KnownVersion) -> Result<Arc<str>, ExitCode> {
    if let Some(why) = content.mismatch(None) {
        output::note(format!("{name}: {why}"));
        return Err(ExitCode::from(1));
    }
    content.version.content.clone().ok_or_else(|| {
        let claim = content.version.external.as_ref().map(asserted).unwrap_or_default();
        let why = content.why_no_text().unwrap_or_default();
        output::note(format!("{name} {why}. It is {claim}"));
        ExitCode::from(2)
    })
}

pub fn asserted(external: &ExternalReference) -> String {
    let ExternalReference { uri, provider_revision: commit, path, .. } = external;
    let path = path.as_ref().map(|path| format!(", path {path}")).unwrap_or_default();
    format!("repository {uri}, commit {commit}{path} (asserted, not verified)")
}

const NAMES_OFFERED: usize = 5;

/// The room has none of that name, as yet.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NoSuchArtifact(String);

/// Several go by one name, which no waiting will mend.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct SharedName(pub String);

/// Names that differ only in case count as one name, since whoever reads them takes them so.
pub fn named<'a>(room: &'a Room, wanted: &str) -> anyhow::Result<&'a Artifact> {
    let all: Vec<_> = room.artifacts_in_order().into_iter().map(|it| &it.artifact).collect();
    let folded = wanted.trim().to_lowercase();
    let ways: [&dyn Fn(&Artifact) -> bool; 3] =
        [&|it| it.id.as_str() == wanted, &|it| it.name.trim().to_lowercase() == folded, &|it| {
            it.id.as_str().starts_with(&folded) && folded.starts_with(it.id.short())
        }];
    let listed = |artifacts: &[&Artifact]| {
        text::list(
            &artifacts.iter().map(|it| format!("{} ({})", it.name, it.id)).collect::<Vec<_>>(),
        )
    };
    for way in ways {
        match all.iter().copied().filter(|it| way(it)).collect::<Vec<_>>()[..] {
            [] => {}
            [only] => return Ok(only),
            ref several => {
                let all = listed(several);
                bail!(SharedName(format!(
                    "several artifacts go by that name, so give an id: {all}"
                )))
            }
        }
    }
    let known = match &all[..] {
        _ if !room.has_work() => bail!("this host has no artifacts"),
        [] => "The room shows none".to_owned(),
        all if all.len() <= NAMES_OFFERED => format!("The room has {}", listed(all)),
        all => {
            let likeness = |it: &Artifact| strsim::jaro_winkler(&folded, &it.name.to_lowercase());
            let mut nearest = all.to_vec();
            nearest.sort_by(|one, other| likeness(other).total_cmp(&likeness(one)));
            format!(
                "Of the room's {}, the nearest are {}",
                all.len(),
                listed(&nearest[..NAMES_OFFERED])
            )
        }
    };
    let more = if room.may_lack_work() { "; an earlier one may be found by its id" } else { "" };
    bail!(NoSuchArtifact(format!("no artifact is called \"{wanted}\". {known}{more}")))
}

/// Has `room` know the number and the hash of each of these versions.
pub async fn learn(
    client: &RoomClient,
    room: &mut Room,
    mut wanted: Vec<(ArtifactId, Pick)>,
) -> anyhow::Result<()> {
    wanted.retain(|(id, pick)| {
        room.artifacts.get(id).is_none_or(|it| !it.heads.values().any(|head| pick.matches(head)))
    });
    let saved = saved_of(client, room, &wanted);
    let mut lacking = Vec::new();
    for (id, pick) in wanted {
        match saved.get(&id).and_then(|versions| versions.saved_head(&pick)) {
            // An external version's commit is not in its head.
            Some(head) if head.source == Source::Native => room.learn_head(&id, head),
            _ => lacking.push((id, pick)),
        }
    }
    read(client, room, lacking).await
}

/// Like [`read`], but from the disk where they are there. Those come without their reviews.
pub async fn read_texts(
    client: &RoomClient,
    room: &mut Room,
    wanted: Vec<(ArtifactId, Pick)>,
) -> anyhow::Result<()> {
    let saved = saved_of(client, room, &wanted);
    let mut lacking = Vec::new();
    for (id, pick) in wanted {
        let Some(version) = saved.get(&id).and_then(|versions| versions.saved(&pick)) else {
            lacking.push((id, pick));
            continue;
        };
        let artifact = room.artifacts[&id].artifact.clone();
        let read = ArtifactRead { artifact, revision: Some(version), reviews: Vec::new() };
        room.apply(client.remote.now(), Update::Artifact(read.into()));
    }
    read(client, room, lacking).await
}

fn saved_of(
    client: &RoomClient,
    room: &Room,
    wanted: &[(ArtifactId, Pick)],
) -> HashMap<ArtifactId, Versions> {
    let mut saved = HashMap::new();
    for known in wanted.iter().filter_map(|(id, _)| room.artifacts.get(id)) {
        saved.entry(known.artifact.id.clone()).or_insert_with(|| client.versions(&known.artifact));
    }
    saved
}

/// Reads these versions from the host into `room`, with their reviews. One that the host says it
/// does not have is noted there.
pub async fn read(
    client: &RoomClient,
    room: &mut Room,
    mut wanted: Vec<(ArtifactId, Pick)>,
) -> anyhow::Result<()> {
    wanted.sort();
    wanted.dedup();
    let mut progress = Progress::default();
    let all = wanted.len();
    let read =
        |(id, pick)| async move { (client.version(&id, &pick).await, Want::Version(id, pick)) };
    let reads = stream::iter(wanted).map(read).buffer_unordered(client.reads_at_once());
    let mut reads = reads.enumerate();
    while let Some((done, (read, want))) = reads.next().await {
        progress.tell(|| format!("reading versions: {done} of {all}…"));
        match read {
            Ok(read) => room.apply(client.remote.now(), Update::Artifact(read.into())),
            Err(failure) => {
                room.note_failure(want.clone(), Some(failure.to_string()));
                if let Some(why) = room.failure_of(&want).filter(|_| failure.is_passing()) {
                    bail!(why);
                }
            }
        }
    }
    Ok(())
}

/// The newest version of each artifact, and each authoritative one.
pub fn current(room: &Room) -> Vec<(ArtifactId, Pick)> {
    let newest = room.artifacts.iter().map(|(id, it)| (id, &it.artifact.current_revision_id));
    let approved = room.results.iter().map(|result| (&result.artifact_id, &result.revision_id));
    newest.chain(approved).map(|(id, version)| (id.clone(), Pick::Id(version.clone()))).collect()
}

/// The versions before each artifact's newest, as far as the newest's number is known.
pub fn earlier(room: &Room) -> Vec<(ArtifactId, Pick)> {
    let mut earlier = Vec::new();
    for (id, document) in &room.artifacts {
        let numbers = document.earlier_numbers().map(Pick::Number);
        earlier.extend(numbers.map(|pick| (id.clone(), pick)));
    }
    earlier
}
