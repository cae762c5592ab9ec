//! The step that runs one program on every case of a problem, for the sake of its outputs.

use super::executor::{PoolExecutor, run_trial};
use super::groups::GroupTree;
use super::outcome::{CaseOutcome, JudgedCase};
use super::queue::{Attempt, Task};
use super::submission_run::SubmissionRun;
use super::{Engine, Event, RunOptions, schedule};
use crate::build::Program;
use crate::exec::Worker;
use crate::judge::{Judge, Output, Trial};
use crate::model::{Expectation, Problem, Result, Scoring, Verdict};

/// Takes the output of the case with this index, while it is still at hand.
pub type Keep<'a> = &'a (dyn Fn(usize, &Output) -> Result<()> + Sync);

impl Engine {
    /// A case is accepted if the program ended well. Only then is its output passed to `keep`.
    pub fn produce(
        &self,
        problem: &Problem,
        program: &Program,
        keep: Keep<'_>,
    ) -> Vec<CaseOutcome> {
        let judge = Judge {
            problem,
            checkers: Vec::new(),
            interactor: None,
        };
        let attempt = |task: &Task, worker: &mut Worker| {
            let trial = Trial::new(&judge, program, &problem.cases[task.case]);
            let judged = run_trial(&trial, worker)?;
            if judged.judgement.verdict == Verdict::Accepted {
                keep(task.case, &judged.output)?;
            }
            let result = JudgedCase::new(&trial, &judged);
            Ok(Attempt::new(&trial, &judged, result))
        };
        let executor = PoolExecutor {
            engine: self,
            attempt: &attempt,
        };

        // Every output is wanted, so the problem's own groups must cut nothing off.
        let scoring = Scoring::default();
        let names = problem.cases.iter().map(|case| case.name.as_str());
        let groups = GroupTree::new(&scoring, names.collect());
        let expectation = Expectation::anything();
        let mut run = SubmissionRun::new(problem, &groups, &expectation, &RunOptions::default());

        self.notify(Event::Begin("running", run.runs_left()));
        schedule::judge(&executor, std::slice::from_mut(&mut run), false);
        self.notify(Event::End);
        run.into_outcomes()
    }
}
