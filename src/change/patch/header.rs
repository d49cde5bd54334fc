//! The lines that say which file a patch changes, and how.

use super::{Parser, names};
use crate::change::{Header, Mode, Status};
use crate::diff::{Pair, Side};

const NO_FILE: &str = "/dev/null";
const DISAGREES: &str = "a file's header disagrees with itself";

/// What a line after `diff --git` says.
#[derive(Clone, Copy)]
enum Field {
    Path(Side),
    Mode(Side, Option<Status>),
    Moved(Side, Status),
    Similarity,
    Index,
}

const FIELDS: [(&str, Field); 15] = [
    ("--- ", Field::Path(Side::Old)),
    ("+++ ", Field::Path(Side::New)),
    ("old mode ", Field::Mode(Side::Old, None)),
    ("new mode ", Field::Mode(Side::New, None)),
    ("deleted file mode ", Field::Mode(Side::Old, Some(Status::Deleted))),
    ("new file mode ", Field::Mode(Side::New, Some(Status::Added))),
    ("copy from ", Field::Moved(Side::Old, Status::Copied)),
    ("copy to ", Field::Moved(Side::New, Status::Copied)),
    ("rename old ", Field::Moved(Side::Old, Status::Renamed)),
    ("rename new ", Field::Moved(Side::New, Status::Renamed)),
    ("rename from ", Field::Moved(Side::Old, Status::Renamed)),
    ("rename to ", Field::Moved(Side::New, Status::Renamed)),
    ("similarity index ", Field::Similarity),
    ("dissimilarity index ", Field::Similarity),
    ("index ", Field::Index),
];

fn field(line: &str) -> Option<(Field, &str)> {
    FIELDS.iter().find_map(|(words, field)| Some((*field, line.strip_prefix(words)?)))
}

/// What a git header has said so far.
#[derive(Default)]
struct Said {
    paths: Pair<Option<String>>,
    modes: Pair<Option<Mode>>,
    status: Option<Status>,
}

/// A header may say a thing twice, but not two ways.
fn agree<T: PartialEq>(known: &mut Option<T>, said: T) -> Result<(), &'static str> {
    if known.as_ref().is_some_and(|known| *known != said) {
        return Err(DISAGREES);
    }
    *known = Some(said);
    Ok(())
}

impl Parser<'_> {
    pub(super) fn is_at_git_header(&self) -> bool {
        self.starts(0, "diff --git ") && self.peek(1).and_then(field).is_some()
    }

    pub(super) fn is_at_plain_header(&self) -> bool {
        self.starts(0, "--- ") && self.starts(1, "+++ ") && self.starts(2, "@@ -")
    }

    pub(super) fn git_header(&mut self) -> Result<Header, &'static str> {
        let both = &self.peek(0).unwrap_or_default()["diff --git ".len()..];
        self.pass(true);
        let mut said = Said::default();
        while let Some((field, value)) = self.peek(0).and_then(field) {
            let is_understood = self.take_field(&mut said, field, value)?;
            self.pass(is_understood);
        }
        let fits = |paths: &Pair<String>| match (&said.paths.old, &said.paths.new) {
            (Some(old), Some(new)) => paths.old == *old && paths.new == *new,
            (Some(only), None) | (None, Some(only)) => paths.old == *only && paths.new == *only,
            (None, None) => paths.old == paths.new,
        };
        let paths = names::splits(both, self.keeps_first_folder).find(fits).ok_or(DISAGREES)?;
        let old_path = (paths.old != paths.new).then(|| paths.old.into());
        let unsaid = if old_path.is_some() { Status::Renamed } else { Status::Edited };
        let status = said.status.unwrap_or(unsaid);
        if matches!(status, Status::Renamed | Status::Copied) != old_path.is_some() {
            return Err(DISAGREES);
        }
        Ok(Header { path: paths.new.into(), old_path, status, modes: said.modes })
    }

    /// Returns whether all of the line was understood.
    fn take_field(&self, said: &mut Said, field: Field, value: &str) -> Result<bool, &'static str> {
        let mode = |octal: &str| Mode::parse(octal.trim_end()).ok_or("a mode is not a number");
        match field {
            Field::Path(side) => {
                let (name, after) = names::before_time(value);
                let without = if side == Side::Old { Status::Added } else { Status::Deleted };
                if (name == NO_FILE) != (said.status == Some(without)) {
                    return Err(DISAGREES);
                }
                if name != NO_FILE {
                    let path = names::path(name, self.keeps_first_folder);
                    agree(&mut said.paths[side], path.ok_or("a path has no a/ or b/ before it")?)?;
                }
                return Ok(after.is_empty());
            }
            Field::Mode(side, status) => {
                agree(&mut said.modes[side], mode(value)?)?;
                if let Some(status) = status {
                    agree(&mut said.status, status)?;
                }
            }
            Field::Moved(side, status) => {
                agree(&mut said.status, status)?;
                agree(&mut said.paths[side], names::path(value, true).ok_or(DISAGREES)?)?;
            }
            Field::Similarity => {
                return Ok(value.strip_suffix('%').is_some_and(|it| it.parse::<u8>().is_ok()));
            }
            Field::Index => {
                let (ids, octal) = value.split_once(' ').unwrap_or((value, ""));
                if !octal.is_empty() {
                    agree(&mut said.modes.old, mode(octal)?)?;
                }
                return Ok(ids.chars().all(|c| c.is_ascii_hexdigit() || c == '.'));
            }
        }
        Ok(true)
    }

    /// The `---` and `+++` lines of `diff -u`.
    pub(super) fn plain_header(&mut self) -> Result<Header, &'static str> {
        let said = |ahead| names::before_time(&self.peek(ahead).unwrap_or_default()[4..]);
        let said = Pair { old: said(0), new: said(1) };
        let named = Pair::from_fn(|side| Some(said[side].0).filter(|name| *name != NO_FILE));
        self.keeps_first_folder |= named.new.is_some_and(|name| !name.contains('/'));
        let paths = Pair::from_fn(|side| names::path(named[side]?, self.keeps_first_folder));
        // Git takes the shorter of `plan` and `plan.new`.
        let is_shorter = |old: &&String| paths.new.as_ref().is_none_or(|new| new.starts_with(*old));
        let path = paths.old.as_ref().filter(is_shorter).or(paths.new.as_ref());
        let path = path.cloned().or_else(|| names::path(named.old?, true));
        let path = path.ok_or("a header names no file")?;
        let is_absent = |side: Side| named[side].is_none() || names::is_epoch(said[side].1);
        let status = match (is_absent(Side::Old), is_absent(Side::New)) {
            (true, _) => Status::Added,
            (_, true) => Status::Deleted,
            _ => Status::Edited,
        };
        for side in Side::BOTH {
            let is_it = named[side].is_none() || paths[side].as_ref() == Some(&path);
            self.pass(is_it && names::is_time(said[side].1));
        }
        Ok(Header { path: path.into(), status, ..Header::default() })
    }
}
