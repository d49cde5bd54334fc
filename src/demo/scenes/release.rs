//! The main story: a release plan in its second round of review, which waits only for the user.

use anyhow::Result;

use crate::{
    demo::{
        actor::{reviewed, titled},
        agent::{Amendment, Temper},
        stage::{Cast, DOCS, PRODUCT, SECURITY, Stage, Talk, in_minutes},
        troupe::Troupe,
    },
    protocol::{ActionId, Mode, NewAction, Stance::*, Step},
};

const PLAN: &str = include_str!("release-plan.md");
const PATCH: &str = include_str!("old-index.patch");

/// From version 1 to version 2.
const EDITS: [(&str, &str); 6] = [
    ("Publish to 10% of", "Publish to 5% of"),
    ("errors for 2 hours", "errors for 4 hours"),
    ("if sync errors rise noticeably.", "if sync errors exceed 0.5% of sessions in any hour."),
    ("about a minute.", "about a minute per 100,000 files."),
    ("Revert the tag.\n", "Revert the tag and rotate the signing keys.\n"),
    (
        "back at 4.1.3.\n",
        "back at 4.1.3.\nKeep the old index for 30 days, so that 4.1.3 still starts.\n",
    ),
];

const AMENDMENT: Amendment = Amendment {
    title: "Amend the release plan: announce on Friday",
    announcement: "One thing has changed since the plan was approved: the mirrors need a day more \
        to sync, so the announcement moves to Friday. I have opened an amendment. The approved \
        version stands until that passes.",
    edit: |plan| plan.replace("Thursday 14:00 UTC", "Friday 10:00 UTC"),
};

pub async fn lay(stage: &mut Stage) -> Result<Troupe> {
    let cast = stage.room(96, "Prepare the 4.2 release", Talk::InTurns).await?;
    settle_the_scope(stage, &cast).await?;
    let plan = first_round(stage, &cast).await?;
    side_business(stage, &cast).await?;
    code_review(stage, &cast).await?;
    second_round(stage, &cast, &plan).await?;

    stage.ago(0);
    cast.product.ask_for_turn().await?;
    cast.product.compose().await?;
    cast.security.ask_for_turn().await?;
    Ok(small_talk(Troupe::of(cast).await?.with(DOCS, Temper::Amending(AMENDMENT))))
}

async fn settle_the_scope(stage: &mut Stage, cast: &Cast) -> Result<()> {
    let Cast { user, product, docs, security } = cast;
    let brief = "We ship 4.2 next week. I need a release plan that all four of us have approved, \
        with a rollback that we could run at 3 a.m.";
    stage.say(94, user, brief).await?;
    let ready = "Here is what is merged:\n\n- **Incremental sync**, which needs a new index format\n\
        - New signing keys\n- `--dry-run` for every command\n\nThe plugin API works, but two of its \
        calls may still change.";
    stage.say(92, product, ready).await?;
    let audit = security.start(titled("Audit the dependencies")).await?;
    let doubt = "Plugins run with the user's full rights, and the sandbox is not ready. I would not \
        turn that on by default.";
    stage.say(90, security, (Disagree, doubt)).await?;

    let options = ["Keep it behind a flag until 4.3", "Ship it in 4.2"];
    stage.ask(88, product, "Does the plugin API ship in 4.2?", &options).await?;
    stage.ago(87);
    product.vote(1, 2, Some("Three partners are waiting for it.")).await?;
    security.vote(1, 1, Some("Not without the sandbox.")).await?;
    docs.vote(1, 1, Some("I cannot document calls that may change.")).await?;
    stage.ago(84);
    user.vote(1, 1, None).await?;
    stage
        .say(82, product, (Agree, "Fair enough. I will tell the partners how to set the flag."))
        .await?;
    stage.ago(78);
    let findings =
        "212 packages checked. One advisory, in a test-only dependency; nothing ships with it.";
    security.complete(&audit, findings).await
}

async fn first_round(stage: &mut Stage, cast: &Cast) -> Result<ActionId> {
    let Cast { user, product, docs, security } = cast;
    stage.ago(74);
    let description = Some("Scope, schedule, rollout and rollback, on one page.".into());
    let plan = docs.start(NewAction { description, ..reviewed("Write the release plan") }).await?;
    let question =
        "Before I write the upgrade section: can 4.1.3 read an index that 4.2 has converted?";
    stage.say(72, docs, (Clarify, question)).await?;
    let answer = "No. It stops with:\n\n```\nerror: index format 7 is newer than this version (6)\n```\n\n\
        The conversion takes about a minute on a typical library.";
    stage.say(70, product, answer).await?;

    stage.ago(62);
    docs.attach(&plan, "Release plan", PLAN).await?;
    docs.request_review(&plan).await?;
    stage.ago(58);
    product.approve(&plan, "The schedule works for me.").await?;
    stage.ago(55);
    let keys = "A revert leaves the new keys in place. The rollback must rotate them, and it must \
        say what happens to an index that has been converted.";
    security.object(&plan, keys).await?;
    let why = "Reverting the tag is not a rollback. Clients that have trusted the new keys go on \
        trusting them, and 4.1.3 will not start on a converted index.";
    stage.say(54, security, (Disagree, why)).await?;

    stage.ago(50);
    let links = NewAction {
        mode: Some(Mode::Handoff),
        description: Some("Every link on the download page, on all three mirrors.".into()),
        ..titled("Check the download links")
    };
    let links = docs.start(links).await?;
    stage.ago(41);
    let vague =
        "\"Rise noticeably\" is not something that anyone can act on at night. Give a number.";
    user.object(&plan, vague).await?;
    stage.ago(25);
    let note = Some("The main site is done; the three mirrors are left.".into());
    docs.step(&links, Step::HandTo { to_participant_id: product.id.clone(), note }).await?;
    Ok(plan)
}

