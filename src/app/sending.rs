//! The one path from a plan to a write.

use std::sync::Arc;

use jiff::Timestamp;

use super::{
    App, Effect, Target,
    form::{Form, FormSpec},
    overlay::{Confirm, Overlay},
    pin::Pin,
    plan::{Plan, Planned, Proposal},
    plans,
};
use crate::{
    layout::{
        geometry::Pane,
        list::{self, List},
    },
    protocol::*,
    room::Room,
    store::{Draft, DraftKey},
    text::{self, sentence},
};

pub struct Sending {
    pub key: IdempotencyKey,
    pub target: Target,
    pub write: Write,
    pub what: String,
    pub fence: Fence,
    /// The draft that it uses up, as it stood.
    pub draft: Option<(DraftKey, Option<Draft>)>,
    /// The room that was on screen, which holds the draft.
    pub from: Option<usize>,
    /// The draft had been sent before, with no answer.
    pub retried: bool,
    /// The room as it was, to tell later whether the write landed.
    pub before: Option<Arc<Room>>,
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
        let draft = self.drafts(self.current).0.get(&spec.draft);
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
        self.warn_of_lost(&target, &mut proposal);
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

    /// Keeps the open confirmation true, and marks it as void if what it rests on has gone.
    pub(super) fn check_confirmation(&mut self) {
        let room = self.view().map(|view| view.room.clone());
        if let Some((Overlay::Confirm(confirm), room)) = self.overlays.last_mut().zip(room)
            && confirm.void.is_none()
        {
            confirm.proposal.foretell(&room);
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
            self.earlier_key(&target, &write, draft.as_ref()).unwrap_or_else(IdempotencyKey::fresh);
        let retried = draft
            .as_ref()
            .is_some_and(|it| self.drafts(self.current).unanswered(it, &write).is_some());
        let draft = draft.map(|draft| {
            self.mark_draft(self.current, &draft, Some((&key, &write)));
            let stood = self.drafts(self.current).0.get(&draft).cloned();
            (draft, stood)
        });
        let before = self.view_of(&target).map(|view| view.room.clone());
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
            from: self.current,
            retried,
            before,
            at: self.clock,
        });
        self.notice = None;
    }

    /// Presence, renewals and the release on quitting: writes that follow from typing or leaving.
    pub(super) fn send_quietly(&mut self, room: usize, write: Write) -> Option<IdempotencyKey> {
        let (target, key) = (Target::Room(room), IdempotencyKey::fresh());
        self.write_block(&target).is_none().then(|| {
            self.effects.push(Effect::Write {
                target,
                write: write.into(),
                fence: Fence::default(),
                key: key.clone(),
            });
            key
        })
    }

    pub(super) fn view_of(&self, target: &Target) -> Option<&super::RoomView> {
        if let Target::Room(index) = target { self.rooms.get(*index) } else { None }
    }
}
