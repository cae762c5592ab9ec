//! Tries the problem's checker as problemtools will, so that the setter hears of a fault from here.

use std::fs;

use super::Format;
use super::package::{Export, Package};
use crate::engine::{BuildRequest, JUNK, has_plain_checker};
use crate::model::{Context, Result, Verdict};

/// It is an error there if the checker fails on junk, or rejects the answer of a sample.
pub fn try_checker(export: &Export<'_>, package: &mut Package) -> Result<()> {
    let problem = export.problem;
    let is_tried = export.format == Format::Kattis2023 && has_plain_checker(problem);
    let Some(source) = problem.correct_source().filter(|_| is_tried) else {
        return Ok(());
    };
    let request = BuildRequest::solution(problem, source);
    let jury = export.engine.build_jury(problem, vec![request])?;
    // The judge may have a toolchain that this machine lacks.
    let Ok(solution) = jury.programs().require("solution", request) else {
        return Ok(());
    };
    let worker = &mut export.engine.pool().alone();
    for case in &export.groups.sample.cases {
        if jury.rejection_of_answer(&solution, case, worker)?.is_some() {
            package.warnings.push(format!(
                "the checker does not accept the answer of {} as an output, which is an error on Kattis; make it one that it accepts",
                case.name
            ));
        }
    }
    let Some(case) = problem.cases.first() else {
        return Ok(());
    };
    for junk in &JUNK {
        let file = worker.scratch.clean_folder("junk")?.join("junk");
        fs::write(&file, junk.contents).cannot_at("write", &file)?;
        let rejection = jury.rejection_of_file(&solution, case, file, worker)?;
        if rejection.is_some_and(|it| it.verdict == Verdict::JudgeError) {
            package.warnings.push(format!(
                "the checker fails when the output is {}, which is an error on Kattis; make it reject any output that it cannot read",
                junk.description
            ));
            break;
        }
    }
    Ok(())
}
