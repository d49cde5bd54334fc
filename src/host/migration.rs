//! From version 1 of the database to version 2.

use jiff::Timestamp;
use rusqlite::{Transaction, params};
use serde_json::{Value, json};

/// `body` comes last, so that reading a row's other columns does not read it.
const SCHEMA: &str = "
    ALTER TABLE records ADD COLUMN body TEXT;
    CREATE TABLE address (port INTEGER NOT NULL);
    UPDATE records AS head SET json = json_set(json, '$.row_counts', json((
        SELECT json_group_object(kind, total) FROM (
            SELECT kind, count(*) AS total FROM records WHERE room = head.room GROUP BY kind
        )
    ))) WHERE kind = 'head' AND json_valid(json);";

/// A row that cannot be understood is left as it is, and sets its room aside when that is read.
pub fn to_version_2(database: &Transaction) -> rusqlite::Result<()> {
    database.execute_batch(SCHEMA)?;
    let sql = "SELECT rowid, kind FROM records WHERE kind IN ('decision', 'version', 'retry')";
    let mut changed = database.prepare(sql)?;
    let changed = changed.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?;
    for (id, kind) in changed.collect::<rusqlite::Result<Vec<(i64, String)>>>()? {
        let sql = "SELECT json FROM records WHERE rowid = ?1";
        let text: Option<String> = database.query_row(sql, [id], |row| Ok(row.get(0).ok()))?;
        let Some(mut row) = text.and_then(|text| text.parse::<Value>().ok()) else { continue };
        let body = match kind.as_str() {
            "decision" => decision(&mut row).map(|()| None),
            "version" => version(&mut row),
            _ => retry(&mut row),
        };
        if let Some(body) = body {
            let sql = "UPDATE records SET json = ?2, body = ?3 WHERE rowid = ?1";
            database.execute(sql, params![id, row.to_string(), body])?;
        }
    }
    Ok(())
}

/// A ballot was always one option, and a count was the number of ballots for each.
fn decision(row: &mut Value) -> Option<()> {
    for response in row.get_mut("responses")?.as_array_mut()? {
        let option = response.as_object_mut()?.remove("option")?.as_u64();
        response["marks"] = json!(option.map(|option| json!({ "one": option })));
    }
    if let Some(seal) = row.get_mut("seal")?.as_object_mut() {
        let turnout = seal.get_mut("turnout")?.as_object_mut()?;
        let counts = turnout.remove("counts")?;
        let cast: Option<u64> = counts.as_array()?.iter().map(Value::as_u64).sum();
        turnout.insert("cast".into(), cast?.into());
        seal.insert("scores".into(), counts);
    }
    Some(())
}

/// The text was in the row.
fn version(row: &mut Value) -> Option<Option<String>> {
    let row = row.as_object_mut()?;
    let content = row.get_mut("version")?.get_mut("content")?.take();
    let blocks = row.remove("blocks")?;
    let change = row.remove("change")?;
    Some(Some(json!({ "content": content, "blocks": blocks, "change": change }).to_string()))
}

/// The answer was in the row, and had no age.
fn retry(row: &mut Value) -> Option<Option<String>> {
    let saved = row.as_object_mut()?.remove("saved")?;
    (row["request"], row["at"]) = (saved["request"].clone(), json!(Timestamp::now()));
    Some(saved["answer"].as_str().map(String::from))
}
