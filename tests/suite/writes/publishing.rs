//! Artifacts: the exact bytes, a base that has moved, and git references.

use roomwatch::protocol::*;

use super::scenes::{Scene, V1, V2, open_artifact};
use crate::support::{user::User, work::native};

const AWKWARD: &str = "\u{feff}# Plan\r\n\r\n\tIndented, e\u{301} \r\nno final newline";

#[tokio::test]
async fn the_editors_bytes_and_a_files_are_published_exactly() {
    let (mut user, stage) = Scene::Drafted.open().await;
    let file = tempfile::NamedTempFile::new().unwrap();
    let on_host = async || {
        let id = stage.me.artifact_of(stage.action()).await.id;
        stage
            .me
            .read::<ArtifactRead>(&format!("artifacts/{id}"))
            .await
            .revision
            .unwrap()
            .content
            .unwrap()
    };
    user.press("2").await;
    user.press("p<enter>").await;
    assert_eq!(user.save_in_editor(AWKWARD), V1);
    user.press("<enter>").await;
    user.sees("What publishing does: v1 → your text");
    user.sees(Sha256::of(AWKWARD).as_str());
    user.press("<ctrl-y>").await;
    user.sees("It is v2");
    assert_eq!(&*on_host().await, AWKWARD);

    let longer = format!("{AWKWARD}\r\n\r\n");
    std::fs::write(&file, &longer).unwrap();
    user.press("p<tab>").await;
    user.paste(file.path().to_str().unwrap());
    for keys in ["<enter>", "<enter>", "<ctrl-y>"] {
        user.press(keys).await;
    }
    assert_eq!(*on_host().await, longer);
}

#[tokio::test]
async fn nothing_is_published_before_its_comparison_has_been_on_screen_or_over_the_limit() {
    let (mut user, _stage) = Scene::Claimed.open().await;
    user.press("5").await;
    user.press("p<enter>").await;
    user.save_in_editor(&"é".repeat(limit::CONTENT_BYTES / 2 + 1));
    user.press("<enter>").await;
    user.sees("and the limit is 262144");
    user.keys("<ctrl-x>");
    user.save_in_editor(V2);
    user.press("<enter><ctrl-y>").await;
    assert_eq!(user.asked, []);
}

#[tokio::test]
async fn a_base_that_has_moved_shows_both_changes_and_keeps_the_text() {
    let stage = Scene::Empty.set().await;
    let first = open_artifact(&stage.dev, V1).await;
    let mut user = User::at(&stage.me).await;
    user.press("5").await;
    user.press("p<enter>").await;
    user.save_in_editor(V2);
    user.press("<enter>").await;
    stage
        .dev
        .write(Write::Publish {
            artifact: first.id,
            expected_revision: first.revision,
            base_revision_id: first.current_revision_id,
            payload: native(&format!("{V1}Tell the users.\n")),
            action_id: None,
            claim_epoch: None,
        })
        .await;
    user.see("another version has been published").await;
    user.press("n").await;
    user.press("<enter>").await;
    for words in
        ["you began from v1, and the newest is v2", "Their change: v1 → v2", "Tell the users."]
    {
        user.sees(words);
    }
    for next in ["Your change: v1 → your text", "What publishing does: v2 → your text"] {
        user.press("<ctrl-y>").await;
        assert_eq!(user.asked, []);
        user.press("<tab>").await;
        user.sees(next);
    }
    user.press("<ctrl-y>").await;
    user.sees("It is v3");
    assert_eq!(user.sent()["content"], V2);
}

#[tokio::test]
async fn a_git_reference_is_asserted_and_its_review_says_that_nothing_was_shown() {
    let (mut user, stage) = Scene::ForTheGroup.open().await;
    user.keys("2pCode<tab>2");
    for value in
        ["https://git.example/app?token=x", &"A".repeat(40), "src/main.rs", &"b".repeat(64)]
    {
        user.keys("<tab>");
        user.paste(value);
    }
    user.press("<enter>").await;
    user.sees("no credentials, query or fragment");
    user.press(&format!("{}{}<enter>", "<shift-tab>".repeat(3), "<backspace>".repeat(8))).await;
    user.sees("asserted, not verified");
    user.press("<ctrl-y>").await;
    assert_eq!(user.sent()["external"]["provider_revision"], "a".repeat(40));
    user.press("R").await;
    user.sees("Its content was never shown");
    user.press("<ctrl-y>").await;

    let mut reviewer = User::at(&stage.dev).await;
    reviewer.press("3<enter>").await;
    for words in ["https://git.example/app", "src/main.rs", "roomwatch fetches nothing"] {
        reviewer.sees(words);
    }
    reviewer.press("a").await;
    reviewer.sees("Its content was never shown");
    reviewer.press("<ctrl-y>").await;
    reviewer.sees("✓ Done");
}
