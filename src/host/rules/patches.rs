//! Patching a text. Every operation is resolved against the base, never against what an earlier one
//! left, so neither their order nor blocks that look alike can send one to the wrong place.

use std::ops::Range;

use super::{
    blocks::{SPACE, Text, check_size, split},
    *,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Operation {
    Replace { block_id: String, expected_content_sha256: Sha256, content: String },
    Delete { block_id: String, expected_content_sha256: Sha256 },
    InsertBefore { anchor_block_id: String, content: String },
    InsertAfter { anchor_block_id: String, content: String },
    ReplaceText { find: String, replace: String, expected_matches: usize },
}

/// What the operations ask for one block of the base.
#[derive(Clone, Default)]
struct Edit<'a> {
    before: Vec<&'a str>,
    /// What takes its place: an empty text for a deletion.
    instead: Option<&'a str>,
    after: Vec<&'a str>,
}

/// A match of `replace_text` in the base, and what takes its place.
type Swap<'a> = (Range<usize>, &'a str);

fn conflict(message: impl Into<String>) -> Refusal {
    Refusal::conflict("artifact.block_conflict", message)
}

impl Text {
    /// A block keeps its id unless it is deleted; a new one gets an id that begins with `label`.
    pub fn patched(&self, operations: &[Operation], label: &str) -> Ruling<Self> {
        let (edits, swaps) = self.resolve(operations)?;
        let (swapped, spans) = self.swapped(&swaps)?;
        let mut page = Page::like(&swapped);
        let mut from = page.text.len();
        let mut kept = Vec::new();
        for ((block, span), edit) in self.blocks().iter().zip(spans).zip(edits) {
            let span = span.start.max(from)..span.end.max(from);
            page.copy(&swapped[from..span.start]);
            for new in edit.before.iter() {
                _ = page.insert(new);
            }
            let place = match edit.instead {
                None => page.copy(&swapped[span.clone()]),
                Some("") => page.skip(),
                Some(new) => page.insert(new),
            };
            kept.push((place, &block.id));
            for new in edit.after.iter() {
                _ = page.insert(new);
            }
            from = span.end;
        }
        let mut patched = Self::new(page.finish(&swapped[from..]).into(), label)?;
        let mut blocks = patched.blocks.iter_mut().flatten().peekable();
        for (place, id) in kept {
            while blocks.next_if(|block| block.span.end <= place.start).is_some() {}
            let own = blocks.next_if(|block| !place.is_empty() && block.span.start < place.end);
            if let Some(block) = own {
                block.id.clone_from(id);
            }
        }
        Ok(patched)
    }

    /// An edit for each block, and the swaps in the order of the text.
    fn resolve<'a>(&self, operations: &'a [Operation]) -> Ruling<(Vec<Edit<'a>>, Vec<Swap<'a>>)> {
        let mut edits = vec![Edit::default(); self.blocks().len()];
        let mut swaps = Vec::new();
        for operation in operations {
            let (id, expected, new) = match operation {
                Operation::Replace { block_id, expected_content_sha256, content } => {
                    (block_id, expected_content_sha256, one_block(content)?)
                }
                Operation::Delete { block_id, expected_content_sha256 } => {
                    (block_id, expected_content_sha256, "")
                }
                Operation::InsertBefore { anchor_block_id, content } => {
                    edits[self.place(anchor_block_id)?].before.push(one_block(content)?);
                    continue;
                }
                Operation::InsertAfter { anchor_block_id, content } => {
                    edits[self.place(anchor_block_id)?].after.push(one_block(content)?);
                    continue;
                }
                Operation::ReplaceText { find, replace, expected_matches } => {
                    let matches = self.matches(find, *expected_matches)?;
                    swaps.extend(matches.into_iter().map(|span| (span, replace.as_str())));
                    require!(swaps.len() <= self.content.len(), overlap());
                    continue;
                }
            };
            let place = self.place(id)?;
            require!(
                *expected == Sha256::of(self.of(&self.blocks()[place])),
                conflict(format!("block {id} does not have the expected content"))
            );
            require!(edits[place].instead.replace(new).is_none(), overlap());
        }

        swaps.sort_by_key(|(span, _)| span.start);
        require!(swaps.windows(2).all(|pair| pair[0].0.end <= pair[1].0.start), overlap());
        for (block, edit) in self.blocks().iter().zip(&edits) {
            let Range { start, end } = block.span;
            let touches = |from, to| swaps.iter().any(|(it, _)| it.start < to && from < it.end);
            let clash = (edit.instead.is_some() && touches(start, end))
                || (!edit.before.is_empty() && touches(start, start))
                || (!edit.after.is_empty() && touches(end, end));
            require!(!clash, overlap());
        }
        Ok((edits, swaps))
    }

    fn place(&self, id: &str) -> Ruling<usize> {
        let place = self.blocks().iter().position(|block| block.id == id);
        place.ok_or_else(|| conflict("the base version has no block with that id"))
    }

    fn matches(&self, find: &str, expected: usize) -> Ruling<Vec<Range<usize>>> {
        require!(!find.is_empty(), conflict("the text to find is empty"));
        let spans = self.content.match_indices(find).map(|(at, _)| at..at + find.len());
        let spans: Vec<_> = spans.collect();
        let found = spans.len();
        require!(
            found == expected && found > 0,
            conflict(format!("the text occurs {found} times in the base version, not {expected}"))
        );
        Ok(spans)
    }

    /// The content with the swaps made, and where each block is in it.
    fn swapped(&self, swaps: &[Swap]) -> Ruling<(String, Vec<Range<usize>>)> {
        check_size(swaps.iter().map(|(_, new)| new.len()).sum())?;
        let mut text = String::new();
        let mut from = 0;
        let mut ends = Vec::new();
        for (span, new) in swaps {
            text.extend([&self.content[from..span.start], new]);
            from = span.end;
            ends.push((span.end, text.len()));
        }
        text += &self.content[from..];
        let moved = |at: usize| {
            let passed = swaps.partition_point(|(span, _)| span.start < at);
            ends[..passed].last().map_or(at, |(old, new)| new + at.saturating_sub(*old))
        };
        let spans = self.blocks().iter().map(|it| moved(it.span.start)..moved(it.span.end));
        Ok((text, spans.collect()))
    }
}

