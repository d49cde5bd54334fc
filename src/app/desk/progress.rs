//! How far a review has come, kept as drafts that all windows share: settled comments, and bookmarks.

use std::collections::BTreeSet;

use super::Desk;
use crate::{
    app::rooms::Writing,
    layout::reader::Bookmark,
    protocol::ArtifactId,
    store::{Draft, DraftKey},
    threads::ThreadId,
    writes::DraftId,
};

const PREFIX: &str = "progress/";
const SETTLED: &str = "settled";
/// Of one artifact, each for another pair of its versions.
const BOOKMARKS: usize = 6;

/// Whether a draft holds progress, and no words of the user's.
pub fn is_progress(draft: &Draft) -> bool {
    draft.key.0.starts_with(PREFIX)
}

/// Settling has a draft of its own, so that scrolling in one window never undoes it in another.
fn key(artifact: &ArtifactId, what: &str) -> DraftKey {
    DraftKey(format!("{PREFIX}{artifact}/{what}"))
}

fn blank(key: DraftKey) -> Draft {
    Draft { id: DraftId::fresh(), key, fields: Default::default(), shared: true }
}

fn settled_in(draft: &Draft) -> BTreeSet<ThreadId> {
    draft.fields.get(SETTLED).and_then(|ids| serde_json::from_str(ids).ok()).unwrap_or_default()
}

pub fn settled(writing: &Writing, artifact: &ArtifactId) -> BTreeSet<ThreadId> {
    writing.unused(&key(artifact, SETTLED)).flat_map(settled_in).collect()
}

/// `texts` is the identity of the two texts that were being read.
pub fn bookmark(writing: &Writing, artifact: &ArtifactId, texts: &str) -> Option<Bookmark> {
    let mut kept =
        writing.unused(&key(artifact, "bookmarks")).filter_map(|draft| draft.fields.get(texts));
    serde_json::from_str(kept.next()?).ok()
}

pub fn mark_settled(writing: &mut Writing, artifact: &ArtifactId, id: ThreadId, is_settled: bool) {
    let key = key(artifact, SETTLED);
    let mut ids = settled(writing, artifact);
    ids.retain(|other| *other != id);
    ids.extend(is_settled.then_some(id));
    // Two windows may each have begun one.
    let mut drafts: Vec<_> = writing.unused(&key).cloned().collect();
    let mut draft = drafts.pop().unwrap_or_else(|| blank(key));
    let field = serde_json::to_string(&ids).ok().filter(|_| !ids.is_empty());
    draft.fields = field.map(|ids| (SETTLED.to_owned(), ids)).into_iter().collect();
    writing.keep(draft);
    for other in drafts {
        writing.discard(&other.id);
    }
}

/// A review that has been answered is no longer half done.
pub fn drop_bookmarks(writing: &mut Writing, artifact: &ArtifactId) {
    let ids: Vec<_> = writing.unused(&key(artifact, "bookmarks")).map(|it| it.id.clone()).collect();
    for id in ids {
        writing.discard(&id);
    }
}

impl Desk {
    /// Keeps the place, once the user has moved from where it opened.
    pub fn keep_bookmark(&mut self, writing: &mut Writing) {
        let Some(viewer) = &self.viewer else { return };
        let bookmark =
            viewer.reader.as_ref().and_then(|it| serde_json::to_string(&it.bookmark()?).ok());
        // Another window on the same texts has its own place, and the two must not take turns.
        let Some(bookmark) = bookmark.filter(|it| self.kept.as_ref() != Some(it)) else { return };
        let key = key(&self.artifact, "bookmarks");
        let texts = viewer.texts.identity();
        let mut draft = writing.unused(&key).next().cloned().unwrap_or_else(|| blank(key));
        if !draft.fields.contains_key(&texts) && draft.fields.len() >= BOOKMARKS {
            draft.fields.pop_first();
        }
        self.kept = Some(bookmark.clone());
        draft.fields.insert(texts, bookmark);
        writing.keep(draft);
    }
}
