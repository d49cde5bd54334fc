//! The forms that ask a question, and run the decision that it opens.

use crate::{
    app::{
        form::{Field, FormSpec, Kind, Label, UNLIMITED},
        intent::Planned,
        scene::RoomScene,
    },
    protocol::*,
    room::Act,
    store::Purpose,
    writes::decisions::{self, Question},
};

const DIVIDER: &str = "---";

/// One a line, or where a line is only the divider, what lies between such lines.
fn options_in(text: &str) -> Vec<String> {
    let lines: Vec<_> = text.lines().collect();
    let divides = |line: &&str| line.trim() == DIVIDER;
    let parts: Vec<_> = match lines.iter().any(divides) {
        true => lines.split(divides).collect(),
        false => lines.chunks(1).collect(),
    };
    let options = parts.into_iter().map(|part| part.join("\n").trim_matches('\n').to_owned());
    options.filter(|option| !option.trim().is_empty()).collect()
}

pub fn ask(scene: &RoomScene) -> Planned {
    scene.room.may(Act::Ask)?;
    let fields = vec![
        Field::new(Label::Question, Kind::Line(*limit::QUESTION.end())),
        Field::new(Label::Options, Kind::Text(UNLIMITED))
            .optional("one a line, or longer ones with a line of --- between"),
        Field::new(Label::Context, Kind::Text(limit::MESSAGE)).optional(""),
        Field::one_of(Label::PassesBy, ["the room's usual count", "everyone agreeing"])
            .stored_as(0, ["mechanism", "agreement"]),
        Field::new(Label::CollectFor, Kind::Line(40)).optional("no time, or such as 10m"),
        Field::new(Label::ChooseFor, Kind::Line(40))
            .optional("the room's usual time, or such as 1h"),
    ];
    let form = FormSpec::writing("Ask a question", Purpose::Ask, fields, |form, room| {
        let asked = Question {
            question: form.text(Label::Question),
            context: form.optional(Label::Context),
            options: options_in(&form.text(Label::Options)),
            agreement: form.picked(Label::PassesBy) == 1,
            collect_for: form.duration(Label::CollectFor)?,
            choose_for: form.duration(Label::ChooseFor)?,
        };
        decisions::ask(room, asked)
    });
    FormSpec { speech: true, ..form }.plan()
}

pub fn propose(scene: &RoomScene) -> Planned {
    let seen = scene.decision()?.decision.clone();
    scene.room.may(Act::Propose(&seen))?;
    let title = format!("Propose · {}", seen.question);
    let draft = Purpose::Propose(seen.seq);
    let fields = vec![Field::new(Label::Option, Kind::Text(limit::OPTION))];
    let form = FormSpec::writing(title, draft, fields, move |form, room| {
        decisions::propose(room, &seen, form.text(Label::Option))
    });
    FormSpec { speech: true, ..form }.plan()
}

pub fn cancel(scene: &RoomScene) -> Planned {
    let seen = scene.decision()?.decision.clone();
    scene.room.may(Act::CancelDecision(&seen))?;
    let title = format!("Cancel · {}", seen.question);
    let draft = Purpose::CancelDecision(seen.seq);
    let fields = vec![Field::new(Label::Reason, Kind::Line(limit::REASON))];
    FormSpec::writing(title, draft, fields, move |form, room| {
        decisions::cancel(room, &seen, form.text(Label::Reason))
    })
    .plan()
}
