//! The app on a recording.

use roomwatch::{room::Replay, store::read_recording};

use super::*;
use crate::support::binary::Home;

#[tokio::test(flavor = "multi_thread")]
async fn a_recording_is_stepped_played_and_sought_with_the_stalls_as_they_stood() {
    let ([me, dev, ci], plan) = owing_a_review().await;
    let home = Home::new();
    let tape = home.path("tape.jsonl");
    let recorder = home.start(&ci, &["record", "tape.jsonl"]).await;
    let record = async |words: &str| {
        dev.say(words).await;
        let count = said(&dev).await.as_array().unwrap().len();
        let has_it = |replay: &Replay| replay.room_at(usize::MAX).history.message_count() == count;
        eventually(|| read_recording(&tape).ok().filter(has_it)).await.len()
    };
    let early = record("Please review").await;
    me.pass(11 * 60);
    let late = record("Still waiting").await;
    me.review(&plan, None).await.ok();
    record("Thank you").await;
    assert_eq!(recorder.stop().await, 0);
    drop((me, dev, ci));

    let steps = read_recording(&tape).unwrap().len();
    let step = |number: usize| format!("step {number} of {steps}");
    let mut app = User::new().run(&["replay", tape.to_str().unwrap()], WIDE);
    app.sees(&step(1)).sees_no("live").sees_no("i say");
    app.press(">").sees(&step(2)).press("<").sees(&step(1));

    let seek = |app: &mut Window, to: usize| {
        app.press("T").press(&to.to_string()).press(ENTER).sees(&step(to));
    };
    seek(&mut app, late);
    app.sees("Still waiting").sees_no("Thank you").press("7").sees("missing-reviewer");
    seek(&mut app, early);
    app.sees_no("missing-reviewer").press("1").sees("Please review").sees_no("Still waiting");
    seek(&mut app, steps - 1);
    app.press(" ").sees(&step(steps)).sees("Thank you").sees_row(&["completed", "Plan"]);
    app.sees("Revert the tag.");

    let whole = std::fs::read(&tape).unwrap();
    std::fs::write(&tape, &whole[..whole.len() - 10]).unwrap();
    User::new().run(&["replay", tape.to_str().unwrap()], WIDE).sees("cut off").sees("step 1 of");
}
