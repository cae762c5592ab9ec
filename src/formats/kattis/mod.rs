//! Reads Kattis/ICPC problem packages, in the versions `legacy` and `2025-09`.
//!
//! [`load`] puts a [`Problem`] together from the parts of a package, each of which has a module:
//!
//! | Module | Reads |
//! |---|---|
//! | [`metadata`] | `problem.yaml`, and DOMjudge's files for the time limit |
//! | [`programs`] | The validators and the grader |
//! | [`submissions`], [`expectations`] | `submissions/`, and what each program there should do |
//! | [`generators`] | BAPCtools' list of cases, which need not be stored |
//! | [`data`], [`arguments`], [`scoring`] | `data/`, and the settings of its groups and cases |
//!
//! Real packages bend the format. What cannot change a verdict gets a warning; what can is an
//! error.

mod arguments;
mod data;
mod expectations;
mod generators;
mod metadata;
mod programs;
mod scoring;
mod submissions;

use std::path::{Path, PathBuf};

use super::packages::{self, LoadRequest, PackageFormat};
use crate::fs::file;
use crate::fs::listing::list;
use crate::model::{
    Home, Intent, NewCases, Notes, PartialCredit, Problem, Result, Rules, Submission, Timing,
    Toolchain, fail,
};
use crate::text::{self, file_name};
use metadata::{Kind, Metadata};
use programs::Programs;

/// The folders that a package of either version may have.
const FOLDERS: [&str; 20] = [
    "data",
    "submissions",
    "statement",
    "problem_statement",
    "solution",
    "attachments",
    "generators",
    "include",
    "graders",
    "input_validators",
    "input_format_validators",
    "output_validator",
    "output_validators",
    "static_validator",
    "answer_validators",
    "answer_format_validators",
    "input_visualizer",
    "output_visualizer",
    "visualizers",
    "problem_slide",
];

pub const FORMAT: PackageFormat = PackageFormat {
    recognises: is_package,
    load,
};

fn is_package(folder: &Path) -> bool {
    file::exists(&folder.join("problem.yaml"))
        || (folder.join("data/secret").is_dir() && folder.join("submissions").is_dir())
}

fn load(request: &LoadRequest<'_>, notes: &mut Notes) -> Result<Problem> {
    let LoadRequest {
        folder,
        name,
        flags,
        ..
    } = *request;
    let metadata = Metadata::read(folder, notes)?;
    let shown = text::path(folder);
    if metadata.is(Kind::SubmitAnswer) || folder.join("static_validator").exists() {
        fail!(
            "{shown} is a submit-answer problem or has a static validator; the runner judges neither"
        );
    }
    warn_about_layout(folder, name, &mut notes.warnings)?;
    let toolchain = programs::toolchain(request.toolchain, folder, metadata.compile_time);
    let programs = Programs {
        package: folder,
        metadata: &metadata,
        languages: &toolchain.languages,
    };
    let check = programs.check(notes)?;
    let submissions = submissions::read(folder, &metadata, &toolchain.languages, notes)?;
    let listing = generators::read(folder, &metadata, &submissions, notes)?;
    let data = data::read(&folder.join("data"), &metadata, &check, &listing, notes)?;
    if !request.makes_inputs && !data.root.folders.iter().any(|child| child.name == "secret") {
        // An empty `secret` in a list of generators is meant, and is no sign of lost files.
        if listing.folder("secret").is_none() || data.cases.is_empty() {
            fail!("{shown} has no cases in data/secret; generate or add them");
        }
        let warning = format!("{shown} has no secret cases, so only its samples are judged");
        notes.warnings.push(warning);
    }
    for glob in &submissions.case_globs {
        glob.check(&data.cases, notes)?;
    }
    check_submissions(folder, &submissions.all, notes)?;
    let grader = programs.grader(notes)?;
    let scoring = scoring::read(&data.root, &metadata, grader)?;
    notes.warnings.extend(data::crlf_warning(&data.cases));
    let mut problem = Problem {
        name: name.to_owned(),
        limits: request.flags.limits(metadata.limits),
        timing: Timing {
            infer: metadata.timing.infer && flags.time_limit.is_none(),
            ..metadata.timing
        },
        validators: programs.input_validators(notes)?,
        answer_validators: programs.answer_validators(notes)?,
        rules: rules(toolchain, &metadata, &data.root)?,
        home: home(folder, &metadata)?,
        new_cases: NewCases::Package {
            name: request.name.to_owned(),
            secret: folder_for_new_cases(folder, &metadata, &data.root),
        },
        scoring,
        cases: data.cases,
        submissions: submissions.all,
        reference: submissions.reference,
        generated_files: listing.files,
        check,
        counterexamples: data.counterexamples,
        ..Problem::default()
    };
    data::claim_sample_outputs(&mut problem, &metadata);
    programs::check_validator_names(&problem)?;
    Ok(problem)
}

