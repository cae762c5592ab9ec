//! Finds the simplest layout that fits all of a generator's inputs.
//!
//! One input is ambiguous: in `3 3` either number could count the rows. Many inputs rarely are.
//! The search adds one part at a time to the first test of every sample. Each part has a cost,
//! which is higher the more it leaves unexplained. The cheapest layout so far is always the one
//! that is extended, and the first that reads every sample to its end is the answer.

use std::collections::BTreeMap;

use super::layout::{Count, Height, Layout, Part, Test, TestCount, Width, fields};
use crate::shrink::tokens::{Line, is_blank};

const MAX_PARTS: usize = 16;
/// A longer line is a list, even if its length never changes.
const MAX_FIXED_WIDTH: usize = 12;
/// The search stops after looking at about this many lines. A time limit would not be repeatable.
const MAX_EFFORT: usize = 5_000_000;
/// Reading one part of one sample takes about as long as looking at this many lines.
const EFFORT_PER_PART: usize = 20;

/// The search starts from a layout without parts for each of these, at the cost beside it.
const STARTS: [(usize, TestCount); 3] = [
    (0, TestCount::One),
    (2, TestCount::Counted),
    (24, TestCount::UntilEnd),
];
const PREFIXED_COST: usize = 4;
const RAGGED_COST: usize = 14;
const FREE_COST: usize = 16;
const REST_COST: usize = 30;
const RAGGED_REST_COST: usize = 60;

pub fn infer_layout(samples: &[Vec<Line>]) -> Layout {
    let mut queue = Queue::default();
    for (cost, test_count) in STARTS {
        let parts = Vec::new();
        queue.push(cost, Layout { test_count, parts });
    }
    let mut effort = 0;
    while effort < MAX_EFFORT
        && let Some((cost, layout)) = queue.pop_cheapest()
    {
        let Some(cursors) = Cursor::for_each_sample(&layout, samples) else {
            continue;
        };
        if is_complete(&layout, &cursors, samples) {
            return layout;
        }
        for lines in samples {
            effort += lines.len() + EFFORT_PER_PART * layout.parts.len();
        }
        for (part_cost, part) in next_parts(&layout, &cursors) {
            let mut longer = layout.clone();
            longer.parts.push(part);
            queue.push(cost + part_cost, longer);
        }
    }
    layout_of_any_text()
}

/// The layout that fits everything and explains nothing.
fn layout_of_any_text() -> Layout {
    let part = Part {
        height: Height::Rest,
        width: Width::Ragged,
    };
    Layout {
        test_count: TestCount::One,
        parts: vec![part],
    }
}

/// The layouts that wait to be extended. Of two with the same cost, the older comes first.
#[derive(Default)]
struct Queue {
    by_cost_and_arrival: BTreeMap<(usize, usize), Layout>,
    arrivals: usize,
}

impl Queue {
    fn push(&mut self, cost: usize, layout: Layout) {
        self.by_cost_and_arrival
            .insert((cost, self.arrivals), layout);
        self.arrivals += 1;
    }

    fn pop_cheapest(&mut self) -> Option<(usize, Layout)> {
        let ((cost, _), layout) = self.by_cost_and_arrival.pop_first()?;
        Some((cost, layout))
    }
}

/// How far an unfinished layout has read the first test of one sample.
struct Cursor<'a> {
    rest: &'a [Line],
    /// The parts read so far. Only the headers are filled in, since counts need nothing else.
    headers: Test,
}

impl<'a> Cursor<'a> {
    fn for_each_sample(layout: &Layout, samples: &'a [Vec<Line>]) -> Option<Vec<Self>> {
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

    fn continues_with(&self, part: Part) -> bool {
        part.take(self.rest, &self.headers).is_some()
    }
}

/// Whether `layout` reads every sample to its end.
fn is_complete(layout: &Layout, cursors: &[Cursor<'_>], samples: &[Vec<Line>]) -> bool {
    // This is much quicker than parsing, and rules out most layouts.
    let leaves_lines =
        layout.test_count == TestCount::One && cursors.iter().any(|cursor| !is_blank(cursor.rest));
    if leaves_lines || layout.parts.is_empty() {
        return false;
    }
    samples.iter().all(|lines| layout.parse(lines).is_some())
}

/// The parts that could come next, with their costs. Each height gets its cheapest width that fits.
fn next_parts(layout: &Layout, cursors: &[Cursor<'_>]) -> Vec<(usize, Part)> {
    let takes_the_rest = layout
        .parts
        .last()
        .is_some_and(|part| part.height == Height::Rest);
    if takes_the_rest || layout.parts.len() >= MAX_PARTS {
        return Vec::new();
    }
    let counts = usable_counts(layout, cursors);
    let mut parts = Vec::new();
    for (height_cost, height) in heights(layout, &counts) {
        let Some(seen_width) = first_line_width(height, cursors) else {
            continue;
        };
        for (width_cost, width) in widths(height, seen_width, &counts) {
            let part = Part { height, width };
            if cursors.iter().all(|cursor| cursor.continues_with(part)) {
                parts.push((height_cost + width_cost, part));
                break;
            }
        }
    }
    parts
}

/// The counts that give a size in every sample, and whose field is above 1 in at least one.
fn usable_counts(layout: &Layout, cursors: &[Cursor<'_>]) -> Vec<Count> {
    let tests = || cursors.iter().map(|cursor| &cursor.headers);
    fields(&layout.parts)
        .flat_map(Count::all)
        .filter(|count| tests().all(|test| count.size(test).is_some()))
        .filter(|count| tests().any(|test| count.field.size(test) > Some(1)))
        .collect()
}

/// A rarer count costs more: `n` costs 1, `n - 1` costs 2, `n + 1` costs 3, and `2n` costs 7.
fn count_cost(count: Count) -> usize {
    1 + count.plus.unsigned_abs() + usize::from(count.plus > 0) + 6 * (count.times - 1)
}

fn heights(layout: &Layout, counts: &[Count]) -> Vec<(usize, Height)> {
    let mut heights = vec![(1, Height::One)];
    for &count in counts {
        heights.push((count_cost(count), Height::Counted(count)));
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
fn widths(height: Height, seen_width: usize, counts: &[Count]) -> Vec<(usize, Width)> {
    let mut widths = Vec::new();
    for &count in counts {
        widths.push((count_cost(count), Width::Counted(count)));
    }
    if seen_width <= MAX_FIXED_WIDTH {
        widths.push((seen_width.max(1), Width::Fixed(seen_width)));
    }
    widths.push((PREFIXED_COST, Width::Prefixed));
    widths.sort_by_key(|&(cost, _)| cost);
    widths.push(match height {
        Height::One => (FREE_COST, Width::Free),
        Height::Counted(_) => (RAGGED_COST, Width::Ragged),
        Height::Rest => (RAGGED_REST_COST, Width::Ragged),
    });
    widths
}