fn overlap() -> Refusal {
    conflict("two operations change the same part of the text")
        .hint("each applies to the base version, not to what another one leaves")
}

fn one_block(content: &str) -> Ruling<&str> {
    check_size(content.len())?;
    require!(
        split(content, "").len() == 1,
        conflict("the content must be exactly one addressable CommonMark block")
    );
    require!(
        split(&format!("{content}\n\nNext"), "").len() == 2,
        conflict(
            "the content leaves a fence or an HTML block open, which would swallow what follows"
        )
    );
    Ok(content.trim_end().trim_start_matches(['\r', '\n']))
}

/// The patched text, as it is put together. Where nothing changed the space between two parts is
/// kept byte for byte; beside a change it holds a blank line, so that blocks do not run together.
struct Page {
    text: String,
    /// How long `text` is with no part in it.
    start: usize,
    newline: &'static str,
    /// The base's space since the last part.
    space: String,
    /// Whether something was inserted or deleted since the last part of the base.
    disturbed: bool,
}

impl Page {
    fn like(base: &str) -> Self {
        let text = String::from(if base.starts_with('\u{feff}') { "\u{feff}" } else { "" });
        let newline = if base.contains("\r\n") { "\r\n" } else { "\n" };
        Self { start: text.len(), text, newline, space: String::new(), disturbed: false }
    }

    /// Adds a stretch of the base, and gives where it went.
    fn copy(&mut self, stretch: &str) -> Range<usize> {
        let part = stretch.trim_end_matches(SPACE);
        let indented = part.len() - part.trim_start_matches(SPACE).len();
        let line_start = part[..indented].rfind('\n').map_or(0, |at| at + 1);
        self.space += &part[..line_start];
        let place = if part.is_empty() { 0..0 } else { self.add(&part[line_start..]) };
        self.space += &stretch[part.len()..];
        place
    }

    fn insert(&mut self, block: &str) -> Range<usize> {
        self.disturbed = true;
        let place = self.add(block);
        self.disturbed = true;
        place
    }

    fn skip(&mut self) -> Range<usize> {
        self.space.clear();
        self.disturbed = true;
        0..0
    }

    fn add(&mut self, part: &str) -> Range<usize> {
        let mut space = std::mem::take(&mut self.space);
        if std::mem::take(&mut self.disturbed) {
            space.truncate(space.rfind('\n').map_or(0, |at| at + 1));
            if self.text.len() == self.start {
                space.clear();
            } else if space.matches('\n').count() < 2 {
                space = self.newline.repeat(2);
            }
        }
        self.text.extend([&space, part]);
        self.text.len() - part.len()..self.text.len()
    }

    /// `rest` is what follows the base's last block.
    fn finish(mut self, rest: &str) -> String {
        self.copy(rest);
        if self.text.len() > self.start || !self.disturbed {
            self.text += &self.space;
        }
        self.text
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    /// Few enough that blocks often look alike. None of them joins up with its neighbour.
    const BLOCKS: [&str; 6] =
        ["Same.", "Same.", "# Head", "Two\nlines é", "```\ncode\n\nmore\n```", "> Quote"];

    fn any_block(rng: &mut Rng) -> &'static str {
        BLOCKS[rng.usize(..BLOCKS.len())]
    }

    fn patch(base: &str, operations: Value) -> Ruling<Text> {
        let base = Text::new(base.into(), "v1").unwrap();
        base.patched(&Vec::deserialize(operations).unwrap(), "v2")
    }

