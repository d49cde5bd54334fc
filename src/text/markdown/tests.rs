use proptest::prelude::*;

use super::*;
use crate::text::tests::{AWKWARD, hits, made_of, seeded, texts};

fn shown(source: &str) -> String {
    texts(&markdown(source, 2000)).join("\n")
}

fn in_tone(source: &str, tone: Tone) -> String {
    let spans = markdown(source, 2000).into_iter().flat_map(|row| row.spans().to_vec());
    spans.filter(|span| span.tone == tone).map(|span| span.text).collect()
}

/// What agents write outside code spans, and CommonMark would take for markup.
#[rustfmt::skip]
const CONTENT: &[&str] = &[
    "3*12*40", "2 * 3 * 4", "2**10", "x**2 + y**2", "(a+b)**2", "2 ** 8", "a*b", "5*", "*p", "长**2+宽**2",
    "*.rs", "**/*.py", "src/**", "src/**/test_*.rs", "*test*", "*_test.go", "*.*", "foo*", "**", "*", "***",
    "src/__init__.py", "__main__", "__pycache__/", "_private_", "snake_case_name", "_", "__",
    "f(*args, **kwargs)", "**kwargs", "(char **argv, int**)", "sk-****abcd****",
    r"C:\Users\me\*.txt", r"\\server\share\_tmp_", r"C:\dir\.git\#1", r"a\_b", r"\*", r"\[x\]", r"dir\",
    "~/a", "~5", "~~", "~/x ~/y", "PROGRA~1",
    ">= 900", "> 900", ">> log", "<5", "->", "=>", "- 5", "+ 3", "-1", "+1", "1.", "2)", "#1", "# of", "#!/bin/sh",
    "2>&1", "<in >out", "x=`date`", "$(ls)", "&&", "&amp;", "&copy;", "&#42;", "<T>", "Vec<u8>", "<!-- x -->",
    "a[i](x)", "[x]", "[1]: note", "![a](b.png)", "[doc](docs/a_b.md)", "[^1]",
    "https://x.test/a_b_c/*d*?e=1&f=__g__", "<https://x.test>", "s3://b/**/*.gz", "me_@_x.test",
];

#[test]
fn what_could_be_content_stays() {
    let lines = [
        "* * * * * /bin/backup",
        "- removed\n+ added",
        "ls | grep x | wc -l",
        "total\n-----\n12\n===",
        "a:\n  b: 1\n    c: `2`\n---\nd: 3",
        "    x = 1 / 0\n        ~~^~~\n~~~",
        "$ echo `date` **a**",
        "# install it\nmake",
        "# PRs open: 5\n\nsee",
        "3. three\n7. seven",
        "`old' and `new'",
        "---",
        "Run as root:\n\n# Remove old builds\n\nrm -rf out",
        "cp `ls *.txt` /tmp; rm -rf `cat dirs`; cd `git rev-parse --show-toplevel`/src",
        "see /lib/`uname -r`/x and `pwd`/bin",
        "for f in `find .`; do",
        "x = 2 **3** 4",
    ];
    for source in CONTENT.iter().chain(&lines) {
        assert_eq!(shown(source), *source);
    }
}

#[test]
fn what_can_only_be_markup_becomes_style() {
    for (source, text, bold) in [
        ("a **b c**, d", "a b c, d", "b c"),
        ("**Note:** ***all***", "Note: all", "Note:all"),
        ("(**-5%**) **Ann**'s", "(-5%) Ann's", "-5%Ann"),
        ("- **3*12*40** or **`a**b`**", "- 3*12*40 or a**b", "3*12*40"),
        ("**src/__init__.py**", "src/__init__.py", "src/__init__.py"),
        ("**注意：**这是**「重要」**的", "注意：这是「重要」的", "注意：「重要」"),
        ("**結論。**API は**Rust**です", "結論。API はRustです", "結論。Rust"),
        ("**중요(필수)**합니다", "중요(필수)합니다", "중요(필수)"),
        ("**kwargs and **this**", "**kwargs and this", "this"),
        ("**https://x.test/**", "https://x.test/", ""),
    ] {
        assert_eq!((shown(source), in_tone(source, Tone::Strong)), (text.into(), bold.into()));
    }
    assert_eq!(in_tone("it is *not* ~~done~~", Tone::Emphasis), "*not*");
    assert_eq!(in_tone("it is *not* ~~done~~", Tone::Struck), "~~done~~");
}

#[test]
fn blocks_keep_their_shape() {
    let source = "# Plan\r\n\r\n## Steps\n- one\n- two and more words that wrap round to here\n\n---\n\n\
        > quoted\n\n```sh\nrm  -rf **a**\n\nls\n```\n";
    let shown = "# Plan\n\nSteps\n- one\n- two and more words that wrap round\n  to here\n\n\
        ────────────────────────\n\n> quoted\n\n│ sh\n│ rm  -rf **a**\n│\n│ ls";
    assert_eq!(texts(&markdown(source, 36)).join("\n"), shown);
}

#[test]
fn a_table_breaks_at_br_and_loses_no_pipe() {
    let source = "| step | n |\n|---|--:|\n| a<br>b<BR />`<br>` | 1 |\n| `a|b` | 22 |\n\
        | a \\| b | 3 |\n| 'a\\|b' | 4 |\n| ls | wc | 5 |\nthen x | y";
    let rows = [
        "step   │  n",
        "───────┼───",
        "a      │  1",
        "b      │",
        "<br>   │",
        "a|b    │ 22",
        "a | b  │  3",
        "'a\\|b' │  4",
        "| ls | wc | 5 |",
        "then x | y",
    ];
    assert_eq!(texts(&markdown(source, 40)), rows);
}

