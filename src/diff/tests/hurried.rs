//! Comparisons that have too little time to be fine throughout.

use super::*;

#[test]
fn in_a_hurry_only_the_opening_of_a_rewritten_text_is_compared() {
    let page = |seed| wrapped(&format!("# Plan\n\n{}\n", prose(seed, 12_000)), 72);
    let hurried =
        |new: String| Comparison::new(Some(page(1).into()), new.into(), Duration::from_millis(49));
    let rewritten = hurried(page(2));
    assert_exact(&rewritten);
    assert!(rewritten.coarse_from().is_some_and(|piece| piece < 100));
    assert_eq!(rewritten.blocks()[0].kind, Kind::Same);
    // What stood at the top is still there, further down.
    let versions = Pair { old: page(1), new: page(2) + &page(1) };
    let versions =
        Pair::from_fn(|side| Version::new(versions[side].as_str().into(), Format::Prose));
    assert!(layout::Layout::of_opening(&versions, None).is_none());
}

#[test]
fn out_of_time_the_first_lines_are_still_compared_finely() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut lines: Vec<_> = (0..5000).map(|_| format!("{}\n", random.alphanumeric())).collect();
    let old = format!("starts Monday\n{}", lines.concat());
    random.shuffle(&mut lines);
    let new = format!("starts Friday\n{}", lines.concat());
    let coarse = Comparison::new(Some(old.into()), new.into(), Duration::ZERO);
    assert!(coarse.coarse_from() > Some(100));
    assert_eq!(marked(&coarse)[0], ("Monday", "Friday"));
}

#[test]
fn a_comparison_out_of_time_is_coarse_and_still_exact() {
    let mut lines: Vec<_> = (0..2000).map(|line| format!("{}\n", line % 50)).collect();
    let old = lines.concat();
    fastrand::Rng::with_seed(1).shuffle(&mut lines);
    let coarse = Comparison::new(Some(old.as_str().into()), lines.concat().into(), Duration::ZERO);
    assert!(coarse.is_coarse() && !compare(&old, &lines.concat()).is_coarse());
    assert_exact(&coarse);
}

#[test]
fn in_a_hurry_wrapping_is_folded_only_for_the_first_screen_and_no_edit_is_lost() {
    let page = |edit: &str, width| {
        let paragraph = |seed: u64| {
            let edit = if seed % 20 == 1 { edit } else { "" };
            wrapped(&format!("{edit}Then {}.\n", prose(seed, 70).trim_end_matches('.')), width)
        };
        (0..400).map(paragraph).collect::<Vec<_>>().join("\n")
    };
    let compared =
        |budget| Comparison::new(Some(page("", 80).into()), page("Wait. ", 60).into(), budget);
    let thorough = compared(Duration::MAX);
    assert_eq!((thorough.change_count(), thorough.is_coarse()), (20, false));

    let versions = Pair { old: page("", 80), new: page("Wait. ", 60) };
    let versions =
        Pair::from_fn(|side| Version::new(versions[side].as_str().into(), Format::Prose));
    let hurried = layout::Layout::of_first_screen(&versions, None);
    let from = hurried.coarse_from.unwrap();
    assert_eq!(hurried.blocks.len(), thorough.blocks().len());
    for (quick, fine) in hurried.blocks.iter().zip(thorough.blocks()) {
        let is_put_off = fine.pieces.new.start >= from && fine.kind == Kind::Cosmetic;
        assert_eq!(quick.kind, if is_put_off { Kind::Changed } else { fine.kind });
    }
}
