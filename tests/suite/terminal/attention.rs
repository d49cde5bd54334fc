//! Many rooms, and being told when one of them needs you.

use super::*;

#[tokio::test(flavor = "multi_thread")]
async fn a_dead_host_and_a_silent_one_hold_up_no_other_room() {
    let ([me, ..], _) = owing_a_review().await;
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let silent = format!("http://{}/r/silent", listener.local_addr().unwrap());
    let live = format!("{}?token={}", me.url(), me.token);
    let mut app = User::new().run(&[&mock::dead_room(), &silent, &live], WIDE);
    app.sees_row(&[me.slug(), "1 owed"])
        .sees_row(&["gone", "not read"])
        .sees("cannot reach")
        .sees("connecting");
    let screen = app.screen();
    assert!(screen.find("1 owed") < screen.find("not read"), "{screen}");

    app.press("j").press(ENTER).sees("┏ 1 Conversation").sees_row(&["in review", "Plan"]);
    assert!(!app.transcript().contains(&me.token));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_new_need_is_announced_once_and_not_while_looking() {
    let [me, dev, ci] = room(json!({})).await;
    let mut app = User::new().watch(&me, WIDE);
    dev.submit(&dev.draft(FIRST_PLAN).await).await.ok();
    app.sees("You owe a review").receives("(1) ");

    app.press(LOOK_AWAY).press("2").sees("┏ 2 Actions");
    dev.ask(&["Now", "Later"]).await;
    app.receives("\x1b]9;");
    ci.say("Nothing new in this").await;
    app.sees("Nothing new in this")
        .press(LOOK_BACK)
        .press(LOOK_AWAY)
        .press(QUIT)
        .sees("Left waiting");

    let asked = app.asked();
    assert_eq!((asked.bells, asked.notifications.len()), (1, 1), "{asked:?}");
    assert!(asked.notifications[0].contains("Which?"), "{asked:?}");
    let titles = ["", "(1) ", "(2) "].map(|count| format!("{count}{} · roomwatch", me.slug()));
    assert_eq!(asked.titles, titles);
}

#[tokio::test(flavor = "multi_thread")]
async fn announcements_and_the_mouse_can_be_turned_off() {
    let [me, dev, _] = room(json!({})).await;
    let settings = "mouse = false\n[notifications]\nbell = false\ndesktop = false\ntitle = false";
    let mut app = User::new().configured(settings).watch(&me, WIDE);
    app.press(LOOK_AWAY).press("2").sees("┏ 2 Actions");
    dev.ask(&["Now", "Later"]).await;
    app.sees("You owe a vote").press("2");
    assert!(!app.look(|output| is_set(output, 1000)));
    assert_eq!(app.press(QUIT).sees("Left waiting").asked(), Asked::default());
}

#[test]
fn the_fleet_is_sorted_by_need_and_the_cause_of_a_stall_is_one_key_away() {
    let mut app = User::new().run(&["demo", "fleet"], WIDE);
    app.sees_row(&["◆", "release-4-2", "You owe"]).sees_row(&["▲", "docs-search"]);
    let screen = app.sees_row(&["▲", "security-advisory"]).screen();
    assert!(screen.find("◆ release-4-2") < screen.find("▲ docs-search"), "{screen}");

    app.press("/").press("security-advisory").sees("the room").press(ENTER).sees("┏ 1").press(".");
    app.sees("┏ 7 Stalls").sees("security-agent is holding up").sees("evidence").sees("way out");
}

#[tokio::test(flavor = "multi_thread")]
async fn every_window_rings_and_one_sends_the_desktop_notification() {
    let user = User::new();
    let host = site(Default::default()).await;
    let [_, dev] = user.founds(&host, "release").await;
    let mut windows = [user.run(&[], SMALL), user.run(&[], SMALL)];
    for app in &mut windows {
        app.sees("Nothing needs you").press(LOOK_AWAY).press("?").sees("┏ Help");
    }
    dev.say("@supervisor a word").await;
    let asked = || windows.each_ref().map(Window::asked);
    let sent = || asked().iter().map(|it| it.notifications.len()).sum::<usize>();
    eventually(|| (asked().iter().all(|it| it.bells == 1) && sent() > 0).then_some(())).await;
    dev.ask(&["Now", "Later"]).await;
    windows.iter().for_each(|app| _ = app.see("You owe a vote"));
    let of_the_mention = asked().into_iter().flat_map(|it| it.notifications);
    assert_eq!(of_the_mention.filter(|it| it.contains("a word")).count(), 1);
}
