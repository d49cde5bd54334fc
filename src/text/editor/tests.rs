use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use proptest::prelude::*;

use super::Editor;
use crate::text::tests::{AWKWARD, made_of, seeded, texts};

const WIDTH: usize = 11;

/// As in `C-a`, `M-left` or `x`.
fn key(name: &str) -> KeyEvent {
    let (modifiers, name) = match name.split_at_checked(2) {
        Some(("C-", name)) => (KeyModifiers::CONTROL, name),
        Some(("M-", name)) => (KeyModifiers::ALT, name),
        _ => (KeyModifiers::NONE, name),
    };
    let code = match name {
        "left" => KeyCode::Left,
        "right" => KeyCode::Right,
        "up" => KeyCode::Up,
        "down" => KeyCode::Down,
        "home" => KeyCode::Home,
        "end" => KeyCode::End,
        "back" => KeyCode::Backspace,
        "del" => KeyCode::Delete,
        "space" => KeyCode::Char(' '),
        letter => KeyCode::Char(letter.parse().unwrap()),
    };
    KeyEvent::new(code, modifiers)
}

/// `^` marks the cursor, before and after.
fn after(marked: &str, keys: &str) -> String {
    let mut editor = Editor::new(&marked.replace('^', ""));
    while editor.before_cursor().len() > marked.find('^').unwrap() {
        editor.press(key("left"), WIDTH);
    }
    for name in keys.split(' ') {
        editor.press(key(name), WIDTH);
    }
    let (before, after) = editor.text().split_at(editor.before_cursor().len());
    format!("{before}^{after}")
}

#[test]
fn the_keys_do_what_they_do_in_a_shell() {
    for (before, keys, expected) in [
        ("one two^", "C-u", "^"),
        ("a\none ^two", "C-u", "a\n^two"),
        ("a\none^", "C-u C-u", "a^"),
        ("one ^two\nb", "C-k", "one ^\nb"),
        ("one ^two\nb", "C-k C-k C-a C-y", "two\n^one b"),
        ("see src/main.rs ^", "C-w", "see ^"),
        ("see src/main.rs^", "M-back", "see src/main.^"),
        ("a b c^", "C-w C-w C-y C-y", "a b cb c^"),
        ("a b^", "C-w left C-w C-y M-y", "b^ "),
        ("^one two", "M-d", "^ two"),
        ("see^ src/main.rs", "M-d", "see^/main.rs"),
        ("a\non^e", "C-a x C-e y", "a\nxoney^"),
        ("a\non^e", "home x end y", "a\nxoney^"),
        ("a\non^e", "M-< x C-end y", "xa\noney^"),
        ("one two three^", "M-b C-left M-left M-f C-right", "one two^ three"),
        ("ab^cd", "C-b C-d C-f C-h", "a^d"),
        ("ab^", "C-t", "ba^"),
        ("a^bc", "C-t", "ba^c"),
        ("^ab", "C-t", "^ab"),
        ("one, two^", "M-t", "two, one^"),
        ("^straße ÉTÉ éTÉ", "M-u M-l M-c", "STRASSE été Été^"),
        ("^", "a b space c C-7", "ab ^"),
        ("one^ two", "C-u C-k C-_ C-_", "one^ two"),
        ("a^", "C-q M-x C-r", "a^"),
    ] {
        assert_eq!(after(before, keys), expected, "{before:?} {keys}");
    }
}

#[test]
fn a_letter_is_what_a_reader_takes_for_one() {
    for letter in
        ["👨‍👩‍👧‍👦", "👍🏽", "🇯🇵", "1️⃣", "e\u{301}", "कि", "한", "\u{1112}\u{1161}\u{11AB}", "שָׁ", "ที่"]
    {
        assert_eq!(after(&format!("^{letter}{letter}"), "del"), format!("^{letter}"));
        assert_eq!(after(&format!("a{letter}^"), "left"), format!("a^{letter}"));
        assert_eq!(after(&format!("^{letter}a"), "right"), format!("{letter}^a"));
        assert_eq!(after(&format!("a{letter}^"), "C-t"), format!("{letter}a^"));
    }
    assert_eq!(after("да नमस्ते^", "M-b"), "да ^नमस्ते");
    assert_eq!(after("你好\u{3000}世界 👍🏽^", "C-w C-w"), "你好\u{3000}^");
}

