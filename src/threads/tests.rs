use super::*;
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
    let (prose, code) = ("Wait ten seconds.\n", "```\nif ok:\n   wipe(1)\n```\n");
    for (first, line, replacement, instead, is_applied) in [
        (prose, 1, "Wait five seconds.", "Wait five seconds.", true),
        (prose, 1, "Wait five seconds.", "Wait five\nseconds.", true),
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
fn each_line_of_a_review_is_anchored_by_its_longest_quote() {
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
