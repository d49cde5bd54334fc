//! What commands ask of the host for a saved room, and how they go round a silent one.

use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use roomwatch::{protocol::NewAction, store::Store};

use super::*;
use crate::support::{
    binary::roomwatch,
    proxy::{Fault, Proxy},
    user::seat_of,
    work::titled,
};

/// Saves the seat in `home`, as reached through a new proxy.
async fn save(home: &Home, caller: &Caller) -> Proxy {
    let proxy = Proxy::before(&caller.origin).await;
    let store = Store::in_folder(&home.path(""));
    store.save_seat(&seat_of(caller, &proxy.origin)).unwrap();
    crate::stored::copy(&store.data, &home.path(".local/share/roomwatch"));
    proxy
}

fn command(home: &Home, args: &[&str]) -> Command {
    let mut command = roomwatch(&home.path(""));
    command.args(args);
    command
}

#[tokio::test]
async fn no_command_asks_for_a_version_twice() {
    let ([me, dev, _], _) = in_review(json!({})).await;
    let notes = dev.draft("One\n").await;
    for text in ["One\nTwo\n", "One\nTwo\nThree\n"] {
        dev.publish(&notes, text).await.ok();
    }
    let notes = dev.artifact_of(&notes).await.id;
    let commands: [(&str, &[&str], &str); 5] = [
        ("status", &[], "Plan v3"),
        ("recap", &[], "+1 -0 words"),
        ("blame", &[notes.as_str()], "v3 dev"),
        ("diff", &[notes.as_str()], "+Three"),
        ("export", &[], "v3 by dev"),
    ];
    for (verb, rest, words) in commands {
        let home = Home::new();
        let proxy = save(&home, &me).await;
        let asked = || proxy.seen("GET version=").len() + proxy.seen("GET revision=").len();
        let mut counts = Vec::new();
        for _ in 0..2 {
            let mut command = command(&home, &[verb, me.slug()]);
            command.args(rest);
            let printed = Ran::of(command).await.ok();
            assert!(printed.contains(words), "{verb}: {printed}");
            counts.push(asked());
        }
        assert!(counts[0] > 0 && counts[0] == counts[1], "{verb}: {counts:?}");
    }
}

#[tokio::test]
async fn a_silent_host_holds_up_only_its_own_rooms() {
    let ([me, ..], _) = in_review(json!({})).await;
    let [elsewhere, dev, _] = room(json!({})).await;
    dev.say("Slow to come").await;
    let home = Home::new();
    let _quick = save(&home, &me).await;
    let slow = save(&home, &elsewhere).await;
    let in_two_parts = async |arguments: &[&str]| {
        slow.heal();
        let gate = slow.hold("GET");
        let mut command = command(&home, arguments);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let slug = me.slug().to_owned();
        let reading = tokio::task::spawn_blocking(move || {
            let mut out = BufReader::new(child.stdout.take().unwrap());
            let mut early = String::new();
            while !early.contains(&slug) {
                assert!(out.read_line(&mut early).unwrap() > 0, "{early}");
            }
            gate.send(true).unwrap();
            (early, std::io::read_to_string(out).unwrap(), child.wait().unwrap())
        });
        let (early, late, status) = reading.await.unwrap();
        assert_eq!(status.code(), Some(i32::from(arguments[0] == "inbox")));
        (early, late)
    };
    let texts = [("inbox", "read last"), ("recap", "Slow to come"), ("agents", elsewhere.slug())];
    let lists = [("/needs", 1), ("", 2), ("/rooms", 2)];
    for ((verb, later), (list, length)) in texts.into_iter().zip(lists) {
        let (_, late) = in_two_parts(&[verb]).await;
        assert!(late.contains(later), "{verb}: {late}");

        let (early, late) = in_two_parts(&[verb, "--json"]).await;
        let document: serde_json::Value = serde_json::from_str(&(early + &late)).unwrap();
        assert_eq!(document.pointer(list).unwrap().as_array().unwrap().len(), length, "{document}");
    }
}

#[tokio::test]
async fn the_json_of_agents_names_a_room_that_could_not_be_read() {
    let [me, ..] = room(json!({})).await;
    let home = Home::new();
    let proxy = save(&home, &me).await;
    proxy.always("GET", Fault::refusal(403, "auth.forbidden"));
    let ran = Ran::of(command(&home, &["agents", "--json"])).await;
    assert_eq!((ran.status, &ran.json()["rooms"]), (2, &json!([])));
    assert!(ran.json()["not_known"][0].as_str().unwrap().contains(me.slug()), "{ran:?}");
}

#[tokio::test]
async fn status_takes_finished_work_from_the_saved_room() {
    let [me, dev, ci] = room(json!({})).await;
    let plan = dev.draft("Approved long ago").await;
    dev.submit(&plan).await.ok();
    for reviewer in [&me, &ci] {
        reviewer.review(&plan, None).await.ok();
    }
    // The host lists a hundred artifacts, so the first is not among them.
    for number in 0..100 {
        add_artifact(&dev, &format!("Note {number}"), "Words").await;
    }
    let present = &["status", me.slug()][..];
    let all = &["status", me.slug(), "--all"][..];
    let mut homes = Vec::new();
    for (first, again) in [(&["recap"][..], present), (present, present), (all, all)] {
        let home = Home::new();
        let proxy = save(&home, &me).await;
        let asked = || proxy.seen("GET /artifacts/").len() + proxy.seen("GET /actions/").len();
        Ran::of(command(&home, first)).await.ok();
        let before = asked();
        let status = Ran::of(command(&home, again)).await.ok();
        assert!(status.contains("Plan v1 is authoritative"), "{status}");
        assert_eq!(asked(), before, "{first:?}");
        homes.push((home, proxy, again));
    }

    let amendment = NewAction { supersedes_action_id: Some(plan), ..titled("Amend") };
    let amendment = dev.start(amendment).await;
    dev.publish(&amendment, "Amended").await.ok();
    for (home, _proxy, again) in &homes {
        let status = Ran::of(command(home, again)).await.ok();
        assert!(status.contains("Plan v2 ·"), "{again:?}: {status}");
    }
}

#[tokio::test]
async fn export_asks_the_host_again_for_an_approved_version_since_its_reviews_may_have_changed() {
    let ([me, ..], plan) = in_review(json!({})).await;
    me.review(&plan, None).await.ok();
    let approved = format!("GET revision={}", me.artifact_of(&plan).await.current_revision_id);
    let home = Home::new();
    let proxy = save(&home, &me).await;
    for run in 1..=2 {
        Ran::of(command(&home, &["export", me.slug()])).await.ok();
        assert_eq!(proxy.seen(&approved).len(), run);
    }
}

#[tokio::test]
async fn status_keeps_the_last_messages_however_much_work_has_followed_them() {
    let [me, dev, _] = room(json!({})).await;
    dev.say("Said before all the work").await;
    for number in 0..210 {
        add_artifact(&dev, &format!("Note {number}"), "Words").await;
    }
    let home = Home::new();
    let _proxy = save(&home, &me).await;
    Ran::of(command(&home, &["recap"])).await.ok();
    let status = Ran::of(command(&home, &["status", me.slug()])).await.ok();
    assert!(status.contains("Said before all the work"), "{status}");
}
