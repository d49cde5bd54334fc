//! The fields of a form: what each asks for, and how it takes keys.

use std::collections::BTreeMap;

use crossterm::event::{KeyCode, KeyEvent};

use super::Label;
use crate::text::{self, Editor};

/// For a text whose parts have limits of their own.
pub const UNLIMITED: usize = usize::MAX;

/// Options that fit on a line are shown side by side.
const INLINE_WIDTH: usize = 56;

#[derive(Clone, Debug)]
pub struct Field {
    pub label: Label,
    pub kind: Kind,
    /// Shown while it is empty.
    pub hint: &'static str,
    pub required: bool,
    pub initial: String,
    /// Shown only while another field has one of these options picked.
    pub only_if: Option<(Label, &'static [usize])>,
    /// What a draft stores for the options that are not in the room's own words, by their places.
    option_ids: BTreeMap<usize, String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// Each with its limit in characters.
    Line(usize),
    Text(usize),
    /// Bytes that come from `$EDITOR` or a file, and are never touched here.
    Exact,
    /// The path of a file to fill the `Exact` field from.
    File,
    Pick(Picking, Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Picking {
    One,
    Several,
    Ranked,
}

impl Field {
    pub fn new(label: Label, kind: Kind) -> Self {
        Self {
            label,
            kind,
            hint: "",
            required: true,
            initial: String::new(),
            only_if: None,
            option_ids: BTreeMap::new(),
        }
    }

    pub fn one_of(label: Label, options: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::new(label, Kind::Pick(Picking::One, options.into_iter().map(Into::into).collect()))
    }

    /// Gives the options from the place `first` on these ids, so that they can be reworded.
    pub fn stored_as<'a>(self, first: usize, ids: impl IntoIterator<Item = &'a str>) -> Self {
        Self { option_ids: (first..).zip(ids.into_iter().map(str::to_owned)).collect(), ..self }
    }

    fn option_id<'a>(&'a self, at: usize, options: &'a [String]) -> Option<&'a str> {
        self.option_ids.get(&at).or(options.get(at)).map(String::as_str)
    }

    pub fn optional(self, hint: &'static str) -> Self {
        Self { required: false, hint, ..self }
    }

    pub fn hinting(self, hint: &'static str) -> Self {
        Self { hint, ..self }
    }

    pub fn starting_as(self, initial: impl Into<String>) -> Self {
        Self { initial: initial.into(), ..self }
    }

    pub fn only_if(self, label: Label, options: &'static [usize]) -> Self {
        Self { only_if: Some((label, options)), ..self }
    }

    pub fn limit(&self) -> Option<usize> {
        let (Kind::Line(limit) | Kind::Text(limit)) = self.kind else { return None };
        (limit != UNLIMITED).then_some(limit)
    }

    pub fn is_inline(&self) -> bool {
        matches!(&self.kind, Kind::Pick(Picking::One, options)
            if options.iter().map(|option| text::width(option) + 4).sum::<usize>() <= INLINE_WIDTH)
    }
}

pub enum Value {
    Typed(Box<Editor>),
    Exact(String),
    /// The options picked, in the order that they were.
    Picked {
        cursor: usize,
        picked: Vec<usize>,
    },
}

impl Value {
    pub fn new(field: &Field, text: &str) -> Self {
        match &field.kind {
            Kind::Exact => Self::Exact(text.to_owned()),
            Kind::Pick(picking, options) => {
                let mut picked: Vec<_> = text
                    .lines()
                    .filter_map(|line| {
                        (0..options.len()).find(|at| field.option_id(*at, options) == Some(line))
                    })
                    .collect();
                if *picking == Picking::One {
                    picked = vec![picked.first().copied().unwrap_or(0)];
                }
                Self::Picked { cursor: picked.first().copied().unwrap_or(0), picked }
            }
            Kind::Text(_) => Self::Typed(Editor::new(&text.replace("\r\n", "\n")).into()),
            Kind::Line(_) | Kind::File => {
                Self::Typed(Editor::new(&text.lines().collect::<Vec<_>>().join(" ")).into())
            }
        }
    }

    pub fn text(&self) -> Option<String> {
        match self {
            Self::Typed(typed) => Some(typed.text().to_owned()),
            Self::Exact(text) => Some(text.clone()),
            Self::Picked { .. } => None,
        }
    }

    /// The options picked, a line each, unless they are what a new form starts with.
    pub fn picks_as_text(&self, field: &Field) -> Option<String> {
        let (Self::Picked { picked, .. }, Kind::Pick(picking, options)) = (self, &field.kind)
        else {
            return None;
        };
        let untouched = picked.is_empty() || (*picking == Picking::One && picked[..] == [0]);
        let lines: Vec<_> = picked.iter().filter_map(|at| field.option_id(*at, options)).collect();
        (!untouched).then(|| lines.join("\n"))
    }

    /// Returns whether the field had a use for the key. `width` is that of its rows.
    pub fn press(&mut self, field: &Field, key: KeyEvent, width: usize) -> bool {
        let vertical = matches!(key.code, KeyCode::Up | KeyCode::Down);
        match (self, &field.kind) {
            (Self::Typed(typed), _) => return typed.press(key, width),
            (Self::Picked { .. }, _) if vertical && field.is_inline() => return false,
            (Self::Picked { cursor, picked }, Kind::Pick(picking, options)) => {
                let count = options.len().max(1);
                match key.code {
                    KeyCode::Char(' ') if *picking != Picking::One && picked.contains(cursor) => {
                        picked.retain(|other| other != cursor);
                    }
                    KeyCode::Char(' ') if *picking != Picking::One => picked.push(*cursor),
                    KeyCode::Down | KeyCode::Right | KeyCode::Char('j' | 'l') => {
                        *cursor = (*cursor + 1) % count
                    }
                    KeyCode::Up | KeyCode::Left | KeyCode::Char('k' | 'h') => {
                        *cursor = (*cursor + count - 1) % count
                    }
                    KeyCode::Char(digit @ '1'..='9') => {
                        *cursor = (digit as usize - '1' as usize).min(count - 1)
                    }
                    _ => return false,
                }
                if *picking == Picking::One {
                    *picked = vec![*cursor];
                }
                picked.retain(|option| *option < options.len());
            }
            _ => return false,
        }
        true
    }
}
