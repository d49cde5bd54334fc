use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::*;

pub fn texts(lines: &[Line]) -> Vec<String> {
    lines.iter().map(|line| line.text().trim_end().to_owned()).collect()
}

/// What a search highlights in some rows.
pub fn hits(rows: &[Line], needle: &Needle) -> Vec<String> {
    let spans = rows.iter().flat_map(|row| row.highlighted(needle).spans().to_vec());
    spans.filter(|span| span.wash == Wash::Match).map(|span| span.text).collect()
}

pub fn seeded() -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    let failure_persistence = None;
    ProptestConfig { rng_seed, failure_persistence, cases: 1000, ..ProptestConfig::default() }
}

#[test]
fn hidden_characters_become_marks() {
    for (text, shown) in [
        ("\x1b[31mred\r\n", "<ESC>[31mred<CR><LF>"),
        ("a\u{202E}b\u{2028}\u{9B}", "a<U+202E>b<U+2028><U+009B>"),
        ("pay\u{200B}\u{AD}\u{200D}pal\u{3164}", "pay<U+200B><U+00AD><U+200D>pal<U+3164>"),
        ("a\u{FE0F} ❤\u{FE0F}\u{FE0F} 1\u{FE0F}", "a<U+FE0F> ❤\u{FE0F}<U+FE0F> 1<U+FE0F>"),
        ("🏴\u{E0068}\u{E0069}\u{E007F}", "🏴<U+E0068><U+E0069><U+E007F>"),
        ("\u{301}a\u{1161}\tb", "<U+0301>a<U+1161>⇥b"),
    ] {
        assert_eq!(visible(text), shown);
    }
}

#[test]
fn ordinary_writing_is_left_alone() {
    let scotland = "🏴\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}";
    let emoji = "👨‍👩‍👧‍👦👩🏽‍❤️‍💋‍👨🏿 🏳️‍🌈 🇯🇵 1️⃣ ☺︎";
    for text in [
        scotland,
        emoji,
        "日本語 葛\u{E0100} ｶﾞ",
        "e\u{301} שָׁלוֹם",
        "می\u{200C}خواهم",
        "क्\u{200D}ष ที่นี่",
    ] {
        assert_eq!(visible(text), text);
    }
}

#[test]
fn a_block_keeps_its_line_breaks_and_tabs() {
    let text = "a\tb\r\nc\rd\n\x07";
    assert_eq!(visible_block(text), "a\tb\r\nc<CR>d\n<BEL>");
    assert_eq!(count_hidden(text), 2);
    assert_eq!(texts(&paragraphs(text, Tone::Plain)), ["a   b", "c<CR>d", "<BEL>"]);
}

#[test]
fn lines_wrap_at_words_and_hang() {
    let line = Line::of("one two", Tone::Plain).with(" three abcdefghijkl", Tone::Bad).hanging(2);
    assert_eq!(texts(&line.wrap(7)), ["one two", "  three", "  abcde", "  fghij", "  kl"]);
    assert_eq!(Line::new().wrap(0), [Line::new()]);
}

#[test]
fn spread_cuts_the_left_first() {
    let spread = |width| {
        Line::spread(Line::of("日本語 title", Tone::Plain), Line::of("15m", Tone::Muted), width)
            .text()
    };
    assert_eq!(
        [spread(17), spread(8), spread(2), spread(0)],
        ["日本語 title  15m", "日…  15m", "1…", ""]
    );
}

#[test]
fn a_search_is_literal_with_smart_case_and_crosses_spans() {
    let needle = |text| Needle::new(text).unwrap();
    assert!(needle("é.").is_in("CAFÉ.") && !needle("É").is_in("café") && !needle("a.").is_in("ab"));
    let line = Line::of("roll", Tone::Plain).with("back now", Tone::Code);
    assert_eq!(hits(&[line], &needle("llb")), ["ll", "b"]);
}

#[test]
fn a_search_crosses_the_rows_of_a_wrapped_line() {
    let needle = Needle::new("two three").unwrap();
    let rows = Line::of("one two three four five", Tone::Plain).wrap(8);
    let behind_a_bar = |row: &Line| Line::of("│ ", Tone::Faint).join(row.clone());
    let rows: Vec<_> = rows.iter().map(behind_a_bar).collect();
    assert_eq!(
        rows.iter().map(|row| row.contains(&needle)).collect::<Vec<_>>(),
        [true, true, false, false]
    );
    assert_eq!(hits(&rows, &needle), ["two ", "three"]);
}

#[test]
fn times_and_counts_read_well() {
    assert_eq!(
        [-5, 12, 900, 7200, 7500, 300_000].map(age),
        ["0s", "12s", "15m", "2h", "2h 5m", "3d"]
    );
    assert_eq!([-1, 84, 3723].map(countdown), ["0:00", "1:24", "1:02:03"]);
    assert_eq!([1, 3, 12, 22, 111].map(ordinal), ["1st", "3rd", "12th", "22nd", "111th"]);
    assert_eq!(
        [count(1, "reply"), count(2, "reply"), count(0, "day")],
        ["1 reply", "2 replies", "0 days"]
    );
    assert_eq!(list(&["a", "b", "c"]), "a, b and c");
}

pub fn made_of(parts: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(parts), 0..40).prop_map(|parts| parts.concat())
}

pub const AWKWARD: &[&str] = &[
    "a", "word", " ", " ", "日", "。", "👩", "\u{200D}", "\u{FE0F}", "❤", "🇯", "\u{301}",
    "\u{1161}", "\u{600}", "ﾞ", "لا", "\x1b", "\r", "\t", "\u{202E}",
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn ratatui_draws_all_of_visible_text_at_the_measured_width(text in made_of(AWKWARD)) {
        let shown = visible(&text);
        let mut buffer = Buffer::empty(Rect::new(0, 0, 400, 1));
        let (end, _) = buffer.set_stringn(0, 0, &shown, 400, Style::new());
        prop_assert_eq!(usize::from(end), width(&shown));
        prop_assert!(cells(&shown).all(|(_, width)| width > 0));
    }

    #[test]
    fn wrapping_fits_and_loses_nothing(text in made_of(AWKWARD), width in 0..30usize, indent in 0..40usize) {
        let line = Line::of(&text, Tone::Plain).hanging(indent);
        let rows = line.wrap(width);
        prop_assert_eq!(texts(&rows).concat().replace(' ', ""), line.text().replace(' ', ""));
        prop_assert!(rows.iter().all(|row| row.width() <= width || cells(row.text().trim()).count() <= 2));
        prop_assert!(line.truncated(width).width() <= width);
    }
}

#[test]
fn a_control_is_found_wherever_it_stands_in_plain_text() {
    for (c, at) in ('\0'..='\u{9f}').flat_map(|c| (0..20).map(move |at| (c, at))) {
        let text = format!("{}{c}{}", "~".repeat(at), " ".repeat(20));
        assert_eq!(hidden(&text).next(), c.is_control().then_some((at, c)));
    }
}
