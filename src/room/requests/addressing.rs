//! Whom a message addresses: whoever it tags, turns to as speech does, or names in a sentence that
//! asks for something. Where that is a guess, it errs towards saying so.

use std::{collections::HashMap, ops::Range};

use super::names::{Addressee, Found, Names, fold, is_of_word};
use crate::text::{Scan, Within};

/// A sentence with one of these asks for something. Those of the first list say that its author waits.
const WAITING: [&str; 6] = ["wait", "waiting", "await", "awaiting", "blocked", "pending"];
const ASKING: [&str; 10] = [
    "?",
    "please",
    "kindly",
    "need",
    "needs",
    "let me know",
    "ready for",
    "could you",
    "can you",
    "over to",
];
const ASKING_UNSPACED: [&str; 7] = ["请", "請", "吗", "麻烦", "ください", "お願い", "주세요"];
const GREETINGS: [&str; 5] = ["hi", "hey", "hello", "dear", "cc"];
const HONORIFICS: [&str; 4] = ["さん", "様", "님", "씨"];
const DETERMINERS: [&str; 9] = ["the", "a", "an", "my", "our", "your", "its", "this", "these"];
/// What may stand round a name and change nothing.
const DECORATION: [char; 5] = [' ', '\t', '*', '_', '@'];

/// How surely a name is addressed, the surest last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Manner {
    /// "Can you update the docs?", where a member is called `docs`.
    Doubtful,
    /// "Waiting for Ana to approve."
    Named,
    /// "Ask @ana", or "What now, Ana?".
    Called,
    /// "@ana yes", or "Ana and Bo, do you agree?".
    Opening,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Addressed {
    pub to: Addressee,
    pub manner: Manner,
    /// The first line that addresses them so, from 0.
    pub line: usize,
}

/// What a message wants of the room.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Addressing {
    /// Each addressee once.
    pub addressed: Vec<Addressed>,
    /// The last line that asks for something.
    pub asks_at: Option<usize>,
    /// It says in so many words that its author is waiting.
    pub waits: bool,
    pub thanks: bool,
}

impl Names {
    /// Code, quotations and web addresses address nobody.
    pub fn addressing(&self, message: &str) -> Addressing {
        let mut addressing = Addressing::default();
        let mut places = HashMap::new();
        for (number, line) in own_words(message).lines().enumerate() {
            let line = fold(line);
            let names = self.find(&line);
            let mut runs = names.chunk_by(|one, next| are_listed(&line, one, next)).peekable();
            for place in sentences(&line, &names) {
                let sentence = Sentence::of(&line[place.clone()]);
                addressing.waits |= sentence.waits;
                addressing.thanks |= sentence.thanks;
                if sentence.asks {
                    addressing.asks_at = Some(number);
                }
                while let Some(run) = runs.next_if(|run| run[0].place.start < place.end) {
                    let before = &line[place.start..run[0].place.start];
                    let after = &line[run[run.len() - 1].place.end..place.end];
                    for name in run {
                        let is_tagged = line[..name.place.start].ends_with('@');
                        for to in name.addressees {
                            if let Some(manner) = sentence.manner(to, is_tagged, before, after) {
                                let addressed = Addressed { to: to.clone(), manner, line: number };
                                addressing.add(addressed, &mut places);
                            }
                        }
                    }
                }
            }
        }
        addressing
    }
}

impl Addressing {
    fn add(&mut self, new: Addressed, places: &mut HashMap<Addressee, usize>) {
        let place = *places.entry(new.to.clone()).or_insert(self.addressed.len());
        match self.addressed.get_mut(place) {
            Some(known) if known.manner < new.manner => *known = new,
            Some(_) => {}
            None => self.addressed.push(new),
        }
    }
}

struct Sentence {
    asks: bool,
    waits: bool,
    thanks: bool,
}

impl Sentence {
    fn of(words: &str) -> Self {
        let has = |phrase: &&str| has_phrase(words, phrase);
        let waits = WAITING.iter().any(has);
        let asks = waits
            || ASKING.iter().any(has)
            || (!words.is_ascii() && ASKING_UNSPACED.iter().any(|it| words.contains(it)));
        Self { asks, waits, thanks: !asks && ["thanks", "thank you"].iter().any(has) }
    }

