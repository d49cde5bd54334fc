//! The inbox in the app: needs, the recap, unread messages, and starting a team.

use base64::Engine;

use super::*;

const END: &str = "\x1b[F";
const USUAL: (u16, u16) = (120, 30);

impl User {
    /// Makes a room with `new`. Returns the user's seat in it, and that of `dev`, who has joined.
    pub(super) async fn founds(&self, host: &Caller, name: &str) -> [Caller; 2] {
        let args =
            ["new", name, "--about", "Ship it", "--host", &host.origin, "--agents", "dev", "-y"];
        let mut new = self.run(&args, WIDE);
        let screen = new.sees("with nothing to paste").screen();
        let file = self.files_with(&format!("\"name\": \"{name}\"")).remove(0);
        let mut seat: Value = std::fs::read_to_string(file).unwrap().parse().unwrap();
        seat["participant_token"] = seat["token"].take();
        let me = host.seated(&seat);
        [me.clone(), me.join_with(json!({ "invite": invite_in(&screen) })).await]
    }
}

fn invite_in(text: &str) -> &str {
    text.split_once("--invite ").unwrap().1.split_whitespace().next().unwrap()
}

impl Window {
    /// The text of the last request to the clipboard.
    pub(super) fn copied(&mut self) -> String {
        let last = |bytes: &[u8]| {
            let sent = String::from_utf8_lossy(bytes).into_owned();
            let (encoded, _) =
                sent.rsplit_once("\x1b]52;")?.1.split_once(';')?.1.split_once(['\x07', '\x1b'])?;
            String::from_utf8(base64::prelude::BASE64_STANDARD.decode(encoded).ok()?).ok()
        };
        self.until("a copy", |output| last(&output.bytes).is_some());
        self.look(|output| last(&output.bytes)).unwrap()
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn enter_goes_to_the_very_item_and_an_answer_clears_a_mention() {
    let user = User::new();
    let host = site(Default::default()).await;
    let [_, dev] = user.founds(&host, "release").await;
    let [_, writer] = user.founds(&host, "docs").await;
    writer.say("@supervisor we need your call, we are blocked").await;
    take_notes(&writer, 1..=40).await;
    dev.submit(&dev.draft(FIRST_PLAN).await).await.ok();
    let mut app = user.run(&[], USUAL);
    app.sees_row(&["◆", "release", "You owe a review: Plan v1"]);
    app.sees_row(&["@", "docs", "dev: @supervisor we need your call"]);

    app.press(ENTER).sees("Ship on Monday").press("0").sees("Needs you");
    app.press("j").press(ENTER).sees("┏ 1 Conversation").sees_row(&["▌", "we need your call"]);
    app.press(END).sees("note 40").press("i").press("@D").sees("complete the name");
    app.press("\t").press("go on").press(ENTER).sees("✓ Done");
    assert_eq!(said(&writer).await[41], "@dev go on");
    app.press("0").sees("Needs you").sees_no("we need your call");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_key_for_the_next_need_goes_where_its_label_says() {
    let user = User::new();
    let host = site(Default::default()).await;
    let [_, dev] = user.founds(&host, "alpha").await;
    let [_, writer] = user.founds(&host, "docs").await;
    user.founds(&host, "calm").await;
    dev.say("@supervisor a word").await;
    writer.ask(&["Now", "Later"]).await;
    let mut app = user.run(&["calm"], USUAL);
    app.sees_row(&["docs: You owe a vote", "+1 more", ". go there"])
        .press(".")
        .sees("┏ 6 Decisions");
    app.sees_row(&["You owe a vote", ". next: alpha: dev: @supervisor"]).press(".");
    app.sees_row(&["▌", "a word"]).sees(". next: docs: You owe a vote");
}

#[tokio::test(flavor = "multi_thread")]
async fn what_is_set_aside_in_one_window_is_so_in_all_and_in_the_next_run() {
    let user = User::new();
    let host = site(Default::default()).await;
    let [_, dev] = user.founds(&host, "release").await;
    dev.ask(&["Now", "Later"]).await;
    dev.say("@supervisor a word").await;
    let [mut app, mut other] = [user.run(&[], USUAL), user.run(&[], USUAL)];
    other.sees("+1 more");
    app.sees("+1 more").press("x").sees("it cannot be dismissed; l puts it off");
    app.press(ESC).press("l").sees("Bring it back when?").press(ENTER);
    app.sees_row(&["You owe a vote", "back at"]).press("x").sees_row(&["a word", "dismissed"]);
    other.sees("Nothing needs you now; 1 put off");
    assert_eq!(app.press(QUIT).status(), 0);

    let mut again = user.run(&[], USUAL);
    again.sees("Nothing needs you now; 1 put off").press("x").sees("release: You owe a vote");
}

#[tokio::test(flavor = "multi_thread")]
async fn two_hundred_messages_and_five_versions_fit_a_screen_and_each_line_leads_to_its_fact() {
    let user = User::new();
    let host = site(Default::default()).await;
    let [me, dev] = user.founds(&host, "release").await;
    take_notes(&dev, 1..=120).await;
    take_notes(&me.invite("ci", "participant").await, 1..=80).await;
    let plan = dev.draft("Step 1").await;
    for number in 2..=5 {
        dev.publish(&plan, &format!("Step {number} of many")).await.ok();
    }
    let mut app = user.run(&[], (80, 24));
    app.sees_row(&["version", "Plan v2", "by dev, +3 -1 words"]);
    app.sees_row(&["Plan v5", "+1 -1 words"]).sees_row(&["talk", "200 messages", "dev 120, ci 80"]);
    app.sees_row(&["said", "ci", "note 80"]);
    for _ in 0..6 {
        app.press("j");
    }
    app.press(ENTER).sees("v2 → v3");
    app.press("0").sees("200 messages").press("x").sees_no("200 messages").sees_no("unread");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_room_opens_at_its_first_unread_and_what_was_not_on_screen_stays_unread() {
    let user = User::new();
    let host = site(Default::default()).await;
    let [_, dev] = user.founds(&host, "release").await;
    take_notes(&dev, 1..=60).await;
    let mut app = user.run(&["release"], SMALL);
    let first = app.sees("note 01").sees("─ unread ─").sees(" new").screen();
    let last = app.press("G").sees("note 60").sees("↑").screen();
    let shown = |screen: &str| screen.matches("│ note").count();
    assert_eq!(app.press(QUIT).status(), 0);

    let mut app = user.run(&[], SMALL);
    // The message that the top of the pane cuts may show its text, and is not counted.
    let left = 60 - shown(&first) - shown(&last);
    app.frame_where("the count", |it| {
        [left, left + 1].iter().any(|n| it.contains(&format!("● {n} unread")))
    });
    app.press(ENTER).sees(&format!("note {:02}", shown(&first) + 1)).sees_no("note 01");
    app.press("M").sees("marked as read").press("0").sees_no("unread");
}

#[tokio::test(flavor = "multi_thread")]
async fn one_question_makes_a_room_and_all_its_invites() {
    let user = User::new();
    let host = site(Default::default()).await;
    let mut app = user.run(&[], USUAL);
    app.sees("Try the demo").press("s").sees("Create a room");
    app.press("release\tShip it\tdev, ci\t").press(&"\x7f".repeat(10)).press("lead\t");
    app.press(&"\x7f".repeat(21)).press(&host.origin).press(ENTER);
    app.sees("Then it invites dev and ci").press(YES).sees("Paste to dev").sees("Paste to ci");
    let block = app.press("j").press("Y").copied();
    assert!(block.starts_with("You are ci") && block.contains("@lead"), "{block}");
    let slug = block.split_once("/r/").unwrap().1.split(' ').next().unwrap();
    let join = format!("/api/rooms/{slug}/join");
    let ci = host.post(&join, json!({ "invite": invite_in(&block) })).await;
    assert_eq!(ci["role"], "participant");

    app.press("1")
        .sees("ci joined")
        .press("I")
        .press("qa")
        .press(ENTER)
        .sees("Invite qa as participant?");
    app.press(YES).sees("Paste to qa").press(CTRL_C).status();
    assert!(user.files_with(invite_in(&block)).is_empty());
    user.run(&[], USUAL)
        .sees_row(&["release", "Ship it"])
        .press("s")
        .sees_row(&["Your name", "lead"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_operator_sees_and_changes_the_settings_and_others_only_see_them() {
    let [me, dev, _] = room(json!({})).await;
    let mut app = User::new().watch(&me, USUAL);
    app.press("P").sees_row(&["Most messages a day, in all", "500"]).press("how long a vote");
    app.sees_row(&["How long a vote stays open", "1h"]).press(ENTER).sees("from 1m to 14d");
    app.press("30").press(ENTER).sees("with its unit").press("m").press(ENTER);
    app.sees("stays open\" to 30m?").press(YES).sees("✓ Done");
    assert_eq!(me.get("?include=full").await["config"]["voting_window"], 1800);
    app.press("P").sees_row(&["How long a vote stays open", "30m"]);

    let mut other = User::new().watch(&dev, USUAL);
    other.press("P").press("voting_window").sees("30m").sees("only the room's operator");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_open_window_follows_new_renamed_and_forgotten_rooms_and_runs_the_command() {
    let settings =
        "[notifications]\ncommand = ['sh', '-c', 'cat >> told; echo offline >&2; exit 1']";
    let user = User::new().configured(settings);
    let host = site(Default::default()).await;
    let mut app = user.run(&[], USUAL);
    app.sees("Try the demo");
    let [_, dev] = user.founds(&host, "release").await;
    dev.say("@supervisor a word").await;
    app.sees_row(&["@", "release", "a word"]).sees("`sh` failed (exit status: 1): offline");
    assert!(
        std::fs::read_to_string(user.path("told")).unwrap().contains("dev: @supervisor a word")
    );

    assert_eq!(user.run(&["rename", "release", "autumn"], WIDE).status(), 0);
    app.sees_row(&["@", "autumn", "a word"]);
    assert_eq!(user.run(&["forget", "autumn", "--yes"], WIDE).status(), 0);
    assert_eq!(app.sees_no("autumn").press(QUIT).status(), 0);
    assert_eq!(
        user.files_with("\"format\""),
        user.files_with("supervisor")
            .into_iter()
            .filter(|it| it.ends_with("profile.json"))
            .collect::<Vec<_>>()
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn coming_back_to_a_room_left_on_screen_keeps_its_recap_and_its_unread() {
    let user = User::new();
    let host = site(Default::default()).await;
    let [_, dev] = user.founds(&host, "release").await;
    let mut app = user.run(&[], SMALL);
    app.sees("● live").press(ENTER).sees("┏ 1 Conversation").press(LOOK_AWAY).press("?");
    app.sees("┏ Help").press(ESC).sees_no("┏ Help");
    take_notes(&dev, 1..=30).await;
    app.sees("note 30").press(LOOK_BACK).sees("↑").press("K").sees("note 01");
    app.press("0").sees_row(&["talk", "30 messages"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn going_to_a_need_keeps_the_recap_and_mentions_are_cleared_in_a_run() {
    let user = User::new();
    let host = site(Default::default()).await;
    let [me, dev] = user.founds(&host, "release").await;
    for number in 1..=6 {
        dev.say(&format!("@supervisor point {number}")).await;
    }
    dev.ask(&["Now", "Later"]).await;
    me.say("Not yet").await;
    let mut app = user.run(&[], USUAL);
    app.sees("You owe a vote").sees_row(&["talk", "7 messages"]).sees("● 6 unread");
    app.press(".").sees("┏ 6 Decisions").press(QUIT).status();

    for number in 7..=12 {
        dev.say(&format!("@supervisor point {number}")).await;
    }
    let mut app = user.run(&[], USUAL);
    app.sees_row(&["talk", "13 messages"]).sees("and 2 more from this room").sees_no("point 11");
    app.press("j").press("j").press("x").sees_row(&["▌", "point 9"]).press("x");
    app.sees_row(&["▌", "point 10"]).sees_row(&["point 8", "dismissed"]).sees("point 12");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_search_finds_what_was_said_long_ago_and_enter_goes_there() {
    let user = User::new();
    let host = site(Default::default()).await;
    let [_, dev] = user.founds(&host, "release").await;
    let [_, writer] = user.founds(&host, "docs").await;
    writer.say("The Quokka is our mascot").await;
    take_notes(&writer, 1..=60).await;
    let lines: String = (1..200).map(|number| format!("Step {number} is routine.\n\n")).collect();
    dev.submit(&dev.draft(&format!("{lines}Feed the wombat last.\n")).await).await.ok();
    user.run(&["recap"], WIDE).sees("docs");
    user.run(&["show", "release", "Plan"], WIDE).sees("wombat");

    let mut app = user.run(&[], USUAL);
    app.sees("Needs you")
        .press("/")
        .sees("Search all rooms")
        .press("zeugma")
        .sees("Nothing matches");
    app.press("\x15").press("quokka").sees("The Quokka is our mascot").sees("1 of 1");
    app.press(ENTER).sees("┏ 1 Conversation").sees_row(&["▌", "The Quokka is our mascot"]);
    app.press("0").sees("Needs you").press("/").press("wombat").sees("Plan v1, line 399");
    app.press(ENTER).sees("Step 199").sees("Feed the wombat last");
    // An Enter that comes before the first hit waits for it.
    app.press("q").press("0").sees("Needs you").press("/quokka\r");
    app.sees("┏ 1 Conversation").sees_row(&["▌", "The Quokka is our mascot"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn enter_on_the_reason_for_a_vote_shows_it_after_the_decision_has_ended() {
    let user = User::new();
    let host = site(Default::default()).await;
    let [creator, dev] = user.founds(&host, "release").await;
    creator.post("ask", json!({ "question": "Ship?", "options": ["yes", "no"] })).await;
    dev.post("choose", json!({ "choice": "yes", "rationale": "The tapir agrees" })).await;
    user.run(&["recap"], WIDE).sees("release");
    creator.post("decisions/1/cancel", json!({ "reason": "Too soon" })).await;

    let mut app = user.run(&[], USUAL);
    app.sees("release").press("0").press("/").sees("Search all rooms").press("tapir\r");
    app.sees_row(&["rationale", "The tapir agrees"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn keys_typed_ahead_of_a_search_choose_its_hit_and_then_act_there() {
    let user = User::new();
    let host = site(Default::default()).await;
    let [creator, dev] = user.founds(&host, "release").await;
    let long: String = (1..200).map(|number| format!("Point {number} is routine.\n\n")).collect();
    let options = ["Short".to_owned(), format!("{long}The pelican goes last.")];
    creator.post("ask", json!({ "question": "Which?", "options": options })).await;
    for said in ["The first heron", "The second heron", "The third heron"] {
        dev.say(said).await;
    }
    user.run(&["recap"], WIDE).sees("release");

    let mut app = user.run(&[], USUAL);
    app.sees("release").press("0").press("/heron\x1b[B\x1b[B\rj");
    app.sees("┏ 1 Conversation").sees_row(&["▌", "The second heron"]);
    app.press("0").press("/pelican\r").sees("option 2 of 2").sees("The pelican goes last");
    app.press("q").press("0").press("/zeugma\rjam").sees("zeugmajam");
}
