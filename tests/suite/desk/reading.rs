use super::*;
use crate::support::binary::run;

/// v2 changes two words, and v3, which is in review, only wraps every clause anew.
async fn rewrapped() -> [Caller; 3] {
    let (seats, plan) = first_round().await;
    seats[0].review(&plan, Some("Again")).await.ok();
    let second = contract().replace("245 MUST", "245 SHOULD").replace("lot 26 ", "lot 62 ");
    seats[1].publish(&plan, &second).await.ok();
    next_round(&seats, &plan, &second.replace(" deliver ", "\ndeliver "), None).await;
    seats
}

#[tokio::test]
async fn the_stops_are_the_edits_on_screen_and_in_print() {
    let [me, ..] = rewrapped().await;
    let mut user = at_the_desk(&me).await;
    user.sees("Only wrapping or padding changed in 38 places");
    user.keys("a");
    user.sees("38 changes of wrapping or padding stayed folded");
    user.keys("n]");
    user.sees("party 245 [-MUST-]{+SHOULD+}");
    user.sees("↳ “MUST” → “SHOULD” · line breaks changed");
    user.sees("change 2 of 2");
    user.press("W").await;
    user.press("a").await;
    user.sees("Compared exactly");
    assert!(!user.screen.contains("stayed folded") && !user.screen.contains("✓ Every"));

    let printed = run(&me, &["diff", "Plan", "--from", "1", "--words"]).await.ok();
    let second = "@@ change 2 of 2 · line 105 @@\nClause 35: party 245 [-MUST-]{+SHOULD+}\ndeliver lot 455 within 35 days.\n";
    assert!(printed.contains(second) && printed.ends_with("changed in 38 places.\n"), "{printed}");
}

#[tokio::test]
async fn a_line_is_credited_to_the_version_that_changed_its_words() {
    let [me, ..] = rewrapped().await;
    let lines = serde_json::from_str::<serde_json::Value>(
        &run(&me, &["blame", "Plan", "--json"]).await.ok(),
    )
    .unwrap();
    let later = lines.as_array().unwrap().iter().filter(|line| line["version"] != 1);
    let later: Vec<_> =
        later.map(|line| json!([line["line"], line["version"], line["author"]])).collect();
    assert_eq!(later, [json!([7, 2, "dev"]), json!([105, 2, "dev"])]);
    assert!(run(&me, &["blame", "Plan"]).await.ok().starts_with("v1 dev "));

    let mut user = at_the_desk(&me).await;
    user.press("H").await;
    user.sees("v2 dev ▶ 7 ~ deliver lot");
    user.press("b").await;
    user.sees(&format!(
        "v1 (round 1) {} · dev",
        roomwatch::protocol::Sha256::of(contract()).short()
    ));
}

#[tokio::test]
async fn headings_line_numbers_and_a_search_across_a_break_lead_to_their_place() {
    let [me, ..] = rewrapped().await;
    let mut user = at_the_desk(&me).await;
    for (keys, place) in [
        ("#sign<enter>", "▶123 ## Signatures"),
        (":9<enter>", "▶ 9 · Clause 3"),
        ("/140 MUST deliver<enter>", "▶ 60 · Clause 20"),
    ] {
        user.keys(keys);
        user.sees(place);
    }
}

#[tokio::test]
async fn a_half_done_review_resumes_where_it_was() {
    let ([me, ..], _) = first_round().await;
    let mut user = at_the_desk(&me).await;
    user.press("<pgdn><pgdn>#71<enter>cHere<enter>a").await;
    let unseen = |user: &User| {
        user.screen
            .split_once(" have not yet been")
            .map(|(before, _)| before.rsplit('▲').next().unwrap().to_owned())
    };
    let mut again = restarted(&user, &me).await;
    again.press("3<enter>").await;
    again.sees("▶71● Clause 35");
    again.sees("not sent · you · v1 line 71 ┃ Here");
    again.keys("a");
    assert_eq!(unseen(&again), unseen(&user));
}
