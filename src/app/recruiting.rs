//! The invites that one question agreed to, sent one after another, and the page that shows them.

use std::collections::VecDeque;

use super::{
    App,
    overlays::Invitations,
    plan::{Planned, locally},
};
use crate::{
    protocol::*,
    room::{Denied, require},
    team::Invitation,
    text,
    writes::{
        self, Cleared, Dispatch, Ending, Report,
        room::{Founding, Recruits},
    },
};

pub struct Recruiting {
    left: VecDeque<DisplayName>,
    role: Role,
    /// The write whose answer is awaited.
    sent: Option<IdempotencyKey>,
    room: Address,
}

impl App {
    /// `recruits` are to be invited once the write that has just left is done.
    pub(super) fn recruit_after(&mut self, sent: &Dispatch, at: Option<usize>, recruits: Recruits) {
        let unmade = |new: &Founding| Address { origin: new.origin.clone(), slug: String::new() };
        let here = || Some(self.rooms[at?].room.address.clone());
        let Some(room) = sent.host.as_ref().map(unmade).or_else(here) else { return };
        let Recruits { names, role } = recruits;
        let series = Recruiting { left: names.into(), role, sent: Some(sent.key.clone()), room };
        if let Some(earlier) = self.recruiting.replace(series).filter(|it| !it.left.is_empty()) {
            self.add_trouble(&left_out(&earlier));
        }
    }

    /// Takes how a write ended. A failure ends the whole series, and says who was left out.
    pub(super) fn note_recruiting(&mut self, key: &IdempotencyKey, report: &mut Report) {
        if let (Some(Write::CreateRoom { display_name, .. }), Ending::Done) =
            (&report.write, report.ending)
        {
            self.my_name = display_name.parse().unwrap_or_default();
        }
        let awaited = |it: &mut Recruiting| it.sent.as_ref() == Some(key) && !it.left.is_empty();
        let Some(mut series) = self.recruiting.take_if(awaited) else { return };
        let Some(answer) = report.answer.as_ref().filter(|_| report.ending == Ending::Done) else {
            report.detail += &format!(" {}", left_out(&series));
            return;
        };
        if series.room.slug.is_empty() {
            series.room.slug = answer.slug.clone().unwrap_or_default();
        }
        self.recruiting = Some(Recruiting { sent: None, ..series });
    }

    /// Sends the next invite, once its room has been read and nothing else is on its way there.
    pub(super) fn recruit(&mut self) {
        let series = self.recruiting.as_ref().filter(|series| series.sent.is_none());
        let Some(index) = series.and_then(|it| self.index_of(&it.room)) else { return };
        let (view, now) = (&self.rooms[index], self.now_in(&self.rooms[index].room));
        let room = view.room.clone();
        let is_ready = room.support.is_some() && room.is_loaded();
        if view.writing.outbox.sending().is_some() || !(is_ready || room.link.trouble.is_some()) {
            return;
        }
        let Some(mut series) = self.recruiting.take() else { return };
        let outbox = &mut self.rooms[index].writing.outbox;
        let mut send = || -> Result<_, Denied> {
            let next = series.left.front().cloned().into_iter().collect();
            let proposal = writes::room::invite(&room, next, series.role.clone())?.at_once();
            let (Cleared::Ready(outgoing) | Cleared::TurnFirst(outgoing)) =
                outbox.clear(Some(&room), proposal, &Fence::default(), now)?;
            require(!outgoing.proposal.asks, "an earlier try at that invite had no answer")?;
            outbox.send(Some(&room), outgoing, now)
        };
        match send() {
            Ok(dispatch) => {
                series.left.pop_front();
                self.recruiting = Some(Recruiting { sent: Some(dispatch.key.clone()), ..series });
                self.dispatch(Some(index), dispatch);
            }
            Err(denied) => {
                self.warn(format!("{} {}", left_out(&series), text::sentence(&denied.why)))
            }
        }
    }

    /// Shows a new invite with the others of its room, beneath whatever is being typed into.
    pub(super) fn show_invitation(&mut self, index: usize, invitation: Invitation) {
        self.rooms[index].invitations.push(invitation);
        if self.current == Some(index) {
            self.open_invitations();
        } else {
            self.add_trouble(&format!("An invite to {} is ready.", self.rooms[index].room.name()));
        }
    }

    fn open_invitations(&mut self) {
        if self.all::<Invitations>().next().is_none()
            && let Some(view) = self.view()
        {
            let page = Invitations::from_last(view);
            let beneath = self.overlays.iter().take_while(|overlay| overlay.fills_body()).count();
            self.overlays.insert(beneath, Box::new(page));
        }
        if let Some(view) = self.current.map(|at| &self.rooms[at]) {
            let pages = self.overlays.iter_mut().filter_map(|it| it.get_mut::<Invitations>());
            pages.for_each(|page| page.take(view));
        }
    }

    pub(super) fn showing_invitations(&self) -> Planned {
        let view = self.view().ok_or("no room is open")?;
        require(!view.invitations.is_empty(), "this window has made no invite to this room")?;
        locally(App::open_invitations)
    }
}

fn left_out(series: &Recruiting) -> String {
    let names: Vec<_> = series.left.iter().map(DisplayName::as_str).collect();
    format!("Not invited: {}.", text::list(&names))
}
