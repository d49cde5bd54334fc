//! The body of the screen as panes, or as a page.

use std::{ops::Range, rc::Rc};

use ratatui::layout::Rect;

use crate::{
    app::{
        App,
        desk::Desk,
        input::Region,
        overlay::{Made, Overlay, Topic},
        pin::Pin,
    },
    layout::{
        geometry::{self, Pane, take_right, take_top},
        list::{List, Shown, Spot},
        panes::{dotted, muted},
        screen::{Border, Panel, Screen, indented, inset, inside},
        source::Item,
    },
    room::Subject,
    text::{Line, Tone},
};

/// From this width, the selected stall or room is shown beside its list.
const ASIDE_FROM: u16 = 120;

impl App {
    /// Returns the panes that are on screen.
    pub(super) fn lay_out_panes(
        &mut self,
        mut area: Rect,
        focus: Pane,
        dashboard: bool,
        screen: &mut Screen,
    ) -> Vec<Pane> {
        if self.current.is_some() {
            self.lay_out_tabs(&mut area, focus, screen);
        }
        if area.width >= ASIDE_FROM && !self.zoomed && !focus.is_on_dashboard() {
            let (mut rest, columns) = (area, area.width * 2 / 5);
            let side = take_right(&mut rest, columns);
            let room = inside(side);
            if let Some((title, lines)) =
                self.aside(focus, usize::from(room.width).saturating_sub(2), room.height.into())
            {
                let border = Border { title: muted(title), ..Border::default() };
                screen.panels.push(Panel::framed(
                    side,
                    border,
                    inset(lines.into_iter().take(room.height.into()), room.width),
                ));
                area = rest;
            }
        }
        let panes = if dashboard && focus.is_on_dashboard() {
            geometry::dashboard(area)
        } else {
            vec![(focus, area)]
        };
        // The rooms are still finding their order until each has been read once.
        let sorting =
            self.rooms.iter().any(|view| view.needs.is_none() && view.room.link.trouble.is_none());
        let in_use = Some(self.pane).filter(|pane| *pane != Pane::Rooms || !sorting);
        for (pane, _) in panes.iter().filter(|(pane, _)| Some(*pane) != in_use) {
            self.list_mut(*pane).release();
        }
        for (pane, area) in &panes {
            let title =
                self.pane_title(*pane, if *pane == focus { Tone::Strong } else { Tone::Plain });
            let mut border = Border { focused: *pane == focus, title, ..Border::default() };
            let rows = match pane {
                Pane::Timeline => self.timeline_rows(inside(*area)),
                Pane::Artifacts => self.artifact_rows(inside(*area), &mut border),
                _ => self.list_rows(*pane, inside(*area), &mut border),
            };
            screen.panels.push(Panel::framed(*area, border, rows));
        }
        panes.into_iter().map(|(pane, _)| pane).collect()
    }

    fn list_rows(&mut self, pane: Pane, area: Rect, border: &mut Border) -> Vec<Line> {
        self.regions.push((area, Region::Pane(pane)));
        let contents = self.contents(pane, usize::from(area.width).saturating_sub(2));
        let mut foot = inset(contents.foot, area.width);
        foot.truncate(usize::from(area.height / 3));
        let height = area.height - foot.len() as u16;
        let list = self.list_mut(pane);
        let shown = list.lay_out(&*contents.source, area.width, height, border.focused);
        describe(list, &shown, border);
        let unfiltered = list.filter().is_none();
        if pane == Pane::Conversation {
            self.note_conversation(
                Some(&shown.span).filter(|_| unfiltered && height > 0 && area.width > 10),
            );
            if let Some(new) = self.view().map(|view| view.unread()).filter(|new| *new > 0) {
                border.bottom_right = Line::of(format!("↓ {new} new"), Tone::Accent);
            }
        }
        let mut rows = match (shown.count, shown.hidden) {
            (0, 0) => inset([muted(contents.empty)], area.width),
            (0, _) => inset([muted("Nothing here passes the filter.")], area.width),
            _ => shown.rows,
        };
        if !foot.is_empty() {
            rows.resize(height.into(), Line::new());
        }
        rows.extend(foot);
        rows
    }

    /// Moves the reading mark and the fences on, by the rows of the conversation that are shown.
    pub(super) fn note_conversation(&mut self, shown: Option<&Range<Spot>>) {
        let Some(view) = self.current.and_then(|at| self.rooms.get_mut(at)) else { return };
        if shown.is_some_and(|shown| shown.end.index >= view.room.history.len())
            && view.room.is_loaded()
        {
            (view.seen, view.at_end) = (Pin::at(&view.room), self.terminal_focused);
            if self.terminal_focused {
                view.mark_read();
            }
        }
        for overlay in &mut self.overlays {
            if let Overlay::Form(form) = overlay {
                form.pin.advance(&view.room, shown);
            }
        }
    }

    fn timeline_rows(&mut self, area: Rect) -> Vec<Line> {
        self.regions.push((area, Region::Body));
        let Some((now, index)) = self.view().map(|view| self.now_in(&view.room)).zip(self.current)
        else {
            return Vec::new();
        };
        let view = &mut self.rooms[index];
        let rows = view.timeline.lay_out(
            &view.room,
            now,
            &self.zone,
            area.width.saturating_sub(2),
            area.height,
        );
        rows.into_iter().map(|row| indented(" ", row)).collect()
    }

