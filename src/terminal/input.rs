//! Reading the terminal, on a thread of its own: crossterm can spin when the terminal goes away,
//! and the loop must still be able to end.
//!
//! crossterm's `use-dev-tty` feature is needed. Its default reader waits for an edge, so the rest
//! of a burst of keys, or a key that came with a resize, would wait until the next key.

use std::{io, thread::JoinHandle, time::Duration};

use crossterm::event::{self, Event, EventStream, KeyCode, KeyEvent, KeyModifiers};
use futures::StreamExt;
use tokio::{
    sync::{mpsc, oneshot},
    time::{Instant, sleep_until},
};

use super::escape::{self, GLANCE};
use crate::app::PAUSE;

const MOST_AT_ONCE: usize = 4096;
/// Nobody types this many characters in the same instant.
const SHORTEST_PASTE: usize = 4;

pub enum Heard {
    Event(Event),
    /// No key has come for [`PAUSE`].
    Pause,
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
                let mut rests_at = Some(Instant::now() + PAUSE);
                loop {
                    let first = tokio::select! {
                        biased;
                        first = events.next() => first,
                        () = sleep_until(rests_at.unwrap_or_else(Instant::now)), if rests_at.is_some() => {
                            rests_at = None;
                            _ = sender.send(vec![Heard::Pause]);
                            continue;
                        }
                    };
                    let Some(first) = first else { break };
                    let heard = first.map_or(vec![Heard::Nothing], |first| {
                        burst(first).into_iter().filter_map(|event| answer.sift(event)).collect()
                    });
                    let is_typed = |it: &Heard| matches!(it, Heard::Event(Event::Key(_) | Event::Paste(_)));
                    if heard.iter().any(is_typed) {
                        rests_at = Some(Instant::now() + PAUSE);
                    }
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
    if cfg!(windows) { as_paste(events) } else { events }
}

/// On Windows crossterm reports a paste as keys, of which a line break would send the form.
fn as_paste(events: Vec<Event>) -> Vec<Event> {
    let presses = events.iter().filter(|event| !event.is_key_release());
    match presses.map(escape::character).collect::<Option<String>>() {
        Some(text) if text.chars().count() >= SHORTEST_PASTE => vec![Event::Paste(text)],
        _ => events,
    }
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

#[cfg(test)]
mod tests {
    use crossterm::event::KeyEventKind::{Press, Release};

    use super::*;

    #[test]
    fn a_burst_of_characters_is_a_paste_and_a_key_or_two_are_not() {
        let keys = |text: &str| -> Vec<_> {
            let codes =
                text.chars().map(|c| if c == '\n' { KeyCode::Enter } else { KeyCode::Char(c) });
            let both = |code| {
                [Press, Release].map(|kind| KeyEvent::new_with_kind(code, KeyModifiers::NONE, kind))
            };
            codes.flat_map(both).map(Event::Key).collect()
        };
        assert_eq!(as_paste(keys("one\ntwo\n")), [Event::Paste("one\ntwo\n".into())]);
        assert_eq!(as_paste(keys("k\n")), keys("k\n"));
    }
}
