//! What changed in a change: the earlier version's edits are made again on the later one's base,
//! and the result is compared with the later version. So what a rebase brought is on both sides.

use std::collections::HashMap;
use std::ops::Range;

use super::text::{self, Excerpt, HEADER};
use super::{Change, File, Status, Text, Withheld};
use crate::diff::{Pair, Ranges};
use crate::protocol::Sha256;

/// A change, and how it differs from an earlier version's, if it is compared with one.
#[derive(Clone, Debug)]
pub struct Compared {
    pub change: Change,
    /// The files of the change in order, and then those that only the earlier version changed.
    pub since: Option<Vec<Revised>>,
    /// Why it is not compared with the earlier version, though that was asked for.
    pub trouble: Option<String>,
}

/// One file, between two versions.
#[derive(Clone, Debug)]
pub struct Revised {
    /// Its place in the later version's files, if that still changes it.
    pub index: Option<usize>,
    /// The identity of the earlier version's change to it, if there was one.
    pub earlier: Option<Sha256>,
    /// `None` if both versions do the same to it.
    pub difference: Option<File>,
}

impl Compared {
    pub fn alone(change: Change) -> Compared {
        Compared { change, since: None, trouble: None }
    }

    /// Documents are compared as texts. A list of files and a text are not compared at all.
    pub fn of(change: Change, earlier: &Change) -> Compared {
        if change.has_paths() != earlier.has_paths() {
            let why = "only one of the two versions is a list of files".to_owned();
            return Compared { trouble: Some(why), ..Compared::alone(change) };
        }
        let since = Some(revised(&change, earlier));
        Compared { change, since, trouble: None }
    }
}

fn revised(change: &Change, earlier: &Change) -> Vec<Revised> {
    // A series of patches may change one file several times, and those pair off in order.
    let mut by_path: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, file) in earlier.files.iter().enumerate().rev() {
        by_path.entry(file.path.as_deref()).or_default().push(index);
    }
    let mut pairs: Vec<_> =
        change.files.iter().map(|file| by_path.get_mut(&file.path.as_deref())?.pop()).collect();
    let mut unpaired: Vec<_> = by_path.into_values().flatten().collect();
    unpaired.sort_unstable();
    let origin = |file: &File| file.old_path.clone().or(file.path.clone());
    for (file, pair) in change.files.iter().zip(&mut pairs).filter(|(_, pair)| pair.is_none()) {
        let found = unpaired.iter().position(|&it| origin(&earlier.files[it]) == origin(file));
        *pair = found.map(|at| unpaired.remove(at));
    }

    let kept = change.files.iter().zip(pairs).enumerate().map(|(index, (file, pair))| {
        let before = pair.map(|pair| &earlier.files[pair]);
        Revised {
            index: Some(index),
            earlier: before.map(|before| before.identity.clone()),
            difference: before.map_or_else(|| Some(file.clone()), |it| difference(it, file)),
        }
    });
    let dropped = unpaired.into_iter().map(|index| Revised {
        index: None,
        earlier: None,
        difference: Some(undone(&earlier.files[index])),
    });
    kept.chain(dropped).collect()
}

fn difference(before: &File, now: &File) -> Option<File> {
    if before.identity == now.identity {
        return None;
    }
    let identity = Sha256::of(format!("{} {}", before.identity, now.identity));
    if [before, now].iter().any(|file| file.withheld == Some(Withheld::Pending)) {
        return Some(File { withheld: Some(Withheld::Pending), identity, ..now.clone() });
    }
    if before.withheld.is_some() || now.withheld.is_some() {
        return Some(now.clone());
    }
    let old = match (&before.old, &now.old) {
        (Some(old), Some(base)) => made_again(Pair { old, new: &before.new }, base),
        (None, Some(base)) => base.clone(),
        (_, None) if before.new.parts().len() > 1 => return Some(now.clone()),
        (_, None) => before.new.clone(),
    };
    let gained = now.facts.iter().filter(|fact| !before.facts.contains(fact)).cloned();
    let lost = before.facts.iter().filter(|fact| !now.facts.contains(fact));
    let mut facts: Vec<_> = gained.chain(lost.map(|fact| earlier_fact(fact))).collect();
    if let Some(path) = before.path.as_ref().filter(|_| before.path != now.path) {
        facts.push(format!("was {path}"));
    }
    if old.content == now.new.content && facts.is_empty() {
        return None;
    }
    let file = File { old: Some(old), facts, identity, ..now.clone() }.into_edit();
    Some(if file.path.is_some() { file.counted() } else { file })
}

/// A file that the earlier version changed, and the later leaves alone.
fn undone(before: &File) -> File {
    let earlier = before.facts.iter().map(|fact| earlier_fact(fact));
    let file = File {
        old: Some(before.new.clone()),
        new: before.old.clone().unwrap_or_default(),
        facts: ["no longer changed".to_owned()].into_iter().chain(earlier).collect(),
        identity: Sha256::of(format!("{} undone", before.identity)),
        ..before.clone()
    };
    file.into_edit().counted()
}

