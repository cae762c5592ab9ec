//! Turns the engine's outcomes into the report's types.
//!
//! The engine says why a submission missed its expectation with an enum. The sentences for those
//! reasons are written here, once, and the formats only pass them on.

use super::{
    CaseReport, CoverageReport, GroupReport, InvalidFile, ProblemReport, SubmissionReport,
    SubmissionStatus, TimeAdvice, TimedRun, VariableReport, unless_one,
};
use crate::engine::{
    self, CaseOutcome, InputFindings, JudgedCase, Miss, ProblemOutcome, ScoreFault, SkipReason,
    SubmissionOutcome, SubmissionResult,
};
use crate::model::units::{KIB, millis, show_score};
use crate::model::{Intent, MaxScore, Objective, Problem, Scoring, Timing, Verdict};
use crate::text;

/// In the JSON, this message is all that marks a case that the run did not get to.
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
            descriptions: problem.descriptions.clone(),
            pass_fail: problem.scoring.objective == Objective::PassFail,
            ..Self::default()
        }
    }

    /// The full score of a problem in our own layout.
    pub fn worth(&self) -> f64 {
        if self.groups.is_empty() {
            return self.points.unwrap_or(100.0);
        }
        self.groups.iter().map(|group| group.points).sum()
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
            self.faults.push(InvalidFile {
                name: fault.case,
                file: text::path(&fault.file),
                message: fault.message,
            });
        }
    }
}

impl CoverageReport {
    pub fn new(group: &engine::GroupCoverage, missed: Vec<String>) -> Self {
        let mut variables = Vec::new();
        for variable in group.format.variable_coverage(&group.coverage) {
            variables.push(VariableReport {
                name: text::name(variable.name),
                allowed: variable.allowed,
                reached: variable.reached,
            });
        }
        Self {
            group: group.group.clone(),
            variables,
            missed,
        }
    }
}

impl TimeAdvice {
    pub fn new(advice: engine::TimeAdvice, timing: &Timing) -> Self {
        let timed_run = |run: engine::TimedRun| TimedRun {
            submission: run.submission,
            case: run.case,
            cpu_ms: millis(run.cpu),
            time_factor: unless_one(run.time_factor),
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
        let message = message(&result);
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
            meant_to_pass: match result.submission.expectation.intent {
                Intent::Correct => Some(true),
                Intent::Flawed => Some(false),
                Intent::Unknown => None,
            },
            student: result.submission.student.clone(),
            time_factor: unless_one(result.time_factor),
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
            // In the JSON, a wall time above zero is what says that a case ran.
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

/// Why a submission was not judged, or did not do as expected. It is empty where the verdict says
/// it all.
fn message(result: &SubmissionResult<'_>) -> String {
    match &result.outcome {
        SubmissionOutcome::Judged(None) | SubmissionOutcome::Unfinished => String::new(),
        SubmissionOutcome::Judged(Some(miss)) => of_miss(miss, result),
        SubmissionOutcome::Unscorable(fault) => of_score_fault(fault),
        SubmissionOutcome::CompileError(message)
        | SubmissionOutcome::Missing(message)
        | SubmissionOutcome::Unsupported(message) => message.clone(),
        SubmissionOutcome::Error(error) => error.to_string(),
    }
}

fn of_miss(miss: &Miss, result: &SubmissionResult<'_>) -> String {
    let got = result.score.verdict;
    let score = show_score(result.score.points);
    match miss {
        Miss::Rejected => String::new(),
        Miss::Verdict { wanted } => format!("expected {}, got {got}", codes(wanted)),
        Miss::LostPoints { case, verdict } => {
            format!("got {verdict} on {case}, and scores only {score}")
        }
        Miss::NoPartialScore => format!("expected a partial score, got {got}"),
        Miss::BestScore => format!("expected a partial score, got the best, {score}"),
        Miss::NotPermitted {
            case,
            verdict,
            permitted,
        } => {
            format!(
                "got {verdict} on {case}, where only {} is permitted",
                codes(permitted)
            )
        }
        Miss::NotSeen { cases, required } => {
            format!(
                "expected {} on some case{}, and got it on none",
                codes(required),
                in_cases(cases)
            )
        }
        Miss::Unproven { case } => {
            format!("must be accepted on {case}, which an earlier failure ruled out")
        }
        Miss::Remark { cases, wanted } => {
            format!(
                "no judge message{} holds \"{}\"",
                in_cases(cases),
                text::name(wanted)
            )
        }
        Miss::Score {
            cases,
            wanted,
            points,
        } => {
            let wanted = format!("expected a score of {}{}", range(*wanted), in_cases(cases));
            match points {
                Some(points) => format!("{wanted}, got {}", show_score(*points)),
                None => format!("{wanted}, which is not a scored group"),
            }
        }
    }
}

fn of_score_fault(fault: &ScoreFault) -> String {
    match fault {
        ScoreFault::AwardInPassFailProblem { case } => {
            format!("the output validator scored {case}, but the problem's type is not `scoring`")
        }
        ScoreFault::AwardInPassFailGroup { case } => {
            format!("the output validator scored {case}, which is in a pass-fail group")
        }
        ScoreFault::AwardForFixedScore { case } => format!(
            "the output validator scored {case}, but problem.yaml lacks `validation: custom score`"
        ),
        ScoreFault::AwardMissing { case } => {
            format!("the output validator accepted {case} but wrote no score.txt")
        }
        ScoreFault::AwardMissingWhereUnbounded { case } => {
            format!("{case} is in an unbounded group, and the output validator wrote no score.txt")
        }
        ScoreFault::AwardOverWorth { case, points } => format!(
            "the output validator gave {case} the score {points}, which is outside its worth"
        ),
        ScoreFault::OverMaximum {
            group,
            points,
            maximum,
        } => {
            format!("the score {points} of data/{group} is over its max_score of {maximum}")
        }
        ScoreFault::OutOfRange {
            group,
            points,
            range: (low, high),
        } => {
            format!("the score {points} of data/{group} is outside its `range` of {low} to {high}")
        }
        ScoreFault::Grader(error) => error.to_string(),
    }
}

fn codes(verdicts: &[Verdict]) -> String {
    let codes: Vec<&str> = verdicts.iter().map(|verdict| verdict.code()).collect();
    codes.join(" or ")
}

fn in_cases(glob: &Option<String>) -> String {
    match glob {
        Some(glob) => format!(" in {}", text::name(glob)),
        None => String::new(),
    }
}

fn range((low, high): (f64, f64)) -> String {
    if low == high {
        return show_score(low);
    }
    format!("{} to {}", show_score(low), show_score(high))
}
