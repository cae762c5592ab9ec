//! One program on one case, to a verdict.

mod checker;
mod difference;
mod ending;
mod evidence;
mod files;
mod interactive;
mod output;
mod protocol;
mod validator;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::build::Program;
use crate::compare::{self, Mismatch};
use crate::exec::{Input, Run, Spec, Worker, copy_folder};
use crate::model::{Award, Case, Comparison, Context, Limits, Problem, Result, Verdict};
pub use ending::describe;
pub use evidence::Depth;
pub use files::{open, read};
use output::Capture;
pub use output::Output;
pub use validator::validate;

/// A problem, with its own programs built.
pub struct Judge<'a> {
    pub problem: &'a Problem,
    pub checkers: Vec<Arc<Program>>,
    pub interactor: Option<Arc<Program>>,
}

/// One solution meeting one case.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub judge: &'a Judge<'a>,
    pub program: &'a Program,
    pub case: &'a Case,
    pub limits: Limits,
    /// The CPU time at which it is stopped: the limit, or more to see how far over it goes.
    pub allowance: Duration,
}

/// A verdict and its grounds.
#[derive(Clone, Debug)]
pub struct Judgement {
    pub verdict: Verdict,
    pub message: String,
    pub hint: Option<String>,
    pub award: Option<Award>,
    /// The whole of a package's `judgemessage.txt`; `message` has the gist.
    pub remarks: String,
    pub mismatch: Option<Mismatch>,
    /// Whether the solution and the interactor were each waiting for the other.
    pub is_deadlock: bool,
}

impl Judgement {
    fn new(verdict: Verdict, message: String) -> Self {
        Self {
            verdict,
            message,
            hint: None,
            award: None,
            remarks: String::new(),
            mismatch: None,
            is_deadlock: false,
        }
    }

    fn accepted() -> Self {
        Self::new(Verdict::Accepted, String::new())
    }
}

/// Its output may lie in the worker's scratch folder, and is good until the worker's next trial.
pub struct JudgedRun {
    pub judgement: Judgement,
    pub run: Run,
    pub output: Output,
}

impl<'a> Trial<'a> {
    pub fn new(judge: &'a Judge<'a>, program: &'a Program, case: &'a Case) -> Self {
        Self {
            judge,
            program,
            case,
            limits: judge.problem.limits,
            allowance: judge.problem.limits.time,
        }
    }

    fn problem(&self) -> &Problem {
        self.judge.problem
    }

    fn comparison(&self) -> Comparison {
        self.case
            .options
            .as_ref()
            .and_then(|options| options.comparison)
            .unwrap_or(self.problem().check.comparison)
    }

    pub fn judge(&self, worker: &mut Worker) -> Result<JudgedRun> {
        let mut judged = self.pass(&self.case.input, true, worker)?;
        let mut passes = 1;
        while let Some(input) = checker::next_pass(self, &mut judged.judgement, passes, worker)? {
            let earlier = judged.run.exit;
            judged = self.pass(&input, false, worker)?;
            // The limits hold for each pass, so the report shows the worst.
            let exit = &mut judged.run.exit;
            (exit.cpu, exit.wall, exit.memory) = (
                exit.cpu.max(earlier.cpu),
                exit.wall.max(earlier.wall),
                exit.memory.max(earlier.memory),
            );
            passes += 1;
        }
        Ok(judged)
    }

    fn pass(&self, input: &Path, is_first: bool, worker: &mut Worker) -> Result<JudgedRun> {
        if is_first && checker::uses_feedback(self) {
            worker.scratch.clean_folder(checker::FEEDBACK)?;
        }
        if let Some(interactor) = &self.judge.interactor {
            return interactive::judge(self, interactor, input, worker);
        }
        let answer = self
            .case
            .answer
            .as_deref()
            .filter(|_| self.judge.checkers.is_empty());
        let mut judged = self.execute(input, answer, worker)?;
        if judged.judgement.verdict == Verdict::Accepted {
            judged.judgement = self.check(input, &judged.output, worker)?;
        }
        // A thread that runs out of heap dies alone, and the process still exits with 0.
        if judged.judgement.verdict == Verdict::WrongAnswer
            && let Some(judgement) = ending::out_of_heap(self, &judged.run)
        {
            judged.judgement = judgement;
        }
        Ok(judged)
    }

