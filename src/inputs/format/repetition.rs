//! Tells an input of several independent tests from one that only looks like it.
//!
//! Whole tests are dropped without a look inside them. That is wrong if they are really the
//! vertices of one graph, or if some number says how many of them there are.

use super::columns::{Column, all_columns};
use super::layout::{Height, Layout, Test, TestCount, Width};
use super::varies;
use crate::inputs::tokens::{Line, number};

/// Narrower lines are as wide as the number of tests too often by chance.
const TELLING_WIDTH: usize = 5;

/// `inputs` holds the tests of each sample.
pub fn are_independent_tests(layout: &Layout, inputs: &[Vec<Test>]) -> bool {
    let Some(first) = layout.parts.first() else {
        return false;
    };
    let is_one_line = layout.parts.len() == 1 && first.height == Height::One;
    let is_free = |width| matches!(width, Width::Free | Width::Ragged);
    let first_lines = || inputs.iter().filter_map(|tests| lines(tests).next());
    let starts_with_words = first_lines().all(|line| line.iter().all(|it| number(it).is_none()));
    let is_text = is_one_line && first.width == Width::Free && starts_with_words;
    let is_explained = !layout.parts.iter().any(|part| is_free(part.width));
    match layout.test_count {
        TestCount::One => true,
        TestCount::Counted => {
            // Single lines are better read as one list, in which their order is seen.
            let has_shape = !is_one_line && (is_explained || first.is_header());
            (is_text || has_shape) && !refer_to_their_count(layout, inputs)
        }
        TestCount::UntilEnd => {
            let last_lines = inputs.iter().map(|tests| {
                let filled = lines(tests).filter(|line| !line.is_empty());
                filled.last()
            });
            (is_text || is_explained)
                && varies(inputs.iter().map(Vec::len))
                && varies(last_lines)
                && !start_may_count(inputs)
        }
    }
}

fn lines(tests: &[Test]) -> impl Iterator<Item = &Line> {
    tests.iter().flatten().flatten()
}

/// Whether one of the first two lines has a number that is never above the number of tests.
fn start_may_count(inputs: &[Vec<Test>]) -> bool {
    let may_count = |line: usize, index: usize| {
        inputs.iter().all(|tests| {
            let token = lines(tests).nth(line).and_then(|line| line.get(index));
            let value = token.and_then(|token| number(token));
            value.is_some_and(|value| (0..=tests.len() as i64 + 1).contains(&value))
        })
    };
    let first = inputs.iter().flat_map(|tests| lines(tests).take(2));
    let width = first.map(Vec::len).max().unwrap_or(0);
    (0..2).any(|line| (0..width).any(|index| may_count(line, index)))
}

fn refer_to_their_count(layout: &Layout, inputs: &[Vec<Test>]) -> bool {
    let is_as_wide = |part: usize| {
        inputs.iter().all(|tests| {
            let mut lines = tests.iter().flat_map(|test| &test[part]);
            lines.all(|line| line.len() == tests.len())
        })
    };
    let is_large = inputs.iter().any(|tests| tests.len() >= TELLING_WIDTH);
    let mut parts = layout.parts.iter().enumerate();
    if is_large
        && parts.any(|(at, part)| !matches!(part.width, Width::Counted(_)) && is_as_wide(at))
    {
        return true;
    }
    let columns = all_columns(layout, &inputs.concat());
    let mut columns = columns.into_iter();
    columns.any(|column| names_tests(column, layout, inputs))
}

/// Whether the numbers in `column` seem to be those of tests.
fn names_tests(column: Column, layout: &Layout, inputs: &[Vec<Test>]) -> bool {
    let mut highest = 0;
    // How often a value is the number of its own test, counted from 0 and from 1.
    let mut own_numbers = [0, 0];
    let mut values = 0;
    for tests in inputs {
        for (position, test) in (0..).zip(tests) {
            for value in column.numbers(layout, test) {
                if !(-1..=tests.len() as i64).contains(&value) {
                    return false;
                }
                highest = highest.max(value);
                values += 1;
                own_numbers[0] += usize::from(value == position);
                own_numbers[1] += usize::from(value == position + 1);
            }
        }
    }
    let fewest_tests = inputs.iter().map(Vec::len).min().unwrap_or(0) as i64;
    let follows_count = highest > fewest_tests.max(2);
    let comes_close = highest >= (fewest_tests - 1).max(3);
    let is_telling = |own: &usize| *own == 0 || *own == values;
    follows_count || (comes_close && own_numbers.iter().any(is_telling))
}
