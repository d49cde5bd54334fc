//! Making a frame from the state, which this never changes.

mod alert;
mod bars;
mod body;
mod header;
mod tabs;

use ratatui::layout::Rect;

pub use self::body::describe;
use super::{
    Frame,
    form::{Form, Label},
    overlays::Placement,
    scene::Scene,
    status::StatusLine,
};
use crate::{
    layout::{
        dashboard,
        geometry::{PaneId, take_bottom, take_top},
        lines::dotted,
        screen::Panel,
    },
    text::{Line, Tone, Wash},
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

    let first_of_dock = frame.screen.panels.len();
    draw_topmost(scene, Placement::Dock, &mut area, &mut frame);
    if let Some(room) =
        scene.cx.room().filter(|_| scene.panes.in_inbox() && is_writing_to_room(scene))
        && let Some(border) =
            frame.screen.panels.get_mut(first_of_dock).and_then(|it| it.border.as_mut())
    {
        border.title =
            dotted([Line::of(room.name(), Tone::Accent), std::mem::take(&mut border.title)]);
    }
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

/// Whether the open form or question is for the room that was last on screen.
fn is_writing_to_room(scene: Scene) -> bool {
    let makes_a_room =
        |form: &Form| form.spec.fields.iter().any(|field| field.label == Label::Host);
    match scene.overlays.question() {
        Some(question) => question.is_for_room(),
        None => scene.overlays.form().is_some_and(|form| !makes_a_room(form)),
    }
}

/// Draws the overlay that has the keys, if this is where it goes.
fn draw_topmost(scene: Scene, placement: Placement, area: &mut Rect, frame: &mut Frame) {
    let topmost = scene.overlays.iter().enumerate().next_back();
    if let Some((at, overlay)) = topmost.filter(|(_, it)| it.placement() == placement) {
        let drawn = overlay.draw(scene.cx, area, frame);
        frame.shown.overlays.push((at, drawn));
    }
}
