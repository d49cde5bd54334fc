//! Searching every room from the inbox, as the words are typed.

use std::{collections::VecDeque, ops::ControlFlow, sync::Arc};

use ratatui::layout::Rect;

use super::{
    Drawn, Edit, Overlay, Placement, Topic, options,
    query_box::{QueryBox, Typed, listed},
};
use crate::{
    app::{
        Frame,
        background::{Background, Later},
        commands::{Scope, TYPING},
        context::Context,
        desk,
        intent::{Destination, Intent},
        panes::inbox::is_long_message,
    },
    client::{Seat, SeatSource},
    inbox::recap,
    layout::{
        lines::muted,
        screen::{Border, Panel, indented, inside},
    },
    room::{Location, Room, Subject},
    search::{self, Found, Hit, Query},
    store::Store,
    text::{self, Line, Tone, Wash},
};

/// Rooms are searched a few at a time, so that the first hits show at once and a key ends the rest.
const ROOMS_AT_ONCE: usize = 6;
const MOST_HITS: usize = 500;
const HINT: &str = "words, or a \"phrase\"";

#[derive(Default)]
pub struct Finder {
    typed: QueryBox,
    /// `None` until the next frame, after a change to what is typed.
    search: Option<Search>,
    /// It may be of an earlier search, and the next waits for it all the same.
    running: Option<Later<Vec<Found>>>,
    /// While the search goes on, it may be past the rows that there are so far.
    cursor: usize,
    /// `Enter` came before the hit under the cursor.
    is_chosen: bool,
}

#[derive(Default)]
struct Search {
    /// `None` while there is nothing to search for.
    query: Option<Query>,
    /// By their numbers, the most lately active first.
    rooms_left: VecDeque<usize>,
    is_running: bool,
    rows: Vec<Row>,
    in_part: Vec<String>,
    unread_versions: usize,
}

/// With no hit, it is the room's own name or purpose that matches.
struct Row {
    room: usize,
    hit: Option<Hit>,
}

impl Search {
    fn begin(typed: &str, cx: &Context) -> Self {
        let Ok(query) = Query::new(typed) else { return Self::default() };
        let mut rooms: Vec<_> = cx.rooms.saved().collect();
        rooms.sort_by_key(|open| {
            std::cmp::Reverse(open.room.history.iter().next_back().map(|last| last.entry.at))
        });
        let is_named = |room: &Room| {
            query.matches(room.name()) || room.about.as_deref().is_some_and(|it| query.matches(it))
        };
        let named = rooms.iter().filter(|open| is_named(&open.room));
        Self {
            rows: named.map(|open| Row { room: open.index, hit: None }).collect(),
            rooms_left: rooms.iter().map(|open| open.index).collect(),
            query: Some(query),
            ..Self::default()
        }
    }

    fn take(&mut self, found: &Found, cx: &Context) {
        let Some(open) = cx.rooms.saved().find(|it| it.room.address == found.address) else {
            return;
        };
        let hits = found.hits.iter().take(MOST_HITS.saturating_sub(self.rows.len()));
        self.rows.extend(hits.map(|hit| Row { room: open.index, hit: Some(hit.clone()) }));
        self.unread_versions = self.unread_versions.saturating_add(found.unread_versions);
        if found.lack.is_some() {
            self.in_part.push(open.room.name().to_owned());
        }
    }

    fn is_full(&self) -> bool {
        self.rows.len() >= MOST_HITS
    }

    fn goes_on(&self) -> bool {
        !self.is_full() && (self.is_running || !self.rooms_left.is_empty())
    }

    fn note(&self) -> Line {
        match &self.query {
            None => muted("Finds talk, reviews, results and the versions that you have opened."),
            Some(_) if self.goes_on() => muted("Searching…"),
            Some(_) if self.is_full() => Line::of(
                format!("These are the first {MOST_HITS}. Add a word to narrow them."),
                Tone::Warn,
            ),
            Some(_) => {
                let nothing = if self.rows.is_empty() { "Nothing matches. " } else { "" };
                let left_out = search::of_unread_versions(self.unread_versions);
                let rest = nothing.to_owned()
                    + &left_out.map(|it| text::sentence(&it)).unwrap_or_default();
                if self.in_part.is_empty() {
                    return muted(rest);
                }
                let rooms = text::list(&self.in_part);
                Line::of(format!("Searched only in part: {rooms}. "), Tone::Warn).join(muted(rest))
            }
        }
    }
}

