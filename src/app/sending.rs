//! The one path from a plan to a write, and from its outcome to the screen.

use std::sync::Arc;

use jiff::Timestamp;

use super::{
    App, Effect, Target,
    form::{Form, FormSpec},
    overlay::{Confirm, Notice, Overlay, Page, Topic},
    pin::Pin,
    plan::{Plan, Planned, Proposal},
    plans,
};
use crate::{
    client::{Failure, Outcome},
    layout::{
        geometry::Pane,
        list::{self, List},
    },
    protocol::*,
    room::Room,
    store::{Draft, DraftKey},
    text::{self, Tone},
};

/// Lost answers remembered, so that sending one of them again is recognised.
const UNKNOWN_KEPT: usize = 16;

pub struct Sending {
    pub key: IdempotencyKey,
    pub target: Target,
    pub write: Write,
    pub what: String,
    pub fence: Fence,
    /// The draft that it uses up, as it stood.
    pub draft: Option<(DraftKey, Option<Draft>)>,
    /// The room as it was, to tell later whether the write landed.
    pub before: Option<Arc<Room>>,
    /// When it was sent; for a lost answer, when it was given up.
    pub at: Timestamp,
}

impl App {
    pub(super) fn carry_out(&mut self, planned: Planned) {
        match planned {
            Ok(Plan::Local(act)) => act(self),
            Ok(Plan::Form(spec)) => self.open_form(*spec),
            Ok(Plan::Propose(proposal)) => self.offer(*proposal),
            Err(why) => self.warn(sentence(&why)),
        }
    }

    fn open_form(&mut self, spec: FormSpec) {
        let scrolled = spec.speech && !self.list_mut(Pane::Conversation).is_following();
        let view = self.view();
        let pin = view.map(|view| if scrolled { view.seen.clone() } else { Pin::at(&view.room) });
        let draft = view.and_then(|view| view.drafts.get(&spec.draft));
        let form = Form::open(spec, draft, pin.unwrap_or_default());
        self.overlays.push(Overlay::Form(Box::new(form)));
    }

    /// Holds a write back until what it rests on has been seen, and asks if it must.
    fn offer(&mut self, mut proposal: Proposal) {
        let Some(target) = proposal.target.clone().or(self.current.map(Target::Room)) else {
            return;
        };
        if let Some(why) = self.cannot_send(&target) {
            return self.warn(sentence(&why));
        }
        let mut fence = Fence::default();
        if let Some(view) = self.view().filter(|_| proposal.write.is_room_fenced()) {
            let (room, spoken) = (view.room.clone(), view.spoken.clone());
            let mut pin = self.form().map_or_else(|| Pin::at(&room), |form| form.pin.clone());
            pin.advance(&room, None);
            if pin.unseen(&room).is_some() {
                let count = text::count(room.history.after(pin.through).count(), "line");
                self.show_arrivals();
                return self.warn(format!("Not sent yet: {count} of the conversation came in unseen. Read on, then press enter."));
            }
            fence = pin.fence;
            if proposal.write.is_speech() {
                if let Some(first) = self
                    .scene()
                    .ok()
                    .and_then(|scene| plans::speech::before_speaking(&scene, &fence))
                {
                    return self.carry_out(first);
                }
                // The user's own post counts as seen, before any read has brought it back.
                let own = spoken.filter(|(before, _)| fence.revision.as_ref() == Some(before));
                fence.revision = own.map(|(_, after)| after).or(fence.revision);
            }
        }
        if let Some(lost) = self.lost(&target, &proposal.write) {
            let twice = if proposal.write.is_create() {
                " The host may still create it twice."
            } else {
                ""
            };
            let said = format!(
                "You sent this before, and its outcome is unknown. {}",
                self.evidence(lost)
            );
            let again = format!("It goes again under the same idempotency key.{twice}");
            let mut first = Proposal::new("", proposal.write.clone())
                .saying(said, Tone::Warn)
                .saying(again, Tone::Warn)
                .warnings;
            first.append(&mut proposal.warnings);
            proposal.warnings = first;
        }
        if proposal.warnings.is_empty() {
            return self.send(target, proposal, fence);
        }
        let list = List::new(list::Kind::Text);
        let confirm = Confirm {
            proposal,
            target,
            fence,
            list,
            preview: 0,
            previews_shown: 0,
            shown: false,
            void: None,
        };
        self.overlays.push(Overlay::Confirm(Box::new(confirm)));
    }

    fn cannot_send(&self, target: &Target) -> Option<String> {
        let busy = self.sending.iter().find(|sending| sending.target == *target);
        self.write_block(target)
            .or(busy.map(|busy| format!("still waiting for the answer to: {}", busy.what)))
    }

    fn lost(&self, target: &Target, write: &Write) -> Option<&Sending> {
        self.unknown.iter().find(|lost| lost.target == *target && lost.write == *write)
    }

    /// Marks the open confirmation as void if what it rests on has gone.
    pub(super) fn check_confirmation(&mut self) {
        let room = self.view().map(|view| view.room.clone());
        if let Some((Overlay::Confirm(confirm), room)) = self.overlays.last_mut().zip(room)
            && confirm.void.is_none()
        {
            confirm.void = confirm.proposal.guard.as_ref().and_then(|guard| guard(&room).err());
        }
    }

