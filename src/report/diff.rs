//! Draws the few lines around a difference. The verdict never depends on this.

use std::ops::Range;
use std::time::{Duration, Instant};

use serde::Serialize;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline};
use unicode_width::UnicodeWidthStr;

use crate::model::{Diff, Window};
use crate::text;

const TIME_TO_ALIGN: Duration = Duration::from_millis(50);
/// A stored report may have been edited to hold any column.
const LAST_COLUMN: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Same,
    Expected,
    Actual,
    /// Points at the difference in the row above.
    Caret,
    /// Says what is left out.
    Note,
}

pub struct Row {
    pub kind: Kind,
    pub number: Option<u64>,
    pub text: String,
}

pub fn rows(diff: &Diff) -> Vec<Row> {
    let Diff { expected, actual } = diff;
    let mut rows = rows_before(actual);
    let mut expected_shown = 0;
    let mut actual_shown = 0;
    let mut has_caret = false;
    for step in steps(diff) {
        let (tag, expected_lines, actual_lines) = step.as_tag_tuple();
        expected_shown = expected_shown.max(expected_lines.end);
        actual_shown = actual_shown.max(actual_lines.end);
        if tag == DiffTag::Equal {
            rows.extend(rows_of(Kind::Same, actual, &actual_lines));
            continue;
        }
        let mut removed = rows_of(Kind::Expected, expected, &expected_lines);
        let mut added = rows_of(Kind::Actual, actual, &actual_lines);
        // The caret goes under the output's first line or, failing that, under the expected one.
        if !has_caret && actual_lines.contains(&0) {
            added.insert(1, caret(actual));
            has_caret = true;
        } else if !has_caret && expected_lines.contains(&0) {
            removed.insert(1, caret(expected));
            has_caret = true;
        }
        rows.append(&mut removed);
        rows.append(&mut added);
    }

    let more_expected = lines_left(expected, expected_shown);
    let more_actual = lines_left(actual, actual_shown);
    if more_expected > 0 || more_actual > 0 {
        let more_expected = text::count(more_expected, "more line");
        rows.push(Row {
            kind: Kind::Note,
            number: None,
            text: format!("… not shown: {more_expected} expected, {more_actual} of output"),
        });
    }
    rows
}

/// The edits that turn the expected lines into the actual ones.
fn steps(Diff { expected, actual }: &Diff) -> Vec<DiffOp> {
    // The first lines differ even if they look alike, as when one lacks its line end.
    let look_alike = expected.from.first() == actual.from.first();
    let old = keys(expected, look_alike.then_some(Side::Expected));
    let new = keys(actual, look_alike.then_some(Side::Actual));
    let deadline = Instant::now() + TIME_TO_ALIGN;
    let mut steps = capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(deadline));
    // After a missing line the windows end at different places, which is no difference.
    if steps.len() > 1 && (expected.remaining > 0 || actual.remaining > 0) {
        steps.pop_if(|step| matches!(step.tag(), DiffTag::Delete | DiffTag::Insert));
    }
    steps
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Side {
    Expected,
    Actual,
}

/// The lines to compare. A first line that is marked with its side equals no other line.
fn keys(window: &Window, first_mark: Option<Side>) -> Vec<(Option<Side>, &str)> {
    let mut keys: Vec<_> = window
        .from
        .iter()
        .map(|line| (None, line.as_str()))
        .collect();
    if let Some((mark, _)) = keys.first_mut() {
        *mark = first_mark;
    }
    keys
}

fn rows_before(window: &Window) -> Vec<Row> {
    let first = window.line.saturating_sub(window.before.len() as u64);
    let mut rows = Vec::new();
    for (line, number) in window.before.iter().zip(first..=u64::MAX) {
        rows.push(Row {
            kind: Kind::Same,
            number: Some(number),
            text: line.clone(),
        });
    }
    rows
}

fn rows_of(kind: Kind, window: &Window, lines: &Range<usize>) -> Vec<Row> {
    let row = |index: usize| Row {
        kind,
        number: Some(window.line.saturating_add(index as u64)),
        text: window.from[index].clone(),
    };
    lines.clone().map(row).collect()
}

fn caret(window: &Window) -> Row {
    let padded = window.from[0].chars().chain(std::iter::repeat(' '));
    let before: String = padded.take(window.column.min(LAST_COLUMN)).collect();
    Row {
        kind: Kind::Caret,
        number: None,
        text: " ".repeat(before.width()) + "^",
    }
}

fn lines_left(window: &Window, shown: usize) -> usize {
    (window.remaining as usize).saturating_add(window.from.len() - shown)
}
