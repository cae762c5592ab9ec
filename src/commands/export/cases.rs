//! Adds `data/`: the cases, and the YAML files that give their groups' points and arguments.
//!
//! A 2025-09 package can say all of that directly, with a `test_group.yaml` for each group. For the
//! other formats, [`testdata`] lays out the groups.

use std::io::{BufRead, BufReader};
use std::path::Path;

use walkdir::WalkDir;

use super::groups::{Group, SAMPLE, SECRET};
use super::package::{Export, Package};
use super::validators::OutputCheck;
use super::yaml::Yaml;
use super::{Format, names, testdata};
use crate::model::{Case, Claim, Context, Result, SubtaskScoring, fail};
use crate::{judge, text};

const ARGUMENT_KEYS: [&str; 3] = ["args", "input_validator_args", "output_validator_args"];

pub fn add(export: &Export<'_>, package: &mut Package) -> Result<()> {
    check_files(export, package)?;
    match export.format {
        Format::Kattis2025 => add_kattis_cases(export, package)?,
        Format::Kattis2023 | Format::Domjudge => testdata::add(export, package)?,
    }
    add_counterexamples(export, package);
    Ok(())
}

/// DOMjudge passes over these folders, but `verify` reads them in its package too.
fn add_counterexamples(export: &Export<'_>, package: &mut Package) {
    let problem = export.problem;
    let mut top = "data";
    if export.format == Format::Kattis2023 && !problem.counterexamples.is_empty() {
        // For problemtools, any folder in `data` but the two with cases is an error.
        top = "generators";
        let warning =
            "Kattis runs no tests of a validator or checker, so they are only kept, in generators/";
        package.warnings.push(warning.to_owned());
    }
    for example in &problem.counterexamples {
        let case = &example.case;
        let (folder, output) = match &example.claim {
            Claim::InvalidInput => ("invalid_input", None),
            Claim::InvalidAnswer => ("invalid_answer", None),
            Claim::InvalidOutput(output) => ("invalid_output", Some(output)),
            Claim::ValidOutput(output) => ("valid_output", Some(output)),
        };
        if output.is_some() && problem.check.interactor.is_some() {
            package.losses.push(format!(
                "{} tests the checker, which the package runs only after the interactor",
                case.name
            ));
            continue;
        }
        let stem = format!("{top}/{folder}/{}", names::plain(&case.name));
        package.add_copy(format!("{stem}.in"), &case.input, problem.normalize);
        for (extension, file) in [("ans", case.answer.as_ref()), ("out", output)] {
            if let Some(file) = file {
                package.add_copy(format!("{stem}.{extension}"), file, problem.normalize);
            }
        }
        let mut settings = Yaml::default();
        let arguments = export.validation.input_arguments(case);
        match export.format {
            Format::Kattis2025 => settings.list("input_validator_args", &arguments),
            _ => settings.words("input_validator_flags", &arguments),
        }
        package.add_yaml(format!("{stem}.yaml"), settings);
    }
}

fn add_kattis_cases(export: &Export<'_>, package: &mut Package) -> Result<()> {
    for group in export.groups.with_cases() {
        add_kattis_group(export, group, package)?;
    }
    add_strictness(export, package);
    if let Some(points) = export.groups.points {
        let mut settings = Yaml::default();
        settings.plain("max_score", points);
        package.add_yaml(format!("data/{SECRET}/test_group.yaml"), settings);
    }
    Ok(())
}

/// BAPCtools wants an answer to pass with other spacing and case of letters, unless these flags are
/// set for valid outputs. The package's own validators take no notice of them.
fn add_strictness(export: &Export<'_>, package: &mut Package) {
    if export.problem.check.interactor.is_some() {
        return;
    }
    let flags = match &export.validation.output {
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

fn add_kattis_group(export: &Export<'_>, group: &Group<'_>, package: &mut Package) -> Result<()> {
    let mut settings = Yaml::default();
    if export.groups.points.is_some() && group.folder != SAMPLE {
        add_kattis_scoring(export, group, &mut settings)?;
    }
    let cases = group.cases.iter();
    let arguments: Vec<_> = cases.map(|case| arguments(export, group, case)).collect();
    let is_shared: [bool; 3] =
        std::array::from_fn(|key| arguments.iter().all(|own| own[key] == arguments[0][key]));
    for (index, (name, case)) in group.named_cases().enumerate() {
        let stem = format!("data/{}/{name}", group.folder);
        package.add_case(&stem, case, export.problem.normalize);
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

fn add_kattis_scoring(export: &Export<'_>, group: &Group<'_>, settings: &mut Yaml) -> Result<()> {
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
    let needed = export.groups.needed_by(group).into_iter();
    let folders: Vec<String> = needed.map(|needed| needed.folder.clone()).collect();
    settings.list("require_pass", &folders);
    Ok(())
}

/// The value of each of [`ARGUMENT_KEYS`].
fn arguments(export: &Export<'_>, group: &Group<'_>, case: &Case) -> [Vec<String>; 3] {
    let validation = &export.validation;
    let for_output = match &validation.output {
        OutputCheck::Default(flags) => flags.clone(),
        OutputCheck::Comparer(_) => Vec::new(),
        OutputCheck::Wrapped => validation.wrapper_arguments(group.scoring),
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

/// Looks through the cases for what a judge would take otherwise than the runner does.
fn check_files(export: &Export<'_>, package: &mut Package) -> Result<()> {
    let problem = export.problem;
    let is_caseless = problem.check.needs_answer() && problem.check.comparison.ignore_case;
    let mut unfinished = Vec::new();
    for case in &problem.cases {
        let input = Survey::of(&case.input, problem.normalize)?;
        let answer = case.answer.as_ref();
        let answer = answer.map(|file| Survey::of(file, problem.normalize));
        let answer = answer.transpose()?.unwrap_or_default();
        if is_caseless && answer.has_other_letters {
            fail!(
                "the answer of {} has letters beyond ASCII, and a judge ignores the case of no others; remove `ignore_case`, or write a checker",
                case.name
            );
        }
        if input.lacks_line_end || answer.lacks_line_end {
            unfinished.push(&case.name);
        }
    }
    // Adding one could change what a validator or a solution does.
    if let Some(first) = unfinished.first().filter(|_| export.format.is_kattis()) {
        let cases = text::count(unfinished.len(), "case");
        package.warnings.push(format!(
            "the format wants every file to end with a newline, which is missing in {cases}, such as {first}; add it"
        ));
    }
    Ok(())
}

#[derive(Default)]
struct Survey {
    lacks_line_end: bool,
    /// Whether it has a letter beyond ASCII that comes in two cases.
    has_other_letters: bool,
}

impl Survey {
    fn of(path: &Path, normalize: bool) -> Result<Self> {
        let mut reader = BufReader::new(judge::open(path, normalize)?);
        let mut survey = Self::default();
        let mut line = Vec::new();
        while reader
            .read_until(b'\n', &mut line)
            .cannot_at("read", path)?
            > 0
        {
            survey.lacks_line_end = !line.ends_with(b"\n");
            if !line.is_ascii() {
                let has_cases =
                    |it: char| !it.is_ascii() && (it.is_lowercase() || it.is_uppercase());
                survey.has_other_letters |= String::from_utf8_lossy(&line).contains(has_cases);
            }
            line.clear();
        }
        Ok(survey)
    }
}
