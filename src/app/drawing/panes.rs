//! The body of the screen as panes.

use ratatui::layout::Rect;

use crate::{
    app::{App, Frame, input::Region},
    layout::{
        dashboard::arrange,
        geometry::{Pane, take_right, take_top},
        list::{List, Shown},
        panes::{Contents, dotted, muted},
        screen::{Border, Panel, indented, inset, inside},
    },
    text::{Line, Tone},
};

/// From this width, the selected stall or room is shown beside its list.
const ASIDE_FROM: u16 = 120;
/// The rows that the comparison under the artifacts asks for.
const PREVIEW_ROWS: usize = 12;

impl App {
    pub(super) fn draw_panes(
        &self,
        mut area: Rect,
        focus: Pane,
        dashboard: bool,
        frame: &mut Frame,
    ) {
        if self.current.is_some() {
            self.draw_tabs(&mut area, focus, frame);
        }
        if area.width >= ASIDE_FROM && !self.zoomed && !focus.is_on_dashboard() {
            let (mut rest, columns) = (area, area.width * 2 / 5);
            let side = take_right(&mut rest, columns);
            let room = inside(side);
            if let Some((title, lines)) =
                self.aside(focus, usize::from(room.width).saturating_sub(2), room.height.into())
            {
                let border = Border { title: muted(title), ..Border::default() };
                frame.screen.panels.push(Panel::framed(
                    side,
                    border,
                    inset(lines.into_iter().take(room.height.into()), room.width),
                ));
                area = rest;
            }
        }
        let panes = if dashboard && focus.is_on_dashboard() {
            arrange(area, focus, |pane, width| self.rows_wanted(pane, width, area.height.into()))
        } else {
            vec![(focus, area)]
        };
        for (pane, area) in &panes {
            let title =
                self.pane_title(*pane, if *pane == focus { Tone::Strong } else { Tone::Plain });
            let mut border = Border { focused: *pane == focus, title, ..Border::default() };
            let rows = match pane {
                Pane::Timeline => self.timeline_rows(inside(*area), frame),
                Pane::Artifacts => self.artifact_rows(inside(*area), &mut border, frame),
                _ => self.list_rows(*pane, inside(*area), &mut border, frame),
            };
            frame.screen.panels.push(Panel::framed(*area, border, rows));
        }
        frame.shown.panes.extend(panes.into_iter().map(|(pane, _)| pane));
    }

    /// The rows that all of a pane would take, counted as far as `most`. It has none if it has
    /// neither an item nor a warning.
    fn rows_wanted(&self, pane: Pane, width: u16, most: usize) -> usize {
        let inner = usize::from(width).saturating_sub(2);
        let Contents { source, foot, .. } = self.contents(pane, inner);
        let warns = foot.iter().flat_map(Line::spans).any(|span| span.tone == Tone::Warn);
        if source.count() == 0 {
            // A foot gets a third of its pane at most.
            return if warns { 3 * inset(foot, width).len() } else { 0 };
        }
        // Each item takes a row at least, so in a long list none has to be laid out.
        let (mut rows, foot) = (source.count(), inset(foot, width).len());
        for at in 0..source.count() {
            if rows >= most {
                break;
            }
            rows = rows + source.rows(at, inner).len() - 1;
        }
        (rows + foot).max(3 * foot) + if pane == Pane::Artifacts { PREVIEW_ROWS } else { 0 }
    }

    fn list_rows(
        &self,
        pane: Pane,
        area: Rect,
        border: &mut Border,
        frame: &mut Frame,
    ) -> Vec<Line> {
        frame.shown.regions.push((area, Region::Pane(pane)));
        let contents = self.contents(pane, usize::from(area.width).saturating_sub(2));
        let mut foot = inset(contents.foot, area.width);
        if foot.drain(foot.len().min(usize::from(area.height / 3))..).count() > 0 {
            let cut = foot.pop().map(|row| row.with("…", Tone::Faint).truncated(area.width.into()));
            foot.extend(cut);
        }
        let height = area.height - foot.len() as u16;
        let mut list = self.list(pane).into_owned();
        let shown = list.lay_out(&*contents.source, area.width, height, border.focused);
        describe(&list, &shown, border);
        let unfiltered = list.filter().is_none();
        if pane == Pane::Conversation {
            let exact = Line::of(if self.exact { "exact source" } else { "" }, Tone::Accent);
            border.top_right = dotted([std::mem::take(&mut border.top_right), exact]);
            let legible = unfiltered && height > 0 && area.width > 10;
            frame.shown.conversation = legible.then(|| shown.span.clone());
            if let Some(note) = self.view().and_then(|view| view.unread_note()) {
                border.bottom_right = note;
            }
        }
        let filtering = list.is_filtering();
        frame.shown.lists.push((pane, list));
        let mut rows = match (shown.count, shown.hidden) {
            (0, 0) => inset([muted(contents.empty)], area.width),
            (0, _) if filtering => inset([muted("filtering…")], area.width),
            (0, _) => inset([muted("Nothing here passes the filter.")], area.width),
            _ => shown.rows,
        };
        if !foot.is_empty() {
            rows.resize(height.into(), Line::new());
        }
        rows.extend(foot);
        rows
    }

    fn timeline_rows(&self, area: Rect, frame: &mut Frame) -> Vec<Line> {
        frame.shown.regions.push((area, Region::Body));
        let Some(view) = self.view() else { return Vec::new() };
        let (timeline, now) =
            (frame.shown.timeline.insert(view.timeline.clone()), self.sight().now);
        let rows = timeline.lay_out(
            &view.room,
            now,
            &self.zone,
            area.width.saturating_sub(2),
            area.height,
        );
        rows.into_iter().map(|row| indented(" ", row)).collect()
    }

    /// The artifacts, and under them the comparison that follows the selection.
    fn artifact_rows(&self, mut area: Rect, border: &mut Border, frame: &mut Frame) -> Vec<Line> {
        let (width, source) = (usize::from(area.width), self.contents(Pane::Artifacts, 0).source);
        let most = usize::from(area.height / 3).max(2);
        let needed: usize = (0..source.count().min(most))
            .map(|at| source.rows(at, width.saturating_sub(2)).len())
            .sum();
        if needed == 0 {
            return self.list_rows(Pane::Artifacts, area, border, frame);
        }
        let list_area = take_top(&mut area, needed.min(most));
        let mut rows = self.list_rows(Pane::Artifacts, list_area, border, frame);
        rows.resize(list_area.height.into(), Line::new());

        let preview = self.view().and_then(|view| Some((&view.room, &view.preview.as_ref()?.1)));
        let Some((room, desk)) = preview else { return rows };
        let rule = Line::of("┄ ", Tone::Border)
            .join(desk.title(room, width.saturating_sub(4)))
            .with(" ", Tone::Plain);
        let rest = width.saturating_sub(rule.width());
        rows.push(rule.with("┄".repeat(rest), Tone::Border));
        take_top(&mut area, 1);
        let warnings = inset(desk.warnings(room), area.width);
        take_top(&mut area, warnings.len());
        let (text, drawn) = desk.text(self.sight(), area, false);
        frame.shown.preview = Some(drawn);
        rows.extend(warnings.into_iter().chain(text));
        rows
    }
}

/// Says in the border what narrows a list, and how much of it is out of sight.
pub fn describe(list: &List, shown: &Shown, border: &mut Border) {
    let filter = list.filter().map(|filter| {
        let hidden = if list.is_filtering() {
            "filtering…".into()
        } else {
            format!("{} hidden", shown.hidden)
        };
        Line::of(format!("filter {}: {hidden}", filter.text), Tone::Warn)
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
