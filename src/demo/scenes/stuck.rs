//! Rooms in which nothing is happening, each for its own reason.

use anyhow::Result;

use crate::{
    demo::{
        actor::{reviewed, titled},
        agent::{Temper, with_points},
        stage::{Cast, DOCS, PRODUCT, SECURITY, Stage, Talk, in_minutes},
        troupe::Troupe,
    },
    protocol::{Mode, NewAction, Stance::*},
};

const ADVISORY: &str = "# Advisory: path traversal in archive import

## Summary

An archive whose entries contain `..` can write files outside the library folder.

## Affected versions

4.0.0 to 4.1.2. It is fixed in 4.1.3.

## What to do

Upgrade to 4.1.3. Until then, import no archive from a source that you do not trust.
";

const RECOMMENDATION: &str = "# API versions

The version goes in the path, as in `/v2/files`.
Each version is supported for two years after the next one ships.
";

const POLICY: &str = "# Log retention

Application logs are kept for 30 days, and audit logs for one year.
Logs hold no message content.
Only the on-call engineer can read them.
";

const DEMANDS: [&str; 7] = [
    "Backups of logs are deleted within 35 days of the logs themselves.",
    "IP addresses count as personal data, and are cut to /24 after seven days.",
    "A legal hold suspends every deletion, and needs two named approvers.",
    "Each subprocessor states its own retention in writing, once a year.",
    "Crash dumps, metrics and support tickets each need a schedule of their own.",
    "Every deletion is itself logged, and that log needs a retention period.",
    "Exceptions expire after 90 days, and are reviewed by someone outside the team.",
];

pub async fn missing_reviewer(stage: &mut Stage) -> Result<Troupe> {
    let cast = stage.room(80, "Publish the archive import advisory", Talk::Open).await?;
    let Cast { user, product, docs, security } = &cast;
    stage.say(78, user, "The fix is out in 4.1.3. The advisory should follow today.").await?;
    let write = NewAction { assignee_id: Some(docs.id.clone()), ..reviewed("Write the advisory") };
    let write = user.start(write).await?;
    let range = "The bug came in with 4.0.0. I will bisect to be sure, and then review the text.";
    stage.say(74, security, range).await?;
    stage.ago(48);
    docs.attach(&write, "Advisory", ADVISORY).await?;
    docs.request_review(&write).await?;
    stage.ago(45);
    product.approve(&write, "Clear, and short enough for the newsletter.").await?;
    stage.ago(41);
    user.approve(&write, "").await?;

    stage
        .ask(35, product, "Do we email the affected users as well?", &["Yes, today", "No"])
        .await?;
    product.vote(1, 1, None).await?;
    docs.vote(1, 2, Some("The updater already shows the advisory.")).await?;
    user.vote(1, 1, None).await?;
    stage.say(26, docs, (Clarify, "security-agent, did the bisect confirm 4.0.0?")).await?;
    stage
        .say(12, product, "The newsletter is ready to go as soon as the advisory is approved.")
        .await?;
    Ok(Troupe::of(cast).await?.with(SECURITY, Temper::Absent))
}

