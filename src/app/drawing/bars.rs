//! The single rows round the body: header, tabs, notice and hints.

use ratatui::layout::Rect;

use crate::{
    app::{App, Frame, commands::Name, input::Region},
    client::SeatSource,
    layout::{
        geometry::{Pane, take_top},
        panes::{dotted, inbox, muted},
        screen::{Panel, inset},
    },
    protocol::Support,
    text::{self, Line, Tone, Wash},
};

/// Joins parts, leaving out the least important (the highest rank) until they fit.
fn fitted(mut parts: Vec<(usize, Line)>, width: usize, join: impl Fn(Vec<Line>) -> Line) -> Line {
    loop {
        let line = join(parts.iter().map(|(_, part)| part.clone()).collect());
        let least = parts.iter().enumerate().max_by_key(|(_, (rank, _))| *rank).map(|(at, _)| at);
        match least.filter(|_| line.width() > width && parts.len() > 1) {
            Some(at) => drop(parts.remove(at)),
            None => return line,
        }
    }
}

impl App {
    pub(super) fn header(&self, width: usize) -> Line {
        let Some(view) = self.view() else {
            let scripted = self.rooms.iter().find(|view| view.seat.source == SeatSource::Demo);
            let scripted = muted(scripted.map_or("", |view| view.seat.describe_credential()));
            let facts = dotted([
                muted(text::count(self.rooms.iter().filter(|it| !it.forgotten).count(), "room")),
                scripted,
            ]);
            return Line::spread(
                Line::of(" roomwatch", Tone::Strong),
                facts.with(" ", Tone::Plain),
                width,
            );
        };
        let (room, people) = (&view.room, &view.room.people);
        let link = match &self.playback {
            Some(playback) => {
                let (glyph, when) = (
                    if playback.playing { "▶" } else { "■" },
                    self.zone.to_datetime(playback.now).strftime("%-d %b %H:%M:%S"),
                );
                Line::of(
                    format!(
                        "{glyph} replay {when} · step {} of {}",
                        playback.step + 1,
                        playback.replay.len()
                    ),
                    Tone::Accent,
                )
            }
            None => inbox::link(self.looking_at(view, width)),
        };
        let revision = room.revision.as_ref().map(|revision| {
            match revision.as_str().char_indices().nth_back(7) {
                Some((at @ 2.., _)) if width < 130 => format!("rev …{}", &revision.as_str()[at..]),
                _ => format!("rev {revision}"),
            }
        });
        let protocol = match room.support {
            Some(Support::Coordination | Support::Extended(_)) => "GRP 0.2",
            Some(Support::Base | Support::BaseExtended(_)) => "no coordination",
            _ => "",
        };
        let name = people.me().and_then(|me| people.given_name(me));
        let role = people.my_role().map(|role| format!(" ({role})")).unwrap_or_default();
        let name = name.unwrap_or(if view.seat.token.is_some() { "you" } else { "reader" });
        let read_only = room.is_loaded()
            && self.playback.is_none()
            && self.current.and_then(|at| self.write_block(Some(at))).is_some();
        let credential = if self.playback.is_some() { "" } else { view.seat.describe_credential() };
        let slug = Line::of(format!(" {}", room.name()), Tone::Strong);
        let room_for_facts = width.saturating_sub(slug.width().min(14) + 2);
        let facts = |role: &str| {
            vec![
                (0, link.clone()),
                (4, muted(revision.as_deref().unwrap_or_default())),
                (5, muted(if width >= 100 { protocol } else { "" })),
                (3, Line::of(name, Tone::Plain).truncated(24).with(role, Tone::Muted)),
                (1, Line::of(if read_only { "read-only" } else { "" }, Tone::Warn)),
                (2, muted(credential)),
            ]
        };
        let fits = fitted(facts(&role), usize::MAX, dotted).width() <= room_for_facts;
        let right = fitted(facts(if fits { &role } else { "" }), room_for_facts, dotted)
            .with(" ", Tone::Plain);
        let about = room.about.as_deref().filter(|_| slug.width() + right.width() + 14 < width);
        Line::spread(dotted([slug, Line::of(about.unwrap_or_default(), Tone::Plain)]), right, width)
    }

    pub(super) fn draw_tabs(&self, area: &mut Rect, focus: Pane, frame: &mut Frame) {
        let tabs = |tight| Pane::ALL.map(|pane| (pane, self.tab(pane, focus, tight)));
        let fits = |tabs: &[(Pane, Line)]| {
            tabs.iter().map(|(_, tab)| tab.width()).sum::<usize>() <= area.width.into()
        };
        let tabs =
            [false, true].into_iter().map(tabs).find(|it| fits(it)).unwrap_or_else(|| tabs(false));
        let (first, second) = tabs.split_at(tabs.len() / 2);
        let strips = match area.height {
            ..6 => Vec::new(),
            _ if fits(&tabs) => vec![&tabs[..]],
            14.. => vec![first, second],
            _ => vec![if first.iter().any(|(pane, _)| *pane == focus) { first } else { second }],
        };
        for strip in strips {
            let (row, mut line) = (take_top(area, 1), Line::new());
            for (pane, tab) in strip {
                let at = Rect {
                    x: row.x.saturating_add(line.width() as u16),
                    width: tab.width() as u16,
                    ..row
                };
                frame.shown.regions.push((at, Region::Tab(*pane)));
                line = line.join(tab.clone());
            }
            frame.screen.panels.push(Panel::plain(row, Wash::None, vec![line]));
        }
    }

