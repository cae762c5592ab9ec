//! The files that go back to a learning management system.

mod fill;
mod gradebook;
pub mod gradescope;
mod matching;
mod sheet;

pub use fill::{FillOptions, GivenMarks};
pub use gradebook::Gradebook;
