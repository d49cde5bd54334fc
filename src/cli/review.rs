//! `roomwatch approve` and `request-changes`: an answer to the open round, if it pins these bytes.

use std::{path::PathBuf, process::ExitCode};

use anyhow::{anyhow, ensure};

use super::{
    gate::{
        Inquiry, Look,
        bytes::{Bytes, is_stdin},
    },
    versions,
    writing::{Writer, text_of},
};
use crate::{
    protocol::*,
    room::{Denied, Focus, Room, RoundView, require},
    store::Clones,
    writes::{
        Built,
        reviews::{self, Pinned, Reading},
    },
};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("bytes").required(true))]
pub struct Args {
    /// A room's URL, name or slug
    room: String,
    /// An artifact's name or id
    artifact: String,
    /// Your response, or - to read it from stdin; a request for changes needs one
    #[arg(allow_hyphen_values = true, value_parser = super::say::words)]
    text: Option<String>,
    /// The SHA-256 of the bytes that you reviewed
    #[arg(long, value_name = "HEX", group = "bytes")]
    sha256: Option<Sha256>,
    /// A file with exactly those bytes, or - for stdin
    #[arg(long, value_name = "PATH", group = "bytes")]
    file: Option<PathBuf>,
    /// Review the approved or the newest version outside any round, as to withdraw an approval
    #[arg(long)]
    standalone: bool,
    /// Report in JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args, disposition: Disposition) -> anyhow::Result<ExitCode> {
    ensure!(
        !(args.file.as_deref().is_some_and(is_stdin) && args.text.as_deref() == Some("-")),
        "stdin can hold the file or your response, not both: give - for only one of them"
    );
    let file = args.file.as_deref().map(Bytes::read).transpose()?;
    let named = file.map(|file| file.sha256).or(args.sha256);
    let named = named.ok_or(anyhow!("name the bytes with --sha256 or --file"))?;
    let body = args.text.map(text_of).transpose()?.filter(|text| !text.trim().is_empty());
    ensure!(
        body.is_some() || disposition == Disposition::Approve,
        "say what should change, after the artifact's name, or give - to read it from stdin"
    );
    let (writer, mut room) = Writer::open(&args.room, Focus::default()).await?;
    let context = super::context::Context::load()?;
    let clones = Clones(context.config.clones.clone());
    if args.standalone {
        let look = Inquiry::start(&context, &args.room, &args.artifact).await?.look(None).await?;
        return writer
            .send(alone(&look, &clones, &named, disposition, body), None, args.json)
            .await;
    }
    let artifact = match versions::named(&room, &args.artifact) {
        Ok(artifact) => artifact.id.clone(),
        // It may be that of finished work, which is worth telling apart from a wrong name.
        Err(_) => versions::Found::find(&args.room, &args.artifact).await?.artifact.id,
    };
    let pinned = open_round(&room, &artifact).map(|round| Pinned::of(&round));
    if let Ok(Pinned { version, .. }) = &pinned {
        let id = artifact.clone();
        let pick = Pick::Id(version.clone());
        let want = crate::room::Want::Version(id.clone(), pick.clone());
        writer
            .follower
            .focus(Focus { versions: vec![(id.clone(), pick.clone())], ..Focus::default() });
        let read = |room: &Room| {
            room.failures.contains_key(&want)
                || room.artifacts.get(&id).is_some_and(|known| known.content(&pick).is_some())
        };
        room = writer.follower.until(read).await.map_err(|why| anyhow!(why))?;
        room.failures
            .get(&want)
            .map_or(Ok(()), |why| Err(anyhow!("cannot read the version: {why}")))?;
    }
    let built = pinned
        .and_then(|pinned| answer(&room, &clones, &artifact, &pinned, &named, disposition, body));
    writer.send(built, None, args.json).await
}

fn open_round<'a>(room: &'a Room, artifact: &ArtifactId) -> Result<RoundView<'a>, Denied> {
    let mut rounds = room.actions.values().filter_map(|known| known.open_round());
    let round = rounds.find(|round| round.artifact() == Some(artifact));
    Ok(round.ok_or(format!(
        "no round is open on {}; --standalone reviews it outside a round",
        room.artifact_name(artifact)
    ))?)
}

fn alone(
    Look { room, artifact }: &Look,
    clones: &Clones,
    named: &Sha256,
    disposition: Disposition,
    body: Option<String>,
) -> Built {
    let known = room.artifacts.get(artifact).ok_or("the artifact has not been read")?;
    let approved = room.result_of(artifact).map(|result| &result.revision_id);
    let candidates = approved.into_iter().chain([&known.artifact.current_revision_id]);
    let mut candidates = candidates.filter_map(|id| known.content(&Pick::Id(id.clone())));
    let version = candidates.find(|it| it.version.head.sha256 == *named).ok_or(format!(
        "neither the approved nor the newest version of {} has SHA-256 {named}",
        known.artifact.name
    ))?;
    let version = &clones.read(version);
    let reading = Reading { artifact, version, round: None, reminders: Vec::new() };
    reviews::standalone(room, &reading, reading.replaces_alone(room)?, disposition, body)
}

fn answer(
    room: &Room,
    clones: &Clones,
    artifact: &ArtifactId,
    pinned: &Pinned,
    named: &Sha256,
    disposition: Disposition,
    body: Option<String>,
) -> Built {
    let known = room.artifacts.get(artifact);
    let version = known.and_then(|known| known.content(&Pick::Id(pinned.version.clone())));
    let version = &clones.read(version.ok_or("the version has not been read")?);
    let reading = Reading { artifact, version, round: Some(pinned), reminders: Vec::new() };
    let label = reading.label(room);
    let sha256 = &version.version.head.sha256;
    require(
        sha256 == named,
        format!("the open round pins {label}, with SHA-256 {sha256}, not {named}"),
    )?;
    reviews::answer(room, &reading, reading.replaces(room)?, disposition, body)
}
