//! `roomwatch run`: takes the agents' seats, and starts their programs whenever the room needs them.

use std::{pin::pin, process::ExitCode};

use anyhow::{Context as _, ensure};
use jiff::Timestamp;
use tokio::sync::mpsc;

use super::{
    context::Context,
    output::{self, Page},
    progress, signal, watch,
};
use crate::{
    client::{Follower, Seat},
    protocol::DisplayName,
    room::{Focus, Room},
    runner::{Assistant, Choice, Log, Member, Recipe, Runner},
    store::AgentSeat,
    team::{self, Admission},
    terminal::{self, Launch},
    text,
};

#[derive(clap::Args)]
pub struct Args {
    /// A room's URL, name or slug
    room: String,
    /// The agents to run; with none, all of the room's whose seats are not in use elsewhere
    #[arg(value_name = "NAME", value_delimiter = ',')]
    names: Vec<DisplayName>,
    /// The program for each agent to which config.toml gives none
    #[arg(long, value_name = "PROGRAM", ignore_case = true, conflicts_with = "command")]
    with: Option<Assistant>,
    /// Pause an agent that needs more runs than this in an hour [default: 30]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    runs_per_hour: Option<u32>,
    /// Print a line for each thing that happens, even in a terminal, and do not open the app
    #[arg(long)]
    log: bool,
    /// Any other program, with its arguments; it is given its prompt on stdin
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<String>,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let context = Context::load()?;
    let users_seat = context.seat(&args.room, true)?;
    let seat = watching_seat(&context, &users_seat);
    let client = context.client.room(Seat { read_only: true, ..seat.clone() })?;
    let focus = Focus { on_screen: true, ..Focus::default() };
    let (follower, room) = progress::settle(Follower::start(client, focus, None)).await?;
    ensure!(!room.concluded, "{} is closed, so it has no work for agents", room.name());

    // The app is never opened on an agent's seat, where the user's keys would write as the agent.
    let opens_app = !args.log && users_seat.token.is_some() && terminal::require_terminal().is_ok();
    let launch = match opens_app {
        true => Some(watch::launch_on(&context, vec![users_seat], false).await?),
        false => None,
    };

    let team = take_seats(&context, &args, &seat, &room).await?;
    let names: Vec<_> = team.iter().map(|member| member.agent.name.as_str()).collect();
    let opening = format!("running {} in {}", text::list(&names), room.name());
    // A program that starts before the room knows its name could miss being addressed.
    follower.read_again().await;
    let (follower, _) = progress::settle(follower).await?;

    let has_failed = match launch {
        Some(launch) => run_in_the_app(&context, follower, team, launch).await?,
        None => run_with_a_log(&context, follower, team, &opening).await?,
    };
    Ok(ExitCode::from(if has_failed { 2 } else { 0 }))
}

/// The user's seat, or on a machine that has only agents' seats, one of those.
fn watching_seat(context: &Context, seat: &Seat) -> Seat {
    let agent = context.store.agent_seats(&seat.address).into_iter().next();
    agent.filter(|_| seat.token.is_none()).map_or_else(|| seat.clone(), |agent| agent.seat)
}

/// Nobody is invited until every agent's program has been found.
async fn take_seats(
    context: &Context,
    args: &Args,
    users_seat: &Seat,
    room: &Room,
) -> anyhow::Result<Vec<Member>> {
    let mut names = Vec::<DisplayName>::new();
    for name in &args.names {
        if !names.iter().any(|other| name.is(other.as_str())) {
            names.push(name.clone());
        }
    }
    if names.is_empty() {
        names = free_agents(context, room)?;
    }
    let command = args.command.clone();
    let choice = Choice { assistant: args.with, command, runs_per_hour: args.runs_per_hour };
    let recipes = names.iter().map(|name| Recipe::new(name, &context.config.agents, &choice));
    let recipes = recipes.collect::<anyhow::Result<Vec<_>>>()?;

    let mut team = Vec::new();
    for (name, recipe) in names.iter().zip(recipes) {
        let admission = Admission { inviter: Some(users_seat.clone()), ..Admission::default() };
        let Context { client, store, .. } = context;
        let agent = team::seat_agent(client, store, &room.address, name, admission).await;
        let agent = agent.with_context(|| format!("cannot take the seat of {name}"))?;
        team.push(Member::new(client, agent, recipe)?);
    }
    Ok(team)
}

