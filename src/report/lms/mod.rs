//! The files that go back to a learning management system.

mod fill;
mod gradebook;
pub mod gradescope;
mod sheet;

pub use gradebook::Gradebook;
