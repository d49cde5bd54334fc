//! A form: some fields, a draft that outlives it, and what to do with the answers.

mod completion;
mod field;
mod label;
mod overlay;
mod rows;

use std::{collections::BTreeMap, rc::Rc};

use crossterm::event::{KeyCode, KeyEvent};

use self::field::Value;
pub use self::{
    field::{Field, Kind, Picking, UNLIMITED},
    label::Label,
    rows::typed_rows,
};
use super::{
    intent::{Intent, Planned, propose},
    rooms::Pin,
    scene::Scene,
};
use crate::{
    protocol::{ArtifactId, Pick},
    room::{Denied, Room},
    store::{Draft, Purpose},
    text::Line,
    writes::{Built, DraftId},
};

const UNDRAWN_WIDTH: usize = 76;

type Submit = Rc<dyn Fn(&Form, Scene) -> Planned>;

/// `submit` has captured the fences of what was on screen when the form was asked for.
pub struct FormSpec {
    pub title: String,
    pub intro: Vec<Line>,
    pub fields: Vec<Field>,
    pub draft: Purpose,
    /// It takes a speaking turn where the room has them, and counts as composing.
    pub speech: bool,
    /// The hint for `Enter`: "send" where no confirmation follows.
    pub enter: &'static str,
    /// An artifact whose newest version the form needs at hand, and any others.
    pub reads: Option<(ArtifactId, Vec<Pick>)>,
    /// Stored with the draft, unseen, such as the version that it was begun from.
    pub notes: Vec<(Label, String)>,
    /// What is typed while it is on its way begins the next message.
    pub is_message: bool,
    /// Why it may not have been meant, so that even a message asks before it goes.
    pub doubt: Option<&'static str>,
    pub submit: Submit,
}

impl FormSpec {
    pub fn new(
        title: impl Into<String>,
        draft: Purpose,
        fields: Vec<Field>,
        submit: impl Fn(&Form, Scene) -> Planned + 'static,
    ) -> Self {
        Self {
            title: title.into(),
            intro: Vec::new(),
            fields,
            draft,
            speech: false,
            enter: "go on",
            reads: None,
            notes: Vec::new(),
            is_message: false,
            doubt: None,
            submit: Rc::new(submit),
        }
    }

    /// One whose answers make a write to the room on screen.
    pub fn writing(
        title: impl Into<String>,
        draft: Purpose,
        fields: Vec<Field>,
        build: impl Fn(&Form, &Room) -> Built + 'static,
    ) -> Self {
        Self::new(title, draft, fields, move |form, scene| {
            propose(build(form, &scene.cx.require_open()?.room))
        })
    }

    pub fn plan(self) -> Planned {
        Ok(Intent::OpenForm(Box::new(self)))
    }
}

pub struct Form {
    pub spec: FormSpec,
    pub draft_id: DraftId,
    values: Vec<Value>,
    focus: usize,
    pub pin: Pin,
    /// The conversation is shown above it, whatever else is open.
    pub over_conversation: bool,
    /// It has asked for the editor's text or a file's, which no other form may take.
    awaits_text: bool,
    /// How wide it was last drawn, which is where its text wraps.
    width: usize,
}

impl Form {
    pub fn open(spec: FormSpec, draft: Option<&Draft>, pin: Pin) -> Self {
        let value = |field: &Field| {
            let kept = draft.and_then(|draft| draft.fields.get(&field.label.id()));
            Value::new(field, kept.unwrap_or(&field.initial))
        };
        Self {
            draft_id: draft.map_or_else(DraftId::fresh, |draft| draft.id.clone()),
            values: spec.fields.iter().map(value).collect(),
            over_conversation: spec.speech,
            spec,
            focus: 0,
            pin,
            awaits_text: false,
            width: UNDRAWN_WIDTH,
        }
    }

    /// The fields that apply, given what has been picked.
    fn shown(&self) -> impl Iterator<Item = (usize, &Field, &Value)> {
        let applies = |field: &Field| {
            field
                .only_if
                .clone()
                .is_none_or(|(label, options)| options.contains(&self.picked(label)))
        };
        let all = self.spec.fields.iter().zip(&self.values).enumerate();
        all.filter(move |(_, (field, _))| applies(field))
            .map(|(at, (field, value))| (at, field, value))
    }

    fn value(&self, label: Label) -> Option<&Value> {
        self.values.get(self.spec.fields.iter().position(|field| field.label == label)?)
    }

    /// Exactly as it was typed.
    pub fn text(&self, label: Label) -> String {
        self.value(label).and_then(Value::text).unwrap_or_default()
    }

    pub fn optional(&self, label: Label) -> Option<String> {
        Some(self.text(label)).filter(|text| !text.trim().is_empty())
    }

    /// A length of time such as `90s`, `30m` or `1h 30m`.
    pub fn duration(&self, label: Label) -> Result<Option<jiff::SignedDuration>, Denied> {
        let Some(text) = self.optional(label.clone()) else { return Ok(None) };
        let span = text.trim().to_lowercase().parse::<jiff::Span>().ok();
        let time =
            span.and_then(|it| it.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok());
        let why = format!("{} should be a length of time, such as 30m, 2h or 1d", label.words());
        Ok(Some(time.filter(|time| time.as_secs() > 0).ok_or(why)?))
    }

