//! Reading the terminal, on a thread of its own: crossterm can spin when the terminal goes away,
//! and the loop must still be able to end.
//!
//! crossterm's `use-dev-tty` feature is needed. Its default reader waits for an edge, so the rest
//! of a burst of keys, or a key that came with a resize, would wait until the next key.

use std::{
    io,
    thread::JoinHandle,
    time::{Duration, Instant},
};

use crossterm::event::{self, Event, EventStream, KeyCode, KeyEvent, KeyModifiers};
use futures::StreamExt;
use tokio::sync::{mpsc, oneshot};

use super::{
    arrival::Arrivals,
    escape::{self, GLANCE},
};

const MOST_AT_ONCE: usize = 4096;

#[derive(Debug, PartialEq)]
pub enum Heard {
    Event(Event),
    /// Characters that came faster than anyone types.
    Burst(String),
    /// The terminal's answer to the query for its background colour.
    Background {
        light: bool,
    },
    /// The terminal has gone.
    Nothing,
}

pub struct Input {
    batches: mpsc::UnboundedReceiver<Vec<Heard>>,
    reader: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Input {
    pub fn start() -> io::Result<Self> {
        // This opens crossterm's reader, and fails where a new stream would panic.
        event::poll(Duration::ZERO)?;
        let (sender, batches) = mpsc::unbounded_channel();
        let (stop, stopped) = oneshot::channel();
        let runtime = tokio::runtime::Handle::current();
        let thread = std::thread::spawn(move || {
            runtime.block_on(async {
                let mut events = EventStream::new().take_until(stopped);
                let mut answer = Answer::default();
                let mut arrivals = Arrivals::default();
                while let Some(first) = events.next().await {
                    let heard = first.map_or(vec![Heard::Nothing], |first| {
                        let sifted = burst(first).into_iter().filter_map(|it| answer.sift(it));
                        arrivals.sort(sifted, Instant::now())
                    });
                    if sender.send(heard).is_err() {
                        break;
                    }
                }
            });
        });
        Ok(Self { batches, reader: Some((stop, thread)) })
    }

    /// Everything that has been typed so far.
    pub async fn next(&mut self) -> Vec<Heard> {
        let mut heard = self.batches.recv().await.unwrap_or_else(|| vec![Heard::Nothing]);
        while let Ok(more) = self.batches.try_recv() {
            heard.extend(more);
        }
        heard
    }

    /// Returns once nothing here is reading the terminal.
    pub fn stop(&mut self) {
        if let Some((stop, thread)) = self.reader.take() {
            drop(stop);
            thread.join().ok();
        }
    }
}

/// Keys that came together stay together, so no frame comes between them.
fn burst(first: Event) -> Vec<Event> {
    let mut within = |time| event::poll(time).ok()?.then(event::read)?.ok();
    let mut events = escape::rejoin(first, &mut within);
    while events.len() < MOST_AT_ONCE
        && let Some(next) = within(GLANCE)
    {
        events.extend(escape::rejoin(next, &mut within));
    }
    events
}

/// crossterm reports `ESC ] 11 ; rgb:… ST` as keys. Taking the answer out of them, instead of
/// waiting for it, delays no frame and loses no key, and a late answer runs no command.
#[derive(Default)]
struct Answer(Option<String>);

impl Answer {
    const START: &str = "11;";

    fn sift(&mut self, event: Event) -> Option<Heard> {
        let Event::Key(KeyEvent { code: KeyCode::Char(letter), modifiers, .. }) = event else {
            self.0 = None;
            return Some(Heard::Event(event));
        };
        match (self.0.take(), letter, modifiers) {
            (_, ']', KeyModifiers::ALT) => self.0 = Some(String::new()),
            (Some(text), '\\', KeyModifiers::ALT) | (Some(text), 'g', KeyModifiers::CONTROL) => {
                let colour =
                    xterm_color::Color::parse(text.strip_prefix(Self::START)?.as_bytes()).ok()?;
                return Some(Heard::Background { light: colour.perceived_lightness() > 0.5 });
            }
            (Some(text), ..)
                if text.len() < 40
                    && Self::START.chars().nth(text.len()).is_none_or(|next| next == letter) =>
            {
                self.0 = Some(format!("{text}{letter}"));
            }
            _ => return Some(Heard::Event(event)),
        }
        None
    }
}
