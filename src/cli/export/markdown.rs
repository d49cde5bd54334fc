//! A Markdown document in which room text can only ever be text.

use crate::text;

#[derive(Default)]
pub struct Markdown {
    text: String,
    in_list: bool,
}

impl Markdown {
    pub fn heading(&mut self, level: usize, words: impl AsRef<str>) {
        self.block(&format!("{} {}", "#".repeat(level), inert(words.as_ref())));
    }

    pub fn paragraph(&mut self, words: impl AsRef<str>) {
        self.block(&inert(words.as_ref()));
    }

    pub fn item(&mut self, words: impl AsRef<str>) {
        self.text.truncate(self.text.len() - usize::from(self.in_list));
        self.block(&format!("- {}", inert(words.as_ref())));
        self.in_list = true;
    }

    /// Somebody's own lines, in a fence that nothing in them can close.
    pub fn quote(&mut self, body: &str) {
        let longest = body.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest.max(2) + 1);
        self.block(&format!("{fence}text\n{}\n{fence}", text::visible_block(body).trim_end()));
    }

    pub fn as_str(&self) -> &str {
        self.text.strip_suffix('\n').unwrap_or_default()
    }

    fn block(&mut self, block: &str) {
        self.text.extend([block, "\n\n"]);
        self.in_list = false;
    }
}

/// One line with no markup, and nothing that a renderer would link by itself.
fn inert(words: &str) -> String {
    let words = text::visible(words);
    let words = words.trim();
    let mut line = String::new();
    let start = words.len() - words.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    for (at, c) in words.char_indices() {
        let (before, after) = words.as_bytes().split_at(at);
        let is_markup = match c {
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '#' | '|' | '~' | '$' => true,
            '-' | '+' | '=' => at == 0,
            '.' | ')' if at == start => true,
            '.' => {
                before.last_chunk().is_some_and(|end: &[u8; 3]| end.eq_ignore_ascii_case(b"www"))
            }
            ':' => after.starts_with(b":/"),
            _ => false,
        };
        match c {
            // Addresses are linked after escapes are undone, so it takes a code span to break one.
            '@' if line.ends_with("@`") => line.insert(line.len() - 1, '@'),
            '@' => line.push_str("`@`"),
            _ if is_markup => line.extend(['\\', c]),
            _ => line.push(c),
        }
    }
    line
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use pulldown_cmark::{Event, Options, Parser, Tag};

    use super::*;

    /// The elements that a renderer opens, and the text in them.
    fn rendered(markdown: &Markdown) -> (Vec<&'static str>, String) {
        let mut elements = Vec::new();
        let mut text = String::new();
        for event in Parser::new_ext(
            markdown.as_str(),
            Options::all() - Options::ENABLE_SMART_PUNCTUATION - Options::ENABLE_HEADING_ATTRIBUTES,
        ) {
            match event {
                Event::Text(words) | Event::Code(words) => text.push_str(&words),
                Event::Start(Tag::Heading { .. }) => elements.push("heading"),
                Event::Start(Tag::Paragraph) => elements.push("paragraph"),
                Event::Start(Tag::List(_) | Tag::Item) => elements.push("list"),
                Event::Start(Tag::CodeBlock(_)) => elements.push("code"),
                Event::End(_) => {}
                _ => elements.push("other"),
            }
        }
        (elements, text)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn room_text_adds_no_element_and_loses_no_character(
            words in r"([ -/:-@\[-`{-~1a\n]|<b>|```|!\[a\]\(b\)|&amp;|1\. |    ){0,12}x",
        ) {
            let mut markdown = Markdown::default();
            markdown.heading(2, &words);
            markdown.paragraph(&words);
            markdown.item(&words);
            markdown.quote(&words);
            let (elements, text) = rendered(&markdown);
            prop_assert_eq!(elements, ["heading", "paragraph", "list", "list", "code"]);
            prop_assert_eq!(text, text::visible(&words).trim().repeat(3) + &words + "\n");
        }
    }

    #[test]
    fn bare_addresses_are_broken_up() {
        assert_eq!(
            inert("https://a.test WWW.a.test a@b.test"),
            r"https\://a.test WWW\.a.test a`@`b.test"
        );
    }
}
