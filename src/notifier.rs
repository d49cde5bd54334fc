//! Runs the user's command for each new need: once, however many windows and runs there are.

use std::{
    collections::HashMap,
    io::{self, Read, Seek, Write},
    process::Stdio,
    sync::Arc,
    time::Duration,
};

use jiff::Timestamp;
use tokio::{process::Command, sync::Semaphore, task::JoinSet};

use crate::{
    child,
    inbox::{Need, NeedId},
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

pub struct Notifier {
    command: Arc<[String]>,
    store: Store,
    /// What this process has dealt with, so that the disk is asked about each need once.
    offered: HashMap<(Address, NeedId), Option<Timestamp>>,
    places: Arc<Semaphore>,
    running: JoinSet<Result<(), String>>,
}

enum Fault {
    /// Nobody was told, so the next run may tell them.
    NotStarted(io::Error),
    Failed(String),
}

impl Notifier {
    /// With no `command` it runs nothing, and notes nothing as told.
    pub fn new(command: &[String], store: Store) -> Self {
        Self {
            command: command.into(),
            store,
            offered: HashMap::new(),
            places: Arc::new(Semaphore::new(AT_ONCE)),
            running: JoinSet::new(),
        }
    }

    /// Returns at once, with whether the need is new to this process.
    pub fn offer(&mut self, room: &Room, need: &Need, now: Timestamp) -> bool {
        let (address, id, arose) = (room.address.clone(), need.id.clone(), need.arose);
        let key = (address.clone(), id.clone());
        if self.offered.get(&key).is_some_and(|before| *before >= arose) {
            return false;
        }
        self.offered.insert(key, arose);
        if self.command.is_empty() {
            return true;
        }
        let json = need.to_json(room).to_string() + "\n";
        let (command, store) = (self.command.clone(), self.store.clone());
        let (places, about) = (self.places.clone(), format!("{}: {}", room.name(), need.what));
        self.running.spawn(async move {
            let _place = places.acquire().await;
            let note = |claim: bool| {
                let (store, address, id) = (store.clone(), address.clone(), id.clone());
                tokio::task::spawn_blocking(move || {
                    store.change_told(&address, |told| match claim {
                        true => told.claim(&id, arose, now),
                        false => told.release(&id),
                    })
                })
            };
            // Word twice is better than none, so a ledger that cannot be kept stops nothing.
            let unkept = match note(true).await {
                Ok(Ok(false)) => return Ok(()),
                Ok(Err(error)) => Err(format!("a need may be told again: {error:#}")),
                _ => Ok(()),
            };
            let fault = match run(&command, &json).await {
                Ok(()) => return unkept,
                Err(Fault::Failed(how)) => how,
                Err(Fault::NotStarted(error)) => {
                    note(false).await.ok();
                    format!("could not be started: {error}")
                }
            };
            let about: String = about.chars().take(ABOUT_CHARACTERS).collect();
            Err(format!(
                "word of \"{about}\" may not have gone: the command `{}` {fault}",
                command[0]
            ))
        });
        true
    }

    /// The next thing to go wrong.
    pub async fn trouble(&mut self) -> String {
        while let Some(ended) = self.running.join_next().await {
            if let Ok(Err(why)) = ended {
                return why;
            }
        }
        std::future::pending().await
    }

    /// Gives the commands under way a moment to end. One that takes longer is left running.
    pub async fn finish(self, patience: Duration) {
        tokio::time::timeout(patience, self.running.join_all()).await.ok();
    }
}

/// Files, not pipes: a command that reads nothing, or that leaves a child behind, blocks nothing.
async fn run(words: &[String], json: &str) -> Result<(), Fault> {
    let start = || {
        let (mut input, complaints) = (tempfile::tempfile()?, tempfile::tempfile()?);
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
    let (mut child, mut complaints) = start().map_err(Fault::NotStarted)?;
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
    Err(Fault::Failed(if said.is_empty() {
        how
    } else {
        format!("{how}: {}", text::visible(&said))
    }))
}

/// With whatever it has started.
async fn stop(child: &mut tokio::process::Child) {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        let group = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
        group.into_iter().for_each(|group| _ = kill_process_group(group, Signal::KILL));
    }
    child.kill().await.ok();
}
