//! The results of earlier runs. Each submission has a table, with a row for each case.
//!
//! Reuse takes a program to do the same thing each time that it reads the same things. So every run
//! compares its results with the stored ones, even if it neither reuses nor stores any. A program
//! that is seen to disagree with itself is marked as flaky in its table, and is always run.

use std::iter;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{ProblemKey, Snapshot, judge_identity};
use crate::build::Program;
use crate::cache::{Key, Reads, Table};
use crate::engine::Engine;
use crate::engine::outcome::{CaseOutcome, JudgedCase, NEAR_TIME_LIMIT};
use crate::engine::submission_run::{INFLATION, SubmissionRun};
use crate::exec::system::RealPath;
use crate::judge::Judge;
use crate::model::{Case, Intent, Notes, Problem, Submission, Verdict};
use crate::text;

pub struct SubmissionResults<'a> {
    engine: &'a Engine,
    problem: &'a Problem,
    submission: &'a Submission,
    table: Table<'a>,
    /// What the table held for each case before the run, where that still applied.
    earlier: Vec<Option<(Stored, Reads)>>,
    flakiness: Option<Flakiness>,
}

#[derive(Hash)]
struct ResultsKey<'a> {
    problem: ProblemKey<'a>,
    judge: Key,
    program: &'a Key,
    student: &'a Option<String>,
    /// Two copies of one program have evidence of their own, and must not oust each other's.
    intent: Intent,
    /// The texts that are looked for in the checker's remarks.
    wanted_remarks: Vec<&'a String>,
}

#[derive(Hash)]
struct RowKey<'a> {
    case: Key,
    /// A checker is given the paths of the files, and may go by their names or read beside them.
    name: Option<&'a str>,
    places: Vec<(&'a Path, Option<PathBuf>)>,
}

/// The row that marks a program as flaky.
#[derive(Hash)]
struct FlakinessKey;

/// What decides the evidence of a result, and the names in it.
#[derive(Hash)]
struct EvidenceKey<'a> {
    case: &'a str,
    input: String,
    answer: Option<String>,
    submission: &'a str,
    is_foreseen: bool,
    shows_everything: bool,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    result: JudgedCase,
    /// There is none for a silent pass, which holds under any name.
    evidence: Option<Key>,
}

/// Two results of one case that should have been the same.
#[derive(Serialize, Deserialize)]
struct Flakiness {
    case: String,
    verdicts: [Verdict; 2],
}

/// The row of each of the problem's cases. There is none for a case whose files cannot be read.
pub fn case_keys(engine: &Engine, problem: &Problem, snapshot: &Snapshot<'_>) -> Vec<Option<Key>> {
    let has_checker = !problem.check.needs_answer();
    let mut keys = Vec::new();
    for (case, files) in problem.cases.iter().zip(&snapshot.cases) {
        let mut places = Vec::new();
        for file in iter::once(&case.input).chain(&case.answer) {
            // A generated file has nothing beside it, and lies elsewhere each time that it is made.
            if has_checker && !file.starts_with(engine.cache().root()) {
                places.push((file.as_path(), file.real_path().ok()));
            }
        }
        keys.push(files.identity(case).map(|identity| {
            Key::of(&RowKey {
                case: identity,
                name: has_checker.then_some(&case.name),
                places,
            })
        }));
    }
    keys
}

impl<'a> SubmissionResults<'a> {
    pub fn open(
        engine: &'a Engine,
        judge: &Judge<'a>,
        submission: &'a Submission,
        program: &Program,
    ) -> Self {
        let problem = judge.problem;
        let rules = submission.expectation.rules.iter();
        let key = Key::of(&ResultsKey {
            problem: engine.problem_key(problem),
            judge: judge_identity(judge),
            program: program.identity(),
            student: &submission.student,
            intent: submission.expectation.intent,
            wanted_remarks: rules.flat_map(|rule| &rule.message).collect(),
        });
        Self {
            engine,
            problem,
            submission,
            table: engine.cache().table(key, problem.cases.len()),
            earlier: Vec::new(),
            flakiness: None,
        }
    }

    /// Whether no earlier run has left anything to reuse or to compare with.
    pub fn is_new(&self) -> bool {
        self.table.is_new()
    }

