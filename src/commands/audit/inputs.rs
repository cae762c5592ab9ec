//! Makes new valid inputs, from the generators and by varying the cases.
//!
//! They come in rounds, each a function of the rounds before it. So they are the same in every
//! run, however many workers make them and whichever mutants are left.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use super::auditor::Auditor;
use super::programs::Generator;
use super::progress::{Baseline, InputOrigin};
use super::validity::put;
use super::vary::{Random, Reach, vary};
use crate::exec::{Scratch, Worker};
use crate::fs::Digest;
use crate::model::units::KIB;
use crate::model::{Case, Context, Result, Verdict};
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
/// An input of up to this size is cheap enough to be varied in its turn.
pub const SMALL: u64 = 4 * KIB;
/// If no case is small, the smallest is varied as long as it is within this size.
const VARIABLE: u64 = 256 * KIB;

/// A valid input that is none of the problem's cases.
#[derive(Clone)]
pub struct Draft {
    pub input: Vec<u8>,
    pub origin: InputOrigin,
}

/// A new input as a case, with the accepted solution's answer.
pub struct NewCase {
    pub case: Case,
    pub baseline: Baseline,
    pub origin: InputOrigin,
}

pub struct NewInputs<'a> {
    auditor: &'a Auditor<'a>,
    folder: Scratch,
    /// The inputs that are varied. The first `own_parents` are the problem's cases.
    parents: Vec<Draft>,
    own_parents: usize,
    seen: HashSet<String>,
    drafts: [Option<Vec<Draft>>; ROUNDS],
    cases: [Option<Vec<Option<NewCase>>>; ROUNDS],
}

