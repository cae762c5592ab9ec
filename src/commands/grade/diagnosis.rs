//! What is added to a student's results after judging, since a student cannot run a case again.
//!
//! - [`locate_crashes`] finds the line at which a C or C++ program crashed.
//! - [`add_compiler_warnings`] asks the compiler what it suspects in a program that fails.
//! - [`add_case_options`] shows the arguments and files that a failed case gave the program.
//! - [`excuse_hidden_files`] keeps a file of the teacher's, which the sandbox hid, from costing marks.

use std::fs;
use std::path::{Path, PathBuf};

use crate::build::{Built, Precompile, ProgramKind};
use crate::engine::{Engine, RunOptions};
use crate::exec::Worker;
use crate::formats::Repository;
use crate::model::units::millis;
use crate::model::{
    Language, Notes, Problem, Scoring, Source, Submission, Traits, Verdict, is_sample, words,
};
use crate::report::{CaseReport, Command, Report, SubmissionReport};
use crate::session::explain::{suspicious_warnings, with_more_warnings};
use crate::session::reporting::ReportBuilder;
use crate::session::setup::relaxed;
use crate::text;

const LIST_BYTES: usize = 400;
const SAMPLES_RERUN: usize = 3;

/// Phrases of a sanitizer's report, each with an explanation for beginners. The first match is
/// used.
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

/// Builds each crashed program again with sanitizers, and runs it on those cases in the same
/// sandbox. Only the line and its likely cause are taken from that run, and never a verdict.
/// `problems` and `options` are those that `report` was made with.
pub fn locate_crashes(
    engine: &Engine,
    problems: &[Problem],
    options: &RunOptions,
    report: &mut Report,
) {
    if engine.builder().options().debug || report.interrupted.is_some() {
        return;
    }
    let mut reruns = Vec::new();
    let mut crashed = Vec::new();
    for submission in &mut report.submissions {
        if let Some(rerun) = rerun_of(submission, problems) {
            reruns.push(rerun);
            crashed.push(submission);
        }
    }
    if reruns.is_empty() {
        return;
    }
    let debugging = engine.with_build_options(|options| options.debug = true);
    let builder = ReportBuilder::start(Command::Grade, Notes::default());
    let findings = builder.judge(&debugging, reruns, options, None);
    for (submission, rerun) in crashed.into_iter().zip(&findings.submissions) {
        for case in &mut submission.cases {
            if let Some(finding) = rerun.cases.iter().find(|one| one.name == case.name) {
                add_finding(case, finding);
            }
        }
    }
    report.interrupted = findings.interrupted;
    report.elapsed_ms = findings.elapsed_ms;
}

/// Builds each C or C++ program that has failed a case again, with more warnings, and keeps those
/// that point to a bug.
pub fn add_compiler_warnings(engine: &Engine, problems: &[Problem], report: &mut Report) {
    let ask = |submission: &SubmissionReport, worker: &mut Worker| {
        submission.failures().find(|case| case.ran())?;
        let (problem, own) = c_submission(submission, problems)?;
        let toolchain = with_more_warnings(&problem.rules.toolchain);
        let builder = engine
            .builder()
            .with_options(|options| options.precompile = Precompile::ExistingOnly);
        match builder.build(
            own.source.as_ref().ok()?,
            ProgramKind::Solution,
            &toolchain,
            worker,
        ) {
            Ok(Built::Ready(program)) => Some(suspicious_warnings(&program.warnings)),
            _ => None,
        }
    };
    let warnings = engine.pool().map(&report.submissions, &ask);
    if engine.interrupt().is_set() {
        return;
    }
    for (submission, warnings) in report.submissions.iter_mut().zip(warnings) {
        if let Some((work, warnings)) = submission.work.as_mut().zip(warnings) {
            work.warnings = warnings;
        }
    }
    report.elapsed_ms = millis(engine.elapsed());
}

/// What was judged for `submission`, if that is in C or C++.
fn c_submission<'a>(
    submission: &SubmissionReport,
    problems: &'a [Problem],
) -> Option<(&'a Problem, &'a Submission)> {
    let problem = problems.iter().find(|one| one.name == submission.problem)?;
    let mut submissions = problem.submissions.iter();
    let own = submissions.find(|one| one.student == submission.student && is_c_or_cpp(one))?;
    Some((problem, own))
}

