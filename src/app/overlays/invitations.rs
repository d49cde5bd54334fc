//! The invites that this window has made to a room: the only secrets that are ever shown.

use std::rc::Rc;

use ratatui::layout::Rect;

use super::{Drawn, Overlay, Place, Scroller, Sight};
use crate::{
    app::{
        Frame,
        commands::{Name, Scope},
        drawing::describe,
        input::Region,
        room_view::RoomView,
    },
    layout::{
        list::{Kind, List},
        panes::{muted, under},
        screen::{Border, Panel, inset, inside},
        source::{Item, ItemKey},
    },
    team::Welcome,
    text::{Line, Tone},
};

pub struct Invitations {
    list: List,
    items: Rc<Vec<Item>>,
    blocks: Vec<String>,
}

impl Invitations {
    /// With the newest selected.
    pub fn from_last(view: &RoomView) -> Self {
        let mut page =
            Self { list: List::new(Kind::Menu), items: Rc::default(), blocks: Vec::new() };
        page.take(view);
        page.list.select(&*page.items, &ItemKey::Line(page.blocks.len().saturating_sub(1)));
        page
    }

    pub fn take(&mut self, view: &RoomView) {
        let (welcome, mut items) = (Welcome::to(&view.room), Vec::new());
        self.blocks.clear();
        for (at, invitation) in view.invitations.iter().enumerate() {
            let block = invitation.block(&welcome);
            let tone = |line: &str| if line.starts_with(' ') { Tone::Code } else { Tone::Plain };
            let mut lines = vec![Line::of(format!("Paste to {}", invitation.label), Tone::Heading)];
            lines.extend(block.iter().map(|line| under(2, Line::of(line, tone(line)))));
            lines.push(Line::new());
            items.push(Item::new(ItemKey::Line(at), lines));
            self.blocks.push(block.join("\n"));
        }
        self.items = Rc::new(items);
    }
}

impl Overlay for Invitations {
    fn place(&self) -> Place {
        Place::Body
    }

    fn scope(&self) -> Option<Scope> {
        None
    }

    fn draw(&self, sight: Sight, area: &mut Rect, frame: &mut Frame) -> Drawn {
        let (inner, mut list) = (inside(*area), self.list.clone());
        let key = |name| sight.keymap.key_of(name);
        let note = Line::of(key(Name::Copy), Tone::Key)
            .join(muted(" copies the selected block. "))
            .with("Each invite is a secret, and is gone when you quit.", Tone::Warn);
        let mut foot = inset([note], inner.width);
        foot.truncate(usize::from(inner.height / 3));
        let height = inner.height - foot.len() as u16;
        let shown = list.lay_out(&*self.items, inner.width, height, true);
        let title = Line::of("New invites", Tone::Strong);
        let mut border = Border { focused: true, title, ..Border::default() };
        describe(&list, &shown, &mut border);
        let mut rows = shown.rows;
        rows.resize(height.into(), Line::new());
        rows.extend(foot);
        frame.shown.regions.push((inner, Region::Body));
        frame.screen.panels.push(Panel::framed(*area, border, rows));
        Drawn { list: Some(list), ..Drawn::default() }
    }

    fn take_drawn(&mut self, drawn: Drawn) {
        drawn.list.into_iter().for_each(|list| self.list = list);
    }

    fn scroller(&mut self) -> Option<Scroller<'_>> {
        Some(Scroller::List(&mut self.list, self.items.clone()))
    }

    fn selected_text(&self) -> Option<String> {
        let ItemKey::Line(at) = self.list.selection(|| self.items.clone())? else { return None };
        self.blocks.get(at).cloned()
    }
}
