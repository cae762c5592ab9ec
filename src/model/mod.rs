//! Plain data that every other layer shares.

mod check;
mod error;
mod evidence;
mod expectation;
mod language;
mod notes;
mod problem;
mod recipe;
mod rules;
mod scoring;
mod source;
pub mod units;
mod verdict;

pub use check::*;
pub(crate) use error::fail;
pub use error::{Context, Error, Result};
pub use evidence::*;
pub use expectation::*;
pub use language::*;
pub use notes::*;
pub use problem::*;
pub use recipe::*;
pub use rules::*;
pub use scoring::*;
pub use source::*;
pub use verdict::*;
