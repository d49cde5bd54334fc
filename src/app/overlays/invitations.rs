//! The invites that this window has made to a room: the only secrets that are ever shown.

use std::rc::Rc;

use ratatui::layout::Rect;

use super::{Drawn, Overlay, Placement, Scroller};
use crate::{
    app::{
        Frame,
        background::Background,
        commands::copying::COPY,
        context::Context,
        drawing::describe,
        frames::Region,
        intent::{Intent, Planned},
        rooms::OpenRoom,
        scene::Scene,
    },
    layout::{
        lines::{muted, under},
        list::{Kind, List},
        screen::{Border, Panel, inset, inside},
        source::{Item, ItemKey},
    },
    room::require,
    team::{Invitee, Welcome},
    text::{Line, Tone},
};

pub struct Invitations {
    list: List,
    items: Rc<Vec<Item>>,
    blocks: Vec<String>,
}

/// Opens the page with the newest selected, unless it is open.
pub fn opening(scene: Scene) -> Planned {
    let open = scene.cx.require_open()?;
    require(!open.invitations.is_empty(), "this window has made no invite to this room")?;
    if scene.overlays.shows_invitations() {
        return Ok(Intent::Nothing);
    }
    let list = List::new(Kind::Menu);
    let mut page = Invitations { list, items: Rc::default(), blocks: Vec::new() };
    page.take(open);
    page.list.select(&*page.items, &ItemKey::Line(page.blocks.len().saturating_sub(1)));
    Ok(Intent::open(page))
}

impl Invitations {
    fn take(&mut self, open: &OpenRoom) {
        let welcome = Welcome::to(&open.room);
        let mut items = Vec::new();
        self.blocks.clear();
        for (at, invitation) in open.invitations.iter().enumerate() {
            let block = invitation.block(&welcome, Invitee::Either);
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
    fn placement(&self) -> Placement {
        Placement::Body
    }

    fn follow(&mut self, cx: &Context, _: &mut Background) {
        if let Some(open) = cx.open().filter(|open| open.invitations.len() != self.blocks.len()) {
            self.take(open);
        }
    }

    fn draw(&self, cx: &Context, area: &mut Rect, frame: &mut Frame) -> Drawn {
        let inner = inside(*area);
        let mut list = self.list.clone();
        let note = Line::of(cx.key_of(&COPY), Tone::Key)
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
        if let Some(list) = drawn.list {
            self.list = list;
        }
    }

    fn list(&self) -> Option<&List> {
        Some(&self.list)
    }

    fn scroller(&mut self) -> Option<Scroller<'_>> {
        Some(Scroller::List(&mut self.list, self.items.clone()))
    }

    fn selected_text(&self) -> Option<String> {
        let ItemKey::Line(at) = self.list.selection(|| self.items.clone())? else { return None };
        self.blocks.get(at).cloned()
    }
}
