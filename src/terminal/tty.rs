//! The terminal's modes, and everything that is written to it.

use std::{
    io::{self, IsTerminal, Write},
    sync::{
        Once,
        atomic::{AtomicBool, Ordering},
    },
};

use crossterm::{
    cursor, event, execute, queue,
    style::{Print, ResetColor},
    terminal,
};
use ratatui::layout::Rect;

use crate::{
    config::{Config, Notifications, Theme},
    layout::screen::Screen,
    text,
    ui::{
        Picture,
        paint::{Depth, Painter},
    },
};

const PUSH_TITLE: &str = "\x1b[22;0t";
const POP_TITLE: &str = "\x1b[23;0t";
/// The kitty keyboard protocol's flags 1, 4, 8 and 16: every key is reported, with its position
/// and its text. Other terminals ignore both.
const PUSH_KEY_POSITIONS: &str = "\x1b[>29u";
const POP_KEY_POSITIONS: &str = "\x1b[<u";
const ASK_BACKGROUND: &str = "\x1b]11;?\x07";
/// Clicks and the wheel. crossterm's own command reports every movement as well, but on Windows
/// only that sets the console's mode.
#[cfg(unix)]
const REPORT_MOUSE: Print<&str> = Print("\x1b[?1000h\x1b[?1006h");
#[cfg(windows)]
const REPORT_MOUSE: event::EnableMouseCapture = event::EnableMouseCapture;

/// Whether the modes are set, which the panic hook has to know.
static ENTERED: AtomicBool = AtomicBool::new(false);
static ASKED_FOR_POSITIONS: AtomicBool = AtomicBool::new(false);

pub struct Tty {
    painter: Painter,
    mouse: bool,
    notifications: Notifications,
    title: String,
    /// What is on the terminal now, if that is known.
    drawn: Option<Picture>,
}

pub fn require_terminal() -> anyhow::Result<()> {
    let present = io::stdin().is_terminal() && io::stdout().is_terminal();
    anyhow::ensure!(present, "the app needs a terminal; `roomwatch status ROOM` works without one");
    Ok(())
}

pub fn has_colour() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

impl Tty {
    pub fn enter(config: &Config) -> io::Result<Self> {
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let report = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                restore();
                report(panic);
                // A task that has died would leave the screen showing a room that nobody follows.
                std::process::exit(2);
            }));
        });
        let variable = |name| std::env::var(name).unwrap_or_default();
        let depth = match variable("COLORTERM").as_str() {
            _ if !has_colour() => Depth::None,
            "truecolor" | "24bit" => Depth::True,
            _ => Depth::Indexed,
        };
        let mut tty = Self {
            painter: Painter { theme: config.theme_for(false), ascii: config.ascii, depth },
            mouse: config.mouse,
            notifications: config.notifications.clone(),
            title: String::new(),
            drawn: None,
        };
        tty.resume()?;
        // On Windows, the answer would come as keys that nothing tells from the user's.
        if cfg!(unix)
            && depth != Depth::None
            && config.theme_for(true).name() != tty.painter.theme.name()
        {
            execute!(io::stdout(), Print(ASK_BACKGROUND))?;
        }
        Ok(tty)
    }

    pub fn resume(&mut self) -> io::Result<()> {
        ENTERED.store(true, Ordering::SeqCst);
        terminal::enable_raw_mode()?;
        execute!(
            io::stdout(),
            terminal::EnterAlternateScreen,
            // Or a letter that is wider than expected would push the end of its row into the next.
            terminal::DisableLineWrap,
            event::EnableBracketedPaste,
            event::EnableFocusChange,
            Print(PUSH_TITLE),
        )?;
        if self.mouse {
            execute!(io::stdout(), REPORT_MOUSE)?;
        }
        self.forget_frame();
        self.set_title(self.title.clone())
    }

    pub fn ask_for_key_positions(&mut self, wanted: bool) -> io::Result<()> {
        report_positions(wanted)
    }

    pub fn leave(&mut self) {
        restore();
    }

    /// Sets every mode again, and has the next frame drawn in full.
    pub fn retake(&mut self) -> io::Result<()> {
        self.leave();
        self.resume()
    }

    /// Has the next frame drawn in full.
    pub fn forget_frame(&mut self) {
        self.drawn = None;
    }

    pub fn area(&self) -> io::Result<Rect> {
        terminal::size().map(|(width, height)| Rect::new(0, 0, width, height))
    }

    /// Writes nothing at all while nothing changes.
    pub fn draw(&mut self, screen: Screen, area: Rect) -> io::Result<()> {
        self.drawn.take_if(|picture| picture.area() != area);
        if self.drawn.as_ref().is_some_and(|picture| *picture.screen() == screen) {
            return Ok(());
        }
        let mut output = Vec::new();
        // The terminal shows the frame whole, however many writes it takes.
        queue!(output, terminal::BeginSynchronizedUpdate)?;
        if self.drawn.is_none() {
            queue!(output, terminal::Clear(terminal::ClearType::All))?;
        }
        let cursor = screen.cursor;
        let picture = self.drawn.get_or_insert_with(|| Picture::blank(area));
        picture.show(screen, &self.painter, &mut output)?;
        match cursor {
            Some(at) => queue!(output, cursor::MoveTo(at.x, at.y), cursor::Show)?,
            None => queue!(output, cursor::Hide)?,
        }
        queue!(output, terminal::EndSynchronizedUpdate)?;
        io::stdout().write_all(&output).and_then(|()| io::stdout().flush())
    }

    pub fn use_theme(&mut self, theme: Theme) {
        (self.painter.theme, self.drawn) = (theme, None);
    }

    pub fn set_title(&mut self, title: String) -> io::Result<()> {
        self.title = title;
        if !self.notifications.title || self.title.is_empty() {
            return Ok(());
        }
        let title = text::visible(&self.title);
        let title: String = text::cells(&title).map(|(it, _)| self.painter.glyph(it)).collect();
        execute!(io::stdout(), terminal::SetTitle(title))
    }

    pub fn ring(&self) -> io::Result<()> {
        self.send(if self.notifications.bell { "\x07" } else { "" })
    }

    pub fn send(&self, sequence: &str) -> io::Result<()> {
        execute!(io::stdout(), Print(sequence))
    }
}

impl Drop for Tty {
    fn drop(&mut self) {
        restore();
    }
}

fn report_positions(wanted: bool) -> io::Result<()> {
    if !cfg!(unix) || ASKED_FOR_POSITIONS.swap(wanted, Ordering::SeqCst) == wanted {
        return Ok(());
    }
    execute!(io::stdout(), Print(if wanted { PUSH_KEY_POSITIONS } else { POP_KEY_POSITIONS }))
}

/// Errors are dropped: a terminal that takes no more output has nothing left to restore.
fn restore() {
    if ENTERED.swap(false, Ordering::SeqCst) {
        report_positions(false).ok();
        // By itself, since on Windows it fails if the mouse was never captured.
        execute!(io::stdout(), event::DisableMouseCapture).ok();
        execute!(
            io::stdout(),
            terminal::EndSynchronizedUpdate,
            Print(POP_TITLE),
            event::DisableFocusChange,
            event::DisableBracketedPaste,
            ResetColor,
            terminal::EnableLineWrap,
            terminal::LeaveAlternateScreen,
            cursor::Show,
        )
        .ok();
        terminal::disable_raw_mode().ok();
    }
}

/// SIGHUP does not reach every process whose terminal closes. `poll` would tell, but on macOS it
/// does not take devices.
pub fn has_hung_up() -> bool {
    !io::stdin().is_terminal()
}
