//! A package's solutions, and what their tags expect of them.

use super::description::Description;
use super::groups::Group;
use super::programs::Programs;
use super::xml::Element;
use crate::model::Verdict::{
    self, Accepted, MemoryLimit, OutputLimit, RuntimeError, TimeLimit, WrongAnswer,
};
use crate::model::{Bound, Expectation, Notes, Result, Rule, Source, Submission};
use crate::text::{self, file_name};

const SOLUTIONS: &str = "assets/solutions/solution";

/// The failures that a tag allows, and whether one of them must occur.
struct Meaning {
    failures: &'static [Verdict],
    must_fail: bool,
}

impl Meaning {
    fn of(tag: &str) -> Option<Self> {
        let failures: &[Verdict] = match tag {
            "main" | "accepted" => &[],
            "wrong-answer" | "presentation-error" => &[WrongAnswer],
            "time-limit-exceeded" | "time-limit-exceeded-or-accepted" => &[TimeLimit],
            "memory-limit-exceeded" => &[MemoryLimit],
            "time-limit-exceeded-or-memory-limit-exceeded" => &[TimeLimit, MemoryLimit],
            "runtime-error" => &[RuntimeError],
            "rejected" | "failed" => &[
                WrongAnswer,
                TimeLimit,
                MemoryLimit,
                OutputLimit,
                RuntimeError,
            ],
            _ => return None,
        };
        Some(Self {
            failures,
            must_fail: !failures.is_empty() && tag != "time-limit-exceeded-or-accepted",
        })
    }

    fn rule(&self) -> Rule {
        let bound = match self.failures {
            [] => Bound::Lower,
            [TimeLimit] if self.must_fail => Bound::Upper,
            _ => Bound::Neither,
        };
        // A rule that bars no verdict lets judging stop at the first failure.
        let bars_some = !self.failures.contains(&OutputLimit);
        Rule {
            permitted: bars_some.then(|| [&[Accepted], self.failures].concat()),
            required: self.must_fail.then(|| self.failures.to_vec()),
            bound,
            ..Rule::default()
        }
    }
}

/// The solution that writes the answers.
pub fn main(description: &Description<'_>, programs: &Programs<'_>) -> Result<Option<Source>> {
    let mut solutions = description.root.all(SOLUTIONS).into_iter();
    let main = solutions.find(|solution| solution.attribute("tag") == Some("main"));
    main.map(|solution| programs.of(solution)).transpose()
}

/// `problem` is the problem's name, which starts those of its solutions.
pub fn read(
    description: &Description<'_>,
    programs: &Programs<'_>,
    problem: &str,
    groups: &[Group],
    notes: &mut Notes,
) -> Result<Vec<Submission>> {
    let mut submissions = Vec::new();
    for solution in description.root.all(SOLUTIONS) {
        let source = programs.of(solution)?;
        let name = format!("{problem}/solutions/{}", file_name(source.path()));
        let tag = solution.attribute("tag").unwrap_or_default();
        match expectation(solution, tag, groups) {
            Some(expectation) => submissions.push(Submission {
                expectation,
                ..Submission::solution(name, source)
            }),
            None if tag == "do-not-run" => {}
            None => notes.skipped.push(format!(
                "{name} has the tag `{}`, which is not known",
                text::name(tag)
            )),
        }
    }
    Ok(submissions)
}

fn expectation(solution: &Element, tag: &str, groups: &[Group]) -> Option<Expectation> {
    let meaning = Meaning::of(tag)?;
    let has_group_tags = groups
        .iter()
        .any(|group| group_tag(solution, group).is_some());
    if !has_group_tags && meaning.failures.is_empty() {
        return Some(Expectation::accepted());
    }
    if !has_group_tags {
        return Some(Expectation::flawed(tag, vec![meaning.rule()]));
    }
    let mut rules = Vec::new();
    let mut failures = meaning.failures.to_vec();
    for group in groups {
        let own = group_tag(solution, group);
        let mut rule = own.as_ref().unwrap_or(&meaning).rule();
        // A group whose dependency fails is not judged, so no failure can be asked of it.
        if own.is_none() || !group.needs.is_empty() {
            rule.required = None;
            rule.bound = Bound::Neither;
        }
        rule.cases = Some(group.folder.clone());
        rules.push(rule);
        for failure in own.map_or(&[][..], |own| own.failures) {
            if !failures.contains(failure) {
                failures.push(*failure);
            }
        }
    }
    rules.push(Rule {
        required: meaning.must_fail.then_some(failures),
        ..Rule::default()
    });
    Some(Expectation::flawed(tag, rules))
}

/// The meaning of the extra tag that `solution` has for `group`.
fn group_tag(solution: &Element, group: &Group) -> Option<Meaning> {
    let name = group.name.as_deref()?;
    let mut extras = solution.all("extra-tags/extra-tag").into_iter();
    let extra = extras.find(|extra| extra.attribute("group") == Some(name))?;
    Meaning::of(extra.attribute("tag")?)
}
