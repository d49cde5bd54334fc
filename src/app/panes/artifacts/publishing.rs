//! The forms that create an artifact and publish a version.

use crate::{
    app::{
        form::{Field, Form, FormSpec, Kind, Label},
        intent::Planned,
        scene::RoomScene,
    },
    protocol::*,
    room::{Act, Denied},
    store::Purpose,
    writes::artifacts,
};

fn native_fields(text: &str) -> [Field; 2] {
    [
        Field::new(Label::Text, Kind::Exact).starting_as(text),
        Field::new(Label::File, Kind::File).optional("or the path of a file to take it from"),
    ]
}

fn external_fields() -> [Field; 4] {
    [
        Field::new(Label::Repository, Kind::Line(2048)).hinting("https://…"),
        Field::new(Label::Commit, Kind::Line(64)).hinting("the whole hash"),
        Field::new(Label::Path, Kind::Line(1000)).optional(""),
        Field::new(Label::Sha256, Kind::Line(64)).hinting("of the content"),
    ]
}

fn payload(form: &Form, external: bool) -> Result<Payload, Denied> {
    if !external {
        return artifacts::native(form.text(Label::Text));
    }
    let repository = form.text(Label::Repository);
    let commit = form.text(Label::Commit);
    artifacts::external(&repository, &commit, form.optional(Label::Path), &form.text(Label::Sha256))
}

pub fn for_action(scene: &RoomScene) -> Planned {
    let action = scene.action()?;
    match action.target_artifact_id.is_some() && !action.status.is_finished() {
        true => publish(scene),
        false => create(scene, Some(action)),
    }
}

pub fn create(scene: &RoomScene, action: Option<&Action>) -> Planned {
    scene.room.may(Act::CreateArtifact(action))?;
    let mut fields = vec![
        Field::new(Label::Name, Kind::Line(limit::TITLE)),
        Field::one_of(Label::Kind, ["text", "git reference"]).stored_as(0, ["native", "external"]),
    ];
    fields.extend(native_fields("").map(|field| field.only_if(Label::Kind, &[0])));
    fields.extend(external_fields().map(|field| field.only_if(Label::Kind, &[1])));
    let title = action.map(|action| format!(" · {}", action.title)).unwrap_or_default();
    let draft = Purpose::CreateArtifact(action.map(|action| action.id.clone()));
    let seen = action.cloned();
    FormSpec::writing(format!("Create an artifact{title}"), draft, fields, move |form, room| {
        let payload = payload(form, form.picked(Label::Kind) == 1)?;
        artifacts::create(room, seen.as_ref(), form.text(Label::Name), payload)
    })
    .plan()
}

pub fn publish(scene: &RoomScene) -> Planned {
    let known = scene.artifact()?;
    let seen = known.artifact.clone();
    scene.room.may(Act::Publish(&seen))?;
    let newest = artifacts::checked(known, &seen.current_revision_id)?.version.content.clone();
    let draft = Purpose::Publish(seen.id.clone());
    let begun = scene.open.writing.text(&draft, &Label::BegunFrom);
    let begun = begun.map_or(seen.current_revision_id.clone(), VersionId::new);
    let fields = newest
        .as_deref()
        .map_or_else(|| external_fields().to_vec(), |it| native_fields(it).to_vec());
    let reads = Some((seen.id.clone(), vec![Pick::Id(begun.clone())]));
    let notes = vec![(Label::BegunFrom, begun.to_string())];
    let title = format!("Publish a version · {}", seen.name);
    let form = FormSpec::writing(title, draft, fields, move |form, room| {
        artifacts::publish(room, &seen, &begun, payload(form, newest.is_none())?)
    });
    FormSpec { reads, notes, ..form }.plan()
}
