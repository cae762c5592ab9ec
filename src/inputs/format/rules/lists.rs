//! Reads a column as lists in several ways, and finds the patterns that they all have.

use std::cmp::Ordering::{Equal, Greater, Less};
use std::collections::BTreeSet;

use super::Rule;
use super::patterns::{Neighbours, Pattern};
use crate::inputs::format::columns::Column;
use crate::inputs::format::indices::{Evidence, IndexColumn};
use crate::inputs::format::kinds::Kind;
use crate::inputs::format::layout::{Layout, Test, Width};
use crate::inputs::format::varies;
use crate::inputs::tokens::Token;

/// A size that is never below this may be so by the generator's whim. A lower bound is more
/// likely the problem's, as when it needs a pair or a triangle.
const GREATEST_LOWER_BOUND: i64 = 4;
/// So few different values are a choice among those, and not a range.
const MOST_CHOICES: usize = 12;
const SMALL_ALPHABET: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    /// All the numbers of a test are one list.
    Numbers,
    /// The words of a test are one list, in which each is its rank in the alphabet.
    Words,
    /// The lengths of the words of a test are one list.
    Lengths,
    /// The column is a grid, whose cells are numbers or letters.
    Grid(Cells, Lines),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cells {
    Numbers,
    Letters,
}

/// Which cells of a grid make a list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lines {
    All,
    Rows,
    Columns,
    Border,
    Diagonal,
    /// Each cell goes with its mirror image in the diagonal.
    Mirrored,
}

impl Scope {
    pub fn lists(self, column: Column, layout: &Layout, test: &Test) -> Vec<Vec<i64>> {
        let words = || column.tokens(layout, test);
        match self {
            Self::Numbers => vec![column.numbers(layout, test).collect()],
            Self::Words => vec![ranks(words().collect())],
            Self::Lengths => vec![words().map(|word| word.len() as i64).collect()],
            Self::Grid(Cells::Numbers, lines) => lines.of(column.rows(layout, test)),
            Self::Grid(Cells::Letters, lines) => {
                let letters = |word: &Token| word.iter().map(|&it| i64::from(it)).collect();
                lines.of(words().map(letters).collect())
            }
        }
    }
}

fn ranks(words: Vec<&Token>) -> Vec<i64> {
    let mut sorted = words.clone();
    sorted.sort_unstable();
    let rank = |word| sorted.partition_point(|other| *other < word) as i64;
    words.into_iter().map(rank).collect()
}

impl Lines {
    fn of(self, rows: Vec<Vec<i64>>) -> Vec<Vec<i64>> {
        let height = rows.len();
        let width = rows.iter().map(Vec::len).min().unwrap_or(0);
        let column = |at: usize| rows.iter().map(|row| row[at]).collect::<Vec<i64>>();
        let side = height.min(width);
        match self {
            Self::All => vec![rows.concat()],
            Self::Rows => rows,
            Self::Columns => (0..width).map(column).collect(),
            Self::Border if side == 0 => Vec::new(),
            Self::Border => {
                let top_and_bottom = [rows[0].clone(), rows[height - 1].clone()];
                vec![
                    [top_and_bottom, [column(0), column(width - 1)]]
                        .concat()
                        .concat(),
                ]
            }
            Self::Diagonal => vec![(0..side).map(|at| rows[at][at]).collect()],
            Self::Mirrored => {
                let cells = (0..side).flat_map(|y| (0..y).map(move |x| (y, x)));
                cells.map(|(y, x)| vec![rows[y][x], rows[x][y]]).collect()
            }
        }
    }
}

pub fn find(evidence: &Evidence<'_>, indices: &[IndexColumn]) -> Vec<Rule> {
    let mut rules = Vec::new();
    for (&column, kind) in evidence.all_kinds() {
        let is_index = indices.iter().any(|index| index.column == column);
        let is_size = is_index || evidence.is_count(column);
        for scope in scopes(column, kind, evidence.layout) {
            let lists_of = |test| scope.lists(column, evidence.layout, test);
            let lists: Vec<Vec<i64>> = evidence.tests.iter().flat_map(lists_of).collect();
            let mut patterns = propose(scope, &lists, is_size);
            patterns.retain(|pattern| lists.iter().all(|list| pattern.holds(list)));
            let rule = |pattern| Rule::Pattern(column, scope, pattern);
            rules.extend(patterns.into_iter().map(rule));
        }
    }
    rules
}

fn scopes(column: Column, kind: &Kind, layout: &Layout) -> Vec<Scope> {
    let part = layout.parts[column.part];
    let grid = |cells| {
        let lines = [
            Lines::Rows,
            Lines::Columns,
            Lines::Border,
            Lines::Diagonal,
            Lines::Mirrored,
        ];
        lines.map(|lines| Scope::Grid(cells, lines))
    };
    let mut scopes = Vec::new();
    match *kind {
        Kind::Number { .. } => {
            scopes.push(Scope::Numbers);
            match part.width {
                Width::Counted(_) if part.has_many_lines() => scopes.extend(grid(Cells::Numbers)),
                Width::Nested(nest) if column.index >= nest.head => {
                    scopes.push(Scope::Grid(Cells::Numbers, Lines::Rows));
                }
                _ => {}
            }
        }
        Kind::Text { length, .. } => {
            scopes.extend([Scope::Words, Scope::Grid(Cells::Letters, Lines::All)]);
            if length.is_none() {
                scopes.push(Scope::Lengths);
            }
            if part.has_many_lines() {
                scopes.extend(grid(Cells::Letters));
            } else {
                scopes.push(Scope::Grid(Cells::Letters, Lines::Rows));
            }
        }
        Kind::Other => scopes.push(Scope::Words),
    }
    scopes
}