    /// A `tight` one has no air after it, and no count that calls for nothing.
    fn tab(&self, pane: Pane, focus: Pane, tight: bool) -> Line {
        let (count, tone) = self.view().map_or((0, Tone::Plain), |view| {
            let room = &view.room;
            let urgent_if = |owed: bool| if owed { Tone::Warn } else { Tone::Plain };
            let rounds = || room.open_work().filter_map(|known| known.open_round());
            match pane {
                Pane::Conversation => (view.unread(), Tone::Accent),
                Pane::Actions => (room.open_actions().count(), Tone::Plain),
                Pane::Reviews => {
                    (rounds().count(), urgent_if(rounds().any(|round| room.owes_review(&round))))
                }
                Pane::Artifacts => (room.artifacts.len(), Tone::Plain),
                Pane::Decisions => (
                    room.open_decisions().count(),
                    urgent_if(room.open_decisions().any(|known| known.awaits_me())),
                ),
                Pane::Stalls => (view.stalls.groups.len(), Tone::Warn),
                Pane::Inbox => {
                    (self.rooms.iter().map(|it| it.inbox.open().count()).sum(), Tone::Warn)
                }
                _ => (0, Tone::Plain),
            }
        });
        let turn =
            self.view().and_then(|view| view.room.turn.as_ref()).filter(|_| pane == Pane::Turns);
        let (count, tone) = match turn
            .and_then(|turn| Some((turn.own_grant(), turn.own.as_ref()?.queue_position)))
        {
            Some((Some(_), _)) => ("(yours)".to_owned(), Tone::Good),
            Some((None, place)) => {
                (format!("({})", place.map_or("queued".to_owned(), text::ordinal)), Tone::Accent)
            }
            None if count > 0 && !(tight && tone == Tone::Plain) => (format!("({count})"), tone),
            None => Default::default(),
        };
        let tab = Line::of(" ", Tone::Plain)
            .join(self.pane_title(pane, if pane == focus { Tone::Strong } else { Tone::Muted }));
        let air = if tight && pane != focus { "" } else { " " };
        tab.with(count, tone).with(air, Tone::Plain).washed(if pane == focus {
            Wash::Selected
        } else {
            Wash::None
        })
    }

    pub(super) fn pane_title(&self, pane: Pane, tone: Tone) -> Line {
        let key = self.keymap.first_key(Name::showing(pane)).map(|key| format!("{key} "));
        Line::of(key.unwrap_or_default(), Tone::Key).with(pane.name(), tone)
    }

    pub(super) fn notice_rows(&self, width: u16, most: usize) -> Vec<Line> {
        let sending = self.writing(self.current).outbox.sending();
        let line = match (&self.notice, sending) {
            (Some(notice), _) => {
                let evidence = notice.unknown.as_ref().and_then(|key| self.evidence(key));
                let evidence = evidence.map(|words| format!(" {words}")).unwrap_or_default();
                // The host's words can be any length, and the evidence must still fit.
                let room =
                    (usize::from(width.saturating_sub(12)) * most).saturating_sub(evidence.len());
                Line::of(&notice.text, notice.tone).truncated(room).with(evidence, Tone::Strong)
            }
            (None, Some((what, since))) => {
                let waited = self.sight().now.duration_since(since).as_secs();
                let waited = if waited > 0 { format!(" ({waited}s)") } else { String::new() };
                Line::of(format!("… Sending: {what}{waited}"), Tone::Accent)
            }
            (None, None) => return Vec::new(),
        };
        inset([line.hanging(2)], width).into_iter().take(most).collect()
    }

    pub(super) fn hint_bar(&self, width: usize) -> Line {
        let hint = |(at, (key, words)): (usize, (String, &str))| {
            // The ways out, and the way to every other command, are the last to go.
            let rank = match words {
                "help" | "back" => 0,
                "quit" if self.overlays.is_empty() => 0,
                "source" => usize::MAX,
                "filter" => usize::MAX - 1,
                "search" => usize::MAX - 2,
                _ => at + 1,
            };
            (rank, Line::of(format!(" {key}"), Tone::Key).with(format!(" {words} "), Tone::Muted))
        };
        let hints = self.hints().into_iter().enumerate().map(hint).collect();
        fitted(hints, width, |hints| hints.into_iter().fold(Line::new(), Line::join))
    }
}
