//! The forms for the room itself: creating it, its members, and closing it.

use crate::{
    app::{
        App,
        commands::{Keymap, Name},
        field::{Field, Kind},
        form::{FormSpec, Label},
        plan::{Planned, Scene, propose},
    },
    layout::panes::fact,
    protocol::*,
    room::{Act, require},
    text::{Line, Tone},
    writes::room::{self, NewRoom},
};

const LOCAL_HOST: &str = "http://127.0.0.1:3001";
const ROLES: [Role; 2] = [Role::Observer, Role::Participant];

pub fn create(app: &App) -> Planned {
    const VISIBILITIES: [&str; 3] = ["private", "unlisted", "public"];
    app.write_block(None).map_or(Ok(()), Err)?;
    let host =
        app.view().map_or(LOCAL_HOST.to_owned(), |view| view.room.address.origin.to_string());
    let fields = vec![
        Field::new(Label::About, Kind::Line(limit::NOTE)).hinting("what the room is for"),
        Field::new(Label::Host, Kind::Line(2048)).starting_as(host),
        Field::new(Label::MyName, Kind::Line(limit::NAME)).starting_as("supervisor"),
        Field::one_of(Label::MyPart, ["only host it", "take part"]),
        Field::one_of(Label::Visibility, VISIBILITIES),
        Field::one_of(Label::Turns, ["off", "on"]),
    ];
    FormSpec::new("Create a room", "create-room", fields, |form, _| {
        propose(room::create(NewRoom {
            host: Origin::parse(form.text(Label::Host).trim()).map_err(|bad| bad.to_string())?,
            about: form.text(Label::About),
            my_name: form.text(Label::MyName),
            takes_part: form.picked(Label::MyPart) == 1,
            visibility: form.one_of(Label::Visibility, &VISIBILITIES),
            turns: form.picked(Label::Turns) == 1,
        }))
    })
    .plan()
}

pub fn invite(scene: &Scene) -> Planned {
    scene.room.may(Act::Invite)?;
    let fields = vec![
        Field::new(Label::Name, Kind::Line(limit::NAME)),
        Field::one_of(Label::Role, ROLES.iter().map(Role::as_str)),
    ];
    FormSpec::writing("Invite", "invite", fields, |form, room| {
        room::invite(room, form.text(Label::Name), form.one_of(Label::Role, &ROLES))
    })
    .plan()
}

pub fn invite_page(keymap: &Keymap, address: &Address, label: &str, token: &Secret) -> Vec<Line> {
    let address = address.to_string();
    vec![
        Line::of(format!("The invite for {label}"), Tone::Heading),
        Line::new(),
        fact("Room", Line::of(&address, Tone::Plain)),
        fact("Invite", Line::of(token.expose(), Tone::Strong)),
        Line::new(),
        fact(
            "A person",
            Line::of(format!("roomwatch join {address}"), Tone::Code)
                .with(", which asks for it", Tone::Muted),
        ),
        fact("An agent", Line::of(format!("grp join {address} --invite INVITE"), Tone::Code)),
        Line::new(),
        Line::of(
            "It is shown only now. Using it again later evicts whoever holds the seat.",
            Tone::Warn,
        ),
        Line::of(format!("{} copies it.", keymap.key_of(Name::Copy)), Tone::Muted),
    ]
}

pub fn set_role(scene: &Scene) -> Planned {
    let (people, members) = (&scene.room.people, scene.room.people.members.clone());
    require(!members.is_empty(), "the roster has not been read")?;
    let rows = members.iter().map(|it| format!("{} ({})", people.name(&it.id), it.role));
    let fields = vec![Field::one_of(Label::Member, rows)];
    FormSpec::writing("Change a role", "role", fields, move |form, room| {
        let member = members.get(form.picked(Label::Member)).ok_or("pick a member")?;
        let role = if member.role == Role::Observer { Role::Participant } else { Role::Observer };
        room::set_role(room, member.id.clone(), role)
    })
    .plan()
}

pub fn close(scene: &Scene) -> Planned {
    scene.room.may(Act::Close)?;
    let statement = Field::new(Label::Statement, Kind::Text(limit::DESCRIPTION));
    let fields = vec![statement.optional("a closing statement, for the receipt")];
    FormSpec::writing("Close the room", "close", fields, |form, room| {
        room::close(room, form.optional(Label::Statement))
    })
    .plan()
}
