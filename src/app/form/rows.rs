//! A form's fields as rows.

use crate::{
    app::{
        field::{Field, Kind, Picking, Typed, Value},
        form::Form,
    },
    layout::panes::muted,
    protocol::limit,
    text::{self, Line, Tone, Wash},
};

/// The most rows that one field takes while it has the focus.
const FIELD_ROWS: usize = 8;

/// A column and a row.
type Cursor = (usize, usize);

/// At most `most` rows, with the focused field among them.
pub fn rows(form: &Form, width: usize, most: usize) -> (Vec<Line>, Option<Cursor>) {
    let widest =
        form.shown().map(|(_, field, _)| text::width(field.label.words())).max().unwrap_or(0);
    let margin = widest.min(width / 2) + 2;
    let mut rows: Vec<_> =
        form.spec.intro.iter().flat_map(|line| line.truncated(width * 2).wrap(width)).collect();
    let (mut cursor, mut focus_end) = (None, 0);
    for (at, field, value) in form.shown() {
        let focused = at == form.focus;
        let (room, height) =
            (width.saturating_sub(margin), if focused { FIELD_ROWS.min(most) } else { 2 });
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

/// The rows round the cursor. Only the lines that could be among them are wrapped.
pub fn typed_rows(typed: &Typed, hint: &str, width: usize, height: usize) -> (Vec<Line>, Cursor) {
    if typed.lines().iter().all(String::is_empty) && typed.lines().len() <= 1 {
        return (vec![Line::of(hint, Tone::Faint).truncated(width)], (0, 0));
    }
    let (line_at, characters) = typed.cursor();
    let (mut rows, mut cursor) = (Vec::new(), (0, 0));
    let shown = |text: &str| Line::new().with_verbatim(text, Tone::Plain);
    for (at, text) in
        typed.lines().iter().enumerate().take(line_at + height).skip(line_at.saturating_sub(height))
    {
        let line = shown(text);
        // One column is kept for the cursor at the end of a full row.
        let wrapped = line.wrap_at(width.saturating_sub(1));
        if at == line_at {
            let before: String = text.chars().take(characters).collect();
            let offset = shown(&before).text().len();
            let row = wrapped.partition_point(|(start, _)| *start <= offset).saturating_sub(1);
            let column = wrapped
                .get(row)
                .and_then(|(start, _)| line.text().get(*start..offset).map(text::width));
            cursor = (column.unwrap_or(0).min(width.saturating_sub(1)), rows.len() + row);
        }
        rows.extend(wrapped.into_iter().map(|(_, row)| row));
    }
    let first =
        (cursor.1 + height.div_ceil(2)).min(rows.len()).saturating_sub(height).min(cursor.1);
    (rows.into_iter().skip(first).take(height).collect(), (cursor.0, cursor.1 - first))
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
