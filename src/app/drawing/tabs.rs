//! The strip of tabs above the panes.

use ratatui::layout::Rect;

use crate::{
    app::{Frame, context::Context, frames::Region, panes::pane},
    layout::{
        geometry::{PaneId, take_top},
        screen::Panel,
    },
    text::{Line, Tone, Wash},
};

pub fn draw(cx: &Context, area: &mut Rect, focus: PaneId, frame: &mut Frame) {
    let tabs = |tight| PaneId::ALL.map(|id| (id, tab(cx, id, id == focus, tight)));
    let fits = |tabs: &[(PaneId, Line)]| {
        tabs.iter().map(|(_, tab)| tab.width()).sum::<usize>() <= area.width.into()
    };
    let tabs =
        [false, true].into_iter().map(tabs).find(|it| fits(it)).unwrap_or_else(|| tabs(false));
    let (first, second) = tabs.split_at(tabs.len() / 2);
    let strips = match area.height {
        ..6 => Vec::new(),
        _ if fits(&tabs) => vec![&tabs[..]],
        14.. => vec![first, second],
        _ => vec![if first.iter().any(|(id, _)| *id == focus) { first } else { second }],
    };
    for strip in strips {
        let row = take_top(area, 1);
        let mut line = Line::new();
        for (id, tab) in strip {
            let x = row.x.saturating_add(line.width() as u16);
            frame
                .shown
                .regions
                .push((Rect { x, width: tab.width() as u16, ..row }, Region::Tab(*id)));
            line = line.join(tab.clone());
        }
        frame.screen.panels.push(Panel::plain(row, Wash::None, vec![line]));
    }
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
    Line::of(key.unwrap_or_default(), Tone::Key).with(id.name(), tone)
}
