//! Every writing command under every fault, and what becomes of a write whose answer was lost.

use std::time::Duration;

use futures::future::join_all;
use roomwatch::{client::Timeouts, protocol::*};
use serde_json::json;

use super::{
    commands::{CASES, Case},
    scenes::Scene,
};
use crate::support::{proxy::Fault, user::User};

const REFUSED: &str = "✗ Refused";
const UNKNOWN: &str = "? Outcome unknown";
const LANDED: &str = "It seems to have landed.";
const NO_SIGN: &str = "The room shows no sign of it.";

/// Only the last reaches the host, so one room serves for them all.
fn faults(proxy: &str) -> [(Fault, &'static str, &'static str); 10] {
    let redirect = format!("307 Elsewhere\r\nlocation: {proxy}/elsewhere");
    [
        (Fault::refusal(412, "state.stale"), REFUSED, "a hint"),
        (Fault::refusal(409, "some.conflict"), REFUSED, "some.conflict"),
        (Fault::refusal(409, code::VERSION_UNSUPPORTED), REFUSED, "speaks GRP 0.1 and 0.2"),
        (Fault::DropBefore, UNKNOWN, "failed"),
        (Fault::silence(), UNKNOWN, "did not answer in time"),
        (Fault::refusal(500, "internal"), UNKNOWN, "HTTP 500"),
        (Fault::ok("<html>"), UNKNOWN, "an HTML page"),
        (Fault::ok("{}"), UNKNOWN, "does not say what was done"),
        (Fault::Answer(redirect, String::new()), UNKNOWN, "never follows"),
        (Fault::DropAfter, UNKNOWN, "failed"),
    ]
}

async fn meets_every_fault(case: &Case) {
    let (mut user, _stage) = case.lead_up().await;
    let name = case.command;
    let mut lost = None;
    for (earlier, (fault, verdict, cause)) in faults(&user.proxy.origin).into_iter().enumerate() {
        let lands = matches!(fault, Fault::DropAfter);
        let mut timeouts = Timeouts::default();
        if matches!(fault, Fault::Stall(_)) {
            timeouts.write = Duration::from_millis(1500);
        }
        user.client.set_timeouts(timeouts);
        if name == "create-room" {
            // It has no follower to read discovery again after the change of version.
            user.client.remote(&user.room.address.origin).unwrap().discovery().await.unwrap();
        }
        user.proxy.once("WRITE", fault);
        if case.confirms || lost.is_some() {
            user.press(case.go).await;
            assert!(user.is_confirming(), "{name}, before {cause}: {}", user.screen);
            assert_eq!(user.screen.contains("You sent this before"), lost.is_some(), "{name}");
            user.press("<ctrl-y>").await;
        } else {
            user.press(case.go).await;
        }

        let evidence = match verdict {
            REFUSED => "",
            _ if name == "create-room" => "There is no room to read",
            _ if lands => LANDED,
            _ => NO_SIGN,
        };
        let kept = if case.has_draft() { "Your draft is kept." } else { "" };
        for words in [verdict, cause, evidence, kept] {
            assert!(user.screen.contains(words), "{name}: no {words:?} in: {}", user.screen);
        }
        assert_eq!(user.has_draft("Words"), case.has_draft(), "{name}");
        let writes = user.proxy.writes();
        assert_eq!(
            (writes.len(), user.proxy.seen(case.route).len()),
            (earlier + 1, earlier + 1),
            "{name}: {cause}"
        );
        if verdict == UNKNOWN {
            let this = (writes[earlier].key().to_owned(), writes[earlier].body.clone());
            assert_eq!(*lost.get_or_insert(this.clone()), this, "{name}: {cause}");
        }
    }
    assert!(user.proxy.seen("GET /elsewhere").is_empty());
}

/// In a few tests, so that every core has some to do.
async fn share(part: usize) {
    join_all(CASES.iter().skip(part).step_by(3).map(meets_every_fault)).await;
}

