//! A form's fields as rows.

use super::{Field, Form, Kind, Picking, field::Value};
use crate::{
    layout::lines::muted,
    protocol::limit,
    text::{self, Editor, Line, Tone, Wash},
};

/// The most rows that one field takes while it has the focus.
const FIELD_ROWS: usize = 8;

/// A column and a row.
type Cursor = (usize, usize);

/// The columns that the labels take.
pub fn margin(form: &Form, width: usize) -> usize {
    let widest = form.shown().map(|(_, field, _)| text::width(field.label.words())).max();
    widest.unwrap_or(0).min(width / 2) + 2
}

/// At most `most` rows, with the focused field among them.
pub fn rows(form: &Form, width: usize, most: usize) -> (Vec<Line>, Option<Cursor>) {
    let margin = margin(form, width);
    let mut rows: Vec<_> =
        form.spec.intro.iter().flat_map(|line| line.truncated(width * 2).wrap(width)).collect();
    let mut cursor = None;
    let mut focus_end = 0;
    for (at, field, value) in form.shown() {
        let focused = at == form.focus;
        let room = width.saturating_sub(margin);
        let height = if focused { FIELD_ROWS.min(most) } else { 2 };
        let own = match value {
            Value::Typed(typed) => {
                let (own, (column, row)) = typed_rows(typed, field.hint, room, height);
                cursor = if focused { Some((margin + column, rows.len() + row)) } else { cursor };
                own
            }
            Value::Exact(text) => vec![exact(field, text)],
            Value::Picked { cursor, picked } => {
                options(field, focused.then_some(*cursor), picked, room, height)
            }
        };
        let label = Line::of(field.label.words(), if focused { Tone::Accent } else { Tone::Muted })
            .truncated(margin - 2);
        let labels = [label].into_iter().chain(std::iter::repeat(Line::new()));
        rows.extend(labels.zip(own).map(|(label, row)| label.padded(margin).join(row)));
        focus_end = if focused { rows.len() } else { focus_end };
    }
    let first = focus_end.saturating_sub(most);
    let cursor = cursor.and_then(|(column, row)| Some((column, row.checked_sub(first)?)));
    (rows.into_iter().skip(first).take(most).collect(), cursor)
}

/// The focused field's length against its limit, so that a limit is never a surprise.
pub fn length(form: &Form) -> Line {
    let field =
        form.spec.fields.get(form.focus).zip(form.values.get(form.focus).and_then(Value::text));
    let Some((limit, length)) =
        field.and_then(|(field, text)| Some((field.limit()?, text.chars().count())))
    else {
        return Line::new();
    };
    Line::of(format!("{length}/{limit}"), if length > limit { Tone::Bad } else { Tone::Faint })
}

/// The rows round the cursor, or the hint while nothing has been typed.
pub fn typed_rows(typed: &Editor, hint: &str, width: usize, height: usize) -> (Vec<Line>, Cursor) {
    match typed.text() {
        "" => (vec![Line::of(hint, Tone::Faint).truncated(width)], (0, 0)),
        _ => typed.rows(width, height),
    }
}

fn exact(field: &Field, text: &str) -> Line {
    if text == field.initial {
        return Line::of("enter opens it in $EDITOR", Tone::Faint);
    }
    let size = format!(
        "edited: {}, {} of {} bytes",
        text::count(text.lines().count(), "line"),
        text.len(),
        limit::CONTENT_BYTES
    );
    Line::of(size, if text.len() > limit::CONTENT_BYTES { Tone::Bad } else { Tone::Plain })
}

/// `cursor` is given while the field has the focus.
fn options(
    field: &Field,
    cursor: Option<usize>,
    picked: &[usize],
    width: usize,
    height: usize,
) -> Vec<Line> {
    let Kind::Pick(picking, options) = &field.kind else { return Vec::new() };
    let option = |(at, text): (usize, &String)| {
        let place = picked.iter().position(|other| *other == at);
        let mark = match (picking, place) {
            (Picking::One, Some(_)) => "●".to_owned(),
            (Picking::One, None) => "○".to_owned(),
            (Picking::Several, Some(_)) => "[✓]".to_owned(),
            (Picking::Ranked, Some(place)) => format!("[{}]", place + 1),
            (_, None) => "[ ]".to_owned(),
        };
        let line = Line::of(
            format!("{mark} {text}"),
            if place.is_some() { Tone::Plain } else { Tone::Muted },
        );
        line.washed(if cursor == Some(at) { Wash::Selected } else { Wash::None })
    };
    let beside = |line: Line, option: Line| line.join(option).with("  ", Tone::Plain);
    let all = options.iter().enumerate();
    match cursor {
        _ if field.is_inline() => all.map(option).fold(Line::new(), beside).wrap(width),
        Some(cursor) if !options.is_empty() => all
            .skip((cursor + 1).saturating_sub(height))
            .take(height)
            .map(|it| option(it).truncated(width))
            .collect(),
        _ if picked.is_empty() => vec![muted(field.hint)],
        _ => vec![
            all.filter(|(at, _)| picked.contains(at))
                .map(option)
                .fold(Line::new(), beside)
                .truncated(width),
        ],
    }
}
