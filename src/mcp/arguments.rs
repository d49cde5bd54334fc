//! A call's arguments, read as the model meant them, or refused with what would work.

use serde_json::{Map, Value};

use super::{page::quoted, refusal::Refusal, tools::ToolName};
use crate::{protocol::lenient_arguments, text};

pub(super) struct Arguments {
    tool: ToolName,
    values: Map<String, Value>,
}

impl Arguments {
    /// An argument that the tool lacks is refused, since ignoring it would do something else.
    pub fn of(tool: ToolName, sent: Map<String, Value>) -> Result<Self, Refusal> {
        let schema = tool.schema();
        let arguments = Self { tool, values: lenient_arguments(&schema, sent) };
        let known = schema["properties"].as_object().cloned().unwrap_or_default();
        for (name, value) in &arguments.values {
            let Some(property) = known.get(name) else {
                let names: Vec<_> = known.keys().map(|name| format!("`{name}`")).collect();
                let why =
                    format!("it has no argument {}: it takes {}", quoted(name), text::list(&names));
                return Err(arguments.invalid(why));
            };
            if let Some(words) = property["enum"].as_array().filter(|it| !it.contains(value)) {
                let words: Vec<_> = words.iter().filter_map(Value::as_str).collect();
                return Err(arguments.invalid(format!("`{name}` is one of {}", words.join(", "))));
            }
        }
        Ok(arguments)
    }

    fn invalid(&self, why: String) -> Refusal {
        let tool = self.tool.as_str();
        Refusal::invalid(why).next(format!("call `{tool}` again with that put right"))
    }

    pub fn text(&self, name: &str) -> Result<Option<String>, Refusal> {
        match self.values.get(name) {
            None => Ok(None),
            Some(Value::String(text)) => Ok(Some(text.clone())),
            Some(_) => Err(self.invalid(format!("`{name}` should be one text"))),
        }
    }

    pub fn required(&self, name: &str) -> Result<String, Refusal> {
        self.text(name)?.ok_or_else(|| self.invalid(format!("`{name}` is missing")))
    }

    /// "v2", "#2" and "decision 2" are 2, and "latest" is none.
    pub fn number(&self, name: &str) -> Result<Option<u64>, Refusal> {
        let number = match self.values.get(name) {
            None => return Ok(None),
            Some(Value::String(word)) if is_one_of(word, &["latest", "newest", "current"]) => {
                return Ok(None);
            }
            Some(Value::String(word)) => {
                let digits =
                    word.trim_start_matches(|it: char| it.is_alphabetic() || "# ".contains(it));
                digits.trim_end_matches(['s', ' ']).parse().ok()
            }
            Some(other) => other.as_u64(),
        };
        number.map(Some).ok_or_else(|| self.invalid(format!("`{name}` should be a whole number")))
    }

    pub fn flag(&self, name: &str) -> Result<Option<bool>, Refusal> {
        match self.values.get(name) {
            None => Ok(None),
            Some(Value::Bool(flag)) => Ok(Some(*flag)),
            Some(Value::String(word)) if is_one_of(word, &["yes", "1"]) => Ok(Some(true)),
            Some(Value::String(word)) if is_one_of(word, &["no", "0"]) => Ok(Some(false)),
            Some(_) => Err(self.invalid(format!("`{name}` should be true or false"))),
        }
    }

    /// At least one text.
    pub fn list(&self, name: &str) -> Result<Vec<String>, Refusal> {
        let items = self.values.get(name).and_then(Value::as_array).filter(|it| !it.is_empty());
        let text = |item: &Value| item.as_str().map(str::to_owned);
        let texts = items.and_then(|items| items.iter().map(text).collect());
        texts.ok_or_else(|| self.invalid(format!("`{name}` should be a list of one text or more")))
    }
}

pub(super) fn is_one_of(word: &str, words: &[&str]) -> bool {
    words.iter().any(|it| it.eq_ignore_ascii_case(word.trim()))
}

/// The items of a list that was sent as one text, on lines or with marks between them.
pub(super) fn split_list(text: &str) -> Vec<String> {
    let text = text.trim();
    let text = text.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or(text);
    let mark = ['\n', ';', '|'].into_iter().find(|mark| text.contains(*mark)).unwrap_or(',');
    let items = text.split(mark).map(|item| item.trim().trim_matches(['\'', '"']));
    items.filter(|item| !item.is_empty()).map(str::to_owned).collect()
}
