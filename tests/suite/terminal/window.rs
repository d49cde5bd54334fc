//! A terminal window: pressing keys in it, and waiting for what it shows.

use std::{
    ops::{Deref, DerefMut},
    rc::Rc,
    time::{Duration, Instant},
};

use portable_pty::{PtySize, native_pty_system};
use rustix::process::{Pid, Signal, kill_process};

use crate::support::{
    binary::Home,
    pty::{Output, Pty},
};

pub const ENTER: &str = "\r";
/// As a terminal with unambiguous keys sends it: a bare ESC before another key reads as Alt.
pub const ESC: &str = "\x1b[27u";
pub const YES: &str = "\x19";
/// With nothing open.
pub const QUIT: &str = "qq";
pub const CTRL_C: &str = "\x03";
pub const CTRL_D: &str = "\x04";
pub const CTRL_BACKSLASH: &str = "\x1c";
pub const PAGE_UP: &str = "\x1b[5~";
pub const OPEN_EDITOR: &str = "\x18";
pub const CTRL_Z: &str = "\x1a";
pub const LOOK_AWAY: &str = "\x1b[O";
pub const LOOK_BACK: &str = "\x1b[I";

const MOUSE_MOVED: &str = "\x1b[<35;1;1M";

pub const CLICK: u8 = 0;
pub const WHEEL_UP: u8 = 64;
pub const WHEEL_DOWN: u8 = 65;

pub struct Window {
    pub pty: Pty,
    /// The folders last as long as the program that uses them.
    pub _home: Rc<Home>,
}

impl Deref for Window {
    type Target = Pty;

    fn deref(&self) -> &Pty {
        &self.pty
    }
}

impl DerefMut for Window {
    fn deref_mut(&mut self) -> &mut Pty {
        &mut self.pty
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
    /// Each call is a deliberate act, apart from the last. The mouse is moved in between to make
    /// that so, since under load no wait would keep the app from reading the two as one paste.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        let in_app = self.look(|output| output.parser.screen().alternate_screen());
        self.send(&format!("{}{keys}", if in_app { MOUSE_MOVED } else { "" }));
        self
    }

    pub fn paste(&mut self, text: &str) -> &mut Self {
        self.press(&format!("\x1b[200~{text}\x1b[201~"))
    }

    /// Uses a button of the mouse on the first cell of `text`.
    #[track_caller]
    pub fn point(&mut self, button: u8, text: &str) -> &mut Self {
        let screen = self.sees(text).screen();
        let place = |(y, row): (usize, &str)| Some((row.split_once(text)?.0.chars().count(), y));
        let (x, y) = screen.lines().enumerate().find_map(place).unwrap();
        self.press(&format!("\x1b[<{button};{};{}M", x + 1, y + 1))
    }

    /// Waits for the frame that is drawn on a cleared screen.
    #[track_caller]
    pub fn resized(&mut self, size: (u16, u16)) {
        let before = self.look(|output| output.bytes.len());
        self.resize(size);
        self.until(&format!("a frame of {size:?}"), |output| {
            output.bytes[before..].windows(4).any(|it| it == b"\x1b[2J")
                && is_between_frames(output)
        });
    }

    /// Whether the line settings are still those of a new terminal.
    pub fn is_cooked(&self) -> bool {
        let new = native_pty_system().openpty(PtySize::default()).unwrap();
        self.master.get_termios().unwrap() == new.master.get_termios().unwrap()
    }

    pub fn asked(&self) -> Asked {
        let (rows, columns) = self.look(|output| output.parser.screen().size());
        let mut parser = vt100::Parser::new_with_callbacks(rows, columns, 0, Asked::default());
        self.look(|output| parser.process(&output.bytes));
        std::mem::take(parser.callbacks_mut())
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

    #[track_caller]
    pub fn sees_times(&mut self, text: &str, times: usize) -> &mut Self {
        self.frame_where(&format!("{text:?} {times} times"), |it| {
            it.matches(text).count() == times
        });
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

/// What the program has asked of the terminal, besides drawing.
#[derive(Debug, Default, PartialEq)]
pub struct Asked {
    pub bells: usize,
    pub titles: Vec<String>,
    pub notifications: Vec<String>,
}

impl vt100::Callbacks for Asked {
    fn audible_bell(&mut self, _: &mut vt100::Screen) {
        self.bells += 1;
    }

    fn set_window_title(&mut self, _: &mut vt100::Screen, title: &[u8]) {
        self.titles.push(String::from_utf8_lossy(title).into_owned());
    }

    fn unhandled_osc(&mut self, _: &mut vt100::Screen, parts: &[&[u8]]) {
        if let [b"9", text @ ..] = parts {
            self.notifications.push(String::from_utf8_lossy(&text.join(&b';')).into_owned());
        }
    }
}
