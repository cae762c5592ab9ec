//! Reads Library Checker's problems, and the libraries whose tests name them.
//!
//! A problem is a folder with an `info.toml`, which lists its generators and solutions. No case is
//! stored, so each gets a recipe, with the SHA-256 from `hash.json` that proves it to be the
//! judge's. [`programs`] builds the problem's sources as Library Checker's own script would.
//!
//! A library is a tree of sources, some of which say in [`markers`] which problem they solve.
//! [`library`] finds those, and makes each a submission of its problem.

mod library;
mod markers;
mod programs;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::packages::{LoadRequest, PackageFormat, line_at, package_rules, stays_inside};
use crate::exec::system;
use crate::fs::file;
use crate::model::units::{GIB, MIB, parse_time};
use crate::model::{
    Bound, Case, Check, Context, Expectation, GeneratorCall, Home, Limits, Notes, Origin, Problem,
    Recipe, Result, Rule, Scoring, Source, Submission, Validator, Verdict, fail,
};
use crate::text::{self, file_stem};
pub use library::{LibraryRequest, library_tests};
use programs::Programs;

const INFO: &str = "info.toml";
const HASHES: &str = "hash.json";
const MAX_BYTES: u64 = 4 * MIB;

/// The solution that writes the answers. It need not be listed.
const REFERENCE: &str = "correct.cpp";

pub const FORMAT: PackageFormat = PackageFormat {
    recognises: is_problem,
    load,
};

fn is_problem(folder: &Path) -> bool {
    file::exists(&folder.join(INFO)) && (folder.join("gen").is_dir() || folder.join("sol").is_dir())
}

