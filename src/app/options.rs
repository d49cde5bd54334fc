//! A decision's options as documents: one is read at a time, alone or against another.

use std::{collections::BTreeMap, sync::Arc};

use ratatui::layout::Rect;

use super::{
    App, Frame,
    background::Background,
    commands::{Name, Scope},
    input::Region,
    overlays::{Choice, Drawn, Overlay, Picker, Place, Scroller, Sight},
    plan::{Planned, locally},
    viewer::{self, Viewer},
};
use crate::{
    layout::{
        geometry::take_top,
        panes::{dotted, muted},
        reader::Reader,
        screen::{Border, Panel, inset, inside},
    },
    protocol::*,
    room::{Room, Subject, require},
    text::{self, Line, Tone},
};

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
}

impl OptionReader {
    pub fn text(&self) -> &str {
        &self.options[self.shown]
    }

    fn show(&mut self, shown: usize, base: Option<usize>) {
        (self.shown, self.base) = (shown, base);
        let old = self.compared().map(|base| self.options[base].clone());
        self.viewer = Viewer::new(old, self.options[shown].clone());
    }

    fn compared(&self) -> Option<usize> {
        self.base.filter(|base| *base != self.shown)
    }

    fn notes(&self, sight: Sight) -> Vec<Line> {
        let key = |name, words: &str| {
            Line::of(sight.keymap.key_of(name), Tone::Key).with(words, Tone::Muted)
        };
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
                key(Name::OptionBase, " compares it with another option")
            }
            None => Line::new(),
        };
        let cosmetic =
            reader.map(|reader| viewer::cosmetic(reader, sight.keymap.key_of(Name::Wrapping)));
        let question = Line::new().with_verbatim(&self.question, Tone::Strong);
        [question, compared].into_iter().chain(cosmetic).filter(|note| !note.is_empty()).collect()
    }
}

impl Overlay for OptionReader {
    fn place(&self) -> Place {
        Place::Body
    }

    fn scope(&self) -> Option<Scope> {
        Some(Scope::Options)
    }

    fn draw(&self, sight: Sight, area: &mut Rect, frame: &mut Frame) -> Drawn {
        let mut inner = inside(*area);
        let width = usize::from(inner.width).saturating_sub(2);
        let mut rows =
            inset(self.notes(sight).iter().map(|note| note.truncated(width)), inner.width);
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
            muted(format!("sha256 {}", self.viewer.texts.new.0.short())),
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

    fn follow(&mut self, room: &Room, background: &mut Background) {
        let known = room.decisions.get(&self.decision).filter(|known| known.has_whole_options());
        let added = known
            .into_iter()
            .flat_map(|known| known.decision.options.iter().skip(self.options.len()));
        let added: Vec<_> = added.map(|option| Arc::from(option.as_str())).collect();
        self.options.extend(added);
        self.viewer.sync(background);
        self.viewer.colour("", background);
    }

    fn scroller(&mut self) -> Option<Scroller<'_>> {
        self.viewer.reader.as_mut().map(Scroller::Reader)
    }

    fn reader_mut(&mut self) -> Option<&mut Reader> {
        self.viewer.reader.as_mut()
    }

    fn subject(&self) -> Option<Subject> {
        Some(Subject::Decision(self.decision))
    }

    fn selected_text(&self) -> Option<String> {
        Some(self.viewer.reader.as_ref()?.quote()?.text)
    }
}

impl App {
    pub(super) fn reading_options(&self) -> Planned {
        require(self.all::<OptionReader>().next().is_none(), "the options are open")?;
        let known = self.scene()?.decision()?;
        require(known.has_whole_options(), "the options have not been read in full yet")?;
        let Decision { seq, question, options, .. } = &known.decision;
        require(!options.is_empty(), "there is no option yet")?;
        let (decision, question, options) =
            (*seq, question.clone(), options.iter().map(|it| Arc::from(it.as_str())));
        locally({
            let options: Vec<Arc<str>> = options.collect();
            move |app| {
                let viewer = Viewer::new(None, options[0].clone());
                app.open(OptionReader {
                    decision,
                    question,
                    options,
                    shown: 0,
                    base: None,
                    viewer,
                });
            }
        })
    }

    pub(super) fn step_option(&mut self, forward: bool) {
        let Some(reader) = self.option_reader() else { return };
        let count = reader.options.len();
        reader.show((reader.shown + if forward { 1 } else { count - 1 }) % count, reader.base);
    }

    fn option_reader(&mut self) -> Option<&mut OptionReader> {
        self.body_mut()?.get_mut()
    }

    /// Offers the options to compare the open one with, or with `instead` to read.
    pub(super) fn pick_option(&mut self, instead: bool) {
        let Some(reader) = self.option_reader() else { return };
        let choice = |at: Option<usize>, label: String, detail| {
            Choice::new(label, detail, move |app| {
                app.option_reader().into_iter().for_each(|reader| match at.filter(|_| instead) {
                    Some(at) => reader.show(at, reader.base),
                    None => reader.show(reader.shown, at),
                })
            })
        };
        let others = reader.options.iter().enumerate().filter(|(at, _)| *at != reader.shown);
        let option = |(at, text): (usize, &Arc<str>)| {
            let size = muted(text::count(text.lines().count(), "line"));
            choice(Some(at), format!("{}. {}", at + 1, text::opening(text)), size)
        };
        let mut choices: Vec<_> = others.map(option).collect();
        choices.extend(
            (!instead).then(|| choice(None, "none".to_owned(), muted("the full text alone"))),
        );
        self.open(Picker::new(
            if instead { "Read which option?" } else { "Compare with which option?" },
            choices,
        ));
    }

    /// Notes how much of the open option has been on screen, for a ballot to say.
    pub(super) fn note_option_read(&mut self) {
        let Some(open) = self.all::<OptionReader>().next() else { return };
        let Some(reader) = &open.viewer.reader else { return };
        let seen = viewer::progress(reader, &format!("option {}", open.base.unwrap_or(0) + 1));
        let hash = open.viewer.texts.new.0.clone();
        let is_whole = |line: &Line| line.text().starts_with('✓');
        if is_whole(&seen) || !self.options_read.get(&hash).is_some_and(is_whole) {
            self.options_read.insert(hash, seen);
        }
    }
}
