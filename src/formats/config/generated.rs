//! The `[generate]` table of a problem.

use std::collections::BTreeMap;

use sha2::{Digest as _, Sha256};

use super::Config;
use crate::formats::cases::MAX_CASES;
use crate::formats::settings::Generated;
use crate::formats::{Settings, source_at};
use crate::fs::listing::is_ignored;
use crate::model::{GeneratorCall, Result};
use crate::text;

const MAX_COUNT: u32 = 10_000;

impl Config {
    pub(super) fn check_generated(&self, table: &Settings) -> Result<()> {
        let mut total = 0;
        for (name, Generated(entry)) in &table.generate {
            let count = entry.count.unwrap_or(1);
            total += count as usize;
            let fault = if !is_case_name(name.get_ref()) {
                "expected a case's name, such as \"large/path\"".to_owned()
            } else if entry.run.0.is_empty() {
                "the command is empty; start it with the generator's path".to_owned()
            } else if !(1..=MAX_COUNT).contains(&count) {
                format!("expected a `count` from 1 to {MAX_COUNT}")
            } else if total > MAX_CASES {
                format!("this is over the limit of {MAX_CASES} cases; split the problem")
            } else {
                continue;
            };
            return Err(self.error(name.span(), &fault));
        }
        Ok(())
    }

    /// The problems that need no file of their own, since the settings say how all is made.
    pub fn problems_with_references(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for (name, table) in &self.top.problems {
            let name = name.get_ref();
            let is_file_name = is_case_name(name) && !name.contains('/');
            if is_file_name && table.reference.is_some() && !table.generate.is_empty() {
                names.push(name.as_str());
            }
        }
        names
    }

    /// How the input of each of a problem's generated cases is made, by the case's name.
    pub fn generator_calls(&self, problem: &str) -> Result<BTreeMap<String, GeneratorCall>> {
        let mut calls = BTreeMap::new();
        let Some(table) = self.table(problem) else {
            return Ok(calls);
        };
        for (key, Generated(entry)) in &table.generate {
            let Some((program, arguments)) = entry.run.0.split_first() else {
                continue;
            };
            let path = self.root().join(program);
            if !path.exists() {
                let message = format!(
                    "there is no generator {program}; start the command with its path from the root"
                );
                return Err(self.error(key.span(), &message));
            }
            let mut call = GeneratorCall::new(source_at(path), arguments.to_vec());
            let has_seed = |word: &String| word.contains(GeneratorCall::SEED);
            if arguments.iter().any(has_seed) {
                call.unseeded = Some(arguments.to_vec());
            }
            for name in case_names(key.get_ref(), entry.count) {
                if calls.contains_key(&name) {
                    let message = format!("two generated cases are named `{name}`; rename one");
                    return Err(self.error(key.span(), &message));
                }
                let seeded = call.with_seed(seed_of(&name));
                calls.insert(name, seeded.unwrap_or_else(|| call.clone()));
            }
        }
        Ok(calls)
    }
}

fn case_names(key: &str, count: Option<u32>) -> Vec<String> {
    match count {
        Some(count) => (1..=count).map(|n| format!("{key}-{n}")).collect(),
        None => vec![key.to_owned()],
    }
}

/// The first 31 bits of the name's SHA-256, which fit any language's `int`.
///
/// Users' cases depend on this, so it must never change.
fn seed_of(case: &str) -> u64 {
    let hash = Sha256::digest(case);
    let start = u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]);
    u64::from(start >> 1)
}

/// Whether files of this name would lie in the folder of cases, and be found there again.
fn is_case_name(name: &str) -> bool {
    let is_part = |part: &str| !part.is_empty() && !is_ignored(part) && !part.contains(['\\', ':']);
    text::name(name) == name && name.split('/').all(is_part)
}
