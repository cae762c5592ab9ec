//! Asks the problem's validators about new inputs, once they have shown that their word counts.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use super::auditor::Auditor;
use super::progress::Trust;
use crate::cache::Key;
use crate::exec::Worker;
use crate::judge;
use crate::model::{Case, CaseOptions, Context, Error, Result};

const JUNK: &[u8] = b"~q7 \x07{ ;k@\\ 0x`|\n&^ 9$m] \x1b_T#<\n";

#[derive(Hash)]
struct InputKey<'a>(&'a [u8], Option<&'a CaseOptions>);

impl Auditor<'_> {
    /// Validators that accept junk, or that reject the problem's own case, prove nothing.
    pub fn try_validators(&self) -> Result<()> {
        if self.progress().trust != Trust::Untried {
            return Ok(());
        }
        let doubt = self.validator_doubt(&mut self.engine.pool().alone())?;
        self.progress().trust = doubt.map_or(Trust::Trusted, Trust::Doubted);
        Ok(())
    }

    fn validator_doubt(&self, worker: &mut Worker) -> Result<Option<String>> {
        if self.problem.validators.is_empty() {
            return Ok(Some("it has no validator".to_owned()));
        }
        if self.programs.validators.is_empty() {
            return Ok(Some("a validator cannot be run here".to_owned()));
        }
        let smallest = self.smallest_case();
        let case = &self.problem.cases[smallest];
        if !self.accepts(case, worker)? {
            return Ok(Some(format!("its validator rejects {}", case.name)));
        }
        if self.is_valid(JUNK, Some(smallest), worker)? {
            return Ok(Some("its validator accepts junk".to_owned()));
        }
        Ok(None)
    }

    pub fn trusts_validators(&self) -> bool {
        self.progress().trust == Trust::Trusted
    }

    pub fn smallest_case(&self) -> usize {
        let cases = self.cases.iter().copied();
        cases.min_by_key(|&case| self.size_of(case)).unwrap_or(0)
    }

    pub fn size_of(&self, case: usize) -> u64 {
        let metadata = fs::metadata(&self.problem.cases[case].input);
        metadata.map_or(u64::MAX, |metadata| metadata.len())
    }

    /// Whether `input` is valid with the options of `like_case`. The answer is remembered.
    pub fn is_valid(
        &self,
        input: &[u8],
        like_case: Option<usize>,
        worker: &mut Worker,
    ) -> Result<bool> {
        worker.interrupt.check()?;
        let options = self.options_of(like_case);
        let key = Key::of(&InputKey(input, options.as_deref()));
        self.remembered(key, || {
            let case = Case {
                input: put(worker.scratch.path().join("candidate.in"), input)?,
                options,
                ..Case::default()
            };
            self.accepts(&case, worker)
        })
    }

    /// Asks the validators, unless this audit or an earlier one has their answer under `key`.
    pub fn remembered(&self, key: Key, ask: impl FnOnce() -> Result<bool>) -> Result<bool> {
        if let Some(&is_valid) = self.progress().validity.get(&key) {
            return Ok(is_valid);
        }
        let is_valid = ask()?;
        self.progress().validity.insert(key, is_valid);
        Ok(is_valid)
    }

    /// Whether every validator accepts the case. One that hangs has not.
    pub fn accepts(&self, case: &Case, worker: &mut Worker) -> Result<bool> {
        let ask = |worker: &mut Worker| {
            for (validator, program) in &self.programs.validators {
                match judge::validate(self.problem, (validator, program), case, worker) {
                    Ok(None) => {}
                    Ok(Some(_)) | Err(Error::Invalid(_)) => return Ok(false),
                    Err(error) => return Err(error),
                }
            }
            Ok(true)
        };
        self.noting_reads(worker.observe(ask, |&accepts| accepts))
    }

    pub fn options_of(&self, case: Option<usize>) -> Option<Arc<CaseOptions>> {
        self.problem.cases[case?].options.clone()
    }
}

/// Writes a scratch file anew. Truncating the old one would make ext4 flush it on close.
pub fn put(path: PathBuf, contents: &[u8]) -> Result<PathBuf> {
    let _ = fs::remove_file(&path);
    fs::write(&path, contents).cannot_at("write", &path)?;
    Ok(path)
}
