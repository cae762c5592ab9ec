//! Runs the queue until every needed case has a result that can be trusted.

use std::collections::HashSet;

use super::groups::ROOT;
use super::outcome::CaseOutcome;
use super::queue::{Attempt, Queue, Task};
use super::submission_run::SubmissionRun;
use crate::model::Verdict;

/// After this many reruns in a row confirm a time-out, the larger cases are taken as confirmed.
const CONFIRMATIONS: usize = 2;

/// Whatever carries out tasks: the pool's workers, or a stand-in under test.
pub trait Executor {
    /// Takes tasks from `queue` and finishes them, several at a time, until it has no more.
    fn drain(&self, queue: &mut Queue<'_, '_>);
    /// Runs one task while nothing else runs.
    fn run_alone(&self, task: &Task) -> Option<Attempt>;
    fn is_interrupted(&self) -> bool;
}

/// Judges the cases that each run wants and lacks.
pub fn judge(executor: &dyn Executor, runs: &mut [SubmissionRun<'_>], fail_fast: bool) {
    loop {
        let mut queue = Queue::new(runs, fail_fast);
        executor.drain(&mut queue);
        let may_go_on = !queue.halted && queue.handed_out > 0;

        // A failure may have cut off cases that are needed after all. Either it was a time-out
        // that is overturned now, or an earlier case that ended later has made it needless.
        let mut is_open = false;
        for index in 0..runs.len() {
            let run = &runs[index];
            let needed = run.needed_slots(&run.needless());
            let has_gap = (0..needed.len()).any(|slot| needed[slot] && run.result(slot).is_none());
            is_open |= has_gap && may_go_on;
            is_open |= confirm_timeouts(executor, runs, index, &needed);
        }
        if !is_open || executor.is_interrupted() {
            return;
        }
    }
}

/// Reruns a submission's doubtful time-outs alone, and returns whether any result changed.
fn confirm_timeouts(
    executor: &dyn Executor,
    runs: &mut [SubmissionRun<'_>],
    index: usize,
    needed: &[bool],
) -> bool {
    let mut streak = 0;
    let mut confirmed_groups = HashSet::from([ROOT]);
    let mut has_changed = false;
    for case in take_doubtful(&mut runs[index], needed) {
        // No group loses its points without one time-out of its own being confirmed.
        let group = runs[index].cutoffs.groups.group_of(case);
        if streak >= CONFIRMATIONS && confirmed_groups.contains(&group) {
            continue;
        }
        let mut task = Task::new(runs, index, case);
        // The rerun's result is the one that is shown, so it gets the fullest evidence.
        task.failures = 0;
        let run = &mut runs[index];
        let was_cutting = run.cutting_failure(case);
        match executor.run_alone(&task) {
            Some(attempt) => run.record(case, rerun_alone(attempt.outcome)),
            None => run.forget(case),
        }
        if run.result(case).map(CaseOutcome::verdict) == Some(Verdict::TimeLimit) {
            streak += 1;
            confirmed_groups.insert(group);
        } else {
            streak = 0;
            has_changed = true;
        }
        has_changed |= run.cutting_failure(case) != was_cutting;
    }
    has_changed
}

/// The doubtful cases that are needed. The smallest inputs come first, as the likeliest to pass.
fn take_doubtful(run: &mut SubmissionRun<'_>, needed: &[bool]) -> Vec<usize> {
    let (mut due, postponed): (Vec<usize>, Vec<usize>) = run
        .doubtful
        .iter()
        .partition(|&&case| needed[run.slot(case)]);
    run.doubtful = postponed;
    due.sort_by_cached_key(|&case| {
        let input = run.problem.cases[case].input.metadata();
        (input.map_or(0, |file| file.len()), case)
    });
    due
}

fn rerun_alone(mut outcome: CaseOutcome) -> CaseOutcome {
    if let CaseOutcome::Judged(case) = &mut outcome {
        case.rerun_alone = true;
    }
    outcome
}