fn load(request: &LoadRequest<'_>, notes: &mut Notes) -> Result<Problem> {
    let folder = request.folder;
    let info = Info::read(folder)?;
    let mut programs = Programs::new(folder, &info.params_header(folder)?, request.toolchain)?;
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
        cases: cases(folder, &info, &mut programs, &reference, notes)?,
        submissions: submissions(request, &info, &mut programs)?,
        limits: request.flags.limits(limits(folder, &info)?),
        check: check(&info, &mut programs)?,
        validators: vec![validator],
        scoring: Scoring::pass_fail(),
        rules: package_rules(programs.toolchain),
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
        let path = text::path(&folder.join(INFO));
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
            text::path(&folder.join(INFO)),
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

/// The cases that `info.toml` lists, each with its recipe and its recorded hashes.
fn cases(
    folder: &Path,
    info: &Info,
    programs: &mut Programs<'_>,
    reference: &Source,
    notes: &mut Notes,
) -> Result<Vec<Case>> {
    let hashes = read_hashes(folder)?;
    let hash_of = |file: &str| hashes.as_ref()?.get(file).cloned();
    let mut files = BTreeSet::new();
    let mut cases = Vec::new();
    for tests in &info.tests {
        let stem = file_stem(Path::new(&tests.name));
        for index in 0..tests.number {
            let name = format!("{stem}_{index:02}");
            let input = format!("{name}.in");
            let answer = format!("{name}.out");
            // A generator that is listed twice writes the same files twice.
            if files.contains(&input) {
                continue;
            }
            let recipe = Recipe {
                input: origin(folder, &tests.name, index, &input, programs)?,
                answer: Origin::Solution(reference.clone()),
                input_sha256: hash_of(&input),
                answer_sha256: hash_of(&answer),
            };
            cases.push(Case {
                name,
                input: folder.join("in").join(&input),
                answer: Some(folder.join("out").join(&answer)),
                recipe: Some(Arc::new(recipe)),
                ..Case::default()
            });
            files.extend([input, answer]);
        }
    }
    if cases.is_empty() {
        let path = text::path(&folder.join(INFO));
        fail!("{path} lists no cases; add a [[tests]] table");
    }
    check_hashed_files(folder, hashes.as_ref(), &files, notes);
    Ok(cases)
}

/// Where the input `file` comes from, which is number `index` of the tests `listed`.
fn origin(
    folder: &Path,
    listed: &str,
    index: u16,
    file: &str,
    programs: &mut Programs<'_>,
) -> Result<Origin> {
    if listed.ends_with(".in") {
        let stored = file_in(folder, &format!("gen/{file}"))?;
        // Git checks the file out with the system's line ends, but its hash is of the form with LF.
        if system::TEXT_HAS_CRLF {
            return Ok(Origin::StoredText(stored));
        }
        return Ok(Origin::Stored(stored));
    }
    if !listed.ends_with(".cpp") {
        fail!(
            "{}: the tests `{}` are neither a .cpp generator nor .in files; rename them",
            text::path(&folder.join(INFO)),
            text::name(listed)
        );
    }
    let generator = programs.plain(&format!("gen/{listed}"))?;
    Ok(Origin::Generator(GeneratorCall {
        unseeded: Some(vec![GeneratorCall::SEED.to_owned()]),
        ..GeneratorCall::new(generator, vec![index.to_string()])
    }))
}

/// The hashes prove that the cases are the judge's only if they cover just these files.
fn check_hashed_files(
    folder: &Path,
    hashes: Option<&BTreeMap<String, String>>,
    files: &BTreeSet<String>,
    notes: &mut Notes,
) {
    let path = text::path(&folder.join(HASHES));
    let Some(hashes) = hashes else {
        let warning = format!("{path} is missing, so the generated cases are not compared with it");
        notes.warnings.push(warning);
        return;
    };
    let recorded: BTreeSet<String> = hashes.keys().cloned().collect();
    if let Some(file) = recorded.symmetric_difference(files).next() {
        notes.errors.push(format!(
            "{path} and {} do not list the same cases: only one has {}; write it again with generate.py --dev",
            INFO,
            text::name(file)
        ));
    }
}

/// What `info.toml` says.
#[derive(Deserialize)]
struct Info {
    title: Option<String>,
    /// This is in seconds.
    timelimit: f64,
    tests: Vec<Tests>,
    #[serde(default)]
    solutions: Vec<Solution>,
    #[serde(default)]
    params: BTreeMap<String, toml::Value>,
    checker: Option<String>,
    verifier: Option<String>,
}

/// A generator, or a run of stored inputs.
#[derive(Deserialize)]
struct Tests {
    name: String,
    number: u16,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Solution {
    name: String,
    expect: String,
    allow_wa: bool,
    allow_tle: bool,
    allow_re: bool,
    /// Whether it is a function, which the problem's grader calls.
    function: bool,
}

impl Info {
    fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(INFO);
        let document = file::read_text(&path, MAX_BYTES)?;
        let error = match toml::from_str(&document) {
            Ok(info) => return Ok(info),
            Err(error) => error,
        };
        let line = line_at(&document, error.span().map_or(0, |span| span.start));
        let cause = text::clipped(error.message().as_bytes(), 300);
        fail!("{}:{line}: {cause}", text::path(&path))
    }

    /// The contents of `params.h`, with each value as Library Checker's own script writes it.
    fn params_header(&self, folder: &Path) -> Result<String> {
        let mut header = String::new();
        for (name, value) in &self.params {
            let value = match value {
                toml::Value::Integer(number) => format!("(long long){number}"),
                toml::Value::Float(number) => float_as_in_python(*number),
                toml::Value::String(text) => format!("\"{text}\""),
                _ => fail!(
                    "{}: the parameter `{}` must be a number or a string",
                    text::path(&folder.join(INFO)),
                    text::name(name)
                ),
            };
            header.push_str(&format!("#define {name} {value}\n"));
        }
        Ok(header)
    }
}

/// Rust and Python choose the same digits, but Python gives an exponent a sign and two of them.
fn float_as_in_python(number: f64) -> String {
    let shortest = format!("{number:?}");
    let Some((digits, exponent)) = shortest.split_once('e') else {
        return shortest;
    };
    let exponent: i32 = exponent.parse().unwrap_or_default();
    format!("{digits}e{exponent:+03}")
}

/// The SHA-256 of each case's files, by their names, if the problem records them.
fn read_hashes(folder: &Path) -> Result<Option<BTreeMap<String, String>>> {
    let path = folder.join(HASHES);
    if !file::exists(&path) {
        return Ok(None);
    }
    let json = file::read_text(&path, MAX_BYTES)?;
    let hashes = serde_json::from_str(&json).cannot_at("read", &path)?;
    Ok(Some(hashes))
}

/// The file that `info.toml` names as `relative`, from the problem's `folder`.
fn file_in(folder: &Path, relative: &str) -> Result<PathBuf> {
    let path = folder.join(relative);
    if !stays_inside(Path::new(relative)) || !path.is_file() {
        fail!(
            "{} calls for {}, and the problem's folder has no such file; add it",
            text::path(&folder.join(INFO)),
            text::name(relative)
        );
    }
    Ok(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_written_as_python_writes_them() {
        for written in ["2.0", "0.0001", "1e-05", "2.5e-10", "1e+16", "1e+100"] {
            assert_eq!(float_as_in_python(written.parse().unwrap()), written);
        }
    }
}
