//! Every output format, each a function of one [`Report`](crate::model::Report).

mod class;
mod diff;
pub mod failure;
pub mod json;
mod progress;
pub mod style;
pub mod table;
pub mod terminal;
mod verification;

pub use progress::Progress;
