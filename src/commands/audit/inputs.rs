//! Makes new valid inputs, from the generators and by varying the cases.
//!
//! They come in rounds, each a function of the rounds before it. So they are the same in every
//! run, however many workers make them and whichever mutants are left, and the memo can name an
//! input by its round and its number.
//!
//! An input is only as valid as the validators are strict, so those are tested first. If they
//! cannot be trusted, the only new inputs are those that a generator prints for a new seed.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::auditor::Auditor;
use super::catching::{Baseline, Catcher};
use super::programs::Generator;
use super::vary::{Random, Reach, vary};
use crate::cache::Key;
use crate::engine::write_case;
use crate::exec::{Scratch, Worker};
use crate::fs::Digest;
use crate::model::units::KIB;
use crate::model::{Case, Context, Error, Limits, Result, Verdict};
use crate::{judge, text};

/// How many variations each round tries, and how far they may go.
#[rustfmt::skip]
const PLAN: [(usize, Reach); 15] = [
    (24, Reach::Near), (32, Reach::Near), (48, Reach::Far), (96, Reach::Near), (96, Reach::Near),
    (96, Reach::Far), (96, Reach::Far), (96, Reach::Near), (96, Reach::Far), (96, Reach::Far),
    (96, Reach::Far), (6, Reach::Large), (6, Reach::Large), (6, Reach::Large), (6, Reach::Large),
];
pub const ROUNDS: usize = PLAN.len();
/// The first rounds prove most of the gaps that there are, at little cost.
pub const QUICK_ROUNDS: usize = 3;

/// How many new seeds a round tries, of generators that make small inputs and large ones.
const SMALL_SEEDS: usize = 24;
const LARGE_SEEDS: usize = 6;
/// The problem's own cases are unlikely to have used the seeds from here on.
const FIRST_SEED: u64 = 7001;
/// An input of up to this size is cheap enough to serve as the parent of further variations.
pub const SMALL: u64 = 4 * KIB;
/// If no case is small, the smallest is varied as long as it is within this size.
const MAX_FALLBACK_SIZE: u64 = 256 * KIB;
const JUNK: &[u8] = b"~q7 \x07{ ;k@\\ 0x`|\n&^ 9$m] \x1b_T#<\n";

/// Whether an input can be called valid because the validators accept it.
#[derive(Serialize, Deserialize)]
pub enum Trust {
    Trusted,
    /// The validators prove nothing, for this reason.
    Doubted(String),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct InputOrigin {
    /// A case's name, or a generator's command.
    pub source: String,
    pub is_varied: bool,
    /// The index of the case whose options it has.
    pub like_case: Option<usize>,
}

/// A valid input that has no answer yet.
#[derive(Clone)]
struct Draft {
    input: Vec<u8>,
    origin: InputOrigin,
}

/// A new input as a case, with the accepted solution's answer.
pub struct NewCase {
    pub case: Case,
    pub baseline: Baseline,
    pub origin: InputOrigin,
}

pub struct NewInputs<'a> {
    auditor: &'a Auditor<'a>,
    catcher: &'a Catcher<'a>,
    trusts_validators: bool,
    folder: Scratch,
    /// The inputs that are varied. The first `case_parent_count` are the problem's cases.
    parents: Vec<Draft>,
    case_parent_count: usize,
    seen: HashSet<String>,
    drafts: [Option<Vec<Draft>>; ROUNDS],
    cases: [Option<Vec<Option<NewCase>>>; ROUNDS],
}

/// Validators that accept junk, or that reject the problem's own case, prove nothing.
pub fn validator_trust(auditor: &Auditor<'_>) -> Result<Trust> {
    #[derive(Hash)]
    struct TrustKey;

    let jury = &auditor.jury;
    auditor.memo.get_or_run(&Key::of(&TrustKey), || {
        let worker = &mut auditor.engine.pool().alone();
        let case = &auditor.problem.cases[auditor.smallest_case()];
        let doubt = if auditor.problem.validators.is_empty() {
            "it has no validator".to_owned()
        } else if !jury.can_validate() {
            "a validator cannot be run here".to_owned()
        } else if !jury.accepts(case, worker)? {
            format!("its validator rejects {}", case.name)
        } else if jury.is_valid(JUNK, case.options.clone(), worker)? {
            "its validator accepts junk".to_owned()
        } else {
            return Ok(Trust::Trusted);
        };
        Ok(Trust::Doubted(doubt))
    })
}

