//! The comments of every round and those not yet sent, as they stand in the desk's version.

use std::{collections::BTreeSet, sync::Arc};

use super::shelf::{Shelf, Supply};
use crate::{
    app::{
        background::Later,
        desk::wording::{Entry, Standing},
    },
    change::Change,
    diff::{Comparison, Side},
    protocol::*,
    room::{Edition, KnownVersion},
    store::Clones,
    threads::{self, Response, Thread, ThreadId, Trail},
    writes::DraftId,
};

/// The version that comments are followed to.
#[derive(Clone)]
pub struct Commented {
    pub version: Ordinal,
    pub change: Arc<Change>,
    pub has_text: bool,
    /// A document's base, through which an unsent comment on removed text is followed.
    pub base: Option<(Ordinal, Arc<Comparison>)>,
}

impl Commented {
    pub fn without_text(version: Ordinal) -> Commented {
        let change = Arc::new(Change::document("".into()));
        Commented { version, change, has_text: false, base: None }
    }

    /// The comments of a draft that cite their lines.
    fn line_comments(&self, draft: Response) -> Vec<Thread> {
        if let Some((base, comparison)) = &self.base {
            let text = comparison.version(Side::New);
            return Trail::to(self.version, text, [(*base, &**comparison)]).line_comments(&draft);
        }
        Trail::to_change((self.version, &self.change), &[]).line_comments(&draft)
    }

    fn follow(
        &self,
        responses: &[Response],
        earlier: &[Arc<KnownVersion>],
        clones: &Clones,
    ) -> Vec<Thread> {
        let read = |known: &Arc<KnownVersion>| {
            let change = match self.change.is_code() {
                true => clones.change(known).ok()?,
                false => {
                    Change::hashed_document(known.computed.clone()?, known.version.content.clone()?)
                }
            };
            Some((known.version.head.ordinal, change))
        };
        // Where the version has no text here, nothing can be said to be gone from it.
        let earlier: Vec<_> = earlier.iter().filter(|_| self.has_text).filter_map(read).collect();
        threads::follow(responses, (self.version, &self.change), &earlier)
    }
}

#[derive(Default)]
pub struct Comments {
    /// That of the room that the responses were taken from.
    edition: Edition,
    version: Ordinal,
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
        artifact: &ArtifactId,
        shown: &Commented,
        shelf: &mut Shelf,
        supply: &mut Supply,
    ) -> bool {
        let room = supply.room;
        self.version = shown.version;
        if self.edition != room.edition {
            self.edition = room.edition.clone();
            self.responses = threads::responses(room, artifact);
            self.picks = threads::versions_to_read(room, artifact, &self.responses);
            self.picks.retain(|pick| *pick != Pick::Number(shown.version));
        }
        if let Some(versions) = shelf.all(&self.picks, supply) {
            let versions: Vec<_> = versions.into_iter().flatten().collect();
            let count = versions.len();
            let is_current =
                |it: &(Vec<Response>, usize, _)| it.0 == self.responses && it.1 == count;
            if !self.following.as_ref().is_some_and(is_current) {
                let responses = self.responses.clone();
                let shown = shown.clone();
                let clones = supply.clones.cloned().unwrap_or_default();
                let job = match responses.is_empty() {
                    true => Arc::new(Vec::new().into()),
                    false => supply
                        .background
                        .start(move || shown.follow(&responses, &versions, &clones)),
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
        shown: &Commented,
    ) -> bool {
        if drafts == self.drafts {
            return false;
        }
        let in_draft = |(id, body): &(DraftId, String)| {
            let response = Response {
                author: me.clone(),
                round: None,
                version: shown.version,
                objects: false,
                body: body.clone(),
            };
            let threads = shown.line_comments(response).into_iter();
            threads.map(|thread| (id.clone(), thread)).collect::<Vec<_>>()
        };
        self.unsent = drafts.iter().flat_map(in_draft).collect();
        self.drafts = drafts;
        true
    }

    /// Returns whether that is news.
    pub fn take_settled(&mut self, settled: BTreeSet<ThreadId>) -> bool {
        std::mem::replace(&mut self.settled, settled) != self.settled
    }

    /// Whether some comment may still be missing. A finished job counts only once it is taken.
    pub fn is_pending(&self) -> bool {
        self.following.as_ref().is_none_or(|(responses, _, job)| {
            !Arc::ptr_eq(job, &self.sent) || *responses != self.responses
        })
    }

    /// In the order of the text, and then those with no place.
    pub fn entries(&self) -> Vec<Entry<'_>> {
        let standing =
            |id| if self.settled.contains(id) { Standing::Settled } else { Standing::Open };
        let sent = self.sent.get().into_iter().flatten().map(|thread| Entry {
            thread,
            standing: standing(&thread.id),
            shown: self.version,
        });
        let unsent = self.unsent.iter().map(|(_, thread)| Entry {
            thread,
            standing: Standing::Unsent,
            shown: self.version,
        });
        let mut known = BTreeSet::new();
        let mut all: Vec<_> =
            unsent.chain(sent).filter(|entry| known.insert(entry.thread.id)).collect();
        all.sort_by_key(|entry| {
            let Thread { file, now, .. } = entry.thread;
            (now.is_none(), file.unwrap_or(0), now.as_ref().map(|now| now.bytes.end))
        });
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

#[cfg(test)]
mod tests {
    use super::*;

    /// A job can end between the desk's last look at it and the making of a confirmation.
    #[test]
    fn comments_are_pending_until_their_finished_job_has_been_taken() {
        let job = Later::default();
        let following = Some((Vec::new(), 0, Arc::clone(&job)));
        let mut comments = Comments { following, ..Comments::default() };
        job.set(Vec::new()).unwrap();
        assert!(comments.is_pending());
        comments.sent = job;
        assert!(!comments.is_pending());
    }
}
