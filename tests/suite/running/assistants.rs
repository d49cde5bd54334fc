//! The real Claude Code and Codex, against a scripted model on loopback.

use super::*;

/// Runs in the clean home that the scripted model gives. The second run has to resume the first.
const QUICK_START: &str = r#"set -e
"$RW" new release --about 'Ship 4.2' --agents docs --host "$HOST" --yes > /dev/null
"$RW" run release --with "$WITH" > log 2>&1 &
trap "kill $!; cat log; \"$RW\" agents release docs" EXIT
ended() {
  for _ in $(seq 1200); do
    [ "$(grep -c 'docs ended its turn' log)" -ge "$1" ] && sleep 1 && return; sleep 0.1
  done
  false
}
conversation() { find . -name program.json -exec grep "\"$WITH\":" {} +; }
ended 1; first=$(conversation)
"$RW" say release 'Anything else?'
ended 2; [ "$first" = "$(conversation)" ]
"$RW" status release"#;

async fn quick_start_with(program: &str) {
    let model = std::env::var("SCRIPTED_MODEL").expect("SCRIPTED_MODEL names scripted_model.py");
    let path = std::env::var_os("PATH").unwrap();
    if !std::env::split_paths(&path).any(|folder| folder.join(program).exists()) {
        eprintln!("skipped: {program} is not installed");
        return;
    }
    let host = site(Default::default()).await;
    let home = Home::new();
    let steps = json!([["read", {}], ["say", { "text": "The notes are under way." }]]);
    fs::write(home.path("steps.json"), steps.to_string()).unwrap();
    let mut command = Command::new("python3");
    command.env("TMPDIR", home.path("")).arg(model).arg(home.path("steps.json"));
    command.args(["--", "env", concat!("RW=", env!("CARGO_BIN_EXE_roomwatch"))]);
    command.args([format!("HOST={}", host.origin), format!("WITH={program}")]);
    command.args(["sh", "-c", QUICK_START]);

    let printed = Ran::of(command).await.ok();
    assert!(printed.contains("> say text: The notes are under way."), "{printed}");
    assert!(printed.contains("docs\n    │ The notes are under way."), "{printed}");
}

#[tokio::test]
#[ignore = "needs SCRIPTED_MODEL"]
async fn claude_code_is_seated_and_resumed() {
    quick_start_with("claude").await;
}

#[tokio::test]
#[ignore = "needs SCRIPTED_MODEL"]
async fn codex_is_seated_and_resumed() {
    quick_start_with("codex").await;
}
