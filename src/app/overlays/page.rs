//! A page of text in the place of the panes: one thing in full, the agents, or the help.

use std::{rc::Rc, sync::Arc};

use ratatui::layout::Rect;

use super::{Drawn, Overlay, Place, Scroller, Sight};
use crate::{
    app::{
        App, Frame,
        agents::{self, Rows},
        commands::{self, Scope},
        drawing::describe,
        input::Region,
    },
    client::Call,
    layout::{
        geometry::take_top,
        list::{Kind, List},
        panes::{self, View, muted},
        screen::{Border, Panel, indented, inside},
        source::{Item, ItemKey},
    },
    protocol::ParticipantId,
    room::Subject,
    text::{Line, Tone},
    writes::unblocking::Reassignment,
};

pub struct Page {
    pub topic: Topic,
    list: List,
    made: Made,
}

/// A page's text, as made for one width.
#[derive(Clone)]
pub(super) struct Made {
    title: &'static str,
    width: usize,
    exact: bool,
    /// It stays above the items, however they are scrolled.
    head: Vec<Line>,
    items: Rc<Vec<Item>>,
}

#[derive(Clone)]
pub enum Topic {
    Subject(Subject),
    Call(Arc<Call>),
    /// The agents of the room on screen, or of every room.
    Agents {
        all: bool,
    },
    /// One agent's calls.
    Agent(ParticipantId),
    Guide(Rc<Reassignment>),
    /// With the scopes that were active, whose keys come first.
    Help(Vec<Scope>),
}

impl Topic {
    fn make(&self, sight: Sight, width: usize) -> Made {
        let view = sight.view(width);
        let of_rows = |title, (head, items): Rows| Made {
            title,
            width,
            exact: sight.exact,
            head,
            items: Rc::new(items),
        };
        let made = match self {
            Self::Agents { all } => {
                let title = if *all { "Agents of all rooms" } else { "Agents" };
                return of_rows(title, agents::table(sight, *all, width));
            }
            Self::Agent(id) => match agents::calls(sight, id, width) {
                Some(rows) => return of_rows("Calls, newest first", rows),
                None => None,
            },
            Self::Guide(guide) => agents::guide(sight, guide).map(|lines| ("Way out", lines)),
            Self::Help(scopes) => Some(("Help", commands::help(sight.keymap, scopes, width))),
            Self::Call(call) => view.map(|view| ("Call", panes::wire::detail(view, call))),
            Self::Subject(subject) => view.and_then(|view| detail(view, subject)),
        };
        let gone = || ("Gone", vec![muted("This is no longer in the room.")]);
        let (title, lines) = made.unwrap_or_else(gone);
        of_rows(title, (Vec::new(), Item::each_of(lines)))
    }
}

impl App {
    /// Beneath whatever is being typed into, or the typing would turn into commands.
    pub(in crate::app) fn open_page(&mut self, topic: Topic) {
        let list =
            List::new(if matches!(topic, Topic::Agents { .. }) { Kind::Menu } else { Kind::Text });
        let made = topic.make(self.sight(), list.width());
        let beneath = self.overlays.iter().take_while(|overlay| overlay.fills_body()).count();
        self.overlays.insert(beneath, Box::new(Page { topic, list, made }));
    }
}

impl Page {
    pub fn selection(&self) -> Option<ItemKey> {
        self.list.selection(|| self.made.items.clone())
    }
}

impl Overlay for Page {
    fn place(&self) -> Place {
        Place::Body
    }

    fn scope(&self) -> Option<Scope> {
        match self.topic {
            Topic::Subject(Subject::Action(_)) => Some(Scope::Actions),
            Topic::Subject(Subject::Decision(_)) => Some(Scope::Decisions),
            Topic::Agents { .. } | Topic::Agent(_) => Some(Scope::Stalls),
            _ => None,
        }
    }

    fn draw(&self, sight: Sight, area: &mut Rect, frame: &mut Frame) -> Drawn {
        let mut inner = inside(*area);
        let width = usize::from(inner.width).saturating_sub(2);
        // A message can be long, and never changes.
        let fixed = matches!(self.topic, Topic::Subject(Subject::Entry(_)) | Topic::Call(_));
        let kept = Some(&self.made)
            .filter(|made| fixed && (made.width, made.exact) == (width, sight.exact))
            .cloned();
        let made = kept.unwrap_or_else(|| self.topic.make(sight, width));
        let head = made.head.iter().flat_map(|line| line.wrap(width)).map(|row| indented(" ", row));
        let mut rows: Vec<_> = head.take(usize::from(inner.height) * 2 / 3).collect();
        take_top(&mut inner, rows.len());
        let mut list = self.list.clone();
        let shown = list.lay_out(&*made.items, inner.width, inner.height, true);
        let title = Line::of(made.title, Tone::Strong);
        let mut border = Border { focused: true, title, ..Border::default() };
        describe(&list, &shown, &mut border);
        frame.shown.regions.push((inner, Region::Body));
        rows.extend(shown.rows);
        frame.screen.panels.push(Panel::framed(*area, border, rows));
        Drawn { list: Some(list), page: Some(made), ..Drawn::default() }
    }

    fn take_drawn(&mut self, drawn: Drawn) {
        if let Some(both) = drawn.list.zip(drawn.page) {
            (self.list, self.made) = both;
        }
    }

    fn scroller(&mut self) -> Option<Scroller<'_>> {
        Some(Scroller::List(&mut self.list, self.made.items.clone()))
    }

    fn subject(&self) -> Option<Subject> {
        if let Topic::Subject(subject) = &self.topic { Some(subject.clone()) } else { None }
    }
}

/// The title and lines of one thing in full.
pub fn detail(view: View, subject: &Subject) -> Option<(&'static str, Vec<Line>)> {
    let room = view.room;
    Some(match subject {
        Subject::Entry(key) => {
            let logged = room.history.get(room.history.position(*key).ok()?)?;
            ("Message", panes::conversation::detail(view, logged))
        }
        Subject::Action(id) => ("Action", panes::actions::detail(view, room.actions.get(id)?)),
        Subject::Round(id, version) => (
            "Answers",
            panes::reviews::with_earlier(view, &room.round(id, version)?, usize::MAX, usize::MAX),
        ),
        Subject::Decision(number) => {
            ("Decision", panes::decisions::lines(view, room.decisions.get(number)?, true))
        }
        _ => return None,
    })
}
