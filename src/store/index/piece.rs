//! A few texts side by side in plain UTF-8, so that one pass of a pattern searches them all.

use std::{hash::BuildHasher, io, ops::Range};

use foldhash::{HashSet, quality::FixedState};
use serde::{Deserialize, Serialize};

use crate::{
    protocol::Ordinal,
    room::{Location, Origin},
    store::files::checksum_of,
};

/// A piece ends with the text that brings it to this many bytes.
const ENOUGH: usize = 3 << 10;
/// No text has a tab left in it, so no phrase is found across two.
const TEXT_END: char = '\t';

/// Whatever goes through a room's texts in order.
pub trait PieceTaker {
    fn take(&mut self, piece: Piece) -> io::Result<()>;

    /// The host was restored from a backup here, so nothing that came before counts.
    fn start_over(&mut self);
}

#[derive(Clone, Copy)]
pub struct Piece<'a> {
    /// Each line of a text has one space between its words, and none at its ends.
    pub texts: &'a [u8],
    /// A [`Note`] for each text.
    pub(super) notes: &'a [u8],
}

#[derive(Serialize, Deserialize)]
struct Note<'a> {
    length: usize,
    checksum: u32,
    /// It is decoded only for a hit.
    origin: &'a [u8],
}

/// One text of a piece.
pub struct PieceText<'a> {
    pub range: Range<usize>,
    /// Tells it from another text of the same origin.
    pub checksum: u32,
    origin: &'a [u8],
}

impl<'a> Piece<'a> {
    pub fn each_text(self) -> impl Iterator<Item = PieceText<'a>> {
        let mut notes = self.notes;
        let mut start = 0_usize;
        std::iter::from_fn(move || {
            let (Note { length, checksum, origin }, rest) =
                postcard::take_from_bytes(notes).ok()?;
            let range = start..start.checked_add(length).filter(|end| *end < self.texts.len())?;
            notes = rest;
            start = range.end + TEXT_END.len_utf8();
            Some(PieceText { range, checksum, origin })
        })
    }
}

impl PieceText<'_> {
    pub fn origin(&self) -> io::Result<Origin> {
        postcard::from_bytes(self.origin).map_err(io::Error::other)
    }
}

/// Tells a version from the room's others, so that one which is saved twice is counted once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct VersionMark(u32, Ordinal);

/// Makes pieces of texts. A saved room holds most of them many times over, and those are left out.
pub struct Packer<'a> {
    taker: &'a mut dyn PieceTaker,
    texts: String,
    notes: Vec<u8>,
    seen: HashSet<u64>,
    versions: HashSet<VersionMark>,
    pub(super) has_started_over: bool,
    /// The bytes of all the texts that it has been given.
    pub(super) given: u64,
    result: io::Result<()>,
}

impl<'a> Packer<'a> {
    pub fn new(taker: &'a mut dyn PieceTaker) -> Self {
        Self {
            taker,
            texts: String::new(),
            notes: Vec::new(),
            seen: HashSet::default(),
            versions: HashSet::default(),
            has_started_over: false,
            given: 0,
            result: Ok(()),
        }
    }

    pub fn add(&mut self, text: &str, origin: &Origin) {
        self.given += text.len() as u64;
        if let Location::Version { artifact, number } = &origin.location {
            self.versions.insert(VersionMark(checksum_of(artifact.as_str().as_bytes()), *number));
        }
        let is_new =
            !text.is_empty() && self.seen.insert(FixedState::default().hash_one((text, origin)));
        if is_new && self.result.is_ok() {
            self.result = self.add_new(text, origin);
        }
    }

    pub fn start_over(&mut self) {
        self.texts.clear();
        self.notes.clear();
        self.seen.clear();
        self.versions.clear();
        self.has_started_over = true;
        self.taker.start_over();
    }

    /// Returns the versions that were among the texts.
    pub fn finish(mut self) -> io::Result<Vec<VersionMark>> {
        let last = self.hand_over();
        self.result.and(last)?;
        Ok(self.versions.into_iter().collect())
    }

    fn add_new(&mut self, text: &str, origin: &Origin) -> io::Result<()> {
        let start = self.texts.len();
        push_single_spaced(&mut self.texts, text);
        let text = &self.texts.as_bytes()[start..];
        let origin = postcard::to_stdvec(origin).map_err(io::Error::other)?;
        let note = Note { length: text.len(), checksum: checksum_of(text), origin: &origin };
        postcard::to_io(&note, &mut self.notes).map_err(io::Error::other)?;
        self.texts.push(TEXT_END);
        if self.texts.len() < ENOUGH { Ok(()) } else { self.hand_over() }
    }

    fn hand_over(&mut self) -> io::Result<()> {
        if !self.texts.is_empty() {
            self.taker.take(Piece { texts: self.texts.as_bytes(), notes: &self.notes })?;
        }
        self.texts.clear();
        self.notes.clear();
        Ok(())
    }
}

/// Every line end stays, so that a match has the line number that it has in the text itself.
fn push_single_spaced(texts: &mut String, text: &str) {
    for (number, line) in text.split('\n').enumerate() {
        if number > 0 {
            texts.push('\n');
        }
        for (count, word) in line.split_ascii_whitespace().enumerate() {
            if count > 0 {
                texts.push(' ');
            }
            texts.push_str(word);
        }
    }
}
