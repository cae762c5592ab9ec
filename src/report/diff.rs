//! Draws the few lines around a difference. The verdict never depends on this.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};
use unicode_width::UnicodeWidthStr;

use crate::model::{Diff, Window};
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

pub fn rows(Diff { expected, actual }: &Diff) -> Vec<Row> {
    let mut rows = Vec::new();
    let first = actual.line.saturating_sub(actual.before.len() as u64);
    rows.extend(
        actual
            .before
            .iter()
            .zip(first..=u64::MAX)
            .map(|(text, number)| Row {
                kind: Kind::Same,
                number: Some(number),
                text: text.clone(),
            }),
    );

    // The first lines differ even if they look alike, as when one lacks its line end.
    let keyed = |window: &Window, side: u8| -> Vec<(u8, String)> {
        let look_alike = expected.from.first() == actual.from.first();
        window
            .from
            .iter()
            .enumerate()
            .map(|(index, line)| {
                (
                    if index == 0 && look_alike { side } else { 0 },
                    line.clone(),
                )
            })
            .collect()
    };
    let deadline = Instant::now() + Duration::from_millis(50);
    let mut steps = capture_diff_slices_deadline(
        Algorithm::Myers,
        &keyed(expected, 1),
        &keyed(actual, 2),
        Some(deadline),
    );
    // After a missing line the windows end at different places, which is no difference.
    if steps.len() > 1 && (expected.remaining > 0 || actual.remaining > 0) {
        steps.pop_if(|step| matches!(step.tag(), DiffTag::Delete | DiffTag::Insert));
    }
    let (mut shown, mut has_caret) = ([0, 0], false);
    for (tag, old, new) in steps.iter().map(|step| step.as_tag_tuple()) {
        shown = [shown[0].max(old.end), shown[1].max(new.end)];
        let sides = match tag {
            DiffTag::Equal => vec![(Kind::Same, actual, new)],
            _ => vec![(Kind::Expected, expected, old), (Kind::Actual, actual, new)],
        };
        let last = sides
            .iter()
            .rposition(|(_, _, lines)| lines.start == 0 && !lines.is_empty());
        for (side, (kind, window, lines)) in sides.into_iter().enumerate() {
            for index in lines {
                rows.push(Row {
                    kind,
                    number: Some(window.line.saturating_add(index as u64)),
                    text: window.from[index].clone(),
                });
                if kind != Kind::Same
                    && index == 0
                    && Some(side) == last
                    && !std::mem::replace(&mut has_caret, true)
                {
                    let before: String = window.from[0]
                        .chars()
                        .chain(std::iter::repeat(' '))
                        .take(window.column.min(1000))
                        .collect();
                    rows.push(Row {
                        kind: Kind::Caret,
                        number: None,
                        text: " ".repeat(before.width()) + "^",
                    });
                }
            }
        }
    }

    let left = |window: &Window, shown: usize| {
        (window.remaining as usize).saturating_add(window.from.len() - shown)
    };
    let (more_expected, more_actual) = (left(expected, shown[0]), left(actual, shown[1]));
    if more_expected > 0 || more_actual > 0 {
        let text = format!(
            "… not shown: {} expected, {more_actual} of output",
            text::count(more_expected, "more line")
        );
        rows.push(Row {
            kind: Kind::Note,
            number: None,
            text,
        });
    }
    rows
}
