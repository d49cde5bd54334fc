//! Runs the user's command for each new need: once, however many windows and runs there are.

use std::{
    collections::HashMap,
    io::{self, Read, Seek, Write},
    process::Stdio,
    sync::{Arc, OnceLock},
    time::Duration,
};

use jiff::Timestamp;
use tokio::{
    process::Command,
    sync::{Semaphore, mpsc, oneshot},
    task::{JoinSet, spawn_blocking},
};

use crate::{
    child,
    inbox::{Need, NeedId, Told},
    protocol::Address,
    room::Room,
    store::{self, Store},
    text,
};

const PATIENCE: Duration = Duration::from_secs(10);
const AT_ONCE: usize = 64;
/// How much of what a failing command said is reported.
const COMPLAINT_BYTES: u64 = 300;
const ABOUT_CHARACTERS: usize = 60;
/// The pauses before a command that failed is tried again. The last goes on for as long as the need does.
const RETRY_SECONDS: [u64; 6] = [2, 10, 60, 300, 900, 3600];

pub struct Notifier {
    command: Arc<[String]>,
    store: Store,
    rooms: HashMap<Address, Offered>,
    places: Arc<Semaphore>,
    running: JoinSet<()>,
    complain: mpsc::UnboundedSender<String>,
    complaints: mpsc::UnboundedReceiver<String>,
}

/// What this process has dealt with in one room.
#[derive(Default)]
struct Offered {
    /// When each need had then arisen.
    arose: HashMap<NeedId, Option<Timestamp>>,
    /// What had been told before, so that a start with many old needs reads the disk once.
    told_before: Arc<OnceLock<Told>>,
    /// Dropping one ends the tries for its need.
    wanted: HashMap<NeedId, oneshot::Sender<()>>,
}

/// The word of one need, on its way.
struct Delivery {
    command: Arc<[String]>,
    store: Store,
    address: Address,
    id: NeedId,
    arose: Option<Timestamp>,
    offered_at: Timestamp,
    json: String,
    about: String,
    told_before: Arc<OnceLock<Told>>,
    places: Arc<Semaphore>,
    complain: mpsc::UnboundedSender<String>,
}

impl Notifier {
    /// With no `command` it runs nothing, and notes nothing as told.
    pub fn new(command: &[String], store: Store) -> Self {
        let (complain, complaints) = mpsc::unbounded_channel();
        Self {
            command: command.into(),
            store,
            rooms: HashMap::new(),
            places: Arc::new(Semaphore::new(AT_ONCE)),
            running: JoinSet::new(),
            complain,
            complaints,
        }
    }

    /// Returns at once, with whether the need is new to this process.
    pub fn offer(&mut self, room: &Room, need: &Need, now: Timestamp) -> bool {
        let offered = self.rooms.entry(room.address.clone()).or_default();
        if offered.arose.get(&need.id).is_some_and(|before| *before >= need.arose) {
            return false;
        }
        offered.arose.insert(need.id.clone(), need.arose);
        if self.command.is_empty() {
            return true;
        }
        let about = format!("{}: {}", room.name(), need.what);
        let delivery = Delivery {
            command: self.command.clone(),
            store: self.store.clone(),
            address: room.address.clone(),
            id: need.id.clone(),
            arose: need.arose,
            offered_at: now,
            json: need.to_json(room).to_string() + "\n",
            about: about.chars().take(ABOUT_CHARACTERS).collect(),
            told_before: offered.told_before.clone(),
            places: self.places.clone(),
            complain: self.complain.clone(),
        };
        let (wanted, withdrawn) = oneshot::channel();
        offered.wanted.insert(need.id.clone(), wanted);
        while self.running.try_join_next().is_some() {}
        self.running.spawn(delivery.keep_trying(withdrawn));
        true
    }

    /// Gives up on the needs of this room that are no longer open.
    pub fn withdraw(&mut self, address: &Address, is_open: impl Fn(&NeedId) -> bool) {
        let Some(Offered { arose, wanted, .. }) = self.rooms.get_mut(address) else { return };
        for (id, untold) in wanted.extract_if(|id, wanted| wanted.is_closed() || !is_open(id)) {
            // Should it come back, it has yet to be told.
            if !untold.is_closed() {
                arose.remove(&id);
            }
        }
    }