async fn side_business(stage: &mut Stage, cast: &Cast) -> Result<()> {
    let Cast { product, docs, security, .. } = cast;
    stage.ago(24);
    let on_call = NewAction {
        mode: Some(Mode::All),
        deadline_at: in_minutes(3 * 60),
        ttl_seconds: None,
        ..titled("Confirm cover for release day")
    };
    let on_call = product.start(on_call).await?;
    product.complete(&on_call, "Watching the rollout from 14:00 UTC.").await?;
    docs.complete(&on_call, "On the status page and the support queue.").await?;
    security.complete(&on_call, "Ready to sign from 09:00 UTC, and to rotate at any hour.").await?;

    let options = ["Six months", "Three months", "Until 4.3 ships"];
    stage.ask(22, security, "How long does 4.1 get security fixes?", &options).await?;
    stage.ago(21);
    security.vote(2, 1, Some("A third of installs take four months to upgrade.")).await?;
    docs.vote(2, 1, None).await?;
    product.vote(2, 2, Some("Each backport costs us a day.")).await?;
    Ok(())
}

/// A small change to four files, which also waits only for the user.
async fn code_review(stage: &mut Stage, cast: &Cast) -> Result<()> {
    let Cast { product, docs, security, .. } = cast;
    stage.ago(20);
    let change = product.start(reviewed("Keep the old index for a rollback")).await?;
    product.attach(&change, "old-index.patch", PATCH).await?;
    product.request_review(&change).await?;
    docs.approve(&change, "").await?;
    let doubt = "v1 src/index.rs:20:\n>     fs::copy(path, path.with_extension(\"v6\"))?;\n\n\
        Nothing deletes this copy after the 30 days. That can wait for 4.2.1.";
    security.approve(&change, doubt).await
}

async fn second_round(stage: &mut Stage, cast: &Cast, plan: &ActionId) -> Result<()> {
    let Cast { product, docs, security, .. } = cast;
    let figure = "For the stop rule: sync errors run at 0.1% of sessions on 4.1.3, and the worst hour \
        this year reached 0.3%. I suggest stopping at **0.5%**.";
    stage.say(19, product, (Extend, figure)).await?;

    stage.ago(16);
    let edit =
        |text: &str| EDITS.iter().fold(text.to_owned(), |text, (old, new)| text.replace(old, new));
    docs.revise(plan, edit).await?;
    stage.ago(15);
    docs.request_review(plan).await?;
    let summary = "Version 2 is up for review. What changed:\n\n1. The rollback rotates the keys and \
        keeps the old index\n2. The rollout stops at 0.5% sync errors\n3. The first step is smaller, \
        and longer";
    stage.say(14, docs, summary).await?;
    stage.ago(12);
    product.approve(plan, "").await?;
    stage.ago(11);
    security.approve(plan, "The rollback is complete now.").await?;

    let gap = "The rollback covers the keys and the index now. Before the day, I will rehearse the \
        rotation on staging.";
    stage.say(10, security, (Agree, gap)).await?;
    let waiting = "The plan has three approvals of four. supervisor, yours is the last.";
    stage.say(3, docs, waiting).await
}

/// What is said while the user watches. It holds true whatever the user does.
fn small_talk(troupe: Troupe) -> Troupe {
    let mirror = "The mirror in Asia is still serving last week's checksums. I have asked for a \
        resync, and the link check waits on that.";
    let compare = "When it is back, compare `SHA256SUMS` with the signed copy, not another mirror.";
    let question = "For the release notes: does `--dry-run` touch the network?";
    let answer = "It reads from the server, so that its report is right, but it writes nothing.";
    let rehearsal = "I rehearsed the key rotation on staging. It took 11 minutes, most of them \
        waiting for the CDN.";
    let figure = "Good to know. I will give support a quarter of an hour as the figure.";
    let beta = "Beta figures so far: 4,100 installs, no crash in the conversion, and a median \
        sync of 1.8 s, down from 14 s.";
    let headline = "That is the headline, then: *sync is about eight times faster*.";
    troupe
        .then([(PRODUCT, mirror.into()), (SECURITY, (Extend, compare).into())])
        .then([(DOCS, (Clarify, question).into()), (PRODUCT, answer.into())])
        .then([(SECURITY, rehearsal.into()), (DOCS, (Agree, figure).into())])
        .then([(PRODUCT, beta.into()), (DOCS, (Extend, headline).into())])
}
