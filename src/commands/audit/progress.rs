//! All that an audit has found so far. It is kept in the cache, and the next audit goes on from it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::report::{Fate, SubtaskFit};
use crate::cache::{Cache, Key, Reads};
use crate::model::Verdict;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Progress {
    /// How the accepted solution did, by the index of the case.
    pub baselines: BTreeMap<usize, Baseline>,
    /// The digest of the accepted solution's executable.
    pub binary: Option<String>,
    pub mutants: Vec<MutantProgress>,
    /// The results of the problem's own wrong solutions, by the identity of the program.
    pub submissions: BTreeMap<Key, Results>,
    /// What the validators said, by a key of the input and its options.
    pub validity: BTreeMap<Key, bool>,
    pub trust: Trust,
    pub subtask_fits: Option<Vec<SubtaskFit>>,
    /// The other accepted solutions that answer a new input differently, each with such an input.
    pub disagreements: BTreeMap<String, PathBuf>,
    /// What the programs of the earlier audits read.
    pub reads: Reads,
}

/// Whether the validators' word counts.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum Trust {
    #[default]
    Untried,
    Trusted,
    /// It proves nothing, for this reason.
    Doubted(String),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Baseline {
    pub cpu: Duration,
    /// Whether it printed the very bytes of the answer, so that no checker need look at those.
    pub is_exact: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct MutantProgress {
    pub build: Option<Build>,
    pub results: Results,
    /// The round of new inputs that it meets next, and the index of the input in that.
    pub next_input: (usize, usize),
    /// Whether it seems to hang on that input, which is looked into once the quick work is done.
    pub is_put_off: bool,
    pub gap: Option<Gap>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Build {
    Failed,
    /// This holds the digest of its executable, if it is one.
    Ready(Option<String>),
}

/// The indices of the cases that a wrong solution has met.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Results {
    pub passed: BTreeSet<usize>,
    pub failed: BTreeSet<usize>,
    /// Those of `failed` on which it was stopped for being slow, before the time limit.
    pub cut_short: BTreeSet<usize>,
}

/// A valid input on which a surviving mutant fails.
#[derive(Clone, Serialize, Deserialize)]
pub struct Gap {
    pub verdict: Verdict,
    pub message: String,
    pub origin: InputOrigin,
    /// The folder in the cache that holds the files named below.
    pub folder: PathBuf,
    /// The mutated file, in that folder.
    pub mutant_file: PathBuf,
    pub is_shrunk: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct InputOrigin {
    /// A case's name, or a generator's command.
    pub source: String,
    pub is_varied: bool,
    /// The index of the case whose options it has.
    pub like_case: Option<usize>,
}

impl Gap {
    pub const INPUT: &str = "gap.in";
    pub const ANSWER: &str = "gap.ans";
    pub const OUTPUT: &str = "mutant.out";
}

impl Results {
    /// Replaces any earlier result on the case.
    pub fn record(&mut self, case: usize, has_passed: bool, is_cut_short: bool) {
        let sets = [
            (&mut self.passed, has_passed),
            (&mut self.failed, !has_passed),
            (&mut self.cut_short, is_cut_short),
        ];
        for (set, belongs) in sets {
            if belongs {
                set.insert(case);
            } else {
                set.remove(&case);
            }
        }
    }

    /// Whether `wanted` cases have caught it, or all `cases` have been tried.
    pub fn is_settled(&self, wanted: usize, cases: usize) -> bool {
        self.failed.len() >= wanted || self.failed.len() + self.passed.len() >= cases
    }

    /// The one case that catches it, once all the others are known not to.
    pub fn only_catcher(&self, cases: usize) -> Option<usize> {
        let is_only = self.failed.len() == 1 && self.passed.len() + 1 == cases;
        let is_sure = is_only && self.cut_short.is_empty();
        self.failed.first().copied().filter(|_| is_sure)
    }

    /// Whether it is known if no case, one case or several catch it.
    pub fn is_final(&self, cases: usize) -> bool {
        self.is_settled(2, cases) && (self.failed.len() != 1 || self.cut_short.is_empty())
    }
}

impl Progress {
    pub fn new(mutants: usize) -> Self {
        Self {
            mutants: vec![MutantProgress::default(); mutants],
            ..Self::default()
        }
    }

    pub fn recall(cache: &Cache, key: &Key) -> Option<Self> {
        let mut progress: Self = cache.get(key)?;
        if !cache.is_current(&progress.reads) {
            return None;
        }
        for mutant in &mut progress.mutants {
            // A gap whose files were evicted is found again, since `next_input` still leads to it.
            mutant.gap.take_if(|gap| {
                let files = [Gap::INPUT, Gap::ANSWER, Gap::OUTPUT];
                !files.iter().all(|name| gap.folder.join(name).is_file())
            });
        }
        Some(progress)
    }

    /// What has become of a mutant, where the problem has this many distinct `cases`.
    pub fn fate(&self, index: usize, cases: usize) -> Fate {
        let mutant = &self.mutants[index];
        match &mutant.build {
            None => Fate::Untried,
            Some(Build::Failed) => Fate::NotCompiled,
            Some(Build::Ready(Some(binary))) if self.is_repeat(index, binary) => Fate::SameBinary,
            _ if !mutant.results.failed.is_empty() => Fate::Caught,
            _ if mutant.results.passed.len() < cases => Fate::Untried,
            _ if mutant.gap.is_some() => Fate::Gap,
            _ => Fate::Unproved,
        }
    }

    /// Whether the solution or an earlier mutant has the same executable.
    fn is_repeat(&self, index: usize, binary: &String) -> bool {
        let has_it = |earlier: &MutantProgress| matches!(&earlier.build, Some(Build::Ready(Some(other))) if other == binary);
        self.binary.as_ref() == Some(binary) || self.mutants[..index].iter().any(has_it)
    }
}
