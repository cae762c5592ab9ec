//! Puts tests in folders, and turns groups and points into subtasks.
//!
//! Polygon numbers its tests and tags each with a group and points, while the runner scores folders
//! of cases that are worth the same. So each group becomes a folder, and one whose tests differ in
//! worth gets a folder inside it for each worth, such as `large/worth-7`.

use std::collections::BTreeSet;

use super::description::{Description, Element};
use super::testset::Test;
use crate::formats::cases::sort_by_name;
use crate::model::{Case, Result, Subtask, SubtaskScoring};

const SAMPLES: &str = "sample";
/// The folder of the tests that are in no group.
const UNGROUPED: &str = "tests";

pub struct Group {
    /// Its name in the package. The tests that are in no group have none.
    pub name: Option<String>,
    /// The folder that starts the names of its cases.
    pub folder: String,
    /// The names of the groups that must pass first, directly or not.
    pub needs: BTreeSet<String>,
    /// What it is worth, if it is scored as a whole and not test by test.
    whole_points: Option<f64>,
    tests: Vec<Test>,
}

/// The tests of a group that are scored alike.
struct Part<'a> {
    folder: String,
    tests: Vec<&'a Test>,
}

impl Group {
    fn points(&self) -> f64 {
        let sum = self.tests.iter().map(|test| test.points).sum();
        self.whole_points.unwrap_or(sum)
    }

    /// The cases of a subtask are worth the same, so tests that are not go in folders apart.
    fn parts(&self) -> Vec<Part<'_>> {
        let mut parts: Vec<Part<'_>> = Vec::new();
        for test in &self.tests {
            let is_alike = |part: &&mut Part<'_>| {
                self.whole_points.is_some() || part.tests[0].points == test.points
            };
            match parts.iter_mut().find(is_alike) {
                Some(part) => part.tests.push(test),
                None => parts.push(Part {
                    folder: format!("{}/worth-{}", self.folder, test.points),
                    tests: vec![test],
                }),
            }
        }
        if let [only] = &mut parts[..] {
            only.folder = self.folder.clone();
        }
        parts
    }
}

/// The groups, in the order of their first tests.
pub fn read(
    description: &Description<'_>,
    testset: &Element,
    tests: Vec<Test>,
) -> Result<Vec<Group>> {
    let mut groups: Vec<Group> = Vec::new();
    let mut free_samples = Vec::new();
    for test in tests {
        if test.is_sample && test.group.is_none() && test.points == 0.0 {
            free_samples.push(test);
        } else if let Some(group) = groups.iter_mut().find(|group| group.name == test.group) {
            group.tests.push(test);
        } else {
            groups.push(group_of(vec![test]));
        }
    }
    if !free_samples.is_empty() {
        groups.insert(0, group_of(free_samples));
    }
    for group in &mut groups {
        read_policy(description, testset, group)?;
    }
    name_folders(&mut groups);
    Ok(groups)
}

fn group_of(tests: Vec<Test>) -> Group {
    Group {
        name: tests[0].group.clone(),
        folder: String::new(),
        needs: BTreeSet::new(),
        whole_points: None,
        tests,
    }
}

fn declaration<'a>(testset: &'a Element, name: &str) -> Option<&'a Element> {
    let mut declared = testset.all("groups/group").into_iter();
    declared.find(|group| group.attribute("name") == Some(name))
}

fn read_policy(description: &Description<'_>, testset: &Element, group: &mut Group) -> Result<()> {
    let Some(name) = group.name.clone() else {
        return Ok(());
    };
    let Some(element) = declaration(testset, &name) else {
        return Ok(());
    };
    match element.attribute("points-policy") {
        Some("complete-group") => {
            let stated = description.points(element)?;
            group.whole_points = Some(stated.unwrap_or(group.points()));
        }
        Some("each-test") | None => {}
        Some(other) => {
            return Err(description.error(&format!(
                "the points policy `{other}` is unknown; use complete-group or each-test"
            )));
        }
    }
    group.needs = needs(description, testset, &name)?;
    Ok(())
}

