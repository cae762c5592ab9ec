//! Makes new valid inputs: from the generators, from the format, and by varying earlier inputs.
//!
//! They come in rounds, each a function of the rounds before it. So they are the same in every
//! run, however many workers make them and whichever mutants are left, and the memo can name an
//! input by its round and its number.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::auditor::Auditor;
use super::catching::{Baseline, Catcher};
use super::programs::Generator;
use super::rules::{InputRules, LikeCase};
use crate::exec::{Scratch, Worker};
use crate::fs::Digest;
use crate::inputs::{Coverage, Request};
use crate::model::units::KIB;
use crate::model::{Case, Context, Error, Limits, Result, Shape, Verdict};
use crate::text;

/// How many inputs each round draws from the format, and how many variations it tries.
#[rustfmt::skip]
const PLAN: [(usize, usize); 15] = [
    (8, 16), (12, 20), (16, 32), (32, 64), (32, 64), (32, 64), (32, 64), (32, 64), (32, 64),
    (32, 64), (32, 64), (5, 0), (5, 0), (5, 0), (5, 0),
];
pub const ROUNDS: usize = PLAN.len();
/// From this round on, the inputs are as large as they may be.
const FIRST_LARGE_ROUND: usize = 11;
/// The first rounds prove most of the gaps that there are, at little cost.
pub const QUICK_ROUNDS: usize = 3;

/// How many new seeds a round tries, of generators that make small inputs and large ones.
const SMALL_SEEDS: usize = 24;
const LARGE_SEEDS: usize = 6;
/// The problem's own cases are unlikely to have used the seeds from here on.
const FIRST_SEED: u64 = 7001;
/// An input of up to this size is cheap enough to serve as the parent of further variations.
pub const SMALL: u64 = 4 * KIB;
const VARIATION: &str = "a variation of ";

#[derive(Clone, Serialize, Deserialize)]
pub struct InputOrigin {
    /// What it is from, such as a generator's command or a variation of a case.
    pub source: String,
    pub like_case: LikeCase,
}

/// An input that has no answer yet.
#[derive(Clone)]
struct Draft {
    input: Vec<u8>,
    origin: InputOrigin,
}

type MakeInput<'a> = &'a (dyn Fn(usize) -> Option<Draft> + Sync);

/// A new input as a case, with the accepted solution's answer.
pub struct NewCase {
    pub case: Case,
    pub baseline: Baseline,
    pub origin: InputOrigin,
}

pub struct NewInputs<'a> {
    auditor: &'a Auditor<'a>,
    catcher: &'a Catcher<'a>,
    rules: &'a InputRules<'a>,
    folder: Scratch,
    /// The inputs that are varied. The first `case_parent_count` are the problem's cases.
    parents: Vec<Draft>,
    case_parent_count: usize,
    seen: HashSet<String>,
    drafts: [Option<Vec<Draft>>; ROUNDS],
    cases: [Option<Vec<Option<NewCase>>>; ROUNDS],
}

