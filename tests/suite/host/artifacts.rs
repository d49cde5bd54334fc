//! Artifacts outside any action: exact bytes, patches, claims and external references.

use roomwatch::protocol::Sha256;
use serde_json::{Value, json};

use crate::support::site::{Caller, Reply, each, room, text};

async fn create(caller: &Caller, content: &str, exclusive: bool) -> String {
    let body =
        json!({ "name": "Notes", "kind": "native", "content": content, "exclusive": exclusive });
    format!("artifacts/{}", text(&caller.post("artifacts", body).await["artifact"]["id"]))
}

async fn publish(caller: &Caller, path: &str, mut body: Value) -> Reply {
    let artifact = &caller.get(path).await["artifact"];
    body["expected_revision"] = artifact["revision"].clone();
    body["base_revision_id"] = artifact["current_revision_id"].clone();
    caller.call(&format!("POST {path}/revisions"), body).await
}

#[tokio::test]
async fn a_version_keeps_its_exact_bytes_for_ever() {
    let [dev, ci, _] = room(json!({})).await;
    let first = "\u{feff}Tab\there \r\n\r\n\u{1b}[31m日本語";
    let path = create(&dev, first, false).await;
    let stale = dev.get(&path).await["artifact"].take();
    publish(&ci, &path, json!({ "content": first })).await.refused(400, "input.invalid");
    publish(&ci, &path, json!({ "content": "Second" })).await.ok();

    let route = format!("POST {path}/revisions");
    let from = |revision: &Value| {
        json!({
            "expected_revision": revision,
            "base_revision_id": stale["current_revision_id"],
            "content": "Mine",
        })
    };
    dev.call(&route, from(&stale["revision"])).await.refused(412, "artifact.precondition_failed");
    dev.call(&route, from(&json!("2"))).await.refused(409, "artifact.base_conflict");
    let version = &dev.get(&format!("{path}?version=1")).await["revision"];
    assert_eq!(
        (&version["content"], &version["sha256"]),
        (&json!(first), &json!(Sha256::of(first)))
    );
    dev.call(&format!("GET {path}?version=3"), Value::Null)
        .await
        .refused(404, "artifact.not_found");
}

#[tokio::test]
async fn a_patch_applies_whole_or_not_at_all_and_blocks_keep_their_ids() {
    let [dev, ..] = room(json!({})).await;
    let path = create(&dev, "# Title\nOne.\n\nTwo.\n\n- a\n- b\n", false).await;
    let blocks = dev.get(&path).await["revision"]["blocks"].take();
    let on = |op: &str, at: usize, content: &str| {
        let id = &blocks[at]["id"];
        let hash = &blocks[at]["content_sha256"];
        match op {
            "replace" => {
                json!({
                    "op": op,
                    "block_id": id,
                    "expected_content_sha256": hash,
                    "content": content,
                })
            }
            "delete" => json!({ "op": op, "block_id": id, "expected_content_sha256": hash }),
            _ => json!({ "op": op, "anchor_block_id": id, "content": content }),
        }
    };
    let replace_text = |count: usize| {
        json!({
            "op": "replace_text",
            "find": "- b",
            "replace": "- c",
            "expected_matches": count,
        })
    };
    for broken in [on("replace", 1, "Two\n\nblocks"), replace_text(2), on("replace", 2, "Gone")] {
        let operations = json!({ "operations": [on("delete", 2, ""), broken] });
        publish(&dev, &path, operations).await.refused(409, "artifact.block_conflict");
    }

    let operations = [
        on("insert_after", 0, "Lead."),
        on("replace", 1, "Uno."),
        on("delete", 2, ""),
        on("insert_before", 3, "List:"),
        replace_text(1),
    ];
    let patched =
        publish(&dev, &path, json!({ "operations": operations })).await.ok()["revision"].take();
    assert_eq!(patched["content"], "# Title\n\nLead.\n\nUno.\n\nList:\n\n- a\n- c\n");
    assert_eq!(patched["ordinal"], 2);
    for (now, then) in [(0, 0), (2, 1), (4, 3)] {
        assert_eq!(patched["blocks"][now]["id"], blocks[then]["id"]);
    }
    let sync = json!({ "sync_content": text(&patched["content"]).replace("Uno", "Eins") });
    let synced = &publish(&dev, &path, sync).await.ok()["revision"];
    assert_eq!(each(&synced["blocks"], "id"), each(&patched["blocks"], "id"));
    assert_eq!(
        (&synced["change"]["preserved"], &synced["change"]["replaced"]),
        (&json!(4), &json!(1))
    );
}

#[tokio::test]
async fn an_exclusive_artifact_takes_versions_only_under_a_live_claim() {
    let [dev, ci, _] = room(json!({})).await;
    let path = create(&dev, "One", true).await;
    let edit = |epoch: &str| json!({ "content": "Two", "claim_epoch": epoch });
    let claim = async |caller: &Caller| {
        let revision = caller.get(&path).await["artifact"]["revision"].take();
        caller.call(&format!("POST {path}/claim"), json!({ "expected_revision": revision })).await
    };
    publish(&dev, &path, json!({ "content": "Two" })).await.refused(409, "claim.required");
    claim(&dev).await.ok();
    claim(&ci).await.refused(409, "claim.active");
    publish(&ci, &path, edit("1")).await.refused(409, "claim.fenced");
    dev.pass(301);
    publish(&dev, &path, edit("1")).await.refused(409, "claim.fenced");
    claim(&ci).await.ok();
    assert_eq!(publish(&ci, &path, edit("2")).await.ok()["revision"]["claim_epoch"], "2");
}

#[tokio::test]
async fn an_external_reference_holds_no_credential_and_stays_in_its_repository() {
    let [dev, ..] = room(json!({})).await;
    for (uri, path) in [
        ("http://git.example/plan", "plan.md"),
        ("https://user:secret@git.example/plan", "plan.md"),
        ("https://git.example/plan?token=1", "plan.md"),
        ("https://git.example/plan", "docs/../../plan.md"),
    ] {
        let external = json!({
            "provider": "git",
            "uri": uri,
            "path": path,
            "provider_revision": "a".repeat(40),
            "verification": "asserted",
        });
        let body = json!({
            "name": "Plan",
            "kind": "external",
            "external": external,
            "sha256": Sha256::of(""),
        });
        dev.call("POST artifacts", body).await.refused(400, "input.invalid");
    }
}
