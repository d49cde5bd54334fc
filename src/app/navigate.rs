//! Moving about: between rooms and panes, into an item and back out.

use super::{
    App, Between, Effect,
    desk::Desk,
    options::OptionReader,
    overlays::{Purpose, Scroller, Topic},
    plan::{Planned, Scene, locally},
    reading::Goal,
};
use crate::{
    layout::{
        geometry::Pane,
        reader::{Motion, Reader},
        source::{Filter, ItemKey},
        timeline::{Step, Timeline},
    },
    room::Subject,
    text::{Needle, Tone},
};

impl App {
    pub(super) fn switch_to(&mut self, room: usize) {
        if self.current != Some(room) {
            self.overlays.clear();
        }
        let is_arriving = self.current.replace(room) != Some(room) || self.pane == Pane::Inbox;
        self.rooms[room].recapping.in_passing |= is_arriving;
        self.rooms[room].reading.goal = Some(Goal::FirstUnread);
        self.show(Pane::Conversation);
    }

    pub(super) fn show(&mut self, pane: Pane) {
        if self.current.is_none() && pane != Pane::Inbox {
            return self.warn("Open a room first.");
        }
        self.overlays.clear();
        if self.pane.is_on_dashboard() {
            self.home = self.pane;
        }
        self.pane = pane;
        // So that a pane's key and `Enter` always open what is most pressing there.
        let owes = pane == Pane::Reviews
            && super::plans::desk::next_owed(self)
                .is_some_and(|(room, ..)| Some(room) == self.current);
        if owes {
            self.list_mut(pane).forget_choice();
        }
        self.list_mut(pane).release();
    }

    /// Round the panes that share the screen, or else round those of the dashboard or the others.
    pub(super) fn next_pane(&mut self, forward: bool) {
        let shared = self.panes_shown.len() > 1 && self.panes_shown.contains(&self.pane);
        let alike = |pane: &Pane| match shared {
            true => self.panes_shown.contains(pane),
            false => pane.is_on_dashboard() == self.pane.is_on_dashboard(),
        };
        let mut round: Vec<_> = Pane::ALL.into_iter().filter(alike).collect();
        if !forward {
            round.reverse();
        }
        let after = round.iter().skip_while(|pane| **pane != self.pane).nth(1);
        after.or(round.first()).into_iter().for_each(|pane| self.show(*pane));
    }

    pub(super) fn go_to(&mut self, subject: &Subject) {
        let pane = match subject {
            Subject::Entry(_) | Subject::Room => Pane::Conversation,
            Subject::Action(_) => Pane::Actions,
            Subject::Round(..) => Pane::Reviews,
            Subject::Turn => Pane::Turns,
            Subject::Artifact(_) => Pane::Artifacts,
            Subject::Decision(_) => Pane::Decisions,
            Subject::Person(id) => return self.open_page(Topic::Agent(id.clone())),
        };
        self.show(pane);
        if let (Subject::Entry(key), Some(view)) = (subject, self.view_mut()) {
            view.reading.goal = Some(Goal::Entry(*key));
        }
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
        self.overlays.retain(|overlay| overlay.get::<Desk>().is_none());
        self.open(desk);
    }

    pub(super) fn desk_mut(&mut self) -> Option<&mut Desk> {
        self.body_mut()?.get_mut()
    }

    /// The text that fills the body: a version's, or an option's.
    pub(super) fn reader_mut(&mut self) -> Option<&mut Reader> {
        self.body_mut()?.reader_mut()
    }

