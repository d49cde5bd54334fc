//! Answers that are too large, too deep, circular or partly malformed.

use roomwatch::protocol::*;
use serde_json::Value;

use super::*;
use crate::support::work::titled;

fn too_deep() -> Fault {
    let deep = format!("{}{}", "[".repeat(10_000), "]".repeat(10_000));
    Fault::ok(format!(r#"{{"status":"open","foreground":{deep}}}"#))
}

#[tokio::test]
async fn an_answer_that_cannot_be_read_is_named_and_blanks_nothing() {
    let circle = |read: &mut Value| {
        (read["new"], read["page"]["complete"], read["page"]["next_since"]) =
            (json!([]), json!(false), json!(1));
    };
    let faults = [
        (Fault::Endless, "over the limit of 128 MiB"),
        (
            Fault::Stall("HTTP/1.1 200 OK\r\ncontent-length: 200000000\r\n\r\n".into()),
            "over the limit of 128 MiB",
        ),
        (too_deep(), "recursion limit"),
        (Fault::rewrite(circle), "go round in a circle"),
        (Fault::ok("<html>"), "an HTML page"),
    ];
    futures::future::join_all(faults.map(async |(fault, why)| {
        let (mut user, dev) = watching([]).await;
        dev.say("Earlier").await;
        user.see("Earlier").await;
        user.see(LIVE).await;
        user.proxy.always(DELTA, fault);
        dev.say("Meanwhile").await;
        user.see(why).await;
        assert!(user.screen.contains("Earlier") && !user.screen.contains(LIVE));
        user.proxy.heal();
        user.see("Meanwhile").await;
        hears_everything(&mut user, &dev).await;
    }))
    .await;
}

#[cfg(unix)]
#[tokio::test]
async fn the_real_program_refuses_such_answers_under_a_memory_cap() {
    use crate::support::binary::Ran;

    let [me, ..] = room(json!({})).await;
    for (fault, why) in
        [(Fault::Endless, "over the limit of 128 MiB"), (too_deep(), "recursion limit")]
    {
        let proxy = Proxy::before(&me.origin).await;
        let home = tempfile::tempdir().unwrap();
        proxy.always("GET /api/", fault);
        let mut capped = std::process::Command::new("sh");
        capped.args(["-c", r#"ulimit -d 400000 && exec "$@""#, "sh"]);
        capped.args([env!("CARGO_BIN_EXE_roomwatch"), "status"]);
        capped.arg(me.url().replace(&me.origin, &proxy.origin));
        capped.env_clear().env("HOME", home.path()).env("GRP_TOKEN", &me.token);
        let said = Ran::of(capped).await.failed(2);
        assert!(said.contains(why), "{said}");
    }
}

#[tokio::test]
async fn one_malformed_item_costs_only_itself() {
    let [me, dev, _] = room(json!({})).await;
    dev.say("Still here").await;
    dev.ask(&["a", "b"]).await;
    for title in ["Broken", "Sound"] {
        dev.start(titled(title)).await;
    }
    let proxy = Proxy::before(&me.origin).await;
    proxy.always(
        "GET /api/",
        Fault::rewrite(|read| {
            for place in ["/actions/0/created_at", "/decision/question", "/decisions/0/question"] {
                read.pointer_mut(place).into_iter().for_each(|field| *field = json!(7));
            }
        }),
    );
    let mut user = User::behind(proxy, &me).await;
    user.sees("Still here");
    user.press("2").await;
    user.sees("Sound");
    user.see("1 item could not be read").await;
    user.press("6").await;
    user.see("1 item could not be read").await;
}

#[tokio::test]
async fn an_action_that_leaves_the_list_is_not_known_until_it_is_read() {
    let (mut user, dev) = watching([]).await;
    let action = dev.start(titled("Task")).await;
    user.keys("2");
    user.see("in progress").await;
    let by_id = user.proxy.hold("GET /actions/");
    dev.step(&action, Step::Fail { result: None }).await.ok();
    user.see("not known").await;
    assert!(!user.screen.contains("completed"));
    by_id.send_replace(true);
    user.see("failed").await;
}

#[tokio::test]
async fn pages_are_followed_through_an_empty_one_and_only_the_last_moves_the_fence() {
    let (mut user, dev) = watching([]).await;
    user.see(LIVE).await;
    user.settle().await;
    let cursor = user.room.history.cursor;
    let fence = user.room.fence.clone();
    let next = cursor.0 + 1;
    let (last_page, waiting) = tokio::sync::watch::channel(false);
    let rules = user.proxy.rules();
    let first_page = move |read: &mut Value| {
        if read["current_through"].as_u64() >= Some(next) {
            read["new"].as_array_mut().unwrap().retain(|entry| entry["seq"].as_u64() < Some(next));
            (read["page"]["complete"], read["page"]["next_since"]) = (json!(false), json!(next));
            rules.replace(DELTA, Fault::Hold(waiting.clone()));
        }
    };
    user.proxy.always(DELTA, Fault::rewrite(first_page));
    dev.start(titled("Task")).await;
    user.until("the first page", |user| user.room.history.cursor == Seq(next)).await;
    assert_eq!(user.room.fence, fence);
    last_page.send_replace(true);
    hears_everything(&mut user, &dev).await;
    assert_ne!(user.room.fence, fence);
}
