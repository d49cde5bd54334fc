//! Colour for code, in the theme's own tones. It is slow to work out, so that is done elsewhere.

use std::ops::Range;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet};

use crate::diff::{Comparison, Format, Pair, Side, Version};
use crate::text::Tone;

/// After this, the rest of a version stays plain.
const BUDGET: Duration = Duration::from_secs(3);

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

/// The first that matches the innermost scope with any match wins.
const TONES: [(&str, Tone); 10] = [
    ("comment", Tone::Muted),
    ("string", Tone::Good),
    ("constant", Tone::Warn),
    ("keyword.operator", Tone::Plain),
    ("keyword", Tone::Moved),
    ("storage", Tone::Moved),
    ("entity.name", Tone::Accent),
    ("support", Tone::Code),
    ("markup.inserted", Tone::Added),
    ("markup.deleted", Tone::Removed),
];

/// Ascending bytes of each version, with their tones.
#[derive(Debug, Default)]
pub struct Colours(Pair<Vec<(Range<usize>, Tone)>>);

impl Colours {
    /// Whether there is any code, without loading a grammar.
    pub fn are_wanted(comparison: &Comparison) -> bool {
        let has_language =
            |version: &Version| version.fenced().iter().any(|it| !language(version, it).is_empty());
        comparison.format() == Format::Code
            || Side::BOTH.iter().any(|&side| has_language(comparison.version(side)))
    }

    /// `name` tells the language of a document that is all code.
    pub fn of(comparison: &Comparison, name: &str) -> Colours {
        Colours(Pair::from_fn(|side| {
            let version = comparison.version(side);
            let deadline = Instant::now() + BUDGET;
            let mut runs = Vec::new();
            let whole = (comparison.format() == Format::Code).then(|| {
                (name.rsplit(['.', '/', ' ']).next().unwrap_or(name), 0..version.piece_count())
            });
            let fenced =
                version.fenced().iter().map(|it| (language(version, it), it.start + 1..it.end - 1));
            for (language, pieces) in whole.into_iter().chain(fenced).filter(|it| !it.0.is_empty())
            {
                if let Some(syntax) = SYNTAXES.find_syntax_by_token(language) {
                    colour(
                        version,
                        pieces.take_while(|_| Instant::now() < deadline),
                        syntax,
                        &mut runs,
                    );
                }
            }
            runs
        }))
    }

    pub(super) fn within(&self, side: Side, bytes: &Range<usize>) -> &[(Range<usize>, Tone)] {
        let runs = &self.0[side];
        &runs[runs.partition_point(|run| run.0.end <= bytes.start)
            ..runs.partition_point(|run| run.0.start < bytes.end)]
    }
}

fn language<'a>(version: &'a Version, fenced: &Range<usize>) -> &'a str {
    let info = version.piece(fenced.start).rsplit(['`', '~']).next().unwrap_or_default();
    info.trim().split([' ', ',', '{']).next().unwrap_or_default()
}

fn colour(
    version: &Version,
    pieces: impl Iterator<Item = usize>,
    syntax: &SyntaxReference,
    runs: &mut Vec<(Range<usize>, Tone)>,
) {
    let tones: Vec<_> =
        TONES.iter().filter_map(|&(scope, tone)| Some((Scope::new(scope).ok()?, tone))).collect();
    let mut state = ParseState::new(syntax);
    let mut stack = ScopeStack::new();
    for piece in pieces {
        // Whatever a patch leaves out between two hunks may have closed a string or a comment.
        if version.piece(piece).starts_with("@@ -") {
            state = ParseState::new(syntax);
            stack = ScopeStack::new();
            continue;
        }
        let Ok(steps) = state.parse_line(version.piece(piece), &SYNTAXES) else { return };
        let start = version.start(piece);
        let mut at = 0;
        let end = (version.piece(piece).len(), syntect::parsing::ScopeStackOp::Noop);
        for (next, step) in steps.iter().chain([&end]) {
            let tone_of =
                |&scope: &Scope| tones.iter().find(|(prefix, _)| prefix.is_prefix_of(scope));
            let tone =
                stack.as_slice().iter().rev().find_map(tone_of).map_or(Tone::Plain, |it| it.1);
            runs.extend((at < *next).then_some((start + at..start + next, tone)));
            at = at.max(*next);
            if stack.apply(step).is_err() {
                return;
            }
        }
    }
}
