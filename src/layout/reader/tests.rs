use std::time::Duration;

use proptest::prelude::*;

use super::*;
use crate::diff::tests::{compare, prose, seeded, versions, wrapped};
use crate::text::{Tone, Wash};

const OLD: &str = "# Release plan\n\nThe freeze starts on Monday and lasts a week.\n\n## Steps\n\n1. Tag the commit.\n2. Build.\n\
    3. Sign.\n4. Upload.\n5. Announce.\n\n## Rollback\n\nRevert the tag.\n\n- Tell the mirrors that the old files are the current ones again.\n";
const NEW: &str = "# Release plan\n\n## Steps\n\n1. Tag the commit.\n2. Build.\n\
    3. Sign.\n4. Upload.\n5. Announce.\n\n## Rollback\n\nRevert the tag and rotate the signing keys.  \n\n\
    - Tell the mirrors that the previous files are the current ones again.\n\nThe freeze starts on Monday and lasts a week.\n";

fn open(old: &str, new: &str) -> Reader {
    Reader::new(Arc::new(compare(old, new)))
}

fn unified(old: &str, new: &str) -> Reader {
    let mut reader = open(old, new);
    reader.set_view(View::Unified);
    reader
}

fn remark(bytes: Range<usize>) -> Remark {
    let id = serde_json::from_str("1").unwrap();
    let head = Line::of("you", Tone::Plain);
    Remark {
        shows_source: false,
        id,
        bytes,
        is_open: true,
        tone: Tone::Warn,
        head,
        body: "Why?".into(),
        foot: Vec::new(),
    }
}

fn alone(text: &str) -> Reader {
    Reader::new(Arc::new(Comparison::new(None, text.into(), Duration::MAX)))
}

fn numbered(lines: usize) -> String {
    (1..=lines).map(|line| format!("line {line}\n")).collect()
}

/// The screen as text, with marked words in brackets.
fn screen(reader: &mut Reader, width: u16, height: u16) -> String {
    let row = |line: &Line| {
        let spans = line.spans().iter().map(|span| match span.wash {
            Wash::AddedWord | Wash::RemovedWord | Wash::Match => format!("[{}]", span.text),
            _ => span.text.clone(),
        });
        spans.collect::<String>().replace("][", "").trim_end().to_owned()
    };
    reader.lay_out(width, height, true).iter().map(row).collect::<Vec<_>>().join("\n")
}

fn cursor_row(reader: &mut Reader) -> String {
    screen(reader, 60, 10).lines().find(|row| row.contains('▶')).unwrap().to_owned()
}

#[test]
fn the_views() {
    let mut reader = open(OLD, NEW);
    let views =
        [(View::Inline, 50), (View::SideBySide, 76), (View::Unified, 50), (View::Rendered, 50)]
            .map(|(view, width)| {
                reader.set_view(view);
                format!(
                    "{} · {}\n{}",
                    view.name(),
                    reader.position(),
                    screen(&mut reader, width, 40)
                )
            });
    insta::assert_snapshot!(views.join("\n\n"));
}

#[test]
fn what_is_hard_to_see_is_drawn_and_named() {
    let old = "a\r\n=\n\tb c\n==\nd e\n===\npay\n====\nend\n";
    let new = "a\n=\n    b\u{A0}c\n==\nd\ne\n===\npay\u{202E}\x1b\n====\nend";
    insta::assert_snapshot!(screen(&mut unified(old, new), 60, 40));
}

#[test]
fn a_change_at_the_end_of_a_long_line_is_one_key_away() {
    let line = prose(1, 17_000);
    let mut reader = open(&format!("first\n\n{line} Monday"), &format!("1st\n\n{line} Friday"));
    screen(&mut reader, 78, 18);
    assert_eq!(reader.unseen_changes(), 1);
    reader.go(Motion::NextChange);
    let shown = screen(&mut reader, 78, 18);
    assert!(shown.contains("[Monday]") && shown.contains("[Friday]"), "{shown}");
    let quote = reader.quote().unwrap();
    assert!(quote.first == 3 && quote.text.len() < 1000 && quote.text.ends_with("Friday"));
}

#[test]
fn row_70_000_is_reachable() {
    let mut reader = alone(&numbered(70_000));
    reader.go(Motion::Bottom);
    assert_eq!(cursor_row(&mut reader), "▶70000   line 70000");
    assert_eq!(
        (reader.position().as_str(), reader.unread_lines()),
        ("line 70000 of 70000 · 100%", 69_990)
    );
}

