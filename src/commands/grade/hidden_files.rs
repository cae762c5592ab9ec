//! Keeps a file of the teacher's, which the sandbox hid, from costing a student marks.

use std::path::{Path, PathBuf};

use crate::formats::Repository;
use crate::model::{Language, Notes, Verdict, words};
use crate::report::{CaseReport, SubmissionReport};
use crate::text;

/// A build that was refused such a file is the judge's error. Where a program failed and such a
/// file may be why, the teacher is warned.
pub fn excuse(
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
        let fault = format!(
            "[languages.{name}] uses {shown}, which the sandbox hides; \
             add it to that table's `sandbox_read`, or make it the problem's `driver`"
        );
        let is_refusal = |line: &str| line.contains(&shown) && line.contains("Permission denied");
        if submission.verdict == Verdict::CompileError && submission.message.lines().any(is_refusal)
        {
            return withdraw(submission, fault);
        }
        if path.starts_with(&repository.root) && !notes.warnings.contains(&fault) {
            notes.warnings.push(fault);
        }
    }
}

fn withdraw(submission: &mut SubmissionReport, fault: String) {
    for case in &mut submission.cases {
        *case = CaseReport::not_run(&case.name, Verdict::JudgeError, fault.clone());
    }
    submission.verdict = Verdict::JudgeError;
    submission.as_expected = false;
    submission.message = fault;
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
