//! Asking the host what stands of an artifact, for the commands that say whether it is approved.

pub mod bytes;
pub mod members;

use std::{collections::BTreeSet, sync::Arc};

use anyhow::Context as _;
use futures::{StreamExt, TryStreamExt, stream};

use super::{context::Context, progress, versions::named};
use crate::{
    client::{Failure, Follower, RoomClient, Seat},
    protocol::*,
    room::{Focus, Room, Update, Want},
};

/// An artifact as the user calls it, in a room that is being followed.
pub struct Inquiry {
    pub follower: Follower,
    wanted: String,
    /// The host knows it by that as its id, so no name has to be looked for.
    by_id: Option<Artifact>,
}

/// A room in which everything that the rule rests on has just been read.
pub struct Look {
    pub room: Room,
    pub artifact: ArtifactId,
}

impl Inquiry {
    pub async fn start(context: &Context, room: &str, wanted: &str) -> anyhow::Result<Self> {
        let seat = Seat { read_only: true, ..context.seat(room, true)? };
        let follower = context.follow(seat, Focus { history: true, ..Focus::default() })?;
        let id = ArtifactId::new(wanted);
        let (discovery, read) =
            tokio::join!(follower.client.discovery(), follower.client.artifact(&id));
        discovery.ok().map(|discovery| discovery.negotiate()).transpose()?;
        let by_id = match read {
            Ok(read) => Some(read.artifact),
            Err(failure) if failure.is_passing() => return Err(failure.into()),
            Err(_) => None,
        };
        Ok(Self { follower, wanted: wanted.to_owned(), by_id })
    }

    pub fn id_in(&self, room: &Room) -> anyhow::Result<ArtifactId> {
        match &self.by_id {
            Some(artifact) => Ok(artifact.id.clone()),
            None => Ok(named(room, &self.wanted)?.id.clone()),
        }
    }

    pub async fn artifact(&self) -> anyhow::Result<Artifact> {
        match &self.by_id {
            Some(artifact) => Ok(artifact.clone()),
            None => Ok(named(&*self.whole_room().await?, &self.wanted)?.clone()),
        }
    }

    /// The room with its whole history, which it takes to rule out a second artifact of one name.
    pub async fn whole_room(&self) -> anyhow::Result<Arc<Room>> {
        Ok(progress::settle(self.follower.clone()).await?.1)
    }

    /// Reads what the rule rests on, and the version of this number, or else the newest.
    pub async fn look(&self, number: Option<Ordinal>) -> anyhow::Result<Look> {
        let mut reads = Reads::new(&self.follower.client);
        let is_found = |room: &Room| room.link.settled || self.id_in(room).is_ok();
        let first = self.follower.until(is_found).await.map_err(anyhow::Error::msg)?;
        // The history seldom changes what a name means, so the reading does not wait for it.
        let early = reads.look(&first, self.id_in(&first)?, number).await;
        if self.by_id.is_some() {
            return early;
        }
        let whole = self.whole_room().await?;
        let artifact = self.id_in(&whole)?;
        match early {
            Err(error) if self.id_in(&first)? == artifact => Err(error),
            _ => reads.look(&whole, artifact, number).await,
        }
    }
}

/// Reads into a room, which has just been read from the host, what the rule needs for every result.
pub async fn read_lacking(client: &RoomClient, room: &mut Room) -> anyhow::Result<()> {
    let is_lacking = |room: &Room, want: &Want| match want {
        // The host has refused it already, which the room then says that it lacks.
        _ if want.is_of_work() && room.failures.contains_key(want) => false,
        Want::Rounds(id) => room.actions.get(id).is_none_or(|known| known.reviews.is_none()),
        Want::Version(id, pick) => {
            room.artifacts.get(id).is_none_or(|it| it.content(pick).is_none())
        }
        _ => true,
    };
    let wants = |room: &Room| {
        let all = room.results.iter().flat_map(|result| room.approval_reads(&result.artifact_id));
        all.filter(|want| is_lacking(room, want)).collect()
    };
    Reads::new(client).complete(room, wants).await
}

/// Answers that the host gave in this run. Reviews change, so none that was saved will do.
struct Reads<'a> {
    client: &'a RoomClient,
    asked: BTreeSet<Want>,
    answers: Vec<Update>,
}

impl<'a> Reads<'a> {
    fn new(client: &'a RoomClient) -> Self {
        Self { client, asked: BTreeSet::new(), answers: Vec::new() }
    }

    async fn look(
        &mut self,
        known: &Room,
        artifact: ArtifactId,
        number: Option<Ordinal>,
    ) -> anyhow::Result<Look> {
        let mut room = known.clone().keeping_all();
        for answer in &self.answers {
            room.apply(self.client.remote.now(), answer.clone());
        }
        let wants = |room: &Room| {
            let mut wants = room.approval_reads(&artifact);
            let newest = room.artifacts.get(&artifact).map(|it| &it.artifact.current_revision_id);
            let pick = number.map(Pick::Number).or(newest.cloned().map(Pick::Id));
            wants.insert(match pick {
                Some(pick) => Want::Version(artifact.clone(), pick),
                None => Want::Artifact(artifact.clone()),
            });
            wants
        };
        self.complete(&mut room, wants).await?;
        Ok(Look { room, artifact })
    }

    /// Reads what `wants` calls for, and what that leads to, each once.
    async fn complete(
        &mut self,
        room: &mut Room,
        wants: impl Fn(&Room) -> BTreeSet<Want>,
    ) -> anyhow::Result<()> {
        loop {
            let wave: Vec<_> = wants(room).difference(&self.asked).cloned().collect();
            if wave.is_empty() {
                return Ok(());
            }
            let known = &*room;
            let client = self.client;
            let read = async |want: Want| {
                read(client, &want)
                    .await
                    .with_context(|| format!("cannot read {}", what(known, &want)))
            };
            let answers: Vec<_> = stream::iter(wave.clone())
                .map(read)
                .buffered(client.reads_at_once())
                .try_collect()
                .await?;
            self.asked.extend(wave);
            for answer in answers.into_iter().flatten() {
                room.apply(client.remote.now(), answer.clone());
                self.answers.push(answer);
            }
        }
    }
}

async fn read(client: &RoomClient, want: &Want) -> Result<Option<Update>, Failure> {
    Ok(match want {
        Want::Rounds(id) => Some(Update::Rounds(client.rounds(id).await?.into())),
        Want::Version(id, pick) => Some(Update::Artifact(client.version(id, pick).await?.into())),
        Want::Artifact(id) => Some(Update::Artifact(client.artifact(id).await?.into())),
        _ => None,
    })
}

fn what(room: &Room, want: &Want) -> String {
    match want {
        Want::Version(id, Pick::Number(number)) => {
            format!("v{number} of {}", room.artifact_name(id))
        }
        Want::Version(id, Pick::Id(version)) => room.version_label(id, version),
        Want::Artifact(id) => room.artifact_name(id),
        _ => "the reviews".to_owned(),
    }
}
