//! A list to choose from, narrowed by typing.

mod matching;

use std::cmp::Reverse;

use ratatui::layout::Rect;

use self::matching::Query;
use super::{
    Drawn, Edit, Overlay, Placement,
    query_box::{QueryBox, Typed, listed},
};
use crate::{
    app::{
        Frame,
        commands::{Scope, TYPING},
        context::Context,
        intent::Intent,
    },
    layout::{
        lines::muted,
        screen::{Border, Panel, inset, inside},
        view::View,
    },
    protocol::{ArtifactId, Pick},
    room::Room,
    text::{Line, Tone, Wash},
};

pub struct Picker {
    title: String,
    query: QueryBox,
    choices: Vec<Choice>,
    /// The choices that match the query, best first, and the place of the selected one among them.
    matches: Vec<usize>,
    cursor: usize,
    /// Makes a choice of what is typed, which then comes first, and whether it has made one.
    typed: Option<(FromTyped, bool)>,
    wants: Wants,
}

type FromTyped = fn(&str) -> Option<Choice>;
type Wants = Box<dyn Fn(&Room) -> Vec<(ArtifactId, Pick)>>;
type Describe = Box<dyn Fn(View) -> Option<Line>>;

pub struct Choice {
    pub label: String,
    /// Typing this whole picks it.
    pub name: String,
    /// More words to find it by.
    pub also: &'static str,
    pub detail: Line,
    /// Gives the detail instead, once the room knows it.
    pub describe: Option<Describe>,
    /// Why it cannot be chosen now.
    pub unavailable: Option<String>,
    pub intent: Intent,
}

impl Choice {
    pub fn new(label: impl Into<String>, detail: Line, intent: Intent) -> Self {
        Self {
            label: label.into(),
            name: String::new(),
            also: "",
            detail,
            describe: None,
            unavailable: None,
            intent,
        }
    }

    pub fn described(self, describe: impl Fn(View) -> Option<Line> + 'static) -> Self {
        Self { describe: Some(Box::new(describe)), ..self }
    }
}

impl Picker {
    pub fn new(title: impl Into<String>, choices: Vec<Choice>) -> Self {
        let mut picker = Self {
            title: title.into(),
            query: QueryBox::default(),
            choices,
            matches: Vec::new(),
            cursor: 0,
            typed: None,
            wants: Box::new(|_| Vec::new()),
        };
        picker.narrow();
        picker
    }

    /// Opens one, unless there is nothing to choose between.
    pub fn unless_only_one(title: &'static str, mut choices: Vec<Choice>) -> Option<Intent> {
        match choices.len() {
            0 | 1 => choices.pop().map(|only| only.intent),
            _ => Some(Intent::open(Self::new(title, choices))),
        }
    }

    pub fn or_typed(self, choice: FromTyped) -> Self {
        Self { typed: Some((choice, false)), ..self }
    }

    /// Has versions read, for choices that are described by them.
    pub fn reading(self, wants: impl Fn(&Room) -> Vec<(ArtifactId, Pick)> + 'static) -> Self {
        Self { wants: Box::new(wants), ..self }
    }

    /// A choice's very name comes first, then the best match, and among equals one that says those
    /// words itself, and then one that can be done now.
    fn narrow(&mut self) {
        let query = self.query.text();
        if let Some((choice, has_made)) = &mut self.typed {
            self.choices.truncate(self.choices.len() - usize::from(*has_made));
            let made = choice(query).map(|made| Choice { name: query.trim().to_owned(), ..made });
            *has_made = made.is_some();
            self.choices.extend(made);
        }
        let words = Query::new(query);
        let mut scored = Vec::new();
        for (at, Choice { label, name, also, unavailable, .. }) in self.choices.iter().enumerate() {
            let exact = [name, label].iter().any(|it| it.eq_ignore_ascii_case(query.trim()));
            let score = words.score(&format!("{label} {name} {also}"));
            let is_spelt_in_label = label.contains(query.trim());
            let is_in_label = words.score(label).is_some();
            let rank = |score| {
                Reverse((
                    exact && !query.is_empty(),
                    score,
                    is_spelt_in_label,
                    is_in_label,
                    unavailable.is_none(),
                ))
            };
            scored.extend(score.map(|score| (rank(score), at)));
        }
        // A sentence has a space after its colon, and what follows that must run no command.
        if query.starts_with(' ') {
            scored.clear();
        }
        scored.sort();
        self.matches = scored.into_iter().map(|(_, at)| at).collect();
        self.cursor = 0;
    }

