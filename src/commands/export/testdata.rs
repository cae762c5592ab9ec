//! Lays out the cases as a tree of folders that `testdata.yaml` files score, as in the legacy format.
//!
//! Both problemtools and DOMjudge 10 score in this way, and neither knows of a group that needs
//! another. So a group with needs is the minimum of its own cases and of copies of theirs.
//!
//! They differ in two things. DOMjudge gives a folder of cases its `accept_score` only once, so
//! there a case that earns points by itself gets a folder of its own. And Kattis gives no points to
//! a submission that it rejects, so there every folder that has earned some must be accepted.

use super::groups::{Group, SAMPLE, SECRET};
use super::package::{Export, Package};
use super::validators::{self, OutputCheck};
use super::yaml::Yaml;
use super::{Format, names};
use crate::model::{Case, Result, SubtaskScoring, fail};

const GRADER: &str = include_str!("templates/grader.sh");
/// The folder of a group's own cases, beside the copies of those that it needs.
pub const OWN: &str = "own";

pub fn add(export: &Export<'_>, package: &mut Package) -> Result<()> {
    let mut writer = Writer { export, package };
    for group in export.groups.with_cases() {
        writer.add_group(group)?;
    }
    if let Some(points) = export.groups.points {
        writer.add_totals(points);
    }
    Ok(())
}

struct Writer<'a> {
    export: &'a Export<'a>,
    package: &'a mut Package,
}

impl Writer<'_> {
    fn is_for_kattis(&self) -> bool {
        self.export.format == Format::Kattis2023
    }

    fn add_totals(&mut self, points: f64) {
        let secret = format!("data/{SECRET}");
        if !self.is_for_kattis() {
            self.add_settings("data", self.scoring("continue", "sum", points));
            self.add_settings(&secret, self.scoring("continue", "sum", points));
            let warning = "DOMjudge 8 and 9 have no points, and judge this package as pass or fail";
            self.package.warnings.push(warning.to_owned());
            return;
        }
        // The default grader cannot tell a full score from a part, and would accept a submission
        // that fails only cases without points.
        let mut settings = Yaml::default();
        settings.plain("on_reject", "continue");
        settings.plain("grading", "custom");
        settings.text("grader_flags", &points.to_string());
        settings.text("range", &format!("0 {points}"));
        self.add_settings("data", settings.clone());
        self.add_settings(&secret, settings);
        validators::add_script("graders/total", GRADER, self.export, self.package);
    }

    fn add_group(&mut self, group: &Group<'_>) -> Result<()> {
        let folder = format!("data/{}", group.folder);
        let needed = self.export.groups.needed_by(group);
        if needed.is_empty() {
            return self.add_own_cases(&folder, group);
        }
        self.add_settings(&folder, self.scoring("break", "min", group.points));
        let names = names::in_order(needed.iter().map(|other| other.name.as_str()));
        for (name, other) in names.into_iter().zip(needed) {
            let copies = Group {
                points: group.points,
                scoring: SubtaskScoring::All,
                ..other.clone()
            };
            self.add_own_cases(&format!("{folder}/needs-{name}"), &copies)?;
        }
        self.add_own_cases(&format!("{folder}/{OWN}"), group)
    }

    fn add_own_cases(&mut self, folder: &str, group: &Group<'_>) -> Result<()> {
        let cases: Vec<_> = group.named_cases().collect();
        let whole = self.scoring("break", "min", group.points);
        // Once cases have scores of their own, DOMjudge leaves a failed one out of a minimum.
        let aggregation = match group.scoring {
            SubtaskScoring::Each if self.is_for_kattis() => {
                let shared = self.scoring("continue", "avg accept_if_any_accepted", group.points);
                return self.add_leaf(folder, &cases, group, shared);
            }
            _ if self.is_for_kattis() => return self.add_leaf(folder, &cases, group, whole),
            SubtaskScoring::All if !self.export.accepts_partial_credit() => {
                return self.add_leaf(folder, &cases, group, whole);
            }
            SubtaskScoring::All | SubtaskScoring::Min => "min",
            SubtaskScoring::Each => "avg",
        };
        self.add_settings(folder, self.scoring("continue", aggregation, group.points));
        for one in cases.chunks(1) {
            let (name, _) = &one[0];
            self.add_leaf(&format!("{folder}/{name}"), one, group, whole.clone())?;
        }
        Ok(())
    }

    /// A folder of cases, each of which is worth the points of `group`.
    fn add_leaf(
        &mut self,
        folder: &str,
        cases: &[(String, &Case)],
        group: &Group<'_>,
        mut settings: Yaml,
    ) -> Result<()> {
        let export = self.export;
        if export.groups.points.is_some() {
            settings.plain("accept_score", group.points);
        }
        settings.words("input_validator_flags", &self.input_flags(folder, cases));
        // DOMjudge has these in `problem.yaml`, where the draft has no place for them.
        if let OutputCheck::Default(flags) = &export.validation.output
            && self.is_for_kattis()
        {
            settings.words("output_validator_flags", flags);
        }
        if matches!(export.validation.output, OutputCheck::Wrapped)
            && export.accepts_partial_credit()
        {
            if !self.is_for_kattis() && export.problem.check.interactor.is_some() {
                fail!(
                    "the checker or the interactor gives partial credit, and DOMjudge does not tell an interactor what a case is worth; add --pass-fail, or export a Kattis package"
                );
            }
            let mut flags = export.validation.wrapper_arguments(group.scoring);
            flags.push(format!("worth={}", group.points));
            settings.words("output_validator_flags", &flags);
        }
        self.add_settings(folder, settings);
        for (name, case) in cases {
            let stem = format!("{folder}/{name}");
            self.package.add_case(&stem, case, export.problem.normalize);
        }
        Ok(())
    }

    /// The input validator's arguments that hold for all the cases of a folder. Any other is a loss.
    fn input_flags(&mut self, folder: &str, cases: &[(String, &Case)]) -> Vec<String> {
        let validation = &self.export.validation;
        let judge = self.export.format.name();
        let mut losses = Vec::new();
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
                    "the spec's [{name}] is for only some cases of {folder}, and {judge} validates them all alike"
                ));
            }
        }
        // A sample that is a secret case too gets its own arguments there.
        let secret = self.export.groups.secret.iter().flat_map(|it| &it.cases);
        let is_secret = |case: &Case| secret.clone().any(|other| other.input == case.input);
        if folder != format!("data/{SAMPLE}") || !cases.iter().all(|(_, case)| is_secret(case)) {
            self.package.losses.append(&mut losses);
        }
        flags
    }

    /// The keys by which a folder is scored. There are none in a package without points.
    fn scoring(&self, on_reject: &str, flags: &str, points: f64) -> Yaml {
        let mut settings = Yaml::default();
        if self.export.groups.points.is_none() {
            return settings;
        }
        settings.plain("on_reject", on_reject);
        if self.is_for_kattis() {
            // A folder inherits each key that it lacks.
            settings.plain("grading", "default");
            settings.plain("grader_flags", format!("first_error {flags}"));
        } else {
            settings.plain("grader_flags", flags);
        }
        settings.text("range", &format!("0 {points}"));
        settings
    }

    fn add_settings(&mut self, folder: &str, settings: Yaml) {
        let name = format!("{folder}/testdata.yaml");
        self.package.add_yaml(name, settings);
    }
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
