//! Creating an artifact and publishing a version, with the exact bytes shown before they go.

use std::sync::Arc;

use super::artifacts::my_epoch;
use crate::{
    app::{
        field::{Field, Kind},
        form::{Form, FormSpec},
        plan::{Planned, Proposal, Scene, require},
        viewer::Viewer,
    },
    protocol::*,
    room::{KnownArtifact, KnownVersion},
    store::{Draft, DraftKey},
    text::{self, Tone},
};

/// The draft's note of the version that its text was begun from.
const BEGUN_FROM: &str = "(base)";

fn native_fields(text: &str) -> [Field; 2] {
    [
        Field::new("Text", Kind::Exact).starting_as(text),
        Field::new("File", Kind::File).optional("or the path of a file to take it from"),
    ]
}

fn external_fields() -> [Field; 4] {
    [
        Field::new("Repository", Kind::Line(2048)).hinting("https://…"),
        Field::new("Commit", Kind::Line(64)).hinting("the whole hash"),
        Field::new("Path", Kind::Line(1000)).optional(""),
        Field::new("SHA-256", Kind::Line(64)).hinting("of the content"),
    ]
}

fn payload(form: &Form, external: bool) -> Result<Payload, String> {
    if !external {
        let content = form.text("Text");
        let over = format!(
            "the text has {} bytes, and the limit is {}",
            content.len(),
            limit::CONTENT_BYTES
        );
        require(content.len() <= limit::CONTENT_BYTES, &over)?;
        return Ok(Payload::Native { content: content.into() });
    }
    let hex = |label: &str, lengths: &[usize]| {
        let text = form.text(label).trim().to_lowercase();
        let fits =
            lengths.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        require(fits, &format!("{label} should be {} hexadecimal digits", lengths[0]))
            .map(|()| text)
    };
    let uri = form.text("Repository").trim().to_owned();
    let bare = |url: url::Url| {
        url.scheme() == "https"
            && url.username().is_empty()
            && url.password().or(url.query()).or(url.fragment()).is_none()
    };
    require(
        url::Url::parse(&uri).is_ok_and(bare),
        "Repository should be an https URL with no credentials, query or fragment",
    )?;
    let external = ExternalReference {
        provider: "git".to_owned(),
        uri,
        path: form.optional("Path"),
        provider_revision: hex("Commit", &[40, 64])?,
        verification: "asserted".to_owned(),
    };
    Ok(Payload::External { external, sha256: Sha256::new(hex("SHA-256", &[64])?) })
}

/// Names the bytes, and shows them against `old`.
fn showing(
    mut proposal: Proposal,
    payload: &Payload,
    title: String,
    old: Option<Arc<str>>,
) -> Proposal {
    proposal = proposal.saying(format!("sha256 {}", payload.sha256()), Tone::Muted);
    match payload {
        Payload::Native { content } => {
            proposal.previews.push((title, Viewer::new(old, content.clone())));
            proposal.saying(
                format!(
                    "{}, exactly as shown. A version can never be changed.",
                    text::count(content.len(), "byte")
                ),
                Tone::Plain,
            )
        }
        Payload::External { external, .. } => {
            let path = external.path.as_deref().unwrap_or_default();
            proposal.saying(
                format!(
                    "{} at {} {path}: asserted, not verified.",
                    external.uri, external.provider_revision
                ),
                Tone::Plain,
            )
        }
    }
}

pub fn for_action(scene: &Scene) -> Planned {
    let action = scene.open_action()?;
    if action.target_artifact_id.is_some() {
        return publish(scene);
    }
    require(scene.holds(action), "only the holder can attach an artifact")?;
    create(scene, Some(action))
}

pub fn create(scene: &Scene, action: Option<&Action>) -> Planned {
    scene.needs_work()?;
    let mut fields = vec![
        Field::new("Name", Kind::Line(limit::TITLE)),
        Field::one_of("Kind", ["text", "git reference"]),
    ];
    fields.extend(native_fields("").map(|field| field.only_if("Kind", &[0])));
    fields.extend(external_fields().map(|field| field.only_if("Kind", &[1])));
    let title = action.map_or("Create an artifact".to_owned(), |action| {
        format!("Create an artifact · {}", action.title)
    });
    let (action_id, expected_action_revision) =
        action.map(|action| (action.id.clone(), action.revision.clone())).unzip();
    let draft = format!("create/{}", action_id.as_ref().map_or("", ActionId::as_str));
    FormSpec::new(title, draft, fields, move |form, _| {
        let (name, payload) = (form.text("Name"), payload(form, form.picked("Kind") == 1)?);
        let write = Write::CreateArtifact {
            name: name.clone(),
            kind: payload.source(),
            payload: payload.clone(),
            action_id: action_id.clone(),
            expected_action_revision: expected_action_revision.clone(),
        };
        showing(Proposal::new(format!("Create {name}"), write), &payload, name, None).plan()
    })
    .plan()
}

