//! Real transcripts of agents, with labels by models. They are not part of the project.

use std::{fs::File, io::Read, path::Path};

use serde_json::Value;

/// The rows for one task, from `agent-talk.jsonl.gz` in the folder that `GRP_SAMPLES` names.
pub fn samples(task: &str) -> Vec<Value> {
    let folder = std::env::var("GRP_SAMPLES").expect("GRP_SAMPLES names no folder");
    let file = File::open(Path::new(&folder).join("agent-talk.jsonl.gz")).unwrap();
    let mut text = String::new();
    flate2::read::MultiGzDecoder::new(file).read_to_string(&mut text).unwrap();
    let rows = text.lines().map(|line| line.parse::<Value>().unwrap());
    rows.filter(|row| row["task"] == task).collect()
}
