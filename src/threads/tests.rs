use super::*;
use crate::change::Change;
use crate::diff::tests::{compare, wrapped};
use crate::diff::{Format, Side, Version};
use crate::protocol::Ordinal;

const FIRST: &str = "# Plan\n\nEvery mirror MUST verify the signature\nbefore it serves a file, and keep a log\nof what it has served.\n\n\
    The freeze starts on Monday and lasts a week.\n\nNobody is on call during the launch.\n\n## Rollback\n\nRevert the tag, then tell **every** mirror.\n";

fn response(body: &str) -> Response {
    Response {
        author: ParticipantId::new("p"),
        round: Some(1),
        version: Ordinal(1),
        objects: true,
        body: body.to_owned(),
    }
}

/// Each thread's words, the text that it is at now, and how that stands.
fn followed(body: &str, second: &str) -> Vec<(String, String, Option<Fate>)> {
    let comparison = compare(FIRST, second);
    let trail = Trail::to(Ordinal(2), comparison.version(Side::New), [(Ordinal(1), &comparison)]);
    let row = |thread: Thread| {
        let at = thread.now.as_ref().map_or("", |now| second[now.bytes.clone()].trim());
        (thread.text, at.replace('\n', " "), thread.now.map(|now| now.fate))
    };
    trail.threads(&[response(body)]).into_iter().map(row).collect()
}

fn on(first: usize, last: usize) -> Comment {
    let lines: Vec<_> = FIRST.lines().take(last).skip(first - 1).collect();
    Comment::on(Place { version: Ordinal(1), first, last }, &lines.join("\n"))
}

#[test]
fn comments_say_whether_their_text_is_untouched_changed_or_gone() {
    let body = "Three things.\n\nv1 line 3:\n> Every mirror MUST verify the signature\n\nWhich key?\n\n\
        v1 line 7:\n> The freeze starts on Monday and lasts a week.\n\nA holiday\n\n\
        v1 line 9:\n> Nobody is on call during the launch.\n\nWhy?";
    let second =
        FIRST.replace("MUST", "SHOULD").replace("Nobody is on call during the launch.\n\n", "");
    let freeze = "The freeze starts on Monday and lasts a week.";
    let second =
        wrapped(&format!("{}\n{freeze}\n", second.replace(&format!("{freeze}\n\n"), "")), 25);
    let changed = Fate::Changed(vec!["“MUST” → “SHOULD”".to_owned()]);
    let expected = [
        ("Which key?", "Every mirror SHOULD verify the signature", Some(changed)),
        ("Why?", "", Some(Fate::Gone)),
        ("A holiday", freeze, Some(Fate::Untouched)),
        ("Three things.", "", None),
    ];
    assert_eq!(
        followed(body, &second),
        expected.map(|(said, at, fate)| (said.to_owned(), at.to_owned(), fate))
    );
}

#[test]
fn an_edit_elsewhere_in_its_paragraph_leaves_a_line_untouched() {
    let body = Comment { text: "How long?".into(), ..on(5, 5) }.to_string();
    let [(_, at, fate)] = &followed(&body, &wrapped(&FIRST.replace("MUST", "may"), 30))[..] else {
        panic!()
    };
    assert_eq!((at.as_str(), fate), ("of what it has served.", &Some(Fate::Untouched)));
}

#[test]
fn a_sentence_carried_into_another_paragraph_is_untouched() {
    let sentence = "Nobody is on call during the launch.";
    let second = FIRST
        .replace(&format!("{sentence}\n\n"), "")
        .replace("# Plan\n\n", &format!("# Plan\n\n{sentence} "));
    let [(_, at, fate)] = &followed(&on(9, 9).to_string(), &second)[..] else { panic!() };
    assert_eq!((at.as_str(), fate), (sentence, &Some(Fate::Untouched)));
}

#[test]
fn an_agents_quotes_and_line_numbers_are_anchored_as_guesses() {
    let body = "Problems:\n\n1. \"verify the signature before it serves\" isn't testable.\n2. Line 9 worries me.\n\
        3. There is no owner.\n\n> then tell every mirror\n\nHow?\n";
    let places: Vec<_> = followed(body, FIRST)
        .into_iter()
        .map(|(said, at, _)| format!("{} @ {at}", &said[..4]))
        .collect();
    assert_eq!(
        places,
        [
            "1. \" @ verify the signature before it serves",
            "2. L @ Nobody is on call during the launch.",
            "> th @ then tell **every** mirror",
            "3. T @ ",
        ]
    );
    let text = Version::new(FIRST.into(), Format::Prose);
    let praise = Response {
        objects: false,
        ..response("Looks good.\n\nA nit: “lasts a week” is vague.")
    };
    let threads = Trail::to(Ordinal(1), &text, []).threads(&[praise]);
    assert!(matches!(
        &threads[..],
        [Thread { is_guess: true, place: Some(Place { first: 7, .. }), .. }]
    ));
}

