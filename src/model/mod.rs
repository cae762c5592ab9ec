//! Plain data that every other layer shares.

mod error;
mod evidence;
mod expectation;
mod language;
mod problem;
mod report;
mod scoring;
mod source;
pub mod text;
pub mod units;
mod verdict;

pub(crate) use error::fail;
pub use error::{Context, Error, Result};
pub use evidence::*;
pub use expectation::*;
pub use language::*;
pub use problem::*;
pub use report::*;
pub use scoring::*;
pub use source::*;
pub use verdict::*;
