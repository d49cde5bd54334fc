//! A text's top-level CommonMark blocks, whose ids last from version to version.

use std::ops::Range;

use pulldown_cmark::{Event as Markdown, Parser, Tag};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::*;

/// A text with more blocks than this is kept without any, which bounds the cost of matching them
/// up and the size of a read. It can still be replaced whole, or patched by `replace_text`.
const MOST_BLOCKS: usize = 2000;
/// What CommonMark takes for blank.
pub const SPACE: [char; 4] = [' ', '\t', '\r', '\n'];

#[derive(Clone, Serialize, Deserialize)]
pub struct Block {
    pub id: String,
    kind: String,
    pub span: Range<usize>,
}

#[derive(Default)]
pub struct Text {
    pub content: Arc<str>,
    pub blocks: Option<Vec<Block>>,
}

#[derive(Default, Serialize)]
pub struct SyncCounts {
    preserved: usize,
    replaced: usize,
    inserted: usize,
    deleted: usize,
    ambiguous_hunks: usize,
}

pub fn check_size(bytes: usize) -> Ruling<usize> {
    within("the content's size in bytes", bytes, 0..=limit::CONTENT_BYTES)
}

/// The blocks of `content`, with ids that begin with `label`.
pub fn split(whole: &str, label: &str) -> Vec<Block> {
    let content = whole.strip_prefix('\u{feff}').unwrap_or(whole);
    let mark = whole.len() - content.len();
    let mut blocks = Vec::new();
    let mut depth = 0_usize;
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
            let length = content[span.clone()].trim_end_matches(SPACE).len();
            // With its indent, which is all that makes some blocks code.
            let start = content[..span.start].trim_end_matches([' ', '\t']).len();
            let id = format!("{label}b{}", blocks.len() + 1);
            blocks.push(Block {
                id,
                kind: kind.into(),
                span: mark + start..mark + span.start + length,
            });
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
    /// Its blocks get ids that begin with `label`.
    pub fn new(content: Arc<str>, label: &str) -> Ruling<Self> {
        check_size(content.len())?;
        let blocks = Some(split(&content, label)).filter(|blocks| blocks.len() <= MOST_BLOCKS);
        Ok(Self { content, blocks })
    }

    pub fn blocks(&self) -> &[Block] {
        self.blocks.as_deref().unwrap_or_default()
    }

    pub fn of(&self, block: &Block) -> &str {
        self.content.get(block.span.clone()).unwrap_or_default()
    }

    /// The text that replaces this one. A block keeps its id if it is unchanged, or if it is edited
    /// where it stood; a new one gets an id that begins with `label`.
    pub fn rewritten(&self, content: Arc<str>, label: &str) -> Ruling<(Self, SyncCounts)> {
        let mut new = Self::new(content, label)?;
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
