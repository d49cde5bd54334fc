//! Messages, and the speaking turn that some rooms ask for first.

use crate::{
    app::{
        field::{Field, Kind},
        form::{FormSpec, Label},
        plan::{Planned, Scene, propose},
    },
    protocol::*,
    writes::speech,
};

const STANCES: [Stance; 4] = [Stance::Agree, Stance::Disagree, Stance::Clarify, Stance::Extend];

/// What is left of the commonest first words of a sentence once their `i` has opened the form.
const TAILS: [&str; 15] = [
    "", "s", "t", "f", "n", "'m", "'d", "'ll", "'ve", "t's", "ts", "sn't", "nto", "nstead", "ndeed",
];

fn message() -> Field {
    Field::new(Label::Message, Kind::Text(limit::MESSAGE))
}

pub fn say(_: &Scene) -> Planned {
    let stances = ["none"].into_iter().chain(STANCES.iter().map(Stance::as_str));
    let fields = vec![message(), Field::one_of(Label::Stance, stances)];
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
    FormSpec { speech: true, is_message: true, enter: "send", ..form }.plan()
}

pub fn toggle_turn(scene: &Scene) -> Planned {
    propose(scene.view.writing.outbox.toggle_turn(scene.room, scene.now))
}
