//! Stored databases: one of version 1 goes on where it stopped, and one of version 2 opens whole.

use std::{fs, path::Path};

use roomwatch::{host::DATABASE_FILE, protocol::*};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    stored::{assert_holds, host_as_it_stopped, seated},
    support::site::{Caller, text},
};

/// A copy of a fixture's database, and what its host answered just before it stopped.
fn stored(version: &str) -> (TempDir, Value) {
    let from = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/{version}/host"));
    let data = tempfile::tempdir().unwrap();
    fs::copy(from.join(DATABASE_FILE), data.path().join(DATABASE_FILE)).unwrap();
    (data, fs::read_to_string(from.join("answers.json")).unwrap().parse().unwrap())
}

async fn creators(data: &TempDir, answers: &Value) -> Vec<Caller> {
    let site = host_as_it_stopped(data.path(), answers).await;
    let seat = |room: &Value| seated(&site, text(&room["slug"]), text(&room["token"]), "");
    answers["rooms"].as_array().unwrap().iter().map(seat).collect()
}

#[tokio::test]
async fn version_2_gives_every_answer_that_it_gave() {
    let (data, answers) = stored("v2");
    for (at, creator) in creators(&data, &answers).await.iter().enumerate() {
        for (path, then) in answers["rooms"][at]["answers"].as_object().unwrap() {
            assert_holds(&creator.get(path.trim_start_matches('/')).await, then, path);
        }
        assert!(creator.verdict().await.is_verified());
    }
}

#[tokio::test]
async fn the_ballots_and_kept_answers_of_version_1_still_count() {
    let (data, answers) = stored("v1");
    let room = &answers["rooms"][0];
    let seat = &room["answers"]["?include=full"]["participants"][0]["id"];
    let body = json!({ "body": "Once" });
    let answer = json!({ "ok": true, "id": "first" });
    let saved = json!({ "request": Sha256::of(format!("POST discuss\n{body}")), "answer": answer.to_string() });
    let retry = json!({ "key": Sha256::of(format!("{} k", text(seat))), "saved": saved });
    let database = rusqlite::Connection::open(data.path().join(DATABASE_FILE)).unwrap();
    let sql = "INSERT INTO records VALUES (?1, 'retry', 1000, ?2)";
    database.execute(sql, [text(&room["slug"]), &retry.to_string()]).unwrap();
    drop(database);

    let creators = creators(&data, &answers).await;
    let creator = &creators[0];
    assert_eq!(creator.with(header::IDEMPOTENCY_KEY, "k").post("discuss", body).await, answer);
    creator.post("choose", json!({ "choice": "Birch", "decision": 2 })).await;
    creator.pass(3600);
    let outcome = creator.get("outcome").await;
    assert_eq!(outcome["decisions"][0]["resolved_winner"], "Monday");
    assert_eq!(
        outcome["resolution_payload"]["per_option_score"],
        json!({ "Alder": 0, "Birch": 2 })
    );
    let replayed = receipt::Checked { decisions: 2, replayed: 2 };
    assert_eq!(creator.verdict().await, receipt::Verdict::Open(replayed));
    assert!(creators[2].verdict().await.is_verified());
}
