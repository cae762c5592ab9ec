//! Writes users' files without ever losing one.

pub mod save;
