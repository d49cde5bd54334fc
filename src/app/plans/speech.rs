//! Messages, and the speaking turn that some rooms ask for first.

use crate::{
    app::{
        field::{Field, Kind},
        form::{FormSpec, Label},
        plan::{Planned, Scene, propose},
    },
    protocol::*,
    text::{Line, Tone},
    writes::speech,
};

const STANCES: [Stance; 4] = [Stance::Agree, Stance::Disagree, Stance::Clarify, Stance::Extend];

fn message() -> Field {
    Field::new(Label::Message, Kind::Text(limit::MESSAGE))
}

pub fn say(_: &Scene) -> Planned {
    let stances = ["none"].into_iter().chain(STANCES.iter().map(Stance::as_str));
    let fields = vec![message(), Field::one_of(Label::Stance, stances)];
    let form = FormSpec::writing("Say", "say", fields, |form, room| {
        let stance = form.picked(Label::Stance).checked_sub(1).and_then(|at| STANCES.get(at));
        speech::say(room, form.text(Label::Message), stance.cloned())
    });
    FormSpec { speech: true, enter: "send", ..form }.plan()
}

/// Where words that were typed at no form are kept.
pub fn stray() -> FormSpec {
    let form =
        FormSpec::writing("Those keys read as words", "stray", vec![message()], |form, room| {
            speech::say(room, form.text(Label::Message), None)
        });
    let intro =
        vec![Line::of("No form was open, so they are kept here, and run no command.", Tone::Warn)];
    FormSpec { intro, unasked: true, enter: "see it as a message", ..form }
}

pub fn toggle_turn(scene: &Scene) -> Planned {
    propose(scene.view.writing.outbox.toggle_turn(scene.room, scene.now))
}
