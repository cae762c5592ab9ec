//! Adds problems and cases to a repository.
//!
//! [`add`], [`import`], [`init`], [`listen`] and [`new`] are the workflows, and the other modules
//! are the parts that they share. A workflow first plans its [`Changes`], which is where it can be
//! refused, and then applies them.

pub mod add;
pub mod import;
pub mod init;
pub mod listen;
pub mod new;

pub mod case_folder;
mod changes;
mod document;
pub mod links;
mod names;
mod solution;
pub mod store;
mod templates;
mod workspace;

pub use changes::{Changes, Written};
