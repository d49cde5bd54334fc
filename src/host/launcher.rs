//! Starting the user's own host in the background when it is needed.
//!
//! A host is the user's own because it serves their data folder, never because it answers on a port.

use std::{
    io::{BufRead, BufReader, Read},
    net::{Ipv4Addr, TcpListener},
    ops::Range,
    path::PathBuf,
    process::Stdio,
    sync::OnceLock,
    time::SystemTime,
};

use anyhow::{Context, anyhow, bail, ensure};

use super::{
    database::Peek,
    files::{self, Lock},
    folder::{Folder, Occupant},
    stamp,
};
use crate::protocol::Origin;

/// Where the `grp` command line's `local` provider looks.
pub const USUAL_PORT: u16 = 3001;
pub const PORT_VARIABLE: &str = "ROOMWATCH_PORT";
/// Below those that systems lend to outgoing connections, so that it is still free next time.
const SPARE_PORTS: Range<u16> = 20_000..32_000;

pub struct Launcher {
    folder: Folder,
    /// Noted at the start, since Linux names another path once an upgrade has replaced the file.
    program: Option<PathBuf>,
    born: SystemTime,
    first_port: OnceLock<u16>,
}

/// Says that a `serve` of this user's, on other data, has the port of their default host.
pub struct StandIn {
    _lock: Lock,
}

/// What `ROOMWATCH_PORT` says. 0 stands for any free port.
pub fn port_from_env() -> anyhow::Result<Option<u16>> {
    let text = std::env::var(PORT_VARIABLE).unwrap_or_default();
    let port = Some(text.trim()).filter(|text| !text.is_empty()).map(str::parse).transpose();
    port.map_err(|_| anyhow!("{PORT_VARIABLE} must be a port number, or 0 for any free port"))
}

fn is_free(port: u16) -> bool {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok()
}

fn spare_port() -> u16 {
    let mut tries = std::iter::repeat_with(|| fastrand::u16(SPARE_PORTS)).take(100);
    tries.find(|port| is_free(*port)).unwrap_or(SPARE_PORTS.start)
}

fn origin_at(port: u16) -> anyhow::Result<Origin> {
    Ok(Origin::parse(&format!("http://127.0.0.1:{port}"))?)
}

/// The port, if this is an address that the local host can have.
fn local_port(origin: &Origin) -> Option<u16> {
    let is_local = ["127.0.0.1", "localhost"].contains(&origin.host()) && !origin.is_encrypted();
    origin.url(&[])?.port_or_known_default().filter(|_| is_local)
}

impl Launcher {
    pub fn new(folder: Folder) -> Self {
        let program = std::env::current_exe().ok();
        Self { folder, program, born: SystemTime::now(), first_port: OnceLock::new() }
    }

    /// Where the host is, or would be if it were started now.
    pub fn origin(&self) -> anyhow::Result<Origin> {
        origin_at(self.port()?)
    }

    /// Has the host running, for a new room.
    pub fn start(&self) -> anyhow::Result<Origin> {
        let control = self.folder.control()?;
        match control.occupant() {
            Occupant::Host(host) if host.background && host.is_outdated() => {
                control.stop_for_now()?;
            }
            Occupant::Host(host) => return origin_at(host.port),
            Occupant::Unrecorded => return self.origin(),
            Occupant::Nobody => {}
        }
        let port = self.port()?;
        if self.has_stand_in(port) {
            return origin_at(port);
        }
        let chosen = port_from_env()?;
        match self.launch(port) {
            Err(_) if !is_free(port) => match (chosen, self.kept_port()) {
                (None | Some(0), None) => self.launch(spare_port()),
                (Some(chosen), Some(_)) if chosen != port && chosen != 0 => self.launch(chosen),
                _ => Err(taken(port)),
            },
            launched => launched,
        }
    }

    /// Has the host running if one of these rooms at `origin` is its own. Fails if another program
    /// has the port, which must not be sent those rooms' credentials.
    pub fn prepare_for(&self, origin: &Origin, rooms: &[String]) -> anyhow::Result<()> {
        let Some(port) = local_port(origin).filter(|_| self.folder.has_data()) else {
            return Ok(());
        };
        let control = self.folder.control()?;
        match control.occupant() {
            Occupant::Host(host) if host.port == port && host.background && host.is_outdated() => {
                control.stop_for_now()?;
            }
            Occupant::Nobody if self.holds(port, rooms) => {
                ensure!(
                    self.folder.stopped_at().is_none_or(|stopped| stopped < self.born),
                    "the local host was stopped; `roomwatch inbox` or `roomwatch serve` starts it"
                );
            }
            _ => return Ok(()),
        }
        ensure!(is_free(port), taken(port));
        self.launch(port).map(drop)
    }

