//! The ten panes, and where each goes.

use ratatui::layout::Rect;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Pane {
    Conversation,
    Actions,
    Reviews,
    Turns,
    Artifacts,
    Decisions,
    Stalls,
    Timeline,
    Wire,
    Inbox,
}

impl Pane {
    pub const ALL: [Self; 10] = [
        Self::Conversation,
        Self::Actions,
        Self::Reviews,
        Self::Turns,
        Self::Artifacts,
        Self::Decisions,
        Self::Stalls,
        Self::Timeline,
        Self::Wire,
        Self::Inbox,
    ];

    pub fn name(self) -> String {
        format!("{self:?}")
    }

    pub fn is_on_dashboard(self) -> bool {
        self <= Self::Artifacts
    }
}

/// Whether a terminal is large enough for the five panes at once.
pub fn fits_dashboard(terminal: Rect) -> bool {
    terminal.width >= 120 && terminal.height >= 36
}

/// Work on the left; what there is to read on the right.
pub fn dashboard(mut area: Rect) -> Vec<(Pane, Rect)> {
    let left_width = (area.width / 5 * 2 + 4).min(72).min(area.width);
    let mut left = Rect { width: left_width, ..area };
    (area.x, area.width) = (area.x + left_width, area.width - left_width);
    let height = area.height;
    let turns = take_bottom(&mut left, (height / 4).min(10));
    let actions_height = left.height / 2;
    let actions = take_top(&mut left, actions_height);
    let conversation = take_top(&mut area, height / 2);
    vec![
        (Pane::Conversation, conversation),
        (Pane::Actions, actions),
        (Pane::Reviews, left),
        (Pane::Turns, turns),
        (Pane::Artifacts, area),
    ]
}

pub fn take_top(area: &mut Rect, rows: impl TryInto<u16>) -> Rect {
    let height = rows.try_into().unwrap_or(u16::MAX).min(area.height);
    let top = Rect { height, ..*area };
    (area.y, area.height) = (area.y + height, area.height - height);
    top
}

pub fn take_bottom(area: &mut Rect, rows: impl TryInto<u16>) -> Rect {
    let height = rows.try_into().unwrap_or(u16::MAX).min(area.height);
    area.height -= height;
    Rect { y: area.y + area.height, height, ..*area }
}

pub fn take_right(area: &mut Rect, columns: u16) -> Rect {
    let width = columns.min(area.width);
    area.width -= width;
    Rect { x: area.x + area.width, width, ..*area }
}
