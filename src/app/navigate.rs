//! Moving about: between rooms and panes, into an item and back out.

use super::{
    App, Effect,
    desk::Desk,
    overlay::{Overlay, Page, Topic},
    plan::{Planned, locally},
    plans,
};
use crate::{
    layout::{
        geometry::Pane,
        reader::Motion,
        source::ItemKey,
        timeline::{Step, Timeline},
    },
    room::Subject,
    text::Tone,
};

impl App {
    pub(super) fn switch_to(&mut self, room: usize) {
        if self.current != Some(room) {
            self.overlays.clear();
        }
        self.current = Some(room);
        self.show(Pane::Conversation);
    }

    pub(super) fn show(&mut self, pane: Pane) {
        if self.current.is_none() && pane != Pane::Rooms {
            return self.warn("Open a room first.");
        }
        self.overlays.clear();
        if self.pane.is_on_dashboard() {
            self.home = self.pane;
        }
        self.pane = pane;
        // So that a pane's key and `Enter` always open what is most pressing there.
        self.list_mut(pane).release();
    }

    /// Round the five of the dashboard, or round the other five.
    pub(super) fn next_pane(&mut self, forward: bool) {
        let at = self.pane as usize;
        self.show(Pane::ALL[at / 5 * 5 + (at + if forward { 1 } else { 4 }) % 5]);
    }

    pub(super) fn go_to(&mut self, subject: &Subject) {
        let pane = match subject {
            Subject::Entry(_) | Subject::Room => Pane::Conversation,
            Subject::Action(_) => Pane::Actions,
            Subject::Round(..) => Pane::Reviews,
            Subject::Turn => Pane::Turns,
            Subject::Artifact(_) => Pane::Artifacts,
            Subject::Decision(_) => Pane::Decisions,
            Subject::Person(_) => return self.overlays.push(Page::on(Topic::Members)),
        };
        self.show(pane);
        self.with_pane(pane, |list, source| {
            list.select(source, &ItemKey::Subject(subject.clone()))
        });
    }

    pub(super) fn open_desk(&mut self, subject: &Subject) {
        match self.view().and_then(|view| Desk::open(&view.room, subject)) {
            Some(desk) => self.use_desk(desk),
            None => self.warn("That is no longer in the room."),
        }
    }

    pub(super) fn use_desk(&mut self, desk: Desk) {
        self.overlays.retain(|overlay| overlay.desk().is_none());
        self.overlays.push(Overlay::Desk(Box::new(desk)));
    }

    /// What `Enter` does with the selection.
    pub(super) fn opening(&self) -> Planned {
        let page = |topic| locally(move |app| app.overlays.push(Page::on(topic)));
        if let Some(body) = self.body() {
            return match (body.desk(), self.scene()?.document()) {
                (Some(_), _) => locally(|app| {
                    app.desk_mut()
                        .and_then(Desk::reader_mut)
                        .into_iter()
                        .for_each(|it| it.toggle_fold())
                }),
                (None, Ok(document)) => {
                    let subject = Subject::Artifact(document.artifact.id.clone());
                    locally(move |app| app.open_desk(&subject))
                }
                (None, Err(_)) => Err("there is nothing more to open here".to_owned()),
            };
        }
        if self.pane == Pane::Timeline {
            let subject = self.subject().ok_or("nothing is under the cursor")?;
            return locally(move |app| app.go_to(&subject));
        }
        match self.selection(self.pane).ok_or("nothing is selected")? {
            ItemKey::Subject(subject @ (Subject::Round(..) | Subject::Artifact(_))) => {
                locally(move |app| app.open_desk(&subject))
            }
            ItemKey::Subject(subject) => page(Topic::Subject(subject)),
            ItemKey::Finding(_, subject, _) => locally(move |app| app.go_to(&subject)),
            ItemKey::Call(number) => {
                let call = self.calls.iter().find(|call| call.number == number);
                page(Topic::Call(call.ok_or("that call has left the log")?.clone()))
            }
            ItemKey::Room(index) => locally(move |app| app.switch_to(index)),
            ItemKey::Offer(index) => {
                let address = self.offers.get(index).ok_or("nothing is selected")?.clone();
                locally(|app| app.effects.push(Effect::Watch(address)))
            }
            ItemKey::Demo => locally(|app| app.effects.push(Effect::StartDemo)),
            ItemKey::Line(_) => Err("there is nothing to open here".to_owned()),
        }
    }

