//! One seat's writes to one room: sending, idempotency, lost answers and the turn.
//!
//! Events go in and [`Dispatch`]es come out. Nothing here is ever sent again by itself.

use std::{collections::VecDeque, sync::Arc};

use jiff::Timestamp;

use super::{
    Built, DraftId, Mark, Proposal,
    floor::Floor,
    lost::{Attempt, Lost},
    proposal::Sequel,
    results,
    room::Founding,
};
use crate::{
    protocol::*,
    room::{Denied, Room, require},
    text::sentence,
};

/// Lost answers remembered, so that sending one of them again is recognised.
const LOST_KEPT: usize = 64;

#[derive(Default)]
pub struct Outbox {
    sending: Option<Sending>,
    /// Messages and reviews that were sent while it was under way. They go only if it is done.
    behind: VecDeque<Outgoing>,
    /// Oldest first.
    lost: Vec<Lost>,
    floor: Floor,
    renewal: Option<IdempotencyKey>,
    /// Marks that need be kept no longer.
    spent: Vec<IdempotencyKey>,
}

struct Sending {
    mark: Mark,
    attempt: Attempt,
    fence: Fence,
    at: Timestamp,
    afterword: Option<String>,
    sequel: Option<Sequel>,
}

/// A proposal with the room's fence, which only [`Outbox::clear`] makes.
#[derive(Clone)]
pub struct Outgoing {
    pub proposal: Proposal,
    fence: Fence,
}

pub enum Cleared {
    Ready(Outgoing),
    /// The proposal needs the floor, and this asks for it.
    TurnFirst(Outgoing),
}

/// One call to make. Its mark must be on disk before it leaves.
#[derive(Clone, Debug)]
pub struct Dispatch {
    pub write: Write,
    pub fence: Fence,
    pub key: IdempotencyKey,
    pub host: Option<Founding>,
    pub mark: Option<Mark>,
    /// Whoever makes the call stops this agent first, takes the speaking turn, and restarts it after.
    pub interrupts: Option<ParticipantId>,
}

/// What became of a call.
#[derive(Clone, Debug)]
pub enum Delivery {
    Done(Box<Answered>),
    /// With the status if it was the host that refused.
    Refused(Option<http::StatusCode>, String),
    Unknown(String),
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Done,
    Refused,
    Unknown,
}

#[derive(Debug)]
pub struct Report {
    pub ending: Ending,
    /// Such as "Refused, and not sent".
    pub verdict: &'static str,
    pub what: String,
    /// What came back, or why nothing did.
    pub detail: String,
    pub write: Option<Write>,
    pub answer: Option<Box<Answered>>,
    pub drafts: Vec<DraftId>,
    /// The room had moved on from the fence.
    pub stale: bool,
    /// A try at this whose outcome is still unknown.
    pub lost: Option<IdempotencyKey>,
}

impl Outgoing {
    pub fn fence(&self) -> &Fence {
        &self.fence
    }
}

impl Dispatch {
    fn quiet(write: Write) -> Self {
        Self {
            write,
            fence: Fence::default(),
            key: IdempotencyKey::fresh(),
            host: None,
            mark: None,
            interrupts: None,
        }
    }
}

impl Outbox {
    /// Takes the marks that windows left when they ended.
    pub fn recall(&mut self, marks: Vec<Mark>) {
        for mark in marks {
            if !self.awaits(&mark.key) && self.lost.iter().all(|it| it.mark.key != mark.key) {
                self.lost.insert(0, Lost { mark, attempt: None });
            }
        }
    }

    pub fn follow(&mut self, room: &Room) {
        self.floor.follow(room);
    }

    /// Asks for the speaking turn, or gives it up. `now` is always the host's time.
    pub fn toggle_turn(&self, room: &Room, now: Timestamp) -> Built {
        self.floor.toggle(room, now)
    }

