//! What the way that keys arrive says of them, where the terminal itself does not: that they may
//! be a paste, or a key that is held down. Either only makes the app more careful.

use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use super::input::Heard;

/// The pieces of one paste come this close together, and no two keystrokes do.
const PASTED_WITHIN: Duration = Duration::from_millis(10);
/// Longer than a keyboard waits before it repeats a key that is held: X11's default is 660 ms.
const REPEATED_WITHIN: Duration = Duration::from_millis(700);

#[derive(Default)]
pub struct Arrivals {
    /// The last thing heard, if it was a key.
    last: Option<(KeyEvent, Instant)>,
}

impl Arrivals {
    /// Takes what was read together, at `now`.
    pub fn sort(&mut self, together: impl Iterator<Item = Heard>, now: Instant) -> Vec<Heard> {
        let mut sorted = Vec::new();
        for heard in together {
            match heard {
                Heard::Event(Event::Key(key)) if key.is_release() => {}
                Heard::Event(Event::Key(key)) => self.take_key(key, now, &mut sorted),
                other => {
                    self.last = None;
                    sorted.push(other);
                }
            }
        }
        sorted
    }

    fn take_key(&mut self, mut key: KeyEvent, now: Instant, sorted: &mut Vec<Heard>) {
        let last = self.last.replace((key, now));
        let within = |time| last.filter(|(_, at)| now - *at < time).map(|(key, _)| key);
        let follows = within(PASTED_WITHIN).and_then(character);
        let Some((before, next)) = follows.zip(character(key)) else {
            if within(REPEATED_WITHIN) == Some(key) {
                key.kind = KeyEventKind::Repeat;
            }
            return sorted.push(Heard::Event(Event::Key(key)));
        };
        let mut text = match sorted.pop() {
            Some(Heard::Burst(text)) => text,
            Some(_) => before.to_string(),
            None => String::new(),
        };
        text.push(next);
        sorted.push(Heard::Burst(text));
    }
}

/// The character of a text that would come as this key.
fn character(key: KeyEvent) -> Option<char> {
    match (key.code, key.modifiers - KeyModifiers::SHIFT) {
        (KeyCode::Char('j'), KeyModifiers::CONTROL) => Some('\n'),
        (KeyCode::Char(character), KeyModifiers::NONE) => Some(character),
        (KeyCode::Enter, KeyModifiers::NONE) => Some('\r'),
        (KeyCode::Tab, KeyModifiers::NONE) => Some('\t'),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(character: char, kind: KeyEventKind) -> Heard {
        let code = if character == '\r' { KeyCode::Enter } else { KeyCode::Char(character) };
        Heard::Event(Event::Key(KeyEvent::new_with_kind(code, KeyModifiers::NONE, kind)))
    }

    /// Each piece is read so many milliseconds after the start.
    fn heard(pieces: &[(u64, &str)]) -> Vec<Heard> {
        let mut arrivals = Arrivals::default();
        let start = Instant::now();
        let sort = |(after, text): &(u64, &str)| {
            let both = |it| [key(it, KeyEventKind::Press), key(it, KeyEventKind::Release)];
            arrivals.sort(text.chars().flat_map(both), start + Duration::from_millis(*after))
        };
        pieces.iter().flat_map(sort).collect()
    }

    #[test]
    fn a_paste_is_a_burst_however_it_is_cut_up() {
        let burst = |text: &str| Heard::Burst(text.into());
        assert_eq!(heard(&[(0, "one\rtwo\r")]), [burst("one\rtwo\r")]);
        assert_eq!(heard(&[(0, "one"), (2, "\r")]), [burst("one"), burst("\r")]);
    }

    #[test]
    fn typed_keys_stay_keys_and_a_held_one_repeats() {
        use KeyEventKind::{Press, Repeat};
        assert_eq!(
            heard(&[(0, "k"), (30, "\r"), (530, "\r"), (1500, "\r")]),
            [key('k', Press), key('\r', Press), key('\r', Repeat), key('\r', Press)]
        );
    }
}
