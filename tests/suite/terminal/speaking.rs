//! Following the conversation, and taking part in it.

use super::*;

#[tokio::test(flavor = "multi_thread")]
async fn messages_arrive_and_what_is_typed_is_sent_unchanged() {
    let [me, dev, _] = room(json!({})).await;
    let user = User::new();
    let mut app = user.watch(&me, SMALL);
    dev.say("Is **anyone** there?").await;
    app.sees("Is anyone there?");

    let typed = "q: *yes* —日本語 👩‍👩‍👧 🇳🇴 ❤️ e\u{301} ";
    let pasted = "\tif a  <  b\n\n    \"done\" ";
    app.press("i").press(typed).press("\n").paste(pasted).press(".").press(ENTER).sees("Done");
    assert_eq!(said(&me).await[1], format!("{typed}\n{pasted}."));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_burst_of_keys_arrives_whole() {
    let [me, ..] = room(json!({})).await;
    let user = User::new();
    let mut app = user.watch(&me, SMALL);
    let long = "ten bytes ".repeat(300) + "end";
    app.press("i").sees("enter send").press(&long).sees("3003/");
    app.press(ENTER).sees("Done");
    assert_eq!(said(&me).await, json!([long]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_message_waits_for_the_turn_and_for_a_second_enter() {
    let [me, dev, _] = room(in_turns()).await;
    queue(&dev).await;
    let user = User::new();
    let mut app = user.watch(&me, WIDE);
    app.sees_row(&["▶ dev", "left"]);
    app.press("i").press("My view").press(ENTER).sees("Ask for the turn?");
    app.press(YES).sees("1st in the queue");

    dev.caught_up().await.say("Over to you").await;
    app.sees("Over to you").sees("the floor is yours");
    assert_eq!(said(&me).await, json!(["Over to you"]));
    app.press(ENTER).sees("Nobody holds the floor");
    assert_eq!(said(&me).await, json!(["Over to you", "My view"]));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_turn_is_given_up_by_key_and_on_quitting() {
    let [me, ..] = room(in_turns()).await;
    let user = User::new();
    let mut app = user.watch(&me, WIDE);
    app.press("t").sees("the turn?").press(YES).sees("The floor is yours").sees("Done");
    app.press("t")
        .sees("the turn?")
        .press(YES)
        .sees("Nobody holds the floor")
        .sees("Done: gave up");
    app.press("4")
        .press("t")
        .sees("the turn?")
        .press(YES)
        .sees("The floor is yours")
        .sees("Done: asked");
    assert_eq!(app.press(CTRL_C).status(), 0);
    assert_eq!(me.get("").await["speaking_turn"]["holder"], Value::Null);
}

#[test]
fn in_the_demo_the_agents_make_way() {
    let mut app = User::new().demo(WIDE);
    app.press("t").sees("the turn?").press(YES).sees("The floor is yours");
    app.press("i").press("Thanks, all").sees("the floor is yours");
    app.press(ENTER).sees("│ Thanks, all");
}

#[tokio::test(flavor = "multi_thread")]
async fn read_only_offers_no_write() {
    let [me, ..] = room(json!({})).await;
    let mut app = User::new().with("GRP_TOKEN", &me.token).run(&["--read-only", &me.url()], WIDE);
    app.sees("● live").sees("read-only").sees_no("Reading the room").sees_no("i say");
    assert_eq!(app.press("i").press("abc").press(ENTER).press(CTRL_C).status(), 0);
    assert_eq!(said(&me).await, json!([]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_draft_survives_being_killed() {
    let [me, ..] = room(json!({})).await;
    let user = User::new();
    let mut app = user.watch(&me, SMALL);
    app.press("i").press("half a thought").sees("half a thought");
    let is_in_place = |file: &std::path::PathBuf| file.extension().is_some();
    eventually(|| user.files_with("half a thought").into_iter().find(is_in_place)).await;
    app.signal(Signal::KILL).status();

    user.watch(&me, SMALL)
        .press("i")
        .sees("half a thought")
        .press(", whole")
        .press(ENTER)
        .sees("Post your message?")
        .press(YES)
        .sees("Done");
    assert_eq!(said(&me).await, json!(["half a thought, whole"]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_scrolled_view_holds_still_and_counts_what_is_new() {
    let [me, dev, ci] = room(json!({})).await;
    take_notes(&dev, 1..=30).await;
    let user = User::new();
    let mut app = user.watch(&me, SMALL);
    let notes = |app: &Window| {
        app.screen()
            .lines()
            .map(|row| row.contains("note").then(|| row.to_owned()))
            .collect::<Vec<_>>()
    };
    app.sees("note 30").press(PAGE_UP).sees_no("note 30");
    let before = notes(&app);
    take_notes(&ci, 31..=33).await;
    app.sees("3 new");
    assert_eq!(notes(&app), before);

    app.press("G").sees("note 33").sees_no("3 new");
    ci.say("following again").await;
    app.sees("following again");
}
