//! Carries out the queue's tasks with real processes, on the pool.

use std::sync::Mutex;

use super::outcome::{CaseOutcome, JudgedCase};
use super::queue::{Attempt, Queue, Task};
use super::schedule::Executor;
use super::submission_run::INFLATION;
use super::{Engine, Event};
use crate::exec::{Stop, Trace, Worker, lock};
use crate::judge::{JudgedRun, Trial};
use crate::model::{Result, Verdict};

pub struct PoolExecutor<'a> {
    pub engine: &'a Engine,
    pub attempt: &'a (dyn Fn(&Task, &mut Worker) -> Result<Attempt> + Sync),
}

impl PoolExecutor<'_> {
    /// An interruption leaves no result. Any other trouble of the runner's is the case's outcome.
    fn carry_out(&self, task: &Task, worker: &mut Worker) -> Option<Attempt> {
        match (self.attempt)(task, worker) {
            Ok(attempt) => Some(attempt),
            Err(_) if worker.interrupt.is_set() => None,
            Err(error) => Some(Attempt {
                outcome: CaseOutcome::Error(error),
                doubtful: false,
            }),
        }
    }
}

impl Executor for PoolExecutor<'_> {
    fn drain(&self, queue: &mut Queue<'_, '_>) {
        let queue = Mutex::new(queue);
        self.engine.pool.everywhere(|worker| {
            let interrupt = worker.interrupt.clone();
            let take = || lock(&queue).take(&interrupt);
            while let Some(task) = take() {
                let attempt = self.carry_out(&task, worker);
                let verdict = attempt.as_ref().map(|attempt| attempt.outcome.verdict());
                lock(&queue).finish(&task, attempt, &interrupt);
                if self.is_interrupted() {
                    break;
                }
                let failed = verdict.is_some_and(Verdict::is_failure);
                self.engine.notify(Event::Step { failed });
            }
        });
    }

    fn run_alone(&self, task: &Task) -> Option<Attempt> {
        let stage = Event::Begin("rerunning a time-out alone", 1);
        self.engine.notify(stage);
        self.carry_out(task, &mut self.engine.pool.alone())
    }

    fn is_interrupted(&self) -> bool {
        self.engine.pool.interrupt.is_set()
    }
}

/// Runs a trial and checks its output.
pub fn judge_trial(trial: &Trial<'_>, worker: &mut Worker) -> Result<JudgedRun> {
    unless_stalled(|| trial.judge(worker))
}

/// Runs a trial for the sake of its output. Accepted means only that it ended well.
pub fn run_trial(trial: &Trial<'_>, worker: &mut Worker) -> Result<JudgedRun> {
    unless_stalled(|| trial.produce(worker))
}

/// Does [`judge_trial`] or [`run_trial`], and returns what the programs read too.
pub fn observe_trial(
    run: fn(&Trial<'_>, &mut Worker) -> Result<JudgedRun>,
    trial: &Trial<'_>,
    worker: &mut Worker,
) -> Result<(JudgedRun, Trace)> {
    let has_passed = |judged: &JudgedRun| judged.judgement.verdict == Verdict::Accepted;
    worker.observe(|worker| run(trial, worker), has_passed)
}

/// A run that was out of time only because the runner was suspended, as by Ctrl-Z, is repeated.
fn unless_stalled(mut run: impl FnMut() -> Result<JudgedRun>) -> Result<JudgedRun> {
    let judged = run()?;
    if judged.run.stalled && judged.run.exit.stop == Some(Stop::Wall) {
        return run();
    }
    Ok(judged)
}

impl Attempt {
    pub fn new(trial: &Trial<'_>, judged: &JudgedRun, case: JudgedCase) -> Self {
        let limit = trial.limits.time;
        let is_borderline =
            judged.run.exit.cpu < limit.mul_f64(INFLATION) || trial.allowance == limit;
        let is_timeout = case.verdict == Verdict::TimeLimit;
        Self {
            outcome: CaseOutcome::Judged(Box::new(case)),
            doubtful: is_timeout && is_borderline && !judged.judgement.is_deadlock,
        }
    }
}
