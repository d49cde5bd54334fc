//! The commands that need no terminal, run as the real binary against the embedded host.

mod agents;
mod asking_once;
mod export;
mod gate;
mod record;
mod status;
mod versions;
mod why;
mod writing;

use roomwatch::protocol::ActionId;
use serde_json::{Value, json};

use crate::support::{
    binary::{Home, Ran, run},
    eventually,
    site::{Caller, each, room, site},
    work::{queue, titled},
};

/// What a terminal would obey: a C1 control, a right-to-left override and a tag character.
const HOSTILE: &str = "\u{9b}2J\u{202e}\u{e0041}";

fn is_harmless(printed: &str) -> bool {
    !printed.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\u{e0041}'])
}

/// The keys of an object, which must each be in the manual too.
#[track_caller]
fn keys(object: &Value) -> String {
    let keys: Vec<_> = object.as_object().unwrap().keys().map(String::as_str).collect();
    for key in &keys {
        assert!(
            include_str!("../../../docs/reference/commands.md").contains(&format!("`{key}`")),
            "{key}"
        );
    }
    keys.join(" ")
}

/// dev's "Plan" is in its second round. ci has approved it, and the creator has not answered.
async fn in_review(config: Value) -> ([Caller; 3], ActionId) {
    let [creator, dev, ci] = room(config).await;
    let plan = dev.draft("# Plan\r\nRevert the tag.").await;
    dev.submit(&plan).await.ok();
    creator.review(&plan, None).await.ok();
    ci.review(&plan, Some("Mind the keys")).await.ok();
    dev.publish(&plan, "# Plan\r\nRevert the tag and \u{202e}rotate the keys.\n").await.ok();
    dev.submit(&plan).await.ok();
    ci.review(&plan, None).await.ok();
    ([creator, dev, ci], plan)
}

async fn add_artifact(caller: &Caller, name: &str, content: &str) -> String {
    let made = caller
        .post("artifacts", json!({ "name": name, "kind": "native", "content": content }))
        .await;
    made["artifact"]["id"].as_str().unwrap().to_owned()
}
