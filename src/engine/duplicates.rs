//! The step that finds cases with the same input.

use std::collections::{HashMap, HashSet};

use super::Engine;
use crate::build::Digest;
use crate::judge;
use crate::model::{Case, Problem};

impl Engine {
    /// Each case that repeats an earlier one, with that one.
    pub fn find_duplicates<'a>(&self, problem: &'a Problem) -> Vec<(&'a Case, &'a Case)> {
        // Links to one file are a way to share a case, and no mistake.
        let mut files = HashSet::new();
        let cases: Vec<&Case> = problem
            .cases
            .iter()
            .filter(|case| files.insert(case.input.canonicalize().unwrap_or_default()))
            .collect();
        let digests = self.pool.map(&cases, |case, _| digest(problem, case));

        let mut originals: HashMap<String, &Case> = HashMap::new();
        let mut repeats = Vec::new();
        for (case, digest) in cases.into_iter().zip(digests) {
            // An unreadable input is reported when it is judged.
            let Some(digest) = digest else {
                continue;
            };
            let original = *originals.entry(digest).or_insert(case);
            if !std::ptr::eq(original, case) {
                repeats.push((case, original));
            }
        }
        repeats
    }
}

/// A digest of all that a solution is given.
fn digest(problem: &Problem, case: &Case) -> Option<String> {
    let mut digest = Digest::default();
    let input = judge::open(&case.input, problem.normalize).ok()?;
    digest.add_contents(input).ok()?;
    if let Some(options) = &case.options {
        for argument in &options.args {
            digest.add(argument);
        }
        if let Some(files) = &options.files {
            digest.add_path(files);
        }
    }
    Some(digest.hex())
}
