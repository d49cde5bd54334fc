//! Messages, and the speaking turn that some rooms ask for first.

use super::Command;
use crate::{
    app::{
        form::{Field, FormSpec, Kind, Label},
        intent::{Intent, Planned, propose},
        scene::{RoomScene, Scene},
    },
    protocol::*,
    writes::speech,
};

const STANCES: [Stance; 4] = [Stance::Agree, Stance::Disagree, Stance::Clarify, Stance::Extend];

/// What is left of the commonest first words of a sentence once their `i` has opened the form.
const TAILS: [&str; 15] = [
    "", "s", "t", "f", "n", "'m", "'d", "'ll", "'ve", "t's", "ts", "sn't", "nto", "nstead", "ndeed",
];

pub const SAY: Command = Command::writing("say", "Write a message", |_| form().plan())
    .keys("i")
    .live_hint(|scene| scene.is_at_dashboard().then_some("say"))
    .also("reply answer respond send post talk tell chat");

pub const TURN: Command =
    Command::writing("turn", "Ask for the speaking turn, or give it up", toggle_turn)
        .keys("t")
        .live_hint(turn_hint)
        .also("floor queue raise hand");

/// For what is typed at a message that is already on its way.
pub fn next_message() -> Intent {
    let doubt = Some("This was typed while the last message was on its way.");
    Intent::Close.then(Intent::OpenForm(Box::new(FormSpec { doubt, ..form() })))
}

fn form() -> FormSpec {
    let stances = ["none"].into_iter().chain(STANCES.iter().map(Stance::as_str));
    let fields = vec![
        Field::new(Label::Message, Kind::Text(limit::MESSAGE)),
        Field::one_of(Label::Stance, stances),
    ];
    let form = FormSpec::writing("Say", "say", fields, |form, room| {
        let stance = form.picked(Label::Stance).checked_sub(1).and_then(|at| STANCES.get(at));
        let text = form.text(Label::Message);
        let first = text.split([' ', ',', '?']).next().unwrap_or_default().replace('’', "'");
        let is_cut = TAILS.contains(&&*first) && text.contains(' ');
        let mut proposal = speech::say(room, text, stance.cloned())?;
        if is_cut {
            proposal.warn_first(
                "Its first letter may have been taken for the key that opens a message.",
            );
        }
        Ok(proposal)
    });
    FormSpec { speech: true, is_message: true, enter: "send", ..form }
}

fn turn_hint(scene: Scene) -> Option<&'static str> {
    let has_asked = scene.cx.room()?.turn.as_ref()?.own.is_some();
    scene.is_at_dashboard().then_some(if has_asked {
        "give up the turn"
    } else {
        "ask for the turn"
    })
}

fn toggle_turn(scene: &RoomScene) -> Planned {
    propose(scene.open.writing.outbox().toggle_turn(scene.room, scene.now))
}
