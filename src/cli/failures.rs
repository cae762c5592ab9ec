//! Remembers which cases failed last, for `--failed` and `watch`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::build::{Cache, Digest};
use crate::model::{Problem, Result, Verdict, fail};
use crate::report::Report;

pub struct Failures<'a> {
    cache: &'a Cache,
    key: Digest,
    /// Case names by problem.
    cases: BTreeMap<String, BTreeSet<String>>,
}

impl<'a> Failures<'a> {
    /// `places` tell one user's runs apart: a root, or a solution and its cases.
    pub fn recall(cache: &'a Cache, places: &[&Path]) -> Self {
        let mut key = Digest::default();
        places
            .iter()
            .for_each(|place| _ = key.add_path(&place.canonicalize().unwrap_or_default()));
        let cases = cache
            .recall(&key)
            .and_then(|json| serde_json::from_slice(&json).ok())
            .unwrap_or_default();
        Self { cache, key, cases }
    }

    pub fn contains(&self, problem: &str, case: &str) -> bool {
        self.cases
            .get(problem)
            .is_some_and(|cases| cases.contains(case))
    }

    /// Drops every case that did not fail.
    pub fn narrow(&self, problems: &mut Vec<Problem>) -> Result<()> {
        problems.iter_mut().for_each(|problem| {
            problem
                .cases
                .retain(|case| self.contains(&problem.name, &case.name))
        });
        problems.retain(|problem| !problem.cases.is_empty());
        if problems.is_empty() {
            fail!("no case failed last time, so there is nothing to run; leave out --failed");
        }
        Ok(())
    }

    /// A case that was not run keeps its state.
    pub fn update(mut self, report: &Report) {
        let before = self.cases.clone();
        for submission in &report.submissions {
            let failed = self.cases.entry(submission.problem.clone()).or_default();
            for case in &submission.cases {
                if case.verdict.is_failure() || submission.verdict == Verdict::CompileError {
                    failed.insert(case.name.clone());
                } else if case.verdict == Verdict::Accepted {
                    failed.remove(&case.name);
                }
            }
        }
        self.cases.retain(|_, failed| !failed.is_empty());
        // Losing this is no reason to fail a run.
        if let Some(json) = serde_json::to_vec(&self.cases)
            .ok()
            .filter(|_| self.cases != before)
        {
            let _ = self.cache.remember(&self.key, &json);
        }
    }
}
