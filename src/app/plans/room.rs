//! The forms for the room itself: creating it, its members, its settings, and closing it.

use crate::{
    app::{
        App,
        field::{Field, Kind},
        form::{Form, FormSpec, Label},
        overlays::{Choice, Picker},
        plan::{Planned, Scene, locally, propose},
    },
    protocol::*,
    room::{
        Act, Denied, RoomName, require,
        settings::{SETTINGS, Setting, Takes},
    },
    team::{LOCAL_HOST, NewRoom},
    text::{self, Line, Tone},
    writes::room,
};

const ROLES: [Role; 2] = [Role::Participant, Role::Observer];
const NAMES_HINT: &str = "names, with commas between";

pub fn create(app: &App) -> Planned {
    app.write_block(None).map_or(Ok(()), Err)?;
    let host =
        app.view().map_or(LOCAL_HOST.to_owned(), |view| view.room.address.origin.to_string());
    let fields = vec![
        Field::new(Label::Name, Kind::Line(limit::NAME)).hinting("what you will call the room"),
        Field::new(Label::About, Kind::Line(limit::NOTE)).hinting("what the room is for"),
        Field::new(Label::Agents, Kind::Line(limit::NOTE)).optional(NAMES_HINT),
        Field::new(Label::MyName, Kind::Line(limit::NAME)).starting_as(app.my_name.as_str()),
        Field::new(Label::Host, Kind::Line(2048)).starting_as(host),
        Field::one_of(Label::Turns, ["off", "on"]),
    ];
    FormSpec::new("Create a room", "create-room", fields, |form, app| {
        let name: RoomName = form.text(Label::Name).parse()?;
        let mut saved = app.rooms.iter().filter(|view| !view.forgotten).map(|view| &view.seat);
        require(!saved.any(|it| it.goes_by(&name)), format!("you have a room called {name}"))?;
        let origin = Origin::parse(form.text(Label::Host).trim());
        propose(room::create(NewRoom {
            hands_off: false,
            origin: origin.map_err(|bad| bad.as_typed().to_string())?,
            name,
            about: form.text(Label::About),
            creator: form.text(Label::MyName).parse()?,
            agents: names_in(form, Label::Agents)?,
            turns: form.picked(Label::Turns) == 1,
        }))
    })
    .plan()
}

pub fn invite(scene: &Scene) -> Planned {
    scene.room.may(Act::Invite)?;
    let fields = vec![
        Field::new(Label::Name, Kind::Line(limit::NOTE)).hinting(NAMES_HINT),
        Field::one_of(Label::Role, ROLES.iter().map(Role::as_str)),
    ];
    FormSpec::writing("Invite", "invite", fields, |form, room| {
        room::invite(room, names_in(form, Label::Name)?, form.one_of(Label::Role, &ROLES))
    })
    .plan()
}

fn names_in(form: &Form, label: Label) -> Result<Vec<DisplayName>, Denied> {
    let text = form.text(label);
    let names = text.split(',').filter(|name| !name.trim().is_empty());
    Ok(names.map(str::parse).collect::<Result<_, String>>()?)
}

/// Anyone may see them. Choosing one changes it.
pub fn settings(app: &App) -> Planned {
    let room = app.scene()?.room;
    require(room.config.is_some(), "the room's settings have not been read")?;
    let choice = |setting: &'static Setting| {
        let shown = Line::of(setting.show(&room.setting(setting.key), room), Tone::Strong);
        let act = move |app: &mut App| _ = app.carry_out(change_setting(app, setting));
        Choice {
            name: setting.key.to_owned(),
            unavailable: change_setting(app, setting).err().map(|denied| denied.why),
            ..Choice::new(title(setting), shown, act)
        }
    };
    let choices = SETTINGS.iter().map(choice).collect();
    locally(|app| app.open(Picker::new("Room settings", choices)))
}

fn title(setting: &Setting) -> String {
    text::sentence(setting.meaning).trim_end_matches('.').to_owned()
}

fn change_setting(app: &App, setting: &'static Setting) -> Planned {
    let room = app.scene()?.room;
    app.write_block(app.current).map_or(Ok(()), Err)?;
    require(!matches!(setting.takes, Takes::Nothing), "this was fixed when the room was made")?;
    if matches!(setting.takes, Takes::Turns) {
        return propose(room::switch_turns(room));
    }
    require(room.should_offer(Act::ChangeSettings), "only the room's operator can change this")?;
    let (choices, now) = (setting.choices(), setting.show(&room.setting(setting.key), room));
    let field = match choices.is_empty() {
        true => Field::new(Label::Value, Kind::Line(limit::NAME)),
        false => Field::one_of(Label::Value, choices.iter().map(|it| setting.show(it, room))),
    };
    let bounds =
        if choices.is_empty() { format!(" It takes {}.", setting.bounds()) } else { String::new() };
    let intro = format!("It is {now} now.{bounds}");
    let draft = format!("setting/{}", setting.key);
    let form = FormSpec::writing(title(setting), draft, vec![field], move |form, room| {
        let picked = choices.get(form.picked(Label::Value)).cloned();
        let value = picked.map_or_else(|| setting.parse(&form.text(Label::Value)), Ok)?;
        room::change_setting(room, setting, value)
    });
    FormSpec { intro: vec![Line::of(intro, Tone::Muted)], ..form }.plan()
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
