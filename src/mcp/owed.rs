//! What the agent owes and how it pays, and what the room is waiting for from the others.

use super::{
    names,
    page::{member, quoted},
    reading::version_id,
};
use crate::{
    protocol::*,
    room::{Owed, Room, Task, Who},
    store::Given,
    writes::decisions::{self, Shape},
};

pub(super) struct Debt {
    pub what: String,
    /// The call that pays it, or leads to that.
    pub step: String,
}

/// Most pressing first.
pub(super) fn debts(room: &Room, given: &Given) -> Vec<Debt> {
    let mut mine: Vec<_> = room.owed().into_iter().filter(|owed| is_mine(room, owed)).collect();
    // A review whose version has been read is answered before another is begun.
    let is_review = |owed: &Owed| matches!(owed.task, Task::Review(_));
    let is_read = |owed: &Owed| matches!(owed.task, Task::Review(round) if given.has(version_id(round.version)));
    if let Some((first, read)) = mine.iter().position(is_review).zip(mine.iter().position(is_read))
    {
        mine[first..=read].rotate_right(1);
    }
    mine.into_iter()
        .filter_map(|owed| {
            Some(Debt { what: what(room, &owed.task), step: step(room, given, &owed.task)? })
        })
        .collect()
}

fn is_mine(room: &Room, owed: &Owed) -> bool {
    owed.member().is_some_and(|id| room.people.is_me(id))
}

fn what(room: &Room, task: &Task) -> String {
    let title = |action| quoted(&names::of_work(room, action));
    match *task {
        Task::Speak(_) => "a post, in the speaking turn".to_owned(),
        Task::Review(round) => format!("a review of {}", names::of_round(room, &round)),
        Task::Vote(decision) => match &decision.action_completion {
            Some(done) => {
                format!("acceptance of the work {}", quoted(&room.action_title(&done.action_id)))
            }
            None => format!("a vote on decision {}, {}", decision.seq, quoted(&decision.question)),
        },
        Task::Report(action) => format!("a report on {}", title(action)),
        Task::Finish(action) | Task::Take(action) => format!("the work {}", title(action)),
        Task::Join => "joining".to_owned(),
    }
}

fn step(room: &Room, given: &Given, task: &Task) -> Option<String> {
    let title = |action| quoted(&names::of_work(room, action));
    let name = |artifact| quoted(&names::of_artifact(room, artifact));
    Some(match *task {
        Task::Speak(_) => "call `say` now, or `wait` to give the speaking turn up".to_owned(),
        Task::Review(round) => {
            let name = name(round.artifact()?);
            match given.has(version_id(round.version)) {
                true => format!(
                    "call `review` with artifact {name} and verdict approve, or request_changes and a text"
                ),
                false => format!("call `read` with artifact {name}, and then `review`"),
            }
        }
        Task::Vote(decision) => match &decision.action_completion {
            Some(done) => format!(
                "call `work` with do accept and action {} if you agree, or else `say` why not",
                title(room.action(&done.action_id)?)
            ),
            None => {
                let shape = decisions::shape(room, room.decisions.get(&decision.seq)?);
                let choices = match shape {
                    Ok(Shape::Several) => "the number of every option that you accept",
                    Ok(Shape::Ranked) => "the options' numbers, best first",
                    Ok(Shape::Scores) => "each as NUMBER=SCORE, from 0 to 5",
                    Ok(Shape::Credits) => "each as NUMBER=CREDITS, 9 in all",
                    Ok(Shape::One) | Err(_) => "the number of one option",
                };
                format!("call `vote` with decision {} and choices: {choices}", decision.seq)
            }
        },
        Task::Finish(action) => match (&action.completion, &action.target_artifact_id) {
            (Completion::Group, Some(artifact)) => format!(
                "when the next version is ready, call `publish` with name {} and its whole content",
                name(artifact)
            ),
            (Completion::Group, None) => {
                format!("do {}, and deliver it for review with `publish`", title(action))
            }
            _ => format!(
                "do {}, and then call `work` with do complete and the result as text",
                title(action)
            ),
        },
        Task::Report(action) => format!(
            "call `work` with do complete, action {} and your report as text",
            title(action)
        ),
        Task::Take(_) | Task::Join => return None,
    })
}

/// Such as `a review of "Plan" v2 from dev and ci`, for each thing that others owe.
pub(super) fn awaited(room: &Room) -> Vec<String> {
    let mut owed = room.owed();
    owed.retain(|owed| !is_mine(room, owed) && !matches!(owed.task, Task::Speak(_)));
    let groups = owed.chunk_by(|a, b| a.task.subject() == b.task.subject());
    let describe = |group: &[Owed]| {
        let who = group.iter().map(|owed| match owed.by {
            Who::Member(id) => names::of_member(room, id),
            Who::Named(name) => member(name),
            Who::Anyone => "whoever takes it".to_owned(),
            Who::Unknown => "others".to_owned(),
        });
        Some(format!("{} from {}", what(room, &group.first()?.task), names::some_of(who.collect())))
    };
    groups.filter_map(describe).collect()
}

/// Who the agent is, where, and with whom. A new process may have a model that knows none of it.
pub(super) fn introduction(room: &Room) -> Vec<String> {
    let people = &room.people;
    let me = people.me().map_or_else(|| "a member".to_owned(), |me| member(&people.name(me)));
    let about = room.about.as_deref().map(|it| format!(", which is about {}", quoted(it)));
    let mut lines = vec![format!(
        "You are {me} in the room {}{}.",
        quoted(room.name()),
        about.unwrap_or_default()
    )];
    let describe = |other: &Participant| {
        let name = names::of_member(room, &other.id);
        match other.role {
            _ if room.operator() == Some(&other.id) => format!("{name} (who made the room)"),
            Role::Observer => format!("{name} (who only watches)"),
            _ => name,
        }
    };
    let others: Vec<_> =
        people.members.iter().filter(|it| !people.is_me(&it.id)).map(describe).collect();
    if !others.is_empty() {
        lines.push(format!("With you: {}.", names::some_of(others)));
    }
    let approved = room.results.iter().rev();
    let approved: Vec<_> =
        approved.map(|it| names::of_version(room, &it.artifact_id, &it.revision_id)).collect();
    if !approved.is_empty() {
        lines.push(format!("Approved so far: {}.", names::some_of(approved)));
    }
    lines
}
