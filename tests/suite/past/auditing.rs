use std::{fs, path::Path};

use roomwatch::protocol::*;
use serde_json::{Value, json};

use super::{Keeper, pair};
use crate::support::{
    site::{Caller, each, site, text},
    work::{native, titled},
};

const FIRST: &str = "\u{feff}# Plan\r\nRevert the tag.";
const SECOND: &str = "# Plan\nRevert the tag, then announce it.\n";
const NAME: &str = "../../escape\u{202e}";

/// Two approved versions of one artifact, a decision and a conclusion, in the folder `record`.
async fn exported() -> Keeper {
    let [creator, dev] = pair().await;
    let work = dev.start(NewAction { completion: Some(Completion::Group), ..titled("Plan") }).await;
    dev.write(Write::CreateArtifact {
        name: NAME.into(),
        kind: Source::Native,
        payload: native(FIRST),
        action_id: Some(work.clone()),
        expected_action_revision: Some(dev.action(&work).await.revision),
    })
    .await;
    approve(&work, &dev, &creator).await;
    let amendment =
        dev.start(NewAction { supersedes_action_id: Some(work), ..titled("Amend the plan") }).await;
    dev.publish(&amendment, SECOND).await.ok();
    approve(&amendment, &dev, &creator).await;
    creator.ask(&["ship", "wait"]).await;
    creator.choose("ship").await;
    dev.choose("ship").await;
    let keeper = Keeper::new();
    keeper.watch(&creator, "release").await;
    creator.post("close", json!({})).await;
    let said = keeper.run(&["export", "release", "--to", "record"]).await.ok();
    assert!(said.contains("2 approved versions"), "{said}");
    assert!(
        keeper.run(&["export", "release", "--to", "record"]).await.failed(2).contains("not empty")
    );
    keeper
}

async fn approve(work: &ActionId, author: &Caller, reviewer: &Caller) {
    author.submit(work).await.ok();
    reviewer.review(work, None).await.ok();
}

/// Changes a file as someone would who also knows to mend its hash.
fn forge(folder: &Path, name: &str, from: &str, to: &str) {
    let before = fs::read_to_string(folder.join(name)).unwrap();
    assert!(before.contains(from), "{name} has no {from}");
    let after = before.replace(from, to);
    fs::write(folder.join(name), &after).unwrap();
    let sums = fs::read_to_string(folder.join("SHA256SUMS")).unwrap();
    let line = |text: &str| format!("{}  ", Sha256::of(text));
    fs::write(folder.join("SHA256SUMS"), sums.replace(&line(&before), &line(&after))).unwrap();
}

#[tokio::test]
async fn the_record_has_the_exact_bytes_and_says_what_is_signed_with_no_host() {
    let keeper = exported().await;
    let report = keeper.run(&["verify", "record", "--json"]).await.json();
    assert_eq!(
        (&report["sound"], &report["signed"]["receipts"]["verdict"]),
        (&json!(true), &json!("closed"))
    );
    let approved = &report["not_signed"]["approved"];
    assert_eq!(each(approved, "superseded"), json!([true, false]));
    for (at, content) in [FIRST, SECOND].into_iter().enumerate() {
        assert_eq!(approved[at]["file"], format!("approved/{}", Sha256::of(content)));
        let path = keeper.0.path("record").join(text(&approved[at]["file"]));
        assert_eq!(fs::read_to_string(path).unwrap(), content);
        assert_eq!(each(&approved[at]["approvers"], "name"), json!(["creator"]));
    }
    let page = keeper.run(&["verify", "record"]).await.ok();
    let (signed, unsigned) = page.split_once("Only the host's word").unwrap();
    assert!(signed.contains(text(&report["signed"]["keys"][0]["x"])), "{page}");
    assert!(
        unsigned.contains("v2, by dev, was approved by creator.") && !page.contains('\u{202e}')
    );
}

