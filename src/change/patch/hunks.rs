//! A file's hunks, read into the two texts that they show.

use super::Parser;
use crate::change::text::{Excerpt, HEADER};
use crate::change::{Lines, Text};
use crate::diff::{Pair, Side};

const MISCOUNTED: &str = "a hunk does not have the lines that its header counts";
const NO_NEWLINE: &str = "\\ No newline at end of file";

/// The lines that a hunk's header gives for one side.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    first: usize,
    count: usize,
}

/// Of `@@ -1,3 +1,4 @@`, with the words after it.
pub(super) fn extents(line: &str) -> Option<(Pair<Extent>, &str)> {
    let (old, rest) = line.strip_prefix("@@ -")?.split_once(" +")?;
    let (new, words) = rest.split_once(" @@")?;
    let number = |digits: &str| digits.parse::<u32>().ok().map(|number| number as usize);
    let extent = |text: &str| {
        let (first, count) = text.split_once(',').unwrap_or((text, "1"));
        Some(Extent { first: number(first)?, count: number(count)? })
    };
    Some((Pair { old: extent(old)?, new: extent(new)? }, words))
}

impl Parser<'_> {
    pub(super) fn hunks(&mut self) -> Result<(Pair<Text>, Lines), &'static str> {
        let mut texts: Pair<Excerpt> = Pair::default();
        let mut lines = Lines::default();
        let mut is_first = true;
        while let Some(header) = self.peek(0).filter(|line| line.starts_with("@@ -")) {
            let (extents, words) = extents(header).ok_or("a hunk's header has no line numbers")?;
            let opens_file =
                is_first && words.is_empty() && extents.old.first <= 1 && extents.new.first <= 1;
            let header_line = [header, "\n"].concat();
            for side in Side::BOTH.into_iter().filter(|_| !opens_file) {
                add(&mut texts[side], HEADER, &header_line)?;
            }
            self.pass(true);
            let before = lines;
            self.hunk(extents, &mut texts, &mut lines)?;
            if lines == before {
                return Err("a hunk changes nothing");
            }
            is_first = false;
        }
        Ok((Pair { old: texts.old.finish(), new: texts.new.finish() }, lines))
    }

    fn hunk(
        &mut self,
        mut left: Pair<Extent>,
        texts: &mut Pair<Excerpt>,
        lines: &mut Lines,
    ) -> Result<(), &'static str> {
        while left.old.count > 0 || left.new.count > 0 {
            let line = *self.lines.get(self.at).ok_or(MISCOUNTED)?;
            let (sides, text): (&[Side], _) = match line.split_at_checked(1) {
                Some((" ", text)) => (&Side::BOTH, text),
                Some(("-", text)) => (&[Side::Old], text),
                Some(("+", text)) => (&[Side::New], text),
                // Editors take the space off an empty line of context.
                _ if matches!(line, "\n" | "\r\n") => (&Side::BOTH, line),
                _ => return Err(MISCOUNTED),
            };
            lines.removed += usize::from(sides == [Side::Old]);
            lines.added += usize::from(sides == [Side::New]);
            let ends_file = self.starts(1, "\\ ");
            let text = match (text.strip_suffix('\n'), ends_file) {
                (Some(bare), true) => bare,
                (None, false) => &[text, "\n"].concat(),
                _ => text,
            };
            for &side in sides {
                let Extent { first, count } = left[side];
                let count = count.checked_sub(1).ok_or(MISCOUNTED)?;
                add(&mut texts[side], first.max(1), text)?;
                left[side] = Extent { first: first.max(1) + 1, count };
            }
            self.pass(true);
            if ends_file {
                self.pass(self.peek(0) == Some(NO_NEWLINE));
            }
        }
        Ok(())
    }

    /// Passes what stands for a binary file's hunks, if that comes next.
    pub(super) fn binary(&mut self) -> Result<bool, &'static str> {
        let Some(line) = self.peek(0) else { return Ok(false) };
        if line.ends_with(" differ")
            && (self.starts(0, "Binary files ") || self.starts(0, "Files "))
        {
            // With only two names and no other words, it says nothing that the header did not.
            self.pass(line.split(' ').count() == 6);
            return Ok(true);
        }
        if line != "GIT binary patch" {
            return Ok(false);
        }
        self.pass(true);
        let is_size = |line: &str| {
            let size = line.strip_prefix("literal ").or(line.strip_prefix("delta "));
            size.is_some_and(|size| size.parse::<u64>().is_ok())
        };
        // The second, which may be missing, undoes the first.
        for is_needed in [true, false] {
            if !self.peek(0).is_some_and(is_size) {
                return if is_needed { Err("a binary hunk has no size") } else { Ok(true) };
            }
            self.pass(true);
            while let Some(line) = self.peek(0) {
                if !line.is_empty() && !is_base85(line) {
                    return Err("a binary hunk is damaged");
                }
                self.pass(true);
                if line.is_empty() {
                    break;
                }
            }
        }
        Ok(true)
    }
}

fn add(text: &mut Excerpt, number: usize, line: &str) -> Result<(), &'static str> {
    if text.has_ended() {
        return Err("a file goes on after its last line");
    }
    text.push(number, line);
    Ok(())
}

/// A letter that gives a count of bytes, and five characters for every four of them.
fn is_base85(line: &str) -> bool {
    let count = match line.as_bytes()[0] {
        letter @ b'A'..=b'Z' => letter - b'A' + 1,
        letter @ b'a'..=b'z' => letter - b'a' + 27,
        _ => return false,
    };
    line.len() == 1 + usize::from(count).div_ceil(4) * 5
        && line.bytes().all(|byte| byte.is_ascii_graphic())
}
