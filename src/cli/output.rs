//! The ways in which room text leaves a headless command.

use std::{
    fmt::Write as _,
    io::{self, IsTerminal, Write},
};

use serde::Serialize;
use serde_json::Value;

use crate::text;

/// Lines of text, each made visible as it is added.
#[derive(Default)]
pub struct Page(String);

impl Page {
    pub fn line(&mut self, indent: usize, line: impl AsRef<str>) {
        _ = writeln!(self.0, "{:indent$}{}", "", text::visible(line.as_ref()).trim_end());
    }

    pub fn heading(&mut self, heading: impl AsRef<str>) {
        self.0.push('\n');
        self.line(0, heading);
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Returns whether anyone is still reading: a closed pipe is no error.
pub fn print(text: &str) -> io::Result<bool> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        result => result.map(|()| true),
    }
}

/// Exact bytes to a pipe or a file. Only a terminal has controls made visible.
pub fn print_exact(text: &str) -> io::Result<bool> {
    if io::stdout().is_terminal() { print(&text::visible_block(text)) } else { print(text) }
}

pub fn print_json(json: &str) -> io::Result<bool> {
    print(&(escaped(json) + "\n"))
}

/// One JSON document, whose list is printed as its items come.
#[derive(Clone)]
pub struct JsonList {
    /// The list's key, if the document is an object.
    key: Option<&'static str>,
    has_items: bool,
}

/// Some items of a [`JsonList`], each after a comma.
pub struct JsonItems(String);

impl JsonList {
    pub fn alone() -> Self {
        Self { key: None, has_items: false }
    }

    pub fn under(key: &'static str) -> Self {
        Self { key: Some(key), has_items: false }
    }

    pub fn add(&mut self, items: impl IntoIterator<Item = Value>) -> io::Result<bool> {
        let items = self.written(items)?;
        self.add_written(&items)
    }

    /// This is most of the work, and another thread can do it.
    pub fn written(&self, items: impl IntoIterator<Item: Serialize>) -> io::Result<JsonItems> {
        let depth = if self.key.is_some() { 2 } else { 1 };
        let mut json = String::new();
        for item in items {
            json += ",";
            json += &on_new_line(&serde_json::to_string_pretty(&item)?, depth);
        }
        Ok(JsonItems(escaped(&json)))
    }

    pub fn add_written(&mut self, JsonItems(json): &JsonItems) -> io::Result<bool> {
        match json.strip_prefix(',').filter(|_| !self.has_items) {
            Some(first) => {
                self.has_items = true;
                print(&(self.opening() + first))
            }
            None => print(json),
        }
    }

    /// `others` are the rest of the object that it is in.
    pub fn end(self, others: &[(&str, Value)]) -> io::Result<bool> {
        let mut json = match self.has_items {
            true => on_new_line("]", usize::from(self.key.is_some())),
            false => self.opening() + "]",
        };
        if self.key.is_some() {
            for (key, value) in others {
                json += ",";
                json += &on_new_line(&format!("\"{key}\": {value:#}"), 1);
            }
            json += "\n}";
        }
        print_json(&json)
    }

    fn opening(&self) -> String {
        self.key.map_or("[".to_owned(), |key| format!("{{\n  \"{key}\": ["))
    }
}

fn on_new_line(json: &str, depth: usize) -> String {
    format!("\n{json}").replace('\n', &format!("\n{}", "  ".repeat(depth)))
}

/// With escapes for what JSON lets through raw, such as C1 and bidi controls.
fn escaped(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len() + 1);
    let mut done = 0;
    for (at, c) in text::hidden(json).filter(|(_, c)| *c != '\n') {
        escaped.push_str(&json[done..at]);
        for unit in c.encode_utf16(&mut [0; 2]) {
            _ = write!(escaped, "\\u{unit:04x}");
        }
        done = at + c.len_utf8();
    }
    escaped + &json[done..]
}

/// A line on stderr.
pub fn note(note: impl AsRef<str>) {
    _ = writeln!(io::stderr(), "roomwatch: {}", text::visible(note.as_ref()));
}
