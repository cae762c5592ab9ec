//! Reads Polygon packages, with or without their generated tests.
//!
//! One file, `problem.xml`, describes the whole package, and [`description`] parses it. From that,
//! [`programs`] finds the sources and what each solution should do, [`testset`] gives every test
//! its stored files or a recipe for them, and [`groups`] turns groups and points into subtasks.
//! Loading writes nothing into the package: the engine makes missing tests in the cache.

mod description;
mod groups;
mod programs;
mod testset;

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::packages::{LoadRequest, PackageFormat, package_rules};
use crate::fs::file;
use crate::fs::listing::list;
use crate::model::units::{MIB, parse_size, parse_time};
use crate::model::{
    Check, Home, Intent, Limits, Mode, Notes, PartialCredit, Problem, Result, Rule, Rules, Scoring,
    SubtaskScoring, Validator,
};
use crate::text;
use description::{Description, Element};
use groups::Group;
use programs::Programs;
use testset::Testset;

const PICTURES: [&str; 7] = ["png", "jpg", "jpeg", "gif", "svg", "eps", "pdf"];

pub const FORMAT: PackageFormat = PackageFormat {
    recognises: is_package,
    load,
};

fn is_package(folder: &Path) -> bool {
    file::exists(&folder.join(description::FILE))
}

fn load(request: &LoadRequest<'_>, notes: &mut Notes) -> Result<Problem> {
    let description = Description::read(request.folder)?;
    let judging = judging(&description)?;
    let element = main_testset(&description, request.name, notes)?;
    let programs = Programs::new(&description)?;
    let reference = programs.main_solution()?;
    let testset = Testset {
        description: &description,
        element,
        programs: &programs,
        reference: reference.as_ref(),
    };
    let groups = groups::read(&description, element, testset.tests()?)?;
    let mut problem = Problem {
        name: request.name.to_owned(),
        cases: groups::cases(&groups),
        submissions: programs.submissions(request.name, &groups, notes)?,
        limits: request.flags.limits(limits(&description, element)?),
        check: check(&description, &programs)?,
        // A package that was made for Windows has CRLF in every file.
        normalize: true,
        input_file: stream_file(&description, judging, "input-file")?,
        output_file: stream_file(&description, judging, "output-file")?,
        validators: validators(&description, &programs)?,
        counterexamples: testset::counterexamples(&description)?,
        rules: Rules {
            checker_tests_skip_validation: true,
            ..package_rules(programs::toolchain(request.toolchain, &description.root))
        },
        reference,
        home: home(&description)?,
        ..Problem::default()
    };
    add_scoring(&mut problem, judging, &groups);
    Ok(problem)
}

fn judging<'a>(description: &'a Description<'_>) -> Result<&'a Element> {
    let Some(judging) = description.root.first("judging") else {
        return Err(description.error("it has no <judging>, so this is not a Polygon package"));
    };
    if judging
        .attribute("run-count")
        .is_some_and(|runs| runs != "1")
    {
        return Err(description.error(
            "solutions run more than once on each test, and the runner does not read such packages",
        ));
    }
    Ok(judging)
}

/// The testset `tests`, or else the first.
fn main_testset<'a>(
    description: &'a Description<'_>,
    problem: &str,
    notes: &mut Notes,
) -> Result<&'a Element> {
    let testsets = preferring(description.root.all("judging/testset"), "name", "tests");
    let Some((main, others)) = testsets.split_first() else {
        return Err(description.error("<judging> has no <testset>; add one"));
    };
    for other in others {
        let name = text::name(other.attribute("name").unwrap_or_default());
        notes.skipped.push(format!(
            "{problem} also has the testset `{name}`, which is not judged"
        ));
    }
    Ok(main)
}

fn limits(description: &Description<'_>, testset: &Element) -> Result<Limits> {
    let millis = description.required(testset, "time-limit")?;
    let Ok(time) = parse_time(&format!("{millis}ms")) else {
        return Err(description.error(&format!(
            "<time-limit> is `{millis}`; write a number of milliseconds, such as 2000"
        )));
    };
    let bytes = description.required(testset, "memory-limit")?;
    let Ok(memory) = parse_size(&format!("{bytes}b")) else {
        return Err(description.error(&format!(
            "<memory-limit> is `{bytes}`; write a number of bytes, such as 268435456"
        )));
    };
    Ok(Limits {
        time,
        memory,
        output: 256 * MIB,
    })
}

/// The file that takes the place of a standard stream, if one does.
fn stream_file(
    description: &Description<'_>,
    judging: &Element,
    attribute: &str,
) -> Result<Option<String>> {
    match judging.attribute(attribute) {
        None | Some("stdin" | "stdout") => Ok(None),
        Some(name) if name.contains(['/', '\\', ':']) || name.starts_with('.') => Err(description
            .error(&format!(
                "{attribute} is `{name}`; write a plain name, such as input.txt"
            ))),
        Some(name) => Ok(Some(name.to_owned())),
    }
}

