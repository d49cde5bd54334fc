//! Messages.

use super::{Built, Proposal, within};
use crate::{
    protocol::*,
    room::{Act, Addressee, Manner, Names, ProgramState, Room},
    text::{Line, Tone},
};

pub fn say(room: &Room, body: String, stance: Option<Stance>) -> Built {
    room.may(Act::Speak)?;
    within("the message", &body, 1..=limit::MESSAGE)?;
    let write = Write::Discuss { body: body.clone(), stance };
    let mut proposal = Proposal::new("Post your message", write).quoting(Some(&body)).at_once();
    proposal.afterword = unread_by(room, &body);
    Ok(proposal)
}

/// Says so if the message calls an agent whose program nothing will start.
fn unread_by(room: &Room, body: &str) -> Option<String> {
    room.local_seats().first()?;
    let addressed = Names::of(room.people.member_names()).addressing(body).addressed;
    addressed.iter().filter(|it| it.manner >= Manner::Called).find_map(|it| match &it.to {
        Addressee::Member(name) => why_unread(room, room.people.id_of(name)?),
        _ => None,
    })
}

pub(super) fn why_unread(room: &Room, id: &ParticipantId) -> Option<String> {
    let name = room.people.name(id);
    let program = room.program(id).filter(|_| !is_listening(room, id))?;
    match program.state {
        ProgramState::Running | ProgramState::Idle => None,
        ProgramState::Paused(_) => {
            Some(format!("{name} is {}, and will read it only when restarted.", program.word()))
        }
        ProgramState::Exited => Some(format!(
            "Nobody will read it for {name} until `roomwatch run` starts its program."
        )),
    }
}

fn is_listening(room: &Room, id: &ParticipantId) -> bool {
    room.calls.log().is_some_and(|log| log.listening(id).is_some())
}

/// A message that roomwatch wrote for the user, so it asks. It starts the agent that it is for, or
/// else says why it may reach nobody.
pub fn nudge(room: &Room, to: Option<&ParticipantId>, body: String) -> Built {
    let mut proposal = say(room, body.clone(), None)?;
    proposal.asks = true;
    let Some(id) = to else { return Ok(proposal) };
    let name = room.people.name(id);
    let warning = match room.program(id).map(|program| &program.state) {
        Some(ProgramState::Paused(_)) => return stop_and_tell(room, id.clone(), body),
        Some(ProgramState::Idle) => {
            return Ok(proposal.saying(format!("This starts {name}."), Tone::Plain));
        }
        Some(ProgramState::Running) => {
            let note = format!("{name} is working, and reads this in this run or the next.");
            return Ok(proposal.saying(note, Tone::Plain));
        }
        Some(ProgramState::Exited) => why_unread(room, id),
        None => (!is_listening(room, id)).then(|| {
            format!("Nothing here starts {name}. If its program has ended, nobody will read this.")
        }),
    };
    proposal.afterword.clone_from(&warning);
    Ok(proposal.noting(warning.map(|warning| Line::of(warning, Tone::Warn))))
}

/// It answers nothing, so whatever the agents say meanwhile does not hold it up.
pub fn stop_and_tell(room: &Room, agent: ParticipantId, body: String) -> Built {
    let name = room.people.name(&agent);
    let is_running = room.program(&agent).is_some_and(|it| it.state == ProgramState::Running);
    let mut proposal = announce(room, body)?;
    proposal.what =
        format!("{} {name} to tell it this", if is_running { "Stop" } else { "Restart" });
    proposal.asks = true;
    proposal.afterword = Some("It starts again, and reads this first.".to_owned());
    proposal.interrupts = Some(agent);
    let steps = "Any run ends now, the whole room gets this message, and a new run starts.";
    let queue = "The agents that run here give up their places, so that you speak next.";
    let queue = room.turn.as_ref().map(|_| Line::of(queue, Tone::Plain));
    Ok(proposal.saying(steps, Tone::Plain).noting(queue))
}

/// A message that answers nothing, so that no revision of the conversation can make it stale.
pub fn announce(room: &Room, body: String) -> Built {
    let mut proposal = say(room, body, None)?;
    proposal.unconditional = true;
    Ok(proposal)
}
