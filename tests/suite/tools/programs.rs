//! An invite's own lines, run as they are printed: by the real Claude Code and Codex against a
//! scripted model on loopback, and by a person.

use std::{env, fs, path::Path};

use super::*;

async fn block_for(lead: &Caller, name: &str) -> Value {
    Home::new().run(lead, &["invite", name, "--json"]).await.json()["invites"][0].take()
}

/// With the built `roomwatch` first.
fn search_path() -> std::ffi::OsString {
    let built = Path::new(env!("CARGO_BIN_EXE_roomwatch")).parent().unwrap().to_owned();
    let rest = env::var_os("PATH").unwrap();
    env::join_paths([built].into_iter().chain(env::split_paths(&rest))).unwrap()
}

/// `start` runs the program once, with the tools of the server `$SERVER` allowed.
async fn reviews_a_long_version(program: &str, start: &str) {
    let model = env::var("SCRIPTED_MODEL").expect("SCRIPTED_MODEL names scripted_model.py");
    if !env::split_paths(&search_path()).any(|folder| folder.join(program).exists()) {
        eprintln!("skipped: {program} is not installed");
        return;
    }
    let lead = empty_room(json!({ "visibility": "private" })).await;
    let invite = block_for(&lead, "docs").await;
    let line = text(&invite[program]);
    assert!(text(&invite["block"]).contains(line));
    let home = Home::new();
    // A round waits only for those who have joined.
    let token = line.split_once("GRP_INVITE=").unwrap().1.split(' ').next().unwrap();
    lead.join_with(json!({ "invite": token })).await;
    let content: String = (1..=600).map(|line| format!("This is line {line}.\n")).collect();
    let action = lead.draft(&content).await;
    lead.submit(&action).await.ok();

    let steps = json!([
        ["read", {}],
        ["read", { "artifact": "Plan" }],
        ["read", { "artifact": "Plan" }],
        ["review", { "verdict": "approve" }],
        ["say", { "text": "Approved." }],
    ]);
    fs::write(home.path("steps.json"), steps.to_string()).unwrap();
    let server = line.split(' ').nth(3).unwrap();
    let script = format!("SERVER={server}; {line} > /dev/null && {start} > /dev/null");
    let mut command = Command::new("python3");
    command.env("TMPDIR", home.path("")).env("PATH", search_path());
    command.arg(model).arg(home.path("steps.json")).args(["--", "sh", "-c", &script]);
    let reached_the_model = Ran::of(command).await.ok();
    for line in 1..=600 {
        has(&reached_the_model, &[&format!("{line}|This is line {line}.")]);
    }
    assert_eq!(lead.action(&action).await.status.as_str(), "completed");
    assert_eq!(messages(&lead).await, ["Approved."]);
}

#[tokio::test]
#[ignore = "needs SCRIPTED_MODEL"]
async fn claude_code_takes_its_seat_by_the_invites_line() {
    reviews_a_long_version("claude", "claude -p Go --allowedTools mcp__$SERVER").await;
}

#[tokio::test]
#[ignore = "needs SCRIPTED_MODEL"]
async fn codex_takes_its_seat_by_the_invites_line() {
    let allowed = r#"-c "mcp_servers.$SERVER.default_tools_approval_mode=\"approve\"""#;
    reviews_a_long_version("codex", &format!("codex exec --skip-git-repo-check {allowed} Go"))
        .await;
}

#[tokio::test]
async fn a_person_takes_the_seat_by_the_invites_line() {
    let lead = empty_room(json!({ "visibility": "private" })).await;
    let invite = block_for(&lead, "On call's $(lead)").await;
    has(text(&invite["block"]), &[text(&invite["person"]), "grp session create on-call-s-lead-"]);
    let home = Home::new();
    let mut shell = Command::new("sh");
    shell.env_clear().env("HOME", home.path("")).env("PATH", search_path());
    shell.args(["-c", &format!("{} --yes", text(&invite["person"]))]);
    has(&Ran::of(shell).await.ok(), &["Seated in"]);
    assert_eq!(lead.get("").await["roster"]["joined"][1]["name"], "On call's $(lead)");
}

#[tokio::test]
async fn a_nudge_names_its_room_and_the_identity_that_the_invite_made() {
    let lead = empty_room(json!({})).await;
    let invite = block_for(&lead, "Docs").await;
    let (_, token) = text(&invite["command"])
        .split_once("grp as docs join ")
        .unwrap()
        .1
        .split_once("--invite ")
        .unwrap();
    lead.join_with(json!({ "invite": token })).await;
    let action = lead.draft("A plan").await;
    lead.submit(&action).await.ok();
    lead.pass(3_600);
    let why = Home::new().run(&lead, &["why", "--json"]).await.out;
    has(
        &why,
        &[
            &format!("`grp as docs act review {action}`"),
            &format!("`grp as docs enter {}`", lead.url()),
        ],
    );
}