fn search_rooms(
    store: Option<Store>,
    rooms: &[(Arc<Seat>, Arc<Room>)],
    query: &Query,
) -> Vec<Found> {
    let mut all = Vec::new();
    let mut saved = Vec::new();
    for (seat, room) in rooms {
        match store.is_some() && seat.source == SeatSource::Saved {
            true => saved.push(Seat::clone(seat)),
            false => all.push(search::search_unsaved(room, query)),
        }
    }
    if let Some(store) = store {
        search::search(
            &store,
            &saved,
            query,
            |found| found,
            |found| {
                all.push(found);
                ControlFlow::Continue(())
            },
        );
    }
    all
}

impl Row {
    /// Whose words they are and where, and then the words.
    fn lines(&self, cx: &Context, query: &Query, width: usize) -> [Line; 2] {
        let room = &cx.rooms[self.room].room;
        let name = Line::of(room.name(), Tone::Heading);
        let Some(hit) = &self.hit else {
            let about = room.about.as_deref().map(text::opening).unwrap_or_default();
            return [name.with("  the room", Tone::Muted), indented("  ", muted(about))];
        };
        let time = recap::moment(hit.origin.at, cx.clock.in_room(room), &cx.settings.zone);
        let source = name.with(format!("  {}", hit.source()), Tone::Muted);
        let mut words = Line::of("  ", Tone::Plain);
        let mut done = 0;
        for mark in query.marks(&hit.excerpt) {
            words.push(&hit.excerpt[done..mark.start], Tone::Plain);
            words.push_span(&hit.excerpt[mark.clone()], Tone::Plain, Wash::Match, false);
            done = mark.end;
        }
        words.push(&hit.excerpt[done..], Tone::Plain);
        [Line::spread(source, Line::of(time, Tone::Faint), width), words]
    }

    fn going_there(&self, query: &Query) -> Intent {
        let Some(hit) = self.hit.clone() else { return Intent::Go(Destination::Room(self.room)) };
        let words = query.words_in(&hit.excerpt).unwrap_or_default().to_owned();
        let in_the_room = Intent::plan(move |scene| {
            let room = &scene.cx.require_open()?.room;
            let subject = subject_in(room, &hit);
            // What is opened may be on its way from the disk or the host still.
            let opening = match &hit.origin.location {
                Location::Version { artifact, number } => desk::reading(artifact.clone(), *number),
                Location::Review { action: None, .. } => desk::opening(subject.clone()),
                Location::Option(decision, place) => options::reading(*decision, *place),
                Location::Message(_) if is_read_in_place(room, &subject, &hit) => Intent::Nothing,
                _ => Topic::Subject(subject.clone()).opening(),
            };
            Ok(Intent::Go(Destination::Subject(subject))
                .then(opening)
                .then(Intent::Seek(words.clone())))
        });
        Intent::Go(Destination::RoomInPassing(self.room)).then(in_the_room)
    }
}

/// The conversation shows a short message whole, but not the reason for a vote.
fn is_read_in_place(room: &Room, subject: &Subject, hit: &Hit) -> bool {
    hit.origin.within.is_none() && !is_long_message(room, subject)
}

/// A message that was saved without its number is found by its time.
fn subject_in(room: &Room, hit: &Hit) -> Subject {
    let is_it = |entry: &crate::protocol::Entry| entry.is_message() && entry.at == hit.origin.at;
    let by_time = || room.history.iter().rev().find(|logged| is_it(&logged.entry));
    let found = (hit.origin.location == Location::Message(None)).then(by_time).flatten();
    found.map_or_else(|| hit.origin.location.subject(), |logged| Subject::Entry(logged.key))
}

impl Finder {
    fn rows(&self) -> &[Row] {
        self.search.as_ref().map_or(&[], |search| &search.rows)
    }

