//! `say`, `approve`, `request-changes`, `vote`, and the gate.

use std::{fs, process::Stdio};

use roomwatch::protocol::*;
use serde_json::{Value, json};

use crate::support::{
    binary::{Home, Ran, run},
    eventually,
    proxy::{Fault, Proxy},
    site::{Caller, each, room, text},
    work::queue,
};

const V1: &str = "# Plan\r\n\r\nRevert the tag.";
const V2: &str = "# Plan\n\nRotate the keys.\n";

async fn in_review() -> ([Caller; 3], ActionId) {
    let [me, dev, ci] = room(json!({})).await;
    let plan = dev.draft(V1).await;
    dev.submit(&plan).await.ok();
    ci.review(&plan, None).await.ok();
    ([me, dev, ci], plan)
}

async fn said(caller: &Caller) -> Value {
    each(&caller.get("").await["discussion"], "said")
}

#[tokio::test]
async fn say_posts_once_and_not_past_a_revision() {
    let [me, dev, _] = room(json!({})).await;
    let home = Home::new();
    fs::write(home.path("in"), "\u{feff}Two\r\nlines\r\n").unwrap();
    let mut command = home.command(&me, &["say", "-", "--json"]);
    command.stdin(fs::File::open(home.path("in")).unwrap());
    let report = Ran::of(command).await.json();
    assert_eq!(report["outcome"], "done");
    dev.say("Wait").await;
    let refusal = run(&me, &["say", "Go", "--after", text(&report["revision"])]).await.failed(1);
    assert!(refusal.contains("412"), "{refusal}");
    assert!(run(&me, &["say", " "]).await.failed(1).contains("cannot be left empty"));
    run(&me, &["say", "--jsno"]).await.failed(2);
    let proxy = Proxy::before(&me.origin).await;
    let mut behind = me.clone();
    behind.origin = proxy.origin.clone();
    let gate = proxy.hold("WRITE");
    let interrupt = async {
        eventually(|| proxy.writes().pop()).await;
        dev.say("Meanwhile").await;
        gate.send_replace(true);
    };
    tokio::join!(run(&behind, &["say", "- green"]), interrupt).0.ok();
    assert_eq!(said(&me).await, json!(["Two\nlines", "Wait", "Meanwhile", "- green"]));
}

#[tokio::test]
async fn say_waits_for_the_turn() {
    let [me, dev, _] = room(json!({ "conversation_policy": "speaking_turns" })).await;
    let home = Home::new();
    queue(&dev).await;
    let mut child = home.command(&me, &["say", "Mine"]).stderr(Stdio::null()).spawn().unwrap();
    while me.get("").await["speaking_turn"]["own"].is_null() {}
    dev.caught_up().await.say("First").await;
    assert!(eventually(|| child.try_wait().unwrap()).await.success());
    assert_eq!(said(&me).await, json!(["First", "Mine"]));
}

#[tokio::test]
async fn a_closed_terminal_takes_a_waiting_say_out_of_the_queue() {
    use rustix::process::{Pid, Signal, kill_process};
    use tokio::signal::unix::{SignalKind, signal};
    // If the tests run under `nohup`, the child would inherit an ignored SIGHUP. It inherits no handler.
    let _handled = signal(SignalKind::hangup()).unwrap();
    let [me, dev, _] = room(json!({ "conversation_policy": "speaking_turns" })).await;
    let home = Home::new();
    queue(&dev).await;
    let mut child = home.command(&me, &["say", "Mine"]).spawn().unwrap();
    while me.get("").await["speaking_turn"]["own"].is_null() {}
    kill_process(Pid::from_child(&child), Signal::HUP).unwrap();
    assert_eq!(eventually(|| child.try_wait().unwrap()).await.code(), Some(1));
    assert!(me.get("").await["speaking_turn"]["own"].is_null());
}

#[tokio::test]
async fn a_value_may_start_with_a_dash_but_is_never_a_flag() {
    let [me, dev, _] = room(json!({})).await;
    dev.ask(&["-5", "+5"]).await;
    let refusal = run(&me, &["vote", "1", "-5", "--rationale", "--json"]).await.failed(2);
    assert!(refusal.contains("--rationale needs a value before --json"), "{refusal}");
    let report = run(&me, &["vote", "1", "-5", "--rationale", "-O2 is slower", "--json"]).await;
    assert_eq!(report.json()["outcome"], "done");
}

