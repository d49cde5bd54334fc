//! What needs the user, over all rooms: which is most pressing, and going to it.

use super::{
    commands::Command,
    intent::{Destination, Intent, Planned},
    scene::Scene,
    status::Notice,
};
use crate::{
    inbox::{Need, Standing},
    layout::{geometry::PaneId, source::ItemKey},
    room::{Room, Subject},
    text::{self, Tone},
};

/// In seconds. The age of an all-clear is told in these steps, so that a quiet screen stays still.
const AGE_STEP: i64 = 15;

pub const NEXT_NEED: Command =
    Command::new("next-need", "Go to the next thing that needs you", next_need)
        .keys(".")
        .also("attention urgent todo waiting");

/// A need, with the number of its room.
pub type RoomNeed<'a> = (usize, &'a Need);

/// The attention line and the key for the next need both rest on this, so they cannot disagree.
pub struct Pressing<'a> {
    /// The need that is on screen, or else the most urgent.
    pub shown: RoomNeed<'a>,
    pub next: RoomNeed<'a>,
}

/// A message that waits for the user's answer.
pub struct SelectedMention<'a> {
    pub room: usize,
    pub message: Subject,
    pub author: &'a str,
}

/// The mention that is selected in the inbox, or that the user has gone to in its room.
pub fn selected_mention(scene: Scene<'_>) -> Option<SelectedMention<'_>> {
    let rooms = &scene.cx.rooms;
    let (room, message) = match place(scene)? {
        ItemKey::Need(room, id) => (room, rooms[room].inbox.need(&id)?.subject.clone()),
        ItemKey::Subject(subject) | ItemKey::Finding(_, subject, _) => (rooms.current?, subject),
        _ => return None,
    };
    let author = rooms[room].inbox.asker(&message)?;
    Some(SelectedMention { room, message, author })
}

/// What the user has gone to.
fn place(scene: Scene) -> Option<ItemKey> {
    match scene.overlays.body() {
        Some(body) => body.subject().map(ItemKey::Subject),
        None => scene.panes.gone_to(scene.cx),
    }
}

/// Every open need, a room at a time, with the room of the most urgent first.
fn open_needs(scene: Scene<'_>) -> Vec<RoomNeed<'_>> {
    let mut rooms: Vec<_> = scene.cx.rooms.iter().collect();
    rooms.sort_by_cached_key(|open| {
        open.inbox.open().next().map(|need| need.urgency(scene.cx.clock.in_room(&open.room)))
    });
    rooms.into_iter().flat_map(|it| it.inbox.open().map(|need| (it.index, need))).collect()
}

pub fn pressing(scene: Scene<'_>) -> Option<Pressing<'_>> {
    let needs = open_needs(scene);
    let here = scene.cx.rooms.current.filter(|_| !scene.panes.in_inbox());
    let first_here = needs.iter().position(|(index, _)| Some(*index) == here);
    let place = first_here.and_then(|_| place(scene));
    let is_at = |(index, need): &RoomNeed| Some(*index) == here && Some(key_of(need)) == place;
    if let Some(at) = needs.iter().position(is_at) {
        return Some(Pressing { shown: needs[at], next: needs[(at + 1) % needs.len()] });
    }
    let first = *needs.get(first_here.unwrap_or(0))?;
    Some(Pressing { shown: first, next: first })
}

fn next_need(scene: Scene) -> Planned {
    Ok(match pressing(scene) {
        Some(pressing) => going_to(pressing.next),
        None => Intent::Tell(Notice::passing_while(Tone::Plain, |scene| {
            pressing(scene).is_none().then(|| all_clear(scene))
        })),
    })
}

pub fn going_to((index, need): RoomNeed) -> Intent {
    let within = match need.stall {
        Some(_) => Destination::Item(PaneId::Stalls, key_of(need)),
        None => Destination::Subject(need.subject.clone()),
    };
    Intent::Go(Destination::RoomInPassing(index)).then(Intent::Go(within))
}

/// The item that shows a need, in its room.
fn key_of(need: &Need) -> ItemKey {
    match need.stall.clone() {
        Some((rule, blocker)) => ItemKey::Finding(rule, need.subject.clone(), blocker),
        None => ItemKey::Subject(need.subject.clone()),
    }
}

/// The name of each room that may hold a need that is not known, and why.
pub fn doubts(scene: Scene<'_>) -> impl Iterator<Item = (&str, String)> {
    let cx = scene.cx;
    let live = cx.rooms.saved().filter(|_| !cx.clock.is_replay());
    live.filter_map(|it| Some((it.room.name(), it.doubt(cx.clock.in_room(&it.room))?)))
}

/// "Nothing needs you" is said only as far as it is known.
pub fn all_clear(scene: Scene) -> String {
    let cx = scene.cx;
    let doubts: Vec<_> = doubts(scene).collect();
    let needs = cx.rooms.iter().flat_map(|open| open.inbox.all());
    let put_off = needs.filter(|need| matches!(need.standing, Standing::PutOff { .. })).count();
    let here = cx.open().filter(|_| !scene.panes.in_inbox() && !cx.clock.is_replay());
    let block = here.and_then(|open| cx.may_write(Some(open.index)).err());
    let as_of = as_of(scene).unwrap_or_default();
    match (&doubts[..], block) {
        _ if let Some(why) = here.and_then(|open| open.room.link.setback.as_ref()) => {
            why.to_string()
        }
        _ if here.is_some_and(|open| !open.is_known) => "Reading the room…".to_owned(),
        ([(name, why)], _) => format!("Nothing is known to need you; in {name}, {why}."),
        ([_, ..], _) => {
            format!("Nothing is known to need you; {} rooms are not all in view.", doubts.len())
        }
        (_, Some(why)) => format!("Nothing needs you here. Read-only: {why}."),
        _ if put_off > 0 => format!("Nothing needs you now{as_of}; {put_off} put off until later."),
        _ => format!("Nothing needs you{as_of}."),
    }
}

/// A stream that has gone silent looks like a quiet room, so only a read vouches for calm.
fn as_of(scene: Scene) -> Option<String> {
    let clock = &scene.cx.clock;
    let rooms =
        scene.cx.rooms.saved().filter(|open| !open.room.concluded && !open.room.link.is_gone);
    let age = |room: &Room| Some(clock.in_room(room).duration_since(room.link.last_read?));
    let oldest = rooms.filter_map(|open| age(&open.room)).max()?.as_secs();
    let rounded = oldest / AGE_STEP * AGE_STEP;
    (rounded > 0 && !clock.is_replay()).then(|| format!(", as of {} ago", text::age(rounded)))
}
