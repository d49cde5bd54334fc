//! What each line of a document is, as far as its white space is concerned.
//!
//! This follows CommonMark and its tables. In doubt, a line gets a role in which white space
//! counts, so a mistake here can only show too much.

use std::ops::Range;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Blank,
    /// The first line of a paragraph or a list item.
    Opening,
    /// A further line of it.
    Wrapped,
    Heading,
    /// The line of `=` or `-` that makes a heading of the paragraph above.
    Underline,
    Row,
    Quote,
    Code,
    /// A rule, a link's definition or HTML.
    Markup,
}

/// Gives roles to the lines of a document, in order.
#[derive(Default)]
pub(super) struct Scanner<'a> {
    /// One for each piece.
    pub roles: Vec<Role>,
    /// The pieces of each fenced block, its fences included.
    pub fenced: Vec<Range<usize>>,
    verbatim: Option<Verbatim<'a>>,
    /// The column at which the text of each open list item starts.
    lists: Vec<usize>,
}

/// What ends a stretch in which every byte counts.
#[derive(Clone, Copy)]
enum Verbatim<'a> {
    /// A line of at least these marks, indented by no more than this.
    Fence(&'a str, usize),
    /// A line that holds this.
    Until(&'static str),
}

const VERBATIM: [(&str, &str); 6] = [
    ("<pre", "</pre>"),
    ("<script", "</script>"),
    ("<style", "</style>"),
    ("<textarea", "</textarea>"),
    ("<!--", "-->"),
    ("$$", "$$"),
];

impl<'a> Scanner<'a> {
    /// Takes the next line, which is cut into this many pieces.
    pub fn take(&mut self, line: &'a str, pieces: usize, format: Format) {
        let was_fenced = matches!(self.verbatim, Some(Verbatim::Fence(..)));
        let role = if format == Format::Code { Role::Code } else { self.role_of(line) };
        let first = self.roles.len();
        self.roles.push(role);
        let rest = if role == Role::Opening { Role::Wrapped } else { role };
        self.roles.resize(first + pieces, rest);
        match self.fenced.last_mut() {
            Some(block) if was_fenced => block.end = self.roles.len(),
            _ if matches!(self.verbatim, Some(Verbatim::Fence(..))) => {
                self.fenced.push(first..self.roles.len());
            }
            _ => {}
        }
    }

    fn role_of(&mut self, line: &'a str) -> Role {
        let above = self.roles.last().copied();
        let in_paragraph = matches!(above, Some(Role::Opening | Role::Wrapped));
        if in_paragraph && line.as_bytes()[0].is_ascii_alphabetic() {
            return Role::Wrapped;
        }
        let line = line.trim_start_matches('\u{FEFF}').trim_ascii_end();
        let text = line.trim_ascii_start();
        let margin = &line[..line.len() - text.len()];
        let indent = margin.len() + 3 * margin.matches('\t').count();
        if let Some(verbatim) = self.verbatim {
            self.verbatim.take_if(|_| verbatim.ends_at(text, indent));
            return Role::Code;
        }
        if text.is_empty() {
            return Role::Blank;
        }
        if above.is_none() && matches!(text, "---" | "+++") {
            self.verbatim = Some(Verbatim::Until(if text == "---" { "---" } else { "+++" }));
            return Role::Code;
        }

        let depth = self.lists.partition_point(|&column| column <= indent);
        let base = self.lists[..depth].last().copied().unwrap_or(0);
        if indent >= base + 4 {
            return if in_paragraph { Role::Wrapped } else { Role::Code };
        }
        if is_table_rule(text) {
            if let Some(header) = self.roles.last_mut().filter(|_| in_paragraph) {
                *header = Role::Row;
            }
            return Role::Row;
        }
        if in_paragraph && ["=", "-"].iter().any(|mark| text.trim_matches(is(mark)).is_empty()) {
            return Role::Underline;
        }
        // Outside a list, only a 1 starts one in the middle of a paragraph.
        let may_open = !in_paragraph
            || !self.lists.is_empty()
            || !text.starts_with(|c: char| c.is_ascii_digit())
            || text.starts_with("1.")
            || text.starts_with("1)");
        if let Some(marker) = marker_length(text).filter(|_| may_open && !is_rule(text)) {
            let content = text[marker..].trim_ascii_start();
            let column = indent + text.len() - content.len();
            self.lists.truncate(depth);
            self.lists.push(column);
            let is_code = column - indent - marker > 4;
            return self.block(content, column).unwrap_or(match is_code {
                true => Role::Code,
                false => Role::Opening,
            });
        }
        let role = match (self.block(text, base), above) {
            // A header is known by the rule under it; any other bar was only wrapped to here.
            (Some(Role::Row), _) if in_paragraph => return Role::Wrapped,
            (Some(role), _) => role,
            (None, _) if in_paragraph => return Role::Wrapped,
            (None, Some(role @ (Role::Row | Role::Quote))) => role,
            (None, _) if is_definition(text) => Role::Markup,
            (None, _) => Role::Opening,
        };
        self.lists.truncate(depth);
        role
    }

    /// The role of a line that is not part of a paragraph.
    fn block(&mut self, text: &'a str, column: usize) -> Option<Role> {
        let after_marks = |mark: char| text.trim_start_matches(mark);
        Some(match text.chars().next()? {
            mark @ ('`' | '~') => {
                let (marks, info) = text.split_at(text.len() - after_marks(mark).len());
                if marks.len() < 3 || mark == '`' && info.contains('`') {
                    return None;
                }
                self.verbatim = Some(Verbatim::Fence(marks, column + 3));
                Role::Code
            }
            '#' if after_marks('#').chars().next().is_none_or(|c| c == ' ' || c == '\t') => {
                Role::Heading
            }
            '>' => Role::Quote,
            '|' => Role::Row,
            '-' | '*' | '_' if is_rule(text) => Role::Markup,
            '<' | '$' => {
                let lower = text.to_ascii_lowercase();
                let opened =
                    |&(start, end): &(&str, &'static str)| Some((lower.strip_prefix(start)?, end));
                let (rest, end) = VERBATIM.iter().find_map(opened)?;
                self.verbatim = (!rest.contains(end)).then_some(Verbatim::Until(end));
                Role::Markup
            }
            _ => return None,
        })
    }
}

impl Verbatim<'_> {
    fn ends_at(self, text: &str, indent: usize) -> bool {
        match self {
            Verbatim::Fence(marks, deepest) => {
                indent <= deepest
                    && text.starts_with(marks)
                    && text.trim_matches(is(marks)).is_empty()
            }
            Verbatim::Until(end) => text.to_ascii_lowercase().contains(end),
        }
    }
}

fn is(marks: &str) -> impl Fn(char) -> bool {
    move |c| marks.contains(c)
}

/// The length of the bullet or number that a list item starts with.
pub(super) fn marker_length(text: &str) -> Option<usize> {
    let digits = text.bytes().take(10).take_while(u8::is_ascii_digit).count();
    let marks: &[u8] = if digits == 0 { b"-+*" } else { b".)" };
    let [mark, rest @ ..] = &text.as_bytes()[digits..] else { return None };
    (marks.contains(mark) && rest.first().is_none_or(u8::is_ascii_whitespace)).then_some(digits + 1)
}

fn is_rule(text: &str) -> bool {
    let is_of = |marks| text.trim_matches(is(marks)).is_empty();
    ["- ", "* ", "_ "].into_iter().any(is_of)
        && text.bytes().filter(|&byte| byte != b' ').count() > 2
}

/// The row of dashes under a table's header.
pub(super) fn is_table_rule(text: &str) -> bool {
    text.trim_ascii().trim_matches(is("|-: ")).is_empty()
        && text.contains('|')
        && text.contains('-')
}

fn is_definition(text: &str) -> bool {
    let label = text.strip_prefix('[').and_then(|text| text.split_once(']'));
    label.is_some_and(|(label, rest)| !label.starts_with('^') && rest.starts_with(':'))
}