    /// Runs it without looking at its output: accepted means that it ended well.
    pub fn produce(&self, worker: &mut Worker) -> Result<JudgedRun> {
        self.execute(&self.case.input, None, worker)
    }

    /// Judges the contents of a file as if a solution had printed them.
    pub fn check_file(&self, output: PathBuf, worker: &mut Worker) -> Result<Judgement> {
        worker.scratch.clean_folder(checker::FEEDBACK)?;
        self.check(&self.case.input, &Output::File(output), worker)
    }

    fn check(&self, input: &Path, output: &Output, worker: &mut Worker) -> Result<Judgement> {
        match (&self.case.answer, output) {
            _ if !self.judge.checkers.is_empty() => checker::check(self, input, output, worker),
            (None, _) => Ok(Judgement::new(
                Verdict::JudgeError,
                "there is no expected output".to_owned(),
            )),
            (Some(_), Output::Answer { .. }) => Ok(Judgement::accepted()),
            (Some(answer), _) => {
                let sides = difference::Sides {
                    answer,
                    normalize: self.problem().normalize,
                    output,
                };
                match compare::compare(sides.expected()?, output.open()?, &self.comparison())
                    .cannot_at("read", answer)?
                {
                    None => Ok(Judgement::accepted()),
                    Some(mismatch) => sides.explain(
                        mismatch,
                        &self.comparison(),
                        !self.problem().rules.comparison_is_fixed,
                    ),
                }
            }
        }
    }

    /// A clean working folder with the case's files in it, and how to run the solution there.
    fn set_up(&self, worker: &Worker) -> Result<Spec> {
        let mut spec = self.program.set_up(&self.limits, &worker.scratch, "work")?;
        spec.cpu = self.allowance;
        spec.wall = spec.wall.max(self.allowance.mul_f64(1.25));
        if let Some(options) = &self.case.options {
            options
                .files
                .as_ref()
                .map(|files| copy_folder(files, spec.folder.as_ref()))
                .transpose()?;
            spec = spec.arguments(&options.args);
        }
        Ok(spec)
    }

    fn execute(
        &self,
        input: &Path,
        answer: Option<&Path>,
        worker: &mut Worker,
    ) -> Result<JudgedRun> {
        let (problem, spec) = (self.problem(), self.set_up(worker)?);
        let folder = Path::new(&spec.folder);
        // One that came with a folder of sources is not this run's output.
        let _ = problem
            .output_file
            .as_ref()
            .map(|name| std::fs::remove_file(folder.join(name)));
        let stdin = match &problem.input_file {
            None => Input::copy_of(open(input, problem.normalize)?),
            Some(name) => {
                files::store(open(input, problem.normalize)?, &folder.join(name))?;
                Input::empty()
            }
        };
        let stdin = stdin.cannot_at("pass on", input)?;
        let mut capture = Capture::new(
            answer,
            problem.normalize,
            worker.scratch.path().join("output"),
        )?;
        let mut absent = None;
        let run = match &problem.output_file {
            None => worker.run(&spec, &stdin, &mut |bytes| capture.push(bytes))?,
            Some(name) => {
                let mut run = worker.run(&spec, &stdin, &mut |_| Ok(()))?;
                if !capture.take_file(&folder.join(name), spec.output, &mut run.exit)? {
                    absent = Some(Judgement::new(
                        Verdict::WrongAnswer,
                        format!("it wrote no file named {name}"),
                    ));
                }
                run
            }
        };
        let output = capture.finish()?;
        let judgement = ending::rule(self, &run)
            .or(absent)
            .unwrap_or_else(Judgement::accepted);
        if judgement.verdict == Verdict::RuntimeError
            || (problem.output_file.is_some() && !matches!(output, Output::Answer { .. }))
        {
            files::check_space(folder)?;
        }
        Ok(JudgedRun {
            judgement,
            run,
            output,
        })
    }
}
