//! Saves a failure as an ordinary case, and gathers the evidence to show with it.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Failure, StressPrograms};
use crate::authoring::Changes;
use crate::authoring::store::save_case;
use crate::cache::Key;
use crate::engine::{Engine, JudgedCase};
use crate::exec::Worker;
use crate::formats::contest::{FilePairs, NewCases};
use crate::judge::{Depth, JudgedRun, Output};
use crate::model::{Case, Origin, Result, Verdict, fail};
use crate::report::CaseReport;
use crate::session::load::One;
use crate::text;

pub struct Saved {
    pub report: CaseReport,
    /// The file of the input as it was generated, if that was saved beside a smaller one.
    pub original: Option<PathBuf>,
    /// Whether the solution passed the saved case when it was run once more.
    pub is_flaky: bool,
    /// Whether the problem takes no new cases, so that the files went to the cache.
    pub is_in_cache: bool,
}

/// Where a failure goes.
pub enum Destination {
    Files {
        pairs: FilePairs,
        /// What a case's name starts with.
        prefix: &'static str,
        /// The group that the problem puts before that name.
        group: &'static str,
    },
    /// One file that holds all the cases, and those that it held at the start.
    Document(PathBuf, Vec<Case>),
    Cache,
}

impl Destination {
    pub fn of(one: &One) -> Result<Self> {
        let files = |pairs, prefix, group| Self::Files {
            pairs,
            prefix,
            group,
        };
        Ok(match (&one.new_cases, &one.problem.home.cases) {
            (NewCases::Folder(folder), _) if folder.starts_with(one.root.join("cases")) => {
                files(pairs_in(folder, "out")?, "stress/", "")
            }
            // Other tools do not look into folders below their own.
            (NewCases::Folder(folder), _) => files(pairs_in(folder, "out")?, "stress-", ""),
            (NewCases::Pairs(pairs), _) => files(pairs.clone(), "stress-", ""),
            (NewCases::Cph(file), _) => Self::Document(file.clone(), one.problem.cases.clone()),
            (NewCases::Refused(_), Some(folder)) => {
                files(pairs_in(folder, "ans")?, "stress-", "secret/")
            }
            (NewCases::Refused(_), None) => Self::Cache,
        })
    }
}

fn pairs_in(folder: &Path, answer_extension: &str) -> Result<FilePairs> {
    match FilePairs::new(folder, "/*.in", &format!("/*.{answer_extension}")) {
        Some(pairs) => Ok(pairs),
        None => fail!("no case can be saved in {}", text::path(folder)),
    }
}

/// What was found at one seed.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub seed: u64,
    pub original: &'a Failure,
    pub smallest: Option<&'a Failure>,
}

impl Found<'_> {
    fn failure(&self) -> &Failure {
        self.smallest.unwrap_or(self.original)
    }
}

/// The case as it has been saved.
struct Written {
    name: String,
    input: PathBuf,
    answer: PathBuf,
    original: Option<PathBuf>,
}

pub fn store(
    engine: &Engine,
    programs: &StressPrograms<'_>,
    destination: &Destination,
    found: Found<'_>,
) -> Result<Saved> {
    let failure = found.failure();
    let written = match destination {
        Destination::Files {
            pairs,
            prefix,
            group,
        } => {
            let mut written = write_files(pairs, prefix, found)?;
            written.name.insert_str(0, group);
            written
        }
        Destination::Document(file, known) => write_in_document(file, known, failure)?,
        Destination::Cache => {
            #[derive(Hash)]
            struct FailingInputKey<'a>(&'a [u8]);
            let key = Key::of(&FailingInputKey(&found.original.input));
            let folder = engine.cache().folder(&key)?;
            write_files(&pairs_in(&folder, "out")?, "", found)?
        }
    };
    let is_in_cache = matches!(destination, Destination::Cache);
    let mut worker = engine.pool().alone();
    let (mut result, is_flaky) = judge_again(programs, &written.name, failure, &mut worker)?;
    if let Some(evidence) = &mut result.evidence {
        evidence.input_file = text::path(&written.input);
        evidence.answer_file = failure.answer.as_ref().map(|_| text::path(&written.answer));
        evidence.rerun.take_if(|_| is_in_cache);
    }
    Ok(Saved {
        report: CaseReport::judged(&written.name, result),
        original: written.original,
        is_flaky,
        is_in_cache,
    })
}

