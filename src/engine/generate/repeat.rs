//! Checks that a generator writes the same input when it is run again.
//!
//! Running every call twice would double the cost of generating. So each generator repeats its
//! quickest call, and as many more as fit in a small share of the time that it has taken.

use std::collections::HashSet;
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{fs, io, thread};

use super::make::with_arguments;
use super::store::{GeneratorRun, Made};
use super::{Maker, PendingCase};
use crate::engine::jury::generator_limits;
use crate::exec::Worker;
use crate::fs::{Hashed, sha256_of};
use crate::model::{Error, GeneratorCall, Origin, Problem, Result, fail};
use crate::text;

/// Each generator may spend this on repeats, and a tenth of its own time besides.
const FREE_TIME: Duration = Duration::from_millis(100);
/// The clock that a program reads may lag by a tick.
const CLOCK_LAG: Duration = Duration::from_millis(20);
/// How programs ask for the time in whole seconds.
const CLOCK_READINGS: [&str; 4] = ["time(", "date +", ".Unix()", ".as_secs()"];

/// A run of a generator that has not been confirmed yet.
#[derive(Clone, Copy)]
struct Unconfirmed<'j, 'a> {
    problem: &'a Problem,
    call: &'a GeneratorCall,
    made: &'j Made,
    facts: &'j GeneratorRun,
}

/// An error for each generator that does not repeat itself.
pub fn check<'a>(maker: &Maker<'a>, all: &[PendingCase<'a>]) -> Vec<String> {
    let mut runs: Vec<Unconfirmed<'_, 'a>> = all.iter().filter_map(unconfirmed).collect();
    let mut seen = HashSet::new();
    runs.retain(|run| seen.insert(&run.made.key));
    runs.sort_by_key(|run| (run.call.source.path(), run.facts.cpu));
    let by_generator: Vec<_> = runs
        .chunk_by(|a, b| a.call.source == b.call.source)
        .collect();
    let pool = &maker.engine.pool;
    let results = pool.map(&by_generator, &|runs, worker| confirm(maker, runs, worker));
    let errors = results.into_iter().filter_map(Result::err);
    let errors = errors.filter(|error| *error != Error::Interrupted);
    errors.map(|error| error.to_string()).collect()
}

/// A recorded SHA-256 is proof enough.
fn unconfirmed<'j, 'a>(pending: &'j PendingCase<'a>) -> Option<Unconfirmed<'j, 'a>> {
    let Origin::Generator(call) = &pending.recipe.input else {
        return None;
    };
    let made = pending.input.get()?.as_ref().ok()?.made.as_ref()?;
    let facts = &made.entry.value;
    let is_proved = facts.is_confirmed || pending.recipe.input_sha256.is_some();
    (!is_proved).then_some(Unconfirmed {
        problem: pending.problem,
        call,
        made,
        facts,
    })
}

/// `runs` are those of one generator, from the quickest. After a failure they stay unconfirmed, so
/// the next command checks them again.
fn confirm<'a>(maker: &Maker<'a>, runs: &[Unconfirmed<'_, 'a>], worker: &mut Worker) -> Result<()> {
    for run in sample(runs) {
        repeat(maker, run, worker)?;
    }
    for run in runs {
        let mut entry = run.made.entry.clone();
        entry.value.is_confirmed = true;
        maker.store.cache.put(&run.made.key, &entry);
    }
    Ok(())
}

/// Calls that differ only in their numbers most likely take one path, so one stands for them all.
fn sample<'j, 'a>(runs: &[Unconfirmed<'j, 'a>]) -> Vec<Unconfirmed<'j, 'a>> {
    let total: Duration = runs.iter().map(|run| run.facts.cpu).sum();
    let budget = FREE_TIME + total / 10;
    let mut spent = Duration::ZERO;
    let mut shapes = HashSet::new();
    let mut chosen: Vec<Unconfirmed<'j, 'a>> = Vec::new();
    let mut has_seeded = false;
    // A tiny case may be the same by chance, so the quickest calls are followed by the slowest
    // that the rest of the budget allows.
    let mut passed_over = Vec::new();
    for run in runs {
        let shape = run.call.arguments.join(" ").replace(char::is_numeric, "");
        let is_seeded = run.call.unseeded.is_some();
        let is_needed = chosen.is_empty() || (is_seeded && !has_seeded);
        let is_new = shapes.insert(shape);
        if is_needed || (is_new && spent + run.facts.cpu <= budget) {
            spent += run.facts.cpu;
            has_seeded |= is_seeded;
            chosen.push(*run);
        } else {
            passed_over.push(*run);
        }
    }
    let fits = |run: &&Unconfirmed<'j, 'a>| spent + run.facts.cpu <= budget;
    chosen.extend(passed_over.iter().rfind(fits));
    chosen
}

fn repeat<'a>(maker: &Maker<'a>, first: Unconfirmed<'_, 'a>, worker: &mut Worker) -> Result<()> {
    let Unconfirmed {
        problem,
        call,
        made,
        facts,
    } = first;
    if let Some(ended) = facts.ended
        && may_read_clock(call)
    {
        wait_for_next_second(ended);
    }
    let mut output = Hashed::new(io::sink());
    let jury = maker.jury(problem);
    let limits = generator_limits(problem);
    let (run, folder) =
        jury.run_generator(&call.source, &facts.arguments, &limits, &mut output, worker)?;
    let mut names = call.input_files.iter();
    let (before, again) = match names.find_map(|name| Some((made.written(name)?, name))) {
        Some((before, name)) => (before, sha256_of(&folder.join(name)).ok()),
        None => (made.printed()?, Some(output.sha256())),
    };
    if !run.exit.succeeded() || again != Some(before.sha256) {
        let how = with_arguments("a second run wrote another input", &facts.arguments);
        fail!(
            "the generator {} does not repeat itself: {how}; seed its random numbers from its arguments alone",
            text::path(call.source.path())
        );
    }
    Ok(())
}

fn may_read_clock(call: &GeneratorCall) -> bool {
    let code = fs::read(call.source.path()).unwrap_or_default();
    let is_in_code = |sign: &&str| memchr::memmem::find(&code, sign.as_bytes()).is_some();
    CLOCK_READINGS.iter().any(is_in_code)
}

/// A generator that is seeded with the time repeats itself within one second.
fn wait_for_next_second(after: SystemTime) {
    let seconds = after.duration_since(UNIX_EPOCH).unwrap_or_default();
    let next = UNIX_EPOCH + Duration::from_secs(seconds.as_secs() + 1) + CLOCK_LAG;
    if let Ok(wait) = next.duration_since(SystemTime::now()) {
        thread::sleep(wait.min(Duration::from_secs(1) + CLOCK_LAG));
    }
}
