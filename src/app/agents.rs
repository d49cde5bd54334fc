//! The agents view in the app: one room's agents or every room's, and one agent's calls.

use super::{
    App,
    commands::Name,
    overlays::{Page, Sight, Topic},
    plan::{Planned, locally, propose},
    room_view::RoomView,
};
use crate::{
    layout::{
        geometry::Pane,
        panes::{
            View,
            agents::{self, Columns},
            muted,
        },
        source::{Item, ItemKey},
    },
    protocol::ParticipantId,
    room::LinkState,
    text::{self, Line, Tone},
    writes::unblocking::Reassignment,
};

/// The findings that are named above an agent's calls.
const FINDINGS_SHOWN: usize = 2;

/// Rows that stay at the top of a page, and the items that scroll beneath them.
pub type Rows = (Vec<Line>, Vec<Item>);

impl App {
    /// Opens the view, or switches it between this room and all of them.
    pub(super) fn show_agents(&mut self) {
        let all = match self.topic() {
            Some(Topic::Agents { all }) => !all || self.current.is_none(),
            _ => self.pane == Pane::Inbox,
        };
        let is_agents = |page: &Page| matches!(page.topic, Topic::Agents { .. } | Topic::Agent(_));
        self.overlays.retain(|overlay| !overlay.get().is_some_and(is_agents));
        self.open_page(Topic::Agents { all });
    }

    pub(super) fn topic(&self) -> Option<&Topic> {
        Some(&self.body()?.get::<Page>()?.topic)
    }

    pub(super) fn selected_agent(&self) -> Option<(usize, ParticipantId)> {
        let page = self.body()?.get::<Page>()?;
        match (&page.topic, page.selection()) {
            (Topic::Agent(id), _) => Some((self.current?, id.clone())),
            (_, Some(ItemKey::Agent(room, id))) => Some((room, id)),
            _ => None,
        }
    }

    /// Makes a room the one on screen, and leaves the pages that led to it open.
    pub(super) fn look_into(&mut self, room: usize) {
        if self.current != Some(room) {
            let (pane, pages) = (self.pane, std::mem::take(&mut self.overlays));
            self.switch_to(room);
            (self.pane, self.overlays) = (pane, pages);
        }
    }

    /// What `Enter` does on these pages.
    pub(super) fn going_on(&self) -> Option<Planned> {
        Some(match self.topic()? {
            Topic::Agents { .. } => {
                let (room, id) = self.selected_agent()?;
                locally(move |app| {
                    app.look_into(room);
                    app.open_page(Topic::Agent(id));
                })
            }
            Topic::Guide(guide) => propose(guide.next(&self.view()?.room, &self.zone)),
            _ => return None,
        })
    }

    /// Whether a room's calls are on screen, and so are read more often.
    pub(super) fn shows_calls_of(&self, room: usize) -> bool {
        match self.topic() {
            Some(Topic::Agents { all }) => *all || self.current == Some(room),
            Some(Topic::Agent(_)) => self.current == Some(room),
            _ => false,
        }
    }
}

/// A warning, where the room has not been read lately.
fn staleness(view: View) -> Option<Line> {
    let why = match view.room.link_state(view.now) {
        LinkState::Stale { since } => {
            format!("▲ This is as of {}, the last read.", view.clock(since))
        }
        LinkState::Connecting | LinkState::Unreachable => {
            "▲ The room has not been read.".to_owned()
        }
        _ => return None,
    };
    Some(Line::of(why, Tone::Warn))
}

