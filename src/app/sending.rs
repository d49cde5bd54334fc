//! From a plan to the outbox: what was seen, the question, and the pause that makes a key meant.

use super::{
    App, Effect, Target,
    commands::Name,
    overlays::Confirm,
    pin::Pin,
    plan::{Plan, Planned},
};
use crate::{
    protocol::Fence,
    room::{Denied, Instead},
    store::Keep,
    text::{self, sentence},
    writes::{Cleared, Dispatch, Outgoing, Proposal},
};

/// A write that a letter has let go. It waits to see that the letter begins no word.
pub struct Armed {
    pub outgoing: Outgoing,
    pub confirmed: bool,
    room: Option<usize>,
}

impl App {
    /// Returns whether there was anything to do.
    pub(super) fn carry_out(&mut self, planned: Planned) -> bool {
        let done = planned.and_then(|plan| {
            match plan {
                Plan::Local(act) => act(self),
                Plan::Form(spec) => self.open_form(*spec),
                Plan::Propose(proposal) => self.offer(*proposal)?,
            }
            Ok(())
        });
        done.map_err(|denied| self.warn(sentence(&self.explain(denied)))).is_ok()
    }

    /// The reason, with the key for what could be done instead.
    pub(super) fn explain(&self, Denied { why, instead }: Denied) -> String {
        let key = |name| self.keymap.key_of(name);
        match instead {
            None => why,
            Some(Instead::TakeOver) => format!("{why}: {} takes over", key(Name::TakeOver)),
            Some(Instead::Override) => {
                format!("{why}; overriding it is a step of its own: {}", key(Name::Override))
            }
            Some(Instead::RequestReview) => {
                format!("{why}: {} requests one", key(Name::RequestReview))
            }
            Some(Instead::ClaimArtifact) => {
                format!("{why}: {} in its pane takes one", key(Name::ClaimArtifact))
            }
            Some(Instead::ReviewAlone) => {
                format!("{why}; {} reviews it on its own", key(Name::ReviewAlone))
            }
        }
    }

    fn offer(&mut self, proposal: Proposal) -> Result<(), Denied> {
        let room = self.current.filter(|_| proposal.host.is_none());
        self.write_block(room).map_or(Ok(()), Err)?;
        let seen =
            if proposal.write.is_room_fenced() { self.seen_fence()? } else { Fence::default() };
        let (sight, outbox) = (self.sight(), &self.writing(self.current).outbox);
        let (Cleared::Ready(mut outgoing) | Cleared::TurnFirst(mut outgoing)) =
            outbox.clear(sight.room(), proposal, &seen, sight.now)?;
        let suspect = self.keys.suspect || self.form().is_some_and(|form| form.suspect);
        if suspect && !outgoing.proposal.asks {
            outgoing
                .proposal
                .warn_first("You may not have seen all of this, so it is shown before it goes.");
        }
        match outgoing.proposal.asks {
            true => self.open(Confirm::new(outgoing)),
            false => self.release(outgoing, false),
        }
        Ok(())
    }

    /// The fence of what has been on screen. What has come in unseen is shown instead.
    fn seen_fence(&mut self) -> Result<Fence, Denied> {
        let room = self.view().ok_or("no room is open")?.room.clone();
        let mut pin = self.form().map_or_else(|| Pin::at(&room), |form| form.pin.clone());
        pin.advance(&room, None);
        if pin.unseen(&room).is_none() {
            return Ok(pin.fence);
        }
        let count = text::count(room.history.after(pin.through).count(), "line");
        self.show_arrivals();
        Err(format!(
            "not sent yet: {count} of the conversation came in unseen. Read on, then press enter"
        )
        .into())
    }

    pub(super) fn confirm(&mut self) {
        self.settle();
        let Some(confirm) = self.top::<Confirm>() else { return };
        let (yes, next) = (self.keymap.key_of(Name::Yes), self.keymap.key_of(Name::NextComparison));
        let (outgoing, void) = (confirm.outgoing.clone(), confirm.void.clone());
        let objection = match () {
            () if void.is_some() => None,
            () if !confirm.looked_at => {
                Some(format!("Too quick: look for a second, then press {yes}."))
            }
            () if !confirm.shown => {
                Some("The window is too small to show the question.".to_owned())
            }
            () if confirm.has_unseen_previews() => {
                Some(format!("See every comparison first: {next} shows the next."))
            }
            () => None,
        };
        if let Some(objection) = objection {
            self.keys.miss();
            return self.warn(objection);
        }
        self.overlays.pop();
        match void {
            Some(why) => self.warn(format!("Nothing was sent: {why}.")),
            None => self.release(outgoing, true),
        }
    }

    fn release(&mut self, outgoing: Outgoing, confirmed: bool) {
        (self.armed, self.notice) = (Some(Armed { outgoing, confirmed, room: self.current }), None);
        if !self.keys.could_be_a_word() {
            self.fire();
        }
    }

    pub(super) fn fire(&mut self) {
        let Some(Armed { outgoing, room: at, .. }) = self.armed.take() else { return };
        let room = at.and_then(|at| Some(self.rooms.get(at)?.room.clone()));
        let now = room.as_ref().map_or(self.clock, |room| self.now_in(room));
        let recruits = outgoing.proposal.recruits.clone();
        match self.writing_mut(at).outbox.send(room.as_ref(), outgoing, now) {
            Ok(dispatch) => {
                recruits.into_iter().for_each(|it| self.recruit_after(&dispatch, at, it));
                self.dispatch(at, dispatch);
            }
            Err(denied) => self.warn(format!("Nothing was sent: {denied}.")),
        }
    }

    pub(super) fn note_typing(&mut self) {
        let Some(at) = self.current.filter(|_| self.write_block(self.current).is_none()) else {
            return;
        };
        let now = self.sight().now;
        let view = &mut self.rooms[at];
        for dispatch in view.writing.outbox.note_typing(&view.room, now) {
            self.dispatch(Some(at), dispatch);
        }
    }

    pub(super) fn dispatch(&mut self, room: Option<usize>, dispatch: Dispatch) {
        let Dispatch { write, fence, key, host, mark } = dispatch;
        self.effects
            .extend(room.zip(mark).map(|(room, mark)| Effect::Keep(room, Keep::Unanswered(mark))));
        let target = host.map(Target::Host).or(room.map(Target::Room));
        self.effects.extend(target.map(|target| Effect::Write {
            target,
            write: write.into(),
            fence,
            key,
        }));
    }
}
