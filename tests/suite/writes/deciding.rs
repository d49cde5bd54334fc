//! Ballots of every mechanism, and a vote that can land only on its own decision.

use futures::future::join_all;
use serde_json::{Value, json};

use super::scenes::{Scene, Stage};
use crate::support::{
    contract::{CONTRACT, Exchange},
    proxy::{Fault, Proxy},
    user::User,
};

/// The host tallies only three, so the proxy names the mechanism.
async fn voting_by(mechanism: &'static str) -> (User, Stage) {
    let stage = Scene::Voting.set().await;
    let proxy = Proxy::before(&stage.me.origin).await;
    proxy.always(
        "GET include=full",
        Fault::rewrite(move |it| it["config"]["mechanism"] = json!(mechanism)),
    );
    (User::behind(proxy, &stage.me).await, stage)
}

#[tokio::test]
async fn each_mechanism_gets_its_own_shape_of_ballot() {
    let ballots = [
        ("simple_majority", "j", json!("green")),
        ("supermajority", "3", json!("blue")),
        ("plurality", "", json!("red")),
        ("approval", " j j k ", json!(["red", "blue"])),
        ("ranked_choice", "3 1 ", json!(["blue", "red"])),
        ("ranked_pairwise", "2 3 1 ", json!(["green", "blue", "red"])),
        ("score_vote", "4.5<tab><tab>0", json!({ "red": 4.5, "blue": 0 })),
        ("quadratic_vote", "5<tab>4", json!({ "red": 5, "green": 4 })),
    ];
    join_all(ballots.map(async |(mechanism, keys, choice)| {
        let (mut user, stage) = voting_by(mechanism).await;
        let received: &Value = &stage.ci.choose("red").await;
        user.proxy.once("WRITE", Fault::ok(received));
        user.press(&format!("6c{keys}<enter><ctrl-y>")).await;
        user.sees("✓ Done");
        let sent = user.sent();
        assert_eq!(sent, json!({ "decision": 1, "choice": choice }), "{mechanism}");
        let method = "POST";
        let path = &*format!("{}/choose", stage.me.room);
        let exchange =
            Exchange { legacy: false, method, path, sent: Some(&sent), status: 200, received };
        CONTRACT.as_ref().map(|contract| contract.check(&exchange));
    }))
    .await;
}

#[tokio::test]
async fn a_ballot_that_would_not_be_counted_is_not_sent() {
    let spoiled = [
        ("approval", "<enter>", "Choice cannot be left empty"),
        ("score_vote", "6<enter>", "needs a number from 0 to 5"),
        ("score_vote", "0<enter>", "at least one option more than 0"),
        ("quadratic_vote", "1.5<enter>", "needs a whole number"),
        ("quadratic_vote", "5<tab>5<enter>", "spends 10 credits, and you have 9"),
        ("sortition", "", "does not know the ballot of \"sortition\""),
    ];
    join_all(spoiled.map(async |(mechanism, keys, why)| {
        let (mut user, _stage) = voting_by(mechanism).await;
        user.press(&format!("6c{keys}")).await;
        user.sees(why);
        assert_eq!(user.asked, []);
    }))
    .await;
}

#[tokio::test]
async fn a_vote_cannot_land_on_a_decision_that_opened_during_its_confirmation() {
    for seen in [true, false] {
        let (mut user, stage) = Scene::Voting.open().await;
        user.press("6c<enter>").await;
        stage.me.post("decisions/1/cancel", json!({ "reason": "Moot" })).await;
        stage.dev.ask(&["red", "green"]).await;
        if seen {
            user.see("decision #1 has closed").await;
        }
        user.press("<ctrl-y>").await;
        user.sees(if seen { "Nothing was sent" } else { "✗ Refused" });
        assert_eq!(stage.me.get("").await["decision"]["choices_cast"], 0);
    }
}

#[tokio::test]
async fn options_are_not_frozen_with_one_that_was_never_shown() {
    let (mut user, stage) = Scene::Collecting.open().await;
    user.press("6b").await;
    stage.dev.post("options", json!({ "option": "black" })).await;
    user.see("the options have changed").await;
}
