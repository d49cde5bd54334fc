use serde_json::json;

use super::*;
use crate::{
    protocol::{ActionId, Seq, VersionId},
    room::{EntryKey, Update, tests::*},
    ui::paint::Painter,
};

/// Forty minutes of work, of which ten went unwatched.
fn afternoon() -> Scene {
    let mut scene = Scene::new();
    scene.work(0, json!({})).say(30, ME, "Please have a plan by three.");
    scene
        .floor(2 * MINUTE, Some(DOCS))
        .say(170, DOCS, "On it.")
        .floor(170, Some(PRODUCT))
        .floor(230, None);
    scene.say(6 * MINUTE, SECURITY, "Mind the keys.").say(6 * MINUTE + 5, SECURITY, "All of them.");
    let first: Asked = (
        8 * MINUTE,
        &[(PRODUCT, "approve", 600), (SECURITY, "changes_requested", 720), (ME, "approve", 840)],
    );
    scene
        .rounds(14 * MINUTE, &[first])
        .wait(16 * MINUTE)
        .apply(Update::Interrupted(None))
        .wait(26 * MINUTE);
    scene.rounds(33 * MINUTE, &[first, (28 * MINUTE, &[(PRODUCT, "approve", 32 * MINUTE)])]);
    scene.floor(35 * MINUTE, Some(DOCS)).say(
        35 * MINUTE + 50,
        DOCS,
        "Two reviews\nare still missing.",
    );
    let links = action(
        json!({ "id": "links", "title": "Check the download links", "created_at": at(27 * MINUTE) }),
    );
    let actions = json!([scene.state["actions"][0], links]);
    scene.floor(35 * MINUTE + 50, None).read(40 * MINUTE, json!({ "actions": actions }));
    scene
}

fn picture(timeline: &mut Timeline, scene: &Scene, width: u16, height: u16) -> String {
    let lines = timeline.lay_out(&scene.room, at(scene.now), &TimeZone::UTC, width, height);
    assert!(lines.len() <= height.into() && lines.iter().all(|line| line.width() <= width.into()));
    lines.iter().map(|line| line.text().trim_end().to_owned() + "\n").collect()
}

fn message(seq: u64) -> Option<Subject> {
    Some(Subject::Entry(EntryKey(Seq(seq), 0)))
}

#[test]
fn small_and_large() {
    let scene = afternoon();
    let pictures = [(78, 18), (138, 35), (60, 12), (50, 7)]
        .map(|(width, height)| picture(&mut Timeline::default(), &scene, width, height));
    let ascii = Painter { ascii: true, ..Painter::default() };
    assert!(crate::text::cells(&pictures.concat()).all(|(glyph, _)| ascii.glyph(glyph).is_ascii()));
    insta::assert_snapshot!(pictures.join("\n"));
}

#[test]
fn no_size_or_step_is_too_much() {
    use Step::*;
    let mut unread = Scene::new();
    unread.room = empty_room();
    let mut odd = afternoon();
    odd.say(-4_000_000_000, "\u{1b}[2J日本", "long ago")
        .say(4_000_000_000, "you", "far ahead")
        .wait(9_000);
    for scene in [afternoon(), unread, odd] {
        let mut timeline = Timeline::default();
        let mut steps =
            [Earlier, ZoomIn, Up, First, ZoomIn, Down, Down, Later, ZoomOut, Last, Down]
                .iter()
                .cycle();
        for (width, height) in
            (0..24).chain([300]).flat_map(|width| (0..12).map(move |height| (width, height)))
        {
            timeline.go(*steps.next().unwrap());
            assert!(!picture(&mut timeline, &scene, width, height).contains('\u{1b}'));
        }
    }
}

