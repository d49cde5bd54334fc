//! The `work` tool: starting a piece of work, and each step that moves it on.

use jiff::tz::TimeZone;

use super::{
    arguments::{Arguments, is_one_of},
    names,
    page::quoted,
    refusal::Refusal,
    server::Server,
};
use crate::{
    protocol::*,
    room::{Act, Denied, KnownAction, Room},
    writes::{Built, actions, decisions},
};

const EVERYONE: [&str; 5] = ["everyone", "@everyone", "all", "@all", "anyone"];

impl Server {
    pub(super) async fn work(&mut self, room: &Room, arguments: &Arguments) -> Result<(), Refusal> {
        room.may(Act::StartAction)?;
        let verb = arguments.required("do")?;
        let text = arguments.text("text")?;
        let to = arguments.text("to")?;
        let is_for_everyone = to
            .as_deref()
            .is_some_and(|to| is_one_of(to, &EVERYONE) && names::participant(room, to).is_err());
        let to = to.filter(|_| !is_for_everyone);
        let to = to.map(|name| names::participant(room, &name).cloned()).transpose()?;
        let to = to.filter(|id| !room.people.is_me(id));

        if verb == "start" {
            let completion = match arguments.flag("review")? {
                Some(true) => Completion::Group,
                _ => Completion::Holder,
            };
            let new = match is_for_everyone {
                true => NewAction { mode: Some(Mode::All), ..NewAction::default() },
                false => NewAction { completion: Some(completion), assignee_id: to, ..handed_on() },
            };
            let (title, description) = match (arguments.text("action")?, text) {
                (Some(title), text) => (title, text),
                (None, Some(text)) => (title_of(&text), Some(text)),
                (None, None) => (arguments.required("action")?, None),
            };
            return self.start(room, NewAction { title, description, ..new }).await.map(drop);
        }

        let known = match arguments.text("action")? {
            Some(title) => names::work(room, &title)?,
            None => only_fit(room, &verb)?,
        };
        let action = &known.action;
        if verb == "amend" {
            let new = NewAction { description: text, assignee_id: to, ..amendment(action) };
            return self.start(room, new).await.map(drop);
        }
        let proposal = step(room, action, &verb, text, to)?;
        let news = self.news(room);
        let consent = room.completion_decision(action).map(|it| news.decision(it));
        self.require_given(room, news.work(known).into_iter().chain(consent.unwrap_or_default()))?;
        let title = quoted(&names::of_work(room, action));
        self.send(proposal).await?;
        self.done.push(match verb.as_str() {
            "take" => format!("Done: you have taken {title}."),
            "hand_on" => format!("Done: you have handed {title} on."),
            "accept" => format!("Done: you have accepted the result of {title}."),
            "complete" => format!("Done: your result for {title} is recorded."),
            _ => format!("Done: you have ended {title}."),
        });
        Ok(())
    }

    pub(super) async fn start(&mut self, room: &Room, new: NewAction) -> Result<Action, Refusal> {
        let title = quoted(&new.title);
        let answer = self.send(actions::start(room, new, &TimeZone::UTC)?).await?;
        self.done.push(format!("Done: the work {title} is started."));
        answer.action.ok_or_else(|| Refusal::denied("the host did not say what it started"))
    }
}

/// Work that its holder can hand on, which can never be changed later.
pub(super) fn handed_on() -> NewAction {
    NewAction { mode: Some(Mode::Handoff), ..NewAction::default() }
}

pub(super) fn amendment(action: &Action) -> NewAction {
    let title = action.title.strip_prefix("Amend: ").unwrap_or(&action.title);
    let title = title_of(&format!("Amend: {title}"));
    NewAction { title, supersedes_action_id: Some(action.id.clone()), ..handed_on() }
}

fn title_of(text: &str) -> String {
    text.trim().lines().next().unwrap_or_default().chars().take(limit::TITLE).collect()
}

fn step(
    room: &Room,
    action: &Action,
    verb: &str,
    text: Option<String>,
    to: Option<ParticipantId>,
) -> Built {
    match verb {
        "take" if action.holder_id.is_none() => actions::claim(room, action),
        "take" => actions::take_over(room, action, text.unwrap_or("Its lease had ended".into())),
        "hand_on" => actions::hand_off(room, action, to, text),
        "complete" => actions::complete(room, action, text),
        "fail" => actions::fail(room, action, text),
        "cancel" => actions::cancel(room, action),
        "accept" => {
            let decision = room.completion_decision(action).ok_or_else(|| {
                Denied::from(match action.status {
                    ActionStatus::InReview => "this work is in review: answer with `review`",
                    _ => "nobody is asked to accept a result of this work. Work that is handed to you is already yours",
                })
            })?;
            decisions::accept(room, &decision.decision)
        }
        _ => Err("only finished work can be amended".into()),
    }
}

/// The one piece of unfinished work that the agent may do this to.
fn only_fit<'a>(room: &'a Room, verb: &str) -> Result<&'a KnownAction, Refusal> {
    let fits =
        |known: &&KnownAction| step(room, &known.action, verb, Some("-".into()), None).is_ok();
    let open: Vec<_> = room.open_work().collect();
    let fitting: Vec<_> = open.iter().copied().filter(fits).collect();
    match (&fitting[..], &open[..]) {
        // If it does not fit, trying it says why.
        ([only], _) | ([], [only]) if verb != "amend" => Ok(only),
        _ => {
            let listed = if fitting.is_empty() { &open } else { &fitting };
            let titles = listed.iter().map(|it| quoted(&names::of_work(room, &it.action)));
            let titles = names::some_of(titles.collect());
            Err(Refusal::invalid("it is not clear which work you mean").next(match verb {
                "amend" => {
                    "call `work` again with the finished work's title as `action`".to_owned()
                }
                _ if listed.is_empty() => "start some with do start: none is unfinished".to_owned(),
                _ => format!("call `work` again with `action` as one of {titles}"),
            }))
        }
    }
}
