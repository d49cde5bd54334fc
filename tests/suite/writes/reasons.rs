//! A command that is not possible says why, and sends nothing.

use futures::future::join_all;

use super::scenes::Scene::{self, *};

/// At `|` the screen comes to rest.
#[rustfmt::skip]
const REASONS: &[(Scene, &[(&str, &str)])] = &[
    (Empty, &[
        ("t", "This room has no speaking turns"),
        ("2c", "Select an action first"),
        ("5p", "Select an artifact first"),
        ("6c", "Select a decision first"),
        ("7x", "Select a stall or an agent first"),
        (":approve<enter>", "Open a review or an artifact first"),
        ("i<enter>", "Message cannot be left empty"),
        ("2sTask<tab><tab>soon<enter>", "Deadline should be a length of time"),
    ]),
    (Theirs, &[
        ("2h", "Only the holder can hand this over"),
        ("2d", "Only the holder can complete this"),
        ("2F", "Only the holder can report a failure"),
        ("2e", "Only the holder can renew the lease"),
        ("2R", "Only the holder can request a review"),
        ("2p", "Only the holder can attach an artifact"),
        ("2c", "This action already has a holder"),
        ("2o", "The lease of dev is live; O overrides it"),
        ("2A", "Only a finished action can be amended"),
        ("2u", "No completion of this action is waiting"),
        ("2a", "Select a decision first"),
    ]),
    (Lapsed, &[("2O", "there is nothing to override")]),
    (Mine, &[("2o", "You already hold this action"), ("2R", "not by review")]),
    (Finished, &[("2d", "This action has finished"), ("2x", "This action has finished")]),
    (Shared, &[("2c", "Work for everyone has no holder")]),
    (Drafted, &[("2d", "is done when all approve"), ("2h", "cannot be handed on")]),
    (Proposed, &[
        ("2d", "This action is waiting for the group"),
        ("6p", "This vote is on one fixed result"),
        ("6A", "nobody can abstain"),
    ]),
    (InReview, &[
        ("2d", "frozen while it is in review"),
        ("5p", "It is frozen while"),
        ("3<enter>|L", "The round is still open"),
        ("3<enter>|C", "You have no review in this round to correct"),
    ]),
    (Reviewed, &[("3<enter>|a", "This round has ended"), ("3<enter>|r", "This round has ended")]),
    (Artifact, &[
        ("5|p", "It needs a claim; c in its pane"),
        ("5e", "You hold no claim"),
        ("5x", "You hold no claim"),
        ("5<enter>|a", "No round pins this version"),
        ("5<enter>|S<enter>", "Write a response first"),
    ]),
    (Claimed, &[("5c", "You already hold the claim")]),
    (Collecting, &[("6c", "The vote has not begun"), ("6A", "The vote has not begun")]),
    (Voting, &[
        ("6b", "The vote has already begun"),
        ("6a", "This decision completes no action"),
        (":close-room<enter>", "still open: decision #1 \"Which?\""),
    ]),
];

#[tokio::test]
async fn each_is_given_and_nothing_is_sent() {
    join_all(REASONS.iter().map(async |(scene, reasons)| {
        let (mut user, _stage) = scene.open().await;
        for (keys, reason) in *reasons {
            for keys in keys.split('|') {
                user.press(keys).await;
            }
            user.sees(reason);
            user.keys("<esc>1");
        }
        assert_eq!(user.asked, [], "{scene:?}");
    }))
    .await;
}

#[tokio::test]
async fn the_rooms_settings_are_a_reason() {
    let (_, stage) = Voting.open().await;
    let nobody = serde_json::json!({ "kind": "none" });
    let settings = ["invite", "option_proposal", "decision_opening", "conclusion"]
        .map(|act| (format!("{act}_authority"), nobody.clone()));
    let settings = serde_json::Value::from_iter(settings);
    stage.me.write(roomwatch::protocol::Write::Settings { settings }).await;
    let mut user = crate::support::user::User::at(&stage.me).await;
    for keys in [":invite<enter>", ":close-room<enter>", "6s", "6p", "6x"] {
        user.press(keys).await;
        user.sees("This room's settings do not let you");
    }
}

#[tokio::test]
async fn a_limit_is_shown_before_sending() {
    let (mut user, _stage) = Empty.open().await;
    let limit = roomwatch::protocol::limit::TITLE;
    user.keys("2s");
    user.paste(&"é".repeat(limit + 1));
    user.sees(&format!("{}/{limit}", limit + 1));
    user.press("<enter>").await;
    user.sees(&format!("and the limit is {limit}"));
    user.press("<backspace><enter><ctrl-y>").await;
    assert_eq!(user.proxy.writes().len(), 1);
    user.sees("✓ Done");
}
