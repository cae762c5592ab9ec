//! Every output format, each a function of one [`Report`].

mod checks;
mod class;
pub mod class_review;
mod convert;
pub mod csv;
mod diff;
pub mod failure;
pub mod feedback;
pub mod github;
pub mod graded;
pub mod html;
pub mod json;
pub mod junit;
pub mod lms;
mod progress;
#[cfg(test)]
mod schema;
pub mod style;
pub mod table;
pub mod terminal;
mod verification;
mod wire;
mod wording;
pub mod work;

pub use progress::Progress;
pub use wire::*;