#[test]
fn a_cover_note_is_no_objection_and_words_after_a_comment_may_be_one() {
    let body =
        "See my comments.\n\nv1 line 1:\n> # Plan\n\nOdd.\n\nAlso 'Nobody is on call' is bad.";
    let places: Vec<_> = followed(body, FIRST).into_iter().map(|(_, at, _)| at).collect();
    assert_eq!(places, ["# Plan", "Nobody is on call"]);
}

#[test]
fn a_comment_is_read_back_as_it_was_written_with_either_line_ending() {
    let suggestions = [None, Some(""), Some("a\n\n  b"), Some("```sh\nv1 line 3:\n```")];
    let all: Vec<_> = (suggestions.into_iter().zip([(2, 2), (3, 5), (1, 9), (7, 7)]))
        .map(|(it, (first, last))| Comment {
            text: "One.\n\nTwo.".into(),
            suggestion: it.map(str::to_owned),
            ..on(first, last)
        })
        .collect();
    let body = all.iter().map(Comment::to_string).collect::<Vec<_>>().join("\n\n");
    for body in [body.replace('\n', "\r\n"), body] {
        assert_eq!(
            comments(&body).into_iter().map(|(_, comment)| comment).collect::<Vec<_>>(),
            all
        );
    }
}

#[test]
fn a_suggestion_is_applied_only_by_its_very_words_and_in_code_its_indent() {
    let prose = "Wait ten seconds.\n";
    let long = "Before you start the next one, wait for ten seconds.\n";
    let five = "Before you start the next one, wait for five seconds.";
    let code = "```\nif ok:\n   wipe(1)\n```\n";
    let yaml = "image: app\nprivileged: true\nport: 80\n";
    for (first, line, replacement, instead, is_applied) in [
        (prose, 1, "Wait five seconds.", "Wait five seconds.", true),
        (long, 1, five, "Before you start the next one,\nwait for five seconds.", true),
        (yaml, 2, "", "privileged: true # needed", false),
        (yaml, 2, "", "# needed\nprivileged: true", false),
        (yaml, 2, "", "", true),
        (yaml, 2, "user: app", "user: app\nprivileged: True", false),
        (yaml, 1, "image: app\nuser: app", "image: app\nuser: app", true),
        (yaml, 1, "image: app\nuser: app", "image: app user: app", false),
        (prose, 1, "Wait five seconds.", "Wait six seconds.", false),
        (prose, 1, "Wait five seconds.", "Wait five seconds. Not really.", false),
        (prose, 1, "Wait five", "Wait fives", false),
        (code, 3, "    wipe()", "    wipe()", true),
        (code, 3, "    wipe()", "  wipe()", false),
        (code, 3, "wipe()", "    wipe()", false),
    ] {
        let passage = first.lines().nth(line - 1).unwrap();
        let comment = Comment::on(Place { version: Ordinal(1), first: line, last: line }, passage);
        let body = Comment { suggestion: Some(replacement.into()), ..comment }.to_string();
        let comparison = compare(first, &first.replace(passage, instead));
        let trail =
            Trail::to(Ordinal(2), comparison.version(Side::New), [(Ordinal(1), &comparison)]);
        let suggestion = trail.threads(&[response(&body)]).remove(0).suggestion.unwrap();
        assert_eq!(suggestion.is_applied, is_applied, "{instead}");
    }
}

#[test]
fn each_line_of_a_review_is_anchored_by_its_quote_and_not_by_the_heading_over_that() {
    let body = "Under \"Rollback\", `then tell every mirror` is vague.\nLine 9 worries\nme.";
    let places: Vec<_> = followed(body, FIRST).into_iter().map(|(_, at, _)| at).collect();
    assert_eq!(places, ["Nobody is on call during the launch.", "then tell **every** mirror"]);
}

#[test]
fn a_place_that_the_text_does_not_have_is_no_place() {
    for body in
        ["v1 line 0:\n\nx", "v1 lines 99-4:\n\nx", "v7 line 1:\n> a\n\nx", "See line 9999999."]
    {
        assert!(matches!(&followed(body, FIRST)[..], [(_, _, None)]), "{body}");
    }
}

