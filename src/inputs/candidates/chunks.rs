//! The runs of a list that are worth trying to drop or to change, as in delta debugging.

use std::iter::successors;
use std::ops::Range;

/// Gives halves, then quarters, and so on down to single positions. Each size starts at the end.
pub fn chunks(length: usize) -> impl Iterator<Item = Range<usize>> {
    let half = length.div_ceil(2).max(1);
    let sizes = successors(Some(half), |&size| (size > 1).then(|| size.div_ceil(2)));
    sizes.flat_map(move |size| {
        let ends = (1..=length).rev().step_by(size);
        ends.map(move |end| end.saturating_sub(size)..end)
    })
}

/// Gives the chunks that leave something behind.
pub fn partial_chunks(length: usize) -> impl Iterator<Item = Range<usize>> {
    chunks(length).filter(move |range| range.len() < length)
}