    /// Fences a proposal by what was `seen`. One that was tried before is made to ask.
    pub fn clear(
        &self,
        room: Option<&Room>,
        proposal: Proposal,
        seen: &Fence,
        now: Timestamp,
    ) -> Result<Cleared, Denied> {
        self.check(room, &proposal, self.can_wait(room, &proposal))?;
        let ready = |proposal, fence| self.warned(room, Outgoing { proposal, fence });
        let (Some(room), fencing @ (Fencing::Room | Fencing::Speech)) =
            (room, proposal.write.fencing())
        else {
            return Ok(Cleared::Ready(ready(proposal, Fence::default())));
        };
        if proposal.interrupts.is_some() {
            return Ok(Cleared::Ready(ready(proposal, Fence::default())));
        }
        let mut fence = seen.clone();
        if fencing == Fencing::Speech {
            if let Some(request) = self.floor.before_speaking(room, seen, now)? {
                return Ok(Cleared::TurnFirst(ready(request, Fence::default())));
            }
            fence.revision = self.floor.past_own_post(fence.revision);
            if proposal.unconditional && room.turn.is_none() {
                return Ok(Cleared::Ready(ready(proposal, Fence { revision: None, ..fence })));
            }
        }
        require(
            fence.revision.is_some() || room.revision.is_none(),
            "not sent yet: the conversation is still being read",
        )?;
        Ok(Cleared::Ready(ready(proposal, fence)))
    }

    /// Whether it may go behind the write that is under way.
    fn can_wait(&self, room: Option<&Room>, proposal: &Proposal) -> bool {
        if !matches!(proposal.write, Write::Review { .. }) {
            return proposal.write.is_speech() && room.is_some_and(|room| room.turn.is_none());
        }
        let sending = self.sending.iter().map(|it| &it.attempt.write);
        let held = self.behind.iter().map(|it| &it.proposal.write);
        sending.chain(held).all(|other| other.slot() != proposal.write.slot())
    }

    fn check(
        &self,
        room: Option<&Room>,
        proposal: &Proposal,
        can_wait: bool,
    ) -> Result<(), Denied> {
        let room = room.filter(|_| proposal.host.is_none());
        room.and_then(Room::write_block).map_or(Ok(()), Err)?;
        let busy =
            self.sending().map(|(what, _)| format!("still waiting for the answer to: {what}"));
        Ok(busy.filter(|_| !can_wait).map_or(Ok(()), Err)?)
    }

    fn warned(&self, room: Option<&Room>, mut outgoing: Outgoing) -> Outgoing {
        let mark = Mark::of(&outgoing.proposal);
        let proposal = &mut outgoing.proposal;
        let Some(lost) = self.lost.iter().rfind(|lost| lost.mark.is_like(&mark)) else {
            return outgoing;
        };
        let (sent, again) = match (self.earlier_key(&mark), proposal.write.slot()) {
            (Some(_), None) => (
                "this",
                "It goes again under the same idempotency key. The host may still create it twice.",
            ),
            (Some(_), Some(_)) => ("this", "It goes again under the same idempotency key."),
            (None, _) => (
                "another form of this",
                "This one differs, so it goes as a new write, and both may take effect.",
            ),
        };
        let evidence = lost.evidence(room);
        proposal.warn_first(again);
        proposal
            .warn_first(&format!("You sent {sent} before, and its outcome is unknown. {evidence}"));
        outgoing
    }

    fn earlier_key(&self, mark: &Mark) -> Option<&IdempotencyKey> {
        self.lost.iter().find(|lost| lost.mark.digest == mark.digest).map(|lost| &lost.mark.key)
    }

    /// Keeps a message or a review until the write under way is done, or else hands it back.
    pub fn hold(&mut self, outgoing: Outgoing) -> Option<Outgoing> {
        let write = &outgoing.proposal.write;
        if self.sending.is_none() || !(write.is_speech() || matches!(write, Write::Review { .. })) {
            return Some(outgoing);
        }
        self.behind.push_back(outgoing);
        None
    }

    /// What is waiting behind the write that is under way.
    pub fn held(&self) -> impl Iterator<Item = &str> {
        self.behind.iter().map(|held| &*held.proposal.what)
    }

    /// The held write whose time has come.
    pub fn take_held(&mut self) -> Option<Outgoing> {
        self.behind.pop_front_if(|_| self.sending.is_none())
    }

