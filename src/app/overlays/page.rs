//! A page of text in the place of the panes: one thing in full, the agents, or the help.

use std::{rc::Rc, sync::Arc};

use ratatui::layout::Rect;

use super::{
    Drawn, Overlay, Placement, Scroller,
    agents::{self, Rows},
};
use crate::{
    app::{
        Frame,
        commands::{self, REPLAY, Scope, programs::AGENTS},
        context::Context,
        desk,
        drawing::describe,
        frames::Region,
        intent::{Destination, Intent, Planned, propose},
        overlays::options,
        panes::{self, actions::ACTIONS, decisions::DECISIONS},
        scene::Scene,
    },
    client::Call,
    layout::{
        geometry::take_top,
        lines::muted,
        list::{Kind, List},
        screen::{Border, Panel, indented, inside},
        source::{Item, ItemKey, Source},
        view::View,
    },
    protocol::ParticipantId,
    room::Subject,
    text::{Line, Tone},
    writes::unblocking::Reassignment,
};

pub struct Page {
    pub topic: Topic,
    list: List,
    made: PageText,
}

/// A page's text, as made for one width.
#[derive(Clone)]
pub(super) struct PageText {
    title: &'static str,
    width: usize,
    exact: bool,
    /// It stays above the items, however they are scrolled.
    head: Vec<Line>,
    items: Rc<dyn Source>,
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
    /// What one agent's program has printed.
    Output(ParticipantId),
    Guide(Rc<Reassignment>),
    /// With the scopes that were active, whose keys come first.
    Help(Vec<&'static Scope>),
}

impl Topic {
    pub fn opening(self) -> Intent {
        Intent::plan(move |scene| Ok(Intent::open(Page::new(self.clone(), scene.cx))))
    }

    fn make(&self, cx: &Context, width: usize) -> PageText {
        let view = cx.view(width);
        let of_rows = |title, (head, items): Rows| PageText {
            title,
            width,
            exact: cx.settings.exact,
            head,
            items,
        };
        let made = match self {
            Self::Agents { all } => {
                let title = if *all { "Agents of all rooms" } else { "Agents" };
                return of_rows(title, agents::table(cx, *all, width));
            }
            Self::Agent(id) => match agents::calls(cx, id, width) {
                Some(rows) => return of_rows("Calls, newest first", rows),
                None => None,
            },
            Self::Output(id) => match agents::output(cx, id, width) {
                Some(rows) => return of_rows("Output", rows),
                None => None,
            },
            Self::Guide(guide) => agents::guide(cx, guide).map(|lines| ("Way out", lines)),
            Self::Help(scopes) => {
                Some(("Help", commands::help(&cx.settings.keymap, scopes, width)))
            }
            Self::Call(call) => view.map(|view| ("Call", panes::wire::rows::detail(view, call))),
            Self::Subject(subject) => view.and_then(|view| detail(view, subject)),
        };
        let gone = || ("Gone", vec![muted("This is no longer in the room.")]);
        let (title, lines) = made.unwrap_or_else(gone);
        of_rows(title, (Vec::new(), Rc::new(Item::each_of(lines))))
    }
}

impl Page {
    fn new(topic: Topic, cx: &Context) -> Self {
        let kind = match topic {
            Topic::Agents { .. } => Kind::Menu,
            Topic::Output(_) => Kind::Feed,
            _ => Kind::Text,
        };
        let list = List::new(kind);
        Self { made: topic.make(cx, list.width()), topic, list }
    }

    /// The agent that it shows or has selected, with the number of its room.
    pub fn agent(&self, cx: &Context) -> Option<(usize, ParticipantId)> {
        match (&self.topic, self.selection()) {
            (Topic::Agent(id) | Topic::Output(id), _) => Some((cx.rooms.current?, id.clone())),
            (_, Some(ItemKey::Agent(room, id))) => Some((room, id)),
            _ => None,
        }
    }

    fn selection(&self) -> Option<ItemKey> {
        self.list.selection(|| self.made.items.clone())
    }
}

impl Overlay for Page {
    fn placement(&self) -> Placement {
        Placement::Body
    }

    fn scope(&self) -> &'static Scope {
        match self.topic {
            Topic::Subject(Subject::Action(_)) => &ACTIONS,
            Topic::Subject(Subject::Decision(_)) => &DECISIONS,
            Topic::Agents { .. } | Topic::Agent(_) | Topic::Output(_) => &AGENTS,
            _ => &REPLAY,
        }
    }

    fn draw(&self, cx: &Context, area: &mut Rect, frame: &mut Frame) -> Drawn {
        let mut inner = inside(*area);
        let width = usize::from(inner.width).saturating_sub(2);
        // A message can be long, and never changes.
        let fixed = matches!(self.topic, Topic::Subject(Subject::Entry(_)) | Topic::Call(_));
        let kept = Some(&self.made)
            .filter(|made| fixed && (made.width, made.exact) == (width, cx.settings.exact))
            .cloned();
        let made = kept.unwrap_or_else(|| self.topic.make(cx, width));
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
        if let Some((list, made)) = drawn.list.zip(drawn.page) {
            self.list = list;
            self.made = made;
        }
    }

    fn open(&self, scene: Scene) -> Planned {
        let here = scene.in_room();
        match &self.topic {
            Topic::Agents { .. } => {
                let (room, id) = self.agent(scene.cx).ok_or("no agent is selected")?;
                let topic = match scene.cx.rooms[room].room.program(&id) {
                    Some(_) => Topic::Output(id),
                    None => Topic::Agent(id),
                };
                Ok(Intent::Go(Destination::RoomBeneath(room)).then(topic.opening()))
            }
            Topic::Output(id) => Ok(Topic::Agent(id.clone()).opening()),
            Topic::Guide(guide) => propose(guide.next(here?.room, &scene.cx.settings.zone)),
            Topic::Subject(_) => match here.and_then(|here| here.artifact()) {
                Ok(known) => Ok(desk::opening(Subject::Artifact(known.artifact.id.clone()))),
                Err(_) if scene.in_room()?.decision().is_ok() => options::opening(scene),
                Err(_) => Err(super::NOTHING_TO_OPEN.into()),
            },
            _ => Err(super::NOTHING_TO_OPEN.into()),
        }
    }

    fn open_hint(&self) -> Option<&'static str> {
        match self.topic {
            Topic::Agents { .. } => Some("open"),
            Topic::Output(_) => Some("calls"),
            Topic::Guide(_) => Some("next step"),
            Topic::Subject(Subject::Decision(_)) => None,
            _ => Some("artifact"),
        }
    }

    fn shows_calls(&self, of_current_room: bool) -> bool {
        match self.topic {
            Topic::Agents { all } => all || of_current_room,
            Topic::Agent(_) | Topic::Output(_) => of_current_room,
            _ => false,
        }
    }

    fn list(&self) -> Option<&List> {
        Some(&self.list)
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
            ("Message", panes::conversation::rows::detail(view, logged))
        }
        Subject::Action(id) => {
            ("Action", panes::actions::rows::detail(view, room.actions.get(id)?))
        }
        Subject::Round(id, version) => (
            "Answers",
            panes::reviews::rows::with_earlier(
                view,
                &room.round(id, version)?,
                usize::MAX,
                usize::MAX,
            ),
        ),
        Subject::Decision(number) => {
            ("Decision", panes::decisions::rows::lines(view, room.decisions.get(number)?, true))
        }
        _ => return None,
    })
}