#[tokio::test]
async fn every_command_meets_every_fault_1() {
    share(0).await;
}

#[tokio::test]
async fn every_command_meets_every_fault_2() {
    share(1).await;
}

#[tokio::test]
async fn every_command_meets_every_fault_3() {
    share(2).await;
}

async fn lose(user: &mut User, fault: Fault, keys: &str) {
    user.proxy.once("WRITE", fault);
    user.press(keys).await;
    user.sees(UNKNOWN);
}

#[tokio::test]
async fn a_post_that_landed_unanswered_is_not_doubled_by_sending_it_again() {
    let (mut user, stage) = Scene::Empty.open().await;
    lose(&mut user, Fault::DropAfter, "iHello<enter>").await;
    user.press("<enter>").await;
    user.sees("its outcome is unknown. It seems to have landed.");
    user.press("<enter>").await;
    assert_eq!(user.proxy.writes().len(), 1, "enter never confirms");
    user.press("<ctrl-y>").await;
    user.sees("✓ Done");
    assert_eq!(stage.dev.read::<RoomRead>("").await.discussion_total(), 1);

    user.press("iHello<enter>").await;
    assert_eq!(stage.dev.read::<RoomRead>("").await.discussion_total(), 2);
}

#[tokio::test]
async fn an_edited_draft_still_warns_but_goes_under_a_new_key() {
    for (first, edit) in [("iHello<enter>", "!"), ("2sTask<tab><tab>30m<enter><ctrl-y>", "<esc>s")]
    {
        let (mut user, _stage) = Scene::Empty.open().await;
        lose(&mut user, Fault::DropAfter, first).await;
        user.ahead += jiff::SignedDuration::from_secs(2);
        user.press(&format!("{edit}<enter>")).await;
        user.sees("You sent another form of this before, and its outcome is unknown.");
        user.sees(LANDED);
        user.press("<ctrl-y>").await;
        let writes = user.proxy.writes();
        assert_ne!(writes[0].key(), writes[1].key());
        assert_ne!(writes[0].body, writes[1].body);
    }
}

#[tokio::test]
async fn refusing_a_second_try_leaves_the_first_unknown() {
    let (mut user, _stage) = Scene::Empty.open().await;
    lose(&mut user, Fault::DropAfter, "iHello<enter>").await;
    user.proxy.once("WRITE", Fault::refusal(403, "denied"));
    user.press("<enter><ctrl-y>").await;
    user.sees("The outcome of the earlier try is still unknown. It seems to have landed.");
}

#[tokio::test]
async fn a_key_that_was_overtaken_is_not_used_again() {
    let (mut user, stage) = Scene::Empty.open().await;
    lose(&mut user, Fault::DropAfter, ":speaking-turns<enter><ctrl-y>").await;
    for _ in ["off", "on"] {
        user.press(":speaking-turns<enter><ctrl-y>").await;
        user.sees("✓ Done");
    }
    assert!(stage.dev.read::<RoomRead>("").await.speaking_turn.is_some());
}

#[tokio::test]
async fn what_was_so_before_the_write_is_no_evidence() {
    let (mut user, _stage) = Scene::Voting.open().await;
    user.press("6c<enter><ctrl-y>").await;
    lose(&mut user, Fault::DropBefore, "c2<enter><ctrl-y>").await;
    user.sees("The room does not show whether it landed.");
}

#[tokio::test]
async fn no_sign_is_claimed_only_after_a_read() {
    let (mut user, _stage) = Scene::Empty.open().await;
    let reads = user.proxy.hold("GET ?since=");
    user.proxy.once("WRITE", Fault::DropAfter);
    user.keys("iHello<enter>");
    user.see("Reading the room to see whether it landed").await;
    reads.send_replace(true);
    user.see(LANDED).await;
}

