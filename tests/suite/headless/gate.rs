//! `approved` and `show --approved`: what passes, what does not, and what is said of it.

use std::{fs, process::Command};

use roomwatch::protocol::*;
use serde_json::{Value, json};

use crate::support::{
    binary::{Home, Ran},
    eventually,
    proxy::Proxy,
    site::{Caller, each, room, site},
    work::titled,
};

const PLAN: &str = "# Plan\n\nRotate the keys.\n";

fn home() -> Home {
    let home = Home::new();
    fs::write(home.path("plan"), PLAN).unwrap();
    home
}

async fn pass_round([me, dev, ci]: &[Caller; 3], work: &ActionId) {
    dev.submit(work).await.ok();
    ci.review(work, None).await.ok();
    me.review(work, None).await.ok();
}

async fn approved() -> ([Caller; 3], ActionId) {
    let seats = room(json!({})).await;
    let work = seats[1].draft(PLAN).await;
    pass_round(&seats, &work).await;
    (seats, work)
}

async fn amend(dev: &Caller, work: &ActionId) -> ActionId {
    dev.start(NewAction { supersedes_action_id: Some(work.clone()), ..titled("Amend") }).await
}

async fn id_of(caller: &Caller) -> String {
    caller.get("").await["you"]["participant_id"].as_str().unwrap().to_owned()
}

/// Runs the gate, and `meanwhile` once it has begun to wait.
async fn waiting(
    home: &Home,
    me: &Caller,
    args: &[&str],
    meanwhile: impl Future<Output = ()>,
) -> Ran {
    let proxy = Proxy::before(&me.origin).await;
    let mut behind = me.clone();
    behind.origin = proxy.origin.clone();
    let args = [&["approved"], args, &["--wait", "100s"]].concat();
    let then = async {
        eventually(|| proxy.seen("GET stream").pop()).await;
        meanwhile.await;
    };
    tokio::join!(home.run(&behind, &args), then).0
}

#[tokio::test]
async fn what_only_its_author_approved_is_refused() {
    let dev = site(Default::default()).await.create(json!({})).await;
    let home = home();
    dev.submit(&dev.draft(PLAN).await).await.ok();
    assert_eq!(dev.get("").await["authoritative_results"].as_array().unwrap().len(), 1);
    for args in [&["approved", "plan", "--file", "plan"][..], &["show", "plan", "--approved"]] {
        assert!(home.run(&dev, args).await.failed(1).contains("nobody but"));
    }
}

#[tokio::test]
async fn the_approvers_are_named_and_can_be_required() {
    let ([me, dev, ci], _) = approved().await;
    let home = home();
    let gate = async |by: &str| home.run(&me, &["approved", "plan", "--by", by, "--json"]).await;
    let report = gate("CI").await.json();
    assert_eq!(each(&report["approvers"], "id"), json!([id_of(&ci).await, id_of(&me).await]));
    assert_eq!(report["author"]["id"], id_of(&dev).await);
    assert!(report["sentence"].as_str().unwrap().contains("v1 is approved by ci and "));
    assert!(
        home.run(&me, &["approved", "plan", "--by", "x"]).await.failed(2).contains("no member")
    );

    assert!(gate("dev").await.err.contains("but not by dev, who wrote it"));

    let late = me.join("late").await;
    assert!(gate("late").await.err.contains("but not by late"));
    me.join("Ci").await;
    assert!(gate("ci").await.failed(2).contains(&id_of(&ci).await));
    assert_eq!(gate(&id_of(&ci).await).await.json()["approved"], true);
    let both = ["approved", "plan", "--by", &id_of(&ci).await, "--by", &id_of(&late).await];
    home.run(&me, &both).await.failed(1);
}

#[tokio::test]
async fn an_approval_can_be_withdrawn_and_given_again() {
    let ([me, _, ci], _) = approved().await;
    let home = home();
    let withdraw = ["request-changes", "plan", "--file", "plan", "--standalone", "Not on Friday"];
    home.run(&ci, &withdraw).await.ok();
    for args in [&["approved", "plan"][..], &["show", "plan", "--approved"]] {
        let why = home.run(&me, args).await.failed(1);
        assert!(why.contains("ci has requested changes to it: “Not on Friday”"), "{why}");
    }
    me.pass(1);
    home.run(&ci, &["approve", "plan", "--file", "plan", "--standalone", "Monday is fine"])
        .await
        .ok();
    assert!(home.run(&me, &["approved", "plan"]).await.ok().contains("Monday is fine"));
}

#[tokio::test]
async fn an_objection_to_the_same_bytes_in_a_later_round_stands() {
    let ([me, dev, ci], work) = approved().await;
    let home = home();
    let amendment = amend(&dev, &work).await;
    for (text, status) in [("Other\n", 0), (PLAN, 1), ("Third\n", 1), ("Fourth\n", 1)] {
        me.pass(1);
        dev.publish(&amendment, text).await.ok();
        dev.submit(&amendment).await.ok();
        ci.review(&amendment, Some("No")).await.ok();
        me.review(&amendment, None).await.ok();
        let id = dev.artifact_of(&work).await.id;
        let ran = home.run(&me, &["approved", id.as_str(), "--file", "plan", "--json"]).await;
        assert_eq!(ran.err.contains("to v3, which is the same"), status == 1, "{ran:?}");
    }
}

