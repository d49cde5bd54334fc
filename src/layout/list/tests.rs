use super::*;
use crate::layout::source::Item;

/// Item `n` has `n % 7 + 1` rows, each naming itself.
fn items(numbers: Range<u64>) -> Vec<Item> {
    let rows =
        |n: u64| (0..=n % 7).map(|row| Line::of(format!("{n}.{row}"), Tone::Plain)).collect();
    numbers.map(|n| Item::new(ItemKey::Call(n), rows(n))).collect()
}

fn shown(list: &mut List, items: &Vec<Item>, height: u16) -> Vec<String> {
    list.lay_out(items, 20, height, false)
        .rows
        .iter()
        .map(|row| row.text().trim().to_owned())
        .collect()
}

#[test]
fn no_motion_skips_a_row() {
    let items = items(0..30);
    let every: std::collections::BTreeSet<_> =
        items.iter().flat_map(|item| &item.lines).map(Line::text).collect();
    for height in [1, 2, 5] {
        let ways = [
            (Kind::Menu, Motion::Down),
            (Kind::Text, Motion::PageDown),
            (Kind::Feed, Motion::Up),
            (Kind::Feed, Motion::PageUp),
        ];
        for (kind, motion) in ways {
            let mut list = List::new(kind);
            let mut seen = std::collections::BTreeSet::new();
            for _ in 0..200 {
                seen.extend(shown(&mut list, &items, height));
                list.go(&items, motion);
            }
            assert_eq!(seen, every, "{kind:?} {motion:?} at height {height}");
        }
    }
}

#[test]
fn a_scrolled_feed_holds_still_through_updates_and_resizes() {
    let mut list = List::new(Kind::Feed);
    shown(&mut list, &items(10..30), 5);
    list.go(&items(10..30), Motion::PageUp);
    let before = shown(&mut list, &items(10..30), 5);
    shown(&mut list, &items(10..30), 0);
    assert_eq!(shown(&mut list, &items(0..90), 5), before);
    list.go(&items(0..90), Motion::Bottom);
    assert_eq!(shown(&mut list, &items(0..99), 1), ["98.0"]);
}

#[test]
fn row_seventy_thousand_is_reachable() {
    let mut list = List::new(Kind::Text);
    let items = items(0..18_000);
    shown(&mut list, &items, 1);
    list.go(&items, Motion::Scroll(70_000));
    assert_eq!(shown(&mut list, &items, 1), ["17500.0"]);
}

#[test]
fn a_filter_counts_what_it_hides() {
    let mut list = List::new(Kind::Menu);
    let items = items(0..14);
    list.set_filter(Filter::parse(".6"));
    let shown = list.lay_out(&items, 20, 50, true);
    assert_eq!((shown.count, shown.hidden), (2, 12));
    assert_eq!(list.selection(|| Rc::new(items)), Some(ItemKey::Call(6)));
}

#[test]
fn a_long_search_goes_on_a_slice_at_a_time() {
    let mut list = List::new(Kind::Feed);
    let items = items(0..9_000);
    list.search = Needle::new("8700.1");
    assert_eq!(list.find(&items, true), Some(true));
    assert_eq!(list.selection(|| unreachable!()), Some(ItemKey::Call(8_700)));

    list.search = Needle::new("nowhere");
    assert_eq!(list.find(&items, true), None);
    assert_eq!(
        std::iter::repeat_with(|| list.search_on(&items)).take(18).flatten().next(),
        Some(false)
    );
}

/// Long messages, of which every third holds the word.
struct Log(usize, std::cell::Cell<usize>);

impl Source for Log {
    fn count(&self) -> usize {
        self.0
    }

    fn key(&self, index: usize) -> ItemKey {
        ItemKey::Line(index)
    }

    fn find(&self, key: &ItemKey) -> Result<usize, usize> {
        if let ItemKey::Line(index) = key { Ok(*index) } else { Err(0) }
    }

    fn rows(&self, index: usize, _: usize) -> Vec<Line> {
        vec![Line::of(index.to_string(), Tone::Plain)]
    }

    fn contains(&self, index: usize, _: &Needle) -> bool {
        index == 3
    }

    fn passes(&self, index: usize, _: &Filter) -> bool {
        self.1.set(self.1.get() + 1);
        index.is_multiple_of(3)
    }

    fn weight(&self, _: usize) -> usize {
        8_000
    }

    fn constancy(&self) -> crate::layout::source::Constancy {
        crate::layout::source::Constancy::Log
    }
}

#[test]
fn a_long_feed_is_filtered_from_its_end_a_slice_a_frame_and_each_item_once() {
    let mut list = List::new(Kind::Feed);
    let mut log = Log(3_000, 0.into());
    list.set_filter(Filter::parse("word"));
    let first = list.lay_out(&log, 20, 1, false);
    assert_eq!((first.rows[0].text().trim(), list.is_filtering()), ("2997", true));
    assert!(log.1.get() < 100);
    list.search = Needle::new("word");
    assert_eq!(list.find(&log, true), None);
    log.0 = 3_300;
    while list.is_filtering() {
        list.lay_out(&log, 20, 1, false);
    }
    assert_eq!((list.lay_out(&log, 20, 1, false).count, log.1.get()), (1_100, 3_300));
    assert_eq!(
        std::iter::repeat_with(|| list.search_on(&log)).take(80).flatten().next(),
        Some(true)
    );
}
