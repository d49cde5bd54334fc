//! What sits below the body (a form, a confirmation, a prompt), and the picker that floats over it.

use ratatui::layout::{Position, Rect};

use super::{desk, form, panes::describe};
use crate::{
    app::{
        App,
        input::Region,
        overlay::{Overlay, Purpose},
        plans::speech,
    },
    layout::{
        geometry::take_bottom,
        panes::{dotted, muted},
        screen::{Border, Panel, Screen, indented, inside},
        source::Item,
    },
    room::time_left,
    text::{Line, Tone, Wash},
};

/// A confirmation counts as shown with this many of its rows on screen, or with all of them.
const ROWS_THAT_MATTER: usize = 6;
const LEGIBLE_WIDTH: u16 = 20;

impl App {
    pub(super) fn lay_out_dock(&mut self, area: &mut Rect, screen: &mut Screen) {
        let floor = self.floor_note();
        match self.overlays.last_mut() {
            Some(Overlay::Form(open)) => {
                let most = usize::from(area.height * 2 / 3).max(3).saturating_sub(2);
                let (rows, cursor) =
                    form::rows(open, usize::from(area.width).saturating_sub(4), most);
                let dock = take_bottom(area, rows.len() + 2);
                let border = Border {
                    focused: true,
                    title: Line::of(&open.spec.title, Tone::Strong),
                    top_right: floor.filter(|_| open.spec.speech).unwrap_or_default(),
                    bottom_right: form::length(open),
                };
                screen.cursor =
                    cursor.and_then(|(column, row)| place(inside(dock), column + 1, row));
                screen.panels.push(Panel::framed(
                    dock,
                    border,
                    rows.into_iter().map(|row| indented(" ", row)).collect(),
                ));
            }
            Some(Overlay::Confirm(confirm)) => {
                let (lines, width) = (confirm.lines(), area.width.saturating_sub(2));
                let most = usize::from(if confirm.proposal.previews.is_empty() {
                    area.height
                } else {
                    area.height / 2
                });
                let needed = lines
                    .iter()
                    .take(most.max(ROWS_THAT_MATTER))
                    .map(|line| line.wrap(usize::from(width).saturating_sub(2)).len())
                    .sum::<usize>();
                let dock = take_bottom(area, (needed + 2).min(most));
                let shown =
                    confirm.list.lay_out(&Item::each_of(lines), width, inside(dock).height, false);
                confirm.shown =
                    shown.rows.len() >= needed.min(ROWS_THAT_MATTER) && width >= LEGIBLE_WIDTH;
                let title = Line::of(format!("{}?", confirm.proposal.what), Tone::Warn);
                let mut border = Border { focused: true, title, ..Border::default() };
                describe(&confirm.list, &shown, &mut border);
                screen
                    .panels
                    .push(Panel { wash: Wash::Panel, ..Panel::framed(dock, border, shown.rows) });
            }
            Some(Overlay::Prompt(purpose, typed)) => {
                let (label, hint) = match purpose {
                    Purpose::Search => (" Search ", ""),
                    Purpose::Filter => (" Filter ", "words, @participant, is:state, is:mine"),
                };
                let dock = take_bottom(area, 1);
                let (rows, (column, _)) = form::typed_rows(
                    typed,
                    hint,
                    usize::from(dock.width).saturating_sub(label.len()),
                    1,
                );
                screen.cursor = place(dock, label.len() + column, 0);
                screen.panels.push(Panel::plain(
                    dock,
                    Wash::None,
                    rows.into_iter().map(|row| Line::of(label, Tone::Key).join(row)).collect(),
                ));
            }
            _ => {}
        }
    }

    /// Where the user stands with the speaking turn.
    fn floor_note(&self) -> Option<Line> {
        let room = &self.view()?.room;
        let turn = room.turn.as_ref()?;
        Some(match (turn.own_grant(), &turn.own) {
            (Some(grant), _) => Line::of(
                format!("▶ the floor is yours, {}", time_left(grant.expires_at, self.now_in(room))),
                Tone::Good,
            ),
            (None, Some(own)) => {
                Line::of(format!("◇ you are {}", speech::place(own)), Tone::Accent)
            }
            (None, None) => muted("needs the speaking turn"),
        })
    }

