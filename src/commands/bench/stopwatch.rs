//! Runs one solution on one input while nothing else runs, and keeps the evidence of a failure.
//!
//! Every run of the command goes through here, so a failure is always a real run under the real
//! limits. A run that is stopped sooner, to save time, proves nothing and is no failure.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::curve::Ending;
use super::keeping;
use super::report::{Failure, GrowthReport, ProblemBench, SolutionReport};
use crate::build::Program;
use crate::engine::{Engine, Jury};
use crate::exec::Worker;
use crate::inputs::Size;
use crate::judge::JudgedRun;
use crate::model::units::millis;
use crate::model::{Case, Limits, Notes, Problem, Result, Verdict, fail};
use crate::report::{CaseReport, unless_one};

pub struct Solution {
    pub name: String,
    pub program: Arc<Program>,
    pub limits: Limits,
    pub role: Role,
    /// Whether another solution disagrees with it, and nothing says which is right.
    pub is_disputed: bool,
    /// The command that adds a case to its problem, up to the flags.
    pub add_command: String,
    /// At most one on a stored case, and one on a generated input.
    pub failures: Vec<Failure>,
    /// That generated input.
    pub failed_input: Option<Input>,
}

/// Which verdicts count as failures of a solution.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// All do.
    Judged,
    /// In a gate, a time-out does not count against today's version.
    Today,
    /// None counts against the version that it is compared with.
    Earlier,
}

#[derive(Clone)]
pub struct Input {
    pub case: Case,
    pub is_generated: bool,
    pub sizes: Vec<Size>,
    /// The solution whose output is the answer of a generated input.
    pub reference: Option<Reference>,
}

/// A solution that answers generated inputs.
#[derive(Clone)]
pub struct Reference {
    /// Whether the problem says that it is right. If not, it is one of the stopwatch's solutions.
    pub is_trusted: bool,
    pub name: String,
    pub program: Arc<Program>,
}

pub struct Run {
    pub ending: Ending,
    pub verdict: Verdict,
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
    pub fn new(name: String, program: Arc<Program>, problem: &Problem) -> Self {
        Self {
            name,
            limits: program.limits(problem),
            program,
            role: Role::Judged,
            is_disputed: false,
            add_command: String::new(),
            failures: Vec::new(),
            failed_input: None,
        }
    }

    /// If so, none of its times count.
    pub fn is_wrong(&self) -> bool {
        self.is_disputed || self.failures.iter().any(Failure::is_wrong)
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
        let verdict = judged.judgement.verdict;
        let may_time_out = solution.role == Role::Judged && time >= solution.limits.time;
        let mut run = Run {
            verdict,
            ending: Ending::Passed,
            cpu_ms: millis(judged.run.exit.cpu),
            memory: judged.run.exit.memory,
            cost: started.elapsed(),
            is_checked,
        };
        if verdict == Verdict::TimeLimit {
            // One that sleeps has used up its time too.
            run.cpu_ms = run.cpu_ms.max(millis(time));
        }
        run.ending = match verdict {
            Verdict::Accepted => Ending::Passed,
            Verdict::TimeLimit if !may_time_out => Ending::Stopped,
            Verdict::JudgeError => fail!("on {}, {}", case.name, judged.judgement.message),
            _ if solution.role == Role::Earlier => Ending::Failed,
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

    /// `left` says what was not run. After Ctrl-C, it was not for want of time.
    pub fn warn_of_no_time(&mut self, left: &[String]) {
        if !left.is_empty() && self.engine.interrupt().signal().is_none() {
            let left = left.join(", or ");
            self.warn(&format!(
                "there was no time to run {left}; give it more --time"
            ));
        }
    }

    fn record_failure(
        &mut self,
        index: usize,
        input: &Input,
        judged: &JudgedRun,
    ) -> Result<Ending> {
        // The evidence comes first, since the output lasts only until the next program runs.
        let program = Arc::clone(&self.solutions[index].program);
        let mut result = self
            .jury
            .explain(&program, &input.case, judged, self.worker)?;
        // Nobody looks for the output of a run that was too slow.
        if let Some(evidence) = &mut result.evidence {
            evidence.output_may_be_lost = false;
        }
        let reference = input
            .reference
            .as_ref()
            .filter(|_| result.verdict == Verdict::WrongAnswer);
        let failure = Failure {
            result: CaseReport::judged(&input.case.name, result),
            generated: input.is_generated,
            answered_by: reference.map(|it| it.name.clone()),
            disputed: reference.is_some_and(|it| !it.is_trusted),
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
            return Ok(Ending::Void);
        }
        let is_other = |it: &&mut Solution| failure.answered_by.as_ref() == Some(&it.name);
        if let Some(other) = self
            .solutions
            .iter_mut()
            .find(is_other)
            .filter(|_| failure.disputed)
        {
            // Today's version may have corrected the earlier one.
            if other.role == Role::Earlier {
                let name = other.name.clone();
                self.warn(&format!(
                    "some generated inputs get other outputs than at {name}, and are not compared; `stress` with a reference tells which are right"
                ));
                return Ok(Ending::Void);
            }
            other.is_disputed = true;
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

    /// Adds the solutions that were judged to `report`, each with its own of `growths`.
    pub fn finish(
        mut self,
        growths: Vec<Option<GrowthReport>>,
        report: &mut ProblemBench,
        notes: &mut Notes,
    ) -> Result<()> {
        notes.warnings.append(&mut self.warnings);
        let mut growths = growths.into_iter();
        let mut reports = Vec::new();
        self.solutions.retain(|it| it.role != Role::Earlier);
        for mut solution in self.solutions {
            let failure = solution.failures.iter_mut().find(|it| it.generated);
            if let Some((input, failure)) = solution.failed_input.zip(failure) {
                let place = (
                    &self.jury.problem().new_cases,
                    solution.add_command.as_str(),
                );
                keeping::keep(&input.case, failure, place, self.engine.cache())?;
            }
            let time_factor = solution.program.time_factor();
            report.time_limit_ms = millis(solution.limits.time.div_f64(time_factor));
            reports.push(SolutionReport {
                name: solution.name,
                time_factor: unless_one(time_factor),
                compile_error: None,
                failures: solution.failures,
                growth: growths.next().flatten(),
            });
        }
        report.solutions.splice(0..0, reports);
        Ok(())
    }
}
