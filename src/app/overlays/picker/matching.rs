//! Whether what is typed at a picker means one of its choices. Nothing matches loosely: each word
//! that is typed must be one of the choice's words, or the start of one.

/// These say nothing of what is meant, as in "stop the agent".
const FILLERS: [&str; 9] = ["a", "an", "the", "to", "of", "in", "my", "this", "for"];

pub struct Query(Vec<String>);

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).map(str::to_lowercase)
}

impl Query {
    pub fn new(typed: &str) -> Self {
        let mut words: Vec<_> = words(typed).collect();
        if words.is_empty() {
            words.extend(typed.split_whitespace().map(str::to_owned));
        } else if !words.iter().all(|word| FILLERS.contains(&&**word)) {
            words.retain(|word| !FILLERS.contains(&&**word));
        }
        Self(words)
    }

    /// How many of its words are whole words of `text`, or `None` if one is not there at all.
    pub fn score(&self, text: &str) -> Option<usize> {
        let known: Vec<_> = words(text).collect();
        let score = |typed: &String| {
            let singular = typed.strip_suffix('s').filter(|stem| stem.len() > 2);
            if known.iter().any(|word| word == typed || Some(&**word) == singular) {
                return Some(1);
            }
            // Some scripts have no spaces, so a word may begin anywhere.
            let is_within = |word: &String| {
                word.starts_with(typed) || (!typed.is_ascii() && word.contains(typed))
            };
            known.iter().any(is_within).then_some(0)
        };
        self.0.iter().map(score).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_match_from_their_start_and_never_loosely() {
        for (typed, text, score) in [
            ("stop", "Go to the start top", None),
            ("reply", "Play or pause the replay", None),
            ("canc the TASKS", "Cancel the action task", Some(1)),
            ("voting_window", "How long voting_window", Some(2)),
            ("計画", "リリース計画", Some(0)),
            ("?!", "Show help", None),
            ("", "Show help", Some(0)),
        ] {
            assert_eq!(Query::new(typed).score(text), score, "{typed}");
        }
    }
}
