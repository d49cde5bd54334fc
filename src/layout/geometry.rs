//! The ten panes, and cutting an area up.

use ratatui::layout::Rect;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum PaneId {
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

impl PaneId {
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

    pub fn is_on_dashboard(self) -> bool {
        self <= Self::Decisions
    }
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

pub fn take_left(area: &mut Rect, columns: u16) -> Rect {
    let left = Rect { width: columns.min(area.width), ..*area };
    area.x += left.width;
    area.width -= left.width;
    left
}

pub fn take_right(area: &mut Rect, columns: u16) -> Rect {
    let width = columns.min(area.width);
    area.width -= width;
    Rect { x: area.x + area.width, width, ..*area }
}
