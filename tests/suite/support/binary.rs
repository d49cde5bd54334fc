//! The real binary, with no terminal and with folders of its own.

use std::{
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver},
};

use rustix::process::{Pid, Signal, kill_process};

use super::{eventually, site::Caller};

/// With no other variable set, the XDG folders are all below `home`.
pub fn roomwatch(home: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_roomwatch"));
    command.env_clear().env("HOME", home).current_dir(home);
    command
}

/// See [`Home::run`].
pub async fn run(seat: &Caller, args: &[&str]) -> Ran {
    Home::new().run(seat, args).await
}

pub struct Home(tempfile::TempDir);

impl Home {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The seat's room goes after the first of `args`, and its token into `GRP_TOKEN`.
    pub fn command(&self, seat: &Caller, args: &[&str]) -> Command {
        let mut command = roomwatch(self.0.path());
        command.arg(args[0]).arg(seat.url()).args(&args[1..]).env("GRP_TOKEN", &seat.token);
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub async fn run(&self, seat: &Caller, args: &[&str]) -> Ran {
        Ran::of(self.command(seat, args)).await
    }

    /// For a command that goes on. Returns once it has said that it has begun.
    pub async fn start(&self, seat: &Caller, args: &[&str]) -> Started {
        let mut child = self.command(seat, args).spawn().unwrap();
        let out = lines(child.stdout.take().unwrap());
        let notes = lines(child.stderr.take().unwrap());
        let started = Started { child, out };
        let note = eventually(|| notes.try_recv().ok()).await;
        assert!(note.contains("Ctrl-C"), "{note}");
        started
    }
}

/// Read on a thread, since the host under test runs on this one.
fn lines(pipe: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, lines) = mpsc::channel();
    std::thread::spawn(move || {
        BufReader::new(pipe).lines().for_each(|line| _ = sender.send(line.unwrap()));
    });
    lines
}

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub async fn of(mut command: Command) -> Self {
        let output = tokio::task::spawn_blocking(move || command.output()).await.unwrap().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Self { status: output.status.code().unwrap(), out, err }
    }

    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, 0, "{self:?}");
        self.out
    }

    /// What it said on stderr, having printed no result.
    #[track_caller]
    pub fn failed(self, status: i32) -> String {
        assert_eq!((self.status, self.out.as_str()), (status, ""), "{self:?}");
        self.err
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        self.out.parse().unwrap_or_else(|_| panic!("{self:?}"))
    }
}

pub struct Started {
    child: Child,
    out: Receiver<String>,
}

impl Started {
    pub async fn line(&mut self) -> String {
        eventually(|| self.out.try_recv().ok()).await
    }

    /// Like Ctrl-C.
    pub async fn stop(self) -> i32 {
        kill_process(Pid::from_child(&self.child), Signal::INT).unwrap();
        self.end().await
    }

    /// Its exit status.
    pub async fn end(mut self) -> i32 {
        eventually(|| self.child.try_wait().unwrap()).await.code().unwrap()
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        _ = (self.child.kill(), self.child.wait());
    }
}
