//! How far a review has come, kept as drafts that all windows share: settled comments, and bookmarks.

use std::collections::BTreeSet;

use crate::{
    app::{App, drafts::Writing},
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

impl App {
    pub(in crate::app) fn mark_settled(
        &mut self,
        artifact: &ArtifactId,
        id: ThreadId,
        is_settled: bool,
    ) {
        let (key, writing) = (key(artifact, SETTLED), self.writing(self.current));
        let mut ids = settled(writing, artifact);
        ids.retain(|other| *other != id);
        ids.extend(is_settled.then_some(id));
        // Two windows may each have begun one.
        let mut drafts: Vec<_> = writing.unused(&key).cloned().collect();
        let mut draft = drafts.pop().unwrap_or_else(|| blank(key));
        let field = serde_json::to_string(&ids).ok().filter(|_| !ids.is_empty());
        draft.fields = field.map(|ids| (SETTLED.to_owned(), ids)).into_iter().collect();
        self.keep_draft(draft);
        drafts.iter().for_each(|other| self.drop_draft(self.current, &other.id));
    }

    /// Keeps the place in the open desk, once the user has moved from where it opened.
    pub(in crate::app) fn keep_bookmark(&mut self) {
        let Some(desk) = self.all::<super::Desk>().next().filter(|_| self.playback.is_none())
        else {
            return;
        };
        let Some(viewer) = &desk.viewer else { return };
        let bookmark = viewer
            .reader
            .as_ref()
            .and_then(|reader| serde_json::to_string(&reader.bookmark()?).ok());
        let Some(bookmark) = bookmark else { return };
        let (key, texts) = (key(&desk.artifact, "bookmarks"), viewer.texts.identity());
        let mut draft =
            self.writing(self.current).unused(&key).next().cloned().unwrap_or_else(|| blank(key));
        if !draft.fields.contains_key(&texts) && draft.fields.len() >= BOOKMARKS {
            draft.fields.pop_first();
        }
        // Another window on the same texts has its own place, and the two must not take turns.
        let desk = self.overlays.iter_mut().find_map(|overlay| overlay.get_mut::<super::Desk>());
        if desk.is_some_and(|desk| desk.kept.replace(bookmark.clone()).as_ref() != Some(&bookmark))
        {
            draft.fields.insert(texts, bookmark);
            self.keep_draft(draft);
        }
    }

    /// A review that has been answered is no longer half done.
    pub(in crate::app) fn drop_bookmarks(&mut self, room: Option<usize>, artifact: &ArtifactId) {
        let ids: Vec<_> = self
            .writing(room)
            .unused(&key(artifact, "bookmarks"))
            .map(|it| it.id.clone())
            .collect();
        ids.iter().for_each(|id| self.drop_draft(room, id));
    }
}
