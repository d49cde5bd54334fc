//! A change to several files, over several rounds.

use super::{
    git::{claim, with_clone, work},
    repository::{Repository, git_bytes, source},
    *,
};
use crate::support::binary::{Home, Ran, run};

/// A branch that edits two files, renames a third and adds a picture.
fn branch() -> (Repository, String) {
    let repository = Repository::new();
    for name in ["alpha", "beta", "gamma"] {
        repository.write(&format!("src/{name}.rs"), source(name));
    }
    repository.commit("Begin");
    repository.git(&["switch", "-qc", "work"]);
    repository.replace("src/alpha.rs", "alpha_30 = 30", "alpha_30 = first");
    repository.replace("src/beta.rs", "beta_41 = 41", "beta_41 = second");
    repository.git(&["mv", "src/gamma.rs", "src/omega.rs"]);
    repository.write("zoo.png", b"\0");
    let commit = repository.commit("Retry the uploads");
    (repository, commit)
}

/// The branch is rebased over an edit to the same file, and one of its own edits is revised.
fn revise(repository: &Repository) -> String {
    repository.git(&["switch", "-q", "main"]);
    repository.replace("src/beta.rs", "let beta_5 = 5;\n", "let upstream = 0;\nlet more = 0;\n");
    repository.replace("src/alpha.rs", "alpha_5 = 5", "upstream = 0");
    repository.commit("Other work");
    repository.git(&["rebase", "-q", "main", "work"]);
    repository.replace("src/beta.rs", "second", "revised");
    repository.git(&["commit", "-qa", "--amend", "--no-edit"]);
    repository.git(&["rev-parse", "HEAD"])
}

fn patch(repository: &Repository) -> String {
    String::from_utf8(git_bytes(repository.path(), &["diff", "main...work"])).unwrap()
}

async fn patch_in_review(patch: &str) -> ([Caller; 3], ActionId) {
    let [me, dev, ci] = room(json!({})).await;
    let plan = dev.draft(patch).await;
    dev.submit(&plan).await.ok();
    ci.review(&plan, None).await.ok();
    ([me, dev, ci], plan)
}

/// Comments on beta's edit, reads everything, and requests changes.
async fn first_review(user: &mut User) {
    user.sees("4 files +2 -2");
    user.sees("30 + let alpha_30 = first;");
    user.press("/second<enter>").await;
    user.sees("▶41 + let beta_41 = second;");
    user.press("cWhy second?<enter>]").await;
    user.sees("src/omega.rs · renamed from src/gamma.rs");
    user.press("]]]rNo<enter>").await;
    user.sees("1 file cannot be shown: zoo.png");
    assert!(!user.screen.contains("not yet been on screen"), "{}", user.screen);
    user.press("<ctrl-y>").await;
    let body = "No\n\nv1 src/beta.rs:41:\n> let beta_41 = second;\n\nWhy second?";
    assert_eq!(user.sent()["body"], body);
}

async fn second_review(user: &mut User) {
    user.sees("src/beta.rs · +1 -1 · changed since v1");
    user.sees("- let beta_41 = second;");
    user.see("42●+ let beta_41 = revised; ┃ ◐ changed").await;
    assert!(!user.screen.contains("upstream"), "{}", user.screen);
    user.press("a").await;
    assert!(!user.screen.contains("not yet been on screen"), "{}", user.screen);
}

#[tokio::test]
async fn a_patch_is_reviewed_file_by_file_over_two_rounds() {
    let (repository, _) = branch();
    let (seats, plan) = patch_in_review(&patch(&repository)).await;
    let mut user = at_the_desk(&seats[0]).await;
    user.press("a").await;
    user.sees("3 changes in 3 files have not yet been on screen");
    user.press("n").await;
    first_review(&mut user).await;

    revise(&repository);
    next_round(&seats, &plan, &patch(&repository), None).await;
    let mut user = restarted(&user, &seats[0]).await;
    user.press("3<enter>").await;
    second_review(&mut user).await;

    let printed = run(&seats[0], &["diff", "Plan"]).await.ok();
    assert!(printed.contains("-let beta_41 = second;\n+let beta_41 = revised;\n"), "{printed}");
    assert!(!printed.contains("alpha") && !printed.contains("index"), "{printed}");
    assert_eq!(run(&seats[0], &["diff", "Plan", "--from", "0"]).await.ok(), patch(&repository));
}

#[tokio::test]
async fn a_commit_is_reviewed_from_the_clone_over_two_rounds() {
    let (repository, commit) = branch();
    let (seats, plan) = work().await;
    claim(&seats, &plan, &commit, None, "").await;
    let mut user = with_clone(&seats[0], repository.path()).await;
    user.sees("compared with where it leaves main");
    first_review(&mut user).await;

    claim(&seats, &plan, &revise(&repository), None, "").await;
    user.see("round 2").await;
    user.press("3g<enter>").await;
    second_review(&mut user).await;
    user.sees("The commit's id is what was checked");

    let home = Home::new();
    let mut command = home.command(&seats[0], &["diff", "Plan"]);
    command.current_dir(repository.path()).env("PATH", std::env::var_os("PATH").unwrap());
    let printed = Ran::of(command).await.ok();
    assert!(printed.contains("+let beta_41 = revised;") && !printed.contains("upstream"));
}

