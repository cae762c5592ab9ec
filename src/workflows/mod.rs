//! One module for each job that a user can ask for. Each composes the engine's steps.

pub mod authoring;
pub mod bless;
pub mod publish;
pub mod stress;
pub mod watch;
