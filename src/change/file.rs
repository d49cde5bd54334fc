//! One file of a change, and what is to be said of it besides its lines.

use std::fmt;
use std::sync::Arc;

use super::text::{self, Text};
use crate::diff::Pair;
use crate::protocol::Sha256;

#[derive(Clone, Debug)]
pub struct File {
    /// `None` for a document, and for a message.
    pub path: Option<Arc<str>>,
    /// Where a file was renamed or copied from.
    pub old_path: Option<Arc<str>>,
    pub status: Status,
    pub modes: Pair<Option<Mode>>,
    /// `None` where the text is read alone, and not as a change of another.
    pub old: Option<Text>,
    pub new: Text,
    /// Why there is no text.
    pub withheld: Option<Withheld>,
    /// What changes besides the lines, in words. It counts as a change.
    pub facts: Vec<String>,
    pub lines: Lines,
    /// The same only for the same change to the same file.
    pub identity: Sha256,
}

/// What a patch's header or a commit's listing says of a file.
#[derive(Clone, Debug, Default)]
pub struct Header {
    pub path: Arc<str>,
    pub old_path: Option<Arc<str>>,
    pub status: Status,
    pub modes: Pair<Option<Mode>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    #[default]
    Edited,
    Added,
    Deleted,
    Renamed,
    Copied,
}

/// As git gives it, such as `100644`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode(u32);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Withheld {
    /// It has yet to be read from the clone.
    Pending,
    Binary,
    /// With the reason.
    Unreadable(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lines {
    pub added: usize,
    pub removed: usize,
}

impl Mode {
    const PLAIN: Mode = Mode(0o100644);

    pub fn of(bits: i32) -> Mode {
        Mode(bits.cast_unsigned())
    }

    pub fn parse(octal: &str) -> Option<Mode> {
        u32::from_str_radix(octal, 8).ok().map(Mode)
    }

    pub fn is_submodule(self) -> bool {
        self.0 & 0o170000 == 0o160000
    }

    fn is_link(self) -> bool {
        self.0 & 0o170000 == 0o120000
    }

    fn noun(self) -> &'static str {
        match self {
            _ if self.is_submodule() => "submodule",
            _ if self.is_link() => "symbolic link",
            Mode(bits) if bits & 0o100 != 0 => "executable file",
            _ => "file",
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:06o}", self.0)
    }
}

impl Header {
    /// What was seen of a file is stored under this, so it rests on no word of the screen.
    fn identity(&self, contents: &str) -> Sha256 {
        let status = match self.status {
            Status::Edited => "M",
            Status::Added => "A",
            Status::Deleted => "D",
            Status::Renamed => "R",
            Status::Copied => "C",
        };
        let old_path = self.old_path.as_deref().unwrap_or_default();
        let modes =
            [self.modes.old, self.modes.new].map(|it| it.unwrap_or(Mode::PLAIN).0.to_be_bytes());
        let names = [status, &self.path, old_path, contents].join("\0");
        Sha256::of([modes.as_flattened(), names.as_bytes()].concat())
    }

    fn facts(&self) -> Vec<String> {
        let noun = |mode: Option<Mode>| mode.unwrap_or(Mode::PLAIN).noun();
        let from = self.old_path.as_deref().unwrap_or_default();
        let mut facts = match self.status {
            Status::Added => return vec![format!("new {}", noun(self.modes.new))],
            Status::Deleted => return vec![format!("deleted {}", noun(self.modes.old))],
            Status::Renamed => vec![format!("renamed from {from}")],
            Status::Copied => vec![format!("copied from {from}")],
            Status::Edited => Vec::new(),
        };
        match (self.modes.old, self.modes.new) {
            (Some(old), Some(new)) if old != new => {
                facts.push(format!("mode {old} → {new} ({} → {})", old.noun(), new.noun()));
            }
            (None, Some(new)) => facts.push(format!("mode {new} ({})", new.noun())),
            (Some(mode), _) if mode.is_link() || mode.is_submodule() => {
                facts.push(mode.noun().to_owned());
            }
            _ => {}
        }
        facts
    }
}

impl File {
    /// A document, or a message.
    pub(super) fn of_text(new: Text) -> File {
        File::of_hashed_text(Sha256::of(new.content.as_bytes()), new)
    }

    pub(super) fn of_hashed_text(identity: Sha256, new: Text) -> File {
        File {
            path: None,
            old_path: None,
            status: Status::Edited,
            modes: Pair::default(),
            identity,
            old: None,
            new,
            withheld: None,
            facts: Vec::new(),
            lines: Lines::default(),
        }
    }

    /// `contents` is anything that tells this change of the file's bytes from every other.
    pub(super) fn new(header: Header, texts: Result<Pair<Text>, Withheld>, contents: &str) -> File {
        let mut facts = header.facts();
        let identity = header.identity(contents);
        let withheld = texts.as_ref().err().cloned();
        match &withheld {
            Some(Withheld::Binary) => facts.push("binary, so it cannot be shown".to_owned()),
            Some(Withheld::Unreadable(why)) => facts.push(format!("not shown: {why}")),
            Some(Withheld::Pending) | None => {}
        }
        let Pair { old, new } = texts.unwrap_or_default();
        let Header { path, old_path, status, modes } = header;
        File {
            path: Some(path),
            old_path,
            status,
            modes,
            old: Some(old),
            new,
            withheld,
            facts,
            lines: Lines::default(),
            identity,
        }
    }

    /// With its lines counted by comparing its two sides.
    pub(super) fn counted(mut self) -> File {
        let old = self.old.as_ref().filter(|_| self.withheld.is_none());
        let edits = old.map(|old| text::edits(Pair { old, new: &self.new }));
        self.lines = Lines::default();
        for edit in edits.unwrap_or_default() {
            self.lines.added += edit.new.len();
            self.lines.removed += edit.old.len();
        }
        self
    }

    /// Whether it has content that no view can show.
    pub fn cannot_be_shown(&self) -> bool {
        matches!(self.withheld, Some(Withheld::Binary | Withheld::Unreadable(_)))
    }
}

/// Such as `+3 -1`, without a count of zero.
impl fmt::Display for Lines {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.added, self.removed) {
            (0, 0) => Ok(()),
            (added, 0) => write!(f, "+{added}"),
            (0, removed) => write!(f, "-{removed}"),
            (added, removed) => write!(f, "+{added} -{removed}"),
        }
    }
}