    fn delete(id: &str, content: &str) -> Value {
        json!({ "op": "delete", "block_id": id, "expected_content_sha256": Sha256::of(content) })
    }

    fn swap(find: &str, replace: &str, matches: usize) -> Value {
        json!({ "op": "replace_text", "find": find, "replace": replace, "expected_matches": matches })
    }

    #[test]
    fn a_patch_does_what_it_would_do_to_a_list_of_blocks() {
        for seed in 0..2000 {
            let rng = &mut Rng::with_seed(seed);
            let blocks: Vec<_> = (0..rng.usize(1..7)).map(|_| any_block(rng)).collect();
            let gap = ["\n\n", "\n\n\n", "\r\n\r\n"][rng.usize(..3)];
            let [mark, end] = [["", "\u{feff}"], ["", "\n"]].map(|it| it[rng.usize(..2)]);
            let base = format!("{mark}{}{end}", blocks.join(gap));
            let mut edits = vec![Edit::default(); blocks.len()];
            let mut operations = Vec::new();
            for _ in 0..rng.usize(1..9) {
                let at = rng.usize(..blocks.len());
                let new = any_block(rng);
                let id = format!("v1b{}", at + 1);
                let edit = &mut edits[at];
                let op = ["insert_before", "insert_after", "replace", "delete"][rng.usize(..4)];
                match op {
                    "insert_before" => edit.before.push(new),
                    "insert_after" => edit.after.push(new),
                    _ if edit.instead.is_some() => continue,
                    _ => edit.instead = Some(if op == "delete" { "" } else { new }),
                }
                let own = json!({ "op": op, "anchor_block_id": id, "content": new });
                operations.push(merged(delete(&id, blocks[at]), own));
            }
            let is_replaced = |at: usize| blocks[at] == "Same." && edits[at].instead.is_some();
            let swaps = blocks.contains(&"Same.") && !(0..blocks.len()).any(is_replaced);
            if swaps {
                let count = base.matches("Same").count();
                operations.insert(rng.usize(..=operations.len()), swap("Same", "Changed", count));
            }

            let mut expected = Vec::new();
            for (at, (block, edit)) in blocks.iter().zip(&edits).enumerate() {
                let block = if swaps && *block == "Same." { "Changed." } else { block };
                let own = (edit.instead.unwrap_or(block), Some(format!("v1b{}", at + 1)));
                expected.extend(edit.before.iter().map(|new| (*new, None)));
                expected.extend(Some(own).filter(|(text, _)| !text.is_empty()));
                expected.extend(edit.after.iter().map(|new| (*new, None)));
            }
            let patched = patch(&base, operations.into()).unwrap();
            let old_id = |id: &String| id.starts_with("v1").then(|| id.clone());
            let got = patched.blocks().iter().map(|it| (patched.of(it), old_id(&it.id)));
            assert_eq!(got.collect::<Vec<_>>(), expected, "seed {seed}");
            assert!(patched.content.starts_with(mark), "seed {seed}");
        }
    }

    #[test]
    fn what_no_operation_names_keeps_its_bytes_and_stays_apart() {
        let after = json!({ "op": "insert_after", "anchor_block_id": "v1b1", "content": "New." });
        let before = json!({ "op": "insert_before", "anchor_block_id": "v1b2", "content": "New." });
        for (base, operation, expected) in [
            ("One\n# Head\nTwo\n", delete("v1b2", "# Head"), "One\n\nTwo\n"),
            ("One\n\n[a]: /b\n\nTwo\n", delete("v1b1", "One"), "[a]: /b\n\nTwo\n"),
            ("One\n\nTwo\n", delete("v1b2", "Two"), "One\n"),
            ("One\r\n\r\nTwo\r\n", after, "One\r\n\r\nNew.\r\n\r\nTwo\r\n"),
            ("One\n\n    code\n", before, "One\n\nNew.\n\n    code\n"),
            ("\n # A\nb  \n\n\nc ", swap("A\nb", "X", 1), "\n # X  \n\n\nc "),
            ("a\n\nb\n", swap("\n\n", " and ", 1), "a and b\n"),
        ] {
            assert_eq!(&*patch(base, json!([operation])).unwrap().content, expected);
        }
    }

    #[test]
    fn operations_that_meet_or_would_swallow_other_blocks_are_refused() {
        let open_fence =
            json!({ "op": "insert_after", "anchor_block_id": "v1b1", "content": "```\nopen" });
        for operations in [
            [delete("v1b1", "One"), delete("v1b1", "One")],
            [delete("v1b1", "One"), swap("One", "Uno", 1)],
            [swap("One", "Uno", 1), swap("ne", "x", 1)],
            [swap("Two", "Due", 1), open_fence],
            [swap("One", "Uno", 1), swap("Uno", "Eins", 1)],
        ] {
            let refusal = patch("One\n\nTwo\n", json!(operations)).err().unwrap();
            assert_eq!(refusal.error.code, "artifact.block_conflict");
        }
    }
}
