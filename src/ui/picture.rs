//! What a terminal shows. Most frames change a few rows, and only those are painted again.

use std::io::{self, Write};

use ratatui::{buffer::Buffer, layout::Rect};

use super::{changes, draw, paint::Painter};
use crate::layout::screen::{Panel, Screen, inside};

pub struct Picture {
    screen: Screen,
    cells: Buffer,
}

impl Picture {
    /// Of a terminal that has just been cleared.
    pub fn blank(area: Rect) -> Self {
        Self { screen: Screen::default(), cells: Buffer::empty(area) }
    }

    pub fn area(&self) -> Rect {
        self.cells.area
    }

    pub fn screen(&self) -> &Screen {
        &self.screen
    }

    /// Sends what differs from the last frame, which must have had the same painter.
    pub fn show(
        &mut self,
        screen: Screen,
        painter: &Painter,
        mut output: impl Write,
    ) -> io::Result<()> {
        let has_changed = |row: &Rect| !is_same_at(&self.screen, &screen, row.y);
        let rows: Vec<_> =
            self.area().rows().filter(|row| !row.is_empty()).filter(has_changed).collect();
        for run in rows.chunk_by(|above, below| above.bottom() == below.y) {
            let area = run[0].union(run[run.len() - 1]);
            let mut new = Buffer::empty(area);
            draw(&screen, painter, &mut new);
            let start = self.cells.index_of(area.x, area.y);
            let cells = &mut self.cells.content[start..start + new.content.len()];
            changes::send(&mut output, &Buffer { area, content: cells.to_vec() }, &new)?;
            cells.swap_with_slice(&mut new.content);
        }
        self.screen = screen;
        Ok(())
    }
}

fn is_same_at(old: &Screen, new: &Screen, y: u16) -> bool {
    let reaches = |panel: &&Panel| (panel.area.top()..panel.area.bottom()).contains(&y);
    let old = old.panels.iter().filter(reaches);
    let new = new.panels.iter().filter(reaches);
    old.clone().count() == new.clone().count()
        && old.zip(new).all(|(old, new)| is_panel_same_at(old, new, y))
}

fn is_panel_same_at(old: &Panel, new: &Panel, y: u16) -> bool {
    let focus = |panel: &Panel| panel.border.as_ref().map(|border| border.focused);
    if (old.area, old.wash, focus(old)) != (new.area, new.wash, focus(new)) {
        return false;
    }
    let content = if old.border.is_some() { inside(old.area) } else { old.area };
    match (content.top()..content.bottom()).contains(&y) {
        true => {
            old.rows.get(usize::from(y - content.y)) == new.rows.get(usize::from(y - content.y))
        }
        false => old.border == new.border,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        layout::screen::Border,
        text::{Line, Tone, Wash},
    };

    fn line(random: &mut fastrand::Rng) -> Line {
        let words = ["", "plan", "計画計画計画", "🇩🇪 a longer row than any panel is wide"];
        Line::of(words[random.usize(..words.len())], [Tone::Plain, Tone::Warn][random.usize(..2)])
    }

    fn change(panel: &mut Panel, random: &mut fastrand::Rng) {
        match random.u8(..8) {
            0 => {
                panel.area = Rect::new(
                    random.u16(..20),
                    random.u16(..10),
                    random.u16(..25),
                    random.u16(..12),
                )
            }
            1 => panel.wash = [Wash::None, Wash::Panel][random.usize(..2)],
            2 => {
                panel.border =
                    random.bool().then(|| Border { focused: random.bool(), ..Border::default() })
            }
            3 => panel.border = panel.border.take().map(|it| Border { title: line(random), ..it }),
            4 => panel.rows.truncate(random.usize(..8)),
            _ => panel.rows.insert(random.usize(..=panel.rows.len()), line(random)),
        }
    }

    #[test]
    fn painting_only_the_rows_that_changed_gives_the_whole_frame() {
        let mut random = fastrand::Rng::with_seed(3);
        let area = Rect::new(0, 0, 30, 12);
        let painter = Painter::default();
        let mut picture = Picture::blank(area);
        let mut screen = Screen { panels: vec![Panel::default(); 3], cursor: None };
        for step in 0..3000 {
            change(&mut screen.panels[random.usize(..3)], &mut random);
            picture.show(screen.clone(), &painter, io::sink()).unwrap();
            let mut whole = Buffer::empty(area);
            draw(&screen, &painter, &mut whole);
            assert_eq!(picture.cells, whole, "step {step}");
        }
    }
}
