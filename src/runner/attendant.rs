//! The task that looks after one agent: it does what the [`Schedule`] says, and keeps the files.

use std::{fs::File, sync::Arc, time::Duration};

use jiff::Timestamp;
use tokio::{
    sync::watch,
    time::{Instant, Interval, MissedTickBehavior, timeout},
};

use super::{
    Member, Shared,
    capture::Output,
    demand::{demand, read_through},
    process::Group,
    prompt::prompt,
    schedule::{Demand, Next, RunEnd, Schedule},
    upkeep,
};
use crate::{
    room::{Logged, Program, Room},
    store::{Cause, Hold, ItemId, OrderFile, ProgramFiles, ProgramRecord},
};

/// How often it looks for orders and for leases to renew.
const TICK: Duration = Duration::from_millis(250);
const BETWEEN_RENEWALS: Duration = Duration::from_secs(10);
/// A process that has left the group may hold the output open for ever.
const LAST_OUTPUT: Duration = Duration::from_millis(500);
/// How long a run's end waits for a host that does not answer.
const PATIENCE: Duration = Duration::from_secs(5);
/// What a shell reports of a program that could not be started.
const NOT_STARTED: i32 = 127;

pub struct Attendant {
    member: Member,
    shared: Arc<Shared>,
    files: ProgramFiles,
    output: Output,
    schedule: Schedule,
    saved: Option<ProgramRecord>,
    rooms: watch::Receiver<Arc<Room>>,
    ticks: Interval,
    /// Orders that are removed once they have had their whole effect, for their senders to see.
    obeyed: Vec<OrderFile>,
    next_renewal: Instant,
}

/// Runs the agent until the team is stopped, or its room is over.
pub async fn attend(member: Member, shared: Arc<Shared>) -> anyhow::Result<()> {
    let files = member.agent.program();
    let taken = tokio::select! {
        lock = become_runner(&member, &shared) => lock?,
        () = shared.stopping() => return Ok(()),
    };
    // They were meant for a runner that has gone.
    for (order, _) in files.orders() {
        order.remove();
    }
    let saved = files.record()?;
    let setup = member.recipe.setup.clone();
    let limit = member.recipe.runs_per_hour;
    // One beat for the whole team, so that an idle runner seldom wakes.
    let mut ticks = tokio::time::interval_at(shared.began, TICK);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
    let mut attendant = Attendant {
        output: Output::new(files.open_output()?),
        schedule: Schedule::resume(saved, setup, limit, Timestamp::now()),
        saved: None,
        rooms: shared.follower.room.clone(),
        obeyed: Vec::new(),
        next_renewal: Instant::now(),
        member,
        shared,
        files,
        ticks,
    };
    let served = attendant.serve().await;
    drop(taken);
    served
}

/// Waits for any other runner to end, and then for what it left running.
async fn become_runner(member: &Member, shared: &Shared) -> anyhow::Result<File> {
    let files = member.agent.program();
    if files.has_runner() {
        shared.warn(member, "has another runner. This one takes over when that ends");
    }
    let lock = loop {
        if !files.has_runner()
            && let Some(lock) = files.lock_runner()?
        {
            break lock;
        }
        tokio::time::sleep(TICK).await;
    };
    while files.is_running() {
        tokio::time::sleep(TICK).await;
    }
    Ok(lock)
}

impl Attendant {
    async fn serve(&mut self) -> anyhow::Result<()> {
        while !self.shared.is_stopping() && self.files.exists() {
            let room = self.rooms.borrow_and_update().clone();
            if room.concluded {
                self.tell("is not needed any more: the room is closed");
                break;
            }
            let demand = self.demand(&room);
            let next = match room.is_confirmed() {
                true => self.schedule.next(&demand, Timestamp::now()),
                false => Next::Rest,
            };
            if let Next::Start(cause) = next
                && let Some(lock) = self.files.lock_run()?
            {
                self.run(cause, &demand, lock).await;
            } else {
                self.save().await;
                self.rest(next != Next::Rest).await;
            }
        }
        Ok(())
    }

    fn demand(&self, room: &Room) -> Demand {
        let heard = self.schedule.record.messages_heard;
        demand(room, &self.member.id, &self.shared.people, heard)
    }

    /// Returns when there may be something to do.
    async fn rest(&mut self, is_run_due: bool) {
        loop {
            tokio::select! {
                Ok(()) = self.rooms.changed() => return,
                () = self.shared.stopping() => return,
                _ = self.ticks.tick() => {}
            }
            self.take_orders();
            if is_run_due || !self.obeyed.is_empty() || !self.files.exists() {
                return;
            }
        }
    }

    /// Returns whether a run that is under way has to be ended.
    fn take_orders(&mut self) -> bool {
        let mut ends_the_run = false;
        for (file, order) in self.files.orders() {
            if let Some(order) = order {
                ends_the_run |= self.schedule.obey(order, Timestamp::now());
            }
            self.obeyed.push(file);
        }
        ends_the_run
    }

    async fn run(&mut self, cause: Cause, demand: &Demand, lock: File) {
        self.schedule.started(demand, Timestamp::now());
        self.tell(&format!("started {}", cause.clause()));
        let end = self.run_program(cause, lock).await;
        self.schedule.ended(end, Timestamp::now());
        self.tell(&match end {
            RunEnd::Exited(0) => "ended its turn".to_owned(),
            RunEnd::Exited(status) => format!("exited with status {status}"),
            RunEnd::CutShort => "was ended".to_owned(),
        });
        timeout(PATIENCE, self.clear_up(end)).await.ok();
        self.save().await;
    }

