//! Review comments in words: under their text, in their list, and before an approval.

use crate::{
    diff::Fate,
    layout::{
        lines::{dotted, muted, under},
        reader::Remark,
        view::View,
    },
    protocol::Ordinal,
    text::{self, Line, Tone, Wash},
    threads::{Progress, Thread},
};

/// The most edits, and lines of a suggestion, that are shown under a comment.
const DETAILS: usize = 8;
/// The most comments that a confirmation names.
const NAMED: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Open,
    /// The reviewer has said so.
    Settled,
    Unsent,
}

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub thread: &'a Thread,
    pub standing: Standing,
    /// The version being read.
    pub shown: Ordinal,
}

/// Each state of an open comment, as it is counted.
const COUNTED: [(&str, &str); 8] = [
    ("untouched", "on untouched text"),
    ("open", "on this version"),
    ("changed", "on changed text"),
    ("applied", "applied as suggested"),
    ("gone", "on text that is gone"),
    ("unsure", "perhaps on changed text"),
    ("not found", "on text that was not found"),
    ("general", "about the whole"),
];

impl Entry<'_> {
    /// A glyph, what has become of it, and the tone of both.
    fn state(&self) -> (&'static str, &'static str, Tone) {
        let version = self.thread.place.map(|place| place.version);
        match (self.standing, self.thread.progress()) {
            (Standing::Unsent, _) => ("✎", "not sent", Tone::Accent),
            (Standing::Settled, _) => ("✓", "settled", Tone::Faint),
            (_, Progress::Untouched) if version == Some(self.shown) => ("●", "open", Tone::Warn),
            (_, Progress::Untouched) => ("●", "untouched", Tone::Bad),
            (_, Progress::Applied) => ("◐", "applied", Tone::Good),
            (_, Progress::Changed) => ("◐", "changed", Tone::Warn),
            (_, Progress::Gone) => ("○", "gone", Tone::Warn),
            (_, Progress::Unsure) => ("?", "unsure", Tone::Warn),
            (_, Progress::Unplaced) if version.is_some() => ("?", "not found", Tone::Warn),
            (_, Progress::Unplaced) => ("◆", "general", Tone::Warn),
        }
    }

    fn source(&self, view: View) -> Line {
        let Thread { author, round, is_guess, .. } = self.thread;
        let place = self
            .thread
            .citation()
            .map(|place| muted(format!("{place}{}", if *is_guess { " (a guess)" } else { "" })));
        dotted(
            [view.person(author)]
                .into_iter()
                .chain(round.map(|round| muted(format!("round {round}"))))
                .chain(place),
        )
    }

    /// Its first words, on one line.
    pub fn gist(&self) -> String {
        let suggested = self.thread.suggestion.iter().flat_map(|it| match it.replacement.trim() {
            "" => ["suggests", "deleting it"],
            replacement => ["suggests:", replacement],
        });
        let parts = [self.thread.text.as_str()].into_iter().chain(suggested);
        parts.flat_map(str::split_whitespace).take(60).collect::<Vec<_>>().join(" ")
    }

    /// `None` if it has no place in the text.
    pub fn remark(&self, view: View) -> Option<Remark> {
        let thread = self.thread;
        let (glyph, state, tone) = self.state();
        let now = thread.now.as_ref()?;
        let is_open = self.standing != Standing::Settled;
        let head = dotted([Line::of(format!("{glyph} {state}"), tone), self.source(view)]);
        let mut remark = Remark {
            id: thread.id,
            bytes: now.bytes.clone(),
            is_open,
            tone,
            head,
            body: String::new(),
            shows_source: view.exact,
            foot: Vec::new(),
        };
        if !is_open {
            return Some(remark);
        }
        remark.body = thread.text.clone();
        if let Some(suggestion) = &thread.suggestion {
            let lines = suggestion.replacement.lines();
            let added = |line| {
                Line::of("+ ", Tone::Added)
                    .join(Line::new().with_verbatim(line, Tone::Plain).washed(Wash::Added))
                    .hanging(2)
            };
            remark.foot.push(muted(if suggestion.replacement.is_empty() {
                "suggests deleting it"
            } else {
                "suggests:"
            }));
            remark.foot.extend(at_most(lines.map(added).collect(), "more line"));
        }
        if now.fate != Fate::Untouched {
            let was = thread.passage.split_whitespace().collect::<Vec<_>>().join(" ");
            remark
                .foot
                .push(muted("was: ").with_verbatim(was, Tone::Quote).truncated(240).hanging(5));
        }
        if let Fate::Changed(edits) = &now.fate {
            let edit = |edit| Line::of("↳ ", Tone::Warn).with(edit, Tone::Warn).hanging(2);
            remark.foot.extend(at_most(edits.iter().map(edit).collect(), "more edit"));
        }
        Some(remark)
    }

    /// One row. A comment that is drawn nowhere else has its whole text below that.
    pub fn listed(&self, view: View) -> Vec<Line> {
        let (glyph, state, tone) = self.state();
        let head = Line::of(format!("{glyph} {state}"), tone).padded(12).join(self.source(view));
        let row = head.clone().with("  ", Tone::Plain).with_verbatim(self.gist(), Tone::Plain);
        if self.thread.now.is_some()
            || self.standing == Standing::Settled
            || row.width() <= view.width
        {
            return vec![row.truncated(view.width)];
        }
        let body = view.prose(&self.thread.text, view.width.saturating_sub(2).max(1));
        [head]
            .into_iter()
            .chain(at_most(body, "more row").into_iter().map(|row| under(2, row)))
            .collect()
    }
}

