//! The tutorial's commands, run as they are written, with a script in the place of Claude Code.

use std::{fs, os::unix::fs::PermissionsExt, path::Path, process::Command};

use super::*;
use crate::support::binary::Ran;

fn blocks() -> Vec<&'static str> {
    let blocks = include_str!("../../../docs/tutorial.md").split("```sh\n").skip(1);
    blocks.map(|block| block.split_once("```").unwrap().0).collect()
}

fn newcomer() -> User {
    let user = User::new();
    user.save("bin/claude", include_str!("tutorial_agent.sh"));
    fs::set_permissions(user.path("bin/claude"), fs::Permissions::from_mode(0o755)).unwrap();
    user.save(".gitconfig", "[user]\nname = supervisor\nemail = supervisor@example.com");
    user.save("project/README.md", "A project\n");
    let folders = [&user.path("bin"), Path::new(ROOMWATCH).parent().unwrap()];
    let [own, built] = folders.map(Path::display);
    let path = format!("{own}:{built}:{}", std::env::var("PATH").unwrap());
    user.with("PATH", &path).with("ROOMWATCH_PORT", "0")
}

async fn shell(user: &User, commands: &str) -> Ran {
    let mut command = Command::new("sh");
    command.args(["-ec", commands]).current_dir(user.path("project")).env_clear();
    command.envs(user.command("sh", &[]).iter_full_env_as_str());
    Ran::of(command).await
}

#[tokio::test(flavor = "multi_thread")]
async fn it_leads_from_install_to_a_gated_merge_and_a_cleared_stall() {
    let [install, prepare, new, run, ask, merge, stall, restart] = blocks()[..] else {
        panic!("the tutorial has other steps than this test");
    };
    assert!(include_str!("../../../README.md").contains(install), "cargo has built the program");
    let user = newcomer();
    shell(&user, "git init -q && git add . && git commit -qm Begin").await.ok();
    shell(&user, prepare).await.ok();
    shell(&user, new).await.ok();
    let mut running = user.command("sh", &["-c", run]);
    running.cwd(user.path("project"));
    let mut app = user.start(running, (120, 30));
    app.sees("● live");

    shell(&user, ask).await.ok();
    app.sees("You owe a review").press("J").sees("Hello, world");
    assert_eq!(shell(&user, merge).await.status, 1);
    assert!(!user.path("project/hello.txt").exists());
    app.press("]").press("a").sees("ctrl-y").press(YES).sees("Done");
    shell(&user, merge).await.ok();
    assert_eq!(fs::read_to_string(user.path("project/hello.txt")).unwrap(), "Hello, world\n");

    let why = shell(&user, stall).await;
    assert!(
        why.out.contains("coder is stopped") && why.out.contains("an answer to you"),
        "{why:?}"
    );
    shell(&user, restart).await.ok();
    app.press("1").sees("Nothing is left.");
    assert_eq!(app.press(CTRL_C).status(), 0);
    shell(&user, "roomwatch serve --stop").await.ok();
}
