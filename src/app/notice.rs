//! The line under the body that says what came of a key, for as long as that is true.

use std::rc::Rc;

use jiff::{SignedDuration, Timestamp};

use super::App;
use crate::{
    protocol::IdempotencyKey,
    room::Denied,
    text::{Tone, sentence},
};

const PASSING: SignedDuration = SignedDuration::from_secs(6);

/// What there is to say now, or `None` once it is no longer so.
type Retell = Rc<dyn Fn(&App) -> Option<String>>;

pub struct Notice {
    pub tone: Tone,
    pub text: String,
    pub until: Option<Timestamp>,
    /// The write whose fate the notice goes on reporting.
    pub unknown: Option<IdempotencyKey>,
    retell: Option<Retell>,
}

impl Notice {
    pub fn new(tone: Tone, text: impl Into<String>) -> Self {
        Self { tone, text: text.into(), until: None, unknown: None, retell: None }
    }

    pub fn of_unknown(self, unknown: Option<IdempotencyKey>) -> Self {
        Self { unknown, ..self }
    }
}

impl App {
    /// Says something that goes away by itself.
    pub(super) fn tell(&mut self, tone: Tone, text: impl Into<String>) {
        let until = self.clock.checked_add(PASSING).ok();
        self.notice = Some(Notice { until, ..Notice::new(tone, text) });
    }

    /// Says something that stays until the next command.
    pub(super) fn warn(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice::new(Tone::Warn, text));
    }

    /// Like [`Self::tell`], for what rests on the state: it is worked out again for each frame.
    pub(super) fn tell_while(
        &mut self,
        tone: Tone,
        say: impl Fn(&App) -> Option<String> + 'static,
    ) {
        self.tell(tone, "");
        self.keep_true(Rc::new(say));
    }

    /// Like [`Self::warn`], for what rests on the state.
    pub(super) fn warn_while(&mut self, say: impl Fn(&App) -> Option<String> + 'static) {
        self.warn("");
        self.keep_true(Rc::new(say));
    }

    /// Says why something cannot be done, until it can.
    pub(super) fn refuse_while(&mut self, why: impl Fn(&App) -> Option<Denied> + 'static) {
        self.warn_while(move |app| Some(sentence(&app.explain(why(app)?))));
    }

    fn keep_true(&mut self, retell: Retell) {
        self.notice.iter_mut().for_each(|notice| notice.retell = Some(retell.clone()));
        self.retell();
    }

    pub(super) fn retell(&mut self) {
        if let Some(retell) = self.notice.as_ref().and_then(|notice| notice.retell.clone()) {
            let text = retell(self);
            self.notice = self.notice.take().zip(text).map(|(it, text)| Notice { text, ..it });
        }
    }

    /// Says why a key did nothing, without hiding how a write ended.
    pub(super) fn remark(&mut self, text: impl Into<String>) {
        let text = text.into();
        match self.notice.as_ref().filter(|it| it.tone == Tone::Bad || it.unknown.is_some()) {
            Some(notice) if notice.text.contains(" · ") => {}
            Some(_) => self.add_trouble(&text),
            None => self.tell(Tone::Warn, text),
        }
    }

    /// Joins a warning that is already there, since several can come at once.
    pub(super) fn add_trouble(&mut self, what: &str) {
        let Some(notice) = self.notice.as_mut().filter(|notice| notice.until.is_none()) else {
            return self.warn(what);
        };
        if notice.text.contains(what) {
            return;
        }
        notice.text = format!("{} · {what}", notice.text);
        if let Some(earlier) = notice.retell.take() {
            let what = what.to_owned();
            let both = move |app: &App| {
                Some(earlier(app).map_or_else(|| what.clone(), |it| format!("{it} · {what}")))
            };
            notice.retell = Some(Rc::new(both));
        }
    }
}
