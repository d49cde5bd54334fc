//! Text being typed. ratatui-textarea holds it, and has the cursor, words, cuts and undo.
//!
//! This adds what it lacks: a shell's keys, letters of several code points, and rows in which
//! hidden characters are visible.

mod keys;
mod letters;
mod rows;
#[cfg(test)]
mod tests;

use std::ops::Range;

use crossterm::event::KeyEvent;
use ratatui_textarea::{CursorMove, DataCursor, TextArea};

pub use self::keys::EDITING_KEYS;
use self::keys::{Edit, Reach};

/// How many of the latest cuts can be pasted back.
const CUTS_KEPT: usize = 16;

#[derive(Clone, Debug)]
pub struct Editor {
    area: TextArea<'static>,
    /// The area's lines joined, since every frame asks for them so.
    text: String,
    /// The latest last. The area itself keeps only one.
    cuts: Vec<String>,
    /// To the area, rewriting is a removal and an insertion. This is the text between the two, for each.
    half_rewritten: Vec<String>,
    last: Last,
}

/// What the last key did, where the next one carries it on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Last {
    #[default]
    Other,
    Cut,
    Pasted,
    /// Moved up or down, aiming for this column.
    Row {
        column: usize,
    },
}

impl Default for Editor {
    fn default() -> Self {
        Self::new("")
    }
}

impl Editor {
    /// With the cursor at the end.
    pub fn new(text: &str) -> Self {
        let mut area = TextArea::from(text.split('\n'));
        area.set_max_histories(usize::MAX);
        let mut editor = Self {
            area,
            text: text.to_owned(),
            cuts: Vec::new(),
            half_rewritten: Vec::new(),
            last: Last::Other,
        };
        editor.go(Reach::End);
        editor
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn before_cursor(&self) -> &str {
        let earlier = &self.area.lines()[..self.area.cursor().0];
        let line_start: usize = earlier.iter().map(|line| line.len() + 1).sum();
        &self.text[..line_start + self.line().1]
    }

    /// Inserts pasted text, or a line break, as one change. Terminals paste a line break as CR.
    pub fn insert(&mut self, text: &str, multiline: bool) {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let text = if multiline { text } else { text.trim_end_matches('\n').replace('\n', " ") };
        self.area.insert_str(text);
        self.text = self.area.lines().join("\n");
        self.last = Last::Other;
    }

    /// Returns whether the key was of use. `Up` in the first row and `Down` in the last are not.
    /// `width` is that of [`Editor::rows`].
    pub fn press(&mut self, key: KeyEvent, width: usize) -> bool {
        let Some(edit) = keys::edit_for(key) else { return false };
        let last = std::mem::take(&mut self.last);
        let (line, at) = self.line();
        match edit {
            Edit::Type(letter) => self.area.insert_char(letter),
            Edit::Move(reach) => self.go(reach),
            Edit::Row { down } => return self.move_by_a_row(down, width, last),
            Edit::Delete(reach) => _ = self.take(reach),
            Edit::Cut(reach) => self.cut(reach, last == Last::Cut),
            Edit::Paste => self.paste(),
            Edit::PasteOlder if last == Last::Pasted => {
                self.area.undo();
                self.cuts.rotate_right(1);
                self.paste();
            }
            Edit::PasteOlder => {}
            Edit::SwapLetters => self.rewrite(letters::swap_letters(line, at)),
            Edit::SwapWords => self.rewrite(letters::swap_words(line, at)),
            Edit::Recase(case) => self.rewrite(letters::recase(line, at, case)),
            Edit::Undo => self.undo(),
        }
        self.text = self.area.lines().join("\n");
        true
    }

    /// The cursor's line, and its byte offset there.
    fn line(&self) -> (&str, usize) {
        let DataCursor(row, column) = self.area.cursor();
        let line = &self.area.lines()[row];
        (line, line.char_indices().nth(column).map_or(line.len(), |(at, _)| at))
    }

    fn go(&mut self, reach: Reach) {
        use CursorMove::*;
        let (line, at) = self.line();
        let moves: &[CursorMove] = match reach {
            Reach::LetterBack | Reach::TypedBack | Reach::SpaceBack if at == 0 => &[Back],
            Reach::LetterOn | Reach::WordOn if at == line.len() => &[Forward],
            Reach::LetterBack => return self.go_in_line(letters::letter_back(line, at)),
            Reach::TypedBack => return self.go_in_line(letters::typed_back(line, at)),
            Reach::SpaceBack => return self.go_in_line(letters::space_back(line, at)),
            Reach::LetterOn => return self.go_in_line(letters::letter_on(line, at)),
            Reach::WordOn => return self.go_in_line(letters::word_on(line, at)),
            Reach::WordBack => &[WordBack],
            Reach::LineStart => &[Head],
            Reach::LineEnd => &[End],
            Reach::Start => &[Top, Head],
            Reach::End => &[Bottom, End],
        };
        for step in moves {
            self.area.move_cursor(*step);
        }
    }

    fn go_in_line(&mut self, at: usize) {
        let DataCursor(row, from) = self.area.cursor();
        let line = &self.area.lines()[row];
        let column = line[..at].chars().count();
        // A jump reaches only 65,535 characters into a line. The rest of the way is walked.
        let (step, times) = match (u16::try_from(row), u16::try_from(column)) {
            _ if at == line.len() => (CursorMove::End, 1),
            (Ok(row), Ok(column)) => (CursorMove::Jump(row, column), 1),
            _ if column < from => (CursorMove::Back, from - column),
            _ => (CursorMove::Forward, column - from),
        };
        for _ in 0..times {
            self.area.move_cursor(step);
        }
    }

    /// Removes what lies between the cursor and there, and returns it.
    fn take(&mut self, reach: Reach) -> Option<String> {
        self.area.start_selection();
        self.go(reach);
        self.area.cut().then(|| self.area.yank_text())
    }

    /// Cuts that follow one another are pasted back as one.
    fn cut(&mut self, reach: Reach, goes_on: bool) {
        // At the edge of a line, the line break goes.
        let line_break = if reach.is_back() { Reach::LetterBack } else { Reach::LetterOn };
        let Some(text) = self.take(reach).or_else(|| self.take(line_break)) else { return };
        match self.cuts.last_mut().filter(|_| goes_on) {
            Some(latest) if reach.is_back() => latest.insert_str(0, &text),
            Some(latest) => latest.push_str(&text),
            None => self.cuts.push(text),
        }
        self.cuts.drain(..self.cuts.len().saturating_sub(CUTS_KEPT));
        self.last = Last::Cut;
    }

    fn paste(&mut self) {
        if let Some(latest) = self.cuts.last() {
            self.area.set_yank_text(latest);
            self.area.paste();
            self.last = Last::Pasted;
        }
    }

    /// Puts new text in the place of a part of the cursor's line.
    fn rewrite(&mut self, change: Option<(Range<usize>, String)>) {
        if let Some((part, text)) = change {
            self.go_in_line(part.start);
            self.area.start_selection();
            self.go_in_line(part.end);
            if self.area.cut() {
                self.half_rewritten.push(self.area.lines().join("\n"));
            }
            self.area.insert_str(text);
        }
    }

    fn undo(&mut self) {
        self.area.undo();
        let text = self.area.lines().join("\n");
        if self.half_rewritten.pop_if(|half| *half == text).is_some() {
            self.area.undo();
        }
    }
}
