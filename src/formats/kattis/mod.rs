//! Kattis/ICPC problem packages, `legacy` and `2025-09`. Nothing is ever written into one.
//!
//! Real packages bend the format. What cannot change a verdict gets a warning; what can is an error.

mod data;
mod expectations;
mod flags;
mod groups;
mod keys;
mod legacy_groups;
mod metadata;
mod submissions;
mod toolchain;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::packages::{LoadRequest, PackageFormat};
use super::submissions::is_prose_or_header;
use super::{Settings, file_name, list};
use crate::model::{
    Bundle, Check, Intent, Limits, MissingToolchain, Notes, PartialCredit, Problem, Protocol,
    Result, Rules, Source, Submission, Timing, Validator, fail, is_header,
};
use crate::text;
use keys::Kind;
use metadata::Metadata;

const FOLDERS: [&str; 19] = [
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
    folder.join("problem.yaml").is_file()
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
    let check = check(folder, &metadata, notes)?;
    let has_own_validator = !check.needs_answer();
    let data = data::read(&folder.join("data"), &metadata, has_own_validator, notes)?;
    if !data
        .root
        .folders
        .iter()
        .any(|folder| folder.name == "secret")
    {
        fail!("{shown} has no cases in data/secret; generate or add them");
    }
    let submissions = submissions::read(folder, &metadata, &data.cases, notes)?;
    check_submissions(folder, &submissions, notes)?;
    let scoring = groups::scoring(&data.root, &metadata, grader(folder, &metadata)?)?;
    let problem = Problem {
        name: name.to_owned(),
        limits: limits(metadata.limits, flags),
        timing: Timing {
            infer: metadata.timing.infer && flags.time_limit.is_none(),
            ..metadata.timing
        },
        validators: input_validators(folder, &metadata)?,
        rules: rules(request, &metadata, &data.root)?,
        scoring,
        cases: data.cases,
        submissions,
        check,
        counterexamples: data.counterexamples,
        ..Problem::default()
    };
    check_validator_names(&problem)?;
    Ok(problem)
}

fn rules(request: &LoadRequest<'_>, metadata: &Metadata, root: &data::Folder) -> Result<Rules> {
    Ok(Rules {
        toolchain: Arc::new(toolchain::adapt(request.toolchain, metadata.compile_time)),
        missing_toolchain: MissingToolchain::Skip,
        partial_credit: PartialCredit::AsAwarded,
        stderr_is_output: !groups::has_legacy_scoring(root, metadata)?,
        comparison_is_fixed: true,
        programs_are_self_contained: true,
        seeks_clear_timeout: true,
        tries_junk: true,
        ..Rules::default()
    })
}

fn limits(stated: Limits, flags: &Settings) -> Limits {
    Limits {
        time: flags.time_limit.map_or(stated.time, |time| time.0),
        memory: flags.memory_limit.map_or(stated.memory, |size| size.0),
        output: flags.output_limit.map_or(stated.output, |size| size.0),
    }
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

fn grader(folder: &Path, metadata: &Metadata) -> Result<Option<Source>> {
    let mut graders = programs(folder, &["graders"], metadata)?;
    if graders.len() > 1 {
        let shown = text::path(folder);
        fail!("{shown}/graders holds more than one program; keep one");
    }
    Ok(graders.pop())
}

fn input_validators(folder: &Path, metadata: &Metadata) -> Result<Vec<Validator>> {
    let names = ["input_validators", "input_format_validators"];
    let mut validators = Vec::new();
    for source in programs(folder, &names, metadata)? {
        let extension = source.path().extension().unwrap_or_default();
        let is_script = extension == "ctd" || extension == "viva";
        validators.push(Validator {
            takes_arguments: extension != "ctd",
            valid_statuses: if is_script { &[0, 42] } else { &[42] },
            source,
        });
    }
    Ok(validators)
}

/// Arguments for a misspelt validator would leave the real one checking less than was meant.
fn check_validator_names(problem: &Problem) -> Result<()> {
    let known: Vec<String> = problem
        .validators
        .iter()
        .flat_map(Validator::names)
        .collect();
    for case in &problem.cases {
        let mut names = case
            .options
            .iter()
            .flat_map(|options| options.validator_args.keys());
        if let Some(name) = names.find(|name| !name.is_empty() && !known.contains(name)) {
            fail!(
                "the input validator arguments of {} name `{}`, and there is no such validator",
                text::path(&case.input),
                text::name(name)
            );
        }
    }
    Ok(())
}

fn check(folder: &Path, metadata: &Metadata, notes: &mut Notes) -> Result<Check> {
    let mut validators = programs(folder, &["output_validators"], metadata)?;
    let single = folder.join("output_validator");
    match &entries(&single, metadata.is_legacy)?[..] {
        [] => {}
        // The drafts kept the program in a folder of its own in there.
        [inner] if inner.is_dir() => validators.push(program(inner.clone(), Vec::new(), metadata)),
        _ => validators.push(program(single, Vec::new(), metadata)),
    }
    let shown = text::path(folder);
    let is_interactive = metadata.is(Kind::Interactive);
    let is_needed = is_interactive || metadata.is(Kind::Custom) || metadata.is(Kind::MultiPass);
    if is_needed && validators.is_empty() {
        fail!("{shown}/problem.yaml calls for an output validator, and there is none; add it");
    }
    if is_interactive && validators.len() > 1 {
        fail!("{shown} is interactive, and has more than one output validator; keep one");
    }
    if metadata.is_legacy && !is_needed && !validators.is_empty() {
        notes.warnings.push(format!(
            "{shown} has an output validator that is not used, as problem.yaml lacks `validation: custom`"
        ));
        validators.clear();
    }
    let interactor = if is_interactive {
        validators.pop()
    } else {
        None
    };
    Ok(Check {
        checkers: validators,
        interactor,
        protocol: Protocol::Kattis,
        limits: metadata.validation_limits,
        passes: metadata.passes,
        ..Check::default()
    })
}

/// The programs in the package's folders `names`. Headers that lie among them are theirs to use.
fn programs(package: &Path, names: &[&str], metadata: &Metadata) -> Result<Vec<Source>> {
    let mut paths = Vec::new();
    for name in names {
        paths.extend(entries(&package.join(name), metadata.is_legacy)?);
    }
    let headers: Vec<PathBuf> = paths
        .iter()
        .filter(|path| is_header(path))
        .cloned()
        .collect();
    Ok(paths
        .into_iter()
        .filter(|path| !is_prose_or_header(path))
        .map(|path| program(path, headers.clone(), metadata))
        .collect())
}

fn program(path: PathBuf, headers: Vec<PathBuf>, metadata: &Metadata) -> Source {
    let companions = if path.is_dir() { Vec::new() } else { headers };
    Source::Bundle(Box::new(Bundle {
        path,
        companions,
        constants: metadata.constants.clone(),
        scripts: true,
        ..Bundle::default()
    }))
}

fn entries(folder: &Path, is_legacy: bool) -> Result<Vec<PathBuf>> {
    let mut entries = list(folder)?;
    entries.retain(|path| is_legacy || !file_name(path).starts_with('-'));
    Ok(entries)
}
