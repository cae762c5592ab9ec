//! Asks a validator which of its bounds an input reaches.
//!
//! Validators that are written with `testlib.h` or with BAPCtools' `validation.h` can write that to
//! a file, each under its own flag and in its own form. The flag is given in a run of its own,
//! whose verdict does not count: a validator may also read its arguments by position, and then
//! one more would change what it accepts.

use std::fs;
use std::path::PathBuf;

use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::{checker, testlib};
use crate::build::Program;
use crate::exec::Worker;
use crate::fs::file;
use crate::model::units::KIB;
use crate::model::{Case, Problem, Result, Validator};
use crate::text;

const TESTLIB_FLAG: &str = "--testOverviewLogFileName";
const BAPCTOOLS_FLAG: &str = "--constraints_file";
/// A report has a line or two for each variable, and is stored for each case.
const MAX_REPORT_BYTES: u64 = 64 * KIB;

/// What a validator says of one variable in one input.
#[derive(Clone, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    /// The lower and the upper one.
    pub bounds: [Bound; 2],
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Bound {
    pub is_reached: bool,
    /// testlib gives this only in its later versions, and only if it is one number throughout.
    pub limit: Option<String>,
    /// The value that came nearest to the limit, which testlib does not give.
    pub nearest: Option<String>,
}

/// The flag with which the validator reports its bounds, if its sources show that it has one.
pub fn flag(validator: &Validator, program: &Program) -> Option<&'static str> {
    if testlib::is_included(program) {
        return Some(TESTLIB_FLAG);
    }
    let mut files = program.dependencies.clone();
    files.extend(program.sources.iter().map(|(_, path)| path.clone()));
    // The headers in a program's own folder are not among its dependencies.
    if let Ok(entries) = fs::read_dir(validator.source.path()) {
        files.extend(entries.flatten().map(|entry| entry.path()));
    }
    let has_flag = |path: &PathBuf| {
        let source = file::read(path, file::MAX_SOURCE_BYTES).unwrap_or_default();
        memmem::find(&source, BAPCTOOLS_FLAG.as_bytes()).is_some()
    };
    files.iter().any(has_flag).then_some(BAPCTOOLS_FLAG)
}

/// There is none if the validator refuses the flag, or ignores it.
pub fn report(
    problem: &Problem,
    validator: (&Validator, &Program),
    flag: &str,
    case: &Case,
    worker: &mut Worker,
) -> Result<Option<Vec<Variable>>> {
    let path = worker.scratch.clean_folder("bounds")?.join("report");
    let arguments = [flag.into(), path.clone().into()];
    let objection = checker::validate_with(problem, validator, case, &arguments, worker)?;
    if objection.is_some() || !path.exists() {
        return Ok(None);
    }
    let report = file::read_text(&path, MAX_REPORT_BYTES)?;
    Ok(Some(if flag == TESTLIB_FLAG {
        read_testlib(&report)
    } else {
        report.lines().filter_map(read_bapctools_line).collect()
    }))
}

/// Reads lines such as `"n": min-value-hit max-value-hit`, and then `constant-bounds "n": 1 ?`.
fn read_testlib(report: &str) -> Vec<Variable> {
    let mut variables: Vec<Variable> = Vec::new();
    for line in report.lines() {
        let Some((head, facts)) = line.rsplit_once("\":") else {
            continue;
        };
        if let Some(name) = head.strip_prefix('"') {
            let bounds = ["min-value-hit", "max-value-hit"].map(|word| Bound {
                is_reached: facts.contains(word),
                ..Bound::default()
            });
            let name = text::name(name);
            variables.push(Variable { name, bounds });
        } else if let Some(name) = head.strip_prefix("constant-bounds \"").map(text::name)
            && let Some(variable) = variables.iter_mut().find(|it| it.name == name)
        {
            for (bound, word) in variable.bounds.iter_mut().zip(facts.split_whitespace()) {
                bound.limit = number(word);
            }
        }
    }
    variables
}

fn read_bapctools_line(line: &str) -> Option<Variable> {
    let words: Vec<&str> = line.split_whitespace().collect();
    let [_place, name, has_low, has_high, least, most, low, high] = words[..] else {
        return None;
    };
    let bound = |is_reached, limit, nearest| Bound {
        is_reached: is_reached != "0",
        limit: number(limit),
        nearest: number(nearest),
    };
    Some(Variable {
        name: text::name(name),
        bounds: [bound(has_low, low, least), bound(has_high, high, most)],
    })
}

/// A number stays as it was written, since it may have more digits than any one type holds.
fn number(word: &str) -> Option<String> {
    let is_number = word.parse().is_ok_and(f64::is_finite);
    is_number.then(|| word.to_owned())
}