    /// What `Enter` does with the selection.
    pub(super) fn opening(&self) -> Planned {
        let page = |topic| locally(move |app| app.open_page(topic));
        if let Some(plan) = self.going_on() {
            return plan;
        }
        if let Some(body) = self.body() {
            if body.get::<Desk>().is_some() || body.get::<OptionReader>().is_some() {
                return locally(|app| {
                    if !app.desk_mut().is_some_and(Desk::close_list) {
                        app.reader_mut().into_iter().for_each(Reader::toggle_fold);
                    }
                });
            }
            return match self.scene()?.artifact() {
                Ok(document) => {
                    let subject = Subject::Artifact(document.artifact.id.clone());
                    locally(move |app| app.open_desk(&subject))
                }
                Err(_) if self.scene()?.decision().is_ok() => self.reading_options(),
                Err(_) => Err("there is nothing more to open here".into()),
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
            ItemKey::Room(index) => locally(move |app| app.open_room(index)),
            ItemKey::Need(index, id) => self.opening_need(index, &id),
            ItemKey::Fact(index, subject, version) => {
                locally(move |app| app.open_fact(index, &subject, version))
            }
            ItemKey::Offer(index) => {
                let address = self.offers.get(index).ok_or("nothing is selected")?.clone();
                locally(|app| app.effects.push(Effect::Watch(address)))
            }
            ItemKey::Demo => locally(|app| app.effects.push(Effect::StartDemo)),
            ItemKey::Line(_) | ItemKey::Agent(..) => Err("there is nothing to open here".into()),
        }
    }

    /// Undoes the latest thing that narrowed the view.
    pub(super) fn back(&mut self) {
        if self.desk_mut().is_some_and(Desk::close_list)
            || self.reader_mut().is_some_and(|reader| reader.drop_range() || reader.search(None))
        {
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
        let in_conversation = self.pane == Pane::Conversation && self.overlays.is_empty();
        if let Some(view) = self.view_mut().filter(|_| in_conversation) {
            view.reading.goal = None;
        }
        let over_conversation = self.form().is_some_and(|form| form.over_conversation);
        if over_conversation {
            self.with_pane(Pane::Conversation, |list, source| list.go(source, motion));
        } else if let Some(scroller) = self.overlays.iter_mut().rev().find_map(|it| it.scroller()) {
            match scroller {
                Scroller::List(list, source) => list.go(&*source, motion),
                Scroller::Reader(reader) => reader.go(motion),
            }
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

    /// Takes what has been typed at a prompt.
    pub(super) fn narrow(&mut self, purpose: Purpose, text: &str) {
        if let Some(reader) = self.reader_mut() {
            reader.search(Needle::new(text));
        } else if let Some(timeline) = self.timeline_mut() {
            timeline.filter(Needle::new(text.trim_start_matches('@')));
        } else {
            self.with_list(|list, _| match purpose {
                Purpose::Search => list.search = Needle::new(text),
                Purpose::Filter => list.set_filter(Filter::parse(text)),
            });
        }
    }

    pub(super) fn find(&mut self, next: bool) {
        let found = match self.reader_mut() {
            Some(reader) => Some(reader.find(next)),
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
            let is_talk = self.pane == Pane::Conversation && self.body().is_none();
            let in_part = is_talk && self.view().is_some_and(|view| !view.room.history.is_whole());
            let what = if in_part {
                "Nothing matches in what has been read so far."
            } else {
                "Nothing matches."
            };
            self.tell(Tone::Warn, what);
        }
    }

    /// Copies the selection's own text, with anything hidden in it made visible.
    pub(super) fn copying(&self) -> Planned {
        let own = self.body().and_then(|body| body.selected_text());
        let text = own.or_else(|| text_of(&self.scene().ok()?));
        let text =
            crate::text::visible_block(&text.ok_or("select something with text in it first")?);
        locally(|app| {
            let said = app.copy(text);
            app.tell(Tone::Plain, said);
        })
    }

    /// Returns what to say of it.
    pub(super) fn copy(&mut self, text: String) -> &'static str {
        self.effects.push(Effect::Copy(text));
        match self.between {
            Between::Nothing => "Sent to the clipboard, if this terminal allows that.",
            Between::Tmux => {
                "Sent to a tmux buffer, and to the clipboard if the terminal allows that."
            }
            Between::Multiplexer => {
                "Sent to the clipboard. A tmux passes it on only with `set -g set-clipboard on`."
            }
        }
    }
}

fn text_of(scene: &Scene) -> Option<String> {
    let room = scene.room;
    Some(match scene.subject.as_ref()? {
        Subject::Entry(key) => {
            let entry = &room.history.get(room.history.position(*key).ok()?)?.entry;
            entry.said.as_deref().map_or_else(|| room.narrate(entry), str::to_owned)
        }
        Subject::Action(id) => room.action_title(id),
        Subject::Round(id, version) => {
            room.round(id, version)?.round()?.revision.sha256.to_string()
        }
        Subject::Artifact(id) => room.artifacts.get(id)?.newest()?.sha256.to_string(),
        Subject::Decision(number) => room.decisions.get(number)?.decision.question.clone(),
        _ => return None,
    })
}
