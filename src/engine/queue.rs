//! Hands out cases to the workers, and reruns alone the time-outs that load may have caused.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

use super::entry::{Entry, Tally};
use super::pool::lock;
use super::recorder::{Attempt, Recorder};
use super::{Engine, Event};
use crate::exec::Interrupt;
use crate::model::{Scoring, Verdict};
use crate::report::CaseReport;

/// After this many reruns in a row confirm a time-out, the larger cases are taken as confirmed.
const CONFIRMATIONS: usize = 2;

struct Queue<'a> {
    entries: &'a [Entry<'a>],
    tallies: &'a mut [Tally],
    cursors: Vec<Cursor>,
    /// Entries before this one have nothing left to hand out.
    first_open: usize,
    fail_fast: bool,
    halted: bool,
    running: usize,
    /// How many cases have been handed out.
    handed_out: usize,
}

struct Cursor {
    /// A position in the entry's order.
    next: usize,
    needless: Vec<bool>,
    taken: Vec<bool>,
    /// The cases under way, each with the means to stop its worker.
    running: Vec<(usize, Interrupt)>,
}

struct Task {
    entry: usize,
    case: usize,
    /// `Queue::handed_out` just after this task, if nothing else was running then.
    alone_since: Option<usize>,
}

/// Judges the cases that each entry owns and its tally lacks.
pub fn judge(
    engine: &Engine,
    entries: &[Entry<'_>],
    tallies: &mut [Tally],
    recorder: &Recorder<'_>,
    fail_fast: bool,
) {
    let is_due = |entry: &Entry<'_>, tally: &Tally, case: usize| {
        entry.owned[case] && entry.slot(case) == case && tally.results[case].is_none()
    };
    let total = entries
        .iter()
        .zip(&*tallies)
        .map(|(entry, tally)| {
            (0..entry.owned.len())
                .filter(|&case| is_due(entry, tally, case))
                .count()
        })
        .sum();
    (engine.observer)(Event::Begin("judging", total));
    loop {
        let queue = Mutex::new(Queue::new(entries, tallies, fail_fast));
        engine.pool.everywhere(|worker| {
            let interrupt = worker.interrupt.clone();
            let take = || lock(&queue).take(&interrupt);
            while let Some((task, failures, overran)) = take() {
                let attempt =
                    recorder.attempt(&entries[task.entry], task.case, failures, overran, worker);
                let failed = attempt
                    .as_ref()
                    .is_some_and(|attempt| attempt.report.verdict.is_failure());
                lock(&queue).finish(&task, attempt, &interrupt);
                if engine.pool.interrupt.is_set() {
                    break;
                }
                (engine.observer)(Event::Step { failed });
            }
        });
        let Queue {
            halted, handed_out, ..
        } = queue.into_inner().unwrap_or_else(PoisonError::into_inner);
        // A failure may have cut off cases that are needed after all: it was a time-out that is
        // overturned now, or an earlier case that ended later has made that failure needless.
        let mut is_open = false;
        for (entry, tally) in entries.iter().zip(&mut *tallies) {
            let needed = entry.needed_slots(&entry.needless(tally));
            let has_gap = needed
                .iter()
                .zip(&tally.results)
                .any(|(&needed, result)| needed && result.is_none());
            is_open |= has_gap && !halted && handed_out > 0;
            is_open |= rerun_alone(engine, entry, tally, &needed, recorder);
        }
        if !is_open || engine.pool.interrupt.is_set() {
            return;
        }
    }
}

/// Returns whether any verdict changed. The smallest inputs go first, as the likeliest to pass.
fn rerun_alone(
    engine: &Engine,
    entry: &Entry<'_>,
    tally: &mut Tally,
    needed: &[bool],
    recorder: &Recorder<'_>,
) -> bool {
    let (mut doubtful, postponed): (Vec<usize>, Vec<usize>) = tally
        .doubtful
        .iter()
        .partition(|&&case| needed[entry.slot(case)]);
    tally.doubtful = postponed;
    doubtful.sort_by_cached_key(|&case| {
        (
            entry.judge.problem.cases[case]
                .input
                .metadata()
                .map_or(0, |file| file.len()),
            case,
        )
    });
    let (mut streak, mut confirmed_groups, mut overturned) = (0, HashSet::new(), false);
    for case in doubtful {
        // No group loses its points without one time-out of its own being confirmed.
        let group = entry.cutoffs.group_of(case);
        if streak >= CONFIRMATIONS && group.is_none_or(|group| confirmed_groups.contains(&group)) {
            continue;
        }
        (engine.observer)(Event::Begin("rerunning a time-out alone", 1));
        let attempt = recorder.attempt(entry, case, 0, tally.overran, &mut engine.pool.alone());
        let result = attempt.map(|attempt| CaseReport {
            rerun_alone: true,
            ..attempt.report
        });
        if result
            .as_ref()
            .is_some_and(|result| result.verdict == Verdict::TimeLimit)
        {
            streak += 1;
            confirmed_groups.extend(group);
        } else {
            (streak, overturned) = (0, true);
        }
        tally.results[entry.slot(case)] = result;
    }
    overturned
}

