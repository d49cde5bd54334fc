//! Finding web and other addresses in prose.

use std::ops::Range;

use unicode_width::UnicodeWidthChar;

/// The byte range of each `scheme://…`, without the punctuation of the sentence round it.
pub fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let colon = at + text[at..].find("://")?;
            let before =
                text[at..colon].trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '+');
            let start = at + before.len();
            let rest = colon + "://".len();
            at = rest + length(&text[rest..], before.ends_with("**"));
            if start < colon && at > rest {
                return Some(start..at);
            }
        }
    })
}

fn length(rest: &str, in_bold: bool) -> usize {
    let mut depth = 0_usize;
    let ends = |&(at, c): &(usize, char)| match c {
        '(' | '[' => {
            depth += 1;
            false
        }
        ')' | ']' => depth.checked_sub(1).map(|less| depth = less).is_none(),
        '*' => rest[at..].starts_with("**") && (in_bold || !rest[..at].ends_with(['/', '*'])),
        '<' | '>' | '"' | '`' | '“' | '”' | '«' | '»' | '—' | '…' => true,
        _ => c.is_whitespace() || (c.width() == Some(2) && !c.is_alphanumeric()),
    };
    let end = rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at);
    // Within the brackets of a link, all of it is the target.
    match rest[end..].starts_with([')', '>']) {
        true => end,
        false => rest[..end].trim_end_matches(['.', ',', ';', ':', '!', '?', '\'', '’']).len(),
    }
}