/// The agents whose seats are saved here and free, and those invited as agents who have not joined.
fn free_agents(context: &Context, room: &Room) -> anyhow::Result<Vec<DisplayName>> {
    let seated = context.store.agent_seats(&room.address);
    let mut names = Vec::new();
    for agent in &seated {
        match is_in_use(agent) {
            true => output::note(format!("{} is already in use elsewhere", agent.name)),
            false => names.push(agent.name.clone()),
        }
    }
    let roster = &room.people.roster;
    let invited_here = context.store.invited_agents(&room.address)?;
    for name in roster.waiting_for.iter().filter_map(|name| name.parse::<DisplayName>().ok()) {
        let mut known = seated.iter().map(|agent| &agent.name).chain(&names);
        if known.any(|other| name.is(other.as_str()))
            || roster.joined.iter().any(|member| name.is(&member.name))
        {
            continue;
        }
        if invited_here.iter().any(|agent| name.is(agent.as_str()))
            || context.config.agents.iter().any(|agent| name.is(&agent.name))
        {
            names.push(name);
        } else {
            output::note(format!(
                "{name} is invited, but may be a person, so is run only if named"
            ));
        }
    }
    let room = room.name();
    ensure!(
        !names.is_empty(),
        "{room} has no agent left to run. `roomwatch run {room} NAME` runs one by name, and \
         `roomwatch {room}` opens the room"
    );
    Ok(names)
}

/// The last program of a runner that was killed is about to end, and its server with it.
fn is_in_use(agent: &AgentSeat) -> bool {
    let program = agent.program();
    program.has_runner() || (agent.is_served() && !program.is_running())
}

/// Returns whether any agent could not be run.
async fn run_in_the_app(
    context: &Context,
    follower: Follower,
    team: Vec<Member>,
    mut launch: Launch,
) -> anyhow::Result<bool> {
    let (troubles, told) = mpsc::unbounded_channel();
    launch.troubles = Some(told);
    launch.setup.runs = team.iter().map(|member| member.id.clone()).collect();
    let log = Log { events: None, troubles };
    let runner = Runner::start(context.store.clone(), follower, team, context.config.zone(), log);
    let ending = terminal::run(launch).await;
    let has_failed = runner.stop().await;
    watch::finish(ending?);
    Ok(has_failed)
}

/// Returns whether any agent could not be run.
async fn run_with_a_log(
    context: &Context,
    follower: Follower,
    team: Vec<Member>,
    opening: &str,
) -> anyhow::Result<bool> {
    let mut stop = pin!(signal::stop_or_hang_up()?);
    output::note(format!("{opening}; Ctrl-C stops it"));
    let zone = context.config.zone();
    let (sender, mut lines) = mpsc::unbounded_channel();
    let log = Log { events: Some(sender.clone()), troubles: sender };
    let mut runner =
        Runner::start(context.store.clone(), follower.clone(), team, zone.clone(), log);
    let print = |line: &str| {
        let mut page = Page::default();
        page.line(0, format!("{} {line}", zone.to_datetime(Timestamp::now()).strftime("%F %T")));
        output::print(page.as_str()).ok();
    };
    let mut rooms = follower.room.clone();
    let mut is_in_trouble = false;
    loop {
        tokio::select! {
            () = &mut stop => break,
            () = runner.finished() => break,
            Some(line) = lines.recv() => print(&line),
            Ok(()) = rooms.changed() => {
                let trouble = rooms.borrow().link.trouble.clone();
                match &trouble {
                    Some(why) if !is_in_trouble => {
                        print(&format!("The room cannot be read, so nobody is started: {why}"));
                    }
                    None if is_in_trouble => print("The room is read again."),
                    _ => {}
                }
                is_in_trouble = trouble.is_some();
            }
        }
    }
    let has_failed = runner.stop().await;
    while let Ok(line) = lines.try_recv() {
        print(&line);
    }
    Ok(has_failed)
}
