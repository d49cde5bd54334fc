//! Which pane has the keys, and where each has been scrolled to.

use std::{borrow::Cow, collections::HashMap};

use super::{Pane, pane};
use crate::{
    app::{
        context::Context,
        intent::Planned,
        overlays::Scroller,
        rooms::{NewNeeds, OpenRoom},
    },
    layout::{geometry::PaneId, list::List, source::ItemKey, timeline::Timeline},
    room::Subject,
};

/// What is remembered of one pane in one room.
#[derive(Clone)]
pub struct PaneState {
    pub list: List,
    /// Only the timeline uses this, in the place of the list.
    pub timeline: Timeline,
}

impl PaneState {
    fn new(id: PaneId) -> Self {
        Self { list: List::new(pane(id).list_kind()), timeline: Timeline::default() }
    }
}

pub struct Panes {
    pub focus: PaneId,
    /// Where `Esc` returns to from a pane that is not on the dashboard.
    home: PaneId,
    pub zoomed: bool,
    /// Those of the last frame.
    on_screen: Vec<PaneId>,
    /// By room, or by `None` for the inbox.
    states: HashMap<(Option<usize>, PaneId), PaneState>,
}

impl Default for Panes {
    fn default() -> Self {
        Self {
            focus: PaneId::Inbox,
            home: PaneId::Conversation,
            zoomed: false,
            on_screen: Vec::new(),
            states: HashMap::new(),
        }
    }
}

fn key(cx: &Context, id: PaneId) -> (Option<usize>, PaneId) {
    (cx.rooms.current.filter(|_| id != PaneId::Inbox), id)
}

impl Panes {
    pub fn focused(&self) -> &'static dyn Pane {
        pane(self.focus)
    }

    pub fn in_inbox(&self) -> bool {
        self.focus == PaneId::Inbox
    }

    pub fn is_on_screen(&self, id: PaneId) -> bool {
        self.on_screen.contains(&id)
    }

    pub fn state(&self, cx: &Context, id: PaneId) -> Cow<'_, PaneState> {
        self.states.get(&key(cx, id)).map_or_else(|| Cow::Owned(PaneState::new(id)), Cow::Borrowed)
    }

    fn state_mut(&mut self, cx: &Context, id: PaneId) -> &mut PaneState {
        self.states.entry(key(cx, id)).or_insert_with(|| PaneState::new(id))
    }

    pub fn selection(&self, cx: &Context, id: PaneId) -> Option<ItemKey> {
        pane(id).selection(cx, &self.state(cx, id).list)
    }

    pub fn subject(&self, cx: &Context, id: PaneId) -> Option<Subject> {
        pane(id).subject(cx, &self.state(cx, id))
    }

    pub fn gone_to(&self, cx: &Context) -> Option<ItemKey> {
        self.focused().gone_to(cx, &self.state(cx, self.focus).list)
    }

    pub fn open(&self, cx: &Context) -> Planned {
        self.focused().open(cx, &self.state(cx, self.focus))
    }

    pub fn scroller(&mut self, cx: &Context, id: PaneId) -> Scroller<'_> {
        pane(id).scroller(cx, self.state_mut(cx, id))
    }

    /// Selecting would drop a filter, under which the list finds its own way.
    pub fn select_unfiltered(&mut self, cx: &Context, id: PaneId, key: &ItemKey) {
        if self.state(cx, id).list.filter().is_none() {
            self.scroller(cx, id).select(key);
        }
    }

    pub fn forget_choice(&mut self, cx: &Context, id: PaneId) {
        let list = &mut self.state_mut(cx, id).list;
        list.forget_choice();
        list.release();
    }

    pub fn show(&mut self, cx: &Context, id: PaneId) {
        if self.focus.is_on_dashboard() {
            self.home = self.focus;
        }
        self.focus = id;
        if pane(id).starts_afresh(cx) {
            self.forget_choice(cx, id);
        }
        self.state_mut(cx, id).list.release();
    }

    pub fn has_tab(&self, cx: &Context, id: PaneId) -> bool {
        id == self.focus || cx.open().is_none_or(|open| pane(id).has_tab(open))
    }

    /// Round the panes that share the screen, or else round those of the dashboard or the others.
    pub fn next(&self, cx: &Context, forward: bool) -> PaneId {
        let is_shared = self.on_screen.len() > 1 && self.is_on_screen(self.focus);
        let is_alike = |id: &PaneId| match is_shared {
            true => self.is_on_screen(*id),
            false => id.is_on_dashboard() == self.focus.is_on_dashboard() && self.has_tab(cx, *id),
        };
        let mut round: Vec<_> = PaneId::ALL.into_iter().filter(is_alike).collect();
        if !forward {
            round.reverse();
        }
        let after = round.iter().skip_while(|id| **id != self.focus).nth(1);
        after.or(round.first()).copied().unwrap_or(self.focus)
    }

    /// Zooms out, or else returns to the dashboard. Returns whether it did either.
    pub fn back(&mut self, cx: &Context) -> bool {
        if std::mem::take(&mut self.zoomed) {
            return true;
        }
        let goes_home = !self.focus.is_on_dashboard() && cx.open().is_some();
        if goes_home {
            self.focus = self.home;
        }
        goes_home
    }

    /// Lets the cursor of every list but the one in use go back to what is most pressing.
    pub fn release_unused(&mut self, cx: &Context) {
        // The rooms are still finding their order until each has been read once.
        let is_sorting = cx.rooms.saved().any(|it| !it.is_known && it.room.link.trouble.is_none());
        let in_use = Some(self.focus).filter(|_| !(self.in_inbox() && is_sorting));
        for (_, state) in self.states.iter_mut().filter(|((_, id), _)| Some(*id) != in_use) {
            state.list.release();
        }
    }

    pub fn note_new_needs(&mut self, open: &OpenRoom, new: &NewNeeds) {
        // A choice made among older rounds must not stand between `3`, `Enter` and a new review.
        let reviews = self.states.get_mut(&(Some(open.index), PaneId::Reviews));
        if let Some(reviews) = reviews.filter(|_| new.has_review) {
            reviews.list.forget_choice();
        }
        // A cursor that was never moved leaves a room's row for the first need to come.
        if let Some(inbox) = self.states.get_mut(&(None, PaneId::Inbox))
            && new.are_the_first
            && !matches!(inbox.list.selected(), Some(ItemKey::Need(..)))
        {
            inbox.list.release();
        }
    }

    pub fn take_drawn(&mut self, cx: &Context, drawn: Vec<(PaneId, PaneState)>) {
        self.on_screen = drawn.iter().map(|(id, _)| *id).collect();
        self.states.extend(drawn.into_iter().map(|(id, state)| (key(cx, id), state)));
    }
}
