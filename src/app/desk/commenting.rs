//! The desk's commands that send nothing: comments, and the response's draft.

use super::{
    Desk, DeskIntent,
    answering::{reading, response, response_form},
    citing::Cited,
    commands::UNDELETE,
    unsent::Unfinished,
};
use crate::{
    app::{
        desk::wording::Standing,
        form::{Field, Form, FormSpec, Kind, Label},
        intent::{Intent, Planned},
        overlays::ReaderIntent,
        rooms::Writing,
        scene::{RoomScene, Scene},
    },
    protocol::limit,
    room::{Denied, require},
    store::{Draft, FieldId, Purpose},
    text::{Line, Tone},
    threads::{self, Comment, Thread},
    writes::DraftId,
};

pub fn comment(scene: &RoomScene) -> Planned {
    new_comment(scene, "Comment on", selected(scene, false)?.comment)
}

pub fn suggest(scene: &RoomScene) -> Planned {
    let Cited { comment, lines } = selected(scene, true)?;
    let lines =
        lines.ok_or("a suggestion replaces lines of this version, so go to one of those")?;
    new_comment(scene, "Suggest for", Comment { suggestion: Some(lines), ..comment })
}

fn selected(scene: &RoomScene, is_suggestion: bool) -> Result<Cited, Denied> {
    reading(scene)?;
    let mut begun = scene.desk()?.unfinished(&scene.open.writing);
    begun.retain(|it| it.is_suggestion == is_suggestion);
    scene.desk()?.cite(&begun)
}

fn new_comment(scene: &RoomScene, verb: &str, comment: Comment) -> Planned {
    let desk = scene.desk()?;
    let place = comment.citation();
    let draft = desk.unfinished_purpose(Unfinished {
        citation: place.clone(),
        is_suggestion: comment.suggestion.is_some(),
    });
    let (draft, key) = draft.zip(desk.comments_purpose()).ok_or("the version has not been read")?;
    let unchanged = comment.suggestion.clone();
    comment_form(format!("{verb} {place}"), draft, comment, move |form, written| {
        require(
            written.suggestion.is_none() || written.suggestion != unchanged,
            "the replacement is the text as it stands",
        )?;
        let fields = [(FieldId::Response, written.to_string())].into();
        let draft = Draft { id: form.draft_id.clone(), purpose: key.clone(), fields, shared: true };
        Ok(Intent::KeepDraft(draft).then(Intent::Reader(ReaderIntent::DropRange)))
    })
}

/// A form that starts as `comment` is, and hands it to `keep` as it has been written.
fn comment_form(
    title: String,
    draft: Purpose,
    comment: Comment,
    keep: impl Fn(&Form, Comment) -> Planned + 'static,
) -> Planned {
    let words = Field::new(Label::Comment, Kind::Text(limit::REVIEW)).starting_as(&comment.text);
    let (fields, intro) = match &comment.suggestion {
        Some(lines) => {
            let replacement =
                Field::new(Label::Replacement, Kind::Text(limit::REVIEW)).starting_as(lines);
            (
                vec![replacement.optional("empty, to delete the lines"), words.optional("why")],
                Vec::new(),
            )
        }
        None => (
            vec![words],
            comment
                .quote
                .iter()
                .take(2)
                .map(|line| Line::of(format!("> {line}"), Tone::Quote))
                .collect(),
        ),
    };
    let form = FormSpec::new(title, draft, fields, move |form, _| {
        let suggestion = comment.suggestion.as_ref().map(|_| form.text(Label::Replacement));
        keep(
            form,
            Comment {
                text: form.text(Label::Comment).trim().to_owned(),
                suggestion,
                ..comment.clone()
            },
        )
    });
    FormSpec { intro, enter: "add to the response", ..form }.plan()
}

