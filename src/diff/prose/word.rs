//! What one word, taken alone, speaks for.

/// Brackets, quotes and emphasis, which may stand round a word of a sentence.
const OPENERS: &str = "([!@\"'*_~“‘«„¿¡";
const CLOSERS: &str = ")]\"'*_~”’»）」』";
const PAUSES: &str = ".,;:!?…";
const SENTENCE_ENDS: &str = ".!?:…。！？：؟।";
/// Small words of English, and a few of its neighbours, that are no keyword of SQL or a shell.
const GRAMMAR: [&str; 48] = [
    "a", "an", "the", "of", "to", "that", "this", "these", "it", "its", "is", "are", "was", "be",
    "has", "have", "can", "will", "may", "must", "should", "we", "you", "your", "our", "they",
    "which", "but", "for", "with", "and", "or", "der", "die", "das", "und", "ist", "le", "la",
    "les", "de", "et", "el", "los", "que", "il", "een", "het",
];
/// Programs and statements whose names begin no sentence.
const COMMANDS: [&str; 48] = [
    "apt",
    "apt-get",
    "aws",
    "bash",
    "cargo",
    "cat",
    "cd",
    "chmod",
    "chown",
    "cp",
    "curl",
    "docker",
    "echo",
    "eval",
    "exec",
    "git",
    "grep",
    "helm",
    "kubectl",
    "ln",
    "logger",
    "ls",
    "mkdir",
    "mv",
    "npm",
    "pip",
    "printf",
    "psql",
    "rm",
    "rsync",
    "scp",
    "sed",
    "sh",
    "ssh",
    "sudo",
    "systemctl",
    "tar",
    "terraform",
    "wget",
    "ALTER",
    "BEGIN",
    "CREATE",
    "DELETE",
    "DROP",
    "GRANT",
    "INSERT",
    "SELECT",
    "UPDATE",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A word or a number.
    Plain,
    /// What prose and code both hold: a link, a file's name, a dash, or code that is marked as such.
    Neutral,
    /// Values with a comma or the like between them, and no space.
    Fields,
    /// What starts a comment, which runs to the end of its line.
    Comment,
    Code,
}

/// How many words there are of each sort.
#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub all: usize,
    pub plain: usize,
    /// These include the fields and the comments.
    pub code: usize,
    pub fields: usize,
    pub comments: usize,
}

impl Counts {
    pub fn add(&mut self, kind: Kind, count: usize) {
        self.all += count;
        self.code += if kind.is_code() { count } else { 0 };
        match kind {
            Kind::Plain => self.plain += count,
            Kind::Fields => self.fields += count,
            Kind::Comment => self.comments += count,
            Kind::Neutral | Kind::Code => {}
        }
    }

    pub fn with(self, other: Counts) -> Counts {
        Counts {
            all: self.all + other.all,
            plain: self.plain + other.plain,
            code: self.code + other.code,
            fields: self.fields + other.fields,
            comments: self.comments + other.comments,
        }
    }
}

impl Kind {
    pub fn is_code(self) -> bool {
        !matches!(self, Kind::Plain | Kind::Neutral)
    }
}

/// How many words of only letters and digits a text starts with, each with one space after it and
/// another word after that; and their length.
pub(super) fn plain_run(text: &str) -> (usize, usize) {
    let mut count = 0;
    let mut length = 0;
    for (at, &[byte, next]) in text.as_bytes().array_windows().enumerate() {
        let ends_word = byte == b' ' && next > b' ';
        if !ends_word && !byte.is_ascii_alphanumeric() {
            break;
        }
        count += usize::from(ends_word);
        length = if ends_word { at + 1 } else { length };
    }
    (count, length)
}

pub(super) fn kind(word: &str) -> Kind {
    if word.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return Kind::Plain;
    }
    if word.contains('`') || ["://", "](", "]["].iter().any(|mark| word.contains(mark)) {
        return Kind::Neutral;
    }
    let is_hash = word.strip_prefix('#').is_some_and(|rest| !rest.starts_with(char::is_numeric));
    if is_hash || matches!(word, "--" | "%" | ";") || word.starts_with("//") {
        return Kind::Comment;
    }
    let core = bare(word);
    let is_amount = || {
        core.starts_with(|c: char| c.is_ascii_digit() || "$#+-".contains(c))
            && core[1..].starts_with(|c: char| c.is_ascii_digit() || c == ',')
            && core
                .split(',')
                .skip(1)
                .all(|group| group.bytes().take_while(u8::is_ascii_digit).count() == 3)
            && !core.contains(['=', ';', '|'])
    };
    let is_of_word = |c: char| !c.is_ascii() || c.is_ascii_alphanumeric() || "-'".contains(c);
    let is_of_name = |c: char| is_of_word(c) || "./:&+%@*\"[])".contains(c);
    if core.is_empty() || matches!(core, "-" | "&" | "+" | "/" | "---") || is_amount() {
        Kind::Neutral
    } else if core.contains([',', ';', '|']) && core.len() > 2 {
        Kind::Fields
    } else if core.starts_with(|c: char| c.is_ascii_punctuation()) {
        Kind::Code
    } else if core.chars().all(is_of_word) {
        Kind::Plain
    } else if core.chars().all(is_of_name) || !core.is_ascii() {
        Kind::Neutral
    } else {
        Kind::Code
    }
}

/// Without the punctuation round it.
fn bare(word: &str) -> &str {
    let word = word.trim_start_matches(|c| OPENERS.contains(c));
    word.trim_end_matches(|c| CLOSERS.contains(c) || PAUSES.contains(c))
}

pub(super) fn is_grammar(word: &str) -> bool {
    word.len() <= 6 && GRAMMAR.contains(&word)
}

pub(super) fn is_command(word: &str) -> bool {
    COMMANDS.contains(&word)
}

/// Such as `name:`.
pub(super) fn is_key(word: &str) -> bool {
    let is_of_name = |byte: u8| byte.is_ascii_alphanumeric() || b"_-./".contains(&byte);
    word.strip_suffix(':').is_some_and(|name| !name.is_empty() && name.bytes().all(is_of_name))
}

pub(super) fn may_start_sentence(word: &str) -> bool {
    !word.starts_with(char::is_lowercase) && !kind(word).is_code()
}

pub(super) fn ends_sentence(word: &str) -> bool {
    if word.ends_with(|c: char| c.is_ascii_alphanumeric()) {
        return false;
    }
    let word = word.trim_end_matches(|c| CLOSERS.contains(c));
    // A dot alone is a folder.
    word.ends_with(|c| SENTENCE_ENDS.contains(c)) && !matches!(word, "." | ".." | ":")
}

pub(super) fn ends_clause(word: &str) -> bool {
    word.ends_with([',', ';', '，', '、', '；', '—'])
}
