use std::fs;
use std::process::Command;
use std::time::Duration;

mod hurried;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// What makes a written document of a text.
const SENTENCES: &str =
    "This is a page of prose, and it has a few whole sentences. They say nothing.\n";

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
    (0..words).map(word).collect::<String>() + "end."
}

/// The text with each paragraph and list item filled to a width.
pub(crate) fn wrapped(text: &str, width: usize) -> String {
    let version = Version::new(text.into(), Format::Prose);
    let mut out = String::new();
    let mut indent = 0;
    for piece in 0..version.piece_count() {
        let line = version.piece(piece);
        let role = version.role(piece);
        if !matches!(role, Role::Opening | Role::Wrapped) {
            out += line;
            continue;
        }
        let mut words = line.split_ascii_whitespace();
        if role == Role::Opening {
            let margin = line.len() - line.trim_start().len();
            let marker = crate::text::marker_length(line.trim_start());
            indent = margin + marker.map_or(0, |length| length + 1);
            out += &line[..indent];
            out += words.nth(usize::from(marker.is_some())).unwrap_or_default();
        }
        for word in words {
            let is_full = out.len() - out.rfind('\n').map_or(0, |at| at + 1) + word.len() >= width;
            let may_start = word.starts_with(char::is_alphabetic);
            out += &if is_full && may_start {
                format!("\n{:indent$}{word}", "")
            } else {
                format!(" {word}")
            };
        }
        out.extend((version.role(piece + 1) != Role::Wrapped).then_some('\n'));
    }
    if text.contains("\r\n") { out.replace("\r\n", "\n").replace('\n', "\r\n") } else { out }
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
        "| a cell | and another |\n",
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
    let edits = (0..comparison.blocks().len())
        .flat_map(|block| comparison.detail(block).edits.iter().flatten());
    let texts = edits
        .map(|edit| Pair::from_fn(|side| &comparison.version(side).text()[edit[side].clone()]));
    texts.map(|texts| (texts.old, texts.new)).collect()
}

fn captions(comparison: &Comparison) -> Vec<String> {
    (0..comparison.blocks().len()).filter_map(|block| comparison.caption(block)).collect()
}

/// Every byte is in one block, and whatever is not marked is the same on both sides.
pub(super) fn assert_exact(comparison: &Comparison) {
    for side in Side::BOTH {
        let text = comparison.version(side).text();
        let mut blocks: Vec<_> =
            (0..comparison.blocks().len()).map(|block| comparison.bytes(block, side)).collect();
        blocks.sort_by_key(|bytes| if side == Side::Old { bytes.start } else { 0 });
        assert_eq!(blocks.into_iter().map(|bytes| &text[bytes]).collect::<String>(), text);
    }
    for (index, block) in comparison.blocks().iter().enumerate() {
        let texts = Pair::from_fn(|side| comparison.version(side).slice(&block.pieces[side]));
        assert!(block.kind != Kind::Same || texts.old == texts.new);
        assert!(block.kind != Kind::Changed || texts.old != texts.new, "{texts:?}");
        for gap in &comparison.detail(index).spacing {
            let texts = comparison.texts(gap);
            assert!(
                texts.old.trim_ascii().is_empty() && texts.new.trim_ascii().is_empty(),
                "{texts:?}"
            );
        }
        for same in comparison.same_within(index) {
            assert_eq!(comparison.texts(&same).old, comparison.texts(&same).new);
        }
    }
}

#[test]
fn words_are_marked_as_phrases() {
    let comparison = compare(
        "Revert the tag by noon today.\n",
        "Revert the tag and rotate keys by ten tomorrow.\n",
    );
    assert_eq!(marked(&comparison), [("", " and rotate keys"), ("noon today", "ten tomorrow")]);
    assert_eq!(marked(&compare("Nothing alike here.\n", "Quite different words!\n")), []);
}

#[test]
fn a_change_inside_one_endless_word_is_marked() {
    let word = "x".repeat(100_000);
    assert_eq!(marked(&compare(&format!("{word}1x"), &format!("{word}2x"))), [("1", "2")]);
}

