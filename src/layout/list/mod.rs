//! Scrolling and selection for every list. A selection is a key and a position is a key plus a
//! row, so an update moves neither, and a frame costs only the rows that are on it.

mod narrow;
#[cfg(test)]
mod tests;

use std::{ops::Range, rc::Rc};

use self::narrow::{Kept, Search};

use super::{
    reader::Motion,
    screen::indented,
    source::{Filter, Filtered, ItemKey, Source},
};
use crate::text::{Line, Needle, Tone, Wash};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Kind {
    /// Starts at the top, with an item always selected.
    #[default]
    Menu,
    /// Follows the end until the user moves.
    Feed,
    /// Scrolls by rows and selects nothing.
    Text,
}

/// A row of an item.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot {
    pub index: usize,
    pub row: usize,
}

#[derive(Clone, Debug, Default)]
pub struct List {
    kind: Kind,
    /// `None` is the end of a feed, and the start of anything else.
    top: Option<(ItemKey, usize)>,
    selected: Option<ItemKey>,
    /// The user has moved the selection, as opposed to finding it where the app put it.
    chosen: bool,
    width: usize,
    height: usize,
    pub search: Option<Needle>,
    searching: Option<Search>,
    filter: Option<Filter>,
    kept: Option<Kept>,
}

pub struct LaidOut {
    pub rows: Vec<Line>,
    pub span: Range<Spot>,
    /// How many items there are to see, and how many more the filter hides.
    pub count: usize,
    pub hidden: usize,
}

impl List {
    pub fn new(kind: Kind) -> Self {
        Self { kind, width: 76, height: 16, ..Self::default() }
    }

    /// The width that items were last laid out for.
    pub fn width(&self) -> usize {
        self.width
    }

    pub fn filter(&self) -> Option<&Filter> {
        self.filter.as_ref()
    }

    pub fn set_filter(&mut self, filter: Option<Filter>) {
        (self.filter, self.kept, self.searching) = (filter, None, None);
    }

    pub fn is_following(&self) -> bool {
        self.kind == Kind::Feed && self.top.is_none()
    }

    pub fn selected(&self) -> Option<&ItemKey> {
        self.selected.as_ref()
    }

    /// Leaves the selection where it is, until it is next released.
    pub fn forget_choice(&mut self) {
        self.chosen = false;
    }

    /// Lets a selection that the user never made go back to the first item.
    pub fn release(&mut self) {
        if !self.chosen && self.kind == Kind::Menu {
            (self.selected, self.top) = (None, None);
        }
    }

    /// The item that a key would act on: the selected one even if it has just gone, never its
    /// successor in the list. With none selected, a menu offers its first and a feed its last.
    pub fn selection(&self, source: impl FnOnce() -> Rc<dyn Source>) -> Option<ItemKey> {
        self.selected.clone().or_else(|| {
            let source = (self.kind != Kind::Text).then(source)?;
            // A filter that has not met these items yet looks at its first slice of them.
            let items = self.clone().items(&*source);
            let last = items.count().checked_sub(1)?;
            Some(items.key(if self.kind == Kind::Feed { last } else { 0 }))
        })
    }

    pub fn select(&mut self, source: &dyn Source, key: &ItemKey) {
        self.set_filter(None);
        let items = self.items(source);
        if let Ok(index) = items.locate(key) {
            self.reveal(&items, index);
            self.chosen = self.kind == Kind::Feed;
        }
    }

    /// Scrolls to a spot. A feed follows again if its end is then in view.
    pub fn show_from(&mut self, source: &dyn Source, spot: Spot) {
        self.set_filter(None);
        self.selected = None;
        let items = self.items(source);
        self.scroll_to(&items, spot);
    }

