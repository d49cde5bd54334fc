//! What keys do while there is something to type into: a form, a picker or a prompt.

use crossterm::event::{KeyCode, KeyEvent};

use super::{
    App, Effect,
    field::{Kind, Typed},
    form::Form,
    overlay::{Overlay, Purpose},
    plan::Plan,
};
use crate::{
    layout::{geometry::Pane, reader::Motion, source::Filter},
    store::DraftKey,
    text::Needle,
};

impl App {
    /// A key that is no command.
    pub(super) fn type_key(&mut self, key: KeyEvent) {
        match (self.overlays.last_mut(), key.code) {
            (Some(Overlay::Picker(_)), KeyCode::Up | KeyCode::Down) => {
                self.move_focus(key.code == KeyCode::Down)
            }
            (Some(Overlay::Form(_)), KeyCode::PageUp) => self.go(Motion::PageUp),
            (Some(Overlay::Form(_)), KeyCode::PageDown) => self.go(Motion::PageDown),
            _ => self.edit(|form| form.press(key), |typed| typed.press(key)),
        }
    }

    /// Pasted text is only ever text: where nothing takes text, it is dropped.
    pub(super) fn paste(&mut self, text: &str) {
        self.edit(|form| form.insert(text), |typed| typed.insert(text, false));
    }

    pub(super) fn break_line(&mut self) {
        self.edit(|form| form.insert("\n"), |_| {});
    }

    fn edit(&mut self, in_form: impl FnOnce(&mut Form), in_line: impl FnOnce(&mut Typed)) {
        let locked = self.is_form_sending();
        match self.overlays.last_mut() {
            Some(Overlay::Form(form)) if !locked => {
                in_form(form);
                let (key, draft, speech) =
                    (form.spec.draft.clone(), form.draft(), form.spec.speech);
                if self.keep_draft(&key, draft) && speech {
                    self.show_presence();
                }
            }
            Some(Overlay::Picker(picker)) => {
                in_line(&mut picker.query);
                picker.narrow();
            }
            Some(Overlay::Prompt(purpose, typed)) => {
                in_line(typed);
                let (purpose, text) = (*purpose, typed.text());
                self.apply_prompt(purpose, &text);
            }
            _ => {}
        }
    }

    pub(super) fn is_form_sending(&self) -> bool {
        let uses = |key: &DraftKey| {
            self.sending
                .iter()
                .any(|sent| sent.from == self.current && sent.draft_key() == Some(key))
        };
        self.form().is_some_and(|form| uses(&form.spec.draft))
    }

    pub(super) fn move_focus(&mut self, forward: bool) {
        match self.overlays.last_mut() {
            Some(Overlay::Form(form)) => form.move_focus(forward),
            Some(Overlay::Picker(picker)) => {
                let count = picker.matches.len().max(1);
                picker.cursor = (picker.cursor + if forward { 1 } else { count - 1 }) % count;
            }
            _ => {}
        }
    }

    pub(super) fn open_prompt(&mut self, purpose: Purpose) {
        let filter =
            self.with_list(|list, _| list.filter().map(|filter| filter.text.clone())).flatten();
        let text = filter.filter(|_| purpose == Purpose::Filter).unwrap_or_default();
        self.overlays.push(Overlay::Prompt(purpose, Typed::new(&text).into()));
    }

    pub(super) fn apply_prompt(&mut self, purpose: Purpose, text: &str) {
        if let Some(desk) = self.desk_mut() {
            desk.search(Needle::new(text));
        } else if let Some(timeline) = self.timeline_mut() {
            timeline.filter(Needle::new(text.trim_start_matches('@')));
        } else {
            self.with_list(|list, _| match purpose {
                Purpose::Search => list.search = Needle::new(text),
                Purpose::Filter => list.set_filter(Filter::parse(text)),
            });
        }
    }

    /// Closes what is being typed into. A form's draft stays; a prompt's effect goes.
    pub(super) fn leave(&mut self) {
        if let Some(Overlay::Prompt(purpose, _)) = self.overlays.pop() {
            self.apply_prompt(purpose, "");
        }
    }

    pub(super) fn submit(&mut self) {
        match self.overlays.pop() {
            Some(Overlay::Picker(picker)) => {
                if let Some(choice) =
                    picker.matches.get(picker.cursor).map(|at| &picker.choices[*at])
                {
                    (choice.act)(self);
                }
            }
            Some(Overlay::Prompt(Purpose::Search, typed)) if !typed.text().is_empty() => {
                self.find(true)
            }
            Some(form @ Overlay::Form(_)) => {
                self.overlays.push(form);
                self.submit_form();
            }
            _ => {}
        }
    }

    fn submit_form(&mut self) {
        let Some(form) = self.form().filter(|_| !self.is_form_sending()) else { return };
        if let Some(path) = form.file_named() {
            return self.ask_for_text(Effect::ReadFile(path.trim().into()));
        }
        if let Some((at, why)) = form.fault() {
            self.form_mut().into_iter().for_each(|form| form.focus = at);
            return self.warn(why);
        }
        if form.shown().any(|(_, field, value)| {
            field.kind == Kind::Exact && value.text().as_ref() == Some(&field.initial)
        }) {
            return self.open_editor();
        }
        let (mut planned, draft) = ((form.spec.submit)(form, self), form.spec.draft.clone());
        match &mut planned {
            Ok(Plan::Propose(proposal)) => proposal.draft = Some(draft),
            Ok(_) => drop(self.overlays.pop()),
            Err(_) => {}
        }
        self.carry_out(planned);
    }

    pub(super) fn open_editor(&mut self) {
        let form = self.form().filter(|_| !self.is_form_sending());
        let text = form.and_then(|form| form.values.get(form.long_field()?)?.text());
        text.into_iter().for_each(|text| self.ask_for_text(Effect::Edit(text)));
    }

    fn ask_for_text(&mut self, effect: Effect) {
        self.form_mut().into_iter().for_each(|form| form.awaits_text = true);
        self.effects.push(effect);
    }

    pub(super) fn take_text(&mut self, text: Result<String, String>) {
        if !self.form_mut().is_some_and(|form| std::mem::take(&mut form.awaits_text)) {
            return;
        }
        let from_file = self.form().is_some_and(|form| form.file_named().is_some());
        match text {
            Ok(text) => self.edit(|form| form.fill(&text), |_| {}),
            Err(why) => return self.warn(crate::text::sentence(&why)),
        }
        if from_file && self.form().is_some_and(|form| !form.draft().is_empty()) {
            self.tell(
                crate::text::Tone::Plain,
                "The file has been read. Enter shows what would be published.",
            );
        }
    }

    /// Puts the conversation above the open form, from the first row that its pin has not seen.
    pub(super) fn show_arrivals(&mut self) {
        let Some(room) = self.view().map(|view| view.room.clone()) else { return };
        let Some(form) = self.form_mut() else { return };
        form.over_conversation = true;
        let (through, end) =
            (form.pin.through, crate::layout::list::Spot { index: room.history.len(), row: 0 });
        let spot = form.pin.unseen(&room).unwrap_or(end);
        // The mark adds a row, so it is not moved into an entry that has been partly counted.
        self.view_mut()
            .into_iter()
            .filter(|_| spot.row == 0)
            .for_each(|view| view.unread_after = Some(through));
        self.with_pane(Pane::Conversation, |list, source| list.show_from(source, spot));
    }
}
