//! Putting things into words: the state that came back from a write, and the selection as text.

use super::speech;
use crate::{
    app::plan::Scene,
    protocol::*,
    room::{Room, Subject},
};

/// A 200 is not completion, so this says only what the answer itself holds.
pub fn describe(room: &Room, write: &Write, answer: &Answered) -> String {
    if let (Write::Publish { payload, .. } | Write::CreateArtifact { payload, .. }, Some(version)) =
        (write, &answer.revision)
    {
        let VersionHead { ordinal, sha256, .. } = &version.head;
        return match *sha256 == payload.sha256() {
            true => format!("It is v{ordinal}, sha256 {}.", sha256.short()),
            false => format!(
                "▲ But v{ordinal} has sha256 {}, which is not that of the bytes sent.",
                sha256.short()
            ),
        };
    }
    if let Some(action) = &answer.action {
        let waiting = action
            .open_round()
            .map(|round| format!(", waiting for {}", room.people.all_called(round.missing())));
        return format!(
            "The action is {}{}.",
            action.status.as_str().replace('_', " "),
            waiting.unwrap_or_default()
        );
    }
    match answer.speaking_turn.as_ref().and_then(|turn| turn.own.as_ref()) {
        Some(own) if own.status == OwnStatus::Held => "The floor is yours.".to_owned(),
        Some(own) => format!("You are {}.", speech::place(own)),
        None => String::new(),
    }
}

pub fn text_of(scene: &Scene) -> Option<String> {
    let room = scene.room;
    Some(match scene.subject.as_ref()? {
        Subject::Entry(key) => {
            let entry = &room.history.get(room.history.position(*key).ok()?)?.entry;
            entry.said.as_deref().map_or_else(|| room.narrate(entry), str::to_owned)
        }
        Subject::Action(id) => room.action_title(id),
        Subject::Round(id, version) => {
            room.round(id, version)?.round()?.revision.sha256.to_string()
        }
        Subject::Artifact(id) => room.artifacts.get(id)?.newest()?.sha256.to_string(),
        Subject::Decision(number) => room.decisions.get(number)?.decision.question.clone(),
        _ => return None,
    })
}