fn at_most(mut lines: Vec<Line>, noun: &str) -> Vec<Line> {
    if lines.len() > DETAILS {
        let more = text::count(lines.len() - (DETAILS - 1), noun);
        lines.splice(DETAILS - 1.., [Line::of(format!("… {more}"), Tone::Faint)]);
    }
    lines
}

/// Such as `3 open comments: 2 on untouched text, 1 about the whole`. `None` if none is open.
pub fn tally(entries: &[Entry]) -> Option<Line> {
    let open: Vec<_> =
        entries.iter().filter(|entry| entry.standing == Standing::Open).map(Entry::state).collect();
    let mut line = Line::of(text::count(open.len(), "open comment"), Tone::Strong);
    let mut separator = ": ";
    for (state, words) in COUNTED {
        let alike: Vec<_> = open.iter().filter(|it| it.1 == state).collect();
        match alike.first() {
            Some((.., tone)) if alike.len() == open.len() => line.push(format!(" {words}"), *tone),
            Some((.., tone)) => {
                line.push(std::mem::replace(&mut separator, ", "), Tone::Muted);
                line.push(format!("{} {words}", alike.len()), *tone);
            }
            None => {}
        }
    }
    (!open.is_empty()).then_some(line)
}

/// What a reviewer is told of the comments before answering. Untouched ones are named first.
pub fn reminders(view: View, entries: &[Entry]) -> Vec<Line> {
    let Some(tally) = tally(entries) else {
        let any = entries.iter().any(|entry| entry.standing == Standing::Settled);
        return Vec::from_iter(
            any.then(|| Line::of("✓ You have marked every comment settled.", Tone::Good)),
        );
    };
    let mut open: Vec<_> =
        entries.iter().filter(|entry| entry.standing == Standing::Open).collect();
    open.sort_by_key(|entry| (!entry.thread.is_untouched(), entry.thread.now.is_some()));
    let named = open.iter().take(NAMED).map(|entry| {
        let (glyph, state, tone) = entry.state();
        let head = Line::of(format!("  {glyph} {state}"), tone).padded(14).join(entry.source(view));
        head.with("  ", Tone::Plain).with_verbatim(entry.gist(), Tone::Plain).truncated(view.width)
    });
    let more = (open.len() > NAMED).then(|| muted(format!("  … and {} more", open.len() - NAMED)));
    [Line::of("▲ ", Tone::Warn).join(tally)].into_iter().chain(named).chain(more).collect()
}
