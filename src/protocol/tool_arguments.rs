//! What both MCP servers allow a model: arguments as models really send them, and a result's size.

use serde_json::{Map, Value};

/// Codex cuts the middle out of a longer result.
pub const TOOL_RESULT_BYTES: usize = 10_000;

/// Fits arguments to a tool's input schema, where what was meant is plain: `""` for none, a number
/// or a list as a string, one item for a list, a name in any case. The rest is left to be refused.
pub fn lenient_arguments(
    schema: &Map<String, Value>,
    arguments: Map<String, Value>,
) -> Map<String, Value> {
    let properties = schema.get("properties").and_then(Value::as_object);
    let mut fitted = Map::new();
    for (name, value) in arguments {
        let mut known = properties.into_iter().flatten();
        match known.find(|(known, _)| is_same_word(known, &name)) {
            Some((name, property)) => {
                fitted.extend(fit(property, value).map(|value| (name.clone(), value)));
            }
            None if is_blank(&value) => {}
            None => _ = fitted.insert(name, value),
        }
    }
    fitted
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty())
}

/// "Request changes" is `request_changes`.
fn is_same_word(a: &str, b: &str) -> bool {
    let letters = |text: &str| -> String {
        text.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
    };
    letters(a) == letters(b)
}

/// Whether the schema names this type, alone, in a list, or in one of its alternatives.
fn allows(schema: &Value, kind: &str) -> bool {
    let named = match &schema["type"] {
        Value::Array(kinds) => kinds.iter().any(|it| it == kind),
        other => other == kind,
    };
    let alternatives = ["anyOf", "oneOf"].into_iter().filter_map(|key| schema[key].as_array());
    named || alternatives.flatten().any(|it| allows(it, kind))
}

/// `None` where the value stands for no value.
fn fit(schema: &Value, value: Value) -> Option<Value> {
    if is_blank(&value) {
        return None;
    }
    let takes = |kind| allows(schema, kind);
    let words = schema["enum"].as_array();
    match value {
        Value::String(text) if let Some(words) = words => {
            let is_it = |word: &&Value| word.as_str().is_some_and(|it| is_same_word(it, &text));
            let word = words.iter().find(is_it).cloned();
            word.or_else(|| (!means_none(&text)).then_some(Value::String(text)))
        }
        Value::String(text) if takes("string") => Some(Value::String(text)),
        Value::String(text) if means_none(&text) => None,
        Value::String(text) => Some(from_text(schema, text)),
        Value::Array(items) if takes("array") => Some(list(schema, items)),
        Value::Object(fields) if let Some(schema) = schema.as_object() => {
            Some(Value::Object(match schema.contains_key("properties") {
                true => lenient_arguments(schema, fields),
                false => fields,
            }))
        }
        Value::Number(number) if takes("integer") => Some(whole(number)),
        Value::Number(_) if takes("number") => Some(value),
        Value::Bool(_) if takes("boolean") => Some(value),
        Value::Number(_) | Value::Bool(_) if takes("string") => Some(value.to_string().into()),
        Value::Number(_) | Value::Bool(_) if takes("array") => Some(list(schema, vec![value])),
        other => Some(other),
    }
}

fn means_none(text: &str) -> bool {
    ["null", "none"].iter().any(|word| text.trim().eq_ignore_ascii_case(word))
}

/// A string where something else is wanted.
fn from_text(schema: &Value, text: String) -> Value {
    let parsed = serde_json::from_str(&text);
    let parsed = parsed.or_else(|_| serde_json::from_str(&text.to_lowercase())).ok();
    match parsed {
        Some(Value::Array(items)) if allows(schema, "array") => list(schema, items),
        Some(Value::Number(number)) if allows(schema, "integer") => whole(number),
        Some(value @ Value::Number(_)) if allows(schema, "number") => value,
        Some(value @ Value::Bool(_)) if allows(schema, "boolean") => value,
        Some(value @ Value::Object(_)) if allows(schema, "object") => value,
        _ if allows(schema, "array") => list(schema, vec![Value::String(text)]),
        _ => Value::String(text),
    }
}

fn list(schema: &Value, items: Vec<Value>) -> Value {
    items.into_iter().filter_map(|item| fit(&schema["items"], item)).collect()
}

/// 30.0 is 30.
fn whole(number: serde_json::Number) -> Value {
    let float = number.as_f64().filter(|float| number.is_f64() && float.fract() == 0.0);
    float.map_or(Value::Number(number), |float| (float as i64).into())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn fitted(arguments: Value) -> Value {
        let schema = json!({ "properties": {
            "text": { "type": "string" },
            "seconds": { "type": "integer" },
            "review": { "type": "boolean" },
            "verdict": { "type": "string", "enum": ["approve", "request_changes"] },
            "options": { "type": "array", "items": { "type": "string" } },
        }});
        let arguments = arguments.as_object().unwrap().clone();
        lenient_arguments(schema.as_object().unwrap(), arguments).into()
    }

    #[test]
    fn what_a_model_meant_is_understood() {
        let sent = json!({ "Seconds": " 30.0", "review": "False", "verdict": "Request changes", "text": 4 });
        let meant =
            json!({ "seconds": 30, "review": false, "verdict": "request_changes", "text": "4" });
        assert_eq!(fitted(sent), meant);
        let sent =
            json!({ "text": "", "seconds": "null", "verdict": "none", "review": null, "x": "" });
        assert_eq!(fitted(sent), json!({}));
        assert_eq!(fitted(json!({ "options": "[\"Go\", 2]" })), json!({ "options": ["Go", "2"] }));
        assert_eq!(
            fitted(json!({ "options": "Go, or not" })),
            json!({ "options": ["Go, or not"] })
        );
        assert_eq!(fitted(json!({ "options": 2 })), json!({ "options": ["2"] }));
    }

    #[test]
    fn text_and_what_cannot_be_understood_stay_as_they_are() {
        let sent =
            json!({ "text": " null\r\n", "seconds": "soon", "verdict": "maybe", "other": 1 });
        assert_eq!(fitted(sent.clone()), sent);
    }
}
