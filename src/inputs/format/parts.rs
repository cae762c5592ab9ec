//! Lists the parts that could come next in an unfinished layout, and what each of them costs.

use std::collections::BTreeSet;

use super::layout::{Count, Height, Layout, Part, Test, TestCount, Width, fields};
use super::nest::{Body, Nest};
use super::queries::are_tagged;
use super::varies;
use crate::inputs::tokens::Line;

const MAX_PARTS: usize = 16;
/// A longer line is a list, even if its length never changes.
const MAX_FIXED_WIDTH: usize = 12;
const NESTED_COST: usize = 5;
const TAGGED_COST: usize = 8;
const FREE_COST: usize = 24;
const RAGGED_COST: usize = 30;
const REST_COST: usize = 30;
const RAGGED_REST_COST: usize = 60;
/// This is added for a number of lines that is more likely to be right by chance.
const DOUBTFUL_HEIGHT_COST: usize = 12;

/// A constant that is no larger agrees with some size too often by chance.
const SMALL_SIZE: usize = 4;
/// The same, for the width of many lines.
const WIDEST_RECORD: usize = 6;

/// What to make of a count that may be right by chance, such as a constant 2 before two arrays.
#[derive(Clone, Copy, PartialEq)]
pub enum Coincidences {
    Doubted,
    Believed,
}

/// How far an unfinished layout has read the first test of one sample.
pub struct Cursor<'a> {
    pub rest: &'a [Line],
    /// The parts read so far. Only the headers are filled in, since counts need nothing else.
    headers: Test,
}

impl<'a> Cursor<'a> {
    pub fn for_each_sample(layout: &Layout, samples: &'a [Vec<Line>]) -> Option<Vec<Self>> {
        samples
            .iter()
            .map(|lines| Self::after(layout, lines))
            .collect()
    }

    fn after(layout: &Layout, lines: &'a [Line]) -> Option<Self> {
        let first_line = usize::from(layout.test_count == TestCount::Counted);
        let mut rest = lines.get(first_line..)?;
        let mut headers = Test::new();
        for part in &layout.parts {
            let taken = part.take(rest, &headers)?;
            rest = &rest[taken.len()..];
            let kept = if part.is_header() { taken } else { &[] };
            headers.push(kept.to_vec());
        }
        Some(Self { rest, headers })
    }

    fn take(&self, part: Part) -> Option<&'a [Line]> {
        part.take(self.rest, &self.headers)
    }
}

