//! Draws a [`Screen`]. It reads no state and changes none.

use ratatui::{buffer::Buffer, layout::Rect};

use super::paint::Painter;
use crate::{
    layout::screen::{Border, Panel, Screen, inside},
    text::{Line, Tone},
};

pub fn draw(screen: &Screen, painter: &Painter, buffer: &mut Buffer) {
    for Panel { area, wash, border, rows } in &screen.panels {
        if !area.intersects(buffer.area) {
            continue;
        }
        painter.fill(buffer, *area, *wash);
        let content = border.as_ref().map_or(*area, |border| {
            draw_border(border, *area, painter, buffer);
            inside(*area)
        });
        for (row, line) in content.rows().zip(rows) {
            painter.line(buffer, row, line);
        }
    }
}

fn draw_border(border: &Border, area: Rect, painter: &Painter, buffer: &mut Buffer) {
    let tone = if border.focused { Tone::BorderFocus } else { Tone::Border };
    // Focus shows in the weight of the line too, for terminals without colour.
    let [top_left, top_right, bottom_left, bottom_right, across, down] = if border.focused {
        ["┏", "┓", "┗", "┛", "━", "┃"]
    } else {
        ["╭", "╮", "╰", "╯", "─", "│"]
    };
    let width = usize::from(area.width).saturating_sub(2);
    let edge = |start: &str, left: &Line, right: &Line, end: &str| {
        let spaced = |line: &Line, most: usize| match line.is_empty() || most < 3 {
            true => Line::new(),
            false => Line::of(" ", tone).join(line.truncated(most - 2)).with(" ", tone),
        };
        let right = spaced(right, width.saturating_sub(left.width().min(width / 3) + 2));
        let left = spaced(left, width - right.width());
        let rule = across.repeat(width - right.width() - left.width());
        Line::of(start, tone).join(left).with(rule, tone).join(right).with(end, tone)
    };
    let side = Line::of(down, tone);
    let painted = buffer.area;
    for row in area.rows().filter(|row| row.intersects(painted)) {
        if row.y == area.y {
            painter.line(buffer, row, &edge(top_left, &border.title, &border.top_right, top_right));
        } else if row.bottom() == area.bottom() {
            painter.line(
                buffer,
                row,
                &edge(bottom_left, &Line::new(), &border.bottom_right, bottom_right),
            );
        } else {
            painter.line(buffer, row, &side);
            painter.line(
                buffer,
                Rect { x: row.right().saturating_sub(1), width: row.width.min(1), ..row },
                &side,
            );
        }
    }
}
