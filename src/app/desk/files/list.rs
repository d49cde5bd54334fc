//! The files in words: their list beside the text, the one to pick from, and the open one's heading.

use ratatui::layout::Rect;

use super::{FileView, Files, Showing};
use crate::{
    app::{
        desk::DeskIntent,
        intent::Intent,
        overlays::{Choice, Picker},
    },
    change::Lines,
    layout::{
        lines::{dotted, muted},
        screen::{Border, Panel, inside},
    },
    protocol::Ordinal,
    text::{self, Line, Tone, Wash},
};

pub fn counts(Lines { added, removed }: Lines) -> Line {
    let mut line = Line::new();
    if added > 0 {
        line.push(format!("+{added}"), Tone::Added);
    }
    if removed > 0 {
        let space = if added > 0 { " " } else { "" };
        line.push(format!("{space}-{removed}"), Tone::Removed);
    }
    line
}

/// The end of a path says the most, so its start gives way.
fn shortened(path: &str, width: usize) -> String {
    let path = text::visible(path);
    if text::width(&path) <= width {
        return path.into_owned();
    }
    let mut ends = path.char_indices().map(|(at, _)| &path[at..]);
    format!("…{}", ends.find(|end| text::width(end) < width).unwrap_or_default())
}

fn in_a_word(fact: &str) -> &str {
    match fact.split([' ', ',']).next().unwrap_or_default() {
        "no" | "in" => "undone",
        "not" => "see note",
        "was" => "renamed",
        "symbolic" => "link",
        word => word,
    }
}

impl FileView {
    fn open_comments(&self) -> usize {
        self.reader().map_or(0, |reader| reader.open_remarks().count())
    }

    /// How it stands to the earlier version.
    fn relation(&self, earlier: Option<Ordinal>) -> Option<String> {
        let earlier = earlier?;
        match self.showing {
            Showing::Revision { .. } => Some(format!("changed since v{earlier}")),
            Showing::AsBefore => Some(format!("as in v{earlier}")),
            Showing::Rest => Some(format!("the whole change, not all seen in v{earlier}")),
            Showing::Document { .. } | Showing::Change => None,
        }
    }

    fn row(&self, width: usize, is_current: bool) -> Line {
        let (glyph, tone) = match self.is_seen() {
            true if self.file.cannot_be_shown() => ("▲", Tone::Warn),
            true => ("✓", Tone::Good),
            false => ("○", Tone::Accent),
        };
        let comments = match self.open_comments() {
            0 => Line::new(),
            count => Line::of(format!("●{count} "), Tone::Warn),
        };
        let mut right = comments.join(counts(self.file.lines));
        if self.file.lines == Lines::default() {
            right.push(self.file.facts.last().map_or("", |fact| in_a_word(fact)), Tone::Muted);
        }
        let name = shortened(&self.name, width.saturating_sub(right.width() + 5));
        let left = Line::of(if is_current { "▶" } else { " " }, Tone::Accent)
            .with(format!("{glyph} "), tone)
            .with_verbatim(name, if self.is_seen() { Tone::Muted } else { Tone::Plain });
        let row = Line::spread(left, right.with(" ", Tone::Plain), width);
        row.washed(if is_current { Wash::Selected } else { Wash::None })
    }
}

impl Files {
    /// How many files differ from the earlier version's.
    pub fn revised_count(&self) -> usize {
        let revised = self.views.iter().filter(|it| matches!(it.showing, Showing::Revision { .. }));
        revised.filter(|view| view.file.path.is_some()).count()
    }

    pub fn unseen_count(&self) -> usize {
        let unseen = self.views.iter().filter(|view| !view.is_seen());
        unseen.map(|view| &view.name).collect::<std::collections::BTreeSet<_>>().len()
    }

    pub fn panel(&self, area: Rect, key: String, earlier: Option<Ordinal>) -> Panel {
        let width = usize::from(inside(area).width);
        let height = usize::from(inside(area).height);
        let group = |view: &FileView| match view.showing {
            Showing::Revision { .. } => earlier.map(|number| format!("Changed since v{number}")),
            _ => earlier.map(|number| format!("Already in v{number}")),
        };
        let first =
            self.at.saturating_sub(height / 2).min((self.views.len() + 2).saturating_sub(height));
        let mut rows = Vec::new();
        let mut heading = None;
        for (at, view) in self.views.iter().enumerate().skip(first).take(height) {
            if group(view) != heading {
                heading = group(view);
                rows.extend(heading.iter().map(|it| Line::of(format!(" {it}"), Tone::Heading)));
            }
            rows.push(view.row(width, at == self.at));
        }
        rows.truncate(height);
        let title = Line::of(key, Tone::Key).with(" Files", Tone::Plain);
        let bottom_right = match self.unseen_count() {
            0 => Line::of("all seen", Tone::Good),
            count => muted(format!("{count} not seen")),
        };
        Panel::framed(area, Border { title, bottom_right, ..Border::default() }, rows)
    }

    pub fn picker(&self, earlier: Option<Ordinal>) -> Picker {
        let choice = |(at, view): (usize, &FileView)| {
            let comments = Some(view.open_comments()).filter(|count| *count > 0);
            let comments = comments.map(|it| Line::of(text::count(it, "comment"), Tone::Warn));
            let seen = match view.is_seen() {
                true if view.file.cannot_be_shown() => Line::of("▲ cannot be shown", Tone::Warn),
                true => Line::of("✓ seen", Tone::Good),
                false => Line::of("not seen", Tone::Accent),
            };
            let kind = view.file.facts.last().and_then(|fact| fact.split([',', ':', '(']).next());
            let kind = kind.map(|fact| muted(fact.split(" from ").next().unwrap_or(fact).trim()));
            let relation = view.relation(earlier).map(muted);
            let parts = [Some(counts(view.file.lines)), kind, relation, comments, Some(seen)];
            let intent = Intent::Desk(DeskIntent::ShowFile(at));
            Choice::new(&view.name, dotted(parts.into_iter().flatten()), intent)
        };
        Picker::new("Go to a file", self.views.iter().enumerate().map(choice).collect())
    }

    /// Never cut short, since a path and a file's facts are part of what is approved.
    pub fn heading(&self, earlier: Option<Ordinal>) -> Line {
        let view = self.current();
        let facts = view.file.facts.iter().map(|it| Line::new().with_verbatim(it, Tone::Warn));
        let name = Line::new().with_verbatim(&view.name, Tone::Strong);
        let parts = [name, counts(view.file.lines)].into_iter().chain(facts);
        dotted(parts.chain(view.relation(earlier).map(muted))).hanging(2)
    }

    /// Such as `5 files +40 -3`, of the whole change.
    pub fn size(&self) -> Line {
        let files = Line::of(text::count(self.change.file_count(), "file"), Tone::Strong);
        let mut lines = Lines::default();
        let is_counted = !self.change.is_partial();
        for file in self.change.files.iter().filter(|_| is_counted) {
            lines.added += file.lines.added;
            lines.removed += file.lines.removed;
        }
        if lines == Lines::default() {
            files
        } else {
            files.with(" ", Tone::Plain).join(counts(lines))
        }
    }
}
