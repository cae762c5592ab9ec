//! Generates the inputs along a spec's ramps, and has them answered.
//!
//! An input gets its answer from the first reference that gives one quickly. A brute force
//! soon cannot, and is then not asked about larger inputs. With no answer, a run that ends well has
//! passed, and the report says that its output was not checked.

use std::collections::HashMap;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::report::describe_sizes;
use super::stopwatch::{Input, Reference, Stopwatch};
use crate::engine::{Jury, write_case};
use crate::exec::{Interrupt, Worker};
use crate::inputs::{Format, Ramp, Sink, Size};
use crate::model::{Case, CaseOptions, Context, Error, Limits, Result, Verdict, fail};
use crate::session::sources::options_of_new_input;

/// A reference gets this share of the problem's time for one input, and the second for each stage.
const ANSWER_SHARE: f64 = 0.03;
const STAGE_SHARE: f64 = 0.06;

/// Makes the input at any step of any ramp, once.
pub struct Maker {
    pub ramps: Vec<Ramp>,
    format: Arc<Format>,
    options: Option<Arc<CaseOptions>>,
    folder: PathBuf,
    budget: Duration,
    answerers: Vec<Answerer>,
    made: HashMap<(usize, i128), Rc<Input>>,
    /// The ramps on which the spec gave no valid input.
    abandoned: Vec<usize>,
}

struct Answerer {
    reference: Reference,
    time_left: Duration,
    /// The steps that it could not answer, each with whether that ramp grows by its values.
    too_large: Vec<(bool, i128)>,
}

impl Maker {
    /// There is none if the problem has no spec. `budget` is the problem's whole time.
    pub fn new(
        jury: &Jury<'_>,
        references: Vec<Reference>,
        budget: Duration,
        worker: &Worker,
    ) -> Result<Option<Self>> {
        let options = options_of_new_input(jury.problem())?;
        let Some(format) = jury.format(options.clone())? else {
            return Ok(None);
        };
        let answerer = |reference| Answerer {
            reference,
            time_left: Duration::ZERO,
            too_large: Vec::new(),
        };
        Ok(Some(Self {
            ramps: format.ramps(),
            format,
            options,
            folder: worker.scratch.clean_folder("generated")?,
            budget,
            answerers: references.into_iter().map(answerer).collect(),
            made: HashMap::new(),
            abandoned: Vec::new(),
        }))
    }

    /// Gives the references their time for the next stage.
    pub fn begin_stage(&mut self) {
        for answerer in &mut self.answerers {
            answerer.time_left = self.budget.mul_f64(STAGE_SHARE);
        }
    }

    pub fn abandon(&mut self, ramp: usize) {
        self.abandoned.push(ramp);
    }

    pub fn is_abandoned(&self, ramp: usize) -> bool {
        self.abandoned.contains(&ramp)
    }

    /// The counts that no input came within half of the bound of, each with its greatest value.
    pub fn shortfalls(&self) -> Vec<Size> {
        let mut greatest: Vec<Size> = Vec::new();
        for size in self.made.values().flat_map(|input| &input.sizes) {
            match greatest.iter_mut().find(|known| known.name == size.name) {
                Some(known) => known.value = known.value.max(size.value),
                None => greatest.push(size.clone()),
            }
        }
        greatest.retain(|size| {
            size.bound
                .is_some_and(|bound| 0 < bound && size.value < bound / 2)
        });
        greatest.sort_by(|one, other| one.name.cmp(&other.name));
        greatest
    }

    /// There is none once the ramp has been abandoned.
    pub fn input(
        &mut self,
        ramp: usize,
        step: i128,
        watch: &mut Stopwatch<'_>,
    ) -> Result<Option<Rc<Input>>> {
        if self.is_abandoned(ramp) {
            return Ok(None);
        }
        if let Some(input) = self.made.get(&(ramp, step)) {
            return Ok(Some(Rc::clone(input)));
        }
        let interrupt = &watch.worker.interrupt;
        let generated = self.generate(&self.ramps[ramp], step, interrupt);
        interrupt.check()?;
        let (bytes, sizes) = match generated {
            Ok(generated) => generated,
            Err(error) => {
                watch.warn(&format!("some shapes are left out: {error}"));
                self.abandon(ramp);
                return Ok(None);
            }
        };
        let shape = self.ramps[ramp].shape.name();
        let stem = self.folder.join(format!("bench-{shape}-{step}-{ramp}"));
        let mut case = write_case(&stem, &bytes, None, self.options.clone())?;
        case.name = format!("{} ({shape})", describe_sizes(&sizes));
        let place = (self.ramps[ramp].grows_values, step);
        let reference = self.answer(&mut case, place, watch.jury, watch.worker)?;
        let input = Rc::new(Input {
            case,
            is_generated: true,
            sizes,
            reference,
        });
        self.made.insert((ramp, step), Rc::clone(&input));
        Ok(Some(input))
    }

    /// The sizes are read back from the input, since a constraint may have kept them lower.
    fn generate(
        &self,
        ramp: &Ramp,
        step: i128,
        interrupt: &Interrupt,
    ) -> Result<(Vec<u8>, Vec<Size>)> {
        let mut sink = Interruptible(Vec::new(), interrupt);
        self.format.generate(&ramp.request(step), &mut sink)?;
        let bytes = sink.0;
        let validity = self
            .format
            .validate(&mut Interruptible(&bytes[..], interrupt));
        let coverage = validity.cannot("read a generated input")?;
        let sizes = self.format.sizes(ramp, &coverage.map_err(Error::Invalid)?);
        Ok((bytes, sizes))
    }

    fn answer(
        &mut self,
        case: &mut Case,
        (grows_values, step): (bool, i128),
        jury: &Jury<'_>,
        worker: &mut Worker,
    ) -> Result<Option<Reference>> {
        let limits = Limits {
            time: self.budget.mul_f64(ANSWER_SHARE),
            ..jury.problem().limits
        };
        for answerer in &mut self.answerers {
            let is_smaller = |known: &(bool, i128)| known.0 == grows_values && known.1 <= step;
            if answerer.time_left.is_zero() || answerer.too_large.iter().any(is_smaller) {
                continue;
            }
            let Reference { name, program } = &answerer.reference;
            let started = Instant::now();
            let judged = jury.answer(program, case, limits, worker)?;
            answerer.time_left = answerer.time_left.saturating_sub(started.elapsed());
            if judged.judgement.verdict != Verdict::Accepted {
                answerer.too_large.push((grows_values, step));
                continue;
            }
            if let Some(judgement) = jury.rejection_of_answer(program, case, worker)? {
                let (input, message) = (&case.name, judgement.message);
                fail!("the checker rejects what {name} prints on {input}: {message}");
            }
            return Ok(Some(answerer.reference.clone()));
        }
        Ok(None)
    }
}

/// A stream that fails once the time is up, since a large input takes long to write or to read.
struct Interruptible<'a, T>(T, &'a Interrupt);

impl<T: Read> Read for Interruptible<'_, T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.check().map_err(io::Error::other)?;
        self.0.read(buffer)
    }
}

impl<T: Write> Write for Interruptible<'_, T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.check().map_err(io::Error::other)?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl<T: Sink> Sink for Interruptible<'_, T> {
    fn restart(&mut self) -> io::Result<()> {
        self.1.check().map_err(io::Error::other)?;
        self.0.restart()
    }
}
