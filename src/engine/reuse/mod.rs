//! Knows exactly what was judged, so that nothing is judged twice and no mixture of versions passes.
//!
//! Whatever is remembered lies under a key made from all that could change it. Where a part of
//! that is unknown there is no key, and the work is done again.

mod files;
mod keys;
mod ledger;
mod results;
mod settle;

use std::path::PathBuf;

pub use files::{CaseFiles, FileReader, Snapshot};
pub use keys::{circumstances, judge_identity};
pub use ledger::Ledger;
pub use results::{ProblemResults, SubmissionResults};
pub use settle::settles;

use super::Engine;
use crate::cache::Digest;
use crate::model::Problem;

/// What the user decided about earlier results, and whose they are.
#[derive(Clone, Debug, Default)]
pub struct Reuse {
    /// Whether to reuse results, if the user said. Either answer has new results stored.
    pub choice: Option<bool>,
    /// The folder that is being worked in. It keeps apart problems that have no folder of their own.
    pub root: PathBuf,
}

impl Engine {
    /// The start of a key for what is remembered of `problem`.
    fn key_for(&self, purpose: &str, problem: &Problem) -> Digest {
        let mut key = Digest::default();
        key.add(purpose).add(&problem.name);
        key.add_path(&self.reuse.root.join(&problem.home.folder));
        key
    }

    /// What the problem's own programs were found to do, with room for `entries` findings.
    pub(super) fn findings(&self, purpose: &str, problem: &Problem, entries: usize) -> Ledger<'_> {
        let mut key = self.key_for(purpose, problem);
        key.add(keys::circumstances());
        self.ledger(key, entries)
    }

    /// A ledger that recalls nothing if the user wants everything run again.
    fn ledger(&self, key: Digest, entries: usize) -> Ledger<'_> {
        let cache = &self.builder.cache;
        if self.reuse.choice == Some(false) {
            return Ledger::blank(cache, key, entries);
        }
        Ledger::open(cache, key, entries)
    }
}
