//! What the reviewer has written at the desk and not sent, and the drafts that hold it.

use super::Desk;
use crate::{
    app::{form::Label, rooms::Writing},
    protocol::*,
    room::Room,
    store::DraftKey,
    text::{self, Line, Tone},
    threads::{self, Citation, Comment},
    writes::DraftId,
};

const SUGGESTION: &str = "suggestion on ";

/// A comment whose form was left before it was added to the response.
#[derive(Clone)]
pub struct Unfinished {
    pub citation: Citation,
    pub is_suggestion: bool,
}

/// Each version has a response of its own.
fn response_key(version: &VersionId) -> DraftKey {
    DraftKey(format!("review/{version}"))
}

/// Each line comment that has not been sent is a shared draft under this key.
fn comments_key(version: &VersionId) -> DraftKey {
    DraftKey(format!("{}/comments", response_key(version).0))
}

fn texts(writing: &Writing, key: Option<DraftKey>) -> impl Iterator<Item = (&DraftId, &str)> {
    let drafts = key.map(|key| writing.unused(&key)).into_iter().flatten();
    drafts.filter_map(|it| Some((&it.id, it.fields.get(Label::Response.words())?.as_str())))
}

impl Desk {
    fn version_id(&self) -> Option<&VersionId> {
        Some(&self.target.as_ref()?.version.head.id)
    }

    pub fn response_key(&self) -> Option<DraftKey> {
        self.version_id().map(response_key)
    }

    pub fn comments_key(&self) -> Option<DraftKey> {
        self.version_id().map(comments_key)
    }

    pub fn unfinished_key(&self, comment: Unfinished) -> Option<DraftKey> {
        let kind = if comment.is_suggestion { SUGGESTION } else { "" };
        Some(DraftKey(format!("{}/{kind}{}", self.response_key()?.0, comment.citation)))
    }

    /// The reviewer's own words so far.
    pub fn response<'a>(&self, writing: &'a Writing) -> Option<(&'a DraftId, &'a str)> {
        texts(writing, self.response_key()).next()
    }

    /// Oldest first, each as it will stand in the response.
    pub fn comments<'a>(
        &self,
        writing: &'a Writing,
    ) -> impl Iterator<Item = (&'a DraftId, &'a str)> + use<'a> {
        texts(writing, self.comments_key())
    }

    pub fn unfinished(&self, writing: &Writing) -> Vec<Unfinished> {
        let Some(DraftKey(response)) = self.response_key() else { return Vec::new() };
        let of_key = |key: &DraftKey| {
            let rest = key.0.strip_prefix(&response)?.strip_prefix('/')?;
            let citation = Citation::parse(rest.trim_start_matches(SUGGESTION))?;
            Some(Unfinished { citation, is_suggestion: rest.starts_with(SUGGESTION) })
        };
        writing.all().iter().filter_map(|draft| of_key(&draft.key)).collect()
    }

    /// The line comments of an earlier answer that are still open, which one that replaces it must keep.
    pub fn still_standing<'a>(&self, earlier: &'a Review) -> Vec<&'a str> {
        let body = earlier.body.as_deref().unwrap_or_default();
        let is_open =
            |comment: &Comment| !self.threads.is_settled(comment.id(&earlier.reviewer_id));
        let open = threads::comments(body).into_iter().filter(|(_, comment)| is_open(comment));
        open.map(|(span, _)| body[span].trim_end()).collect()
    }

    /// A row for whatever has been written that an answer to this version would not carry.
    pub fn left_out(&self, room: &Room, writing: &Writing) -> Vec<Line> {
        let half =
            self.unfinished(writing).into_iter().map(|Unfinished { citation, is_suggestion }| {
                let kind = if is_suggestion { "suggestion" } else { "comment" };
                format!("Your {kind} on {citation} is half written, and not in your response.")
            });
        let heads = room.artifacts.get(&self.artifact).into_iter().flat_map(|it| it.heads.values());
        let others = heads.filter(|head| Some(&head.id) != self.version_id()).filter_map(|head| {
            let keys = [response_key(&head.id), comments_key(&head.id)];
            let count = keys.into_iter().flat_map(|key| texts(writing, Some(key))).count();
            let written = text::count(count, "comment");
            (count > 0).then(|| format!("You never sent {written} on v{}.", head.ordinal))
        });
        half.chain(others).map(|words| Line::of(format!("▲ {words}"), Tone::Warn)).collect()
    }
}
