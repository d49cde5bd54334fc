//! The agents view in the app: one room's agents or every room's, and one agent's output or calls.

use std::rc::Rc;

use super::Topic;
use crate::{
    app::{
        commands::{BACK, Command, OPEN},
        context::Context,
        intent::Planned,
        rooms::OpenRoom,
        scene::Scene,
    },
    layout::{
        agents::{self, Cells, Columns},
        geometry::PaneId,
        lines::muted,
        source::{Filter, Item, ItemKey, Source},
        view::View,
    },
    protocol::ParticipantId,
    room::LinkState,
    text::{self, Line, Needle, Tone},
    writes::unblocking::Reassignment,
};

pub const SHOW: Command =
    Command::new("roster", "Show the agents: of this room, or of all rooms", show)
        .keys("m")
        .live_hint(hint)
        .also("members people participants who team status");

/// The findings that are named above an agent's calls.
const FINDINGS_SHOWN: usize = 2;

/// Rows that stay at the top of a page, and the items that scroll beneath them.
pub type Rows = (Vec<Line>, Rc<dyn Source>);

/// A room may have a thousand agents, so only the rows that are asked for are laid out.
struct Table {
    columns: Columns,
    rows: Vec<Row>,
}

struct Row {
    /// With the lines that go below the agent's own.
    item: Item,
    above: Vec<Line>,
    cells: Option<Cells>,
}

impl Table {
    fn item(&self, index: usize) -> Vec<Item> {
        let Row { item, above, cells } = &self.rows[index];
        let own = cells.as_ref().map(|cells| self.columns.filled(cells));
        let mut lines: Vec<_> =
            above.iter().cloned().chain(own).chain(item.lines.clone()).collect();
        lines.resize(lines.len().max(1), Line::new());
        vec![Item { lines, ..item.clone() }]
    }
}

impl Source for Table {
    fn count(&self) -> usize {
        self.rows.len()
    }

    fn key(&self, index: usize) -> ItemKey {
        self.rows[index].item.key.clone()
    }

    fn find(&self, key: &ItemKey) -> Result<usize, usize> {
        self.rows.iter().position(|row| row.item.key == *key).ok_or(0)
    }

    fn rows(&self, index: usize, width: usize) -> Vec<Line> {
        self.item(index).rows(0, width)
    }

    fn contains(&self, index: usize, needle: &Needle) -> bool {
        Source::contains(&self.item(index), 0, needle)
    }

    fn passes(&self, index: usize, filter: &Filter) -> bool {
        self.item(index).passes(0, filter)
    }
}

/// Opens the view, or switches it between this room and all of them.
fn show(scene: Scene) -> Planned {
    let all = match scene.overlays.page().map(|page| &page.topic) {
        Some(Topic::Agents { all }) => !all || scene.cx.open().is_none(),
        _ => scene.panes.in_inbox(),
    };
    Ok(Topic::Agents { all }.opening())
}

