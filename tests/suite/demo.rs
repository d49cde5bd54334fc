//! The demo's scenes, as the app's own follower sees them.

use std::{sync::Arc, time::Duration};

use roomwatch::{
    client::{Client, Follower, Seat},
    demo::{self, Demo, Scene},
    protocol::*,
    room::{
        Focus, Room,
        stalls::{self, Rule, Thresholds},
    },
};

async fn follow(seat: &Seat) -> Follower {
    let focus = Focus { on_screen: true, history: true, ..Focus::default() };
    let follower = Follower::start(Client::default().room(seat.clone()).unwrap(), focus, None);
    follower.settled().await.unwrap();
    follower
}

async fn release() -> (Demo, Follower) {
    let demo = demo::start(Scene::Release).await.unwrap();
    let follower = follow(&demo.seats[0]).await;
    (demo, follower)
}

async fn until(user: &Follower, what: &str, ready: impl Fn(&Room) -> bool) -> Arc<Room> {
    let reached = tokio::time::timeout(Duration::from_secs(60), user.until(ready)).await;
    reached.unwrap_or_else(|_| panic!("it never came about that {what}")).unwrap()
}

/// Reads and sends again if an agent has made the fence stale, as a person would.
async fn send(user: &Follower, write: Write) -> Answered {
    loop {
        let read = user.client.snapshot().await.unwrap();
        let observation = read.speaking_turn.and_then(|turn| turn.observation);
        let fence = Fence { revision: read.state_revision, observation, ..Fence::default() };
        match user.write(&write, &fence, &IdempotencyKey::fresh()).await.into_result() {
            Err(failure) if failure.code() == Some("state.precondition_failed") => {}
            answer => return answer.unwrap(),
        }
    }
}

/// The work on the plan whose open round waits for the user alone.
fn awaiting_user(room: &Room) -> Option<&Action> {
    let only_mine = |round: &ReviewState| round.missing().eq(room.people.me());
    let mut plans = room.open_actions().filter(|action| action.title.contains("release plan"));
    plans.find(|action| action.open_round().is_some_and(only_mine))
}

async fn answer(user: &Follower, objection: Option<&str>) -> Action {
    let room =
        until(user, "a review waits for the user", |room| awaiting_user(room).is_some()).await;
    let action = awaiting_user(&room).unwrap();
    let review = Write::Review {
        action: action.id.clone(),
        expected_action_revision: action.revision.clone(),
        artifact_revision_id: action.open_round().unwrap().artifact_revision_id.clone(),
        disposition: objection.map_or(Disposition::Approve, |_| Disposition::ChangesRequested),
        body: objection.map(Into::into),
        expected_review_revision: None,
    };
    send(user, review).await.action.unwrap()
}

async fn take_the_floor(user: &Follower) {
    let request_id = TurnRequestId::fresh(user.client.remote.now());
    send(user, Write::Turn { operation: TurnOperation::Request, request_id, epoch: None }).await;
    until(user, "the floor is the user's", |room| room.my_grant().is_some()).await;
}

#[tokio::test]
async fn it_opens_in_mid_story_with_something_in_every_pane() {
    let (_demo, user) = release().await;
    let room = user.current();
    let now = user.client.remote.now();
    let duty = &room.duties(now)[0];
    assert_eq!(duty.what, "You owe a review: Release plan v2, round 2");
    assert_eq!(duty.when, "asked 15m ago");
    assert!(awaiting_user(&room).is_some());
    let has = |test: fn(&Action) -> bool| room.actions.values().any(|work| test(&work.action));
    assert!(
        has(|it| it.recoverable)
            && has(|it| it.mode == Mode::All)
            && has(|it| it.status.is_finished())
    );
    assert_eq!((room.decisions.len(), room.open_decisions().count()), (2, 1));
    let turn = room.turn.as_ref().unwrap();
    assert!(turn.holder.is_some() && turn.roomwatch_queue.as_ref().unwrap().len() == 1);
    let times: Vec<_> = room.history.iter().map(|logged| logged.entry.at).collect();
    assert!(room.history.message_count() >= 10 && times.is_sorted());
}

