//! The question before a write, or before something else that cannot be undone.

use std::rc::Rc;

use ratatui::layout::Rect;

use super::{Drawn, Overlay, Placement, Scroller};
use crate::{
    app::{
        Frame,
        background::Background,
        commands::{Command, MOVING, Scope},
        context::Context,
        drawing::describe,
        frames::Region,
        intent::Intent,
        scene::Scene,
        viewer::{self, Viewer},
    },
    layout::{
        geometry::{take_bottom, take_top},
        lines::dotted,
        list::{Kind, List},
        screen::{Border, Panel, inside},
        source::Item,
    },
    text::{Line, Tone, Wash},
    writes::Outgoing,
};

/// It counts as shown with this many of its rows on screen, or with all of them.
const ROWS_THAT_MATTER: usize = 6;
const LEGIBLE_WIDTH: u16 = 20;

pub static QUESTION: Scope =
    Scope { title: "Questions", beneath: Some(&MOVING), commands: &[YES, NO, NEXT_COMPARISON] };

pub const YES: Command =
    Command::new("yes", "Say yes to the question on screen", |_| Ok(Intent::Confirm))
        .keys("ctrl-y")
        .live_hint(yes_hint);

pub const NO: Command = Command::new("no", "Go back without sending", |_| Ok(Intent::Leave))
    .keys("n esc q")
    .hint("no, go back");

const NEXT_COMPARISON: Command =
    Command::new("next-comparison", "Show the next comparison", |_| Ok(Intent::NextComparison))
        .keys("tab")
        .live_hint(|scene| {
            (scene.overlays.question()?.viewers.len() > 1).then_some("next comparison")
        });

fn yes_hint(scene: Scene) -> Option<&'static str> {
    let question = scene.overlays.question().filter(|question| question.void.is_none())?;
    Some(if matches!(question.on_yes, OnYes::Send(_)) { "yes, send it" } else { "yes" })
}

pub struct Question {
    title: String,
    on_yes: OnYes,
    /// Once set it stays, whatever the room does next.
    void: Option<String>,
    visibility: Visibility,
    notes: Rc<Vec<Item>>,
    list: List,
    viewers: Vec<Viewer>,
    /// The preview on screen, and how many of them have been.
    preview: usize,
    previews_shown: usize,
}

pub enum OnYes {
    Send(Box<Outgoing>),
    Do(Intent),
}

/// What the last frame showed of it.
#[derive(Clone, Copy, PartialEq)]
enum Visibility {
    NotDrawn,
    TooSmall,
    Legible,
}

impl Question {
    pub fn about(outgoing: Outgoing) -> Self {
        let proposal = &outgoing.proposal;
        let previews = proposal.previews.iter();
        let viewers = previews.map(|it| Viewer::new(it.old.clone(), it.new.clone())).collect();
        let question = Self::before(&proposal.what, proposal.notes.clone(), Intent::Nothing);
        Self { viewers, on_yes: OnYes::Send(Box::new(outgoing)), ..question }
    }

    /// `what` is such as "Quit", and `notes` say what will follow.
    pub fn before(what: &str, notes: Vec<Line>, intent: Intent) -> Self {
        Self {
            title: format!("{what}?"),
            on_yes: OnYes::Do(intent),
            void: None,
            visibility: Visibility::NotDrawn,
            notes: Rc::new(Item::each_of(notes)),
            list: List::new(Kind::Text),
            viewers: Vec::new(),
            preview: 0,
            previews_shown: 0,
        }
    }

    pub fn is_for_room(&self) -> bool {
        matches!(&self.on_yes, OnYes::Send(outgoing) if outgoing.proposal.host.is_none())
    }

    /// Why a yes does not count yet.
    pub fn objection(&self, cx: &Context) -> Option<String> {
        match self.visibility {
            _ if self.void.is_some() => None,
            Visibility::NotDrawn => Some(format!(
                "The question was not on screen yet. Read it, then press {}.",
                cx.key_of(&YES)
            )),
            Visibility::TooSmall => Some("The window is too small to show the question.".into()),
            Visibility::Legible => (self.previews_shown < self.viewers.len()).then(|| {
                format!(
                    "See every comparison first: {} shows the next.",
                    cx.key_of(&NEXT_COMPARISON)
                )
            }),
        }
    }

    /// What a yes does, or why the question is void.
    pub fn answer(self) -> Result<OnYes, String> {
        self.void.map_or(Ok(self.on_yes), Err)
    }

