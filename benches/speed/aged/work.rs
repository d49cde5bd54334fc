//! Rooms with much work, many rounds or many decisions.

use std::time::Duration;

use anyhow::Result;
use roomwatch::{client::RoomClient, protocol::*};
use tokio::time::sleep;

use super::{
    Machine,
    shapes::{self, Draft, MESSAGE, many, report, start},
    talk::keys,
};
use crate::{
    report::figure,
    rooms::{Served, say, send},
};

pub async fn reviewed(host: &Served) -> Result<()> {
    let me = host.room().await?;
    shapes::reviewed(&me, &host.join(&me).await?, 2_000).await?;
    let machine = Machine::seated(host, &me).await?;
    let mut app = machine.open(&me);
    machine.link.take_kilobytes().await;
    let seconds = app.busy().as_secs_f64();
    let reads = machine.link.take_reads();
    let result = format!("{seconds:.2} s of processor time, {reads} requests");
    figure("2,000 reviewed actions: first open", result, "1 s", seconds <= 1.0);
    let presses = ["2", "G", "k", "g", "3", "G", "k", "g", "5", "G", "g", "8", "1"];
    keys("2,000 reviewed actions: a key", &mut app, &presses);
    app.send("1");
    machine.link.take_kilobytes().await;
    let share = app.share(Duration::from_secs(20)).await;
    figure("2,000 reviewed actions: quiet", format!("{share:.2}% of a core"), "0.3%", share <= 0.3);
    Ok(())
}

pub async fn open(host: &Served) -> Result<()> {
    const SECONDS: usize = 8;
    for count in [150, 700] {
        let me = host.room().await?;
        let agent = host.join(&me).await?;
        many(count, async |number| {
            start(&agent, &format!("Task {number}"), Completion::Holder).await
        })
        .await?;
        let machine = Machine::seated(host, &me).await?;
        let _app = machine.open(&me);
        machine.link.take_kilobytes().await;
        machine.link.take_reads();
        for second in 0..SECONDS {
            say(&agent, report(second as u64, MESSAGE)).await?;
            sleep(Duration::from_secs(1)).await;
        }
        let rate = machine.link.take_reads() as f64 / SECONDS as f64;
        let measure = format!("one message a second, with {count} open actions");
        figure(&measure, format!("{rate:.1} requests a second"), "5", rate <= 5.0);
    }
    Ok(())
}

pub async fn rounds_and_decisions(host: &Served) -> Result<()> {
    let me = host.room().await?;
    let agent = host.join(&me).await?;
    let mut draft = Draft::of(&agent, "Plan").await?.submit(&agent).await?;
    for round in 1..40 {
        draft = draft.review(&me, Some(report(round, MESSAGE))).await?;
        draft = draft.revise(&agent, report(round, 20_000)).await?.submit(&agent).await?;
    }
    let machine = Machine::seated(host, &me).await?;
    let mut app = machine.open(&me);
    app.see("round 40");
    app.send("3\r");
    machine.link.take_kilobytes().await;
    say(&agent, report(0, MESSAGE)).await?;
    let kilobytes = machine.link.take_kilobytes().await;
    figure(
        "a message while the desk is open at round 40",
        format!("{kilobytes:.0} KB"),
        "50 KB",
        kilobytes <= 50.0,
    );

    let me = host.room().await?;
    for number in 0..500 {
        decide(&me, number).await?;
    }
    let machine = Machine::seated(host, &me).await?;
    let mut app = machine.open(&me);
    app.see("live");
    app.send("6");
    app.see("500 signed");
    machine.link.take_kilobytes().await;
    decide(&me, 500).await?;
    app.see("501 signed");
    let kilobytes = machine.link.take_kilobytes().await;
    figure(
        "a decision after 500, with its receipt checked",
        format!("{kilobytes:.0} KB"),
        "50 KB",
        kilobytes <= 50.0,
    );
    Ok(())
}

async fn decide(me: &RoomClient, number: u64) -> Result<()> {
    let ask = Write::Ask {
        question: report(number, 400).replace('\n', " "),
        context: Some(report(number, 2_000)),
        options: vec!["yes".into(), "no".into()],
        agreement: None,
        proposal_window: None,
        voting_window: None,
    };
    send(me, ask).await?;
    let decision = DecisionNumber(number + 1);
    let choice = Ballot::One("yes".into());
    send(me, Write::Choose { decision, choice, rationale: None }).await.map(drop)
}