    fn may_find_more(&self) -> bool {
        self.search.as_ref().is_none_or(Search::goes_on)
    }

    fn selected(&self) -> usize {
        self.cursor.min(self.rows().len().saturating_sub(1))
    }

    /// The row that the keys so far lead to, which may be still to come.
    fn meant(&self) -> usize {
        if self.may_find_more() { self.cursor } else { self.selected() }
    }

    fn step(&mut self, by: isize) {
        self.cursor = self.meant().saturating_add_signed(by);
    }
}

impl Overlay for Finder {
    fn placement(&self) -> Placement {
        Placement::Float
    }

    fn scope(&self) -> &'static Scope {
        &TYPING
    }

    fn follow(&mut self, cx: &Context, background: &mut Background) {
        let search = self.search.get_or_insert_with(|| Search::begin(self.typed.text(), cx));
        if let Some(running) = self.running.clone() {
            let Some(all) = running.get() else { return };
            self.running = None;
            if std::mem::take(&mut search.is_running) {
                for found in all {
                    search.take(found, cx);
                }
            }
        }
        let Some(query) = search.query.clone().filter(|_| search.goes_on()) else { return };
        let next = search.rooms_left.drain(..ROOMS_AT_ONCE.min(search.rooms_left.len()));
        let rooms = next.map(|at| (cx.rooms[at].seat.clone(), cx.rooms[at].room.clone()));
        let rooms: Vec<_> = rooms.collect();
        let store = cx.settings.store.clone().filter(|_| cx.settings.config.keep_rooms);
        self.running = Some(background.start(move || search_rooms(store, &rooms, &query)));
        search.is_running = true;
    }

    fn draw(&self, cx: &Context, terminal: &mut Rect, frame: &mut Frame) -> Drawn {
        // The header and the hints stay in sight.
        let height = terminal.height.saturating_sub(2);
        let area =
            Rect::new(terminal.x, terminal.y + terminal.height.min(1), terminal.width, height);
        let inner = inside(area);
        let width = usize::from(inner.width).saturating_sub(2);
        let mut rows = self.typed.draw('/', HINT, inner, frame);

        let fit = (usize::from(inner.height).saturating_sub(3) / 2).max(1);
        let selected = self.selected();
        if let Some(query) = self.search.as_ref().and_then(|search| search.query.as_ref()) {
            let shown = self.rows().iter().enumerate().skip(selected / fit * fit).take(fit);
            for (place, row) in shown {
                let lines = row.lines(cx, query, width).map(|line| line.truncated(width));
                rows.extend(lines.map(|line| listed(line, place == selected)));
            }
        }
        rows.resize(usize::from(inner.height).saturating_sub(1), Line::new());
        rows.extend(self.search.as_ref().map(|it| indented(" ", it.note().truncated(width))));
        let count = self.rows().len();
        let border = Border {
            focused: true,
            title: Line::of("Search all rooms", Tone::Strong),
            top_right: if count == 0 {
                Line::new()
            } else {
                muted(format!("{} of {count}", selected + 1))
            },
            ..Border::default()
        };
        frame.screen.panels.push(Panel { wash: Wash::Panel, ..Panel::framed(area, border, rows) });
        Drawn::default()
    }

    fn edit(&mut self, edit: &Edit) -> Option<Intent> {
        match self.typed.edit(edit)? {
            Typed::Step(by) => self.step(by),
            Typed::Changed => {
                self.search = None;
                self.is_chosen = false;
                self.cursor = 0;
            }
            Typed::Unchanged => {}
        }
        Some(Intent::Nothing)
    }

    /// With nothing to go to yet it stays open, so that keys typed ahead do not become commands.
    fn submit(&mut self) -> Intent {
        self.is_chosen = true;
        self.take_intent().unwrap_or(Intent::Nothing)
    }

    fn is_catching_up(&self) -> bool {
        self.is_chosen && self.may_find_more()
    }

    fn take_intent(&mut self) -> Option<Intent> {
        let query = self.search.as_ref()?.query.as_ref()?;
        let going = self.rows().get(self.meant()).filter(|_| self.is_chosen)?.going_there(query);
        self.is_chosen = false;
        Some(going)
    }
}
