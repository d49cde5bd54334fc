//! Seeded edits, re-wrapping and moves of real pages, kept from this project's first manual.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::tests::{assert_exact, compare, wrapped};
use super::*;

fn pages() -> Vec<String> {
    let folder =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/pages")).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.iter().filter_map(|path| std::fs::read_to_string(path).ok()).collect()
}

/// The pieces between blank lines, outside code.
fn paragraphs(page: &str) -> Vec<String> {
    let version = Version::new(page.into(), Format::Prose);
    let pieces: Vec<_> = (0..version.piece_count()).collect();
    let runs =
        pieces.split(|&piece| version.role(piece) == Role::Blank).filter(|run| !run.is_empty());
    runs.map(|run| version.slice(&(run[0]..run[run.len() - 1] + 1)).to_owned()).collect()
}

struct Revision {
    text: String,
    /// The words that were put in, and those that were taken out.
    words: Pair<Vec<String>>,
    edits: usize,
}

fn revise(page: &str, random: &mut fastrand::Rng) -> Revision {
    let (mut paragraphs, mut words): (_, Pair<Vec<String>>) = (paragraphs(page), Pair::default());
    let mut edits = 0;
    for _ in 0..random.usize(3..12) {
        let at = random.usize(..paragraphs.len());
        let is_plain =
            |word: &&str| word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_lowercase());
        let plain = paragraphs[at]
            .split(' ')
            .filter(is_plain)
            .filter(|word| page.matches(word).count() == 1);
        let Some(word) = random.choice(plain.map(str::to_owned).collect::<Vec<_>>()) else {
            continue;
        };
        let fresh = format!("Edit{edits}x");
        let instead = [format!(" {fresh} "), format!(" {fresh} {word} "), " ".to_owned()]
            [random.usize(..3)]
        .clone();
        let edited = paragraphs[at].replacen(&format!(" {word} "), &instead, 1);
        if edited != std::mem::replace(&mut paragraphs[at], edited.clone()) {
            words.new.extend(instead.contains(&fresh).then_some(fresh));
            words.old.extend((!instead.contains(&word)).then_some(word));
            edits += 1;
        }
    }
    for _ in 0..random.usize(..3) {
        let from = random.usize(..paragraphs.len());
        if paragraphs[from].len() > 80 {
            let moved = paragraphs.remove(from);
            paragraphs.insert(random.usize(..=paragraphs.len()), moved);
            edits += 1;
        }
    }
    Revision { text: wrapped(&paragraphs.join("\n"), random.usize(40..120)), words, edits }
}

#[test]
fn every_edited_word_is_marked_and_the_stops_are_the_edits() {
    for (page, seed) in pages().iter().flat_map(|page| (0..12).map(move |seed| (page, seed))) {
        let page = paragraphs(page).join("\n");
        let Revision { text, words, edits } = revise(&page, &mut fastrand::Rng::with_seed(seed));
        let comparison = compare(&page, &text);
        assert_exact(&comparison);
        let printed = word_diff(&comparison);
        for (side, [open, close]) in [(Side::Old, REMOVED), (Side::New, ADDED)] {
            let marked: Vec<_> = printed
                .split(open)
                .skip(1)
                .filter_map(|rest| Some(rest.split_once(close)?.0))
                .collect();
            for word in &words[side] {
                assert!(marked.iter().any(|marked| marked.contains(word)), "{word} in\n{printed}");
            }
        }
        assert_eq!(printed.matches("@@ change").count(), comparison.change_count());
        assert!(comparison.change_count() * 10 <= edits * 12, "{edits} edits in\n{printed}");
    }
}

#[test]
fn re_wrapping_alone_leaves_no_stop_however_long_the_paragraph() {
    let long = super::tests::prose(7, 9000) + "\n";
    for page in pages().into_iter().chain([wrapped(&long, 72), long]) {
        for width in [40, 100, usize::MAX] {
            let comparison = compare(&page, &wrapped(&page, width));
            assert_eq!(comparison.change_count(), 0, "{}", word_diff(&comparison));
        }
    }
}

