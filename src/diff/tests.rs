use std::fs;
use std::process::Command;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

pub(crate) fn compare(old: &str, new: &str) -> Comparison {
    Comparison::new(Some(old.into()), new.into(), Duration::MAX)
}

/// Words that do not repeat, with a full stop now and then.
pub(crate) fn prose(seed: u64, words: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let word = |_| {
        let letters: String = (0..rng.usize(2..9)).map(|_| rng.lowercase()).collect();
        letters + if rng.u8(..14) == 0 { ". " } else { " " }
    };
    (0..words).map(word).collect::<String>() + "end"
}

/// A document and an edit of it, made of the things that are easy to get wrong.
pub(crate) fn versions() -> impl Strategy<Value = (String, String)> {
    let short = [
        "\n", "\n", "\n\n", "\r\n", "\r", "a", "b\n", " ", "\t", "é", "e\u{301}", "日本", "\0",
        "\u{202E}", "-- ", "\\",
    ];
    let lines = [
        "# A heading that is long enough to move\n",
        "- a list item, *also* long enough to move\n",
        "```\n",
    ];
    let long = [prose(1, 40), prose(2, 260), "語".repeat(450)];
    let parts: Vec<String> =
        short.iter().chain(&lines).map(|&part| part.to_owned()).chain(long).collect();
    let part = (prop::sample::select(parts), 0..8u8);
    prop::collection::vec(part, 0..30).prop_map(|parts| {
        let without = |left_out| {
            parts
                .iter()
                .filter(|(_, fate)| *fate != left_out)
                .map(|(part, _)| part.as_str())
                .collect()
        };
        (without(0), without(1))
    })
}

pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases,
        ..ProptestConfig::default()
    }
}

/// The marked words of every change, old and new.
fn marked(comparison: &Comparison) -> Vec<(&str, &str)> {
    let edits = comparison
        .changes()
        .iter()
        .flat_map(|&block| comparison.detail(block).edits.iter().flatten());
    let texts = edits
        .map(|edit| Pair::from_fn(|side| &comparison.version(side).text()[edit[side].clone()]));
    texts.map(|texts| (texts.old, texts.new)).collect()
}

fn assert_exact(comparison: &Comparison) {
    for side in Side::BOTH {
        let text = comparison.version(side).text();
        let blocks =
            (0..comparison.blocks().len()).map(|block| &text[comparison.bytes(block, side)]);
        assert_eq!(blocks.collect::<String>(), text);
    }
    for (index, block) in comparison.blocks().iter().enumerate() {
        let texts = Pair::from_fn(|side| comparison.version(side).slice(&block.pieces[side]));
        assert_eq!(block.kind == Kind::Same, texts.old == texts.new);
        let Some(edits) = &comparison.detail(index).edits else { continue };
        let unmarked = Pair::from_fn(|side| {
            let bytes = comparison
                .bytes(index, side)
                .filter(|at| !edits.iter().any(|edit| edit[side].contains(at)));
            bytes.map(|at| comparison.version(side).text().as_bytes()[at]).collect::<Vec<_>>()
        });
        assert_eq!(unmarked.old, unmarked.new);
    }
}

#[test]
fn words_are_marked_as_phrases() {
    let comparison = compare(
        "Revert the tag by noon today.\n",
        "Revert the tag and rotate keys by ten tomorrow.\n",
    );
    assert_eq!(marked(&comparison), [("", "and rotate keys "), ("noon today", "ten tomorrow")]);
    assert_eq!(marked(&compare("Nothing alike here.\n", "Quite different words!\n")), []);
}

#[test]
fn a_change_inside_one_endless_word_is_marked() {
    let word = "x".repeat(100_000);
    assert_eq!(marked(&compare(&format!("{word}1x"), &format!("{word}2x"))), [("1", "2")]);
}

#[test]
fn an_edited_paragraph_is_paired_with_what_it_became() {
    let (edited, inserted) = (prose(1, 150), prose(2, 150));
    let comparison =
        compare(&format!("top\n\n{edited} one\n"), &format!("top\n\n{inserted}\n\n{edited} two\n"));
    assert_eq!(marked(&comparison), [("one", "two")]);
}

