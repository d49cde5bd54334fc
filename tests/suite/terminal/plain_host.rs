//! A host that is not ours, and says no more than the contract promises.

use std::{
    io::{BufRead, BufReader, Lines, Write},
    process::{Child, ChildStdout, Command, Stdio},
};

use super::*;

struct PlainHost {
    child: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl PlainHost {
    fn watched(mode: &str) -> (Self, Window) {
        let path =
            std::env::var_os("GRP_PLAIN_HOST").expect("GRP_PLAIN_HOST must name plain_host.py");
        let mut python = Command::new("python3");
        python.args(["-c", include_str!("plain_host.py")]).arg(path).arg(mode);
        let mut child = python.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
        let greeting = answers.next().expect("the plain host did not start").unwrap();
        let (url, token) = greeting.split_once(' ').unwrap();
        (Self { child, answers }, User::new().with("GRP_TOKEN", token).run(&[url], WIDE))
    }

    #[track_caller]
    fn run(&mut self, python: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{python}").unwrap();
        assert_eq!(self.answers.next().expect(python).unwrap(), "ok");
    }
}

impl Drop for PlainHost {
    fn drop(&mut self) {
        _ = (self.child.kill(), self.child.wait());
    }
}

fn watch_speak_and_approve(mode: &str, link: &str) {
    let (mut host, mut app) = PlainHost::watched(mode);
    app.sees(link).sees("supervisor (participant)").sees("You owe a review: Release plan v2");
    app.sees("Note 40:").sees_no("earlier messages").press("g").sees("Note 1:").press("G");
    app.sees_row(&["in review", "Write the release plan"]);
    app.sees_row(&["in progress", "Check the download links"]).sees("lease ended 20m ago");
    app.sees_row(&["docs-agent", "approved"]).sees_row(&["security-agent", "missing 15m"]);
    app.sees_row(&["you", "missing 15m"]).sees("A revert leaves the new keys in place.");
    app.sees_row(&["▶ docs-agent", "left"]).sees("does not publish the rest of the queue");
    app.sees("v1 → v2").sees("{+and rotate the signing keys+}");
    app.press("7").sees("security-agent is holding up the review");
    app.press("8").sees("┏ 8 Timeline").sees("docs-agent held the floor").press("1");

    app.press("i").press("Reading it now").press(ENTER).sees("Ask for the turn?");
    app.press("y").sees("3rd in the queue");
    // No event announces a grant.
    host.run("room.grant('supervisor')");
    app.sees("the floor is yours").press(ENTER).sees("│ Reading it now");
    host.run("assert room.messages[-1]['body'] == 'Reading it now'");

    host.run("room.respond(plan, 'security-agent', 'approve')");
    app.sees_row(&["✓ security-agent", "approved"]).press("3").press(ENTER).sees("a approve");
    app.press("a").sees("Approve Release plan v2?").sees("This completes the action");
    app.press("y").sees_row(&["completed", "Write the release plan"]).sees("v2 is authoritative");
    host.run("assert plan['status'] == 'completed'");
    app.press("7").sees("No rule finds this room stuck");
}

#[test]
#[ignore = "needs ../shared"]
fn with_a_stream() {
    watch_speak_and_approve("stream", "● live");
}

#[test]
#[ignore = "needs ../shared"]
fn without_a_stream() {
    watch_speak_and_approve("no-stream", "polling");
}
