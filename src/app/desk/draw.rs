//! The review desk on screen: what is being read, what to beware of, and the text.

use ratatui::layout::Rect;

use super::{
    DESK, Desk, DeskIntent, Supply,
    commands::{ANSWERS, FILES},
    files::Files,
};
use crate::{
    app::{
        Frame,
        background::Background,
        commands::Scope,
        context::Context,
        frames::Region,
        intent::{Intent, Planned},
        overlays::{Drawn, Overlay, Placement, ReaderIntent, Scroller},
        panes::reviews,
        scene::Scene,
        viewer::{hidden, position},
    },
    change::Source,
    layout::{
        geometry::{take_bottom, take_left, take_right, take_top},
        lines::{dotted, fact, muted},
        list::List,
        reader::{Reader, View as ReaderView},
        screen::{Border, Panel, indented, inset, inside},
        source::{Item, ItemKey},
    },
    protocol::*,
    room::{KnownVersion, Room, Subject, Unread, Want},
    store::Clones,
    text::{Line, Tone, sentence},
};

/// From this width, the answers have a column beside the text.
const WIDE: u16 = 136;
const ANSWERS_WIDTH: u16 = 44;
/// From this width, a change has its list of files beside the text.
const WIDE_FOR_FILES: u16 = 100;
/// One objection stands above the text for every so many rows.
const ROWS_AN_OBJECTION: u16 = 16;

impl Overlay for Desk {
    fn placement(&self) -> Placement {
        Placement::Body
    }

    fn scope(&self) -> &'static Scope {
        &DESK
    }

    fn draw(&self, cx: &Context, area: &mut Rect, frame: &mut Frame) -> Drawn {
        let Some(view) = cx.view(usize::from(ANSWERS_WIDTH) - 4) else {
            return Drawn::default();
        };
        let whole_width = area.width;
        let list = self.draw_list(cx, area, frame);
        let round = self.round.as_ref().and_then(|pinned| pinned.round(view.room));
        let has_room = self.reader().is_none_or(|it| it.view() != ReaderView::SideBySide);
        if let Some(files) = self.code().filter(|_| has_room && area.width >= WIDE_FOR_FILES) {
            let side = take_left(area, (area.width / 4).clamp(28, 44));
            frame.screen.panels.push(files.panel(side, cx.key_of(&FILES), self.earlier()));
        }
        let beside = has_room && area.width >= WIDE;
        if let Some(round) = round.filter(|_| beside) {
            let side = take_right(area, ANSWERS_WIDTH);
            let rows = inset(reviews::rows::with_earlier(view, &round, 1, 12), inside(side).width);
            let title = Line::of(cx.key_of(&ANSWERS), Tone::Key).with(" Answers", Tone::Plain);
            frame.screen.panels.push(Panel::framed(
                side,
                Border { title, ..Border::default() },
                rows,
            ));
        }

        let mut inner = inside(*area);
        let width = usize::from(inner.width).saturating_sub(2);
        let notes =
            self.notes(cx, round.as_ref(), beside, usize::from(inner.height / ROWS_AN_OBJECTION));
        let most = usize::from(inner.height / 2);
        let mut rows = inset(self.warnings(view.room), inner.width);
        // The notes give way to what others wrote, which stands after the first of them.
        let others = self.others_rows(cx, width, (most / 2 + 1).max(2));
        let mut notes = notes.iter().map(|note| note.truncated(width));
        let banner = notes.next().into_iter().chain(others).chain(notes);
        rows.extend(banner.map(|row| indented(" ", row)));
        rows.truncate(most);
        rows.extend(
            (!rows.is_empty()).then(|| Line::of("┄".repeat(inner.width.into()), Tone::Border)),
        );
        take_top(&mut inner, rows.len());
        frame.shown.regions.push((inner, Region::Body));
        let (text, mut drawn) = self.text(cx, inner, true);
        rows.extend(text);

        let mut border = Border {
            focused: list.is_none(),
            title: self.title(view.room, width),
            ..Border::default()
        };
        let file =
            self.code().map(|it| muted(format!("file {} of {}", it.at() + 1, it.views().len())));
        border.bottom_right = dotted(file.into_iter().chain(drawn.reader.as_ref().map(position)));
        frame.screen.panels.push(Panel::framed(*area, border, rows));
        drawn.list = list;
        drawn.width = whole_width.into();
        drawn
    }

    fn take_drawn(&mut self, drawn: Drawn) {
        self.shown |= drawn.legible;
        self.width = drawn.width;
        if let Some((open, drawn)) = self.list.as_mut().zip(drawn.list) {
            open.list = drawn;
        }
        if let Some((files, reader)) = self.files.as_mut().zip(drawn.reader) {
            files.current_mut().take_drawn(reader, drawn.legible);
        }
    }

    fn scroller(&mut self) -> Option<Scroller<'_>> {
        match &mut self.list {
            Some(open) => Some(Scroller::List(&mut open.list, open.keys.clone())),
            None => Some(Scroller::Text(self.files.as_mut()?)),
        }
    }

    fn searched(&mut self) -> Option<Scroller<'_>> {
        Some(Scroller::Text(self.files.as_mut()?))
    }

    fn follow(&mut self, cx: &Context, background: &mut Background) {
        let Some(open) = cx.open() else { return };
        let clones = Clones(cx.settings.config.clones.clone());
        let mut supply = Supply {
            room: &open.room,
            clones: Some(&clones),
            progress: &open.writing.progress(&self.artifact),
            has_colour: cx.settings.has_colour,
            background,
        };
        self.sync(&mut supply);
        self.annotate(cx.view_of(open, 0), &open.writing, &mut supply);
    }

    fn open(&self, _: Scene) -> Planned {
        Ok(match self.list {
            Some(_) => Intent::Desk(DeskIntent::ToggleList),
            None => Intent::Reader(ReaderIntent::Fold),
        })
    }

    fn close_part(&mut self) -> bool {
        self.close_list()
    }

    fn reader(&self) -> Option<&Reader> {
        Desk::reader(self)
    }

    fn reader_mut(&mut self) -> Option<&mut Reader> {
        self.files.as_mut()?.reader_mut()
    }

    fn subject(&self) -> Option<Subject> {
        Some(self.topic())
    }

    fn wants(&self, room: &Room) -> Vec<(ArtifactId, Pick)> {
        let authors =
            self.authors.iter().flat_map(|authors| self.shelf.lacking(&authors.picks, room));
        self.versions()
            .into_iter()
            .chain(self.shelf.lacking(&self.threads.picks, room))
            .chain(authors)
            .collect()
    }
}

