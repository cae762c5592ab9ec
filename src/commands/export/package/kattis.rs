//! The cases and groups of a 2025-09 package.

use std::path::Path;

use walkdir::WalkDir;

use super::groups::{Group, SAMPLE, SECRET};
use super::validation::OutputCheck;
use super::yaml::Yaml;
use super::{Package, Plan, names};
use crate::model::{Case, Context, Result, SubtaskScoring, fail};
use crate::text;

const ARGUMENT_KEYS: [&str; 3] = ["args", "input_validator_args", "output_validator_args"];

pub fn add_cases(plan: &Plan<'_>, package: &mut Package) -> Result<()> {
    for group in plan.groups.all().filter(|group| !group.cases.is_empty()) {
        add_group(plan, group, package)?;
    }
    add_strictness(plan, package);
    if let Some(points) = plan.groups.points {
        let mut settings = Yaml::default();
        settings.plain("max_score", points);
        package.add_yaml(format!("data/{SECRET}/test_group.yaml"), settings);
    }
    Ok(())
}

/// BAPCtools wants an answer to pass with other spacing and case of letters, unless these flags are
/// set for valid outputs. The package's own validators take no notice of them.
fn add_strictness(plan: &Plan<'_>, package: &mut Package) {
    if plan.problem.check.interactor.is_some() {
        return;
    }
    let flags = match &plan.validation.output {
        OutputCheck::Default(flags) => flags.clone(),
        _ => vec![
            "case_sensitive".to_owned(),
            "space_change_sensitive".to_owned(),
        ],
    };
    let mut settings = Yaml::default();
    settings.list("output_validator_args", &flags);
    package.add_yaml("data/valid_output/test_group.yaml".to_owned(), settings);
}

fn add_group(plan: &Plan<'_>, group: &Group<'_>, package: &mut Package) -> Result<()> {
    let mut settings = Yaml::default();
    if plan.groups.points.is_some() && group.folder != SAMPLE {
        add_scoring(plan, group, &mut settings)?;
    }
    let cases = group.cases.iter();
    let arguments: Vec<_> = cases.map(|case| arguments(plan, group, case)).collect();
    let is_shared: [bool; 3] =
        std::array::from_fn(|key| arguments.iter().all(|own| own[key] == arguments[0][key]));
    for (index, (name, case)) in group.named_cases().enumerate() {
        let stem = format!("data/{}/{name}", group.folder);
        package.add_case(&stem, case, plan.problem.normalize);
        let mut own_settings = Yaml::default();
        for (key, name) in ARGUMENT_KEYS.into_iter().enumerate() {
            if !is_shared[key] {
                own_settings.list(name, &arguments[index][key]);
            } else if index == 0 {
                settings.list(name, &arguments[index][key]);
            }
        }
        package.add_yaml(format!("{stem}.yaml"), own_settings);
        if let Some(files) = case.options.as_ref().and_then(|own| own.files.as_ref()) {
            add_files(&format!("{stem}.files"), files, package)?;
        }
    }
    // If one folder of `secret` has this file, then all must have it.
    if settings.is_empty() && group.folder != SAMPLE && group.folder != SECRET {
        settings.plain("args", "[]");
    }
    package.add_yaml(format!("data/{}/test_group.yaml", group.folder), settings);
    Ok(())
}

fn add_scoring(plan: &Plan<'_>, group: &Group<'_>, settings: &mut Yaml) -> Result<()> {
    if group.points.fract() != 0.0 {
        fail!(
            "the group `{}` is worth {} points, and a Kattis package has only whole points; scale them all, or add --pass-fail",
            group.name,
            group.points
        );
    }
    settings.plain("max_score", group.points);
    let aggregation = match group.scoring {
        SubtaskScoring::All => "pass-fail",
        SubtaskScoring::Each => "sum",
        SubtaskScoring::Min => "min",
    };
    settings.plain("score_aggregation", aggregation);
    let needed = plan.groups.needed_by(group).into_iter();
    let folders: Vec<String> = needed.map(|needed| needed.folder.clone()).collect();
    settings.list("require_pass", &folders);
    Ok(())
}

/// The value of each of [`ARGUMENT_KEYS`].
fn arguments(plan: &Plan<'_>, group: &Group<'_>, case: &Case) -> [Vec<String>; 3] {
    let validation = &plan.validation;
    let for_output = match &validation.output {
        OutputCheck::Default(flags) => flags.clone(),
        OutputCheck::Comparer(_) => Vec::new(),
        OutputCheck::Wrapped => validation.wrapper_arguments(plan.problem, case, group.scoring),
    };
    let for_solution = case.options.as_ref().map(|options| options.args.clone());
    let for_input = validation.input_arguments(case);
    [for_solution.unwrap_or_default(), for_input, for_output]
}

/// A solution opens these by name, so none can be renamed or left out.
fn add_files(place: &str, folder: &Path, package: &mut Package) -> Result<()> {
    for entry in WalkDir::new(folder).follow_links(true).min_depth(1) {
        let entry = entry.cannot_at("read", folder)?;
        let parts: Vec<String> = entry.relative_path().iter().map(text::name).collect();
        let shown = text::path(entry.path());
        if !parts.iter().all(|part| names::is_valid(part)) {
            fail!(
                "{shown} has a name that a judge ignores; use only letters a to z, digits, `_`, `.` and `-`"
            );
        }
        if entry.file_type().is_file() {
            package.add_copy(format!("{place}/{}", parts.join("/")), entry.path(), false);
        } else if entry
            .path()
            .read_dir()
            .is_ok_and(|mut inner| inner.next().is_none())
        {
            fail!("{shown} is an empty folder, which a package does not keep; put a file in it");
        }
    }
    Ok(())
}
