//! Drawing a pane that is a list.

use std::ops::Range;

use super::{Canvas, Pane};
use crate::{
    app::{context::Context, drawing::describe, frames::Region},
    layout::{
        contents::Contents,
        lines::muted,
        list::{List, Spot},
        screen::inset,
    },
    text::{Line, Tone},
};

pub struct DrawnList {
    pub rows: Vec<Line>,
    /// Which of the list's rows those are, if it had room for any.
    pub span: Option<Range<Spot>>,
}

/// It wants none if it has neither an item nor a warning.
pub fn rows_wanted(Contents { source, foot, .. }: Contents, width: u16, most: usize) -> usize {
    let warns = foot.iter().flat_map(Line::spans).any(|span| span.tone == Tone::Warn);
    let foot = inset(foot, width).len();
    if source.count() == 0 {
        // A foot gets a third of its pane at most.
        return if warns { 3 * foot } else { 0 };
    }
    // Each item takes a row at least, so in a long list none has to be laid out.
    let mut rows = source.count();
    for at in 0..source.count() {
        if rows >= most {
            break;
        }
        rows = rows + source.rows(at, usize::from(width).saturating_sub(2)).len() - 1;
    }
    (rows + foot).max(3 * foot)
}

pub fn draw(
    pane: &(impl Pane + ?Sized),
    cx: &Context,
    list: &mut List,
    canvas: &mut Canvas,
) -> DrawnList {
    let area = canvas.area;
    canvas.frame.shown.regions.push((area, Region::Pane(canvas.id)));
    let contents = pane.contents(cx, list, usize::from(area.width).saturating_sub(2));
    let mut foot = inset(contents.foot, area.width);
    if foot.len() > usize::from(area.height / 3) {
        foot.truncate(usize::from(area.height / 3));
        let cut = foot.pop().map(|row| row.with("…", Tone::Faint).truncated(area.width.into()));
        foot.extend(cut);
    }
    let height = area.height - foot.len() as u16;
    let shown = list.lay_out(&*contents.source, area.width, height, canvas.border.focused);
    describe(list, &shown, canvas.border);
    let mut rows = match (shown.count, shown.hidden) {
        (0, 0) => inset([muted(contents.empty)], area.width),
        (0, _) if list.is_filtering() => inset([muted("filtering…")], area.width),
        (0, _) => inset([muted("Nothing here passes the filter.")], area.width),
        _ => shown.rows,
    };
    if !foot.is_empty() {
        rows.resize(height.into(), Line::new());
    }
    rows.extend(foot);
    DrawnList { rows, span: (height > 0).then_some(shown.span) }
}
