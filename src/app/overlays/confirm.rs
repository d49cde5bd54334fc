//! The question before a write, with the comparisons that it rests on.

use std::rc::Rc;

use ratatui::layout::Rect;

use super::{Drawn, Overlay, Place, Scroller, Sight};
use crate::{
    app::{
        Frame,
        background::Background,
        commands::Scope,
        drawing::describe,
        input::Region,
        viewer::{self, Viewer},
    },
    layout::{
        geometry::{take_bottom, take_top},
        list::{Kind, List},
        panes::dotted,
        screen::{Border, Panel, inside},
        source::Item,
    },
    room::Room,
    text::{Line, Tone, Wash},
    writes::Outgoing,
};

/// It counts as shown with this many of its rows on screen, or with all of them.
const ROWS_THAT_MATTER: usize = 6;
const LEGIBLE_WIDTH: u16 = 20;

pub struct Confirm {
    pub outgoing: Outgoing,
    /// Once set it stays, whatever the room does next.
    pub void: Option<String>,
    /// The last frame showed the question.
    pub shown: bool,
    /// Some frame has been drawn since it opened.
    pub was_drawn: bool,
    notes: Rc<Vec<Item>>,
    list: List,
    viewers: Vec<Viewer>,
    /// The preview on screen, and how many of them have been.
    preview: usize,
    previews_shown: usize,
}

impl Confirm {
    pub fn new(outgoing: Outgoing) -> Self {
        let previews = outgoing.proposal.previews.iter();
        Self {
            viewers: previews.map(|it| Viewer::new(it.old.clone(), it.new.clone())).collect(),
            notes: Rc::new(Item::each_of(outgoing.proposal.notes.clone())),
            outgoing,
            void: None,
            shown: false,
            was_drawn: false,
            list: List::new(Kind::Text),
            preview: 0,
            previews_shown: 0,
        }
    }

    pub fn has_several_previews(&self) -> bool {
        self.viewers.len() > 1
    }

    pub fn has_unseen_previews(&self) -> bool {
        self.previews_shown < self.viewers.len()
    }

    pub fn next_preview(&mut self) {
        self.preview = (self.preview + 1) % self.viewers.len().max(1);
    }

    fn draw_preview(&self, area: Rect, frame: &mut Frame) -> Drawn {
        let (at, count, inner) = (self.preview, self.viewers.len(), inside(area));
        let title = self.outgoing.proposal.previews.get(at).map_or("", |it| &it.title);
        let place = if count > 1 { format!("{} of {count}", at + 1) } else { String::new() };
        let mut border = Border {
            title: Line::of(title, Tone::Strong),
            top_right: Line::of(place, Tone::Accent),
            ..Border::default()
        };
        let mut reader = self.viewers.get(at).and_then(|viewer| viewer.reader.clone());
        let mut rows = vec![Line::of(" comparing…", Tone::Faint)];
        if let Some(reader) = &mut reader {
            rows = reader.lay_out(inner.width, inner.height, false);
            border.bottom_right = dotted([viewer::hidden(reader), viewer::position(reader)]);
        }
        frame.shown.regions.push((inner, Region::Body));
        frame.screen.panels.push(Panel::framed(area, border, rows));
        Drawn::of_reader(reader.filter(|_| inner.height > 0), false)
    }
}

impl Overlay for Confirm {
    fn place(&self) -> Place {
        Place::Dock
    }

    fn scope(&self) -> Option<Scope> {
        Some(Scope::Confirm)
    }

    fn draw(&self, _: Sight, area: &mut Rect, frame: &mut Frame) -> Drawn {
        let width = area.width.saturating_sub(2);
        let most = usize::from(if self.viewers.is_empty() { area.height } else { area.height / 2 });
        let lines = self.notes.iter().flat_map(|item| &item.lines).take(most.max(ROWS_THAT_MATTER));
        let needed: usize =
            lines.map(|it| it.wrap(usize::from(width).saturating_sub(2)).len()).sum();
        let (dock, mut list) = (take_bottom(area, (needed + 2).min(most)), self.list.clone());
        let shown = list.lay_out(&*self.notes, width, inside(dock).height, false);
        let legible =
            shown.rows.len() >= needed.clamp(1, ROWS_THAT_MATTER) && width >= LEGIBLE_WIDTH;
        let title = Line::of(format!("{}?", self.outgoing.proposal.what), Tone::Warn);
        let mut border = Border { focused: true, title, ..Border::default() };
        describe(&list, &shown, &mut border);
        let panel = Panel::framed(dock, border, shown.rows);
        frame.screen.panels.push(Panel { wash: Wash::Panel, ..panel });
        let preview =
            (!self.viewers.is_empty()).then(|| self.draw_preview(take_top(area, u16::MAX), frame));
        Drawn { legible, list: Some(list), ..preview.unwrap_or_default() }
    }

    fn take_drawn(&mut self, drawn: Drawn) {
        self.was_drawn = true;
        self.shown = drawn.legible;
        self.list = drawn.list.unwrap_or_else(|| self.list.clone());
        if let Some((viewer, reader)) = self.viewers.get_mut(self.preview).zip(drawn.reader) {
            viewer.reader = Some(reader);
            self.previews_shown += usize::from(self.previews_shown == self.preview);
        }
    }

    fn follow(&mut self, room: &Room, background: &mut Background) {
        if let Some(viewer) = self.viewers.get_mut(self.preview) {
            viewer.sync(background);
        }
        let proposal = &mut self.outgoing.proposal;
        let notes = match proposal.stands(room) {
            _ if self.void.is_some() => return,
            Ok(()) if !proposal.foretell(room) => return,
            Ok(()) => proposal.notes.clone(),
            Err(denied) => {
                let why = self.void.insert(denied.why);
                vec![Line::of(format!("✗ This is void, and cannot be sent: {why}."), Tone::Bad)]
            }
        };
        self.notes = Rc::new(Item::each_of(notes));
    }

    fn scroller(&mut self) -> Option<Scroller<'_>> {
        let reader = self.viewers.get_mut(self.preview).and_then(|viewer| viewer.reader.as_mut());
        Some(
            reader.map_or_else(
                || Scroller::List(&mut self.list, self.notes.clone()),
                Scroller::Reader,
            ),
        )
    }
}
