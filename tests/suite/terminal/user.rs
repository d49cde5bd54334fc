//! A person at a terminal, with folders of their own.

use std::{fs, path::PathBuf, rc::Rc};

use portable_pty::CommandBuilder;

use super::window::Window;
use crate::support::{binary::Home, pty::Pty, site::Caller};

pub const ROOMWATCH: &str = env!("CARGO_BIN_EXE_roomwatch");
pub const WIDE: (u16, u16) = (140, 40);
pub const SMALL: (u16, u16) = (80, 24);

pub struct User {
    home: Rc<Home>,
    variables: Vec<(&'static str, String)>,
}

impl User {
    pub fn new() -> Self {
        let user = Self { home: Rc::new(Home::new()), variables: Vec::new() };
        let home = user.path("");
        let path = std::env::var("PATH").unwrap();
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
        let mut found = Vec::new();
        let mut waiting = vec![self.path("")];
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

    pub fn start(&self, command: CommandBuilder, size: (u16, u16)) -> Window {
        Window { pty: Pty::spawn(command, size), _home: self.home.clone() }
    }

    pub fn run(&self, args: &[&str], size: (u16, u16)) -> Window {
        self.start(self.command(ROOMWATCH, args), size)
    }

    /// Opens the seat's room, and waits until it has been read.
    #[track_caller]
    pub fn watch(&self, seat: &Caller, size: (u16, u16)) -> Window {
        let mut command = self.command(ROOMWATCH, &[&seat.url()]);
        command.env("GRP_TOKEN", &seat.token);
        let mut window = self.start(command, size);
        window.sees("● live").sees_no("Reading the room").sees_no("earlier messages");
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
