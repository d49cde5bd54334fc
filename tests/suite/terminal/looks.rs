//! Themes, colour and glyphs.

use ratatui::style::Color;
use roomwatch::{config::Theme, text::Wash};

use super::*;

const ASK_BACKGROUND: &str = "\x1b]11;?";

/// Waits until the header has the background that the theme gives to bars.
#[track_caller]
fn wears(app: &Window, name: &str) {
    let theme = Theme::built_in().iter().find(|theme| theme.name() == name).unwrap();
    let Some(Color::Rgb(red, green, blue)) = theme.wash(Wash::Bar).bg else { panic!("{name}") };
    let bar = vt100::Color::Rgb(red, green, blue);
    app.until(name, |output| output.parser.screen().cell(0, 0).unwrap().bgcolor() == bar);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_light_background_picks_the_light_theme_and_its_answer_is_no_keys() {
    let [me, ..] = room(json!({})).await;
    let mut app = User::new().watch(&me, SMALL);
    wears(app.receives(ASK_BACKGROUND), "dark");
    // As keys, these would open the palette, a filter, a search and other panes.
    wears(app.press("\x1b]11;rgb:fdfd/f6f6/e3e3\x1b\\"), "light");
    app.sees("┏ 1 Conversation").press("i").press("one ");
    wears(app.press("\x1b]11;rgb:1010/2020/3030\x07"), "dark");
    app.press("two").sees("one two");
}

#[test]
fn a_named_theme_needs_no_question_and_the_palette_switches_it() {
    let mut app = User::new().configured("theme = \"light\"").run(&[], SMALL);
    app.see("Try the demo");
    wears(&app, "light");
    app.press(":").press("theme").press(ENTER).sees("colour-blind");
    wears(app.press("contrast").press(ENTER), "high-contrast");
    assert!(!app.transcript().contains(ASK_BACKGROUND));
}

fn cells(screen: &vt100::Screen) -> impl Iterator<Item = &vt100::Cell> {
    let (rows, columns) = screen.size();
    (0..rows.get())
        .flat_map(move |row| (0..columns.get()).filter_map(move |it| screen.cell(row, it)))
}

#[tokio::test(flavor = "multi_thread")]
async fn without_colour_the_selection_still_shows() {
    let ([me, ..], _) = owing_a_review().await;
    let mut app = User::new().with("NO_COLOR", "1").watch(&me, WIDE);
    app.sees("Revert the tag.").sees_row(&["✓ ci", "approved"]).press("3");
    let frame = app.frame_where("the reviews", |screen| screen.contains("┏ 3 Reviews"));
    let plain = vt100::Color::Default;
    assert!(cells(&frame).all(|cell| (cell.fgcolor(), cell.bgcolor()) == (plain, plain)));
    let reversed: String =
        cells(&frame).filter(|it| it.inverse()).map(|it| it.contents()).collect();
    assert!(reversed.contains("missing"), "{reversed}");
}

#[test]
fn a_terminal_without_true_colour_gets_none() {
    let mut app = User::new().with("COLORTERM", "").run(&[], SMALL);
    let transcript = app.sees("Try the demo").transcript();
    assert!(transcript.contains("38;5;") && !transcript.contains("8;2;"));
}

#[test]
fn ascii_mode_draws_nothing_else() {
    let mut app = User::new().configured("ascii = true").demo(WIDE);
    let panes =
        ["2 Actions", "3 Reviews", "6 Decisions", "7 Stalls", "8 Timeline", "9 Wire", "0 Inbox"];
    for pane in panes {
        app.press(&pane[..1]).sees(&format!("+ {pane} ="));
    }
    app.press("3").press(ENTER).sees("a approve").press("a").sees("Approve Release plan v2?");
    app.press("n").press("?").sees("Anywhere").press(":").sees("type to narrow");
    let mut others: Vec<_> = app.transcript().chars().filter(|it| !it.is_ascii()).collect();
    others.dedup();
    assert_eq!(String::from_iter(others), "");
}
