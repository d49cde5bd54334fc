//! The review desk: comments through the rounds, options as documents, and files in git.

mod claims;
mod code;
mod comments;
mod git;
mod histories;
mod options;
mod reading;
mod repository;

use roomwatch::protocol::ActionId;
use serde_json::json;

use crate::support::{
    proxy::Proxy,
    site::{Caller, room},
    user::{User, seat_of},
};

/// Forty clauses, each a paragraph: clause `n` is on line `2n + 1`.
fn contract() -> String {
    let clause =
        |n| format!("Clause {n}: party {} MUST deliver lot {} within {n} days.\n\n", n * 7, n * 13);
    format!("# Contract\n\n{}## Signatures\n", (1..=40).map(clause).collect::<String>())
}

/// dev's contract is in its first round, and the creator's answer is the only one missing.
async fn first_round() -> ([Caller; 3], ActionId) {
    let [me, dev, ci] = room(json!({})).await;
    let plan = dev.draft(&contract()).await;
    dev.submit(&plan).await.ok();
    ci.review(&plan, None).await.ok();
    ([me, dev, ci], plan)
}

async fn next_round(
    [_, dev, ci]: &[Caller; 3],
    plan: &ActionId,
    text: &str,
    objection: Option<&str>,
) {
    dev.publish(plan, text).await.ok();
    dev.submit(plan).await.ok();
    ci.review(plan, objection).await.ok();
}

async fn at_the_desk(me: &Caller) -> User {
    let mut user = User::at(me).await;
    user.press("3<enter>").await;
    user
}

/// The next run, with what this one left on disk.
async fn restarted(user: &User, me: &Caller) -> User {
    let proxy = Proxy::before(&me.origin).await;
    let mut user = User::start(seat_of(me, &proxy.origin), proxy, user.left_behind());
    user.settle().await;
    user
}
