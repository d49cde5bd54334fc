//! The separate points that a review in free words makes.

use std::ops::Range;

use crate::text::Scan;

/// The separate points of a text: its list items, and each line or paragraph that starts a sentence,
/// with what leads into it.
pub fn points(text: &str) -> Vec<Range<usize>> {
    let scan = Scan::of(text);
    let mut points: Vec<Range<usize>> = Vec::new();
    let mut above = "";
    let mut after_blank = false;
    for index in 0..scan.line_count() {
        let line = scan.line(index);
        let words = line.trim();
        if words.is_empty() {
            after_blank = true;
            continue;
        }
        let is_code = scan.fenced_at(index).is_some_and(|block| block.is_closed);
        let belongs = is_code || line.starts_with([' ', '\t']);
        let starts_sentence = above.ends_with(['.', '?', '!'])
            && !words.starts_with(|c: char| c.is_lowercase() || c == '>');
        let is_led_into = leads_in(above) || above.starts_with('>');
        let is_apart = (after_blank || starts_sentence || starts_with_place(words)) && !is_led_into;
        let goes_on = belongs || !(is_apart || is_item(words) || words.starts_with('#'));
        let bytes = scan.bytes(&(index..index + 1));
        match points.last_mut().filter(|_| goes_on) {
            Some(point) => point.end = bytes.end,
            None => points.push(bytes),
        }
        above = words;
        after_blank = false;
    }
    points
}

/// As in `src/a.rs:12: this leaks`.
fn starts_with_place(line: &str) -> bool {
    let first = line.split(' ').next().unwrap_or_default();
    first.split_once(':').is_some_and(|(path, line)| {
        path.contains(['.', '/']) && line.starts_with(|c: char| c.is_ascii_digit())
    })
}

pub fn is_item(line: &str) -> bool {
    let marker = line.trim_start_matches("**").split(' ').next().unwrap_or_default();
    matches!(marker, "-" | "*" | "+" | "•")
        || marker
            .trim_start_matches('(')
            .strip_suffix(['.', ')'])
            .is_some_and(|it| it.parse::<u8>().is_ok())
}

/// Whether a note does no more than point to the line comments under it, as "See below." does.
pub fn only_refers_on(note: &str) -> bool {
    const FILLER: &str =
        "see please my the a few some these comment comments note notes inline line below";
    let mut words = note.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.all(|word| FILLER.split(' ').any(|filler| filler.eq_ignore_ascii_case(word)))
}

/// Whether a line only announces what follows it.
pub fn leads_in(line: &str) -> bool {
    line.starts_with('#') || line.trim_end().trim_end_matches('*').ends_with(':')
}

/// Whether it only greets, thanks or signs off. Any word that could be more than that keeps it.
pub fn is_courtesy(point: &str) -> bool {
    const COURTESIES: &str = "hi hello hey dear greetings morning afternoon evening thanks thank \
        thx cheers regards sincerely best nice great good";
    const FILLER: &str = "a again all and changes draft everyone far first folks for is it job kind \
        lot many much on overall putting quick revision sending sharing so start team the there \
        this together turnaround update updated updates version very work writing you your";
    let is_among = |list: &str, word: &str| list.split(' ').any(|it| it.eq_ignore_ascii_case(word));
    let words: Vec<&str> = point.split_whitespace().filter(|word| !bare(word).is_empty()).collect();
    let is_courteous = |word: &&str| is_among(COURTESIES, bare(word));
    // Whoever is greeted, or signs, comes straight after the courtesy.
    let is_name = |at: usize| {
        let is_addressed = at > 0 && is_courteous(&words[at - 1]);
        let is_like_name = words[at].starts_with(|c: char| c.is_uppercase() || c == '@')
            || words[at].contains('-');
        let is_last = at + 1 == words.len();
        is_addressed
            && (is_like_name || words[at].ends_with(','))
            && (is_last || words[at].ends_with([',', '!', '.']))
    };
    let is_idle =
        |at: usize| is_courteous(&words[at]) || is_among(FILLER, bare(words[at])) || is_name(at);
    !point.contains('?') && words.iter().any(is_courteous) && (0..words.len()).all(is_idle)
}

/// What is said round a fenced suggestion, and its lines.
pub fn split_suggestion(text: &str) -> Option<(String, String)> {
    let scan = Scan::of(text);
    let block = scan.fenced().iter().find(|it| it.is_closed && it.info == "suggestion")?;
    let whole = scan.bytes(&block.lines);
    let unindented = |line| {
        let line: &str = scan.line(line).trim_end_matches(['\r', '\n']);
        let indent = line.bytes().take(block.margin.len()).take_while(|&byte| byte == b' ').count();
        &line[indent..]
    };
    let lines: Vec<_> = block.inside().map(unindented).collect();
    let words = format!("{}\n\n{}", text[..whole.start].trim(), text[whole.end..].trim());
    Some((words.trim().to_owned(), lines.join("\n")))
}

/// A word without the punctuation round it.
pub(super) fn bare(word: &str) -> &str {
    word.trim_matches(|c: char| !c.is_alphanumeric() && c != '§')
}
