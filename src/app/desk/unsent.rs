//! What the reviewer has written at the desk and not sent, and the drafts that hold it.

use super::Desk;
use crate::{
    app::rooms::Writing,
    protocol::*,
    room::Room,
    store::{FieldId, Purpose},
    text::{self, Line, Tone},
    threads::{self, Citation, Comment, ThreadId},
    writes::DraftId,
};

/// A comment whose form was left before it was added to the response.
#[derive(Clone)]
pub struct Unfinished {
    pub citation: Citation,
    pub is_suggestion: bool,
}

fn texts(writing: &Writing, purpose: Option<Purpose>) -> impl Iterator<Item = (&DraftId, &str)> {
    let drafts = purpose.map(|it| writing.unused(&it)).into_iter().flatten();
    drafts.filter_map(|it| Some((&it.id, it.fields.get(&FieldId::Response)?.as_str())))
}

impl Desk {
    fn version_id(&self) -> Option<&VersionId> {
        Some(&self.target.as_ref()?.version.head.id)
    }

    /// Each version has a response of its own.
    pub fn response_purpose(&self) -> Option<Purpose> {
        self.version_id().cloned().map(Purpose::Response)
    }

    /// Each line comment that has not been sent is a shared draft for this.
    pub fn comments_purpose(&self) -> Option<Purpose> {
        self.version_id().cloned().map(Purpose::LineComment)
    }

    pub fn unfinished_purpose(&self, comment: Unfinished) -> Option<Purpose> {
        Some(Purpose::UnfinishedComment {
            version: self.version_id()?.clone(),
            place: comment.citation.to_string(),
            is_suggestion: comment.is_suggestion,
        })
    }

    pub fn editing_purpose(&self, comment: ThreadId) -> Option<Purpose> {
        Some(Purpose::EditedComment { version: self.version_id()?.clone(), comment })
    }

    /// The reviewer's own words so far.
    pub fn response<'a>(&self, writing: &'a Writing) -> Option<(&'a DraftId, &'a str)> {
        texts(writing, self.response_purpose()).next()
    }

    /// Oldest first, each as it will stand in the response.
    pub fn comments<'a>(
        &self,
        writing: &'a Writing,
    ) -> impl Iterator<Item = (&'a DraftId, &'a str)> + use<'a> {
        texts(writing, self.comments_purpose())
    }

    pub fn unfinished(&self, writing: &Writing) -> Vec<Unfinished> {
        let unfinished = |purpose: &Purpose| match purpose {
            Purpose::UnfinishedComment { version, place, is_suggestion }
                if Some(version) == self.version_id() =>
            {
                Some(Unfinished {
                    citation: Citation::parse(place)?,
                    is_suggestion: *is_suggestion,
                })
            }
            _ => None,
        };
        writing.all().iter().filter_map(|draft| unfinished(&draft.purpose)).collect()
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
            let keys = [Purpose::Response(head.id.clone()), Purpose::LineComment(head.id.clone())];
            let count = keys.into_iter().flat_map(|key| texts(writing, Some(key))).count();
            let written = text::count(count, "comment");
            (count > 0).then(|| format!("You never sent {written} on v{}.", head.ordinal))
        });
        half.chain(others).map(|words| Line::of(format!("▲ {words}"), Tone::Warn)).collect()
    }
}
