//! The app in a real tmux with its default settings, seen from the terminal outside.

use super::*;

struct Tmux(std::path::PathBuf);

impl Tmux {
    fn watch(&self, user: &User) -> Window {
        let socket = self.0.to_str().unwrap();
        let start = ["-S", socket, "-f", "/dev/null", "new-session", ROOMWATCH, "release"];
        user.start(user.command("tmux", &start), SMALL)
    }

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
    let user = User::new().with("LANG", "C.UTF-8");
    let host = site(Default::default()).await;
    let [_, dev] = user.founds(&host, "release").await;
    let tmux = Tmux(user.path("tmux"));
    let mut outside = tmux.watch(&user);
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

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs tmux 3.2 or later"]
async fn a_letter_whose_width_is_disputed_leaves_nothing_behind() {
    let user = User::new().with("LANG", "C.UTF-8");
    let host = site(Default::default()).await;
    user.founds(&host, "release").await;
    let tmux = Tmux(user.path("tmux"));
    let mut outside = tmux.watch(&user);
    outside.sees("● live").press("i").sees("Message").press("ab 👨‍👩‍👧🇯🇵👍🏽 end").sees("end");
    outside.press("\x15gone").sees("gone");
    let screen = tmux.run(&["capture-pane", "-p"]);
    assert!(screen.contains("gone") && screen.chars().all(|c| c < '\u{1F000}'), "{screen}");
}
