//! The three ways into the app: rooms, the demo, and a recording.

use std::{path::Path, pin::pin, process::ExitCode, sync::Arc, time::Duration};

use anyhow::anyhow;

use super::{context::Context, output};
use crate::{
    app::{Setup, commands::Keymap},
    client::{Archive, Follower, Seat},
    demo::{self, Scene},
    room::Focus,
    store,
    terminal::{self, Exit, Launch},
};

/// A wait shorter than this needs no word.
const PATIENCE: Duration = Duration::from_millis(200);

/// The configuration is checked, and a terminal found, before anything is sent.
fn prepare(context: &Context, read_only: bool) -> anyhow::Result<Launch> {
    Keymap::new(&context.config.keys)?;
    terminal::require_terminal()?;
    let setup = Setup { config: context.config.clone(), read_only, ..Setup::default() };
    Ok(Launch {
        setup,
        client: context.client.clone(),
        store: None,
        first: None,
        others: Vec::new(),
        problems: Vec::new(),
        troubles: None,
    })
}

/// Reads a lone room before the screen is taken, so that a wrong address or token is one plain
/// message. A room that is on disk is shown at once.
async fn open(
    launch: &mut Launch,
    seat: Seat,
    archive: Option<Box<dyn Archive>>,
) -> anyhow::Result<()> {
    let origin = seat.address.origin.clone();
    let client = launch.client.room(Seat { read_only: launch.setup.read_only, ..seat })?;
    let focus = Focus { on_screen: true, history: true, ..Focus::default() };
    let follower = Follower::start(client, focus, archive);
    {
        let mut first_read = pin!(follower.known());
        let room = match tokio::time::timeout(PATIENCE, &mut first_read).await {
            Ok(room) => room,
            Err(_) => {
                output::note(format!("connecting to {origin}…"));
                first_read.await
            }
        };
        room.map_err(|why| anyhow!(why))?;
    }
    launch.first = Some(follower);
    Ok(())
}

pub async fn rooms(rooms: &[String], read_only: bool) -> anyhow::Result<ExitCode> {
    let context = Context::load()?;
    let named = rooms
        .iter()
        .map(|room| context.seat(room, rooms.len() == 1))
        .collect::<anyhow::Result<Vec<_>>>()?;
    match terminal::run(launch_on(&context, named, read_only).await?).await? {
        (Exit::Demo, _) => demo(Scene::default(), read_only).await,
        ending => Ok(finish(ending)),
    }
}

/// The app with these rooms and all saved ones. It opens on a room that is named alone.
pub async fn launch_on(
    context: &Context,
    named: Vec<Seat>,
    read_only: bool,
) -> anyhow::Result<Launch> {
    let mut launch = prepare(context, read_only)?;
    let is_alone = named.len() == 1;
    let (saved, errors) = context.store.seats();
    launch.problems.extend(super::serve::launcher(&context.store).warning().map(String::from));
    launch.problems.extend(errors.iter().map(|error| format!("{error:#}")));
    let mut addresses = std::collections::BTreeSet::new();
    launch.others = named
        .into_iter()
        .chain(saved)
        .filter(|seat| addresses.insert(seat.address.clone()))
        .collect();
    match store::grp_rooms() {
        Ok(known) => launch.setup.offers.extend(
            known.into_iter().map(|room| room.address).filter(|it| addresses.insert(it.clone())),
        ),
        Err(error) => {
            launch.problems.push(format!("The rooms of the grp CLI are left out: {error:#}"))
        }
    }
    if is_alone {
        let seat = launch.others.remove(0);
        let archive = context.archive(&seat);
        open(&mut launch, seat, archive).await?;
    }
    launch.setup.store = Some(context.store.clone());
    launch.store = Some(context.store.clone());
    Ok(launch)
}

pub async fn demo(scene: Scene, read_only: bool) -> anyhow::Result<ExitCode> {
    let mut launch = prepare(&Context::load()?, read_only)?;
    let demo = demo::start(scene).await?;
    match &demo.seats[..] {
        [seat] => open(&mut launch, seat.clone(), None).await?,
        seats => launch.others = seats.to_vec(),
    }
    Ok(finish(terminal::run(launch).await?))
}

pub async fn replay(file: &Path) -> anyhow::Result<ExitCode> {
    let context = Context::load()?;
    let replay = match file.to_str().filter(|_| !file.is_file()).map(|room| context.address(room)) {
        Some(Ok((address, _))) => context.store.replay_of(&address)?,
        // A URL is not repeated, since it may hold a secret.
        Some(Err(error))
            if file.extension().is_none() || file.to_string_lossy().contains("://") =>
        {
            return Err(error.context("there is no such file, and no such room"));
        }
        _ => store::read_recording(file)?,
    };
    let mut launch = prepare(&context, true)?;
    launch.problems.extend(
        replay.cut_off.then(|| "The recording is cut off; it is shown up to there.".to_owned()),
    );
    launch.setup.replay = Some(Arc::new(replay));
    Ok(finish(terminal::run(launch).await?))
}

pub fn finish((_, farewell): (Exit, Vec<String>)) -> ExitCode {
    farewell.into_iter().for_each(output::note);
    ExitCode::SUCCESS
}
