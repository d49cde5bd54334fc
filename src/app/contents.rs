//! Which items each pane holds, and the list that scrolls them.

use std::borrow::Cow;

use super::{
    App,
    commands::Name,
    overlays::{Scroller, detail},
    room_view::RoomView,
};
use crate::{
    layout::{
        geometry::Pane,
        list::{Kind, List},
        panes::{self, Contents, View},
        source::{ItemKey, Source},
    },
    room::Subject,
    text::Line,
};

/// The inbox's rows are long, so only a very wide screen has room beside them.
const INBOX_ASIDE_FROM: usize = 64;

fn new_list(pane: Pane) -> List {
    List::new(match pane {
        Pane::Conversation | Pane::Wire => Kind::Feed,
        Pane::Turns => Kind::Text,
        _ => Kind::Menu,
    })
}

impl App {
    pub(super) fn looking_at<'a>(&'a self, view: &'a RoomView, width: usize) -> View<'a> {
        View {
            room: &view.room,
            now: self.now_in(&view.room),
            zone: &self.zone,
            width,
            exact: self.exact,
        }
    }

    fn inbox_contents(&self, width: usize) -> Contents {
        let rooms = self.rooms.iter().enumerate().filter(|(_, view)| !view.forgotten);
        let summaries = rooms.map(|(index, view)| panes::inbox::Summary {
            index,
            view: self.looking_at(view, width),
            inbox: &view.inbox,
            recap: &view.recapping.recap,
        });
        let offer_demo = self.rooms.is_empty();
        panes::inbox::contents(summaries.collect(), &self.offers, offer_demo)
    }

    /// The selected thing in full, or else the end of its room's conversation.
    fn inbox_aside(&self, width: usize, height: usize) -> Option<(String, Vec<Line>)> {
        let selection = self.selection(Pane::Inbox)?;
        let room_view = self.rooms.get(selection.room()?)?;
        let view = self.looking_at(room_view, width);
        let subject = match &selection {
            ItemKey::Need(_, id) => room_view.inbox.need(id).map(|need| &need.subject),
            ItemKey::Fact(_, subject, _) => Some(subject),
            _ => None,
        };
        let latest = || {
            let mut talk = panes::conversation::latest(view, room_view.room.clone(), height);
            talk.split_off(talk.len().saturating_sub(height))
        };
        let lines = subject.and_then(|it| detail(view, it)).map_or_else(latest, |(_, lines)| lines);
        Some((view.room.name().to_owned(), lines))
    }

    /// What a wide screen shows of the selection, beside a pane that has the body to itself.
    pub(super) fn aside(
        &self,
        pane: Pane,
        width: usize,
        height: usize,
    ) -> Option<(String, Vec<Line>)> {
        if pane == Pane::Inbox {
            return self.inbox_aside(width, height).filter(|_| width >= INBOX_ASIDE_FROM);
        }
        let selection = self.selection(pane);
        let view = self.looking_at(self.view()?, width);
        let (title, lines) = match selection {
            Some(ItemKey::Finding(_, subject, blocker)) => detail(view, &subject)
                .unwrap_or_else(|| panes::agents::aside(view, blocker.as_ref(), height)),
            _ => return None,
        };
        Some((title.to_owned(), lines))
    }

    pub(super) fn contents(&self, pane: Pane, width: usize) -> Contents {
        let Some(room_view) = self.view().filter(|_| pane != Pane::Inbox) else {
            return self.inbox_contents(width);
        };
        let view = self.looking_at(room_view, width);
        match pane {
            Pane::Wire => panes::wire::contents(view, &self.calls),
            _ if !view.room.is_loaded() => {
                Contents::of(Vec::new(), "The room has not been read yet.")
            }
            Pane::Conversation => {
                let sought = self.list(pane).search.clone();
                panes::conversation::contents(
                    view,
                    sought,
                    room_view.room.clone(),
                    room_view.unread_after,
                )
            }
            Pane::Actions => panes::actions::contents(view, &room_view.duties),
            Pane::Reviews => panes::reviews::contents(view),
            Pane::Turns => panes::turns::contents(view),
            Pane::Artifacts => panes::artifacts::contents(view),
            Pane::Decisions => panes::decisions::contents(view),
            Pane::Stalls => {
                let key = self.keymap.key_of(Name::Remedy);
                let key = self.write_block(self.current).is_none().then_some(&*key);
                panes::stalls::contents(view, &room_view.stalls, key)
            }
            Pane::Timeline | Pane::Inbox => Contents::of(Vec::new(), ""),
        }
    }

    fn list_key(&self, pane: Pane) -> (Option<usize>, Pane) {
        (self.current.filter(|_| pane != Pane::Inbox), pane)
    }

    pub(super) fn list(&self, pane: Pane) -> Cow<'_, List> {
        self.lists
            .get(&self.list_key(pane))
            .map_or_else(|| Cow::Owned(new_list(pane)), Cow::Borrowed)
    }

    pub(super) fn list_mut(&mut self, pane: Pane) -> &mut List {
        self.lists.entry(self.list_key(pane)).or_insert_with(|| new_list(pane))
    }

    pub(super) fn with_pane<T>(
        &mut self,
        pane: Pane,
        act: impl FnOnce(&mut List, &dyn Source) -> T,
    ) -> T {
        let width = self.list_mut(pane).width();
        let source = self.contents(pane, width).source;
        act(self.list_mut(pane), &*source)
    }

    /// The list that has the keys: an open page's, or the focused pane's. A desk has none.
    pub(super) fn with_list<T>(
        &mut self,
        act: impl FnOnce(&mut List, &dyn Source) -> T,
    ) -> Option<T> {
        if self.body().is_none() {
            return (self.pane != Pane::Timeline).then(|| self.with_pane(self.pane, act));
        }
        let Scroller::List(list, source) = self.body_mut()?.scroller()? else { return None };
        Some(act(list, &*source))
    }

    pub(super) fn selection(&self, pane: Pane) -> Option<ItemKey> {
        let list = self.list(pane);
        list.selection(|| self.contents(pane, list.width()).source)
    }

    /// What a command would act on.
    pub(super) fn subject(&self) -> Option<Subject> {
        match self.body() {
            Some(body) => body.subject(),
            _ if self.pane == Pane::Timeline => self.view()?.timeline.selected(),
            _ => self.selected_subject(self.pane),
        }
    }

    pub(super) fn selected_subject(&self, pane: Pane) -> Option<Subject> {
        match self.selection(pane)? {
            ItemKey::Subject(subject) | ItemKey::Finding(_, subject, _) => Some(subject),
            _ => None,
        }
    }
}
