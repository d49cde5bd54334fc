//! The inbox: what needs the user in every room, and setting a need aside.

pub mod rows;

use jiff::{SignedDuration, Timestamp, civil, tz::TimeZone};
use ratatui::layout::Rect;

use super::{Badge, NOTHING_SELECTED, Pane, PaneState, conversation::marking_read};
use crate::{
    app::{
        Effect,
        commands::{CREATE_ROOM, Command, REPLAY, Scope},
        context::Context,
        desk,
        intent::{Destination, Intent, Planned, show},
        needs::{self, RoomNeed},
        overlays::{Choice, Picker, Topic, detail},
        panes::conversation,
        scene::Scene,
    },
    inbox::{Kind, Need, NeedId, recap},
    layout::{
        contents::Contents, filter::Names, geometry::PaneId, lines::muted, list::List,
        source::ItemKey,
    },
    protocol::Ordinal,
    room::{Denied, Room, Subject, require},
    text::{Line, Tone},
};

const MORNING: civil::Time = civil::time(9, 0, 0, 0);
/// A message longer than this may be folded in the conversation, and hide the line that matters.
const SHORT_LINES: usize = 10;
const SHORT_BYTES: usize = 600;
/// The inbox's rows are long, so only a very wide screen has room beside them.
const ASIDE_FROM: u16 = 64;

pub const SHOW: Command =
    Command::new("rooms", "Show the inbox: what needs you, and all rooms", |_| show(PaneId::Inbox))
        .keys("0")
        .also("home switch recap");

pub static INBOX: Scope = Scope {
    title: "Inbox",
    beneath: Some(&REPLAY),
    commands: &[
        Command::new(
            "dismiss",
            "Dismiss a mention or stall, bring one back, or mark a room as read",
            dismiss,
        )
        .keys("x")
        .live_hint(dismiss_hint)
        .also("ignore archive"),
        PUT_OFF,
        CREATE_ROOM,
    ],
};

const PUT_OFF: Command =
    Command::new("put-off", "Put the selected need off until later", |scene| {
        selected_need(scene).map(|_| Intent::plan(put_off))
    })
    .keys("l")
    .hint("later")
    .also("snooze postpone remind defer");

pub struct Inbox;

impl Pane for Inbox {
    fn name(&self) -> &'static str {
        "Inbox"
    }

    fn command(&self) -> &'static Command {
        &SHOW
    }

    fn scope(&self) -> &'static Scope {
        &INBOX
    }

    fn contents(&self, cx: &Context, _: &List, width: usize) -> Contents {
        let summaries = cx.rooms.saved().map(|open| rows::Summary {
            index: open.index,
            view: cx.view_of(open, width),
            inbox: &open.inbox,
            recap: &open.recap.latest,
        });
        let offer_demo = cx.rooms.iter().next().is_none();
        rows::contents(summaries.collect(), &cx.rooms.offers, offer_demo)
    }

    fn badge(&self, cx: &Context) -> Option<Badge> {
        Badge::count(cx.rooms.need_count(), Tone::Warn)
    }

    fn filter_names(&self, _: &Context) -> Option<Names> {
        Some(Names::of("mine review vote handoff report turn stall mention unread"))
    }

    fn open(&self, cx: &Context, state: &PaneState) -> Planned {
        Ok(match self.selection(cx, &state.list).ok_or(NOTHING_SELECTED)? {
            ItemKey::Room(index) => Intent::Go(Destination::Room(index)),
            ItemKey::Need(index, id) => opening_need(cx, (index, need_in(cx, index, &id)?)),
            ItemKey::Fact(index, subject, version) => opening_fact(index, subject, version),
            ItemKey::Offer(index) => {
                let address = cx.rooms.offers.get(index).ok_or(NOTHING_SELECTED)?;
                Intent::effect(Effect::Watch(address.clone()))
            }
            ItemKey::Demo => Intent::effect(Effect::StartDemo),
            _ => return Err("there is nothing to open here".into()),
        })
    }

    /// The selected thing in full, or else the end of its room's conversation.
    fn aside(&self, cx: &Context, selected: &ItemKey, area: Rect) -> Option<(String, Vec<Line>)> {
        let open = cx.rooms.get(selected.room()?).filter(|_| area.width >= ASIDE_FROM)?;
        let view = cx.view_of(open, area.width.into());
        let subject = match selected {
            ItemKey::Need(_, id) => open.inbox.need(id).map(|need| &need.subject),
            ItemKey::Fact(_, subject, _) => Some(subject),
            _ => None,
        };
        let latest = || {
            let mut talk = conversation::rows::latest(view, open.room.clone(), area.height.into());
            talk.split_off(talk.len().saturating_sub(area.height.into()))
        };
        let lines = subject.and_then(|it| detail(view, it)).map_or_else(latest, |(_, lines)| lines);
        Some((view.room.name().to_owned(), lines))
    }
}

/// Goes to it, and opens it where there is more to read than its pane shows.
fn opening_need(cx: &Context, (index, need): RoomNeed) -> Intent {
    let subject = need.subject.clone();
    needs::going_to((index, need)).then(match need.kind {
        Kind::Review => desk::opening(subject),
        _ if is_long_message(&cx.rooms[index].room, &subject) => Topic::Subject(subject).opening(),
        _ => Intent::Nothing,
    })
}

