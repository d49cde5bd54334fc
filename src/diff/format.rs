//! How a document is laid out for comparing. What is folded depends on its text alone.

/// How a document is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// By paragraphs, as Markdown.
    #[default]
    Prose,
    /// By lines, unless the text shows that it is a written document after all.
    Code,
    /// By lines, with nothing folded.
    Exact,
}

impl Format {
    /// Whatever its name, a script, JSON or XML is code.
    pub(super) fn is_declared_code(text: &str) -> bool {
        let start = text.trim_start_matches('\u{FEFF}');
        let is_json = start
            .strip_prefix(['{', '['])
            .is_some_and(|rest| rest.trim_start().starts_with(['"', '{']));
        is_json || start.starts_with("#!") || start.starts_with("<?xml")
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
