//! Where the input of each seed comes from: a generator, or the input spec.
//!
//! A generator's author keeps its inputs small enough for the reference. Inputs from the spec grow
//! with the seed, and at some point a brute force no longer copes. From then on, those at least as
//! large are not given to it, and show only the solution's crashes and broken limits.

use std::sync::{Arc, Mutex};

use crate::engine::{InputSpec, Jury};
use crate::exec::{Worker, lock};
use crate::inputs::{Format, Proposal, Request, tidy};
use crate::model::{Case, GeneratorCall, Result};
use crate::session::sources::{Generators, Sources, command_line};

pub enum Inputs<'a> {
    Printed(&'a Generators),
    Drawn(Drawn),
}

pub struct Drawn {
    format: Arc<Format>,
    /// The size and the magnitude of each input that was too much for the reference.
    too_large: Mutex<Vec<(i128, i128)>>,
}

impl<'a> Inputs<'a> {
    /// `constraints` narrow the spec, if that is what the inputs are drawn from.
    pub fn new(jury: &Jury<'_>, sources: &'a Sources, constraints: &str) -> Result<Self> {
        if let Some(generators) = &sources.generators {
            return Ok(Self::Printed(generators));
        }
        let case = Case {
            options: sources.options.clone(),
            ..Case::default()
        };
        let spec = jury
            .spec()
            .ok_or_else(|| InputSpec::missing(jury.problem()))?;
        let format = spec.narrowed(&case, "--with", constraints)?;
        Ok(Self::Drawn(Drawn {
            format: Arc::new(format),
            too_large: Mutex::default(),
        }))
    }

    /// Whether a seed that gives no valid input is passed over, since nobody promised one for each.
    pub fn may_be_invalid(&self) -> bool {
        match self {
            Self::Printed(generators) => generators.are_borrowed,
            Self::Drawn(_) => true,
        }
    }

    pub fn at(&self, seed: u64, jury: &Jury<'_>, worker: &mut Worker) -> Result<Vec<u8>> {
        match self {
            Self::Drawn(drawn) => drawn.format.generate_bytes(&Request::for_search(seed)),
            Self::Printed(generators) => {
                let input = jury.generate(&call_at(generators, seed), worker);
                input.map_err(|error| {
                    let command = self.origin(seed);
                    let advice = "--generator takes its arguments too";
                    error.reword(|cause| {
                        format!("at seed {seed}, {cause}\nit was run as {command}; {advice}")
                    })
                })
            }
        }
    }

    /// What the input of `seed` comes from, for a message.
    pub fn origin(&self, seed: u64) -> String {
        match self {
            Self::Drawn(_) => "the spec".to_owned(),
            Self::Printed(generators) => {
                let call = call_at(generators, seed);
                format!("`{}`", command_line(&call, &call.arguments))
            }
        }
    }

    /// The format by which to shrink `input`, which came from `seed`. Without a spec it is one that
    /// is proposed from the same generator's other inputs, as many as there is time for.
    pub fn format_for(
        &self,
        (seed, input): (u64, &[u8]),
        jury: &Jury<'_>,
        sources: &Sources,
        has_time: &(dyn Fn() -> bool + Sync),
    ) -> Option<Arc<Format>> {
        let generators = match self {
            Self::Drawn(drawn) => return Some(Arc::clone(&drawn.format)),
            Self::Printed(generators) => generators,
        };
        if let Ok(Some(format)) = jury.format(sources.options.clone()) {
            return Some(format);
        }
        let others = jury.sample_inputs(generators.at_turn(seed), has_time);
        let mut samples = vec![tidy(input)];
        samples.extend(others.unwrap_or_default().iter().map(|other| tidy(other)));
        Proposal::of(&samples)?.format().map(Arc::new)
    }
}

impl Drawn {
    pub fn is_too_large(&self, seed: u64) -> bool {
        let Request {
            size, magnitude, ..
        } = Request::for_search(seed);
        let known = lock(&self.too_large);
        known
            .iter()
            .any(|known| known.0 <= size && known.1 <= magnitude)
    }

    pub fn note_too_large(&self, seed: u64) {
        let Request {
            size, magnitude, ..
        } = Request::for_search(seed);
        lock(&self.too_large).push((size, magnitude));
    }

    /// The reference must answer these, however long it takes, or nothing would be compared.
    pub fn is_smallest(seed: u64) -> bool {
        Request::for_search(seed).size == 1
    }

    /// A brute force may run out of time on these. But its arrays and its stack should last, so a
    /// crash is a mistake in it.
    pub fn is_small(seed: u64) -> bool {
        let Request {
            size, magnitude, ..
        } = Request::for_search(seed);
        size < 30 && magnitude < 100
    }
}

/// The call whose turn it is at `seed`, with that seed.
fn call_at(generators: &Generators, seed: u64) -> GeneratorCall {
    generators.at_turn(seed).at_seed(seed)
}
