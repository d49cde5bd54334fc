//! From a plan to the outbox: what was seen, and the question.

use super::{
    App, Effect, Target,
    commands::Name,
    overlays::Confirm,
    pin::Pin,
    plan::{Plan, Planned},
};
use crate::{
    protocol::Write,
    room::{Denied, Instead},
    store::Keep,
    text::{self, sentence},
    writes::{Cleared, Dispatch, Outgoing, Proposal},
};

impl App {
    /// Returns whether there was anything to do.
    pub(super) fn carry_out(&mut self, planned: Planned) -> bool {
        let done = planned.and_then(|plan| {
            match plan {
                Plan::Local(act) => act(self),
                Plan::Form(spec) => self.open_form(*spec),
                Plan::Propose(proposal) => return self.offer(*proposal),
            }
            Ok(true)
        });
        done.map_err(|denied| self.warn(sentence(&self.explain(denied)))).unwrap_or(false)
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

    /// Returns whether the outbox would take it.
    fn offer(&mut self, proposal: Proposal) -> Result<bool, Denied> {
        let room = self.current.filter(|_| proposal.host.is_none());
        self.write_block(room).map_or(Ok(()), Err)?;
        let is_fenced = proposal.write.is_room_fenced();
        if is_fenced {
            self.show_what_is_unseen()?;
        }
        let clear = move |app: &Self| {
            let (sight, outbox) = (app.sight(), &app.writing(app.current).outbox);
            let seen = app.pin().filter(|_| is_fenced).map(|pin| pin.fence).unwrap_or_default();
            outbox.clear(sight.room(), proposal.clone(), &seen, sight.now)
        };
        let Ok(Cleared::Ready(mut outgoing) | Cleared::TurnFirst(mut outgoing)) = clear(self)
        else {
            self.refuse_while(move |app| clear(app).err());
            return Ok(false);
        };
        let proposal = &mut outgoing.proposal;
        let is_message = matches!(proposal.write, Write::Discuss { .. });
        let doubt = self.form().and_then(|form| form.doubt).or(self.keys.doubt);
        if let Some(why) = doubt.filter(|_| is_message && !proposal.asks) {
            proposal.warn_first(&format!("{why} Read it before it goes."));
        }
        match is_message && !proposal.asks {
            true => self.release(outgoing),
            false => self.open(Confirm::new(outgoing)),
        }
        Ok(true)
    }

    /// What has been on screen.
    fn pin(&self) -> Option<Pin> {
        let room = &self.view()?.room;
        let mut pin = self.form().map_or_else(|| Pin::at(room), |form| form.pin.clone());
        pin.advance(room, None);
        Some(pin)
    }

    /// Refuses if anything has come in unseen, and shows it.
    fn show_what_is_unseen(&mut self) -> Result<(), Denied> {
        let room = self.view().map(|view| view.room.clone());
        let (room, pin) = room.zip(self.pin()).ok_or("no room is open")?;
        if pin.unseen(&room).is_none() {
            return Ok(());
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
            () if !confirm.was_drawn => {
                Some(format!("The question was not on screen yet. Read it, then press {yes}."))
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
            return self.warn(objection);
        }
        self.overlays.pop();
        match void {
            Some(why) => self.warn(format!("Nothing was sent: {why}.")),
            None => self.release(outgoing),
        }
    }

    fn release(&mut self, outgoing: Outgoing) {
        self.notice = None;
        if let Some(outgoing) = self.writing_mut(self.current).outbox.hold(outgoing) {
            self.send(self.current, outgoing);
        }
    }

    pub(super) fn send_held(&mut self, at: Option<usize>) {
        while let Some(outgoing) = self.writing_mut(at).outbox.take_held() {
            self.send(at, outgoing);
        }
    }

    fn send(&mut self, at: Option<usize>, outgoing: Outgoing) {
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
