//! A person at a terminal, with folders of their own.

use std::{
    fs,
    ops::{Deref, DerefMut},
    path::PathBuf,
    time::{Duration, Instant},
};

use portable_pty::CommandBuilder;
use rustix::process::{Pid, Signal, kill_process};

use crate::support::{
    binary::Home,
    pty::{Output, Pty},
    site::Caller,
};

pub const ROOMWATCH: &str = env!("CARGO_BIN_EXE_roomwatch");
pub const WIDE: (u16, u16) = (140, 40);
pub const SMALL: (u16, u16) = (80, 24);

pub const ENTER: &str = "\r";
/// As a terminal with unambiguous keys sends it: a bare ESC before another key reads as Alt.
pub const ESC: &str = "\x1b[27u";
pub const CTRL_C: &str = "\x03";
pub const CTRL_E: &str = "\x05";
pub const CTRL_Z: &str = "\x1a";
pub const LOOK_AWAY: &str = "\x1b[O";
pub const LOOK_BACK: &str = "\x1b[I";

pub struct User {
    home: Home,
    variables: Vec<(&'static str, String)>,
}

impl User {
    pub fn new() -> Self {
        let user = Self { home: Home::new(), variables: Vec::new() };
        let (home, path) = (user.path(""), std::env::var("PATH").unwrap());
        user.with("HOME", home.to_str().unwrap())
            .with("TMPDIR", home.to_str().unwrap())
            .with("PATH", &path)
            .with("TERM", "xterm-256color")
            .with("COLORTERM", "truecolor")
            .with("TZ", "UTC")
    }

    pub fn with(mut self, variable: &'static str, value: &str) -> Self {
        self.variables.push((variable, value.into()));
        self
    }

    pub fn configured(self, settings: &str) -> Self {
        self.save(".config/roomwatch/config.toml", settings);
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path(name)
    }

    pub fn save(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// Every file in the user's folders that holds `text`.
    pub fn files_with(&self, text: &str) -> Vec<PathBuf> {
        let (mut found, mut waiting) = (Vec::new(), vec![self.path("")]);
        while let Some(path) = waiting.pop() {
            match fs::read_dir(&path) {
                Ok(entries) => waiting.extend(entries.flatten().map(|entry| entry.path())),
                Err(_) if fs::read_to_string(&path).is_ok_and(|it| it.contains(text)) => {
                    found.push(path);
                }
                Err(_) => {}
            }
        }
        found
    }

    pub fn command(&self, program: &str, args: &[&str]) -> CommandBuilder {
        let mut command = CommandBuilder::new(program);
        command.args(args);
        command.cwd(self.path(""));
        command.env_clear();
        self.variables.iter().for_each(|(name, value)| command.env(name, value));
        command
    }

    pub fn run(&self, args: &[&str], size: (u16, u16)) -> Window {
        Window(Pty::spawn(self.command(ROOMWATCH, args), size))
    }

    /// Opens the seat's room, and waits until it has been read.
    #[track_caller]
    pub fn watch(&self, seat: &Caller, size: (u16, u16)) -> Window {
        let mut command = self.command(ROOMWATCH, &[&seat.url()]);
        command.env("GRP_TOKEN", &seat.token);
        let mut window = Window(Pty::spawn(command, size));
        window.sees("● live").sees_no("Reading the room");
        window
    }

    /// The demo's main scene, once all of it is on screen.
    #[track_caller]
    pub fn demo(&self, size: (u16, u16)) -> Window {
        let mut window = self.run(&["demo"], size);
        window.sees("You owe a review").sees("yours is the last");
        window
    }
}

pub struct Window(pub Pty);

impl Deref for Window {
    type Target = Pty;

    fn deref(&self) -> &Pty {
        &self.0
    }
}

impl DerefMut for Window {
    fn deref_mut(&mut self) -> &mut Pty {
        &mut self.0
    }
}

/// Whether a private mode, such as 1004 for focus reports, was last set and not reset.
pub fn is_set(output: &Output, mode: u16) -> bool {
    let last = |end: char| {
        let code = format!("\x1b[?{mode}{end}");
        output.bytes.windows(code.len()).rposition(|bytes| bytes == code.as_bytes())
    };
    last('h') > last('l')
}

fn is_between_frames(output: &Output) -> bool {
    !is_set(output, 2026)
}

impl Window {
    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.send(keys);
        self
    }

    pub fn paste(&mut self, text: &str) -> &mut Self {
        self.press(&format!("\x1b[200~{text}\x1b[201~"))
    }

    /// Waits for a whole frame of which `ready` holds, and returns it.
    #[track_caller]
    pub fn frame_where(&self, what: &str, ready: impl Fn(&str) -> bool) -> vt100::Screen {
        let frame = std::cell::OnceCell::new();
        self.until(what, |output| {
            let found = is_between_frames(output) && ready(&output.text());
            found.then(|| frame.get_or_init(|| output.parser.screen().clone())).is_some()
        });
        frame.into_inner().unwrap()
    }

    #[track_caller]
    pub fn sees(&mut self, text: &str) -> &mut Self {
        self.frame_where(&format!("{text:?}"), |screen| screen.contains(text));
        self
    }

    /// All of `parts` in one row, in that order.
    #[track_caller]
    pub fn sees_row(&mut self, parts: &[&str]) -> &mut Self {
        let has_all = |row: &str| {
            parts.iter().try_fold(row, |rest, it| Some(rest.split_once(it)?.1)).is_some()
        };
        self.frame_where(&format!("a row with {parts:?}"), |screen| screen.lines().any(has_all));
        self
    }

    #[track_caller]
    pub fn sees_no(&mut self, text: &str) -> &mut Self {
        self.frame_where(&format!("the last of {text:?}"), |screen| !screen.contains(text));
        self
    }

    /// Everything written to the terminal so far, escape sequences and all.
    pub fn transcript(&self) -> String {
        self.look(|output| String::from_utf8_lossy(&output.bytes).into_owned())
    }

    #[track_caller]
    pub fn receives(&mut self, bytes: &str) -> &mut Self {
        self.until(&format!("{bytes:?}"), |it| String::from_utf8_lossy(&it.bytes).contains(bytes));
        self
    }

    pub fn signal(&mut self, signal: Signal) -> &mut Self {
        let pid = Pid::from_raw(self.child.process_id().unwrap() as i32).unwrap();
        kill_process(pid, signal).unwrap();
        self
    }

    /// Waits for the program to end, and returns its exit status.
    #[track_caller]
    pub fn status(&mut self) -> u32 {
        let started = Instant::now();
        loop {
            if let Some(status) = self.child.try_wait().unwrap() {
                return status.exit_code();
            }
            assert!(started.elapsed().as_secs() < 30, "it never ended:\n{}", self.screen());
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}
