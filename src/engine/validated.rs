//! Remembers which inputs a problem's validators have accepted, since validating large inputs
//! can take longer than judging them.
//!
//! Only acceptances are kept, and only those of a validator whose every part is known.

use std::collections::BTreeSet;
use std::sync::Mutex;

use super::pool::lock;
use crate::build::{Cache, Digest, Program};
use crate::exec::Worker;
use crate::judge;
use crate::model::{Case, Problem, Result, Validator};

pub struct Validated<'a> {
    cache: &'a Cache,
    problem: &'a Problem,
    key: Digest,
    before: BTreeSet<String>,
    /// Only this run's are stored, which bounds the note.
    now: Mutex<BTreeSet<String>>,
}

impl<'a> Validated<'a> {
    pub fn recall(cache: &'a Cache, problem: &'a Problem) -> Self {
        let mut key = Digest::default();
        key.add("validated").add(&problem.name);
        problem
            .validators
            .iter()
            .for_each(|validator| _ = key.add_path(validator.source.path()));
        let before = String::from_utf8_lossy(&cache.recall(&key).unwrap_or_default())
            .lines()
            .map(Into::into)
            .collect();
        Self {
            cache,
            problem,
            key,
            before,
            now: Mutex::default(),
        }
    }

    /// The validator's objection, if it has one.
    pub fn validate(
        &self,
        by: (&Validator, &Program),
        case: &Case,
        worker: &mut Worker,
    ) -> Result<Option<String>> {
        let fingerprint = self.fingerprint(by, case);
        if !fingerprint
            .as_ref()
            .is_some_and(|fingerprint| self.before.contains(fingerprint))
        {
            let objection = judge::validate(self.problem, by, case, worker)?;
            // The file may have been edited meanwhile.
            if objection.is_some() || self.fingerprint(by, case) != fingerprint {
                return Ok(objection);
            }
        }
        lock(&self.now).extend(fingerprint);
        Ok(None)
    }

    fn fingerprint(
        &self,
        (validator, program): (&Validator, &Program),
        case: &Case,
    ) -> Option<String> {
        // The package format makes a program self-contained; a repository does not.
        let mut digest = program
            .identity()
            .filter(|_| self.problem.is_package() || !program.is_script)?;
        digest.add(format!(
            "{:?}",
            (validator, &case.options, &self.problem.check.limits)
        ));
        Some(
            digest
                .add_contents(judge::open(&case.input, self.problem.normalize).ok()?)
                .ok()?
                .hex(),
        )
    }

    /// A note that cannot be written only costs the next run time.
    pub fn remember(&self) {
        let now = lock(&self.now);
        if !now.is_subset(&self.before) {
            let note: String = now
                .iter()
                .flat_map(|fingerprint| [fingerprint, "\n"])
                .collect();
            let _ = self.cache.remember(&self.key, note.as_bytes());
        }
    }
}