    fn focused(&self) -> Option<&Kind> {
        Some(&self.spec.fields.get(self.focus)?.kind)
    }

    pub fn takes_text(&self) -> bool {
        matches!(self.focused(), Some(Kind::Text(_) | Kind::Line(_)))
    }

    pub fn takes_lines(&self) -> bool {
        matches!(self.focused(), Some(Kind::Text(_)))
    }

    pub fn picks(&self, label: Label) -> &[usize] {
        if let Some(Value::Picked { picked, .. }) = self.value(label) { picked } else { &[] }
    }

    pub fn picked(&self, label: Label) -> usize {
        self.picks(label).first().copied().unwrap_or(0)
    }

    /// The item that stands where the option picked does.
    pub fn one_of<T: Clone, const N: usize>(&self, label: Label, items: &[T; N]) -> T {
        items[self.picked(label) % N].clone()
    }

    /// What has been written that is worth keeping.
    pub fn draft(&self) -> Draft {
        let all = self.spec.fields.iter().zip(&self.values);
        let written = all.map(|(it, value)| (it, value.text().filter(|text| *text != it.initial)));
        let picked = self.shown().map(|(_, field, value)| (field, value.picks_as_text(field)));
        let kept = |(field, text): (&Field, Option<_>)| Some((field.label.id(), text?));
        let mut fields: BTreeMap<_, _> = written.chain(picked).filter_map(kept).collect();
        if !fields.is_empty() {
            fields.extend(self.spec.notes.iter().map(|(it, text)| (it.id(), text.clone())));
        }
        Draft { id: self.draft_id.clone(), purpose: self.spec.draft.clone(), fields, shared: false }
    }

    /// The first field that cannot be sent as it is, and why.
    fn fault(&self) -> Option<(usize, String)> {
        self.shown().find_map(|(at, field, value)| {
            let label = field.label.words();
            let length = value.text().map_or(0, |text| text.chars().count());
            let empty = match value {
                Value::Picked { picked, .. } => picked.is_empty(),
                Value::Typed(typed) => typed.text().trim().is_empty(),
                Value::Exact(_) => false,
            };
            match field.limit() {
                Some(limit) if length > limit => Some((
                    at,
                    format!("{label} has {length} characters, and the limit is {limit}."),
                )),
                _ if empty && field.required => {
                    Some((at, format!("{label} cannot be left empty.")))
                }
                _ => None,
            }
        })
    }

    fn move_focus(&mut self, forward: bool) {
        let shown: Vec<_> = self.shown().map(|(at, ..)| at).collect();
        let here = shown.iter().position(|at| *at == self.focus).unwrap_or(0);
        let step = if forward { 1 } else { shown.len().saturating_sub(1) };
        self.focus = shown.get((here + step) % shown.len().max(1)).copied().unwrap_or(0);
    }

    /// Like [`Self::insert`], returns whether the field had a use for it.
    fn press(&mut self, key: KeyEvent) -> bool {
        let width = self.width.saturating_sub(rows::margin(self, self.width));
        let field = self.spec.fields.get(self.focus).zip(self.values.get_mut(self.focus));
        let Some((field, value)) = field else { return false };
        // Words typed after one arrow too many would land in another field.
        let holds_arrows = matches!((&field.kind, &*value), (Kind::Text(_), Value::Typed(typed)) if !typed.text().is_empty());
        if value.press(field, key, width) {
            return true;
        }
        // Unlike Tab, the arrows stop at either end.
        let focus = self.focus;
        let shown = self.shown().map(|(at, ..)| at);
        let next = match key.code {
            KeyCode::Up => shown.filter(|at| *at < focus).max(),
            KeyCode::Down => shown.filter(|at| *at > focus).min(),
            _ => return false,
        };
        self.focus = next.filter(|_| !holds_arrows).unwrap_or(focus);
        true
    }

    fn insert(&mut self, text: &str) -> bool {
        let field = self.spec.fields.get(self.focus).zip(self.values.get_mut(self.focus));
        let Some((field, Value::Typed(typed))) = field else { return false };
        typed.insert(text, matches!(field.kind, Kind::Text(_)));
        true
    }

    /// The field that `$EDITOR` edits: the long one in focus, or else the first.
    pub fn long_field(&self) -> Option<usize> {
        let long = || {
            self.shown().filter(|(_, field, _)| matches!(field.kind, Kind::Text(_) | Kind::Exact))
        };
        long().find(|(at, ..)| *at == self.focus).or(long().next()).map(|(at, ..)| at)
    }

    fn file_named(&self) -> Option<String> {
        self.shown()
            .find(|(_, field, _)| field.kind == Kind::File)
            .and_then(|(_, field, _)| self.optional(field.label.clone()))
    }

    /// Takes the text of the editor, or of the file, whose name has then served its purpose.
    fn fill(&mut self, text: &str) {
        let long = self.long_field();
        for (at, (field, value)) in self.spec.fields.iter().zip(&mut self.values).enumerate() {
            match field.kind {
                Kind::File => *value = Value::new(field, ""),
                Kind::Exact if long == Some(at) => *value = Value::new(field, text),
                // An editor ends a file with a line break that nobody typed.
                _ if long == Some(at) => {
                    *value = Value::new(
                        field,
                        text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']),
                    );
                }
                _ => {}
            }
        }
    }
}