fn hint(scene: Scene) -> Option<&'static str> {
    match scene.overlays.page().map(|page| &page.topic) {
        Some(Topic::Agents { all: false }) => Some("all rooms"),
        Some(Topic::Agents { all: true }) => scene.cx.open().map(|_| "this room"),
        _ => (scene.is_at(PaneId::Stalls) || scene.is_at(PaneId::Inbox)).then_some("agents"),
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

pub fn table(cx: &Context, all: bool, width: usize) -> Rows {
    let is_listed = |open: &&OpenRoom| match all {
        true => !open.is_forgotten(),
        false => cx.rooms.current == Some(open.index),
    };
    let rooms = cx.rooms.iter().filter(is_listed);
    let mut rooms: Vec<_> = rooms.map(|it| (it.index, it, cx.view_of(it, width))).collect();
    rooms.sort_by_key(|(_, it, _)| it.stalls.groups.is_empty());
    let columns = Columns::fitting(rooms.iter().map(|(.., view)| *view), width);
    let mut rows = Vec::new();
    for (index, open, view) in rooms {
        let room = view.room;
        let first = rows.len();
        for agent in room.agents(view.now) {
            let id = &agent.member.id;
            let stall = open.stalls.groups.iter().find(|it| it.blocker.as_ref() == Some(id));
            let stall = stall.map(|group| Line::of(format!("  ▲ {}", group.headline), Tone::Warn));
            let below = stall.map(|line| line.hanging(4)).into_iter().collect();
            let item = Item {
                people: view.members([id]),
                state: agent.doing.word().to_owned(),
                needs_me: room.people.is_me(id) && !agent.owes.is_empty(),
                ..Item::new(ItemKey::Agent(index, id.clone()), below)
            };
            rows.push(Row { item, above: Vec::new(), cells: Some(Cells::of(view, &agent)) });
        }
        if rows.len() == first {
            let item = Item::new(ItemKey::Room(index), Vec::new());
            rows.push(Row { item, above: Vec::new(), cells: None });
        }
        let gap = (first > 0).then(Line::new);
        let heading = gap.into_iter().chain([Line::of(room.name(), Tone::Heading)]).filter(|_| all);
        rows[first].above.extend(heading.chain(staleness(view)));
        if let Some(last) = rows.last_mut() {
            last.item.lines.extend(agents::notes(view));
        }
    }
    (vec![columns.heading()], Rc::new(Table { columns, rows }))
}

/// What stays above an agent's calls or output.
fn head(cx: &Context, view: View, id: &ParticipantId) -> Option<Vec<Line>> {
    let stalls = &cx.open()?.stalls;
    let agent = view.room.agents(view.now).into_iter().find(|agent| agent.member.id == *id)?;
    let mut head: Vec<_> = staleness(view).into_iter().chain(agents::facts(view, &agent)).collect();
    let groups = stalls.groups.iter().filter(|group| group.blocker.as_ref() == Some(id));
    for finding in groups.flat_map(|group| &group.findings).take(FINDINGS_SHOWN) {
        let summary = Line::of(format!("▲ {}.", finding.summary), Tone::Warn);
        head.push(summary.with(format!(" {}", finding.evidence), Tone::Plain).hanging(2));
    }
    head.push(Line::new());
    Some(head)
}

pub fn output(cx: &Context, id: &ParticipantId, width: usize) -> Option<Rows> {
    let view = cx.view(width)?;
    let mut lines: Vec<_> = agents::output(view.room.program(id)?).collect();
    if lines.is_empty() {
        lines.push(muted("It has not been started yet."));
    }
    Some((head(cx, view, id)?, Rc::new(Item::each_of(lines))))
}

pub fn calls(cx: &Context, id: &ParticipantId, width: usize) -> Option<Rows> {
    let view = cx.view(width)?;
    let head = head(cx, view, id)?;
    let calls = agents::calls(view, id).into_iter();
    let mut items: Vec<_> =
        calls.map(|(id, lines)| Item::new(ItemKey::Call(id.0), lines)).collect();
    if items.is_empty() {
        items = Item::each_of(vec![muted(agents::no_calls(view))]);
    }
    Some((head, Rc::new(items)))
}

pub fn guide(cx: &Context, guide: &Reassignment) -> Option<Vec<Line>> {
    let room = cx.room()?;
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
    let key = |name| Line::of(cx.key_of(name), Tone::Key);
    lines.extend([
        Line::new(),
        match (next, guide.next(room, &cx.settings.zone)) {
            (None, _) => key(&BACK).with(" goes back: every step is done.", Tone::Muted),
            (_, Ok(_)) => {
                key(&OPEN).with(" shows the next write, and asks before it goes.", Tone::Muted)
            }
            (_, Err(denied)) => Line::of(format!("▲ {}", text::sentence(&denied.why)), Tone::Warn),
        },
    ]);
    Some(lines)
}
