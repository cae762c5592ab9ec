//! Adds `data/`: the cases, and the YAML files that give their groups' points and arguments.
//!
//! A 2025-09 package can say all of that directly, with a `test_group.yaml` for each group.
//!
//! DOMjudge gives a folder of cases its `accept_score` once, if they all pass, and knows of no
//! dependency. So a case that earns points by itself gets a folder of its own, and a group with
//! needs is the minimum of its own cases and of copies of theirs.

use std::path::Path;

use walkdir::WalkDir;

use super::groups::{Group, SAMPLE, SECRET};
use super::package::{Export, Package};
use super::validators::OutputCheck;
use super::yaml::Yaml;
use super::{Format, names};
use crate::model::{Case, Claim, Context, Result, SubtaskScoring, fail};
use crate::text;

const ARGUMENT_KEYS: [&str; 3] = ["args", "input_validator_args", "output_validator_args"];

pub fn add(export: &Export<'_>, package: &mut Package) -> Result<()> {
    match export.format {
        Format::Kattis => add_kattis_cases(export, package)?,
        Format::Domjudge => DomjudgeWriter { export, package }.add_cases()?,
    }
    add_counterexamples(export, package);
    Ok(())
}

/// DOMjudge passes over these folders, but `verify` reads them in a package of either kind.
fn add_counterexamples(export: &Export<'_>, package: &mut Package) {
    let problem = export.problem;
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
        let stem = format!("data/{folder}/{}", names::plain(&case.name));
        package.add_copy(format!("{stem}.in"), &case.input, problem.normalize);
        for (extension, file) in [("ans", case.answer.as_ref()), ("out", output)] {
            if let Some(file) = file {
                package.add_copy(format!("{stem}.{extension}"), file, problem.normalize);
            }
        }
        let mut settings = Yaml::default();
        let arguments = export.validation.input_arguments(case);
        match export.format {
            Format::Kattis => settings.list("input_validator_args", &arguments),
            Format::Domjudge => settings.words("input_validator_flags", &arguments),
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
        OutputCheck::Wrapped => validation.wrapper_arguments(export.problem, case, group.scoring),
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

struct DomjudgeWriter<'a> {
    export: &'a Export<'a>,
    package: &'a mut Package,
}

impl DomjudgeWriter<'_> {
    fn add_cases(&mut self) -> Result<()> {
        for group in self.export.groups.with_cases() {
            self.add_group(group)?;
        }
        if let Some(points) = self.export.groups.points {
            self.add_parent("data", "sum", points);
            self.add_parent(&format!("data/{SECRET}"), "sum", points);
        }
        Ok(())
    }

    fn add_group(&mut self, group: &Group<'_>) -> Result<()> {
        let folder = format!("data/{}", group.folder);
        let needed = self.export.groups.needed_by(group);
        if needed.is_empty() {
            return self.add_own_cases(&folder, group);
        }
        self.add_parent(&folder, "min", group.points);
        let names = names::in_order(needed.iter().map(|other| other.name.as_str()));
        for (name, other) in names.into_iter().zip(needed) {
            let copies = Group {
                points: group.points,
                scoring: SubtaskScoring::All,
                ..other.clone()
            };
            self.add_own_cases(&format!("{folder}/needs-{name}"), &copies)?;
        }
        self.add_own_cases(&format!("{folder}/own"), group)
    }

    fn add_own_cases(&mut self, folder: &str, group: &Group<'_>) -> Result<()> {
        let cases: Vec<_> = group.named_cases().collect();
        // Once cases have scores of their own, DOMjudge leaves a failed one out of a minimum.
        let aggregation = match group.scoring {
            SubtaskScoring::All if !self.export.accepts_partial_credit() => {
                return self.add_leaf(folder, &cases, group);
            }
            SubtaskScoring::All | SubtaskScoring::Min => "min",
            SubtaskScoring::Each => "avg",
        };
        self.add_parent(folder, aggregation, group.points);
        for one in cases.chunks(1) {
            let (name, _) = &one[0];
            self.add_leaf(&format!("{folder}/{name}"), one, group)?;
        }
        Ok(())
    }

    fn add_parent(&mut self, folder: &str, aggregation: &str, points: f64) {
        let settings = legacy_scoring("continue", aggregation, points);
        self.package
            .add_yaml(format!("{folder}/testdata.yaml"), settings);
    }

    /// A folder of cases that earns the points of `group` if they all pass.
    fn add_leaf(
        &mut self,
        folder: &str,
        cases: &[(String, &Case)],
        group: &Group<'_>,
    ) -> Result<()> {
        let points = group.points;
        let Export {
            problem,
            validation,
            groups,
            ..
        } = self.export;
        let mut settings = Yaml::default();
        if groups.points.is_some() {
            settings = legacy_scoring("break", "min", points);
            settings.plain("accept_score", points);
        }
        settings.words("input_validator_flags", &self.input_flags(folder, cases));
        if matches!(validation.output, OutputCheck::Wrapped) {
            let flags = shared_arguments(cases, |case| {
                let mut flags = validation.wrapper_arguments(problem, case, group.scoring);
                if self.export.accepts_partial_credit() {
                    flags.push(format!("worth={points}"));
                }
                flags
            });
            let Some(flags) = flags else {
                fail!(
                    "the checker needs other arguments for each case of {folder}, or one with a blank, and DOMjudge passes neither; keep the samples in one group, with a plain name"
                );
            };
            if !flags.is_empty() && problem.check.interactor.is_some() {
                fail!(
                    "the checker or the interactor reads a case's group or gives partial credit, and DOMjudge tells an interactor neither a case's group nor its points; export a Kattis package"
                );
            }
            settings.words("output_validator_flags", &flags);
        }
        self.package
            .add_yaml(format!("{folder}/testdata.yaml"), settings);
        for (name, case) in cases {
            self.package
                .add_case(&format!("{folder}/{name}"), case, problem.normalize);
        }
        Ok(())
    }

    /// The input validator's arguments that hold for all the cases of a folder. Any other is a loss.
    fn input_flags(&mut self, folder: &str, cases: &[(String, &Case)]) -> Vec<String> {
        let validation = &self.export.validation;
        let losses = &mut self.package.losses;
        let own = shared_arguments(cases, |case| validation.own_input_arguments(case));
        if own.is_none() {
            losses.push(format!(
                "the validator's arguments for {folder} do not fit one list of words"
            ));
        }
        let mut flags = own.unwrap_or_default();
        let mut groups = Vec::new();
        for (_, case) in cases {
            groups.extend(validation.spec_groups(case));
        }
        groups.sort();
        for members in groups.chunk_by(|a, b| a == b) {
            let (name, argument) = members[0];
            if members.len() == cases.len() {
                flags.push(argument.clone());
            } else {
                losses.push(format!(
                    "the spec's [{name}] is for only some cases of {folder}, and DOMjudge validates them all alike"
                ));
            }
        }
        flags
    }
}

fn legacy_scoring(on_reject: &str, aggregation: &str, points: f64) -> Yaml {
    let mut settings = Yaml::default();
    settings.plain("on_reject", on_reject);
    settings.plain("grader_flags", aggregation);
    settings.text("range", &format!("0 {points}"));
    settings
}

/// The arguments that all the cases have, if they survive being joined by blanks.
fn shared_arguments(
    cases: &[(String, &Case)],
    of: impl Fn(&Case) -> Vec<String>,
) -> Option<Vec<String>> {
    let mut lists = cases.iter().map(|(_, case)| of(case));
    let first = lists.next()?;
    let is_word = |word: &String| !word.is_empty() && !word.contains(char::is_whitespace);
    (first.iter().all(is_word) && lists.all(|other| other == first)).then_some(first)
}
