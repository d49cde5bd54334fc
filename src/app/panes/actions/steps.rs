//! The forms that move an action on. Each holds the action as it was on screen.

use crate::{
    app::{
        form::{Field, Form, FormSpec, Kind, Label},
        intent::Planned,
        scene::RoomScene,
    },
    protocol::*,
    room::{Act, Room},
    store::Purpose,
    writes::{Built, actions},
};

fn form<'a>(
    scene: &RoomScene<'a>,
    act: fn(&'a Action) -> Act<'a>,
    purpose: fn(ActionId) -> Purpose,
    verb: &str,
    fields: Vec<Field>,
    build: impl Fn(&Form, &Room, &Action) -> Built + 'static,
) -> Planned {
    let action = scene.action()?;
    scene.room.may(act(action))?;
    let title = format!("{verb} · {}", action.title);
    let draft = purpose(action.id.clone());
    let seen = action.clone();
    FormSpec::writing(title, draft, fields, move |form, room| build(form, room, &seen)).plan()
}

fn result() -> Field {
    Field::new(Label::Result, Kind::Text(limit::RESULT))
}

fn reason(limit: usize) -> Vec<Field> {
    vec![Field::new(Label::Reason, Kind::Line(limit))]
}

pub fn hand_off(scene: &RoomScene) -> Planned {
    let (ids, names) = scene.participants(false);
    let fields = vec![
        Field::one_of(Label::To, names.into_iter().chain(["the group".to_owned()]))
            .stored_as(ids.len(), ["(group)"]),
        Field::new(Label::Note, Kind::Line(limit::NOTE)).optional(""),
    ];
    form(scene, Act::HandOff, Purpose::HandOff, "Hand off", fields, move |form, room, seen| {
        let to = ids.get(form.picked(Label::To)).cloned();
        actions::hand_off(room, seen, to, form.optional(Label::Note))
    })
}

pub fn take_over(scene: &RoomScene) -> Planned {
    form(
        scene,
        Act::TakeOver,
        Purpose::TakeOver,
        "Take over",
        reason(limit::NOTE),
        |form, room, seen| actions::take_over(room, seen, form.text(Label::Reason)),
    )
}

pub fn override_lease(scene: &RoomScene) -> Planned {
    form(
        scene,
        Act::Override,
        Purpose::OverrideLease,
        "Override the lease on",
        reason(limit::NOTE),
        |form, room, seen| actions::override_lease(room, seen, form.text(Label::Reason)),
    )
}

pub fn complete(scene: &RoomScene) -> Planned {
    let action = scene.action()?;
    let for_the_group = action.completion == Completion::Group;
    let field = if for_the_group { result() } else { result().optional("what came of it") };
    form(
        scene,
        Act::Complete,
        Purpose::Complete,
        actions::completing(action),
        vec![field],
        |form, room, seen| actions::complete(room, seen, form.optional(Label::Result)),
    )
}

pub fn fail(scene: &RoomScene) -> Planned {
    form(
        scene,
        Act::Fail,
        Purpose::Fail,
        "Fail",
        vec![result().optional("what went wrong")],
        |form, room, seen| actions::fail(room, seen, form.optional(Label::Result)),
    )
}

pub fn resume(scene: &RoomScene) -> Planned {
    form(
        scene,
        Act::Resume,
        Purpose::Resume,
        "Resume",
        reason(limit::REASON),
        |form, room, seen| actions::resume(room, seen, form.text(Label::Reason)),
    )
}
