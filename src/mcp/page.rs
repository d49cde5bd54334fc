//! One result: at most 10,000 bytes, in which every line of room text is marked as such.

use std::{borrow::Cow, fmt::Write, ops::Range};

use crate::{
    protocol::TOOL_RESULT_BYTES,
    store::{Extent, Given, ItemId},
    text,
};

/// What is kept free for a closing line and the next step.
const FOOT_BYTES: usize = 2 * LINE_BYTES + 10;
/// The longest line of our own. It may hold a host's words or a list of names.
const LINE_BYTES: usize = 600;
/// Less than this goes to the next page in one piece, rather than be cut.
const WORTH_CUTTING: usize = 400;
const QUOTED_BYTES: usize = 210;

/// One thing that an agent can be told.
#[derive(Clone)]
pub(super) struct Item<'a> {
    pub id: ItemId,
    /// Our own words, with any room text in quotes. An item with none only notes how far it has got.
    heading: String,
    /// Room text.
    body: Cow<'a, str>,
    layout: Layout,
}

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    /// The heading is the speaker, and the body begins on its line.
    Speech,
    Block,
    Numbered,
    /// Numbered as in the new file.
    Patch,
}

impl<'a> Item<'a> {
    pub fn line(id: ItemId, heading: String) -> Self {
        Self::block(id, heading, "")
    }

    pub fn silent(id: ItemId) -> Self {
        Self::line(id, String::new())
    }

    pub fn block(id: ItemId, heading: String, body: impl Into<Cow<'a, str>>) -> Self {
        Self { id, heading, body: body.into(), layout: Layout::Block }
    }

    pub fn speech(id: ItemId, speaker: String, body: impl Into<Cow<'a, str>>) -> Self {
        Self { layout: Layout::Speech, ..Self::block(id, speaker, body) }
    }

    pub fn numbered(id: ItemId, heading: String, body: impl Into<Cow<'a, str>>) -> Self {
        Self { layout: Layout::Numbered, ..Self::block(id, heading, body) }
    }

    pub fn patch(id: ItemId, heading: String, body: impl Into<Cow<'a, str>>) -> Self {
        Self { layout: Layout::Patch, ..Self::block(id, heading, body) }
    }

    pub fn is_silent(&self) -> bool {
        self.heading.is_empty()
    }

    /// A copy that is given on request even if the item has been, after which that is not new.
    pub fn asked_for(self) -> [Item<'static>; 2] {
        let id = self.id;
        [Item { id: id.again(), ..self.into_owned() }, Item::silent(id)]
    }

    pub fn into_owned(self) -> Item<'static> {
        let Self { id, heading, body, layout } = self;
        Item { id, heading, body: body.into_owned().into(), layout }
    }
}

/// Room text within a line of ours: its start, in quotes that it cannot close.
pub(super) fn quoted(text: &str) -> String {
    let shown = text::visible(&text[..text.floor_char_boundary(QUOTED_BYTES)]);
    let shown = shown.replace('\\', "\\\\").replace('"', "\\\"");
    let kept = clipped(&shown, QUOTED_BYTES);
    let is_whole = text.len() <= QUOTED_BYTES && kept.len() == shown.len();
    if is_whole { format!("\"{shown}\"") } else { format!("\"{kept}…\"") }
}

/// A member's name, which needs no quotes if it is one plain word.
pub(super) fn member(name: &str) -> String {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_.".contains(it);
    if !name.is_empty() && name.len() <= 40 && name.chars().all(is_plain) {
        name.to_owned()
    } else {
        quoted(name)
    }
}

