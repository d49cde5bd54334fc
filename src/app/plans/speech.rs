//! Messages, and the speaking turn that some rooms ask for first.

use crate::{
    app::{
        field::{Field, Kind},
        form::FormSpec,
        plan::{Planned, Proposal, Scene},
        room_view::RoomView,
    },
    protocol::*,
    text::{self, Tone},
};

const STANCES: [Stance; 4] = [Stance::Agree, Stance::Disagree, Stance::Clarify, Stance::Extend];

pub fn say(_: &Scene) -> Planned {
    let stances = ["none"].into_iter().chain(STANCES.iter().map(Stance::as_str));
    let fields =
        vec![Field::new("Message", Kind::Text(limit::MESSAGE)), Field::one_of("Stance", stances)];
    let form = FormSpec::new("Say", "say", fields, |form, _| {
        let stance = form.picked("Stance").checked_sub(1).and_then(|at| STANCES.get(at)).cloned();
        Proposal::new("Post your message", Write::Discuss { body: form.text("Message"), stance })
            .plan()
    });
    FormSpec { speech: true, enter: "send", ..form }.plan()
}

pub fn toggle_turn(scene: &Scene) -> Planned {
    let turn = scene.room.turn.as_ref().ok_or("this room has no speaking turns")?;
    match release(scene.view).filter(|_| turn.own.is_some()) {
        Some(release) => Proposal::new("Give up the turn", release).plan(),
        None => request(scene).plan(),
    }
}

fn request(scene: &Scene) -> Proposal {
    let request_id =
        scene.view.turn_request.clone().unwrap_or_else(|| TurnRequestId::fresh(scene.now));
    Proposal::new(
        "Ask for the turn",
        Write::Turn { operation: TurnOperation::Request, request_id, epoch: None },
    )
}

/// The write that ends the reader's request or grant, under the id that the host knows it by,
/// or else under that of a request which has had no answer.
pub fn release(RoomView { room, turn_request, .. }: &RoomView) -> Option<Write> {
    let own = room.turn.as_ref()?.own.as_ref().map(|own| &own.request_id);
    let request_id = own.or(turn_request.as_ref())?.clone();
    let epoch = room.my_grant().map(|grant| grant.epoch.clone());
    Some(Write::Turn { operation: TurnOperation::Release, request_id, epoch })
}

/// What has to happen before the reader may speak, if anything.
pub fn before_speaking(scene: &Scene, fence: &Fence) -> Option<Planned> {
    let turn = scene.room.turn.as_ref()?;
    Some(match (&turn.own, turn.own_grant()) {
        (_, Some(_)) if fence.observation.is_some() => return None,
        (_, Some(_)) => {
            Err("the floor is yours, and the room is being read. Press enter again".to_owned())
        }
        (Some(own), None) => Err(format!(
            "not sent yet: you are {}. Press enter when the floor is yours",
            place(own)
        )),
        (None, _) => request(scene)
            .saying("This room has speaking turns, so a post needs the floor first.", Tone::Plain)
            .saying(
                "Your text stays here, and is posted only when you press enter again.",
                Tone::Muted,
            )
            .plan(),
    })
}

pub fn place(own: &OwnRequest) -> String {
    own.queue_position
        .map_or("in the queue".to_owned(), |place| format!("{} in the queue", text::ordinal(place)))
}
