//! A terminal's cells as a picture.

use ratatui::style::Color;
use resvg::{tiny_skia, usvg};
use roomwatch::{
    config::Theme,
    text::{Tone, Wash},
};

const FONT: &str = "DejaVu Sans Mono";
const FONT_SIZE: u32 = 15;
const WIDTH: u32 = 9;
const HEIGHT: u32 = 19;
const BASELINE: u32 = 14;
const PADDING: u32 = 14;

/// Each with the thickness of its arms: up, right, down and left.
const LINES: [(&str, [u32; 4]); 17] = [
    ("─", [0, 1, 0, 1]),
    ("│", [1, 0, 1, 0]),
    ("┌", [0, 1, 1, 0]),
    ("┐", [0, 0, 1, 1]),
    ("└", [1, 1, 0, 0]),
    ("┘", [1, 0, 0, 1]),
    ("├", [1, 1, 1, 0]),
    ("┤", [1, 0, 1, 1]),
    ("┬", [0, 1, 1, 1]),
    ("┴", [1, 1, 0, 1]),
    ("┼", [1, 1, 1, 1]),
    ("━", [0, 2, 0, 2]),
    ("┃", [2, 0, 2, 0]),
    ("┏", [0, 2, 2, 0]),
    ("┓", [0, 0, 2, 2]),
    ("┗", [2, 2, 0, 0]),
    ("┛", [2, 0, 0, 2]),
];

pub fn png(screen: &vt100::Screen, theme: &Theme) -> Vec<u8> {
    pixels(screen, theme).encode_png().unwrap()
}

/// An animated PNG that shows each screen for so many tenths of a second, and goes round.
pub fn animation(screens: &[(vt100::Screen, u16)], theme: &Theme) -> Vec<u8> {
    let size = pixels(&screens[0].0, theme);
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size.width(), size.height());
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_animated(screens.len() as u32, 0).unwrap();
    let mut writer = encoder.write_header().unwrap();
    for (screen, tenths) in screens {
        writer.set_frame_delay(*tenths, 10).unwrap();
        writer.write_image_data(&pixels(screen, theme).take_demultiplied()).unwrap();
    }
    writer.finish().unwrap();
    file
}

fn pixels(screen: &vt100::Screen, theme: &Theme) -> tiny_skia::Pixmap {
    let fonts = usvg::FontdbResolver::system();
    let resolvers = usvg::Resolvers { font: &fonts, ..usvg::Resolvers::default() };
    let tree = usvg::Tree::from_str(&svg(screen, theme), &Default::default(), &resolvers).unwrap();
    assert!(has_text(tree.root()), "the font {FONT} is not installed");
    let size = tree.size().to_int_size();
    let mut pixels = tiny_skia::Pixmap::new(size.width(), size.height()).unwrap();
    resvg::render(&tree, tiny_skia::Transform::identity(), &mut pixels.as_mut());
    pixels
}

/// Text for which there is no font is left out of the tree without a word.
fn has_text(group: &usvg::Group) -> bool {
    group.children().iter().any(|node| match node {
        usvg::Node::Group(group) => has_text(group),
        node => matches!(node, usvg::Node::Text(_)),
    })
}

