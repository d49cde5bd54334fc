//! The line under the body that says what came of a key, for as long as that is true.

use std::rc::Rc;

use jiff::{SignedDuration, Timestamp};

use super::scene::Scene;
use crate::{protocol::IdempotencyKey, text::Tone};

const PASSING: SignedDuration = SignedDuration::from_secs(6);

/// What there is to say now, or `None` once it is no longer so.
type Wording = Rc<dyn Fn(Scene) -> Option<String>>;

pub struct Notice {
    pub tone: Tone,
    pub text: String,
    /// The write whose unknown outcome the notice goes on reporting.
    pub unknown: Option<IdempotencyKey>,
    /// It goes away by itself. Any other stays until the next command.
    passes: bool,
    wording: Option<Wording>,
}

impl Notice {
    pub fn lasting(tone: Tone, text: impl Into<String>) -> Self {
        Self { tone, text: text.into(), unknown: None, passes: false, wording: None }
    }

    pub fn passing(tone: Tone, text: impl Into<String>) -> Self {
        Self { passes: true, ..Self::lasting(tone, text) }
    }

    pub fn warning(text: impl Into<String>) -> Self {
        Self::lasting(Tone::Warn, text)
    }

    /// For what rests on the state: it is worked out again for each frame.
    pub fn passing_while(tone: Tone, say: impl Fn(Scene) -> Option<String> + 'static) -> Self {
        Self { wording: Some(Rc::new(say)), ..Self::passing(tone, "") }
    }

    pub fn warning_while(say: impl Fn(Scene) -> Option<String> + 'static) -> Self {
        Self { wording: Some(Rc::new(say)), ..Self::warning("") }
    }

    pub fn of_unknown(self, unknown: Option<IdempotencyKey>) -> Self {
        Self { unknown, ..self }
    }

    /// With its words as they are now, if it is still so.
    pub fn brought_up_to_date(mut self, scene: Scene) -> Option<Self> {
        if let Some(wording) = &self.wording {
            self.text = wording(scene)?;
        }
        Some(self)
    }

    fn tells_of_a_failure(&self) -> bool {
        self.tone == Tone::Bad || self.unknown.is_some()
    }
}

#[derive(Default)]
pub struct StatusLine {
    pub notice: Option<Notice>,
    shown_at: Timestamp,
}

impl StatusLine {
    pub fn show(&mut self, notice: Option<Notice>, now: Timestamp) {
        self.notice = notice;
        self.shown_at = now;
    }

    pub fn expire(&mut self, now: Timestamp) {
        self.notice.take_if(|notice| notice.passes && now.duration_since(self.shown_at) >= PASSING);
    }

    /// Returns whether there was a notice of an unknown outcome.
    pub fn dismiss_unknown(&mut self) -> bool {
        self.notice.take_if(|notice| notice.unknown.is_some()).is_some()
    }

    /// Someone who scrolls on while a write is under way must still get to read its refusal.
    pub fn clear_for_command(&mut self, only_moves: bool) {
        self.notice.take_if(|it| it.unknown.is_none() && !(it.tone == Tone::Bad && only_moves));
    }

    /// Says why a key did nothing, without hiding how a write ended.
    pub fn remark(&mut self, text: &str, now: Timestamp) {
        match self.notice.as_ref().filter(|notice| notice.tells_of_a_failure()) {
            Some(notice) if notice.text.contains(" · ") => {}
            Some(_) => self.add_trouble(text),
            None => self.show(Some(Notice::passing(Tone::Warn, text)), now),
        }
    }

    /// Joins a warning that is already there, since several can come at once.
    pub fn add_trouble(&mut self, what: &str) {
        let Some(notice) = self.notice.as_mut().filter(|notice| !notice.passes) else {
            self.notice = Some(Notice::warning(what));
            return;
        };
        if notice.text.contains(what) {
            return;
        }
        notice.text = format!("{} · {what}", notice.text);
        if let Some(earlier) = notice.wording.take() {
            let what = what.to_owned();
            notice.wording = Some(Rc::new(move |scene| {
                Some(earlier(scene).map_or_else(|| what.clone(), |it| format!("{it} · {what}")))
            }));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn showing(notice: Notice) -> StatusLine {
        StatusLine { notice: Some(notice), shown_at: Timestamp::UNIX_EPOCH }
    }

    fn text(line: &StatusLine) -> Option<&str> {
        line.notice.as_ref().map(|notice| &*notice.text)
    }

    #[test]
    fn only_a_passing_notice_goes_by_itself() {
        let mut passing = showing(Notice::passing(Tone::Plain, "Copied."));
        let mut lasting = showing(Notice::warning("No."));
        for line in [&mut passing, &mut lasting] {
            line.expire(Timestamp::UNIX_EPOCH + PASSING);
        }
        assert_eq!([text(&passing), text(&lasting)], [None, Some("No.")]);
    }

    #[test]
    fn a_refusal_outlasts_scrolling_and_stray_keys() {
        let mut line = showing(Notice::lasting(Tone::Bad, "Refused."));
        line.clear_for_command(true);
        line.remark("x does nothing.", Timestamp::UNIX_EPOCH);
        line.remark("w does nothing.", Timestamp::UNIX_EPOCH);
        assert_eq!(text(&line), Some("Refused. · x does nothing."));
        line.clear_for_command(false);
        assert_eq!(text(&line), None);
    }

    #[test]
    fn an_unknown_outcome_stays_until_it_is_dismissed() {
        let mut line = showing(Notice::warning("?").of_unknown(Some(IdempotencyKey::fresh())));
        line.clear_for_command(false);
        assert_eq!(text(&line), Some("?"));
        assert!(line.dismiss_unknown());
        assert_eq!(text(&line), None);
    }
}
