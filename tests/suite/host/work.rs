//! Actions and exact review.

use roomwatch::protocol::*;
use serde_json::{Value, json};

use crate::support::{
    site::{Caller, each, room},
    work::*,
};

#[tokio::test]
async fn a_round_waits_for_everyone_and_an_approval_stays_with_its_version() {
    let [editor, dev, ci] = room(json!({})).await;
    let plan = editor.draft("One.\n\nTwo.\n").await;
    editor.submit(&plan).await.ok();
    let first = dev.action(&plan).await;
    editor.publish(&plan, "Frozen.").await.refused(409, "action.review_in_progress");
    editor.review(&plan, None).await.refused(403, "authority.denied");
    dev.review(&plan, Some(" ")).await.refused(400, "input.invalid");

    assert_eq!(dev.review(&plan, Some("Say three")).await.ok()["action"]["status"], "in_review");
    assert_eq!(ci.get(&format!("actions/{plan}")).await["review_round"]["can_approve"], false);
    ci.pass(30 * 24 * 3600);
    // Another reviewer's answer has not made this fence stale.
    let returned = ci.write(answer(&first, None, None)).await.action.unwrap();
    assert_eq!(
        (returned.status, returned.holder_id),
        (ActionStatus::InProgress, Some(editor.id.clone()))
    );

    editor.submit(&plan).await.refused(409, "action.review_closed");
    editor.publish(&plan, "One.\n\nThree.\n\n# New\n").await.ok();
    editor.submit(&plan).await.ok();
    ci.send(&answer(&first, None, None)).await.refused(409, "action.review_closed");
    let shown = &dev.get(&format!("actions/{plan}?reviews=1")).await["review_presentation"];
    assert_eq!((&shown["mode"], &shown["your_obligation"]), (&json!("diff"), &json!("review")));
    assert_eq!(
        each(&shown["changed_blocks"], "change"),
        json!(["inserted", "inserted", "deleted"])
    );

    dev.review(&plan, Some("No")).await.ok();
    dev.review(&plan, None).await.refused(412, "review.precondition_failed");
    dev.write(answer(&dev.action(&plan).await, None, Some(1))).await;
    assert_eq!(ci.review(&plan, None).await.ok()["action"]["status"], "completed");
    let result = &ci.get("").await["authoritative_result"];
    assert_eq!(result["sha256"], json!(Sha256::of("One.\n\nThree.\n\n# New\n")));
}

#[tokio::test]
async fn an_amendment_keeps_its_review_and_blocks_closing() {
    let [editor, dev, ci] = room(json!({})).await;
    let plan = editor.draft("One").await;
    editor.submit(&plan).await.ok();
    dev.review(&plan, None).await.ok();
    ci.review(&plan, None).await.ok();

    let amend =
        |of: &ActionId| NewAction { supersedes_action_id: Some(of.clone()), ..titled("Amend") };
    let shortcut = NewAction { completion: Some(Completion::Holder), ..amend(&plan) };
    dev.send(&Write::StartAction(shortcut)).await.refused(400, "input.invalid");
    let abandoned = dev.start(amend(&plan)).await;
    dev.step(&abandoned, Step::Cancel {}).await.ok();
    let amendment = dev.start(amend(&abandoned)).await;
    dev.step(&amendment, Step::ProposeCompletion { result: done() })
        .await
        .refused(400, "input.invalid");
    dev.publish(&amendment, "Two").await.ok();

    let result = &ci.get("").await["authoritative_result"];
    assert_eq!(result["sha256"], json!(Sha256::of("One")));
    assert_eq!(result["open_successor_action_id"], json!(amendment));
    assert_eq!(ci.get(&format!("actions/{plan}")).await["superseded_by"]["status"], "cancelled");
    editor.call("POST close", json!({})).await.refused(409, "action.amendment_open");
    ci.step(&amendment, Step::Cancel {}).await.refused(403, "authority.denied");
    dev.step(&amendment, Step::Cancel {}).await.ok();
    editor.post("close", json!({})).await;
}

#[tokio::test]
async fn the_third_round_brings_a_checkpoint() {
    let [editor, dev, ci] = room(json!({})).await;
    let plan = editor.draft("x").await;
    for content in ["xx", "xxxx"] {
        editor.submit(&plan).await.ok();
        dev.review(&plan, Some("More")).await.ok();
        ci.review(&plan, None).await.ok();
        editor.publish(&plan, content).await.ok();
    }
    editor.submit(&plan).await.ok();
    let history: ReviewHistory = dev.read(&format!("actions/{plan}?reviews=1")).await;
    let checkpoint = history.review_presentation.unwrap().checkpoint.unwrap();
    assert_eq!(
        (history.rounds.len(), checkpoint.threshold, checkpoint.growth_bytes),
        (3, 3, Some(3))
    );
    assert_eq!(checkpoint.prior_round, Some(RoundTally { approvals: 2, changes_requested: 1 }));
}