/// The parts that could come next, with their costs. Each height gets its cheapest width that fits.
pub fn next_parts(
    layout: &Layout,
    cursors: &[Cursor<'_>],
    coincidences: Coincidences,
) -> Vec<(usize, Part)> {
    let takes_the_rest = layout
        .parts
        .last()
        .is_some_and(|part| part.height == Height::Rest);
    if takes_the_rest || layout.parts.len() >= MAX_PARTS {
        return Vec::new();
    }
    let counts = usable_counts(layout, cursors);
    let mut parts = Vec::new();
    for (height_cost, height) in heights(layout, &counts, cursors, coincidences) {
        let Some(seen_width) = first_line_width(height, cursors) else {
            continue;
        };
        let in_blocks = Nest::all().filter(|nest| nest.body != Body::SameLine);
        // One block of several lines is read as a header and the part that it counts.
        if matches!(height, Height::Counted(_)) {
            for nest in in_blocks {
                let width = Width::Nested(nest);
                let part = Part { height, width };
                if fits(part, cursors, coincidences) {
                    // This is dearer than reading the same blocks as tests of their own.
                    parts.push((height_cost + NESTED_COST + nest.head + nest.item, part));
                    break;
                }
            }
        }
        for (width_cost, width) in widths(height, seen_width, &counts, cursors, coincidences) {
            let part = Part { height, width };
            if fits(part, cursors, coincidences) {
                parts.push((height_cost + width_cost, part));
                break;
            }
        }
    }
    parts
}

/// Whether `part` can come next in every sample.
fn fits(part: Part, cursors: &[Cursor<'_>], coincidences: Coincidences) -> bool {
    let taken: Option<Vec<&[Line]>> = cursors.iter().map(|cursor| cursor.take(part)).collect();
    let Some(taken) = taken else {
        return false;
    };
    match part.width {
        Width::Tagged => {
            are_tagged(taken.iter().copied().flatten())
                && !stands_apart(taken.iter().filter_map(|lines| lines.split_first()))
                && !stands_apart(taken.iter().filter_map(|lines| lines.split_last()))
        }
        Width::Nested(nest) => {
            let blocks = taken.into_iter().flat_map(|lines| nest.blocks(lines));
            let counts: BTreeSet<usize> =
                blocks.filter_map(|block| nest.count(&block[0])).collect();
            let is_list = nest.body == Body::SameLine && nest.item == 1;
            // `1 x` and `2 l r` look like lists that start with their length.
            let small = match coincidences {
                Coincidences::Doubted if nest.body == Body::SameLine => SMALL_SIZE,
                Coincidences::Doubted => 2,
                Coincidences::Believed => 1,
            };
            counts.last() > Some(&small) && (is_list || counts.len() > 1)
        }
        _ => true,
    }
}

/// Whether one line of each sample is never as long as the others, and so is not one of them.
fn stands_apart<'a>(samples: impl Iterator<Item = (&'a Line, &'a [Line])>) -> bool {
    let mut own_lengths = BTreeSet::new();
    let mut other_lengths = BTreeSet::new();
    for (line, others) in samples {
        own_lengths.insert(line.len());
        other_lengths.extend(others.iter().map(Vec::len));
    }
    !other_lengths.is_empty() && own_lengths.is_disjoint(&other_lengths)
}

/// The counts that give a size in every sample, and whose field is above 1 in at least one.
///
/// Of those that always agree, only the cheapest is kept. Their fields will be lowered together.
fn usable_counts(layout: &Layout, cursors: &[Cursor<'_>]) -> Vec<Count> {
    let tests = || cursors.iter().map(|cursor| &cursor.headers);
    let mut counts: Vec<Count> = fields(&layout.parts)
        .flat_map(Count::all)
        .filter(|count| tests().all(|test| count.size(test).is_some()))
        .filter(|count| tests().any(|test| count.field.size(test) > Some(1)))
        .collect();
    counts.sort_by_key(|&count| count_cost(count));
    let mut seen = BTreeSet::new();
    counts.retain(|count| seen.insert(tests().map(|test| count.size(test)).collect::<Vec<_>>()));
    counts
}

/// Whether `count` gives the same size in every sample, and that is at most `small`.
fn is_small_constant(count: Count, small: usize, cursors: &[Cursor<'_>]) -> bool {
    let mut sizes = cursors.iter().map(|cursor| count.size(&cursor.headers));
    !varies(sizes.clone()) && sizes.all(|size| size <= Some(small))
}

/// Whether `count` is always one more than the plain value of another field.
fn is_one_more(count: Count, other: Count, cursors: &[Cursor<'_>]) -> bool {
    let mut tests = cursors.iter().map(|cursor| &cursor.headers);
    other.field != count.field
        && tests.all(|test| count.size(test) == other.field.size(test).map(|size| size + 1))
}

/// A rarer count costs more: `n` costs 1, `n - 1` costs 2, `n + 1` costs 3, and `2n` costs 7.
fn count_cost(count: Count) -> usize {
    1 + count.plus.unsigned_abs() + usize::from(count.plus > 0) + 6 * (count.times - 1)
}

fn heights(
    layout: &Layout,
    counts: &[Count],
    cursors: &[Cursor<'_>],
    coincidences: Coincidences,
) -> Vec<(usize, Height)> {
    let mut heights = vec![(1, Height::One)];
    for &count in counts {
        let is_doubted = coincidences == Coincidences::Doubted;
        // `n + 1` lines are more often `n` lines and one of another kind.
        if is_doubted && count.plus > 0 {
            continue;
        }
        let may_be_chance = is_small_constant(count, SMALL_SIZE, cursors)
            || counts
                .iter()
                .any(|&other| is_one_more(count, other, cursors));
        let doubt = if is_doubted && may_be_chance {
            DOUBTFUL_HEIGHT_COST
        } else {
            0
        };
        heights.push((count_cost(count) + doubt, Height::Counted(count)));
    }
    if layout.test_count == TestCount::One {
        heights.push((REST_COST, Height::Rest));
    }
    heights
}

/// The width of the next line, in the first sample where a part of this height has any line.
fn first_line_width(height: Height, cursors: &[Cursor<'_>]) -> Option<usize> {
    let has_lines =
        |cursor: &&Cursor<'_>| height.line_count(cursor.rest, &cursor.headers) > Some(0);
    let cursor = cursors.iter().find(has_lines)?;
    Some(cursor.rest.first()?.len())
}

/// The widths to try, the cheapest first. The last one fits any line.
fn widths(
    height: Height,
    seen_width: usize,
    counts: &[Count],
    cursors: &[Cursor<'_>],
    coincidences: Coincidences,
) -> Vec<(usize, Width)> {
    let mut widths = Vec::new();
    let small = if height == Height::One {
        SMALL_SIZE
    } else {
        WIDEST_RECORD
    };
    for &count in counts {
        if coincidences == Coincidences::Believed || !is_small_constant(count, small, cursors) {
            widths.push((count_cost(count), Width::Counted(count)));
        }
    }
    if seen_width <= MAX_FIXED_WIDTH {
        widths.push((seen_width.max(1), Width::Fixed(seen_width)));
    }
    let nests = Nest::all().filter(|nest| nest.body == Body::SameLine);
    widths.extend(nests.map(|nest| (NESTED_COST, Width::Nested(nest))));
    widths.sort_by_key(|&(cost, _)| cost);
    widths.push((TAGGED_COST, Width::Tagged));
    widths.push(match height {
        Height::One => (FREE_COST, Width::Free),
        Height::Counted(_) => (RAGGED_COST, Width::Ragged),
        Height::Rest => (RAGGED_REST_COST, Width::Ragged),
    });
    widths
}
