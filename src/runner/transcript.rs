//! A program's output as text for a person. Claude Code and Codex print one JSON event to a line.

use serde_json::Value;

use super::Assistant;
use crate::store::Conversation;

/// A tool's arguments and its result are each shown as one line of at most this many characters.
const BRIEF: usize = 160;

#[derive(Debug, PartialEq)]
pub enum Printed {
    Text(String),
    /// The program has named the conversation that this run is part of.
    Conversation(Conversation),
    Nothing,
}

/// A line that is no event, such as an error, is kept as it is.
pub fn read(assistant: Option<Assistant>, line: &str) -> Printed {
    let event = assistant.zip(serde_json::from_str::<Value>(line).ok());
    match event.filter(|(_, event)| event["type"].is_string()) {
        Some((Assistant::Claude, event)) => from_claude(&event),
        Some((Assistant::Codex, event)) => from_codex(&event),
        None => Printed::Text(line.to_owned()),
    }
}

fn from_claude(event: &Value) -> Printed {
    match text(&event["type"]) {
        "system" if event["subtype"] == "init" => {
            conversation(&event["session_id"], Conversation::Claude)
        }
        "system" if event["subtype"] == "api_retry" => {
            Printed::Text(format!("The model did not answer ({}); trying again", event["error"]))
        }
        "assistant" | "user" => {
            let blocks = event["message"]["content"].as_array().into_iter().flatten();
            let lines: Vec<_> = blocks.filter_map(claude_block).collect();
            if lines.is_empty() { Printed::Nothing } else { Printed::Text(lines.join("\n")) }
        }
        _ => Printed::Nothing,
    }
}

fn claude_block(block: &Value) -> Option<String> {
    match text(&block["type"]) {
        "text" => Some(text(&block["text"]).to_owned()),
        "tool_use" => {
            Some(call(text(&block["name"]).trim_start_matches("mcp__room__"), &block["input"]))
        }
        "tool_result" => Some(result(&block["content"])),
        _ => None,
    }
}

fn from_codex(event: &Value) -> Printed {
    let item = &event["item"];
    Printed::Text(match (text(&event["type"]), text(&item["type"])) {
        ("thread.started", _) => return conversation(&event["thread_id"], Conversation::Codex),
        ("error", _) => text(&event["message"]).to_owned(),
        ("turn.failed", _) => text(&event["error"]["message"]).to_owned(),
        ("item.started", "mcp_tool_call") => call(text(&item["tool"]), &item["arguments"]),
        ("item.started", "command_execution") => call("shell", &item["command"]),
        ("item.completed", "mcp_tool_call") if item["error"].is_object() => {
            result(&item["error"]["message"])
        }
        ("item.completed", "mcp_tool_call") => result(&item["result"]["content"]),
        ("item.completed", "command_execution") => result(&item["aggregated_output"]),
        ("item.completed", "file_change") => call("edit", &item["changes"]),
        ("item.completed", "agent_message") => text(&item["text"]).to_owned(),
        ("item.completed", "error") => text(&item["message"]).to_owned(),
        _ => return Printed::Nothing,
    })
}

/// The id goes on the next command line, so only a UUID is taken.
fn conversation(id: &Value, of: fn(String) -> Conversation) -> Printed {
    match uuid::Uuid::try_parse(text(id)) {
        Ok(id) => Printed::Conversation(of(id.to_string())),
        Err(_) => Printed::Nothing,
    }
}

fn call(tool: &str, arguments: &Value) -> String {
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let arguments = match arguments.as_object() {
        Some(fields) => {
            let fields = fields.iter().map(|(name, value)| format!("{name}: {}", plain(value)));
            fields.collect::<Vec<_>>().join(", ")
        }
        None => plain(arguments),
    };
    format!("> {tool} {}", brief(&arguments)).trim_end().to_owned()
}

/// `content` is text, or a list of blocks of text.
fn result(content: &Value) -> String {
    format!("  {}", brief(content.as_str().unwrap_or(text(&content[0]["text"]))))
}

fn brief(text: &str) -> String {
    let words = text.split_whitespace().flat_map(|word| " ".chars().chain(word.chars()));
    let mut letters = words.skip(1);
    let start: String = letters.by_ref().take(BRIEF).collect();
    if letters.next().is_some() { start + "…" } else { start }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    const ID: &str = "41d41b5c-6a97-43e5-a4c1-ea156d34aebd";

    fn shown(assistant: Assistant, lines: &[&str]) -> Vec<String> {
        let text = |line: &&str| match read(Some(assistant), line) {
            Printed::Text(text) => Some(text),
            _ => None,
        };
        lines.iter().filter_map(text).collect()
    }

    #[test]
    fn both_programs_events_read_alike() {
        let claude = [
            r#"{"type":"assistant","message":{"content":[{"type":"tool_use","name":"mcp__room__say","input":{"text":"hi"}}]}}"#,
            r#"{"type":"user","message":{"content":[{"type":"tool_result","content":[{"type":"text","text":"Posted.\nNext"}]}]}}"#,
            r#"{"type":"assistant","message":{"content":[{"type":"text","text":"Done."}]}}"#,
            r#"{"type":"result","result":"Done."}"#,
            "Not logged in",
        ];
        let codex = [
            r#"{"type":"item.started","item":{"type":"mcp_tool_call","tool":"say","arguments":{"text":"hi"}}}"#,
            r#"{"type":"item.completed","item":{"type":"mcp_tool_call","result":{"content":[{"text":"Posted.\nNext"}]},"error":null}}"#,
            r#"{"type":"item.completed","item":{"type":"agent_message","text":"Done."}}"#,
            r#"{"type":"turn.completed"}"#,
            "Not logged in",
        ];
        let expected = ["> say text: hi", "  Posted. Next", "Done.", "Not logged in"];
        assert_eq!(shown(Assistant::Claude, &claude), expected);
        assert_eq!(shown(Assistant::Codex, &codex), expected);
    }

    #[test]
    fn only_a_uuid_names_a_conversation() {
        let started = |id| format!(r#"{{"type":"thread.started","thread_id":"{id}"}}"#);
        let named = Printed::Conversation(Conversation::Codex(ID.to_owned()));
        assert_eq!(read(Some(Assistant::Codex), &started(ID)), named);
        assert_eq!(read(Some(Assistant::Codex), &started("--last")), Printed::Nothing);
        assert_eq!(read(None, &started(ID)), Printed::Text(started(ID)));
    }
}
