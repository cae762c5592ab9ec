//! Tries the problem's checker as problemtools will, so that the setter hears of a fault from here.

use super::Format;
use super::package::{Export, Package};
use crate::engine::{JUNK, has_plain_checker};
use crate::model::{Result, Verdict};

/// It is an error there if the checker fails on junk, or rejects the answer of a sample.
pub fn try_checker(export: &Export<'_>, package: &mut Package) -> Result<()> {
    let problem = export.problem;
    if export.format != Format::Kattis2023 || !has_plain_checker(problem) {
        return Ok(());
    }
    let Some((jury, solution)) = export.jury_and_solution()? else {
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
        let file = junk.write(worker)?;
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
