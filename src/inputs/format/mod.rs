//! Infers the format of a generator's inputs from samples of them.
//!
//! Take this input, a graph with weighted edges:
//!
//! ```text
//! 3 2
//! 1 2 70
//! 2 3 15
//! ```
//!
//! Each step builds on the ones before it, and believes only what holds in every sample.
//!
//! 1. [`infer`] finds the [`layout`]. There are two *parts*: a header line of two *fields*, and
//!    as many lines of three tokens as the second field says. A part may also be a
//!    [`nest`] of blocks, and [`repetition`] says whether the input holds several tests.
//! 2. [`queries`] checks whether the first token of a line says what the others mean.
//! 3. [`kinds`] finds what each of the [`columns`] holds. Here they all hold numbers.
//! 4. [`indices`] finds the columns that hold positions. The first two of an edge stay between
//!    1 and the first field, so they are vertices and form a [`graph`].
//! 5. [`rules`] finds what else is always true, for example that the graph is connected.
//! 6. [`unexplained`] decides what to do with sizes that no field explains. Here there are none.
//! 7. [`dimensions`] finds the fields that can be lowered by dropping what they count: both.
//!
//! The result is a [`Profile`], which says what a candidate may change.

mod columns;
mod dimensions;
mod graph;
mod indices;
mod infer;
mod kinds;
mod layout;
mod nest;
mod parts;
mod profile;
mod queries;
mod repetition;
mod rules;
mod unexplained;

pub use columns::{Column, Place};
pub use dimensions::Dimension;
pub use graph::{components, edges};
pub use indices::IndexColumn;
pub use kinds::Kind;
pub use layout::{Count, Field, Height, Test, TestCount, Width};
pub use nest::Nest;
pub use profile::Profile;
pub use rules::Rule;

#[cfg(test)]
pub use infer::infer_layouts;

/// Whether any two of the values differ.
fn varies<T: PartialEq>(mut values: impl Iterator<Item = T>) -> bool {
    let Some(first) = values.next() else {
        return false;
    };
    values.any(|value| value != first)
}
