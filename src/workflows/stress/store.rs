//! Saves a failure as an ordinary case, and gathers the evidence to show with it.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Failure, StressPrograms};
use crate::engine::{JudgedCase, judge_trial};
use crate::exec::Worker;
use crate::judge::{Depth, JudgedRun, Output, Trial};
use crate::model::{Case, Result, Verdict};
use crate::report::CaseReport;
use crate::save;

pub struct Saved {
    pub report: CaseReport,
    /// The input as it was generated, if it has been shrunk.
    pub original: Option<PathBuf>,
    /// Whether the solution passed the saved case when it was run once more.
    pub is_flaky: bool,
}

/// Writes `stress/seed-<seed>` under `cases`, and `stress/seed-<seed>-original` beside it.
pub fn store(
    programs: &StressPrograms<'_>,
    cases: &Path,
    seed: u64,
    (original, smallest): (&Failure, Option<&Failure>),
    worker: &mut Worker,
) -> Result<Saved> {
    let failure = smallest.unwrap_or(original);
    let files = |name: &str| {
        let both = [
            Some((name.to_owned(), failure)),
            smallest.map(|_| (format!("{name}-original"), original)),
        ];
        let pair = |(name, failure): (String, &'_ Failure)| {
            [
                ("in", failure.input.clone()),
                ("out", failure.answer.clone()),
            ]
            .map(|(extension, contents)| (cases.join(format!("{name}.{extension}")), contents))
        };
        both.into_iter()
            .flatten()
            .flat_map(pair)
            .collect::<Vec<_>>()
    };
    // Finding the same failure again adds no files.
    let is_usable = |(path, contents): &(PathBuf, Vec<u8>)| {
        !exists(&path.with_extension("ans"))
            && (!exists(path) || fs::read(path).is_ok_and(|old| old == *contents))
    };
    let (mut name, mut copy) = (format!("stress/seed-{seed}"), 1);
    while !files(&name).iter().all(is_usable) {
        copy += 1;
        name = format!("stress/seed-{seed}-{copy}");
    }
    for (path, contents) in files(&name).iter().filter(|(path, _)| !exists(path)) {
        save::create(path, contents)?;
    }

    let path = |ending: &str| cases.join(format!("{name}{ending}"));
    let case = Case {
        name: name.clone(),
        input: path(".in"),
        answer: Some(path(".out")),
        ..Case::default()
    };
    let trial = Trial::new(&programs.judge, &programs.solution, &case);
    // After an interrupt nothing more can run, and the run that found it has to do.
    let again = judge_trial(&trial, worker).ok();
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
    result.evidence = trial.evidence(&judged, &depth, worker).ok();
    let report = CaseReport::judged(&name, result);
    Ok(Saved {
        report,
        original: smallest.map(|_| path("-original.in")),
        is_flaky,
    })
}

fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
