//! The app in a real tmux with its default settings, seen from the terminal outside.

use super::*;

struct Tmux(std::path::PathBuf);

impl Tmux {
    fn run(&self, arguments: &[&str]) -> String {
        let mut command = std::process::Command::new("tmux");
        let output = command.arg("-S").arg(&self.0).args(arguments).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    }
}

impl Drop for Tmux {
    fn drop(&mut self) {
        self.run(&["kill-server"]);
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs tmux 3.2 or later"]
async fn a_hidden_window_rings_and_reads_nothing_and_a_copy_gets_out() {
    let (user, host) = (User::new().with("LANG", "C.UTF-8"), site(Default::default()).await);
    let [_, dev] = user.founds(&host, "release").await;
    let tmux = Tmux(user.path("tmux"));
    let socket = tmux.0.to_str().unwrap();
    let start = ["-S", socket, "-f", "/dev/null", "new-session", ROOMWATCH, "release"];
    let mut outside = user.start(user.command("tmux", &start), SMALL);
    outside.sees("● live").sees("Nothing needs you");

    tmux.run(&["new-window", "cat"]);
    outside.sees_no("● live");
    tokio::time::sleep(std::time::Duration::from_millis(300)).await;
    dev.say("@supervisor #(exit) are you there?").await;
    outside.receives("\x1b]9;roomwatch: release: dev: @supervisor #(exit) are you there?");
    eventually(|| (outside.asked().bells == 1).then_some(())).await;

    tmux.run(&["last-window"]);
    outside.sees("Conversation(1)").press("Y").sees_no("Conversation(1)");
    assert_eq!(outside.copied(), "@supervisor #(exit) are you there?");
    assert_eq!(tmux.run(&["show-buffer"]), outside.copied());
}
