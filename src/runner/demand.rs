//! What a room wants of one agent, from its duties and its messages. No I/O.

use super::schedule::Demand;
use crate::{
    protocol::*,
    room::{Logged, Manner, Purpose, Room, Task, Who},
    store::{Cause, DutyKey},
};

/// `people` are the members who are known not to be agents. `heard` is a count of messages.
pub fn demand(room: &Room, id: &ParticipantId, people: &[ParticipantId], heard: usize) -> Demand {
    let mut demand = Demand {
        messages: room.history.message_count(),
        call: call(room, id, people, heard),
        ..Demand::default()
    };
    for owed in room.owed() {
        let list = match (owed.by, owed.task) {
            (Who::Member(member), _) if member != id => continue,
            (Who::Member(_), Task::Finish(_)) if is_waiting(room, id) => &mut demand.chances,
            (Who::Member(_), _) => &mut demand.duties,
            (Who::Anyone, Task::Take(action)) if offered_by(action) == id => continue,
            (Who::Anyone | Who::Unknown, _) => &mut demand.chances,
            (Who::Named(name), _) if room.people.given_name(id) == Some(name) => {
                &mut demand.chances
            }
            (Who::Named(_), _) => continue,
        };
        list.extend(key(owed.task));
    }
    demand
}

/// How many messages come before the first that the agent has neither heard, written nor been given.
pub fn read_through(
    room: &Room,
    id: &ParticipantId,
    heard: usize,
    was_given: impl Fn(&Logged) -> bool,
) -> usize {
    let name = room.people.given_name(id);
    let later = room.history.numbered_messages().take_while(|(number, _)| *number >= heard);
    let later: Vec<_> = later.collect();
    let mut through = heard;
    for (number, message) in later.into_iter().rev() {
        if number != through || !(message.entry.who.as_deref() == name || was_given(message)) {
            break;
        }
        through += 1;
    }
    through
}

fn offered_by(action: &Action) -> &ParticipantId {
    action.previous_holder_id.as_ref().unwrap_or(&action.created_by)
}

/// An agent that holds work may end its turn to wait for an answer or a decision. To start it
/// again before that has come would only use up its tries.
fn is_waiting(room: &Room, id: &ParticipantId) -> bool {
    let has_asked = room.waits().iter().any(|wait| {
        wait.waiter == Some(id) && wait.request().is_some_and(|it| it.purpose >= Purpose::Asks)
    });
    has_asked || room.open_decisions().next().is_some()
}

fn key(task: Task) -> Option<DutyKey> {
    Some(DutyKey(match task {
        Task::Speak(grant) => format!("speak {}", grant.request_id),
        Task::Review(round) => {
            format!("review {} {}", round.work.action.id, round.state?.artifact_revision_id)
        }
        Task::Vote(decision) => format!("vote {}", decision.seq),
        Task::Report(action) => format!("report {}", action.id),
        Task::Finish(action) => format!("finish {} {}", action.id, action.holder_epoch),
        Task::Take(action) => format!("take {} {}", action.id, action.holder_epoch),
        Task::Join => return None,
    }))
}

/// A request counts even if the agent has spoken since: it may have done so without reading.
fn call(room: &Room, id: &ParticipantId, people: &[ParticipantId], heard: usize) -> Option<Cause> {
    let unheard = room.history.message_count().saturating_sub(heard);
    if unheard == 0 {
        return None;
    }
    let name = room.people.given_name(id)?;
    let mut requests = room.requests().all.iter().rev().take_while(|it| it.number >= heard);
    if requests
        .any(|it| it.is_for(name) && it.manner != Manner::Doubtful && it.author() != Some(name))
    {
        return Some(Cause::Addressed);
    }
    let is_person = |who: &str| people.iter().any(|id| room.people.given_name(id) == Some(who));
    let mut searched = 0;
    for (_, message) in room.history.numbered_messages().take(unheard) {
        if message.entry.who.as_deref().is_some_and(is_person) {
            return Some(Cause::PersonSpoke);
        }
        searched += 1;
    }
    // So much was said while no runner watched that not all of it has been read here.
    (searched < unheard).then_some(Cause::Away)
}
