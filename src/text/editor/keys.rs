//! The editing keys of readline, with the arrows and the keys beside them.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

/// For the help and the manual.
pub const EDITING_KEYS: [(&str, &str); 12] = [
    ("ctrl-a ctrl-e", "To the start or the end of the line, as do Home and End"),
    ("ctrl-b ctrl-f", "Back or on by a letter"),
    ("alt-b alt-f", "Back or on by a word, as do the arrows with Ctrl or Alt"),
    ("ctrl-p ctrl-n", "Up or down by a row"),
    ("alt-< alt->", "To the start or the end of the text"),
    ("ctrl-h ctrl-d", "Delete the letter before or at the cursor"),
    ("ctrl-u ctrl-k", "Cut to the start or the end of the line"),
    ("ctrl-w alt-d", "Cut back to a space, or a word on; Alt-Backspace cuts a word back"),
    ("ctrl-y alt-y", "Paste the last cut, or then the one before it"),
    ("ctrl-t alt-t", "Swap two letters, or two words"),
    ("alt-u alt-l alt-c", "Put a word in upper case, in lower case, or with a capital"),
    ("ctrl-_", "Undo"),
];

pub enum Edit {
    Type(char),
    Move(Reach),
    Row {
        down: bool,
    },
    Delete(Reach),
    /// Deletes, and keeps the text for pasting.
    Cut(Reach),
    Paste,
    PasteOlder,
    SwapLetters,
    SwapWords,
    Recase(Case),
    Undo,
}

#[derive(Clone, Copy)]
pub enum Reach {
    LetterBack,
    LetterOn,
    /// Back over what one key typed, which may be a mark on a letter.
    TypedBack,
    WordBack,
    WordOn,
    /// Back to white space.
    SpaceBack,
    LineStart,
    LineEnd,
    Start,
    End,
}

impl Reach {
    pub fn is_back(self) -> bool {
        !matches!(self, Self::LetterOn | Self::WordOn | Self::LineEnd | Self::End)
    }
}

pub enum Case {
    Upper,
    Lower,
    Capital,
}

pub fn edit_for(key: KeyEvent) -> Option<Edit> {
    use {Edit::*, KeyCode::Char, Reach::*};
    let [ctrl, alt] =
        [KeyModifiers::CONTROL, KeyModifiers::ALT].map(|held| key.modifiers.contains(held));
    let code = match key.code {
        Char(letter) if alt && !ctrl => Char(letter.to_ascii_lowercase()),
        code => code,
    };
    Some(match (code, ctrl, alt) {
        (Char(letter), false, false) => Type(letter),
        // Windows reports AltGr as Ctrl and Alt.
        (Char(letter), true, true) if !letter.is_ascii_alphabetic() => Type(letter),

        (KeyCode::Left, false, false) | (Char('b'), true, false) => Move(LetterBack),
        (KeyCode::Right, false, false) | (Char('f'), true, false) => Move(LetterOn),
        (KeyCode::Left, ..) | (Char('b'), false, true) => Move(WordBack),
        (KeyCode::Right, ..) | (Char('f'), false, true) => Move(WordOn),
        (KeyCode::Home, false, _) | (Char('a'), true, false) => Move(LineStart),
        (KeyCode::End, false, _) | (Char('e'), true, false) => Move(LineEnd),
        (KeyCode::Home, ..) | (Char('<'), false, true) => Move(Start),
        (KeyCode::End, ..) | (Char('>'), false, true) => Move(End),
        (KeyCode::Up, ..) | (Char('p'), true, false) => Row { down: false },
        (KeyCode::Down, ..) | (Char('n'), true, false) => Row { down: true },

        (KeyCode::Backspace, false, false) | (Char('h'), true, false) => Delete(TypedBack),
        (KeyCode::Delete, false, false) | (Char('d'), true, false) => Delete(LetterOn),
        (KeyCode::Backspace, ..) | (Char('h'), true, true) => Cut(WordBack),
        (KeyCode::Delete, ..) | (Char('d'), false, true) => Cut(WordOn),
        (Char('w'), true, false) => Cut(SpaceBack),
        (Char('u'), true, false) => Cut(LineStart),
        (Char('k'), true, false) => Cut(LineEnd),
        (Char('y'), true, false) => Paste,
        (Char('y'), false, true) => PasteOlder,

        (Char('t'), true, false) => SwapLetters,
        (Char('t'), false, true) => SwapWords,
        (Char('u'), false, true) => Recase(Case::Upper),
        (Char('l'), false, true) => Recase(Case::Lower),
        (Char('c'), false, true) => Recase(Case::Capital),
        // Terminals send one byte for Ctrl-_, Ctrl-/ and Ctrl-7, which crossterm reads as the last.
        (Char('_' | '/' | '7'), true, false) => Undo,
        _ => return None,
    })
}
