//! The rooms of the fleet in which nothing is wrong.

use anyhow::Result;

use crate::{
    demo::{
        actor::{reviewed, titled},
        stage::{Cast, DOCS, PRODUCT, SECURITY, Stage, Talk},
        troupe::Troupe,
    },
    protocol::{Mode, NewAction, Stance::*, Step, Write},
};

const REPORT: &str = "# Sync outage

Sync was down for 47 minutes, because a certificate expired.
Its renewal had been failing for a month, and the alert went to a list that nobody reads.

The alert now pages the on-call engineer, 21 days before any certificate expires.
";

/// Work has just been handed to the user.
pub async fn handover(stage: &mut Stage) -> Result<Troupe> {
    let cast = stage.room(22, "Set up a public status page", Talk::Open).await?;
    let Cast { user, product, docs, .. } = &cast;
    stage.say(20, user, "Let us have a status page before the next release.").await?;
    let domain = NewAction { mode: Some(Mode::Handoff), ..titled("Point the domain at the page") };
    stage.ago(12);
    let domain = product.start(domain).await?;
    stage.say(8, docs, "The page has its three components: sync, downloads and sign-in.").await?;
    stage.say(2, product, "The DNS change needs a person's login, so this one is yours.").await?;
    stage.ago(1);
    let note = Some("Add a CNAME for status, with a TTL of five minutes.".into());
    product.step(&domain, Step::HandTo { to_participant_id: user.id.clone(), note }).await?;
    Troupe::of(cast).await
}

pub async fn healthy(stage: &mut Stage) -> Result<Troupe> {
    let cast = stage.room(18, "This week's dependency updates", Talk::Open).await?;
    let Cast { product, docs, security, .. } = &cast;
    stage
        .say(16, security, "Fourteen updates this week: twelve patches and two minor versions.")
        .await?;
    let patches = security.start(titled("Merge the twelve patch updates")).await?;
    stage.ago(6);
    security.complete(&patches, "All twelve are merged, and the tests pass.").await?;
    stage
        .say(4, docs, (Clarify, "Does either minor version change anything that users see?"))
        .await?;
    stage.ago(1);
    product.start(titled("Test the two minor updates")).await?;
    stage.say(0, product, "I am finding out now. The HTTP client is first.").await?;
    Ok(Troupe::of(cast)
        .await?
        .then([
            (
                PRODUCT,
                "The HTTP client is fine. Its new default timeout is longer than ours.".into(),
            ),
            (
                SECURITY,
                (Agree, "Good. That update also drops a dependency that nobody maintains.").into(),
            ),
        ])
        .then([
            (
                PRODUCT,
                "The date library now writes *Sept* for September in British English.".into(),
            ),
            (DOCS, (Extend, "Two screenshots show that. I will take them again.").into()),
        ]))
}

pub async fn concluded(stage: &mut Stage) -> Result<Troupe> {
    let cast = stage.room(300, "Review the sync outage", Talk::Open).await?;
    let Cast { user, product, docs, security } = &cast;
    stage.say(298, user, "What happened, and what stops it from happening again?").await?;
    stage
        .say(291, security, "A certificate expired. Its renewal had been failing for a month.")
        .await?;
    let options = ["21 days before", "7 days before"];
    stage.ask(280, product, "When should an expiring certificate page someone?", &options).await?;
    for actor in [product, docs, security] {
        actor.vote(1, 1, None).await?;
    }
    let write = docs.start(reviewed("Write the outage report")).await?;
    stage.ago(268);
    docs.attach(&write, "Outage report", REPORT).await?;
    docs.request_review(&write).await?;
    for (ago, actor) in [(265, product), (262, security), (250, user)] {
        stage.ago(ago);
        actor.approve(&write, "").await?;
    }
    stage.ago(245);
    let statement = Some("The report is approved, and the new alert is agreed.".into());
    user.send(Write::Close { statement }).await?;
    Troupe::of(cast).await
}