#[tokio::test]
async fn changes_bring_a_new_round_and_approval_brings_an_amendment() {
    let (_demo, user) = release().await;
    let returned = answer(&user, Some("Name who is on call.")).await;
    assert_eq!(returned.status, ActionStatus::InProgress);
    let completed = answer(&user, None).await;
    assert_eq!((&completed.id, &completed.status), (&returned.id, &ActionStatus::Completed));
    let third = user
        .client
        .version(&completed.target_artifact_id.unwrap(), &Pick::Number(Ordinal(3)))
        .await;
    assert!(third.unwrap().revision.unwrap().content.unwrap().contains("Name who is on call."));
    let amended = answer(&user, None).await;
    assert_eq!(
        (amended.supersedes_action_id, amended.status),
        (Some(completed.id), ActionStatus::Completed)
    );
}

#[tokio::test]
async fn the_agents_make_way_answer_vote_and_take_work() {
    let (_demo, user) = release().await;
    take_the_floor(&user).await;
    send(&user, Write::Discuss { body: "docs-agent, is it ready?".into(), stance: None }).await;
    until(&user, "docs-agent answers", |room| {
        let mut later =
            room.history.iter().map(|it| &it.entry).filter(|entry| entry.is_message()).rev();
        later.next().is_some_and(|entry| entry.who.as_deref() == Some("docs-agent"))
            && later.next().is_some_and(|entry| entry.who.as_deref() == Some("supervisor"))
    })
    .await;

    let assignee_id = user.current().people.id_of("security-agent").cloned();
    let completion = Some(Completion::Group);
    let new =
        NewAction { title: "Rehearse".into(), assignee_id, completion, ..NewAction::default() };
    send(&user, Write::StartAction(new)).await;
    until(&user, "all three accept the completion", |room| {
        room.decisions
            .get(&DecisionNumber(3))
            .is_some_and(|poll| poll.decision.choices_cast == Some(3))
    })
    .await;
}

#[tokio::test]
async fn each_room_of_the_fleet_is_stuck_for_its_own_reason_or_not_at_all() {
    let demo = demo::start(Scene::Fleet).await.unwrap();
    let expected = [
        ("release-4-2", Some(Rule::MissingReviewer)),
        ("security-advisory", Some(Rule::MissingReviewer)),
        ("api-versioning", Some(Rule::FloorWhileOwing)),
        ("docs-search", Some(Rule::LeaseEnded)),
        ("log-retention", Some(Rule::ReviewSpiral)),
        ("status-page", None),
        ("dependency-updates", None),
        ("outage-review", None),
    ];
    assert_eq!(demo.seats.len(), expected.len());
    for (seat, (slug, rule)) in demo.seats.iter().zip(expected) {
        let user = follow(seat).await;
        let report =
            stalls::examine(&user.current(), user.client.remote.now(), &Thresholds::default());
        let raised: Vec<_> =
            report.groups.iter().flat_map(|it| &it.findings).map(|it| it.rule).collect();
        assert_eq!(seat.address.slug, slug);
        assert!(
            rule.map_or(raised.is_empty(), |rule| raised.contains(&rule)),
            "{slug}: {report:#?}"
        );
    }
}

fn first_stall(user: &Follower) -> (Rule, Option<stalls::Fix>) {
    let report = stalls::examine(&user.current(), user.client.remote.now(), &Thresholds::default());
    let first = &report.groups[0].findings[0];
    (first.rule, first.fix())
}

#[tokio::test]
async fn with_speaking_turns_the_slow_agent_is_heard() {
    let demo = demo::start(Scene::SlowAgent).await.unwrap();
    let user = follow(&demo.seats[0]).await;
    assert_eq!(first_stall(&user), (Rule::AlwaysBehind, Some(stalls::Fix::SwitchTurns)));
    let settings = serde_json::json!({ "conversation_policy": "speaking_turns" });
    send(&user, Write::Settings { settings }).await;
    let warns = |said: &str| said.starts_with("Please do not schedule it");
    until(&user, "security-agent is heard", |room| {
        room.history.iter().any(|it| it.entry.said.as_deref().is_some_and(warns))
    })
    .await;
}

#[tokio::test]
async fn a_new_process_gives_the_dead_agents_review() {
    let demo = demo::start(Scene::DeadAgent).await.unwrap();
    let user = follow(&demo.seats[0]).await;
    assert_eq!(first_stall(&user), (Rule::NotListening, Some(stalls::Fix::Say)));
    let participant = user.current().people.id_of("security-agent").unwrap().clone();
    send(&user, Write::Reseat { participant }).await;
    until(&user, "the runbook is approved", |room| !room.results.is_empty()).await;
}