impl<'a> NewInputs<'a> {
    pub fn new(catcher: &'a Catcher<'a>, trusts_validators: bool) -> Result<Self> {
        let auditor = catcher.auditor;
        let mut cases = auditor.cases.clone();
        cases.retain(|&case| auditor.size_of(case) <= SMALL);
        let smallest = auditor.smallest_case();
        if cases.is_empty() && auditor.size_of(smallest) <= MAX_FALLBACK_SIZE {
            cases.push(smallest);
        }
        let mut parents = Vec::new();
        for index in cases {
            let case = &auditor.problem.cases[index];
            parents.push(Draft {
                input: judge::read(&case.input, auditor.problem.normalize)?,
                origin: InputOrigin {
                    source: case.name.clone(),
                    is_varied: false,
                    like_case: Some(index),
                },
            });
        }
        Ok(Self {
            auditor,
            catcher,
            trusts_validators,
            folder: Scratch::new()?,
            seen: parents.iter().map(digest).collect(),
            case_parent_count: parents.len(),
            parents,
            drafts: Default::default(),
            cases: Default::default(),
        })
    }

    /// Returns the inputs of a round, and makes them on first use. An input that the accepted
    /// solution fails on is `None`, so that the others keep their numbers.
    pub fn round(&mut self, round: usize) -> Result<&[Option<NewCase>]> {
        if self.cases[round].is_none() {
            for (earlier, (_, reach)) in PLAN.into_iter().enumerate().take(round + 1) {
                // Earlier rounds supply the parents of this one. Large inputs are never parents, so
                // an earlier large round need not be drafted.
                let is_needed = earlier == round || reach != Reach::Large;
                if is_needed && self.drafts[earlier].is_none() {
                    self.drafts[earlier] = Some(self.draft_round(earlier)?);
                }
            }
            // The empty list frees the memory, and still shows that the round has been drafted.
            let drafts = self.drafts[round].replace(Vec::new()).unwrap_or_default();
            let numbered = Vec::from_iter(drafts.iter().enumerate());
            let cases = self.auditor.map(&numbered, &|&(number, draft), worker| {
                let stem = self.folder.path().join(format!("{round}-{number}"));
                NewCase::write(self.catcher, &draft.input, &draft.origin, &stem, worker)
            })?;
            self.cases[round] = Some(cases);
        }
        Ok(self.cases[round].as_deref().unwrap_or_default())
    }

    fn draft_round(&mut self, round: usize) -> Result<Vec<Draft>> {
        let is_large = PLAN[round].1 == Reach::Large;
        let mut drafts = self.generate(round)?;
        drafts.extend(self.vary(round)?);
        let mut seen = self.seen.clone();
        drafts.retain(|draft| seen.insert(digest(draft)));
        if !is_large {
            self.seen = seen;
            let is_small = |draft: &&Draft| draft.input.len() as u64 <= SMALL;
            self.parents.extend(drafts.iter().filter(is_small).cloned());
        }
        // Where nothing can be shrunk, the first input that fails is the one that is shown.
        drafts.sort_by_cached_key(|draft| draft.input.len());
        Ok(drafts)
    }

