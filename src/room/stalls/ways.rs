//! The ways out of a stall: what this seat can really do, and otherwise who can.

use super::{
    Cap, Rule,
    inquiry::{Inquiry, Raised},
    nudge,
};
use crate::{
    protocol::*,
    room::{Act, Task, cancellers},
};

/// What can be started from a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fix {
    Review,
    Vote,
    Claim,
    TakeOver,
    Complete,
    Cancel,
    Publish,
    Say,
    GiveUpTurn,
    Invite,
    StartAction,
    Close,
    RaiseCap,
    RestoreRole,
    SwitchTurns,
    Restart,
    Reseat,
    Reassign,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Way {
    pub fix: Fix,
    /// To follow "can".
    pub deed: String,
    /// Who can, if the reader cannot.
    pub others: Option<String>,
    /// What to say, where it is already written.
    pub message: Option<String>,
}

impl Way {
    pub fn is_mine(&self) -> bool {
        self.others.is_none()
    }
}

impl std::fmt::Display for Way {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} can {}.", self.others.as_deref().unwrap_or("You"), self.deed)
    }
}

pub(super) fn ways<const N: usize>(ways: [Option<Way>; N]) -> Vec<Way> {
    ways.into_iter().flatten().collect()
}

const ANYONE: &str = "Any participant";