fn svg(screen: &vt100::Screen, theme: &Theme) -> String {
    let rows = screen.size().0.get();
    let columns = screen.size().1.get();
    let paper = theme.backdrop();
    let ink = theme.tone(Tone::Plain).fg.unwrap();
    let mut behind = String::new();
    let mut before = String::new();
    for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
        let cell = screen.cell(row, column).unwrap();
        let fg = colour(cell.fgcolor(), ink);
        let bg = colour(cell.bgcolor(), paper);
        let (fg, bg) = if cell.inverse() { (bg, fg) } else { (fg, bg) };
        let x = PADDING + u32::from(column) * WIDTH;
        let y = PADDING + u32::from(row) * HEIGHT;
        let placed = |fill: Color, shape: String| {
            format!(r#"<g transform="translate({x} {y})" color="{fill}" fill="{fill}">{shape}</g>"#)
        };
        if bg != paper && !cell.is_wide_continuation() {
            behind += &placed(bg, rect(0, 0, WIDTH << u32::from(cell.is_wide()), HEIGHT));
        }
        if cell.underline() {
            before += &placed(fg, rect(0, BASELINE + 2, WIDTH, 1));
        }
        // vt100 does not keep striking through, which the desk gives every removed word.
        if Some(bg) == theme.wash(Wash::RemovedWord).bg {
            before += &placed(fg, rect(0, HEIGHT / 2, WIDTH, 1));
        }
        if !cell.contents().trim().is_empty() {
            before += &placed(fg, shape(cell.contents()).unwrap_or_else(|| letter(cell)));
        }
    }
    let width = u32::from(columns) * WIDTH + 2 * PADDING;
    let height = u32::from(rows) * HEIGHT + 2 * PADDING;
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"
            font-family="{FONT}, DejaVu Sans" font-size="{FONT_SIZE}">
            <rect width="100%" height="100%" rx="10" fill="{paper}"/>{behind}{before}</svg>"#
    )
}

fn colour(colour: vt100::Color, default: Color) -> Color {
    match colour {
        vt100::Color::Rgb(red, green, blue) => Color::Rgb(red, green, blue),
        vt100::Color::Default => default,
        vt100::Color::Idx(_) => panic!("pictures are of themes that name their own colours"),
    }
}

fn rect(x: u32, y: u32, width: u32, height: u32) -> String {
    format!(r#"<rect x="{x}" y="{y}" width="{width}" height="{height}"/>"#)
}

fn letter(cell: &vt100::Cell) -> String {
    let text = cell.contents().replace('&', "&amp;").replace('<', "&lt;");
    let weight = if cell.bold() { "bold" } else { "normal" };
    let style = if cell.italic() { "oblique" } else { "normal" };
    let opacity = if cell.dim() { 0.6 } else { 1.0 };
    format!(
        r#"<text y="{BASELINE}" font-weight="{weight}" font-style="{style}"
            fill-opacity="{opacity}">{text}</text>"#
    )
}

/// Lines and blocks fill their cell exactly, which a font's own do not.
fn shape(glyph: &str) -> Option<String> {
    let x = WIDTH / 2;
    let y = HEIGHT / 2;
    if let Some((_, [up, right, down, left])) = LINES.into_iter().find(|(it, _)| *it == glyph) {
        let arms = [
            rect(x, 0, up, y + up),
            rect(x, y, WIDTH - x, right),
            rect(x, y, down, HEIGHT - y),
            rect(0, y, x + left, left),
        ];
        return Some(arms.concat());
    }
    let corner = |side: u32, end: u32| {
        let bend = if end == 0 { y - x } else { y + x };
        format!(
            r#"<path d="M{side} {y}.5 Q{x}.5 {y}.5 {x}.5 {bend}.5 V{end}" fill="none"
                stroke="currentColor"/>"#
        )
    };
    let shade = |part| format!(r#"<g fill-opacity="{part}">{}</g>"#, rect(0, 0, WIDTH, HEIGHT));
    Some(match glyph.parse().ok()? {
        '╭' => corner(WIDTH, HEIGHT),
        '╮' => corner(0, HEIGHT),
        '╰' => corner(WIDTH, 0),
        '╯' => corner(0, 0),
        lower @ '▁'..='█' => {
            let height = HEIGHT * (lower as u32 - '▀' as u32) / 8;
            rect(0, HEIGHT - height, WIDTH, height)
        }
        left @ '▉'..='▏' => rect(0, 0, WIDTH * ('▐' as u32 - left as u32) / 8, HEIGHT),
        '▐' => rect(x, 0, WIDTH - x, HEIGHT),
        '░' => shade(0.25),
        '▒' => shade(0.5),
        '▓' => shade(0.75),
        _ => return None,
    })
}
