//! Plain data that every other layer shares.
//!
//! A reader in `formats` turns files into a [`Problem`]: its cases, its submissions with the
//! [`Expectation`] of each, the [`Check`] of an output, and the [`Scoring`]. The judge turns a run
//! into a [`Verdict`] with its [`Evidence`]. Nothing here runs a program.

mod check;
mod error;
mod expectation;
mod language;
mod problem;
mod recipe;
mod scoring;
mod source;
pub mod units;
mod verdict;

pub use check::*;
pub(crate) use error::fail;
pub use error::{Context, Error, Result};
pub use expectation::*;
pub use language::*;
pub use problem::*;
pub use recipe::*;
pub use scoring::*;
pub use source::*;
pub use verdict::*;
