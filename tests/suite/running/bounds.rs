//! What pauses an agent, and what the inbox then says.

use super::*;

async fn the_one_need(team: &Team) -> String {
    let needs = team.run(&["inbox", "--json"]).await.json()["needs"].take();
    let about_docs = |need: &&Value| need["what"].as_str().unwrap().contains("docs");
    let needs: Vec<_> = needs.as_array().unwrap().iter().filter(about_docs).collect();
    assert_eq!(needs.len(), 1, "{needs:?}");
    needs[0].to_string()
}

#[tokio::test]
async fn three_failures_pause_it_with_its_last_lines_until_it_is_restarted() {
    let team = Team::new(&[]).await;
    team.act("echo Not logged in >&2; exit 7");
    let _runner = team.start(&["docs"]);
    team.logs("docs is paused: it failed three times", 1).await;

    let program = team.program("docs").await;
    assert_eq!([&program["state"], &program["exit_status"]], [&json!("paused"), &json!(7)]);
    let need = the_one_need(&team).await;
    assert!(need.contains("failed three times") && need.contains("Not logged in"), "{need}");
    assert_eq!(team.runs("docs"), 3);

    team.act("");
    team.run(&["agents", "release", "docs", "--restart"]).await.ok();
    team.logs("docs ended its turn", 1).await;
}

#[tokio::test]
async fn ending_three_times_with_a_duty_undone_pauses_it() {
    let team = Team::new(&[]).await;
    let _runner = team.start(&["docs"]);
    team.logs("docs ended its turn", 1).await;
    team.seat(None).start(work_for(&team.seat(Some("docs")))).await;

    team.logs("docs is paused: it ended three times", 1).await;
    assert_eq!(team.runs("docs"), 4);
    assert!(the_one_need(&team).await.contains("three times"));
}

#[tokio::test]
async fn an_agent_that_holds_work_and_has_asked_a_question_waits_for_the_answer() {
    let team = Team::new(&[]).await;
    let _runner = team.start(&["docs"]);
    team.logs("docs ended its turn", 1).await;
    team.act(r#""$RW" say release '@supervisor may I drop the old page?'"#);
    team.seat(None).start(work_for(&team.seat(Some("docs")))).await;
    team.logs("docs ended its turn", 2).await;
    assert_eq!(team.program("docs").await["state"], "idle");
    assert_eq!(team.runs("docs"), 2);

    team.act(STAY);
    team.seat(None).say("Yes.").await;
    team.processes("docs").await;
}

#[tokio::test]
async fn the_hourly_limit_holds_across_runners() {
    let team = Team::new(&[]).await;
    let limited = ["docs", "--runs-per-hour", "2"];
    let first = team.start(&limited);
    team.logs("docs ended its turn", 1).await;
    team.seat(None).say("One").await;
    team.logs("docs ended its turn", 2).await;
    team.seat(None).say("Two").await;
    team.logs("limit of 2 runs an hour", 1).await;
    assert!(the_one_need(&team).await.contains("2 runs an hour"));

    drop(first);
    let _second = team.start(&limited);
    team.logs("limit of 2 runs an hour", 2).await;
    assert_eq!(team.runs("docs"), 2);
}

#[tokio::test]
async fn the_lease_is_renewed_only_while_the_program_runs() {
    let team = Team::new(&[]).await;
    let _runner = team.start(&[]);
    team.logs("ended its turn", 2).await;
    team.run(&["agents", "release", "security", "--pause"]).await.ok();
    team.act(STAY);
    let me = team.seat(None);
    let briefly = |name| NewAction { ttl_seconds: Some(30), ..work_for(&team.seat(Some(name))) };
    let idle = me.start(briefly("security")).await;
    let worked_on = me.start(briefly("docs")).await;

    let soon = Some(me.now() + jiff::SignedDuration::from_secs(60));
    for _ in 0..600 {
        if me.action(&worked_on).await.lease_expires_at > soon {
            assert!(me.action(&idle).await.lease_expires_at < soon);
            return;
        }
        tokio::time::sleep(std::time::Duration::from_millis(50)).await;
    }
    panic!("the lease was never renewed");
}

#[test]
fn a_record_of_the_first_format_opens_whole() {
    let text = include_str!("../../fixtures/program-v1/program.json");
    let record: roomwatch::store::ProgramRecord = serde_json::from_str(text).unwrap();
    let mut written = json!(record);
    written["format"] = json!(1);
    assert_eq!(written, text.parse::<Value>().unwrap());
}
