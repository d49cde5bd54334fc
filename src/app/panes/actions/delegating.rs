//! The short form for giving someone work: what, to whom, and when it is done.

use crate::{
    app::{
        form::{Field, FormSpec, Kind, Label},
        intent::Planned,
        scene::RoomScene,
    },
    protocol::*,
    room::{Act, require},
    store::Purpose,
    writes::actions,
};

pub fn to(scene: &RoomScene, chosen: Option<&ParticipantId>) -> Planned {
    let room = scene.room;
    room.may(Act::StartAction)?;
    let (ids, names) = scene.participants(false);
    require(!ids.is_empty(), "nobody else has joined this room yet")?;
    let first = chosen.map(|id| room.people.called(id)).unwrap_or_default();
    let reviewed = match room.is_hands_off() {
        true => "the others have reviewed it",
        false => "I and the others have reviewed it",
    };
    let fields = vec![
        Field::new(Label::What, Kind::Text(limit::DESCRIPTION)),
        Field::one_of(Label::To, names).starting_as(first),
        Field::one_of(Label::DoneWhen, [reviewed, "they say so"]).stored_as(0, ["group", "holder"]),
    ];
    FormSpec::writing("Delegate", Purpose::Delegate, fields, move |form, room| {
        let to = ids.get(form.picked(Label::To)).ok_or("choose whom it is for")?;
        let completion = match form.picked(Label::DoneWhen) {
            0 => Completion::Group,
            _ => Completion::Holder,
        };
        actions::delegate(room, &form.text(Label::What), to.clone(), completion)
    })
    .plan()
}