pub fn is_long_message(room: &Room, subject: &Subject) -> bool {
    let Subject::Entry(key) = subject else { return false };
    let logged = room.history.position(*key).ok().and_then(|at| room.history.get(at));
    let said = logged.and_then(|logged| logged.entry.said.as_deref());
    said.is_some_and(|said| said.len() > SHORT_BYTES || said.lines().count() > SHORT_LINES)
}

fn opening_fact(index: usize, subject: Subject, version: Option<Ordinal>) -> Intent {
    let opening = match (subject.clone(), version) {
        (Subject::Artifact(id), Some(number)) => desk::reading(id, number),
        (round @ Subject::Round(..), _) => desk::opening(round),
        _ => Intent::Nothing,
    };
    let going = [Destination::RoomInPassing(index), Destination::Subject(subject)];
    Intent::All(going.map(Intent::Go).into()).then(opening)
}

fn need_in<'a>(cx: &'a Context, index: usize, id: &NeedId) -> Result<&'a Need, Denied> {
    Ok(cx.rooms[index].inbox.need(id).ok_or("that no longer needs you")?)
}

fn selected_need(scene: Scene<'_>) -> Result<RoomNeed<'_>, Denied> {
    let why = "select something that needs you in the inbox first";
    match scene.selected_in(PaneId::Inbox) {
        Some(ItemKey::Need(index, id)) => Ok((index, need_in(scene.cx, index, &id)?)),
        Some(_) => Err(why.into()),
        None => Err(scene.cx.refusal(why, &SHOW, "shows the inbox")),
    }
}

fn dismiss_hint(scene: Scene) -> Option<&'static str> {
    Some(match selected_need(scene) {
        Ok((_, need)) if need.is_open() => "dismiss",
        Ok(_) => "bring back",
        Err(_) => "mark as read",
    })
}

/// Dismisses a need or brings it back; on a room or its recap, marks that as read.
fn dismiss(scene: Scene) -> Planned {
    if let Some(ItemKey::Room(index) | ItemKey::Fact(index, ..)) = scene.selected_in(PaneId::Inbox)
    {
        let open = &scene.cx.rooms[index];
        let has_news = open.unread() > 0 || !open.recap.latest.facts.is_empty();
        require(has_news, "there is no news in this room")?;
        return Ok(marking_read(scene.cx, index));
    }
    let (index, need) = selected_need(scene)?;
    if need.is_open() && !need.can_be_dismissed() {
        let why = "the room waits for this, so it cannot be dismissed";
        return Err(scene.cx.refusal(why, &PUT_OFF, "puts it off"));
    }
    Ok(setting_aside(index, need.id.clone(), (!need.is_open()).then_some(SignedDuration::ZERO)))
}

fn put_off(scene: Scene) -> Planned {
    let (index, need) = selected_need(scene)?;
    let now = scene.cx.clock.in_room(&scene.cx.rooms[index].room);
    let zone = &scene.cx.settings.zone;
    let mut waits = vec![
        ("In 15 minutes", SignedDuration::from_mins(15)),
        ("In an hour", SignedDuration::from_hours(1)),
        ("In 4 hours", SignedDuration::from_hours(4)),
    ];
    waits.extend(next_morning(now, zone).map(|at| ("In the morning", at.duration_since(now))));
    waits.push(("In a week", SignedDuration::from_hours(7 * 24)));
    let choice = |(label, wait): (&str, SignedDuration)| {
        let until = now.checked_add(wait).unwrap_or(now);
        let late = if need.due.is_some_and(|due| due < until) { "  after it is due" } else { "" };
        let detail = muted(recap::moment(until, now, zone)).with(late, Tone::Warn);
        Choice::new(label, detail, setting_aside(index, need.id.clone(), Some(wait)))
    };
    Ok(Intent::open(Picker::new("Bring it back when?", waits.into_iter().map(choice).collect())))
}

fn next_morning(now: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
    let now = zone.to_datetime(now);
    let day = if now.time() < MORNING { now.date() } else { now.date().tomorrow().ok()? };
    zone.to_timestamp(day.to_datetime(MORNING)).ok()
}

/// The cursor goes on to a neighbour, so that several can be cleared in a row.
fn setting_aside(index: usize, id: NeedId, wait: Option<SignedDuration>) -> Intent {
    Intent::plan(move |scene| {
        let key = ItemKey::Need(index, id.clone());
        let next = open_neighbour(scene, &key).unwrap_or(key);
        Ok(Intent::SetAside(index, id.clone(), wait).then(Intent::Select(PaneId::Inbox, next)))
    })
}

/// The open need below an open one, or else above it.
fn open_neighbour(scene: Scene, key: &ItemKey) -> Option<ItemKey> {
    let source =
        Inbox.contents(scene.cx, &scene.panes.state(scene.cx, PaneId::Inbox).list, 0).source;
    let open_at = |at: usize| {
        let key = (at < source.count()).then(|| source.key(at))?;
        let ItemKey::Need(index, id) = &key else { return None };
        need_in(scene.cx, *index, id).ok()?.is_open().then_some(key)
    };
    let at = source.find(key).ok()?;
    open_at(at)?;
    open_at(at + 1).or_else(|| open_at(at.checked_sub(1)?))
}
