//! Draws the few lines around a difference. The verdict never depends on this.
//!
//! A [`Diff`] holds a window on each side, from the first line that differs. Its lines are paired
//! by position, unless the sides differ in length and aligning them marks fewer lines as changed.
//! The result is a list of [`Row`]s with no styling, so that every kind of report shows the same
//! diff.

use std::ops::Range;
use std::time::{Duration, Instant};

use serde::Serialize;
use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::{DiffOp, DiffTag};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::model::{Diff, Window};
use crate::text;

const TIME_TO_ALIGN: Duration = Duration::from_millis(50);
/// A stored report may have been edited to hold any column.
const LAST_COLUMN: usize = 1000;
/// These are not UTF-8, so they equal no line of a window.
const EXPECTED_MARK: &[u8] = b"\xfe";
const ACTUAL_MARK: &[u8] = b"\xff";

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

#[derive(Serialize)]
pub struct Row {
    pub kind: Kind,
    pub number: Option<u64>,
    pub text: String,
}

impl Row {
    /// Drops the start of the text, if the difference would otherwise lie beyond `columns`.
    pub fn scroll_to_difference(&mut self, diff: &Diff, columns: usize) {
        let column = match self.kind {
            Kind::Note => return,
            Kind::Caret => self.text.len().saturating_sub(1),
            Kind::Expected => columns_before_difference(&diff.expected),
            Kind::Same | Kind::Actual => columns_before_difference(&diff.actual),
        };
        if column <= columns * 3 / 4 {
            return;
        }
        let mut dropped = 0;
        let mut rest = self.text.chars();
        while dropped < column - columns / 2
            && let Some(character) = rest.next()
        {
            dropped += character.width().unwrap_or(0);
        }
        // A wide character may have been dropped for one column's sake.
        let padding = " ".repeat(dropped.saturating_sub(column - columns / 2));
        let lead = if self.kind == Kind::Caret { ' ' } else { '…' };
        self.text = format!("{lead}{padding}{}", rest.as_str());
    }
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
    let old = keys(expected, look_alike.then_some(EXPECTED_MARK));
    let new = keys(actual, look_alike.then_some(ACTUAL_MARK));
    let paired = pair_lines(&old, &new);
    if line_count(expected) == line_count(actual) {
        return paired;
    }
    let mut steps = align_lines(&old, &new, TIME_TO_ALIGN);
    // After a missing line the windows end at different places, which is no difference.
    if steps.len() > 1 && (expected.remaining > 0 || actual.remaining > 0) {
        steps.pop_if(|step| matches!(step.tag(), DiffTag::Delete | DiffTag::Insert));
    }
    if changed_lines(&steps) < changed_lines(&paired) {
        steps
    } else {
        paired
    }
}

/// The edits that turn `old` into `new`. After `time_limit` it settles for a longer list of them.
pub fn align_lines(old: &[&[u8]], new: &[&[u8]], time_limit: Duration) -> Vec<DiffOp> {
    let deadline = Some(Instant::now() + time_limit);
    let mut edits = Compact::new(Replace::new(Capture::new()), old, new);
    // `similar::capture_diff_slices` would compile every algorithm that the library has.
    let Ok(()) = myers::diff_deadline(&mut edits, old, 0..old.len(), new, 0..new.len(), deadline);
    edits.into_inner().into_inner().into_ops()
}

/// Sets each line against the one in the same place. An alignment would find a missing line in
/// any run of `YES` and `NO`.
fn pair_lines(old: &[&[u8]], new: &[&[u8]]) -> Vec<DiffOp> {
    let mut steps = Vec::new();
    for index in 0..old.len().max(new.len()) {
        if old.get(index) == new.get(index) {
            steps.push(DiffOp::Equal {
                old_index: index,
                new_index: index,
                len: 1,
            });
        } else {
            steps.push(DiffOp::Replace {
                old_index: index.min(old.len()),
                old_len: usize::from(index < old.len()),
                new_index: index.min(new.len()),
                new_len: usize::from(index < new.len()),
            });
        }
    }
    steps
}

/// How many lines there are from the difference on, without empty ones at the end.
fn line_count(window: &Window) -> usize {
    if window.remaining > 0 {
        return lines_left(window, 0);
    }
    let last = window.from.iter().rposition(|line| !line.is_empty());
    last.map_or(0, |index| index + 1)
}

fn changed_lines(steps: &[DiffOp]) -> usize {
    let changes = steps.iter().filter(|step| step.tag() != DiffTag::Equal);
    changes
        .map(|step| step.old_range().len() + step.new_range().len())
        .sum()
}

/// The lines to compare, with `first_mark` in place of the first.
fn keys<'a>(window: &'a Window, first_mark: Option<&'a [u8]>) -> Vec<&'a [u8]> {
    let mut keys: Vec<&[u8]> = window.from.iter().map(String::as_bytes).collect();
    if let Some(mark) = first_mark
        && let Some(first) = keys.first_mut()
    {
        *first = mark;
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
    Row {
        kind: Kind::Caret,
        number: None,
        text: " ".repeat(columns_before_difference(window)) + "^",
    }
}

fn columns_before_difference(window: &Window) -> usize {
    let line = window.from.first().map_or("", String::as_str);
    let padded = line.chars().chain(std::iter::repeat(' '));
    let before: String = padded.take(window.column.min(LAST_COLUMN)).collect();
    before.width()
}

fn lines_left(window: &Window, shown: usize) -> usize {
    (window.remaining as usize).saturating_add(window.from.len() - shown)
}
