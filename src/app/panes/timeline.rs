//! Who did what and when, as lanes across time.

use super::{Canvas, Pane, PaneState};
use crate::{
    app::{
        commands::{Command, REPLAY, Scope},
        context::Context,
        frames::Region,
        intent::{Destination, Intent, Planned, show},
        overlays::Scroller,
        scene::Scene,
    },
    layout::{
        contents::Contents, filter::Names, geometry::PaneId, list::List, screen::indented,
        timeline::Step,
    },
    room::Subject,
    text::Line,
};

pub const SHOW: Command = Command::new("timeline", "Show the timeline", |_| show(PaneId::Timeline))
    .keys("8")
    .also("history");

pub static TIMELINE: Scope = Scope {
    title: "Timeline",
    beneath: Some(&REPLAY),
    commands: &[
        Command::new("earlier", "Go to the earlier item", |scene| travel(scene, Step::Earlier))
            .keys("h left")
            .hint("earlier"),
        Command::new("later", "Go to the later item", |scene| travel(scene, Step::Later))
            .keys("l right")
            .hint("later"),
        Command::new("zoom-in", "Show less time", |scene| travel(scene, Step::ZoomIn))
            .keys("+ =")
            .hint("zoom in"),
        Command::new("zoom-out", "Show more time", |scene| travel(scene, Step::ZoomOut))
            .keys("-")
            .hint("zoom out"),
    ],
};

fn travel(scene: Scene, step: Step) -> Planned {
    match scene.is_at(PaneId::Timeline) {
        true => Ok(Intent::Travel(step)),
        false => Err(scene.cx.refusal("that is for the timeline", &SHOW, "shows it")),
    }
}

pub struct Timeline;

impl Pane for Timeline {
    fn name(&self) -> &'static str {
        "Timeline"
    }

    fn command(&self) -> &'static Command {
        &SHOW
    }

    fn scope(&self) -> &'static Scope {
        &TIMELINE
    }

    /// It is no list.
    fn contents(&self, _: &Context, _: &List, _: usize) -> Contents {
        Contents::of(Vec::new(), "")
    }

    fn filter_names(&self, _: &Context) -> Option<Names> {
        None
    }

    fn open(&self, _: &Context, state: &PaneState) -> Planned {
        let subject = state.timeline.selected().ok_or("nothing is under the cursor")?;
        Ok(Intent::Go(Destination::Subject(subject)))
    }

    fn open_hint(&self) -> &'static str {
        "go there"
    }

    fn subject(&self, _: &Context, state: &PaneState) -> Option<Subject> {
        state.timeline.selected()
    }

    fn scroller<'a>(&self, _: &Context, state: &'a mut PaneState) -> Scroller<'a> {
        Scroller::Timeline(&mut state.timeline)
    }

    fn draw(&self, cx: &Context, state: &mut PaneState, canvas: &mut Canvas) -> Vec<Line> {
        let area = canvas.area;
        canvas.frame.shown.regions.push((area, Region::Body));
        let Some(open) = cx.open() else { return Vec::new() };
        let width = area.width.saturating_sub(2);
        let rows =
            state.timeline.lay_out(&open.room, cx.now(), &cx.settings.zone, width, area.height);
        rows.into_iter().map(|row| indented(" ", row)).collect()
    }
}
