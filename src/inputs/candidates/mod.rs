//! Makes shorter or plainer tests from a failing one.
//!
//! There are three kinds of step, and each kind is listed with its boldest steps first.
//!
//! - A [`cut`] makes the test shorter. Most cuts are a [`removal`] of positions from a dimension,
//!   which also lowers the counts and renumbers whatever refers to a position.
//! - A [`flatten`] step gives a run of values the plainest value of their column.
//! - A [`slide`] moves numbers part of the way towards zero.
//!
//! A step only proposes a test. The profile must still allow it before the oracle sees it.

mod chunks;
mod cut;
mod flatten;
mod removal;
mod slide;

pub use chunks::partial_chunks;
pub use cut::cuts;
pub use flatten::flattenings;
pub use slide::{Slide, slide_groups};

fn nearest_to_zero(low: i64, high: i64) -> i64 {
    low.max(0).min(high)
}
