//! A text's top-level CommonMark blocks, whose ids last from version to version, and patches on them.

use std::ops::Range;

use pulldown_cmark::{Event as Markdown, Parser, Tag};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::*;

/// A text with more blocks than this is kept without any, which bounds the cost of matching them
/// up and the size of a read. It can still be replaced whole, or patched by `replace_text`.
const MOST_BLOCKS: usize = 2000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Block {
    id: String,
    kind: String,
    span: Range<usize>,
}

#[derive(Default)]
pub struct Text {
    pub content: Arc<str>,
    pub blocks: Option<Vec<Block>>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Operation {
    Replace { block_id: String, expected_content_sha256: Sha256, content: String },
    Delete { block_id: String, expected_content_sha256: Sha256 },
    InsertBefore { anchor_block_id: String, content: String },
    InsertAfter { anchor_block_id: String, content: String },
    ReplaceText { find: String, replace: String, expected_matches: usize },
}

#[derive(Default, Serialize)]
pub struct SyncCounts {
    preserved: usize,
    replaced: usize,
    inserted: usize,
    deleted: usize,
    ambiguous_hunks: usize,
}

fn conflict(message: impl Into<String>) -> Refusal {
    Refusal::conflict("artifact.block_conflict", message)
}

fn check_size(bytes: usize) -> Ruling<usize> {
    within("the content's size in bytes", bytes, 0..=limit::CONTENT_BYTES)
}

/// The blocks of `content`, with ids that begin with `label`.
fn split(content: &str, label: &str) -> Vec<Block> {
    let (mut blocks, mut depth) = (Vec::new(), 0_usize);
    for (event, span) in Parser::new(content).into_offset_iter() {
        if depth == 0 {
            let kind = match &event {
                Markdown::Start(Tag::Heading { .. }) => "heading",
                Markdown::Start(Tag::List(_)) => "list",
                Markdown::Start(Tag::CodeBlock(_)) => "code",
                Markdown::Start(Tag::BlockQuote(_)) => "blockquote",
                Markdown::Start(Tag::HtmlBlock) => "html",
                Markdown::Rule => "thematic_break",
                _ => "paragraph",
            };
            let length = content.get(span.clone()).unwrap_or_default().trim_end().len();
            let id = format!("{label}b{}", blocks.len() + 1);
            blocks.push(Block { id, kind: kind.into(), span: span.start..span.start + length });
        }
        match event {
            Markdown::Start(_) => depth += 1,
            Markdown::End(_) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    blocks
}

impl Text {
    fn blocks(&self) -> &[Block] {
        self.blocks.as_deref().unwrap_or_default()
    }

    fn of(&self, block: &Block) -> &str {
        self.content.get(block.span.clone()).unwrap_or_default()
    }

    /// The text that replaces this one. A block keeps its id if it is unchanged, or if it is edited
    /// where it stood; a new one gets an id that begins with `label`.
    pub fn rewritten(&self, content: Arc<str>, label: &str) -> Ruling<(Self, SyncCounts)> {
        check_size(content.len())?;
        let blocks = Some(split(&content, label)).filter(|blocks| blocks.len() <= MOST_BLOCKS);
        let mut new = Self { content, blocks };
        let [before, after] =
            [self, &new].map(|text| text.blocks().iter().map(|it| text.of(it)).collect::<Vec<_>>());
        let hunks = capture_diff_slices(Algorithm::Myers, &before, &after);

        let mut counts = SyncCounts::default();
        for (tag, old, now) in hunks.iter().map(|hunk| hunk.as_tag_tuple()) {
            if old.len() != now.len() {
                counts.deleted += old.len();
                counts.inserted += now.len();
                counts.ambiguous_hunks += usize::from(tag == DiffTag::Replace);
                continue;
            }
            *(if tag == DiffTag::Equal { &mut counts.preserved } else { &mut counts.replaced }) +=
                old.len();
            let kept =
                new.blocks.as_mut().and_then(|blocks| blocks.get_mut(now)).unwrap_or_default();
            for (block, earlier) in kept.iter_mut().zip(self.blocks().get(old).unwrap_or_default())
            {
                block.id.clone_from(&earlier.id);
            }
        }
        Ok((new, counts))
    }

    pub fn patched(&self, operation: &Operation, label: &str) -> Ruling<Self> {
        let (span, text) = match operation {
            Operation::Replace { block_id, expected_content_sha256, content } => {
                (self.span(block_id, Some(expected_content_sha256))?, one_block(content)?.into())
            }
            Operation::Delete { block_id, expected_content_sha256 } => {
                let span = self.span(block_id, Some(expected_content_sha256))?;
                let rest = self.content.get(span.end..).unwrap_or_default();
                let gap = rest.len() - rest.trim_start_matches(['\r', '\n']).len();
                (span.start..span.end + gap, String::new())
            }
            Operation::InsertBefore { anchor_block_id, content } => {
                let start = self.span(anchor_block_id, None)?.start;
                (start..start, format!("{}\n\n", one_block(content)?))
            }
            Operation::InsertAfter { anchor_block_id, content } => {
                let end = self.span(anchor_block_id, None)?.end;
                let rest = self.content.get(end..).unwrap_or_default();
                // A heading can have the next block on the very next line, which must stay apart.
                let tight = rest.lines().nth(1).is_some_and(|line| !line.trim().is_empty());
                (end..end, format!("\n\n{}{}", one_block(content)?, if tight { "\n" } else { "" }))
            }
            Operation::ReplaceText { find, replace, expected_matches } => {
                let found = if find.is_empty() { 0 } else { self.content.matches(find).count() };
                require!(
                    found == *expected_matches && found > 0,
                    conflict(format!("the text occurs {found} times, not {expected_matches}"))
                );
                check_size(found.saturating_mul(replace.len()))?;
                (0..self.content.len(), self.content.replace(find, replace))
            }
        };
        let mut content = self.content.to_string();
        content.replace_range(span, &text);
        Ok(self.rewritten(content.into(), label)?.0)
    }

    fn span(&self, id: &str, expected: Option<&Sha256>) -> Ruling<Range<usize>> {
        let block = self.blocks().iter().find(|block| block.id == id);
        let block =
            block.ok_or_else(|| conflict("the current version has no block with that id"))?;
        require!(
            expected.is_none_or(|expected| *expected == Sha256::of(self.of(block))),
            conflict(format!("block {id} does not have the expected content"))
        );
        Ok(block.span.clone())
    }

    pub fn blocks_to_wire(&self) -> Option<Vec<Value>> {
        let blocks = self.blocks.as_ref()?.iter().zip(1_usize..).map(|(block, number)| {
            json!({
                "id": block.id,
                "number": number,
                "label": format!("¶{number}"),
                "kind": block.kind,
                "content": self.of(block),
                "content_sha256": Sha256::of(self.of(block)),
            })
        });
        Some(blocks.collect())
    }

    pub fn changes_since(&self, base: &Self) -> Option<Vec<Value>> {
        let numbered = base.blocks.as_ref()?.iter().zip(1_usize..);
        let mut earlier: HashMap<_, _> = numbered.map(|it| (&it.0.id, it)).collect();
        let change = |block: &Block, change: &str, now: Option<usize>, then: Option<usize>| {
            json!({
                "id": block.id,
                "change": change,
                "current_number": now,
                "base_number": then,
            })
        };
        let mut changes = Vec::new();
        for (block, now) in self.blocks.as_ref()?.iter().zip(1..) {
            match earlier.remove(&block.id) {
                Some((old, _)) if base.of(old) == self.of(block) => {}
                Some((_, then)) => changes.push(change(block, "modified", Some(now), Some(then))),
                None => changes.push(change(block, "inserted", Some(now), None)),
            }
        }
        let deleted = base.blocks().iter().filter_map(|block| earlier.get(&block.id));
        changes.extend(deleted.map(|(block, then)| change(block, "deleted", None, Some(*then))));
        Some(changes)
    }
}

fn one_block(content: &str) -> Ruling<&str> {
    check_size(content.len())?;
    require!(split(content, "").len() == 1, conflict("the content must be exactly one block"));
    Ok(content.trim_end())
}
