//! What is said under a change. It says "only" of what means nothing, and otherwise leads with the words.

use super::{Comparison, Kind, Pair, Ranges, Role, Side, names, words};
use crate::text::{count, is_table_rule};

/// A caption quotes this many edits, each up to this many characters.
const QUOTED_EDITS: usize = 3;
const QUOTED_CHARACTERS: usize = 32;

impl Comparison {
    /// `None` where the marked words say it all.
    pub fn caption(&self, block: usize) -> Option<String> {
        let whole = &self.blocks()[block];
        let detail = self.detail(block);
        let wraps =
            |gap: &Ranges| Side::BOTH.iter().any(|&side| self.texts(gap)[side].contains('\n'));
        let spacing = match &detail.spacing[..] {
            [] => None,
            gaps if gaps.iter().any(wraps) => Some(names::LINE_BREAKS),
            _ => Some(names::SPACING),
        };
        match whole.kind {
            Kind::Same => return None,
            Kind::Cosmetic => return spacing.map(|what| format!("only {what}")),
            Kind::Marker(side) => {
                return Some(self.move_caption(&self.moves()[whole.moved?].pieces, side));
            }
            Kind::Changed if self.is_stretched_rule(block) => {
                return Some("only the dashes under the table's header".to_owned());
            }
            Kind::Changed if self.is_rewrapped_quote(block) => {
                return Some(
                    "only the line breaks of a quote, and the > that starts each line".to_owned(),
                );
            }
            Kind::Changed => {}
        }

        let bytes = Pair::from_fn(|side| self.bytes(block, side));
        let edits = detail.edits.as_deref().unwrap_or(std::slice::from_ref(&bytes));
        let edits: Vec<_> = edits.iter().filter(|edit| !self.is_blank(edit)).collect();
        let is_cell = detail.edits.is_some()
            && edits.iter().any(|edit| self.column_at(edit.new.start).is_some());
        let mut names: Vec<&str> = detail.names.iter().map(String::as_str).collect();
        names.extend(spacing.filter(|what| !is_cell && !names.contains(what)));
        if edits.is_empty() {
            return (!names.is_empty())
                .then(|| format!("white space that matters: {}", names.join(" · ")));
        }
        if names.is_empty() && !is_cell {
            return None;
        }
        let mut parts: Vec<_> =
            edits.iter().take(QUOTED_EDITS).map(|edit| self.in_words(edit)).collect();
        parts.extend(
            (edits.len() > QUOTED_EDITS).then(|| count(edits.len() - QUOTED_EDITS, "more edit")),
        );
        parts.extend(names.into_iter().map(str::to_owned));
        Some(parts.join(" · "))
    }

    /// Such as `“MUST” → “SHOULD”`, after the column's name if it is in a table.
    pub fn in_words(&self, edit: &Ranges) -> String {
        let quoted = Pair::from_fn(|side| {
            let words = self.texts(edit)[side].split_ascii_whitespace().take(QUOTED_CHARACTERS);
            let words = words.collect::<Vec<_>>().join(" ");
            match words.char_indices().nth(QUOTED_CHARACTERS) {
                Some((end, _)) => format!("{}…", &words[..end]),
                None => words,
            }
        });
        let column =
            self.column_at(edit.new.start).map(|name| format!("{name}: ")).unwrap_or_default();
        match (quoted.old.is_empty(), quoted.new.is_empty()) {
            (true, true) => "white space changed".to_owned(),
            (true, false) => format!("{column}added “{}”", quoted.new),
            (false, true) => format!("{column}removed “{}”", quoted.old),
            (false, false) => format!("{column}“{}” → “{}”", quoted.old, quoted.new),
        }
    }

