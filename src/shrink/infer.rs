//! Finds the simplest layout that fits all of a generator's inputs.
//!
//! One input is ambiguous: in `3 3` either number could count the rows. Many inputs rarely are.
//! The search adds one part at a time to the first test of every sample, prices each part by how
//! much it leaves unexplained, and always extends the cheapest layout so far.

use std::collections::BTreeMap;

use super::layout::{Count, Height, Layout, Line, Part, Test, Tests, Width, fields, is_blank};

const MAX_PARTS: usize = 16;
/// The search stops after looking at about this many lines, so that its result is repeatable.
const EFFORT: usize = 5_000_000;

/// How far one sample has been read.
struct Cursor<'a> {
    rest: &'a [Line],
    /// Only the header lines are filled in.
    test: Test,
}

pub fn infer(samples: &[Vec<Line>]) -> Layout {
    let starts = [(0, Tests::One), (2, Tests::Counted), (24, Tests::UntilEnd)];
    // By price, and then by age.
    let mut queue: BTreeMap<(usize, usize), Layout> = starts
        .into_iter()
        .map(|(price, tests)| {
            (
                (price, 0),
                Layout {
                    tests,
                    parts: Vec::new(),
                },
            )
        })
        .collect();
    let (mut ages, mut effort) = (1.., 0);
    while let Some(((price, _), layout)) = queue.pop_first().filter(|_| effort < EFFORT) {
        let cursors = samples.iter().map(|lines| Cursor::after(&layout, lines));
        let Some(cursors) = cursors.collect::<Option<Vec<_>>>() else {
            continue;
        };
        let may_end =
            layout.tests != Tests::One || cursors.iter().all(|cursor| is_blank(cursor.rest));
        if may_end
            && !layout.parts.is_empty()
            && samples.iter().all(|lines| layout.parse(lines).is_some())
        {
            return layout;
        }
        effort += samples
            .iter()
            .map(|lines| lines.len() + 20 * layout.parts.len())
            .sum::<usize>();
        if layout.parts.len() < MAX_PARTS
            && layout
                .parts
                .last()
                .is_none_or(|part| part.height != Height::Rest)
        {
            for ((cost, part), age) in options(&layout, &cursors).into_iter().zip(&mut ages) {
                queue.insert(
                    (price + cost, age),
                    Layout {
                        parts: [&layout.parts[..], &[part]].concat(),
                        ..layout
                    },
                );
            }
        }
    }
    Layout {
        tests: Tests::One,
        parts: vec![Part {
            height: Height::Rest,
            width: Width::Ragged,
        }],
    }
}

impl<'a> Cursor<'a> {
    fn after(layout: &Layout, lines: &'a [Line]) -> Option<Self> {
        let (mut rest, mut test) = (
            lines.get(usize::from(layout.tests == Tests::Counted)..)?,
            Test::new(),
        );
        for part in &layout.parts {
            let taken = part.take(rest, &test)?;
            test.push(if part.is_header() {
                taken.to_vec()
            } else {
                Vec::new()
            });
            rest = &rest[taken.len()..];
        }
        Some(Self { rest, test })
    }
}

/// The parts that could come next, with their prices.
fn options(layout: &Layout, cursors: &[Cursor<'_>]) -> Vec<(usize, Part)> {
    let is_size = |count: &Count| {
        cursors
            .iter()
            .all(|cursor| count.of(&cursor.test).is_some())
            && cursors
                .iter()
                .any(|cursor| count.field.size(&cursor.test) > Some(1))
    };
    let counts: Vec<Count> = fields(&layout.parts)
        .flat_map(Count::all)
        .filter(is_size)
        .collect();
    let oddity = |count: &Count| {
        count.plus.unsigned_abs() + usize::from(count.plus > 0) + 6 * (count.times - 1)
    };
    let mut heights = vec![(1, Height::One)];
    heights.extend(
        counts
            .iter()
            .map(|count| (1 + oddity(count), Height::Counted(*count))),
    );
    heights.extend((layout.tests == Tests::One).then_some((30, Height::Rest)));

    let mut options = Vec::new();
    for (cost, height) in heights {
        let first = cursors
            .iter()
            .find(|cursor| height.of(cursor.rest, &cursor.test) > Some(0));
        let Some(width) = first.and_then(|cursor| cursor.rest.first()).map(Vec::len) else {
            continue;
        };
        let mut widths: Vec<_> = counts
            .iter()
            .map(|count| (1 + oddity(count), Width::Counted(*count)))
            .collect();
        widths.extend((width <= 12).then_some((width.max(1), Width::Fixed(width))));
        widths.push((4, Width::Prefixed));
        widths.sort_by_key(|(cost, _)| *cost);
        widths.push(match height {
            Height::One => (16, Width::Free),
            Height::Counted(_) => (14, Width::Ragged),
            Height::Rest => (60, Width::Ragged),
        });
        let fits = |&(_, width): &(usize, Width)| {
            cursors.iter().all(|cursor| {
                Part { height, width }
                    .take(cursor.rest, &cursor.test)
                    .is_some()
            })
        };
        options.extend(
            widths
                .into_iter()
                .find(fits)
                .map(|(more, width)| (cost + more, Part { height, width })),
        );
    }
    options
}
