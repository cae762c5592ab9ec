//! The first lines in which a new expected output differs from the old one.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::text;

const SHOWN_LINES: usize = 6;

#[derive(Default)]
pub struct Edits {
    pub lines: Vec<Edit>,
    pub not_shown: usize,
}

pub struct Edit {
    pub is_new: bool,
    pub number: usize,
    pub text: String,
}

pub fn edits(old: &[u8], new: &[u8]) -> Edits {
    let old = lines(old);
    let new = lines(new);
    let deadline = Instant::now() + Duration::from_millis(100);
    let mut edits = Edits::default();
    for step in capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(deadline)) {
        let (tag, removed, added) = step.as_tag_tuple();
        if tag == DiffTag::Equal {
            continue;
        }
        // Each side gets its share, or a long removal would hide what replaces it.
        let room = SHOWN_LINES.saturating_sub(edits.lines.len()).div_ceil(2);
        for (is_new, lines, range) in [(false, &old, removed), (true, &new, added)] {
            edits.not_shown += range.len().saturating_sub(room);
            edits.lines.extend(range.take(room).map(|index| Edit {
                is_new,
                number: index + 1,
                text: show(lines[index]),
            }));
        }
    }
    edits
}

fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n').collect()
}

fn show(line: &[u8]) -> String {
    match line.strip_suffix(b"\n") {
        Some(line) => text::clipped(line, 100),
        None => text::clipped(line, 100) + " (no line end)",
    }
}
