//! Kattis/ICPC problem packages, `legacy` and `2025-09`. Nothing is ever written into one.
//!
//! Real packages bend the format. What cannot change a verdict gets a warning; what can is an error.

mod data;
mod flags;
mod groups;
mod metadata;
mod submissions;
mod yaml;

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Settings, file_name, list};
use crate::model::{
    Bundle, Check, Limits, Notes, Problem, Protocol, Result, Source, Validator, fail, is_header,
};
use crate::text;
use metadata::Metadata;

#[rustfmt::skip]
const FOLDERS: [&str; 19] = [
    "data", "submissions", "statement", "problem_statement", "solution", "attachments", "generators", "include", "graders",
    "input_validators", "input_format_validators", "output_validator", "output_validators", "static_validator",
    "answer_validators", "input_visualizer", "output_visualizer", "visualizers", "problem_slide",
];

pub struct Package {
    pub problem: Problem,
    pub compile_time: Duration,
}

fn is_package(folder: &Path) -> bool {
    folder.join("problem.yaml").is_file()
        || (folder.join("data/secret").is_dir() && folder.join("submissions").is_dir())
}

/// `folder` if it is a package; otherwise those in it, or in its folders for rounds or divisions.
pub fn find(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut level = vec![folder.to_owned()];
    let mut packages = Vec::new();
    for _ in 0..3 {
        let (found, others): (Vec<PathBuf>, Vec<PathBuf>) = level
            .into_iter()
            .filter(|path| path.is_dir())
            .partition(|path| is_package(path));
        packages.extend(found);
        level = others
            .iter()
            .map(|folder| list(folder))
            .collect::<Result<Vec<_>>>()?
            .concat();
    }
    Ok(packages)
}

/// Of `flags`, the three limits apply.
pub fn load(folder: &Path, name: String, flags: &Settings, notes: &mut Notes) -> Result<Package> {
    let (metadata, shown) = (Metadata::read(folder, notes)?, text::path(folder));
    if metadata.is("submit-answer") || folder.join("static_validator").exists() {
        fail!(
            "{shown} is a submit-answer problem or has a static validator; the runner judges neither"
        );
    }
    if !folder.join("problem.yaml").exists() {
        notes.warnings.push(format!(
            "{name} has no problem.yaml, so it is judged by the legacy format's defaults"
        ));
    }
    if !["statement", "problem_statement"]
        .iter()
        .any(|name| folder.join(name).is_dir())
    {
        notes
            .warnings
            .push(format!("{name} has no problem statement"));
    }
    let unknown: Vec<String> = list(folder)?
        .iter()
        .filter(|path| path.is_dir())
        .map(|path| file_name(path))
        .filter(|name| !FOLDERS.contains(&name.as_str()))
        .collect();
    notes.warnings.extend((!unknown.is_empty()).then(|| {
        format!(
            "{name} has unknown folders, ignored: {}",
            unknown.join(", ")
        )
    }));

    let check = check(folder, &metadata, notes)?;
    let mut reader = data::Reader {
        metadata: &metadata,
        has_own_validator: !check.needs_answer(),
        notes,
        cases: Vec::new(),
        visited: 0,
    };
    let (root, counterexamples) = reader.read(&folder.join("data"))?;
    let cases = reader.cases;
    if !root.folders.iter().any(|folder| folder.name == "secret") {
        fail!("{shown} has no cases in data/secret; generate or add them");
    }
    let submissions = submissions::read(folder, &metadata, &cases, notes)?;
    if submissions.is_empty() {
        fail!("{shown} has no submissions; add one to submissions/accepted/");
    }
    if !submissions
        .iter()
        .any(|submission| submission.expectation.label == "accepted")
    {
        notes.errors.push(format!(
            "{shown} has no accepted submission, so nothing checks its answers; add one"
        ));
    }
    let mut graders = programs(folder, &["graders"], &metadata)?;
    if graders.len() > 1 {
        fail!("{shown}/graders holds more than one program; keep one");
    }
    let validator = |source: Source| {
        let is_script = source
            .path()
            .extension()
            .is_some_and(|extension| extension == "ctd" || extension == "viva");
        Validator {
            valid_statuses: if is_script { &[0, 42] } else { &[42] },
            source,
        }
    };
    let scoring = groups::scoring(&root, &metadata, graders.pop())?;
    let stderr_is_output = matches!(scoring, crate::model::Scoring::Package { .. });
    let problem = Problem {
        limits: Limits {
            time: flags.time_limit.map_or(metadata.limits.time, |time| time.0),
            memory: flags
                .memory_limit
                .map_or(metadata.limits.memory, |size| size.0),
            output: flags
                .output_limit
                .map_or(metadata.limits.output, |size| size.0),
        },
        timing: crate::model::Timing {
            infer: metadata.timing.infer && flags.time_limit.is_none(),
            ..metadata.timing
        },
        validators: programs(
            folder,
            &["input_validators", "input_format_validators"],
            &metadata,
        )?
        .into_iter()
        .map(validator)
        .collect(),
        scoring,
        name,
        cases,
        submissions,
        check,
        counterexamples,
        rules: crate::model::Rules {
            missing_toolchain: crate::model::MissingToolchain::Skip,
            partial_credit: crate::model::PartialCredit::AsAwarded,
            stderr_is_output,
            comparison_is_fixed: true,
            programs_are_self_contained: true,
            seeks_clear_timeout: true,
            ..Default::default()
        },
        ..Problem::default()
    };
    check_validator_names(&problem)?;
    Ok(Package {
        problem,
        compile_time: metadata.compile_time,
    })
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
    let (shown, is_interactive) = (text::path(folder), metadata.is("interactive"));
    let is_needed = is_interactive || metadata.is("custom") || metadata.is("multi-pass");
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
    let paths = names
        .iter()
        .map(|name| entries(&package.join(name), metadata.is_legacy))
        .collect::<Result<Vec<_>>>()?
        .concat();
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

/// Whether a file among programs is plainly not one.
pub fn is_prose_or_header(path: &Path) -> bool {
    let name = file_name(path).to_lowercase();
    path.is_file()
        && (is_header(path) || name == "readme" || name.ends_with(".md") || name.ends_with(".txt"))
}
