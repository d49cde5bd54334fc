//! The review desk on screen: what is being read, what to beware of, and the text.

use ratatui::layout::Rect;

use super::{Base, Desk};
use crate::{
    app::{
        Frame,
        commands::{Name, Scope},
        input::Region,
        overlays::{Drawn, Overlay, Place, Scroller, Sight},
        viewer::Comparisons,
    },
    layout::{
        geometry::{take_right, take_top},
        panes::{artifacts, dotted, fact, muted, reviews},
        reader::{Reader, View as ReaderView},
        screen::{Border, Panel, inset, inside},
    },
    protocol::*,
    room::{Room, RoundView, Subject, Want},
    text::{self, Line, Tone, sentence},
};

/// From this width, the answers have a column beside the text.
const WIDE: u16 = 120;
const ANSWERS_WIDTH: u16 = 44;

impl Overlay for Desk {
    fn place(&self) -> Place {
        Place::Body
    }

    fn scope(&self) -> Option<Scope> {
        Some(Scope::Desk)
    }

    fn draw(&self, sight: Sight, area: &mut Rect, frame: &mut Frame) -> Drawn {
        let Some(view) = sight.view(usize::from(ANSWERS_WIDTH) - 4) else {
            return Drawn::default();
        };
        let round = self.round.as_ref().and_then(|pinned| pinned.round(view.room));
        let beside = area.width >= WIDE
            && self.reader().is_none_or(|reader| reader.view() != ReaderView::SideBySide);
        if let Some(round) = round.filter(|_| beside) {
            let side = take_right(area, ANSWERS_WIDTH);
            let rows = inset(reviews::with_previous(view, &round, 12), inside(side).width);
            let title = Line::of(sight.keymap.key_of(Name::Answers), Tone::Key)
                .with(" Answers", Tone::Plain);
            frame.screen.panels.push(Panel::framed(
                side,
                Border { title, ..Border::default() },
                rows,
            ));
        }

        let mut inner = inside(*area);
        let width = usize::from(inner.width).saturating_sub(2);
        let notes = self.notes(sight, round.as_ref(), beside);
        let banner =
            self.warnings(view.room).into_iter().chain(notes.iter().map(|it| it.truncated(width)));
        let mut rows = inset(banner, inner.width);
        rows.truncate(usize::from(inner.height / 2));
        rows.extend(
            (!rows.is_empty()).then(|| Line::of("┄".repeat(inner.width.into()), Tone::Border)),
        );
        take_top(&mut inner, rows.len());
        frame.shown.regions.push((inner, Region::Body));
        let (text, drawn) = self.text(sight, inner, true);
        rows.extend(text);

        let mut border =
            Border { focused: true, title: self.title(view.room, width), ..Border::default() };
        border.bottom_right = drawn.reader.as_ref().map(position).unwrap_or_default();
        frame.screen.panels.push(Panel::framed(*area, border, rows));
        drawn
    }

    fn take_drawn(&mut self, drawn: Drawn) {
        self.shown |= drawn.legible;
        if let Some((reader, drawn)) = self.reader_mut().zip(drawn.reader) {
            *reader = drawn;
        }
    }

    fn follow(&mut self, room: &Room, comparisons: &mut Comparisons) {
        self.sync(room, comparisons);
    }

    fn scroller(&mut self) -> Option<Scroller<'_>> {
        self.reader_mut().map(Scroller::Reader)
    }

    fn subject(&self) -> Option<Subject> {
        Some(self.topic())
    }

    fn selected_text(&self) -> Option<String> {
        Some(self.reader()?.quote()?.text)
    }

    fn wants(&self, _: &Room) -> Vec<(ArtifactId, Pick)> {
        self.versions()
    }
}

impl Desk {
    /// The name gives way first, so that the hash and the count of hidden characters always show.
    pub fn title(&self, room: &Room, width: usize) -> Line {
        let mut parts = Vec::new();
        if let Some(target) = &self.target {
            let VersionHead { ordinal, sha256, .. } = &target.version.head;
            let from = self
                .old
                .as_ref()
                .map(|old| format!("v{} → ", old.version.head.ordinal))
                .unwrap_or_default();
            let unmatched = self.round.as_ref().is_some_and(|pinned| {
                pinned.round(room).is_none_or(|round| round.record.is_none())
            });
            let (verdict, tone) = match (self.mismatch(room), &target.computed) {
                (Some(_), _) => ("✗ mismatch", Tone::Bad),
                (None, None) => ("asserted, not verified", Tone::Warn),
                (None, Some(_)) if unmatched => ("?", Tone::Warn),
                (None, Some(_)) => ("✓", Tone::Good),
            };
            parts.push(Line::of(format!("{from}v{ordinal}"), Tone::Plain));
            parts.push(muted(format!("sha256 {} ", sha256.short())).with(verdict, tone));
        }
        parts.extend(self.reader().map(hidden));
        let facts = dotted(parts);
        let name = Line::of(room.artifact_name(&self.artifact), Tone::Strong)
            .truncated(width.saturating_sub(facts.width() + 5).max(4));
        dotted([name, facts])
    }

    /// What the reader must not miss, in full.
    pub fn warnings(&self, room: &Room) -> Vec<Line> {
        let mismatch = self.mismatch(room).map(|why| {
            Line::of(format!("✗ Approval is impossible. {}", sentence(&why)), Tone::Bad)
        });
        let base = self
            .base_trouble
            .as_ref()
            .map(|why| Line::of(format!("▲ Not compared with the base: {why}."), Tone::Warn));
        mismatch.into_iter().chain(base).map(|line| line.hanging(2)).collect()
    }

