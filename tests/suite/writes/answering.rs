//! Answering a review at the desk.

use roomwatch::protocol::*;
use serde_json::json;

use super::scenes::{Scene, Stage, V1, V2};
use crate::support::{
    proxy::{Fault, Proxy},
    user::{User, seat_of},
};

async fn next_round(stage: &Stage, content: &str) {
    stage.dev.publish(stage.action(), content).await.ok();
    stage.dev.submit(stage.action()).await.ok();
}

async fn send_back(stage: &Stage) {
    stage.me.review(stage.action(), Some("Not yet")).await.ok();
    stage.ci.review(stage.action(), None).await.ok();
}

async fn at_the_desk(stage: &Stage) -> User {
    let mut user = User::at(&stage.me).await;
    user.press("3<enter>").await;
    user
}

#[tokio::test]
async fn the_base_is_the_last_version_i_reviewed_and_each_is_fetched_once() {
    let stage = Scene::Reviewed.set().await;
    stage.dev.publish(stage.action(), "A draft in between\n").await.ok();
    next_round(&stage, V2).await;
    let mut user = at_the_desk(&stage).await;
    user.sees("v1 → v3");
    user.sees("The keys stay in place");
    for keys in ["bv2<enter>", "bv1<enter>", "<esc>5", "<enter>", "Bv1<enter>", "3<enter>"] {
        user.press(keys).await;
    }
    user.sees("v1 → v3");
    let fetched = [user.proxy.seen("GET ?revision="), user.proxy.seen("GET ?version=")].concat();
    let fetched: Vec<_> = fetched.iter().map(|it| &it.line).collect();
    assert_eq!(fetched.len(), 3, "{fetched:?}");
}

#[tokio::test]
async fn a_newer_draft_is_named_but_does_not_replace_the_pinned_version() {
    let stage = Scene::Reviewed.set().await;
    stage.dev.publish(stage.action(), V2).await.ok();
    let user = at_the_desk(&stage).await;
    user.sees("A newer version exists");
    assert!(user.screen.contains("Revert the tag.") && !user.screen.contains("rotate"));
}

#[tokio::test]
async fn comments_gather_into_the_body() {
    let stage = Scene::InReview.set().await;
    let mut user = at_the_desk(&stage).await;
    user.press("cA better title<enter>jjjvjcAnd the keys?<enter>r<ctrl-x>").await;
    let gathered = "v1 line 1:\n> # Plan\n\nA better title\n\nv1 lines 2-3:\n> \n> Revert the tag.\n\nAnd the keys?";
    user.sees("2 line comments will follow");
    user.save_in_editor("In short, no.\n");
    assert_eq!(user.asked, []);
    user.press("<enter><ctrl-y>").await;
    assert_eq!(user.sent()["body"], format!("In short, no.\n\n{gathered}"));
    assert!(user.drafts.is_empty());
}

#[tokio::test]
async fn the_confirmation_names_the_bytes_and_counts_what_was_not_seen() {
    let stage = Scene::InReview.set().await;
    let long = |word: &str| {
        (0..300)
            .map(|at| format!("{} {at}\n", if at % 20 == 0 { word } else { "same" }))
            .collect::<String>()
    };
    send_back(&stage).await;
    next_round(&stage, &long("old")).await;
    send_back(&stage).await;
    next_round(&stage, &long("new")).await;
    let mut user = at_the_desk(&stage).await;
    user.sees("This review has reached round 3");
    user.press("a").await;
    for words in [
        "Plan v3, round 3",
        Sha256::of(long("new")).as_str(),
        "changes against v2 have not yet been on screen",
    ] {
        user.sees(words);
    }
    user.press(&format!("n{}a", "]".repeat(15))).await;
    user.sees("lines have never been on screen, in any round");
    user.press(&format!("n{}a", "]".repeat(30))).await;
    user.sees("Every change against v2 has been on screen");
}

#[tokio::test]
async fn what_follows_is_kept_true_while_the_confirmation_is_open() {
    for (objection, follows, status) in [
        (None, "This completes the action \"Plan\"", "The action is completed"),
        (
            Some("No"),
            "The round cannot pass, since ci requested changes",
            "The action is in progress",
        ),
    ] {
        let stage = Scene::InReview.set().await;
        let mut user = at_the_desk(&stage).await;
        user.press("a").await;
        user.sees("The round then still waits for ci");
        stage.ci.review(stage.action(), objection).await.ok();
        if objection.is_some() {
            user.see("someone has just written on this version").await;
            user.press("na").await;
        }
        user.see(follows).await;
        user.press("<ctrl-y>").await;
        user.sees(status);
    }
}

