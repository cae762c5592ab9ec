//! Runs one trial and turns it into a line of the report, with as much evidence as there is room for.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use super::entry::{Entry, INFLATION};
use crate::build::Cache;
use crate::exec::{Stop, Worker};
use crate::judge::{Depth, JudgedRun, Trial};
use crate::model::units::{KIB, MIB, millis};
use crate::model::{Error, Evidence, Result, Rule, Verdict};
use crate::report::CaseReport;
use crate::text;

/// Each submission's first failures get everything. Later ones share the budgets below.
const ALWAYS_EXPLAINED: usize = 3;
const EVIDENCE_BUDGET: usize = 24 * MIB as usize;
const KEPT_OUTPUT_BUDGET: u64 = 256 * MIB;
const KEPT_OUTPUTS: usize = 100;

pub struct Recorder<'a> {
    cache: &'a Cache,
    folder: OnceLock<Result<PathBuf>>,
    evidence_bytes: AtomicUsize,
    kept_bytes: AtomicU64,
    /// The first failure to gather evidence. The verdict stands without it.
    pub trouble: OnceLock<Error>,
}

pub struct Attempt {
    pub report: CaseReport,
    /// Whether it is a time-out that other work on the machine could explain.
    pub doubtful: bool,
}

pub fn case_report(trial: &Trial<'_>, judged: &JudgedRun) -> CaseReport {
    let (exit, judgement, limits) = (&judged.run.exit, &judged.judgement, &trial.limits);
    let is_near = exit.cpu > limits.time.mul_f64(0.75) || exit.memory > limits.memory / 10 * 9;
    CaseReport {
        cpu_ms: millis(exit.cpu),
        wall_ms: millis(exit.wall).max(0.001),
        memory_kib: exit.memory / KIB,
        hint: judgement.hint.clone(),
        near_limit: judgement.verdict == Verdict::Accepted && is_near,
        award: judgement.award,
        ..CaseReport::not_run(
            &trial.case.name,
            judgement.verdict,
            judgement.message.clone(),
        )
    }
}

impl<'a> Recorder<'a> {
    pub fn new(cache: &'a Cache) -> Self {
        Self {
            cache,
            folder: OnceLock::new(),
            evidence_bytes: AtomicUsize::new(0),
            kept_bytes: AtomicU64::new(0),
            trouble: OnceLock::new(),
        }
    }

    /// `None` if the run was interrupted. Any other trouble of the runner's makes the case JE.
    pub fn attempt(
        &self,
        entry: &Entry<'_>,
        case: usize,
        failures: usize,
        overran: bool,
        worker: &mut Worker,
    ) -> Option<Attempt> {
        let trial = entry.trial(case, overran);
        match self.try_attempt(entry, &trial, failures, worker) {
            Ok(attempt) => Some(attempt),
            Err(_) if worker.interrupt.is_set() => None,
            Err(error) => Some(Attempt {
                report: CaseReport::not_run(
                    &trial.case.name,
                    Verdict::JudgeError,
                    error.to_string(),
                ),
                doubtful: false,
            }),
        }
    }

    fn try_attempt(
        &self,
        entry: &Entry<'_>,
        trial: &Trial<'_>,
        failures: usize,
        worker: &mut Worker,
    ) -> Result<Attempt> {
        let mut judged = trial.judge(worker)?;
        if judged.run.stalled && judged.run.exit.stop == Some(Stop::Wall) {
            judged = trial.judge(worker)?;
        }
        let mut report = case_report(trial, &judged);
        let is_met = |rule: &&Rule| {
            rule.message
                .as_ref()
                .is_some_and(|wanted| judged.judgement.remarks.contains(wanted))
        };
        report.message.extend(
            entry
                .submission
                .expectation
                .rules
                .iter()
                .filter(is_met)
                .filter_map(Rule::message_mark),
        );
        if report.verdict.is_failure()
            && (failures < ALWAYS_EXPLAINED || self.evidence_bytes.load(Relaxed) < EVIDENCE_BUDGET)
        {
            match self.evidence(entry, trial, &judged, failures, worker) {
                Ok(evidence) => report.evidence = Some(Box::new(evidence)),
                Err(_) if worker.interrupt.is_set() => {}
                Err(error) => _ = self.trouble.set(error),
            }
        }
        let exit = &judged.run.exit;
        let is_borderline =
            exit.cpu < trial.limits.time.mul_f64(INFLATION) || trial.allowance == trial.limits.time;
        let is_certain = judged.judgement.is_deadlock;
        Ok(Attempt {
            doubtful: report.verdict == Verdict::TimeLimit && is_borderline && !is_certain,
            report,
        })
    }

    fn evidence(
        &self,
        entry: &Entry<'_>,
        trial: &Trial<'_>,
        judged: &JudgedRun,
        failures: usize,
        worker: &mut Worker,
    ) -> Result<Evidence> {
        let is_first = failures < ALWAYS_EXPLAINED;
        let is_surprise = !entry
            .submission
            .expectation
            .foresees(judged.judgement.verdict);
        let is_feedback =
            entry.submission.student.is_some() && text::is_under(&trial.case.name, "sample");
        let mut depth = Depth {
            keep_output: None,
            conversation: is_first && (is_surprise || is_feedback),
        };
        let has_room = is_first
            || (failures < KEPT_OUTPUTS && self.kept_bytes.load(Relaxed) < KEPT_OUTPUT_BUDGET);
        if is_surprise && has_room && trial.judge.interactor.is_none() {
            let folder = self
                .folder
                .get_or_init(|| self.cache.new_run_folder())
                .clone()?;
            // Only names, so that `..` in a solution's path cannot lead out of the folder.
            let owner = if entry.verifying {
                &entry.submission.name
            } else {
                &trial.judge.problem.name
            };
            let names = owner
                .split('/')
                .chain(trial.case.name.split('/'))
                .filter(|name| !["", ".", ".."].contains(name));
            depth.keep_output = Some(folder.join(names.collect::<Vec<_>>().join("/") + ".out"));
        }
        let evidence = trial.evidence(judged, &depth, worker)?;
        let kept = depth
            .keep_output
            .and_then(|path| path.metadata().ok())
            .map_or(0, |file| file.len().max(4 * KIB));
        self.kept_bytes.fetch_add(kept, Relaxed);
        self.cache.note_stored(kept);
        self.evidence_bytes.fetch_add(evidence.size(), Relaxed);
        Ok(evidence)
    }
}
