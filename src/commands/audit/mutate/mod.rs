//! Makes the small mistakes that people make, in the text of a correct solution.
//!
//! This works on tokens and knows no grammar, so some mutants will not compile and some will be
//! as correct as the original. Whoever uses them has to find out which.
//!
//! A source has mutations in proportion to its length, so the work for one must not depend on that
//! length. A mutation is only its edits, and no search from a token goes past `code::MAX_SPAN`.

mod bounds;
mod code;
mod conditions;
mod numbers;
mod statements;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::syntax::Syntax;
use crate::text;
use code::Code;
pub use numbers::constants;

/// How much of a long line an excerpt has on each side of the edits.
const CONTEXT_BYTES: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mistake {
    NarrowType,
    SmallConstant,
    NoSpecialCase,
    NoModulus,
    Comparison,
    NoReset,
    Bound,
    Opposite,
    NoClause,
    NoStep,
    Index,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mutation {
    pub mistake: Mistake,
    /// The line of the first edit, from 1. No edit changes the number of lines.
    pub line: usize,
    /// These are in order, and do not overlap.
    edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Edit {
    range: Range<usize>,
    text: String,
}

impl Mistake {
    pub fn description(self) -> &'static str {
        match self {
            Self::NarrowType => "a type that is too narrow",
            Self::SmallConstant => "a size or constant that is too small",
            Self::NoSpecialCase => "a special case left out",
            Self::NoModulus => "a modulus left out",
            Self::Comparison => "a comparison that is off by one",
            Self::NoReset => "a reset left out",
            Self::Bound => "a bound that is off by one",
            Self::Opposite => "the opposite function",
            Self::NoClause => "a part of a condition left out",
            Self::NoStep => "a step left out",
            Self::Index => "an index that is off by one",
        }
    }
}

impl Mutation {
    pub fn apply(&self, source: &[u8]) -> Vec<u8> {
        self.apply_within(source, 0..source.len())
    }

    /// The lines from `self.line` to that of the last edit, before and after the mutation.
    pub fn excerpts<'a>(&self, source: &'a [u8]) -> (&'a [u8], Vec<u8>) {
        let first = self.edits.first().map_or(0, |edit| edit.range.start);
        let last = self.edits.last().map_or(0, |edit| edit.range.end);
        let earliest = text::character_start(source, first.saturating_sub(CONTEXT_BYTES));
        let latest = source.len().min(last + CONTEXT_BYTES);
        let break_before = memchr::memrchr(b'\n', &source[earliest..first]);
        let break_after = memchr::memchr(b'\n', &source[last..latest]);
        let start = break_before.map_or(earliest, |at| earliest + at + 1);
        let end = break_after.map_or(latest, |at| last + at);
        (&source[start..end], self.apply_within(source, start..end))
    }

    /// `part` must hold every edit.
    fn apply_within(&self, source: &[u8], part: Range<usize>) -> Vec<u8> {
        let mut mutant = Vec::with_capacity(part.len());
        let mut copied = part.start;
        for edit in &self.edits {
            mutant.extend_from_slice(&source[copied..edit.range.start]);
            mutant.extend_from_slice(edit.text.as_bytes());
            copied = edit.range.end;
        }
        mutant.extend_from_slice(&source[copied..part.end]);
        mutant
    }
}

/// Whether [`mutations`] knows the constructs of this syntax.
pub fn supports(syntax: Syntax) -> bool {
    matches!(
        syntax,
        Syntax::C | Syntax::Java | Syntax::Python | Syntax::Rust
    )
}

/// Returns every mutation of `source`. The kinds of mistake are interleaved round-robin, so that an
/// audit that runs out of time has still tried a mix of them.
pub fn mutations(source: &[u8], syntax: Syntax) -> Vec<Mutation> {
    let code = Code::new(source, syntax);
    let mut found = numbers::narrow_everywhere(&code);
    // The code that solves the problem tends to come last, after the author's library.
    for at in code.live_tokens().rev() {
        bounds::mutate(&code, at, &mut found);
        conditions::mutate(&code, at, &mut found);
        numbers::mutate(&code, at, &mut found);
        statements::mutate(&code, at, &mut found);
    }

    let mut seen = HashSet::new();
    let mut counts: HashMap<Mistake, usize> = HashMap::new();
    let mut ranked: Vec<(usize, Mutation)> = Vec::new();
    for mutation in found {
        if seen.insert(mutation.edits.clone()) {
            let count = counts.entry(mutation.mistake).or_default();
            *count += 1;
            ranked.push((*count, mutation));
        }
    }
    ranked.sort_by_key(|(rank, mutation)| (*rank, mutation.mistake));
    ranked.into_iter().map(|(_, mutation)| mutation).collect()
}
