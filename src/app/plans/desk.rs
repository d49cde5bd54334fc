//! The desk's commands that send nothing: comments, the response's draft, and other rounds.

use super::reviews::{reading, response, response_form};
use crate::{
    app::{
        App,
        field::{Field, Kind},
        form::{FormSpec, Label},
        overlays::Topic,
        plan::{Planned, Scene, locally},
    },
    protocol::limit,
    room::require,
    store::Draft,
    text::{self, Line, Tone},
};

/// A comment quotes no more than this; its line numbers tell the rest.
const QUOTED_LINES: usize = 6;
const QUOTED_CHARACTERS: usize = 300;

pub fn comment(scene: &Scene) -> Planned {
    let (desk, content) = (scene.desk()?, reading(scene)?.version);
    let keys = desk.response_key().zip(desk.comments_key());
    let (draft, comments) = keys.ok_or("the version has not been read")?;
    let quote = desk
        .reader()
        .and_then(|reader| reader.quote())
        .ok_or("put the cursor on a line of the text first")?;
    let version =
        desk.old.as_deref().filter(|_| quote.old_side).unwrap_or(content).version.head.ordinal;
    let place = match (quote.first, quote.last) {
        (first, last) if first == last => format!("v{version} line {first}"),
        (first, last) => format!("v{version} lines {first}-{last}"),
    };
    // The host refuses control characters, and a hidden one is often the very point of a comment.
    let cited = |line: &str| {
        let start: String = line.chars().take(QUOTED_CHARACTERS).collect();
        format!(
            "> {}{}",
            text::visible_block(&start),
            if start.len() < line.len() { " …" } else { "" }
        )
    };
    let mut citation: Vec<_> = quote.text.lines().take(QUOTED_LINES).map(cited).collect();
    citation.extend(quote.text.lines().nth(QUOTED_LINES).map(|_| "> …".to_owned()));

    let intro = citation.iter().take(2).map(|line| Line::of(line, Tone::Quote)).collect();
    let (title, own_draft) = (format!("Comment on {place}"), format!("{}/{place}", draft.0));
    let fields = vec![Field::new(Label::Comment, Kind::Text(limit::REVIEW))];
    let form = FormSpec::new(title, own_draft, fields, move |form, _| {
        let text = format!("{place}:\n{}\n\n{}", citation.join("\n"), form.text(Label::Comment));
        let fields = [(Label::Response.words().to_owned(), text)].into();
        let comment =
            Draft { id: form.draft_id.clone(), key: comments.clone(), fields, shared: true };
        let quote = quote.clone();
        locally(move |app| {
            app.keep_draft(comment);
            if let Some(reader) = app.desk_mut().and_then(|desk| desk.reader_mut()) {
                reader.mark_commented(&quote);
            }
        })
    });
    FormSpec { intro, enter: "add to the response", ..form }.plan()
}

pub fn edit_response(scene: &Scene) -> Planned {
    let fields = vec![response("nothing is sent from here")];
    response_form(scene, "Your response", fields, |_, _| locally(|_| {}))
}

pub fn new_round(app: &App) -> Planned {
    let scene = app.scene()?;
    let pinned = scene.desk()?.round.as_ref().ok_or("no round pins this version")?;
    require(pinned.open(scene.room).is_err(), "this round is the open one")?;
    let subject = pinned.successor(scene.room).ok_or("no other round has opened")?.subject();
    locally(move |app| app.open_desk(&subject))
}

pub fn answers(app: &App) -> Planned {
    let scene = app.scene()?;
    let desk = scene.desk()?;
    require(desk.round.is_some(), "no round pins this version")?;
    let topic = Topic::Subject(desk.topic());
    locally(|app| app.open_page(topic))
}
