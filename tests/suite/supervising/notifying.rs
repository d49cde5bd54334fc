//! The notification command, as `inbox --watch` runs it.

use std::process::{Child, Stdio};

use super::*;

struct Watcher {
    child: Child,
    log: PathBuf,
}

impl Supervisor {
    fn notify_with(&self, command: &[&str]) {
        let settings = format!("[notifications]\r\ncommand = {}\r\n", json!(command));
        self.save(".config/roomwatch/config.toml", &settings);
    }

    /// What it prints and what it notes go to one file.
    fn watch(&self, log: &str) -> Watcher {
        let log = self.home.path(log);
        let file = fs::File::create(&log).unwrap();
        let mut command = roomwatch(&self.home.path(""));
        command.args(["inbox", "--watch"]).env("PATH", std::env::var("PATH").unwrap());
        command.env("GRP_TOKEN", "t_not_for_the_command").stdin(Stdio::null());
        Watcher {
            child: command.stderr(file.try_clone().unwrap()).stdout(file).spawn().unwrap(),
            log,
        }
    }

    async fn is_told(&self, count: usize) -> Value {
        let told = || fs::read_to_string(self.home.path("told")).unwrap_or_default();
        eventually(|| (told().matches('\n').count() >= count).then_some(())).await;
        told().lines().map(|line| line.parse::<Value>().unwrap()).collect()
    }
}

impl Watcher {
    async fn says(&self, words: &str) {
        eventually(|| fs::read_to_string(&self.log).unwrap().contains(words).then_some(())).await;
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        _ = (self.child.kill(), self.child.wait());
    }
}

#[tokio::test]
async fn each_need_is_told_once_across_windows_and_restarts() {
    let user = Supervisor::new().await;
    user.notify_with(&["tee", "-a", "told"]);
    let [_, dev, _] = user.team("release").await;
    dev.say("@supervisor $(touch pwned) \"one\"").await;
    let watchers = [user.watch("first"), user.watch("second")];
    user.is_told(1).await;
    // A room that is made while they run is watched too.
    let [_, writer, _] = user.team("docs").await;
    writer.ask(&["Now", "Later"]).await;
    for watcher in &watchers {
        watcher.says("You owe a vote").await;
    }
    user.is_told(2).await;
    drop(watchers);

    dev.submit(&dev.draft("The plan").await).await.ok();
    let again = user.watch("third");
    for need in ["You owe a vote", "You owe a review", "pwned"] {
        again.says(need).await;
    }
    let told = user.is_told(3).await;
    assert_eq!(each(&told, "kind"), json!(["mention", "vote", "review"]));
    assert_eq!(told[0]["what"], "dev: @supervisor $(touch pwned) \"one\"");
    assert_eq!(told[2]["what"], "You owe a review: Plan v1, round 1");
    assert_eq!((&told[1]["name"], &told[1]["room"]), (&json!("docs"), &json!(writer.url())));
    assert!(!user.home.path("pwned").exists());
}

#[tokio::test]
async fn a_command_that_fails_or_hangs_is_reported_and_holds_up_nothing() {
    let user = Supervisor::new().await;
    let script = r#"case "$(tee -a told)" in *hang*) sleep 60;; esac; echo "no signal$GRP_TOKEN." >&2; exit 7"#;
    user.notify_with(&["sh", "-c", script]);
    let [_, dev, _] = user.team("release").await;
    dev.say("@supervisor hang").await;
    let watcher = user.watch("log");
    user.is_told(1).await;
    dev.say("@supervisor fail").await;
    watcher.says("`sh` failed (exit status: 7): no signal.").await;
    watcher.says("`sh` was stopped after 10s").await;
}

#[tokio::test]
async fn a_need_whose_command_could_not_start_is_told_by_the_next_run() {
    let user = Supervisor::new().await;
    let [_, dev, _] = user.team("release").await;
    dev.say("@supervisor hello").await;
    user.save(".config/roomwatch/config.toml", "[notifications]\ncommand = \"tee -a told\"");
    assert!(
        user.run(&["inbox", "--watch"])
            .await
            .failed(2)
            .contains("line 2: `command` must be a list")
    );
    user.notify_with(&["no-such-program"]);
    user.watch("first").says("`no-such-program` could not be started").await;
    user.notify_with(&["tee", "-a", "told"]);
    let _watcher = user.watch("second");
    assert_eq!(user.is_told(1).await[0]["what"], "dev: @supervisor hello");
}

#[tokio::test]
async fn a_command_that_fails_is_tried_again() {
    let user = Supervisor::new().await;
    user.notify_with(&[
        "sh",
        "-c",
        "if [ -e tried ]; then cat >> told; else : > tried; exit 1; fi",
    ]);
    let [_, dev, _] = user.team("release").await;
    dev.say("@supervisor hello").await;
    let watcher = user.watch("log");
    watcher.says("it will be tried again").await;
    assert_eq!(user.is_told(1).await[0]["what"], "dev: @supervisor hello");
}
