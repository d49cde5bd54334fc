//! An escape sequence whose `ESC` came ahead of the rest, as it can over ssh.
//!
//! crossterm reports a lone `ESC` as a key at once, and then the rest as characters. Its parser is
//! private, so the sequences that terminals send for keys are read again here.

use std::time::Duration;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};

/// How long the rest may take. Nobody presses Esc and then another key this quickly.
const WAIT: Duration = Duration::from_millis(60);
/// Enough to take what has already arrived: with no time at all, crossterm does not look.
pub const GLANCE: Duration = Duration::from_micros(100);
const LONGEST: usize = 32;

/// `next` gives the event that comes within a time, if one does.
pub fn rejoin(first: Event, next: &mut impl FnMut(Duration) -> Option<Event>) -> Vec<Event> {
    let escape = Event::Key(KeyCode::Esc.into());
    if first != escape {
        return vec![first];
    }
    // crossterm joins Alt to a key that came with it, so one that is here already is apart.
    let apart = next(GLANCE);
    let late = apart.is_none();
    let Some(second) = apart.or_else(|| next(WAIT)) else { return vec![first] };
    let code = second.as_key_event().map(|key| key.code);
    match code {
        Some(KeyCode::Char('[' | 'O')) => {}
        // The keys that are used with Alt, and the start and end of a terminal's answer.
        Some(
            code @ (KeyCode::Char('b' | 'f' | 'd' | ']' | '\\')
            | KeyCode::Enter
            | KeyCode::Backspace),
        ) if late => {
            return vec![Event::Key(KeyEvent::new(code, KeyModifiers::ALT))];
        }
        _ => return [vec![first], rejoin(second, next)].concat(),
    }
    let (mut body, mut taken) = (String::new(), vec![first, second]);
    while body.len() < LONGEST && !body.ends_with(|last| matches!(last, '@'..='~')) {
        let Some(event) = next(WAIT) else { return taken };
        let character = character(&event);
        taken.push(event);
        let Some(character) = character else { return taken };
        body.push(character);
    }
    if body == "200~" {
        // crossterm drops the sequence that ends a paste, so the end of the burst stands for it.
        let burst = std::iter::from_fn(|| next(WAIT));
        return vec![Event::Paste(burst.filter_map(|event| character(&event)).collect())];
    }
    Vec::from_iter(meaning(&body))
}

pub fn character(event: &Event) -> Option<char> {
    let key = event.as_key_event()?;
    match key.code {
        KeyCode::Char('j') if key.modifiers == KeyModifiers::CONTROL => Some('\n'),
        KeyCode::Char(character) => Some(character),
        KeyCode::Enter => Some('\n'),
        KeyCode::Tab => Some('\t'),
        _ => None,
    }
}

/// By xterm's control sequences. One that is no key, such as a mouse report, is dropped whole.
fn meaning(body: &str) -> Option<Event> {
    let (numbers, last) = body.split_at_checked(body.len().checked_sub(1)?)?;
    let mut numbers = numbers.split(';').map(|number| number.parse::<u8>().ok());
    let (number, held) = (numbers.next().flatten(), numbers.next().flatten().unwrap_or(1));
    let code = match (last, number) {
        ("I", _) => return Some(Event::FocusGained),
        ("O", _) => return Some(Event::FocusLost),
        ("A", _) => KeyCode::Up,
        ("B", _) => KeyCode::Down,
        ("C", _) => KeyCode::Right,
        ("D", _) => KeyCode::Left,
        ("H", _) | ("~", Some(1 | 7)) => KeyCode::Home,
        ("F", _) | ("~", Some(4 | 8)) => KeyCode::End,
        ("Z", _) => KeyCode::BackTab,
        ("~", Some(2)) => KeyCode::Insert,
        ("~", Some(3)) => KeyCode::Delete,
        ("~", Some(5)) => KeyCode::PageUp,
        ("~", Some(6)) => KeyCode::PageDown,
        ("u", Some(27)) => KeyCode::Esc,
        _ => return None,
    };
    let bits = [(1, KeyModifiers::SHIFT), (2, KeyModifiers::ALT), (4, KeyModifiers::CONTROL)];
    let held = bits.into_iter().filter(|(bit, _)| held.saturating_sub(1) & bit != 0);
    Some(Event::Key(KeyEvent::new(code, held.map(|(_, modifier)| modifier).collect())))
}
