//! The review desk on screen: what is being read, what to beware of, and the text.

use ratatui::layout::Rect;

use crate::{
    app::{
        App,
        desk::{Base, Desk},
        input::Region,
        overlay::Overlay,
        plans::reviews::RESPONSE,
    },
    layout::{
        geometry::{take_right, take_top},
        panes::{artifacts, dotted, fact, muted, reviews},
        reader::{Reader, View as ReaderView},
        screen::{Border, Panel, Screen, inset, inside},
    },
    protocol::*,
    room::{RoundView, Want},
    text::{self, Line, Tone, sentence},
};

/// From this width, the answers have a column beside the text.
const WIDE: u16 = 120;
const ANSWERS_WIDTH: u16 = 44;

impl App {
    pub(super) fn lay_out_desk(&mut self, mut area: Rect, screen: &mut Screen) {
        let Some((room, at)) = self
            .view()
            .map(|view| view.room.clone())
            .zip(self.overlays.iter().rposition(Overlay::fills_body))
        else {
            return;
        };
        let Overlay::Desk(mut desk) = self.overlays.remove(at) else { return };
        desk.sync(&room, &mut self.comparisons);
        let round = desk.round.as_ref().and_then(|pinned| pinned.round(&room));
        let beside = area.width >= WIDE
            && desk.reader().is_none_or(|reader| reader.view() != ReaderView::SideBySide);
        if let Some((round, view)) = round.filter(|_| beside).zip(self.view()) {
            let side = take_right(&mut area, ANSWERS_WIDTH);
            let lines = reviews::with_previous(
                self.looking_at(view, usize::from(ANSWERS_WIDTH) - 4),
                &round,
                12,
            );
            let title =
                Line::of(self.keymap.key_of("answers"), Tone::Key).with(" Answers", Tone::Plain);
            screen.panels.push(Panel::framed(
                side,
                Border { title, ..Border::default() },
                inset(lines, inside(side).width),
            ));
        }

        let mut inner = inside(area);
        let width = usize::from(inner.width).saturating_sub(2);
        let mut banner = self.desk_warnings(&desk);
        banner.extend(
            self.desk_notes(&desk, round.as_ref(), beside)
                .into_iter()
                .map(|note| note.truncated(width)),
        );
        let mut rows = inset(banner, inner.width);
        rows.truncate(usize::from(inner.height / 2));
        rows.extend(
            (!rows.is_empty()).then(|| Line::of("┄".repeat(inner.width.into()), Tone::Border)),
        );
        take_top(&mut inner, rows.len());
        self.regions.push((inner, Region::Body));
        rows.extend(self.desk_text(&mut desk, inner, true));

        let mut border =
            Border { focused: true, title: self.desk_title(&desk, width), ..Border::default() };
        border.bottom_right = desk.reader().map(position).unwrap_or_default();
        screen.panels.push(Panel::framed(area, border, rows));
        self.overlays.insert(at, Overlay::Desk(desk));
    }

    /// The name gives way first, so that the hash and the count of hidden characters always show.
    pub(super) fn desk_title(&self, desk: &Desk, width: usize) -> Line {
        let Some(room) = self.view().map(|view| &view.room) else { return Line::new() };
        let mut parts = Vec::new();
        if let Some(target) = &desk.target {
            let VersionHead { ordinal, sha256, .. } = &target.version.head;
            let from = desk
                .old
                .as_ref()
                .map(|old| format!("v{} → ", old.version.head.ordinal))
                .unwrap_or_default();
            let unmatched = desk.round.as_ref().is_some_and(|pinned| {
                pinned.round(room).is_none_or(|round| round.record.is_none())
            });
            let (verdict, tone) = match (desk.mismatch(room), &target.computed) {
                (Some(_), _) => ("✗ mismatch", Tone::Bad),
                (None, None) => ("asserted, not verified", Tone::Warn),
                (None, Some(_)) if unmatched => ("?", Tone::Warn),
                (None, Some(_)) => ("✓", Tone::Good),
            };
            parts.push(Line::of(format!("{from}v{ordinal}"), Tone::Plain));
            parts.push(muted(format!("sha256 {} ", sha256.short())).with(verdict, tone));
        }
        parts.extend(desk.reader().map(hidden));
        let facts = dotted(parts);
        let name = Line::of(room.artifact_name(&desk.artifact), Tone::Strong)
            .truncated(width.saturating_sub(facts.width() + 5).max(4));
        dotted([name, facts])
    }

