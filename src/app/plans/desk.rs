//! The desk's commands that send nothing: comments, the response's draft, and other rounds.

use super::reviews::{reading, response, response_form};
use crate::{
    app::{
        App,
        desk::{Desk, Unfinished},
        field::{Field, Kind},
        form::{Form, FormSpec, Label},
        overlays::Topic,
        plan::{Planned, Scene, locally},
    },
    diff::Side,
    layout::panes::threads::Standing,
    protocol::limit,
    room::{Denied, Subject, require},
    store::Draft,
    text::{self, Line, Tone},
    threads::{self, Comment, Place, Thread},
    writes::DraftId,
};

pub fn comment(scene: &Scene) -> Planned {
    let (comment, _) = selected(scene, false)?;
    new_comment(scene, "Comment on", comment)
}

pub fn suggest(scene: &Scene) -> Planned {
    let (comment, lines) = selected(scene, true)?;
    let lines =
        lines.ok_or("a suggestion replaces lines of this version, and these were removed")?;
    new_comment(scene, "Suggest for", Comment { suggestion: Some(lines), ..comment })
}

/// A comment with no words on the selected lines, and those lines whole if they are this version's.
/// On any line of one that was left half written, it is that one.
fn selected(scene: &Scene, is_suggestion: bool) -> Result<(Comment, Option<String>), Denied> {
    let (desk, target) = (scene.desk()?, reading(scene)?.version);
    let reader = desk.reader().ok_or("there is no text to comment on")?;
    let quote = reader.quote().ok_or("put the cursor on a line of the text first")?;
    let version =
        desk.old.as_deref().filter(|_| quote.old_side).unwrap_or(target).version.head.ordinal;
    let chosen = Place { version, first: quote.first, last: quote.last };
    let is_here = |it: &Unfinished| {
        (it.is_suggestion, it.place.version) == (is_suggestion, version)
            && (it.place.first..=it.place.last).contains(&chosen.first)
    };
    let begun = desk.unfinished(&scene.view.writing).into_iter().find(is_here);
    let place = begun.filter(|_| !reader.has_range()).map_or(chosen, |it| it.place);
    let text = reader.comparison().version(if quote.old_side { Side::Old } else { Side::New });
    let lines = text.slice(&text.pieces_of(place.first, place.last));
    let comment = Comment::on(place, if place == chosen { &quote.text } else { lines });
    Ok((comment, (!quote.old_side).then(|| Vec::from_iter(lines.lines()).join("\n"))))
}

fn new_comment(scene: &Scene, verb: &str, comment: Comment) -> Planned {
    let (desk, place) = (scene.desk()?, comment.place);
    let draft =
        desk.unfinished_key(Unfinished { place, is_suggestion: comment.suggestion.is_some() });
    let (draft, key) = draft.zip(desk.comments_key()).ok_or("the version has not been read")?;
    let (title, draft) = (format!("{verb} {place}"), draft.0);
    let unchanged = comment.suggestion.clone();
    comment_form(title, draft, comment, move |form, written| {
        require(
            written.suggestion.is_none() || written.suggestion != unchanged,
            "the replacement is the text as it stands",
        )?;
        let fields = [(Label::Response.words().to_owned(), written.to_string())].into();
        let draft = Draft { id: form.draft_id.clone(), key: key.clone(), fields, shared: true };
        locally(move |app| {
            app.keep_draft(draft);
            app.reader_mut().into_iter().for_each(|reader| _ = reader.drop_range());
        })
    })
}

/// A form that starts as `comment` is, and hands it to `keep` as it has been written.
fn comment_form(
    title: String,
    draft: String,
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
pub fn edit(scene: &Scene) -> Planned {
    let Ok((id, thread)) = unsent(scene) else {
        let fields = vec![response("nothing is sent from here")];
        return response_form(scene, "Your response", fields, |_, _| locally(|_| {}));
    };
    let (draft, text) = draft_text(scene.app, id)?;
    let mut comments = threads::comments(text).into_iter();
    let (_, comment) =
        comments.find(|(span, _)| *span == thread.span).ok_or("that comment has changed")?;
    let (title, key) = (
        format!("Edit your comment on {}", comment.place),
        format!("{}/editing {}", draft.key.0, thread.id),
    );
    let (draft, span) = (draft.clone(), thread.span.clone());
    comment_form(title, key, comment, move |form, written| {
        let (edited, own) = (with_span(&draft, &span, &written.to_string()), form.draft_id.clone());
        locally(move |app| {
            app.keep_draft(edited);
            app.drop_draft(app.current, &own);
        })
    })
}

pub fn delete(app: &App) -> Planned {
    let (id, thread) = unsent(&app.scene()?)?;
    let (draft, text) = draft_text(app, id)?;
    let key = app.scene()?.desk()?.comments_key().ok_or("the version has not been read")?;
    let fields =
        [(Label::Response.words().to_owned(), text[thread.span.clone()].trim_end().to_owned())]
            .into();
    let (without, deleted) = (
        with_span(draft, &thread.span, ""),
        Draft { id: DraftId::fresh(), key, fields, shared: true },
    );
    locally(move |app| {
        app.keep_draft(without);
        app.desk_mut().into_iter().for_each(|desk| desk.deleted.push(deleted.clone()));
        let undo = app.keymap.key_of(crate::app::commands::Name::Undelete);
        app.tell(Tone::Plain, format!("Deleted. {undo} brings it back."));
    })
}

pub fn undelete(app: &App) -> Planned {
    require(!app.scene()?.desk()?.deleted.is_empty(), "no comment has been deleted here")?;
    locally(|app| {
        let draft = app.desk_mut().and_then(|desk| desk.deleted.pop());
        draft.into_iter().for_each(|draft| _ = app.keep_draft(draft));
    })
}

/// The unsent comment that the list, or the cursor, is on.
pub fn unsent<'a>(scene: &Scene<'a>) -> Result<&'a (DraftId, Thread), Denied> {
    let desk: &'a Desk = scene.desk()?;
    let id = desk.selected_thread(true).ok_or("go to a comment first")?;
    Ok(desk.threads.draft_of(id).ok_or("that comment has been sent, and stays on the record")?)
}

