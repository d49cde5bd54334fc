//! The short runs of characters in a text. Where one of a word's or a phrase's is missing, so is that.
//!
//! Letters are taken without their case and their marks, so every spelling that a search would
//! accept for a word has the same grams.

use std::collections::BTreeSet;

use foldhash::HashMap;
use unicode_normalization::char::{decompose_canonical, is_combining_mark};

/// A very short word has too few grams for an index to rule it out, unless each counts several times.
const COPIES_OF_A_SHORT_RUN: u32 = 3;

/// Up to four characters of a word, or the two on each side of a space, as a byte each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gram(u32);

impl Gram {
    /// The longer ones come last.
    pub fn all_in(text: &str) -> BTreeSet<Self> {
        let mut grams = BTreeSet::new();
        GramReader::default().read(text, |gram| _ = grams.insert(gram));
        grams
    }

    /// Saved indexes rest on it.
    pub fn number(self) -> u32 {
        self.0
    }
}

pub struct GramReader {
    /// Working these out takes far longer than looking them up.
    letters: HashMap<char, Vec<u8>>,
    /// For each run of one or two bytes, whether the text being read has had it.
    had: Vec<bool>,
}

impl Default for GramReader {
    fn default() -> Self {
        Self { letters: HashMap::default(), had: vec![false; 1 << 16] }
    }
}

impl GramReader {
    pub fn read(&mut self, text: &str, mut take: impl FnMut(Gram)) {
        let mut last_four = 0_u32;
        let mut in_word = 0_usize;
        let mut short_runs = Vec::new();
        let letters = self.fold(text);
        let mut note_short = |run: u16| {
            if !std::mem::replace(&mut self.had[usize::from(run)], true) {
                short_runs.push(run);
            }
        };
        for letter in letters {
            if letter == b' ' {
                in_word = 0;
                continue;
            }
            last_four = last_four << 8 | u32::from(letter);
            in_word += 1;
            note_short(letter.into());
            if in_word >= 2 {
                note_short(last_four as u16);
            }
            if in_word >= 3 {
                take(Gram(last_four & 0xff_ffff));
            }
            if in_word >= 4 || (in_word == 2 && last_four >= 1 << 24) {
                take(Gram(last_four));
            }
        }
        for run in short_runs {
            self.had[usize::from(run)] = false;
            for copy in 0..COPIES_OF_A_SHORT_RUN {
                take(Gram(copy << 16 | u32::from(run)));
            }
        }
    }

    fn fold(&mut self, text: &str) -> Vec<u8> {
        let mut folded = Vec::with_capacity(text.len());
        for c in text.chars() {
            if c.is_ascii() {
                folded.extend(ascii_letter(c as u8));
            } else {
                folded.extend_from_slice(self.letters.entry(c).or_insert_with(|| letters_of(c)));
            }
        }
        folded
    }
}

/// A phrase is found across Markdown's marks, so they are no letters.
fn ascii_letter(byte: u8) -> Option<u8> {
    (!matches!(byte, b'*' | b'_' | b'`')).then(|| byte.to_ascii_lowercase().max(b' '))
}

fn letters_of(c: char) -> Vec<u8> {
    let mut parts = Vec::new();
    decompose_canonical(c, |part| parts.push(part));
    // By way of capitals, ß becomes ss, ı becomes i and ς becomes σ.
    let capitals = parts.into_iter().flat_map(char::to_lowercase).flat_map(char::to_uppercase);
    let mut letters = Vec::new();
    for c in capitals.flat_map(char::to_lowercase).filter(|c| !is_combining_mark(*c)) {
        let [low, high, ..] = u32::from(c).to_le_bytes();
        match c {
            _ if c.is_ascii() => letters.extend(ascii_letter(low)),
            _ if c.is_whitespace() => letters.push(b' '),
            '’' => letters.push(b'\''),
            // The scripts from here on have short words, so a character counts as two letters.
            '\u{800}'.. => letters.extend([high | 0x80, low | 0x80]),
            _ => letters.push(low | 0x80),
        }
    }
    letters
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_texts_grams_rule_out_words_that_it_lacks() {
        let grams = Gram::all_in("The ROLLBACK plan, без отката. 明日発表します");
        for word in ["rollback", "Back", "plan,", "ОТКАТ", "発表", "k", "ck pl", "e\nRollback"]
        {
            assert!(Gram::all_in(word).is_subset(&grams), "{word}");
        }
        for word in ["rollbacks", "backplan", "xy", "z", "->", "the plan", "бюджет", "予"] {
            assert!(!Gram::all_in(word).is_subset(&grams), "{word}");
        }
    }

    /// If this fails, the index needs a new format number.
    #[test]
    fn a_gram_has_the_number_that_saved_indexes_gave_it() {
        let numbers: Vec<_> = Gram::all_in("ß Я発").into_iter().map(Gram::number).collect();
        let short = [0x73, 0xcf, 0xf6, 0xfa, 0x7373, 0xcff6, 0xf6fa];
        let copies = [0, 0x1_0000, 0x2_0000].map(|copy| short.map(|run| copy | run)).concat();
        assert_eq!(numbers, [&copies[..], &[0xcf_f6fa, 0x7373_cff6]].concat());
    }
}