#[tokio::test]
async fn what_was_skipped_in_one_round_is_still_unseen_in_the_next() {
    let (repository, _) = branch();
    let (seats, plan) = patch_in_review(&patch(&repository)).await;
    let mut user = at_the_desk(&seats[0]).await;
    user.press("rNo<enter><ctrl-y>").await;
    revise(&repository);
    next_round(&seats, &plan, &patch(&repository), None).await;
    let mut user = restarted(&user, &seats[0]).await;
    user.press("3<enter>").await;
    user.press("a").await;
    user.sees("3 changes in 3 files have not yet been on screen");
    user.press("n]").await;
    user.sees("the whole change, not all seen in v1");
    user.sees("- let beta_41 = 41;");
}

#[tokio::test]
async fn a_version_that_names_one_file_shows_the_others_too() {
    let (repository, commit) = branch();
    let (seats, plan) = work().await;
    let text = std::fs::read_to_string(repository.path().join("src/beta.rs")).unwrap();
    claim(&seats, &plan, &commit, Some("src/beta.rs"), &text).await;
    let mut user = with_clone(&seats[0], repository.path()).await;
    user.sees("4 files");
    user.sees("41 + let beta_41 = second;");
    user.press("Falpha<enter>").await;
    user.sees("30 + let alpha_30 = first;");
    user.press("a").await;
    user.sees("The SHA-256 covers all of src/beta.rs");
}

#[tokio::test]
async fn a_patch_that_cannot_be_parsed_is_shown_whole_with_the_reason() {
    let (seats, _) = patch_in_review("--- a/f\n+++ b/f\n@@ -1,9 +1 @@\n-a\n+b\n").await;
    let user = at_the_desk(&seats[0]).await;
    user.sees("Shown as one text, since it cannot be read as a patch");
    user.sees("3 @@ -1,9 +1 @@");
}

#[tokio::test]
async fn a_comment_on_removed_code_or_a_picture_cites_the_new_file() {
    let (repository, _) = branch();
    let (seats, _) = patch_in_review(&patch(&repository)).await;
    let mut user = at_the_desk(&seats[0]).await;
    user.press("kcKeep it.<enter>Fzoo<enter>cToo large.<enter>r<enter><ctrl-y>").await;
    let body = "v1 src/alpha.rs:30:\n> let alpha_30 = first;\n\nAbout what was removed here:\n\n    \
        let alpha_30 = 30;\n\nKeep it.\n\nv1 file zoo.png:\n\nToo large.";
    assert_eq!(user.sent()["body"], body);
}

#[tokio::test]
async fn a_commit_of_too_many_files_is_refused_by_name_and_read_as_text() {
    let (repository, _) = branch();
    for file in 0..1000 {
        repository.write(&format!("many/{file}"), "same\n");
    }
    let (seats, plan) = work().await;
    claim(&seats, &plan, &repository.commit("Many"), None, "").await;
    let mut user = with_clone(&seats[0], repository.path()).await;
    user.see("it changes 1004 files, and the limit is 1,000").await;
    user.press("/alpha_30 = first<enter>").await;
    user.sees("+let alpha_30 = first;");
}

#[tokio::test]
async fn the_last_commit_of_a_branch_alone_gets_no_tick() {
    for has_default_branch in [true, false] {
        let (repository, _) = branch();
        repository.replace("src/alpha.rs", "alpha_3 = 3", "alpha_3 = later");
        let commit = repository.commit("Go on");
        if !has_default_branch {
            repository.git(&["branch", "-m", "main", "develop"]);
        }
        let (seats, plan) = work().await;
        claim(&seats, &plan, &commit, None, "").await;
        let mut user = with_clone(&seats[0], repository.path()).await;
        if has_default_branch {
            user.press("bparent<enter>").await;
        }
        user.sees("compared with its parent");
        user.sees("those before it are not shown");
        user.press("]]]a").await;
        assert!(user.is_confirming() && !user.screen.contains("Every change"), "{}", user.screen);
        assert!(!user.screen.contains("not yet been on screen"), "{}", user.screen);
    }
}

#[tokio::test]
async fn a_comment_typed_ahead_goes_to_the_first_change_of_the_file_just_chosen() {
    let (repository, _) = branch();
    let (seats, _) = patch_in_review(&patch(&repository)).await;
    let mut user = at_the_desk(&seats[0]).await;
    user.tell(roomwatch::app::Msg::Burst("Fbeta.rs\rcreally".to_owned()));
    user.sees("Comment on v1 src/beta.rs:41");
    assert!(user.has_draft("really"), "{}", user.screen);
}