/// Edits the unsent comment that is selected, or else the response's own words.
pub fn edit(scene: &RoomScene) -> Planned {
    let Ok((id, thread)) = unsent(scene.desk()?) else {
        let fields = vec![response("nothing is sent from here")];
        return response_form(scene, "Your response", fields, |_, _| Ok(Intent::Nothing));
    };
    let (draft, text) = draft_text(&scene.open.writing, id)?;
    let mut comments = threads::comments(text).into_iter();
    let (_, comment) =
        comments.find(|(span, _)| *span == thread.span).ok_or("that comment has changed")?;
    let title = format!("Edit your comment on {}", comment.citation());
    let key = scene.desk()?.editing_purpose(thread.id).ok_or("the version has not been read")?;
    let draft = draft.clone();
    let span = thread.span.clone();
    comment_form(title, key, comment, move |form, written| {
        let edited = with_span(&draft, &span, &written.to_string());
        Ok(Intent::KeepDraft(edited).then(Intent::DropDraft(form.draft_id.clone())))
    })
}

pub fn delete(scene: Scene) -> Planned {
    let desk = scene.desk()?;
    let (id, thread) = unsent(desk)?;
    let (draft, text) = draft_text(scene.cx.writing(), id)?;
    let key = desk.comments_purpose().ok_or("the version has not been read")?;
    let words = text[thread.span.clone()].trim_end().to_owned();
    let fields = [(FieldId::Response, words)].into();
    Ok(Intent::All(vec![
        Intent::KeepDraft(with_span(draft, &thread.span, "")),
        Intent::Desk(DeskIntent::Deleted(Draft {
            id: DraftId::fresh(),
            purpose: key,
            fields,
            shared: true,
        })),
        Intent::tell(format!("Deleted. {} brings it back.", scene.cx.key_of(&UNDELETE))),
    ]))
}

pub fn undelete(scene: Scene) -> Planned {
    require(!scene.desk()?.deleted.is_empty(), "no comment has been deleted here")?;
    Ok(Intent::Desk(DeskIntent::Undelete))
}

/// The unsent comment that the list, or the cursor, is on.
pub fn unsent(desk: &Desk) -> Result<&(DraftId, Thread), Denied> {
    let id = desk.selected_thread(true).ok_or("go to a comment first")?;
    Ok(desk.threads.draft_of(id).ok_or("that comment has been sent, and stays on the record")?)
}

fn draft_text<'a>(writing: &'a Writing, id: &DraftId) -> Result<(&'a Draft, &'a str), Denied> {
    let draft = writing.all().iter().find(|draft| draft.id == *id);
    let text = draft.and_then(|draft| draft.fields.get(&FieldId::Response));
    Ok(draft.zip(text.map(String::as_str)).ok_or("that comment is no longer there")?)
}

/// A draft with some of its text replaced.
fn with_span(draft: &Draft, span: &std::ops::Range<usize>, instead: &str) -> Draft {
    let mut draft = draft.clone();
    let text = draft.fields.remove(&FieldId::Response).unwrap_or_default();
    let parts = [text.get(..span.start), Some(instead), text.get(span.end..)];
    let parts: Vec<_> =
        parts.into_iter().flatten().map(str::trim_end).filter(|part| !part.is_empty()).collect();
    draft.fields.extend((!parts.is_empty()).then(|| (FieldId::Response, parts.join("\n\n"))));
    draft
}

/// Marks the selected comment settled, or open again.
pub fn settle(scene: Scene) -> Planned {
    let desk = scene.desk()?;
    let id = desk.selected_thread(false);
    let entries = desk.threads.entries();
    let entry =
        entries.iter().find(|entry| Some(entry.thread.id) == id).ok_or("go to a comment first")?;
    require(entry.standing != Standing::Unsent, "that comment has not been sent")?;
    let is_settled = entry.standing == Standing::Open;
    let said = if is_settled { "Settled, for you. Nothing is sent." } else { "Open again." };
    Ok(Intent::Desk(DeskIntent::Settle { comment: entry.thread.id, is_settled })
        .then(Intent::tell(said)))
}

pub fn list(scene: Scene) -> Planned {
    let threads = &scene.desk()?.threads;
    let why = match threads.is_pending() {
        true => "the comments are still being read",
        false => "nobody has commented",
    };
    require(!threads.entries().is_empty(), why)?;
    Ok(Intent::Desk(DeskIntent::ToggleList))
}

pub fn step(scene: Scene, forward: bool) -> Planned {
    let entries = scene.desk()?.threads.entries();
    let any = entries.iter().any(|it| it.standing != Standing::Settled && it.thread.now.is_some());
    require(any, "no comment is open in the text")?;
    Ok(Intent::Desk(DeskIntent::StepToComment { forward }))
}