impl Inquiry<'_> {
    fn way(&self, fix: Fix, act: Act, others: impl Into<String>, deed: impl Into<String>) -> Way {
        let others = (!self.room.should_offer(act)).then(|| others.into());
        Way { fix, deed: deed.into(), others, message: None }
    }

    fn operators(&self, fix: Fix, act: Act, deed: impl Into<String>) -> Way {
        let name = self.room.operator().map(|id| self.room.people.name(id));
        let who = name.map_or("The operator".to_owned(), |name| format!("{name}, the operator,"));
        self.way(fix, act, who, deed)
    }

    /// Everything that may help when `id` has not done `task`.
    pub fn ways_round(&self, id: &ParticipantId, task: Task) -> Vec<Way> {
        if self.room.people.is_me(id) {
            return ways([self.own_way(task)]);
        }
        let nudge = ways([self.nudge(id, "")]);
        let without = self.ways_without(id, task);
        // Silence may be work, which a new process in the seat would cut off, so that comes last.
        let reseat = ways([self.reseat(id)]);
        match task {
            Task::Finish(_) => [without, nudge, reseat].concat(),
            _ => [nudge, without, reseat].concat(),
        }
    }

    /// Doing what the reader owes.
    pub fn own_way(&self, task: Task) -> Option<Way> {
        let (fix, deed) = match task {
            Task::Speak(_) => {
                self.room.my_grant().map(|_| (Fix::GiveUpTurn, "give up the floor"))?
            }
            Task::Review(_) => (Fix::Review, "review it"),
            Task::Vote(_) => (Fix::Vote, "vote"),
            Task::Finish(action) if action.completes_by_review() => {
                (Fix::Publish, "publish a new version")
            }
            Task::Finish(_) | Task::Report(_) => (Fix::Complete, "report on it"),
            Task::Take(_) | Task::Join => return None,
        };
        let way = Way { fix, deed: deed.to_owned(), others: None, message: None };
        self.room.write_block().is_none().then_some(way)
    }

    /// Getting on without them. None of these answers for them: the work ends, and begins anew.
    pub fn ways_without(&self, id: &ParticipantId, task: Task) -> Vec<Way> {
        let name = self.room.people.name(id);
        let restart = |action: &Action, also: bool, deed: String| {
            let way = self.cancel(action).filter(|way| way.is_mine() && also)?;
            Some(Way { fix: Fix::Reassign, deed, ..way })
        };
        match task {
            Task::Finish(action) => {
                let act =
                    if action.recoverable { Act::TakeOver(action) } else { Act::Override(action) };
                let take = self.way(
                    Fix::TakeOver,
                    act,
                    "Any other participant",
                    format!("take over \"{}\"", action.title),
                );
                let deed = format!("give \"{}\" to someone else", action.title);
                let give = Way { fix: Fix::Reassign, deed, ..take.clone() };
                ways([Some(take), Some(give).filter(Way::is_mine), self.cancel(action)])
            }
            Task::Report(action) => {
                let deed = format!("start \"{}\" again without {name}", action.title);
                ways([restart(action, true, deed), self.cancel(action)])
            }
            Task::Review(round) => {
                // Every participant is a reviewer of the next round too.
                let can_leave_out = self.is_observer(id)
                    || (self.room.should_offer(Act::SetRole) && self.room.operator() != Some(id));
                let action = &round.work.action;
                let deed = format!("start \"{}\" again without {name}", action.title);
                ways([restart(action, can_leave_out, deed), self.cancel(action)])
            }
            Task::Speak(_) => ways([self.switch_turns()]),
            Task::Vote(_) | Task::Take(_) | Task::Join => Vec::new(),
        }
    }

    /// A message to one agent: `opening`, and then what it owes, with the commands for that.
    pub fn nudge(&self, id: &ParticipantId, opening: &str) -> Option<Way> {
        let message = nudge::to_agent(self.room, id, opening, &self.debts(id));
        let deed = format!("send {} a nudge, already written", self.room.people.name(id));
        self.say(deed, Some(message)).filter(|_| !self.room.people.is_me(id))
    }

    /// A nudge about a request in words.
    pub fn remind(&self, id: &ParticipantId, waiter: &ParticipantId) -> Option<Way> {
        let opening = match self.room.people.is_me(waiter) {
            true => "please answer my message above.".to_owned(),
            false => format!("please answer the message from {} above.", self.called(waiter)),
        };
        self.nudge(id, &opening)
    }

    /// `what` follows "ask the room".
    pub fn ask_the_room(&self, what: &str, task: Option<Task>) -> Option<Way> {
        let message = task.map(|task| nudge::to_everyone(self.room, task));
        self.say(format!("ask the room {what}"), message)
    }

    pub fn say(&self, deed: String, message: Option<String>) -> Option<Way> {
        let capped = |it: &&Raised| it.finding.rule == Rule::MessageCap;
        let silenced = |id: Option<&ParticipantId>| {
            self.raised.iter().filter(capped).any(|it| it.blocker.as_ref() == id)
        };
        let mut way = Way { message, ..self.way(Fix::Say, Act::Speak, ANYONE, deed) };
        if self.room.people.me().is_some_and(|me| silenced(Some(me))) {
            way.others = Some("Any other participant".to_owned());
        }
        (!silenced(None)).then_some(way)
    }

    pub fn claim(&self, action: &Action) -> Option<Way> {
        Some(self.way(Fix::Claim, Act::Claim(action), ANYONE, "take it"))
    }

    pub fn cancel(&self, action: &Action) -> Option<Way> {
        let able = cancellers(action).into_iter().filter(|id| !self.is_observer(id));
        let names: Vec<_> = able.map(|id| self.room.people.name(id)).collect();
        let deed = format!("cancel \"{}\", which abandons the work", action.title);
        (!names.is_empty())
            .then(|| self.way(Fix::Cancel, Act::Cancel(action), names.join(" or "), deed))
    }

    pub fn start_work(&self) -> Option<Way> {
        let deed = "start an action, and assign it";
        self.room.has_work().then(|| self.way(Fix::StartAction, Act::StartAction, ANYONE, deed))
    }

    pub fn invite(&self) -> Option<Way> {
        let deed = "make a new invite and pass it on";
        Some(self.way(Fix::Invite, Act::Invite, "Whoever may invite", deed))
    }

    pub fn close(&self) -> Option<Way> {
        Some(self.way(Fix::Close, Act::Close, "Whoever may conclude the room", "close it"))
    }

    pub fn raise_cap(&self, cap: Cap) -> Option<Way> {
        let deed = format!("raise the cap to {}", cap.raised(self.room)?);
        Some(self.operators(Fix::RaiseCap, Act::ChangeSettings, deed))
    }

    pub fn restore_role(&self, id: &ParticipantId) -> Option<Way> {
        let deed = format!("make {} a participant again", self.called(id));
        Some(self.operators(Fix::RestoreRole, Act::SetRole, deed))
    }

    pub fn switch_turns(&self) -> Option<Way> {
        let deed = if self.room.turn.is_some() {
            "turn speaking turns off"
        } else {
            "turn on speaking turns"
        };
        let way = self.operators(Fix::SwitchTurns, Act::SwitchTurns, deed);
        self.room.offers(&Extension::TurnSwitch).then_some(way)
    }

    pub fn restart(&self, id: &ParticipantId) -> Way {
        let deed = format!("restart {}", self.room.people.name(id));
        Way { fix: Fix::Restart, deed, others: None, message: None }
    }

    pub fn reseat(&self, id: &ParticipantId) -> Option<Way> {
        let deed = format!("give the seat of {} to a new process", self.room.people.name(id));
        let way = self.operators(Fix::Reseat, Act::Reseat(id), deed);
        (self.room.is_reseatable(id) && !self.room.people.is_me(id)).then_some(way)
    }
}
