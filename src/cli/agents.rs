//! `roomwatch agents`: what each agent is doing, or one agent's calls and output. It also stops,
//! pauses and restarts the agents that `run` runs.

use std::{process::ExitCode, sync::Arc};

use anyhow::{anyhow, bail, ensure};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{
    acting,
    context::Context,
    output::{self, JsonList, Page},
    progress::ManyRooms,
    rooms::NO_ROOMS,
};
use crate::{
    client::Seat,
    layout::{
        agents::{self, Columns},
        view::View,
    },
    protocol::LoggedCall,
    room::{Agent, Focus, Pause, Program, ProgramState, Room},
    runner,
    store::Order,
    text,
};

/// Wide enough for every column, with what is owed left to run on.
const WIDTH: usize = 160;
const OUTPUT_LINES: usize = 40;

#[derive(clap::Args)]
pub struct Args {
    /// A room; with none, every saved room
    room: Option<String>,
    /// An agent's name or id, for its calls and its program's output
    name: Option<String>,
    /// End its program's run and start no other; with no name, for the room's whole team
    #[arg(long, group = "order", requires = "room")]
    stop: bool,
    /// Let its run finish, and start no other
    #[arg(long, group = "order", requires = "room")]
    pause: bool,
    /// End any run, and start a new one
    #[arg(long, group = "order", requires = "room")]
    restart: bool,
    /// Print JSON
    #[arg(long, conflicts_with = "order")]
    json: bool,
}

async fn read(context: &Context, room: &str) -> anyhow::Result<(Arc<Room>, Timestamp)> {
    let (follower, room) = context.read(room, Focus { history: true, ..Focus::default() }).await?;
    Ok((room, follower.client.remote.now()))
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let context = Context::load()?;
    let orders =
        [(args.stop, Order::Stop), (args.pause, Order::Pause), (args.restart, Order::Restart)];
    if let Some(room) = &args.room
        && let Some((_, order)) = orders.into_iter().find(|(is_given, _)| *is_given)
    {
        return give_order(&context, room, args.name.as_deref(), order).await;
    }
    let Some(room) = &args.room else { return print_saved(&context, args.json).await };
    let (room, now) = read(&context, room).await?;
    let zone = &context.config.zone();
    let view = View { room: &room, now, zone, width: WIDTH, exact: false };
    let (page, json) = match &args.name {
        Some(name) => one(view, name)?,
        None => (table(&[view], false), room_json(view)),
    };
    match args.json {
        true => output::print_json(&format!("{json:#}"))?,
        false => output::print(page.as_str())?,
    };
    Ok(ExitCode::SUCCESS)
}

/// It needs no host, so an agent can be stopped while its room cannot be read.
async fn give_order(
    context: &Context,
    room: &str,
    name: Option<&str>,
    order: Order,
) -> anyhow::Result<ExitCode> {
    ensure!(!acting::is_agent(), acting::refusal());
    let (address, _) = context.address(room)?;
    let mut agents = context.store.agent_seats(&address);
    match name {
        Some(name) => {
            agents.retain(|agent| agent.name.is(name.trim_start_matches('@')));
            ensure!(!agents.is_empty(), "no agent of that name has a seat on this machine");
        }
        None => agents.retain(|agent| agent.program().has_runner()),
    }
    match runner::give_order(&agents, order).await {
        Ok(done) => {
            output::print(&format!("{}\n", text::visible(&done)))?;
            Ok(ExitCode::SUCCESS)
        }
        Err(why) => {
            output::note(format!("{why:#}"));
            Ok(ExitCode::from(1))
        }
    }
}

async fn print_saved(context: &Context, as_json: bool) -> anyhow::Result<ExitCode> {
    let (seats, mut errors) = context.store.seats();
    if seats.is_empty() && errors.is_empty() {
        bail!(NO_ROOMS);
    }
    let read = async |seat: &Seat| {
        let follower = context.follow(seat.clone(), Focus { history: true, ..Focus::default() })?;
        let room = follower.settled().await;
        let room = room.map_err(|why| anyhow!("cannot read {}: {why}", seat.room_name()))?;
        anyhow::Ok((room, follower.client.remote.now()))
    };
    let zone = &context.config.zone();
    let mut reading = ManyRooms::read(&context.client, &seats, &read);
    let mut json = as_json.then(|| JsonList::under("rooms"));
    while let Some(part) = reading.next_part().await {
        let mut rooms = Vec::new();
        for result in part.results {
            match result {
                Ok(room) => rooms.push(room),
                Err(error) => errors.push(error),
            }
        }
        let views = rooms.iter().map(|(room, now)| View {
            room,
            now: *now,
            zone,
            width: WIDTH,
            exact: false,
        });
        let views: Vec<_> = views.collect();
        if let Some(json) = &mut json {
            json.add(views.into_iter().map(room_json))?;
        } else if !views.is_empty() {
            output::print(table(&views, seats.len() > 1).as_str())?;
        }
    }
    if let Some(json) = json {
        let not_known = errors.iter().map(|error| format!("{error:#}"));
        json.end(&[("not_known", not_known.collect())])?;
    }
    for error in &errors {
        output::note(format!("{error:#}"));
    }
    Ok(ExitCode::from(if errors.is_empty() { 0 } else { 2 }))
}

