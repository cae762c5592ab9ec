//! Adds to a repository: problems, cases and expected outputs.
//!
//! A command first plans its [`Changes`], which is where it can be refused, and then applies them.

pub mod case_folder;
mod changes;
pub mod companion;
mod document;
mod http;
pub mod import;
pub mod names;
pub mod scaffold;
pub mod server;
pub mod templates;
mod workspace;

pub use changes::{Changes, Written};
