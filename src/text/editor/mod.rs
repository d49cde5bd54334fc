//! Text being typed, with a shell's editing keys: keys in, text and cursor out.

mod keys;
mod rows;
#[cfg(test)]
mod tests;

use std::ops::Range;

use crossterm::event::KeyEvent;
use unicode_segmentation::UnicodeSegmentation;

pub use self::keys::EDITING_KEYS;
use self::keys::{Case, Edit, Reach};

/// How many of the latest cuts can be pasted back.
const CUTS_KEPT: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Editor {
    text: String,
    /// A byte offset.
    cursor: usize,
    changes: Vec<Change>,
    /// The latest last.
    cuts: Vec<String>,
    last: Last,
}

/// What undoes a change: putting `removed` in the place of `inserted`.
#[derive(Clone, Debug)]
struct Change {
    inserted: Range<usize>,
    removed: String,
    cursor: usize,
}

/// What the last key did, where the next one carries it on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Last {
    #[default]
    Other,
    Typed,
    Cut,
    Pasted {
        from: usize,
    },
    /// Moved up or down, aiming for this column.
    Row {
        column: usize,
    },
}

impl Editor {
    /// With the cursor at the end.
    pub fn new(text: &str) -> Self {
        Self { text: text.to_owned(), cursor: text.len(), ..Self::default() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn before_cursor(&self) -> &str {
        &self.text[..self.cursor]
    }

    /// Inserts pasted text, or a line break, as one change. Terminals paste a line break as CR.
    pub fn insert(&mut self, text: &str, multiline: bool) {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let text = if multiline { text } else { text.trim_end_matches('\n').replace('\n', " ") };
        self.replace(self.cursor..self.cursor, &text);
        self.last = Last::Other;
    }

    /// Returns whether the key was of use. `Up` in the first row and `Down` in the last are not.
    /// `width` is that of [`Editor::rows`].
    pub fn press(&mut self, key: KeyEvent, width: usize) -> bool {
        let Some(edit) = keys::edit_for(key) else { return false };
        let last = std::mem::take(&mut self.last);
        match edit {
            Edit::Type(letter) => self.type_in(letter, last == Last::Typed),
            Edit::Move(reach) => self.cursor = self.reach(reach),
            Edit::Row { down } => return self.move_by_a_row(down, width, last),
            Edit::Delete(reach) => self.replace(self.span_to(reach), ""),
            Edit::Cut(reach) => self.cut(reach, last == Last::Cut),
            Edit::Paste => self.paste(self.cursor),
            Edit::PasteOlder => {
                if let Last::Pasted { from } = last {
                    self.cuts.rotate_right(1);
                    self.paste(from);
                }
            }
            Edit::SwapLetters => self.swap(Reach::LetterBack, Reach::LetterOn),
            Edit::SwapWords => self.swap(Reach::WordBack, Reach::WordOn),
            Edit::Recase(case) => self.recase(case),
            Edit::Undo => self.undo(),
        }
        true
    }

    fn replace(&mut self, range: Range<usize>, text: &str) {
        if range.is_empty() && text.is_empty() {
            return;
        }
        let (inserted, removed) =
            (range.start..range.start + text.len(), self.text[range.clone()].to_owned());
        self.text.replace_range(range, text);
        let cursor = std::mem::replace(&mut self.cursor, inserted.end);
        self.changes.push(Change { inserted, removed, cursor });
    }

    /// A word typed in one go is undone in one go.
    fn type_in(&mut self, letter: char, goes_on: bool) {
        let begins_word = self.text[..self.cursor].ends_with(' ') && letter != ' ';
        self.replace(self.cursor..self.cursor, letter.encode_utf8(&mut [0; 4]));
        if let [.., earlier, _] = &mut self.changes[..]
            && goes_on
            && !begins_word
        {
            earlier.inserted.end = self.cursor;
            self.changes.pop();
        }
        self.last = Last::Typed;
    }

    fn undo(&mut self) {
        if let Some(Change { inserted, removed, cursor }) = self.changes.pop() {
            self.text.replace_range(inserted, &removed);
            self.cursor = cursor;
        }
    }

    /// Cuts that follow one another are pasted back as one.
    fn cut(&mut self, reach: Reach, goes_on: bool) {
        // At the edge of a line, the line break goes.
        let span = Some(self.span_to(reach)).filter(|span| !span.is_empty()).unwrap_or_else(|| {
            self.span_to(if reach.is_back() { Reach::LetterBack } else { Reach::LetterOn })
        });
        let text = &self.text[span.clone()];
        match self.cuts.last_mut().filter(|_| goes_on) {
            Some(latest) => latest.insert_str(if reach.is_back() { 0 } else { latest.len() }, text),
            None if text.is_empty() => return,
            None => self.cuts.push(text.to_owned()),
        }
        self.cuts.drain(..self.cuts.len().saturating_sub(CUTS_KEPT));
        self.replace(span, "");
        self.last = Last::Cut;
    }

    /// Puts the latest cut in the place of what lies between `from` and the cursor.
    fn paste(&mut self, from: usize) {
        if let Some(latest) = self.cuts.last().cloned() {
            self.replace(from..self.cursor, &latest);
            self.last = Last::Pasted { from };
        }
    }

    /// Swaps the unit before the cursor with the one after it, or at the end of a line the last two.
    fn swap(&mut self, back: Reach, on: Reach) {
        let line = self.reach(Reach::LineStart)..self.reach(Reach::LineEnd);
        let (text, cursor) = (&self.text[line.clone()], self.cursor - line.start);
        let second = back.from(text, on.from(text, cursor));
        let first = back.from(text, second);
        let (first, second) = (first..on.from(text, first), second..on.from(text, second));
        if first.end <= second.start && !first.is_empty() {
            let parts = [second.clone(), first.end..second.start, first.clone()];
            let swapped = parts.map(|part| &text[part]).concat();
            self.replace(line.start + first.start..line.start + second.end, &swapped);
        }
    }

    fn recase(&mut self, case: Case) {
        let span = self.span_to(Reach::WordOn);
        let text = &self.text[span.clone()];
        let capitals = match case {
            Case::Upper => text.len(),
            Case::Lower => 0,
            Case::Capital => {
                Reach::LetterOn.from(text, text.find(char::is_alphanumeric).unwrap_or(0))
            }
        };
        let recased = text[..capitals].to_uppercase() + &text[capitals..].to_lowercase();
        self.replace(span, &recased);
    }

    fn reach(&self, reach: Reach) -> usize {
        reach.from(&self.text, self.cursor)
    }

    fn span_to(&self, reach: Reach) -> Range<usize> {
        let end = self.reach(reach);
        end.min(self.cursor)..end.max(self.cursor)
    }
}

impl Reach {
    fn is_back(self) -> bool {
        matches!(
            self,
            Self::LetterBack | Self::WordBack | Self::SpaceBack | Self::LineStart | Self::Start
        )
    }

    /// The offset that it comes to. A letter is a whole grapheme.
    fn from(self, text: &str, at: usize) -> usize {
        let (before, after) = text.split_at(at);
        let (back, on) = (before.graphemes(true).rev(), after.graphemes(true));
        let in_word = |letter: &str| letter.starts_with(char::is_alphanumeric);
        match self {
            Self::LetterBack => at - back.take(1).map(str::len).sum::<usize>(),
            Self::LetterOn => at + on.take(1).map(str::len).sum::<usize>(),
            Self::WordBack => at - through_a_run(back, in_word),
            Self::WordOn => at + through_a_run(on, in_word),
            Self::SpaceBack => at - through_a_run(back, |it| !it.starts_with(char::is_whitespace)),
            Self::LineStart => before.rfind('\n').map_or(0, |end| end + 1),
            Self::LineEnd => at + after.find('\n').unwrap_or(after.len()),
            Self::Start => 0,
            Self::End => text.len(),
        }
    }
}

/// The bytes up to the far end of the first run of letters that belong.
fn through_a_run<'a>(letters: impl Iterator<Item = &'a str>, belongs: fn(&str) -> bool) -> usize {
    let mut begun = false;
    let within = |letter: &&str| {
        let belongs = belongs(letter);
        let over = begun && !belongs;
        begun |= belongs;
        !over
    };
    letters.take_while(within).map(str::len).sum()
}
