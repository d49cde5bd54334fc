//! What a new comment cites: the lines at the cursor, by their numbers in their file.

use super::{Desk, unsent::Unfinished};
use crate::{
    change::{Source, Text},
    layout::reader::Quote,
    room::{Denied, require},
    threads::{Citation, Comment, Place},
};

/// The most removed lines that a comment on them quotes.
const QUOTED_REMOVALS: usize = 6;

/// A comment with no words yet, and its lines whole if a suggestion could replace them.
pub struct Cited {
    pub comment: Comment,
    pub lines: Option<String>,
}

/// Some lines of a text, counted from 1.
fn lines_of(text: &Text, first: usize, last: usize) -> String {
    let lines = text.content.lines().take(last).skip(first.saturating_sub(1));
    lines.collect::<Vec<_>>().join("\n")
}

fn comment(Citation { place, path }: Citation, passage: &str) -> Comment {
    Comment { path, ..Comment::on(place, passage) }
}

impl Desk {
    /// On any line of one of `begun`, the comments that were left half written, it is that one.
    pub(super) fn cite(&self, begun: &[Unfinished]) -> Result<Cited, Denied> {
        let target = self.target.as_ref().ok_or("the version has not been read")?;
        let files = self.files.as_ref().ok_or("there is no text to comment on")?;
        let view = files.current();
        let reader = view.reader().ok_or("the file is still being read")?;
        let version = target.version.head.ordinal;
        let citation = |version, first, last| Citation {
            place: Place { version, first, last },
            path: view.file.path.clone(),
        };
        // In a commit, a line with no path is one of its first file.
        let is_commit = matches!(files.change.source, Source::Commit(_));
        let why = "a commit's message has no lines to cite, so write about it in your response";
        require(view.file.path.is_some() || !is_commit, why)?;

        let whole_file = citation(version, Place::WHOLE_FILE, Place::WHOLE_FILE);
        let has_lines = view.index.is_some() && !view.file.new.content.is_empty();
        if view.file.path.is_some() && !has_lines {
            let text = reader.quote().filter(|quote| quote.old_side).map(about_removed);
            let comment = Comment { text: text.unwrap_or_default(), ..comment(whole_file, "") };
            return Ok(Cited { comment, lines: None });
        }
        let quote = reader.quote().ok_or("put the cursor on a line of the text first")?;
        if quote.old_side && files.change.is_code() {
            // The old side is no version, so the comment goes on the line that now stands there.
            let new = &view.file.new;
            let near = reader.line_in_new_text();
            let numbered = |line: usize| Some((line, new.number(line)?));
            let found = numbered(near).or_else(|| numbered(near - 1));
            let comment = match found {
                Some((line, number)) => {
                    comment(citation(version, number, number), &lines_of(new, line, line))
                }
                None => comment(whole_file, ""),
            };
            return Ok(Cited {
                comment: Comment { text: about_removed(quote), ..comment },
                lines: None,
            });
        }

        let (version, text) = match self.earlier().zip(view.file.old.as_ref()) {
            Some(old) if quote.old_side => old,
            _ => (version, &view.file.new),
        };
        let numbers = text.number(quote.first).zip(text.number(quote.last));
        let (first, last) = numbers.ok_or("a hunk's header is no line of the file")?;
        let is_unbroken = last.checked_sub(first) == Some(quote.last - quote.first)
            && (quote.first..=quote.last).all(|line| text.number(line).is_some());
        require(is_unbroken, "the patch does not show all of those lines, so choose fewer")?;
        let chosen = citation(version, first, last);
        let holds_cursor = |it: &&Citation| {
            it.path == chosen.path
                && it.place.version == version
                && (it.place.first..=it.place.last).contains(&first)
        };
        let begun = begun.iter().map(|it| &it.citation).find(holds_cursor);
        let cited = begun.filter(|_| !reader.has_range()).unwrap_or(&chosen);
        let line = |number| text.line_numbered(number).unwrap_or(quote.first);
        let lines = lines_of(text, line(cited.place.first), line(cited.place.last));
        let comment = comment(cited.clone(), if *cited == chosen { &quote.text } else { &lines });
        Ok(Cited { comment, lines: (!quote.old_side).then_some(lines) })
    }
}

fn about_removed(quote: Quote) -> String {
    let lines = quote.text.lines().take(QUOTED_REMOVALS).map(crate::text::visible);
    let lines: String = lines.map(|line| format!("    {line}\n")).collect();
    format!("About what was removed here:\n\n{lines}\n")
}
