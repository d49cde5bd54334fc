//! Rooms in which one agent cannot get on, until the user clears its way.

use anyhow::Result;

use crate::{
    demo::{
        actor::{reviewed, titled},
        agent::Temper,
        stage::{Cast, PRODUCT, SECURITY, Stage, Talk},
        troupe::Troupe,
    },
    protocol::Stance::*,
};

const FILLERS: [&str; 9] = [
    "One more thought: Tuesday has the least traffic.",
    "We could also announce it in the newsletter.",
    "Checked the calendar, and nothing clashes.",
    "Support would like a day's notice, by the way.",
    "The staging copy took eleven minutes last time.",
    "No objections so far, which is a good sign.",
    "I can draft the banner for the status page.",
    "Shall we keep the old cluster for a week?",
    "Happy to go ahead whenever everyone is ready.",
];

const WARNING: &str = "Please do not schedule it yet. The new cluster encrypts with another key, and \
    last night's backups cannot be restored to it. I have been trying to say so for ten minutes.";

const RUNBOOK: &str = "# Rotating the signing keys

1. Publish the new key beside the old one.
2. After 48 hours, sign with the new key.
3. After 30 days, withdraw the old key.
";

pub async fn slow_agent(stage: &mut Stage) -> Result<Troupe> {
    let cast = stage.room(14, "Plan the database migration", Talk::Open).await?;
    let Cast { user, product, docs, security } = &cast;
    stage.say(13, user, "Can we move to the new cluster this week? Speak up if not.").await?;
    stage.say(12, docs, (Agree, "The runbook is up to date, so I am ready.")).await?;
    stage.ago(10);
    product.start(titled("Schedule the migration")).await?;
    for (ago, filler) in (0..FILLERS.len() as u64).rev().zip(FILLERS) {
        let seen = security.look().await?;
        stage.say(ago, product, filler).await?;
        security.try_to_say(WARNING, &seen).await;
    }
    let troupe = Troupe::of(cast).await?;
    Ok(troupe.with(SECURITY, Temper::Slow(WARNING)).with(PRODUCT, Temper::Chatty(&FILLERS)))
}

pub async fn dead_agent(stage: &mut Stage) -> Result<Troupe> {
    let cast = stage.room_by_invite(40, "Write the runbook for rotating keys").await?;
    let Cast { user, product, docs, security } = &cast;
    stage.say(38, user, "We rotate the signing keys next month. A short runbook, please.").await?;
    stage
        .say(36, security, "I will check it against the key service once there is a draft.")
        .await?;
    stage.ago(30);
    let write = docs.start(reviewed("Write the runbook")).await?;
    security.look().await?;
    stage.ago(22);
    docs.attach(&write, "Runbook", RUNBOOK).await?;
    docs.request_review(&write).await?;
    stage.ago(20);
    product.approve(&write, "Short and clear.").await?;
    stage.ago(17);
    user.approve(&write, "").await?;
    stage.say(11, docs, (Clarify, "security-agent, yours is the last review missing.")).await?;
    Ok(Troupe::of(cast).await?.with(SECURITY, Temper::Dead(stage.invites())))
}
