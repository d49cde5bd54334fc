//! The review desk: one version, held still while it is read, and what it is compared with.

mod answering;
mod authors;
mod commands;
mod commenting;
mod comments;
mod draw;
mod notes;
mod progress;
mod shelf;
mod unsent;
mod versions;

use std::{rc::Rc, sync::Arc};

use self::{
    authors::Authors,
    comments::{Comments, Compared},
    shelf::Shelf,
};
pub use self::{
    commands::{DESK, DeskIntent, REVIEW_ALONE, opening},
    progress::{drop_bookmarks, is_progress},
    shelf::Supply,
    versions::reading,
};
use super::{rooms::Writing, viewer::Viewer};
use crate::{
    layout::{
        list::{Kind, List},
        panes::View,
        reader::Reader,
        source::{Item, ItemKey},
    },
    protocol::*,
    room::{KnownAction, KnownVersion, Room, RoundView, Subject, Want},
    store::Draft,
    threads::ThreadId,
    writes::reviews::{self, Pinned},
};

pub struct Desk {
    pub artifact: ArtifactId,
    pub pick: Pick,
    pub base: Base,
    pub round: Option<Pinned>,
    /// Taken once, so that nothing the host says later changes the text under the reader.
    pub target: Option<Arc<KnownVersion>>,
    pub old: Option<Arc<KnownVersion>>,
    /// Why the base that was asked for is not being used.
    pub base_trouble: Option<String>,
    viewer: Option<Viewer>,
    /// The target has been on screen.
    pub shown: bool,
    shelf: Shelf,
    pub threads: Comments,
    list: Option<CommentList>,
    /// Unsent comments that can be brought back, the latest last.
    pub deleted: Vec<Draft>,
    authors: Option<Authors>,
    /// The reader has been given its bookmark, if it has one, and the comments.
    is_annotated: bool,
    /// Whether those comments were given as their source.
    shows_source: bool,
    /// The bookmark as this desk last stored it.
    kept: Option<String>,
}

/// The list of comments, which has the keys that move while it is open.
struct CommentList {
    list: List,
    /// One for each entry, by its place.
    keys: Rc<Vec<Item>>,
    /// The entry that the text was last brought to.
    followed: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Base {
    LastReviewed,
    Previous,
    Version(Pick),
    None,
}

impl Desk {
    fn new(artifact: ArtifactId, pick: Pick, base: Base, round: Option<Pinned>) -> Self {
        Self {
            shelf: Shelf::new(artifact.clone()),
            artifact,
            pick,
            base,
            round,
            target: None,
            old: None,
            base_trouble: None,
            viewer: None,
            shown: false,
            threads: Comments::default(),
            list: None,
            deleted: Vec::new(),
            authors: None,
            is_annotated: false,
            shows_source: false,
            kept: None,
        }
    }

    /// A round opens on its pinned version; an artifact on its newest against the one before.
    pub fn open(room: &Room, subject: &Subject) -> Option<Self> {
        match subject {
            Subject::Round(action, version) => {
                let round = room.round(action, version)?;
                let pick = Pick::Id(version.clone());
                Some(Self::new(
                    round.artifact()?.clone(),
                    pick,
                    Base::LastReviewed,
                    Some(Pinned::of(&round)),
                ))
            }
            Subject::Artifact(id) => {
                let newest = room.artifacts.get(id)?.artifact.current_revision_id.clone();
                Some(Self::on_version(room, id, Pick::Id(newest), Base::Previous))
            }
            _ => None,
        }
    }

    /// Any version, with the round that pinned it if there was one.
    pub fn on_version(room: &Room, artifact: &ArtifactId, pick: Pick, base: Base) -> Self {
        let pins_it = |round: &RoundView| {
            round.artifact() == Some(artifact)
                && (pick == Pick::Id(round.version.clone())
                    || round.round().is_some_and(|it| pick.matches(&it.revision)))
        };
        let is_on_it =
            |work: &&KnownAction| work.action.target_artifact_id.as_ref() == Some(artifact);
        let work = room.actions_in_order().into_iter().filter(is_on_it);
        let round = room.rounds_of(work).into_iter().find(pins_it);
        Self::new(artifact.clone(), pick.clone(), base, round.as_ref().map(Pinned::of))
    }

    pub fn rebase(&mut self, base: Base) {
        (self.base, self.old, self.base_trouble, self.viewer) = (base, None, None, None);
        self.is_annotated = false;
        self.threads.forget_drafts();
    }

