//! Making a frame from the state, which this never changes.

mod alert;
mod bars;
mod body;
mod header;
mod tabs;

use ratatui::layout::Rect;

pub use self::body::describe;
use super::{Frame, overlays::Placement, scene::Scene, status::StatusLine};
use crate::{
    layout::{
        dashboard,
        geometry::{PaneId, take_bottom, take_top},
        screen::Panel,
    },
    text::Wash,
};

pub fn frame(scene: Scene, status: &StatusLine, terminal: Rect) -> Frame {
    let mut frame = Frame::default();
    let mut area = terminal;
    let hints = take_bottom(&mut area, 1);
    let header = take_top(&mut area, 1);
    let alert = alert::rows(scene, terminal.width);
    let attention = take_top(&mut area, alert.len().min(usize::from(terminal.height / 10)));
    let notice = bars::status(scene.cx, status, area.width, usize::from(area.height / 3).max(1));
    frame.screen.panels.push(Panel::plain(
        take_bottom(&mut area, notice.len()),
        Wash::None,
        notice,
    ));

    draw_topmost(scene, Placement::Dock, &mut area, &mut frame);
    if !area.is_empty() {
        let over_conversation = scene.overlays.forms().any(|form| form.over_conversation);
        let mut overlays = scene.overlays.iter().enumerate();
        match overlays.rfind(|(_, it)| it.placement() == Placement::Body && !over_conversation) {
            Some((at, body)) => {
                let drawn = body.draw(scene.cx, &mut area, &mut frame);
                frame.shown.overlays.push((at, drawn));
            }
            None => {
                let focus =
                    if over_conversation { PaneId::Conversation } else { scene.panes.focus };
                let is_shared = dashboard::fits(terminal) && !scene.panes.zoomed;
                body::draw(scene, area, focus, is_shared, &mut frame);
            }
        }
    }
    let width = usize::from(terminal.width);
    frame.screen.panels.extend([
        Panel::plain(header, Wash::Bar, vec![header::row(scene, width)]),
        Panel::plain(attention, Wash::None, alert),
        Panel::plain(hints, Wash::Bar, vec![bars::hints(scene, width)]),
    ]);
    draw_topmost(scene, Placement::Float, &mut { terminal }, &mut frame);
    frame
}

/// Draws the overlay that has the keys, if this is where it goes.
fn draw_topmost(scene: Scene, placement: Placement, area: &mut Rect, frame: &mut Frame) {
    let topmost = scene.overlays.iter().enumerate().next_back();
    if let Some((at, overlay)) = topmost.filter(|(_, it)| it.placement() == placement) {
        let drawn = overlay.draw(scene.cx, area, frame);
        frame.shown.overlays.push((at, drawn));
    }
}
