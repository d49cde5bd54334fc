//! Which items each pane holds, and the list that scrolls them.

use std::borrow::Cow;

use super::{
    App,
    commands::Name,
    overlays::{Scroller, detail},
    plans,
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
    text::{Line, Tone},
};

fn new_list(pane: Pane) -> List {
    List::new(match pane {
        Pane::Conversation | Pane::Wire => Kind::Feed,
        Pane::Turns => Kind::Text,
        _ => Kind::Menu,
    })
}

impl App {
    pub(super) fn looking_at<'a>(&'a self, view: &'a RoomView, width: usize) -> View<'a> {
        View { room: &view.room, now: self.now_in(&view.room), zone: &self.zone, width }
    }

    fn summary<'a>(&'a self, view: &'a RoomView, width: usize) -> panes::rooms::Summary<'a> {
        let (unread, duties, stalls) = (view.unread(), &view.duties, &view.stalls);
        panes::rooms::Summary { view: self.looking_at(view, width), unread, duties, stalls }
    }

    /// What a wide screen shows of the selection, beside a pane that has the body to itself.
    pub(super) fn aside(
        &self,
        pane: Pane,
        width: usize,
        height: usize,
    ) -> Option<(String, Vec<Line>)> {
        let selection = self.selection(pane);
        if let Some(ItemKey::Room(index)) = selection {
            let room_view = self.rooms.get(index)?;
            let summary = self.summary(room_view, width);
            let mut lines: Vec<_> =
                panes::rooms::needs(&summary).iter().flat_map(|line| line.wrap(width)).collect();
            lines.extend((!lines.is_empty()).then(Line::new));
            let talk = panes::conversation::latest(summary.view, room_view.room.clone(), height);
            let cut = (lines.len() + talk.len()).saturating_sub(height);
            lines.extend(talk.into_iter().skip(cut));
            return Some((room_view.room.address.to_string(), lines));
        }
        let view = self.looking_at(self.view()?, width);
        let (title, lines) = match selection {
            Some(ItemKey::Finding(_, subject, _)) => {
                detail(view, &subject).unwrap_or_else(|| ("Roster", panes::members::lines(view)))
            }
            _ => return None,
        };
        Some((title.to_owned(), lines))
    }

    pub(super) fn contents(&self, pane: Pane, width: usize) -> Contents {
        let Some(room_view) = self.view().filter(|_| pane != Pane::Rooms) else {
            let offer_demo = self.current.is_none()
                && self
                    .rooms
                    .iter()
                    .all(|view| view.seat.source != crate::client::SeatSource::Demo);
            return panes::rooms::contents(
                self.rooms.iter().map(|view| self.summary(view, width)).collect(),
                &self.offers,
                offer_demo,
            );
        };
        let view = self.looking_at(room_view, width);
        match pane {
            Pane::Wire => panes::wire::contents(view, &self.calls),
            _ if !view.room.is_loaded() => {
                Contents::of(Vec::new(), "The room has not been read yet.")
            }
            Pane::Conversation => {
                panes::conversation::contents(view, room_view.room.clone(), room_view.unread_after)
            }
            Pane::Actions => panes::actions::contents(view, &room_view.duties),
            Pane::Reviews => panes::reviews::contents(view),
            Pane::Turns => panes::turns::contents(view),
            Pane::Artifacts => panes::artifacts::contents(view),
            Pane::Decisions => panes::decisions::contents(view),
            Pane::Stalls => panes::stalls::contents(view, &room_view.stalls, |finding| {
                let (title, _) = plans::remedy(self, finding).ok()?;
                Some(
                    Line::of(self.keymap.key_of(Name::Remedy), Tone::Key)
                        .with(format!(" {title}"), Tone::Accent),
                )
            }),
            Pane::Timeline | Pane::Rooms => Contents::of(Vec::new(), ""),
        }
    }

    fn list_key(&self, pane: Pane) -> (Option<usize>, Pane) {
        (self.current.filter(|_| pane != Pane::Rooms), pane)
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