    pub fn next_preview(&mut self) {
        self.preview = (self.preview + 1) % self.viewers.len().max(1);
    }

    fn draw_preview(&self, area: Rect, frame: &mut Frame) -> Drawn {
        let at = self.preview;
        let count = self.viewers.len();
        let inner = inside(area);
        let title = match &self.on_yes {
            OnYes::Send(outgoing) => outgoing.proposal.previews.get(at).map_or("", |it| &it.title),
            OnYes::Do(_) => "",
        };
        let place = if count > 1 { format!("{} of {count}", at + 1) } else { String::new() };
        let mut border = Border {
            title: Line::of(title, Tone::Strong),
            top_right: Line::of(place, Tone::Accent),
            ..Border::default()
        };
        let mut reader = self.viewers.get(at).and_then(|viewer| viewer.reader.clone());
        let mut rows = vec![Line::of(" comparing…", Tone::Faint)];
        if let Some(reader) = &mut reader {
            rows = reader.lay_out(inner.width, inner.height, false);
            border.bottom_right = dotted([viewer::hidden(reader), viewer::position(reader)]);
        }
        frame.shown.regions.push((inner, Region::Body));
        frame.screen.panels.push(Panel::framed(area, border, rows));
        Drawn::of_reader(reader.filter(|_| inner.height > 0), false)
    }
}

impl Overlay for Question {
    fn placement(&self) -> Placement {
        Placement::Dock
    }

    fn scope(&self) -> &'static Scope {
        &QUESTION
    }

    fn draw(&self, _: &Context, area: &mut Rect, frame: &mut Frame) -> Drawn {
        let width = area.width.saturating_sub(2);
        let most = usize::from(if self.viewers.is_empty() { area.height } else { area.height / 2 });
        let lines = self.notes.iter().flat_map(|item| &item.lines).take(most.max(ROWS_THAT_MATTER));
        let needed: usize =
            lines.map(|it| it.wrap(usize::from(width).saturating_sub(2)).len()).sum();
        let dock = take_bottom(area, (needed + 2).min(most));
        let mut list = self.list.clone();
        let shown = list.lay_out(&*self.notes, width, inside(dock).height, false);
        let legible =
            shown.rows.len() >= needed.clamp(1, ROWS_THAT_MATTER) && width >= LEGIBLE_WIDTH;
        let title = Line::of(&self.title, Tone::Warn);
        let mut border = Border { focused: true, title, ..Border::default() };
        describe(&list, &shown, &mut border);
        let panel = Panel::framed(dock, border, shown.rows);
        frame.screen.panels.push(Panel { wash: Wash::Panel, ..panel });
        let preview =
            (!self.viewers.is_empty()).then(|| self.draw_preview(take_top(area, u16::MAX), frame));
        Drawn { legible, list: Some(list), ..preview.unwrap_or_default() }
    }

    fn take_drawn(&mut self, drawn: Drawn) {
        self.visibility = if drawn.legible { Visibility::Legible } else { Visibility::TooSmall };
        self.list = drawn.list.unwrap_or_else(|| self.list.clone());
        if let Some((viewer, reader)) = self.viewers.get_mut(self.preview).zip(drawn.reader) {
            viewer.reader = Some(reader);
            self.previews_shown += usize::from(self.previews_shown == self.preview);
        }
    }

    fn follow(&mut self, cx: &Context, background: &mut Background) {
        if let Some(viewer) = self.viewers.get_mut(self.preview) {
            viewer.sync(background);
        }
        let (OnYes::Send(outgoing), Some(room)) = (&mut self.on_yes, cx.room()) else { return };
        let proposal = &mut outgoing.proposal;
        let notes = match proposal.stands(room) {
            _ if self.void.is_some() => return,
            Ok(()) if !proposal.foretell(room) => return,
            Ok(()) => proposal.notes.clone(),
            Err(denied) => {
                let why = self.void.insert(denied.why);
                vec![Line::of(format!("✗ This can no longer be sent: {why}."), Tone::Bad)]
            }
        };
        self.notes = Rc::new(Item::each_of(notes));
    }

    fn scroller(&mut self) -> Option<Scroller<'_>> {
        let reader = self.viewers.get_mut(self.preview).and_then(|viewer| viewer.reader.as_mut());
        Some(match reader {
            Some(reader) => Scroller::Text(reader),
            None => Scroller::List(&mut self.list, self.notes.clone()),
        })
    }
}
