//! A decision's options as documents: one is read at a time, alone or against another.

use std::{collections::BTreeMap, sync::Arc};

use ratatui::layout::Rect;

use super::{Choice, Drawn, Overlay, Picker, Placement, ReaderIntent, Scroller, Topic};
use crate::{
    app::{
        Frame,
        background::Background,
        commands::{
            Command, Scope,
            reader::{READER, WRAPPING},
        },
        context::Context,
        frames::Region,
        intent::{Intent, Planned},
        panes::decisions::{self, ballots},
        scene::Scene,
        viewer::{self, Viewer},
    },
    layout::{
        geometry::take_top,
        lines::{dotted, muted},
        reader::Reader,
        screen::{Border, Panel, inset, inside},
    },
    protocol::*,
    room::{Denied, Subject, require},
    text::{self, Line, Tone},
};

pub static OPTIONS: Scope = Scope {
    title: "An open option",
    beneath: Some(&READER),
    commands: &[
        Command::writing("choose-option", "Vote, starting from this option", ballots::choose)
            .keys("c")
            .hint("vote"),
        Command::new("next-option", "Read the next option", |scene| Ok(open(scene)?.step(true)))
            .keys("l right")
            .hint("next option"),
        Command::new("previous-option", "Read the previous option", |scene| {
            Ok(open(scene)?.step(false))
        })
        .keys("h left"),
        COMPARE,
        Command::new("other-option", "Read another option", |scene| Ok(open(scene)?.picker(true)))
            .keys("B"),
    ],
};

const COMPARE: Command = Command::new("compare-option", "Compare with another option", |scene| {
    open(scene).map(|_| Intent::plan(|scene| Ok(open(scene)?.picker(false))))
})
.keys("b")
.hint("compare");

/// By an option's hash, how much of it was on screen when it was last open.
pub type OptionsRead = BTreeMap<Sha256, Line>;

pub struct OptionReader {
    pub decision: DecisionNumber,
    question: String,
    /// Taken once, so that nothing changes under the reader. Later ones are only added.
    options: Vec<Arc<str>>,
    /// Places among the options, from 0.
    pub shown: usize,
    base: Option<usize>,
    viewer: Viewer,
    /// Of the option that is shown.
    hash: Sha256,
}

impl OptionReader {
    pub fn text(&self) -> &str {
        &self.options[self.shown]
    }

    pub fn show(&mut self, shown: usize, base: Option<usize>) {
        self.shown = shown;
        self.base = base;
        let old = self.compared().map(|base| self.options[base].clone());
        self.hash = Sha256::of(self.options[shown].as_bytes());
        self.viewer = Viewer::new(old, self.options[shown].clone());
    }

    fn compared(&self) -> Option<usize> {
        self.base.filter(|base| *base != self.shown)
    }

    fn notes(&self, cx: &Context) -> Vec<Line> {
        let reader = self.viewer.reader.as_ref();
        let compared = match self.compared().zip(reader) {
            Some((base, _)) if self.options[base] == self.options[self.shown] => {
                Line::of(format!("The same as option {}, byte for byte", base + 1), Tone::Good)
            }
            Some((base, reader)) => {
                let changes = text::count(reader.comparison().change_count(), "change");
                Line::of(format!("{changes} against option {}", base + 1), Tone::Accent)
            }
            None if self.options.len() > 1 => {
                cx.key_line(&COMPARE, "compares it with another option")
            }
            None => Line::new(),
        };
        let cosmetic = reader.map(|reader| viewer::cosmetic(reader, cx.key_of(&WRAPPING)));
        let question = Line::new().with_verbatim(&self.question, Tone::Strong);
        [question, compared].into_iter().chain(cosmetic).filter(|note| !note.is_empty()).collect()
    }
}

impl Overlay for OptionReader {
    fn placement(&self) -> Placement {
        Placement::Body
    }

