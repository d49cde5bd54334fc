use super::*;

#[tokio::test]
async fn an_ignored_comment_is_in_view_two_rounds_later_on_a_fresh_machine() {
    let (seats, plan) = first_round().await;
    let mut user = at_the_desk(&seats[0]).await;
    user.press("#21<enter>cToo slow<enter>#41<enter>cWhich lot?<enter>#61<enter>cDrop it<enter>")
        .await;
    user.press("rIt is too long<enter><ctrl-y>").await;
    let second = contract().replace("lot 130 within 10", "lot 130 within 2");
    next_round(&seats, &plan, &second, Some("1. \"party 245 MUST\" is vague.\n2. Nobody signs."))
        .await;
    seats[0].review(&plan, None).await.ok();
    let third = second.replace("Clause 30: party 210 MUST deliver lot 390 within 30 days.\n\n", "");
    next_round(&seats, &plan, &third, None).await;

    let mut user = at_the_desk(&seats[0]).await;
    user.sees("6 open comments: 2 on untouched text, 1 on changed text, 1 on text that is gone, 2 about the whole");
    user.keys("g");
    user.sees("within 2 days. ┃ ◐ changed · you · round 1 · v1 line 21 ┃ Too slow");
    user.sees("↳ “10” → “2”");
    user.sees("within 20 days. ┃ ● untouched · you · round 1 · v1 line 41 ┃ Which lot?");
    user.keys("a");
    user.sees("▲ 6 open comments: 2 on untouched");
    user.sees("● untouched ci · round 2 · v2 line 71 (a guess)");

    user.press("nlgxjxjxjxjxjx<esc>a").await;
    user.sees("You have marked every comment settled");
    let mut again = restarted(&user, &seats[0]).await;
    again.press("3<enter>").await;
    again.press("lx").await;
    again.sees("1 open comment");
    assert!(again.proxy.writes().is_empty());
}

#[tokio::test]
async fn unsent_comments_are_edited_and_deleted_from_the_list() {
    let ([me, ..], _) = first_round().await;
    let mut user = at_the_desk(&me).await;
    user.press("#3<enter>cFirst<enter>#5<enter>cSecond<enter>#7<enter>cThird<enter>").await;
    user.press("lge, edited<enter>jD").await;
    assert!(!user.screen.contains("Second"), "{}", user.screen);
    user.press("uGD<esc>r<enter><ctrl-y>").await;
    let body = user.sent()["body"].as_str().unwrap().to_owned();
    let said: Vec<_> =
        roomwatch::threads::comments(&body).into_iter().map(|(_, it)| it.text).collect();
    assert_eq!(said, ["First, edited", "Second"]);
    assert!(user.drafts.is_empty(), "{:?}", user.drafts);
}

#[tokio::test]
async fn a_suggestion_starts_from_the_lines_and_sends_their_exact_replacement() {
    let (seats, plan) = first_round().await;
    let mut user = at_the_desk(&seats[0]).await;
    user.press("#3<enter>vjjp<enter>").await;
    user.sees("The replacement is the text as it stands");
    user.press(" Or sooner.<enter>r<enter><ctrl-y>").await;
    let lines: Vec<_> = contract().lines().skip(2).take(3).map(str::to_owned).collect();
    let old = lines.join("\n");
    let new = lines.join("\n") + " Or sooner.";
    let body = user.sent()["body"].as_str().unwrap().to_owned();
    assert!(
        body.ends_with(&format!("Replace v1 lines 3-5 with exactly:\n```suggestion\n{new}\n```")),
        "{body}"
    );

    next_round(&seats, &plan, &contract().replace(&old, &new), None).await;
    at_the_desk(&seats[0]).await.sees("◐ applied · you");
}

#[tokio::test]
async fn after_an_answer_the_next_review_is_one_key_away() {
    let ([me, dev, ci], _) = first_round().await;
    let other = dev.draft("Another text.\n").await;
    dev.submit(&other).await.ok();
    ci.review(&other, None).await.ok();
    let mut user = User::at(&me).await;
    user.press("3jk<enter>").await;
    user.press("rNo<enter><ctrl-y>").await;
    user.sees("J opens the next review");
    for keys in ["J", "<esc>jj3<enter>"] {
        user.press(keys).await;
        user.sees("round 1 · open · ? you");
    }

    let mut user = User::at(&dev).await;
    for text in ["One.\n", "Two.\n", "Three.\n"] {
        me.submit(&me.draft(text).await).await.ok();
    }
    user.catch_up(&dev).await;
    let mut opened = std::collections::BTreeSet::new();
    for _ in 0..3 {
        user.press("J").await;
        opened.extend(["One.", "Two.", "Three."].into_iter().filter(|it| user.screen.contains(it)));
    }
    assert_eq!(opened.len(), 3);
}

#[tokio::test]
async fn a_changed_answer_keeps_the_comments_that_are_still_open() {
    let [me, dev, _] = room(json!({})).await;
    let plan = dev.draft(&contract()).await;
    dev.submit(&plan).await.ok();
    me.review(&plan, Some("No.\n\nv1 line 3:\n\nKept\n\nv1 line 5:\n\nWithdrawn")).await.ok();
    let mut user = at_the_desk(&me).await;
    user.press("#5<enter>x#2<enter>cAdded<enter>r<enter><ctrl-y>").await;
    assert_eq!(user.sent()["body"], "No.\n\nv1 line 2:\n\nAdded\n\nv1 line 3:\n\nKept");
}

#[tokio::test]
async fn what_an_answer_would_leave_out_is_named() {
    let (seats, plan) = first_round().await;
    let mut user = at_the_desk(&seats[0]).await;
    user.press("#3<enter>vjjcHalf an objection<esc><esc>a").await;
    user.sees("▲ Your comment on v1 lines 3-5 is half written, and not in your response");
    let mut user = restarted(&user, &seats[0]).await;
    user.press("3<enter>").await;
    user.press("#5<enter>c, whole<enter>").await;
    user.sees("✎ not sent · you · v1 lines 3-5 ┃ Half an objection, whole");

    seats[0].review(&plan, Some("No")).await.ok();
    next_round(&seats, &plan, &contract().replace("MUST", "may"), None).await;
    user.catch_up(&seats[0]).await;
    user.press("R").await;
    user.press("a").await;
    user.sees("▲ You never sent 1 comment on v1");
}

#[tokio::test]
async fn a_comment_is_one_key_from_its_source() {
    let (seats, plan) = first_round().await;
    seats[0].review(&plan, Some("v1 line 3:\n\nThis is **late**")).await.ok();
    next_round(&seats, &plan, &contract().replace("lot 26 ", "lot 62 "), None).await;
    let mut user = at_the_desk(&seats[0]).await;
    user.sees("┃ This is late");
    user.keys("V");
    user.sees("┃ This is **late**");
}