fn needs(description: &Description<'_>, testset: &Element, name: &str) -> Result<BTreeSet<String>> {
    let mut needs = BTreeSet::new();
    let mut pending = vec![name];
    while let Some(next) = pending.pop() {
        let Some(element) = declaration(testset, next) else {
            let tests = testset.all("tests/test");
            if tests
                .iter()
                .any(|test| test.attribute("group") == Some(next))
            {
                continue;
            }
            return Err(description.error(&format!(
                "the group `{name}` depends on `{next}`, and there is no such group; fix the name"
            )));
        };
        for dependency in element.all("dependencies/dependency") {
            let needed = dependency.attribute("group").unwrap_or_default();
            if needs.insert(needed.to_owned()) {
                pending.push(needed);
            }
        }
    }
    if needs.contains(name) {
        return Err(description.error(&format!(
            "the group `{name}` depends on itself; remove a dependency"
        )));
    }
    Ok(needs)
}

/// Only the samples may be in the folder `sample`, because others are allowed to see that one.
fn name_folders(groups: &mut [Group]) {
    let has_samples = |group: &&Group| group.tests.iter().any(|test| test.is_sample);
    let groups_with_samples = groups.iter().filter(has_samples).count();
    let mut taken = BTreeSet::from([SAMPLES.to_owned()]);
    for group in groups {
        let is_all_samples = group.tests.iter().all(|test| test.is_sample);
        if is_all_samples && groups_with_samples == 1 && group.points() == 0.0 {
            group.folder = SAMPLES.to_owned();
            continue;
        }
        let name = group.name.as_deref().unwrap_or(UNGROUPED);
        let is_special = |letter: char| !letter.is_alphanumeric() && letter != '-';
        group.folder = name.replace(is_special, "_");
        while !taken.insert(group.folder.clone()) {
            group.folder.insert_str(0, "group-");
        }
    }
}

/// Every case. A sample that counts towards a group is listed in `sample` too, and judged once.
pub fn cases(groups: &[Group]) -> Vec<Case> {
    let mut cases = Vec::new();
    for group in groups.iter().filter(|group| group.folder != SAMPLES) {
        let samples = group.tests.iter().filter(|test| test.is_sample);
        cases.extend(samples.map(|test| case_in(SAMPLES, test)));
    }
    sort_by_name(&mut cases);
    let repeated = cases.len();
    for part in groups.iter().flat_map(Group::parts) {
        for test in part.tests {
            let mut case = case_in(&part.folder, test);
            let is_same = |sample: &Case| sample.input == case.input;
            case.same_as = cases[..repeated].iter().position(is_same);
            cases.push(case);
        }
    }
    cases
}

fn case_in(folder: &str, test: &Test) -> Case {
    Case {
        name: format!("{folder}/{}", test.case.name),
        ..test.case.clone()
    }
}

/// There are none if nothing is worth points. `whole` is how a group is scored as a whole.
pub fn subtasks(groups: &[Group], whole: SubtaskScoring) -> Vec<Subtask> {
    let mut subtasks = Vec::new();
    if groups.iter().all(|group| group.points() == 0.0) {
        return subtasks;
    }
    for group in groups {
        let mut needs = Vec::new();
        for other in groups {
            if (other.name.as_ref()).is_some_and(|name| group.needs.contains(name)) {
                needs.extend(other.parts().into_iter().map(|part| part.folder));
            }
        }
        for part in group.parts() {
            let sum = part.tests.iter().map(|test| test.points).sum();
            subtasks.push(Subtask {
                name: part.folder,
                points: group.whole_points.unwrap_or(sum),
                scoring: group.whole_points.map_or(SubtaskScoring::Each, |_| whole),
                needs: needs.clone(),
            });
        }
    }
    subtasks
}

/// What each test that has points is worth, if they are all worth the same.
pub fn common_worth(groups: &[Group]) -> Option<f64> {
    let tests = groups.iter().flat_map(|group| &group.tests);
    let mut worths = tests.map(|test| test.points).filter(|&points| points > 0.0);
    let first = worths.next()?;
    worths.all(|points| points == first).then_some(first)
}
