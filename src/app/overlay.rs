//! What can be open over the panes. There is one stack of them.

use std::{rc::Rc, sync::Arc};

use jiff::Timestamp;

use super::{App, Target, desk::Desk, field::Typed, form::Form, plan::Proposal};
use crate::{
    client::Call,
    layout::{
        list::{self, List},
        source::Item,
    },
    protocol::*,
    room::Subject,
    text::{Line, Tone},
};

pub enum Overlay {
    Page(Box<Page>),
    Desk(Box<Desk>),
    Form(Box<Form>),
    Confirm(Box<Confirm>),
    Picker(Box<Picker>),
    Prompt(Purpose, Box<Typed>),
}

impl Overlay {
    pub fn desk(&self) -> Option<&Desk> {
        if let Self::Desk(desk) = self { Some(desk) } else { None }
    }

    /// Whether it takes the place of the panes, as opposed to sitting beside or on them.
    pub fn fills_body(&self) -> bool {
        matches!(self, Self::Page(_) | Self::Desk(_))
    }
}

pub struct Page {
    pub topic: Topic,
    pub list: List,
    pub made: Option<Made>,
}

/// A page as the last frame had it.
#[derive(Clone)]
pub struct Made {
    pub title: &'static str,
    pub width: u16,
    pub items: Rc<Vec<Item>>,
}

#[derive(Clone)]
pub enum Topic {
    Subject(Subject),
    Call(Arc<Call>),
    Members,
    /// With the scopes that were active, whose keys come first.
    Help(Vec<super::commands::Scope>),
    /// A new invite: the only secret that is ever shown.
    Invite {
        address: Address,
        label: String,
        token: Secret,
    },
}

impl Page {
    pub fn on(topic: Topic) -> Overlay {
        Overlay::Page(Box::new(Self { topic, list: List::new(list::Kind::Text), made: None }))
    }
}

pub struct Confirm {
    pub proposal: Proposal,
    pub target: Target,
    pub fence: Fence,
    pub list: List,
    /// The preview on screen, and how many of them have been.
    pub preview: usize,
    pub previews_shown: usize,
    /// A `y` counts only after a frame has shown the question.
    pub shown: bool,
    /// Once set it stays, whatever the room does next.
    pub void: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Search,
    Filter,
}

pub struct Picker {
    pub title: &'static str,
    pub query: Typed,
    pub choices: Vec<Choice>,
    /// The choices that match the query, best first, and the place of the selected one among them.
    pub matches: Vec<usize>,
    pub cursor: usize,
}

pub struct Choice {
    pub label: String,
    /// More words to find it by.
    pub name: String,
    pub detail: Line,
    /// Why it cannot be chosen now.
    pub unavailable: Option<String>,
    pub act: Rc<dyn Fn(&mut App)>,
}

pub struct Notice {
    pub tone: Tone,
    pub text: String,
    pub until: Option<Timestamp>,
    /// The write whose fate the notice goes on reporting.
    pub unknown: Option<IdempotencyKey>,
}

impl App {
    pub(super) fn form(&self) -> Option<&Form> {
        if let Some(Overlay::Form(form)) = self.overlays.last() { Some(form) } else { None }
    }

    pub(super) fn form_mut(&mut self) -> Option<&mut Form> {
        if let Some(Overlay::Form(form)) = self.overlays.last_mut() { Some(form) } else { None }
    }

    /// The page or desk that has taken the place of the panes.
    pub(super) fn body(&self) -> Option<&Overlay> {
        self.overlays.iter().rfind(|overlay| overlay.fills_body())
    }

    pub(super) fn body_mut(&mut self) -> Option<&mut Overlay> {
        self.overlays.iter_mut().rfind(|overlay| overlay.fills_body())
    }

    pub(super) fn desk_mut(&mut self) -> Option<&mut Desk> {
        if let Some(Overlay::Desk(desk)) = self.body_mut() { Some(desk) } else { None }
    }
}

impl Confirm {
    pub fn lines(&self) -> Vec<Line> {
        match &self.void {
            Some(why) => {
                vec![Line::of(format!("✗ This is void, and cannot be sent: {why}."), Tone::Bad)]
            }
            None => self.proposal.warnings.clone(),
        }
    }
}
