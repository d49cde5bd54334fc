//! The runs of three and four letters in a text's words. Where one of a word's is missing, so is the word.
//!
//! Letters are taken without their case and their marks, so every spelling that a search would
//! accept for a word has the same grams.

use std::collections::BTreeSet;

use foldhash::HashMap;
use unicode_normalization::char::{decompose_canonical, is_combining_mark};

/// Stands for whatever is no part of a word.
const GAP: u8 = 0;

/// A run of letters, by a hash that others share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gram(u16);

impl Gram {
    pub const COUNT: usize = 1 << 14;

    /// A word of under three letters has none, and so may be in any text.
    pub fn all_in(text: &str) -> BTreeSet<Self> {
        let mut grams = BTreeSet::new();
        GramReader::default().read(text, |gram| _ = grams.insert(gram));
        grams
    }

    /// Below [`Self::COUNT`]. Saved indexes rest on it.
    pub fn number(self) -> usize {
        self.0.into()
    }

    fn of(letters: u32) -> Self {
        Self((letters.wrapping_mul(0x9e37_79b1) >> (u32::BITS - Self::COUNT.ilog2())) as u16)
    }
}

#[derive(Default)]
pub struct GramReader {
    /// Working these out takes far longer than looking them up.
    letters: HashMap<char, Vec<u8>>,
}

impl GramReader {
    pub fn read(&mut self, text: &str, mut take: impl FnMut(Gram)) {
        let mut last_four = 0_u32;
        let mut add = |letter: u8| {
            last_four = if letter == GAP { 0 } else { last_four << 8 | u32::from(letter) };
            if last_four >= 1 << 16 {
                take(Gram::of(last_four & 0xff_ffff));
            }
            if last_four >= 1 << 24 {
                take(Gram::of(last_four));
            }
        };
        for c in text.chars() {
            if c.is_ascii() {
                add(ascii_letter(c as u8));
            } else {
                for letter in self.letters.entry(c).or_insert_with(|| letters_of(c)) {
                    add(*letter);
                }
            }
        }
    }
}

fn ascii_letter(byte: u8) -> u8 {
    if byte.is_ascii_alphanumeric() { byte.to_ascii_lowercase() } else { GAP }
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
            _ if c.is_ascii() => letters.push(ascii_letter(low)),
            _ if !c.is_alphanumeric() => letters.push(GAP),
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
        for word in ["rollback", "Back", "plan,", "ОТКАТ", "発表", "xy"] {
            assert!(Gram::all_in(word).is_subset(&grams), "{word}");
        }
        for word in ["rollbacks", "backplan", "xyz", "бюджет", "予算"] {
            assert!(!Gram::all_in(word).is_subset(&grams), "{word}");
        }
    }

    /// If this fails, the index needs a new format number.
    #[test]
    fn a_gram_has_the_number_that_saved_indexes_gave_it() {
        let numbers: Vec<_> = Gram::all_in("Maß план 発表").into_iter().map(Gram::number).collect();
        assert_eq!(numbers, [1477, 1705, 2713, 7657, 11377, 12785, 13754, 14714, 14873]);
    }
}
