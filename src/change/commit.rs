//! A commit's change, put together from what a clone lists and holds.

use std::fmt::{self, Write};
use std::sync::Arc;

use super::{Change, File, Header, Source, Text, Withheld, too_many};
use crate::diff::{Pair, Side};

/// Git takes a file for binary if it finds a zero among this many bytes.
const BINARY_PROBE: usize = 8000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commit {
    pub id: ObjectId,
    pub base: CommitBase,
}

/// The full hash of a commit or a blob, in lower case.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId(Arc<str>);

/// What a commit is compared with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CommitBase {
    /// Where it leaves the default branch, which has this name.
    Branch(String, ObjectId),
    Parent(ObjectId),
    /// The base of the earlier version that it is compared with.
    Shared(Box<CommitBase>),
    /// It has no parent.
    Nothing,
}

/// A file as a clone lists it.
#[derive(Clone, Debug)]
pub struct Entry {
    pub header: Header,
    /// `None` on a side where there is no such file.
    pub blobs: Pair<Option<ObjectId>>,
}

/// A blob's bytes, or why they are not here.
pub type Content = Result<Vec<u8>, Withheld>;

impl ObjectId {
    pub fn parse(hex: &str) -> Option<ObjectId> {
        let is_hash = matches!(hex.len(), 40 | 64) && hex.bytes().all(|it| it.is_ascii_hexdigit());
        is_hash.then(|| ObjectId(hex.to_ascii_lowercase().into()))
    }

    pub fn of(hash: &[u8]) -> ObjectId {
        ObjectId(const_hex::encode(hash).into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn short(&self) -> &str {
        &self.0[..8]
    }
}

impl CommitBase {
    pub fn id(&self) -> Option<&ObjectId> {
        match self {
            CommitBase::Branch(_, id) | CommitBase::Parent(id) => Some(id),
            CommitBase::Shared(base) => base.id(),
            CommitBase::Nothing => None,
        }
    }

    /// Whether the commit's branch may have earlier commits, which a merge would bring too.
    pub fn leaves_out_commits(&self) -> bool {
        match self {
            CommitBase::Parent(_) => true,
            CommitBase::Shared(base) => base.leaves_out_commits(),
            CommitBase::Branch(..) | CommitBase::Nothing => false,
        }
    }
}

/// To follow "compared with".
impl fmt::Display for CommitBase {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            CommitBase::Branch(name, id) => write!(f, "where it leaves {name} ({})", id.short()),
            CommitBase::Parent(id) => write!(f, "its parent ({})", id.short()),
            CommitBase::Shared(_) => f.write_str(
                "what the earlier version started from, so what a rebase brought is shown too",
            ),
            CommitBase::Nothing => f.write_str("nothing, since it has no parent in this clone"),
        }
    }
}

impl Entry {
    /// `read` gives the content of one of its blobs.
    pub fn file(&self, mut read: impl FnMut(&ObjectId) -> Content) -> File {
        let mut is_utf8 = true;
        let mut text = |side: Side| {
            let content = match (&self.blobs[side], self.header.modes[side]) {
                (None, _) => String::new(),
                (Some(id), Some(mode)) if mode.is_submodule() => {
                    format!("Subproject commit {}\n", id.as_str())
                }
                (Some(id), _) => {
                    let bytes = read(id)?;
                    if bytes[..bytes.len().min(BINARY_PROBE)].contains(&0) {
                        return Err(Withheld::Binary);
                    }
                    String::from_utf8(bytes).unwrap_or_else(|error| {
                        is_utf8 = false;
                        spelt_out(error.as_bytes())
                    })
                }
            };
            Ok(Text::whole(content.into()))
        };
        let texts = text(Side::New).and_then(|new| Ok(Pair { old: text(Side::Old)?, new }));
        let blob = |side: Side| self.blobs[side].as_ref().map_or("", ObjectId::as_str);
        let contents = Side::BOTH.map(blob).join(" ");
        let mut file = File::new(self.header.clone(), texts, &contents).counted();
        if !is_utf8 {
            file.facts.push("not UTF-8, so other bytes are shown like <0xE9>".to_owned());
        }
        // Only the file that a version names is listed without having changed.
        if self.header.modes == Pair::default() && file.withheld.is_none() {
            file.old = None;
        }
        file
    }
}

impl Change {
    pub fn of_commit(commit: Commit, mut files: Vec<File>, message: &[u8]) -> Change {
        let refusal = too_many(files.len());
        files.push(File::of_text(Text::whole(spelt_out(message).into())));
        let mut change = Change { source: Source::Commit(commit), files, refusal: None };
        if refusal.is_some() {
            let withheld = change.is_partial().then_some(Withheld::Pending);
            let text = if withheld.is_some() { String::new() } else { change.patch() };
            change.files = vec![File { withheld, ..File::of_text(Text::whole(text.into())) }];
            change.refusal = refusal;
        }
        change
    }
}

/// Text in which each byte that is not UTF-8 is written out, so that no two look alike.
pub fn spelt_out(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        for byte in chunk.invalid() {
            _ = write!(text, "<0x{byte:02X}>");
        }
    }
    text
}
