//! What each room's follower is to read, going by what is on screen.

use super::{desk::Desk, panes::reviews::next_owed, rooms::OpenRoom, scene::Scene};
use crate::{
    layout::geometry::PaneId,
    protocol::{ArtifactId, Pick},
    room::{Focus, Subject},
};

/// Artifacts whose newest version is asked for at once, to learn its number.
const NUMBERED_AT_ONCE: usize = 4;
const READ_AHEAD: usize = 4;

/// In the order of the rooms.
pub fn of_each_room(scene: Scene) -> Vec<Focus> {
    let next_review = scene.overlays.desk().and_then(|_| next_owed(scene)).map(|next| next.room);
    let of_room = |open: &OpenRoom| {
        let is_current = scene.cx.rooms.current == Some(open.index);
        let mut focus = is_current.then(|| on_screen(scene)).flatten().unwrap_or_default();
        if is_current || next_review == Some(open.index) {
            focus.versions.extend(owed_versions(open));
        }
        focus.calls = scene.overlays.body().is_some_and(|it| it.shows_calls(is_current));
        focus.history |= open.inbox.lacks_history();
        if scene.panes.in_inbox() {
            open.recap.add_wants(&mut focus);
        }
        focus
    };
    scene.cx.rooms.iter().map(of_room).collect()
}

/// Both sides of an owed review are read ahead, so that it opens at once.
fn owed_versions(open: &OpenRoom) -> impl Iterator<Item = (ArtifactId, Pick)> {
    let owed = open.duties.iter().filter_map(|duty| Desk::open(&open.room, &duty.subject));
    owed.take(READ_AHEAD).flat_map(|mut desk| {
        desk.resolve_base(&open.room);
        desk.versions()
    })
}

fn on_screen(scene: Scene) -> Option<Focus> {
    let here = scene.in_room().ok()?;
    let room = here.room;
    let newest = |id: &ArtifactId| {
        let version = room.artifacts.get(id)?.artifact.current_revision_id.clone();
        Some((id.clone(), Pick::Id(version)))
    };
    let mut versions: Vec<_> = scene.overlays.iter().flat_map(|it| it.wants(room)).collect();
    versions.extend(here.artifact().ok().and_then(|known| newest(&known.artifact.id)));
    if scene.panes.is_on_screen(PaneId::Artifacts) {
        // While a backlog comes in, each frame has another artifact at the top of the list.
        if !room.link.has_backlog || scene.panes.focus != PaneId::Conversation {
            versions.extend(here.open.preview.desk().into_iter().flat_map(Desk::versions));
        }
        // A backlog of rounds brings most of the numbers with it.
        let unnumbered = if room.link.has_backlog { &[] } else { room.unnumbered_artifacts() };
        versions.extend(unnumbered.iter().take(NUMBERED_AT_ONCE).filter_map(newest));
    }
    let shows_reviews = scene.panes.is_on_screen(PaneId::Reviews);
    let review = shows_reviews.then(|| scene.panes.subject(scene.cx, PaneId::Reviews)).flatten();
    let action = here.subject.into_iter().chain(review).find_map(|subject| match subject {
        Subject::Action(id) | Subject::Round(id, _) => Some(id),
        _ => None,
    });
    Some(Focus {
        on_screen: true,
        history: true,
        receipts: scene.panes.is_on_screen(PaneId::Decisions),
        writing: scene.overlays.forms().next().is_some() || scene.overlays.question().is_some(),
        action,
        versions,
        ..Focus::default()
    })
}
