//! The time limit: inferred from the accepted submissions, and weighed against the others.

use std::time::Duration;

use super::entry::{Entry, Tally};
use super::recorder::Recorder;
use super::{Engine, queue};
use crate::model::units::{millis, show_millis};
use crate::model::{Bound, Timing, Verdict};
use crate::report::{CaseReport, Report, SubmissionReport, TimeAdvice, TimedRun};

/// The least limit that gives a run of `slowest_ms` its margin.
fn least_limit(timing: &Timing, slowest_ms: f64) -> Duration {
    let steps = (slowest_ms * timing.accepted_factor / millis(timing.resolution)).ceil();
    timing.resolution * steps.clamp(1.0, 1e6) as u32
}

fn bounds_from_below(entry: &Entry<'_>, case: &CaseReport) -> bool {
    case.ran()
        && case.verdict != Verdict::TimeLimit
        && entry
            .submission
            .expectation
            .bounds(Bound::Lower, &case.name)
}

/// Judges, under a generous limit, the cases that must fit, and then sets the real limits.
pub fn infer(
    engine: &Engine,
    entries: &mut [Entry<'_>],
    tallies: &mut [Tally],
    recorder: &Recorder<'_>,
    report: &mut Report,
) {
    for entry in &mut *entries {
        let (problem, expectation) = (entry.judge.problem, &entry.submission.expectation);
        entry.owned = problem
            .cases
            .iter()
            .map(|case| problem.timing.infer && expectation.bounds(Bound::Lower, &case.name))
            .collect();
    }
    queue::judge(engine, entries, tallies, recorder, false);
    for problem in &mut report.problems {
        let is_ours = |entry: &Entry<'_>| entry.judge.problem.name == problem.name;
        let times = entries
            .iter()
            .zip(&*tallies)
            .filter(|(entry, _)| is_ours(entry))
            .flat_map(|(entry, tally)| {
                tally
                    .results
                    .iter()
                    .flatten()
                    .filter(|case| bounds_from_below(entry, case))
                    .map(|case| case.cpu_ms)
            });
        let slowest = times.reduce(f64::max);
        let mut is_unknown = false;
        for entry in entries.iter_mut().filter(|entry| is_ours(entry)) {
            let timing = &entry.judge.problem.timing;
            if timing.infer {
                entry.limits.time = least_limit(timing, slowest.unwrap_or(0.0));
                problem.time_limit_ms = millis(entry.limits.time);
                is_unknown = slowest.is_none();
            }
            entry.owned.fill(!is_unknown);
        }
        if is_unknown && !engine.pool.interrupt.is_set() {
            let name = &problem.name;
            report
                .notes
                .errors
                .push(format!("{name}: no accepted submission ran, so the time limit is unknown; give --time-limit"));
        }
    }
}

pub fn advise(entries: &[Entry<'_>], report: &mut Report) {
    for problem in &mut report.problems {
        let ours: Vec<(&Entry<'_>, &SubmissionReport)> = (entries
            .iter()
            .filter(|entry| entry.judge.problem.name == problem.name))
        .filter_map(|entry| {
            Some((
                entry,
                report.submissions.iter().find(|judged| {
                    judged.problem == problem.name && judged.name == entry.submission.name
                })?,
            ))
        })
        .collect();
        let Some(timing) = ours.first().map(|(entry, _)| entry.judge.problem.timing) else {
            continue;
        };
        let slowest = |(entry, judged): &(&Entry<'_>, &SubmissionReport),
                       counts: &dyn Fn(&CaseReport) -> bool| {
            let timed = |case: &CaseReport| {
                let stopped = entry.overran(case);
                let cpu_ms = if stopped {
                    millis(entry.longest_allowance())
                } else {
                    case.cpu_ms
                };
                TimedRun {
                    submission: judged.name.clone(),
                    case: case.name.clone(),
                    cpu_ms,
                    stopped,
                }
            };
            judged
                .cases
                .iter()
                .filter(|case| counts(case))
                .map(timed)
                .reduce(|a, b| if b.cpu_ms > a.cpu_ms { b } else { a })
        };
        let by_time = |a: &TimedRun, b: &TimedRun| a.cpu_ms.total_cmp(&b.cpu_ms);
        let accepted = ours
            .iter()
            .filter_map(|pair| slowest(pair, &|case| bounds_from_below(pair.0, case)))
            .max_by(by_time);
        let must_time_out = |pair| {
            slowest(pair, &|case| {
                case.ran()
                    && pair
                        .0
                        .submission
                        .expectation
                        .bounds(Bound::Upper, &case.name)
            })
        };
        let timeout = ours.iter().filter_map(must_time_out).min_by(by_time);
        let (name, limit) = (&problem.name, problem.time_limit_ms);
        let mut warn = |run: &TimedRun, what: String| {
            let (submission, time, limit) =
                (&run.submission, show_millis(run.cpu_ms), show_millis(limit));
            report.notes.warnings.push(format!(
                "{name}: {submission} takes {time}, {what} the time limit of {limit}"
            ));
        };
        if let Some(run) = accepted
            .as_ref()
            .filter(|run| run.cpu_ms * timing.accepted_factor > limit)
        {
            warn(run, format!("more than 1/{} of", timing.accepted_factor));
        }
        if let Some(run) = timeout
            .as_ref()
            .filter(|run| !run.stopped && run.cpu_ms < limit * timing.timeout_factor)
        {
            warn(run, format!("less than {} times", timing.timeout_factor));
        }
        problem.timing = Some(TimeAdvice {
            inferred: timing.infer,
            accepted_factor: timing.accepted_factor,
            timeout_factor: timing.timeout_factor,
            least_limit_ms: millis(least_limit(
                &timing,
                accepted.as_ref().map_or(0.0, |run| run.cpu_ms),
            )),
            slowest_accepted: accepted,
            fastest_timeout: timeout,
        });
    }
}