#[test]
fn backspace_takes_an_emoji_whole_and_a_mark_alone() {
    for whole in ["👨‍👩‍👧‍👦", "👍🏽", "🇯🇵", "1️⃣", "ℹ️", "e\u{301}", "\u{1112}\u{1161}\u{11AB}"]
    {
        assert_eq!(after(&format!("{whole}{whole}^"), "back"), format!("{whole}^"));
    }
    for (typed, left) in [("ที่", "ที"), ("น้ำ", "น้"), ("कि", "क"), ("क्ष", "क्"), ("கொ", "க")]
    {
        assert_eq!(after(&format!("{typed}^"), "back"), format!("{left}^"));
    }
}

#[test]
fn a_line_longer_than_a_jump_can_be_edited_at_its_end() {
    let long = "x".repeat(70_000);
    let edited = after(&format!("{long} a👍🏽b^"), "left back left y");
    assert_eq!(edited.strip_prefix(&long), Some(" y^ab"));
}

#[test]
fn up_and_down_go_by_rows_on_screen_and_keep_their_column() {
    for (before, keys, expected) in [
        ("one two three fo^ur", "up", "one two^ three four"),
        ("on^e two three four", "down", "one two th^ree four"),
        ("abcde\nx\nabcd^e", "up up", "abcd^e\nx\nabcde"),
        ("日本語\nabc^d", "C-p", "日^本語\nabcd"),
        ("a\x1bb\nabcdef^g", "up", "a\x1b^b\nabcdefg"),
    ] {
        assert_eq!(after(before, keys), expected, "{before:?} {keys}");
    }
    let mut editor = Editor::new("one two three four");
    let used = ["down", "up", "up"].map(|name| editor.press(key(name), WIDTH));
    assert_eq!(used, [false, true, false]);
}

#[test]
fn the_rows_shown_are_those_round_the_cursor() {
    let mut editor = Editor::new("1\n2\n3\n");
    editor.insert("日本\t語\r\nx", true);
    editor.press(key("up"), WIDTH);
    editor.press(key("end"), WIDTH);
    let (rows, cursor) = editor.rows(WIDTH, 3);
    assert_eq!((texts(&rows), cursor), (["3", "日本⇥語", "x"].map(String::from).into(), (7, 1)));
}

#[test]
fn altgr_types_its_character() {
    let mut editor = Editor::default();
    editor.press(KeyEvent::new(KeyCode::Char('@'), KeyModifiers::CONTROL | KeyModifiers::ALT), 9);
    assert_eq!(editor.text(), "@");
}

const KEYS: &[&str] = &[
    "a", "space", "\u{301}", "🇯", "\u{200D}", "left", "right", "up", "down", "home", "end", "back",
    "del", "M-b", "M-f", "M-d", "M-back", "C-w", "C-u", "C-k", "C-y", "M-y", "C-t", "M-t", "M-u",
    "M-c", "C-_",
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_keys_leave_the_cursor_in_view_and_can_be_undone(
        lines in prop::collection::vec(made_of(AWKWARD), 1..3),
        keys in prop::collection::vec(prop::sample::select(KEYS), 0..20),
        width in 0..20usize,
    ) {
        let text = lines.join("\n");
        let mut editor = Editor::new(&text);
        for name in &keys {
            editor.press(key(name), width);
            let (rows, (column, row)) = editor.rows(width, 3);
            prop_assert!(row < rows.len() && column < width.max(1));
        }
        // A swap or a change of case is a cut and an insertion.
        for _ in 0..2 * keys.len() {
            editor.press(key("C-_"), width);
        }
        prop_assert_eq!(editor.text(), text);
    }
}

#[test]
fn one_undo_takes_back_all_of_a_swap_or_a_change_of_case() {
    for keys in ["M-t", "C-t", "M-b M-u", "M-t M-t C-_"] {
        assert_eq!(
            after("one two three^", &format!("{keys} C-_")).replace('^', ""),
            "one two three"
        );
    }
}