    /// What to tell the user of a host that is older than this program, and that they started
    /// themselves. It may have flags and a terminal of its own, so it is not replaced unasked.
    pub fn warning(&self) -> Option<&'static str> {
        let control = self.folder.has_data().then(|| self.folder.try_control().ok()?)??;
        let is_outdated = match control.occupant() {
            Occupant::Nobody => false,
            Occupant::Host(host) => !host.background && host.is_outdated(),
            Occupant::Unrecorded => true,
        };
        is_outdated.then_some(
            "An older roomwatch is still running the local host. Run `roomwatch serve --stop`, \
             and this one takes over.",
        )
    }

    /// New rooms go to the host that holds this, if the default one is not running.
    pub fn stand_in(&self, port: u16) -> Option<StandIn> {
        files::create_folder(self.folder.path()).ok()?;
        Some(StandIn { _lock: Lock::take(&self.stand_in_lock(port)).ok()? })
    }

    fn stand_in_lock(&self, port: u16) -> PathBuf {
        self.folder.path().join(format!("port-{port}.lock"))
    }

    fn has_stand_in(&self, port: u16) -> bool {
        Lock::is_held(&self.stand_in_lock(port))
    }

    /// The port that seats have in their addresses, if there is a room.
    fn kept_port(&self) -> Option<u16> {
        let data = Peek::at(self.folder.path())?;
        data.has_rooms().then(|| data.port().unwrap_or(USUAL_PORT))
    }

    fn holds(&self, port: u16, rooms: &[String]) -> bool {
        // Then the file cannot be read, and starting the host says why.
        if stamp::has_foreign_log(self.folder.path()) {
            return self.folder.record().map_or(USUAL_PORT, |last| last.port) == port;
        }
        Peek::at(self.folder.path()).is_some_and(|data| {
            data.port().unwrap_or(USUAL_PORT) == port && rooms.iter().any(|it| data.has_room(it))
        })
    }

    fn port(&self) -> anyhow::Result<u16> {
        let served = self.folder.is_served().then(|| Peek::at(self.folder.path())?.port());
        if let Some(port) = served.flatten().or_else(|| self.kept_port()) {
            return Ok(port);
        }
        let chosen = port_from_env()?;
        Ok(*self.first_port.get_or_init(|| match chosen {
            Some(port) if port != 0 => port,
            None if is_free(USUAL_PORT) || self.has_stand_in(USUAL_PORT) => USUAL_PORT,
            _ => spare_port(),
        }))
    }

    /// Returns once the new process listens. The caller has the folder's control.
    fn launch(&self, port: u16) -> anyhow::Result<Origin> {
        let program = self.program.as_ref().context("cannot find roomwatch's own program")?;
        let mut command = crate::child::command(program);
        command.args(["serve", "--background", "--port", &port.to_string(), "--data"]);
        command.arg(self.folder.path());
        // The host is the user's, even if it is an agent that first needs it.
        command.env_remove("ROOMWATCH_AGENT");
        // It must hold neither the caller's folder nor a pipe whose end somebody waits for.
        command.current_dir(self.folder.path());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(windows)]
        {
            const DETACHED_PROCESS: u32 = 0x8;
            std::os::windows::process::CommandExt::creation_flags(&mut command, DETACHED_PROCESS);
        }
        let mut child = command.spawn().context("cannot start the local host")?;
        let mut address = String::new();
        if let Some(out) = child.stdout.take() {
            BufReader::new(out).read_line(&mut address)?;
        }
        let mut complaint = String::new();
        if let Some(mut errors) = child.stderr.take().filter(|_| address.is_empty()) {
            errors.read_to_string(&mut complaint)?;
        }
        std::thread::spawn(move || child.wait());
        if address.is_empty() {
            let why = complaint.trim().trim_start_matches("roomwatch: ");
            bail!("the local host did not start: {why}");
        }
        Ok(Origin::parse(address.trim())?)
    }
}

fn taken(port: u16) -> anyhow::Error {
    anyhow!(
        "your local host cannot start, because another program has its port, {port}. Stop that \
         program. For a new room you can instead name a free port in {PORT_VARIABLE}, but earlier \
         rooms open only on the port where they were made"
    )
}