#[test]
fn the_cursor_goes_from_item_to_item_and_stays_through_an_update() {
    let mut scene = afternoon();
    let mut timeline = Timeline::default();
    picture(&mut timeline, &scene, 78, 18);
    let mut go = |step| {
        timeline.go(step);
        timeline.selected()
    };
    let round = |version| Some(Subject::Round(ActionId::new("plan"), VersionId::new(version)));
    assert_eq!(
        [Step::Last, Step::Earlier, Step::Earlier].map(&mut go),
        [message(5), Some(Subject::Turn), round("v2")]
    );
    assert_eq!(go(Step::First), Some(Subject::Action(ActionId::new("plan"))));
    assert_eq!([Step::Up, Step::Up, Step::Down, Step::Down].map(&mut go)[3], message(3));
    assert_eq!(go(Step::Later), message(4));
    let shown = picture(&mut timeline, scene.say(41 * MINUTE, SECURITY, "Late."), 78, 18);
    assert!(shown.contains("14:06  security-agent said All of them."), "{shown}");
}

#[test]
fn zooming_keeps_the_cursor_in_view() {
    let scene = afternoon();
    let mut timeline = Timeline::default();
    let whole = picture(&mut timeline, &scene, 78, 18);
    [Step::First, Step::Later]
        .into_iter()
        .chain([Step::ZoomIn; 30])
        .for_each(|step| timeline.go(step));
    let close = picture(&mut timeline, &scene, 78, 18);
    assert!(close.contains("1s/col") && close.contains('▼') && close.contains("14:02"), "{close}");
    for step in [Step::Last].into_iter().chain([Step::ZoomOut; 30]) {
        timeline.go(step);
    }
    assert_eq!(picture(&mut timeline, &scene, 78, 18), whole);
}

#[test]
fn a_room_of_any_age_fills_the_width_and_ends_now() {
    for age in (0..40).map(|step| (600.0 * 1.25_f64.powi(step)) as i64) {
        let axis = Axis::fitting(at(0), at(age), &TimeZone::UTC, 100);
        assert_eq!(axis.column(at(age)), Some(99));
        assert!(axis.column(at(0)).is_some_and(|start| start < 17), "{age}: {axis:?}");
    }
}

#[test]
fn a_refusal_is_marked_and_explained() {
    let mut scene = afternoon();
    let mut timeline = Timeline::default();
    let call = json!({ "id": 1, "operation": "discuss", "status": 412, "at": at(39 * MINUTE), "count": 1 });
    let seat =
        json!({ "participant_id": SECURITY, "by_invite": false, "calls": [call], "turns": [] });
    let page = json!({
        "cursor": 1, "whole": true, "since": at(0), "as_of": at(scene.now), "seats": [seat],
        "capped": { "everyone": false, "participant_ids": [] },
    });
    let shown = picture(&mut timeline, scene.apply(Update::Calls(Some(wire(page)))), 120, 18);
    assert!(
        shown.contains("─!─") && shown.contains("refused, discuss: Someone else spoke"),
        "{shown}"
    );
}

#[test]
fn a_filter_hides_lanes_and_counts_them() {
    let scene = afternoon();
    let mut timeline = Timeline::default();
    timeline.filter(Needle::new("secur"));
    let shown = picture(&mut timeline, &scene, 78, 18);
    assert!(shown.contains("3 lanes hidden") && !shown.contains(DOCS), "{shown}");
    timeline.filter(Needle::new("nobody"));
    assert!(picture(&mut timeline, &scene, 78, 18).contains("No lane has that name."));
    assert_eq!(timeline.selected(), None);
}

#[test]
fn a_quiet_room_stands_still_between_columns() {
    let mut scene = afternoon();
    let mut timeline = Timeline::default();
    let before = picture(&mut timeline, scene.wait(40 * MINUTE + 5), 78, 18);
    assert_eq!(picture(&mut timeline, scene.wait(40 * MINUTE + 25), 78, 18), before);
}

#[test]
fn messages_kept_from_the_last_lay_out_never_show_a_different_picture() {
    let early = afternoon();
    let mut timeline = Timeline::default();
    let mut late = early.clone();
    late.chatter(500);
    for scene in [&early, &late, &early, Scene::new().chatter(5)] {
        assert_eq!(
            picture(&mut timeline, scene, 78, 18),
            picture(&mut Timeline::default(), scene, 78, 18)
        );
    }
}
