//! The invites that one question agreed to, sent one after another.

use std::collections::VecDeque;

use super::OpenRoom;
use crate::{
    app::context::Clock,
    protocol::*,
    room::{Denied, Room, require},
    team::Invitation,
    text,
    writes::{
        self, Cleared, Ending, Proposal, Report,
        room::{Founding, Recruits},
    },
};

#[derive(Default)]
pub struct InviteQueue(Option<Series>);

struct Series {
    left: VecDeque<DisplayName>,
    role: Role,
    /// The write whose answer is awaited.
    sent: Option<IdempotencyKey>,
    /// It has no slug until the room has been made.
    room: Address,
}

impl InviteQueue {
    /// Queues those whom a proposal invites once it is done. Any who were still queued are left out.
    pub fn begin_after(
        &mut self,
        sent: IdempotencyKey,
        proposal: Proposal,
        room: Option<&Room>,
    ) -> Result<(), String> {
        let unmade = |new: Founding| Address { origin: new.origin, slug: String::new() };
        let room = proposal.host.map(unmade).or_else(|| Some(room?.address.clone()));
        let Some((Recruits { names, role }, room)) = proposal.recruits.zip(room) else {
            return Ok(());
        };
        let earlier = self.0.replace(Series { left: names.into(), role, sent: Some(sent), room });
        earlier.filter(|it| !it.left.is_empty()).map_or(Ok(()), |it| Err(it.left_out()))
    }

    /// A failure ends the whole series, and its report says who was left out.
    pub fn note_ending(&mut self, key: &IdempotencyKey, report: &mut Report) {
        let awaited = |it: &mut Series| it.sent.as_ref() == Some(key) && !it.left.is_empty();
        let Some(mut series) = self.0.take_if(awaited) else { return };
        let Some(answer) = report.answer.as_ref().filter(|_| report.ending == Ending::Done) else {
            report.detail += &format!(" {}", series.left_out());
            return;
        };
        if series.room.slug.is_empty() {
            series.room.slug = answer.slug.clone().unwrap_or_default();
        }
        self.0 = Some(Series { sent: None, ..series });
    }

    /// The room that the next invite is for, if it is its turn.
    pub fn waiting_for(&self) -> Option<&Address> {
        self.0.as_ref().filter(|series| series.sent.is_none()).map(|series| &series.room)
    }

    /// Sends it, once its room has been read and nothing else is on its way there.
    pub fn send_next(&mut self, open: &mut OpenRoom, clock: &Clock) -> Result<(), String> {
        let is_read = open.room.support.is_some() && open.room.is_loaded();
        let is_busy = open.writing.outbox().sending().is_some();
        let is_ready = !is_busy && (is_read || open.room.link.trouble.is_some());
        let Some(mut series) = self.0.take_if(|_| is_ready) else { return Ok(()) };
        let sent = series.send_first(open, clock);
        series.sent =
            sent.map_err(|it| format!("{} {}", series.left_out(), text::sentence(&it.why)))?;
        series.left.pop_front();
        self.0 = Some(series);
        Ok(())
    }
}

impl Series {
    fn send_first(
        &self,
        open: &mut OpenRoom,
        clock: &Clock,
    ) -> Result<Option<IdempotencyKey>, Denied> {
        let room = &open.room;
        let now = clock.in_room(room);
        let first = self.left.front().cloned().into_iter().collect();
        let proposal = writes::room::invite(room, first, self.role.clone())?.at_once();
        let (Cleared::Ready(outgoing) | Cleared::TurnFirst(outgoing)) =
            open.writing.outbox().clear(Some(room), proposal, &Fence::default(), now)?;
        require(!outgoing.proposal.asks, "an earlier try at that invite had no answer")?;
        open.writing.send(Some(room), outgoing, now)
    }

    fn left_out(&self) -> String {
        let names: Vec<_> = self.left.iter().map(DisplayName::as_str).collect();
        format!("Not invited: {}.", text::list(&names))
    }
}

impl OpenRoom {
    /// Keeps the invite that a write has made, if it made one, and then returns the room's name.
    pub fn take_invitation(&mut self, report: &Report) -> Option<String> {
        let people = &self.room.people;
        let (label, role) = match report.write.clone()? {
            Write::Invite { label, role } => (label, role),
            Write::Reseat { participant } => {
                let role =
                    people.member(&participant).map_or(Role::Participant, |it| it.role.clone());
                (people.name(&participant), role)
            }
            _ => return None,
        };
        self.invitations.push(Invitation::of(label, role, report.answer.as_ref()?)?);
        Some(self.room.name().to_owned())
    }
}
