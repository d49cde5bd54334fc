//! The confirmation claims no more than was seen.

use ratatui::layout::Rect;
use roomwatch::protocol::Write;

use super::*;
use crate::support::work::answer;

async fn approve_saying(reviewer: &Caller, plan: &ActionId, words: &str) {
    let mut write = answer(&reviewer.action(plan).await, None, None);
    if let Write::Review { body, .. } = &mut write {
        *body = Some(words.to_owned());
    }
    reviewer.send(&write).await.ok();
}

async fn correct(reviewer: &Caller, plan: &ActionId, words: &str) {
    let history = reviewer.get(&format!("actions/{plan}?reviews=1")).await;
    let round = history["rounds"].as_array().unwrap().last().unwrap();
    let reviews = round["reviews"].as_array().unwrap();
    let own = reviews.iter().find(|it| it["reviewer_id"] == json!(reviewer.id)).unwrap();
    let note = json!({
        "artifact_revision_id": round["revision"]["id"], "kind": "correction",
        "body": words, "corrects_review_id": own["id"],
    });
    reviewer.post(&format!("actions/{plan}/review-notes"), note).await;
}

#[tokio::test]
async fn text_that_was_never_read_is_still_owed_in_the_next_round_and_run() {
    let (seats, plan) = first_round().await;
    let mut user = at_the_desk(&seats[0]).await;
    user.press("rThe title<enter><ctrl-y>").await;
    let second = contract().replace("# Contract", "# Agreement");
    next_round(&seats, &plan, &second, None).await;

    let mut user = restarted(&user, &seats[0]).await;
    user.press("3<enter>").await;
    user.press("a").await;
    user.sees("lines have never been on screen");
    assert!(!user.screen.contains("✓ Every"), "{}", user.screen);
    user.press("n]").await;
    assert!(!user.screen.contains("Clause 3:"), "{}", user.screen);
    user.press("]]]]a").await;
    user.sees("✓ Every change against v1 has been on screen");

    user.press("nrAgain<enter><ctrl-y>").await;
    next_round(&seats, &plan, &second.replace("245 MUST", "245 SHOULD"), None).await;
    let mut user = restarted(&user, &seats[0]).await;
    user.press("3<enter>").await;
    user.press("a").await;
    user.sees("✓ Every change against v2 has been on screen");
}

#[tokio::test]
async fn what_others_wrote_is_in_view_and_counted_at_both_sizes() {
    let [me, dev, ci] = room(json!({})).await;
    let plan = dev.draft(&contract()).await;
    dev.submit(&plan).await.ok();
    let words = format!("{} Only once legal has signed.", "The wording is fine by me. ".repeat(40));
    approve_saying(&ci, &plan, &words).await;
    correct(&ci, &plan, "Do not approve: clause 7 is wrong.").await;
    for (width, height) in [(120, 30), (80, 24)] {
        let mut user = User::at(&me).await;
        user.size = Rect::new(0, 0, width, height);
        for keys in ["3<enter>", "a"] {
            user.press(keys).await;
            user.sees("ci corrects their review: Do not approve: clause 7 is wrong.");
            user.sees("signed.");
        }
        user.sees("Others wrote on this version: 1 correction and 1 approval");
    }
}

#[tokio::test]
async fn words_that_arrive_during_the_confirmation_make_it_void() {
    let ([me, _, ci], plan) = first_round().await;
    let mut user = at_the_desk(&me).await;
    user.press("a").await;
    correct(&ci, &plan, "Wait.").await;
    user.see("This can no longer be sent").await;
    user.press("<ctrl-y>").await;
    assert!(user.asked.is_empty());
}

#[tokio::test]
async fn the_desk_names_the_way_to_withdraw_an_approval() {
    let ([me, ..], plan) = first_round().await;
    me.review(&plan, None).await.ok();
    let mut user = at_the_desk(&me).await;
    user.see("You approved this version · S withdraws that").await;
}

#[tokio::test]
async fn a_condition_in_a_line_comment_with_no_place_is_quoted_at_the_confirmation() {
    let [me, dev, ci] = room(json!({})).await;
    let plan = dev.draft(&contract()).await;
    dev.submit(&plan).await.ok();
    let words = format!("v1 line 999:\n\n{}But not before Friday.", "Fine by me. ".repeat(12));
    approve_saying(&ci, &plan, &words).await;
    let mut user = at_the_desk(&me).await;
    user.press("a").await;
    user.sees("But not before Friday.");
}

#[tokio::test]
async fn a_comment_cannot_erase_an_objection() {
    let ([me, ..], plan) = first_round().await;
    me.review(&plan, None).await.ok();
    let mut user = at_the_desk(&me).await;
    user.see("S withdraws that").await;
    user.press("SIt wipes the cache<tab>3<enter><ctrl-y>").await;
    user.see("Done").await;
    user.press("SAny news?<tab>1<enter>").await;
    user.see("would erase your request for changes").await;
    assert!(!user.is_confirming() && user.has_draft("Any news?"));
}
