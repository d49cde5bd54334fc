//! `roomwatch inbox`.

use roomwatch::inbox::{Aside, Marks, NeedId};

use super::*;

impl Supervisor {
    async fn needs(&self, field: &str) -> Value {
        each(&self.run(&["inbox", "--json"]).await.json()["needs"], field)
    }
}

#[tokio::test]
async fn every_kind_of_need_in_every_room_is_listed_most_urgent_first() {
    let user = Supervisor::new().await;
    let [me, dev, _] = user.team("release").await;
    let [_, writer, _] = user.team("docs").await;
    assert_eq!(user.run(&["inbox"]).await.ok(), "Nothing needs you in 2 rooms.\n");

    writer.say("@supervisor we need your call, we are blocked").await;
    dev.start(NewAction { assignee_id: Some(me.id.clone()), ..titled("Sign it") }).await;
    writer.ask(&["Now", "Later"]).await;
    dev.submit(&dev.draft("The plan").await).await.ok();
    me.call("PATCH settings", json!({ "settings": { "conversation_policy": "speaking_turns" } }))
        .await
        .ok();
    queue(&me).await;
    assert_eq!(user.needs("kind").await, json!(["turn", "review", "vote", "handoff", "mention"]));
    assert_eq!(user.needs("name").await, json!(["release", "release", "docs", "release", "docs"]));
    let ran = user.run(&["inbox"]).await;
    assert_eq!(ran.status, 1);
    assert!(
        ran.out.contains("@ docs     dev: @supervisor we need your call, we are blocked"),
        "{ran:?}"
    );
}

#[tokio::test]
async fn a_stall_is_a_need_unless_it_only_repeats_a_duty() {
    let user = Supervisor::new().await;
    let [_, dev, _] = user.team("release").await;
    dev.submit(&dev.draft("The plan").await).await.ok();
    user.host.pass(11 * 60);
    assert_eq!(user.needs("kind").await, json!(["review", "stall"]));
    assert!(text(&user.needs("what").await[1]).contains("ci"));
}

#[tokio::test]
async fn a_message_addresses_me_by_a_tag_or_as_speech_does() {
    let user = Supervisor::new().await;
    let [me, dev, _] = user.team("release").await;
    me.invite("supervisor bot", "observer").await;
    let addressing = [
        "ping @Supervisor.",
        "(**@supervisor**) see this",
        "Supervisor, which one?",
        "Done. **supervisor**: your call",
        "hey supervisor we are stuck",
        "What now, supervisor?",
        "@supervisor请看",
        "- Supervisor, please pick",
        "* supervisor: the budget",
        "ci and supervisor, do you agree?",
        "@human look",
    ];
    let others = [
        "@supervisors",
        "@supervisor-2 look",
        "@supervisor bot look",
        "mail me@supervisor.example",
        "npm i @supervisor/tools",
        "The supervisor, as ever, is away",
        "> @supervisor said so",
        "```\n@supervisor\n```",
    ];
    for message in others.iter().chain(&addressing) {
        dev.say(message).await;
    }
    me.say("@ci a note to @supervisor").await;
    assert_eq!(user.needs("what").await, json!(addressing.map(|said| format!("dev: {said}"))));
}

#[tokio::test]
async fn a_mention_stays_behind_any_amount_of_talk_until_it_is_answered() {
    let user = Supervisor::new().await;
    let [me, dev, ci] = user.team("release").await;
    for number in 0..70 {
        dev.say(&format!("Step {number}")).await;
        if number == 20 {
            dev.say("Two lines.\n@supervisor may I?").await;
            ci.say("@supervisor and I?").await;
        }
    }
    let first = user.needs("id").await;
    assert_eq!(
        user.needs("what").await,
        json!(["dev: …@supervisor may I?", "ci: @supervisor and I?"])
    );
    me.say("@dev yes").await;
    assert_eq!(user.needs("id").await, json!([first[1]]));
    me.say("Yes to all").await;
    user.run(&["inbox"]).await.ok();
}

#[tokio::test]
async fn what_is_put_off_comes_back_and_what_is_dismissed_does_not() {
    let user = Supervisor::new().await;
    let [me, dev, _] = user.team("release").await;
    // Or the last to join may seem to have read the question, in the same millisecond.
    user.host.pass(1);
    dev.ask(&["Now", "Later"]).await;
    dev.say("@supervisor hello").await;
    let [vote, mention]: [NeedId; 2] = serde_json::from_value(user.needs("id").await).unwrap();
    let mut marks = Marks::default();
    let at = me.now();
    marks.set_aside(vote, Aside { at, until: Some(at + jiff::SignedDuration::from_mins(5)) });
    marks.set_aside(mention, Aside { at, until: None });
    let mut saved = json!(marks);
    saved["format"] = json!(1);
    fs::write(&user.files_with("looked")[0], saved.to_string()).unwrap();
    assert!(user.run(&["inbox"]).await.ok().contains("1 put off"));
    user.host.pass(6 * 60);
    // The agents have not listened meanwhile, which is a need of its own.
    assert_eq!(user.needs("kind").await, json!(["vote", "stall"]));
}

#[tokio::test]
async fn a_room_that_cannot_be_read_is_never_an_all_clear() {
    let user = Supervisor::new().await;
    let [me, dev, _] = user.team("release").await;
    let file = &user.files_with(&me.token)[0];
    let seat = fs::read_to_string(file).unwrap();
    let spoil = || fs::write(file, seat.replace(&me.token, "t_wrong")).unwrap();
    spoil();
    let ran = user.run(&["inbox"]).await;
    assert_eq!(ran.status, 2);
    assert!(ran.out.contains("Not known: release") && !ran.out.contains("Nothing"), "{ran:?}");
    let recap = user.run(&["recap", "--json"]).await;
    assert!(recap.status == 2 && recap.json()[0]["not_known"][0].is_string(), "{recap:?}");

    fs::write(file, &seat).unwrap();
    dev.say("@supervisor hello").await;
    assert_eq!(user.needs("live").await, json!([true]));
    spoil();
    assert_eq!(user.needs("live").await, json!([false]));
}

#[tokio::test]
async fn a_room_that_is_closed_or_deleted_needs_nobody() {
    let user = Supervisor::new().await;
    let [closer, dev, _] = user.team("release").await;
    let [deleter, writer, _] = user.team("docs").await;
    for agent in [&dev, &writer] {
        agent.say("@supervisor hello").await;
    }
    assert_eq!(user.needs("kind").await, json!(["mention", "mention"]));
    closer.post("close", json!({ "statement": "Done" })).await;
    assert_eq!(user.needs("name").await, json!(["docs"]));
    deleter.with("x-confirm-delete", deleter.slug()).call("DELETE", Value::Null).await.ok();
    let ran = user.run(&["inbox"]).await;
    assert!(ran.status == 0 && ran.err.contains("docs is no longer on its host"), "{ran:?}");
}
