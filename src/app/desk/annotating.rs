//! What only an open desk has, once its first text is there: the other files, colour, comments and authors.

use super::{
    Desk, Supply,
    comments::Commented,
    files::{FileView, Showing},
    keys,
};
use crate::{app::rooms::Writing, layout::view::View};

impl Desk {
    pub(super) fn annotate(&mut self, view: View, writing: &Writing, supply: &mut Supply) {
        self.complete_files(supply);
        let Some(commented) = self.commented() else { return };
        let drafts = self.response(writing).into_iter().chain(self.comments(writing));
        let drafts = drafts.map(|(id, text)| (id.clone(), text.to_owned())).collect();
        let me = view.room.people.me();
        let news = [
            !std::mem::replace(&mut self.is_annotated, true),
            std::mem::replace(&mut self.shows_source, view.exact) != view.exact,
            self.threads.follow(&self.artifact, &commented, &mut self.shelf, supply),
            me.is_some_and(|me| self.threads.take_drafts(drafts, me, &commented)),
            self.threads.take_settled(supply.progress.settled()),
        ];
        if news.contains(&true) {
            self.place_comments(view);
        }
        self.follow_list();
        self.show_authors(view, supply);
    }

    fn complete_files(&mut self, supply: &mut Supply) {
        let Some(files) = &mut self.files else { return };
        if let Some(loading) = self.loading.as_mut().filter(|_| !files.is_whole)
            && let Some(whole) = loading.whole(supply.progress, supply.background)
        {
            files.complete_with(whole);
            files.sync(supply.progress, supply.has_colour, supply.background);
        }
        let FileView { name, file, showing, viewer, .. } = files.current_mut();
        let is_message = file.path.is_none() && !matches!(showing, Showing::Document { .. });
        viewer.colour(if is_message { "txt" } else { name }, supply.background);
    }

    /// `None` until all the text is there. With none to come, the comments are still listed and counted.
    fn commented(&self) -> Option<Commented> {
        let version = self.target.as_ref()?.version.head.ordinal;
        let Some(files) = &self.files else {
            return self.has_no_text().then(|| Commented::without_text(version));
        };
        let comparison = files.current().reader().filter(|_| files.is_whole)?.comparison().clone();
        Some(Commented {
            version,
            change: files.change.clone(),
            has_text: true,
            base: self.earlier().filter(|_| !files.change.is_code()).map(|it| (it, comparison)),
        })
    }

    fn place_comments(&mut self, view: View) {
        let entries = self.threads.entries();
        for file in self.files.iter_mut().flat_map(|files| files.views_mut()) {
            let is_document = matches!(file.showing, Showing::Document { .. });
            let own = entries.iter().filter(|entry| {
                is_document || file.index.is_some() && entry.thread.file == file.index
            });
            if let Some(reader) = &mut file.viewer.reader {
                reader.set_remarks(own.filter_map(|entry| entry.remark(view)).collect());
            }
        }
    }

    /// Brings the text to the comment that the list is on.
    fn follow_list(&mut self) {
        let entries = self.threads.entries();
        self.list.take_if(|_| entries.is_empty());
        let Some(list) = &mut self.list else { return };
        if list.keys.len() != entries.len() {
            list.keys = keys(entries.len());
        }
        let selected = list.selected();
        let has_moved = std::mem::replace(&mut list.followed, selected) != selected;
        let entry = selected.filter(|_| has_moved).and_then(|at| entries.get(at));
        if let Some((files, entry)) = self.files.as_mut().zip(entry) {
            files.go_to_remark(entry.thread.id);
        }
    }

    /// Whether the text on screen is the one that each version holds, or names.
    pub(super) fn has_authors(&self) -> bool {
        let named = self.target.as_ref().and_then(|it| it.version.external.as_ref()?.path.as_ref());
        self.files.as_ref().is_some_and(|files| {
            !files.change.is_code() || named.is_some() && files.current().index == Some(0)
        })
    }

    fn show_authors(&mut self, view: View, supply: &mut Supply) {
        let has_authors = self.has_authors();
        let Some(files) = self.files.as_mut().filter(|_| has_authors) else { return };
        if let Some(authors) = &mut self.authors {
            authors.follow(files.current().viewer.texts.format, &mut self.shelf, supply);
        }
        if let Some(reader) = files.reader_mut() {
            reader.set_origins(self.authors.as_ref().and_then(|authors| authors.origins(view)));
        }
    }
}
