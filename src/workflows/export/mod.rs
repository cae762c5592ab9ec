//! The `export` workflow.