#[tokio::test]
async fn a_lost_answer_exits_3_and_is_not_repeated() {
    let ([me, dev, _], _) = in_review().await;
    dev.ask(&["red", "green"]).await;
    let hash = Sha256::of(V1);
    for args in [
        &["say", "Hello"][..],
        &["vote", "1", "red"],
        &["approve", "plan", "--sha256", hash.as_str()],
    ] {
        let proxy = Proxy::before(&me.origin).await;
        let mut behind = me.clone();
        proxy.always("WRITE", Fault::DropAfter);
        behind.origin = proxy.origin.clone();
        assert!(run(&behind, args).await.failed(3).contains("Outcome unknown"));
        assert_eq!(proxy.writes().len(), 1);
    }
}

#[tokio::test]
async fn a_review_answers_only_the_bytes_that_it_names_and_the_gate_passes_only_those() {
    let ([me, dev, ci], plan) = in_review().await;
    let home = Home::new();
    fs::write(home.path("v1"), V1).unwrap();
    fs::write(home.path("v2"), V2).unwrap();
    let run = async |args: &[&str]| home.run(&me, args).await;
    assert!(run(&["approve", "plan"]).await.failed(2).contains("--sha256"));
    assert!(run(&["approve", "plan", "--file", "v2"]).await.failed(1).contains("pins Plan v1"));
    assert!(
        run(&["request-changes", "plan", "--file", "v1"])
            .await
            .failed(2)
            .contains("what should change")
    );
    assert!(run(&["approved", "plan", "--file", "v1"]).await.failed(1).contains("no version"));
    run(&["show", "plan", "--approved"]).await.failed(1);
    let hash = Sha256::of(V1).as_str().to_uppercase();
    run(&["request-changes", "plan", "--sha256", &hash, "Mind the keys"]).await.ok();
    assert!(run(&["approve", "plan", "--file", "v1"]).await.failed(1).contains("No round is open"));

    dev.publish(&plan, V2).await.ok();
    dev.submit(&plan).await.ok();
    ci.review(&plan, None).await.ok();
    let gate = ["approved", "plan", "--file", "v2", "--wait", "60s"];
    let approval = ["approve", "plan", "--file", "v2"];
    let (gate, approval) = tokio::join!(run(&gate), run(&approval));
    assert!(
        approval.ok().contains("The action is completed") && gate.ok().contains("v2 is approved")
    );
    run(&["approved", "plan", "--file", "v1", "--wait", "1s"]).await.failed(1);
    assert_eq!(run(&["show", "plan"]).await.err, "");

    let amendment =
        NewAction { supersedes_action_id: Some(plan), ..crate::support::work::titled("Amend") };
    dev.publish(&dev.start(amendment).await, "Unreviewed\n").await.ok();
    let shown = run(&["show", "plan"]).await;
    assert!(
        shown.out == "Unreviewed\n" && shown.err.contains("v3 is not the approved version"),
        "{shown:?}"
    );
    assert_eq!(run(&["show", "plan", "--approved"]).await.ok(), V2);
    run(&["approved", "plan"]).await.failed(1);
    assert_eq!(
        run(&["approved", "plan", "--file", "v2", "--json"]).await.json()["version"]["number"],
        2
    );
}

#[tokio::test]
async fn vote_names_its_decision_and_an_option_by_text_before_number() {
    let [me, dev, _] = room(json!({ "choice_visibility": "live" })).await;
    dev.ask(&["2", "1", "other"]).await;
    for (args, why) in [(["2", "1"], "no decision #2"), (["1", "4"], "from 1 to 3")] {
        assert!(run(&me, &["vote", args[0], args[1]]).await.failed(1).contains(why));
    }
    assert!(run(&me, &["vote", "1", "1", "3"]).await.failed(1).contains("takes one option"));
    for (choice, option) in [("1", 2), ("#3", 3)] {
        assert!(run(&me, &["vote", "1", choice]).await.ok().contains(&format!("option {option}")));
        assert_eq!(me.get("").await["choices"][0]["option"], option);
    }
}
