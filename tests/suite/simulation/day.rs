//! A working day of three agents at the pace of real ones. A task takes up to 25 minutes without a
//! word, and an agent that has nothing to do ends its turn, and has to be started again.

use roomwatch::{
    inbox::{Inbox, Need, Told},
    protocol::*,
    room::{LocalSeat, Program, ProgramState, Update},
};
use serde_json::{Value, json};

use super::{
    agent::{Agent, debts},
    faults::Fault,
    watcher::Watcher,
    world::{FAULTY, World, at},
};

const MINUTE: i64 = 60;
const STEP: i64 = 45;

/// What the watcher has to go by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Evidence {
    AnyHost,
    CallLog,
    /// Any host, with the agents under `roomwatch run`.
    Runner,
}

/// What becomes of one agent, which is then never started again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trouble {
    None,
    DiesHolding,
    StaysEnded,
    ApprovesInWords,
    AsksTheUser,
}

enum State {
    /// It is started for its next task then, or sooner if it owes something.
    Ended {
        until: i64,
    },
    Working {
        on: String,
        until: i64,
    },
    Gone,
}

struct Worker {
    agent: Agent,
    state: State,
    /// When its program last started or ended.
    since: i64,
}

pub struct Day {
    world: World,
    trouble: Trouble,
    /// From when on the room has been waiting because of it.
    pub stuck_at: Option<i64>,
    /// Each need that the user was sent word of, with its time.
    pub notifications: Vec<(i64, Need)>,
}

impl Day {
    /// A day with trouble ends an hour after that began.
    pub fn play(trouble: Trouble, evidence: Evidence, hours: i64, seed: u64) -> Self {
        let mut world = World::new(Fault::None, false, seed);
        let mut workers: Vec<_> = (0..3).map(|place| Worker::join(place, &mut world)).collect();
        let mut watcher = Watcher::open(&mut world.host, world.operator.clone(), at(0));
        if evidence != Evidence::CallLog {
            watcher.room.apply(at(0), Update::Discovered(Support::Coordination));
        }
        let mut day = Self { world, trouble, stuck_at: None, notifications: Vec::new() };
        let mut inbox = Inbox::default();
        let mut told = Told::default();
        for now in (STEP..hours * 60 * MINUTE).step_by(STEP as usize) {
            day.world.now = now;
            day.world.host.advance(at(now));
            let room = day.read(&day.world.operator.clone());
            for (place, worker) in workers.iter_mut().enumerate() {
                day.step(worker, place == FAULTY, &room);
            }
            if evidence == Evidence::Runner {
                let seats = workers.iter().map(Worker::seat).collect();
                watcher.room.apply(at(now), Update::Local(seats));
            }
            let report = watcher.look(&mut day.world.host, at(now));
            inbox.assess(&watcher.room, &watcher.room.duties(at(now)), &report, at(now));
            let new = inbox.open().filter(|need| told.claim(&need.id, need.arose, at(now)));
            day.notifications.extend(new.map(|need| (now, need.clone())));
            if day.stuck_at.is_some_and(|since| now > since + 60 * MINUTE) {
                break;
            }
        }
        day
    }

    fn read(&mut self, token: &Secret) -> Value {
        self.world.host.read(token, &[], json!({ "since": 1 << 30 })).unwrap()
    }

    fn step(&mut self, worker: &mut Worker, is_faulty: bool, room: &Value) {
        let now = self.world.now;
        let owes = !debts(room, &worker.agent.id).is_empty();
        let trouble = if is_faulty && now > 30 * MINUTE { self.trouble } else { Trouble::None };
        match &worker.state {
            State::Gone if owes => _ = self.stuck_at.get_or_insert(now),
            State::Ended { .. } if trouble == Trouble::StaysEnded => worker.state = State::Gone,
            State::Ended { until } if owes || now >= *until => {
                worker.since = now;
                if !owes {
                    self.start_task(worker);
                }
                self.take_next(worker, trouble);
            }
            State::Working { on, until } if now >= *until => {
                let read = self.read(&worker.agent.token);
                let debts = debts(&read, &worker.agent.id);
                if let Some((_, owed)) = debts.iter().find(|(name, _)| name == on) {
                    worker.agent.deliver(&mut self.world, owed);
                }
                self.take_next(worker, trouble);
            }
            _ => {}
        }
    }

    fn start_task(&mut self, worker: &Worker) {
        let completion = self.world.rng.bool().then_some(Completion::Group);
        let task = NewAction { title: "The next task".into(), completion, ..NewAction::default() };
        worker.agent.send(&mut self.world, Write::StartAction(task)).unwrap();
    }

    /// It reviews before it goes on with its own work, and ends its turn when it owes nothing.
    fn take_next(&mut self, worker: &mut Worker, trouble: Trouble) {
        let now = self.world.now;
        let read = self.read(&worker.agent.token);
        let debts = debts(&read, &worker.agent.id);
        let is_review = |owed: &Value| owed["status"] == "in_review";
        let Some((name, owed)) = debts.iter().max_by_key(|(_, owed)| is_review(owed)) else {
            worker.state = State::Ended { until: now + self.world.rng.i64(2..30) * MINUTE };
            worker.since = now;
            return;
        };
        let last_words = match (trouble, is_review(owed)) {
            (Trouble::DiesHolding, false) => "Starting on it.",
            (Trouble::ApprovesInWords, true) if debts.len() == 1 => "LGTM, approved.",
            (Trouble::AsksTheUser, false) => "@human may I drop the old table?",
            (_, is_review) => {
                let minutes = self.world.rng.i64(if is_review { 1..=8 } else { 5..=25 });
                worker.state = State::Working { on: name.clone(), until: now + minutes * MINUTE };
                return;
            }
        };
        let post = Write::Discuss { body: last_words.into(), stance: None };
        let revision = serde_json::from_value(read["state_revision"].clone()).unwrap();
        self.world
            .write(&worker.agent.token, post, Fence { revision, ..Fence::default() })
            .unwrap();
        worker.state = State::Gone;
        worker.since = now;
        self.stuck_at = Some(now);
    }
}

impl Worker {
    fn join(place: usize, world: &mut World) -> Self {
        let state = State::Ended { until: world.rng.i64(0..10 * MINUTE) };
        Self { agent: Agent::join(place, world), state, since: 0 }
    }

    fn seat(&self) -> LocalSeat {
        let state = match self.state {
            State::Ended { .. } => ProgramState::Idle,
            State::Working { .. } => ProgramState::Running,
            State::Gone => ProgramState::Exited,
        };
        let program = Some(Program {
            state,
            pauses_next: false,
            since: at(self.since),
            exit: None,
            last_lines: Vec::new(),
        });
        LocalSeat { id: self.agent.id.clone(), program, calls: None, listening: None }
    }
}