impl<'a> Queue<'a> {
    fn new(entries: &'a [Entry<'a>], tallies: &'a mut [Tally], fail_fast: bool) -> Self {
        let cursor = |entry: &Entry<'_>| {
            let unmarked = vec![false; entry.owned.len()];
            Cursor {
                next: 0,
                needless: unmarked.clone(),
                taken: unmarked,
                running: Vec::new(),
            }
        };
        let cursors = entries.iter().map(cursor).collect();
        Self {
            entries,
            tallies,
            cursors,
            first_open: 0,
            fail_fast,
            halted: false,
            running: 0,
            handed_out: 0,
        }
    }

    /// The next task, with its entry's failures so far and whether that has overrun.
    fn take(&mut self, interrupt: &Interrupt) -> Option<(Task, usize, bool)> {
        while self.first_open < self.entries.len() && self.peek(self.first_open).is_none() {
            self.first_open += 1;
        }
        // A second case of a submission that may stop at the first is likely to be wasted.
        let open = self.first_open..self.entries.len();
        let idle = open.clone().find(|&entry| {
            (!self.entries[entry].verifying || self.cursors[entry].running.is_empty())
                && self.peek(entry).is_some()
        });
        let entry = idle.or(open.into_iter().next())?;
        let case = self.peek(entry).filter(|_| !self.halted)?;
        let cursor = &mut self.cursors[entry];
        cursor.taken[self.entries[entry].slot(case)] = true;
        cursor.running.push((case, interrupt.clone()));
        self.running += 1;
        self.handed_out += 1;
        let task = Task {
            entry,
            case,
            alone_since: (self.running == 1).then_some(self.handed_out),
        };
        Some((
            task,
            self.tallies[entry].failures,
            self.tallies[entry].overran,
        ))
    }

    /// Advances to the entry's next case that must be run.
    fn peek(&mut self, index: usize) -> Option<usize> {
        let entry = &self.entries[index];
        loop {
            let cursor = &self.cursors[index];
            let case = *entry.cutoffs.order.get(cursor.next)?;
            if entry.owned[case] && !cursor.needless[case] {
                if self.tallies[index].results[entry.slot(case)].is_some() {
                    self.apply(index, case);
                } else if !cursor.taken[entry.slot(case)] {
                    return Some(case);
                }
            }
            self.cursors[index].next += 1;
        }
    }

    fn finish(&mut self, task: &Task, attempt: Option<Attempt>, interrupt: &Interrupt) {
        self.cursors[task.entry]
            .running
            .retain(|(case, _)| *case != task.case);
        self.running -= 1;
        // One that ended just as it was dismissed may lack its evidence.
        let was_dismissed = interrupt.set_dismissed(false);
        let Some(attempt) = attempt.filter(|_| !was_dismissed) else {
            return;
        };
        let (entry, tally) = (&self.entries[task.entry], &mut self.tallies[task.entry]);
        if attempt.doubtful && task.alone_since != Some(self.handed_out) {
            tally.doubtful.push(task.case);
        }
        tally.failures += usize::from(attempt.report.verdict.is_failure());
        tally.overran |= entry.overran(&attempt.report);
        tally.results[entry.slot(task.case)] = Some(attempt.report);
        if !self.cursors[task.entry].needless[task.case] {
            self.apply(task.entry, task.case);
        }
    }

    /// Draws the consequences of a case's result.
    fn apply(&mut self, index: usize, case: usize) {
        let entry = &self.entries[index];
        let name = &entry.judge.problem.cases[case].name;
        if let Some(result) = self.tallies[index].results[entry.slot(case)]
            .as_ref()
            .filter(|result| entry.counts(name, result))
        {
            let (problem, expectation) = (entry.judge.problem, &entry.submission.expectation);
            entry.cutoffs.apply(
                case,
                name,
                result.verdict,
                entry.patience(),
                &mut self.cursors[index].needless,
            );
            // Under a legacy package's graders, one failed case need not be unexpected.
            let is_surprise =
                expectation.label == "accepted" && !matches!(problem.scoring, Scoring::Legacy(_));
            self.halted |= self.fail_fast && is_surprise;
            self.dismiss_needless(index);
        }
    }

    /// Stops the cases under way whose result nothing needs now, in any group that shares it.
    fn dismiss_needless(&self, index: usize) {
        let (
            entry,
            Cursor {
                needless, running, ..
            },
        ) = (&self.entries[index], &self.cursors[index]);
        for (case, interrupt) in running.iter().filter(|(case, _)| needless[*case]) {
            if !entry.needed_slots(needless)[entry.slot(*case)] {
                interrupt.set_dismissed(true);
            }
        }
    }
}
