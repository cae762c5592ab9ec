//! Adds to a repository: problems, cases and expected outputs.
//!
//! A command first plans its [`Changes`], which is where it can be refused, and then applies them.

mod archive;
pub mod bless;
mod changes;
pub mod companion;
mod document;
mod http;
pub mod import;
pub mod names;
pub mod scaffold;
pub mod server;
pub mod shelf;
pub mod templates;
pub mod watch;
mod workspace;

pub use changes::{Changes, Written};
