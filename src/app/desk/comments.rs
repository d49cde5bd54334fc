//! The comments of every round and those not yet sent, as they stand in the desk's version.

use std::{collections::BTreeSet, sync::Arc};

use super::shelf::{Shelf, Supply};
use crate::{
    app::background::{Later, THOROUGH},
    diff::{Comparison, Side},
    layout::panes::threads::{Entry, Standing},
    protocol::*,
    room::{Edition, Room},
    threads::{self, Response, Thread, ThreadId, Trail},
    writes::DraftId,
};

/// The texts that comments are followed to.
#[derive(Clone)]
pub struct Compared {
    pub version: Ordinal,
    pub base: Option<Ordinal>,
    pub has_text: bool,
    pub comparison: Arc<Comparison>,
}

#[derive(Default)]
pub struct Comments {
    /// That of the room that the responses were taken from.
    edition: Edition,
    responses: Vec<Response>,
    pub picks: Vec<Pick>,
    /// What the latest job was given: the responses, and how many of their versions could be read.
    following: Option<(Vec<Response>, usize, Later<Vec<Thread>>)>,
    sent: Later<Vec<Thread>>,
    drafts: Vec<(DraftId, String)>,
    unsent: Vec<(DraftId, Thread)>,
    settled: BTreeSet<ThreadId>,
}

impl Comments {
    /// Returns whether anything that is drawn of them has changed.
    pub fn follow(
        &mut self,
        room: &Room,
        artifact: &ArtifactId,
        shown: &Compared,
        shelf: &mut Shelf,
        supply: &mut Supply,
    ) -> bool {
        if self.edition != room.edition {
            self.edition = room.edition.clone();
            self.responses = threads::responses(room, artifact);
            self.picks = threads::versions_to_read(room, artifact, &self.responses);
            self.picks.retain(|pick| *pick != Pick::Number(shown.version));
        }
        if let Some(versions) = shelf.all(&self.picks, supply) {
            let texts = versions
                .into_iter()
                .flatten()
                .filter_map(|it| Some((it.version.head.ordinal, it.version.content.clone()?)));
            // Where the version has no text here, nothing can be said to be gone from it.
            let texts: Vec<_> = texts.filter(|_| shown.has_text).collect();
            if self.following.as_ref().is_none_or(|(responses, read, _)| {
                (responses, *read) != (&self.responses, texts.len())
            }) {
                let (count, responses, shown) =
                    (texts.len(), self.responses.clone(), shown.clone());
                let job = match responses.is_empty() {
                    true => Arc::new(Vec::new().into()),
                    false => supply.background.start(move || follow(&responses, texts, &shown)),
                };
                self.following = Some((self.responses.clone(), count, job));
            }
        }
        let done = self.following.as_ref().map(|(.., job)| job).filter(|job| job.get().is_some());
        done.is_some_and(|done| {
            !Arc::ptr_eq(&std::mem::replace(&mut self.sent, done.clone()), done)
        })
    }

    /// Takes the text of each draft of the response. Returns whether that is news.
    pub fn take_drafts(
        &mut self,
        drafts: Vec<(DraftId, String)>,
        me: &ParticipantId,
        shown: &Compared,
    ) -> bool {
        if drafts == self.drafts {
            return false;
        }
        let base = shown.base.map(|base| (base, &*shown.comparison));
        let trail = Trail::to(shown.version, shown.comparison.version(Side::New), base);
        let in_draft = |(id, body): &(DraftId, String)| {
            let response = Response {
                author: me.clone(),
                round: None,
                version: shown.version,
                objects: false,
                body: body.clone(),
            };
            trail
                .line_comments(&response)
                .into_iter()
                .map(|thread| (id.clone(), thread))
                .collect::<Vec<_>>()
        };
        self.unsent = drafts.iter().flat_map(in_draft).collect();
        self.drafts = drafts;
        true
    }

    /// Returns whether that is news.
    pub fn take_settled(&mut self, settled: BTreeSet<ThreadId>) -> bool {
        std::mem::replace(&mut self.settled, settled) != self.settled
    }

    /// The base has changed, through which unsent comments on removed text are followed.
    pub fn forget_drafts(&mut self) {
        (self.drafts, self.unsent) = Default::default();
    }

    /// Whether some comment may still be missing.
    pub fn is_pending(&self) -> bool {
        self.following
            .as_ref()
            .is_none_or(|(responses, _, job)| job.get().is_none() || *responses != self.responses)
    }

    /// In the order of the text, and then those with no place.
    pub fn entries(&self) -> Vec<Entry<'_>> {
        let standing =
            |id| if self.settled.contains(id) { Standing::Settled } else { Standing::Open };
        let sent = self
            .sent
            .get()
            .into_iter()
            .flatten()
            .map(|thread| Entry { thread, standing: standing(&thread.id) });
        let unsent =
            self.unsent.iter().map(|(_, thread)| Entry { thread, standing: Standing::Unsent });
        let mut known = BTreeSet::new();
        let mut all: Vec<_> =
            unsent.chain(sent).filter(|entry| known.insert(entry.thread.id)).collect();
        all.sort_by_key(|entry| entry.thread.now.as_ref().map_or(usize::MAX, |now| now.bytes.end));
        all
    }

    pub fn is_settled(&self, id: ThreadId) -> bool {
        self.settled.contains(&id)
    }

    /// The draft that holds a comment which has not been sent.
    pub fn draft_of(&self, id: ThreadId) -> Option<&(DraftId, Thread)> {
        self.unsent.iter().find(|(_, thread)| thread.id == id)
    }
}

fn follow(
    responses: &[Response],
    texts: Vec<(Ordinal, Arc<str>)>,
    shown: &Compared,
) -> Vec<Thread> {
    let (format, version) = (shown.comparison.format(), shown.comparison.version(Side::New));
    let new: Arc<str> = version.text().into();
    let compare =
        |(number, old)| (number, Comparison::of(format, Some(old), new.clone(), THOROUGH));
    let comparisons: Vec<(Ordinal, Comparison)> = texts.into_iter().map(compare).collect();
    Trail::to(shown.version, version, comparisons.iter().map(|(number, it)| (*number, it)))
        .threads(responses)
}
