use super::*;
use crate::support::work::operate;

async fn first_finding(seat: &Caller) -> Value {
    run(seat, &["why", "--json"]).await.json()["groups"][0]["findings"][0].clone()
}

/// dev is refused five times, as ci speaks each time between its read and its post.
async fn with_a_slow_agent() -> [Caller; 3] {
    let [creator, dev, ci] = room(json!({})).await;
    for filler in 0..5 {
        let stale = dev.caught_up().await;
        ci.say(&format!("filler {filler}")).await;
        // Times are to the millisecond, and nothing else says that the refusal came later.
        tokio::time::sleep(std::time::Duration::from_millis(2)).await;
        assert_eq!(stale.call("POST discuss", json!({ "body": "Wait" })).await.status, 412);
    }
    [creator, dev, ci]
}

#[tokio::test]
async fn it_prints_what_each_agent_is_doing_and_one_agents_calls() {
    let [creator, _, ci] = with_a_slow_agent().await;
    ci.start(titled("Plan \u{202e}")).await;
    let table = run(&creator, &["agents"]).await.ok();
    let row = |name| table.lines().find(|line| line.contains(name)).unwrap();
    assert!(row("● dev").contains("refused 5 times") && is_harmless(&table), "{table}");
    assert!(
        ["holding work", "100%", "finishing"].iter().all(|it| row("● ci").contains(it)),
        "{table}"
    );

    let calls = run(&creator, &["agents", "@Dev"]).await.ok();
    assert_eq!(calls.matches("Someone else spoke between its read and its post.").count(), 5);
    assert!(run(&creator, &["agents", "nobody"]).await.failed(2).contains("creator, dev and ci"));

    let json = run(&creator, &["agents", "dev", "--json"]).await.json();
    assert_eq!(keys(&json), "agent as_of calls output room unknown");
    assert_eq!(keys(&json["calls"][0]), "at code count explanation operation status until");
    assert_eq!(
        keys(&json["agent"]),
        "answers_in_seconds doing floor_percent id listening name owes program role since summary talk_percent"
    );
}

#[tokio::test]
async fn a_seat_that_is_not_given_the_log_is_told_what_cannot_be_known() {
    let [creator, _, ci] = with_a_slow_agent().await;
    let json = run(&ci, &["agents", "--json"]).await.json();
    assert_eq!(each(&json["agents"], "doing"), json!(["not known", "not known", "not known"]));
    assert!(json["unknown"].as_str().unwrap().contains("the operator's alone"));
    let calls = run(&creator, &["agents", "ci", "--json"]).await.json();
    assert!(
        each(&calls["calls"], "code").as_array().unwrap().iter().all(Value::is_null),
        "{calls}"
    );
}

#[tokio::test]
async fn one_look_names_the_slow_agent_and_who_can_turn_on_turns() {
    let [creator, ..] = with_a_slow_agent().await;
    let ran = run(&creator, &["why"]).await;
    assert_eq!(ran.status, 1);
    for words in ["dev is always behind", "ci posted 4 messages", "You can turn on speaking turns."]
    {
        assert!(ran.out.contains(words), "{ran:?}");
    }
}

#[tokio::test]
async fn a_cap_is_found_with_the_log_or_without_and_raising_it_ends_that() {
    let each = "max_deliberation_messages_per_participant";
    let [creator, dev, ci] = room(json!({ each: 25 })).await;
    for number in 0..25 {
        dev.say(&number.to_string()).await;
    }
    for (seat, fix) in [(&creator, json!("raise-cap")), (&ci, Value::Null)] {
        let found = first_finding(seat).await;
        assert_eq!((&found["rule"], &found["fix"]), (&json!("message-cap"), &fix));
    }
    creator.call("PATCH settings", json!({ "settings": { each: 75 } })).await.ok();
    assert_eq!(first_finding(&creator).await, Value::Null);
}

#[tokio::test]
async fn one_look_finds_grants_that_were_released_at_once() {
    let [creator, dev, _] = room(json!({ "conversation_policy": "speaking_turns" })).await;
    for epoch in ["1", "2"] {
        operate(&dev, "release", &queue(&dev).await, Some(epoch)).await.ok();
    }
    assert_eq!(first_finding(&creator).await["rule"], "unused-grants");
}

#[tokio::test]
async fn a_host_that_serves_grp_0_1_tells_the_same_of_its_agents() {
    use roomwatch::host::{Options, Protocol};
    let site = site(Options { protocol: Protocol::Legacy, ..Options::default() }).await;
    let creator = site.create(json!({ "about": "A test" })).await;
    let dev = creator.invite("dev", "participant").await;
    for _ in 0..5 {
        assert_eq!(dev.call("POST choose", json!({ "choice": "1" })).await.status, 400);
    }
    let found = first_finding(&creator).await;
    assert_eq!(found["rule"], "keeps-refused");
    assert_eq!(each(&found["ways"], "fix"), json!(["say"]));
    creator.ask(&["yes", "no"]).await;
    creator.choose("yes").await;
    creator.pass(11 * 60);
    let found = first_finding(&creator).await;
    assert_eq!(found["summary"], "dev is holding up a vote on \"Which?\" and is not listening");
    let invite = creator.post(&format!("members/{}/reseat", dev.id), json!({})).await;
    assert_eq!(creator.join_with(json!({ "invite": invite["invite_token"] })).await.id, dev.id);
    let entries = creator.get("?since=0").await["new"].to_string();
    assert_eq!(entries.matches("\"reseated\":true").count(), 2);
}
