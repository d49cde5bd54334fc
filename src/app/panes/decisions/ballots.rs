//! The form for a ballot, in the shape that the room's mechanism takes.

use crate::{
    app::{
        form::{Field, Form, FormSpec, Kind, Label, Picking},
        intent::{Planned, propose},
        overlays::options::OptionReader,
        scene::RoomScene,
    },
    protocol::*,
    room::{Act, KnownDecision, Room, require},
    store::{OptionNumber, Purpose},
    text::{Line, Tone, opening},
    writes::decisions::{self, Marked, Shape},
};

pub fn accept(scene: &RoomScene) -> Planned {
    propose(decisions::accept(scene.room, &scene.decision()?.decision))
}

pub fn choose(scene: &RoomScene) -> Planned {
    let seen = scene.decision()?.clone();
    let Decision { seq, question, options, action_completion, .. } = &seen.decision;
    if action_completion.is_some() {
        return accept(scene);
    }
    let open = scene.overlays.options().filter(|open| open.decision == *seq);
    let is_as_read =
        |open: &OptionReader| options.get(open.shown).is_some_and(|it| it == open.text());
    require(open.is_none_or(is_as_read), "this option has changed since you opened it")?;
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
            let rows: Vec<_> = if all_whole { options.clone() } else { numbered.collect() };
            let start = open
                .map(|open| open.shown)
                .or(own_choice(scene.room, &seen))
                .and_then(|at| rows.get(at))
                .cloned()
                .unwrap_or_default();
            (
                vec![Field::new(Label::Choice, Kind::Pick(picking, rows)).starting_as(start)],
                Vec::new(),
            )
        }
        None => (
            Vec::new(),
            numbered
                .zip(1..)
                .map(|(words, number)| Label::Weight(OptionNumber(number), words))
                .collect(),
        ),
    };
    fields.extend(weighed.iter().map(|it| Field::new(it.clone(), Kind::Line(8)).optional("0")));
    fields.push(Field::new(Label::Rationale, Kind::Line(limit::NOTE)).optional(""));
    // A ballot begun earlier must not override the option that is being read.
    let begun_at = open.map(|open| open.shown + 1);
    let title = format!("Vote · {question}");
    let draft = Purpose::Ballot { decision: *seq, begun_at };
    let form = FormSpec::new(title, draft, fields, move |form, scene| {
        let reminder = |hash: &Sha256| {
            Some(
                scene
                    .overlays
                    .options_read
                    .get(hash)
                    .cloned()
                    .unwrap_or_else(|| Line::of("▲ You have not opened it.", Tone::Warn)),
            )
        };
        let marks = marks(form, &weighed);
        let rationale = form.optional(Label::Rationale);
        propose(decisions::choose_as_read(
            scene.in_room()?.room,
            &seen,
            &marks,
            rationale,
            &reminder,
        ))
    });
    FormSpec { intro: vec![Line::of(how, Tone::Muted)], ..form }.plan()
}

/// The place of the option that the reader has voted for, where the host shows that.
fn own_choice(room: &Room, known: &KnownDecision) -> Option<usize> {
    let is_mine = |who: &str| room.people.id_of(who).is_some_and(|id| room.people.is_me(id));
    known.choices.iter().find(|choice| is_mine(&choice.who))?.option?.checked_sub(1)
}

fn marks(form: &Form, weighed: &[Label]) -> Vec<Marked> {
    let picked = form.picks(Label::Choice).iter().map(|&option| Marked { option, weight: None });
    let weights = weighed.iter().enumerate().filter_map(|(option, label)| {
        Some(Marked { option, weight: Some(form.optional(label.clone())?) })
    });
    picked.chain(weights).collect()
}

pub fn abstain(scene: &RoomScene) -> Planned {
    let seen = scene.decision()?.decision.clone();
    scene.room.may(Act::Abstain(&seen))?;
    let title = format!("Abstain · {}", seen.question);
    let draft = Purpose::Abstain(seen.seq);
    let fields = vec![Field::new(Label::Reason, Kind::Line(limit::REASON))];
    FormSpec::writing(title, draft, fields, move |form, room| {
        decisions::abstain(room, &seen, form.text(Label::Reason))
    })
    .plan()
}
