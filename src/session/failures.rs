//! Remembers which cases failed last, for `--failed` and `watch`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::cache::{Cache, Key};
use crate::exec::system::RealPath;
use crate::model::{Problem, Verdict};
use crate::report::Report;

pub struct Failures<'a> {
    cache: &'a Cache,
    key: Key,
    /// The names of the cases that failed, by problem.
    cases: BTreeMap<String, BTreeSet<String>>,
}

#[derive(Hash)]
struct FailuresKey(Vec<PathBuf>);

impl<'a> Failures<'a> {
    /// `places` tell one user's runs apart: a root, or a solution and its cases.
    pub fn recall(cache: &'a Cache, places: &[&Path]) -> Self {
        let real = |place: &&Path| place.real_path().unwrap_or_default();
        let key = Key::of(&FailuresKey(places.iter().map(real).collect()));
        let cases = cache.get_history(&key).unwrap_or_default();
        Self { cache, key, cases }
    }

    /// Drops every case that did not fail, and every problem that has none left.
    pub fn narrow(&self, problems: &mut Vec<Problem>) {
        for problem in problems.iter_mut() {
            let failed = self.cases.get(&problem.name);
            problem.retain_cases(|case| failed.is_some_and(|names| names.contains(&case.name)));
        }
        problems.retain(|problem| !problem.cases.is_empty());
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
        if self.cases != before {
            self.cache.put(&self.key, &self.cases);
        }
    }
}
