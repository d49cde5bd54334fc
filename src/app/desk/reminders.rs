//! What a confirmation says of the reading. It claims no more than has been on screen.

use std::collections::BTreeSet;

use super::{
    Desk,
    commands::ANSWERS,
    files::{FileView, Files, Showing},
    others::{self, LineComments},
};
use crate::{
    app::{
        commands::reader::WRAPPING,
        context::Context,
        desk::wording::{self, Standing},
    },
    change::Source,
    layout::{lines::muted, reader::Reader, view::View},
    text::{self, Line, Tone, count},
    writes::reviews::NEVER_SHOWN,
};

/// The most rows of what others wrote, so that the rest still fits a small window.
const OTHERS_ROWS: usize = 9;
/// The most files that are named as impossible to show.
const NAMED: usize = 3;

fn warning(text: impl AsRef<str>) -> Line {
    Line::of(format!("▲ {}", text.as_ref()), Tone::Warn).hanging(2)
}

fn has(number: usize) -> &'static str {
    if number == 1 { "has" } else { "have" }
}

impl Desk {
    pub fn reminders(&self, cx: &Context, view: View) -> Vec<Line> {
        let is_verified = self.target.as_ref().is_some_and(|target| target.computed.is_some());
        let mut lines = match &self.files {
            Some(files) => self.of_reading(cx, files),
            None if is_verified => {
                vec![warning("Its hash matches, but it is not text, and was never shown.")]
            }
            None => vec![Line::of(NEVER_SHOWN, Tone::Warn)],
        };
        let statements = self.statements(view.room);
        if !statements.is_empty() {
            let counted = others::counted(&statements);
            lines.push(Line::of(format!("Others wrote on this version: {counted}."), Tone::Strong));
            let rest = cx.key_line(&ANSWERS, "at the desk shows it all");
            lines.extend(others::rows(&statements, view, LineComments::Quoted, OTHERS_ROWS, rest));
        }
        lines.extend(self.of_comments(view));
        lines
    }

    fn of_reading(&self, cx: &Context, files: &Files) -> Vec<Line> {
        let against = self.earlier().map(|it| format!(" against v{it}")).unwrap_or_default();
        let mut lines = unseen(files, &against);
        lines.extend(files.change.what_is_left_out().map(warning));
        let unshowable = files.views().iter().filter(|view| view.file.cannot_be_shown());
        let unshowable = Vec::from_iter(BTreeSet::from_iter(unshowable.map(|view| &view.name)));
        if lines.is_empty() {
            let is_one_text = !files.change.has_paths() && !files.is_revision;
            let what = if is_one_text { "line" } else { "change" };
            lines.push(match unshowable.is_empty() {
                true => {
                    Line::of(format!("✓ Every {what}{against} has been on screen."), Tone::Good)
                }
                false => muted("Every change that can be shown has been on screen."),
            });
        }
        if !unshowable.is_empty() {
            let more = if unshowable.len() > NAMED { ", and more" } else { "" };
            let names = text::list(&unshowable[..unshowable.len().min(NAMED)]);
            lines.push(warning(format!(
                "{} cannot be shown: {names}{more}.",
                count(unshowable.len(), "file")
            )));
        }

        let once = files.views().iter().filter(|view| view.showing != Showing::Rest);
        let readers: Vec<_> = once.filter_map(FileView::reader).collect();
        if let folded @ 1.. = readers.iter().map(|reader| reader.folded_places()).sum() {
            let places = count(folded, "change");
            let key = cx.key_of(&WRAPPING);
            lines.push(warning(format!(
                "{places} of wrapping or padding stayed folded; {key} at the desk compares exactly."
            )));
        }
        if let hidden @ 1.. = readers.iter().map(|it| it.comparison().hidden_count()).sum() {
            lines.push(warning(format!("It holds {}.", count(hidden, "hidden character"))));
        }
        lines.extend(self.what_was_checked(files));
        lines
    }

    fn what_was_checked(&self, files: &Files) -> Option<Line> {
        let Source::Commit(commit) = &files.change.source else { return None };
        let target = self.target.as_ref()?;
        let path = target.version.external.as_ref()?.path.as_ref();
        Some(match path.filter(|_| target.computed.is_some()) {
            Some(path) => muted(format!("The SHA-256 covers all of {path}, changed or not.")),
            None => muted(format!(
                "The commit's id is what was checked ({}). The SHA-256 was not.",
                commit.id.short()
            )),
        })
    }

    fn of_comments(&self, view: View) -> Vec<Line> {
        let entries = self.threads.entries();
        let mut lines = wording::reminders(view, &entries);
        let views = self.files.iter().flat_map(|files| files.views());
        let readers: Vec<&Reader> = views.filter_map(FileView::reader).collect();
        let is_unseen = |entry: &&wording::Entry| {
            let id = entry.thread.id;
            entry.standing == Standing::Open
                && readers.iter().any(|reader| reader.has_remark(id))
                && !readers.iter().any(|reader| reader.has_shown_remark(id))
        };
        if let unseen @ 1.. = entries.iter().filter(is_unseen).count() {
            let comments = count(unseen, "open comment");
            lines.push(warning(format!("{comments} {} not yet been on screen.", has(unseen))));
        }
        if self.threads.is_pending() {
            lines.push(warning("The comments are still being read, so more may be open."));
        }
        lines
    }
}

/// A line for each kind of thing that has not been on screen.
fn unseen(files: &Files, against: &str) -> Vec<Line> {
    let has_paths = files.change.has_paths();
    let is_message = |view: &&FileView| has_paths && view.file.path.is_none();
    let texts = files.views().iter().filter(|view| !is_message(view));
    let left: Vec<_> = texts.filter_map(|view| Some((&view.name, view.left()?))).collect();
    let mut lines = Vec::new();
    if files.views().iter().any(|view| view.left().is_none()) {
        let unseen = count(files.unseen_count(), "file");
        return vec![warning(format!(
            "It is still being read, and {unseen} may not have been on screen."
        ))];
    }
    if let changes @ 1.. = left.iter().map(|(_, left)| left.changes).sum() {
        let names = left.iter().filter(|(_, left)| left.changes > 0).map(|(name, _)| name);
        let place = match has_paths {
            true => format!(" in {}", count(BTreeSet::from_iter(names).len(), "file")),
            false => against.to_owned(),
        };
        let what = count(changes, "change");
        lines.push(warning(format!("{what}{place} {} not yet been on screen.", has(changes))));
    }
    if let unread @ 1.. = left.iter().map(|(_, left)| left.lines).sum() {
        let when = if files.is_revision {
            "never been on screen, in any round"
        } else {
            "not yet been on screen"
        };
        lines.push(warning(format!("{} {} {when}.", count(unread, "line"), has(unread))));
    }
    if files.views().iter().filter(is_message).any(|view| !view.is_seen()) {
        lines.push(warning("The message that comes with it has not yet been on screen."));
    }
    lines
}
