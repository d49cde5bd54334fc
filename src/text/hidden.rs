//! Finds the characters that a terminal would obey or not show, and gives each a visible mark.

use std::borrow::Cow;

use unicode_properties::UnicodeEmoji;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthChar;

const ZWNJ: char = '\u{200C}';
const ZWJ: char = '\u{200D}';
const BLACK_FLAG: char = '\u{1F3F4}';

/// England, Scotland and Wales: the only tag sequences that are drawn as something.
const FLAG_TAGS: [&str; 3] = [
    "\u{E0067}\u{E0062}\u{E0065}\u{E006E}\u{E0067}\u{E007F}",
    "\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}",
    "\u{E0067}\u{E0062}\u{E0077}\u{E006C}\u{E0073}\u{E007F}",
];

/// The longest real emoji has three joiners; a longer chain would fold text into one cell.
const MOST_JOINERS: u8 = 3;
/// No script stacks more marks than this on one letter.
const MOST_COMBINING: u8 = 12;

/// One line of harmless text, with marks such as `<ESC>` and `<U+202E>` for what is hidden.
pub fn visible(text: &str) -> Cow<'_, str> {
    with_marks(text, hidden(text))
}

/// Like [`visible`], but keeps line breaks (LF, CRLF) and tabs.
pub fn visible_block(text: &str) -> String {
    with_marks(text, hidden_in_block(text)).into_owned()
}

/// How many characters of a text are hidden, line breaks and tabs aside.
pub fn count_hidden(text: &str) -> usize {
    hidden_in_block(text).count()
}

/// Each character that [`visible`] replaces, with its byte offset.
pub fn hidden(text: &str) -> impl Iterator<Item = (usize, char)> {
    Scan { text, at: 0, base: None, joiners: 0, combining: 0 }
}

fn hidden_in_block(text: &str) -> impl Iterator<Item = (usize, char)> {
    hidden(text)
        .filter(move |&(at, c)| !matches!(c, '\n' | '\t') && !text[at..].starts_with("\r\n"))
}

pub(super) fn mark(c: char) -> Cow<'static, str> {
    Cow::Borrowed(match c {
        '\t' => "⇥",
        '\0' => "<NUL>",
        '\x07' => "<BEL>",
        '\x08' => "<BS>",
        '\n' => "<LF>",
        '\r' => "<CR>",
        '\x1b' => "<ESC>",
        '\x7f' => "<DEL>",
        _ => return Cow::Owned(format!("<U+{:04X}>", u32::from(c))),
    })
}

fn with_marks(text: &str, hidden: impl Iterator<Item = (usize, char)>) -> Cow<'_, str> {
    let mut shown = String::new();
    let mut done = 0;
    for (at, c) in hidden {
        shown.push_str(&text[done..at]);
        shown.push_str(&mark(c));
        done = at + c.len_utf8();
    }
    if done == 0 { Cow::Borrowed(text) } else { Cow::Owned(shown + &text[done..]) }
}

struct Scan<'a> {
    text: &'a str,
    at: usize,
    /// The character before `at`, if it was left alone.
    base: Option<char>,
    joiners: u8,
    combining: u8,
}

impl Iterator for Scan<'_> {
    type Item = (usize, char);

    fn next(&mut self) -> Option<(usize, char)> {
        loop {
            let rest = &self.text.as_bytes()[self.at..];
            let plain = plain_length(rest);
            if plain > 0 {
                self.at += plain;
                (self.base, self.joiners, self.combining) = (Some(rest[plain - 1].into()), 0, 0);
            }
            let at = self.at;
            let c = self.text[at..].chars().next()?;
            self.at += c.len_utf8();
            let shown = self.is_shown(at, c);
            self.base = shown.then_some(c);
            if !shown {
                (self.joiners, self.combining) = (0, 0);
                return Some((at, c));
            }
        }
    }
}