/// Writes the case `seed-<seed>`, and `seed-<seed>-original` beside it.
fn write_files(pairs: &FilePairs, prefix: &str, found: Found<'_>) -> Result<Written> {
    let first = format!("{prefix}seed-{}", found.seed);
    let mut name = first.clone();
    let mut copy = 1;
    let changes = loop {
        if let Some(changes) = plan_files(pairs, &name, found) {
            break changes;
        }
        copy += 1;
        name = format!("{first}-{copy}");
    };
    changes.apply()?;
    Ok(Written {
        input: pairs.input(&name),
        answer: pairs.answer(&name),
        original: found.smallest.map(|_| pairs.input(&original_name(&name))),
        name,
    })
}

fn original_name(name: &str) -> String {
    format!("{name}-original")
}

/// There is no plan if other files have the name. Finding the same failure again adds nothing.
fn plan_files(pairs: &FilePairs, name: &str, found: Found<'_>) -> Option<Changes> {
    let mut cases = vec![(name.to_owned(), found.failure())];
    if found.smallest.is_some() {
        cases.push((original_name(name), found.original));
    }
    let mut changes = Changes::default();
    for (name, failure) in cases {
        let input = pairs.input(&name);
        let answer = pairs.answer(&name);
        // An answer may have either extension.
        let mut others = ["out", "ans"]
            .map(|other| input.with_extension(other))
            .into_iter();
        if others.any(|other| other != answer && exists(&other)) {
            return None;
        }
        for (path, contents) in [
            (input, Some(&failure.input)),
            (answer, failure.answer.as_ref()),
        ] {
            match contents {
                Some(contents) if !exists(&path) => changes.create(path, contents.clone()),
                _ if exists(&path) && fs::read(&path).ok().as_ref() != contents => return None,
                _ => {}
            }
        }
    }
    Some(changes)
}

/// The editor shows every case in full, so the large original is left out.
fn write_in_document(file: &Path, known: &[Case], failure: &Failure) -> Result<Written> {
    let holds = |origin: &Origin, bytes: Option<&Vec<u8>>| match origin {
        Origin::Text(text) => Some(text) == bytes,
        _ => bytes.is_none_or(Vec::is_empty),
    };
    let is_same = |case: &&Case| {
        case.recipe.as_ref().is_some_and(|recipe| {
            holds(&recipe.input, Some(&failure.input))
                && holds(&recipe.answer, failure.answer.as_ref())
        })
    };
    let place = NewCases::Cph(file.to_owned());
    let name = match known.iter().find(is_same) {
        Some(case) => case.name.clone(),
        None => save_case(&place, None, failure.input.clone(), failure.answer.clone())?.name,
    };
    Ok(Written {
        name,
        input: file.to_owned(),
        answer: file.to_owned(),
        original: None,
    })
}

/// Gives the result with its evidence, and whether the solution has passed this time.
fn judge_again(
    programs: &StressPrograms<'_>,
    name: &str,
    failure: &Failure,
    worker: &mut Worker,
) -> Result<(JudgedCase, bool)> {
    let mut case = programs.case(&failure.input, failure.answer.as_deref(), worker)?;
    case.name = name.to_owned();
    let trial = programs.trial(&case);
    // After an interrupt nothing more can run, and the run that found it has to do.
    let again = programs.judge_or_run(&trial, worker).ok();
    let is_flaky = again
        .as_ref()
        .is_some_and(|judged| judged.judgement.verdict == Verdict::Accepted);
    let judged = again
        .filter(|judged| judged.judgement.verdict == failure.judgement.verdict)
        .unwrap_or_else(|| JudgedRun {
            judgement: failure.judgement.clone(),
            run: failure.run.clone(),
            output: Output::Memory(failure.output.clone()),
        });
    let depth = Depth {
        conversation: !worker.interrupt.is_set(),
        ..Depth::default()
    };
    let mut result = JudgedCase::new(&trial, &judged);
    result.evidence = trial.evidence(&judged, &depth, worker).ok().map(Box::new);
    Ok((result, is_flaky))
}

fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
