//! What was written is what is shown, and it can be found, filtered and copied.

use base64::{Engine, prelude::BASE64_STANDARD};

use super::*;

const USUAL: (u16, u16) = (120, 30);

#[tokio::test(flavor = "multi_thread")]
async fn a_message_keeps_its_signs_and_one_key_shows_its_source() {
    let [me, dev, _] = room(json!({})).await;
    dev.say("**Cost:** 3*12*40 in src/__init__.py\n>= 900").await;
    let mut app = User::new().watch(&me, SMALL);
    app.sees("│ Cost: 3*12*40 in src/__init__.py").sees("│ >= 900");
    app.press("V").sees("│ **Cost:** 3*12*40").sees("exact source");
    app.press(ENTER).sees("┏ Message").sees("│ **Cost:**").press("V").sees("│ Cost: 3");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_search_crosses_markup_and_opens_a_fold_at_its_match() {
    let [me, dev, _] = room(json!({})).await;
    dev.say(&format!("{}do **not** ship it\n{}", "first\n".repeat(30), "last\n".repeat(9))).await;
    take_notes(&dev, 1..=20).await;
    let mut app = User::new().watch(&me, SMALL);
    app.sees("note 20").press("/not ship").press(ENTER).sees("│ do not ship it").sees("folded");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_address_that_wraps_is_copied_whole() {
    let [me, dev, _] = room(json!({})).await;
    let long = format!("https://logs.test/{}end", "a_b/".repeat(30));
    dev.say(&format!("See [the log]({long}), or https://short.test.")).await;
    let mut app = User::new().watch(&me, SMALL);
    app.sees("the log").press("U").sees("Copy an address").sees("2 of 2").press(ENTER);
    app.receives(&format!("]52;c;{}", BASE64_STANDARD.encode(long)));
}

#[tokio::test(flavor = "multi_thread")]
async fn filters_are_named_at_their_prompt_and_an_unknown_one_is_refused() {
    let [me, dev, ci] = room(json!({})).await;
    for (who, body, stance) in [(&dev, "Fine by me", "agree"), (&ci, "Too soon", "disagree")] {
        who.caught_up().await.post("discuss", json!({ "body": body, "stance": stance })).await;
    }
    let mut app = User::new().watch(&me, USUAL);
    app.press("f").sees_row(&["is:mine", "is:disagree", "@dev"]);
    for (typed, refusal) in [
        ("is:urgent", "There is no filter is:urgent here."),
        ("from:dev", "There is no filter from:dev;"),
        ("@nobody", "Nobody here is called @nobody."),
    ] {
        app.press(typed).press(ENTER).sees(refusal).sees(&format!("Filter {typed}")).press("\x15");
    }
    app.press("is:ag\t").sees("Filter is:agree").press(ENTER).sees("filter is:agree: ");
    app.sees("Fine by me").sees_no("Too soon");
}

#[tokio::test(flavor = "multi_thread")]
async fn panes_with_something_to_show_share_the_screen() {
    let [me, dev, _] = room(json!({})).await;
    let mut app = User::new().watch(&me, (100, 28));
    app.sees("┏ 1 Conversation").sees_no("╭");
    dev.ask(&["Monday", "Friday"]).await;
    app.sees("╭ 6 Decisions").sees("Friday").sees_no("╭ 2 Actions");
    app.press("4").sees("┏ 4 Turns").sees("no speaking turns").press("\t").sees("┏ 6 Decisions");
    dev.submit(&dev.draft(FIRST_PLAN).await).await.ok();
    app.sees("╭ 2 Actions").sees("╭ 3 Reviews").sees("╭ 5 Artifacts").sees_no("╭ 4 Turns");
}