    /// Call this before the run, with the problem's [`case_keys`].
    pub fn load(&mut self, rows: &[Option<Key>]) {
        let flakiness = self.table.get_history(&Key::of(&FlakinessKey));
        self.flakiness = flakiness.map(|(flakiness, _)| flakiness);
        let load = |row: &Option<Key>| self.table.get_history(row.as_ref()?);
        self.earlier = rows.iter().map(load).collect();
    }

    /// The result that can be shown for each case, under whatever time limit it was run.
    pub fn recall(&self) -> Vec<Option<JudgedCase>> {
        if self.flakiness.is_some() || self.engine.cache().is_fresh() {
            return Vec::new();
        }
        let cases = self.problem.cases.iter().zip(&self.earlier);
        let recalled = cases.map(|(case, earlier)| self.recall_case(case, &earlier.as_ref()?.0));
        recalled.collect()
    }

    fn recall_case(&self, case: &Case, stored: &Stored) -> Option<JudgedCase> {
        if stored.evidence != self.evidence_key(case, &stored.result) {
            return None;
        }
        let mut result = stored.result.clone();
        if let Some(evidence) = &mut result.evidence {
            // The cache keeps whole outputs for a shorter time than it keeps results.
            let output = evidence.output_file.as_ref();
            if output.is_some_and(|file| !Path::new(file).is_file()) {
                return None;
            }
            // The command repeats today's flags, such as a new time limit.
            if result.verdict.is_failure() {
                evidence.rerun = self.problem.rerun.as_ref().map(|rerun| {
                    let name = format!("{}{}", rerun.prefix, case.name);
                    format!("{} {}", rerun.command, text::shell_word(&name))
                });
            }
        }
        Some(result)
    }

    /// Compares what `run` found with the stored results, and stores what was observed.
    pub fn update(&mut self, rows: &[Option<Key>], run: &SubmissionRun<'_>, notes: &mut Notes) {
        let mut is_reported = !self.engine.cache().is_fresh();
        for (index, row) in rows.iter().enumerate() {
            let result = run.result(index).and_then(CaseOutcome::judged);
            if let Some(row) = row
                && let Some(result) = result.filter(|result| !result.cached)
                && run.first_copy(index) == index
            {
                is_reported |= self.compare(index, row, result, run);
                self.store(index, row, result, run);
            }
        }
        self.table.save();
        if let Some(flakiness) = self.flakiness.as_ref().filter(|_| is_reported) {
            notes.warnings.push(flakiness.warning(self.submission));
        }
    }

    /// Removes the stored result if the new one differs. Returns whether that shows flakiness.
    fn compare(
        &mut self,
        index: usize,
        row: &Key,
        new: &JudgedCase,
        run: &SubmissionRun<'_>,
    ) -> bool {
        let Some((Stored { result: old, .. }, reads)) = &self.earlier[index] else {
            return false;
        };
        let agrees = old.verdict == new.verdict && old.award == new.award;
        if agrees || !settles(old, run.limits.time, run.allowance(index)) {
            return false;
        }
        self.table.remove(row);
        // A file that was edited since the results were loaded would explain the difference too.
        let cache = self.engine.cache();
        cache.forget_checks();
        if run.is_doubtful(index) || !is_conclusive(new) || !cache.is_current(reads) {
            return false;
        }
        let flakiness = Flakiness {
            case: self.problem.cases[index].name.clone(),
            verdicts: [old.verdict, new.verdict],
        };
        self.table.put(&Key::of(&FlakinessKey), &flakiness, reads);
        self.flakiness = Some(flakiness);
        true
    }

    fn store(&self, index: usize, row: &Key, result: &JudgedCase, run: &SubmissionRun<'_>) {
        let Some(reads) = &result.reads else {
            return;
        };
        if run.is_doubtful(index) || !is_worth_keeping(result, run.limits.memory) {
            return self.table.remove(row);
        }
        let stored = Stored {
            evidence: self.evidence_key(&self.problem.cases[index], result),
            result: result.clone(),
        };
        self.table.put(row, &stored, reads);
    }