/// The student's problem, with their program alone and the first cases that it crashed on.
fn rerun_of(submission: &SubmissionReport, problems: &[Problem]) -> Option<Problem> {
    let crashes = || submission.cases.iter().filter(|case| lacks_line(case));
    crashes().next()?;
    let (problem, submission) = c_submission(submission, problems)?;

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
    let traits = file_set.language.as_deref().and_then(Traits::of);
    traits.is_some_and(Traits::is_c_family)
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

/// Adds each case's arguments and data files to its evidence.
pub fn add_case_options(submission: &mut SubmissionReport, problem: &Problem) {
    for (result, case) in submission.cases.iter_mut().zip(&problem.cases) {
        let Some((evidence, options)) = result.evidence.as_mut().zip(case.options.as_ref()) else {
            continue;
        };
        let words = options.args.iter().map(|word| text::shell_word(word));
        evidence.arguments = joined(words.collect(), " ");
        let files = options
            .files
            .iter()
            .flat_map(fs::read_dir)
            .flatten()
            .flatten();
        let mut names: Vec<String> = files.map(|file| text::name(file.file_name())).collect();
        names.sort();
        evidence.data_files = joined(names, ", ");
    }
}

fn joined(parts: Vec<String>, separator: &str) -> Option<String> {
    (!parts.is_empty()).then(|| text::clipped(parts.join(separator).as_bytes(), LIST_BYTES))
}

/// Keeps a student from being blamed for a file that the sandbox hid, if the settings of the
/// language `name` refer to it. A compile error that shows access to the file was denied becomes a
/// judge error. After any other compile error or crash, the teacher is warned of such files in the
/// repository.
pub fn excuse_hidden_files(
    submission: &mut SubmissionReport,
    repository: &Repository,
    name: &str,
    notes: &mut Notes,
) {
    let languages = &repository.config.languages;
    let is_failure = matches!(
        submission.verdict,
        Verdict::CompileError | Verdict::RuntimeError
    );
    if !is_failure || !languages.is_changed(name) {
        return;
    }
    let Some((_, language)) = languages.named(name) else {
        return;
    };
    for path in ungranted_paths(language, &repository.root) {
        let shown = text::name(&path);
        let message = format!(
            "[languages.{name}] uses {shown}, which the sandbox hides; \
             add it to that table's `sandbox_read`, or make it the problem's `driver`"
        );
        let is_refusal = |line: &str| line.contains(&shown) && line.contains("Permission denied");
        if submission.verdict == Verdict::CompileError && submission.message.lines().any(is_refusal)
        {
            return set_judge_error(submission, message);
        }
        if path.starts_with(&repository.root) && !notes.warnings.contains(&message) {
            notes.warnings.push(message);
        }
    }
}

fn set_judge_error(submission: &mut SubmissionReport, message: String) {
    for case in &mut submission.cases {
        *case = CaseReport::not_run(&case.name, Verdict::JudgeError, message.clone());
    }
    submission.verdict = Verdict::JudgeError;
    submission.as_expected = false;
    submission.message = message;
}

/// The files and folders that the language's flags and variables name, outside `sandbox_read`.
fn ungranted_paths(language: &Language, root: &Path) -> Vec<PathBuf> {
    let mut settings: Vec<&String> = words(&language.flags).iter().collect();
    for command in [&language.compile, &language.run] {
        settings.extend(words(command).iter().skip(1));
    }
    for variables in [&language.env, &language.compile_env].into_iter().flatten() {
        settings.extend(variables.values());
    }
    let mut paths = Vec::new();
    for setting in settings {
        let setting = setting.replace("{root}", &root.to_string_lossy());
        for part in setting.split([':', '=']) {
            // An option such as `-I` may come right before the path.
            let path =
                part.trim_start_matches(|c: char| c.is_ascii_alphabetic() || "-@".contains(c));
            paths.push(PathBuf::from(path));
        }
    }
    let granted = language.sandbox_read.as_deref().unwrap_or_default();
    paths.retain(|path| {
        let is_granted = granted
            .iter()
            .any(|folder| path.starts_with(root.join(folder)));
        path.is_absolute() && path.parent().is_some() && path.exists() && !is_granted
    });
    paths
}