    pub fn send(
        &mut self,
        room: Option<&Arc<Room>>,
        outgoing: Outgoing,
        now: Timestamp,
    ) -> Result<Dispatch, Denied> {
        let Outgoing { proposal, fence } = outgoing;
        let room = room.filter(|_| proposal.host.is_none());
        room.map_or(Ok(()), |room| proposal.stands(room))?;
        self.check(room.map(Arc::as_ref), &proposal, false)?;
        let mut mark = Mark::of(&proposal);
        mark.key = self.earlier_key(&mark).cloned().unwrap_or(mark.key);
        let Proposal { write, what, host, interrupts, afterword, sequel, .. } = proposal;
        self.floor.note_sent(&write);
        // A turn ends by itself, so no later run needs to know of it.
        let kept = Some(mark.clone()).filter(|_| !matches!(write, Write::Turn { .. }));
        let dispatch = Dispatch {
            write: write.clone(),
            fence: fence.clone(),
            key: mark.key.clone(),
            host,
            mark: kept,
            interrupts,
        };
        let attempt = Attempt { write, what, before: room.cloned() };
        self.sending = Some(Sending { mark, attempt, fence, at: now, afterword, sequel });
        Ok(dispatch)
    }

    /// Says that the writer is composing, and keeps their turn alive.
    pub fn note_typing(&mut self, room: &Room, now: Timestamp) -> Vec<Dispatch> {
        if room.write_block().is_some() || !room.has_work() {
            return Vec::new();
        }
        self.floor.taken_here |= room.turn.as_ref().is_some_and(|turn| turn.own.is_some());
        let presence = self.floor.presence(now).map(Dispatch::quiet);
        presence.into_iter().chain(self.keep_turn(room, now)).collect()
    }

    pub fn keep_turn(&mut self, room: &Room, now: Timestamp) -> Option<Dispatch> {
        let renewal = Dispatch::quiet(self.floor.renewal(room, now)?);
        self.renewal = Some(renewal.key.clone());
        Some(renewal)
    }

    /// Gives up a turn that was taken here.
    pub fn leave(&self, room: &Room) -> Option<Dispatch> {
        let held = self.floor.taken_here && room.write_block().is_none();
        self.floor.release(room).filter(|_| held).map(Dispatch::quiet)
    }

    pub fn awaits(&self, key: &IdempotencyKey) -> bool {
        self.sending.as_ref().is_some_and(|it| it.mark.key == *key)
            || self.renewal.as_ref() == Some(key)
    }

    /// Returns what there is to say. Of presence, and of a renewal that worked, there is nothing.
    pub fn finish(
        &mut self,
        room: Option<&Room>,
        key: &IdempotencyKey,
        delivery: Delivery,
    ) -> Option<Report> {
        let mut report = Report::of(delivery);
        if self.renewal.take_if(|sent| sent == key).is_some() {
            report.what = "Renew your turn".to_owned();
            return Some(report).filter(|report| report.ending != Ending::Done);
        }
        let Sending { mark, attempt, fence, afterword, sequel, .. } =
            self.sending.take_if(|it| it.mark.key == *key)?;
        (report.what, report.drafts) = (attempt.what.clone(), mark.drafts.clone());
        report.write = Some(attempt.write.clone());
        report.stale &= attempt.write.is_room_fenced();
        let retried = self.lost.iter().any(|lost| lost.mark.key == *key);
        if report.ending != Ending::Unknown {
            self.floor.note_answered(&attempt.write);
        }
        match report.ending {
            Ending::Done => {
                // Their keys must not be used again: the host would repeat its old answer.
                let moot = self.lost.extract_if(.., |lost| lost.mark.is_like(&mark));
                self.spent.extend(moot.map(|lost| lost.mark.key).chain([key.clone()]));
                if let Some((room, answer)) = room.zip(report.answer.as_deref()) {
                    let level = |it: &&mut Outgoing| {
                        it.fence.revision.is_some() && it.fence.revision == fence.revision
                    };
                    let after =
                        answer.state_revision.as_ref().filter(|_| attempt.write.is_speech());
                    for held in self.behind.iter_mut().filter(level).filter(|_| after.is_some()) {
                        held.fence.revision = after.cloned();
                    }
                    self.floor.note_done(room, &attempt.write, fence, answer);
                    report.detail = afterword
                        .unwrap_or_else(|| results::describe(room, &attempt.write, answer));
                    if let Some(proposal) = sequel.and_then(|sequel| sequel(answer)) {
                        report.what = "Make the first of two writes".to_owned();
                        self.behind.push_front(Outgoing { proposal, fence: Fence::default() });
                    }
                }
            }
            // Evidence is measured from the first try, and refusing a second says nothing of it.
            _ if retried => {}
            Ending::Refused => self.spent.push(key.clone()),
            Ending::Unknown => {
                self.lost.push(Lost { mark: mark.clone(), attempt: Some(attempt) });
                let oldest = self.lost.drain(..self.lost.len().saturating_sub(LOST_KEPT));
                self.spent.extend(oldest.map(|lost| lost.mark.key));
            }
        }
        if report.ending != Ending::Done && !self.behind.is_empty() {
            let held = self.held().collect::<Vec<_>>().join("; ");
            report.detail += &format!(" Not sent either, since it came after: {held}.");
            // Their drafts are still there.
            self.behind.clear();
        }
        let lost = self.lost.iter().rfind(|lost| lost.mark.is_like(&mark));
        report.lost = lost.map(|lost| lost.mark.key.clone());
        Some(report)
    }