    /// A row each: where the round stands, and what else there is to know.
    fn notes(&self, sight: Sight, round: Option<&RoundView>, answers_beside: bool) -> Vec<Line> {
        let Some((room_view, view)) = sight.room_view.zip(sight.view(0)) else { return Vec::new() };
        let room = view.room;
        let key = |name, words: &str| {
            Line::of(sight.keymap.key_of(name), Tone::Key).with(format!(" {words}"), Tone::Muted)
        };
        let parts =
            self.response(&room_view.writing).into_iter().chain(self.comments(&room_view.writing));
        let response = parts.map(|(_, text)| text.chars().count()).reduce(|all, more| all + more);
        let mut notes = Vec::new();
        if let Some(pinned) = &self.round
            && let Err(why) = pinned.open(room)
        {
            notes.push(Line::of(format!("▲ {}", sentence(&why)), Tone::Warn));
            let next = pinned.successor(room).map(|_| key(Name::NewRound, "opens the new round"));
            let late = response.map(|_| key(Name::LateNote, "sends what you wrote as a late note"));
            notes.push(dotted(next.into_iter().chain(late)));
        }
        let document = room.artifacts.get(&self.artifact).zip(self.target.as_ref());
        if let Some(round) = round.filter(|_| !answers_beside) {
            let number = round.number().map(|number| muted(format!("round {number}")));
            let answers = round
                .answers()
                .into_iter()
                .map(|(id, answer)| reviews::verdict(view, round, answer).0.join(view.person(id)));
            notes.push(dotted(number.into_iter().chain([reviews::standing(round)]).chain(answers)));

            let objections = [Some(*round), round.previous()]
                .into_iter()
                .flatten()
                .filter_map(|round| round.record);
            for (number, objection) in objections
                .flat_map(|(number, record)| record.objections().map(move |it| (number, it)))
                .take(2)
            {
                let said = objection
                    .body
                    .as_deref()
                    .unwrap_or_default()
                    .split_whitespace()
                    .take(60)
                    .collect::<Vec<_>>()
                    .join(" ");
                let by = Line::of("✗ ", Tone::Bad).join(view.person(&objection.reviewer_id));
                notes.push(
                    by.with(format!(" in round {number}: "), Tone::Muted).with(said, Tone::Plain),
                );
            }
            notes.extend(round.checkpoint().map(reviews::checkpoint));
        } else if let Some((document, target)) = document.filter(|_| round.is_none()) {
            notes.push(artifacts::reviews_of(view, &document.artifact, &target.version.head.id));
        }
        if let Some((document, target)) = document {
            let head = &target.version.head;
            if document.artifact.current_revision_id != head.id {
                let number = document
                    .newest()
                    .map(|newest| format!(", v{}", newest.ordinal))
                    .unwrap_or_default();
                notes.push(dotted([
                    Line::of(
                        format!("▲ A newer version exists{number}. This is v{}.", head.ordinal),
                        Tone::Warn,
                    ),
                    key(Name::Version, "reads another"),
                ]));
            }
            if self.base == Base::None && head.ordinal.0 > 1 && target.computed.is_some() {
                notes.push(dotted([
                    muted("The full text"),
                    key(Name::Base, "compares it with the previous round or version"),
                ]));
            }
        }
        notes.extend(response.map(|length| {
            let size = text::count(length, "character");
            dotted([
                Line::of(format!("✎ Your response so far: {size}, not sent"), Tone::Accent),
                key(Name::EditResponse, "edits it"),
            ])
        }));
        notes.retain(|note| !note.is_empty());
        notes
    }

    /// The text itself, or what there is instead.
    pub fn text(&self, sight: Sight, area: Rect, cursor: bool) -> (Vec<Line>, Drawn) {
        let mut reader = self.reader().cloned();
        let rows = match (&self.target, &mut reader) {
            (_, Some(reader)) => reader.lay_out(area.width, area.height, cursor),
            (Some(target), None) if target.computed.is_none() => {
                inset(target.version.external.iter().flat_map(reference), area.width)
            }
            (target, None) => {
                let failed = Want::Version(self.artifact.clone(), self.pick.clone());
                let waiting =
                    sight.view(0).filter(|_| target.is_none()).map(|it| it.awaiting(&failed));
                let waiting = waiting.unwrap_or_else(|| Line::of("comparing…", Tone::Faint));
                return (inset([waiting], area.width), Drawn::default());
            }
        };
        (rows, Drawn::of_reader(reader, area.height > 0 && area.width >= 10))
    }
}

fn reference(external: &ExternalReference) -> Vec<Line> {
    let plain = |text: &str| Line::of(text, Tone::Plain);
    vec![
        fact("Repository", plain(&external.uri)),
        fact("Commit", plain(&external.provider_revision)),
        fact("Path", plain(external.path.as_deref().unwrap_or("none given"))),
        Line::new(),
        Line::of(
            "▲ This reference is asserted, not verified. roomwatch fetches nothing.",
            Tone::Warn,
        ),
    ]
}

pub fn hidden(reader: &Reader) -> Line {
    match reader.comparison().hidden_count() {
        0 => Line::new(),
        count => Line::of(format!("▲ {}", text::count(count, "hidden character")), Tone::Warn),
    }
}

pub fn position(reader: &Reader) -> Line {
    let coarse = if reader.comparison().is_coarse() { "exact but coarse" } else { "" };
    dotted([Line::of(coarse, Tone::Warn), muted(reader.view().name()), muted(reader.position())])
}
