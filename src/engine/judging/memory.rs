//! What comes before and after the runs: earlier results are recalled, and new ones are checked
//! and stored.

use super::ReadySubmission;
use crate::engine::Engine;
use crate::engine::reuse::SubmissionResults;
use crate::engine::submission_run::SubmissionRun;
use crate::engine::trust::Changes;
use crate::model::Notes;

impl Engine {
    /// Gives each run what is remembered of it, and returns where its new results are to go.
    pub(super) fn recall_results<'p>(
        &'p self,
        ready: &[ReadySubmission<'p>],
        runs: &mut [SubmissionRun<'_>],
    ) -> Vec<Option<SubmissionResults<'p>>> {
        let recalled = self.pool.map(ready, |one, _| {
            let shared = one.prepared.results.as_ref()?;
            let store = shared.of(self, one.submission, &one.program)?;
            Some((store.recall(), store))
        });
        let mut stores = Vec::new();
        for (run, recalled) in runs.iter_mut().zip(recalled) {
            let (remembered, store) = recalled.unzip();
            run.remembered = remembered.unwrap_or_default();
            stores.push(store);
        }
        stores
    }

    pub(super) fn store_results(
        &self,
        stores: &[Option<SubmissionResults<'_>>],
        runs: &[SubmissionRun<'_>],
    ) {
        // The signal may have reached the programs too.
        if self.pool.interrupt.is_set() {
            return;
        }
        for (store, run) in stores.iter().zip(runs) {
            if let Some(store) = store {
                store.store(run);
            }
        }
    }

    /// Turns into errors the results that may rest on two versions of a file.
    pub(super) fn drop_untrusted(
        &self,
        ready: &[ReadySubmission<'_>],
        runs: &mut [SubmissionRun<'_>],
        notes: &mut Notes,
    ) {
        let mut runs = runs.iter_mut();
        for siblings in ready.chunk_by(|one, other| std::ptr::eq(one.prepared, other.prepared)) {
            let first = &siblings[0];
            let changes = Changes::find(self, first.judge, &first.prepared.snapshot);
            for (one, run) in siblings.iter().zip(&mut runs) {
                changes.void_results(&one.program, run, notes);
            }
        }
    }
}