    pub fn go(&mut self, source: &dyn Source, motion: Motion) {
        self.searching = None;
        let items = self.items(source);
        let Some(last) = items.count().checked_sub(1) else { return };
        let top = self.top(&items);
        let page = self.height.saturating_sub(1).max(1) as i32;
        let end = self.ahead(&items, top, self.height);
        let at = self.selected_index(&items);
        let selects = self.kind != Kind::Text;
        match (motion, at) {
            // An item taller than the pane is scrolled through before it is left.
            (Motion::Down, Some(at)) if end.index == at && end.row > 0 => self.scroll(&items, 1),
            (Motion::Up, Some(at)) if top.index == at && top.row > 0 => self.scroll(&items, -1),
            (Motion::Down, Some(at)) if at == last && self.kind == Kind::Feed => {
                self.go(source, Motion::Bottom)
            }
            (Motion::Down, Some(at)) if selects => self.reveal(&items, last.min(at + 1)),
            (Motion::Up, Some(at)) if selects => self.reveal(&items, at.saturating_sub(1)),
            (Motion::Up, None) if selects => self.reveal(&items, last_shown(end)),
            (Motion::Down, _) => self.scroll(&items, 1),
            (Motion::Up, _) => self.scroll(&items, -1),
            (Motion::PageDown, _) => self.scroll(&items, page),
            (Motion::PageUp, _) => self.scroll(&items, -page),
            (Motion::Scroll(rows), _) => self.scroll(&items, rows),
            (Motion::Top, _) => {
                self.pin(&items, Spot::default());
                self.choose(&items, 0);
            }
            (Motion::Bottom, _) if self.kind == Kind::Feed => {
                (self.top, self.selected) = (None, None)
            }
            (Motion::Bottom, _) => {
                self.pin(&items, self.last_page(&items));
                self.choose(&items, last);
            }
            (Motion::Click(row), _) => {
                let index = self.ahead(&items, top, row.into()).index;
                if index <= last {
                    self.pin(&items, top);
                    self.choose(&items, index);
                }
            }
            (Motion::NextChange | Motion::PreviousChange, _) => {}
        }
    }

    /// The rows on screen, each behind a gutter that marks the selection.
    pub fn lay_out(
        &mut self,
        source: &dyn Source,
        width: u16,
        height: u16,
        focused: bool,
    ) -> LaidOut {
        (self.width, self.height) = (usize::from(width).saturating_sub(2), height.into());
        if self.is_filtering() && self.kept.as_ref().is_some_and(|kept| kept.holds_for(source)) {
            self.filter_on(source);
        }
        let items = self.items(source);
        let selected = self.selected_index(&items);
        self.selected = selected.map(|at| items.key(at));
        let start = self.top(&items);
        let mut rows = Vec::new();
        let mut end = start;
        while rows.len() < self.height && end.index < items.count() {
            let all = self.rows(&items, end.index);
            let total = all.len();
            let wanted = self.height - rows.len();
            let marked = focused && selected == Some(end.index) && self.kind != Kind::Text;
            rows.extend(
                all.into_iter().skip(end.row).take(wanted).map(|row| self.dress(row, marked)),
            );
            end = match end.row + wanted {
                row if row < total => Spot { row, ..end },
                _ => Spot { index: end.index + 1, row: 0 },
            };
        }
        LaidOut {
            rows,
            span: start..end,
            count: items.count(),
            hidden: source.count() - items.count(),
        }
    }

    fn dress(&self, row: Line, marked: bool) -> Line {
        let row = self.search.as_ref().map(|needle| row.highlighted(needle)).unwrap_or(row);
        // An empty row only parts one item from the next, and a bar is the heading above it.
        match marked && !row.is_empty() && row.wash() != Wash::Bar {
            true => Line::of("▌", Tone::Accent).join(row).washed(Wash::Selected),
            false => indented(" ", row),
        }
    }

    fn rows(&self, items: &Filtered, index: usize) -> Vec<Line> {
        let mut made = items.rows.borrow_mut();
        made.entry(index)
            .or_insert_with(|| items.source.rows(items.real(index), self.width))
            .clone()
    }

