//! The problems that a change makes stale.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::session::load::Plan;

/// The problems to grade again.
#[derive(Clone, Default)]
pub struct Scope {
    pub everything: bool,
    pub problems: BTreeSet<String>,
    /// What has changed. Outside our layout, only a plan can tell whose these are.
    pub paths: BTreeSet<PathBuf>,
}

impl Scope {
    pub fn everything() -> Self {
        Self {
            everything: true,
            ..Self::default()
        }
    }

    pub fn is_empty(&self) -> bool {
        !self.everything && self.problems.is_empty() && self.paths.is_empty()
    }

    /// Adds the problems that the changed paths belong to.
    pub fn resolve(&mut self, plan: &Plan) {
        for path in &self.paths {
            self.problems.extend(plan.touched_by(path));
        }
    }

    pub fn covers(&self, problem: &str) -> bool {
        self.everything || self.problems.contains(problem)
    }

    pub fn add(&mut self, other: Self) {
        self.everything |= other.everything;
        self.problems.extend(other.problems);
        self.paths.extend(other.paths);
    }
}
