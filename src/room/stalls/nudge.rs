//! A message that tells an agent what it owes, and the official CLI's command for each thing.

use crate::{
    protocol::*,
    room::{Room, Task},
};

/// The most debts that one nudge spells out.
const MOST: usize = 3;

pub(super) const HOW_TO_SPEAK: &str = "To speak, run `grp turn request`, `grp watch --turn` and \
    `grp read`, then `grp discuss \"...\"`.";

pub(super) fn to_agent(room: &Room, id: &ParticipantId, opening: &str, debts: &[Task]) -> String {
    let name = room.people.given_name(id).map_or_else(|| room.people.name(id), str::to_owned);
    let debts = debts.iter().take(MOST).enumerate().map(|(place, task)| {
        let lead = match task {
            Task::Speak(_) => "you have the floor".to_owned(),
            Task::Finish(action) => {
                format!("the room is waiting for you to finish \"{}\"", action.title)
            }
            _ => format!("you owe the room {}", room.describe_task(task)),
        };
        let lead = if place == 0 && opening.is_empty() {
            lead + "."
        } else {
            crate::text::sentence(&lead)
        };
        format!("{lead} {}", how(room, task))
    });
    let parts = [format!("@{name}"), opening.to_owned()].into_iter().chain(debts);
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

pub(super) fn to_everyone(room: &Room, task: Task) -> String {
    format!("The room is waiting for {}. {}", room.describe_task(&task), how(room, &task))
}

/// An id is the host's text, and an agent will give this to a shell.
fn word(id: &str) -> String {
    shlex::try_quote(id).unwrap_or_default().into_owned()
}

fn how(room: &Room, task: &Task) -> String {
    match task {
        Task::Speak(_) => {
            "Run `grp read` and `grp discuss \"...\"`, or give it up with `grp turn release`."
                .into()
        }
        Task::Review(round) => {
            let (action, version) =
                (word(round.work.action.id.as_str()), word(round.version.as_str()));
            format!(
                "Run `grp act review {action}` to read it. Then answer, either way, with \
                 `grp act review {action} --revision={version}` and a request for changes or `--approve`."
            )
        }
        Task::Vote(decision) => {
            let number = decision.seq;
            let mechanism = room.config.as_ref().and_then(|config| config.mechanism.as_ref());
            let ballot = match mechanism {
                _ if decision.agreement && decision.options.len() == 1 => "accept 1",
                _ if decision.agreement => "accept N",
                Some(Mechanism::Approval | Mechanism::RankedChoice | Mechanism::RankedPairwise) => {
                    "choose --choices=N,N"
                }
                Some(Mechanism::ScoreVote | Mechanism::QuadraticVote) => "choose --scores=N=SCORE",
                _ => "choose N",
            };
            let condition = if decision.agreement { " if you agree" } else { "" };
            format!(
                "Run `grp options --decision={number}`, then{condition} `grp {ballot} --decision={number}`."
            )
        }
        Task::Finish(action) if action.completes_by_review() => {
            let id = word(action.id.as_str());
            let artifact = action.target_artifact_id.as_ref().map(|id| word(id.as_str()));
            format!(
                "Run `grp artifact publish {} --action={id} --file=PATH`, \
                 then `grp act request-review {id} --revision=REVISION_ID`.",
                artifact.unwrap_or_default()
            )
        }
        Task::Finish(action) | Task::Report(action) => format!(
            "When it is done, run `grp act complete {} --result-text=\"...\"`.",
            word(action.id.as_str())
        ),
        Task::Take(action) => {
            format!("To take it, run `grp act take {}`.", word(action.id.as_str()))
        }
        Task::Join => String::new(),
    }
}
