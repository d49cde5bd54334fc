//! The room itself: creating it, its members and settings, and closing it.

use serde_json::json;

use crate::{
    app::{
        App, Target,
        field::{Field, Kind},
        form::FormSpec,
        plan::{Planned, Proposal, Scene, require},
    },
    layout::panes::fact,
    protocol::*,
    room::Room,
    text::{self, Line, Tone},
};

const LOCAL_HOST: &str = "http://127.0.0.1:3001";
const ROLES: [Role; 2] = [Role::Observer, Role::Participant];

fn meaning(role: &Role) -> &'static str {
    match role {
        Role::Participant => {
            "A participant becomes a required reviewer, can hold the others up, and cannot leave."
        }
        _ => "An observer reads everything, blocks nothing, and can do nothing.",
    }
}

pub fn create(app: &App) -> Planned {
    const VISIBILITIES: [&str; 3] = ["private", "unlisted", "public"];
    let local = Origin::parse(LOCAL_HOST).map_err(|bad| bad.to_string())?;
    let origin = app.view().map_or(local, |view| view.room.address.origin.clone());
    app.write_block(&Target::Host(origin.clone())).map_or(Ok(()), Err)?;
    let fields = vec![
        Field::new("About", Kind::Line(limit::NOTE)).hinting("what the room is for"),
        Field::new("Host", Kind::Line(2048)).starting_as(origin.to_string()),
        Field::new("Your name", Kind::Line(limit::NAME)).starting_as("supervisor"),
        Field::one_of("You", ["only host it", "take part"]),
        Field::one_of("Visibility", VISIBILITIES),
        Field::one_of("Speaking turns", ["off", "on"]),
    ];
    FormSpec::new("Create a room", "create-room", fields, |form, _| {
        let origin = Origin::parse(form.text("Host").trim()).map_err(|bad| bad.to_string())?;
        let (takes_part, visibility) =
            (form.picked("You") == 1, VISIBILITIES[form.picked("Visibility") % VISIBILITIES.len()]);
        let mut config = json!({ "visibility": visibility, "creator_votes": takes_part });
        if form.picked("Speaking turns") == 1 {
            config["conversation_policy"] = json!("speaking_turns");
        }
        let write = Write::CreateRoom {
            about: form.text("About"),
            display_name: form.text("Your name"),
            password: None,
            config,
        };
        let says = match takes_part {
            true => meaning(&Role::Participant),
            false => {
                "You will not vote. Whether a host excuses you from reviews too is up to the host."
            }
        };
        Proposal::new(format!("Create a {visibility} room on {origin}"), write)
            .saying(says, Tone::Plain)
            .saying("The creator's role cannot be changed later.", Tone::Muted)
            .to(Target::Host(origin))
            .plan()
    })
    .plan()
}

pub fn invite(scene: &Scene) -> Planned {
    scene.authorised("invite anyone", |config| &config.invite_authority)?;
    let fields = vec![
        Field::new("Name", Kind::Line(limit::NAME)),
        Field::one_of("Role", ROLES.iter().map(Role::as_str)),
    ];
    FormSpec::new("Invite", "invite", fields, |form, _| {
        let (label, role) = (form.text("Name"), ROLES[form.picked("Role") % ROLES.len()].clone());
        Proposal::new(
            format!("Invite {label} as {role}"),
            Write::Invite { label, role: role.clone() },
        )
        .saying(meaning(&role), Tone::Plain)
        .saying("The invite is a secret, and will be shown once.", Tone::Muted)
        .plan()
    })
    .plan()
}

pub fn invite_page(app: &App, address: &Address, label: &str, token: &Secret) -> Vec<Line> {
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
        Line::of(format!("{} copies it.", app.keymap.key_of("copy")), Tone::Muted),
    ]
}

pub fn set_role(scene: &Scene) -> Planned {
    let people = &scene.room.people;
    let members: Vec<_> =
        people.members.iter().map(|member| (member.clone(), people.name(&member.id))).collect();
    require(!members.is_empty(), "the roster has not been read")?;
    let fields = vec![Field::one_of(
        "Member",
        members.iter().map(|(member, name)| format!("{name} ({})", member.role)),
    )];
    FormSpec::new("Change a role", "role", fields, move |form, _| {
        let (member, name) = members.get(form.picked("Member")).ok_or("pick a member")?;
        let role = if member.role == Role::Observer { Role::Participant } else { Role::Observer };
        Proposal::new(
            format!("Change the role of {name} to {role}"),
            Write::SetRole { participant: member.id.clone(), role: role.clone() },
        )
        .saying(meaning(&role), Tone::Plain)
        .saying("A review round that is already open may go on waiting for them.", Tone::Muted)
        .plan()
    })
    .plan()
}

pub fn toggle_turns(scene: &Scene) -> Planned {
    scene.needs_work()?;
    let (word, policy, says) = match scene.room.turn {
        Some(_) => ("off", "open", "Anyone may then speak at any time, and the queue is dropped."),
        None => (
            "on",
            "speaking_turns",
            "Messages, questions and options then need the floor. Votes and reviews never do.",
        ),
    };
    let write = Write::Settings { settings: json!({ "conversation_policy": policy }) };
    Proposal::new(format!("Turn speaking turns {word}"), write).saying(says, Tone::Plain).plan()
}

pub fn close(scene: &Scene) -> Planned {
    let room = scene.room;
    scene.authorised("close it", |config| &config.conclusion_authority)?;
    let decisions = room
        .open_decisions()
        .map(|known| format!("decision #{} \"{}\"", known.decision.seq, known.decision.question));
    let amendments = room.results.iter().flat_map(|result| &result.open_successor_action_id);
    let blockers: Vec<_> = decisions
        .chain(amendments.map(|id| format!("the amendment \"{}\"", room.action_title(id))))
        .collect();
    require(
        blockers.is_empty(),
        &format!("the room cannot close over what is still open: {}", text::list(&blockers)),
    )?;
    let slug = room.address.slug.clone();
    let fields = vec![
        Field::new("Statement", Kind::Text(limit::DESCRIPTION))
            .optional("a closing statement, for the receipt"),
    ];
    FormSpec::new("Close the room", "close", fields, move |form, _| {
        let statement = form.optional("Statement");
        let left = |room: &Room| {
            let unfinished = text::count(room.open_actions().count(), "action");
            Some(format!("It leaves {unfinished} unfinished."))
        };
        Proposal::new(
            format!("Close the room {slug}"),
            Write::Close { statement: statement.clone() },
        )
        .saying("▲ It becomes read-only for ever.", Tone::Warn)
        .foretelling(left)
        .quoting(statement.as_deref())
        .plan()
    })
    .plan()
}