/// What a Markdown parser makes of a text, with a run of white space in prose as one space.
fn meaning(text: &str) -> String {
    let mut meaning = String::new();
    let mut in_code = false;
    for event in Parser::new_ext(text, Options::ENABLE_TABLES) {
        match event {
            Event::Text(text) if !in_code => meaning += &text,
            Event::Code(code) => meaning += &format!("`{}`", code.replace(' ', "_")),
            Event::InlineHtml(tag) => meaning += &tag.replace('\n', " "),
            Event::SoftBreak => meaning += " ",
            event => {
                in_code = matches!(event, Event::Start(Tag::CodeBlock(_)))
                    || in_code && event != Event::End(TagEnd::CodeBlock);
                meaning += &format!("{:?}", event.into_static())
                    .replace(' ', "_")
                    .replace("Borrowed", "")
                    .replace("Boxed", "");
            }
        }
    }
    meaning.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

#[test]
fn what_is_called_cosmetic_means_the_same_to_a_markdown_parser() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut cosmetic = 0;
    for paragraph in pages().iter().flat_map(|page| paragraphs(page)).filter(|it| it.len() < 900) {
        let gaps: Vec<_> = paragraph.match_indices([' ', '\n']).map(|(at, _)| at).collect();
        for gap in ["", " ", "  ", "\n", "  \n", "\n\n", "\n    ", "\t"] {
            let mut spaced = paragraph.clone();
            let Some(&at) = random.choice(&gaps) else { continue };
            // The parser keeps an indent inside a code span, which CommonMark drops.
            let in_span = paragraph[..at].matches('`').count() % 2 == 1;
            let gap =
                if in_span && gap.starts_with('\n') { gap.trim_end_matches(' ') } else { gap };
            spaced.replace_range(at..=at, gap);
            if compare(&paragraph, &spaced).change_count() == 0 {
                assert_eq!(meaning(&paragraph), meaning(&spaced), "{spaced}");
                cosmetic += 1;
            }
        }
    }
    assert!(cosmetic > 100);
}

/// Runs of lines change places, and some are edited, dropped or set off by a blank line.
pub(super) fn shuffled(text: &str, random: &mut fastrand::Rng) -> String {
    let mut lines: Vec<_> = text.lines().map(|line| format!("{line}\n")).collect();
    for _ in 0..random.usize(1..8).min(lines.len() / 8) {
        let start = random.usize(..lines.len());
        let mut run: Vec<_> =
            lines.drain(start..lines.len().min(start + random.usize(1..8))).collect();
        let edited = random.usize(..run.len());
        run[edited] = run[edited].replacen(' ', [" ", " new ", "  ", "\n"][random.usize(..4)], 1);
        run.extend(random.bool().then(|| "\n".to_owned()));
        let to = random.usize(..=lines.len());
        lines.splice(to..to, run.into_iter().skip(random.usize(..2)));
    }
    lines.concat()
}

#[test]
fn moved_and_edited_lines_are_each_in_one_block_in_every_format() {
    let mut random = fastrand::Rng::with_seed(4);
    for page in pages() {
        let page: String = page.split_inclusive('\n').take(40).collect();
        for format in [Format::Prose, Format::Code, Format::Exact].repeat(12) {
            let new = shuffled(&page, &mut random).into();
            let old = Some(page.as_str().into());
            assert_exact(&Comparison::of(format, old, new, std::time::Duration::MAX));
        }
    }
}

#[test]
fn a_function_that_moves_takes_along_the_lines_that_others_have_too() {
    let endings =
        ["    if not data:\n        return None\n    return data\n", "    return True\n", ""];
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let function = |number| {
            let ending = endings[random.usize(..endings.len())];
            format!("def step_{number}(path):\n    data = read_part(path, {number})\n{ending}")
        };
        let mut functions: Vec<_> = (0..2 + seed % 7).map(function).collect();
        let mut blame = Blame::new(Format::Code);
        blame.add(functions.join("\n\n").into());
        random.shuffle(&mut functions);
        let moved = functions.join("\n\n");
        blame.add(moved.as_str().into());
        for (line, version) in moved.lines().zip(blame.lines()) {
            assert!(version == 0 || line.is_empty(), "{line} with seed {seed} in\n{moved}");
        }
    }
}
