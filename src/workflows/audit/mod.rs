//! The `audit` workflow.