fn places(body: &str) -> Vec<String> {
    followed(body, FIRST).into_iter().map(|(_, at, _)| at).collect()
}

#[test]
fn every_passage_that_a_point_names_has_its_thread() {
    let both = places("“lasts a week” does not fit with “Nobody is on call during the launch”.");
    assert_eq!(both, ["lasts a week", "Nobody is on call during the launch"]);
    assert_eq!(places("Why \"MUST\", if 'then tell every mirror'?").len(), 2);
    assert_eq!(
        places("Lines 1 and 9 disagree."),
        ["# Plan", "Nobody is on call during the launch."]
    );
}

#[test]
fn a_port_is_no_line_and_a_files_name_with_a_line_is() {
    for body in
        ["It calls db.host:3.", "It calls example.com:9.", "See http://a.sh:3/x#L3.", "At 10:03."]
    {
        assert_eq!(places(body), [""], "{body}");
    }
    assert_eq!(places("plan.md:1 is vague."), ["# Plan"]);
}

#[test]
fn a_part_is_found_by_its_number_or_its_name() {
    let place = |text: &str, body: &str| {
        let version = Version::new(text.into(), Format::Prose);
        let threads = Trail::to(Ordinal(1), &version, []).threads(&[response(body)]);
        threads[0].place.map(|it| (it.first, it.last))
    };
    let counted = "# Plan\n\n## Scope\n\na\n\n## Keys\n\n1. b\n2. c\n\n## Rollback\n\nd\n";
    let numbered = "# Plan\n\n## 2. Keys\n\na\n\n### 2.1 Old\n\nb\n\n## 3. Rollback\n\nc\n";
    for (text, body, lines) in [
        (counted, "Section 3 has no owner.", Some((12, 14))),
        (counted, "The second section is thin.", Some((7, 10))),
        (counted, "The Rollback section is thin.", Some((12, 14))),
        (counted, "Step 2 is wrong.", Some((10, 10))),
        (counted, "Change the title.", Some((1, 1))),
        (counted, "Section 4 is missing.", None),
        (numbered, "See section 2.", Some((3, 9))),
        (numbered, "§2.1 is wrong.", Some((7, 9))),
        (numbered, "Section 1 is missing.", None),
    ] {
        assert_eq!(place(text, body), lines, "{body}");
    }
}

#[test]
fn a_greeting_is_no_objection() {
    let body = "Hi docs-agent,\n\nThanks for the quick update!\n\nLine 9 worries me.\n\nBest regards,\nAna";
    assert_eq!(places(body).len(), 1);
    for body in ["Thanks, but no.", "Hi, this is wrong.", "Good work, Revert it.", "Is it good?"] {
        assert_eq!(places(body), [""], "{body}");
    }
}

#[test]
fn a_guessed_place_is_never_said_to_be_met() {
    let comparison = compare(FIRST, &FIRST.replace("Nobody", "Ops"));
    let trail = Trail::to(Ordinal(2), comparison.version(Side::New), [(Ordinal(1), &comparison)]);
    let suggestion = Some("Ops is on call during the launch.".to_owned());
    let misplaced = Comment { place: on(3, 3).place, suggestion: suggestion.clone(), ..on(9, 9) };
    for (body, progress) in [
        ("Line 9 worries me.".to_owned(), Progress::Unsure),
        (misplaced.to_string(), Progress::Unsure),
        (on(9, 9).to_string(), Progress::Changed),
        (Comment { suggestion, ..on(9, 9) }.to_string(), Progress::Applied),
    ] {
        let thread = trail.threads(&[response(&body)]).remove(0);
        assert_eq!(
            (thread.progress(), thread.may_be_met()),
            (progress, progress != Progress::Unsure)
        );
    }
}

