//! Shares the time of an audit among its problems.
//!
//! In the first pass, each problem gets an even share of the time that is left. What the quick ones
//! leave over goes to the unfinished ones in a second pass, which resumes from the first's memo.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::report::ProblemAudit;
use crate::exec::{Interrupt, lock};
use crate::model::{Error, Notes, Problem, Result};
use crate::session::timeout::with_timeout;

/// With less time than this, a problem would spend it all on its first builds.
const MIN_TIME_SHARE: Duration = Duration::from_secs(15);

/// One problem's share of the time.
pub struct Share<'a> {
    interrupt: &'a Interrupt,
    halfway: Instant,
    /// How many builds are being waited for, and whether the time is up.
    state: Mutex<(usize, bool)>,
}

impl Share<'_> {
    /// Runs `build`, and lets it outlast the share if it starts in the first half. A build that is
    /// stopped is lost, and this one would hardly have more time in the next audit.
    pub fn let_finish<T>(&self, build: impl FnOnce() -> T) -> T {
        if Instant::now() > self.halfway {
            return build();
        }
        self.update(&|(builds, _)| *builds += 1);
        let built = build();
        self.update(&|(builds, _)| *builds -= 1);
        built
    }

    fn update(&self, change: &dyn Fn(&mut (usize, bool))) {
        let mut state = lock(&self.state);
        change(&mut state);
        if *state == (0, true) {
            self.interrupt.set_cancelled(true);
        }
    }
}

/// Returns each problem's audit, unless that failed, and its notes. `interrupt` is set when a
/// problem's share of the time is up, and `audit` must then end.
pub fn audit_each(
    problems: &[Problem],
    deadline: Instant,
    interrupt: &Interrupt,
    audit: &dyn Fn(&Problem, &Share<'_>, &mut Notes) -> Result<ProblemAudit>,
) -> Vec<(Option<ProblemAudit>, Notes)> {
    let unstarted = |problem| (Some(ProblemAudit::unstarted(problem)), Notes::default());
    let mut results: Vec<(Option<ProblemAudit>, Notes)> = problems.iter().map(unstarted).collect();
    let mut waiting: Vec<usize> = (0..problems.len()).collect();
    for _ in 0..2 {
        for (position, &index) in waiting.iter().enumerate() {
            let left = deadline.saturating_duration_since(Instant::now());
            if left.is_zero() || interrupt.is_set() {
                break;
            }
            let even = left / (waiting.len() - position) as u32;
            let time = even.max(MIN_TIME_SHARE).min(left);
            let problem = &problems[index];
            let mut notes = Notes::default();
            let share = Share {
                interrupt,
                halfway: Instant::now() + time / 2,
                state: Mutex::default(),
            };
            let cancel = || share.update(&|(_, is_up)| *is_up = true);
            let outcome = with_timeout(time, &cancel, || audit(problem, &share, &mut notes));
            interrupt.set_cancelled(false);

            let earlier = results[index].0.as_ref();
            let known_gaps = earlier.map_or(0, ProblemAudit::gap_count);
            match outcome.flatten() {
                // With little time left, a second pass may end before it has recalled the first.
                Ok(audit) if !audit.complete && audit.gap_count() < known_gaps => {}
                Ok(audit) => results[index] = (Some(audit), notes),
                Err(Error::Interrupted) => {}
                Err(error) => {
                    notes.errors.push(format!("{}: {error}", problem.name));
                    results[index] = (None, notes);
                }
            }
        }
        // A problem that has saved cases gets no second pass. `problems` was loaded without those
        // cases, so the same gaps would be saved again.
        let needs_second_pass = |audit: &ProblemAudit| {
            !audit.complete && !audit.saved_states().any(|is_saved| is_saved)
        };
        waiting.retain(|&index| results[index].0.as_ref().is_some_and(needs_second_pass));
    }
    results
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;
    use crate::commands::audit::report::{Fate, MutantReport};

    fn audit_with(fate: Fate, complete: bool) -> ProblemAudit {
        let mutant = MutantReport {
            file: "main.c".to_owned(),
            line: 1,
            mistake: "a step left out",
            changes: Vec::new(),
            fate,
            only_caught_by: None,
            search_unfinished: false,
            gap: None,
        };
        ProblemAudit {
            complete,
            mutants: vec![mutant],
            ..ProblemAudit::default()
        }
    }

    /// The fate that is reported for a mutant, if the two passes end with these audits.
    fn reported_fate(first: ProblemAudit, second: ProblemAudit) -> Fate {
        let passes = RefCell::new(vec![first, second]);
        let next_pass =
            |_: &Problem, _: &Share<'_>, _: &mut Notes| Ok(passes.borrow_mut().remove(0));
        let deadline = Instant::now() + Duration::from_hours(1);
        let results = audit_each(
            &[Problem::default()],
            deadline,
            &Interrupt::default(),
            &next_pass,
        );
        assert!(passes.borrow().is_empty());
        results[0].0.as_ref().unwrap().mutants[0].fate
    }

    #[test]
    fn a_second_pass_that_is_cut_short_loses_no_gap() {
        let fate = reported_fate(
            audit_with(Fate::Gap, false),
            audit_with(Fate::Untried, false),
        );
        assert_eq!(fate, Fate::Gap);
    }

    #[test]
    fn a_second_pass_that_gets_further_replaces_the_first() {
        let fate = reported_fate(
            audit_with(Fate::Untried, false),
            audit_with(Fate::Gap, false),
        );
        assert_eq!(fate, Fate::Gap);
        let fate = reported_fate(audit_with(Fate::Gap, false), audit_with(Fate::Caught, true));
        assert_eq!(fate, Fate::Caught);
    }
}
