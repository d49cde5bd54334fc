//! Ending runs: by an order, with the runner, and when the runner is killed.

use super::*;

#[tokio::test]
async fn a_stop_ends_the_whole_group_and_a_restart_begins_a_new_run() {
    let team = Team::new(&[]).await;
    team.act(&format!("trap '' TERM; {STAY}"));
    let _runner = team.start(&[]);
    let docs = team.processes("docs").await;
    let security = team.processes("security").await;

    team.run(&["agents", "release", "docs", "--stop"]).await.ok();
    all_gone(&docs).await;
    team.seat(None).say("@docs are you there?").await;
    assert_eq!(team.program("docs").await["state"], "stopped");
    assert!(security.iter().all(is_alive));

    team.run(&["agents", "release", "--restart"]).await.ok();
    all_gone(&security).await;
    team.processes("docs").await;
    team.processes("security").await;
    assert_eq!([team.runs("docs"), team.runs("security")], [2, 2]);
}

#[tokio::test]
async fn a_pause_lets_the_run_finish() {
    let team = Team::new(&[]).await;
    team.act("until [ -e go ]; do sleep 0.05; done");
    let _runner = team.start(&["docs"]);
    team.logs("docs started", 1).await;
    team.run(&["agents", "release", "--pause"]).await.ok();
    assert_eq!(team.program("docs").await["state"], "working");

    team.seat(None).say("@docs more?").await;
    fs::write(team.home.path("go"), "").unwrap();
    team.logs("docs ended its turn", 1).await;
    assert_eq!(team.program("docs").await["state"], "paused");
    assert_eq!(team.runs("docs"), 1);
}

#[tokio::test]
async fn ending_the_runner_ends_the_programs_and_gives_up_their_turns() {
    for signal in [Signal::INT, Signal::TERM] {
        let team = Team::new(&["--turns"]).await;
        team.act(STAY);
        let runner = team.start(&[]);
        let processes = [team.processes("docs").await, team.processes("security").await].concat();
        queue(&team.seat(Some("docs"))).await;
        queue(&team.seat(Some("security"))).await;

        runner.signal(signal);
        assert_eq!(runner.status().await, Some(0));
        all_gone(&processes).await;
        assert_eq!(team.seat(None).get("").await["speaking_turn"]["holder"], Value::Null);
        assert_eq!(team.program("docs").await["state"], "exited");
        let refusal = team.run(&["agents", "release", "docs", "--restart"]).await.failed(1);
        assert!(refusal.contains("roomwatch run release"), "{refusal}");
    }
}

#[tokio::test]
async fn a_killed_runner_leaves_nothing_running_and_the_next_goes_on() {
    let team = Team::new(&[]).await;
    team.act(&format!("trap '' TERM; {STAY}"));
    let killed = team.start(&["docs"]);
    let earlier = team.processes("docs").await;
    drop(killed);

    let _next = team.start(&["docs"]);
    team.processes("docs").await;
    assert!(!earlier.iter().any(is_alive), "two runs at once");
}

#[tokio::test]
async fn what_a_program_leaves_behind_ends_with_it() {
    let team = Team::new(&[]).await;
    team.act("sleep 300 & echo $! > docs.pids");
    let _runner = team.start(&["docs"]);
    all_gone(&team.processes("docs").await).await;
}
