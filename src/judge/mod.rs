//! One program on one case, to a verdict.

mod attached;
mod checker;
mod crash;
mod difference;
mod encoding;
mod ending;
mod environment;
mod evidence;
mod execute;
mod files;
mod interactive;
mod legacy_text;
mod output;
mod prompts;
mod protocol;
mod testlib;
mod validator;
mod window;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::build::Program;
use crate::compare::Mismatch;
use crate::exec::{Run, Worker};
use crate::model::{Award, Case, Comparison, Limits, Problem, Result, Verdict};
pub use attached::Staged;
pub use checker::source_for_stored_outputs;
use difference::Sides;
use encoding::Suspects;
pub use ending::describe;
pub use evidence::Depth;
pub use files::{open, read};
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
    /// The likely cause, and any advice on the runner's settings.
    pub hint: Option<String>,
    /// The likely cause alone, for a reader who cannot change those settings.
    pub plain_hint: Option<String>,
    pub award: Option<Award>,
    /// All that the checker wrote to `judgemessage.txt`. `message` has the gist of it.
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
            plain_hint: None,
            award: None,
            remarks: String::new(),
            mismatch: None,
            is_deadlock: false,
        }
    }

    fn accepted() -> Self {
        Self::new(Verdict::Accepted, String::new())
    }

    /// Adds what the solution's author can act on.
    fn add_hint(&mut self, cause: &str) {
        append(&mut self.hint, cause);
        append(&mut self.plain_hint, cause);
    }

    /// Adds what concerns only the one who runs the runner: a setting, a flag or a case file.
    fn add_advice(&mut self, advice: &str) {
        append(&mut self.hint, advice);
    }
}

fn append(hint: &mut Option<String>, clause: &str) {
    *hint = Some(match hint.take() {
        Some(earlier) => format!("{earlier}; {clause}"),
        None => clause.to_owned(),
    });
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

    pub fn comparison(&self) -> Comparison {
        let options = self.case.options.as_ref();
        let own = options.and_then(|options| options.comparison);
        own.unwrap_or(self.problem().check.comparison)
    }

    /// The exit status that the solution must end with.
    fn good_status(&self) -> i32 {
        let options = self.case.options.as_ref();
        options.map_or(0, |options| options.status)
    }

    /// Runs the solution, as many times as the checker asks, and judges its output.
    pub fn judge(&self, worker: &mut Worker) -> Result<JudgedRun> {
        if checker::uses_feedback(self) {
            worker.scratch.clean_folder(checker::FEEDBACK)?;
        }
        let mut suspects = Suspects::both();
        let mut judged = self.pass(&self.case.input, &mut suspects, worker)?;
        let mut passes = 1;
        while let Some(input) = checker::next_pass(self, &mut judged.judgement, passes, worker)? {
            let earlier = judged.run.exit;
            judged = self.pass(&input, &mut Suspects::both(), worker)?;
            // The limits hold for each pass, so the report shows the worst.
            let exit = &mut judged.run.exit;
            exit.cpu = exit.cpu.max(earlier.cpu);
            exit.wall = exit.wall.max(earlier.wall);
            exit.memory = exit.memory.max(earlier.memory);
            passes += 1;
        }
        self.mention_online_judge(&mut judged.judgement);
        self.review_encodings(&mut judged.judgement, suspects);
        Ok(judged)
    }

    /// Runs it without looking at its output: accepted means that it ended well.
    pub fn produce(&self, worker: &mut Worker) -> Result<JudgedRun> {
        let mut suspects = Suspects {
            input: true,
            answer: false,
        };
        let mut judged = self.execute(&self.case.input, None, &mut suspects, worker)?;
        self.review_encodings(&mut judged.judgement, suspects);
        Ok(judged)
    }

    /// Judges the contents of a file as if a solution had printed them.
    pub fn check_file(&self, output: PathBuf, worker: &mut Worker) -> Result<Judgement> {
        worker.scratch.clean_folder(checker::FEEDBACK)?;
        if self.problem().rules.checker_sees_submission {
            worker.scratch.clean_folder(execute::WORK)?;
        }
        let mut judgement = self.check(&self.case.input, &Output::File(output), worker)?;
        self.review_encodings(&mut judgement, Suspects::both());
        Ok(judgement)
    }

    fn pass(
        &self,
        input: &Path,
        suspects: &mut Suspects,
        worker: &mut Worker,
    ) -> Result<JudgedRun> {
        if let Some(interactor) = &self.judge.interactor {
            return interactive::judge(self, interactor, input, worker);
        }
        let answer = if self.judge.checkers.is_empty() {
            self.case.answer.as_deref()
        } else {
            None
        };
        let mut judged = self.execute(input, answer, suspects, worker)?;
        if judged.judgement.verdict == Verdict::Accepted {
            judged.judgement = self.check(input, &judged.output, worker)?;
        } else if let Some(answer) = answer
            && ending::has_only_wrong_status(&judged)
            && self
                .sides(input, answer, &judged.output)
                .accepts(&self.comparison())?
        {
            judged.judgement.add_hint(&ending::status_hint(self));
        }
        // A thread that runs out of heap dies alone, and the process still exits with 0.
        if judged.judgement.verdict == Verdict::WrongAnswer
            && let Some(judgement) = ending::out_of_heap(self, &judged.run)
        {
            judged.judgement = judgement;
        }
        Ok(judged)
    }

    fn check(&self, input: &Path, output: &Output, worker: &mut Worker) -> Result<Judgement> {
        if self.problem().check.ignores_output {
            return Ok(Judgement::accepted());
        }
        if !self.judge.checkers.is_empty() {
            return checker::check(self, input, output, worker);
        }
        let Some(answer) = &self.case.answer else {
            let message = "there is no expected output".to_owned();
            return Ok(Judgement::new(Verdict::JudgeError, message));
        };
        self.sides(input, answer, output).judge(&self.comparison())
    }

    fn sides<'s>(&'s self, input: &'s Path, answer: &'s Path, output: &'s Output) -> Sides<'s> {
        Sides {
            input,
            answer,
            output,
            normalize: self.problem().normalize,
            is_configurable: !self.problem().rules.comparison_is_fixed,
            fixed_answers: &self.problem().fixed_answers,
        }
    }

    /// Such a source often reads a file of its own, or prints more, unless the macro is defined.
    fn mention_online_judge(&self, judgement: &mut Judgement) {
        let is_rejected = !matches!(judgement.verdict, Verdict::Accepted | Verdict::JudgeError);
        if is_rejected && self.program.lacks_online_judge {
            judgement.add_hint("the source tests ONLINE_JUDGE, which is not defined here");
            judgement.add_advice("many judges define it, and so does `-D ONLINE_JUDGE`");
        }
    }

    /// Corrects a judgement that rests on an input or an answer whose encoding is not read.
    fn review_encodings(&self, judgement: &mut Judgement, suspects: Suspects) {
        if self.problem().normalize {
            let input = suspects.input.then_some(self.case.input.as_path());
            let answer = self.case.answer.as_deref().filter(|_| suspects.answer);
            encoding::review(judgement, input, answer);
        }
    }
}