#[tokio::test]
async fn what_is_called_signed_comes_from_the_receipts_alone() {
    let keeper = exported().await;
    let folder = keeper.0.path("record");
    forge(&folder, "account.md", "ship", "sink");
    forge(&folder, "receipts.json", "\"choices_cast\":2", "\"choices_cast\":9");
    let page = keeper.run(&["verify", "record"]).await.ok();
    let (signed, unsigned) = page.split_once("Only the host's word").unwrap();
    for line in ["Decision 1: completed, 2 of 2 voted.", "Winner: ship", "The room was closed."] {
        assert!(signed.contains(line), "no {line:?} in {page}");
    }
    assert!(unsigned.contains("nor account.md or what is listed beside a receipt"), "{page}");
    let report = keeper.run(&["verify", "record", "--json"]).await.json();
    let statements = &report["signed"]["statements"];
    assert_eq!(each(statements, "kind"), json!(["decision", "conclusion"]));
    assert_eq!(statements[0]["cast_votes"], 2);
}

#[tokio::test]
async fn what_was_changed_added_or_removed_is_named() {
    let keeper = exported().await;
    let folder = keeper.0.path("record");
    let version = format!("approved/{}", Sha256::of(SECOND));
    let names = [
        "SHA256SUMS",
        "record.json",
        "reviews.json",
        "receipts.json",
        "keys.json",
        "account.md",
        &version,
    ];
    let sound = names.map(|name| fs::read(folder.join(name)).unwrap());
    let key: Value = serde_json::from_slice(&sound[4]).unwrap();
    let other_key = receipt::Signer::from_seed(&[1; 32]).public_key().x.clone();
    let changes: [(&dyn Fn(), &str); 9] = [
        (
            &|| fs::write(folder.join("account.md"), "Rewritten").unwrap(),
            "account.md has been changed",
        ),
        (&|| fs::remove_file(folder.join(&version)).unwrap(), "is missing"),
        (&|| forge(&folder, &version, "Revert", "Keep"), "does not have the bytes"),
        (
            &|| forge(&folder, "record.json", &version, "../record/account.md"),
            "does not have the bytes",
        ),
        (&|| forge(&folder, "reviews.json", "\"approve\"", "\"comment\""), "do not bear out"),
        (&|| forge(&folder, "receipts.json", "\"ship\"", "\"sink\""), "not what it signed"),
        (&|| forge(&folder, "keys.json", text(&key["keys"][0]["x"]), &other_key), "not valid"),
        (&|| fs::write(folder.join("approved/extra"), "").unwrap(), "approved/extra is not listed"),
        (&|| fs::write(folder.join(".more"), "").unwrap(), ".more is not listed"),
    ];
    for (change, finding) in changes {
        change();
        let ran = keeper.run(&["verify", "record"]).await;
        assert!(ran.status == 1 && ran.out.contains(finding), "no {finding:?} in {ran:?}");
        for (name, bytes) in names.iter().zip(&sound) {
            fs::write(folder.join(name), bytes).unwrap();
        }
    }
    assert!(keeper.run(&["verify", "record/approved"]).await.failed(2).contains("export --to"));
}

#[tokio::test]
async fn a_version_that_only_its_author_has_seen_is_left_out() {
    let alone = site(Default::default()).await.create(json!({})).await;
    alone.submit(&alone.draft("Text").await).await.ok();
    let keeper = Keeper::new();
    keeper.watch(&alone, "solo").await;
    let said = keeper.run(&["export", "solo", "--to", "record"]).await.ok();
    assert!(
        said.contains("No version is approved") && said.contains("Plan v1 is not approved"),
        "{said}"
    );
    assert!(!keeper.0.path("record/approved").exists());
}

#[tokio::test]
async fn a_record_of_format_1_still_verifies() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/record-v1");
    let page = Keeper::new().run(&["verify", folder]).await.ok();
    assert!(page.contains("Release plan v1, by docs-agent, was approved by supervisor."), "{page}");
}