    /// Undoes the latest thing that narrowed the view.
    pub(super) fn back(&mut self) {
        if let Some(reader) =
            self.desk_mut().and_then(Desk::reader_mut).filter(|reader| reader.has_range())
        {
            return reader.toggle_range();
        }
        if self.desk_mut().is_some_and(|desk| desk.search(None)) {
            return;
        }
        let narrowed = self.with_list(|list, _| {
            let narrowed = list.search.take().is_some() || list.filter().is_some();
            list.set_filter(None);
            narrowed
        });
        self.timeline_mut().into_iter().for_each(|timeline| timeline.filter(None));
        if narrowed == Some(true)
            || self.overlays.pop().is_some()
            || std::mem::take(&mut self.zoomed)
        {
            return;
        }
        match self.pane {
            Pane::Conversation => self.go(Motion::Bottom),
            pane if !pane.is_on_dashboard() && self.current.is_some() => self.pane = self.home,
            _ => {}
        }
    }

    pub(super) fn timeline_mut(&mut self) -> Option<&mut Timeline> {
        let showing = self.pane == Pane::Timeline && self.body().is_none();
        self.view_mut().filter(|_| showing).map(|view| &mut view.timeline)
    }

    pub(super) fn go(&mut self, motion: Motion) {
        if let Some(Overlay::Confirm(confirm)) = self.overlays.last_mut() {
            let preview = confirm.proposal.previews.get_mut(confirm.preview);
            return match preview.and_then(|(_, viewer)| viewer.reader.as_mut()) {
                Some(reader) => reader.go(motion),
                None => {
                    confirm.list.go(&crate::layout::source::Item::each_of(confirm.lines()), motion)
                }
            };
        }
        if self.form().is_some_and(|form| form.over_conversation) {
            self.with_pane(Pane::Conversation, |list, source| list.go(source, motion));
        } else if let Some(desk) = self.desk_mut() {
            desk.reader_mut().into_iter().for_each(|reader| reader.go(motion));
        } else if let Some(timeline) = self.timeline_mut() {
            timeline.go(match motion {
                Motion::Up | Motion::PageUp | Motion::Scroll(..0) => Step::Up,
                Motion::Top => Step::First,
                Motion::Bottom => Step::Last,
                _ => Step::Down,
            });
        } else {
            self.with_list(|list, source| list.go(source, motion));
        }
    }

    pub(super) fn find(&mut self, next: bool) {
        let found = match self.desk_mut() {
            Some(desk) => desk.reader_mut().map(|reader| reader.find(next)),
            None => self.with_list(|list, source| list.find(source, next)).flatten(),
        };
        self.report_search(found);
    }

    pub(super) fn search_on(&mut self) {
        if self.searching {
            let found = self.with_list(|list, source| list.search_on(source)).flatten();
            self.report_search(found);
        }
    }

    fn report_search(&mut self, found: Option<bool>) {
        self.searching =
            found.is_none() && self.with_list(|list, _| list.is_searching()) == Some(true);
        if found == Some(false) {
            self.tell(Tone::Warn, "Nothing matches.");
        }
    }

    /// Copies the selection's own text, with anything hidden in it made visible.
    pub(super) fn copying(&self) -> Planned {
        let text = match self.body() {
            Some(Overlay::Page(page)) if let Topic::Invite { token, .. } = &page.topic => {
                Some(token.expose().to_owned())
            }
            Some(Overlay::Desk(desk)) => {
                desk.reader().and_then(|reader| reader.quote()).map(|quote| quote.text)
            }
            _ => plans::results::text_of(&self.scene()?),
        };
        let text =
            crate::text::visible_block(&text.ok_or("select something with text in it first")?);
        locally(|app| {
            app.tell(Tone::Plain, "Sent to the clipboard, if this terminal allows that.");
            app.effects.push(Effect::Copy(text));
        })
    }
}