pub fn table(sight: Sight, all: bool, width: usize) -> Rows {
    let is_current = |view: &RoomView| sight.room_view.is_some_and(|it| std::ptr::eq(it, view));
    let rooms = sight.rooms.iter().enumerate();
    let rooms = rooms.filter(|(_, it)| if all { !it.forgotten } else { is_current(it) });
    let mut rooms: Vec<_> =
        rooms.map(|(index, it)| (index, it, sight.view_of(it, width))).collect();
    rooms.sort_by_key(|(_, it, _)| it.stalls.groups.is_empty());
    let columns = Columns::fitting(rooms.iter().map(|(.., view)| *view), width);
    let mut items = Vec::new();
    for (index, room_view, view) in rooms {
        let (room, first) = (view.room, items.len());
        for agent in room.agents(view.now) {
            let id = &agent.member.id;
            let mut lines = vec![columns.agent(view, &agent)];
            let stall = room_view.stalls.groups.iter().find(|it| it.blocker.as_ref() == Some(id));
            let stall = stall.map(|group| Line::of(format!("  ▲ {}", group.headline), Tone::Warn));
            lines.extend(stall.map(|line| line.hanging(4)));
            items.push(Item {
                people: vec![room.people.name(id)],
                state: agent.doing.word().to_owned(),
                needs_me: room.people.is_me(id) && !agent.owes.is_empty(),
                ..Item::new(ItemKey::Agent(index, id.clone()), lines)
            });
        }
        if items.len() == first {
            items.push(Item::new(ItemKey::Room(index), Vec::new()));
        }
        let gap = (first > 0).then(Line::new);
        let heading = gap.into_iter().chain([Line::of(room.name(), Tone::Heading)]).filter(|_| all);
        items[first].lines.splice(..0, heading.chain(staleness(view)));
        if let Some(last) = items.last_mut() {
            last.lines.extend(agents::notes(view));
            last.lines.resize(last.lines.len().max(1), Line::new());
        }
    }
    (vec![columns.heading()], items)
}

pub fn calls(sight: Sight, id: &ParticipantId, width: usize) -> Option<Rows> {
    let (view, stalls) = (sight.view(width)?, &sight.room_view?.stalls);
    let agent = view.room.agents(view.now).into_iter().find(|agent| agent.member.id == *id)?;
    let mut head: Vec<_> = staleness(view).into_iter().chain(agents::facts(view, &agent)).collect();
    let groups = stalls.groups.iter().filter(|group| group.blocker.as_ref() == Some(id));
    for finding in groups.flat_map(|group| &group.findings).take(FINDINGS_SHOWN) {
        let summary = Line::of(format!("▲ {}.", finding.summary), Tone::Warn);
        head.push(summary.with(format!(" {}", finding.evidence), Tone::Plain).hanging(2));
    }
    head.push(Line::new());
    let calls = agents::calls(view, id).into_iter();
    let mut items: Vec<_> =
        calls.map(|(id, lines)| Item::new(ItemKey::Call(id.0), lines)).collect();
    if items.is_empty() {
        items = Item::each_of(vec![muted(agents::no_calls(view))]);
    }
    Some((head, items))
}

pub fn guide(sight: Sight, guide: &Reassignment) -> Option<Vec<Line>> {
    let room = sight.room()?;
    let mut lines = vec![Line::of(guide.title(room), Tone::Heading), Line::new()];
    let steps = guide.steps(room);
    let next = steps.iter().position(|(_, done)| !done);
    for (place, (words, done)) in steps.into_iter().enumerate() {
        let (mark, tone) = match done {
            true => ("✓", Tone::Good),
            false if next == Some(place) => ("▶", Tone::Accent),
            false => ("○", Tone::Muted),
        };
        lines.push(Line::of(format!("{mark} {}  {words}", place + 1), tone).hanging(5));
    }
    let key = |name| Line::of(sight.keymap.key_of(name), Tone::Key);
    lines.extend([
        Line::new(),
        match (next, guide.next(room, sight.zone)) {
            (None, _) => key(Name::Back).with(" goes back: every step is done.", Tone::Muted),
            (_, Ok(_)) => {
                key(Name::Open).with(" shows the next write, and asks before it goes.", Tone::Muted)
            }
            (_, Err(denied)) => Line::of(format!("▲ {}", text::sentence(&denied.why)), Tone::Warn),
        },
    ]);
    Some(lines)
}
