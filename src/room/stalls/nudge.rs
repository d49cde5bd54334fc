//! A message that tells an agent what it owes in which room, and how to do it by its own route.

use crate::{
    protocol::*,
    room::{Room, Task},
    text::sentence,
};

/// The most debts that one nudge spells out.
const MOST: usize = 3;

/// How an agent reaches the room.
enum Route {
    /// The tools of `roomwatch mcp`.
    Tools,
    /// The official CLI, with what each of its commands begins with.
    Cli(String),
}

impl Route {
    /// Only this machine's seats are known to have the tools. An invite's block gives an agent
    /// with the CLI an identity named after it.
    fn of(room: &Room, id: &ParticipantId) -> Self {
        let is_invited = |name: &&str| room.people.invites.iter().any(|it| it.label == *name);
        match room.people.given_name(id).filter(is_invited) {
            _ if room.is_local(id) => Self::Tools,
            Some(name) => Self::Cli(format!("grp as {}", handle_of(name))),
            None => Self::Cli("grp".to_owned()),
        }
    }

    fn naming(&self, room: &Room) -> String {
        match self {
            Self::Tools => format!("This is the room {}.", room.address),
            Self::Cli(grp) => format!(
                "This is the room that `{grp} enter {}` selects. If you have its tools instead, call `read`.",
                word(&room.address.to_string())
            ),
        }
    }

    fn how(&self, room: &Room, task: &Task) -> String {
        match self {
            Self::Tools => with_tools(room, task),
            Self::Cli(grp) => with_cli(room, task, grp),
        }
    }
}

pub(super) fn how_to_speak(room: &Room, id: &ParticipantId) -> String {
    match Route::of(room, id) {
        Route::Tools => "To speak, call `say`, which takes the turn.".to_owned(),
        Route::Cli(grp) => format!(
            "To speak, run `{grp} turn request`, `{grp} watch --turn` and `{grp} read`, then \
             `{grp} discuss \"...\"`."
        ),
    }
}

pub(super) fn to_agent(room: &Room, id: &ParticipantId, opening: &str, debts: &[Task]) -> String {
    let route = Route::of(room, id);
    let name = room.people.given_name(id).map_or_else(|| room.people.name(id), str::to_owned);
    let debts = debts.iter().take(MOST).enumerate().map(|(place, task)| {
        let lead = match task {
            Task::Speak(_) => "you have the floor".to_owned(),
            Task::Finish(action) => {
                format!("the room is waiting for you to finish \"{}\"", action.title)
            }
            _ => format!("you owe the room {}", room.describe_task(task)),
        };
        let lead = if place == 0 && opening.is_empty() { lead + "." } else { sentence(&lead) };
        format!("{lead} {}", route.how(room, task))
    });
    let parts = [format!("@{name}"), opening.to_owned()].into_iter().chain(debts);
    let parts = parts.chain([route.naming(room)]);
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

pub(super) fn to_everyone(room: &Room, task: Task) -> String {
    let route = Route::Cli("grp".to_owned());
    let what = room.describe_task(&task);
    format!("The room is waiting for {what}. {} {}", route.how(room, &task), route.naming(room))
}

/// An id is the host's text, and an agent will give this to a shell.
fn word(id: &str) -> String {
    shlex::try_quote(id).unwrap_or_default().into_owned()
}

fn with_tools(room: &Room, task: &Task) -> String {
    let named = |artifact: Option<&ArtifactId>| {
        artifact.map(|id| room.artifact_name(id)).unwrap_or_default()
    };
    match task {
        Task::Speak(_) => "Call `say`, or give it up with `wait`.".to_owned(),
        Task::Review(round) => format!(
            "Call `read` with artifact \"{}\". Then answer, either way, with `review`.",
            named(round.artifact())
        ),
        Task::Vote(decision) if decision.action_completion.is_some() => {
            "Call `read`, and then, if you agree, `work` with do accept.".to_owned()
        }
        Task::Vote(decision) => format!("Call `read`, then `vote` with decision {}.", decision.seq),
        Task::Finish(action) if action.completes_by_review() => {
            format!("Call `publish` with name \"{}\".", named(action.target_artifact_id.as_ref()))
        }
        Task::Finish(_) | Task::Report(_) => {
            "When it is done, call `work` with do complete.".to_owned()
        }
        Task::Take(_) => "To take it, call `work` with do take.".to_owned(),
        Task::Join => String::new(),
    }
}

fn with_cli(room: &Room, task: &Task, grp: &str) -> String {
    match task {
        Task::Speak(_) => {
            format!(
                "Run `{grp} read` and `{grp} discuss \"...\"`, or give it up with `{grp} turn release`."
            )
        }
        Task::Review(round) => {
            let action = word(round.work.action.id.as_str());
            let version = word(round.version.as_str());
            format!(
                "Run `{grp} act review {action}` to read it. Then answer, either way, with \
                 `{grp} act review {action} --revision={version}` and a request for changes or `--approve`."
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
                "Run `{grp} options --decision={number}`, then{condition} `{grp} {ballot} --decision={number}`."
            )
        }
        Task::Finish(action) if action.completes_by_review() => {
            let id = word(action.id.as_str());
            let artifact = action.target_artifact_id.as_ref().map(|id| word(id.as_str()));
            format!(
                "Run `{grp} artifact publish {} --action={id} --file=PATH`, \
                 then `{grp} act request-review {id} --revision=REVISION_ID`.",
                artifact.unwrap_or_default()
            )
        }
        Task::Finish(action) | Task::Report(action) => format!(
            "When it is done, run `{grp} act complete {} --result-text=\"...\"`.",
            word(action.id.as_str())
        ),
        Task::Take(action) => {
            format!("To take it, run `{grp} act take {}`.", word(action.id.as_str()))
        }
        Task::Join => String::new(),
    }
}
