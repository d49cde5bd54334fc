//! The comparison under the artifacts. Out of sight it compares the first review that is owed,
//! which then opens at once.

use ratatui::layout::Rect;

use crate::{
    app::{
        Frame,
        background::Background,
        context::Context,
        desk::{Desk, Supply},
        overlays::{Drawn, Overlay},
        scene::Scene,
    },
    layout::{
        geometry::{PaneId, take_top},
        screen::inset,
    },
    protocol::VersionId,
    room::{Room, Subject},
    store::Progress,
    text::{Line, Tone},
};

/// What is compared, with its newest version so that a new one is noticed.
type Previewed = (Subject, VersionId);

#[derive(Default)]
pub struct Preview(Option<(Previewed, Desk)>);

impl Preview {
    pub fn desk(&self) -> Option<&Desk> {
        self.0.as_ref().map(|(_, desk)| desk)
    }

    pub fn follow(
        &mut self,
        wanted: Option<Previewed>,
        room: &Room,
        has_colour: bool,
        background: &mut Background,
    ) {
        if self.0.as_ref().map(|(made_for, _)| made_for) != wanted.as_ref() {
            self.0 = wanted.and_then(|it| Some((it.clone(), Desk::open(room, &it.0)?)));
        }
        if let Some((_, desk)) = &mut self.0 {
            let progress = &Progress::new(desk.artifact.clone());
            desk.sync(&mut Supply { room, clones: None, progress, has_colour, background });
        }
    }

    pub fn take_drawn(&mut self, drawn: Drawn) {
        if let Some((_, desk)) = &mut self.0 {
            desk.take_drawn(drawn);
        }
    }
}

pub fn wanted(scene: Scene) -> Option<Previewed> {
    let open = scene.cx.open()?;
    let is_shown =
        scene.panes.focus == PaneId::Artifacts || scene.panes.is_on_screen(PaneId::Artifacts);
    let subject = match is_shown {
        true => selected(scene, &open.room)?,
        false => open
            .duties
            .iter()
            .map(|it| &it.subject)
            .find(|it| matches!(it, Subject::Round(..)))?
            .clone(),
    };
    let version = match &subject {
        Subject::Round(_, version) => version,
        Subject::Artifact(id) => &open.room.artifacts.get(id)?.artifact.current_revision_id,
        _ => return None,
    };
    Some((subject.clone(), version.clone()))
}

/// The artifact of the action or round that has the keys, or else an open round's, or else its own pane's.
fn selected(scene: Scene, room: &Room) -> Option<Subject> {
    let focus = scene.panes.focus;
    let selected_in = |pane| scene.panes.subject(scene.cx, pane);
    if focus == PaneId::Actions
        && let Some(Subject::Action(id)) = selected_in(focus)
        && let Some(artifact) = room.action(&id).and_then(|it| it.target_artifact_id.clone())
    {
        return Some(Subject::Artifact(artifact));
    }
    if focus != PaneId::Artifacts
        && let Some(Subject::Round(id, version)) = selected_in(PaneId::Reviews)
        && (focus == PaneId::Reviews || room.round(&id, &version).is_some_and(|it| it.is_open()))
    {
        return Some(Subject::Round(id, version));
    }
    selected_in(PaneId::Artifacts)
}

pub fn rows(cx: &Context, mut area: Rect, frame: &mut Frame) -> Option<Vec<Line>> {
    let open = cx.open()?;
    let desk = open.preview.desk()?;
    let width = usize::from(area.width);
    let title = desk.title(&open.room, width.saturating_sub(4));
    let rule = Line::of("┄ ", Tone::Border).join(title).with(" ", Tone::Plain);
    let rest = width.saturating_sub(rule.width());
    let mut rows = vec![rule.with("┄".repeat(rest), Tone::Border)];
    rows.extend(inset(desk.warnings(&open.room), area.width));
    take_top(&mut area, rows.len());
    let (text, drawn) = desk.text(cx, area, false);
    frame.shown.preview = Some(drawn);
    rows.extend(text);
    Some(rows)
}
