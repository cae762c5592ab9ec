//! Adds to a repository: problems, cases and expected outputs.
