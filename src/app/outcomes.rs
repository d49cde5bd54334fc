//! From the outcome of a write to the screen, and what is remembered of one that was never learned.

use super::{
    App, Target,
    overlay::{Notice, Overlay, Page, Topic},
    plan::Proposal,
    plans,
    sending::Sending,
};
use crate::{
    client::{Failure, Outcome},
    protocol::*,
    store::{Draft, DraftKey},
    text::{Tone, sentence},
};

/// Lost answers remembered, so that sending one of them again is recognised.
const UNKNOWN_KEPT: usize = 16;

impl Sending {
    pub fn draft_key(&self) -> Option<&DraftKey> {
        self.draft.as_ref().map(|(key, _)| key)
    }

    /// Whether a write is another try at this one, perhaps in other words.
    fn is_tried_again(&self, target: &Target, write: &Write, draft: Option<&DraftKey>) -> bool {
        self.target == *target
            && (self.write == *write || draft.is_some_and(|key| self.draft_key() == Some(key)))
    }

    /// Whether `done` has made this moot. Its key must then not be used again: the host would
    /// repeat its old answer and change nothing.
    fn is_overtaken_by(&self, done: &Sending) -> bool {
        let same_thing = self.target == done.target && self.write.route() == done.write.route();
        (same_thing && !self.write.is_create())
            || self.is_tried_again(&done.target, &done.write, done.draft_key())
    }
}

impl App {
    /// The key of the very same write, if it has been sent before with no answer.
    pub(super) fn earlier_key(
        &self,
        target: &Target,
        write: &Write,
        draft: Option<&DraftKey>,
    ) -> Option<IdempotencyKey> {
        let lost = self.unknown.iter().find(|lost| lost.is_tried_again(target, write, None));
        lost.map(|lost| lost.key.clone())
            .or_else(|| self.drafts(self.current).unanswered(draft?, write)?)
    }

    /// Makes a second try ask first, with the evidence about the first.
    pub(super) fn warn_of_lost(&self, target: &Target, proposal: &mut Proposal) {
        let (write, draft) = (&proposal.write, proposal.draft.as_ref());
        let lost = self.unknown.iter().rfind(|lost| lost.is_tried_again(target, write, draft));
        let marked = draft.and_then(|draft| self.drafts(self.current).unanswered(draft, write));
        let in_an_earlier_run =
            marked.map(|_| "That was in an earlier run: look for it in the room.");
        let Some(evidence) = lost.map(|lost| self.evidence(lost)).or(in_an_earlier_run) else {
            return;
        };
        let (sent, again) = match (
            self.earlier_key(target, write, draft).is_some(),
            write.is_create(),
        ) {
            (true, true) => (
                "this",
                "It goes again under the same idempotency key. The host may still create it twice.",
            ),
            (true, false) => ("this", "It goes again under the same idempotency key."),
            (false, _) => (
                "another form of this",
                "This one differs, so it goes as a new write, and both may take effect.",
            ),
        };
        proposal.warning_first(again);
        proposal.warning_first(&format!(
            "You sent {sent} before, and its outcome is unknown. {evidence}"
        ));
    }

