//! The editing keys of readline, with the arrows and the keys beside them.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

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
    /// A word is letters and digits.
    WordBack,
    WordOn,
    /// Back to white space.
    SpaceBack,
    LineStart,
    LineEnd,
    Start,
    End,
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
    Some(match (key.code, ctrl, alt) {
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

        (KeyCode::Backspace, false, false) | (Char('h'), true, false) => Delete(LetterBack),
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