fn table(views: &[View], names_rooms: bool) -> Page {
    let mut page = Page::default();
    let columns = Columns::fitting(views.iter().copied(), WIDTH);
    page.line(0, columns.heading().text());
    for &view in views {
        if names_rooms {
            page.heading(view.room.name());
        }
        let rows = view.room.agents(view.now).into_iter().map(|agent| columns.agent(view, &agent));
        for line in rows.chain(agents::notes(view)) {
            page.line(0, line.text());
        }
    }
    page
}

fn one(view: View, name: &str) -> anyhow::Result<(Page, Value)> {
    let people = &view.room.people;
    let all = view.room.agents(view.now);
    let name = name.trim();
    let matching = |is_it: &dyn Fn(&str) -> bool| {
        let is_called = |agent: &&Agent| {
            let id = &agent.member.id;
            let names = [people.given_name(id).unwrap_or_default(), &people.name(id), id.as_str()];
            names.into_iter().any(is_it)
        };
        Some(all.iter().filter(is_called).collect::<Vec<_>>()).filter(|found| !found.is_empty())
    };
    let loosely = name.trim_start_matches('@').to_lowercase();
    let found = matching(&|it| it == name).or_else(|| matching(&|it| it.to_lowercase() == loosely));
    let names = |agents: Vec<&Agent>| {
        text::list(&agents.iter().map(|it| people.name(&it.member.id)).collect::<Vec<_>>())
    };
    let agent = match found {
        Some(found) if found.len() == 1 => found[0],
        Some(several) => bail!("several members have that name: {}", names(several)),
        None => bail!("no member has that name; there are {}", names(all.iter().collect())),
    };

    let mut page = Page::default();
    let id = &agent.member.id;
    for line in agents::facts(view, agent).iter() {
        page.line(0, line.text());
    }
    if let Some(program) = view.room.program(id) {
        page.heading("The end of its output");
        let earlier = program.last_lines.len().saturating_sub(OUTPUT_LINES);
        for line in agents::output(program).skip(earlier) {
            page.line(0, line.text());
        }
    }
    let calls = agents::calls(view, id);
    page.heading(if calls.is_empty() {
        agents::no_calls(view)
    } else {
        "Calls, newest first".into()
    });
    for line in calls.iter().flat_map(|(_, lines)| lines) {
        page.line(0, line.text());
    }

    let calls = view.room.calls.log().map(|log| log.calls(id).iter().rev().map(call_json));
    let mut json = about(view);
    (json["agent"], json["calls"]) = (agent_json(view, agent), calls.map(Value::from_iter).into());
    json["output"] = json!(view.room.program(id).map(|program| &program.last_lines));
    Ok((page, json))
}

fn about(view: View) -> Value {
    let room = view.room;
    json!({ "room": room.address.to_string(), "as_of": view.now, "unknown": room.unknown_of_agents() })
}

fn room_json(view: View) -> Value {
    let mut json = about(view);
    json["agents"] = view.room.agents(view.now).iter().map(|it| agent_json(view, it)).collect();
    json
}

fn agent_json(view: View, agent: &Agent) -> Value {
    let room = view.room;
    let Agent { member, doing, .. } = agent;
    let owes = agent.owes.iter();
    let owes =
        owes.map(|it| json!({ "subject": it.subject().to_json(), "what": room.describe_task(it) }));
    json!({
        "id": member.id,
        "name": room.people.given_name(&member.id),
        "role": member.role,
        "doing": doing.word(),
        "since": doing.since(),
        "summary": doing.describe(view.now),
        "program": room.program(&member.id).map(program_json),
        "listening": room.calls.log().map(|log| log.listening(&member.id).is_some()),
        "owes": owes.collect::<Value>(),
        "talk_percent": agent.talk,
        "floor_percent": agent.floor,
        "answers_in_seconds": agent.answers_in.map(|time| time.as_secs()),
    })
}

fn program_json(program: &Program) -> Value {
    let reason = match &program.state {
        ProgramState::Paused(Pause::Runner(reason)) => Some(reason),
        _ => None,
    };
    json!({
        "state": program.word(),
        "since": program.since,
        "exit_status": program.exit,
        "paused_because": reason,
    })
}

fn call_json(call: &LoggedCall) -> Value {
    let LoggedCall { operation, status, code, at, until, count, .. } = call;
    json!({
        "operation": operation,
        "status": status,
        "code": code,
        "at": at,
        "until": until,
        "count": count,
        "explanation": call.explanation(),
    })
}
