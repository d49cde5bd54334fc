//! A post is what its writer read, goes once, and takes its own turn.

use super::*;
use crate::support::{
    eventually,
    proxy::{Fault, Proxy},
    work::{operate, queue},
};

#[tokio::test]
async fn a_post_that_would_pass_unread_messages_returns_them() {
    let [creator, dev, _] = room(json!({})).await;
    let home = Home::new();
    let docs = Agent::invited(&home, &creator, "docs").await;
    dev.say("Do not ship").await;
    let said = docs.refused("say", json!({ "text": "Shipping", "stance": "" })).await;
    has(&said, &["Not done: there are messages", ">dev: Do not ship"]);
    docs.call("say", json!({ "Text": "Holding", "stance": "Agree" })).await;
    has(&docs.read().await, &["Nothing is new."]);
    assert_eq!(messages(&dev).await, ["Do not ship", "Holding"]);
    has(&docs.refused("say", json!({ "message": "Hi" })).await, &["it takes `stance` and `text`"]);
}

#[tokio::test]
async fn a_lost_answer_is_reported_and_the_post_is_not_repeated() {
    let [creator, dev, _] = room(json!({})).await;
    let proxy = Proxy::before(&creator.origin).await;
    let url = format!("{}/r/{}", proxy.origin, creator.slug());
    let home = Home::new();
    let docs = Agent::invited_at(&url, &home, &creator, "docs").await;
    proxy.once("POST /discuss", Fault::DropAfter);
    let said = docs.refused("say", json!({ "text": "Once" })).await;
    has(&said, &["Outcome unknown", "shows that it arrived", ">docs (from your seat): Once"]);
    has(&docs.refused("say", json!({ "text": "Once" })).await, &["already has this"]);
    assert_eq!(proxy.seen("POST /discuss").len(), 1);

    proxy.once("POST /discuss", Fault::DropBefore);
    has(&docs.refused("say", json!({ "text": "Twice" })).await, &["no sign of it"]);
    docs.call("say", json!({ "text": "Twice" })).await;
    let posts = proxy.seen("POST /discuss");
    assert_eq!(posts[1].key(), posts[2].key());
    assert_eq!(messages(&dev).await, ["Once", "Twice"]);
}

async fn holder(caller: &Caller) -> Value {
    caller.get("").await["speaking_turn"]["holder"]["participant_id"].take()
}

#[tokio::test]
async fn a_post_waits_for_the_turn_and_an_unused_turn_is_given_up() {
    let [creator, dev, _] = room(json!({ "conversation_policy": "speaking_turns" })).await;
    let proxy = Proxy::before(&creator.origin).await;
    let url = format!("{}/r/{}", proxy.origin, creator.slug());
    let home = Home::new();
    let docs = Agent::invited_at(&url, &home, &creator, "docs").await;
    docs.call("say", json!({ "text": "First" })).await;
    assert_eq!(holder(&dev).await, Value::Null);

    let overtaken = async |words: &str| {
        queue(&dev).await;
        let asked = proxy.seen("GET next-action").len();
        let speaking = async {
            eventually(|| (proxy.seen("GET next-action").len() > asked).then_some(())).await;
            dev.caught_up().await.say(words).await
        };
        let (said, _) = tokio::join!(docs.refused("say", json!({ "text": "Mine" })), speaking);
        has(&said, &[words, "The speaking turn is kept for you"]);
        assert_ne!(holder(&dev).await, Value::Null);
    };
    overtaken("Before you").await;
    docs.call("say", json!({ "text": "After you" })).await;
    overtaken("Again").await;
    has(&docs.call("wait", json!({ "seconds": 0 })).await, &["given up the speaking turn"]);
    assert_eq!(holder(&dev).await, Value::Null);

    let request = queue(&dev).await;
    let epoch = dev.get("").await["speaking_turn"]["holder"]["epoch"].take();
    let asked = proxy.seen("GET next-action").len();
    let releasing = async {
        eventually(|| (proxy.seen("GET next-action").len() > asked).then_some(())).await;
        operate(&dev, "release", &request, epoch.as_str()).await.ok()
    };
    tokio::join!(docs.call("say", json!({ "text": "Waited" })), releasing);
    overtaken("Last").await;
    docs.end().await;
    assert_eq!(holder(&dev).await, Value::Null);
    assert_eq!(
        messages(&dev).await,
        ["First", "Before you", "After you", "Again", "Waited", "Last"]
    );
}
