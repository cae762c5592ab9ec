//! Runs one solution on one input while nothing else runs, and keeps the evidence of a failure.
//!
//! Every run of the command goes through here, so a failure is always a real run under the real
//! limits. A run that is stopped sooner, to save time, proves nothing and is no failure.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::curve::Ending;
use super::report::Failure;
use crate::build::Program;
use crate::engine::{Engine, Jury};
use crate::exec::Worker;
use crate::inputs::Size;
use crate::judge::{self, JudgedRun};
use crate::model::units::millis;
use crate::model::{Case, Limits, NewCases, Problem, Result, Verdict, fail};
use crate::report::CaseReport;
use crate::text;

pub struct Solution {
    pub name: String,
    pub program: Arc<Program>,
    pub limits: Limits,
    /// Whether it is only the version to compare with, and so is not judged.
    pub is_earlier: bool,
    /// The command that adds a case to its problem, up to the flags.
    pub add_command: String,
    /// At most one on a stored case, and one on a generated input.
    pub failures: Vec<Failure>,
    /// That generated input.
    pub failed_input: Option<Input>,
}

#[derive(Clone)]
pub struct Input {
    pub case: Case,
    pub is_generated: bool,
    pub sizes: Vec<Size>,
    /// The solution whose output is the answer of a generated input.
    pub reference: Option<Reference>,
}

/// A solution that is trusted to be right.
#[derive(Clone)]
pub struct Reference {
    pub name: String,
    pub program: Arc<Program>,
}

pub struct Run {
    pub ending: Ending,
    /// Unless it passed, it needs more than this.
    pub cpu_ms: f64,
    pub memory: u64,
    /// What it took of the command's own time.
    pub cost: Duration,
    pub is_checked: bool,
}

pub struct Stopwatch<'a> {
    pub engine: &'a Engine,
    pub jury: &'a Jury<'a>,
    pub worker: &'a mut Worker,
    pub solutions: Vec<Solution>,
    pub warnings: Vec<String>,
}

impl Solution {
    /// If so, none of its times count.
    pub fn is_wrong(&self) -> bool {
        self.failures.iter().any(Failure::is_wrong)
    }

    pub fn fails_a_case(&self) -> bool {
        self.failures.iter().any(|failure| !failure.generated)
    }
}

impl Input {
    pub fn stored(case: &Case) -> Self {
        Self {
            case: case.clone(),
            is_generated: false,
            sizes: Vec::new(),
            reference: None,
        }
    }

    /// Whether the output of `solution` can be checked by anything but itself.
    fn checks(&self, solution: &Solution, problem: &Problem) -> bool {
        match &self.reference {
            Some(reference) => reference.name != solution.name,
            None => self.case.answer.is_some() || !problem.check.needs_answer(),
        }
    }
}