    pub(super) fn take_outcome(&mut self, key: &IdempotencyKey, outcome: Outcome) {
        self.report_renewal(key, &outcome);
        let Some(at) = self.sending.iter().position(|sending| sending.key == *key) else { return };
        let sent = self.sending.remove(at);
        let here = !matches!(sent.target, Target::Room(index) if Some(index) != self.current);
        let elsewhere =
            sent.before.as_ref().filter(|_| !here).map(|room| format!(" in {}", room.address.slug));
        let what = format!("{}{}", sent.what, elsewhere.unwrap_or_default());
        let has_draft = sent.draft.as_ref().is_some_and(|(_, draft)| draft.is_some());
        let kept = if has_draft { " Your draft is kept." } else { "" };
        let settles_turn =
            matches!(sent.write, Write::Turn { .. }) && !matches!(outcome, Outcome::Unknown(_));
        if let (Target::Room(index), true) = (&sent.target, settles_turn) {
            self.rooms[*index].turn_request = None;
        }
        let (tone, text) = match outcome {
            Outcome::Done(answer) if answer.accepted == Some(false) => {
                let why = answer.reason.unwrap_or_else(|| "it gave no reason".to_owned());
                (
                    Tone::Bad,
                    format!(
                        "✗ Refused: {what}. The host did not take it: {}{kept}",
                        sentence(&why)
                    ),
                )
            }
            Outcome::Done(answer) => return self.finish(sent, &what, &answer, here),
            Outcome::Refused(failure) => {
                if here
                    && sent.write.is_room_fenced()
                    && matches!(&failure, Failure::Host(status, _) if *status == 412)
                {
                    self.show_arrivals();
                }
                let verdict = if matches!(failure, Failure::Host(..)) {
                    "Refused"
                } else {
                    "Refused, and not sent"
                };
                (
                    Tone::Bad,
                    format!("✗ {verdict}: {what}. {}{kept}", sentence(&failure.to_string())),
                )
            }
            Outcome::Unknown(failure) => {
                // The first try's view of the room is the one that evidence is measured from.
                if self.unknown.iter().all(|lost| lost.key != *key) {
                    self.unknown.push(sent);
                }
                self.unknown.drain(..self.unknown.len().saturating_sub(UNKNOWN_KEPT));
                let text =
                    format!("? Outcome unknown: {what}. {}{kept}", sentence(&failure.to_string()));
                self.notice = Some(Notice {
                    tone: Tone::Warn,
                    text,
                    until: None,
                    unknown: Some(key.clone()),
                });
                return;
            }
        };
        // Refusing a second try says nothing of the first.
        if let Some(draft) = sent.draft_key().filter(|_| !sent.retried) {
            self.mark_draft(sent.from, draft, None);
        }
        let tried =
            |lost: &&Sending| lost.is_tried_again(&sent.target, &sent.write, sent.draft_key());
        let unknown = self.unknown.iter().rfind(tried).map(|lost| lost.key.clone());
        let earlier = if unknown.is_some() {
            " The outcome of the earlier try is still unknown."
        } else {
            ""
        };
        self.notice = Some(Notice { tone, text: format!("{text}{earlier}"), until: None, unknown });
    }

    fn finish(&mut self, sent: Sending, what: &str, answer: &Answered, here: bool) {
        for lost in
            self.unknown.extract_if(.., |lost| lost.is_overtaken_by(&sent)).collect::<Vec<_>>()
        {
            if let Some(draft) = lost.draft_key().filter(|key| Some(*key) != sent.draft_key()) {
                self.mark_draft(lost.from, draft, None);
            }
        }
        let used = sent.draft_key();
        if here {
            self.overlays.retain(|overlay| match overlay {
                Overlay::Form(form) => Some(&form.spec.draft) != used,
                Overlay::Desk(desk) => {
                    !(matches!(sent.write, Write::Review { .. })
                        && desk.draft_key().as_ref() == used)
                }
                _ => true,
            });
        }
        match &sent.draft {
            Some((key, stood)) if self.drafts(sent.from).0.get(key) == stood.as_ref() => {
                self.replace_draft(sent.from, key, Draft::new());
            }
            // What has been added since is not what was sent.
            Some((key, _)) => self.mark_draft(sent.from, key, None),
            None => {}
        }
        let mut result = String::new();
        if let Target::Room(index) = sent.target {
            let view = &mut self.rooms[index];
            if matches!(sent.write, Write::Turn { operation: TurnOperation::Release, .. }) {
                view.owns_turn = false;
            }
            if sent.write.is_speech() {
                let read = view
                    .spoken
                    .take()
                    .filter(|(_, after)| sent.fence.revision.as_ref() == Some(after));
                let before = read
                    .map(|(before, _)| before)
                    .filter(|it| view.room.revision.as_ref() == Some(it));
                view.spoken = before.or(sent.fence.revision).zip(answer.state_revision.clone());
                (view.owns_turn, view.presence_sent) = (false, None);
            }
            result = plans::results::describe(&view.room, &sent.write, answer);
            if let (Write::Invite { label, .. }, Some(token)) = (&sent.write, &answer.invite_token)
            {
                let (address, label, token) =
                    (view.room.address.clone(), label.clone(), token.clone());
                // Beneath whatever is being typed into, or the typing would turn into commands.
                let beneath = self.overlays.iter().take_while(|it| it.fills_body()).count();
                self.overlays.insert(beneath, Page::on(Topic::Invite { address, label, token }));
            }
        }
        self.tell(Tone::Good, format!("✓ Done: {what}. {result}"));
    }

    /// What the room shows of a write whose answer was lost.
    pub(super) fn evidence(&self, lost: &Sending) -> &'static str {
        let Some((view, before)) = self.view_of(&lost.target).zip(lost.before.as_ref()) else {
            return "There is no room to read for evidence.";
        };
        let link = &view.room.link;
        let read_since = link.settled && !link.behind_write;
        match view.room.shows_effect_of(&lost.write, before) {
            Some(true) => "It seems to have landed.",
            _ if !read_since => "Reading the room to see whether it landed…",
            Some(false) if view.room.failures.is_empty() => "The room shows no sign of it.",
            _ => "The room does not show whether it landed.",
        }
    }
}