    fn move_caption(&self, pieces: &Ranges, side: Side) -> String {
        let lines = Pair::from_fn(|side| {
            self.version(side).line(pieces[side].start)
                ..self.version(side).line(pieces[side].end - 1) + 1
        });
        let size = count(lines[side].len(), "line");
        let first = self.block_at(Side::New, pieces.new.start);
        let inside = first..=self.block_at(Side::New, pieces.new.end - 1);
        let edits = inside.filter(|&block| self.blocks()[block].kind == Kind::Changed);
        let state =
            match edits.map(|block| self.detail(block).edits.as_ref().map_or(1, Vec::len)).sum() {
                0 => "its words unchanged".to_owned(),
                edits => format!("with {}", count(edits, "edit")),
            };
        match side {
            Side::Old if self.is_in_parts => format!("{size} moved from here, {state}"),
            Side::New if self.is_in_parts => format!("{size} moved here, {state}"),
            Side::Old => format!("{size} moved from here to line {}, {state}", lines.new.start),
            Side::New => format!("{size} moved here from old line {}, {state}", lines.old.start),
        }
    }

    /// The header of the table column that a byte of the new text is in.
    fn column_at(&self, byte: usize) -> Option<&str> {
        let version = self.version(Side::New);
        let piece = version.piece_at(byte);
        let header = (0..=piece).rev().take_while(|&row| version.role(row) == Role::Row).last()?;
        let cells = words::cells(version.piece(piece));
        let column = cells.iter().position(|cell| byte - version.start(piece) <= cell.end)?;
        let name =
            version.piece(header)[words::cells(version.piece(header)).get(column)?.clone()].trim();
        (header < piece && !name.is_empty()).then_some(name)
    }

    /// Whether a block is the rule under a table's header, with only its dashes made to fit.
    pub(super) fn is_stretched_rule(&self, block: usize) -> bool {
        let pieces = &self.blocks()[block].pieces;
        let shape = |side: Side| {
            let version = self.version(side);
            let is_row = pieces[side].len() == 1 && version.role(pieces[side].start) == Role::Row;
            let text =
                Some(version.slice(&pieces[side])).filter(|text| is_row && is_table_rule(text))?;
            let mut marks: Vec<u8> = text.bytes().filter(|&byte| byte != b' ').collect();
            marks.dedup();
            Some(marks)
        };
        shape(Side::Old).is_some_and(|old| Some(old) == shape(Side::New)) && self.is_of_documents()
    }

    fn is_rewrapped_quote(&self, block: usize) -> bool {
        let words = |side: Side| {
            let version = self.version(side);
            let mut words = Vec::new();
            for piece in self.blocks()[block].pieces[side].clone() {
                let line =
                    Some(version.piece(piece)).filter(|_| version.role(piece) == Role::Quote)?;
                let line = line.strip_prefix("> ").unwrap_or(line).trim_end_matches(['\r', '\n']);
                let line = Some(line).filter(|it| it.starts_with(|c| c != ' '))?;
                words.extend(line.split(' '));
            }
            Some(words).filter(|words| !words.is_empty())
        };
        self.detail(block).names.iter().all(|name| name == names::LINE_BREAKS)
            && words(Side::Old).is_some_and(|old| Some(old) == words(Side::New))
            && self.is_of_documents()
    }

    /// Whether an edit only moves the `>` that starts each line of a quote.
    pub(super) fn only_rewraps_quote(&self, edit: &Ranges) -> bool {
        let is_margin = |side: Side| {
            let version = self.version(side);
            let text = self.texts(edit)[side];
            let starts_line = |at: usize| version.text()[..edit[side].start + at].ends_with('\n');
            let marks = text.match_indices(|c: char| !c.is_ascii_whitespace());
            marks.into_iter().all(|(at, mark)| mark == ">" && starts_line(at))
        };
        let block = self.block_at(Side::New, self.version(Side::New).piece_at(edit.new.start));
        let is_quote = |side: Side| {
            let mut pieces = self.blocks()[block].pieces[side].clone().peekable();
            pieces.peek().is_some()
                && pieces.all(|piece| self.version(side).role(piece) == Role::Quote)
        };
        Side::BOTH.iter().any(|&side| self.texts(edit)[side].contains('>'))
            && Side::BOTH.iter().all(|&side| is_margin(side) && is_quote(side))
            && self.is_of_documents()
    }

    fn is_of_documents(&self) -> bool {
        Side::BOTH.iter().all(|&side| self.version(side).is_document())
    }

    fn is_blank(&self, edit: &Ranges) -> bool {
        self.texts(edit).old.split_whitespace().eq(self.texts(edit).new.split_whitespace())
    }
}