    fn vary(&self, round: usize) -> Result<Vec<Draft>> {
        let auditor = self.auditor;
        if self.parents.is_empty() || !self.trusts_validators {
            return Ok(Vec::new());
        }
        let (count, reach) = PLAN[round];
        let parents = &self.parents;
        let case_parent_count = self.case_parent_count;
        let drafts = auditor.map(&Vec::from_iter(0..count), &|&number, worker| {
            let mut random = Random::new((round * 1000 + number) as u64);
            let is_own = case_parent_count > 0 && random.chance(25);
            let parent = &parents[random.below(if is_own {
                case_parent_count
            } else {
                parents.len()
            })];
            let Ok(old) = str::from_utf8(&parent.input) else {
                return Ok(None);
            };
            let options = auditor.options_of(parent.origin.like_case);
            let mut is_valid = |new: &str| {
                auditor
                    .jury
                    .is_valid(new.as_bytes(), options.clone(), worker)
            };
            let varied = vary(old, reach, &mut random, &mut is_valid)?;
            Ok(varied.map(|new| Draft {
                input: new.into_bytes(),
                origin: InputOrigin {
                    is_varied: true,
                    ..parent.origin.clone()
                },
            }))
        })?;
        Ok(drafts.into_iter().flatten().collect())
    }

    /// Runs the generators with new seeds. The seeds are assigned to the generators round-robin,
    /// and each round has its own range of seeds.
    fn generate(&self, round: usize) -> Result<Vec<Draft>> {
        let auditor = self.auditor;
        let is_large = PLAN[round].1 == Reach::Large;
        let mut generators = Vec::new();
        for generator in auditor.programs.usable_generators(self.trusts_validators) {
            let size = match generator.case {
                Some(case) => auditor.size_of(case),
                None => {
                    let worker = &mut auditor.engine.pool().alone();
                    let first = self.generate_one(generator, FIRST_SEED, worker)?;
                    first.map_or(0, |draft| draft.input.len() as u64)
                }
            };
            if (size > SMALL) == is_large {
                generators.push(generator);
            }
        }
        if generators.is_empty() {
            return Ok(Vec::new());
        }
        let count = if is_large { LARGE_SEEDS } else { SMALL_SEEDS };
        let seed_offsets = Vec::from_iter(round * count..(round + 1) * count);
        let drafts = auditor.map(&seed_offsets, &|&offset, worker| {
            let generator = generators[offset % generators.len()];
            self.generate_one(generator, FIRST_SEED + offset as u64, worker)
        })?;
        Ok(drafts.into_iter().flatten().collect())
    }

    /// There is no input if the generator fails, or if a validator rejects what it made.
    fn generate_one(
        &self,
        generator: &Generator,
        seed: u64,
        worker: &mut Worker,
    ) -> Result<Option<Draft>> {
        let Some(call) = generator.call.with_seed(seed) else {
            return Ok(None);
        };
        let jury = &self.auditor.jury;
        let input = match jury.generate(&call, worker) {
            Ok(input) => input,
            Err(Error::Invalid(_)) => return Ok(None),
            Err(error) => return Err(error),
        };
        if !jury.is_valid(&input, self.auditor.options_of(generator.case), worker)? {
            return Ok(None);
        }
        let mut command = text::name(call.source.path().file_name().unwrap_or_default());
        for argument in &call.arguments {
            command += &format!(" {}", text::shell_bytes(argument.as_bytes()));
        }
        Ok(Some(Draft {
            input,
            origin: InputOrigin {
                source: command,
                is_varied: false,
                like_case: generator.case,
            },
        }))
    }
}

impl NewCase {
    /// Writes the case's files at `stem`. There is no case if the solution does not run well.
    pub fn write(
        catcher: &Catcher<'_>,
        input: &[u8],
        origin: &InputOrigin,
        stem: &Path,
        worker: &mut Worker,
    ) -> Result<Option<Self>> {
        let auditor = catcher.auditor;
        let mut case = write_case(stem, input, None, auditor.options_of(origin.like_case))?;
        let limits = Limits {
            time: catcher.time_limit,
            ..auditor.problem.limits
        };
        let solution = auditor.original(worker)?;
        let judged = auditor.jury.answer(solution, &mut case, limits, worker)?;
        if judged.judgement.verdict != Verdict::Accepted {
            fs::remove_file(&case.input).cannot_at("remove", &case.input)?;
            return Ok(None);
        }
        Ok(Some(Self {
            case,
            baseline: Baseline {
                cpu: judged.run.exit.cpu,
                is_exact: true,
            },
            origin: origin.clone(),
        }))
    }
}

fn digest(draft: &Draft) -> String {
    Digest::default().add(&draft.input).hex()
}
