//! The app on a host that is not ours, and says no more than the contract promises.

use super::*;
use crate::support::plain_host::PlainHost;

impl PlainHost {
    /// With a user whose seat is saved.
    fn joined() -> (Self, User) {
        let (host, url) = Self::start("stream");
        let user = User::new();
        let (origin, slug) = url.split_once("/r/").unwrap();
        let seat = json!({ "slug": slug, "baseUrl": origin, "token": host.token });
        user.save(".config/grp/config.json", &json!({ "rooms": { slug: seat } }).to_string());
        assert_eq!(user.run(&["join", &url, "--from-grp", "--yes"], WIDE).status(), 0);
        (host, user)
    }
}

fn watch_speak_and_approve(mode: &str, link: &str) {
    let (mut host, url) = PlainHost::start(mode);
    let mut app = User::new().with("GRP_TOKEN", &host.token).run(&[&url], WIDE);
    app.sees(link).sees("supervisor · GRP_TOKEN").sees("You owe a review: Release plan v2");
    app.sees("Note 40:").sees_no("earlier messages").press("g").sees("Note 1:").press("G");
    app.sees_row(&["in review", "Write the release plan"]);
    app.sees_row(&["in progress", "Check the download links"]).sees("lease ended 20m ago");
    app.sees_row(&["docs-agent", "approved"]).sees_row(&["security-agent", "missing 15m"]);
    app.sees_row(&["you", "missing 15m"]).sees("A revert leaves the new keys in place.");
    app.sees_row(&["▶ docs-agent", "left"]).sees("does not say who else is in the queue");
    app.sees("v1 → v2").sees("and rotate the signing keys");
    app.press("7").sees("security-agent is holding up the review");
    app.press("8").sees("┏ 8 Timeline").sees("docs-agent held the floor").press("1");

    app.press("i").press("Reading it now").press(ENTER).sees("Ask for the turn?");
    app.press(YES).sees("3rd in the queue");
    // No event announces a grant.
    host.run("room.grant('supervisor')");
    app.sees("the floor is yours").press(ENTER).sees("│ Reading it now");
    host.run("assert room.messages[-1]['body'] == 'Reading it now'");

    host.run("room.respond(plan, 'security-agent', 'approve')");
    app.sees_row(&["✓ security-agent", "approved"]).press("3").press(ENTER).sees("a approve");
    app.press("a").sees("Approve Release plan v2?").sees("This completes the action");
    app.press(YES)
        .sees_row(&["completed", "Write the release plan"])
        .sees("v2 is the agreed version");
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

#[test]
#[ignore = "needs ../shared"]
fn a_restore_that_lost_only_work_is_noticed() {
    let (mut host, user) = PlainHost::joined();
    host.run("import copy");
    host.run("backup = copy.deepcopy({k: v for k, v in vars(room).items() if k != 'changed'})");
    host.run("room.start('Lost work', 'docs-agent')");
    assert_eq!(user.run(&["inbox"], WIDE).sees("You owe a review").status(), 1);
    host.run("vars(room).update(backup); room.start('Other work', 'docs-agent')");
    let mut app = user.run(&["release"], WIDE);
    app.sees("past has changed").sees("Other work").sees_no("Lost work");
}

#[test]
#[ignore = "needs ../shared"]
fn the_inbox_of_a_saved_room_has_a_message_whose_event_was_dropped() {
    let (mut host, user) = PlainHost::joined();
    assert_eq!(user.run(&["inbox"], WIDE).sees("You owe a review").status(), 1);
    host.run("room.say('docs-agent', '@supervisor stop'); room.events.pop()");
    host.run("room.say('docs-agent', 'Going on')");
    user.run(&["inbox"], WIDE).sees("@supervisor stop");
}