/// `is_size` says that the values are counts or positions, which may fall below their range.
fn propose(scope: Scope, lists: &[Vec<i64>], is_size: bool) -> Vec<Pattern> {
    let mut seen = lists.concat();
    seen.sort_unstable();
    seen.dedup();
    let Some(&low) = seen.first() else {
        return Vec::new();
    };
    let mut patterns = Vec::new();
    if lists.iter().any(|list| list.len() > 1) {
        patterns.extend([Less, Equal, Greater].map(Pattern::Never));
        patterns.push(Pattern::Distinct);
    }
    match scope {
        Scope::Words | Scope::Grid(_, Lines::Columns | Lines::Mirrored) => {}
        Scope::Grid(_, Lines::Border | Lines::Diagonal) => {
            patterns.clear();
            if seen.len() == 1 {
                patterns.push(Pattern::OneOf(BTreeSet::from([low])));
            }
        }
        Scope::Grid(Cells::Letters, Lines::All) => {
            patterns = seen.into_iter().map(Pattern::Once).collect();
        }
        Scope::Grid(Cells::Letters, _) => {
            let by_class = seen.len() > SMALL_ALPHABET;
            patterns.push(Pattern::Neighbours(Neighbours::of(lists, by_class)));
            patterns.extend([Pattern::Palindrome, Pattern::Balanced]);
            patterns.extend(seen.into_iter().map(Pattern::Once));
        }
        Scope::Numbers | Scope::Lengths | Scope::Grid(Cells::Numbers, _) => {
            patterns.extend(of_each_value(&seen, is_size || scope == Scope::Lengths));
            if lists.iter().any(|list| list.len() > 1) {
                patterns.extend(of_whole_lists(&seen, lists));
            }
        }
    }
    patterns
}

/// `seen` holds the different values, in order.
fn of_each_value(seen: &[i64], is_size: bool) -> Vec<Pattern> {
    let low = seen[0];
    let mut patterns = Vec::new();
    let is_bound = low <= GREATEST_LOWER_BOUND;
    patterns.push(Pattern::AtLeast(if is_bound { low } else { 1 }));
    // One value says nothing of what the others could be.
    if seen.len() == 1 {
        return patterns;
    }
    let step = seen.iter().map(|value| value.abs_diff(low)).fold(0, gcd);
    // Sizes that are all round numbers are those of a generator that wants a few large inputs.
    if step > 1 && !(is_size && step >= 5) {
        patterns.push(Pattern::Multiples { example: low, step });
    }
    if seen.len() > 2 {
        patterns.extend([
            Pattern::Primes,
            Pattern::PowersOfTwo(0),
            Pattern::PowersOfTwo(1),
        ]);
    }
    if low < 0 {
        patterns.push(Pattern::Without(0));
    }
    if !is_size && seen.len() <= MOST_CHOICES {
        patterns.push(Pattern::OneOf(seen.iter().copied().collect()));
    }
    // A value such as -1 may stand for "none", with the real ones well above it.
    if !is_size && seen.len() > 2 && low <= 0 && seen[1] > 0 && seen[1] <= GREATEST_LOWER_BOUND {
        patterns.extend((low.max(-1) + 1..seen[1]).map(Pattern::Without));
    }
    patterns
}

fn of_whole_lists(seen: &[i64], lists: &[Vec<i64>]) -> Vec<Pattern> {
    let low = seen[0];
    let mut patterns = vec![Pattern::Steps(1), Pattern::Steps(-1), Pattern::Palindrome];
    patterns.push(Pattern::Once(low));
    if let Some([first, .., last]) = lists.iter().find(|list| list.len() > 1).map(Vec::as_slice) {
        patterns.push(Pattern::StartsWith(*first));
        // A list that ends with its constant length would end otherwise at another length.
        if *last <= GREATEST_LOWER_BOUND || *last == low {
            patterns.push(Pattern::EndsWith(*last));
        }
    }
    // A long list of a few values has them all by chance.
    let filled = lists.iter().filter_map(|list| list.iter().max());
    if varies(filled) || lists.iter().all(|list| Pattern::Distinct.holds(list)) {
        patterns.push(Pattern::NoGaps);
    }
    if seen.len() > 3 {
        patterns.extend([0, 1].map(Pattern::Unpaired));
    }
    if low < 0 {
        patterns.extend([Pattern::SumsToZero, Pattern::NoNegativePrefix]);
    }
    patterns.extend((-1..=2).flat_map(|plus| [Pattern::Earlier(plus), Pattern::Later(plus)]));
    patterns
}

fn gcd(one: u64, other: u64) -> u64 {
    if other == 0 {
        one
    } else {
        gcd(other, one % other)
    }
}