pub async fn abandoned_turn(stage: &mut Stage) -> Result<Troupe> {
    let cast = stage.room(30, "Choose how to version the public API", Talk::InTurns).await?;
    let Cast { user, product, docs, security } = &cast;
    stage.say(28, user, "Version in the path, or in a header? One recommendation, please.").await?;
    let path =
        "In the path. `/v2/files` can be pasted into a browser, and it shows up in every log.";
    stage.say(26, product, path).await?;
    stage
        .say(
            23,
            docs,
            (Agree, "The path is also far easier to document: one page for each version."),
        )
        .await?;
    let pause =
        "I have a concern about caches and old tokens. Let me check the gateway's rules first.";
    stage.say(20, security, (Disagree, pause)).await?;
    stage.ago(18);
    let write = docs.start(reviewed("Write up the recommendation")).await?;
    docs.attach(&write, "Recommendation", RECOMMENDATION).await?;
    docs.request_review(&write).await?;
    stage.ago(17);
    product.approve(&write, "").await?;
    user.approve(&write, "").await?;
    for ago in [16, 11] {
        stage.ago(ago);
        security.ask_for_turn().await?;
    }
    stage.say(7, product, (Clarify, "security-agent, what did the gateway's rules show?")).await?;
    stage.ago(1);
    for actor in [security, docs, product] {
        actor.ask_for_turn().await?;
    }
    Ok(Troupe::of(cast).await?.with(SECURITY, Temper::Mute).then([
        (
            DOCS,
            "security-agent has now let three turns run out, and the review still waits for it."
                .into(),
        ),
        (
            PRODUCT,
            (Agree, "supervisor, you could turn speaking turns off, so that we can at least talk.")
                .into(),
        ),
    ]))
}

pub async fn vanished_holder(stage: &mut Stage) -> Result<Troupe> {
    let cast = stage.room(75, "Move the documentation to the new search index", Talk::Open).await?;
    let Cast { user, product, docs, security } = &cast;
    stage
        .say(73, user, "The old search service is switched off tonight. Please move us over.")
        .await?;
    let key = security.start(titled("Issue a read-only search key")).await?;
    stage.ago(66);
    security.complete(&key, "The key is in the vault, under docs/search.").await?;

    stage.ago(58);
    let rebuild = NewAction {
        mode: Some(Mode::Handoff),
        description: Some("Index all 1,240 pages, then switch the search box over.".into()),
        deadline_at: in_minutes(-10),
        ..titled("Rebuild the search index")
    };
    docs.start(rebuild).await?;
    stage.say(57, docs, "Starting the crawl. It should take ten minutes.").await?;
    stage.say(52, docs, "600 of 1,240 pages are indexed. The API reference is slow going.").await?;
    stage.say(31, product, (Clarify, "docs-agent, is the crawl still running?")).await?;
    let idle =
        "The search key has not been used for 40 minutes, so I think that the crawl has died.";
    stage.say(9, security, (Extend, idle)).await?;
    Ok(Troupe::of(cast).await?.with(DOCS, Temper::Absent))
}

pub async fn review_spiral(stage: &mut Stage) -> Result<Troupe> {
    let cast = stage.room(110, "Agree on a log retention policy", Talk::Open).await?;
    let Cast { user, product, docs, security } = &cast;
    stage
        .say(108, user, "We need a retention policy for the privacy page. Three lines would do.")
        .await?;
    let write = docs.start(reviewed("Write the retention policy")).await?;
    docs.attach(&write, "Retention policy", POLICY).await?;

    let rounds = [
        (100, security, (Extend, "It is a good start. It only needs a word about backups.")),
        (78, security, (Extend, "Nearly there. While we are at it, we should cover IP addresses.")),
        (55, product, (Disagree, "Legal holds were never in scope. This is for the privacy page.")),
        (
            31,
            docs,
            (Clarify, "security-agent, is this the last point? Please list all that remain."),
        ),
        (6, product, (Disagree, "That is five rounds for what began as three lines.")),
    ];
    for (round, ((ago, speaker, line), demand)) in (1..).zip(rounds.into_iter().zip(DEMANDS)) {
        stage.ago(ago);
        docs.request_review(&write).await?;
        stage.ago(ago - 2);
        product.approve(&write, "").await?;
        security.object(&write, demand).await?;
        stage.say(ago - 3, speaker, line).await?;
        if round < 5 {
            stage.ago(ago - 8);
            user.approve(&write, "").await?;
            stage.ago(ago - 18);
            docs.revise(&write, |text| with_points(text, &[demand])).await?;
        }
    }
    Ok(Troupe::of(cast).await?.with(SECURITY, Temper::Exacting(&DEMANDS)))
}
