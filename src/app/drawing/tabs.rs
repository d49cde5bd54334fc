//! The strip of tabs above the panes.

use ratatui::layout::Rect;

use crate::{
    app::{Frame, context::Context, frames::Region, panes::pane, scene::Scene},
    layout::{
        geometry::{PaneId, take_top},
        screen::Panel,
    },
    text::{Line, Tone, Wash},
};

const LONGEST_NAME: usize = 24;

/// A tab, or with no pane the words that say whose the tabs after it are.
type Piece = (Option<PaneId>, Line);

pub fn draw(scene: Scene, area: &mut Rect, focus: PaneId, frame: &mut Frame) {
    let fits = |pieces: &[Piece]| {
        pieces.iter().map(|(_, line)| line.width()).sum::<usize>() <= area.width.into()
    };
    let pieces = |tight| pieces(scene, focus, tight);
    let pieces =
        [false, true].into_iter().map(pieces).find(|it| fits(it)).unwrap_or_else(|| pieces(false));
    let (first, second) = pieces.split_at(pieces.len() / 2);
    let strips = match area.height {
        ..6 => Vec::new(),
        _ if fits(&pieces) => vec![&pieces[..]],
        14.. => vec![first, second],
        _ => vec![if first.iter().any(|(id, _)| *id == Some(focus)) { first } else { second }],
    };
    for strip in strips {
        let row = take_top(area, 1);
        let mut line = Line::new();
        for (id, piece) in strip {
            let x = row.x.saturating_add(line.width() as u16);
            let place = Rect { x, width: piece.width() as u16, ..row };
            frame.shown.regions.extend(id.map(|id| (place, Region::Tab(id))));
            line = line.join(piece.clone());
        }
        frame.screen.panels.push(Panel::plain(row, Wash::None, vec![line]));
    }
}

/// The inbox is of all rooms, so there the other tabs come after the name of theirs.
fn pieces(scene: Scene, focus: PaneId, tight: bool) -> Vec<Piece> {
    let cx = scene.cx;
    let shown = PaneId::ALL.into_iter().filter(|id| scene.panes.has_tab(cx, *id));
    let mut pieces: Vec<_> = shown.map(|id| (Some(id), tab(cx, id, id == focus, tight))).collect();
    if let Some(room) = cx.room().filter(|_| focus == PaneId::Inbox) {
        let name = Line::of(room.name(), Tone::Plain).truncated(LONGEST_NAME);
        let whose = Line::of(" │ ", Tone::Faint).join(name).with(":", Tone::Muted);
        pieces.sort_by_key(|(id, _)| *id != Some(PaneId::Inbox));
        pieces.insert(1, (None, whose));
    }
    pieces
}

/// A `tight` one has no air after it, and no count that calls for nothing.
fn tab(cx: &Context, id: PaneId, has_focus: bool, tight: bool) -> Line {
    let tone = if has_focus { Tone::Strong } else { Tone::Muted };
    let mut tab = Line::of(" ", Tone::Plain).join(title(cx, id, tone));
    if let Some(badge) = pane(id).badge(cx).filter(|badge| !(tight && badge.tone == Tone::Plain)) {
        tab = tab.with(format!("({})", badge.text), badge.tone);
    }
    let air = if tight && !has_focus { "" } else { " " };
    tab.with(air, Tone::Plain).washed(if has_focus { Wash::Selected } else { Wash::None })
}

pub fn title(cx: &Context, id: PaneId, tone: Tone) -> Line {
    let key = cx.settings.keymap.first_key(pane(id).command()).map(|key| format!("{key} "));
    Line::of(key.unwrap_or_default(), Tone::Key).with(pane(id).name(), tone)
}
