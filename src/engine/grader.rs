//! Runs a problem's own grader, which reads a line for each part of a group and prints one.

use super::score::Grade;
use crate::build::Program;
use crate::compare::number;
use crate::exec::Worker;
use crate::judge::describe;
use crate::model::{Limits, Result, Verdict, fail};
use crate::text;

pub fn run(
    program: &Program,
    limits: &Limits,
    arguments: &[String],
    grades: &[Grade],
    worker: &mut Worker,
) -> Result<Grade> {
    let input: String = grades.iter().map(line).collect();
    let spec = program.set_up(limits, &worker.scratch, "judge")?;
    let (run, output) = worker.output(&spec.arguments(arguments), input.as_bytes())?;
    if !run.exit.succeeded() {
        let said = text::lines(&run.stderr.bytes(), 200).join("\n");
        fail!("the grader {}\n{said}", describe(&run.exit, limits));
    }
    let Some(grade) = parse(&String::from_utf8_lossy(&output)) else {
        let printed = text::clipped(output.trim_ascii(), 80);
        fail!("the grader printed \"{printed}\", not a verdict and a score");
    };
    Ok(grade)
}

fn line(grade: &Grade) -> String {
    let code = match grade.verdict {
        Verdict::RuntimeError | Verdict::MemoryLimit => "RTE",
        other => other.code(),
    };
    format!("{code} {}\n", grade.points)
}

fn parse(output: &str) -> Option<Grade> {
    let words: Vec<&str> = output.split_whitespace().collect();
    let [verdict, points] = words[..] else {
        return None;
    };
    Some(Grade {
        verdict: Verdict::from_code(verdict)?,
        points: number::parse(points.as_bytes())?,
    })
}
