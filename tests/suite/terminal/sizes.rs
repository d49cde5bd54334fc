//! Frames at the usual sizes, and at every other.

use std::sync::Arc;

use crossterm::event::{Event, KeyCode};
use ratatui::{buffer::Buffer, layout::Rect};
use roomwatch::{
    app::{App, Msg, Setup},
    client::{Client, Follower, Seat},
    protocol::{Address, Secret},
    room::Focus,
    ui,
};
use unicode_width::UnicodeWidthStr;

use super::*;

/// With the same widths, so that the layout still shows.
fn masked(screen: &str, slug: &str) -> String {
    let times = regex::Regex::new("[0-9]{2}:[0-9]{2}").unwrap();
    let screen = times.replace_all(screen, "hh:mm").replace(slug, &"x".repeat(slug.len()));
    screen.lines().map(|row| format!("{}\n", row.trim_end())).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn the_frames_at_80x24_and_140x40() {
    let ([me, dev, ci], plan) = owing_a_review().await;
    me.review(&plan, Some("A revert leaves the new keys in place.")).await.ok();
    dev.publish(&plan, SECOND_PLAN).await.ok();
    dev.submit(&plan).await.ok();
    ci.review(&plan, None).await.ok();
    dev.say("Version 2 is up. It **rotates** the keys:\n\n- at once\n- in every region").await;
    me.pass(15 * 60 + 5);
    // Around noon, so that no day ends among the messages.
    let hours = 12 - jiff::tz::TimeZone::UTC.to_datetime(me.now()).hour();
    let settings = format!("time_zone = \"{hours:+03}:00\"");

    for (name, size) in [("80x24", SMALL), ("140x40", WIDE)] {
        let mut app = User::new().configured(&settings).watch(&me, size);
        app.sees("Plan v2, round 2").sees("in every region").sees("ci approved Plan v2");
        if size == WIDE {
            app.sees("+ Rotate the keys.").sees("✓ ┄").sees("A revert leaves");
        }
        let watching = masked(&app.screen(), me.slug());
        app.press("3").press(ENTER).sees("a approve").sees("+ Rotate the keys.");
        app.sees("1 open comment about the whole");
        app.press("a").sees("Approve Plan v2?");
        insta::assert_snapshot!(name, watching + "\n" + &masked(&app.screen(), me.slug()));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn every_overlay_survives_any_size_with_its_draft_and_the_position() {
    let ([me, dev, _], _) = owing_a_review().await;
    take_notes(&dev, 1..=30).await;
    let mut app = User::new().watch(&me, SMALL);
    let squeeze = |app: &mut Window, keys: &str, shown: &str| {
        app.press(keys).sees(shown);
        for size in [(59, 19), (14, 5), (1, 1), SMALL] {
            app.resized(size);
        }
        app.sees(shown);
    };
    app.sees("note 30");
    squeeze(&mut app, "/note 12", "Search note 12");
    squeeze(&mut app, ENTER, "│ note 12");
    let position = app.screen().lines().position(|row| row.contains("│ note 12"));
    for (keys, shown) in [
        ("?", "Anywhere"),
        ("m", "┏ Agents"),
        (":zoo", "› zoo"),
        (":switch the theme\r", "high-contrast"),
        ("fdev", "Filter dev"),
        (":invite\r", "observer"),
    ] {
        squeeze(&mut app, keys, shown);
        app.press(ESC).sees("i say");
    }
    assert_eq!(app.screen().lines().position(|row| row.contains("│ note 12")), position);
    squeeze(&mut app, "ia draft 日本語", "a draft 日本語");
    app.press(ESC);
    for (key, pane) in [("6", "Decisions"), ("7", "Stalls"), ("8", "Timeline"), ("0", "Inbox")] {
        squeeze(&mut app, key, &format!("┏ {key} {pane}"));
    }
    squeeze(&mut app, "3\r", "Revert the tag.");
    squeeze(&mut app, "rnot yet", "not yet");
    squeeze(&mut app, ENTER, "Request changes to Plan v1?");
    assert_eq!(app.press(CTRL_C).status(), 0);
}

const CLUSTERS: [&str; 8] = ["日", "本", "語", "👩‍👩‍👧", "🇳🇴", "❤️", "e\u{301}\u{323}", "👍🏽"];

#[tokio::test]
async fn borders_stay_straight_and_clusters_whole_at_every_width() {
    let title = format!("{}—日本語", "a".repeat(58));
    let me = site(Default::default()).await.create(json!({ "about": title })).await;
    let other = me.join(&CLUSTERS.concat()).await;
    other.start(titled(&title)).await;
    other.say(&format!("{title}\ta\t{0} {0}", CLUSTERS.concat().repeat(5))).await;

    let address = Address::parse(&me.url()).unwrap().0;
    let seat = Seat { token: Some(Secret::new(&me.token)), ..Seat::anonymous(address) };
    let focus = Focus { history: true, ..Focus::default() };
    let follower = Follower::start(Client::new(&[]).room(seat.clone()).unwrap(), focus, None);
    let seat = Arc::new(seat);
    let room = follower.settled().await.unwrap();
    let mut app = App::new(Setup::default(), me.now()).unwrap();
    app.update(me.now(), Msg::Added { seat, room, recalled: Default::default(), show: true });

    for key in ['2', '8', '0', '1', 'i'] {
        app.update(me.now(), Msg::Input(Event::Key(KeyCode::Char(key).into())));
        app.update(me.now(), Msg::Input(Event::Paste(CLUSTERS.concat().repeat(4))));
        for width in 1..=120 {
            let mut buffer =
                Buffer::empty(Rect::new(0, 0, width, if width < 120 { 20 } else { 36 }));
            let screen = crate::support::user::present(&mut app, buffer.area);
            ui::draw(&screen, &Default::default(), &mut buffer);
            let frames = screen.panels.iter().filter(|panel| panel.border.is_some());
            for row in frames.flat_map(|panel| panel.area.rows()) {
                assert_straight(&buffer, row);
            }
            let symbols: Vec<_> = buffer.content.iter().map(|cell| cell.symbol()).collect();
            let is_piece = |it: &&&str| {
                !it.is_ascii() && CLUSTERS.iter().any(|whole| whole != *it && whole.contains(**it))
            };
            assert_eq!(symbols.iter().find(is_piece), None, "{buffer:?}");
            if key == '1' && width >= 40 {
                assert!(CLUSTERS.iter().all(|it| symbols.contains(it)), "{buffer:?}");
            }
        }
    }
}

/// Moves along a row as a terminal's cursor would, and must come to stand on both edges.
#[track_caller]
fn assert_straight(buffer: &Buffer, row: Rect) {
    let symbol = |x| buffer[(x, row.y)].symbol();
    let next = |x: &u16| Some(x + symbol(*x).width().max(1) as u16).filter(|x| *x < row.right());
    let stops: Vec<_> = std::iter::successors(Some(0), next).collect();
    for edge in [row.left(), row.right() - 1] {
        assert!(stops.contains(&edge) && "│┃╭╮╰╯┏┓┗┛".contains(symbol(edge)), "{row} {buffer:?}");
    }
}