fn rules(toolchain: Toolchain, metadata: &Metadata, root: &data::Folder) -> Result<Rules> {
    Ok(Rules {
        partial_credit: PartialCredit::AsAwarded,
        stderr_is_output: !scoring::is_legacy(root, metadata)?,
        seeks_clear_timeout: true,
        tries_junk: true,
        validator_limits: metadata.validator_limits(),
        checker_sees_submission: !metadata.is_legacy,
        ..packages::package_rules(toolchain)
    })
}

fn warn_about_layout(folder: &Path, name: &str, warnings: &mut Vec<String>) -> Result<()> {
    if !folder.join("problem.yaml").exists() {
        warnings.push(format!(
            "{name} has no problem.yaml, so it is judged by the legacy format's defaults"
        ));
    }
    if !folder.join("statement").is_dir() && !folder.join("problem_statement").is_dir() {
        warnings.push(format!("{name} has no problem statement"));
    }
    let unknown: Vec<String> = list(folder)?
        .iter()
        .filter(|path| path.is_dir())
        .map(|path| file_name(path))
        .filter(|name| !FOLDERS.contains(&name.as_str()))
        .collect();
    if !unknown.is_empty() {
        let unknown = unknown.join(", ");
        warnings.push(format!("{name} has unknown folders, ignored: {unknown}"));
    }
    Ok(())
}

fn check_submissions(folder: &Path, submissions: &[Submission], notes: &mut Notes) -> Result<()> {
    let shown = text::path(folder);
    if submissions.is_empty() {
        fail!("{shown} has no submissions; add one to submissions/accepted/");
    }
    if !submissions
        .iter()
        .any(|submission| submission.expectation.intent == Intent::Correct)
    {
        notes.errors.push(format!(
            "{shown} has no accepted submission, so nothing checks its answers; add one"
        ));
    }
    Ok(())
}

/// Where a case can be added by hand: not among groups, and not if `generators.yaml` lists the
/// cases.
fn folder_for_new_cases(
    folder: &Path,
    metadata: &Metadata,
    root: &data::Folder,
) -> Option<PathBuf> {
    let secret = root.folders.iter().find(|child| child.name == "secret");
    let is_plain = secret.is_none_or(|secret| !secret.folders.iter().any(|group| group.has_yaml));
    let takes_cases = is_plain && !metadata.is(Kind::Scoring) && !generators::file(folder).exists();
    takes_cases.then(|| folder.join("data/secret"))
}

fn home(folder: &Path, metadata: &Metadata) -> Result<Home> {
    let mut statement = list(&folder.join("statement"))?;
    statement.extend(list(&folder.join("problem_statement"))?);
    for name in ["problem.pdf", "problem.html", "problem.txt"] {
        statement.extend(Some(folder.join(name)).filter(|file| file.is_file()));
    }
    Ok(Home {
        folder: folder.to_owned(),
        title: metadata.title.clone(),
        statement,
        ..Home::default()
    })
}

/// The names that a package's files may have. A contest system acts as if no others were there.
const NAME_RULE: &str =
    "letters a to z, digits, `_`, `.` and `-`, with neither of the last two first";

pub fn is_valid_name(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
    (1..=255).contains(&name.len()) && !name.starts_with(['.', '-']) && name.bytes().all(is_allowed)
}

fn name_warning(path: &Path) -> Option<String> {
    if is_valid_name(&file_name(path)) {
        return None;
    }
    let shown = text::path(path);
    Some(format!(
        "{shown} has a name that a contest system ignores; use only {NAME_RULE}"
    ))
}