    /// What the reader must not miss, in full.
    pub(super) fn desk_warnings(&self, desk: &Desk) -> Vec<Line> {
        let Some(room) = self.view().map(|view| &view.room) else { return Vec::new() };
        let mismatch = desk.mismatch(room).map(|why| {
            Line::of(format!("✗ Approval is impossible. {}", sentence(&why)), Tone::Bad)
        });
        let base = desk
            .base_trouble
            .as_ref()
            .map(|why| Line::of(format!("▲ Not compared with the base: {why}."), Tone::Warn));
        mismatch.into_iter().chain(base).map(|line| line.hanging(2)).collect()
    }

    /// A row each: where the round stands, and what else there is to know.
    fn desk_notes(
        &self,
        desk: &Desk,
        round: Option<&RoundView>,
        answers_beside: bool,
    ) -> Vec<Line> {
        let Some(room_view) = self.view() else { return Vec::new() };
        let (view, room) = (self.looking_at(room_view, 0), &room_view.room);
        let key = |name, words: &str| {
            Line::of(self.keymap.key_of(name), Tone::Key).with(format!(" {words}"), Tone::Muted)
        };
        let response = desk.draft_key().and_then(|draft| room_view.drafts.text(&draft, RESPONSE));
        let mut notes = Vec::new();
        if let Some(pinned) = &desk.round
            && let Err(why) = pinned.open(room)
        {
            notes.push(Line::of(format!("▲ {}", sentence(&why)), Tone::Warn));
            let next = pinned.successor(room).map(|_| key("new-round", "opens the new round"));
            let late = response.map(|_| key("late-note", "sends what you wrote as a late note"));
            notes.push(dotted(next.into_iter().chain(late)));
        }
        let document = room.artifacts.get(&desk.artifact).zip(desk.target.as_ref());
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
                    key("version", "reads another"),
                ]));
            }
            if desk.base == Base::None && head.ordinal.0 > 1 && target.computed.is_some() {
                notes.push(dotted([
                    muted("The full text"),
                    key("base", "compares it with the previous round or version"),
                ]));
            }
        }
        notes.extend(response.map(|text| {
            let size = text::count(text.chars().count(), "character");
            dotted([
                Line::of(format!("✎ Your response so far: {size}, not sent"), Tone::Accent),
                key("edit-response", "edits it"),
            ])
        }));
        notes.retain(|note| !note.is_empty());
        notes
    }

    /// The text itself, or what there is instead.
    pub(super) fn desk_text(&self, desk: &mut Desk, area: Rect, cursor: bool) -> Vec<Line> {
        let legible = area.height > 0 && area.width >= 10;
        let rows = match (desk.target.clone(), desk.reader_mut()) {
            (_, Some(reader)) => reader.lay_out(area.width, area.height, cursor),
            (Some(target), None) if target.computed.is_none() => {
                inset(target.version.external.iter().flat_map(reference), area.width)
            }
            (target, None) => {
                let failed = Want::Version(desk.artifact.clone(), desk.pick.clone());
                let waiting = self
                    .view()
                    .map(|view| self.looking_at(view, 0).awaiting(&failed))
                    .filter(|_| target.is_none());
                return inset(
                    [waiting.unwrap_or_else(|| Line::of("comparing…", Tone::Faint))],
                    area.width,
                );
            }
        };
        desk.shown |= legible;
        rows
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

pub(super) fn hidden(reader: &Reader) -> Line {
    match reader.comparison().hidden_count() {
        0 => Line::new(),
        count => Line::of(format!("▲ {}", text::count(count, "hidden character")), Tone::Warn),
    }
}

pub(super) fn position(reader: &Reader) -> Line {
    let coarse = if reader.comparison().is_coarse() { "exact but coarse" } else { "" };
    dotted([Line::of(coarse, Tone::Warn), muted(reader.view().name()), muted(reader.position())])
}
