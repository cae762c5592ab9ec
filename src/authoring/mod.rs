//! Adds problems and cases to a repository.
//!
//! [`add`], [`import`], [`init`], [`listen`] and [`new`] are the workflows, and the other modules
//! are the parts that they share. A workflow first plans its [`Changes`], which is where it can be
//! refused, and then applies them.

pub mod case_folder;
pub mod changes;
pub mod document;
pub mod links;
pub mod names;
pub mod solution;
pub mod store;
pub mod templates;
pub mod workspace;

pub use changes::{Changes, Written};