fn check(description: &Description<'_>, programs: &Programs<'_>) -> Result<Check> {
    let mut check = Check::default();
    check.comparison.mode = Mode::Tokens;
    check.limits.time = Duration::from_secs(30);
    if let Some(checker) = description.root.first("assets/checker") {
        check.checkers.push(programs.of(checker)?);
    }
    if let Some(interactor) = description.root.first("assets/interactor") {
        check.interactor = Some(programs.of(interactor)?);
    }
    Ok(check)
}

fn validators(description: &Description<'_>, programs: &Programs<'_>) -> Result<Vec<Validator>> {
    let mut elements = description.root.all("assets/validators/validator");
    // Old packages have one validator, with no list around it.
    elements.extend(description.root.all("assets/validator"));
    let mut validators = Vec::new();
    for element in elements {
        validators.push(Validator {
            source: programs.of(element)?,
            valid_statuses: &[0],
            takes_arguments: true,
        });
    }
    Ok(validators)
}

/// A checker's points are a percentage of the test's, or else they are the test's points.
fn add_scoring(problem: &mut Problem, judging: &Element, groups: &[Group]) {
    let mut whole = SubtaskScoring::All;
    let common_worth = groups::common_worth(groups);
    let is_percentage = judging.attribute("treat-points-from-checker-as-percent") == Some("true");
    if is_percentage {
        whole = SubtaskScoring::Min;
        problem.check.full_points = 100.0;
    } else if let Some(worth) = common_worth {
        problem.check.full_points = worth;
    }
    problem.subtasks = groups::subtasks(groups, whole);
    if problem.subtasks.is_empty() {
        problem.scoring = Scoring::pass_fail();
        return;
    }
    problem.scoring = Scoring::of_subtasks(&problem.subtasks);
    if !is_percentage && common_worth.is_none() {
        take_points_as_awarded(problem);
    }
}

/// A case then passes whatever it is awarded, so a correct solution must show the full score.
fn take_points_as_awarded(problem: &mut Problem) {
    problem.rules.partial_credit = PartialCredit::AsAwarded;
    let total = problem.subtasks.iter().map(|subtask| subtask.points).sum();
    for submission in &mut problem.submissions {
        if submission.expectation.intent == Intent::Correct {
            submission.expectation.rules.push(Rule {
                score: Some((total, total)),
                ..Rule::default()
            });
        }
    }
}

/// `elements` in their order, but with those first whose `attribute` has this `value`.
fn preferring<'a>(
    mut elements: Vec<&'a Element>,
    attribute: &str,
    value: &str,
) -> Vec<&'a Element> {
    elements.sort_by_key(|element| element.attribute(attribute) != Some(value));
    elements
}

fn home(description: &Description<'_>) -> Result<Home> {
    let names = preferring(description.root.all("names/name"), "language", "english");
    let title = names.iter().find_map(|name| name.attribute("value"));
    let statement = statement(description)?;
    Ok(Home {
        folder: description.folder.join("files"),
        title: title.map(str::to_owned),
        examples: examples(&statement),
        statement,
        ..Home::default()
    })
}

/// A setter may write these by hand, so they need not be the samples' own files.
fn examples(statement: &[PathBuf]) -> Vec<[PathBuf; 2]> {
    let beside = |file: &PathBuf| {
        let numbered = |number: usize| {
            ["", ".a"].map(|ending| file.with_file_name(format!("example.{number:02}{ending}")))
        };
        let exists = |files: &[PathBuf; 2]| files.iter().all(|file| file.is_file());
        Vec::from_iter((1..).map(numbered).take_while(exists))
    };
    let mut lists = statement.iter().map(beside);
    lists.find(|list| !list.is_empty()).unwrap_or_default()
}

/// English comes first. Each file lies in a folder that is named for its language.
fn statement(description: &Description<'_>) -> Result<Vec<PathBuf>> {
    let statements = preferring(
        description.root.all("statements/statement"),
        "language",
        "english",
    );
    let mut files = Vec::new();
    for statement in statements {
        let path = description.path(statement.attribute("path").unwrap_or_default())?;
        if !path.is_file() {
            continue;
        }
        let mut pictures = list(path.parent().unwrap_or(description.folder))?;
        pictures.retain(|other| is_picture(other) && *other != path && !files.contains(other));
        files.push(path);
        files.extend(pictures);
    }
    Ok(files)
}

fn is_picture(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    let is_known = PICTURES
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known));
    // A tutorial gives the solution away.
    is_known && path.file_stem().is_some_and(|stem| stem != "tutorial")
}
