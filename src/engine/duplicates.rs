//! The step that finds cases with the same input.

use std::collections::{HashMap, HashSet};

use super::Engine;
use super::reuse::CaseFiles;
use crate::exec::system::RealPath;
use crate::fs::Digest;
use crate::model::{Case, Problem};

impl Engine {
    /// Each case that repeats an earlier one, with that one.
    pub fn find_duplicates<'a>(&self, problem: &'a Problem) -> Vec<(&'a Case, &'a Case)> {
        let snapshot = self.identify_texts(problem);
        let mut real_files = HashSet::new();
        let mut originals: HashMap<String, &Case> = HashMap::new();
        let mut repeats = Vec::new();
        for (case, files) in problem.cases.iter().zip(&snapshot.cases) {
            // An unreadable input is reported when it is judged.
            let Some(digest) = digest(case, files) else {
                continue;
            };
            let original = *originals.entry(digest).or_insert(case);
            if std::ptr::eq(original, case) {
                continue;
            }
            // Links to one file are a way to share a case, and no mistake.
            real_files.insert(original.input.real_path().unwrap_or_default());
            if real_files.insert(case.input.real_path().unwrap_or_default()) {
                repeats.push((case, original));
            }
        }
        repeats
    }
}

/// A digest of all that a solution is given.
fn digest(case: &Case, files: &CaseFiles) -> Option<String> {
    let mut digest = Digest::default();
    digest.add(files.input.digest()?);
    for argument in case.options.iter().flat_map(|options| &options.args) {
        digest.add(argument);
    }
    digest.add(files.data_digest()?);
    Some(digest.hex())
}