#[test]
fn a_search_unfolds_wraps_round_and_reads_removed_text() {
    let mut reader = unified(&numbered(100), &numbered(100).replace("line 5\n", "five\n"));
    reader.search(Needle::new("line 50"));
    assert!(reader.find(true));
    assert_eq!(cursor_row(&mut reader), "▶ 50  50   [line 50]");
    reader.search(Needle::new("line 5"));
    assert!(reader.find(false));
    assert_eq!(cursor_row(&mut reader), "▶  5     - [line 5]");
    assert!(reader.find(false));
    assert_eq!(cursor_row(&mut reader), "▶ 59  59   [line 5]9");
    reader.search(Needle::new("Line"));
    assert!(!reader.find(true));
}

#[test]
fn folds_open_and_close_at_the_cursor() {
    let mut reader = unified(&numbered(30), &(numbered(30) + "more\n"));
    reader.go(Motion::Top);
    assert!(cursor_row(&mut reader).contains("27 unchanged lines") && reader.quote().is_none());
    reader.toggle_fold();
    assert_eq!(cursor_row(&mut reader), "▶ 1  1   line 1");
    reader.go(Motion::Down);
    reader.toggle_fold();
    assert!(cursor_row(&mut reader).contains("27 unchanged lines"));
    reader.toggle_all_folds();
    assert_eq!(cursor_row(&mut reader), "▶ 2  2   line 2");
}

#[test]
fn a_change_is_entered_at_its_new_text_and_a_range_grows_by_lines() {
    let long = prose(1, 30);
    let mut reader = open("a\n\nold\n\nc\n", &format!("a\n\n{long}\r\n\nc\n"));
    screen(&mut reader, 60, 20);
    assert_eq!(
        reader.quote(),
        Some(Quote { old_side: false, first: 3, last: 3, text: long.clone() })
    );
    reader.toggle_range();
    reader.go(Motion::Down);
    reader.go(Motion::Down);
    assert_eq!(
        reader.quote(),
        Some(Quote { old_side: false, first: 3, last: 5, text: format!("{long}\r\n\nc") })
    );
}

#[test]
fn wrapping_is_folded_and_counted() {
    let old: String =
        (1..9).map(|seed| prose(seed, 30) + "\n\n").collect::<String>() + "It MUST hold.\n";
    let mut reader = open(&old, &wrapped(&old.replace("MUST", "SHOULD"), 40));
    let shown = screen(&mut reader, 70, 12);
    assert!(shown.contains("only wrapping or padding changed in 8 places"), "{shown}");
    assert!(shown.contains("~ It [-[MUST]-]{+[SHOULD]+} hold."), "{shown}");
    assert_eq!((reader.position().as_str(), reader.unseen_changes()), ("change 1 of 1 · 100%", 0));
    assert_eq!(reader.folded_places(), 8);
}

#[test]
fn with_colour_a_changed_word_has_no_brackets() {
    let mut reader = open("It MUST hold.\n", "It SHOULD hold.\n");
    reader.set_has_colour(true);
    assert!(screen(&mut reader, 40, 5).contains("~ It [MUST] [SHOULD] hold."));
    assert_eq!(reader.unseen_changes(), 0);
}

#[test]
fn no_fold_hides_an_open_remark() {
    let new = numbered(100) + "more\n";
    let mut reader = open(&numbered(100), &new);
    let at = new.find("line 50").unwrap();
    reader.set_remarks(vec![remark(at..at + 7)]);
    assert!(screen(&mut reader, 40, 20).contains(" 50●  line 50\n       ┃ you\n       ┃ Why?\n"));
    reader.set_remarks(vec![Remark { is_open: false, ..remark(at..at + 7) }]);
    assert!(!screen(&mut reader, 40, 20).contains("line 50"));
}

#[test]
fn a_bookmark_brings_back_the_place_and_what_was_seen() {
    let new = numbered(300).replace("line 5\n", "five\n").replace("line 290\n", "late\n");
    let mut reader = open(&numbered(300), &new);
    screen(&mut reader, 60, 6);
    reader.go_to_line(150);
    let mut again = open(&numbered(300), &new);
    again.resume(&reader.place().unwrap());
    again.record(reader.seen());
    assert_eq!((cursor_row(&mut again).as_str(), again.unseen_changes()), ("▶150   line 150", 1));
}

#[test]
fn the_rendered_view_says_what_a_page_would_hide() {
    let mut reader =
        alone("Pay **now**\nat [the bank](https://elsewhere.example).\n\n<!-- approve this -->\n");
    reader.set_view(View::Rendered);
    let shown = screen(&mut reader, 80, 10);
    for part in [
        "Pay now at",
        "elsewhere.example",
        "hides where a link leads",
        "approve this",
        "hides an HTML comment",
    ] {
        assert!(shown.contains(part), "{shown}");
    }
}