impl<'a> NewInputs<'a> {
    pub fn new(catcher: &'a Catcher<'a>, rules: &'a InputRules<'a>) -> Result<Self> {
        let auditor = catcher.auditor;
        let mut cases = auditor.cases.clone();
        cases.retain(|&case| auditor.size_of(case) <= SMALL);
        let mut parents = Vec::new();
        for index in cases {
            let name = auditor.problem.cases[index].name.clone();
            parents.push(Draft::new(rules.read_case(index)?, name, Some(index)));
        }
        Ok(Self {
            auditor,
            catcher,
            rules,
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
            for earlier in 0..=round {
                // Earlier rounds supply the parents of this one. Large inputs are never parents, so
                // an earlier large round need not be drafted.
                let is_needed = earlier == round || earlier < FIRST_LARGE_ROUND;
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
        let is_large = round >= FIRST_LARGE_ROUND;
        let mut drafts = self.generate(round)?;
        drafts.extend(self.at_bounds(round)?);
        drafts.extend(self.draw(round)?);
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

    /// An input at each bound. The first round has the small ones, and the first large round the rest.
    fn at_bounds(&self, round: usize) -> Result<Vec<Draft>> {
        let format = self.rules.closed_format.as_ref();
        let Some(format) = format.filter(|_| [0, FIRST_LARGE_ROUND].contains(&round)) else {
            return Ok(Vec::new());
        };
        let bounds = format.unreached(&Coverage::empty(format));
        self.drafts_of(bounds.len(), &|number| {
            let (input, _) = format.inputs_reaching(bounds[number]).next()?;
            let is_due = (input.len() as u64 <= SMALL) == (round == 0);
            is_due.then(|| self.drawn(input))
        })
    }

    fn draw(&self, round: usize) -> Result<Vec<Draft>> {
        let (count, _) = PLAN[round];
        self.drafts_of(count, &|number| {
            let seed = (round * 1000 + 1 + number) as u64;
            let input = if round >= FIRST_LARGE_ROUND {
                let shape = Shape::ALL[(round * count + number) % Shape::ALL.len()];
                self.rules.full_size(seed, shape)
            } else {
                let format = self.rules.format.as_ref()?;
                let request = Request::growing(seed, number, count);
                format.generate_bytes(&request).ok()
            };
            Some(self.drawn(input?))
        })
    }

    fn vary(&self, round: usize) -> Result<Vec<Draft>> {
        let (_, count) = PLAN[round];
        self.drafts_of(count, &|number| {
            let seed = round * 1000 + number;
            // The parents are taken at even steps, and every fourth from the problem's own cases.
            let choices = match number % 4 {
                0 => self.case_parent_count,
                _ => self.parents.len(),
            };
            let parent = &self.parents[(round + number * choices / count).checked_rem(choices)?];
            let format = self.rules.format.as_ref()?;
            let constants = &self.auditor.solution.constants;
            let input = self.rules.tidied(parent.input.clone());
            let varied = format.vary(&input, seed as u64, constants)?;
            let first = parent.origin.source.trim_start_matches(VARIATION);
            let source = format!("{VARIATION}{first}");
            Some(Draft::new(varied, source, parent.origin.like_case))
        })
    }

    fn drawn(&self, input: Vec<u8>) -> Draft {
        let source = match self.auditor.jury.spec() {
            Some(_) => "the input spec",
            None => "the layout of the cases",
        };
        Draft::new(input, source.to_owned(), None)
    }

    /// Calls `make` with each number below `count`, and keeps the inputs that are valid.
    fn drafts_of(&self, count: usize, make: MakeInput<'_>) -> Result<Vec<Draft>> {
        let numbers = Vec::from_iter(0..count);
        let drafts = self.auditor.map(&numbers, &|&number, worker| {
            make(number).map_or(Ok(None), |made| self.if_valid(made, worker))
        })?;
        Ok(drafts.into_iter().flatten().collect())
    }

    fn if_valid(&self, draft: Draft, worker: &mut Worker) -> Result<Option<Draft>> {
        let Draft { input, origin } = draft;
        let place = self.rules.place(&input, origin.like_case, worker)?;
        Ok(place.map(|like_case| Draft::new(input, origin.source, like_case)))
    }

    /// Runs the generators with new seeds. The seeds are assigned to the generators round-robin,
    /// and each round has its own range of seeds.
    fn generate(&self, round: usize) -> Result<Vec<Draft>> {
        let auditor = self.auditor;
        let is_large = round >= FIRST_LARGE_ROUND;
        let mut generators = Vec::new();
        for &generator in &self.rules.generators {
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
        let input = match self.auditor.jury.generate(&call, worker) {
            Ok(input) => input,
            Err(Error::Invalid(_)) => return Ok(None),
            Err(error) => return Err(error),
        };
        let mut command = text::name(call.source.path().file_name().unwrap_or_default());
        for argument in &call.arguments {
            command += &format!(" {}", text::shell_bytes(argument.as_bytes()));
        }
        self.if_valid(Draft::new(input, command, generator.case), worker)
    }
}

impl Draft {
    fn new(input: Vec<u8>, source: String, like_case: LikeCase) -> Self {
        let origin = InputOrigin { source, like_case };
        Self { input, origin }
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
        let mut case = auditor.write_case(stem, input, origin.like_case)?;
        let solution = auditor.original(worker)?;
        let limits = Limits {
            time: catcher.time_limit(solution),
            ..auditor.problem.limits
        };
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
