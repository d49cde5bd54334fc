//! From the bytes that a Unix terminal sends to what they mean.
//!
//! crossterm's own reader cannot be used for this: it takes an `ESC` that came ahead of the rest of
//! its sequence, as it can over ssh, for a key, and it drops a key's position on the keyboard.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};

use super::input::Heard;

const ESC: u8 = 0x1b;
/// What may follow an `ESC` that came by itself: the rest of a sequence, or a key that is used with Alt.
const LATE: &[u8] = b"[O]bfd\r\x7f";
const BACKGROUND: &[u8] = b"\x1b]11;";
const LONGEST_ANSWER: usize = 48;
/// The keys of a US keyboard that are not letters, and what each gives with Shift.
const PLAIN: &str = "`1234567890-=[]\\;',./";
const SHIFTED: &str = "~!@#$%^&*()_+{}|:\"<>?";

#[derive(Default)]
pub struct Decoder {
    /// The start of something whose end has not come.
    pending: Vec<u8>,
}

impl Decoder {
    /// Takes bytes that were read together.
    pub fn take(&mut self, bytes: &[u8]) -> Vec<Heard> {
        let is_apart = self.pending == [ESC] && bytes.first().is_some_and(|it| !LATE.contains(it));
        let mut heard = if is_apart { self.give_up() } else { Vec::new() };
        for byte in bytes {
            self.take_byte(*byte, &mut heard);
        }
        heard
    }

    /// Whether what it holds may be keys as they stand, or the start of a sequence.
    pub fn is_in_doubt(&self) -> bool {
        matches!(self.pending[..], [ESC] | [ESC, b'[' | b'O' | b']'])
    }

    /// Takes what is in doubt as keys, since no more has come.
    pub fn give_up(&mut self) -> Vec<Heard> {
        let rest = self.pending.split_off(1);
        self.pending.clear();
        let mut heard = vec![Heard::Event(Event::Key(KeyCode::Esc.into()))];
        heard.extend(self.take(&rest));
        heard
    }

    fn take_byte(&mut self, byte: u8, heard: &mut Vec<Heard>) {
        if self.pending == [ESC] && byte == ESC {
            heard.extend(self.give_up());
        }
        self.pending.push(byte);
        match self.pending[..] {
            [ESC] => {}
            [ESC, b']', ..] => self.take_answer(heard),
            _ => match terminput::Event::parse_from(&self.pending) {
                Ok(None) => {}
                Ok(Some(event)) => heard.extend(meaning(event, &std::mem::take(&mut self.pending))),
                Err(_) => self.pending.clear(),
            },
        }
    }

    /// Taking the answer about the background as it comes, instead of waiting for it, delays no
    /// frame and loses no key, and a late answer runs no command.
    fn take_answer(&mut self, heard: &mut Vec<Heard>) {
        let Some(answer) = self.pending.strip_prefix(BACKGROUND) else {
            if !BACKGROUND.starts_with(&self.pending) {
                heard.extend(self.give_up());
            }
            return;
        };
        let whole = answer.strip_suffix(b"\x07").or(answer.strip_suffix(b"\x1b\\"));
        if let Some(colour) = whole.and_then(|it| xterm_color::Color::parse(it).ok()) {
            heard.push(Heard::Background { light: colour.perceived_lightness() > 0.5 });
        }
        if whole.is_some() || answer.len() > LONGEST_ANSWER {
            self.pending.clear();
        }
    }
}

fn meaning(event: terminput::Event, bytes: &[u8]) -> Option<Heard> {
    let event = terminput_crossterm::to_crossterm(event).ok()?;
    let Event::Key(mut key) = event else { return Some(Heard::Event(event)) };
    if matches!(key.code, KeyCode::Modifier(_) | KeyCode::CapsLock | KeyCode::NumLock) {
        return None;
    }
    let report = Report::read(bytes).unwrap_or_default();
    if let Some(text) = report.text {
        key = KeyEvent { code: KeyCode::Char(text), modifiers: KeyModifiers::NONE, ..key };
    }
    Some(match (key.code, report.position) {
        (KeyCode::Char(typed), Some(position)) if !typed.is_ascii() => Heard::NotLatin {
            typed: key,
            by_position: KeyEvent { code: KeyCode::Char(position), ..key },
        },
        _ => Heard::Event(Event::Key(key)),
    })
}

/// What the kitty keyboard protocol adds to a key: `CSI key:shifted:base ; modifiers ; text u`.
#[derive(Default)]
struct Report {
    /// What the same keys would type on a US keyboard.
    position: Option<char>,
    text: Option<char>,
}

impl Report {
    fn read(bytes: &[u8]) -> Option<Self> {
        let fields = str::from_utf8(bytes.strip_prefix(b"\x1b[")?.strip_suffix(b"u")?).ok()?;
        let number =
            |field, part| fields.split(';').nth(field)?.split(':').nth(part)?.parse::<u32>().ok();
        let has_shift = number(1, 0).is_some_and(|held| held.saturating_sub(1) & 1 == 1);
        let position = number(0, 2).and_then(char::from_u32);
        Some(Self {
            position: position.map(|key| if has_shift { shifted(key) } else { key }),
            text: number(2, 0).and_then(char::from_u32).filter(|it| !it.is_control()),
        })
    }
}

fn shifted(key: char) -> char {
    let symbol = PLAIN.chars().zip(SHIFTED.chars()).find(|(plain, _)| *plain == key);
    symbol.map_or(key.to_ascii_uppercase(), |(_, shifted)| shifted)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Key;

    /// Each piece is read by itself, and after the last nothing more comes.
    fn heard(pieces: &[&str]) -> String {
        let mut decoder = Decoder::default();
        let mut heard: Vec<_> = pieces.iter().flat_map(|it| decoder.take(it.as_bytes())).collect();
        if decoder.is_in_doubt() {
            heard.extend(decoder.give_up());
        }
        let name = |heard| match heard {
            Heard::Event(Event::Key(key)) => Key::from(key).to_string(),
            Heard::NotLatin { typed, by_position } => {
                format!("{}={}", Key::from(typed), Key::from(by_position))
            }
            other => format!("{other:?}"),
        };
        heard.into_iter().map(name).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_sequence_is_one_key_wherever_it_is_cut() {
        assert_eq!(heard(&["\x1b", "[", "D", "\x1b", "OH", "\x1b", "b"]), "left home alt-b");
        assert_eq!(heard(&["\x1b", "j", "\x1b\x1b", "[Z", "\x1b"]), "esc j esc shift-tab esc");
        assert_eq!(heard(&["\x1b", "[200~a\rb", "\x1b", "[201~"]), r#"Event(Paste("a\rb"))"#);
    }

    #[test]
    fn the_answer_about_the_background_is_no_key() {
        let answer = ["j\x1b]11;rgb:ffff/", "ffff/ffff\x1b", "\\k"];
        assert_eq!(heard(&answer), "j Background { light: true } k");
        assert_eq!(heard(&["\x1b]j"]), "esc ] j");
    }

    #[test]
    fn a_key_that_is_not_latin_comes_with_its_position() {
        assert_eq!(heard(&["\x1b[1086::106;;1086u", "\x1b[1086::106u"]), "о=j о=j");
        assert_eq!(heard(&["\x1b[57441;2u", "\x1b[1078:1046:59;2;1046u"]), "Ж=:");
        assert_eq!(heard(&["\x1b[1085::121;5u"]), "ctrl-н=ctrl-y");
        assert_eq!(heard(&["\x1b[46::47;;46u", "о"]), ". о");
    }
}