    /// The next thing to go wrong.
    pub async fn trouble(&mut self) -> String {
        self.complaints.recv().await.unwrap_or_default()
    }

    /// Gives the commands under way a moment to end. One that takes longer is left running.
    pub async fn finish(self, patience: Duration) {
        drop(self.rooms);
        tokio::time::timeout(patience, self.running.join_all()).await.ok();
    }
}

impl Delivery {
    async fn keep_trying(self, mut withdrawn: oneshot::Receiver<()>) {
        let delivery = Arc::new(self);
        for tries in 0.. {
            let Err(fault) = delivery.try_once().await else { return };
            if tries == 0 {
                let Self { about, command, .. } = &*delivery;
                let program = &command[0];
                delivery.report(format!(
                    "word of \"{about}\" may not have gone: the command `{program}` {fault} (it will be tried again)"
                ));
            }
            let pause = Duration::from_secs(RETRY_SECONDS[tries.min(RETRY_SECONDS.len() - 1)]);
            if tokio::time::timeout(pause, &mut withdrawn).await.is_ok() {
                return;
            }
        }
    }

    /// A try that fails gives up its claim, so that another window or the next run may make one.
    async fn try_once(self: &Arc<Self>) -> Result<(), String> {
        let _place = self.places.acquire().await;
        let delivery = self.clone();
        match spawn_blocking(move || delivery.claim()).await {
            Ok(Ok(false)) => return Ok(()),
            // Word twice is better than none, so a ledger that cannot be kept stops nothing.
            Ok(Err(error)) => self.report(format!("a need may be told again: {error:#}")),
            _ => {}
        }
        let result = run(&self.command, &self.json).await;
        if result.is_err() {
            let delivery = self.clone();
            spawn_blocking(move || delivery.release()).await.ok();
        }
        result
    }

    fn claim(&self) -> anyhow::Result<bool> {
        let read =
            || self.store.change_told(&self.address, |told| told.clone()).unwrap_or_default();
        if self.told_before.get_or_init(read).has(&self.id, self.arose) {
            return Ok(false);
        }
        let claim = |told: &mut Told| told.claim(&self.id, self.arose, self.offered_at);
        self.store.change_told(&self.address, claim)
    }

    fn release(&self) {
        self.store.change_told(&self.address, |told| told.release(&self.id)).ok();
    }

    fn report(&self, trouble: String) {
        self.complain.send(trouble).ok();
    }
}

/// Files, not pipes: a command that reads nothing, or that leaves a child behind, blocks nothing.
async fn run(words: &[String], json: &str) -> Result<(), String> {
    let start = || {
        let mut input = tempfile::tempfile()?;
        let complaints = tempfile::tempfile()?;
        input.write_all(json.as_bytes())?;
        input.rewind()?;
        let mut command = Command::from(child::command(store::in_home(words[0].as_ref())));
        command
            .args(&words[1..])
            .stdin(input)
            .stdout(Stdio::null())
            .stderr(complaints.try_clone()?);
        #[cfg(unix)]
        command.process_group(0);
        io::Result::Ok((command.spawn()?, complaints))
    };
    let (mut child, mut complaints) =
        start().map_err(|error| format!("could not be started: {error}"))?;
    let how = match tokio::time::timeout(PATIENCE, child.wait()).await {
        Ok(Ok(status)) if status.success() => return Ok(()),
        Ok(Ok(status)) => format!("failed ({status})"),
        Ok(Err(error)) => format!("was lost: {error}"),
        Err(_) => {
            stop(&mut child).await;
            format!("was stopped after {}s without ending", PATIENCE.as_secs())
        }
    };
    let mut said = Vec::new();
    complaints
        .rewind()
        .and_then(|()| (&complaints).take(COMPLAINT_BYTES).read_to_end(&mut said))
        .ok();
    let said = String::from_utf8_lossy(&said).split_whitespace().collect::<Vec<_>>().join(" ");
    Err(if said.is_empty() { how } else { format!("{how}: {}", text::visible(&said)) })
}

/// With whatever it has started.
async fn stop(child: &mut tokio::process::Child) {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        let group = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
        if let Some(group) = group {
            kill_process_group(group, Signal::KILL).ok();
        }
    }
    child.kill().await.ok();
}
