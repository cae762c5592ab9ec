//! One module for each job that a user can ask for. Each composes the engine's steps.

pub mod audit;
pub mod authoring;
pub mod bless;
pub mod bundle;
pub mod doctor;
pub mod exec;
pub mod explain;
pub mod export;
mod failures;
pub mod generate;
mod generating;
pub mod grade;
pub mod load;
pub mod merge;
mod neighbours;
pub mod publish;
mod reporting;
pub mod run;
pub mod setup;
pub mod shard;
pub mod stress;
pub mod verify;
pub mod watch;