#[test]
fn every_edit_in_one_long_line_is_marked_and_little_else() {
    let old = prose(3, 20_000);
    let edit = |(index, word)| if index % 100 == 50 { "EDITED" } else { word };
    let comparison =
        compare(&old, &old.split(' ').enumerate().map(edit).collect::<Vec<_>>().join(" "));
    assert_exact(&comparison);
    let marked = marked(&comparison);
    assert_eq!(marked.iter().map(|(_, new)| new.matches("EDITED").count()).sum::<usize>(), 200);
    assert!(marked.iter().map(|(_, new)| new.len()).sum::<usize>() < 200 * 8, "{marked:?}");
}

#[test]
fn a_moved_paragraph_is_marked_at_both_ends() {
    let [a, b, c] = [1, 2, 3].map(|seed| prose(seed, 9));
    let comparison = compare(&format!("{a}\n\n{b}\n\n{c}\n"), &format!("{b}\n\n{c}\n\n{a}\n"));
    let kinds: Vec<_> = comparison.blocks().iter().map(|block| block.kind).collect();
    let moved = |side, counterpart| Kind::Moved { side, counterpart };
    assert_eq!(kinds, [moved(Side::Old, 4), Kind::Same, moved(Side::New, 0)]);
}

#[test]
fn differences_that_are_hard_to_see_are_named() {
    for (old, new, names) in [
        ("a\r\nb\r\n", "a\nb\n", "line endings: CRLF → LF"),
        ("a\n", "a\nb\r\n", "line endings: LF → CRLF"),
        ("a\r\n", "a\r\nb\r\n", ""),
        ("a\n", "a", "final newline removed"),
        ("a", "a\n", "final newline added"),
        ("a\n", "a  \n", "trailing spaces added"),
        ("a \nb\n", "a\nb \n", "trailing spaces removed, trailing spaces added"),
        ("    a\n", "\ta\n", "tabs added"),
        ("a b\n", "a\u{A0}b\n", "no-break spaces added"),
        ("a b\n", "a  b\n", "spacing changed"),
        ("a b\n", "a\nb\n", "line breaks changed"),
        ("café\n", "cafe\u{301}\n", "accents decomposed (NFD)"),
        ("pay them\n", "p\u{430}y them\n", "look-alike letters added"),
        ("a b\n", "a\u{200B} b\n", "hidden characters added"),
    ] {
        let comparison = compare(old, new);
        assert_eq!(
            comparison.detail(comparison.changes()[0]).names.join(", "),
            names,
            "{old:?} {new:?}"
        );
    }
}

#[test]
fn a_comparison_out_of_time_is_coarse_and_still_exact() {
    let mut lines: Vec<_> = (0..2000).map(|line| format!("{line}\n")).collect();
    let old = lines.concat();
    fastrand::Rng::with_seed(1).shuffle(&mut lines);
    let coarse = Comparison::new(Some(old.as_str().into()), lines.concat().into(), Duration::ZERO);
    assert!(coarse.is_coarse() && !compare(&old, &lines.concat()).is_coarse());
    assert_exact(&coarse);
}

#[test]
fn an_artifacts_name_becomes_one_plain_file_name() {
    let names =
        ["Release plan.md", "../../.git/config", "-rf\n+++ b/x", "..", "計画"].map(file_name);
    assert_eq!(names, ["Release-plan.md", "git-config", "rf-LF-b-x", "artifact", "計画"]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_comparison_is_exact((old, new) in versions()) {
        assert_exact(&compare(&old, &new));
    }

    #[test]
    fn git_applies_the_patch_and_gets_the_target((old, new) in versions(), name in "[a./ \"\\\\é\n-]{0,8}") {
        prop_assume!(old != new);
        let dir = tempfile::tempdir().unwrap();
        let file = dir.path().join(file_name(&name));
        fs::write(&file, &old).unwrap();
        fs::write(dir.path().join("the.patch"), patch(&name, &old, &new)).unwrap();
        let mut git = Command::new("git");
        git.args(["-c", "core.autocrlf=false", "apply", "--whitespace=nowarn", "the.patch"]);
        let output = git.current_dir(&dir).env("GIT_DIR", "none").output().unwrap();
        prop_assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        prop_assert_eq!(fs::read_to_string(file).unwrap(), new);
    }
}
