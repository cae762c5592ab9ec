//! The problems that a change makes stale.

use std::collections::BTreeSet;

/// The problems to grade again.
#[derive(Clone, Default)]
pub struct Scope {
    pub everything: bool,
    pub problems: BTreeSet<String>,
}

impl Scope {
    pub fn everything() -> Self {
        Self {
            everything: true,
            ..Self::default()
        }
    }

    pub fn is_empty(&self) -> bool {
        !self.everything && self.problems.is_empty()
    }

    pub fn covers(&self, problem: &str) -> bool {
        self.everything || self.problems.contains(problem)
    }

    pub fn add(&mut self, other: Self) {
        self.everything |= other.everything;
        self.problems.extend(other.problems);
    }
}