impl Stopwatch<'_> {
    /// Runs the solution at `index` for at most `time`. It is an error if the problem's own programs
    /// fail, or once the command's time is up.
    pub fn run(&mut self, index: usize, input: &Input, time: Duration) -> Result<Run> {
        let started = Instant::now();
        let solution = &self.solutions[index];
        let (program, case) = (&solution.program, &input.case);
        let is_checked = input.checks(solution, self.jury.problem());
        let judged = if is_checked {
            self.jury.judge(program, case, time, self.worker)?
        } else {
            let limits = Limits {
                time,
                ..solution.limits
            };
            self.jury.run(program, case, limits, self.worker)?
        };
        let mut run = Run {
            ending: Ending::Passed,
            cpu_ms: millis(judged.run.exit.cpu),
            memory: judged.run.exit.memory,
            cost: started.elapsed(),
            is_checked,
        };
        let verdict = judged.judgement.verdict;
        if verdict == Verdict::TimeLimit {
            // One that sleeps has used up its time too.
            run.cpu_ms = run.cpu_ms.max(millis(time));
        }
        run.ending = match verdict {
            Verdict::Accepted => Ending::Passed,
            Verdict::TimeLimit if time < solution.limits.time => Ending::Stopped,
            Verdict::JudgeError => fail!("on {}, {}", case.name, judged.judgement.message),
            _ if solution.is_earlier => Ending::Failed,
            _ => self.record_failure(index, input, &judged)?,
        };
        Ok(run)
    }

    pub fn warn(&mut self, warning: &str) {
        let warning = format!("{}: {warning}", self.jury.problem().name);
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    fn record_failure(
        &mut self,
        index: usize,
        input: &Input,
        judged: &JudgedRun,
    ) -> Result<Ending> {
        let program = Arc::clone(&self.solutions[index].program);
        let mut result = self
            .jury
            .explain(&program, &input.case, judged, self.worker)?;
        // Nobody looks for the output of a run that was too slow.
        if let Some(evidence) = &mut result.evidence {
            evidence.output_may_be_lost = false;
        }
        let failure = Failure {
            result: CaseReport::judged(&input.case.name, result),
            generated: input.is_generated,
            answered_by: input.reference.as_ref().map(|it| it.name.clone()),
            add_command: None,
        };
        // A validator can take longer than the solution, so it sees only the inputs that matter.
        if input.is_generated
            && let Some(objection) = self.jury.objection(&input.case, self.worker)?
        {
            self.warn(&format!(
                "the spec allows an input that is not valid ({}), so that shape is left out; correct the spec: {objection}",
                input.case.name
            ));
            return Ok(Ending::Invalid);
        }

        // The first is far over the limit, and so makes the surest case. A wrong answer says more.
        let is_alike = |known: &Failure| known.generated == input.is_generated;
        let known = self.solutions[index]
            .failures
            .iter()
            .find(|it| is_alike(it));
        if known.is_some_and(|known| known.is_wrong() || !failure.is_wrong()) {
            return Ok(Ending::Failed);
        }
        let solution = &mut self.solutions[index];
        solution.failures.retain(|known| !is_alike(known));
        solution.failures.push(failure);
        if input.is_generated {
            solution.failed_input = Some(input.clone());
        }
        Ok(Ending::Failed)
    }

    /// Copies the generated input that a solution failed to where it outlasts the command, and
    /// points the failure there.
    pub fn keep_failed_input(&mut self, index: usize) -> Result<()> {
        let Some(Input { case, .. }) = &self.solutions[index].failed_input else {
            return Ok(());
        };
        let folder = self.engine.cache().new_run_folder()?;
        let stem = text::file_stem(&case.input);
        let copy = |file, extension: &str| -> Result<String> {
            let kept = folder.join(&stem).with_extension(extension);
            judge::store(judge::open(file, false)?, &kept)?;
            Ok(text::path(&kept))
        };
        let input = copy(&case.input, "in")?;
        let answer = case
            .answer
            .as_deref()
            .map(|it| copy(it, "ans"))
            .transpose()?;
        let add_command = self.add_command(index, &input, answer.as_deref());
        let mut failures = self.solutions[index].failures.iter_mut();
        if let Some(failure) = failures.find(|failure| failure.generated) {
            failure.add_command = add_command;
            let evidence = failure.result.evidence.get_or_insert_default();
            evidence.input_file = input;
            evidence.answer_file = answer;
            evidence.rerun = None;
        }
        Ok(())
    }

    /// There is none if the problem has no place for such a case.
    fn add_command(&self, index: usize, input: &str, answer: Option<&str>) -> Option<String> {
        let input = text::shell_word(input);
        let answer = answer.map(text::shell_word);
        match &self.jury.problem().new_cases {
            NewCases::Package { secret, .. } => {
                let (secret, answer) = (secret.as_ref()?, answer?);
                let folder = text::shell_word(&text::path(secret));
                let copy = format!("cp -i {input} {answer} {folder}");
                if secret.is_dir() {
                    return Some(copy);
                }
                Some(format!("mkdir {folder}; {copy}"))
            }
            NewCases::Refused(_) => None,
            _ => {
                let output = answer.map(|file| format!(" --output {file}"));
                let add = &self.solutions[index].add_command;
                Some(format!(
                    "{add} --input {input}{}",
                    output.unwrap_or_default()
                ))
            }
        }
    }
}