/// How many of the first bytes are printable ASCII.
fn plain_length(bytes: &[u8]) -> usize {
    const EACH: u64 = u64::from_ne_bytes([1; 8]);
    // Eight at once: a byte's top bit ends up set if it is below a space or above a tilde.
    let all_plain = |chunk: &&[u8; 8]| {
        let chunk = u64::from_ne_bytes(**chunk);
        (chunk | chunk.wrapping_sub(EACH * 0x20) | chunk.wrapping_add(EACH)) & (EACH * 0x80) == 0
    };
    let in_chunks = 8 * bytes.as_chunks().0.iter().take_while(all_plain).count();
    in_chunks + bytes[in_chunks..].iter().take_while(|byte| matches!(byte, b' '..=b'~')).count()
}

impl Scan<'_> {
    fn is_shown(&mut self, at: usize, c: char) -> bool {
        if c.is_control() {
            return false;
        }
        if is_ignorable(c) {
            return self.base.is_some_and(|base| self.is_needed_after(base, c));
        }
        if c.width() == Some(0) {
            self.combining += 1;
            let attaches =
                |base: char| self.text[at - base.len_utf8()..self.at].graphemes(true).count() == 1;
            return self.combining <= MOST_COMBINING && self.base.is_some_and(attaches);
        }
        self.combining = 0;
        if self.base != Some(ZWJ) && !is_skin_tone(c) {
            self.joiners = 0;
        }
        if c == BLACK_FLAG {
            let tags = FLAG_TAGS.iter().find(|tags| self.text[self.at..].starts_with(**tags));
            self.at += tags.map_or(0, |tags| tags.len());
        }
        true
    }

    /// Whether an invisible character does honest work where it stands.
    fn is_needed_after(&mut self, base: char, c: char) -> bool {
        let next = self.text[self.at..].chars().next();
        match c {
            ZWJ if is_picture(base) || base == '\u{FE0F}' => {
                self.joiners += 1;
                self.joiners <= MOST_JOINERS && next.is_some_and(is_picture)
            }
            ZWJ | ZWNJ => {
                uses_joiners(base) && (next.is_some_and(uses_joiners) || base.width() == Some(0))
            }
            '\u{FE0F}' if matches!(base, '0'..='9' | '#' | '*') => next == Some('\u{20E3}'),
            '\u{FE0E}' | '\u{FE0F}' => is_picture(base),
            '\u{FE00}'..='\u{FE02}' | '\u{E0100}'..='\u{E011F}' => is_ideograph(base),
            '\u{180B}'..='\u{180F}' => matches!(base, '\u{1820}'..='\u{18AA}'),
            _ => false,
        }
    }
}

/// Unicode's default-ignorable code points, with the separators and annotation controls.
fn is_ignorable(c: char) -> bool {
    matches!(u32::from(c),
        0xAD | 0x34F | 0x61C | 0x115F..=0x1160 | 0x17B4..=0x17B5 | 0x180B..=0x180F
        | 0x200B..=0x200F | 0x2028..=0x202E | 0x2060..=0x206F | 0x3164 | 0xFE00..=0xFE0F
        | 0xFEFF | 0xFFA0 | 0xFFF0..=0xFFFB | 0x1BCA0..=0x1BCA3 | 0x1D173..=0x1D17A
        | 0xE0000..=0xE0FFF)
}

fn is_picture(c: char) -> bool {
    !c.is_ascii() && c.is_emoji_char()
}

fn is_skin_tone(c: char) -> bool {
    matches!(u32::from(c), 0x1F3FB..=0x1F3FF)
}

fn is_ideograph(c: char) -> bool {
    matches!(u32::from(c), 0x3400..=0x9FFF | 0xF900..=0xFAFF | 0x20000..=0x3FFFF)
}

/// Arabic, Syriac, N'Ko, the Indic scripts, Myanmar, Khmer and Mongolian spell with joiners.
fn uses_joiners(c: char) -> bool {
    matches!(u32::from(c), 0x620..=0xDFF | 0x1000..=0x109F | 0x1780..=0x17FF | 0x1820..=0x18AA)
}
