//! The attention line: the one thing that most needs the user.

use crate::{
    app::{
        context::Context,
        needs::{self, NEXT_NEED, Pressing},
        scene::Scene,
    },
    layout::{geometry::PaneId, lines::muted, screen::inset},
    room::LinkState,
    text::{Line, Tone, Wash, sentence},
};

/// Why the room cannot be trusted now; failing that, the one thing that most needs the user.
pub fn rows(scene: Scene, width: u16) -> Vec<Line> {
    let Some(doubt) = doubt(scene.cx) else { return vec![need(scene, width.into())] };
    let doubt = match scene.cx.room().filter(|_| scene.is_at(PaneId::Inbox)) {
        Some(room) => format!("{}: {doubt}", room.name()),
        None => doubt,
    };
    let line = Line::of(format!("✗ {doubt}"), Tone::Bad).truncated(usize::from(width) * 3);
    inset([line.hanging(2).washed(Wash::Alert)], width)
}

fn need(scene: Scene, width: usize) -> Line {
    let rooms = &scene.cx.rooms;
    let Some(Pressing { shown, next }) = needs::pressing(scene) else {
        return muted(format!(" ○ {}", needs::all_clear(scene))).truncated(width);
    };
    let place = |index: usize| match rooms.current == Some(index) && !scene.panes.in_inbox() {
        true => String::new(),
        false => format!("{}: ", rooms[index].room.name()),
    };
    let more = rooms.need_count() - 1;
    let more = if more > 0 && width >= 100 { format!("+{more} more  ") } else { String::new() };
    let way = match shown == next {
        true => muted("go there"),
        false => muted(format!("next: {}{}", place(next.0), next.1.what)).truncated(width / 3),
    };
    let key = Line::of(format!("{} ", scene.cx.key_of(&NEXT_NEED)), Tone::Key);
    let go = muted(more).join(key).join(way).with(" ", Tone::Plain);
    let need = format!("{}{}", place(shown.0), shown.1);
    Line::spread(Line::of(" ▲ ", Tone::Warn).with(need, Tone::Strong), go, width)
        .washed(Wash::Alert)
}

/// Why what is on screen may not be so.
fn doubt(cx: &Context) -> Option<String> {
    let room = cx.room()?;
    let why = room.link.trouble.as_deref().unwrap_or("the host has not answered lately");
    match room.link_state(cx.now()) {
        LinkState::Stale { .. } if cx.clock.is_replay() => {
            Some("The room was not being observed at this time.".to_owned())
        }
        // The header says that it is from the disk, and so far nothing has gone wrong.
        _ if room.link.from_disk && room.link.trouble.is_none() => None,
        LinkState::Stale { .. } => Some(format!("Not live: {why}")),
        LinkState::Unreachable => Some(sentence(why)),
        _ => None,
    }
}
