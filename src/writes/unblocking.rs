//! The writes that clear an agent's way, or get on without it. None answers for it.

use jiff::tz::TimeZone;

use super::{Built, Proposal, actions};
use crate::{
    protocol::*,
    room::{Act, Denied, Room, require, settings::SETTINGS, stalls::Cap},
    text::{self, Tone},
};

pub fn raise_cap(room: &Room, cap: Cap) -> Built {
    let setting = SETTINGS.iter().find(|setting| setting.key == cap.setting());
    let (setting, raised) = setting.zip(cap.raised(room)).ok_or("that cap cannot be raised")?;
    super::room::change_setting(room, setting, raised.into())
}

pub fn reseat(room: &Room, participant: ParticipantId) -> Built {
    room.may(Act::Reseat(&participant))?;
    let name = room.people.name(&participant);
    let seat = participant.clone();
    let signs = move |room: &Room| {
        let log = room.calls.log()?;
        let age = |at| text::age(log.as_of.duration_since(at).as_secs());
        Some(match (log.listening(&seat), log.last(&seat, |_| true)) {
            (Some(_), _) => {
                "A process is listening in this seat now, and will be cut off.".to_owned()
            }
            (_, Some(last)) => format!(
                "Its last call was {} ago. An agent that is thinking makes none, and would be cut off.",
                age(last.ended())
            ),
            (_, None) => "No call from this seat is logged.".to_owned(),
        })
    };
    Ok(Proposal::new(
        format!("Give the seat of {name} to a new process"),
        Write::Reseat { participant },
    )
    .saying("▲ Its token and its invite stop working at once, and everyone sees that.", Tone::Warn)
    .foretelling(signs)
    .saying(
        "You get an invite to paste. Whoever uses it owes all that the seat owes.",
        Tone::Plain,
    ))
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Move {
    TakeOver,
    HandOff,
    Cancel,
    MakeObserver,
    Restart,
}

/// Getting an action away from someone who holds it up, in several writes. How far it has come is
/// read from the room, so a refusal or a lost answer leaves it at the right step.
#[derive(Clone, Debug)]
pub struct Reassignment {
    action: ActionId,
    away: ParticipantId,
    to: ParticipantId,
    moves: Vec<Move>,
}

impl Reassignment {
    pub fn new(room: &Room, action: &Action, away: ParticipantId, to: ParticipantId) -> Self {
        use Move::*;
        let takes_part = room.people.participants().any(|member| member.id == away);
        let moves = match action.mode {
            _ if action.open_round().is_some() && takes_part => vec![Cancel, MakeObserver, Restart],
            _ if action.holder_id.is_none() => vec![Cancel, Restart],
            Mode::Handoff => vec![TakeOver, HandOff],
            _ if room.may(Act::Cancel(action)).is_ok() => vec![Cancel, Restart],
            _ => vec![TakeOver, Cancel, Restart],
        };
        Self { action: action.id.clone(), away, to, moves }
    }

    pub fn title(&self, room: &Room) -> String {
        format!(
            "Get \"{}\" on without {}",
            room.action_title(&self.action),
            room.people.name(&self.away)
        )
    }

    /// Each step in words, and whether the room shows it done.
    pub fn steps(&self, room: &Room) -> Vec<(String, bool)> {
        let away = room.people.name(&self.away);
        let to = room.people.called(&self.to);
        let words = |step| match step {
            Move::TakeOver => format!("Take it over from {away}"),
            Move::HandOff => format!("Hand it to {to}"),
            Move::Cancel => "Cancel it. Nothing is approved, and its versions stay".to_owned(),
            Move::MakeObserver => format!("Make {away} an observer, as every participant reviews"),
            Move::Restart => format!("Start it again for {to}"),
        };
        let done = self.done(room);
        self.moves.iter().enumerate().map(|(place, step)| (words(*step), place < done)).collect()
    }

    fn done(&self, room: &Room) -> usize {
        let Some(action) = room.action(&self.action) else { return 0 };
        let is_cancelled = action.status == ActionStatus::Cancelled;
        let is_done = |step: &Move| match step {
            Move::TakeOver => action.holder_id.as_ref().is_some_and(|id| room.people.is_me(id)),
            Move::HandOff => action.holder_id.as_ref() == Some(&self.to),
            Move::Cancel => is_cancelled,
            Move::MakeObserver => {
                is_cancelled && room.people.participants().all(|member| member.id != self.away)
            }
            Move::Restart => room.successor_of(&self.action).is_some(),
        };
        self.moves.iter().rposition(is_done).map_or(0, |last| last + 1)
    }

    pub fn next(&self, room: &Room, zone: &TimeZone) -> Built {
        let done = self.done(room);
        let step = self.moves.get(done).ok_or("every step is done")?;
        let known = room.actions.get(&self.action).ok_or("the action is no longer known")?;
        let action = &known.action;
        let away = room.people.name(&self.away);
        let still_waits = room.awaited_on(known).contains(&&self.away);
        require(done > 0 || still_waits, format!("it no longer waits for {away}"))?;
        let why =
            format!("It has stalled with {away}, and goes to {}.", room.people.name(&self.to));
        let mut proposal = match step {
            Move::TakeOver if action.recoverable => actions::take_over(room, action, why),
            Move::TakeOver => actions::override_lease(room, action, why),
            Move::HandOff => actions::hand_off(room, action, Some(self.to.clone()), Some(why)),
            Move::Cancel => actions::cancel(room, action),
            Move::MakeObserver => super::room::set_role(room, self.away.clone(), Role::Observer),
            Move::Restart => actions::start(room, self.again(room, action), zone),
        }?;
        proposal.what = format!("Step {} of {}: {}", done + 1, self.moves.len(), proposal.what);
        Ok(match step {
            Move::Cancel => {
                proposal.saying("A later step starts it again, as a new action.", Tone::Plain)
            }
            Move::Restart if action.completes_by_review() => {
                proposal.saying("Its holder then has to request a review again.", Tone::Plain)
            }
            _ => proposal,
        })
    }

    fn again(&self, room: &Room, old: &Action) -> NewAction {
        let new = NewAction {
            title: old.title.clone(),
            description: old.description.clone(),
            mode: Some(old.mode.clone()),
            deadline_at: old.deadline_at.filter(|due| Some(*due) > room.link.last_read),
            supersedes_action_id: Some(old.id.clone()),
            ..NewAction::default()
        };
        if old.mode == Mode::All {
            let others = old.unreported().filter(|id| ![&self.away, &self.to].contains(id));
            return NewAction {
                participant_ids: Some(others.chain([&self.to]).cloned().collect()),
                ..new
            };
        }
        NewAction {
            completion: Some(old.completion.clone()),
            assignee_id: Some(self.to.clone()),
            target_artifact_id: old.target_artifact_id.clone(),
            ..new
        }
    }

    /// Those whom the work could go to: first the editor of a round that is open.
    pub fn heirs(
        room: &Room,
        action: &Action,
        away: &ParticipantId,
    ) -> Result<Vec<ParticipantId>, Denied> {
        let editor = action.open_round().map(|round| &round.requested_by_id);
        let ids = room.people.participants().map(|member| &member.id);
        let taking_is_enough = |id| action.holder_id.is_some() && room.people.is_me(id);
        let mut ids: Vec<_> =
            ids.filter(|id| *id != away && !taking_is_enough(id)).cloned().collect();
        ids.sort_by_key(|id| (Some(id) != editor, room.people.is_me(id)));
        require(!ids.is_empty(), "there is no other participant to give it to").map(|()| ids)
    }
}
