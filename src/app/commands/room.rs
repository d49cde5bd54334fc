//! The commands for the room itself: creating it, its members, its settings, and closing it.

use super::Command;
use crate::{
    app::{
        form::{Field, Form, FormSpec, Kind, Label},
        intent::{Intent, Planned, propose},
        overlays::{Choice, Picker, invitations},
        scene::{RoomScene, Scene},
    },
    protocol::*,
    room::{
        Act, Denied, RoomName, require,
        settings::{SETTINGS, Setting, Takes},
    },
    store::Purpose,
    team::{LOCAL_HOST, NewRoom},
    text::{self, Line, Tone},
    writes::room,
};

const ROLES: [Role; 2] = [Role::Participant, Role::Observer];
const NAMES_HINT: &str = "names, with commas between";

pub const CREATE_ROOM: Command = Command::new("create-room", "Create a room", create)
    .keys("s")
    .hint("create a room")
    .also("new");

pub const INVITE: Command =
    Command::writing("invite", "Invite agents or people to the room", invite)
        .keys("I")
        .also("add new member");

pub const INVITATIONS: Command =
    Command::new("invitations", "Show again the invites made in this window", invitations::opening);

pub const SHOW_SETTINGS: Command =
    Command::new("settings", "See and change the room's settings", settings)
        .keys("P")
        .also("configure preferences limits");

pub const SET_ROLE: Command = Command::writing("set-role", "Change a member's role", set_role)
    .also("mute observer participant");

pub const SPEAKING_TURNS: Command =
    Command::writing("speaking-turns", "Turn speaking turns on or off", |scene| {
        propose(room::switch_turns(scene.room))
    });

pub const CLOSE_ROOM: Command =
    Command::writing("close-room", "Close the room", close).also("end finish conclude");

fn create(scene: Scene) -> Planned {
    let cx = scene.cx;
    cx.may_write(None)?;
    let host = cx.room().map(|room| &room.address.origin).or(cx.settings.local_host.as_ref());
    let host = host.map_or(LOCAL_HOST.to_owned(), Origin::to_string);
    let fields = vec![
        Field::new(Label::Name, Kind::Line(limit::NAME)).hinting("what you will call the room"),
        Field::new(Label::About, Kind::Line(limit::NOTE)).hinting("what the room is for"),
        Field::new(Label::Agents, Kind::Line(limit::NOTE)).optional(NAMES_HINT),
        Field::new(Label::MyName, Kind::Line(limit::NAME)).starting_as(cx.rooms.my_name.as_str()),
        Field::new(Label::Host, Kind::Line(2048)).starting_as(host),
        Field::one_of(Label::Turns, ["off", "on"]).stored_as(0, ["off", "on"]),
    ];
    FormSpec::new("Create a room", Purpose::CreateRoom, fields, |form, scene| {
        let name: RoomName = form.text(Label::Name).parse()?;
        let mut saved = scene.cx.rooms.saved().map(|open| &open.seat);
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

fn invite(scene: &RoomScene) -> Planned {
    scene.room.may(Act::Invite)?;
    let fields = vec![
        Field::new(Label::Name, Kind::Line(limit::NOTE)).hinting(NAMES_HINT),
        Field::one_of(Label::Role, ROLES.iter().map(Role::as_str))
            .stored_as(0, ROLES.iter().map(Role::as_str)),
    ];
    FormSpec::writing("Invite", Purpose::Invite, fields, |form, room| {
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
fn settings(scene: Scene) -> Planned {
    let room = scene.in_room()?.room;
    require(room.config.is_some(), "the room's settings have not been read")?;
    let choice = |setting: &'static Setting| {
        let shown = Line::of(setting.show(&room.setting(setting.key), room), Tone::Strong);
        let changing = Intent::plan(move |scene| change_setting(scene, setting));
        Choice {
            name: setting.key.to_owned(),
            unavailable: change_setting(scene, setting).err().map(|denied| denied.why),
            ..Choice::new(title(setting), shown, changing)
        }
    };
    let choices = SETTINGS.iter().map(choice).collect();
    Ok(Intent::open(Picker::new(format!("Settings of {}", room.name()), choices)))
}

fn title(setting: &Setting) -> String {
    text::sentence(setting.meaning).trim_end_matches('.').to_owned()
}

fn change_setting(scene: Scene, setting: &'static Setting) -> Planned {
    let room = scene.in_room()?.room;
    scene.cx.may_write(scene.cx.rooms.current)?;
    require(!matches!(setting.takes, Takes::Nothing), "this was fixed when the room was made")?;
    if matches!(setting.takes, Takes::Turns) {
        return propose(room::switch_turns(room));
    }
    require(room.should_offer(Act::ChangeSettings), "only the room's operator can change this")?;
    let choices = setting.choices();
    let now = setting.show(&room.setting(setting.key), room);
    let field = match choices.is_empty() {
        true => Field::new(Label::Value, Kind::Line(limit::NAME)),
        false => Field::one_of(Label::Value, choices.iter().map(|it| setting.show(it, room))),
    };
    let bounds =
        if choices.is_empty() { format!(" It takes {}.", setting.bounds()) } else { String::new() };
    let intro = format!("It is {now} now.{bounds}");
    let draft = Purpose::Setting(setting.key.to_owned());
    let form = FormSpec::writing(title(setting), draft, vec![field], move |form, room| {
        let picked = choices.get(form.picked(Label::Value)).cloned();
        let value = picked.map_or_else(|| setting.parse(&form.text(Label::Value)), Ok)?;
        room::change_setting(room, setting, value)
    });
    FormSpec { intro: vec![Line::of(intro, Tone::Muted)], ..form }.plan()
}

fn set_role(scene: &RoomScene) -> Planned {
    let people = &scene.room.people;
    let members = people.members.clone();
    require(!members.is_empty(), "the roster has not been read")?;
    let rows = members.iter().map(|it| format!("{} ({})", people.name(&it.id), it.role));
    let fields = vec![Field::one_of(Label::Member, rows)];
    FormSpec::writing("Change a role", Purpose::Role, fields, move |form, room| {
        let member = members.get(form.picked(Label::Member)).ok_or("pick a member")?;
        let role = if member.role == Role::Observer { Role::Participant } else { Role::Observer };
        room::set_role(room, member.id.clone(), role)
    })
    .plan()
}

fn close(scene: &RoomScene) -> Planned {
    scene.room.may(Act::Close)?;
    let statement = Field::new(Label::Statement, Kind::Text(limit::DESCRIPTION));
    let fields = vec![statement.optional("a closing statement, for the receipt")];
    FormSpec::writing("Close the room", Purpose::CloseRoom, fields, |form, room| {
        room::close(room, form.optional(Label::Statement))
    })
    .plan()
}