impl Desk {
    /// Takes the rows that the list of comments needs, up to two fifths of them.
    fn draw_list(&self, cx: &Context, area: &mut Rect, frame: &mut Frame) -> Option<List> {
        let mut list = self.list.as_ref()?.list.clone();
        let view = cx.view(usize::from(area.width).saturating_sub(4))?;
        let entries = self.threads.entries();
        let items: Vec<_> = entries
            .iter()
            .zip(0..)
            .map(|(entry, at)| Item::new(ItemKey::Line(at), entry.listed(view)))
            .collect();
        let needed: usize = items.iter().map(|item| item.lines.len()).sum();
        let dock = take_bottom(area, (needed + 2).min(usize::from(area.height) * 2 / 5));
        let shown = list.lay_out(&items, inside(dock).width, inside(dock).height, true);
        let title = dotted(
            [Line::of("Comments", Tone::Strong)].into_iter().chain(super::wording::tally(&entries)),
        );
        let place = self
            .list
            .as_ref()?
            .selected()
            .map(|at| muted(format!("{} of {}", at + 1, items.len())));
        let border = Border {
            focused: true,
            title,
            bottom_right: place.unwrap_or_default(),
            ..Border::default()
        };
        frame.screen.panels.push(Panel::framed(dock, border, shown.rows));
        Some(list)
    }

    /// The name gives way first, so that the hash and the count of hidden characters always show.
    pub fn title(&self, room: &Room, width: usize) -> Line {
        let mut parts = Vec::new();
        if let Some(target) = &self.target {
            let VersionHead { ordinal, sha256, .. } = &target.version.head;
            let from = self.earlier().map(|old| format!("v{old} → ")).unwrap_or_default();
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
            parts.push(match self.files.as_ref().map(|files| &files.change.source) {
                Some(Source::Commit(commit)) if tone != Tone::Bad && target.computed.is_none() => {
                    muted(format!("commit {} ", commit.id.short())).with("✓", Tone::Good)
                }
                _ => muted(format!("sha256 {} ", sha256.short())).with(verdict, tone),
            });
        }
        parts.extend(self.reader().map(hidden));
        let facts = dotted(parts);
        let name = Line::of(room.artifact_name(&self.artifact), Tone::Strong)
            .truncated(width.saturating_sub(facts.width() + 5).max(4));
        dotted([name, facts])
    }

    /// The text itself, or what there is instead.
    pub fn text(&self, cx: &Context, mut area: Rect, cursor: bool) -> (Vec<Line>, Drawn) {
        // A preview has no cursor, and no other way to tell that there are more files.
        let size = self.code().filter(|_| !cursor).map(Files::size);
        let heading = self.code().map(|files| files.heading(self.earlier()));
        let mut rows = inset(size.into_iter().chain(heading), area.width);
        take_top(&mut area, rows.len());
        let mut reader = self.reader().cloned();
        match (&self.target, &mut reader) {
            (_, Some(reader)) => rows.extend(reader.lay_out(area.width, area.height, cursor)),
            (Some(target), None) if self.has_no_text() => {
                rows.extend(inset(reference(target, self.unread()), area.width));
            }
            (target, None) => {
                let failed = Want::Version(self.artifact.clone(), self.pick.clone());
                let waiting =
                    cx.view(0).filter(|_| target.is_none()).map(|it| it.awaiting(&failed));
                let waiting = waiting.unwrap_or_else(|| Line::of("comparing…", Tone::Faint));
                rows.extend(inset([waiting], area.width));
                return (rows, Drawn::default());
            }
        }
        (rows, Drawn::of_reader(reader, area.height > 0 && area.width >= 10))
    }
}

/// What there is to show of a git version that has no text here.
fn reference(known: &KnownVersion, unread: Option<&Unread>) -> Vec<Line> {
    let Some(external) = &known.version.external else { return Vec::new() };
    let plain = |text: &str| Line::of(text, Tone::Plain);
    let mut lines = vec![
        fact("Repository", plain(&external.uri)),
        fact("Commit", plain(&external.provider_revision)),
        fact("Path", plain(external.path.as_deref().unwrap_or("none given"))),
        Line::new(),
    ];
    match unread {
        Some(Unread::Refuted(_)) => {}
        Some(Unread::Unfetched(command)) => lines.extend([
            Line::of(
                "▲ Your clone lacks this commit, and roomwatch fetches nothing. Run this, and open the review again:",
                Tone::Warn,
            ),
            Line::new(),
            Line::new().with_verbatim(command, Tone::Code),
        ]),
        Some(Unread::Unavailable(why)) => {
            lines.push(Line::of(format!("▲ It cannot be shown or checked. {}", sentence(why)), Tone::Warn))
        }
        None if known.computed.is_some() => {
            lines.push(muted("The file is not UTF-8 text, so it cannot be shown."))
        }
        None => lines.push(muted("Open it to read it from your clone.")),
    }
    lines
}
