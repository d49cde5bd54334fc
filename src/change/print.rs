//! A change as text: a patch in git's form, with what a patch cannot say in lines that start with `#`.

use std::fmt::Write;
use std::ops::Range;

use super::patch::names::quoted;
use super::text::{self, Text};
use super::{Change, CommitBase, Compared, File, Source, Status, Withheld};
use crate::diff::{Pair, Ranges, Side};
use crate::text::{count, visible};

const CONTEXT: usize = 3;

impl Compared {
    /// The files that differ: from the earlier version if there is one, or else from the base.
    pub fn differing(&self) -> Vec<&File> {
        match &self.since {
            Some(since) => since.iter().filter_map(|it| it.difference.as_ref()).collect(),
            None => self.change.files.iter().collect(),
        }
    }

    /// The message, and then each file that differs.
    pub fn text(&self) -> String {
        let mut out = String::new();
        if let Some(why) = &self.change.refusal {
            _ = writeln!(out, "# Shown as one text, since {why}.");
        }
        if let Source::Commit(commit) = &self.change.source
            && (self.since.is_none() || matches!(commit.base, CommitBase::Shared(_)))
        {
            _ = writeln!(out, "# Commit {}, compared with {}.", commit.id.short(), commit.base);
        }
        if let Some(left_out) = self.change.what_is_left_out() {
            _ = writeln!(out, "# {left_out}");
        }
        write_files(&mut out, &self.change, self.differing());
        let same = self.since.iter().flatten().filter(|it| it.difference.is_none());
        let same = same.filter_map(|it| self.change.files[it.index?].path.as_ref()).count();
        if same > 0 {
            _ = writeln!(out, "# As in the earlier version: {}.", count(same, "file"));
        }
        out
    }
}

impl Change {
    pub(super) fn patch(&self) -> String {
        let mut out = String::new();
        write_files(&mut out, self, self.files.iter().collect());
        out
    }
}

fn write_files(out: &mut String, change: &Change, mut files: Vec<&File>) {
    files.sort_by_key(|file| file.path.is_some());
    for file in files {
        match (&file.path, &file.old) {
            (Some(path), Some(old)) => write_file(out, path, old, file),
            (Some(path), None) => _ = writeln!(out, "# {}: not changed", visible(path)),
            (None, None) if !change.has_paths() => *out += &file.new.content,
            (None, Some(old)) if !change.has_paths() => {
                write_hunks(out, Pair { old, new: &file.new });
            }
            // A message is set off, so that nothing in it can be taken for a file's change.
            (_, old) => {
                let mut text = String::new();
                match old {
                    Some(old) => write_hunks(&mut text, Pair { old, new: &file.new }),
                    None => text += &file.new.content,
                }
                _ = writeln!(out, "# {}:", visible(change.name_of(file)));
                for line in text.lines() {
                    _ = writeln!(out, "#   {line}");
                }
            }
        }
    }
}

fn write_file(out: &mut String, path: &str, old: &Text, file: &File) {
    if !file.facts.is_empty() {
        _ = writeln!(out, "# {}", visible(&format!("{path}: {}", file.facts.join("; "))));
    }
    let is_binary = file.withheld == Some(Withheld::Binary);
    let keeps_mode = file.modes.new.is_none() || file.modes.old == file.modes.new;
    // Git would take a header with nothing under it for the next file's.
    if file.status == Status::Edited && keeps_mode && !is_binary && old.content == file.new.content
    {
        return;
    }
    let from = file.old_path.as_deref().unwrap_or(path);
    let mut names = Pair { old: quoted(&format!("a/{from}")), new: quoted(&format!("b/{path}")) };
    _ = writeln!(out, "diff --git {} {}", names.old, names.new);
    let mode = |side: Side| file.modes[side].map_or("100644".to_owned(), |it| it.to_string());
    match file.status {
        Status::Added => {
            _ = writeln!(out, "new file mode {}", mode(Side::New));
            names.old = "/dev/null".to_owned();
        }
        Status::Deleted => {
            _ = writeln!(out, "deleted file mode {}", mode(Side::Old));
            names.new = "/dev/null".to_owned();
        }
        _ if !keeps_mode => {
            _ = writeln!(out, "old mode {}\nnew mode {}", mode(Side::Old), mode(Side::New));
        }
        _ => {}
    }
    if file.old_path.is_some() {
        let verb = if file.status == Status::Copied { "copy" } else { "rename" };
        _ = writeln!(out, "{verb} from {}\n{verb} to {}", quoted(from), quoted(path));
    }
    if is_binary {
        _ = writeln!(out, "index 0000000..0000000");
        _ = writeln!(out, "Binary files {} and {} differ", names.old, names.new);
    } else if old.content != file.new.content {
        _ = writeln!(out, "--- {}\n+++ {}", names.old, names.new);
        write_hunks(out, Pair { old, new: &file.new });
    }
}

fn write_hunks(out: &mut String, texts: Pair<&Text>) {
    let lines = Pair::from_fn(|side| texts[side].lines());
    for (part, edits) in text::edits_by_part(texts) {
        let has_header = !part.old.is_empty() && texts.old.is_header(part.old.start);
        let header = if has_header { lines.old[part.old.start] } else { "" };
        let words = header.splitn(3, "@@").nth(2).unwrap_or_default().trim_end();
        for hunk in edits.chunk_by(|a, b| b.old.start - a.old.end <= 2 * CONTEXT) {
            let first = &hunk[0];
            let last = &hunk[hunk.len() - 1];
            let before = CONTEXT.min(first.old.start - part.old.start - usize::from(has_header));
            let after = CONTEXT.min(part.old.end - last.old.end);
            let whole = Pair::from_fn(|side| first[side].start - before..last[side].end + after);
            let extents = Pair::from_fn(|side| extent(texts[side], &whole[side]));
            _ = writeln!(out, "@@ -{} +{} @@{words}", extents.old, extents.new);
            write_hunk(out, &lines, &whole, hunk);
        }
    }
}

fn write_hunk(out: &mut String, lines: &Pair<Vec<&str>>, whole: &Ranges, edits: &[Ranges]) {
    let mut write = |sign: char, lines: &[&str]| {
        for line in lines {
            out.push(sign);
            *out += line;
            if !line.ends_with('\n') {
                *out += "\n\\ No newline at end of file\n";
            }
        }
    };
    let mut at = whole.old.start;
    for edit in edits {
        write(' ', &lines.old[at..edit.old.start]);
        write('-', &lines.old[edit.old.clone()]);
        write('+', &lines.new[edit.new.clone()]);
        at = edit.old.end;
    }
    write(' ', &lines.old[at..whole.old.end]);
}

/// Lines as a hunk's header gives them. An empty range names the line before it.
fn extent(text: &Text, lines: &Range<usize>) -> String {
    let first = text.number(lines.start + usize::from(!lines.is_empty())).unwrap_or(0);
    format!("{first},{}", lines.len())
}
