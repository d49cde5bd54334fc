//! Pastes, held keys, key releases and typing ahead send nothing that was not meant.

use crossterm::event::{Event, KeyEvent, KeyEventKind};
use roomwatch::{app::Msg, protocol::Write};

use super::scenes::Scene;
use crate::support::{
    proxy::Fault,
    user::{User, keys_in},
};

/// A press and its repeats. Writes end meanwhile.
async fn hold(user: &mut User, key: &str) {
    let key = keys_in(key)[0];
    for count in 0..8 {
        let kind = if count == 0 { KeyEventKind::Press } else { KeyEventKind::Repeat };
        user.tell(Msg::Input(Event::Key(KeyEvent { kind, ..key })));
        user.settle().await;
    }
}

#[tokio::test]
async fn a_held_yes_acts_once() {
    for (scene, lead) in [(Scene::Turns, "t"), (Scene::Mine, "2e"), (Scene::Mine, "2x")] {
        let (mut user, _stage) = scene.open().await;
        user.press(lead).await;
        hold(&mut user, "<ctrl-y>").await;
        assert_eq!(user.proxy.writes().len(), 1, "{lead}");
    }
}

#[tokio::test]
async fn held_enter_does_not_send_a_refused_post_again() {
    let (mut user, _stage) = Scene::Empty.open().await;
    user.proxy.once("WRITE", Fault::refusal(409, "some.conflict"));
    user.press("iHello").await;
    hold(&mut user, "<enter>").await;
    assert_eq!((user.proxy.writes().len(), user.has_draft("Hello")), (1, true));
}

#[tokio::test]
async fn held_enter_does_not_carry_from_the_palette_into_a_kept_draft() {
    let (mut user, _stage) = Scene::Empty.open().await;
    user.press("iHalf a thought<esc>:say").await;
    hold(&mut user, "<enter>").await;
    user.sees("Half a thought");
    assert!(user.proxy.writes().is_empty());
}

#[tokio::test]
async fn a_held_answer_is_not_typed_into_the_form_beneath() {
    for key in ["<ctrl-y>", "n"] {
        let (mut user, _stage) = Scene::Mine.open().await;
        user.proxy.once("WRITE", Fault::refusal(409, "some.conflict"));
        user.press("2dWords<enter>").await;
        hold(&mut user, key).await;
        assert_eq!(
            user.drafts.values().next().unwrap().fields[&roomwatch::store::FieldId::Result],
            "Words"
        );
    }
}

#[tokio::test]
async fn keys_typed_ahead_answer_nothing_that_has_not_been_drawn() {
    for (lead, ahead) in
        [("2", "x<ctrl-y>"), ("2", "x<ctrl-y><ctrl-y>"), ("2sTask", "<enter><enter>")]
    {
        let (mut user, stage) = Scene::Mine.open().await;
        user.press(lead).await;
        stage.dev.say("Wait").await;
        user.catch_up(&stage.dev).await;
        keys_in(ahead).into_iter().for_each(|key| user.tell_unseen(Msg::Input(Event::Key(key))));
        user.tell(Msg::Tick);
        assert_eq!(user.asked, [], "{ahead}");
    }
}

#[tokio::test]
async fn a_confirmation_too_small_to_read_takes_no_yes() {
    let (mut user, _stage) = Scene::Mine.open().await;
    user.keys("2x");
    for (width, height) in [(14, 5), (80, 1), (80, 2), (80, 4)] {
        user.size = ratatui::layout::Rect::new(0, 0, width, height);
        user.tell(Msg::Tick);
        user.keys("<ctrl-y>");
        assert_eq!(user.asked, [], "at {width} by {height}");
    }
}

#[tokio::test]
async fn a_paste_or_a_release_runs_nothing_and_confirms_nothing() {
    let (mut user, _stage) = Scene::Turns.open().await;
    for lead in ["", ":speaking-turns<enter>", "n:", "<esc>i"] {
        user.press(lead).await;
        user.paste("ty\rturn\r\n");
        for key in keys_in("ty<enter>") {
            user.tell(Msg::Input(Event::Key(KeyEvent { kind: KeyEventKind::Release, ..key })));
        }
    }
    assert!(user.has_draft("ty\nturn\n"));
    assert!(matches!(user.asked[..], [Write::Composing { .. }]), "{:?}", user.asked);
}

#[tokio::test]
async fn what_is_typed_is_sent_unchanged() {
    let (mut user, _stage) = Scene::Empty.open().await;
    let text = "👩‍👩‍👧 🇯🇵 e\u{301}\t日本語 ❤️";
    user.keys("iit's<alt-enter>");
    user.paste(text);
    user.press("<enter>").await;
    assert_eq!(user.sent()["body"], format!("it's\n{text}"));
}

#[tokio::test]
async fn a_late_invite_does_not_take_the_keys_from_a_form() {
    let (mut user, _stage) = Scene::Turns.open().await;
    let gate = user.proxy.hold("WRITE");
    user.keys(":invite<enter>docs-agent<enter><ctrl-y><esc>iWai");
    gate.send_replace(true);
    user.settle().await;
    user.press("t<esc>").await;
    user.sees("Paste to docs-agent");
    assert_eq!((user.proxy.writes().len(), user.has_draft("Wait")), (1, true));
}

#[tokio::test]
async fn a_file_that_is_slow_to_read_fills_no_other_form() {
    let (mut user, _stage) = Scene::Empty.open().await;
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "From the file").unwrap();
    user.keys("5sNotes<tab><tab><tab>");
    user.paste(file.path().to_str().unwrap());
    user.press("<enter><esc>iHello").await;
    assert!(user.has_draft("Hello") && !user.has_draft("From the file"));
}