impl<'a> NewInputs<'a> {
    pub fn new(auditor: &'a Auditor<'a>) -> Result<Self> {
        let mut cases = auditor.cases.clone();
        cases.retain(|&case| auditor.size_of(case) <= SMALL);
        let smallest = auditor.smallest_case();
        if cases.is_empty() && auditor.size_of(smallest) <= VARIABLE {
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
            folder: Scratch::new()?,
            seen: parents.iter().map(digest).collect(),
            own_parents: parents.len(),
            parents,
            drafts: Default::default(),
            cases: Default::default(),
        })
    }

    /// The inputs of a round. One on which the accepted solution does not run well is `None`.
    pub fn round(&mut self, round: usize) -> Result<&[Option<NewCase>]> {
        if self.cases[round].is_none() {
            for (earlier, (_, reach)) in PLAN.into_iter().enumerate().take(round + 1) {
                // No input comes from a large one, so a large round that is over is not made again.
                let is_needed = earlier == round || reach != Reach::Large;
                if is_needed && self.drafts[earlier].is_none() {
                    self.drafts[earlier] = Some(self.draft_round(earlier)?);
                }
            }
            let drafts = self.drafts[round].replace(Vec::new()).unwrap_or_default();
            let auditor = self.auditor;
            let folder = self.folder.path();
            let numbered = Vec::from_iter(drafts.iter().enumerate());
            self.cases[round] = Some(auditor.for_each(&numbered, |&(at, draft), worker| {
                auditor.new_case(draft, &folder.join(format!("{round}-{at}")), worker)
            })?);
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
        drafts.sort_by_key(|draft| draft.input.len());
        Ok(drafts)
    }

    fn vary(&self, round: usize) -> Result<Vec<Draft>> {
        let auditor = self.auditor;
        if self.parents.is_empty() || !auditor.trusts_validators() {
            return Ok(Vec::new());
        }
        let (count, reach) = PLAN[round];
        let parents = &self.parents;
        let own_parents = self.own_parents;
        let drafts = auditor.for_each(&Vec::from_iter(0..count), |&number, worker| {
            let mut random = Random::new((round * 1000 + number) as u64);
            let is_own = own_parents > 0 && random.chance(25);
            let parent = &parents[random.below(if is_own { own_parents } else { parents.len() })];
            let Ok(old) = str::from_utf8(&parent.input) else {
                return Ok(None);
            };
            let mut is_valid =
                |new: &str| auditor.is_valid(new.as_bytes(), parent.origin.like_case, worker);
            Ok(
                vary(old, reach, &mut random, &mut is_valid)?.map(|new| Draft {
                    input: new.into_bytes(),
                    origin: InputOrigin {
                        is_varied: true,
                        ..parent.origin.clone()
                    },
                }),
            )
        })?;
        Ok(drafts.into_iter().flatten().collect())
    }

    /// The generators take turns, from one round to the next too.
    fn generate(&self, round: usize) -> Result<Vec<Draft>> {
        let auditor = self.auditor;
        let is_large = PLAN[round].1 == Reach::Large;
        let mut generators = Vec::new();
        for generator in auditor.usable_generators() {
            let size = match generator.case {
                Some(case) => auditor.size_of(case),
                None => {
                    let first = auditor.generate(
                        generator,
                        FIRST_SEED,
                        &mut auditor.engine.pool().alone(),
                    )?;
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
        let turns = Vec::from_iter(round * count..(round + 1) * count);
        let drafts = auditor.for_each(&turns, |&turn, worker| {
            let generator = generators[turn % generators.len()];
            auditor.generate(generator, FIRST_SEED + turn as u64, worker)
        })?;
        Ok(drafts.into_iter().flatten().collect())
    }
}

impl Auditor<'_> {
    /// With no validator, an input is valid only on the word of a generator that takes a seed.
    pub fn usable_generators(&self) -> Vec<&Generator> {
        let generators = self.programs.generators.iter();
        generators
            .filter(|generator| !generator.is_guessed || self.trusts_validators())
            .collect()
    }

    /// There is no input if the generator fails, or if a validator rejects what it made.
    fn generate(
        &self,
        generator: &Generator,
        seed: u64,
        worker: &mut Worker,
    ) -> Result<Option<Draft>> {
        let Some(call) = generator.call.with_seed(seed) else {
            return Ok(None);
        };
        let limits = &self.problem.check.limits;
        let spec = generator.program.set_up(limits, &worker.scratch, "judge")?;
        let spec = spec.arguments(&call.arguments);
        let run = |worker: &mut Worker| worker.output(&spec, b"");
        let observed = worker.observe(run, |(run, _)| run.exit.succeeded());
        let (run, printed) = self.noting_reads(observed)?;
        let mut files = call.input_files.iter();
        let written = files.find_map(|name| fs::read(Path::new(&spec.folder).join(name)).ok());
        let input = written.unwrap_or(printed);
        let is_made = run.exit.succeeded() && !input.is_empty();
        if !is_made || !self.is_valid(&input, generator.case, worker)? {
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

    /// Writes the case's files at `stem`. There is no case if the solution does not run well.
    pub fn new_case(
        &self,
        draft: &Draft,
        stem: &Path,
        worker: &mut Worker,
    ) -> Result<Option<NewCase>> {
        let answer_file = stem.with_extension("ans");
        let case = Case {
            name: "a new input".to_owned(),
            input: put(stem.with_extension("in"), &draft.input)?,
            answer: Some(put(answer_file.clone(), b"")?),
            options: self.options_of(draft.origin.like_case),
            ..Case::default()
        };
        let judged = self.answer(&case, self.time_limit(), worker)?;
        if judged.judgement.verdict != Verdict::Accepted {
            fs::remove_file(&case.input).cannot_at("remove", &case.input)?;
            return Ok(None);
        }
        put(answer_file, &judged.output.bytes()?)?;
        Ok(Some(NewCase {
            case,
            baseline: Baseline {
                cpu: judged.run.exit.cpu,
                is_exact: true,
            },
            origin: draft.origin.clone(),
        }))
    }
}

fn digest(draft: &Draft) -> String {
    Digest::default().add(&draft.input).hex()
}