    /// A single step goes round the ends, and a page stops at them.
    fn step(&mut self, by: isize) {
        let count = self.matches.len().max(1);
        self.cursor = match by.abs() {
            1 => (self.cursor + count).saturating_add_signed(by) % count,
            _ => self.cursor.saturating_add_signed(by).min(count - 1),
        };
    }

    fn selected(&self) -> Option<&Choice> {
        self.choices.get(*self.matches.get(self.cursor)?)
    }
}

impl Overlay for Picker {
    fn placement(&self) -> Placement {
        Placement::Float
    }

    fn scope(&self) -> &'static Scope {
        &TYPING
    }

    fn wants(&self, room: &Room) -> Vec<(ArtifactId, Pick)> {
        (self.wants)(room)
    }

    fn draw(&self, cx: &Context, terminal: &mut Rect, frame: &mut Frame) -> Drawn {
        let width = terminal.width.min(76);
        let height = terminal.height.saturating_sub(4).min(self.choices.len().min(14) as u16 + 5);
        let area =
            Rect::new((terminal.width - width) / 2, (terminal.height - height) / 3, width, height);
        let inner = inside(area);
        let room = usize::from(width).saturating_sub(4);
        let mut rows = self.query.draw('›', "type to narrow the list", inner, frame);

        let foot = match self.selected().map(|choice| &choice.unavailable) {
            Some(Some(why)) => {
                Line::of(format!("Not now: {why}"), Tone::Warn).truncated(room * 2 - room / 4)
            }
            Some(None) => Line::new(),
            None => muted("Nothing matches."),
        };
        let foot = inset([foot], inner.width);
        let fit = usize::from(inner.height).saturating_sub(2 + foot.len().max(1)).max(1);
        let matching = self.matches.iter().map(|at| &self.choices[*at]).enumerate();
        for (place, choice) in matching.skip((self.cursor + 1).saturating_sub(fit)).take(fit) {
            let tone = if choice.unavailable.is_some() { Tone::Faint } else { Tone::Plain };
            let described = choice.describe.as_ref().and_then(|describe| describe(cx.view(room)?));
            let row = Line::spread(
                Line::of(&choice.label, tone),
                described.unwrap_or_else(|| choice.detail.clone()),
                room,
            );
            rows.push(listed(row, place == self.cursor));
        }
        rows.resize(fit + 2, Line::new());
        rows.extend(foot);
        let border = Border {
            focused: true,
            title: Line::of(&self.title, Tone::Strong),
            top_right: muted(format!("{} of {}", self.matches.len(), self.choices.len())),
            ..Border::default()
        };
        frame.screen.panels.push(Panel { wash: Wash::Panel, ..Panel::framed(area, border, rows) });
        Drawn::default()
    }

    fn edit(&mut self, edit: &Edit) -> Option<Intent> {
        match self.query.edit(edit)? {
            Typed::Step(by) => self.step(by),
            Typed::Changed => self.narrow(),
            Typed::Unchanged => {}
        }
        Some(Intent::Nothing)
    }

    fn submit(&mut self) -> Intent {
        let chosen = self.matches.get(self.cursor).and_then(|at| self.choices.get_mut(*at));
        let intent = chosen.map(|choice| std::mem::replace(&mut choice.intent, Intent::Nothing));
        Intent::Close.then(intent.unwrap_or(Intent::Nothing))
    }
}
