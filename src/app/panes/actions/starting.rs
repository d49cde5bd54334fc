//! The forms that start an action, afresh or as the amendment of a finished one.

use std::cell::Cell;

use jiff::Timestamp;

use crate::{
    app::{
        form::{Field, Form, FormSpec, Kind, Label, Picking},
        intent::{self, Intent, Planned},
        panes::actions::rows::done_by,
        scene::RoomScene,
    },
    protocol::*,
    room::{Act, Denied},
    store::Purpose,
    text::{Line, Tone},
    writes::actions,
};

const MODES: [Mode; 3] = [Mode::Single, Mode::Handoff, Mode::All];
/// The modes that have a holder, and the one that has none, as places in `MODES`.
const HELD: &[usize] = &[0, 1];
const SHARED: &[usize] = &[2];

/// The fields that every new action has, and how to read them back.
struct Basics {
    others: Vec<ParticipantId>,
    /// What a deadline was last counted from. It is kept while that try's outcome is unknown, so
    /// that a second try is the same write.
    counted_from: Cell<Timestamp>,
}

impl Basics {
    fn new(scene: &RoomScene, title: &str, modes: &[Mode]) -> (Self, Vec<Field>) {
        let (others, names) = scene.participants(false);
        let fields = vec![
            Field::new(Label::Title, Kind::Line(limit::TITLE)).starting_as(title),
            Field::new(Label::Description, Kind::Text(limit::DESCRIPTION)).optional(""),
            Field::new(Label::Deadline, Kind::Line(40)).optional("none, or such as 30m, 2h or 1d"),
            Field::one_of(Label::Mode, modes.iter().map(done_by))
                .stored_as(0, modes.iter().map(Mode::as_str)),
            Field::one_of(Label::Holder, ["you".to_owned()].into_iter().chain(names))
                .only_if(Label::Mode, HELD),
        ];
        (Self { others, counted_from: Cell::new(scene.now) }, fields)
    }

    fn read(&self, form: &Form, scene: &RoomScene) -> Result<NewAction, Denied> {
        if !scene.open.writing.outbox().has_lost(&form.draft_id) {
            self.counted_from.set(scene.now);
        }
        let deadline = form.duration(Label::Deadline)?;
        let deadline_at = deadline.map(|wait| {
            let from = self.counted_from.get();
            Timestamp::from_second(from.as_second().saturating_add(wait.as_secs()))
        });
        let mode = MODES.get(form.picked(Label::Mode)).cloned();
        let assignee = form.picked(Label::Holder).checked_sub(1).and_then(|at| self.others.get(at));
        Ok(NewAction {
            title: form.text(Label::Title),
            description: form.optional(Label::Description),
            deadline_at: deadline_at.transpose().map_err(|_| "that deadline is too far off")?,
            assignee_id: assignee.filter(|_| mode != Some(Mode::All)).cloned(),
            mode,
            ..NewAction::default()
        })
    }
}

fn propose(scene: &RoomScene, new: NewAction) -> Planned {
    intent::propose(actions::start(scene.room, new, &scene.cx.settings.zone))
}

pub fn start(scene: &RoomScene) -> Planned {
    scene.room.may(Act::StartAction)?;
    Ok(Intent::plan(|scene| starting_form(&scene.in_room()?)))
}

fn starting_form(scene: &RoomScene) -> Planned {
    let (basics, mut fields) = Basics::new(scene, "", &MODES);
    let (members, names) = scene.participants(true);
    let free = scene.room.artifacts_in_order().into_iter().map(|document| &document.artifact);
    let free = free.filter(|artifact| scene.room.action_on(&artifact.id).is_none());
    let (artifacts, titles): (Vec<_>, Vec<_>) =
        free.map(|artifact| (artifact.id.clone(), artifact.name.clone())).unzip();
    fields.extend([
        Field::one_of(Label::Completion, ["its holder says so", "the group agrees"])
            .stored_as(0, ["holder", "group"])
            .only_if(Label::Mode, HELD),
        Field::one_of(Label::Artifact, ["none".to_owned()].into_iter().chain(titles))
            .only_if(Label::Mode, HELD),
        Field::new(Label::Members, Kind::Pick(Picking::Several, names))
            .optional("everyone")
            .only_if(Label::Mode, SHARED),
    ]);
    FormSpec::new("Start an action", Purpose::StartAction, fields, move |form, scene| {
        let scene = scene.in_room()?;
        let mut new = basics.read(form, &scene)?;
        if new.mode == Some(Mode::All) {
            let picked: Vec<_> = form
                .picks(Label::Members)
                .iter()
                .filter_map(|at| members.get(*at).cloned())
                .collect();
            new.participant_ids = (!picked.is_empty()).then_some(picked);
        } else {
            new.completion = Some(if form.picked(Label::Completion) == 0 {
                Completion::Holder
            } else {
                Completion::Group
            });
            new.target_artifact_id = form
                .picked(Label::Artifact)
                .checked_sub(1)
                .and_then(|at| artifacts.get(at).cloned());
        }
        propose(&scene, new)
    })
    .plan()
}

pub fn amend(scene: &RoomScene) -> Planned {
    let action = scene.action()?;
    scene.room.may(Act::Amend(action))?;
    let reviewed =
        action.review.as_ref().is_some_and(|review| review.state == RoundState::Approved);
    let note = "It must be reviewed too, and the room cannot close meanwhile. Until then the earlier result stands.";
    let title: String = format!("Amend: {}", action.title).chars().take(limit::TITLE).collect();
    let (basics, fields) = Basics::new(scene, &title, &MODES[..HELD.len()]);
    let id = action.id.clone();
    let form = FormSpec::new(
        format!("Amend · {}", action.title),
        Purpose::Amend(id.clone()),
        fields,
        move |form, scene| {
            let scene = scene.in_room()?;
            let new =
                NewAction { supersedes_action_id: Some(id.clone()), ..basics.read(form, &scene)? };
            propose(&scene, new)
        },
    );
    FormSpec { intro: Vec::from_iter(reviewed.then(|| Line::of(note, Tone::Muted))), ..form }.plan()
}
