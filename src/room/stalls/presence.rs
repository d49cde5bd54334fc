//! Rules about who is there at all.

use super::{
    Fix,
    inquiry::{Inquiry, Stall},
};
use crate::{
    protocol::*,
    room::{Act, Subject},
    text,
};

pub(super) fn never_joined(q: &mut Inquiry) {
    let people = &q.room.people;
    let mut absent = Vec::new();
    for name in &people.roster.waiting_for {
        let invites = people.invites.iter().filter(|invite| invite.label == *name);
        match invites.filter_map(|invite| invite.created_at).max() {
            Some(at) if q.has_waited(at, q.limits.join) => absent.push((at, name)),
            Some(_) => {}
            None => q.cannot_judge("when an expected participant was invited is not known"),
        }
    }
    let Some(&(since, _)) = absent.iter().min() else { return };
    let names = text::list(&absent.iter().map(|(_, name)| name).collect::<Vec<_>>());
    q.raise(Stall {
        blocker: None,
        subject: Subject::Room,
        thing: "the room".to_owned(),
        summary: format!("the room is waiting for {names} to join"),
        since: Some(since),
        evidence: format!("Invited {}. Whether the invite arrived is not known.", q.ago(since)),
        remedy: "Whoever may invite can make a new invite and pass it on.".to_owned(),
        fix: q.room.should_offer(Act::Invite).then_some(Fix::Invite),
    });
}

/// The last resort, for open work whose standstill no other rule explains.
pub(super) fn silent_room(q: &mut Inquiry) {
    let room = q.room;
    let explains = |subject: &Subject, action: &Action| match subject {
        Subject::Action(id) | Subject::Round(id, _) => *id == action.id,
        Subject::Decision(seq) => {
            room.completion_decision(action).is_some_and(|it| it.decision.seq == *seq)
        }
        _ => false,
    };
    let changes = room.actions.values().map(|work| work.action.updated_at);
    let edits = room.artifacts.values().map(|document| document.artifact.updated_at);
    let entry = room.history.iter().next_back().map(|logged| logged.entry.at);
    let composing = room.composing_now(q.now).map(|_| q.now);
    let last = changes.chain(edits).chain(entry).chain(composing).max();
    let Some(since) = last.filter(|at| q.has_waited(*at, q.limits.silence)) else { return };
    let unexplained =
        |action: &&Action| !q.raised.iter().any(|it| explains(&it.finding.subject, action));
    let what = match room.open_actions().filter(unexplained).collect::<Vec<_>>()[..] {
        [] => return,
        [only] => format!("\"{}\" is", only.title),
        ref several => format!("{} actions are", several.len()),
    };
    q.raise(Stall {
        blocker: None,
        subject: Subject::Room,
        thing: "the room".to_owned(),
        summary: format!("{what} open and the room is silent"),
        since: Some(since),
        evidence: format!(
            "The last message or change to the work was {}. Whether anyone is working outside the room is not known.",
            q.ago(since)
        ),
        remedy: "Any participant can ask how things stand.".to_owned(),
        fix: Some(Fix::Say),
    });
}
