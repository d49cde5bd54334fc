//! A team that `run` runs, as it is seen and steered in the app.

use std::fs;

use roomwatch::protocol::ActionStatus;

use super::*;
use crate::{
    running::saved_seat,
    support::binary::{Ran, roomwatch},
};

/// Notes its run, and goes on for as long as the file `stay` is there.
const AGENT: &str = r#"echo run >> "$HOME/$ROOMWATCH_AGENT.runs"; echo "Hello from $ROOMWATCH_AGENT"
while [ -e "$HOME/stay" ]; do sleep 0.1; done"#;

struct Team {
    user: User,
    host: Caller,
}

impl Team {
    /// With the window of `run` on the agents view, and `docs` selected there.
    async fn at_work(more: &[&str]) -> (Self, Window) {
        let team = Self { user: User::new(), host: site(Default::default()).await };
        let mut new = roomwatch(&team.user.path(""));
        new.args(["new", "release", "--about", "Ship 4.2", "--agents", "docs,security", "--yes"]);
        new.args(["--host", &team.host.origin]).args(more);
        Ran::of(new).await.ok();
        team.user.save("stay", "");
        let mut window = team.user.run(&["run", "release", "--", "sh", "-c", AGENT], WIDE);
        select_docs(&mut window);
        (team, window)
    }

    fn seat(&self, agent: Option<&str>) -> Caller {
        saved_seat(&self.host, &self.user.path(""), agent)
    }

    async fn has_had_runs(&self, name: &str, runs: usize) {
        let file = self.user.path(&format!("{name}.runs"));
        let count = || fs::read_to_string(&file).unwrap_or_default().lines().count();
        eventually(|| (count() == runs).then_some(())).await;
    }
}

fn select_docs(window: &mut Window) {
    window.sees("live").press("m");
    window.sees_row(&["docs", "working for"]).sees_row(&["security", "working for"]);
    window.press("j").sees("stop and tell it");
}

#[tokio::test(flavor = "multi_thread")]
async fn run_opens_the_app_and_any_window_stops_and_restarts_its_agents() {
    let (team, mut first) = Team::at_work(&[]).await;
    first.press(ENTER).sees("Hello from docs");

    let mut second = team.user.run(&["release"], WIDE);
    select_docs(&mut second);
    second.press("s").sees("Stop docs?").press("y").press(ENTER).sees("Stop docs?");
    second.press(YES).sees("Stopped docs").sees_row(&["docs", "stopped for"]);
    first.sees("stopped for");
    second.press("R").sees("Restart docs and security?").press(YES);
    team.has_had_runs("docs", 2).await;
    team.has_had_runs("security", 2).await;

    first.sees("working for").press(ESC).sees("answers in").press(ESC).sees_no("answers in");
    first.press(QUIT).sees("docs and security are working").press(YES);
    assert_eq!(first.status(), 0);
    second.sees_row(&["security", "exited"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn stop_and_tell_goes_ahead_of_the_agents_in_the_queue() {
    let (team, mut window) = Team::at_work(&["--turns"]).await;
    queue(&team.seat(Some("security"))).await;
    queue(&team.seat(Some("docs"))).await;

    window.press("c").sees("Stop docs and tell it").press("leave the old page").sees("old page");
    window.press(ENTER).sees("you speak next").press(YES).sees("Done: stopped docs");
    team.has_had_runs("docs", 2).await;
    team.has_had_runs("security", 1).await;
    let said = team.seat(None).get("").await["discussion"].take();
    assert_eq!(each(&said, "said"), json!(["@docs leave the old page"]));
    assert_eq!(each(&said, "who"), json!(["supervisor"]));
}

#[tokio::test(flavor = "multi_thread")]
async fn one_question_cancels_an_action_that_an_agent_began() {
    let (team, mut window) = Team::at_work(&[]).await;
    let id = team.seat(Some("docs")).start(titled("Rewrite everything")).await;
    window.sees("Rewrite everything").press("C").sees("take it over from docs");
    window.press(YES).sees("Done: cancelled");
    assert_eq!(team.seat(None).action(&id).await.status, ActionStatus::Cancelled);
}

#[tokio::test(flavor = "multi_thread")]
async fn delegated_work_is_done_only_when_reviewed_and_a_stopped_agent_is_said_not_to_read() {
    let (team, mut window) = Team::at_work(&[]).await;
    window
        .press("D")
        .sees("I and the others have reviewed it")
        .press("Write the notes")
        .sees("the notes");
    window.press(ENTER).sees("Give this work to docs?").press(YES).sees("Done: gave");
    let action = team.seat(None).get("").await["actions"][0].take();
    assert_eq!(action["holder_id"], json!(team.seat(Some("docs")).id));
    assert_eq!([&action["title"], &action["completion"]], ["Write the notes", "group"]);

    window.press("s").sees("Stop docs?").press(YES).sees_row(&["docs", "stopped for"]);
    window.press("i").sees("Stance").press("@docs any news?").sees("any news?").press(ENTER);
    window.sees("will read it only when restarted");
}
