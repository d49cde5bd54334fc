//! The real binary in a real pty.

mod around;
mod attention;
mod finding;
mod inbox;
mod joining;
mod kept;
mod layouts;
mod looks;
mod mock;
mod modes;
mod outside;
mod plain_host;
mod reading;
mod replay;
mod reviewing;
mod running;
#[cfg(feature = "screenshots")]
mod screenshots;
mod sizes;
mod speaking;
mod starting;
mod tmux;
mod tutorial;
mod typing;
mod unsent;
mod untrusted;
mod user;
mod window;

use roomwatch::protocol::ActionId;
use rustix::process::Signal;
use serde_json::{Value, json};

use self::{user::*, window::*};
use crate::support::{
    eventually,
    site::{Caller, each, room, site, text},
    work::{queue, titled},
};

const FIRST_PLAN: &str = "# Plan\n\nShip on Monday.\n\n## Rollback\n\nRevert the tag.\n";
const SECOND_PLAN: &str = "# Plan\n\nShip on Monday.\n\n## Rollback\n\nRotate the keys.\n";

fn in_turns() -> Value {
    json!({ "conversation_policy": "speaking_turns" })
}

/// dev's "Plan" is in review. ci has approved it, and only the creator's answer is missing.
async fn owing_a_review() -> ([Caller; 3], ActionId) {
    let [me, dev, ci] = room(json!({})).await;
    let plan = dev.draft(FIRST_PLAN).await;
    dev.submit(&plan).await.ok();
    ci.review(&plan, None).await.ok();
    ([me, dev, ci], plan)
}

/// Every message of the room, as the host has it.
async fn said(caller: &Caller) -> Value {
    each(&caller.get("?include=full").await["discussion"], "body")
}

/// Says "note 01", "note 02" and so on.
async fn take_notes(caller: &Caller, numbers: std::ops::RangeInclusive<u32>) {
    for number in numbers {
        caller.say(&format!("note {number:02}")).await;
    }
}
