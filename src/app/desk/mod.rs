//! The review desk: one version, held still while it is read, and what it is compared with.

mod annotating;
mod answering;
mod authors;
mod base;
mod citing;
mod commands;
mod commenting;
mod comments;
mod draw;
mod files;
mod loading;
mod notes;
mod others;
mod reminders;
mod shelf;
mod unsent;
mod versions;
mod wording;

use std::{rc::Rc, sync::Arc};

use jiff::Timestamp;

use self::{
    authors::Authors,
    comments::Comments,
    files::{Files, Left},
    loading::{Loading, Wanted},
    shelf::Shelf,
};
pub use self::{
    base::Base,
    commands::{DESK, DeskIntent, REVIEW_ALONE, opening},
    shelf::Supply,
    versions::reading,
};
use super::rooms::Writing;
use crate::{
    change::{Change, Text},
    layout::{
        list::{Kind, List},
        reader::Reader,
        source::{Item, ItemKey},
    },
    protocol::*,
    room::{KnownAction, KnownVersion, Room, RoundView, Subject, Unread},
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
    /// Of a patch or a commit.
    loading: Option<Loading>,
    files: Option<Files>,
    /// The target has been on screen.
    pub shown: bool,
    /// Of the last frame, which a confirmation has too.
    width: usize,
    shelf: Shelf,
    pub threads: Comments,
    list: Option<CommentList>,
    /// Unsent comments that can be brought back, the latest last.
    pub deleted: Vec<Draft>,
    authors: Option<Authors>,
    /// The files have been given their comments.
    is_annotated: bool,
    /// Whether those comments were given as their source.
    shows_source: bool,
}

/// The list of comments, which has the keys that move while it is open.
struct CommentList {
    list: List,
    /// One for each entry, by its place.
    keys: Rc<Vec<Item>>,
    /// The entry that the text was last brought to.
    followed: Option<usize>,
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
            loading: None,
            files: None,
            shown: false,
            width: 80,
            threads: Comments::default(),
            list: None,
            deleted: Vec::new(),
            authors: None,
            is_annotated: false,
            shows_source: false,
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
        self.base = base;
        self.old = None;
        self.base_trouble = None;
        self.loading = None;
        self.files = None;
        self.is_annotated = false;
        self.threads = Comments::default();
    }

    pub fn reader(&self) -> Option<&Reader> {
        self.files.as_ref()?.current().reader()
    }

    /// The files, if the version is read as a list of them.
    fn code(&self) -> Option<&Files> {
        self.files.as_ref().filter(|files| files.change.has_paths())
    }

    /// What of the file on screen has not been seen.
    pub fn left_here(&self) -> Option<Left> {
        self.files.as_ref()?.current().left()
    }

    /// Why there is no text to show.
    fn unread(&self) -> Option<&Unread> {
        self.loading.as_ref().and_then(Loading::failure).or(self.target.as_ref()?.unread.as_ref())
    }

    /// Whether there will be no text, however long it waits.
    fn has_no_text(&self) -> bool {
        let is_loading = self.loading.as_ref().is_some_and(|it| it.failure().is_none());
        !is_loading && self.target.as_ref().is_some_and(|it| it.version.content.is_none())
    }

    pub fn keep_progress(&mut self, writing: &mut Writing, now: Timestamp) {
        if let Some(files) = &mut self.files {
            writing.change_progress(&self.artifact, |progress| files.add_to(progress, now));
        }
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
        let here = self.selected_thread(false);
        let entries = self.threads.entries();
        let mut list = List::new(Kind::Menu);
        let keys = keys(entries.len());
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
        if let (None, Base::Version(pick)) = (&self.old, &self.base) {
            match self.shelf.trusted(pick, supply) {
                Some(Err(why)) => self.do_without_base(why),
                old => self.old = old.and_then(Result::ok),
            }
        }
        let is_alone = matches!(self.base, Base::None | Base::Parent | Base::Text);
        if self.files.is_none() && (is_alone || self.old.is_some()) {
            self.files = self.open_files(supply);
        }
        if let Some(files) = &mut self.files {
            files.sync(supply.progress, supply.has_colour, supply.background);
        }
    }

    fn do_without_base(&mut self, why: String) {
        self.base = Base::None;
        self.old = None;
        self.base_trouble = Some(why);
    }

    /// `None` while they are being read, and if there is no text.
    fn open_files(&mut self, supply: &mut Supply) -> Option<Files> {
        let target = self.target.clone()?;
        let is_change = match &target.version.external {
            Some(_) => supply.clones.is_some(),
            None if self.loading.is_some() => true,
            None => target.version.content.as_deref().is_some_and(Change::is_patch),
        };
        if is_change && self.base != Base::Text {
            let loading = self.loading.get_or_insert_with(|| {
                let wanted = Wanted {
                    clones: supply.clones.cloned().unwrap_or_default(),
                    target: target.clone(),
                    earlier: self.old.clone(),
                    against_parent: self.base == Base::Parent,
                    progress: supply.progress.clone(),
                };
                Loading::start(wanted, supply.background)
            });
            if loading.failure().is_none() {
                return loading.first_screen();
            }
        }
        let hashed =
            |known: &KnownVersion| known.computed.clone().zip(known.version.content.clone());
        let (hash, text) = hashed(&target)?;
        if let Some(why) = self.old.as_ref().and_then(|old| old.why_no_text()) {
            self.do_without_base(why);
        }
        let old = self.old.as_deref().and_then(hashed).map(|(hash, old)| (hash, Text::whole(old)));
        let name = supply.room.artifact_name(&self.artifact);
        Files::of_document(
            target.version.file_name(&name),
            Change::hashed_document(hash, text),
            old,
        )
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
