//! The line that a search or a filter is typed on.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::Rect;

use super::{Deed, Drawn, Edit, Overlay, Place, Sight, cell, deed};
use crate::{
    app::{App, Frame, commands::Scope, form::typed_rows},
    inbox::member_names,
    layout::{
        filter::Names,
        geometry::{Pane, take_bottom},
        screen::{Panel, inset},
    },
    text::{Editor, Line, Tone, Wash},
};

/// The most rows that a filter's names take.
const NAME_ROWS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Search,
    Filter,
}

struct Prompt {
    purpose: Purpose,
    typed: Editor,
    /// `None` where all that is typed is only text.
    names: Option<Names>,
}

impl App {
    pub(in crate::app) fn open_prompt(&mut self, purpose: Purpose) {
        let filter = self.with_list(|list, _| list.filter().map(|it| it.text.clone()));
        let filter = filter.filter(|_| purpose == Purpose::Filter);
        let names = filter.is_some().then(|| self.filter_names());
        self.open(Prompt {
            purpose,
            typed: Editor::new(&filter.flatten().unwrap_or_default()),
            names,
        });
    }

    fn filter_names(&self) -> Names {
        if self.body().is_some() {
            return Names::default();
        }
        let people = self.view().filter(|_| self.pane != Pane::Inbox).map(|view| {
            let names: std::collections::BTreeSet<_> = member_names(&view.room).collect();
            names.into_iter().map(str::to_owned).collect()
        });
        Names::of(self.pane, people)
    }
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
    fn place(&self) -> Place {
        Place::Dock
    }

    fn scope(&self) -> Option<Scope> {
        Some(Scope::Typing)
    }

    fn draw(&self, _: Sight, area: &mut Rect, frame: &mut Frame) -> Drawn {
        let (label, hint) = match self.purpose {
            Purpose::Search => (" Search ", ""),
            Purpose::Filter if self.names.is_none() => (" Filter ", ""),
            Purpose::Filter => {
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

    fn edit(&mut self, edit: Edit) -> Option<Deed> {
        match edit {
            Edit::Key(key) => _ = self.typed.press(key, usize::MAX),
            Edit::Text(text) => self.typed.insert(text, false),
            Edit::NextField { .. } => self.complete()?,
        }
        // Until it makes sense, the last filter that did stays.
        let text = self.refusal().is_none().then(|| self.typed.text().to_owned());
        let purpose = self.purpose;
        deed(move |app| text.into_iter().for_each(|text| app.narrow(purpose, &text)))
    }

    fn submit(&self) -> Option<Deed> {
        if let Some(why) = self.refusal() {
            let is_shown = self.names_line().is_some_and(|line| line.text().starts_with(&why));
            let still = move |app: &App| app.top::<Self>()?.refusal().filter(|now| *now == why);
            return deed(|app| app.warn_while(still)).filter(|_| !is_shown);
        }
        let searches = self.purpose == Purpose::Search && !self.typed.text().is_empty();
        deed(move |app| {
            app.overlays.pop();
            if searches {
                app.find(true);
            }
        })
    }

    fn leave(&self) -> Option<Deed> {
        let purpose = self.purpose;
        deed(move |app| app.narrow(purpose, ""))
    }
}
