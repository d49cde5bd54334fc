//! Finding members' names in a line of text, in one pass however many members there are.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
    sync::Arc,
};

use unicode_normalization::UnicodeNormalization;

use crate::{room::People, text};

/// These count only after `@`, and only while no member has the name.
const EVERYONE: [&str; 5] = ["all", "everyone", "here", "channel", "team"];
const PEOPLE: [&str; 4] = ["human", "humans", "user", "operator"];
/// Within a name or a path, these join two words into one.
const JOINTS: [char; 4] = ['-', '_', '.', '/'];

/// Whom a message is for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Addressee {
    /// By the name that the host gives, which is all that a message's author has too.
    Member(Arc<str>),
    Everyone,
    /// Whoever is a person. No host says who is.
    People,
}

/// Every way to write the name of someone in one room.
#[derive(Debug, Default)]
pub struct Names {
    pub(super) members: BTreeSet<Arc<str>>,
    spellings: HashMap<String, Vec<Addressee>>,
    /// The lengths of the spellings, ascending, by the byte that they begin with.
    lengths: Vec<Vec<usize>>,
}

/// A name where it stands in a line.
pub(super) struct Found<'a> {
    pub place: Range<usize>,
    pub addressees: &'a [Addressee],
}

impl Names {
    pub fn of<'a>(members: impl IntoIterator<Item = &'a str>) -> Self {
        let members: BTreeSet<Arc<str>> = members.into_iter().map(Arc::from).collect();
        let mut spellings = HashMap::<_, Vec<_>>::new();
        let mut loose = HashMap::<_, Vec<_>>::new();
        for member in &members {
            let name = fold(member.trim());
            for spelling in loose_spellings(&name) {
                loose.entry(spelling).or_default().push(Addressee::Member(member.clone()));
            }
            spellings.entry(name).or_default().push(Addressee::Member(member.clone()));
        }
        for (spelling, addressees) in loose.into_iter().filter(|(_, all)| all.len() == 1) {
            spellings.entry(spelling).or_insert(addressees);
        }
        for word in EVERYONE {
            spellings.entry(word.to_owned()).or_insert(vec![Addressee::Everyone]);
        }
        for word in PEOPLE {
            spellings.entry(word.to_owned()).or_insert(vec![Addressee::People]);
        }
        let starts = spellings.keys().filter_map(|it| Some((it.bytes().next()?, it.len())));
        let mut lengths = Vec::<Vec<_>>::new();
        for (first, length) in BTreeSet::from_iter(starts) {
            lengths.resize(usize::from(first) + 1, Vec::new());
            lengths[usize::from(first)].push(length);
        }
        Self { members, spellings, lengths }
    }

    /// The names in a folded line, in order. Of two that begin in one place, the longer counts.
    pub(super) fn find(&self, line: &str) -> Vec<Found<'_>> {
        let mut found = Vec::<Found>::new();
        let mut is_within_word = false;
        for (start, letter) in line.char_indices() {
            let was_within_word = std::mem::replace(&mut is_within_word, is_of_word(letter));
            if was_within_word && is_within_word
                || found.last().is_some_and(|last| start < last.place.end)
            {
                continue;
            }
            let Some(lengths) = self.lengths.get(usize::from(line.as_bytes()[start])) else {
                continue;
            };
            if let Some(name) = lengths.iter().rev().find_map(|it| self.at(line, start..start + it))
            {
                found.push(name);
            }
        }
        found
    }

    fn at(&self, line: &str, place: Range<usize>) -> Option<Found<'_>> {
        let name = line.get(place.clone())?;
        let before = &line[..place.start];
        let after = &line[place.end..];
        // `@ana-bot`, `ana.dev` and `tools/ana` are not Ana, nor is `me@ana`.
        let goes_on = after.strip_prefix(JOINTS).unwrap_or(after).starts_with(is_of_word);
        let lead = before.strip_suffix(|c| JOINTS.contains(&c) || c == '@');
        let is_joined = lead.is_some_and(|lead| lead.ends_with(is_of_word));
        if (goes_on && !name.ends_with(is_unspaced)) || is_joined {
            return None;
        }
        let addressees = self.spellings.get(name)?;
        let is_member = matches!(addressees[..], [Addressee::Member(_), ..]);
        (is_member || before.ends_with('@')).then_some(Found { place, addressees })
    }
}

impl People {
    /// Everyone's name, from the roster and from the list of members, whichever has been read.
    pub fn member_names(&self) -> impl Iterator<Item = &str> {
        let members = self.members.iter().filter_map(|member| member.display_name.as_deref());
        let mine = self.me().and_then(|me| self.given_name(me));
        self.roster.joined.iter().map(|joined| joined.name.as_str()).chain(members).chain(mine)
    }
}

/// `Ana Lee` is also `ana-lee`, `ana_lee`, `analee` and `ana`; `docs_agent` is also `docs agent`.
fn loose_spellings(name: &str) -> BTreeSet<String> {
    let joined = [" ", "-", "_", ""].map(|joint| name.replace([' ', '-', '_'], joint));
    let first_name = name.split_once(' ').map(|(first, _)| first.to_owned());
    joined.into_iter().chain(first_name).filter(|it| !it.trim().is_empty()).collect()
}

/// In lower case, with full-width letters and signs as their usual forms.
pub(super) fn fold(text: &str) -> String {
    match text.is_ascii() {
        true => text.to_ascii_lowercase(),
        false => text.nfkc().flat_map(char::to_lowercase).collect(),
    }
}

/// A letter that makes one word with its neighbour.
pub(super) fn is_of_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric()
        || !letter.is_ascii() && letter.is_alphanumeric() && !is_unspaced(letter)
}

/// Of a script that puts no space between words: the wide ones, Thai, Lao, Tibetan, Myanmar and Khmer.
fn is_unspaced(letter: char) -> bool {
    match letter {
        '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' => true,
        _ => !letter.is_ascii() && text::width(letter.encode_utf8(&mut [0; 4])) == 2,
    }
}