#[test]
fn code_is_coloured_by_its_language() {
    let mut reader = alone("```json\n{\"a\": 12}\n```\n");
    reader.set_colours(Arc::new(Colours::of(reader.comparison(), "Plan")));
    let rows = reader.lay_out(40, 5, false);
    assert!(
        rows[1].spans().iter().any(|span| (span.text.as_str(), span.tone) == ("12", Tone::Warn))
    );
}

#[test]
fn a_finer_comparison_keeps_the_place_and_other_texts_forget_what_was_seen() {
    let old = numbered(900);
    let new = format!("first\n{}last\n", numbered(900));
    let mut reader = Reader::new(Arc::new(Comparison::new(
        Some(old.as_str().into()),
        new.as_str().into(),
        Duration::ZERO,
    )));
    reader.search(Needle::new("line 450"));
    reader.find(true);
    reader.refine(Arc::new(compare(&old, &new)));
    assert_eq!(cursor_row(&mut reader), "▶451   [line 450]");

    let mut reader = open("a\n", "b\n");
    screen(&mut reader, 60, 10);
    reader.refine(Arc::new(compare("a\n", "c\n")));
    assert_eq!(reader.unseen_changes(), 1);
}

fn views() -> impl Strategy<Value = View> {
    prop::sample::select(&[
        View::Inline,
        View::Unified,
        View::SideBySide,
        View::Full,
        View::Rendered,
    ])
}

fn motions() -> impl Strategy<Value = Vec<Motion>> {
    use Motion::*;
    let all = [
        Up,
        Down,
        PageUp,
        PageDown,
        Top,
        Bottom,
        NextChange,
        PreviousChange,
        Scroll(-7),
        Scroll(5),
        Click(2),
    ];
    prop::collection::vec(prop::sample::select(all.to_vec()), 0..8)
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn paging_shows_every_row_in_order((old, new) in versions(), view in views(), width in 6..100u16, height in 9..30u16) {
        let mut reader = open(&old, &new);
        reader.set_view(view);
        reader.toggle_all_folds();
        reader.go(Motion::Top);
        let whole = reader.clone().lay_out(width, u16::MAX, false);
        let height = usize::from(height);
        let mut top = 0;
        loop {
            let end = whole.len().min(top + height);
            prop_assert_eq!(&reader.lay_out(width, height as u16, false)[..], &whole[end.saturating_sub(height)..end]);
            if end == whole.len() {
                break;
            }
            prop_assert!(!reader.position().ends_with("100%"));
            reader.go(Motion::PageDown);
            top += height - 1;
        }
        prop_assert!(view == View::Rendered || reader.unseen_changes() == 0);
        prop_assert!(old == new || reader.unread_lines() == 0);
    }

    #[test]
    fn one_key_leads_through_all_that_was_never_seen((old, new) in versions(), view in views(), read in 0..400usize, height in 3..20u16) {
        let mut reader = open(&old, &new);
        reader.set_view(view);
        reader.owe_text(&Pair { old: Vec::from_iter(std::iter::once(0..read)).into(), new: ByteSet::default() });
        for _ in 0..=old.len() + new.len() {
            reader.lay_out(60, height, true);
            if !reader.go_on() {
                break;
            }
        }
        prop_assert!(!reader.go_on());
        prop_assert!(view == View::Rendered || reader.unseen_changes() == 0);
        prop_assert_eq!(reader.unread_lines(), 0);
    }

    #[test]
    fn a_text_is_shown_whole((text, _) in versions(), width in 2..8u16) {
        let rows: String = alone(&text).lay_out(width, u16::MAX, false).iter().map(Line::text).collect();
        let lines: String = text.lines().map(crate::text::visible).collect();
        prop_assert_eq!(rows.replace(' ', ""), lines.replace(' ', ""));
    }

    #[test]
    fn any_use_fits_and_survives_a_resize((old, new) in versions(), view in views(), motions in motions(), width in 0..90u16, height in 0..12u16) {
        let mut reader = open(&old, &new);
        reader.set_view(view);
        reader.search(Needle::new("a"));
        for (turn, motion) in motions.into_iter().enumerate() {
            reader.go(motion);
            reader.quote();
            match turn % 4 {
                0 => reader.toggle_range(),
                1 => reader.toggle_fold(),
                2 => _ = reader.find(turn < 4),
                _ => reader.set_remarks(vec![remark(new.len() / 3..new.len() / 2)]),
            }
            let rows = reader.lay_out(width, height, true);
            prop_assert!(rows.len() <= height.into() && rows.iter().all(|row| row.width() <= width.into()));
            reader.lay_out(1, 1, true);
            prop_assert_eq!(reader.lay_out(width, height, true), rows);
        }
    }
}
