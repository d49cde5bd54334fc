//! From a way out of a stall to the plan that starts it.

use std::rc::Rc;

use crate::{
    app::{
        commands::{CLOSE_ROOM, INVITE, SAY, SPEAKING_TURNS, programs, speech::TURN},
        desk,
        form::{Field, FormSpec, Kind, Label},
        intent::{Destination, Intent, Planned, propose},
        overlays::{Choice, Picker, Topic},
        panes::{actions, decisions},
        scene::{RoomScene, Scene},
    },
    layout::{geometry::PaneId, lines::muted, source::ItemKey},
    protocol::*,
    room::{
        Denied, Subject,
        stalls::{self, Cap, Fix, Way},
    },
    store::{Order, Purpose},
    text::{self, Line},
    writes::{
        self,
        unblocking::{self, Reassignment},
    },
};

/// A way out, with what it is a way out of.
#[derive(Clone)]
struct Offer {
    way: Way,
    subject: Subject,
    blocker: Option<ParticipantId>,
}

/// What can be done about the selected stall or agent.
pub fn of_selection(scene: Scene) -> Planned {
    let (room, offers) = offers(scene)?;
    scene.cx.may_write(Some(room))?;
    let why = offers.first().map_or("there is nothing to be done from here".to_owned(), |offer| {
        format!("the way out is not yours to take: {}", offer.way)
    });
    let mine = offers.into_iter().filter(|offer| offer.way.is_mine()).map(choice).collect();
    let picking = Picker::unless_only_one("Ways out", mine).ok_or(why)?;
    Ok(Intent::Go(Destination::RoomBeneath(room)).then(picking))
}

fn choice(offer: Offer) -> Choice {
    let label = text::sentence(&offer.way.deed).trim_end_matches('.').to_owned();
    Choice::new(label, Line::new(), Intent::plan(move |scene| start(scene, &offer)))
}

fn offers(scene: Scene) -> Result<(usize, Vec<Offer>), Denied> {
    let cx = scene.cx;
    let finding = || {
        let selected = scene.selected_in(PaneId::Stalls)?;
        let ItemKey::Finding(rule, subject, blocker) = selected else { return None };
        Some((cx.rooms.current?, blocker, Some((rule, subject))))
    };
    let agent = scene.overlays.page().and_then(|page| page.agent(cx));
    let selected = agent.map(|(room, id)| (room, Some(id), None)).or_else(finding);
    let why = "select a stall or an agent first";
    let (room, blocker, only) =
        selected.ok_or_else(|| cx.refusal(why, &super::SHOW, "lists the stalls"))?;
    let open = &cx.rooms[room];
    let groups = open.stalls.groups.iter().filter(|group| group.blocker == blocker);
    let findings = groups.flat_map(|group| &group.findings);
    let findings = findings
        .filter(|it| only.as_ref().is_none_or(|only| *only == (it.rule, it.subject.clone())));
    let mut ways: Vec<_> = findings
        .flat_map(|it| it.ways.iter().map(|way| (it.subject.clone(), way.clone())))
        .collect();
    if let (Some(id), None) = (&blocker, &only) {
        ways.extend(stalls::ways_with(&open.room, cx.clock.in_room(&open.room), id));
    }
    let mut offers = Vec::<Offer>::new();
    for (subject, way) in ways {
        if offers.iter().all(|offer| offer.way.deed != way.deed) {
            offers.push(Offer { way, subject, blocker: blocker.clone() });
        }
    }
    Ok((room, offers))
}

fn start(scene: Scene, Offer { way, subject, blocker }: &Offer) -> Planned {
    let here = scene.about(Some(subject.clone()))?;
    let room = here.room;
    let agent = || blocker.clone().ok_or("nobody is in the way");
    let command = match way.fix {
        Fix::Review => return Ok(desk::opening(subject.clone())),
        Fix::Say => match &way.message {
            Some(message) => return nudge(message, blocker.as_ref()),
            None => SAY,
        },
        Fix::RaiseCap => return propose(unblocking::raise_cap(room, Cap::on(blocker.as_ref()))),
        Fix::RestoreRole => {
            return propose(writes::room::set_role(room, agent()?, Role::Participant));
        }
        Fix::Restart => return programs::ordering(scene, here.open, agent()?, Order::Restart),
        Fix::Reseat => return propose(unblocking::reseat(room, agent()?)),
        Fix::Reassign => return reassign(&here, agent()?),
        Fix::TakeOver if here.action()?.recoverable => actions::TAKE_OVER,
        Fix::TakeOver => actions::OVERRIDE,
        Fix::Vote => decisions::CHOOSE,
        Fix::Claim => actions::CLAIM,
        Fix::Complete => actions::COMPLETE,
        Fix::Cancel => actions::CANCEL,
        Fix::Publish => actions::WRITE_ARTIFACT,
        Fix::GiveUpTurn => TURN,
        Fix::Invite => INVITE,
        Fix::StartAction => actions::START,
        Fix::Close => CLOSE_ROOM,
        Fix::SwitchTurns => SPEAKING_TURNS,
    };
    command.plan_on(scene, || Some(subject.clone()))
}

/// The user did not write these words, so they are asked before the words go.
fn nudge(message: &str, to: Option<&ParticipantId>) -> Planned {
    let fields = vec![Field::new(Label::Message, Kind::Text(limit::MESSAGE)).starting_as(message)];
    let draft = Purpose::Nudge(to.cloned());
    let to = to.cloned();
    let form = FormSpec::writing("Nudge", draft, fields, move |form, room| {
        writes::speech::nudge(room, to.as_ref(), form.text(Label::Message))
    });
    FormSpec { speech: true, ..form }.plan()
}

fn reassign(scene: &RoomScene, away: ParticipantId) -> Planned {
    let room = scene.room;
    let action = scene.action()?;
    let agents = room.agents(scene.now);
    let choice = |to: ParticipantId| {
        let doing = agents.iter().find(|agent| agent.member.id == to);
        let doing = doing.map(|agent| agent.doing.describe(scene.now)).unwrap_or_default();
        let name = room.people.called(&to);
        let guide = Rc::new(Reassignment::new(room, action, away.clone(), to));
        Choice::new(name, muted(doing), Topic::Guide(guide).opening())
    };
    let choices = Reassignment::heirs(room, action, &away)?.into_iter().map(choice).collect();
    Ok(Intent::open(Picker::new("Who gets the work?", choices)))
}