    /// The artifacts, and under them the comparison that follows the selection.
    fn artifact_rows(&mut self, mut area: Rect, border: &mut Border) -> Vec<Line> {
        let (width, source) = (usize::from(area.width), self.contents(Pane::Artifacts, 0).source);
        let most = usize::from(area.height / 3).max(2);
        let needed: usize = (0..source.count().min(most))
            .map(|at| source.rows(at, width.saturating_sub(2)).len())
            .sum();
        if needed == 0 {
            return self.list_rows(Pane::Artifacts, area, border);
        }
        let list_area = take_top(&mut area, needed.min(most));
        let mut rows = self.list_rows(Pane::Artifacts, list_area, border);
        rows.resize(list_area.height.into(), Line::new());

        let Some((index, wanted)) = self.current.zip(self.previewed()) else { return rows };
        let room = self.rooms[index].room.clone();
        let kept = self.rooms[index].preview.take().filter(|(made_for, _)| *made_for == wanted);
        let Some((wanted, mut desk)) =
            kept.or_else(|| Some((wanted.clone(), Desk::open(&room, &wanted.0)?)))
        else {
            return rows;
        };
        desk.sync(&room, &mut self.comparisons);
        let rule = Line::of("┄ ", Tone::Border)
            .join(self.desk_title(&desk, width.saturating_sub(4)))
            .with(" ", Tone::Plain);
        let rest = width.saturating_sub(rule.width());
        rows.push(rule.with("┄".repeat(rest), Tone::Border));
        take_top(&mut area, 1);
        let warnings = inset(self.desk_warnings(&desk), area.width);
        take_top(&mut area, warnings.len());
        rows.extend(warnings.into_iter().chain(self.desk_text(&mut desk, area, false)));
        self.rooms[index].preview = Some((wanted, desk));
        rows
    }

    /// What pane 5 compares, with the artifact's newest version so that a new one is noticed.
    fn previewed(&self) -> Option<(Subject, crate::protocol::VersionId)> {
        let room = &self.view()?.room;
        let of_action =
            || match self.selected_subject(Pane::Actions).filter(|_| self.pane == Pane::Actions)? {
                Subject::Action(id) => {
                    room.action(&id)?.target_artifact_id.clone().map(Subject::Artifact)
                }
                _ => None,
            };
        let is_wanted = |subject: &Subject| match subject {
            Subject::Round(id, version) if self.pane != Pane::Artifacts => {
                self.pane == Pane::Reviews
                    || room.round(id, version).is_some_and(|round| round.is_open())
            }
            _ => false,
        };
        let subject =
            of_action().or_else(|| self.selected_subject(Pane::Reviews).filter(is_wanted));
        let subject = subject.or_else(|| self.selected_subject(Pane::Artifacts))?;
        let version = match &subject {
            Subject::Round(_, version) => version,
            Subject::Artifact(id) => &room.artifacts.get(id)?.artifact.current_revision_id,
            _ => return None,
        };
        Some((subject.clone(), version.clone()))
    }

    pub(super) fn lay_out_page(&mut self, area: Rect, screen: &mut Screen) {
        let (inner, Some(Overlay::Page(page))) = (inside(area), self.body()) else { return };
        // A message can be long, and never changes.
        let fixed = matches!(page.topic, Topic::Subject(Subject::Entry(_)) | Topic::Call(_));
        let made =
            page.made.clone().filter(|made| fixed && made.width == inner.width).unwrap_or_else(
                || {
                    let (title, lines) =
                        self.page(&page.topic, usize::from(inner.width).saturating_sub(2));
                    Made { title, width: inner.width, items: Rc::new(Item::each_of(lines)) }
                },
            );
        self.regions.push((inner, Region::Body));
        let Some(Overlay::Page(page)) = self.body_mut() else { return };
        let shown = page.list.lay_out(&*made.items, inner.width, inner.height, true);
        let mut border = Border {
            focused: true,
            title: Line::of(made.title, Tone::Strong),
            ..Border::default()
        };
        describe(&page.list, &shown, &mut border);
        page.made = Some(made);
        screen.panels.push(Panel::framed(area, border, shown.rows));
    }
}

/// Says in the border what narrows a list, and how much of it is out of sight.
pub(super) fn describe(list: &List, shown: &Shown, border: &mut Border) {
    let filter = list.filter().map(|filter| {
        Line::of(format!("filter {}: {} hidden", filter.text, shown.hidden), Tone::Warn)
    });
    let search = list.search.as_ref().map(|needle| {
        Line::of(
            format!("/{}{}", needle.as_str(), if list.is_searching() { " searching…" } else { "" }),
            Tone::Accent,
        )
    });
    border.top_right = dotted(filter.into_iter().chain(search));
    let below = shown.count.saturating_sub(shown.span.end.index);
    border.bottom_right =
        Line::of(if below > 0 { format!("↓ {below} more") } else { String::new() }, Tone::Faint);
}
