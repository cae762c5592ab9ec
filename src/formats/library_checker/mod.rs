//! Library Checker's problems, and the libraries whose tests name them.

mod cases;
mod info;
mod library;
mod markers;
mod programs;
mod search;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::packages::{LoadRequest, PackageFormat};
use crate::fs::file;
use crate::model::units::{GIB, MIB, parse_time};
use crate::model::{
    Bound, Check, Expectation, Home, Limits, MissingToolchain, Notes, Problem, Result, Rule, Rules,
    Scoring, Submission, Validator, Verdict, fail,
};
use crate::text;
use info::{Info, Solution};
pub use library::{LibraryRequest, library_tests};
use programs::Programs;

/// The solution that writes the answers. It need not be listed.
const REFERENCE: &str = "correct.cpp";

pub const FORMAT: PackageFormat = PackageFormat {
    recognises: is_problem,
    load,
};

fn is_problem(folder: &Path) -> bool {
    file::exists(&folder.join(info::FILE))
        && (folder.join("gen").is_dir() || folder.join("sol").is_dir())
}

fn load(request: &LoadRequest<'_>, notes: &mut Notes) -> Result<Problem> {
    let folder = request.folder;
    let info = Info::read(folder)?;
    let mut programs = Programs::new(folder, &info, request.toolchain)?;
    let reference = programs.plain(&format!("sol/{REFERENCE}"))?;
    let verifier = info.verifier.as_deref().unwrap_or("verifier.cpp");
    let validator = Validator {
        source: programs.testlib("verifier", verifier)?,
        valid_statuses: &[0],
        takes_arguments: false,
    };
    let mut statement = vec![folder.join("task.md")];
    statement.retain(|path| path.is_file());
    Ok(Problem {
        name: request.name.to_owned(),
        cases: cases::read(folder, &info, &mut programs, &reference, notes)?,
        submissions: submissions(request, &info, &mut programs)?,
        limits: request.flags.limits(limits(folder, &info)?),
        check: check(&info, &mut programs)?,
        validators: vec![validator],
        scoring: Scoring::pass_fail(),
        rules: Rules {
            toolchain: Arc::new(programs.toolchain),
            missing_toolchain: MissingToolchain::Skip,
            comparison_is_fixed: true,
            ..Rules::default()
        },
        reference: Some(reference),
        home: Home {
            folder: folder.to_owned(),
            title: info.title,
            statement,
            ..Home::default()
        },
        ..Problem::default()
    })
}

fn limits(folder: &Path, info: &Info) -> Result<Limits> {
    let Ok(time) = parse_time(&info.timelimit.to_string()) else {
        let path = text::path(&folder.join(info::FILE));
        fail!("{path}: timelimit must be a number of seconds, such as 5.0");
    };
    Ok(Limits {
        time,
        memory: GIB,
        output: 256 * MIB,
    })
}

fn check(info: &Info, programs: &mut Programs<'_>) -> Result<Check> {
    let checker = info.checker.as_deref().unwrap_or("checker.cpp");
    let mut check = Check::default();
    check.checkers.push(programs.testlib("checker", checker)?);
    check.limits.time = Duration::from_secs(60);
    Ok(check)
}

fn submissions(
    request: &LoadRequest<'_>,
    info: &Info,
    programs: &mut Programs<'_>,
) -> Result<Vec<Submission>> {
    let reference = Solution {
        name: REFERENCE.to_owned(),
        ..Solution::default()
    };
    let mut solutions = vec![&reference];
    solutions.extend(info.solutions.iter().filter(|it| it.name != REFERENCE));
    let mut submissions = Vec::new();
    for solution in solutions {
        let relative = format!("sol/{}", solution.name);
        let source = if solution.function {
            programs.function(&relative)?
        } else {
            programs.plain(&relative)?
        };
        let name = format!("{}/{}", request.name, text::name(relative));
        submissions.push(Submission {
            expectation: expectation(request.folder, solution)?,
            ..Submission::solution(name, source)
        });
    }
    Ok(submissions)
}

fn expectation(folder: &Path, solution: &Solution) -> Result<Expectation> {
    // Library Checker has one verdict for every way of being killed, other than by the clock.
    let crashes = [Verdict::RuntimeError, Verdict::MemoryLimit];
    let failures: [(&str, bool, &[Verdict]); 3] = [
        ("WA", solution.allow_wa, &[Verdict::WrongAnswer]),
        ("TLE", solution.allow_tle, &[Verdict::TimeLimit]),
        ("RE", solution.allow_re, &crashes),
    ];
    let mut labels = Vec::new();
    let mut permitted = vec![Verdict::Accepted];
    let mut required = None;
    for (code, is_allowed, verdicts) in failures {
        if solution.expect == code {
            required = Some(verdicts.to_vec());
            labels.insert(0, format!("expect {code}"));
        } else if is_allowed {
            labels.push(format!("allow {code}"));
        } else {
            continue;
        }
        permitted.extend_from_slice(verdicts);
    }
    if required.is_none() && !["", "AC"].contains(&solution.expect.as_str()) {
        fail!(
            "{}: `expect` is `{}`; write WA, TLE or RE",
            text::path(&folder.join(info::FILE)),
            text::name(&solution.expect)
        );
    }
    if labels.is_empty() {
        return Ok(Expectation::accepted());
    }
    let mut rule = Rule {
        permitted: Some(permitted),
        required,
        ..Rule::default()
    };
    if solution.expect == "TLE" {
        rule.bound = Bound::Upper;
    }
    Ok(Expectation::flawed(&labels.join(", "), vec![rule]))
}
