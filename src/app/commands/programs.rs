//! Steering the programs that `roomwatch run` runs, from the agents view of any window.

use super::{Command, Scope};
use crate::{
    app::{
        Effect,
        form::{Field, FormSpec, Kind, Label},
        intent::{Destination, Intent, Planned},
        overlays::{Question, agents},
        panes::{actions, stalls::STALLS},
        rooms::OpenRoom,
        scene::Scene,
    },
    protocol::*,
    room::{Denied, Pause, Program, ProgramState, Subject, Task, require},
    store::Order,
    store::Purpose,
    text::{self, Line, Tone},
    writes::speech,
};

pub static AGENTS: Scope = Scope {
    title: "Agents",
    beneath: Some(&STALLS),
    commands: &[
        Command::new("stop-agent", "Stop the agent's program", |it| of_agent(it, Order::Stop))
            .keys("s")
            .hint("stop")
            .also("kill halt end run"),
        Command::new("stop-and-tell", "Stop the agent, tell it something, and restart it", tell)
            .keys("c")
            .hint("stop and tell it")
            .also("correct interrupt redirect steer"),
        Command::new("pause-agent", "Pause the agent after this run", |it| {
            of_agent(it, Order::Pause)
        })
        .keys("p")
        .hint("pause"),
        Command::new("restart-agent", "Restart the agent's program", |it| {
            of_agent(it, Order::Restart)
        })
        .keys("r")
        .hint("restart")
        .also("resume wake start unpause"),
        Command::new("delegate-to-agent", "Give the agent some work", delegate)
            .keys("D")
            .hint("delegate"),
        Command::new("cancel-agents-action", "Cancel the action that the agent holds", cancel)
            .keys("C")
            .hint("cancel its work"),
        Command::new("stop-team", "Stop all the room's agents", |it| of_team(it, Order::Stop))
            .keys("S")
            .hint("stop all")
            .also("kill halt everyone"),
        Command::new("pause-team", "Pause all the room's agents", |it| of_team(it, Order::Pause))
            .keys("H")
            .also("hold everyone"),
        Command::new("restart-team", "Restart all the room's agents", |it| {
            of_team(it, Order::Restart)
        })
        .keys("R")
        .also("resume everyone"),
    ],
};

fn selected(scene: Scene<'_>) -> Result<(&OpenRoom, ParticipantId), Denied> {
    let cx = scene.cx;
    let (room, id) = (scene.overlays.page().and_then(|page| page.agent(cx)))
        .ok_or_else(|| cx.refusal("select an agent first", &agents::SHOW, "lists them"))?;
    Ok((&cx.rooms[room], id))
}

/// Why this order would do nothing to a program, if it would.
fn objection(program: &Program, order: Order) -> Option<&'static str> {
    match (&program.state, order) {
        (ProgramState::Exited, _) => {
            Some("has no runner, since that has ended. `roomwatch run` in a shell starts it again")
        }
        (_, Order::Pause) if program.pauses_next => Some("will be paused when this run ends"),
        (ProgramState::Paused(Pause::Stopped), Order::Stop | Order::Pause) => Some("is stopped"),
        (ProgramState::Paused(_), Order::Stop | Order::Pause) => Some("is paused"),
        _ => None,
    }
}

fn check(open: &OpenRoom, id: &ParticipantId, order: Order) -> Result<(), Denied> {
    let why = match open.room.program(id) {
        Some(program) => objection(program, order),
        None => Some("is not run from this machine, where `roomwatch run` would run it"),
    };
    why.map_or(Ok(()), |why| Err(format!("the agent {} {why}", open.room.people.name(id)).into()))
}

fn of_agent(scene: Scene, order: Order) -> Planned {
    let (open, id) = selected(scene)?;
    ordering(scene, open, id, order)
}

pub fn ordering(scene: Scene, open: &OpenRoom, id: ParticipantId, order: Order) -> Planned {
    check(open, &id, order)?;
    asking(scene, open, vec![id], order)
}

fn of_team(scene: Scene, order: Order) -> Planned {
    let open = selected(scene).map(|(open, _)| open).or_else(|_| scene.cx.require_open())?;
    let ids = open.room.local_seats().iter().map(|seat| seat.id.clone());
    let ids: Vec<_> = ids.filter(|id| check(open, id, order).is_ok()).collect();
    require(!ids.is_empty(), "no agent of this room is being run from this machine")?;
    asking(scene, open, ids, order)
}

/// It needs no host, so an agent can be stopped while its room cannot be read.
fn asking(scene: Scene, open: &OpenRoom, agents: Vec<ParticipantId>, order: Order) -> Planned {
    require(!scene.cx.settings.read_only, "roomwatch was started with --read-only")?;
    let room = &open.room;
    let (verb, effect) = match order {
        Order::Stop => ("Stop", "Any run ends now, and none starts until you restart it."),
        Order::Pause => ("Pause", "Any run may finish, and none starts until you restart it."),
        Order::Restart => {
            ("Restart", "Any run ends now, and a new one reads the room and goes on.")
        }
    };
    let now = scene.cx.clock.in_room(room);
    let mut notes = vec![Line::of(effect, Tone::Plain)];
    for id in &agents {
        let state = room.program(id).map(|program| program.describe(now)).unwrap_or_default();
        notes.push(Line::of(format!("{}: {state}", room.people.name(id)), Tone::Muted));
    }
    let what = format!("{verb} {}", room.people.all_called(&agents));
    let effect = Effect::Order { room: open.index, agents, order };
    Ok(Intent::open(Question::before(&what, notes, Intent::effect(effect))))
}

/// What is planned for an agent's room is planned with that room beneath the view.
fn in_its_room(scene: Scene, plan: impl Fn(Scene, &ParticipantId) -> Planned + 'static) -> Planned {
    let (open, id) = selected(scene)?;
    scene.cx.may_write(Some(open.index))?;
    if scene.cx.rooms.current == Some(open.index) {
        return plan(scene, &id);
    }
    let going = Intent::Go(Destination::RoomBeneath(open.index));
    Ok(going.then(Intent::plan(move |scene| plan(scene, &id))))
}

fn tell(scene: Scene) -> Planned {
    let (open, id) = selected(scene)?;
    check(open, &id, Order::Restart)?;
    in_its_room(scene, |scene, id| {
        let name = scene.in_room()?.room.people.name(id);
        let message = Field::new(Label::Message, Kind::Text(limit::MESSAGE));
        let fields = vec![message.starting_as(format!("@{name} "))];
        let id = id.clone();
        let title = format!("Stop {name} and tell it");
        FormSpec::writing(title, Purpose::StopAndTell(id.clone()), fields, move |form, room| {
            speech::stop_and_tell(room, id.clone(), form.text(Label::Message))
        })
        .plan()
    })
}

fn delegate(scene: Scene) -> Planned {
    in_its_room(scene, |scene, id| actions::delegating::to(&scene.in_room()?, Some(id)))
}

fn cancel(scene: Scene) -> Planned {
    in_its_room(scene, |scene, id| {
        let room = scene.in_room()?.room;
        let mut held = room.owed_by(id);
        held.retain(|task| matches!(task, Task::Finish(_)));
        let [Task::Finish(action)] = held[..] else {
            let holds = match held.len() {
                0 => "no action".to_owned(),
                several => text::count(several, "action"),
            };
            let why = format!("{} holds {holds}", room.people.name(id));
            return Err(scene.cx.refusal(&why, &actions::SHOW, "lists them all"));
        };
        actions::CANCEL.plan_on(scene, || Some(Subject::Action(action.id.clone())))
    })
}
