//! The edge where the engine's outcomes become a schema-1 report.

use super::wording;
use super::{CaseReport, Fault, GroupReport, ProblemReport, SubmissionReport, SubmissionStatus};
use super::{TimeAdvice, TimedRun};
use crate::engine::{self, CaseOutcome, InputFindings, JudgedCase, ProblemOutcome, SkipReason};
use crate::engine::{SubmissionOutcome, SubmissionResult};
use crate::model::units::{KIB, millis};
use crate::model::{MaxScore, Objective, Problem, Scoring, Timing, Verdict};
use crate::text;

/// In schema 1, this message is all that marks a case that the run did not get to.
pub(super) const NOT_REACHED: &str = "not run";

impl ProblemReport {
    pub fn new(outcome: &ProblemOutcome<'_>) -> Self {
        Self {
            time_limit_ms: millis(outcome.time_limit),
            ..Self::of(outcome.problem)
        }
    }

    /// The entry of a problem that has not been judged.
    pub fn of(problem: &Problem) -> Self {
        let root = &problem.scoring.root;
        let points = match root.max_score {
            MaxScore::Stated(points) if root.children.is_empty() && points != 100.0 => Some(points),
            _ => None,
        };
        Self {
            name: problem.name.clone(),
            time_limit_ms: millis(problem.limits.time),
            memory_limit_kib: problem.limits.memory / KIB,
            scored: problem.scoring.has_own_scale,
            groups: problem.subtasks.clone(),
            points,
            pass_fail: problem.scoring.objective == Objective::PassFail,
            ..Self::default()
        }
    }

    /// The problem's scoring, as far as a report can state it.
    pub fn scoring(&self) -> Scoring {
        match self.points {
            _ if self.pass_fail => Scoring::pass_fail(),
            Some(points) => Scoring::shared(points),
            None => Scoring::of_subtasks(&self.groups),
        }
    }

    pub fn add_findings(&mut self, findings: InputFindings) {
        self.inputs_validated = findings.validated;
        for fault in findings.faults {
            self.faults.push(Fault {
                name: fault.case,
                file: text::path(&fault.file),
                message: fault.message,
            });
        }
    }
}

impl TimeAdvice {
    pub fn new(advice: engine::TimeAdvice, timing: &Timing) -> Self {
        let timed_run = |run: engine::TimedRun| TimedRun {
            submission: run.submission,
            case: run.case,
            cpu_ms: millis(run.cpu),
            stopped: run.stopped,
        };
        Self {
            inferred: timing.infer,
            accepted_factor: timing.accepted_factor,
            timeout_factor: timing.timeout_factor,
            least_limit_ms: millis(advice.least_limit),
            slowest_accepted: advice.slowest_accepted.map(timed_run),
            fastest_timeout: advice.fastest_timeout.map(timed_run),
        }
    }
}

impl SubmissionReport {
    /// `names` are those of the problem's cases.
    pub fn new<'a>(
        problem: &str,
        names: impl IntoIterator<Item = &'a str>,
        result: SubmissionResult<'_>,
    ) -> Self {
        let verdict = result.verdict();
        let message = wording::submission(&result);
        let status = status(&result);
        let groups = result.score.groups.into_iter().map(|group| GroupReport {
            name: group.name,
            verdict: group.verdict,
            score: group.points,
            max_score: group.max_points,
        });
        let cases = names.into_iter().zip(result.cases);
        Self {
            problem: problem.to_owned(),
            name: result.submission.name.clone(),
            verdict,
            as_expected: result.as_expected,
            score: result.score.points,
            max_score: result.score.max_points,
            expected: result.submission.expectation.label.clone(),
            student: result.submission.student.clone(),
            work: None,
            message,
            groups: groups.collect(),
            cases: cases
                .map(|(name, case)| CaseReport::new(name, case))
                .collect(),
            status,
        }
    }
}

fn status(result: &SubmissionResult<'_>) -> SubmissionStatus {
    match result.outcome {
        SubmissionOutcome::Unfinished => SubmissionStatus::Unfinished,
        SubmissionOutcome::Judged(_) if result.cases.iter().any(CaseOutcome::is_unreached) => {
            SubmissionStatus::Unfinished
        }
        SubmissionOutcome::Judged(_) | SubmissionOutcome::Unscorable(_) => SubmissionStatus::Judged,
        SubmissionOutcome::CompileError(_)
        | SubmissionOutcome::Missing(_)
        | SubmissionOutcome::Unsupported(_)
        | SubmissionOutcome::Error(_) => SubmissionStatus::NotRun,
    }
}

impl CaseReport {
    pub fn new(name: &str, outcome: CaseOutcome) -> Self {
        let skipped = |message: &str| Self::not_run(name, Verdict::Skipped, message.to_owned());
        match outcome {
            CaseOutcome::Judged(case) => Self::judged(name, *case),
            CaseOutcome::Skipped(SkipReason::Needless) => {
                skipped("not needed after an earlier failure")
            }
            CaseOutcome::Skipped(SkipReason::NotReached) => skipped(NOT_REACHED),
            CaseOutcome::Skipped(SkipReason::NoProgram) => skipped(""),
            CaseOutcome::Error(error) => {
                Self::not_run(name, Verdict::JudgeError, error.to_string())
            }
        }
    }

    pub fn judged(name: &str, case: JudgedCase) -> Self {
        let mut message = case.message;
        for wanted in &case.remarks_held {
            message += &format!(" [holds \"{}\"]", text::name(wanted));
        }
        Self {
            cpu_ms: millis(case.cpu),
            // In schema 1, a wall time above zero is what says that a case ran.
            wall_ms: millis(case.wall).max(0.001),
            memory_kib: case.memory / KIB,
            hint: case.hint,
            plain_hint: case.plain_hint,
            near_limit: case.near_limit,
            rerun_alone: case.rerun_alone,
            cached: case.cached,
            award: case.award,
            evidence: case.evidence,
            ..Self::not_run(name, case.verdict, message)
        }
    }
}
