//! Sharing the body of the screen among the panes that have something to show.

use ratatui::layout::Rect;

use super::geometry::{PaneId, take_right, take_top};

const BORDER: u16 = 2;
/// A pane with less of its content in view than this is left out.
const FEWEST_ROWS: u16 = 2;
const TWO_COLUMNS_FROM: u16 = 96;
const WIDEST_LEFT: u16 = 80;
/// Down the left, in this order.
const WORK: [PaneId; 4] = [PaneId::Actions, PaneId::Reviews, PaneId::Turns, PaneId::Decisions];

/// A pane, and the height that would show all of it.
type Wish = (PaneId, u16);

/// Whether a terminal is large enough for several panes at once.
pub fn fits(terminal: Rect) -> bool {
    terminal.height >= if terminal.width >= TWO_COLUMNS_FROM { 26 } else { 40 }
}

/// Work on the left and the conversation on the right, or a little work above the conversation.
///
/// `rows` says how many rows a pane's content takes in an area of some width. One with none is left
/// out, unless it is the conversation or has the focus.
pub fn arrange(
    area: Rect,
    focus: PaneId,
    rows: impl Fn(PaneId, u16) -> usize,
) -> Vec<(PaneId, Rect)> {
    let wish = |pane, column: Rect| {
        let rows = rows(pane, column.width.saturating_sub(BORDER)).min(area.height.into()) as u16;
        let stays = pane == focus || pane == PaneId::Conversation;
        (rows > 0 || stays)
            .then(|| (pane, rows.max(if rows == 0 { FEWEST_ROWS } else { 1 }) + BORDER))
    };
    let wishes = |panes: &[PaneId], column| -> Vec<Wish> {
        panes.iter().filter_map(|pane| wish(*pane, column)).collect()
    };
    let mut left = area;
    let right = take_right(
        &mut left,
        area.width - (area.width / 5 * 2 + 4).min(WIDEST_LEFT).min(area.width),
    );
    let mut work = wishes(&WORK, left);
    let artifacts = wish(PaneId::Artifacts, left);
    let work_height = work.iter().map(|(_, height)| usize::from(*height)).sum::<usize>();
    let all_height = work_height + artifacts.map_or(0, |(_, height)| height.into());
    // The conversation grows, so it asks for all that it can get and the others do not move with it.
    let conversation = (PaneId::Conversation, area.height);

    if area.width < TWO_COLUMNS_FROM || all_height <= usize::from(area.height) * 2 / 5 {
        let mut all = wishes(&[&WORK[..], &[PaneId::Artifacts]].concat(), area);
        all.push(conversation);
        return stack(area, all, focus);
    }
    let mut talk = vec![conversation];
    // The comparison under the artifacts reads best where it is wide, and can use any height.
    if work_height + usize::from(artifacts.map_or(0, |(_, height)| height.min(area.height / 3)))
        <= area.height.into()
    {
        work.extend(artifacts);
    } else {
        talk.extend(wish(PaneId::Artifacts, right));
    }
    [stack(left, work, focus), stack(right, talk, focus)].concat()
}

/// Deals out rows in turn to the panes that want more, so that the short ones are whole. What is
/// left over goes to the last.
fn stack(mut column: Rect, mut wishes: Vec<Wish>, focus: PaneId) -> Vec<(PaneId, Rect)> {
    let least = |(_, height): &Wish| (*height).min(FEWEST_ROWS + BORDER);
    while wishes.iter().map(least).sum::<u16>() > column.height && wishes.len() > 1 {
        let can_go = |(pane, _): &Wish| *pane != focus && *pane != PaneId::Conversation;
        let other = || wishes.iter().position(|(pane, _)| *pane != focus);
        wishes.remove(wishes.iter().rposition(can_go).or_else(other).unwrap_or(0));
    }
    let mut heights: Vec<_> = wishes.iter().map(least).collect();
    let mut spare = column.height.saturating_sub(heights.iter().sum());
    while spare > 0 && wishes.iter().zip(&heights).any(|((_, wish), height)| height < wish) {
        for ((pane, wish), height) in wishes.iter().zip(&mut heights) {
            let share = match (*pane == focus, *pane == PaneId::Conversation) {
                (true, false) => 5,
                (true, true) => 3,
                (false, true) => 2,
                (false, false) => 1,
            };
            let more = share.min(wish - *height).min(spare);
            (*height, spare) = (*height + more, spare - more);
        }
    }
    if let Some(last) = heights.last_mut() {
        *last += spare;
    }
    wishes
        .iter()
        .zip(heights)
        .map(|((pane, _), height)| (*pane, take_top(&mut column, height)))
        .collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::{PaneId::*, *};

    /// `rows` are those of the first six panes, in their order.
    fn arranged(width: u16, height: u16, focus: PaneId, rows: [usize; 6]) -> Vec<(PaneId, Rect)> {
        arrange(Rect::new(0, 3, width, height), focus, |pane, _| rows[pane as usize])
    }

    fn sizes(panes: Vec<(PaneId, Rect)>) -> Vec<(PaneId, u16, u16)> {
        panes.into_iter().map(|(pane, area)| (pane, area.width, area.height)).collect()
    }

    #[test]
    fn empty_panes_give_way_until_they_have_the_focus() {
        let arranged = |focus, rows| sizes(arranged(120, 26, focus, rows));
        assert_eq!(arranged(Conversation, [0; 6]), [(Conversation, 120, 26)]);
        assert_eq!(arranged(Turns, [0; 6]), [(Turns, 120, 4), (Conversation, 120, 22)]);
        assert_eq!(
            arranged(Conversation, [0, 0, 0, 0, 0, 5]),
            [(Decisions, 120, 7), (Conversation, 120, 19)]
        );
    }

    #[test]
    fn short_panes_are_whole_and_long_ones_share_the_rest() {
        assert_eq!(
            sizes(arranged(120, 26, Conversation, [0, 90, 4, 1, 14, 0])),
            [
                (Actions, 52, 17),
                (Reviews, 52, 6),
                (Turns, 52, 3),
                (Conversation, 68, 18),
                (Artifacts, 68, 8)
            ]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn the_panes_tile_the_body_and_the_focus_is_among_them(
            (width, height, focus) in (0..250u16, 0..70u16, 0..6usize),
            rows in prop::array::uniform6(prop_oneof![Just(0), 0..8usize, 0..200usize]),
        ) {
            let panes = arranged(width, height, PaneId::ALL[focus], rows);
            prop_assert!(panes.iter().any(|(pane, _)| *pane == PaneId::ALL[focus]));
            let covered: u32 = panes.iter().map(|(_, area)| area.area()).sum();
            prop_assert_eq!(covered, u32::from(width) * u32::from(height));
            for (at, (_, area)) in panes.iter().enumerate() {
                prop_assert!(panes[..at].iter().all(|(_, other)| other.intersection(*area).is_empty()));
            }
        }
    }
}
