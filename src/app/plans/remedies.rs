//! From a way out of a stall to the plan that starts it.

use std::rc::Rc;

use crate::{
    app::{
        App,
        commands::Name,
        field::{Field, Kind},
        form::{FormSpec, Label},
        overlays::{Choice, Picker, Topic},
        plan::{Planned, Scene, locally, propose},
    },
    layout::{geometry::Pane, panes::muted, source::ItemKey},
    protocol::*,
    room::{
        Denied, Subject,
        stalls::{self, Cap, Fix, Way},
    },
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
pub fn of_selection(app: &App) -> Planned {
    let (room, offers) = offers(app)?;
    app.write_block(Some(room)).map_or(Ok(()), Err)?;
    let why = offers.first().map_or("there is nothing to be done from here".to_owned(), |offer| {
        format!("the way out is not yours to take: {}", offer.way)
    });
    let mine: Vec<_> = offers.into_iter().filter(|offer| offer.way.is_mine()).collect();
    if mine.is_empty() {
        return Err(why.into());
    }
    locally(move |app| {
        app.look_into(room);
        match &mine[..] {
            [only] => _ = app.carry_out(start(app, only)),
            _ => app.open(Picker::new("Ways out", mine.into_iter().map(choice).collect())),
        }
    })
}

fn choice(offer: Offer) -> Choice {
    let label = text::sentence(&offer.way.deed);
    let label = label.trim_end_matches('.').to_owned();
    Choice::new(label, Line::new(), move |app| _ = app.carry_out(start(app, &offer)))
}

fn offers(app: &App) -> Result<(usize, Vec<Offer>), Denied> {
    let finding = || {
        let selected = app
            .selection(Pane::Stalls)
            .filter(|_| app.pane == Pane::Stalls && app.body().is_none())?;
        let ItemKey::Finding(rule, subject, blocker) = selected else { return None };
        Some((app.current?, blocker, Some((rule, subject))))
    };
    let agent = app.selected_agent().map(|(room, id)| (room, Some(id), None));
    let (room, blocker, only) = agent.or_else(finding).ok_or("select a stall or an agent first")?;
    let view = app.rooms.get(room).ok_or("no room is open")?;
    let groups = view.stalls.groups.iter().filter(|group| group.blocker == blocker);
    let findings = groups.flat_map(|group| &group.findings);
    let findings = findings
        .filter(|it| only.as_ref().is_none_or(|only| *only == (it.rule, it.subject.clone())));
    let mut ways: Vec<_> = findings
        .flat_map(|it| it.ways.iter().map(|way| (it.subject.clone(), way.clone())))
        .collect();
    if let (Some(id), None) = (&blocker, &only) {
        ways.extend(stalls::ways_with(&view.room, app.now_in(&view.room), id));
    }
    let mut offers = Vec::<Offer>::new();
    for (subject, way) in ways {
        if offers.iter().all(|offer| offer.way.deed != way.deed) {
            offers.push(Offer { way, subject, blocker: blocker.clone() });
        }
    }
    Ok((room, offers))
}

fn start(app: &App, Offer { way, subject, blocker }: &Offer) -> Planned {
    let scene = app.scene_on(Some(subject.clone()))?;
    let (room, agent) = (scene.room, || blocker.clone().ok_or("nobody is in the way"));
    let name = match way.fix {
        Fix::Review => {
            let subject = subject.clone();
            return locally(move |app| app.open_desk(&subject));
        }
        Fix::Say => match &way.message {
            Some(message) => return nudge(message, blocker.as_ref()),
            None => Name::Say,
        },
        Fix::RaiseCap => return propose(unblocking::raise_cap(room, Cap::on(blocker.as_ref()))),
        Fix::RestoreRole => {
            return propose(writes::room::set_role(room, agent()?, Role::Participant));
        }
        Fix::Reseat => return propose(unblocking::reseat(room, agent()?)),
        Fix::Reassign => return reassign(&scene, agent()?),
        Fix::TakeOver if scene.action()?.recoverable => Name::TakeOver,
        Fix::TakeOver => Name::Override,
        Fix::Vote => Name::Choose,
        Fix::Claim => Name::Claim,
        Fix::Complete => Name::Complete,
        Fix::Cancel => Name::CancelAction,
        Fix::Publish => Name::WriteArtifact,
        Fix::GiveUpTurn => Name::Turn,
        Fix::Invite => Name::Invite,
        Fix::StartAction => Name::StartAction,
        Fix::Close => Name::CloseRoom,
        Fix::SwitchTurns => Name::SpeakingTurns,
    };
    app.plan_on(name.command(), || Some(subject.clone()))
}

/// The user did not write these words, so they are asked before the words go.
fn nudge(message: &str, to: Option<&ParticipantId>) -> Planned {
    let fields = vec![Field::new(Label::Message, Kind::Text(limit::MESSAGE)).starting_as(message)];
    let draft = format!("nudge/{}", to.map_or("", ParticipantId::as_str));
    let form = FormSpec::writing("Nudge", draft, fields, |form, room| {
        let mut proposal = writes::speech::say(room, form.text(Label::Message), None)?;
        proposal.asks = true;
        Ok(proposal)
    });
    FormSpec { speech: true, ..form }.plan()
}

fn reassign(scene: &Scene, away: ParticipantId) -> Planned {
    let (room, action) = (scene.room, scene.action()?);
    let agents = room.agents(scene.now);
    let choice = |to: ParticipantId| {
        let doing = agents.iter().find(|agent| agent.member.id == to);
        let doing = doing.map(|agent| agent.doing.describe(scene.now)).unwrap_or_default();
        let name = room.people.called(&to);
        let guide = Rc::new(Reassignment::new(room, action, away.clone(), to));
        Choice::new(name, muted(doing), move |app| app.open_page(Topic::Guide(guide.clone())))
    };
    let choices = Reassignment::heirs(room, action, &away)?.into_iter().map(choice).collect();
    locally(|app| app.open(Picker::new("Who gets the work?", choices)))
}
