//! The rules by which each line gets its role.

use super::scan::{Fenced, Role};

/// Gives roles to the lines of a document, in order.
#[derive(Default)]
pub(super) struct Scanner<'a> {
    pub roles: Vec<Role>,
    /// For each line, whether a list is open at it.
    pub in_list: Vec<bool>,
    pub fenced: Vec<Fenced<'a>>,
    /// The line that is being read, and the one above it.
    line: &'a str,
    above: &'a str,
    has_front_matter: bool,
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
    pub fn of(text: &str) -> Self {
        // A rule on the first line opens front matter only if a key follows at once.
        let second = text.lines().nth(1).unwrap_or_default();
        Scanner { has_front_matter: second.contains([':', '=']), ..Scanner::default() }
    }

    pub fn take(&mut self, line: &'a str) {
        let was_fenced = matches!(self.verbatim, Some(Verbatim::Fence(..)));
        self.above = std::mem::replace(&mut self.line, line);
        let role = self.role_of(line);
        self.roles.push(role);
        self.in_list.push(!self.lists.is_empty());
        if was_fenced && let Some(block) = self.fenced.last_mut() {
            block.lines.end = self.roles.len();
            block.is_closed = self.verbatim.is_none();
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
        if above.is_none() && matches!(text, "---" | "+++") && self.has_front_matter {
            self.verbatim = Some(Verbatim::Until(if text == "---" { "---" } else { "+++" }));
            return Role::Code;
        }

        let depth = self.lists.partition_point(|&column| column <= indent);
        let base = self.lists[..depth].last().copied().unwrap_or(0);
        // People indent a fence under an item by eye, and mean it all the same.
        if indent >= base + 4 && text.starts_with("```") && self.block(text, indent).is_some() {
            return Role::Code;
        }
        if indent >= base + 4 {
            return if in_paragraph { Role::Wrapped } else { Role::Code };
        }
        if is_table_rule(text) {
            if let Some(header) = self.roles.last_mut().filter(|_| in_paragraph) {
                *header = Role::Row;
            }
            return Role::Row;
        }
        if in_paragraph && self.underlines(text) {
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

    /// Tildes also open code, so they underline only as reStructuredText has them: a whole title.
    fn underlines(&self, text: &str) -> bool {
        let is_all = |mark: u8| text.bytes().all(|byte| byte == mark);
        let spans_title = || {
            self.roles.last() == Some(&Role::Opening)
                && text.len() > 3
                && text.len() == self.above.trim().chars().count()
        };
        is_all(b'=') || is_all(b'-') || is_all(b'~') && spans_title()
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
                let line = self.line.trim_ascii_end();
                self.fenced.push(Fenced {
                    lines: self.roles.len()..self.roles.len() + 1,
                    margin: &line[..line.len() - text.len()],
                    marks,
                    info: info.trim(),
                    is_closed: false,
                });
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
pub fn marker_length(text: &str) -> Option<usize> {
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
pub fn is_table_rule(text: &str) -> bool {
    text.trim_ascii().trim_matches(is("|-: ")).is_empty()
        && text.contains('|')
        && text.contains('-')
}

fn is_definition(text: &str) -> bool {
    let label = text.strip_prefix('[').and_then(|text| text.split_once(']'));
    label.is_some_and(|(label, rest)| !label.starts_with('^') && rest.starts_with(':'))
}
