//! Puts lines into the frame buffer, in the colours and glyphs that the terminal can show.

use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier, Style};

use crate::config::Theme;
use crate::text::{self, Line, Tone, Wash};

/// The app's own glyphs, each group with the character that stands for it in ASCII mode.
const ASCII: [(&str, &str); 21] = [
    ("●•★◉", "*"),
    ("○◌◯", "o"),
    ("◆■█▓▇▆▅", "#"),
    ("◇□◐≈↷", "~"),
    ("▲⚠", "!"),
    ("▶▸►→›»⇥↳❯", ">"),
    ("◀◂←‹«↵⏎", "<"),
    ("▾▼↓", "v"),
    ("↑▴", "^"),
    ("✓✔", "+"),
    ("✗✘×", "x"),
    ("·…░⋯", "."),
    ("▌▎▍▐│┃║", "|"),
    ("┆┊╎⋮▒", ":"),
    ("─┄┈╌–—−", "-"),
    ("━═", "="),
    ("“”", "\""),
    ("‘’", "'"),
    ("␣▁▂▃▄", "_"),
    ("✎", "c"),
    ("╭╮╰╯┌┐└┘├┤┬┴┼┏┓┗┛", "+"),
];

/// How many colours the terminal has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Depth {
    /// `NO_COLOR`: only bold, dim, underline and reverse.
    None,
    /// 256 colours.
    Indexed,
    #[default]
    True,
}

#[derive(Clone, Debug, Default)]
pub struct Painter {
    pub theme: Theme,
    pub ascii: bool,
    pub depth: Depth,
}

impl Painter {
    pub fn style(&self, tone: Tone, wash: Wash) -> Style {
        let theme = if self.depth == Depth::None { Theme::terminal() } else { &self.theme };
        let mut style = theme.tone(tone).patch(theme.wash(wash));
        if style.add_modifier.contains(Modifier::REVERSED) {
            // Dim text would leave holes in a reversed row.
            style = style.remove_modifier(Modifier::DIM);
        }
        match self.depth {
            Depth::None => Style { fg: None, bg: None, ..style },
            Depth::Indexed => {
                Style { fg: style.fg.map(indexed), bg: style.bg.map(indexed), ..style }
            }
            Depth::True => style,
        }
    }

    /// Paints the first row of `area`, over whatever background is there.
    pub fn line(&self, buf: &mut Buffer, area: Rect, line: &Line) {
        let area = Rect { height: area.height.min(1), ..area }.intersection(buf.area);
        if area.is_empty() {
            return;
        }
        match line.wash() {
            Wash::None => clear_overhang(buf, area),
            wash => self.fill(buf, area, wash),
        }
        let mut x = area.x;
        for span in line.spans() {
            let style = self
                .style(span.tone, if span.wash == Wash::None { line.wash() } else { span.wash });
            for (grapheme, width) in text::cells(&span.text) {
                if width > usize::from(area.right() - x) {
                    return;
                }
                let symbol = if span.verbatim { grapheme } else { self.glyph(grapheme) };
                for covered in 0..width {
                    buf[(x, area.y)]
                        .set_symbol(if covered == 0 { symbol } else { " " })
                        .set_style(style);
                    x += 1;
                }
            }
        }
    }

    /// Clears an area to a background.
    pub fn fill(&self, buf: &mut Buffer, area: Rect, wash: Wash) {
        let area = area.intersection(buf.area);
        let style = self.style(Tone::Plain, wash);
        clear_overhang(buf, area);
        let mut blank = Cell::EMPTY;
        blank.set_style(style);
        for row in area.rows().filter(|row| !row.is_empty()) {
            let start = buf.index_of(row.x, row.y);
            buf.content[start..start + usize::from(row.width)].fill(blank.clone());
        }
    }

    /// One of the app's own glyphs, or in ASCII mode the character that stands for it.
    pub fn glyph<'a>(&self, glyph: &'a str) -> &'a str {
        if !self.ascii || glyph.is_ascii() {
            return glyph;
        }
        let Ok(c) = glyph.parse::<char>() else { return glyph };
        ASCII.iter().find(|(group, _)| group.contains(c)).map_or(glyph, |(_, ascii)| ascii)
    }
}

