use super::*;

#[tokio::test]
async fn why_exits_1_once_something_has_waited_long_enough() {
    let ([creator, dev, _], plan) = in_review(json!({})).await;
    assert!(run(&dev, &["why"]).await.ok().starts_with("No stalls found.\n"));
    creator.pass(6 * 60);
    assert_eq!(run(&dev, &["why"]).await.status, 0);
    let ran = run(&dev, &["why", "--after", "5m"]).await;
    assert!(
        ran.status == 1 && ran.out.contains("creator is holding up the review of Plan v2"),
        "{ran:?}"
    );

    creator.pass(6 * 60);
    assert_eq!(run(&dev, &["why", "--after", "1h"]).await.status, 0);
    let ran = run(&creator, &["why", "--json"]).await;
    let status = ran.status;
    let report = ran.json();
    let group = &report["groups"][0];
    let finding = &report["groups"][0]["findings"][0];
    assert_eq!(keys(&report), "as_of groups partial room stalled unjudged");
    assert_eq!(keys(group), "blocker findings headline");
    assert_eq!(
        keys(finding),
        "evidence fix quotes remedy rule since subject summary waited_seconds ways"
    );
    assert_eq!(keys(&finding["ways"][0]), "fix message mine text");
    assert_eq!((status, &group["blocker"]["id"]), (1, &json!(creator.id)));
    assert_eq!(
        json!([finding["rule"], finding["fix"], finding["subject"]["action_id"]]),
        json!(["missing-reviewer", "review", plan])
    );
    assert!(run(&dev, &["why", "--after", "soon"]).await.failed(2).contains("such as 90s"));
}

#[tokio::test]
async fn one_look_names_the_rules_that_it_cannot_judge() {
    let [_, dev, ci] = room(json!({ "conversation_policy": "speaking_turns" })).await;
    queue(&dev).await;
    let report = run(&ci, &["why", "--json"]).await.json();
    assert_eq!(keys(&report["unjudged"][0]), "rule why");
    assert_eq!(
        each(&report["unjudged"], "rule"),
        json!(["keeps-refused", "unused-grants", "idle-floor"])
    );
}

#[tokio::test]
async fn a_holders_message_counts_however_far_back_in_the_conversation_it_is() {
    let [creator, dev, ci] = room(json!({})).await;
    dev.start(titled("Busy \u{202e}")).await;
    ci.start(titled("Gone \u{202e}")).await;
    creator.pass(3600);
    dev.say("still at it").await;
    for _ in 0..25 {
        creator.say("chatter").await;
    }
    let ran = run(&creator, &["why"]).await;
    assert!(ran.out.contains("ci has gone quiet") && !ran.out.contains("Busy"), "{ran:?}");
    assert!(is_harmless(&ran.out));
}

#[tokio::test]
async fn watching_prints_findings_as_they_come_and_go() {
    let ([creator, dev, _], plan) = in_review(json!({})).await;
    let home = Home::new();
    let mut watching = home.start(&dev, &["why", "--watch", "--json"]).await;
    creator.pass(11 * 60);
    dev.say("well?").await;
    let raised: Value = watching.line().await.parse().unwrap();
    assert_eq!(keys(&raised), "at blocker event finding");
    assert_eq!(
        json!([raised["event"], raised["finding"]["rule"]]),
        json!(["raised", "missing-reviewer"])
    );
    creator.review(&plan, None).await.ok();
    assert_eq!(watching.line().await.parse::<Value>().unwrap()["event"], "cleared");
    assert_eq!(watching.stop().await, 0);
}