#[tokio::test]
async fn an_answer_in_another_version_stops_writes_until_discovery_allows_them() {
    let (mut user, _stage) = Scene::Empty.open().await;
    user.proxy.always("GET grp.json", Fault::rewrite(|it| it["protocol_version"] = json!("0.3")));
    lose(&mut user, Fault::Header(header::PROTOCOL_VERSION, "0.3"), "iHello<enter>").await;
    user.press("<enter>").await;
    user.sees("This host speaks GRP 0.3; roomwatch speaks 0.1 and 0.2");
    assert_eq!(user.proxy.writes().len(), 1);
}

#[tokio::test]
async fn an_open_form_sends_no_work_to_a_host_that_has_become_0_1() {
    let (mut user, _stage) = Scene::Empty.open().await;
    user.proxy.always("GET grp.json", Fault::ok(json!({ "protocol_version": "0.1" })));
    user.proxy.once("WRITE", Fault::refusal(409, code::VERSION_UNSUPPORTED));
    user.press("2sTask<enter><ctrl-y>").await;
    user.press("<enter>").await;
    user.sees("This host has no actions, artifacts or turns.");
    assert_eq!(user.proxy.writes().len(), 1);
}

#[tokio::test]
async fn a_setting_that_the_host_passes_over_is_not_done() {
    let (mut user, _stage) = Scene::Empty.open().await;
    let unchanged = json!({ "slug": "room", "config": {}, "changed": [] });
    lose(&mut user, Fault::ok(unchanged), ":speaking-turns<enter><ctrl-y>").await;
    assert!(!user.screen.contains("✓ Done"));
}

#[tokio::test]
async fn an_option_that_the_host_does_not_take_is_not_done() {
    let (mut user, _stage) = Scene::Collecting.open().await;
    user.press("6pred<enter><ctrl-y>").await;
    user.sees("The host did not take it");
    assert!(user.has_draft("red"));
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread")]
async fn the_real_program_reports_a_lost_answer_and_names_it_on_quitting() {
    use crate::support::{proxy::Proxy, pty::Pty};

    let stage = Scene::Empty.set().await;
    let home = tempfile::tempdir().unwrap();
    let proxy = Proxy::before(&stage.me.origin).await;
    proxy.always("WRITE", Fault::DropAfter);
    let mut command = portable_pty::CommandBuilder::new(env!("CARGO_BIN_EXE_roomwatch"));
    command.env_clear();
    command.env("HOME", home.path());
    command.env("GRP_TOKEN", &stage.me.token);
    command.arg(format!("{}/r/{}", proxy.origin, stage.me.slug()));
    let mut app = Pty::spawn(command, (100, 30));
    app.see("Nothing needs you");
    for (keys, words) in
        [("iHello\r", "yes, send it"), ("\x19", "landed."), ("\x03", "for no answer had come")]
    {
        app.send(keys);
        app.see(words);
    }
    assert_eq!(proxy.writes().len(), 1);
}

#[tokio::test]
async fn a_lost_answer_is_still_known_after_a_restart() {
    use crate::support::{proxy::Proxy, user::seat_of};

    let (mut user, stage) = Scene::Empty.open().await;
    lose(&mut user, Fault::DropAfter, "iHello<tab>3<enter>").await;
    let first = user.proxy.writes().remove(0);

    let proxy = Proxy::before(&stage.me.origin).await;
    let recalled = user.left_behind();
    let mut user = User::start(seat_of(&stage.me, &proxy.origin), proxy, recalled);
    user.catch_up(&stage.me).await;
    user.press("i<enter>").await;
    user.sees("That was in an earlier run");
    assert!(user.proxy.writes().is_empty());
    user.press("<ctrl-y>").await;
    user.sees("✓ Done");
    let again = user.proxy.writes().remove(0);
    assert_eq!(
        (again.key(), &again.body),
        (first.key(), &json!({ "body": "Hello", "stance": "disagree" }))
    );
    assert!(!user.has_draft("Hello"));
}
