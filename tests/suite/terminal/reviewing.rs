//! Approving an exact version, and asking for changes.

use super::*;

#[test]
fn in_the_demo_an_approval_completes_the_action() {
    let mut app = User::new().demo(WIDE);
    app.sees("scripted").sees_row(&["in review", "Write the release plan"]);
    app.press("3").press(ENTER).sees("a approve").sees("rotate the signing keys");
    app.press("a").sees("Approve Release plan v2?").sees("This completes the action");
    app.press(YES).sees("✓ Done").press("2").sees_row(&["completed", "Write the release plan"]);
    assert_eq!(app.press(QUIT).status(), 0);
}

#[test]
fn in_the_demo_a_request_for_changes_brings_a_new_round() {
    let mut app = User::new().demo(SMALL);
    app.press("3").press(ENTER).sees("a approve").sees("Publish to 10 5%");
    app.press("r").press("Name an owner").press(ENTER).sees("Request changes to Release plan v2?");
    app.press(YES).sees("Release plan v3 · round 3");
    app.press("g").press(ENTER).sees("v2 → v3").sees("a approve");
}

#[tokio::test(flavor = "multi_thread")]
async fn changes_are_requested_and_the_next_version_is_approved() {
    let ([me, dev, ci], plan) = owing_a_review().await;
    let user = User::new();
    let mut app = user.watch(&me, WIDE);
    app.sees("You owe a review: Plan v1")
        .sees_row(&["ci", "approved"])
        .sees_row(&["you", "missing"]);
    app.press("3").press(ENTER).sees("a approve").sees("Revert the tag.");
    app.press("r").press("Mind the keys").press(ENTER).sees("Request changes to Plan v1?");
    app.press(YES).sees_row(&["you", "changes requested"]);
    let rounds = me.get(&format!("actions/{plan}?reviews=1")).await;
    assert!(rounds["rounds"][0]["reviews"].to_string().contains("Mind the keys"));

    dev.publish(&plan, SECOND_PLAN).await.ok();
    dev.submit(&plan).await.ok();
    ci.review(&plan, None).await.ok();
    app.sees("You owe a review: Plan v2").press("g").press(ENTER).sees("a approve");
    app.sees("v1 → v2").sees("- Revert the tag.").sees("+ Rotate the keys.");
    let hash = const_hex::encode(<sha2::Sha256 as sha2::Digest>::digest(SECOND_PLAN));
    app.press("a").sees("Approve Plan v2?").sees(&hash);
    app.press(YES).sees_row(&["completed", "Plan"]).sees("Nothing needs you");
    let action = me.get(&format!("actions/{plan}")).await;
    assert_eq!(action["action"]["result"]["reference"]["sha256"], hash);
}

async fn answers(caller: &Caller, plan: &ActionId) -> usize {
    let action = caller.get(&format!("actions/{plan}")).await;
    action["action"]["review"]["responded_participant_ids"].as_array().unwrap().len()
}

#[tokio::test(flavor = "multi_thread")]
async fn only_ctrl_y_pressed_on_seeing_the_question_approves() {
    let ([me, ..], plan) = owing_a_review().await;
    let user = User::new();
    let mut app = user.watch(&me, SMALL);
    app.sees("You owe a review").press("3").press(ENTER).sees("Revert the tag.").sees("a approve");
    app.press(YES).sees("No question is on screen to confirm.");
    app.press("a\x19").sees("Approve Plan v1?").sees("was not on screen yet");
    app.press("y").sees("`y` does not confirm. Press ctrl-y for yes");
    app.press(ENTER).paste("y").press("n").sees_no("Approve Plan v1?");
    // Quitting waits for every write that is under way.
    assert_eq!(app.press("q").press(QUIT).status(), 0);
    app.sees_row(&["You owe a review", "Left waiting"]);
    assert_eq!(answers(&me, &plan).await, 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn text_that_does_not_match_its_hash_cannot_be_approved() {
    let ([me, ..], plan) = owing_a_review().await;
    let user = User::new();
    let mut app = user.watch(&mock::rewriting(&me, "Monday", "Friday").await, WIDE);
    app.sees("You owe a review").press("3").press(ENTER).sees("esc back");
    app.sees("Ship on Friday").sees("✗ mismatch").sees("Approval is impossible");
    app.press("a").sees_times("pproval is impossible", 2);
    assert_eq!(app.press(YES).press(CTRL_C).status(), 0);
    assert_eq!(answers(&me, &plan).await, 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_round_that_moves_on_voids_the_confirmation_and_leaves_the_text() {
    let ([me, dev, ci], plan) = owing_a_review().await;
    let user = User::new();
    let mut app = user.watch(&me, WIDE);
    app.sees("You owe a review").press("3").press(ENTER).sees("a approve").sees("Revert the tag.");
    app.press("a").sees("Approve Plan v1?").sees("ctrl-y yes");

    me.review(&plan, Some("From another terminal")).await.ok();
    dev.publish(&plan, SECOND_PLAN).await.ok();
    dev.submit(&plan).await.ok();
    ci.review(&plan, None).await.ok();
    app.sees("another has opened").sees_no("ctrl-y yes").sees("Revert the tag.");
    assert!(!app.screen().contains("Rotate the keys."));

    app.press(YES).sees("Nothing was sent").sees("opens the new round");
    app.press("R").sees("+ Rotate the keys.").sees("a approve");
    assert_eq!(app.press(CTRL_C).status(), 0);
    assert_eq!(answers(&me, &plan).await, 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_comment_that_missed_its_round_goes_as_a_late_note() {
    let ([me, dev, _], plan) = owing_a_review().await;
    let mut app = User::new().watch(&me, WIDE);
    app.sees("You owe a review").press("3").press(ENTER).sees("a approve").sees("Revert the tag.");
    app.press("/").press("Monday").press(ENTER).press("c").sees("Comment on v1 line 3");
    app.press("A holiday").press(ENTER).sees("Your response so far");

    me.review(&plan, Some("From another terminal")).await.ok();
    dev.publish(&plan, SECOND_PLAN).await.ok();
    dev.submit(&plan).await.ok();
    app.sees("opens the new round")
        .press("L")
        .sees("1 line comment")
        .press(ENTER)
        .sees("│ A holiday");
    app.press(YES).sees("Done");
    let rounds = me.get(&format!("actions/{plan}?reviews=1")).await;
    assert_eq!(
        rounds["rounds"][0]["notes"][0]["body"],
        "v1 line 3:\n> Ship on Monday.\n\nA holiday"
    );
}
