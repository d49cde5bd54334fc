//! Picking another version for the desk to read, or to compare with.

use super::{Base, Desk, DeskIntent};
use crate::{
    app::{
        intent::{Intent, Planned},
        overlays::{Choice, Picker},
        panes::artifacts,
        scene::Scene,
    },
    change::Change,
    layout::{lines::muted, view::View},
    protocol::{ArtifactId, Ordinal, Pick, Version},
    room::Room,
    text::Line,
};

/// The most versions offered, newest first.
const OFFERED: usize = 2_000;
/// The most versions that are read only to tell their author, time and hash.
const DESCRIBED: usize = 50;

/// Offers the versions to compare the desk's with, or with `to_read` to read instead.
pub fn picking(scene: Scene, to_read: bool) -> Planned {
    scene.desk()?.target.as_ref().ok_or("the version is still being read")?;
    Ok(Intent::plan(move |scene| {
        let desk = scene.desk()?;
        let choices = choices(&scene.cx.require_open()?.room, desk, to_read).unwrap_or_default();
        let title = if to_read { "Read which version?" } else { "Compare with what?" };
        let artifact = desk.artifact.clone();
        Ok(Intent::open(
            Picker::new(title, choices).reading(move |room| undescribed(room, &artifact)),
        ))
    }))
}

fn undescribed(room: &Room, artifact: &ArtifactId) -> Vec<(ArtifactId, Pick)> {
    let Some(known) = room.artifacts.get(artifact) else { return Vec::new() };
    let numbers =
        known.earlier_numbers().take(DESCRIBED).filter(|it| !known.heads.contains_key(it));
    numbers.map(|number| (artifact.clone(), Pick::Number(number))).collect()
}

fn choices(room: &Room, desk: &Desk, to_read: bool) -> Option<Vec<Choice>> {
    let document = room.artifacts.get(&desk.artifact)?;
    let shown = desk.target.as_ref()?.version.head.ordinal;
    let newest = document.heads.keys().next_back().map_or(shown, |last| shown.max(*last));
    let mut ordinals: Vec<_> = (1..=newest.0).rev().take(OFFERED).map(Ordinal).collect();
    if !to_read {
        ordinals.retain(|ordinal| *ordinal != shown);
        ordinals.sort_by_key(|ordinal| *ordinal > shown);
    }
    let rounds = room.rounds_in_order();
    let choice = |ordinal: Ordinal| {
        let mut records = rounds.iter().filter_map(|round| round.record);
        let round = records
            .find(|(_, it)| it.artifact.id == desk.artifact && it.revision.ordinal == ordinal);
        let round = round.map(|(number, _)| format!(" (round {number})")).unwrap_or_default();
        let intent = match to_read {
            true => reading(desk.artifact.clone(), ordinal),
            false => Intent::Desk(DeskIntent::Rebase(Base::Version(Pick::Number(ordinal)))),
        };
        let id = desk.artifact.clone();
        let describe = move |view: View| {
            Some(artifacts::rows::version(view, view.room.artifacts.get(&id)?, ordinal))
        };
        Choice::new(format!("v{ordinal}{round}"), Line::new(), intent).described(describe)
    };
    let mut choices: Vec<_> = ordinals.into_iter().map(choice).collect();
    if !to_read {
        for (label, detail, base) in other_bases(&desk.target.as_ref()?.version) {
            choices.push(Choice::new(label, muted(detail), Intent::Desk(DeskIntent::Rebase(base))));
        }
    }
    Some(choices)
}

/// What a version can be compared with besides another, each with a label and a few words.
fn other_bases(version: &Version) -> Vec<(&'static str, &'static str, Base)> {
    match &version.external {
        Some(external) => {
            let mut bases = vec![
                ("default branch", "the whole change, from where it leaves that", Base::None),
                ("parent", "the last commit alone", Base::Parent),
            ];
            if external.path.is_some() {
                bases.push(("none", "the full text of the file that it names", Base::Text));
            }
            bases
        }
        None if version.content.as_deref().is_some_and(Change::is_patch) => vec![
            ("none", "the whole patch, file by file", Base::None),
            ("text", "the patch exactly as it is written", Base::Text),
        ],
        None => vec![("none", "the full text alone", Base::None)],
    }
}

/// Opens the desk on one version, against the one before.
pub fn reading(artifact: ArtifactId, number: Ordinal) -> Intent {
    Intent::plan(move |scene| {
        let room = &scene.cx.require_open()?.room;
        Ok(Intent::open(Desk::on_version(room, &artifact, Pick::Number(number), Base::Previous)))
    })
}
