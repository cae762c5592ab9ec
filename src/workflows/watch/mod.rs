//! Grades again on every save.

mod watcher;

pub use watcher::{Scope, Watcher};
