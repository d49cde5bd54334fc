//! Messages, and the speaking turn that some rooms ask for first.

use super::Command;
use crate::{
    app::{
        form::{Field, FormSpec, Kind, Label},
        intent::{Destination, Intent, Planned, propose},
        needs,
        scene::{RoomScene, Scene},
    },
    protocol::*,
    room::require,
    store::Purpose,
    writes::speech,
};

const STANCES: [Stance; 4] = [Stance::Agree, Stance::Disagree, Stance::Clarify, Stance::Extend];

/// What is left of the commonest first words of a sentence once their `i` has opened the form.
const TAILS: [&str; 15] = [
    "", "s", "t", "f", "n", "'m", "'d", "'ll", "'ve", "t's", "ts", "sn't", "nto", "nstead", "ndeed",
];

pub const SAY: Command = Command::writing_anywhere("say", "Write a message", say)
    .keys("i")
    .live_hint(say_hint)
    .also("reply answer respond send post talk tell chat");

pub const TURN: Command =
    Command::writing("turn", "Ask for the speaking turn, or give it up", toggle_turn)
        .keys("t")
        .live_hint(turn_hint)
        .also("floor queue raise hand");

/// For what is typed at a message that is already on its way.
pub fn next_message() -> Intent {
    let doubt = Some("This was typed while the last message was on its way.");
    Intent::Close.then(Intent::OpenForm(Box::new(FormSpec { doubt, ..form(None) })))
}

/// An answer to a mention begins with its author's name, so that it answers nobody else.
fn say(scene: Scene) -> Planned {
    let Some(mention) = needs::selected_mention(scene) else {
        scene.cx.may_write(Some(scene.cx.require_open()?.index))?;
        return form(None).plan();
    };
    scene.cx.may_write(Some(mention.room))?;
    let answering = form(Some(mention.author)).plan()?;
    if !scene.panes.in_inbox() {
        return Ok(answering);
    }
    let going = [Destination::RoomInPassing(mention.room), Destination::Subject(mention.message)];
    Ok(Intent::All(going.map(Intent::Go).into()).then(answering))
}

fn say_hint(scene: Scene) -> Option<&'static str> {
    match needs::selected_mention(scene) {
        Some(_) => Some("answer"),
        None => scene.is_at_dashboard().then_some("say"),
    }
}

fn form(answering: Option<&str>) -> FormSpec {
    let tag = answering.map(|author| format!("@{author} ")).unwrap_or_default();
    let draft = answering.map_or(Purpose::Say, |author| Purpose::Answer(author.to_owned()));
    let stances = ["none"].into_iter().chain(STANCES.iter().map(Stance::as_str));
    let fields = vec![
        Field::new(Label::Message, Kind::Text(limit::MESSAGE)).starting_as(&tag),
        Field::one_of(Label::Stance, stances).stored_as(1, STANCES.iter().map(Stance::as_str)),
    ];
    let form = FormSpec::writing("Say", draft, fields, move |form, room| {
        let stance = form.picked(Label::Stance).checked_sub(1).and_then(|at| STANCES.get(at));
        let text = form.text(Label::Message);
        require(tag.is_empty() || text.trim() != tag.trim(), "write your answer after the name")?;
        let words = text.strip_prefix(&tag).unwrap_or(&text);
        let first = words.split([' ', ',', '?']).next().unwrap_or_default().replace('’', "'");
        let is_cut = TAILS.contains(&&*first) && words.contains(' ');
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
