//! Which program plays an agent, and the command line for one run of it.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, bail, ensure};
use serde_json::json;

use crate::{
    child,
    config::AgentSettings,
    protocol::{Address, DisplayName, Sha256},
    store::{self, Conversation},
};

pub const ROOM_VARIABLE: &str = "ROOMWATCH_ROOM";
pub const AGENT_VARIABLE: &str = "ROOMWATCH_AGENT";
const RUNS_PER_HOUR: u32 = 30;

/// Codex gives a server only the variables that are named. These find its files and its host.
const SERVER_VARIABLES: [&str; 17] = [
    ROOM_VARIABLE,
    AGENT_VARIABLE,
    "HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
    "APPDATA",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "HTTPS_PROXY",
    "HTTP_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "https_proxy",
    "http_proxy",
    "all_proxy",
    "no_proxy",
];

/// A program that roomwatch knows how to give a seat to, and how to resume.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Assistant {
    /// Claude Code
    Claude,
    /// Codex
    Codex,
}

/// What the command line says of every agent's program.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    /// For the agents to which config.toml gives no program.
    pub assistant: Option<Assistant>,
    /// In place of any program and arguments in config.toml.
    pub command: Vec<String>,
    pub runs_per_hour: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Recipe {
    pub assistant: Option<Assistant>,
    pub program: PathBuf,
    arguments: Vec<String>,
    folder: PathBuf,
    pub instructions: Option<String>,
    pub runs_per_hour: u32,
    /// Changes when the user sets the program up in another way.
    pub setup: Sha256,
    roomwatch: String,
}

impl Assistant {
    fn program(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
        }
    }

    fn of_program(program: &str) -> Option<Self> {
        let name = Path::new(program).file_name()?;
        [Self::Claude, Self::Codex].into_iter().find(|it| name == it.program())
    }
}

impl Recipe {
    /// Fails if the program or its folder is missing, so that no seat is taken for nothing.
    pub fn new(name: &DisplayName, all: &[AgentSettings], choice: &Choice) -> anyhow::Result<Self> {
        let settings = all.iter().find(|it| name.is(&it.name)).cloned().unwrap_or_default();
        let (assistant, program, arguments) =
            match (choice.command.split_first(), &settings.program, choice.assistant) {
                (Some((program, arguments)), ..) => (None, program.as_str(), arguments.to_vec()),
                (None, Some(program), _) => {
                    (Assistant::of_program(program), program.as_str(), settings.arguments)
                }
                (None, None, Some(with)) => (Some(with), with.program(), settings.arguments),
                (None, None, None) => bail!(
                    "{name} has no program: add `--with claude`, `--with codex` or `-- COMMAND`, \
                     or set `program` under [agents.{name}] in config.toml"
                ),
            };
        let folder = match &settings.folder {
            Some(folder) => store::in_home(folder),
            None => env::current_dir().context("cannot find the current folder")?,
        };
        ensure!(folder.is_dir(), "there is no folder {} for {name} to work in", folder.display());
        let setup = json!([program, arguments, settings.folder, settings.instructions]);
        let roomwatch = env::current_exe().context("cannot find roomwatch's own program")?;
        Ok(Self {
            assistant,
            program: find_program(program)?,
            arguments,
            folder,
            instructions: settings.instructions,
            runs_per_hour: choice.runs_per_hour.or(settings.runs_per_hour).unwrap_or(RUNS_PER_HOUR),
            setup: Sha256::of(setup.to_string()),
            roomwatch: roomwatch.to_string_lossy().into_owned(),
        })
    }

    /// Nothing that was said in the room is in it. The prompt goes on stdin.
    pub fn command(
        &self,
        room: &Address,
        name: &DisplayName,
        earlier: Option<&Conversation>,
    ) -> Command {
        let seat = [(ROOM_VARIABLE, room.to_string()), (AGENT_VARIABLE, name.to_string())];
        let mut command = child::command(&self.program);
        command.current_dir(&self.folder).envs(seat.clone());
        match self.assistant {
            None => _ = command.args(&self.arguments),
            Some(Assistant::Claude) => self.for_claude(&mut command, earlier),
            Some(Assistant::Codex) => self.for_codex(&mut command, &seat, earlier),
        }
        command
    }

    fn for_claude(&self, command: &mut Command, earlier: Option<&Conversation>) {
        let server = json!({ "command": self.roomwatch, "args": ["mcp"], "alwaysLoad": true });
        command.args(["--print", "--output-format", "stream-json", "--verbose"]);
        command.args(["--mcp-config", &json!({ "mcpServers": { "room": server } }).to_string()]);
        command.args(["--allowedTools", "mcp__room"]);
        if let Some(Conversation::Claude(id)) = earlier {
            command.args(["--resume", id]);
        }
        command.args(&self.arguments);
    }

    fn for_codex(
        &self,
        command: &mut Command,
        seat: &[(&str, String)],
        earlier: Option<&Conversation>,
    ) {
        let mut server = toml::Table::new();
        server.insert("command".into(), self.roomwatch.as_str().into());
        server.insert("args".into(), vec!["mcp"].into());
        server.insert("env_vars".into(), SERVER_VARIABLES.to_vec().into());
        server.insert("default_tools_approval_mode".into(), "approve".into());
        command.args(["exec", "--json"]);
        command.args(["-c", &format!("mcp_servers.room={}", toml::Value::Table(server))]);
        // Its shell is the agent's too, even if the user has it inherit no variables.
        for (variable, value) in seat {
            let value = toml::Value::from(value.as_str());
            command.args(["-c", &format!("shell_environment_policy.set.{variable}={value}")]);
        }
        // Codex refuses to start where git could not undo its edits. There it may only read.
        if !self.folder.ancestors().any(|folder| folder.join(".git").exists()) {
            command.args(["-c", "sandbox_mode=\"read-only\""]);
            let skip = "--skip-git-repo-check";
            command.args(Some(skip).filter(|_| !self.arguments.iter().any(|it| it == skip)));
        }
        command.args(&self.arguments);
        if let Some(Conversation::Codex(id)) = earlier {
            command.args(["resume", id]);
        }
        command.arg("-");
    }
}

/// The whole path, since the program is started in a folder of its own.
fn find_program(program: &str) -> anyhow::Result<PathBuf> {
    let path = store::in_home(Path::new(program));
    if path.components().count() > 1 {
        ensure!(is_program(&path), "{program} is not a program that can be run");
        return Ok(std::path::absolute(path)?);
    }
    let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd", ""] } else { &[""] };
    for folder in env::split_paths(&env::var_os("PATH").unwrap_or("/usr/bin:/bin".into())) {
        let mut paths = endings.iter().map(|ending| folder.join(format!("{program}{ending}")));
        if let Some(found) = paths.find(|path| is_program(path)) {
            return Ok(std::path::absolute(found)?);
        }
    }
    bail!("there is no program `{program}` on the PATH: install it, or give its whole path")
}

fn is_program(path: &Path) -> bool {
    #[cfg(unix)]
    if rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_err() {
        return false;
    }
    path.is_file()
}
