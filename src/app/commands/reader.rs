//! The commands for reading a document, be it a version or an option.

use super::{Command, REPLAY, Scope};
use crate::{
    app::{
        intent::{Intent, Planned},
        overlays::{Choice, Picker},
        panes::reviews,
        scene::Scene,
    },
    layout::{
        lines::dotted,
        reader::{Heading, Motion, Reader},
    },
    room::Denied,
    text::{Line, Tone, count},
};

pub static READER: Scope = Scope {
    title: "Reading a version or an option",
    beneath: Some(&REPLAY),
    commands: &[
        NEXT_CHANGE,
        Command::new("previous-change", "Go to the previous change", |scene| {
            moving(scene, Motion::PreviousChange)
        })
        .keys("["),
        Command::new(
            "view",
            "Switch view: inline, side by side, unified, full text, rendered",
            |scene| telling(scene, ReaderIntent::NextView),
        )
        .keys("s")
        .hint("view")
        .also("diff split"),
        Command::new("outline", "Go to a heading, or to a line by its number", |scene| {
            reader(scene).map(|_| Intent::plan(outline))
        })
        .keys("#")
        .hint("go to"),
        WRAPPING,
        Command::new("range", "Start or drop a range of lines", |scene| {
            telling(scene, ReaderIntent::Range)
        })
        .keys("v")
        .also("select"),
        Command::new("fold", "Fold or unfold the context here", |scene| {
            telling(scene, ReaderIntent::Fold)
        })
        .keys("o")
        .also("expand collapse"),
        Command::new("fold-all", "Fold or unfold all context", |scene| {
            telling(scene, ReaderIntent::FoldAll)
        })
        .keys("O")
        .also("expand collapse"),
    ],
};

pub const NEXT_CHANGE: Command =
    Command::new("next-change", "Go to the next change, or to what you have not seen", |scene| {
        moving(scene, Motion::NextChange)
    })
    .keys("]")
    .hint("next change");

pub const WRAPPING: Command =
    Command::new("wrapping", "Compare exactly, or fold the changes of wrapping again", |scene| {
        telling(scene, ReaderIntent::Exact)
    })
    .keys("W")
    .also("whitespace");

/// For the document that fills the body.
#[derive(Clone, Copy)]
pub enum ReaderIntent {
    NextView,
    Exact,
    Range,
    DropRange,
    Fold,
    FoldAll,
    GoToLine(usize),
}

impl ReaderIntent {
    pub fn apply(self, reader: &mut Reader) {
        match self {
            Self::NextView => reader.set_view(reader.view().next()),
            Self::Exact => reader.toggle_exact(),
            Self::Range => reader.toggle_range(),
            Self::DropRange => _ = reader.drop_range(),
            Self::Fold => reader.toggle_fold(),
            Self::FoldAll => reader.toggle_all_folds(),
            Self::GoToLine(line) => reader.go_to_line(line),
        }
    }
}

pub fn reader(scene: Scene<'_>) -> Result<&Reader, Denied> {
    scene.overlays.body().and_then(|body| body.reader()).ok_or_else(|| {
        match scene.overlays.desk() {
            Some(_) => "there is no text on screen".into(),
            None => scene.cx.refusal("open a text first", &reviews::SHOW, "lists the reviews"),
        }
    })
}

fn telling(scene: Scene, intent: ReaderIntent) -> Planned {
    reader(scene).map(|_| Intent::Reader(intent))
}

fn moving(scene: Scene, motion: Motion) -> Planned {
    reader(scene).map(|_| Intent::Move(motion))
}

pub fn line_typed(typed: &str) -> Option<Choice> {
    let line = typed.trim().parse().ok()?;
    Some(Choice::new(
        format!("Go to line {line}"),
        Line::new(),
        Intent::Reader(ReaderIntent::GoToLine(line)),
    ))
}

fn outline(scene: Scene) -> Planned {
    let choice = |Heading { level, words, line, changes, open_remarks }| {
        let counts = [(changes, "change", Tone::Accent), (open_remarks, "comment", Tone::Warn)];
        let counts = counts.into_iter().filter(|(number, ..)| *number > 0);
        let counts = counts.map(|(number, noun, tone)| Line::of(count(number, noun), tone));
        let detail = dotted(counts.chain([Line::of(line.to_string(), Tone::Faint)]));
        let indent = "  ".repeat(level.min(6) - 1);
        Choice::new(
            format!("{indent}{words}"),
            detail,
            Intent::Reader(ReaderIntent::GoToLine(line)),
        )
    };
    let choices = reader(scene)?.outline().into_iter().map(choice).collect();
    let picker = Picker::new("Go to a heading, or type a line's number", choices);
    Ok(Intent::open(picker.or_typed(line_typed)))
}
