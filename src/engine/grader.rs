//! Runs a problem's own grader, which scores a group in place of the runner's rules.
//!
//! It follows Kattis's protocol: the grader reads a line with a verdict and a score for each part
//! of the group, and prints one such line. Its answers are stored, so that a run which reuses all
//! of its results starts no program at all.

use std::sync::Arc;

use super::Engine;
use super::programs::{BuildRequest, Programs};
use super::reuse::{ProblemKey, StoredAnswers, note_change};
use super::score::Grade;
use crate::build::Program;
use crate::cache::Key;
use crate::compare::number;
use crate::exec::Worker;
use crate::judge::describe;
use crate::model::{Error, Limits, Notes, Problem, Result, Verdict, fail};
use crate::text;

pub struct OwnGrader<'a> {
    engine: &'a Engine,
    limits: &'a Limits,
    /// There is none if the problem names no grader.
    program: Option<Result<Arc<Program>>>,
    /// What it has printed for each input, if that is to be remembered.
    answers: Option<StoredAnswers<'a>>,
}

#[derive(Hash)]
struct GradesKey<'a>(ProblemKey<'a>);

#[derive(Hash)]
struct GradeKey<'a> {
    program: &'a Key,
    limits: &'a Limits,
    arguments: &'a [String],
    input: &'a str,
}

impl<'a> OwnGrader<'a> {
    pub fn new<'p: 'a>(
        engine: &'a Engine,
        problem: &'p Problem,
        programs: &Programs<'p>,
        remembers: bool,
    ) -> Self {
        let build = |source| programs.require("grader", BuildRequest::jury(problem, source));
        let program = problem.scoring.grader.as_ref().map(build);
        let mut answers = None;
        if remembers && program.is_some() {
            let key = Key::of(&GradesKey(engine.problem_key(problem)));
            answers = Some(StoredAnswers::open(
                engine.cache(),
                key,
                problem.cases.len(),
            ));
        }
        Self {
            engine,
            limits: &problem.check.limits,
            program,
            answers,
        }
    }

    pub fn grade(&self, arguments: &[String], grades: &[Grade]) -> Result<Grade> {
        let Some(program) = &self.program else {
            fail!("a group is to be scored by a grader, but the problem has none");
        };
        let program = program.as_ref().map_err(Error::clone)?;
        let input: String = grades.iter().map(line).collect();
        let run = |worker: &mut Worker| run(program, self.limits, arguments, &input, worker);
        let mut worker = self.engine.pool.alone();
        let Some(answers) = &self.answers else {
            return run(&mut worker);
        };
        let key = Key::of(&GradeKey {
            program: program.identity(),
            limits: self.limits,
            arguments,
            input: &input,
        });
        if let Some((verdict, points)) = answers.get(&key) {
            return Ok(Grade { verdict, points });
        }
        let is_sound = |grade: &Grade| grade.verdict != Verdict::JudgeError;
        let answer_of = |grade: &Grade| is_sound(grade).then_some((grade.verdict, grade.points));
        answers.run(&key, &mut worker, &run, is_sound, &answer_of)
    }

    /// Keeps the answers for later runs, unless the grader was edited meanwhile.
    pub fn finish(&self, notes: &mut Notes) {
        let Some(Ok(program)) = &self.program else {
            return;
        };
        if let Some(answers) = &self.answers {
            answers.save(&[program], notes);
        } else if let Some(file) = program.changed_file() {
            note_change(file, notes);
        }
    }
}

fn run(
    program: &Program,
    limits: &Limits,
    arguments: &[String],
    input: &str,
    worker: &mut Worker,
) -> Result<Grade> {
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