/// Blanks wide characters that reach into `area` from the left: they would hide its first column.
fn clear_overhang(buf: &mut Buffer, area: Rect) {
    let Some(x) = area.x.checked_sub(1).filter(|_| !area.is_empty()) else { return };
    for y in area.top()..area.bottom() {
        if let Some(cell) = buf.cell_mut((x, y)).filter(|cell| text::width(cell.symbol()) > 1) {
            cell.set_symbol(" ");
        }
    }
}

/// The nearest of the 256 colours. A clear hue is kept even where a grey is nearer.
fn indexed(colour: Color) -> Color {
    let Color::Rgb(r, g, b) = colour else { return colour };
    let least = r.min(g).min(b);
    let most = r.max(g).max(b);
    if most - least < 44 {
        return Color::Indexed(232 + (least.midpoint(most).saturating_sub(3) / 10).min(23));
    }
    let step = |value: u8| if value < 115 { u8::from(value >= 64) } else { (value - 35) / 40 };
    Color::Indexed(16 + 36 * step(r) + 6 * step(g) + step(b))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn painted(painter: &Painter, width: u16, line: &Line) -> Buffer {
        let mut buf = Buffer::empty(Rect::new(0, 0, width, 1));
        painter.line(&mut buf, Rect::new(0, 0, 200, 5), line);
        buf
    }

    fn symbols(buf: &Buffer) -> String {
        buf.content.iter().map(|cell| cell.symbol()).collect()
    }

    #[test]
    fn a_row_is_clipped_and_washed_to_the_edge() {
        let painter = Painter::default();
        let buf = painted(&painter, 4, &Line::of("a日本", Tone::Good).washed(Wash::Selected));
        assert_eq!(symbols(&buf), "a日  ");
        assert!(
            buf.content.iter().all(|cell| Some(cell.bg) == painter.theme.wash(Wash::Selected).bg)
        );
    }

    #[test]
    fn an_overlay_cuts_a_wide_character_cleanly_and_keeps_its_background() {
        let painter = Painter::default();
        let mut buf = painted(&painter, 4, &Line::of("日本", Tone::Plain));
        painter.fill(&mut buf, Rect::new(1, 0, 3, 1), Wash::Panel);
        painter.line(&mut buf, Rect::new(1, 0, 3, 1), &Line::of("│", Tone::Border));
        assert_eq!(symbols(&buf), " │  ");
        assert_eq!(Some(buf[(1, 0)].bg), painter.theme.wash(Wash::Panel).bg);
    }

    #[test]
    fn ascii_mode_changes_the_apps_glyphs_and_nobodys_words() {
        let painter = Painter { ascii: true, ..Painter::default() };
        let line = Line::of("✓ é → ", Tone::Good).with_verbatim("✓ →", Tone::Plain);
        assert_eq!(symbols(&painted(&painter, 9, &line)), "+ é > ✓ →");
        assert!(ASCII.iter().all(|(group, _)| text::cells(group).all(|(_, width)| width == 1)));
    }

    #[test]
    fn washes_that_carry_meaning_stay_distinct_at_every_depth() {
        let pairs = [
            (Wash::Selected, Wash::None),
            (Wash::Selected, Wash::Panel),
            (Wash::Match, Wash::Selected),
            (Wash::Match, Wash::AddedWord),
            (Wash::AddedWord, Wash::Added),
            (Wash::RemovedWord, Wash::Removed),
        ];
        for (theme, depth) in
            Theme::built_in().iter().flat_map(|t| [Depth::None, Depth::Indexed].map(|d| (t, d)))
        {
            let painter = Painter { theme: theme.clone(), ascii: false, depth };
            for (wash, around) in pairs {
                let style = painter.style(Tone::Plain, wash);
                assert_ne!(
                    style,
                    painter.style(Tone::Plain, around),
                    "{} {depth:?} {wash:?}",
                    theme.name()
                );
                assert!(depth != Depth::None || (style.fg, style.bg) == (None, None));
            }
        }
    }
}
