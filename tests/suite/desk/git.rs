use std::path::Path;

use roomwatch::protocol::{Completion, NewAction, Sha256};

use super::{repository::git, *};
use crate::support::{
    binary::{Home, Ran},
    work::titled,
};

const URL: &str = "https://git.example/team/plan.git";
const FIRST: &str = "Every mirror MUST verify the signature.\n";
const SECOND: &str = "Every mirror SHOULD verify the signature.\n";

fn commit(folder: &Path, text: &str) -> String {
    std::fs::create_dir_all(folder.join("docs")).unwrap();
    std::fs::write(folder.join("docs/plan.md"), text).unwrap();
    for arguments in [&["init", "-q"][..], &["add", "docs"], &["commit", "-qm", "Revise"]] {
        git(folder, arguments);
    }
    git(folder, &["rev-parse", "HEAD"])
}

/// Opens a round on what dev claims of a commit, which ci approves.
pub async fn claim(
    [_, dev, ci]: &[Caller; 3],
    plan: &ActionId,
    commit: &str,
    path: Option<&str>,
    text: &str,
) {
    let mut external = json!({ "provider": "git", "uri": URL, "path": path, "provider_revision": commit, "verification": "asserted" });
    external.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    let mut body = json!({ "external": external, "sha256": Sha256::of(text), "action_id": plan });
    let action = dev.action(plan).await;
    let route = match action.target_artifact_id {
        None => {
            (body["name"], body["kind"]) = (json!("Plan"), json!("external"));
            body["expected_action_revision"] = json!(action.revision);
            "artifacts".to_owned()
        }
        Some(id) => {
            let artifact = dev.artifact_of(plan).await;
            body["expected_revision"] = json!(artifact.revision);
            body["base_revision_id"] = json!(artifact.current_revision_id);
            format!("artifacts/{id}/revisions")
        }
    };
    dev.post(&route, body).await;
    dev.submit(plan).await.ok();
    ci.review(plan, None).await.ok();
}

pub async fn work() -> ([Caller; 3], ActionId) {
    let seats = room(json!({})).await;
    let plan =
        seats[1].start(NewAction { completion: Some(Completion::Group), ..titled("Plan") }).await;
    (seats, plan)
}

/// At the desk, with a clone that the configuration names by another form of its URL.
pub async fn with_clone(me: &Caller, clone: &Path) -> User {
    let mut setup = roomwatch::app::Setup::default();
    setup.config.clones.push(("git@git.example:Team/plan".to_owned(), clone.to_owned()));
    let proxy = Proxy::before(&me.origin).await;
    let mut user = User::with(setup, seat_of(me, &proxy.origin), proxy, Default::default());
    user.settle().await;
    user.press("3<enter>").await;
    user
}

#[tokio::test]
async fn a_file_is_read_at_its_commit_and_compared_with_the_last_one_reviewed() {
    let (seats, plan) = work().await;
    let clone = tempfile::tempdir().unwrap();
    claim(&seats, &plan, &commit(clone.path(), FIRST), Some("docs/plan.md"), FIRST).await;
    seats[0].review(&plan, Some("v1 line 1:\n> Every mirror MUST\n\nKeep this")).await.ok();
    claim(&seats, &plan, &commit(clone.path(), SECOND), Some("docs/plan.md"), SECOND).await;
    commit(clone.path(), "Later work.\n");

    let mut user = with_clone(&seats[0], clone.path()).await;
    user.sees(&format!("v1 → v2 · sha256 {} ✓", Sha256::of(SECOND).short()));
    user.sees("mirror [-MUST-]{+SHOULD+} verify the signature. ┃ ◐ changed");
    user.press("a<ctrl-y>").await;
    assert_eq!(user.sent()["disposition"], "approve");

    let home = Home::new();
    let mut command = home.command(&seats[0], &["show", "Plan", "--version", "1"]);
    command.current_dir(clone.path().join("docs")).env("PATH", std::env::var_os("PATH").unwrap());
    assert_eq!(Ran::of(command).await.ok(), FIRST);
}

#[tokio::test]
async fn a_commit_that_is_not_as_claimed_blocks_approval() {
    for (path, why) in [
        ("docs/plan.md", "ash mismatch"),
        ("docs/other.md", "has no file"),
        ("--help", "has no file"),
    ] {
        let (seats, plan) = work().await;
        let clone = tempfile::tempdir().unwrap();
        claim(&seats, &plan, &commit(clone.path(), SECOND), Some(path), FIRST).await;
        let mut user = with_clone(&seats[0], clone.path()).await;
        user.sees(why);
        user.press("a").await;
        assert!(!user.is_confirming() && user.screen.contains("✗ mismatch"), "{}", user.screen);

        let home = Home::new();
        let mut command =
            home.command(&seats[0], &["approve", "Plan", "--sha256", Sha256::of(FIRST).as_str()]);
        command.current_dir(clone.path()).env("PATH", std::env::var_os("PATH").unwrap());
        assert!(Ran::of(command).await.failed(1).contains(why));
    }
}

#[tokio::test]
async fn a_missing_commit_is_not_fetched_even_by_a_partial_clone() {
    let (seats, plan) = work().await;
    let folder = tempfile::tempdir().unwrap();
    let origin = folder.path().join("origin");
    let clone = folder.path().join("clone");
    commit(&origin, FIRST);
    git(&origin, &["config", "uploadpack.allowFilter", "true"]);
    git(
        folder.path(),
        &["clone", "-q", "--filter=blob:none", &format!("file://{}", origin.display()), "clone"],
    );
    let before = git(&clone, &["count-objects", "-v"]);
    let missing = commit(&origin, SECOND);
    claim(&seats, &plan, &missing, Some("docs/plan.md"), SECOND).await;

    let mut user = with_clone(&seats[0], &clone).await;
    user.sees(&format!("fetch {URL} {missing}"));
    user.press("a").await;
    user.sees("asserted, not verified");
    assert_eq!(git(&clone, &["count-objects", "-v"]), before);
}
