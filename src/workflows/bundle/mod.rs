//! The `bundle` workflow.
