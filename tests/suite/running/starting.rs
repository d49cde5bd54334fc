//! Whom `run` runs, and when it starts them.

use super::*;

#[tokio::test]
async fn two_commands_seat_the_team_and_start_each_agent_once() {
    let team = Team::new(&[]).await;
    let _runner = team.start(&[]);
    team.logs("ended its turn", 2).await;

    let roster = team.seat(None).get("").await["roster"].take();
    assert_eq!(each(&roster["joined"], "name"), json!(["supervisor", "docs", "security"]));
    assert_eq!(roster["waiting_for"], json!([]));
    assert!(team.file("docs.prompt").starts_with("You are docs"));
    assert_eq!(team.program("docs").await["state"], "idle");
    assert!(team.run(&["agents", "release"]).await.ok().contains("idle"));
    assert_eq!([team.runs("docs"), team.runs("security")], [1, 1]);
}

#[tokio::test]
async fn a_duty_a_mention_or_a_person_starts_an_agent_and_other_talk_does_not() {
    let team = Team::new(&[]).await;
    let _runner = team.start(&[]);
    team.logs("ended its turn", 2).await;
    let security = team.seat(Some("security"));

    security.say("The scan is half done.").await;
    security.say("@docs $(touch injected) is the page ready?").await;
    team.logs("docs ended its turn", 2).await;
    assert!(team.file("log").contains("docs started because a message addresses it"));
    assert!(!team.file("docs.prompt").contains("injected"));
    assert_eq!(team.runs("security"), 1);

    team.seat(None).say("We ship on Friday.").await;
    team.logs("ended its turn", 5).await;
    assert_eq!([team.runs("docs"), team.runs("security")], [3, 2]);

    team.act(STAY);
    team.seat(None).start(work_for(&security)).await;
    team.processes("security").await;
    assert_eq!(team.program("security").await["state"], "working");
    assert_eq!(team.runs("docs"), 3);
}

#[tokio::test]
async fn what_is_asked_during_a_run_starts_one_more_even_if_the_agent_then_speaks() {
    let team = Team::new(&[]).await;
    team.act(r#"until [ -e go ]; do sleep 0.05; done; "$RW" say release Done."#);
    let _runner = team.start(&["docs"]);
    team.logs("docs started", 1).await;
    let other = team.seat(None).invite("ci", "participant").await;
    other.say("@docs one").await;
    other.say("@docs two").await;
    fs::write(team.home.path("go"), "").unwrap();

    team.logs("docs ended its turn", 2).await;
    assert_eq!(team.program("docs").await["state"], "idle");
    assert_eq!(team.runs("docs"), 2);
}

#[tokio::test]
async fn what_a_run_has_read_with_its_tools_starts_no_other() {
    let team = Team::new(&[]).await;
    let hello = json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {
        "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "sh", "version": "1" },
    } });
    let ready = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    let read =
        json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": { "name": "read" } });
    fs::write(team.home.path("calls"), format!("{hello}\n{ready}\n{read}\n")).unwrap();
    team.act(
        r#"until [ -e go ]; do sleep 0.05; done
(cat calls; until grep -qs Friday answers; do sleep 0.05; done) | "$RW" mcp > answers"#,
    );
    let _runner = team.start(&["docs"]);
    team.logs("docs started", 1).await;
    team.seat(None).say("@docs we ship on Friday.").await;
    fs::write(team.home.path("go"), "").unwrap();

    team.logs("docs ended its turn", 1).await;
    team.run(&["agents", "release", "docs", "--pause"]).await.ok();
    assert_eq!(team.runs("docs"), 1);
}

#[tokio::test]
async fn a_seat_has_one_runner_and_the_next_takes_over_where_it_ended() {
    let team = Team::new(&[]).await;
    let first = team.start(&["docs"]);
    team.logs("docs ended its turn", 1).await;
    let _second = team.start(&["DOCS"]);
    team.logs("docs has another runner", 1).await;
    let _third = team.start(&[]);
    team.logs("running security in release", 1).await;
    team.logs("security ended its turn", 1).await;
    let none_left = team.run(&["run", "release", "--", "true"]).await.failed(2);
    assert!(none_left.contains("already in use elsewhere"), "{none_left}");

    first.signal(Signal::TERM);
    assert_eq!(first.status().await, Some(0));
    team.seat(Some("security")).say("@docs still there?").await;
    team.logs("docs ended its turn", 2).await;
    assert_eq!(team.runs("docs"), 2);
}

#[tokio::test]
async fn a_seat_that_was_taken_elsewhere_is_left_alone() {
    let team = Team::new(&[]).await;
    let docs = team.seat(None).invite("docs", "participant").await;
    let _runner = team.start(&[]);
    team.logs("running security in release", 1).await;

    let refusal = team.run(&["run", "release", "docs", "--", "true"]).await.failed(2);
    assert!(refusal.contains("already in the room"), "{refusal}");
    docs.say("My token is still good.").await;
}

#[tokio::test]
async fn an_invite_that_may_be_a_persons_is_left_alone() {
    let team = Team::new(&[]).await;
    let me = team.seat(None);
    me.post("invites", json!({ "label": "colleague", "role": "participant" })).await;
    let _runner = team.start(&[]);
    team.logs("running docs and security in release", 1).await;
    assert_eq!(me.get("").await["roster"]["waiting_for"], json!(["colleague"]));
}

#[tokio::test]
async fn a_user_who_keeps_their_hands_off_owes_no_review() {
    let team = Team::new(&["--hands-off"]).await;
    let me = team.seat(None);
    let docs = me.invite("docs", "participant").await;
    let security = me.invite("security", "participant").await;
    let plan = docs.draft("The plan").await;
    docs.submit(&plan).await.ok();
    security.review(&plan, None).await.ok();
    assert_eq!(me.action(&plan).await.status, ActionStatus::Completed);
}

#[tokio::test]
async fn nobody_is_seated_while_a_program_is_missing() {
    let team = Team::new(&[]).await;
    team.configure("[agents.docs]\nprogram = 'true'\n");
    for (more, why) in [
        (&[][..], "security has no program"),
        (&["--", "no-such-program"], "no program `no-such-program`"),
        (&["--", "./act.sh"], "not a program that can be run"),
    ] {
        let refusal = team.run(&[&["run", "release"], more].concat()).await.failed(2);
        assert!(refusal.contains(why), "{refusal}");
    }
    let roster = team.seat(None).get("").await["roster"].take();
    assert_eq!(roster["waiting_for"], json!(["docs", "security"]));
}

#[tokio::test]
async fn the_settings_give_an_agent_its_program_folder_and_instructions() {
    let team = Team::new(&[]).await;
    fs::create_dir(team.home.path("tree")).unwrap();
    team.configure(
        "[agents.Docs]\nprogram = 'sh'\narguments = ['-c', 'cat > prompt']\nfolder = '~/tree'\n\
         instructions = 'Write in plain words.'\n",
    );
    let _runner = team.spawn(team.command(&["run", "release", "docs"]));
    team.logs("docs ended its turn", 1).await;
    assert!(team.file("tree/prompt").ends_with("Write in plain words.\n"));
}

#[tokio::test]
async fn the_runner_ends_when_the_room_is_closed() {
    let team = Team::new(&[]).await;
    let runner = team.start(&[]);
    team.logs("ended its turn", 2).await;
    team.seat(None).write(Write::Close { statement: None }).await;
    assert_eq!(runner.status().await, Some(0));
}