fn earlier_fact(fact: &str) -> String {
    format!("in the earlier version only: {fact}")
}

impl File {
    /// Between two versions, all but the lines is told by the facts.
    fn into_edit(self) -> File {
        File { old_path: None, status: Status::Edited, modes: Pair::default(), ..self }
    }
}

/// `base`, with each of the earlier edits made in it. One that has no sure place there is written
/// out instead, so that it shows as removed.
fn made_again(earlier: Pair<&Text>, base: &Text) -> Text {
    if earlier.old == base {
        return earlier.new.clone();
    }
    let lines = Pair::from_fn(|side| earlier[side].lines());
    let places = Places::of(earlier.old, base);
    let mut rebuilt = Rebuilt::of(base);
    for edit in text::edits(earlier) {
        if let Some(place) = places.of_edit(&edit.old) {
            rebuilt.keep_until(place.start);
            rebuilt.at = place.end;
            rebuilt.add(&lines.new[edit.new]);
        } else {
            rebuilt.keep_until(places.near(edit.old.start));
            let written = written_out(&edit, &lines, earlier.new);
            rebuilt.add(&written.split_inclusive('\n').collect::<Vec<_>>());
        }
    }
    rebuilt.finish()
}

fn written_out(edit: &Ranges, lines: &Pair<Vec<&str>>, new: &Text) -> String {
    let number = new.number(edit.new.start + 1).or(new.number(edit.new.start)).unwrap_or(1);
    let mut text = format!("(an earlier edit at line {number}, no longer made in this form:)\n");
    for (sign, lines) in [('-', &lines.old[edit.old.clone()]), ('+', &lines.new[edit.new.clone()])]
    {
        for line in lines {
            text += &format!("{sign}{}\n", line.trim_end_matches('\n'));
        }
    }
    text
}

/// Where each line of the earlier base is in the later. The start and the end of a text count as
/// lines too, so a line's index here is its number.
struct Places {
    lines: Vec<Option<usize>>,
    /// How many lines on each side of an edit must be as they were.
    context: usize,
}

impl Places {
    fn of(earlier: &Text, later: &Text) -> Places {
        let keys = Pair { old: keys(earlier), new: keys(later) };
        let end = Pair::from_fn(|side| keys[side].len()..keys[side].len());
        let mut lines = vec![Some(0)];
        let mut at = 0;
        for gap in
            text::differences(Pair { old: &keys.old, new: &keys.new }).into_iter().chain([end])
        {
            lines.extend((at..gap.new.start).map(|line| Some(line + 1)));
            lines.extend(gap.old.map(|_| None));
            at = gap.new.end;
        }
        lines.push(Some(keys.new.len() + 1));
        // Between two patches, a lone brace is too easily taken for another.
        Places { lines, context: if earlier.is_whole() && later.is_whole() { 1 } else { 2 } }
    }

    /// Where some lines are now, if they and their context are still together.
    fn of_edit(&self, lines: &Range<usize>) -> Option<Range<usize>> {
        let from = (lines.start + 1).saturating_sub(self.context);
        let to = (lines.end + 1 + self.context).min(self.lines.len());
        let first = self.lines[from]?;
        let is_together = self.lines[from..to].iter().zip(first..).all(|(it, at)| *it == Some(at));
        let start = first + lines.start - from;
        is_together.then_some(start..start + lines.len())
    }

    /// Just after the last line before this one that is still there.
    fn near(&self, line: usize) -> usize {
        self.lines[..=line].iter().rev().find_map(|place| *place).unwrap_or(0)
    }
}

/// A text's lines. Of a hunk's header, only where it starts in the old file tells it from another.
fn keys(text: &Text) -> Vec<&str> {
    let mut lines = text.lines();
    for (_, line) in lines.iter_mut().enumerate().filter(|(at, _)| text.is_header(*at)) {
        *line = line.split([',', '+']).next().unwrap_or(line);
    }
    lines
}

/// A copy of a text, with other lines put in as it is made.
struct Rebuilt<'a> {
    base: &'a Text,
    lines: Vec<&'a str>,
    /// The first line of the base that has been neither kept nor left out.
    at: usize,
    made: Excerpt,
    number: usize,
}

impl<'a> Rebuilt<'a> {
    fn of(base: &'a Text) -> Self {
        Rebuilt { base, lines: base.lines(), at: 0, made: Excerpt::default(), number: 1 }
    }

    fn keep_until(&mut self, end: usize) {
        for at in self.at..end {
            let line = self.lines[at];
            if self.base.is_header(at) {
                self.made.push(HEADER, line);
                self.number = self.base.number(at + 2).unwrap_or(self.number);
            } else {
                self.add(&[line]);
            }
        }
        self.at = self.at.max(end);
    }

    fn add(&mut self, lines: &[&str]) {
        for line in lines {
            self.made.push(self.number, line);
            self.number += 1;
        }
    }

    fn finish(mut self) -> Text {
        self.keep_until(self.lines.len());
        let made = self.made.finish();
        if self.base.is_whole() { Text::whole(made.content) } else { made }
    }
}