    fn evidence_key(&self, case: &Case, result: &JudgedCase) -> Option<Key> {
        let is_pass = result.verdict == Verdict::Accepted;
        if is_pass && result.evidence.is_none() && !result.wrote_stderr {
            return None;
        }
        let expectation = &self.submission.expectation;
        Some(Key::of(&EvidenceKey {
            case: &case.name,
            input: text::path(&case.input),
            answer: case.answer.as_deref().map(text::path),
            submission: &self.submission.name,
            is_foreseen: expectation.foresees(result.verdict),
            shows_everything: self.engine.shows_everything,
        }))
    }
}

impl Flakiness {
    fn warning(&self, submission: &Submission) -> String {
        let difference = match self.verdicts {
            [first, second] if first == second => "two different scores".to_owned(),
            [first, second] => format!("{first} and then {second}"),
        };
        format!(
            "{} is flaky: it got {difference} on {} with nothing changed, so its results are not reused until it is edited; look for an unseeded random number, an unset variable or a time near the limit",
            submission.name, self.case
        )
    }
}

/// Whether the verdict is the program's own doing, and not the machine's or the jury's.
fn is_conclusive(case: &JudgedCase) -> bool {
    match case.verdict {
        Verdict::JudgeError | Verdict::Skipped | Verdict::CompileError => false,
        // One that neither used up its time nor slept was starved by other work.
        Verdict::TimeLimit => case.cpu > case.time_limit || case.cpu < case.wall / 10,
        _ => true,
    }
}

/// Whether another run would be sure to give the same verdict, under some time limit.
fn is_worth_keeping(case: &JudgedCase, memory_limit: u64) -> bool {
    if case.verdict == Verdict::Accepted {
        return !case.is_near_memory_limit(memory_limit);
    }
    // A failure is run again sooner than shown without its evidence.
    is_conclusive(case) && case.evidence.is_some()
}

/// Whether `earlier` shows what a run would, under `limit` and stopped at `allowance`.
pub fn settles(earlier: &JudgedCase, limit: Duration, allowance: Duration) -> bool {
    if earlier.verdict != Verdict::TimeLimit {
        // Time on the clock is limited too, to somewhat more than twice the limit.
        let has_waited = earlier.wall > limit * 2 && limit < earlier.time_limit;
        return earlier.cpu <= limit.mul_f64(NEAR_TIME_LIMIT) && !has_waited;
    }
    let slept = earlier.cpu <= earlier.time_limit;
    if slept {
        return limit == earlier.time_limit;
    }
    // It was confirmed only against its own limit. Against a higher one, load may explain it.
    let is_over = limit <= earlier.time_limit || earlier.cpu >= limit.mul_f64(INFLATION);
    is_over && (!earlier.was_stopped || earlier.cpu >= allowance)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// What the judge reports of a program that needs `needed` and then answers correctly.
    fn run(needed: Duration, limit: Duration, allowance: Duration) -> JudgedCase {
        let verdict = if needed > limit {
            Verdict::TimeLimit
        } else {
            Verdict::Accepted
        };
        let was_stopped = needed > allowance;
        let cpu = needed.min(allowance + Duration::from_micros(1));
        JudgedCase {
            cpu,
            wall: cpu,
            time_limit: limit,
            was_stopped,
            ..JudgedCase::bare(verdict)
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_settled_result_is_what_a_new_run_would_give(
            needed in 1..400_u64,
            limits in [1..200_u64, 1..200_u64],
            factors in [1..3_u32, 1..3_u32],
        ) {
            let needed = Duration::from_millis(needed);
            let [old, new] = limits.map(Duration::from_millis);
            let earlier = run(needed, old, old * factors[0]);
            let fresh = run(needed, new, new * factors[1]);
            if settles(&earlier, new, new * factors[1]) {
                prop_assert_eq!(earlier.verdict, fresh.verdict);
                prop_assert!(fresh.verdict != Verdict::Accepted || needed * 4 <= new * 3);
                prop_assert!(earlier.cpu >= fresh.cpu.min(new * factors[1]));
            }
            if fresh.verdict == Verdict::TimeLimit || needed * 2 < new {
                prop_assert!(settles(&fresh, new, new * factors[1]));
            }
        }
    }
}
