//! Whether a document is laid out as Markdown or as code.

/// How a document is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// Markdown or plain text, whose paragraphs may be wrapped at will.
    #[default]
    Prose,
    /// Every byte counts.
    Code,
}

impl Format {
    /// Whatever its name, a script, JSON or XML is code.
    pub(super) fn given(self, text: &str) -> Format {
        let start = text.trim_start_matches('\u{FEFF}');
        let is_json = start
            .strip_prefix(['{', '['])
            .is_some_and(|rest| rest.trim_start().starts_with(['"', '{']));
        if is_json || start.starts_with("#!") || start.starts_with("<?xml") {
            Format::Code
        } else {
            self
        }
    }

    /// By an artifact's name or a file's path.
    pub fn of(name: &str) -> Format {
        const PROSE: [&str; 7] = ["md", "markdown", "mdx", "txt", "text", "rst", "adoc"];
        const CODE: [&str; 4] = ["makefile", "dockerfile", "justfile", "cmakelists.txt"];
        let file = name.rsplit(['/', ' ']).next().unwrap_or(name).to_ascii_lowercase();
        let is_code = |(_, extension): (&str, &str)| {
            extension.starts_with(|c: char| c.is_ascii_alphabetic())
                && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
                && !PROSE.contains(&extension)
        };
        match CODE.contains(&file.as_str()) || file.rsplit_once('.').is_some_and(is_code) {
            true => Format::Code,
            false => Format::Prose,
        }
    }
}