/// A suggestion is made to seeded lines, and then applied, or not quite.
#[test]
fn applied_means_exactly_the_suggestion_with_nothing_left_of_what_it_replaced() {
    let mut random = fastrand::Rng::with_seed(20);
    for case in 0..600 {
        let line =
            |name: usize| format!("{}key{name}x: value {}", " ".repeat(name % 3 * 2), name * 7);
        let old: Vec<_> = (0..random.usize(6..12)).map(line).collect();
        let first = random.usize(2..old.len());
        let end = random.usize(first + 1..=old.len().min(first + 3));
        let mut suggested: Vec<_> =
            old[first..end].iter().filter(|_| random.bool()).cloned().collect();
        for fresh in 0..random.usize(..3) {
            suggested.insert(random.usize(..=suggested.len()), line(100 + fresh));
        }
        let dropped = old[first..end].iter().find(|it| !suggested.contains(it));
        let mut made = suggested.clone();
        let at = random.usize(..=made.len());
        let mut tail = old[end..].to_vec();
        match (random.u8(..9), dropped) {
            (0, Some(left)) => made.insert(at, format!("{left} # needed")),
            (1, Some(left)) => made.insert(at, format!("# {left}")),
            (2, Some(left)) => tail.push(left.clone()),
            (3, _) if at < made.len() => made[at].insert(0, ' '),
            (4, _) if at < made.len() => made[at].push_str(" or more"),
            (5, _) if at < made.len() => drop(made.remove(at)),
            (6, _) => made = old[first..end].to_vec(),
            _ => {}
        }
        let is_applied = made == suggested && tail == old[end..] && suggested != old[first..end];
        let mut new = [&old[..first], &made, &tail].concat();
        if random.bool() {
            new[0].push_str(" edited");
        }
        let ending = if random.bool() { "\n" } else { "\r\n" };
        let [old_text, new_text] = [&old, &new].map(|lines| lines.join(ending) + ending);

        let place = Place { version: Ordinal(1), first: first + 1, last: end };
        let comment = Comment::on(place, &old[first..end].join("\n"));
        let body = Comment { suggestion: Some(suggested.join("\n")), ..comment }.to_string();
        let format = if case % 2 == 0 { Format::Prose } else { Format::Code };
        let comparison = crate::diff::Comparison::of(
            format,
            Some(old_text.into()),
            new_text.as_str().into(),
            std::time::Duration::MAX,
        );
        let trail =
            Trail::to(Ordinal(2), comparison.version(Side::New), [(Ordinal(1), &comparison)]);
        let thread = trail.threads(&[response(&body)]).remove(0);
        assert_eq!(thread.progress() == Progress::Applied, is_applied, "{body}\n\n{new_text}");
    }
}

#[test]
fn a_citation_of_any_path_is_read_back() {
    for path in ["src/a.rs", "my file: 2.rs", "line", "a\n\"b\\\u{202E}é"] {
        for (first, last) in [(3, 3), (3, 5), (0, 0)] {
            let comment =
                Comment::on(Place { version: Ordinal(2), first, last }, "x").in_file(path);
            let comment = Comment { suggestion: Some("y".into()), ..comment };
            assert_eq!(comments(&comment.to_string()).remove(0).1, comment);
        }
    }
    assert_eq!(on(3, 4).in_file("src/a.rs").citation().to_string(), "v1 src/a.rs:3-4");
    assert_eq!(comments("v2 looks better:\n\nv2 at 10:30:\n"), []);
}

#[test]
fn comments_on_a_patch_are_followed_within_their_files() {
    let patch = |start: usize, limit: &str| {
        Change::of_text(format!(
            "--- a/src/a.rs\n+++ b/src/a.rs\n@@ -{start},2 +{start},3 @@\n fn main() {{\n+    let limit = {limit};\n }}\n\
             --- a/src/b.rs\n+++ b/src/b.rs\n@@ -7,1 +7,2 @@\n use std::fs;\n+use std::net;\n"
        ).into())
    };
    let place = Place { version: Ordinal(1), first: 41, last: 41 };
    let exact = Comment::on(place, "    let limit = 5;").in_file("src/a.rs");
    let exact = Comment { suggestion: Some("    let limit = 9;".into()), ..exact };
    let free = "b.rs:8: not needed\n`src/a.rs:40-41` is long\n\nAnd src/b.rs needs a test.\n\nIt calls db.host:8.";
    let threads = follow(
        &[response(&format!("{free}\n\n{exact}"))],
        (Ordinal(2), &patch(60, "9")),
        &[(Ordinal(1), patch(40, "5"))],
    );
    let row = |it: &Thread| {
        (it.citation().map(|it| it.to_string()).unwrap_or_default(), it.file, it.progress())
    };
    let mut rows: Vec<_> = threads.iter().map(row).collect();
    rows.sort_by_key(|row| row.0.clone());
    let expected = [
        ("", None, Progress::Unplaced),
        ("v1 file src/b.rs", Some(1), Progress::Untouched),
        ("v1 src/a.rs:40-41", Some(0), Progress::Unsure),
        ("v1 src/a.rs:41", Some(0), Progress::Applied),
        ("v1 src/b.rs:8", Some(1), Progress::Untouched),
    ];
    assert_eq!(rows, expected.map(|(cited, file, progress)| (cited.to_owned(), file, progress)));
}
