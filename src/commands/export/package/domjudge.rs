//! The cases and groups of a package for DOMjudge.
//!
//! DOMjudge gives a folder of cases its `accept_score` once, if they all pass, and knows of no
//! dependency. So a case that earns points by itself gets a folder of its own, and a group with
//! needs is the minimum of its own cases and of copies of theirs.

use super::groups::{Group, SECRET};
use super::validation::OutputCheck;
use super::yaml::Yaml;
use super::{Package, Plan, names};
use crate::model::{Case, Result, SubtaskScoring, fail};

struct Writer<'a> {
    plan: &'a Plan<'a>,
    package: &'a mut Package,
}

pub fn add_cases(plan: &Plan<'_>, package: &mut Package) -> Result<()> {
    let mut writer = Writer { plan, package };
    for group in plan.groups.all().filter(|group| !group.cases.is_empty()) {
        writer.add_group(group)?;
    }
    if let Some(points) = plan.groups.points {
        writer.add_parent("data", "sum", points);
        writer.add_parent(&format!("data/{SECRET}"), "sum", points);
    }
    Ok(())
}

impl Writer<'_> {
    fn add_group(&mut self, group: &Group<'_>) -> Result<()> {
        let folder = format!("data/{}", group.folder);
        let needed = self.plan.groups.needed_by(group);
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
            SubtaskScoring::All if !self.plan.accepts_partial_credit() => {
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
        let settings = scoring("continue", aggregation, points);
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
        let Plan {
            problem,
            validation,
            groups,
            ..
        } = self.plan;
        let mut settings = Yaml::default();
        if groups.points.is_some() {
            settings = scoring("break", "min", points);
            settings.plain("accept_score", points);
        }
        match shared(cases, |case| validation.input_arguments(case)) {
            Some(flags) => settings.words("input_validator_flags", &flags),
            None => self.package.losses.push(format!(
                "the validator's arguments for {folder} do not fit one list of words"
            )),
        }
        if matches!(validation.output, OutputCheck::Wrapped) {
            let flags = shared(cases, |case| {
                let mut flags = validation.wrapper_arguments(problem, case, group.scoring);
                if self.plan.accepts_partial_credit() {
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
}

fn scoring(on_reject: &str, aggregation: &str, points: f64) -> Yaml {
    let mut settings = Yaml::default();
    settings.plain("on_reject", on_reject);
    settings.plain("grader_flags", aggregation);
    settings.text("range", &format!("0 {points}"));
    settings
}

/// The arguments that all the cases have, if they survive being joined by blanks.
fn shared(cases: &[(String, &Case)], of: impl Fn(&Case) -> Vec<String>) -> Option<Vec<String>> {
    let mut lists = cases.iter().map(|(_, case)| of(case));
    let first = lists.next()?;
    let is_word = |word: &String| !word.is_empty() && !word.contains(char::is_whitespace);
    (first.iter().all(is_word) && lists.all(|other| other == first)).then_some(first)
}
