//! The line that a search or a filter is typed on.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::Rect;

use super::{Drawn, Edit, Narrowing, Overlay, Placement, cell, finder::Finder};
use crate::{
    app::{
        Frame,
        commands::{Command, Scope, TYPING},
        context::Context,
        form::typed_rows,
        intent::{Intent, Planned},
        scene::Scene,
        status::Notice,
    },
    layout::{
        filter::Names,
        geometry::PaneId,
        geometry::take_bottom,
        screen::{Panel, inset},
    },
    text::{Editor, Line, Tone, Wash},
};

pub const SEARCH: Command =
    Command::new("search", "Search", search).keys("/").hint("search").also("find");

pub const FILTER: Command =
    Command::new("filter", "Filter by words, a participant or a state", |_| {
        Ok(Intent::plan(filter))
    })
    .keys("f")
    .live_hint(|scene| scene.is_at_dashboard().then_some("filter"))
    .also("only narrow hide");

/// The most rows that a filter's names take.
const NAME_ROWS: usize = 3;

pub struct Prompt {
    purpose: Narrowing,
    typed: Editor,
    /// `None` where all that is typed is only text.
    names: Option<Names>,
}

fn search(scene: Scene) -> Planned {
    if scene.is_at(PaneId::Inbox) {
        return Ok(Intent::open(Finder::default()));
    }
    Ok(Intent::open(Prompt { purpose: Narrowing::Search, typed: Editor::default(), names: None }))
}

fn filter(scene: Scene) -> Planned {
    let state = scene.panes.state(scene.cx, scene.panes.focus);
    let (list, names) = match scene.overlays.body() {
        Some(body) => (body.list(), body.list().map(|_| Names::default())),
        None => (Some(&state.list), scene.panes.focused().filter_names(scene.cx)),
    };
    let typed = Editor::new(list.and_then(|list| list.filter()).map_or("", |filter| &filter.text));
    Ok(Intent::open(Prompt { purpose: Narrowing::Filter, typed, names }))
}

impl Prompt {
    fn refusal(&self) -> Option<String> {
        self.names.as_ref()?.refusal(self.typed.text())
    }

    /// The names that could be meant, or else why there are none and then all of them.
    fn names_line(&self) -> Option<Line> {
        let names = self.names.as_ref()?;
        let offered = names.offered(self.typed.text());
        let is_on_its_way = !offered.is_empty() && offered != names.offered("");
        let refusal = self.refusal().filter(|_| !is_on_its_way);
        let offered = if refusal.is_some() { names.offered("") } else { offered };
        let start = Line::of(refusal.map(|why| why + "  ").unwrap_or_default(), Tone::Warn);
        Some(start.with(offered.join("  "), Tone::Muted)).filter(|line| !line.is_empty())
    }

    fn complete(&mut self) -> Option<()> {
        let before = self.typed.before_cursor();
        let name = self.names.as_ref()?.offered(before).into_iter().next()?;
        before.rsplit(' ').next().filter(|it| it.starts_with('@') || it.starts_with("is:"))?;
        self.typed.press(KeyEvent::new(KeyCode::Char('w'), KeyModifiers::CONTROL), usize::MAX);
        self.typed.insert(&format!("{name} "), false);
        Some(())
    }
}

impl Overlay for Prompt {
    fn placement(&self) -> Placement {
        Placement::Dock
    }

    fn scope(&self) -> &'static Scope {
        &TYPING
    }

    fn draw(&self, _: &Context, area: &mut Rect, frame: &mut Frame) -> Drawn {
        let (label, hint) = match self.purpose {
            Narrowing::Search => (" Search ", ""),
            Narrowing::Filter if self.names.is_none() => (" Filter ", ""),
            Narrowing::Filter => {
                (" Filter ", "words, a \"phrase\", or one of these; tab completes it")
            }
        };
        let dock = take_bottom(area, 1);
        let width = usize::from(dock.width).saturating_sub(label.len());
        let (rows, (column, _)) = typed_rows(&self.typed, hint, width, 1);
        let rows = rows.into_iter().map(|row| Line::of(label, Tone::Key).join(row));
        frame.screen.cursor = cell(dock, label.len() + column, 0);
        frame.screen.panels.push(Panel::plain(dock, Wash::None, rows.collect()));

        let names = inset(self.names_line(), area.width);
        let height = names.len().min(NAME_ROWS).min(usize::from(area.height / 3));
        frame.screen.panels.push(Panel::plain(take_bottom(area, height), Wash::None, names));
        Drawn::default()
    }

    fn edit(&mut self, edit: &Edit) -> Option<Intent> {
        match edit {
            Edit::Key(key) => _ = self.typed.press(*key, usize::MAX),
            Edit::Text(text) => self.typed.insert(text, false),
            Edit::NextField { .. } => self.complete()?,
            Edit::InEditor => return None,
        }
        // Until it makes sense, the last filter that did stays.
        Some(match self.refusal() {
            None => Intent::Narrow(self.purpose, self.typed.text().to_owned()),
            Some(_) => Intent::Nothing,
        })
    }

    fn submit(&mut self) -> Intent {
        match self.refusal() {
            Some(why) if self.names_line().is_some_and(|line| line.text().starts_with(&why)) => {
                Intent::Nothing
            }
            Some(why) => Intent::Tell(Notice::warning_while(move |scene| {
                scene.overlays.prompt()?.refusal().filter(|now| *now == why)
            })),
            None if self.purpose == Narrowing::Search && !self.typed.text().is_empty() => {
                Intent::Close.then(Intent::Find { forward: true })
            }
            None => Intent::Close,
        }
    }

    fn leave(&self) -> Intent {
        Intent::Narrow(self.purpose, String::new())
    }
}
