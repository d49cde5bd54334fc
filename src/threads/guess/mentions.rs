//! The files and the lines that free words name.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::{Scan, Within};
use crate::threads::stop::Stop;

/// A document has no path to tell `plan.md:80` from `example.com:80` by.
const FILE_ENDINGS: &str = "md markdown mdx txt rst adoc tex html css csv json toml yaml yml xml ini \
    sql sh py rb rs go js jsx ts tsx java kt swift c h cpp cs php tf patch diff";

const RANGE: &str = r"([0-9]{1,7})(?: *(?:-|–|—|to|through) *L?([0-9]{1,7}))?";

/// Such as "line 3", "lines 3-5" and "L3".
static BY_WORD: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(&format!(r"(?:(?i-u:\blines? *#?|\bll?\. *)|(?-u:\b)L){RANGE}")).ok()
});
/// What follows "lines 3" in "lines 3, 7 and 9".
static FURTHER: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(&format!(r"^(?:, *|,? +(?:and|&) +){RANGE}")).ok());
/// What follows a path in `a.rs:3` and `a.rs#L3-L5`.
static AFTER_PATH: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(&format!(r"^(?::L?|#L){RANGE}")).ok());

#[derive(Default)]
pub(super) struct Mentions {
    /// Places in the list of stops.
    pub files: Vec<usize>,
    /// One of those, with a first and a last line.
    pub lines: Vec<(usize, usize, usize)>,
}

pub(super) fn of(stops: &[Stop], point: &str) -> Mentions {
    let scan = Scan::of(point);
    let mut mentions = Mentions::default();
    let mut named_at = Vec::new();
    let is_document = matches!(stops, [only] if only.path().is_none());
    for (start, name) in names(stops, point).filter(|(at, _)| scan.within(*at) != Within::Address) {
        let lines = lines_in(&AFTER_PATH, &point[start + name.len()..]);
        let file = match is_document {
            true => (lines.is_some() && is_file_name(name)).then_some(0),
            false if lines.is_some() || name.contains(['.', '/']) => file_called(stops, name),
            false => None,
        };
        let Some(file) = file else { continue };
        mentions.lines.extend(lines.map(|(first, last, _)| (file, first, last)));
        if !is_document {
            named_at.push((start, file));
            mentions.files.extend((!mentions.files.contains(&file)).then_some(file));
        }
    }

    for found in BY_WORD.iter().flat_map(|pattern| pattern.find_iter(point)) {
        let nearest = named_at.iter().min_by_key(|(at, _)| at.abs_diff(found.start()));
        let only = || {
            (stops.iter().filter(|it| it.path().is_some()).count() <= 1)
                .then(|| stops.iter().position(|it| it.path().is_some()).unwrap_or(0))
        };
        let Some(file) = nearest.map(|(_, file)| *file).or_else(only) else { continue };
        if stops.is_empty() || scan.within(found.start()) == Within::Address {
            continue;
        }
        let is_list = found.as_str().to_lowercase().starts_with("lines");
        let mut next = lines_in(&BY_WORD, &point[found.start()..]);
        while let Some((first, last, rest)) = next {
            mentions.lines.push((file, first, last));
            next = lines_in(&FURTHER, rest).filter(|_| is_list);
        }
    }
    mentions
}

/// Whatever could be a path, with where it starts.
fn names<'p>(stops: &[Stop], point: &'p str) -> impl Iterator<Item = (usize, &'p str)> {
    let is_of_path = |c: char| c.is_alphanumeric() || "._-/+@".contains(c);
    let mut found = Vec::new();
    let mut at = 0;
    for word in point.split_inclusive(|c| !is_of_path(c)) {
        found.push((at, word.trim_end_matches(|c| !is_of_path(c) || c == '.')));
        at += word.len();
    }
    for path in stops.iter().filter_map(Stop::path).filter(|path| !path.chars().all(is_of_path)) {
        found.extend(point.match_indices(&**path));
    }
    found.into_iter().filter(|(_, name)| !name.is_empty())
}

fn is_file_name(name: &str) -> bool {
    let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
    FILE_ENDINGS.split(' ').any(|known| known.eq_ignore_ascii_case(ending))
}

/// By its path, by a longer one that ends in it, or by an end of it that no other path has.
fn file_called(stops: &[Stop], name: &str) -> Option<usize> {
    let ends_in = |long: &str, short: &str| {
        long.strip_suffix(short).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    };
    let paths = stops.iter().enumerate().filter_map(|(index, stop)| Some((index, &**stop.path()?)));
    if let Some((index, _)) =
        paths.clone().filter(|(_, path)| ends_in(name, path)).max_by_key(|(_, path)| path.len())
    {
        return Some(index);
    }
    let mut longer = paths.filter(|(_, path)| ends_in(path, name));
    let (index, path) = longer.next_back()?;
    longer.all(|(_, other)| other == path).then_some(index)
}

/// The first and the last line that a pattern finds, and the text after them.
fn lines_in<'p>(pattern: &Option<Regex>, text: &'p str) -> Option<(usize, usize, &'p str)> {
    let found = pattern.as_ref()?.captures(text)?;
    let number = |group| found.get(group)?.as_str().parse().ok();
    let first = number(1).filter(|&line| line > 0)?;
    Some((first, number(2).unwrap_or(first), &text[found.get(0)?.end()..]))
}
