//! Finds the line at which a C or C++ program crashed, since the program itself does not say.
//!
//! The program is built again with sanitizers and run on those cases, in the same sandbox. Only
//! the line and its likely cause are taken from that run, and never a verdict.

use crate::engine::{Engine, RunOptions};
use crate::model::{Notes, Problem, Scoring, Source, Submission, Verdict, is_sample};
use crate::report::{CaseReport, Command, Report, SubmissionReport};
use crate::session::reporting::ReportBuilder;
use crate::session::setup::relaxed;

const SAMPLES_RERUN: usize = 3;

/// What a sanitizer says, and the same in a beginner's words. The first that fits is taken.
const CAUSES: [(&[&str], &str); 4] = [
    (
        &[
            "-buffer-overflow",
            "-buffer-underflow",
            "out of bounds",
            "out-of-bounds",
        ],
        "an index is outside its array or string; the last index is the length minus 1",
    ),
    (
        &["-use-after-", "double-free"],
        "the program used memory that had already been given back",
    ),
    (&["null pointer"], "the program used a null pointer"),
    (
        &["SEGV"],
        "the program used memory that is not its own; \
         look for a pointer that was never set, a wrong index, or a missing & in scanf",
    ),
];

/// `problems` are those that `report` is about.
pub fn locate(engine: &Engine, problems: &[Problem], report: &mut Report) {
    if engine.builder().options().debug || report.interrupted.is_some() {
        return;
    }
    let mut reruns = Vec::new();
    let mut crashed = Vec::new();
    for work in &mut report.submissions {
        if let Some(rerun) = rerun_of(work, problems) {
            reruns.push(rerun);
            crashed.push(work);
        }
    }
    if reruns.is_empty() {
        return;
    }
    let debugging = engine.with_build_options(|options| options.debug = true);
    let builder = ReportBuilder::start(Command::Grade, Notes::default());
    let findings = builder.judge(&debugging, reruns, &RunOptions::default(), None);
    for (work, rerun) in crashed.into_iter().zip(&findings.submissions) {
        for case in &mut work.cases {
            if let Some(finding) = rerun.cases.iter().find(|one| one.name == case.name) {
                add_finding(case, finding);
            }
        }
    }
    report.interrupted = findings.interrupted;
    report.elapsed_ms += findings.elapsed_ms;
}

/// The student's problem, with their program alone and the first cases that it crashed on.
fn rerun_of(work: &SubmissionReport, problems: &[Problem]) -> Option<Problem> {
    let crashes = || work.cases.iter().filter(|case| lacks_line(case));
    crashes().next()?;
    let problem = problems.iter().find(|one| one.name == work.problem)?;
    let mut submissions = problem.submissions.iter();
    let submission = submissions.find(|one| one.student == work.student && is_c_or_cpp(one))?;

    let samples = crashes().filter(|case| is_sample(&case.name));
    let mut chosen: Vec<&CaseReport> = samples.take(SAMPLES_RERUN).collect();
    chosen.extend(crashes().find(|case| !is_sample(&case.name)));

    let mut rerun = problem.clone();
    rerun.retain_cases(|case| chosen.iter().any(|one| one.name == case.name));
    rerun.submissions = vec![submission.clone()];
    rerun.scoring = Scoring::default();
    rerun.limits = relaxed(rerun.limits);
    Some(rerun)
}

fn lacks_line(case: &CaseReport) -> bool {
    let evidence = case.evidence.as_ref();
    case.verdict == Verdict::RuntimeError && evidence.is_some_and(|one| one.source_line.is_none())
}

fn is_c_or_cpp(submission: &Submission) -> bool {
    let Ok(Source::Files(file_set)) = &submission.source else {
        return false;
    };
    matches!(file_set.language.as_deref(), Some("c" | "cpp"))
}

fn add_finding(case: &mut CaseReport, finding: &CaseReport) {
    let Some((evidence, found)) = case.evidence.as_mut().zip(finding.evidence.as_ref()) else {
        return;
    };
    evidence.source_line.clone_from(&found.source_line);
    let said = found.stderr.lines.concat();
    let fits = |signs: &[&str]| signs.iter().any(|sign| said.contains(sign));
    if let Some((_, cause)) = CAUSES.iter().find(|(signs, _)| fits(signs)) {
        case.hint.get_or_insert_with(|| (*cause).to_owned());
        case.plain_hint.get_or_insert_with(|| (*cause).to_owned());
    }
}
