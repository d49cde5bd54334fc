//! The words around a match, on one line.

/// The characters of an excerpt, before the match and from its start.
const LEAD: usize = 30;
const REST: usize = 130;

/// `text` is one of a piece's, and the match starts at byte `found`.
pub(super) fn excerpt(text: &[u8], found: usize) -> String {
    let (before, after) = text.split_at(found);
    let mut start = found - length_of_last(before, LEAD + 1);
    // It begins with a whole word, in a script that has spaces.
    if start > 0 {
        start += before[start..].iter().position(u8::is_ascii_whitespace).unwrap_or(0);
    }
    let end = found + length_of_first(after, REST);
    let mut rest = str::from_utf8(text[start..end].trim_ascii()).unwrap_or_default();

    let mut excerpt = String::with_capacity(rest.len() + 2 * '…'.len_utf8());
    if start > 0 {
        excerpt.push('…');
    }
    while let Some(line_end) = memchr::memchr(b'\n', rest.as_bytes()) {
        excerpt.push_str(&rest[..line_end]);
        excerpt.push(' ');
        rest = rest[line_end..].trim_ascii_start();
    }
    excerpt.push_str(rest);
    if end < text.len() {
        excerpt.push('…');
    }
    excerpt
}

/// How many bytes the first `count` characters have.
fn length_of_first(text: &[u8], count: usize) -> usize {
    if text.get(..count).is_some_and(<[u8]>::is_ascii) {
        return count;
    }
    character_starts(text).nth(count).unwrap_or(text.len())
}

fn length_of_last(text: &[u8], count: usize) -> usize {
    if text.len().checked_sub(count).is_some_and(|start| text[start..].is_ascii()) {
        return count;
    }
    text.len() - character_starts(text).nth_back(count - 1).unwrap_or(0)
}

fn character_starts(text: &[u8]) -> impl DoubleEndedIterator<Item = usize> {
    (0..text.len()).filter(|at| text[*at] & 0xc0 != 0x80)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn around(word: &str, text: &str) -> String {
        excerpt(text.as_bytes(), text.find(word).unwrap())
    }

    #[test]
    fn it_is_one_line_of_whole_characters_in_any_script() {
        assert_eq!(around("plan", "\nThe\n\nplan is\nlate\n"), "The plan is late");
        for word in ["hay", "сено"] {
            let side = format!("{word} ").repeat(100);
            let excerpt = around("plan", &format!("{side}plan {side}"));
            let (lead, rest) = excerpt.split_once("plan").unwrap();
            assert!(lead.starts_with(&format!("…{word} ")) && rest.ends_with('…'), "{excerpt}");
            assert!((26..=32).contains(&lead.chars().count()), "{excerpt}");
            assert!((126..=127).contains(&rest.chars().count()), "{excerpt}");
        }
        let side = "草".repeat(200);
        let expected = format!("…{}針{}…", "草".repeat(31), "草".repeat(129));
        assert_eq!(around("針", &format!("{side}針{side}")), expected);
    }
}
