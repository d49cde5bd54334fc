//! `show` and `diff`.

use std::io::Read;

use axum::{Json, Router, routing::get};
use roomwatch::protocol::Sha256;

use super::*;

#[tokio::test]
async fn show_gives_exact_bytes_and_diff_a_patch_between_them() {
    let ([creator, dev, _], plan) = in_review(json!({})).await;
    // Finished work is no longer listed, and is found all the same.
    creator.review(&plan, None).await.ok();
    let id = dev.artifact_of(&plan).await.id;
    let first = run(&dev, &["show", "plan", "--version", "1"]).await.ok();
    assert_eq!(first, "# Plan\r\nRevert the tag.");
    let second = run(&dev, &["show", id.as_str()]).await.ok();
    assert_eq!(second, "# Plan\r\nRevert the tag and \u{202e}rotate the keys.\n");

    let patch = |old, new| roomwatch::diff::patch("Plan", old, new);
    assert_eq!(run(&dev, &["diff", id.short()]).await.ok(), patch(&first, &second));
    assert_eq!(
        run(&dev, &["diff", "Plan", "--from", "2", "--to", "1"]).await.ok(),
        patch(&second, &first)
    );
    assert_eq!(run(&dev, &["diff", "Plan", "--to", "1"]).await.ok(), patch("", &first));
    assert!(run(&dev, &["show", "Plan", "--version", "3"]).await.failed(2).contains("v3 of Plan"));
}

#[tokio::test]
async fn a_terminal_gets_controls_made_visible() {
    let [dev, ..] = room(json!({})).await;
    let id = add_artifact(&dev, "Notes", "pay \u{202e}001\n").await;
    let home = Home::new();
    let pty = portable_pty::native_pty_system().openpty(Default::default()).unwrap();
    let mut command = portable_pty::CommandBuilder::new(env!("CARGO_BIN_EXE_roomwatch"));
    command.args(["show", &dev.url(), &id]);
    command.env_clear();
    command.env("HOME", home.path(""));
    command.env("GRP_TOKEN", &dev.token);
    let shown = tokio::task::spawn_blocking(move || {
        let mut child = pty.slave.spawn_command(command).unwrap();
        drop(pty.slave);
        let mut shown = String::new();
        pty.master.try_clone_reader().unwrap().read_to_string(&mut shown).unwrap();
        assert!(child.wait().unwrap().success());
        shown
    });
    assert_eq!(shown.await.unwrap().lines().last(), Some("pay <U+202E>001"));
}

#[tokio::test]
async fn a_name_that_is_ambiguous_or_unknown_is_refused_with_the_ids() {
    let [dev, ..] = room(json!({})).await;
    let ids = [add_artifact(&dev, "Notes", "one").await, add_artifact(&dev, "Notes", "two").await];
    add_artifact(&dev, "NOTES\u{202e}", "three").await;
    for (name, why) in [("Notes", "several artifacts"), ("..", "no artifact is called")] {
        let error = run(&dev, &["show", name]).await.failed(2);
        assert!(error.contains(why) && ids.iter().all(|id| error.contains(id)), "{error}");
        assert!(is_harmless(&error));
    }
}

#[tokio::test]
async fn an_external_artifact_is_explained() {
    let [dev, ..] = room(json!({})).await;
    let external = json!({
        "provider": "git", "uri": "https://git.example/plan", "path": "plan.md",
        "provider_revision": "a".repeat(40), "verification": "asserted",
    });
    let body = json!({ "name": "Plan", "kind": "external", "external": external, "sha256": Sha256::of("") });
    dev.post("artifacts", body).await;
    for command in ["show", "diff"] {
        let error = run(&dev, &[command, "Plan"]).await.failed(2);
        assert!(error.contains("path plan.md (asserted, not verified)"), "{error}");
    }
}

#[tokio::test]
async fn text_that_fails_its_hash_is_not_printed() {
    let [mut dev, ..] = room(json!({})).await;
    let id = add_artifact(&dev, "Notes", "pay 100").await;
    let mut read = dev.get(&format!("artifacts/{id}?version=1")).await;
    read["revision"]["content"] = json!("pay 900");
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    dev.origin = format!("http://{}", listener.local_addr().unwrap());
    let routes = Router::new().route("/api/rooms/{slug}/artifacts/{id}", get(Json(read)));
    let routes = routes.route("/api/rooms/{slug}", get(Json(json!({ "status": "open" }))));
    tokio::spawn(axum::serve(listener, routes).into_future());
    for command in ["show", "diff"] {
        assert!(run(&dev, &[command, &id]).await.failed(1).contains("hash mismatch"));
    }
}
