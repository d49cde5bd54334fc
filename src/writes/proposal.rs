//! A write that is complete, with what to say about it before it goes.

use std::{rc::Rc, sync::Arc};

use super::{
    DraftId,
    room::{Founding, Recruits},
};
use crate::{
    protocol::{Answered, ParticipantId, Write},
    room::{Denied, Room},
    text::{self, Line, Tone},
};

pub type Built = Result<Proposal, Denied>;

type Guard = Rc<dyn Fn(&Room) -> Result<(), Denied>>;
type Forecast = Rc<dyn Fn(&Room) -> Option<String>>;

pub(super) type Sequel = Rc<dyn Fn(&Answered) -> Option<Proposal>>;

#[derive(Clone)]
pub struct Proposal {
    pub write: Write,
    /// Such as "Approve Release plan v2".
    pub what: String,
    /// Where it goes, if not to the room that it was built from.
    pub host: Option<Founding>,
    pub recruits: Option<Recruits>,
    /// Whether a person is asked first.
    pub asks: bool,
    /// A message whose writer has seen nothing of the room, and has named no revision.
    pub(super) unconditional: bool,
    /// What they are told.
    pub notes: Vec<Line>,
    /// Comparisons that they must each be shown.
    pub previews: Vec<Preview>,
    /// The drafts that it uses up.
    pub drafts: Vec<DraftId>,
    /// An agent whose program is stopped before this message goes, and restarted after it.
    pub interrupts: Option<ParticipantId>,
    /// What to add when saying that it is done.
    pub(super) afterword: Option<String>,
    /// A second write that the same question agrees to, made from the answer to this one.
    pub(super) sequel: Option<Sequel>,
    guard: Option<Guard>,
    /// A note that follows the room, and its place among them.
    forecast: Option<(usize, Forecast)>,
}

#[derive(Clone)]
pub struct Preview {
    pub title: String,
    pub old: Option<Arc<str>>,
    pub new: Arc<str>,
}

impl Proposal {
    pub fn new(what: impl Into<String>, write: Write) -> Self {
        Self {
            write,
            what: what.into(),
            host: None,
            recruits: None,
            asks: true,
            unconditional: false,
            notes: Vec::new(),
            previews: Vec::new(),
            drafts: Vec::new(),
            interrupts: None,
            afterword: None,
            sequel: None,
            guard: None,
            forecast: None,
        }
    }

    /// For what is easily undone, or was itself written to be sent.
    pub fn at_once(self) -> Self {
        Self { asks: false, ..self }
    }

    pub fn saying(self, text: impl AsRef<str>, tone: Tone) -> Self {
        self.noting([Line::of(text, tone)])
    }

    pub fn noting(mut self, notes: impl IntoIterator<Item = Line>) -> Self {
        self.notes.extend(notes);
        self
    }

    /// Shows the writer's own words.
    pub fn quoting(self, text: Option<&str>) -> Self {
        let lines = text.into_iter().flat_map(|text| text::paragraphs(text, Tone::Plain));
        self.noting(lines.map(|line| Line::of("│ ", Tone::Faint).join(line).hanging(2)))
    }

    pub fn previewing(mut self, title: String, old: Option<Arc<str>>, new: Arc<str>) -> Self {
        self.previews.push(Preview { title, old, new });
        self
    }

    /// Says what will follow, which others may change before the question is answered.
    pub fn foretelling(mut self, forecast: impl Fn(&Room) -> Option<String> + 'static) -> Self {
        self.forecast = Some((self.notes.len(), Rc::new(forecast)));
        self.saying("", Tone::Plain)
    }

    /// Makes it void once `guard` fails.
    pub fn guarded(self, guard: impl Fn(&Room) -> Result<(), Denied> + 'static) -> Self {
        Self { guard: Some(Rc::new(guard)), ..self }
    }

    /// Makes it ask, saying this before all else.
    pub fn warn_first(&mut self, text: &str) {
        self.asks = true;
        self.notes.insert(0, Line::of(text, Tone::Warn));
        for (at, _) in self.forecast.iter_mut() {
            *at += 1;
        }
    }

    /// Whether what it rests on is still so.
    pub fn stands(&self, room: &Room) -> Result<(), Denied> {
        self.guard.as_ref().map_or(Ok(()), |guard| guard(room))
    }

    /// Brings the forecast up to date. Returns whether it changed.
    pub fn foretell(&mut self, room: &Room) -> bool {
        let Some((at, forecast)) = &self.forecast else { return false };
        let now = forecast(room).map(|text| Line::of(text, Tone::Plain));
        let note = self.notes.get_mut(*at).zip(now);
        note.is_some_and(|(note, now)| std::mem::replace(note, now.clone()) != now)
    }
}
