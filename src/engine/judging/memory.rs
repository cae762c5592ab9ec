//! What comes before and after the runs: earlier results are recalled, and new ones are checked
//! and stored.

use super::ReadySubmission;
use crate::cache::Key;
use crate::engine::Engine;
use crate::engine::reuse::{Snapshot, SubmissionResults, case_keys};
use crate::engine::submission_run::SubmissionRun;
use crate::engine::trust::Changes;
use crate::model::Notes;

/// What was known of one problem before its cases were run.
pub struct Memory<'a> {
    submissions: &'a [ReadySubmission<'a>],
    snapshot: Snapshot<'a>,
    /// Each case's row in the tables. It is empty if there is nothing to store or to compare with.
    rows: Vec<Option<Key>>,
    tables: Vec<SubmissionResults<'a>>,
}

impl Engine {
    /// If results are to be reused, this gives each run what is remembered of it.
    pub(super) fn recall_results<'a>(
        &'a self,
        ready: &'a [ReadySubmission<'a>],
        runs: &mut [SubmissionRun<'_>],
        remembers: bool,
    ) -> Vec<Memory<'a>> {
        let tables = self.pool.map(ready, |one, _| {
            SubmissionResults::open(self, one.judge, one.submission, &one.program)
        });
        let mut tables = tables.into_iter();
        let mut runs = runs.iter_mut();
        let mut memories = Vec::new();
        for submissions in ready.chunk_by(|one, other| std::ptr::eq(one.judge, other.judge)) {
            let problem = submissions[0].judge.problem;
            let mut tables: Vec<_> = tables.by_ref().take(submissions.len()).collect();
            let mut rows = Vec::new();
            let snapshot;
            if remembers || !tables.iter().all(SubmissionResults::is_new) {
                snapshot = self.identify_cases(problem);
                rows = case_keys(self, problem, &snapshot);
            } else {
                snapshot = self.stat_cases(problem);
            }
            for (table, run) in tables.iter_mut().zip(&mut runs) {
                table.load(&rows);
                if remembers {
                    run.remembered = table.recall();
                }
            }
            memories.push(Memory {
                submissions,
                snapshot,
                rows,
                tables,
            });
        }
        memories
    }

    /// Turns into errors the results that may rest on two versions of a file, and stores the others.
    pub(super) fn store_results(
        &self,
        memories: Vec<Memory<'_>>,
        runs: &mut [SubmissionRun<'_>],
        notes: &mut Notes,
    ) {
        let mut runs = runs.iter_mut();
        for mut memory in memories {
            let changes = Changes::find(self, memory.submissions[0].judge, &memory.snapshot);
            let submissions = memory.submissions.iter().zip(&mut memory.tables);
            for ((one, table), run) in submissions.zip(&mut runs) {
                changes.void_results(&one.program, run, notes);
                // The signal may have reached the programs too.
                if !self.pool.interrupt.is_set() {
                    table.update(&memory.rows, run, notes);
                }
            }
        }
    }
}
