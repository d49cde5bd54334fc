//! Making a frame from the state, which this never changes.

mod alert;
mod bars;
mod panes;

use ratatui::layout::Rect;

pub use self::panes::describe;
use super::{App, Frame, form::Form, overlays::Place};
use crate::{
    layout::{
        dashboard,
        geometry::{Pane, take_bottom, take_top},
        screen::Panel,
    },
    text::Wash,
};

impl App {
    /// Call [`Self::settle`] first. Once the screen is on the terminal, what it showed goes
    /// back in by [`Self::take_shown`].
    pub fn draw(&self, terminal: Rect) -> Frame {
        let (mut frame, mut area) = (Frame::default(), terminal);
        let width = usize::from(area.width);
        let (hints, header) = (take_bottom(&mut area, 1), take_top(&mut area, 1));
        let alert = self.attention_rows(terminal.width);
        let attention = take_top(&mut area, alert.len().min(usize::from(terminal.height / 10)));
        let notice = self.notice_rows(area.width, usize::from(area.height / 3).max(1));
        frame.screen.panels.push(Panel::plain(
            take_bottom(&mut area, notice.len()),
            Wash::None,
            notice,
        ));

        let top = |place| {
            self.overlays.len().checked_sub(1).filter(|at| self.overlays[*at].place() == place)
        };
        self.draw_overlay(top(Place::Dock), &mut area, &mut frame);
        let over_conversation = self.all::<Form>().any(|form| form.over_conversation);
        let body =
            self.overlays.iter().rposition(|it| it.fills_body()).filter(|_| !over_conversation);
        if body.is_some() && !area.is_empty() {
            self.draw_overlay(body, &mut area, &mut frame);
        } else if !area.is_empty() {
            let focus = if over_conversation { Pane::Conversation } else { self.pane };
            self.draw_panes(area, focus, dashboard::fits(terminal) && !self.zoomed, &mut frame);
        }
        frame.screen.panels.extend([
            Panel::plain(header, Wash::Bar, vec![self.header(width)]),
            Panel::plain(attention, Wash::None, alert),
            Panel::plain(hints, Wash::Bar, vec![self.hint_bar(width)]),
        ]);
        self.draw_overlay(top(Place::Float), &mut { terminal }, &mut frame);
        frame
    }

    fn draw_overlay(&self, at: Option<usize>, area: &mut Rect, frame: &mut Frame) {
        if let Some(at) = at {
            let drawn = self.overlays[at].draw(self.sight(), area, frame);
            frame.shown.overlays.push((at, drawn));
        }
    }
}
