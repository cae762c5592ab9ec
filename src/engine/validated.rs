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
    /// Only the acceptances of this run are stored, so that the record does not grow for ever.
    now: Mutex<BTreeSet<String>>,
}

impl<'a> Validated<'a> {
    pub fn recall(cache: &'a Cache, problem: &'a Problem) -> Self {
        let mut key = Digest::default();
        key.add("validated").add(&problem.name);
        for validator in &problem.validators {
            key.add_path(validator.source.path());
        }
        let record = cache.recall(&key).unwrap_or_default();
        let record = String::from_utf8_lossy(&record);
        Self {
            cache,
            problem,
            key,
            before: record.lines().map(str::to_owned).collect(),
            now: Mutex::default(),
        }
    }

    /// The validator's objection, if it has one.
    pub fn validate(
        &self,
        validator: &Validator,
        program: &Program,
        case: &Case,
        worker: &mut Worker,
    ) -> Result<Option<String>> {
        let fingerprint = self.fingerprint(validator, program, case);
        let is_known = fingerprint
            .as_ref()
            .is_some_and(|fingerprint| self.before.contains(fingerprint));
        if !is_known {
            let objection = judge::validate(self.problem, (validator, program), case, worker)?;
            // The file may have been edited meanwhile.
            if objection.is_some() || self.fingerprint(validator, program, case) != fingerprint {
                return Ok(objection);
            }
        }
        lock(&self.now).extend(fingerprint);
        Ok(None)
    }

    fn fingerprint(&self, validator: &Validator, program: &Program, case: &Case) -> Option<String> {
        if program.is_script && !self.problem.rules.programs_are_self_contained {
            return None;
        }
        let mut digest = program.identity()?;
        digest.add(format!("{validator:?}"));
        digest.add(format!("{:?}", case.options));
        digest.add(format!("{:?}", self.problem.check.limits));
        let input = judge::open(&case.input, self.problem.normalize).ok()?;
        digest.add_contents(input).ok()?;
        Some(digest.hex())
    }

    /// A record that cannot be written only costs the next run time.
    pub fn remember(&self) {
        let now = lock(&self.now);
        if !now.is_subset(&self.before) {
            let lines: Vec<&str> = now.iter().map(String::as_str).collect();
            let _ = self.cache.remember(&self.key, lines.join("\n").as_bytes());
        }
    }
}