#[tokio::test]
async fn late_notes_are_printed_with_what_passes() {
    let ([me, dev, ci], work) = approved().await;
    ci.write(Write::Note {
        action: work.clone(),
        artifact_revision_id: dev.artifact_of(&work).await.current_revision_id,
        kind: NoteKind::Late,
        body: "Staging only".into(),
        corrects_review_id: None,
    })
    .await;
    let home = home();
    assert!(
        home.run(&me, &["approved", "plan"])
            .await
            .ok()
            .ends_with("ci's late note:\n    Staging only\n")
    );
    assert!(home.run(&me, &["show", "plan", "--approved"]).await.err.contains("Staging only"));
}

#[tokio::test]
async fn other_line_ends_and_a_name_in_another_case_are_refused_with_the_reason() {
    let ([me, dev, _], _) = approved().await;
    let home = home();
    let mut piped = home.command(&me, &["approved", "plan", "--file", "-"]);
    piped.stdin(fs::File::open(home.path("plan")).unwrap());
    Ran::of(piped).await.ok();
    fs::write(home.path("plan"), PLAN.replace('\n', "\r\n")).unwrap();
    let why = home.run(&me, &["approved", "Plan", "--file", "plan"]).await.failed(1);
    assert!(why.contains("only in line ends (the file has CRLF, and the version LF)"), "{why}");
    super::add_artifact(&dev, "PLAN", "x").await;
    assert!(home.run(&me, &["approved", "Plan"]).await.failed(2).contains("several artifacts"));
}

#[tokio::test]
async fn the_wait_is_for_an_artifact_yet_to_come_and_for_the_file_as_it_then_is() {
    let seats = room(json!({})).await;
    let home = home();
    let meanwhile = async {
        fs::write(home.path("plan"), "Swapped\n").unwrap();
        let work = seats[1].draft(PLAN).await;
        pass_round(&seats, &work).await;
        seats[0].caught_up().await.post("close", json!({})).await;
    };
    let why = waiting(&home, &seats[0], &["plan", "--file", "plan"], meanwhile).await.failed(1);
    assert!(why.contains("the file has SHA-256") && why.contains("the room is closed"), "{why}");
}

#[tokio::test]
async fn the_wait_ends_when_the_bytes_are_rejected_or_the_work_is_cancelled() {
    let [me, dev, ci] = room(json!({})).await;
    let home = home();
    let work = dev.draft(PLAN).await;
    dev.submit(&work).await.ok();
    let reject = async {
        ci.review(&work, Some("No")).await.ok();
        me.review(&work, None).await.ok();
    };
    let why = waiting(&home, &me, &["plan", "--file", "plan"], reject).await.failed(1);
    assert!(why.contains("that is v1, and ci has requested changes"), "{why}");
    let cancel = async {
        let revision = dev.action(&work).await.revision;
        let body = json!({ "expected_revision": revision });
        dev.caught_up().await.post(&format!("actions/{work}/cancel"), body).await;
    };
    assert!(waiting(&home, &me, &["plan"], cancel).await.failed(1).contains("was cancelled"));
}

#[tokio::test]
async fn a_commit_passes_only_if_it_is_the_approved_one() {
    let seats = room(json!({})).await;
    let [me, dev, _] = &seats;
    let home = Home::new();
    let git = |args: &str| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=t", "-c", "user.email=t@example.com"]).args(args.split(' '));
        let output = git.current_dir(home.path("")).output().unwrap();
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    };
    git("init -q");
    git("commit -q --allow-empty -m reviewed");
    let commit = git("rev-parse HEAD");
    let work = dev.start(NewAction { completion: Some(Completion::Group), ..titled("Fix") }).await;
    let external: Value = json!({
        "name": "Fix", "kind": "external", "sha256": Sha256::of(&commit), "action_id": work,
        "expected_action_revision": dev.action(&work).await.revision,
        "external": { "provider": "git", "uri": "https://example.com/x.git", "provider_revision": commit, "verification": "asserted" },
    });
    dev.post("artifacts", external).await;
    pass_round(&seats, &work).await;

    let gate =
        async |revision: &str| home.run(me, &["approved", "fix", "--commit", revision]).await;
    assert!(
        gate("HEAD").await.ok().contains(&format!("{commit}. The commit's id is what was checked"))
    );
    git("commit -q --allow-empty -m unseen");
    assert!(gate("HEAD").await.failed(1).contains(&format!("is commit {commit}")));
    assert!(gate("nowhere").await.failed(2).contains("no commit called"));
}