    pub fn reader(&self) -> Option<&Reader> {
        self.viewer.as_ref()?.reader.as_ref()
    }

    pub fn toggle_authors(&mut self) {
        let version = self.target.as_ref().map(|target| target.version.head.ordinal);
        self.authors = version.filter(|_| self.authors.is_none()).map(Authors::of);
    }

    /// Opens the list on the comment at the cursor, or closes it.
    pub fn toggle_list(&mut self) {
        if self.close_list() {
            return;
        }
        let (here, entries) = (self.selected_thread(false), self.threads.entries());
        let (mut list, keys) = (List::new(Kind::Menu), keys(entries.len()));
        let at = entries.iter().position(|entry| Some(entry.thread.id) == here);
        list.select(&*keys, &ItemKey::Line(at.unwrap_or(0)));
        self.list = Some(CommentList { list, keys, followed: None });
    }

    /// Returns whether it was open.
    pub fn close_list(&mut self) -> bool {
        self.list.take().is_some()
    }

    pub fn is_on_settled(&self) -> bool {
        self.selected_thread(false).is_some_and(|id| self.threads.is_settled(id))
    }

    /// The comment that the list or the cursor is on; unless `exactly`, also one about the cursor's line.
    pub fn selected_thread(&self, exactly: bool) -> Option<ThreadId> {
        match &self.list {
            Some(list) => Some(self.threads.entries().get(list.selected()?)?.thread.id),
            None => self.reader()?.remark_here(exactly),
        }
    }

    pub fn topic(&self) -> Subject {
        let round = |pinned: &Pinned| Subject::Round(pinned.action.clone(), pinned.version.clone());
        self.round.as_ref().map_or_else(|| Subject::Artifact(self.artifact.clone()), round)
    }

    /// The versions still to be read.
    pub fn versions(&self) -> Vec<(ArtifactId, Pick)> {
        let base = if let Base::Version(pick) = &self.base { Some(pick) } else { None };
        [&self.pick].into_iter().chain(base).map(|it| (self.artifact.clone(), it.clone())).collect()
    }

    /// Why the target's bytes cannot be trusted, if they cannot.
    pub fn mismatch(&self, room: &Room) -> Option<String> {
        reviews::mismatch(room, self.target.as_ref()?, self.round.as_ref())
    }

    /// Takes in whatever has been read or compared since the last frame.
    pub fn sync(&mut self, supply: &mut Supply) {
        if self.target.is_none() {
            self.target = self.shelf.version(&self.pick, supply).and_then(Result::ok);
        }
        self.resolve_base(supply.room);
        let has_text = self.target.as_ref().is_none_or(|target| target.version.content.is_some());
        if let (None, Base::Version(pick), true) = (&self.old, &self.base, has_text) {
            match self.shelf.trusted(pick, supply) {
                Some(Err(why)) => (self.base, self.base_trouble) = (Base::None, Some(why)),
                old => self.old = old.and_then(Result::ok),
            }
        }
        if self.viewer.is_none() && (self.base == Base::None || self.old.is_some()) {
            let name = supply.room.artifact_name(&self.artifact);
            self.viewer = self
                .target
                .as_ref()
                .and_then(|new| Viewer::of_versions(&name, self.old.as_deref(), new));
        }
        self.viewer.iter_mut().for_each(|viewer| viewer.sync(supply.background));
    }