/// The action or the claim by which the reader may publish.
fn authority(
    scene: &Scene,
    artifact: &Artifact,
) -> Result<(Option<ActionId>, Option<Counter>), String> {
    let epoch = my_epoch(scene, artifact);
    let Some(action) = scene.room.action_on(&artifact.id) else {
        let claim = scene.app.keymap.key_of("claim-artifact");
        require(
            epoch.is_some() || artifact.baton_mode != BatonMode::Enforced,
            &format!("claim the artifact first: {claim} in its pane"),
        )?;
        return Ok((None, epoch));
    };
    require(
        action.status == ActionStatus::InProgress,
        &format!("it is frozen while \"{}\" waits for the group", action.title),
    )?;
    require(scene.holds(action), &format!("only the holder of \"{}\" can publish", action.title))?;
    Ok((Some(action.id.clone()), None))
}

fn checked<'a>(
    document: &'a KnownArtifact,
    version: &VersionId,
) -> Result<&'a KnownVersion, String> {
    let content = document
        .content(&Pick::Id(version.clone()))
        .ok_or("the version to start from is still being read")?;
    content.mismatch(None).map_or(Ok(content), Err)
}

pub fn publish(scene: &Scene) -> Planned {
    let document = scene.document()?;
    let seen = document.artifact.clone();
    let (action_id, claim_epoch) = authority(scene, &seen)?;
    let newest = checked(document, &seen.current_revision_id)?.version.content.clone();
    let draft = DraftKey(format!("publish/{}", seen.id));
    let begun = scene
        .view
        .drafts
        .text(&draft, BEGUN_FROM)
        .map_or(seen.current_revision_id.clone(), VersionId::new);
    let fields = newest
        .as_deref()
        .map_or_else(|| external_fields().to_vec(), |text| native_fields(text).to_vec());
    let reads = Some((seen.id.clone(), vec![Pick::Id(begun.clone())]));
    let notes = Draft::from([(BEGUN_FROM.to_owned(), begun.to_string())]);

    let form = FormSpec::new(
        format!("Publish a version · {}", seen.name),
        draft.0,
        fields,
        move |form, app| {
            let document = app
                .scene()?
                .room
                .artifacts
                .get(&seen.id)
                .ok_or("the artifact is no longer in the room")?;
            // Only a newer base, which the confirmation shows in full, replaces the fence that was seen.
            let fenced = if document.artifact.current_revision_id == seen.current_revision_id {
                &seen
            } else {
                &document.artifact
            };
            let (base, payload) = (
                &checked(document, &fenced.current_revision_id)?.version,
                payload(form, newest.is_none())?,
            );
            let number = base.head.ordinal;
            require(
                newest.is_none() || payload.sha256() != base.head.sha256,
                &format!("the text is the same as v{number}"),
            )?;
            let write = Write::Publish {
                artifact: seen.id.clone(),
                expected_revision: fenced.revision.clone(),
                base_revision_id: base.head.id.clone(),
                payload: payload.clone(),
                action_id: action_id.clone(),
                claim_epoch: claim_epoch.clone(),
            };
            let mut proposal =
                Proposal::new(format!("Publish a version of {} after v{number}", seen.name), write);
            if begun != base.head.id {
                let start = &checked(document, &begun)?.version;
                let (from, old) = (start.head.ordinal, &start.content);
                let moved = format!(
                    "▲ The base has moved: you began from v{from}, and the newest is v{number}. Publishing undoes any of their changes that your text lacks; go back to merge them."
                );
                proposal = proposal.saying(moved, Tone::Warn);
                if let (Some(theirs), Payload::Native { content: mine }) = (&base.content, &payload)
                {
                    proposal.previews.push((
                        format!("Their change: v{from} → v{number}"),
                        Viewer::new(old.clone(), theirs.clone()),
                    ));
                    proposal.previews.push((
                        format!("Your change: v{from} → your text"),
                        Viewer::new(old.clone(), mine.clone()),
                    ));
                }
            }
            let (id, version) = (seen.id.clone(), base.head.id.clone());
            showing(proposal, &payload, format!("What publishing does: v{number} → your text"), base.content.clone())
            .guarded(move |room| {
                let unmoved = room.artifacts.get(&id).is_some_and(|now| now.artifact.current_revision_id == version);
                require(unmoved, "another version has been published. Your text is kept; go back and press enter to see both changes")
            })
            .plan()
        },
    );
    FormSpec { reads, notes, ..form }.plan()
}