#[test]
fn an_edited_paragraph_is_paired_with_what_it_became() {
    let edited = prose(1, 150);
    let inserted = prose(2, 150);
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
fn a_section_that_moved_is_one_move_with_its_edits_marked() {
    let [a, b, c, d] = [1, 2, 3, 4].map(|seed| prose(seed, 40));
    let section = format!("## Keys\n\n{a} one\n\n```\nmake\n```\n\n{b}\n");
    let rest = format!("## Rest\n\n{c} {d}\n\n{}\n", prose(5, 90));
    let new = format!("{rest}\n{}", wrapped(&section.replace(" one\n", " two\n"), 50));
    let comparison = compare(&format!("{section}\n{rest}"), &new);
    assert_eq!((comparison.change_count(), comparison.moves().len()), (1, 1));
    assert_eq!(marked(&comparison), [("one", "two")]);
}

#[test]
fn a_caption_says_only_when_it_is_only_that() {
    let old = "Every mirror MUST verify the signature before it serves a file.\n";
    let harmless = compare(old, &wrapped(old, 30));
    assert_eq!((harmless.change_count(), harmless.cosmetic().len()), (0, 1));
    assert_eq!(captions(&harmless), ["only line breaks changed"]);
    let weakened = compare(old, &wrapped(&old.replace("MUST", "SHOULD"), 30));
    assert_eq!(captions(&weakened), ["“MUST” → “SHOULD” · line breaks changed"]);
    let quote = compare(
        &format!("> Every mirror MUST verify\n> the signature.\n\n{SENTENCES}"),
        &format!("> Every mirror\n> MUST verify the signature.\n\n{SENTENCES}"),
    );
    assert!(captions(&quote)[0].starts_with("only the line breaks of a quote"));
}

#[test]
fn wrapping_and_padding_are_cosmetic() {
    let words = "The first words are long enough";
    for (old, new) in [
        ("§ a b\r\nc.\r\n", "§ a\r\nb c.\r\n"),
        ("\u{FEFF}- § a b\n  c.\n", "\u{FEFF}- § a\n  b c.\n"),
        ("§.  And b.\n", "§. And b. \n"),
        ("§.\n\nb\n", "§.\n\n\nb\n"),
        ("|a|b|\n|-|-|\n|1|2|\n", "| a   | b |\n| - | - |\n| 1   | 2 |\n"),
        ("§ `a b` now.\n", "§ `a\nb` now.\n"),
        ("§ `a | b` now\nor never.\n", "§ `a\n| b` now or never.\n"),
        ("これはとても長い\n文章です。\n", "これはとても\n長い文章です。\n"),
    ] {
        let [old, new] = &[old, new].map(|text| text.replace('§', words));
        let comparison = compare(old, new);
        assert_eq!(
            (comparison.change_count(), comparison.cosmetic().len()),
            (0, 1),
            "{old:?} {new:?}"
        );
    }
}

#[test]
fn white_space_that_means_something_is_a_change() {
    for (old, new) in [
        ("```\na b\n```\n", "```\na\nb\n```\n"),
        ("````\n```\na b\n````\n", "````\n```\na  b\n````\n"),
        ("- x\n  ```\n  a\n\n  b\n  ```\n", "- x\n  ```\n  a\n\n\n  b\n  ```\n"),
        ("x\n\n    a b\n", "x\n\n    a\n    b\n"),
        ("---\na: 1\nb: 2\n---\n", "---\na: 1 b: 2\n---\n"),
        ("<pre>\na b\n</pre>\n", "<pre>\na  b\n</pre>\n"),
        ("> ```\n> a b\n", "> ```\n> a  b\n"),
        ("run `a b`\n", "run `a  b`\n"),
        ("- a\n- b\n", "- a\n  - b\n"),
        ("if a:\n  b\n  c\n", "if a:\n  b\nc\n"),
        ("a  \nb\n", "a\nb\n"),
        ("a  \nb\n", "a b\n"),
        ("a\\\nb\n", "a\\ b\n"),
        ("a\nb\n", "a\n\nb\n"),
        ("1 - 2\n", "1\n- 2\n"),
        ("# a b\n", "# a\nb\n"),
        ("now here\n", "nowhere\n"),
        ("{\"a\": \"b c\"}\n", "{\"a\": \"b  c\"}\n"),
        ("#!/bin/sh\nrm a b\n", "#!/bin/sh\nrm a\nb\n"),
    ] {
        assert!(compare(old, new).change_count() > 0, "{old:?} {new:?}");
        let [old, new] = [old, new].map(|text| format!("{text}\n{SENTENCES}"));
        assert!(compare(&old, &new).change_count() > 0, "{old:?} {new:?}");
    }
    let code = Comparison::of(
        Format::of("ci/deploy.yaml"),
        Some("a b\n".into()),
        "a\nb\n".into(),
        Duration::MAX,
    );
    assert_eq!(code.change_count(), 1);
    assert_eq!(["Plan v1.2", "README.MD", "a.rs notes"].map(Format::of), [Format::Prose; 3]);
}

#[test]
fn a_caption_tells_joined_words_from_joined_lines() {
    let joined = compare("The buyer pays now here.\n", "The buyer pays nowhere.\n");
    assert_eq!((marked(&joined), captions(&joined)), (vec![("now here", "nowhere")], vec![]));
    for (old, new, what) in [
        ("- a b\n- c d\n", "- a b - c d\n", "line breaks changed"),
        ("Read that.\n\nDo this.\n", "Read that. Do this.\n", "line breaks changed"),
        ("one two\\\nthree\n", "one two\\ three\n", "hard break removed"),
    ] {
        assert_eq!(captions(&compare(old, new)), [format!("white space that matters: {what}")]);
    }
}

#[test]
fn wrapping_a_quote_anew_leaves_its_words_untouched() {
    let old = "> quoted words that are\n> wrapped like so\n";
    let new = "> quoted words that\n> are wrapped like so\n";
    let comparison = compare(&format!("{old}\n{SENTENCES}"), &format!("{new}\n{SENTENCES}"));
    assert_eq!(comparison.follow(&(0..old.len())).fate, Fate::Untouched);
}

#[test]
fn tables_are_compared_cell_by_cell() {
    let old = "|Plan|Price|Seats|\n|---|---|---|\n|Basic|10|5|\n|Team|40|yes|\n";
    let new = "| Plan  | Price | Seats |\n|-------|-------|-------|\n| Basic | 10    | 5     |\n| Team  | 45    | no    |\n";
    let comparison = compare(old, new);
    assert_eq!(comparison.change_count(), 1);
    assert_eq!(captions(&comparison).pop().unwrap(), "Price: “40” → “45” · Seats: “yes” → “no”");
}

#[test]
fn blame_credits_words_and_not_wrapping() {
    let first = "One two three four five six seven eight nine ten eleven twelve.\n";
    let second = first.replace("two", "TWO");
    let third = wrapped(&second.replace(" eleven", ""), 24);
    let mut blame = Blame::new(Format::Prose);
    for text in [first, &second, &third] {
        blame.add(text.into());
    }
    assert_eq!((third.lines().count(), blame.lines()), (3, vec![1, 2, 0]));
}

#[test]
fn blame_credits_no_version_with_its_line_ends() {
    let mut blame = Blame::new(Format::Code);
    for text in ["a\nb\nc", "a\nB\nc", "\u{FEFF}a\r\nB\r\nc\r\n", "a\nB\nC\n"] {
        blame.add(text.into());
    }
    assert_eq!(blame.lines(), [0, 1, 3]);
}

#[test]
fn nothing_is_paired_across_parts() {
    let line = "a line that is long enough to be taken for a move\n";
    let gone = format!("first\n{line}");
    let come = format!("second\n{line}");
    let parts = [Pair { old: &*gone, new: "first\n" }, Pair { old: "second\n", new: &*come }];
    let comparison = Comparison::in_parts(&parts, Duration::MAX);
    assert_exact(&comparison);
    assert_eq!((comparison.change_count(), comparison.moves().len()), (2, 0));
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
        (
            "a  \nb\n",
            "a\nb  \n",
            "hard break removed, trailing spaces removed, trailing spaces added",
        ),
        ("    a\n", "\ta\n", "tabs added"),
        ("a b\n", "a\u{A0}b\n", "no-break spaces added"),
        ("`a b`\n", "`a  b`\n", "spacing changed"),
        (
            "The first sentence. And a second one.\n",
            "The first sentence.\n\nAnd a second one.\n",
            "line breaks changed",
        ),
        ("- a\n- b\n", "- a\n  - b\n", "indentation changed"),
        ("café\n", "cafe\u{301}\n", "accents decomposed (NFD)"),
        ("pay them\n", "p\u{430}y them\n", "look-alike letters added"),
        ("a b\n", "a\u{200B} b\n", "hidden characters added"),
    ] {
        let comparison = compare(old, new);
        assert_eq!(
            comparison.detail(comparison.changes()[0].start).names.join(", "),
            names,
            "{old:?} {new:?}"
        );
    }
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