    fn selected_index(&self, items: &Filtered) -> Option<usize> {
        let found = self.selected.as_ref().map(|key| items.locate(key).unwrap_or_else(|near| near));
        found.or((self.kind == Kind::Menu).then_some(0)).filter(|_| items.count() > 0)
    }

    fn top(&self, items: &Filtered) -> Spot {
        let spot = match &self.top {
            Some((key, row)) => match items.locate(key) {
                Ok(index) => {
                    Spot { index, row: (*row).min(self.rows(items, index).len().saturating_sub(1)) }
                }
                Err(index) => Spot { index, row: 0 },
            },
            None if self.kind == Kind::Feed => return self.last_page(items),
            None => return Spot::default(),
        };
        // Every item has a row, so only a spot near the end can leave the pane half empty.
        if items.count() - spot.index > self.height {
            spot
        } else {
            spot.min(self.last_page(items))
        }
    }

    fn last_page(&self, items: &Filtered) -> Spot {
        self.behind(items, Spot { index: items.count(), row: 0 }, self.height)
    }

    fn ahead(&self, items: &Filtered, Spot { mut index, row }: Spot, rows: usize) -> Spot {
        let mut row = row + rows;
        while index < items.count() {
            match row.checked_sub(self.rows(items, index).len()) {
                Some(beyond) => (index, row) = (index + 1, beyond),
                None => return Spot { index, row },
            }
        }
        Spot { index, row: 0 }
    }

    fn behind(&self, items: &Filtered, Spot { mut index, mut row }: Spot, rows: usize) -> Spot {
        while row < rows && index > 0 {
            index -= 1;
            row += self.rows(items, index).len();
        }
        Spot { index, row: row.saturating_sub(rows) }
    }

    fn pin(&mut self, items: &Filtered, spot: Spot) {
        let at_start = spot == Spot::default() && self.kind != Kind::Feed;
        self.top =
            (!at_start && spot.index < items.count()).then(|| (items.key(spot.index), spot.row));
    }

    fn choose(&mut self, items: &Filtered, index: usize) {
        (self.selected, self.chosen) = (Some(items.key(index)), true);
    }

    fn scroll_to(&mut self, items: &Filtered, spot: Spot) {
        let last_page = self.last_page(items);
        self.pin(items, spot.min(last_page));
        if self.kind == Kind::Feed && spot >= last_page {
            (self.top, self.selected) = (None, None);
        }
    }

    /// Scrolls by rows, and takes the selection along if it would leave the screen.
    fn scroll(&mut self, items: &Filtered, rows: i32) {
        let top = self.top(items);
        let distance = rows.unsigned_abs() as usize;
        let spot = if rows < 0 {
            self.behind(items, top, distance)
        } else {
            self.ahead(items, top, distance)
        };
        self.scroll_to(items, spot);
        let top = self.top(items);
        let last = last_shown(self.ahead(items, top, self.height)).max(top.index);
        if let Some(at) = self.selected_index(items).filter(|at| !(top.index..=last).contains(at)) {
            self.choose(items, at.clamp(top.index, last).min(items.count() - 1));
        }
    }

    /// Selects an item and scrolls as little as will show it. Of a tall one, that is the near end.
    fn reveal(&mut self, items: &Filtered, index: usize) {
        let top = self.top(items);
        let first = Spot { index, row: 0 };
        let showing_end = self.behind(items, Spot { index: index + 1, row: 0 }, self.height);
        let from_below = self.selected_index(items) == Some(index + 1);
        let spot = if first < top && from_below {
            first.max(showing_end)
        } else {
            top.max(showing_end).min(first)
        };
        self.pin(items, spot);
        self.choose(items, index);
    }
}

fn last_shown(end: Spot) -> usize {
    if end.row > 0 { end.index } else { end.index.saturating_sub(1) }
}