fn draft_text<'a>(app: &'a App, id: &DraftId) -> Result<(&'a Draft, &'a str), Denied> {
    let draft = app.writing(app.current).all().iter().find(|draft| draft.id == *id);
    let text = draft.and_then(|draft| draft.fields.get(Label::Response.words()));
    Ok(draft.zip(text.map(String::as_str)).ok_or("that comment is no longer there")?)
}

/// A draft with some of its text replaced.
fn with_span(draft: &Draft, span: &std::ops::Range<usize>, instead: &str) -> Draft {
    let mut draft = draft.clone();
    let text = draft.fields.remove(Label::Response.words()).unwrap_or_default();
    let parts = [text.get(..span.start), Some(instead), text.get(span.end..)];
    let parts: Vec<_> =
        parts.into_iter().flatten().map(str::trim_end).filter(|part| !part.is_empty()).collect();
    draft.fields.extend(
        (!parts.is_empty()).then(|| (Label::Response.words().to_owned(), parts.join("\n\n"))),
    );
    draft
}

/// Marks the selected comment settled, or open again.
pub fn settle(app: &App) -> Planned {
    let desk = app.scene()?.desk()?;
    let (id, entries) = (desk.selected_thread(false), desk.threads.entries());
    let entry =
        entries.iter().find(|entry| Some(entry.thread.id) == id).ok_or("go to a comment first")?;
    require(entry.standing != Standing::Unsent, "that comment has not been sent")?;
    let (artifact, id, settles) =
        (desk.artifact.clone(), entry.thread.id, entry.standing == Standing::Open);
    locally(move |app| {
        app.mark_settled(&artifact, id, settles);
        app.tell(
            Tone::Plain,
            if settles { "Settled, for you. Nothing is sent." } else { "Open again." },
        );
    })
}

pub fn list(app: &App) -> Planned {
    let threads = &app.scene()?.desk()?.threads;
    let why = if threads.is_pending() {
        "the comments are still being read"
    } else {
        "nobody has commented"
    };
    require(!threads.entries().is_empty(), why)?;
    locally(|app| app.desk_mut().into_iter().for_each(Desk::toggle_list))
}

pub fn step(app: &App, forward: bool) -> Planned {
    let entries = app.scene()?.desk()?.threads.entries();
    let any = entries
        .iter()
        .any(|entry| entry.standing != Standing::Settled && entry.thread.now.is_some());
    require(any, "no comment is open in the text")?;
    locally(move |app| {
        app.reader_mut().into_iter().for_each(|reader| reader.step_to_remark(forward))
    })
}

pub fn authors(app: &App) -> Planned {
    app.scene()?.desk()?.reader().ok_or("there is no text yet")?;
    locally(|app| app.desk_mut().into_iter().for_each(Desk::toggle_authors))
}

pub fn new_round(app: &App) -> Planned {
    let scene = app.scene()?;
    let pinned = scene.desk()?.round.as_ref().ok_or("no round pins this version")?;
    require(pinned.open(scene.room).is_err(), "this round is the open one")?;
    let subject = pinned.successor(scene.room).ok_or("no other round has opened")?.subject();
    locally(move |app| app.open_desk(&subject))
}

pub fn answers(app: &App) -> Planned {
    let desk = app.scene()?.desk()?;
    require(desk.round.is_some(), "no round pins this version")?;
    let topic = Topic::Subject(desk.topic());
    locally(|app| app.open_page(topic))
}

/// The review that is owed after the open one, or else the first: in this room, and then in the others.
pub fn next_owed(app: &App) -> Option<(usize, Subject, String)> {
    let (open, first) = (app.all::<Desk>().next().map(Desk::topic), app.current.unwrap_or(0));
    let in_room = |at: usize| {
        let room = &*app.rooms[at].room;
        let rounds = room.open_work().filter_map(|known| known.open_round());
        rounds.filter(move |round| room.owes_review(round)).map(move |round| (at, round))
    };
    let owed: Vec<_> = (first..app.rooms.len()).chain(0..first).flat_map(in_room).collect();
    let here = owed.iter().position(|(_, round)| Some(round.subject()) == open);
    let (before, after) = owed.split_at(here.unwrap_or(0));
    let (at, round) = after.iter().skip(usize::from(here.is_some())).chain(before).next()?;
    let room = &app.rooms[*at].room;
    let place =
        if Some(*at) == app.current { String::new() } else { format!(" in {}", room.name()) };
    Some((*at, round.subject(), format!("{}{place}", text::visible(&room.round_label(round)))))
}

pub fn next_review(app: &App) -> Planned {
    let (room, subject, _) = next_owed(app).ok_or("you owe no other review")?;
    locally(move |app| {
        app.switch_to(room);
        app.go_to(&subject);
        app.open_desk(&subject);
    })
}
