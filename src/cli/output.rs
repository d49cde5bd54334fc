//! The ways in which room text leaves a headless command.

use std::{
    fmt::Write as _,
    io::{self, IsTerminal, Write},
};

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

/// Prints JSON text with escapes for what JSON lets through raw, such as C1 and bidi controls.
pub fn print_json(json: &str) -> io::Result<bool> {
    let mut escaped = String::with_capacity(json.len() + 1);
    let mut done = 0;
    for (at, c) in text::hidden(json).filter(|(_, c)| *c != '\n') {
        escaped.push_str(&json[done..at]);
        for unit in c.encode_utf16(&mut [0; 2]) {
            _ = write!(escaped, "\\u{unit:04x}");
        }
        done = at + c.len_utf8();
    }
    print(&(escaped + &json[done..] + "\n"))
}

/// A line on stderr.
pub fn note(note: impl AsRef<str>) {
    _ = writeln!(io::stderr(), "roomwatch: {}", text::visible(note.as_ref()));
}