    async fn run_program(&mut self, cause: Cause, lock: File) -> RunEnd {
        let Member { agent, recipe, .. } = &self.member;
        let earlier = self.schedule.record.conversation.as_ref();
        let command = recipe.command(&agent.seat.address, &agent.name, earlier);
        let (mut group, pipe) =
            match Group::start(command, &prompt(&agent.name, cause, recipe), lock) {
                Ok(started) => started,
                Err(error) => {
                    self.tell(&format!("cannot run {}: {error}", recipe.program.display()));
                    return RunEnd::Exited(NOT_STARTED);
                }
            };
        let mut named = self.output.capture(pipe, recipe.assistant, self.shared.store.clone());
        let mut has_named = false;
        let end = loop {
            self.save().await;
            tokio::select! {
                status = group.exit_status() => break RunEnd::Exited(status),
                () = self.shared.stopping() => break RunEnd::CutShort,
                Some(conversation) = named.recv() => {
                    self.schedule.record.conversation = Some(conversation);
                    has_named = true;
                }
                _ = self.ticks.tick() => {
                    if self.take_orders() || !self.files.exists() {
                        break RunEnd::CutShort;
                    }
                    self.renew_leases();
                }
            }
        };
        group.end().await;
        while let Ok(Some(conversation)) = timeout(LAST_OUTPUT, named.recv()).await {
            self.schedule.record.conversation = Some(conversation);
            has_named = true;
        }
        // A conversation that the program no longer has would make every later run fail too.
        if !has_named && !matches!(end, RunEnd::Exited(0) | RunEnd::CutShort) {
            self.schedule.record.conversation = None;
        }
        end
    }

    fn renew_leases(&mut self) {
        if Instant::now() < self.next_renewal {
            return;
        }
        let now = self.member.client.remote.now();
        for write in upkeep::renewals(&self.shared.follower.current(), &self.member.id, now) {
            self.next_renewal = Instant::now() + BETWEEN_RENEWALS;
            let member = self.member.clone();
            let shared = self.shared.clone();
            tokio::spawn(async move {
                if let Err(failure) = upkeep::send(&member.client, &write).await {
                    shared.warn(&member, &format!("could not have its lease renewed: {failure}"));
                }
            });
        }
    }

    /// Gives up the agent's turn, and counts what it left undone, by the room as it is now.
    async fn clear_up(&mut self, end: RunEnd) {
        let follower = &self.shared.follower;
        if end == RunEnd::CutShort && follower.current().turn.is_none() {
            return;
        }
        follower.read_again().await;
        let room = follower.current();
        if upkeep::may_be_in_line(&room, Some(&self.member.id)) {
            if let Err(failure) = upkeep::give_up_turn(&room, &self.member.client).await {
                self.tell(&format!("could not give up its turn to speak: {failure}"));
            }
            follower.read_again().await;
        }
        if end == RunEnd::Exited(0)
            && let Ok(room) = follower.until(|room| room.link.settled).await
        {
            self.pass_over_what_it_has_read(&room).await;
            let demand = self.demand(&room);
            self.schedule.judge(&demand);
        }
    }

    /// A message that came during a run calls for no other, if the run read it with its tools.
    async fn pass_over_what_it_has_read(&mut self, room: &Room) {
        let heard = self.schedule.record.messages_heard;
        if room.history.message_count() <= heard {
            return;
        }
        let agent = self.member.agent.clone();
        if let Ok(Ok(given)) = tokio::task::spawn_blocking(move || agent.given()).await {
            let was_given = |message: &Logged| given.has(ItemId::of_entry(message));
            self.schedule.record.messages_heard =
                read_through(room, &self.member.id, heard, was_given);
        }
    }

    /// Writes the record if it has changed, and tells of a hold that is new.
    async fn save(&mut self) {
        let record = &self.schedule.record;
        if self.saved.as_ref() != Some(record) && self.files.exists() {
            if self.saved.as_ref().and_then(|saved| saved.hold) != record.hold {
                self.tell_hold(record.hold);
            }
            self.saved = Some(record.clone());
            let files = self.files.clone();
            let record = record.clone();
            if let Ok(Err(error)) = tokio::task::spawn_blocking(move || files.save(&record)).await {
                self.shared.warn(&self.member, &format!("may show a wrong state: {error:#}"));
            }
        }
        for order in self.obeyed.drain(..) {
            order.remove();
        }
    }

    fn tell_hold(&self, hold: Option<Hold>) {
        let state = match hold {
            None => return,
            Some(Hold::Stopped) => "is stopped".to_owned(),
            Some(hold) => match hold.reason() {
                Some(reason) => format!("is paused: {reason}"),
                None => "is paused".to_owned(),
            },
        };
        let Member { agent, .. } = &self.member;
        let words = ["roomwatch", "agents", agent.seat.room_name(), agent.name.as_str()];
        let command = shlex::try_join(words).unwrap_or_default();
        self.shared.log(&self.member, &format!("{state}. `{command} --restart` starts it again"));
    }

    /// In the log, and among the program's own lines.
    fn tell(&self, what: &str) {
        self.shared.log(&self.member, what);
        let time = self.shared.zone.to_datetime(Timestamp::now()).strftime("%T");
        self.output.add(&format!("{}{time} {what}", Program::RUNNERS_MARK));
    }
}