    fn scope(&self) -> &'static Scope {
        &OPTIONS
    }

    fn draw(&self, cx: &Context, area: &mut Rect, frame: &mut Frame) -> Drawn {
        let mut inner = inside(*area);
        let width = usize::from(inner.width).saturating_sub(2);
        let mut rows = inset(self.notes(cx).iter().map(|note| note.truncated(width)), inner.width);
        rows.push(Line::of("┄".repeat(inner.width.into()), Tone::Border));
        rows.truncate(usize::from(inner.height / 2));
        take_top(&mut inner, rows.len());
        let mut reader = self.viewer.reader.clone();
        rows.extend(reader.iter_mut().flat_map(|it| it.lay_out(inner.width, inner.height, true)));

        let from =
            self.compared().map(|base| format!("option {} → ", base + 1)).unwrap_or_default();
        let title = [
            Line::of(format!("Decision #{}", self.decision), Tone::Strong),
            Line::of(
                format!("{from}option {} of {}", self.shown + 1, self.options.len()),
                Tone::Plain,
            ),
            muted(format!("sha256 {}", self.hash.short())),
        ];
        let title = dotted(title.into_iter().chain(reader.as_ref().map(viewer::hidden)));
        let bottom_right = reader.as_ref().map(viewer::position).unwrap_or_default();
        frame.shown.regions.push((inner, Region::Body));
        frame.screen.panels.push(Panel::framed(
            *area,
            Border { focused: true, title, bottom_right, ..Border::default() },
            rows,
        ));
        Drawn::of_reader(reader, true)
    }

    fn take_drawn(&mut self, drawn: Drawn) {
        self.viewer.reader = drawn.reader;
    }

    fn follow(&mut self, cx: &Context, background: &mut Background) {
        let known = cx
            .room()
            .and_then(|room| room.decisions.get(&self.decision))
            .filter(|known| known.has_whole_options());
        let added = known
            .into_iter()
            .flat_map(|known| known.decision.options.iter().skip(self.options.len()));
        let added: Vec<_> = added.map(|option| Arc::from(option.as_str())).collect();
        self.options.extend(added);
        self.viewer.sync(background);
        if let Some(reader) = &mut self.viewer.reader {
            reader.set_has_colour(cx.settings.has_colour);
        }
        self.viewer.colour("", background);
    }

    fn scroller(&mut self) -> Option<Scroller<'_>> {
        Some(Scroller::Text(self.viewer.reader.as_mut()?))
    }

    fn reader_mut(&mut self) -> Option<&mut Reader> {
        self.viewer.reader.as_mut()
    }

    fn reader(&self) -> Option<&Reader> {
        self.viewer.reader.as_ref()
    }

    fn open(&self, _: Scene) -> Planned {
        Ok(Intent::Reader(ReaderIntent::Fold))
    }

    fn subject(&self) -> Option<Subject> {
        Some(Subject::Decision(self.decision))
    }
}

/// Opens the selected decision's options.
pub fn opening(scene: Scene) -> Planned {
    require(scene.overlays.options().is_none(), "the options are open")?;
    let known = scene.in_room()?.decision()?;
    require(known.has_whole_options(), "the options have not been read in full yet")?;
    require(!known.decision.options.is_empty(), "there is no option yet")?;
    Ok(Intent::plan(|scene| {
        let Decision { seq, question, options, .. } = &scene.in_room()?.decision()?.decision;
        let options: Vec<_> = options.iter().map(|it| Arc::from(it.as_str())).collect();
        let first: Arc<str> = options.first().cloned().unwrap_or_default();
        let hash = Sha256::of(first.as_bytes());
        let viewer = Viewer::new(None, first);
        let question = question.clone();
        Ok(Intent::open(OptionReader {
            decision: *seq,
            question,
            options,
            shown: 0,
            base: None,
            viewer,
            hash,
        }))
    }))
}

/// Opens one option of the selected decision, or the decision's page if that shows as much of it.
pub fn reading(decision: DecisionNumber, place: usize) -> Intent {
    Intent::plan(move |scene| {
        let known = scene.cx.require_open()?.room.decisions.get(&decision);
        let option = known.and_then(|known| known.decision.options.get(place));
        let is_long = option.is_some_and(|option| text::opening(option) != *option);
        Ok(match opening(scene) {
            Ok(opened) if is_long => opened.then(Intent::ShowOption { shown: place, base: None }),
            _ => Topic::Subject(Subject::Decision(decision)).opening(),
        })
    })
}

fn open(scene: Scene<'_>) -> Result<&OptionReader, Denied> {
    let why = "open a decision's options first";
    scene
        .overlays
        .options()
        .ok_or_else(|| scene.cx.refusal(why, &decisions::SHOW, "lists the decisions"))
}

impl OptionReader {
    fn step(&self, forward: bool) -> Intent {
        let count = self.options.len();
        let shown = (self.shown + if forward { 1 } else { count - 1 }) % count;
        Intent::ShowOption { shown, base: self.base }
    }

    /// Offers the options to compare the open one with, or with `instead` to read.
    fn picker(&self, instead: bool) -> Intent {
        let choice = |(at, text): (usize, &Arc<str>)| {
            let intent = match instead {
                true => Intent::ShowOption { shown: at, base: self.base },
                false => Intent::ShowOption { shown: self.shown, base: Some(at) },
            };
            let size = muted(text::count(text.lines().count(), "line"));
            Choice::new(format!("{}. {}", at + 1, text::opening(text)), size, intent)
        };
        let others = self.options.iter().enumerate().filter(|(at, _)| *at != self.shown);
        let mut choices: Vec<_> = others.map(choice).collect();
        if instead {
            return Intent::open(Picker::new("Read which option?", choices));
        }
        let alone = Intent::ShowOption { shown: self.shown, base: None };
        choices.push(Choice::new("none", muted("the full text alone"), alone));
        Intent::open(Picker::new("Compare with which option?", choices))
    }

    /// Notes how much of the open option has been on screen, for a ballot to say.
    pub fn note_progress(&self, read: &mut OptionsRead) {
        let Some(reader) = &self.viewer.reader else { return };
        let seen = viewer::progress(reader, &format!("option {}", self.base.unwrap_or(0) + 1));
        let hash = self.hash.clone();
        let is_whole = |line: &Line| line.text().starts_with('✓');
        if is_whole(&seen) || !read.get(&hash).is_some_and(is_whole) {
            read.insert(hash, seen);
        }
    }
}