    pub(super) fn confirm(&mut self) {
        self.check_confirmation();
        let Some(Overlay::Confirm(confirm)) = self.overlays.last() else { return };
        if !confirm.shown {
            return;
        }
        if confirm.void.is_none() && confirm.previews_shown < confirm.proposal.previews.len() {
            return self.warn(format!(
                "See every comparison first: {} shows the next.",
                self.keymap.key_of("next-comparison")
            ));
        }
        let Some(Overlay::Confirm(confirm)) = self.overlays.pop() else { return };
        let Confirm { proposal, target, fence, void, .. } = *confirm;
        match void.or_else(|| self.cannot_send(&target)) {
            Some(why) => self.warn(format!("Nothing was sent: {why}.")),
            None => self.send(target, proposal, fence),
        }
    }

    fn send(&mut self, target: Target, proposal: Proposal, fence: Fence) {
        let Proposal { write, what, draft, .. } = proposal;
        let key =
            self.lost(&target, &write).map_or_else(IdempotencyKey::fresh, |lost| lost.key.clone());
        let view = self.view_of(&target);
        let draft =
            draft.map(|key| (key.clone(), view.and_then(|view| view.drafts.get(&key).cloned())));
        let before = view.map(|view| view.room.clone());
        if let (Write::Turn { operation: TurnOperation::Request, request_id, .. }, Some(view)) =
            (&write, self.view_mut())
        {
            (view.turn_request, view.owns_turn) = (Some(request_id.clone()), true);
        }
        let effect = Effect::Write {
            target: target.clone(),
            write: write.clone().into(),
            fence: fence.clone(),
            key: key.clone(),
        };
        self.effects.push(effect);
        self.sending.push(Sending {
            key,
            target,
            write,
            what,
            fence,
            draft,
            before,
            at: self.clock,
        });
        self.notice = None;
    }

    /// Presence, renewals and the release on quitting: writes that follow from typing or leaving.
    pub(super) fn send_quietly(&mut self, room: usize, write: Write) {
        let target = Target::Room(room);
        if self.write_block(&target).is_none() {
            self.effects.push(Effect::Write {
                target,
                write: write.into(),
                fence: Fence::default(),
                key: IdempotencyKey::fresh(),
            });
        }
    }

    fn view_of(&self, target: &Target) -> Option<&super::RoomView> {
        if let Target::Room(index) = target { self.rooms.get(*index) } else { None }
    }

    pub(super) fn take_outcome(&mut self, key: &IdempotencyKey, outcome: Outcome) {
        let Some(at) = self.sending.iter().position(|sending| sending.key == *key) else { return };
        let mut sent = self.sending.remove(at);
        let here = !matches!(sent.target, Target::Room(index) if Some(index) != self.current);
        let elsewhere =
            sent.before.as_ref().filter(|_| !here).map(|room| format!(" in {}", room.address.slug));
        let what = format!("{}{}", sent.what, elsewhere.unwrap_or_default());
        let kept = if sent.draft.as_ref().is_some_and(|(_, draft)| draft.is_some()) {
            " Your draft is kept."
        } else {
            ""
        };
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
                sent.at = self.clock;
                // The first try's view of the room is the one that evidence is measured from.
                match self.unknown.iter_mut().find(|lost| lost.key == *key) {
                    Some(lost) => lost.at = sent.at,
                    None => self.unknown.push(sent),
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
        self.notice = Some(Notice { tone, text, until: None, unknown: None });
    }

    fn finish(&mut self, sent: Sending, what: &str, answer: &Answered, here: bool) {
        self.unknown.retain(|lost| lost.key != sent.key);
        let used = sent.draft.as_ref().map(|(key, _)| key);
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
        let mut result = String::new();
        if let Target::Room(index) = sent.target {
            let view = &mut self.rooms[index];
            if let Some((key, _)) =
                sent.draft.as_ref().filter(|(key, draft)| view.drafts.get(key) == draft.as_ref())
            {
                self.effects.extend(
                    view.set_draft(key, Draft::new()).map(|keep| Effect::Keep(index, keep)),
                );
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
                self.overlays
                    .push(Page::on(Topic::Invite { label: label.clone(), token: token.clone() }));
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
        let read_since = link.settled
            && link.last_read.is_some_and(|read| {
                read >= link.host_time(lost.at) - jiff::SignedDuration::from_millis(50)
            });
        match view.room.shows_effect_of(&lost.write, before) {
            Some(true) => "It seems to have landed.",
            _ if !read_since => "Reading the room to see whether it landed…",
            Some(false) => "The room shows no sign of it.",
            None => "The room does not show whether it landed.",
        }
    }
}

/// With a capital and a full stop.
pub fn sentence(text: &str) -> String {
    let mut letters = text.chars();
    let stop = if text.ends_with(['.', '!', '?', '…']) { "" } else { "." };
    let first =
        letters.next().filter(|_| !text.starts_with("roomwatch") && !text.starts_with("http"));
    first.map_or_else(
        || format!("{text}{stop}"),
        |first| format!("{}{}{stop}", first.to_uppercase(), letters.as_str()),
    )
}
