//! The form for a ballot, in the shape that the room's mechanism takes.

use crate::{
    app::{
        field::{Field, Kind, Picking},
        form::{Form, FormSpec, Label},
        plan::{Planned, Scene, propose},
    },
    protocol::*,
    room::Act,
    text::{Line, Tone},
    writes::decisions::{self, Marked, Shape},
};

/// Characters of an option that its row shows.
const CAPTION: usize = 200;

pub fn accept(scene: &Scene) -> Planned {
    propose(decisions::accept(scene.room, &scene.decision()?.decision))
}

/// The start of an option, on one line.
fn opening(option: &str) -> String {
    let line = option.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let start: String = line.chars().take(CAPTION).collect();
    if start == option { start } else { format!("{start} …") }
}

pub fn choose(scene: &Scene) -> Planned {
    let seen = scene.decision()?.clone();
    let Decision { seq, question, options, action_completion, .. } = &seen.decision;
    if action_completion.is_some() {
        return accept(scene);
    }
    let (picking, how) = match decisions::shape(scene.room, &seen)? {
        Shape::One => (Some(Picking::One), "Choose one."),
        Shape::Several => {
            (Some(Picking::Several), "Mark every option that you accept, with space.")
        }
        Shape::Ranked => (Some(Picking::Ranked), "Rank options with space, the best first."),
        Shape::Scores => (None, "Score options from 0 to 5."),
        Shape::Credits => {
            (None, "Spend up to 9 whole credits. An option gets the square root of its share.")
        }
    };
    let numbered = options.iter().zip(1..).map(|(it, number)| format!("{number}. {}", opening(it)));
    let (mut fields, weighed): (_, Vec<_>) = match picking {
        Some(picking) => {
            let all_whole = options.iter().all(|option| opening(option) == *option);
            let rows = if all_whole { options.clone() } else { numbered.collect() };
            (vec![Field::new(Label::Choice, Kind::Pick(picking, rows))], Vec::new())
        }
        None => (Vec::new(), numbered.map(Label::Given).collect()),
    };
    fields.extend(weighed.iter().map(|it| Field::new(it.clone(), Kind::Line(8)).optional("0")));
    fields.push(Field::new(Label::Rationale, Kind::Line(limit::NOTE)).optional(""));
    let (title, draft) = (format!("Choose · {question}"), format!("choose/{seq}"));
    let form = FormSpec::writing(title, draft, fields, move |form, room| {
        decisions::choose(room, &seen, &marks(form, &weighed), form.optional(Label::Rationale))
    });
    FormSpec { intro: vec![Line::of(how, Tone::Muted)], ..form }.plan()
}

fn marks(form: &Form, weighed: &[Label]) -> Vec<Marked> {
    let picked = form.picks(Label::Choice).iter().map(|&option| Marked { option, weight: None });
    let weights = weighed.iter().enumerate().filter_map(|(option, label)| {
        Some(Marked { option, weight: Some(form.optional(label.clone())?) })
    });
    picked.chain(weights).collect()
}

pub fn abstain(scene: &Scene) -> Planned {
    let seen = scene.decision()?.decision.clone();
    scene.room.may(Act::Abstain(&seen))?;
    let (title, draft) = (format!("Abstain · {}", seen.question), format!("abstain/{}", seen.seq));
    let fields = vec![Field::new(Label::Reason, Kind::Line(limit::REASON))];
    FormSpec::writing(title, draft, fields, move |form, room| {
        decisions::abstain(room, &seen, form.text(Label::Reason))
    })
    .plan()
}
