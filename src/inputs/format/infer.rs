//! Finds the simplest layout that fits all of a generator's inputs.
//!
//! One input is ambiguous: in `3 3` either number could count the rows. Many inputs rarely are.
//! The search adds one part at a time to the first test of every sample. Each part has a cost,
//! which is higher the more it leaves unexplained. The cheapest layout so far is always the one
//! that is extended, and the first that reads every sample to its end is the answer.
//! Others of the same cost are answers too: `m` edges and `q` queries can be read in either order.

use std::collections::BTreeMap;

use super::layout::{Height, Layout, Part, Test, TestCount, Width};
use super::parts::{Coincidences, Cursor, next_parts};
use super::queries::are_tagged;
use super::repetition::are_independent_tests;
use crate::inputs::tokens::{Line, is_blank};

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

/// Gives the cheapest layouts. There is at least one.
pub fn infer_layouts(samples: &[Vec<Line>]) -> Vec<Layout> {
    let mut layouts = cheapest_layouts(samples, Coincidences::Doubted);
    for layout in cheapest_layouts(samples, Coincidences::Believed) {
        if !layouts.contains(&layout) {
            layouts.push(layout);
        }
    }
    layouts
}

fn cheapest_layouts(samples: &[Vec<Line>], coincidences: Coincidences) -> Vec<Layout> {
    let mut queue = Queue::default();
    for (cost, test_count) in STARTS {
        let parts = Vec::new();
        queue.push(cost, Layout { test_count, parts });
    }
    let mut effort = 0;
    let mut found = Vec::new();
    let mut best_cost = usize::MAX;
    while effort < MAX_EFFORT
        && let Some((cost, layout)) = queue.pop_cheapest()
        && cost <= best_cost
    {
        let Some(cursors) = Cursor::for_each_sample(&layout, samples) else {
            continue;
        };
        if is_complete(&layout, &cursors, samples) {
            best_cost = cost;
            found.push(layout);
            continue;
        }
        for lines in samples {
            effort += lines.len() + EFFORT_PER_PART * layout.parts.len();
        }
        for (part_cost, part) in next_parts(&layout, &cursors, coincidences) {
            let mut longer = layout.clone();
            longer.parts.push(part);
            queue.push(cost + part_cost, longer);
        }
    }
    if found.is_empty() {
        found.push(layout_of_any_text());
    }
    found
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

/// Whether `layout` reads every sample to its end.
fn is_complete(layout: &Layout, cursors: &[Cursor<'_>], samples: &[Vec<Line>]) -> bool {
    // This is much quicker than parsing, and rules out most layouts.
    let leaves_lines =
        layout.test_count == TestCount::One && cursors.iter().any(|cursor| !is_blank(cursor.rest));
    if leaves_lines || layout.parts.is_empty() {
        return false;
    }
    let inputs: Option<Vec<_>> = samples.iter().map(|lines| layout.parse(lines)).collect();
    inputs.is_some_and(|inputs| {
        are_independent_tests(layout, &inputs) && keeps_its_tags(layout, &inputs)
    })
}

/// Parts are chosen by the first test of each sample, and the later tests may disagree.
fn keeps_its_tags(layout: &Layout, inputs: &[Vec<Test>]) -> bool {
    layout.parts.iter().enumerate().all(|(at, part)| {
        let lines = inputs.iter().flatten().flat_map(|test| &test[at]);
        part.width != Width::Tagged || are_tagged(lines)
    })
}
