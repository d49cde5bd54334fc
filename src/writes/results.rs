//! The state that came back from a write, in words.

use super::{Ending, place};
use crate::{protocol::*, room::Room};

/// A 200 is not completion, so this says only what the answer itself holds.
pub(super) fn describe(room: &Room, write: &Write, answer: &Answered) -> String {
    if let (Write::Publish { payload, .. } | Write::CreateArtifact { payload, .. }, Some(version)) =
        (write, &answer.revision)
    {
        let ordinal = version.head.ordinal;
        let sha256 = version.head.sha256.short();
        return match version.head.sha256 == payload.sha256() {
            true => format!("It is v{ordinal}, sha256 {sha256}."),
            false => {
                format!(
                    "▲ But v{ordinal} has sha256 {sha256}, which is not that of the bytes sent."
                )
            }
        };
    }
    if let Some(action) = &answer.action {
        let waiting = action.open_round().map(|round| room.people.all_called(round.missing()));
        let waiting = waiting.map(|names| format!(", waiting for {names}")).unwrap_or_default();
        return format!("The action is {}{waiting}.", action.status.as_str().replace('_', " "));
    }
    match answer.speaking_turn.as_ref().and_then(|turn| turn.own.as_ref()) {
        Some(own) if own.status == OwnStatus::Held => "The floor is yours.".to_owned(),
        Some(own) => format!("You are {}.", place(own)),
        None => String::new(),
    }
}

/// Of the verbs that name a write.
fn past_tense(verb: &str) -> String {
    let irregular = match verb {
        "cast" | "let" | "put" | "set" => verb,
        "cancel" => "cancelled",
        "give" => "gave",
        "make" => "made",
        "override" => "overrode",
        "send" => "sent",
        "stop" => "stopped",
        "take" => "took",
        "tell" => "told",
        _ => return format!("{}ed", verb.trim_end_matches('e')),
    };
    irregular.to_owned()
}

impl super::Report {
    /// How it ended, such as "Done: posted your message."
    pub fn headline(&self) -> String {
        let (verb, rest) = self.what.split_at(self.what.find(' ').unwrap_or(self.what.len()));
        let verb = verb.to_lowercase();
        let deed = match self.ending {
            Ending::Done => past_tense(&verb),
            Ending::Refused => format!("could not {verb}"),
            Ending::Unknown => format!("tried to {verb}"),
        };
        format!("{}: {deed}{rest}.", self.verdict)
    }

    /// Whether the room has moved on from what its detail says of an action or of the turn.
    pub fn is_outdated(&self, room: &Room) -> bool {
        let Some(answer) = self.answer.as_ref().filter(|it| it.revision.is_none()) else {
            return false;
        };
        if let Some(then) = &answer.action {
            let standing = |it: &Action| {
                (
                    it.status.clone(),
                    it.open_round().map(|round| room.people.all_called(round.missing())),
                )
            };
            return room.action(&then.id).is_some_and(|now| standing(now) != standing(then));
        }
        let standing = |own: &OwnRequest| (own.status.clone(), own.queue_position);
        let then = answer.speaking_turn.as_ref().and_then(|turn| turn.own.as_ref()).map(standing);
        then.is_some()
            && then != room.turn.as_ref().and_then(|turn| turn.own.as_ref()).map(standing)
    }
}
