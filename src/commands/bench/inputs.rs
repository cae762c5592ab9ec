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
use crate::model::{Case, CaseOptions, Context, Error, Limits, Result, fail};
use crate::session::sources::options_of_new_input;
use crate::session::timeout::with_timeout;

/// A reference gets this share of the problem's time for one input, and the second for each stage.
const ANSWER_SHARE: f64 = 0.03;
const STAGE_SHARE: f64 = 0.06;
/// An input that takes more than this share to generate would leave no time for the other shapes.
const GENERATING_SHARE: f64 = 0.2;

/// A step on one of the maker's ramps, which is named by its index. The lesser step sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub step: i128,
    pub ramp: usize,
}

/// Makes the input at any step of any ramp, once.
pub struct Maker {
    pub ramps: Vec<Ramp>,
    format: Arc<Format>,
    options: Option<Arc<CaseOptions>>,
    folder: PathBuf,
    budget: Duration,
    answerers: Vec<Answerer>,
    made: HashMap<Place, Rc<Input>>,
    /// The ramps on which the spec gave no valid input.
    abandoned: Vec<usize>,
    /// The places whose input took too long to generate.
    too_slow: Vec<Place>,
}

struct Answerer {
    reference: Reference,
    time_left: Duration,
    /// The places whose input it could not answer.
    too_large: Vec<Place>,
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
            too_slow: Vec::new(),
        }))
    }

    /// Gives the references their time for the next stage.
    pub fn begin_stage(&mut self) {
        for answerer in &mut self.answerers {
            answerer.time_left = self.budget.mul_f64(STAGE_SHARE);
        }
    }

    /// The same step on each other ramp that grows in the same way.
    pub fn others_like(&self, place: Place) -> Vec<Place> {
        let grows_values = self.ramps[place.ramp].grows_values;
        let mut places = Vec::new();
        for (ramp, it) in self.ramps.iter().enumerate() {
            if ramp != place.ramp && it.grows_values == grows_values {
                places.push(Place { ramp, ..place });
            }
        }
        places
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

    /// There is none once the ramp has been abandoned, or if the input takes too long to make.
    pub fn input(&mut self, place: Place, watch: &mut Stopwatch<'_>) -> Result<Option<Rc<Input>>> {
        let Place { ramp, step } = place;
        if self.is_abandoned(ramp) {
            return Ok(None);
        }
        if let Some(input) = self.made.get(&place) {
            return Ok(Some(Rc::clone(input)));
        }
        if self
            .too_slow
            .iter()
            .any(|it| it.ramp == ramp && it.step <= step)
        {
            return Ok(None);
        }
        let interrupt = watch.worker.interrupt.branch();
        let generated = with_timeout(
            self.budget.mul_f64(GENERATING_SHARE),
            &|| _ = interrupt.set_dismissed(true),
            || self.generate(&self.ramps[ramp], step, &interrupt),
        )?;
        watch.worker.interrupt.check()?;
        let (bytes, sizes) = match generated {
            Ok(generated) => generated,
            Err(_) if interrupt.is_set() => {
                self.too_slow.push(place);
                return Ok(None);
            }
            Err(error) => {
                watch.warn(&format!("some shapes are left out: {error}"));
                self.abandon(ramp);
                return Ok(None);
            }
        };
        let shape = self.ramps[ramp].shape.name();
        let stem = self
            .folder
            .join(format!("bench-{shape}-{}", self.made.len() + 1));
        let mut case = write_case(&stem, &bytes, None, self.options.clone())?;
        case.name = format!("{} ({shape})", describe_sizes(&sizes));
        let reference = self.answer(&mut case, place, watch.jury, watch.worker)?;
        let input = Rc::new(Input {
            case,
            is_generated: true,
            sizes,
            reference,
        });
        self.made.insert(place, Rc::clone(&input));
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
        place: Place,
        jury: &Jury<'_>,
        worker: &mut Worker,
    ) -> Result<Option<Reference>> {
        let time = self.budget.mul_f64(ANSWER_SHARE);
        let grows_values = |place: &Place| self.ramps[place.ramp].grows_values;
        let is_smaller =
            |it: &Place| grows_values(it) == grows_values(&place) && it.step <= place.step;
        for answerer in &mut self.answerers {
            if answerer.time_left.is_zero() || answerer.too_large.iter().any(is_smaller) {
                continue;
            }
            let started = Instant::now();
            let has_answered = ask(&answerer.reference, case, time, jury, worker)?;
            answerer.time_left = answerer.time_left.saturating_sub(started.elapsed());
            if has_answered {
                return Ok(Some(answerer.reference.clone()));
            }
            answerer.too_large.push(place);
        }
        Ok(None)
    }

    /// Gives the quickest reference, which is the last, the whole limit for an input that `solution`
    /// has failed.
    pub fn answer_slowly(
        &self,
        case: &mut Case,
        solution: &str,
        jury: &Jury<'_>,
        worker: &mut Worker,
    ) -> Result<()> {
        let mut references = self.answerers.iter().map(|it| &it.reference);
        if let Some(reference) = references.rfind(|it| it.name != solution) {
            let time = reference.program.limits(jury.problem()).time;
            ask(reference, case, time, jury, worker)?;
        }
        Ok(())
    }
}

/// Returns whether `reference` has given the case an answer within `time`.
fn ask(
    reference: &Reference,
    case: &mut Case,
    time: Duration,
    jury: &Jury<'_>,
    worker: &mut Worker,
) -> Result<bool> {
    let Reference { name, program, .. } = reference;
    let limits = Limits {
        time,
        ..jury.problem().limits
    };
    jury.answer(program, case, limits, worker)?;
    if let Some(judgement) = jury.rejection_of_answer(program, case, worker)? {
        let (input, message) = (&case.name, judgement.message);
        fail!("the checker rejects what {name} prints on {input}: {message}");
    }
    Ok(case.answer.is_some())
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