#[test]
fn prose_wraps_before_a_number_is_broken() {
    let source = "| why | n |\n|-|-|\n| one two three four five | 1234567890.12345 |";
    assert_eq!(texts(&markdown(source, 30))[2], "one two     │ 1234567890.12345");
}

#[test]
fn a_link_shows_its_target_and_gives_it_whole() {
    let source = "[the **docs**](https://x.test/a_(b)) [https://good.test](https://bad.test)\n\
        见https://y.test/路径。 `http://[::1]:80/x`, https://z.test/?a=1. **https://w.test**";
    assert!(
        shown(source)
            .starts_with("the docs (https://x.test/a_(b)) https://good.test (https://bad.test)")
    );
    let addresses = [
        "https://x.test/a_(b)",
        "https://good.test",
        "https://bad.test",
        "https://y.test/路径",
        "http://[::1]:80/x",
        "https://z.test/?a=1",
        "https://w.test",
    ];
    assert_eq!(markdown_addresses(source), addresses);
}

#[test]
fn a_search_crosses_markup_wrapping_and_cells() {
    for (source, sought, found) in [
        ("do **not** ship `v2` yet", "not ship v2", "not ship v2"),
        ("这是**重要**的", "是重要的", "是重要的"),
        ("roll\n  back", "roll back", "roll  back"),
        ("see https://x.test/a/long/path", "test/a/long/pa", "test/a/long/pa"),
        ("|a|b|\n|-|-|\n|one two three four|x|", "two three", "two three"),
        ("a\u{202E}b", "U+202E", "U+202E"),
    ] {
        let needle = Needle::new(sought).unwrap();
        assert!(markdown_contains(source, &needle), "{source}");
        let hits = hits(&markdown(source, 13), &needle).concat();
        assert_eq!(hits.replace(' ', ""), found.replace(' ', ""));
    }
    assert!(!markdown_contains("3*12*40", &Needle::new("31240").unwrap()));
}

#[test]
fn the_exact_source_shows_tabs_and_carriage_returns() {
    assert_eq!(texts(&exact_source("**a**\tb\r\n`c`\n", 20)), ["**a**⇥b<CR>", "`c`", ""]);
}

#[test]
fn the_longest_message_of_any_one_marker_is_rendered() {
    for unit in ["> ", "**a ", "`", "` ", "[a](x://y) ", "x://", "|a", "~~~a\n", "(", "\"_", "*)"] {
        let source = format!("{} end", unit.repeat(100_000 / unit.len()));
        assert!(texts(&markdown(&source, 80)).concat().ends_with("end"), "{unit}");
    }
}

#[test]
fn the_scan_tells_words_from_what_is_cited() {
    let text = "say `a\nb` at https://x.test/c now\n> quoted\nreply\n\n- ```sh\n  fenced\n  ```\n\n```\nstray";
    let scan = Scan::of(text);
    for (word, within) in [
        ("say", Within::Words),
        ("b`", Within::CodeSpan),
        ("x.test", Within::Address),
        ("now", Within::Words),
        ("quoted", Within::Quote),
        ("reply", Within::Words),
        ("fenced", Within::Fenced),
        ("stray", Within::Words),
    ] {
        assert_eq!(scan.within(text.find(word).unwrap()), within, "{word}");
    }
    let [closed, open] = scan.fenced() else { panic!() };
    assert_eq!((closed.inside(), closed.info, open.is_closed), (6..7, "sh", false));
    assert_eq!(Scan::of("").within(0), Within::Words);
}

fn content() -> impl Strategy<Value = String> {
    let word = prop_oneof![prop::sample::select(CONTENT), Just("word"), Just("日本")];
    prop::collection::vec(word, 1..8).prop_map(|words| words.join(" "))
}

const MARKUP: &[&str] = &[
    "Q", "Q", " ", "\n", "\n\n", "*", "**", "_", "`", "```", "> ", "- ", "1. ", "#", "[", "]", "(",
    ")", "](x://y)", "![", "<", ">", "|", "\n|-|\n", "    ", "\t", "~~", "\\", "é", "日", "\r\n",
    "&",
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn content_is_shown_as_written(lines in prop::collection::vec(content(), 1..4)) {
        let source = lines.join("\n");
        prop_assert_eq!(shown(&source), source);
    }

    #[test]
    fn content_is_shown_as_written_in_a_cell(left in content(), right in content()) {
        let rows = texts(&markdown(&format!("| a | b |\n|---|---|\n| {left} | {right} |"), 2000));
        prop_assert_eq!(rows[2].split('│').map(str::trim).collect::<Vec<_>>(), [left, right]);
    }

    #[test]
    fn only_markers_go_and_every_row_fits(source in made_of(MARKUP), width in 2..40usize) {
        let rows = markdown(&source, width);
        let kept = |text: &str| {
            let mut kept: Vec<_> = text.chars().filter(|c| "Q_()<>!&1.é日xy".contains(*c)).collect();
            kept.sort_unstable();
            kept
        };
        prop_assert_eq!(kept(&texts(&rows).concat()), kept(&source));
        prop_assert!(rows.iter().all(|row| row.width() <= width));
    }

    #[test]
    fn any_stretch_of_a_row_can_be_searched_for(
        source in prop_oneof![made_of(MARKUP), made_of(AWKWARD)],
        skipped in 0..10usize,
    ) {
        let (_, shown) = read(&source);
        let sought: String = shown.lines().next().unwrap_or_default().chars().skip(skipped).collect();
        if let Some(needle) = Needle::new(&sought) {
            prop_assert!(markdown_contains(&source, &needle));
        }
    }
}