    /// Brings in what only an open desk has, once its text is there: comments, colour and authors.
    fn annotate(&mut self, view: View, writing: &Writing, supply: &mut Supply) {
        let room = view.room;
        let drafts = self.response(writing).into_iter().chain(self.comments(writing));
        let drafts = drafts.map(|(id, text)| (id.clone(), text.to_owned())).collect();
        let Some(target) = &self.target else { return };
        let name = room.artifact_name(&self.artifact);
        self.viewer
            .iter_mut()
            .for_each(|viewer| viewer.colour(target.version.file_name(&name), supply.background));
        let comparison = match self.viewer.as_ref().map(|viewer| viewer.reader.as_ref()) {
            Some(Some(reader)) => reader.comparison().clone(),
            // With no text, the comments are still listed and counted.
            None if target.version.content.is_none() => {
                Arc::new(crate::diff::Comparison::new(None, "".into(), Default::default()))
            }
            _ => return,
        };
        let base = self.old.as_ref().map(|old| old.version.head.ordinal);
        let shown = Compared {
            version: target.version.head.ordinal,
            base,
            has_text: self.viewer.is_some(),
            comparison,
        };
        let news = [
            std::mem::replace(&mut self.shows_source, view.exact) != view.exact,
            self.threads.follow(room, &self.artifact, &shown, &mut self.shelf, supply),
            room.people.me().is_some_and(|me| self.threads.take_drafts(drafts, me, &shown)),
            self.threads.take_settled(progress::settled(writing, &self.artifact)),
        ];
        let entries = self.threads.entries();
        self.list.take_if(|_| entries.is_empty());
        self.list
            .iter_mut()
            .filter(|list| list.keys.len() != entries.len())
            .for_each(|list| list.keys = keys(entries.len()));

        let Some(Viewer { reader: Some(reader), texts, .. }) = &mut self.viewer else { return };
        if news.contains(&true) || !self.is_annotated {
            reader.set_remarks(entries.iter().filter_map(|entry| entry.remark(view)).collect());
        }
        if !std::mem::replace(&mut self.is_annotated, true) {
            progress::bookmark(writing, &self.artifact, &texts.identity())
                .into_iter()
                .for_each(|it| reader.resume(it));
        }
        if let Some(list) = self.list.as_mut().filter(|list| list.followed != list.selected()) {
            list.followed = list.selected();
            list.followed
                .and_then(|at| entries.get(at))
                .into_iter()
                .for_each(|it| reader.go_to_remark(it.thread.id));
        }
        self.authors
            .iter_mut()
            .for_each(|authors| authors.follow(texts.format, &mut self.shelf, supply));
        reader.set_origins(self.authors.as_ref().and_then(|authors| authors.origins(view)));
    }

    /// Settles which version the base is, once enough has been read to tell.
    pub fn resolve_base(&mut self, room: &Room) {
        if let Some(base) = self.known_base(room) {
            self.base = base;
        }
    }

    fn known_base(&self, room: &Room) -> Option<Base> {
        let document = room.artifacts.get(&self.artifact);
        match (&self.base, &self.round) {
            (Base::Previous, _) => {
                let known = || document?.heads.values().find(|head| self.pick.matches(head));
                let ordinal =
                    self.target.as_ref().map(|target| &target.version.head).or_else(known)?.ordinal;
                Some(if ordinal.0 > 1 {
                    Base::Version(Pick::Number(Ordinal(ordinal.0 - 1)))
                } else {
                    Base::None
                })
            }
            (Base::LastReviewed, Some(pinned)) => {
                let Some(record) = pinned.round(room)?.round() else {
                    return room
                        .failures
                        .contains_key(&Want::Rounds(pinned.action.clone()))
                        .then_some(Base::None);
                };
                let reviewed = last_reviewed(room, &record.revision, &self.artifact);
                Some(reviewed.map_or(Base::None, |version| Base::Version(Pick::Id(version))))
            }
            _ => None,
        }
    }
}

impl CommentList {
    fn selected(&self) -> Option<usize> {
        let Some(ItemKey::Line(at)) = self.list.selection(|| self.keys.clone()) else {
            return None;
        };
        Some(at.min(self.keys.len().checked_sub(1)?))
    }
}

fn keys(count: usize) -> Rc<Vec<Item>> {
    Rc::new(Item::each_of(vec![Default::default(); count]))
}

/// The latest version before `target` that the reader reviewed, in any round or on its own.
fn last_reviewed(room: &Room, target: &VersionHead, artifact: &ArtifactId) -> Option<VersionId> {
    let (me, document) = (room.people.me()?, room.artifacts.get(artifact)?);
    let rounds =
        room.actions.values().flat_map(|work| &work.reviews).flat_map(|history| &history.rounds);
    let rounds = rounds
        .filter(|round| round.artifact.id == *artifact && round.revision.ordinal < target.ordinal);
    let in_rounds =
        rounds.filter_map(|round| Some((round.review_by(me)?.updated_at, &round.revision.id)));
    let is_earlier = |id: &VersionId| match document.head(id) {
        Some(head) => head.ordinal < target.ordinal,
        None => document.artifact.current_revision_id == target.id,
    };
    let summaries = document.artifact.review_status.superseded.iter();
    let alone =
        summaries.filter(|review| review.reviewer_id == *me && is_earlier(&review.revision_id));
    let latest = in_rounds
        .chain(alone.map(|review| (review.updated_at, &review.revision_id)))
        .max_by_key(|it| it.0);
    latest.map(|(_, version)| version.clone())
}