    /// `before` and `after` are what the sentence has round the list of names that this one is in.
    fn manner(&self, to: &Addressee, is_tagged: bool, before: &str, after: &str) -> Option<Manner> {
        let lead = before.trim_end_matches(DECORATION);
        let after = HONORIFICS.iter().find_map(|it| after.strip_prefix(it)).unwrap_or(after);
        let rest = after.trim_start_matches(DECORATION);
        let mut words_before = lead.rsplit(' ').map(|word| word.trim_matches(DECORATION));
        let last_word = words_before.next().unwrap_or_default();
        let word_before = words_before.next().unwrap_or_default();

        // Only a bullet, a number or a heading's marks come before it.
        let is_first = lead.chars().rev().all(|c| !c.is_alphabetic() && !"(\"'“‘".contains(c));
        let is_last = rest.chars().all(|c| ".!?。 ".contains(c));
        let is_set_off = is_last || rest.starts_with([',', '、', ':', '—', '–', '-']);
        let follows_pause = lead.ends_with([',', '、', ':', '—', '–']);
        // A name such as `docs` is also a word, so it takes more to be addressed by it.
        let is_word = matches!(to, Addressee::Member(name) if name.chars().all(char::is_lowercase));
        let is_turned_to = GREETINGS.contains(&last_word)
            || (follows_pause && (is_last || (is_set_off && word_before.is_empty())))
            || (rest.starts_with(':') && !is_word);
        let is_credited = last_word == "by" || (word_before, last_word) == ("by", "the");
        let is_noun = is_word && [last_word, word_before].iter().any(|it| DETERMINERS.contains(it));

        if is_first && (is_tagged || is_set_off) {
            Some(Manner::Opening)
        } else if is_tagged || (is_turned_to && !self.thanks) {
            Some(Manner::Called)
        } else if !self.asks || (is_credited && !self.waits) {
            None
        } else if is_noun && !self.waits {
            Some(Manner::Doubtful)
        } else {
            Some(Manner::Named)
        }
    }
}

/// The message with quotation marks in place of each byte of its code, quotations and addresses.
fn own_words(message: &str) -> String {
    let scan = Scan::of(message);
    let lines = (0..scan.line_count()).map(|line| scan.bytes(&(line..line + 1)));
    let cited =
        lines.filter(|line| matches!(scan.within(line.start), Within::Fenced | Within::Quote));
    let mut bytes = message.as_bytes().to_vec();
    for range in cited.chain(scan.code_spans().iter().chain(scan.addresses()).cloned()) {
        for byte in bytes[range].iter_mut().filter(|byte| **byte != b'\n') {
            *byte = b'"';
        }
    }
    String::from_utf8(bytes).unwrap_or_default()
}

/// Whether two names are neighbours in a list, as in "Ana, Bo and the Editor".
fn are_listed(line: &str, one: &Found, next: &Found) -> bool {
    let between = &line[one.place.end..next.place.start];
    let mut words = between.split(|c| DECORATION.contains(&c) || ",、&/".contains(c));
    words.all(|word| ["", "and", "or", "the", "和", "と"].contains(&word))
}

/// The stop in a name such as "Dr. Lee" ends none.
fn sentences(line: &str, names: &[Found]) -> Vec<Range<usize>> {
    let mut sentences = Vec::new();
    let mut start = 0;
    for (at, stop) in line.match_indices(['.', '!', '?', '。']) {
        let end = at + stop.len();
        let next_name = names.get(names.partition_point(|name| name.place.end <= at));
        let is_in_name = next_name.is_some_and(|name| name.place.start <= at);
        let is_gap = |c: char| c.is_whitespace() || !c.is_ascii();
        if !is_in_name && (stop == "。" || line[end..].starts_with(is_gap)) {
            sentences.push(start..end);
            start = end;
        }
    }
    sentences.push(start..line.len());
    sentences
}

fn has_phrase(words: &str, phrase: &str) -> bool {
    let is_whole = |(at, _): (usize, &str)| {
        let is_within_word =
            words[..at].ends_with(is_of_word) || words[at + phrase.len()..].starts_with(is_of_word);
        !is_within_word || !phrase.starts_with(is_of_word)
    };
    words.contains(phrase) && words.match_indices(phrase).any(is_whole)
}