#[tokio::test]
async fn i_can_change_my_answer_while_the_round_is_open() {
    let stage = Scene::InReview.set().await;
    let mut user = at_the_desk(&stage).await;
    user.press("a<ctrl-y>").await;
    user.press("<enter>").await;
    user.press("rOn second thoughts<enter>").await;
    user.sees("This replaces your earlier answer");
    user.press("<ctrl-y>").await;
    user.sees("✓ Done");
    user.sees("cannot pass");
    assert_eq!(user.sent()["expected_review_revision"], "1");
}

#[tokio::test]
async fn a_round_that_has_moved_on_takes_no_approval_but_takes_a_late_note() {
    let stage = Scene::InReview.set().await;
    let mut user = at_the_desk(&stage).await;
    let first = stage.me.artifact_of(stage.action()).await.current_revision_id;
    user.press("eAbout v1<enter>a").await;
    send_back(&stage).await;
    next_round(&stage, V2).await;
    user.see("This can no longer be sent").await;
    user.catch_up(&stage.me).await;
    user.press("<ctrl-y>").await;
    assert_eq!(user.asked, []);
    user.sees("opens the new round");
    user.press("L<enter><ctrl-y>").await;
    assert_eq!(
        user.sent(),
        json!({ "artifact_revision_id": first, "kind": "late", "body": "About v1" })
    );
    user.press("R").await;
    user.sees("v1 → v2");
}

#[tokio::test]
async fn a_draft_belongs_to_its_version_and_outlives_the_program() {
    let stage = Scene::InReview.set().await;
    let mut user = at_the_desk(&stage).await;
    user.press("rAbout v1").await;
    send_back(&stage).await;
    next_round(&stage, V2).await;

    let recalled = user.left_behind();
    let proxy = Proxy::before(&stage.me.origin).await;
    let mut user = User::start(seat_of(&stage.me, &proxy.origin), proxy, recalled);
    user.settle().await;
    user.press("3<enter>").await;
    user.press("a<ctrl-y>").await;
    assert_eq!(user.sent().get("body"), None);
    user.press("G<enter>").await;
    user.press("e").await;
    user.sees("About v1");
}

#[tokio::test]
async fn a_standalone_review_can_be_changed_and_can_be_of_an_earlier_version() {
    let stage = Scene::Reviewed.set().await;
    stage.dev.publish(stage.action(), V2).await.ok();
    let mut user = User::at(&stage.me).await;
    user.press("5<enter>").await;
    for keys in [
        "SA remark<enter><ctrl-y>",
        "S<tab>2<enter><ctrl-y>",
        "Bv1<enter>",
        "SLooking back<tab>3<enter><ctrl-y>",
    ] {
        user.press(keys).await;
        assert_eq!(
            user.screen.contains("✓ Done"),
            keys.starts_with('S'),
            "{keys}: {}",
            user.screen
        );
    }
    assert_eq!(user.sent()["historical"], true);
}

#[tokio::test]
async fn a_standalone_review_follows_one_given_in_a_round_or_in_another_window() {
    let stage = Scene::InReview.set().await;
    let mut user = at_the_desk(&stage).await;
    let mut other = at_the_desk(&stage).await;
    stage.ci.review(stage.action(), None).await.ok();
    user.press("rNot yet<enter><ctrl-y>").await;
    user.press("<enter>").await;
    for window in [&mut user, &mut other] {
        window.catch_up(&stage.me).await;
        window.press("SOne more thing<tab>3<enter><ctrl-y>").await;
        window.sees("✓ Done");
    }
}

#[tokio::test]
async fn bytes_that_do_not_match_their_hash_or_never_came_cannot_be_approved() {
    let tampered =
        Fault::rewrite(|read| read["revision"]["content"] = json!(V1.replace("Revert", "Keep")));
    for (fault, why) in [
        (tampered, "Approval is impossible"),
        (Fault::refusal(404, "gone"), "has not been shown yet"),
    ] {
        let stage = Scene::InReview.set().await;
        let proxy = Proxy::before(&stage.me.origin).await;
        proxy.always("GET ?revision=", fault);
        let mut user = User::behind(proxy, &stage.me).await;
        user.press("3<enter>").await;
        user.press("a").await;
        user.sees(why);
        user.press("<ctrl-y>").await;
        assert_eq!(user.asked, []);
    }
}
