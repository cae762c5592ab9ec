//! Decides how much evidence each failure gets, so that a run with many stays within bounds.
//!
//! Evidence is what a report shows of a failure: excerpts, the whole output as a file, and the
//! conversation with an interactor. A submission's first failures get all of it, and later ones
//! share a budget.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use crate::cache::Cache;
use crate::exec::Worker;
use crate::exec::system;
use crate::judge::{Depth, JudgedRun, Trial};
use crate::model::units::{KIB, MIB};
use crate::model::{Error, Evidence, Intent, Result, Submission, Verdict, is_sample};

/// Each submission's first failures get everything. Later ones share the budgets below.
pub const ALWAYS_EXPLAINED: usize = 3;
const EVIDENCE_BUDGET: usize = 24 * MIB as usize;
const KEPT_OUTPUT_BUDGET: u64 = 256 * MIB;
const KEPT_OUTPUTS: usize = 100;

pub struct EvidenceCollector<'a> {
    cache: &'a Cache,
    shows_everything: bool,
    folder: OnceLock<Result<PathBuf>>,
    evidence_bytes: AtomicUsize,
    kept_bytes: AtomicU64,
    /// The first failure to gather evidence. The verdict stands without it.
    pub trouble: OnceLock<Error>,
}

/// A run that failed.
pub struct FailedRun<'a> {
    pub submission: &'a Submission,
    pub trial: &'a Trial<'a>,
    pub judged: &'a JudgedRun,
    /// How many cases the submission had failed before.
    pub earlier: usize,
}

impl<'a> EvidenceCollector<'a> {
    pub fn new(cache: &'a Cache, shows_everything: bool) -> Self {
        Self {
            cache,
            shows_everything,
            folder: OnceLock::new(),
            evidence_bytes: AtomicUsize::new(0),
            kept_bytes: AtomicU64::new(0),
            trouble: OnceLock::new(),
        }
    }

    pub fn collect(&self, failure: &FailedRun<'_>, worker: &mut Worker) -> Option<Evidence> {
        let is_full = self.evidence_bytes.load(Relaxed) >= EVIDENCE_BUDGET;
        if is_full && failure.earlier >= ALWAYS_EXPLAINED {
            return None;
        }
        match self.gather(failure, worker) {
            Ok(evidence) => Some(evidence),
            Err(_) if worker.interrupt.is_set() => None,
            Err(error) => {
                self.trouble.get_or_init(|| error);
                None
            }
        }
    }

    /// The standard error of a run that passed, if everything is to be shown.
    pub fn of_pass(&self, trial: &Trial<'_>, judged: &JudgedRun) -> Option<Evidence> {
        if !self.shows_everything || self.evidence_bytes.load(Relaxed) >= EVIDENCE_BUDGET {
            return None;
        }
        let evidence = trial.evidence_of_pass(judged)?;
        self.evidence_bytes.fetch_add(evidence.size(), Relaxed);
        Some(evidence)
    }

    fn gather(&self, failure: &FailedRun<'_>, worker: &mut Worker) -> Result<Evidence> {
        let depth = self.depth(failure)?;
        let evidence = failure.trial.evidence(failure.judged, &depth, worker)?;
        self.evidence_bytes.fetch_add(evidence.size(), Relaxed);
        if let Some(kept) = depth.keep_output.and_then(|path| path.metadata().ok()) {
            let bytes = kept.len().max(4 * KIB);
            self.kept_bytes.fetch_add(bytes, Relaxed);
        }
        Ok(evidence)
    }

    fn depth(&self, failure: &FailedRun<'_>) -> Result<Depth> {
        let expectation = &failure.submission.expectation;
        let is_first = failure.earlier < ALWAYS_EXPLAINED;
        let verdict = failure.judged.judgement.verdict;
        let is_surprise = !expectation.foresees(verdict);
        let is_for_author =
            expectation.intent == Intent::Unknown && is_sample(&failure.trial.case.name);
        let has_room =
            failure.earlier < KEPT_OUTPUTS && self.kept_bytes.load(Relaxed) < KEPT_OUTPUT_BUDGET;
        let has_output = failure.trial.judge.interactor.is_none();
        // A conversation takes a second run, which is dear only after a time-out.
        let is_worth_a_replay = verdict != Verdict::TimeLimit || is_surprise || is_for_author;

        let mut depth = Depth {
            everything: self.shows_everything,
            conversation: (is_first || self.shows_everything) && is_worth_a_replay,
            ..Depth::default()
        };
        if is_surprise && has_output && (is_first || has_room) {
            depth.keep_output = Some(self.output_path(failure)?);
        }
        Ok(depth)
    }

    fn output_path(&self, failure: &FailedRun<'_>) -> Result<PathBuf> {
        let folder = self.folder.get_or_init(|| self.cache.new_run_folder());
        let problem = failure.trial.judge.problem;
        let owner = match problem.submissions.len() {
            0 | 1 => &problem.name,
            _ => &failure.submission.name,
        };
        // Only plain names are kept, so that `..` or `C:` in a solution's path cannot lead elsewhere.
        let parts = owner.split('/').chain(failure.trial.case.name.split('/'));
        let names: Vec<&str> = parts
            .filter(|name| !["", ".", ".."].contains(name) && !system::refuses_name(name))
            .collect();
        Ok(folder.clone()?.join(names.join("/") + ".out"))
    }
}
