//! Delivering files and commits, from the server's own folder and nowhere else.

use std::{fs, path::Path};

use super::*;

fn git(folder: &Path, arguments: &str) -> String {
    let mut git = Command::new("git");
    git.current_dir(folder).env("GIT_CONFIG_GLOBAL", "/dev/null");
    git.args(["-c", "user.name=dev", "-c", "user.email=dev@example.invalid"]);
    let output = git.args(arguments.split(' ')).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

async fn agent_in(folder: &Path, home: &Home, lead: &Caller, name: &str) -> Agent {
    let mut command = server(home, &lead.url(), name);
    command.env("GRP_INVITE", invite(lead, name).await).current_dir(folder);
    Agent::start(command).await
}

#[tokio::test]
async fn a_path_is_read_only_below_the_working_folder() {
    let lead = empty_room(json!({})).await;
    let home = Home::new();
    let folder = home.path("work");
    fs::create_dir_all(folder.join("sub")).unwrap();
    fs::write(home.path("outside.txt"), "outside").unwrap();
    fs::write(folder.join("sub/notes.md"), "\u{feff}Notes\r\n").unwrap();
    fs::write(folder.join("large"), "x".repeat(262_145)).unwrap();
    fs::write(folder.join("binary"), [0xff, 0]).unwrap();
    std::os::unix::fs::symlink(home.path("outside.txt"), folder.join("out")).unwrap();
    std::os::unix::fs::symlink("sub/notes.md", folder.join("in")).unwrap();
    let docs = agent_in(&folder, &home, &lead, "docs").await;
    let outside = home.path("outside.txt").display().to_string();
    let below = "is not a file below the working folder";
    for (path, why) in [
        ("../outside.txt", below),
        (&outside, below),
        ("out", below),
        ("sub", below),
        ("absent", below),
        ("large", "over the limit"),
        ("binary", "not UTF-8"),
    ] {
        has(&docs.refused("publish", json!({ "name": "Notes", "path": path })).await, &[why]);
    }
    assert_eq!(lead.get("").await["actions"], json!([]));
    docs.call("publish", json!({ "name": "Notes", "path": "in", "text": "" })).await;
    let id = lead.get("").await["artifacts"][0]["id"].take();
    assert_eq!(
        lead.get(&format!("artifacts/{}", text(&id))).await["revision"]["content"],
        "\u{feff}Notes\r\n"
    );

    let at_home = Agent::start(server(&home, &lead.url(), "docs")).await;
    let seat = saved_seat(&home, &lead.url(), "docs");
    let own = seat.store.seat_path(&seat.seat.address);
    has(
        &at_home.refused("publish", json!({ "name": "Seat", "path": own })).await,
        &["roomwatch's own files"],
    );
}

#[tokio::test]
async fn a_commit_and_a_patch_are_delivered_and_read_as_files_over_two_rounds() {
    let lead = empty_room(json!({})).await;
    let home = Home::new();
    let clone = home.path("clone");
    fs::create_dir(&clone).unwrap();
    let lines: String = (1..=30).map(|line| format!("line {line}\n")).collect();
    fs::write(clone.join("a.rs"), &lines).unwrap();
    for step in ["init -q -b main", "add .", "commit -qm Begin", "checkout -qb fix"] {
        git(&clone, step);
    }
    fs::write(clone.join("a.rs"), lines.replace("line 20", "twenty")).unwrap();
    fs::write(clone.join("b.rs"), &lines).unwrap();
    git(&clone, "add .");
    git(&clone, "commit -qm Fix");
    let dev = agent_in(&clone, &home, &lead, "dev").await;
    let reviewer = agent_in(&clone, &home, &lead, "reviewer").await;
    let far = agent_in(&home.path(""), &home, &lead, "far").await;
    has(
        &dev.refused("publish", json!({ "name": "Fix", "commit": "--all" })).await,
        &["no commit called"],
    );
    dev.call("publish", json!({ "name": "Fix", "commit": "fix" })).await;
    has(
        &reviewer.read_artifact("Fix").await,
        &["b/a.rs", "|-line 20\n20|+twenty", "b/b.rs", "30|+line 30"],
    );
    reviewer
        .call("review", json!({ "verdict": "request_changes", "text": "a.rs:20: capitals" }))
        .await;

    has(&far.refused("read", json!({ "artifact": "Fix" })).await, &["cannot be read here"]);
    far.refused("review", json!({ "verdict": "approve" })).await;
    far.call("review", json!({ "verdict": "request_changes", "text": "A patch, please" })).await;
    let action = roomwatch::protocol::ActionId::new(text(&lead.get("").await["actions"][0]["id"]));
    lead.review(&action, None).await.ok();

    fs::write(clone.join("a.rs"), lines.replace("line 20", "Twenty")).unwrap();
    git(&clone, "commit -qam Capitals");
    dev.read().await;
    dev.call("publish", json!({ "name": "Fix", "commit": "HEAD" })).await;
    let second = reviewer.read_artifact("Fix").await;
    has(
        &second,
        &[
            "changes from v1",
            "|-twenty\n20|+Twenty",
            "on \"v1 a.rs:20\" (the text there seems to have changed)",
        ],
    );
    assert!(!second.contains("+line 30"), "{second}");
    reviewer.call("review", json!({ "verdict": "approve" })).await;
    let id = lead.artifact_of(&action).await.id;
    let version = lead.get(&format!("artifacts/{id}")).await;
    assert_eq!(
        version["revision"]["external"]["provider_revision"],
        git(&clone, "rev-parse HEAD").trim()
    );

    fs::write(clone.join("fix.patch"), git(&clone, "diff main")).unwrap();
    dev.call("publish", json!({ "name": "Fix as a patch", "path": "fix.patch" })).await;
    has(&far.read_artifact("Fix as a patch").await, &["20|+Twenty", "That is the end"]);
}