fn clipped(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

#[derive(Default)]
pub(super) struct Page {
    text: String,
    /// How far each item on it has got.
    pub given: Vec<(ItemId, Extent)>,
    /// Whether it holds an item that says something.
    pub tells: bool,
    /// Whether an item did not fit.
    pub is_full: bool,
}

impl Page {
    /// A line of our own.
    pub fn line(&mut self, line: impl AsRef<str>) {
        let line = text::visible(line.as_ref());
        let kept = clipped(&line, LINE_BYTES);
        self.text += kept;
        self.text += if kept.len() < line.len() { "…\n" } else { "\n" };
    }

    /// Adds what has not been given of these, as far as there is room. `title` goes before the first.
    pub fn fill<'a>(
        &mut self,
        title: &str,
        items: impl IntoIterator<Item = Item<'a>>,
        given: &Given,
    ) {
        let earlier: Vec<_> = self.given.iter().map(|(id, _)| *id).collect();
        for item in items.into_iter().filter(|item| !earlier.contains(&item.id)) {
            if self.is_full {
                return;
            }
            let Extent::Bytes(from) = given.extent(item.id) else { continue };
            if item.is_silent() {
                self.given.push((item.id, Extent::Whole));
                continue;
            }
            if !self.tells && !title.is_empty() {
                self.line(title);
            }
            let extent = self.add(&item, from);
            self.is_full = extent != Extent::Whole;
            if extent != Extent::Bytes(from) {
                self.tells = true;
                self.given.push((item.id, extent));
            }
        }
    }

    fn add(&mut self, item: &Item, from: usize) -> Extent {
        let body = text::visible_block(&item.body);
        let from = body.floor_char_boundary(from);
        let heading = text::visible(&item.heading);
        let heading = clipped(&heading, LINE_BYTES);
        let continued = match from {
            0 => "",
            _ if body[..from].ends_with('\n') => " (continued)",
            _ => " (continued, in the middle of a line)",
        };
        let mut lead = match item.layout {
            Layout::Speech => format!(">{heading}{continued}: "),
            _ => format!("{heading}{continued}\n"),
        };
        if body.is_empty() {
            let fits = lead.len() < self.room();
            if fits {
                self.text += lead.trim_end();
                self.text.push('\n');
            }
            return if fits { Extent::Whole } else { Extent::Bytes(from) };
        }

        let numbers = line_numbers(item.layout, &body).skip(body[..from].matches('\n').count());
        let mut at = from;
        for (line, number) in body[from..].split_inclusive('\n').zip(numbers) {
            match number {
                Some(number) => _ = write!(lead, "{number}|"),
                None if item.layout == Layout::Speech && at == from => {}
                None => lead.push('|'),
            }
            let room = self.room().saturating_sub(lead.len() + 1);
            let part = if line.len() <= room { line } else { first_part(line, room) };
            if !part.is_empty() {
                self.text += &std::mem::take(&mut lead);
                self.text += part.strip_suffix('\n').unwrap_or(part);
                self.text.push('\n');
                at += part.len();
            }
            if part.len() < line.len() {
                return Extent::Bytes(at);
            }
        }
        Extent::Whole
    }

    fn room(&self) -> usize {
        (TOOL_RESULT_BYTES - FOOT_BYTES).saturating_sub(self.text.len())
    }

    pub fn finish(mut self, closing: Option<String>, next: &str) -> String {
        if let Some(closing) = closing {
            self.line(closing);
        }
        self.line(format!("Next: {next}{}", if next.ends_with('.') { "" } else { "." }));
        self.text.pop();
        self.text
    }
}

/// The number that a review would cite, for each line that has one.
fn line_numbers(layout: Layout, body: &str) -> impl Iterator<Item = Option<usize>> {
    let mut hunk = 0..0;
    body.split_inclusive('\n').zip(1..).map(move |(line, number)| match layout {
        Layout::Numbered => Some(number),
        Layout::Patch if line.starts_with("@@ -") => {
            hunk = new_lines_of(line).unwrap_or_default();
            None
        }
        Layout::Patch if !line.starts_with(['-', '\\']) => hunk.next(),
        _ => None,
    })
}

fn new_lines_of(hunk_header: &str) -> Option<Range<usize>> {
    let extent = hunk_header.split(' ').nth(2)?.strip_prefix('+')?;
    let (first, count) = extent.split_once(',').unwrap_or((extent, "1"));
    let first: usize = first.parse().ok()?;
    Some(first..first.checked_add(count.parse().ok()?)?)
}

/// As much of a line as fits, up to a space if there is one near. Nothing, if that is little.
fn first_part(line: &str, room: usize) -> &str {
    if room < WORTH_CUTTING {
        return "";
    }
    let part = clipped(line, room);
    let space = part.rfind(' ').filter(|at| part.len() - at < 80);
    space.map_or(part, |at| &part[..=at])
}