    pub fn take_spent(&mut self) -> Vec<IdempotencyKey> {
        std::mem::take(&mut self.spent)
    }

    /// What is under way, and since when.
    pub fn sending(&self) -> Option<(&str, Timestamp)> {
        self.sending.as_ref().map(|sending| (&*sending.attempt.what, sending.at))
    }

    pub fn is_sending(&self, draft: &DraftId) -> bool {
        let held = self.behind.iter().map(|held| &held.proposal.drafts);
        self.sending.iter().map(|it| &it.mark.drafts).chain(held).any(|all| all.contains(draft))
    }

    pub fn has_lost(&self, draft: &DraftId) -> bool {
        self.lost.iter().any(|lost| lost.mark.drafts.contains(draft))
    }

    pub fn holds_turn(&self) -> bool {
        self.floor.taken_here
    }

    pub fn evidence(&self, room: Option<&Room>, key: &IdempotencyKey) -> Option<&'static str> {
        self.lost.iter().find(|lost| lost.mark.key == *key).map(|lost| lost.evidence(room))
    }

    /// What this run has sent and had no answer to.
    pub fn unanswered(&self) -> impl Iterator<Item = &str> {
        let lost = self.lost.iter().filter(|lost| !self.awaits(&lost.mark.key));
        let lost = lost.filter_map(|lost| Some(&*lost.attempt.as_ref()?.what));
        self.sending().map(|(what, _)| what).into_iter().chain(lost)
    }
}

impl Report {
    fn of(delivery: Delivery) -> Self {
        let stale =
            matches!(delivery, Delivery::Refused(Some(http::StatusCode::PRECONDITION_FAILED), _));
        let (ending, verdict, why, answer) = match delivery {
            Delivery::Done(answer) if answer.accepted == Some(false) => {
                let why = answer.reason.as_deref().unwrap_or("it gave no reason");
                (Ending::Refused, "Refused", Some(format!("the host did not take it: {why}")), None)
            }
            Delivery::Done(answer) => (Ending::Done, "Done", None, Some(answer)),
            Delivery::Refused(Some(_), why) => (Ending::Refused, "Refused", Some(why), None),
            Delivery::Refused(None, why) => {
                (Ending::Refused, "Refused, and not sent", Some(why), None)
            }
            Delivery::Unknown(why) => (Ending::Unknown, "Outcome unknown", Some(why), None),
        };
        let what = String::new();
        let detail = why.as_deref().map(sentence).unwrap_or_default();
        Self {
            ending,
            verdict,
            what,
            detail,
            write: None,
            answer,
            drafts: Vec::new(),
            stale,
            lost: None,
        }
    }
}

impl std::fmt::Display for Report {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(format!("{} {}", self.headline(), self.detail).trim_end())
    }
}
