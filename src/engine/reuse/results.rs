//! The results of earlier runs. Each submission has a ledger, with an entry for each case.
//!
//! A silent pass lies under its case's identity. Any other result may have evidence, which names
//! files and commands, so its key also holds those names.

use std::path::Path;

use super::settle::is_worth_keeping;
use super::{Ledger, Snapshot, judge_identity, keys};
use crate::build::Program;
use crate::cache::Digest;
use crate::engine::Engine;
use crate::engine::outcome::{CaseOutcome, JudgedCase};
use crate::engine::submission_run::SubmissionRun;
use crate::judge::Judge;
use crate::model::{Case, Problem, Submission, Verdict};
use crate::text;

/// The parts of the keys that all of a problem's submissions share.
pub struct ProblemResults<'a> {
    problem: &'a Problem,
    key: Digest,
    /// There is none for a case whose identity is unknown.
    cases: Vec<Option<CaseKey>>,
}

struct CaseKey {
    identity: String,
    /// A digest of how a report names the case and its files.
    names: String,
}

pub struct SubmissionResults<'a> {
    shared: &'a ProblemResults<'a>,
    ledger: Ledger<'a>,
    /// A digest of how a report names the submission, and of what decides its evidence.
    names: String,
}

impl<'a> ProblemResults<'a> {
    /// There are none if the identity of a checker or an interactor is unknown.
    pub fn new(engine: &Engine, judge: &Judge<'a>, snapshot: &Snapshot) -> Option<Self> {
        let problem = judge.problem;
        let mut key = engine.key_for("results", problem);
        key.add(keys::circumstances()).add(judge_identity(judge)?);

        let mut cases = Vec::new();
        for (case, files) in problem.cases.iter().zip(&snapshot.cases) {
            let mut names = Digest::default();
            names.add(&case.name).add(text::path(&case.input));
            names.add(case.answer.as_deref().map(text::path).unwrap_or_default());
            let names = names.hex();
            cases.push(files.identity(case).map(|mut identity| {
                // A checker is given the paths of the files, and may go by their names.
                if !problem.check.needs_answer() {
                    identity = Digest::default().add(identity).add(&case.name).hex();
                }
                CaseKey { identity, names }
            }));
        }
        Some(Self {
            problem,
            key,
            cases,
        })
    }

    /// There are none if the program's identity is unknown.
    pub fn of(
        &'a self,
        engine: &'a Engine,
        submission: &Submission,
        program: &Program,
    ) -> Option<SubmissionResults<'a>> {
        let expectation = &submission.expectation;
        let mut key = self.key.clone();
        key.add(program.identity()?.hex());
        key.add_value(&program.is_sandboxed());
        key.add_value(&submission.student);
        for wanted in expectation.rules.iter().flat_map(|rule| &rule.message) {
            key.add(wanted);
        }
        let mut names = Digest::default();
        names
            .add(&submission.name)
            .add_value(&engine.shows_everything);
        names.add(format!("{expectation:?}"));
        Some(SubmissionResults {
            shared: self,
            ledger: engine.ledger(key, self.cases.len()),
            names: names.hex(),
        })
    }
}

impl SubmissionResults<'_> {
    /// What is remembered of each case, under whatever time limit it was run.
    pub fn recall(&self) -> Vec<Option<JudgedCase>> {
        let cases = self.shared.problem.cases.iter().zip(&self.shared.cases);
        let recall = |(case, key): (&Case, &Option<CaseKey>)| self.recall_case(case, key.as_ref()?);
        cases.map(recall).collect()
    }

    fn recall_case(&self, case: &Case, key: &CaseKey) -> Option<JudgedCase> {
        let named = self.ledger.recall(&self.named_key(key));
        let json = named.or_else(|| self.ledger.recall(&key.identity))?;
        let mut result: JudgedCase = serde_json::from_str(json).ok()?;
        if let Some(evidence) = &mut result.evidence {
            // The cache keeps whole outputs for a shorter time than it keeps results.
            let output = evidence.output_file.as_ref();
            if output.is_some_and(|file| !Path::new(file).is_file()) {
                return None;
            }
            // The command repeats today's flags, such as a new time limit.
            if result.verdict.is_failure() {
                evidence.rerun = self.shared.problem.rerun.as_ref().map(|rerun| {
                    let name = format!("{}{}", rerun.prefix, case.name);
                    format!("{} {}", rerun.command, text::shell_word(&name))
                });
            }
        }
        Some(result)
    }

    /// Stores what `run` found. A new result ousts the old one, even if it is not kept itself.
    pub fn store(&self, run: &SubmissionRun<'_>) {
        for (index, key) in self.shared.cases.iter().enumerate() {
            let result = run.result(index).and_then(CaseOutcome::judged);
            if let Some(key) = key
                && let Some(case) = result.filter(|case| !case.cached)
                && run.slot(index) == index
            {
                self.ledger.remove(key.identity.clone());
                self.ledger.remove(self.named_key(key));
                if !run.is_doubtful(index) && is_worth_keeping(case, run.limits.memory) {
                    self.store_case(key, case);
                }
            }
        }
        self.ledger.save();
    }

    fn store_case(&self, key: &CaseKey, case: &JudgedCase) {
        let Ok(json) = serde_json::to_string(case) else {
            return;
        };
        if case.verdict == Verdict::Accepted && case.evidence.is_none() && !case.wrote_stderr {
            self.ledger.put(key.identity.clone(), json);
        } else {
            self.ledger.put(self.named_key(key), json);
        }
    }

    fn named_key(&self, key: &CaseKey) -> String {
        [key.identity.as_str(), &key.names, &self.names].concat()
    }
}
