//! The body of the screen as panes.

use ratatui::layout::Rect;

use super::tabs;
use crate::{
    app::{
        Frame,
        panes::{Canvas, pane},
        scene::Scene,
    },
    layout::{
        dashboard::arrange,
        geometry::{PaneId, take_right},
        lines::{dotted, muted},
        list::{LaidOut, List},
        screen::{Border, Panel, inset, inside},
    },
    text::{Line, Tone},
};

/// From this width, the selected stall or room is shown beside its list.
const ASIDE_FROM: u16 = 120;

/// Where it `is_shared`, the panes of the dashboard are shown together.
pub fn draw(scene: Scene, mut area: Rect, focus: PaneId, is_shared: bool, frame: &mut Frame) {
    let Scene { cx, panes, .. } = scene;
    if cx.open().is_some() {
        tabs::draw(scene, &mut area, focus, frame);
    }
    if area.width >= ASIDE_FROM && !panes.zoomed && !focus.is_on_dashboard() {
        area = draw_aside(scene, area, focus, frame).unwrap_or(area);
    }
    let rows_wanted =
        |id, width| pane(id).rows_wanted(cx, &panes.state(cx, id).list, width, area.height.into());
    let arranged = match is_shared && focus.is_on_dashboard() {
        true => arrange(area, focus, rows_wanted),
        false => vec![(focus, area)],
    };
    for (id, area) in arranged {
        let title = tabs::title(cx, id, if id == focus { Tone::Strong } else { Tone::Plain });
        let mut border = Border { focused: id == focus, title, ..Border::default() };
        let mut state = panes.state(cx, id).into_owned();
        let mut canvas = Canvas { id, area: inside(area), border: &mut border, frame };
        let rows = pane(id).draw(cx, &mut state, &mut canvas);
        frame.screen.panels.push(Panel::framed(area, border, rows));
        frame.shown.panes.push((id, state));
    }
}

/// Returns the area that is left, if the pane has something to show beside itself.
fn draw_aside(scene: Scene, mut area: Rect, id: PaneId, frame: &mut Frame) -> Option<Rect> {
    let columns = area.width * 2 / 5;
    let side = take_right(&mut area, columns);
    let room = inside(side);
    let text_area = Rect { width: room.width.saturating_sub(2), ..room };
    let selected = scene.panes.selection(scene.cx, id)?;
    let (title, lines) = pane(id).aside(scene.cx, &selected, text_area)?;
    let rows = inset(lines.into_iter().take(room.height.into()), room.width);
    let border = Border { title: muted(title), ..Border::default() };
    frame.screen.panels.push(Panel::framed(side, border, rows));
    Some(area)
}

/// Says in the border what narrows a list, and how much of it is out of sight.
pub fn describe(list: &List, shown: &LaidOut, border: &mut Border) {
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
