//! The `exec` workflow.
