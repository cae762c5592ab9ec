//! The input spec: one description of a problem's input, from which all else about inputs follows.
//!
//! ```text
//! text ─ parse → Spec ─ attach, lookahead → Format ─┬ validate → Coverage
//!   ↑                                               ├ generate
//!   └──────────── propose ← example inputs          └ Tree ─ shrink, vary
//! ```
//!
//! A [`Spec`] is the text, parsed. A [`Format`] is that spec for some of its groups, as steps with
//! each constraint at the place where it is checked. Start with [`format`].
//!
//! | Module | Its job |
//! |---|---|
//! | [`state`] | Checks values against the constraints, for both the validator and the generator |
//! | [`validate`], [`scan`] | Read an input in one pass |
//! | [`generate`], [`write`] | Make an input from a seed |
//! | [`tree`], [`shrink`], [`vary`] | Change an input, and keep it valid |
//! | [`cover`] | Finds the bounds that no input reaches, and inputs that do |
//! | [`propose`] | Writes a spec that some inputs fit. Nothing else here infers anything. |
//!
//! This module runs no program. Where it needs a verdict on an input, its caller supplies that.

mod attach;
mod cover;
pub mod expr;
pub mod format;
mod generate;
mod lookahead;
mod parse;
pub mod pattern;
mod propose;
mod random;
mod scan;
mod shrink;
mod spec;
mod state;
#[cfg(test)]
mod tests;
mod tree;
mod validate;
mod vary;
mod write;

pub use cover::Coverage;
pub use format::Format;
pub use generate::{Ramp, Request, Sink, Size};
pub use propose::{Proposal, tidy};
pub use shrink::{Oracle, Stopped};
pub use spec::{Bound, Spec, SpecSource};
pub use validate::Validity;
