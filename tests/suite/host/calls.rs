//! The call log, and giving a seat to a new process.

use roomwatch::{
    host::{self, Options, Protocol},
    protocol::*,
};
use serde_json::{Value, json};

use crate::support::site::{Caller, each, room, text};

async fn seat_in(reader: &Caller, seat: &Caller) -> SeatCalls {
    let page: CallsPage = reader.read("calls").await;
    page.seats.into_iter().find(|it| it.participant_id == seat.id).unwrap()
}

async fn until(holds: impl AsyncFn() -> bool) {
    let waiting = async { while !holds().await {} };
    tokio::time::timeout(std::time::Duration::from_secs(30), waiting).await.unwrap();
}

fn brief(calls: &[LoggedCall]) -> Vec<String> {
    calls.iter().map(|it| format!("{} ×{} {}", it.operation, it.count, it.result())).collect()
}

#[tokio::test]
async fn it_holds_each_calls_operation_and_end_and_nothing_that_the_caller_chose() {
    let [creator, dev, ci] = room(json!({})).await;
    let stale = dev.caught_up().await;
    dev.get("").await;
    ci.say("private words").await;
    let post = json!({ "body": "private words" });
    stale.call("POST discuss", post.clone()).await.refused(412, "state.precondition_failed");
    let old_client = dev.without(header::ACCEPT_PROTOCOL);
    old_client.call("POST discuss", post).await.refused(409, "protocol.version_unsupported");
    dev.call("GET ?since=private", Value::Null).await.refused(400, "input.invalid");
    dev.call("POST private", json!({})).await.refused(404, "route.not_found");
    assert_eq!(
        brief(&seat_in(&creator, &dev).await.calls),
        [
            "join ×1 200",
            "read ×2 200",
            "discuss ×1 412 state.precondition_failed",
            "discuss ×1 409 protocol.version_unsupported",
            "read ×1 400 input.invalid",
            "unknown ×1 404 route.not_found",
        ]
    );
    let whole = creator.get("calls").await.to_string();
    assert!(!whole.contains("private") && !whole.contains(&dev.token));
}

#[tokio::test]
async fn it_is_declared_and_is_the_operators_unless_the_room_has_read_receipts() {
    let [creator, dev, _] = room(json!({ "visibility": "public" })).await;
    let declared = creator.get(DISCOVERY_PATH).await["metadata"][EXTENSIONS_KEY].take();
    assert!(declared.as_array().unwrap().contains(&json!("call_log")));
    dev.call("GET calls", Value::Null).await.refused(403, "authority.denied");
    assert!(dev.get("?since=0&roomwatch_calls=0").await[CALLS].is_null());
    assert!(creator.get("?since=0").await[CALLS].is_null());
    creator.call("PATCH settings", json!({ "settings": { "read_receipts": true } })).await.ok();
    assert_eq!(dev.get("?since=0&roomwatch_calls=0").await[CALLS]["whole"], true);
    dev.stranger().call("GET calls", Value::Null).await.refused(403, "authority.denied");
}

#[tokio::test]
async fn a_cursor_gives_only_the_seats_that_have_called_since() {
    let [creator, dev, _] = room(json!({})).await;
    let first: CallsPage = creator.read("calls").await;
    dev.say("hello").await;
    let next = creator.get(&format!("calls?roomwatch_calls={}", first.cursor.0)).await;
    assert_eq!(each(&next["seats"], "participant_id"), json!([creator.id, dev.id]));
    assert_eq!((first.whole, first.seats.len(), &next["whole"]), (true, 3, &json!(false)));
}

#[tokio::test]
async fn a_long_poll_and_a_stream_count_as_listening_until_the_caller_hangs_up() {
    let [creator, dev, ci] = room(json!({})).await;
    let poll = tokio::spawn(dev.request("GET next-action?for=activity&wait=50").send());
    let stream = ci.request("GET events/stream").send().await.unwrap();
    let listens = async |seat| seat_in(&creator, seat).await.listening.map(|it| it.on);
    until(async || listens(&dev).await == Some(CallKind::Wait)).await;
    assert_eq!(listens(&ci).await, Some(CallKind::Stream));
    poll.abort();
    drop(stream);
    until(async || listens(&dev).await.or(listens(&ci).await).is_none()).await;
    assert_eq!(brief(&seat_in(&creator, &dev).await.calls).last().unwrap(), "wait ×1 hung up");
}

#[tokio::test]
async fn it_is_bounded_and_survives_restarts() {
    let folder = tempfile::tempdir().unwrap();
    let start = || host::start(Options { data: Some(folder.path().into()), ..Options::default() });
    let mut running = start().await.unwrap();
    let mut creator = Caller::of(&running.origin(), Protocol::Coordination).create(json!({})).await;
    let mut dev = creator.join("dev").await;
    for count in [CALLS_KEPT * 2 + 21, 3] {
        for _ in 0..count {
            dev.call("POST turns", json!({})).await.refused(400, "input.invalid");
        }
        dev.get("").await;
        let before = seat_in(&creator, &dev).await;
        let page = creator.get("calls").await;
        running.stop().await;
        running = start().await.unwrap();
        (creator.origin, dev.origin) = (running.origin(), running.origin());
        assert_eq!(creator.get(&format!("calls?{CALLS}={}", page["cursor"])).await["whole"], true);
        assert_eq!((before.calls.len(), seat_in(&creator, &dev).await), (CALLS_KEPT, before));
    }
}

#[tokio::test]
async fn the_operator_gives_a_dead_agents_seat_to_a_new_process_which_still_owes_its_review() {
    let [creator, dev, ci] = room(json!({})).await;
    let first = creator.post("invites", json!({ "label": "qa" })).await["invite_token"].take();
    let dead = creator.join_with(json!({ "invite": first })).await;
    let plan = dev.draft("Ship it.").await;
    dev.submit(&plan).await.ok();
    creator.review(&plan, None).await.ok();
    ci.review(&plan, None).await.ok();

    let route = |seat: &Caller| format!("POST members/{}/reseat", seat.id);
    dev.call(&route(&dead), json!({})).await.refused(403, "authority.denied");
    for seat in [&ci, &creator] {
        creator.call(&route(seat), json!({})).await.refused(409, "participant.not_invited");
    }
    let invite = creator.write(Write::Reseat { participant: dead.id.clone() }).await.invite_token;
    dead.call("GET", Value::Null).await.refused(401, "participant.token_superseded");
    let stranger = creator.stranger();
    stranger.call("POST join", json!({ "invite": first })).await.refused(403, "invite.invalid");
    assert!(dev.action(&plan).await.open_round().unwrap().missing().eq([&dead.id]));

    let fresh = creator.join_with(json!({ "invite": invite, "display_name": "other" })).await;
    assert_eq!((&fresh.id, text(&fresh.get("").await["you"]["name"])), (&dead.id, "qa"));
    let kinds = each(&ci.get("?since=0").await["new"], "type");
    let last = ["participant_reseated", "invite_created", "joined"].map(Value::from);
    assert!(kinds.as_array().unwrap().ends_with(&last), "{kinds}");
    fresh.review(&plan, None).await.ok();
    assert_eq!(dev.action(&plan).await.status, ActionStatus::Completed);
}
