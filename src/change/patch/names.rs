//! Paths as a patch writes them: quoted, under `a/` or `b/`, and followed by a time.

use crate::change::commit::spelt_out;
use crate::diff::Pair;

/// No file system has a path of half this many bytes.
const LONGEST_PAIR: usize = 16 * 1024;
const ESCAPES: [(u8, u8); 9] = [
    (b'a', 7),
    (b'b', 8),
    (b't', b'\t'),
    (b'n', b'\n'),
    (b'v', 11),
    (b'f', 12),
    (b'r', b'\r'),
    (b'"', b'"'),
    (b'\\', b'\\'),
];

/// The path that a name stands for. `None` if nothing is left of it.
pub(super) fn path(name: &str, keeps_first_folder: bool) -> Option<String> {
    let name = if name.starts_with('"') { unquoted(name)? } else { name.to_owned() };
    let mut path = if keeps_first_folder { name } else { name.split_once('/')?.1.to_owned() };
    while path.contains("//") {
        path = path.replace("//", "/");
    }
    Some(path).filter(|path| !path.is_empty())
}

/// Each way to read the two names after `diff --git`, either of which may hold spaces.
pub(super) fn splits(both: &str, keeps_first_folder: bool) -> impl Iterator<Item = Pair<String>> {
    let spaces = both.match_indices(' ').filter(move |_| both.len() <= LONGEST_PAIR);
    spaces.filter_map(move |(at, _)| {
        let old = path(&both[..at], keeps_first_folder)?;
        let new = path(&both[at + 1..], keeps_first_folder)?;
        Some(Pair { old, new })
    })
}

/// The name on a `---` or `+++` line, and what follows it.
pub(super) fn before_time(line: &str) -> (&str, &str) {
    if let Some(parts) = line.split_once('\t') {
        return parts;
    }
    // An editor may have turned the tab into spaces.
    let is_dated = |at: &usize| {
        let date = line.get(at + 1..at + 11);
        date.is_some_and(|date| date.parse::<jiff::civil::Date>().is_ok()) && is_time(&line[*at..])
    };
    let mut spaces = line.rmatch_indices(' ').take(3).map(|(at, _)| at);
    spaces.find(is_dated).map_or((line, ""), |at| (line[..at].trim_end(), &line[at + 1..]))
}

pub(super) fn is_time(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_digit() || " -+:.".contains(c))
}

/// `diff -N` gives this time to a file that is not there.
pub(super) fn is_epoch(time: &str) -> bool {
    let read = jiff::Timestamp::strptime("%Y-%m-%d %H:%M:%S%.f %z", time);
    read.is_ok_and(|time| time == jiff::Timestamp::UNIX_EPOCH)
}

fn unquoted(name: &str) -> Option<String> {
    let mut rest = name.strip_prefix('"')?.strip_suffix('"')?.as_bytes();
    let mut bytes = Vec::new();
    while !rest.is_empty() {
        let (byte, length) = match *rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), 4)
            }
            [b'\\', letter, ..] => (ESCAPES.iter().find(|it| it.0 == letter)?.1, 2),
            [b'\\' | b'"', ..] | [] => return None,
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    Some(spelt_out(&bytes))
}

/// A name as git writes it in a header.
pub(in crate::change) fn quoted(name: &str) -> String {
    if !name.contains(|c: char| c.is_ascii_control() || c == '"' || c == '\\') {
        return name.to_owned();
    }
    let escaped = |c: char| match ESCAPES.iter().find(|it| char::from(it.1) == c) {
        Some((letter, _)) => format!("\\{}", char::from(*letter)),
        None if c.is_ascii_control() => format!("\\{:03o}", u32::from(c)),
        None => c.to_string(),
    };
    format!("\"{}\"", name.chars().map(escaped).collect::<String>())
}
