use super::*;

#[tokio::test]
async fn a_claim_that_two_options_differ_only_in_the_price_can_be_checked() {
    let [me, dev, _] = room(json!({})).await;
    let offer = |price: &str| format!("{}\nThe price is {price} a month.", contract());
    let theirs = offer("900");
    let counter = offer("800").replace("70 MUST", "70 may");
    dev.ask(&[&theirs, &counter]).await;
    let mut user = User::at(&me).await;
    user.press("6").await;
    user.sees("2. # Contract …");
    assert!(!user.screen.contains("<LF>"), "{}", user.screen);

    user.press("olb<enter>").await;
    user.sees("option 1 → option 2 of 2");
    user.sees("2 changes against option 1");
    user.sees("party 70 [-MUST-]{+may+}");
    user.press("c<enter>").await;
    user.sees(&format!(
        "option 2, 85 lines, sha256 {}",
        roomwatch::protocol::Sha256::of(&counter).short()
    ));
    user.sees("Every change against option 1 has been on screen");
    user.press("<ctrl-y>").await;
    assert_eq!(user.sent()["choice"], "#2");
}
