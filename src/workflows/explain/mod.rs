//! Looks further into failures.
