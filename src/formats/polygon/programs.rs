//! Finds a package's programs, and says what each solution's tag expects of it.
//!
//! Polygon builds a program in a folder with all of the package's resources, such as `testlib.h`,
//! so each source takes along those that its language can use. A tag allows some failures and may
//! require one. A solution can have another tag for each group, which becomes a rule for that
//! group.

use std::path::PathBuf;

use super::description::{Description, Element};
use super::groups::Group;
use crate::model::Verdict::{
    self, Accepted, MemoryLimit, OutputLimit, RuntimeError, TimeLimit, WrongAnswer,
};
use crate::model::{
    Bound, Expectation, FileSet, Notes, Result, Rule, Source, Submission, Toolchain, is_header,
};
use crate::text::{self, file_name, file_stem};

const SOLUTIONS: &str = "assets/solutions/solution";

pub struct Programs<'a> {
    description: &'a Description<'a>,
    /// The headers and modules that Polygon puts beside a program, such as `testlib.h`.
    resources: Vec<PathBuf>,
}

impl<'a> Programs<'a> {
    pub fn new(description: &'a Description<'a>) -> Result<Self> {
        let mut resources = Vec::new();
        for file in description.root.all("files/resources/file") {
            let written = file.attribute("path").unwrap_or_default();
            let path = description.path(written)?;
            if is_for_solutions(file) && !is_header(&path) {
                return Err(description.error(&format!(
                    "solutions are built with the grader {written}, and the runner does not read such packages"
                )));
            }
            resources.push(path);
        }
        resources.retain(|path| path.is_file());
        Ok(Self {
            description,
            resources,
        })
    }

    /// The program whose `<source>` is a child of `owner`. Its Windows binary is of no use.
    pub fn of(&self, owner: &Element) -> Result<Source> {
        let description = self.description;
        let source = owner.first("source");
        let Some(written) = source.and_then(|source| source.attribute("path")) else {
            return Err(description.error(&format!("<{}> names no source; add one", owner.name)));
        };
        let path = description.path(written)?;
        if !path.is_file() {
            return Err(description.error(&format!(
                "{written} is not in the package; add it, or download the package again"
            )));
        }
        let kind = source.and_then(|source| source.attribute("type"));
        let kind = kind.unwrap_or_default();
        let is_python2 = kind.starts_with("python.2") || kind.starts_with("python.pypy2");
        let mut companions = self.resources.clone();
        companions.retain(|resource| {
            let is_usable = if is_header(resource) {
                kind.starts_with("c.") || kind.starts_with("cpp.") || kind.is_empty()
            } else {
                resource.extension() == path.extension()
            };
            is_usable && resource.file_name() != path.file_name()
        });
        Ok(Source::Files(Box::new(FileSet {
            path,
            companions,
            language: is_python2.then(|| "python2".to_owned()),
            ..FileSet::default()
        })))
    }

    /// The generator that a test's command starts with.
    pub fn generator(&self, name: &str) -> Result<Source> {
        let root = &self.description.root;
        for executable in root.all("files/executables/executable") {
            let source = executable.first("source");
            let written = source.and_then(|source| source.attribute("path"));
            if file_stem(&self.description.path(written.unwrap_or_default())?) == name {
                return self.of(executable);
            }
        }
        Err(self.description.error(&format!(
            "a test is made by `{name}`, which is not among the <executables>; add it"
        )))
    }

    /// The solution that writes the answers.
    pub fn main_solution(&self) -> Result<Option<Source>> {
        let mut solutions = self.description.root.all(SOLUTIONS).into_iter();
        let main = solutions.find(|solution| solution.attribute("tag") == Some("main"));
        main.map(|solution| self.of(solution)).transpose()
    }

    /// `problem` is the problem's name, which starts those of its solutions.
    pub fn submissions(
        &self,
        problem: &str,
        groups: &[Group],
        notes: &mut Notes,
    ) -> Result<Vec<Submission>> {
        let mut submissions = Vec::new();
        for solution in self.description.root.all(SOLUTIONS) {
            let source = self.of(solution)?;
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
}

fn is_for_solutions(resource: &Element) -> bool {
    let assets = resource.all("assets/asset");
    assets
        .iter()
        .any(|asset| asset.attribute("name") == Some("solution"))
}

/// The user's toolchain, with Polygon's macro and the package's standard of C++.
pub fn toolchain(base: &Toolchain, root: &Element) -> Toolchain {
    let mut toolchain = base.clone();
    for (name, language) in &mut toolchain.languages.all {
        if !language.traits.is_c_family() {
            continue;
        }
        let flags = &mut language.flags.get_or_insert_default().0;
        flags.push("-DONLINE_JUDGE".to_owned());
        if name == "cpp" && !base.languages.is_changed(name) {
            flags.push(newest_standard(root).to_owned());
        }
    }
    toolchain
}

/// A newer standard than the package asks for can break its code, by taking names that it uses.
fn newest_standard(root: &Element) -> &'static str {
    let mut sources = root.all("files/executables/executable/source");
    sources.extend(root.all("assets/checker/source"));
    sources.extend(root.all("assets/solutions/solution/source"));
    let is_used = |standard: &str| {
        let mut kinds = sources.iter().filter_map(|source| source.attribute("type"));
        kinds.any(|kind| kind.contains(standard))
    };
    if is_used("++23") {
        "-std=gnu++2b"
    } else if is_used("++20") {
        "-std=gnu++20"
    } else {
        "-std=gnu++17"
    }
}

fn expectation(solution: &Element, tag: &str, groups: &[Group]) -> Option<Expectation> {
    let meaning = TagMeaning::of(tag)?;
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
fn group_tag(solution: &Element, group: &Group) -> Option<TagMeaning> {
    let name = group.name.as_deref()?;
    let mut extras = solution.all("extra-tags/extra-tag").into_iter();
    let extra = extras.find(|extra| extra.attribute("group") == Some(name))?;
    TagMeaning::of(extra.attribute("tag")?)
}

/// The failures that a tag allows, and whether one of them must occur.
struct TagMeaning {
    failures: &'static [Verdict],
    must_fail: bool,
}

impl TagMeaning {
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