#[tokio::test]
async fn a_live_lease_needs_an_override_and_an_ended_one_does_not() {
    let [creator, dev, ci] = room(json!({})).await;
    let work = dev.start(titled("Work")).await;
    let seen = dev.action(&work).await;
    let take = |r#override| Step::TakeOver { reason: "Silent".into(), r#override };
    ci.step(&work, Step::Claim {}).await.refused(409, "claim.active");
    ci.step(&work, Step::Complete { result: None }).await.refused(409, "claim.required");
    let refusal = ci.step(&work, take(false)).await.refused(409, "claim.active");
    assert_eq!(refusal["details"]["holder_id"], json!(dev.id));
    assert_eq!(ci.step(&work, take(true)).await.ok()["action"]["recovery_override"], true);

    let late = Write::Step {
        action: work.clone(),
        expected_revision: seen.revision,
        step: Step::Cancel {},
    };
    dev.send(&late).await.refused(412, "action.precondition_failed");
    let renew = Write::RenewAction { action: work.clone(), claim_epoch: seen.holder_epoch };
    ci.send(&renew).await.refused(409, "claim.fenced");
    ci.pass(301);
    let lapsed = creator.action(&work).await;
    assert_eq!((lapsed.recoverable, lapsed.holder_id), (true, Some(ci.id)));
    assert_eq!(creator.step(&work, take(false)).await.ok()["action"]["recovery_override"], false);
}

#[tokio::test]
async fn group_completion_needs_everyone_the_proposer_included() {
    let [creator, dev, ci] = room(json!({ "mechanism": "plurality" })).await;
    let work = dev.start(NewAction { completion: Some(Completion::Group), ..titled("Work") }).await;
    let unfenced = json!({ "expected_revision": "1", "result": done() });
    dev.call(&format!("POST actions/{work}/complete"), unfenced)
        .await
        .refused(400, "input.invalid");
    let propose = async || dev.step(&work, Step::ProposeCompletion { result: done() }).await.ok();

    propose().await;
    dev.pass(3600);
    assert_eq!(dev.action(&work).await.holder_id, Some(dev.id.clone()));
    propose().await;
    ci.step(&work, Step::Resume { reason: "No".into() }).await.refused(403, "authority.denied");
    dev.step(&work, Step::Resume { reason: "One more thing".into() }).await.ok();
    propose().await;
    creator.choose("1").await;
    ci.choose("1").await;
    assert_eq!(dev.action(&work).await.status, ActionStatus::AwaitingCompletion);
    dev.choose("1").await;
    let finished = dev.action(&work).await;
    assert_eq!((finished.status, finished.result), (ActionStatus::Completed, Some(done())));
    let outcomes = each(&dev.get("decisions").await["decisions"], "resolved_outcome");
    assert_eq!(outcomes, json!(["no_pass", "canceled", "pass"]));
    assert_eq!(
        dev.verdict().await,
        receipt::Verdict::Open(receipt::Checked { decisions: 3, replayed: 2 })
    );
}

#[tokio::test]
async fn work_for_all_ends_with_the_last_report_or_the_first_failure() {
    let [host, dev, ci] = room(json!({ "creator_votes": false })).await;
    let all = || NewAction { mode: Some(Mode::All), ..titled("Sign off") };
    let report = || Step::Complete { result: Some(done()) };
    let work = host.start(all()).await;
    host.step(&work, report()).await.refused(403, "authority.denied");
    assert_eq!(
        dev.step(&work, report()).await.ok()["action"]["progress"],
        json!({ "completed": 1, "required": 2 })
    );
    dev.step(&work, report()).await.refused(409, "action.already_reported");
    assert_eq!(ci.step(&work, report()).await.ok()["action"]["status"], "completed");

    let work = host.start(all()).await;
    assert_eq!(
        dev.step(&work, Step::Fail { result: None }).await.ok()["action"]["status"],
        "failed"
    );
    assert_eq!(ci.get("").await["actions"], json!([]));
}

#[tokio::test]
async fn only_conversation_makes_a_post_stale_but_anything_makes_a_new_action_stale() {
    let [creator, dev, _] = room(json!({})).await;
    let reader = dev.caught_up().await;
    creator.start(titled("Bookkeeping")).await;
    let refusal = reader.call("POST actions", json!({ "title": "Twin" })).await;
    assert_eq!(refusal.refused(412, "state.precondition_failed")["details"]["posted"], false);
    reader.say("Still in time").await;
    let post = async |caller: Caller| caller.call("POST discuss", json!({ "body": "Late" })).await;
    post(reader).await.refused(412, "state.precondition_failed");
    post(dev.with(header::EXPECTED_REVISION, &"9".repeat(64)))
        .await
        .refused(412, "state.precondition_failed");
    post(dev.with(header::EXPECTED_REVISION, "soon")).await.refused(400, "input.invalid");
}

#[tokio::test]
async fn bad_input_is_refused_by_the_name_of_its_field() {
    let [dev, ..] = room(json!({})).await;
    let cases: [(&str, Value, &str); 7] = [
        ("actions", json!({ "title": "two\nlines" }), "title"),
        ("actions", json!({ "title": "x".repeat(201) }), "title"),
        ("actions", json!({ "title": "x", "ttl_seconds": "5m" }), "ttl_seconds"),
        ("actions", json!({ "title": "x", "assignee_id": "nobody" }), "assignee_id"),
        ("discuss", json!({ "body": "x", "stance": "shrug" }), "stance"),
        ("discuss", json!([]), "object"),
        (
            "artifacts",
            json!({ "name": "x", "kind": "native", "content": "é".repeat(131_073) }),
            "bytes",
        ),
    ];
    for (path, body, named) in cases {
        let error = dev.call(&format!("POST {path}"), body).await.refused(400, "input.invalid");
        assert!(error["message"].as_str().unwrap().contains(named), "{error}");
    }
}
