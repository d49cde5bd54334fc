//! What a version holds, as a list of files. A document is a list of one.
//!
//! The files come from a patch or from a commit. Of a patch's file only the hunks are known, so a
//! [`Text`] carries the numbers that its lines have in the real file.

mod commit;
mod file;
mod patch;
mod print;
mod since;
#[cfg(test)]
mod tests;
mod text;

use std::sync::Arc;

pub use commit::{Commit, CommitBase, Content, Entry, ObjectId, spelt_out};
pub use file::{File, Header, Lines, Mode, Status, Withheld};
pub use since::{Compared, Revised};
pub use text::Text;

use crate::protocol::Sha256;

/// A change of more files than this is only shown as text.
pub const MOST_FILES: usize = 1000;

#[derive(Clone, Debug)]
pub struct Change {
    pub source: Source,
    /// A message comes last, and the file that an external version names comes first.
    pub files: Vec<File>,
    /// Why a patch or a commit is one long text, and not a list of files.
    pub refusal: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Document,
    Patch,
    Commit(Commit),
}

impl Change {
    /// A native version: the files of a patch, or else one document.
    pub fn of_text(text: Arc<str>) -> Change {
        if !patch::is_patch(&text) {
            return Change::document(text);
        }
        let files = patch::parse(&text)
            .map_err(|why| format!("it cannot be read as a patch: {why}"))
            .and_then(|files| {
                match too_many(files.iter().filter(|it| it.path.is_some()).count()) {
                    Some(why) => Err(why),
                    None => Ok(files),
                }
            });
        match files {
            Ok(files) => Change { source: Source::Patch, files, refusal: None },
            Err(why) => {
                Change { source: Source::Patch, refusal: Some(why), ..Change::document(text) }
            }
        }
    }

    pub fn is_patch(text: &str) -> bool {
        patch::is_patch(text)
    }

    pub fn document(text: Arc<str>) -> Change {
        Change::hashed_document(Sha256::of(text.as_bytes()), text)
    }

    /// For a caller that has the text's hash already.
    pub fn hashed_document(hash: Sha256, text: Arc<str>) -> Change {
        let files = vec![File::of_hashed_text(hash, Text::whole(text))];
        Change { source: Source::Document, files, refusal: None }
    }

    /// Whether it is a patch or a commit.
    pub fn is_code(&self) -> bool {
        self.source != Source::Document
    }

    /// Whether it is a list of files with paths.
    pub fn has_paths(&self) -> bool {
        self.is_code() && self.refusal.is_none()
    }

    /// Without a message.
    pub fn file_count(&self) -> usize {
        self.files.iter().filter(|file| file.path.is_some()).count()
    }

    /// A sentence, if it is not all that merging its commit could bring.
    pub fn what_is_left_out(&self) -> Option<String> {
        let Source::Commit(Commit { base, .. }) = &self.source else { return None };
        let last = base.id().filter(|_| base.leaves_out_commits())?.short();
        Some(format!(
            "Commit {last} and those before it are not shown, though a merge could bring them."
        ))
    }

    /// Whether some file has yet to be read from the clone.
    pub fn is_partial(&self) -> bool {
        self.files.iter().any(|file| file.withheld == Some(Withheld::Pending))
    }

    /// What to call a file in a list.
    pub fn name_of<'a>(&self, file: &'a File) -> &'a str {
        match (&file.path, &self.source) {
            (Some(path), _) => path,
            (None, _) if !self.has_paths() => "The whole text",
            (None, Source::Commit(_)) => "Commit message",
            (None, _) => "Message and other text",
        }
    }
}

fn too_many(files: usize) -> Option<String> {
    (files > MOST_FILES).then(|| format!("it changes {files} files, and the limit is 1,000"))
}
