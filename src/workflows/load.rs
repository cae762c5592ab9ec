//! A workflow.