    /// Fills the body with what a confirmation is about, if it has a comparison to show.
    pub(super) fn lay_out_preview(&mut self, area: Rect, screen: &mut Screen) -> bool {
        let Some(Overlay::Confirm(confirm)) = self.overlays.last_mut() else { return false };
        let (at, count) = (confirm.preview, confirm.proposal.previews.len());
        let Some((title, viewer)) = confirm.proposal.previews.get_mut(at) else { return false };
        let inner = inside(area);
        let mut border = Border { title: Line::of(title, Tone::Strong), ..Border::default() };
        border.top_right = Line::of(
            if count > 1 { format!("{} of {count}", at + 1) } else { String::new() },
            Tone::Accent,
        );
        let mut rows = vec![Line::of(" comparing…", Tone::Faint)];
        if let Some(reader) = viewer.sync(&mut self.comparisons) {
            rows = reader.lay_out(inner.width, inner.height, false);
            border.bottom_right = dotted([desk::hidden(reader), desk::position(reader)]);
            confirm.previews_shown += usize::from(confirm.previews_shown == at && inner.height > 0);
        }
        self.regions.push((inner, Region::Body));
        screen.panels.push(Panel::framed(area, border, rows));
        true
    }

    pub(super) fn lay_out_picker(&self, terminal: Rect, screen: &mut Screen) {
        let Some(Overlay::Picker(picker)) = self.overlays.last() else { return };
        let (width, height) = (
            terminal.width.min(76),
            terminal.height.saturating_sub(4).min(picker.choices.len().min(14) as u16 + 5),
        );
        let area =
            Rect::new((terminal.width - width) / 2, (terminal.height - height) / 3, width, height);
        let (inner, room) = (inside(area), usize::from(width).saturating_sub(4));
        let (query, (column, _)) =
            form::typed_rows(&picker.query, "type to narrow the list", room.saturating_sub(2), 1);
        let mut rows: Vec<_> =
            query.into_iter().map(|row| Line::of(" › ", Tone::Key).join(row)).collect();
        rows.push(Line::of("─".repeat(inner.width.into()), Tone::Border));

        let fit = usize::from(inner.height).saturating_sub(3).max(1);
        let first = (picker.cursor + 1).saturating_sub(fit);
        for (place, choice) in
            picker.matches.iter().map(|at| &picker.choices[*at]).enumerate().skip(first).take(fit)
        {
            let label = Line::of(
                &choice.label,
                if choice.unavailable.is_some() { Tone::Faint } else { Tone::Plain },
            );
            let row = Line::spread(label, choice.detail.clone(), room);
            rows.push(match place == picker.cursor {
                true => Line::of("▌", Tone::Accent).join(row).washed(Wash::Selected),
                false => indented(" ", row),
            });
        }
        rows.resize(fit + 2, Line::new());
        rows.push(
            match picker.matches.get(picker.cursor).map(|at| &picker.choices[*at].unavailable) {
                Some(why) => Line::of(
                    why.as_ref().map(|why| format!(" Not now: {why}")).unwrap_or_default(),
                    Tone::Warn,
                )
                .truncated(room + 1),
                None => muted(" Nothing matches."),
            },
        );
        let border = Border {
            focused: true,
            title: Line::of(picker.title, Tone::Strong),
            top_right: muted(format!("{} of {}", picker.matches.len(), picker.choices.len())),
            ..Border::default()
        };
        screen.cursor = place(inner, column + 3, 0);
        screen.panels.push(Panel { wash: Wash::Panel, ..Panel::framed(area, border, rows) });
    }
}

fn place(area: Rect, column: usize, row: usize) -> Option<Position> {
    let position = Position::new(
        area.x.checked_add(column.try_into().ok()?)?,
        area.y.checked_add(row.try_into().ok()?)?,
    );
    area.contains(position).then_some(position)
}
