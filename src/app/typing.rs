//! Opening a form on its draft, keeping what is typed, and submitting it.

use super::{
    App, Effect,
    field::Kind,
    form::{Form, FormSpec},
    pin::Pin,
    plan::Plan,
};
use crate::{
    layout::{geometry::Pane, list::Spot},
    text::{Tone, sentence},
};

impl App {
    pub(super) fn form(&self) -> Option<&Form> {
        self.top()
    }

    pub(super) fn open_form(&mut self, spec: FormSpec) {
        let scrolled = spec.speech && !self.list_mut(Pane::Conversation).is_following();
        let pin =
            self.view().map(|view| if scrolled { view.seen.clone() } else { Pin::at(&view.room) });
        let writing = self.writing(self.current);
        let is_open = |id: &_| self.all::<Form>().any(|form| form.draft_id == *id);
        let draft = writing.unused(&spec.draft).find(|draft| !is_open(&draft.id)).cloned();
        let mut form = Form::open(spec, draft.as_ref(), pin.unwrap_or_default());
        if self.keys.in_word {
            form.doubt = Some("This was opened in the middle of a word.");
        }
        // Keeping it makes it this window's. Someone who types on without a look has not seen it.
        if draft.is_some_and(|draft| self.keep_draft(draft)) {
            form.doubt = Some("Some of this was written earlier.");
        }
        self.open(form);
    }

    pub(super) fn keep_form(&mut self) {
        let Some(form) = self.form() else { return };
        let is_composing = form.spec.speech && form.doubt.is_none() && !self.keys.pasting;
        if self.keep_draft(form.draft()) && is_composing {
            self.note_typing();
        }
    }

    pub(super) fn is_form_sending(&self) -> bool {
        self.form().is_some_and(|form| self.writing(self.current).outbox.is_sending(&form.draft_id))
    }

    pub(super) fn submit_form(&mut self) {
        let Some(form) = self.form().filter(|_| !self.is_form_sending()) else { return };
        if let Some(path) = form.file_named() {
            return self.ask_for_text(Effect::ReadFile(path.trim().into()));
        }
        if let Some((at, _)) = form.fault() {
            self.top_mut::<Form>().into_iter().for_each(|form| form.focus = at);
            return self.warn_while(move |app| {
                app.form()?.fault().filter(|(now, _)| *now == at).map(|(_, why)| why)
            });
        }
        if form.shown().any(|(_, field, value)| {
            field.kind == Kind::Exact && value.text().as_ref() == Some(&field.initial)
        }) {
            return self.open_editor();
        }
        let (mut planned, draft) = ((form.spec.submit)(form, self), form.draft_id.clone());
        match &mut planned {
            Ok(Plan::Propose(proposal)) => proposal.drafts.push(draft),
            Ok(_) => drop(self.overlays.pop()),
            Err(_) => {
                return self
                    .refuse_while(|app| app.form().and_then(|it| (it.spec.submit)(it, app).err()));
            }
        }
        self.carry_out(planned);
    }

    pub(super) fn open_editor(&mut self) {
        let form = self.form().filter(|_| !self.is_form_sending());
        let text = form.and_then(|form| form.values.get(form.long_field()?)?.text());
        text.into_iter().for_each(|text| self.ask_for_text(Effect::Edit(text)));
    }

    fn ask_for_text(&mut self, effect: Effect) {
        self.top_mut::<Form>().into_iter().for_each(|form| form.awaits_text = true);
        self.effects.push(effect);
    }

    pub(super) fn take_text(&mut self, text: Result<String, String>) {
        let Some(form) = self.top_mut::<Form>().filter(|form| form.awaits_text) else { return };
        form.awaits_text = false;
        let from_file = form.file_named().is_some();
        match text {
            Ok(text) => form.fill(&text),
            Err(why) => return self.warn(sentence(&why)),
        }
        self.keys = Default::default();
        self.keep_form();
        if from_file && self.form().is_some_and(|form| !form.draft().fields.is_empty()) {
            self.tell(Tone::Plain, "The file has been read. Enter shows what would be published.");
        }
    }

    /// Puts the conversation above the open form, from the first row that its pin has not seen.
    pub(super) fn show_arrivals(&mut self) {
        let Some(room) = self.view().map(|view| view.room.clone()) else { return };
        let Some(form) = self.top_mut::<Form>() else { return };
        form.over_conversation = true;
        let (through, end) = (form.pin.through, Spot { index: room.history.len(), row: 0 });
        let spot = form.pin.unseen(&room).unwrap_or(end);
        // The mark adds a row, so it is not moved into an entry that has been partly counted.
        if let Some(view) = self.view_mut().filter(|_| spot.row == 0) {
            view.unread_after = Some(through);
        }
        self.with_pane(Pane::Conversation, |list, source| list.show_from(source, spot));
    }
}
