//! `[agents.NAME]`: how `roomwatch run` starts the agent of that name.

use std::path::PathBuf;

use super::{Mistake, document::Entry};

const SETTINGS: [&str; 5] = ["program", "arguments", "folder", "instructions", "runs_per_hour"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct AgentSettings {
    /// As written in the table's heading.
    pub name: String,
    pub program: Option<String>,
    pub arguments: Vec<String>,
    pub folder: Option<PathBuf>,
    pub instructions: Option<String>,
    pub runs_per_hour: Option<u32>,
}

pub(super) fn read(table: &Entry) -> Result<AgentSettings, Mistake> {
    let mut agent = AgentSettings { name: table.written.to_owned(), ..AgentSettings::default() };
    if SETTINGS.contains(&table.name.as_str()) && table.table().is_err() {
        return Err(table.expected("below an agent's own heading, such as [agents.docs]"));
    }
    for entry in table.table()? {
        match entry.name.as_str() {
            "program" => agent.program = Some(program(&entry)?),
            "arguments" | "args" => agent.arguments = arguments(&entry)?,
            "folder" => agent.folder = Some(entry.folder()?),
            "instructions" => agent.instructions = Some(entry.text("text in quotes")?.to_owned()),
            "runs_per_hour" => agent.runs_per_hour = Some(entry.number()?),
            _ => return Err(entry.unknown("setting of an agent", SETTINGS)),
        }
    }
    Ok(agent)
}

fn program(entry: &Entry) -> Result<String, Mistake> {
    let what = "\"claude\", \"codex\", or another program's name or path in quotes";
    match entry.text(what)? {
        "" => Err(entry.expected(what)),
        program => Ok(program.to_owned()),
    }
}

/// No shell splits them, so one string with several words would not do what it seems to.
fn arguments(entry: &Entry) -> Result<Vec<String>, Mistake> {
    if entry.text("").is_ok() {
        return Err(entry.expected(r#"a list with each argument apart, as in ["--model", "opus"]"#));
    }
    entry.list(|word| Ok(word.to_owned()))
}
