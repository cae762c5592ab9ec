//! Times the solutions of a problem on its slowest inputs, in turns.
//!
//! A first round goes through the cases, which checks the answers and shows which are slowest.
//! Further rounds repeat those few. Within a round every solution runs once, and a different one
//! starts each time, so that a change in the machine's pace falls on all of them alike.

use std::cmp::Reverse;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::curve::Ending;
use super::report::{Measurement, TOO_SHORT_MS, Timing};
use super::statistics::{Ratio, Spread, mean};
use super::stopwatch::{Input, Run, Solution, Stopwatch};
use crate::engine::Event;
use crate::model::units::KIB;
use crate::model::{Case, Problem, Result, is_sample};

/// At most this many inputs are shown.
pub const MOST_INPUTS: usize = 3;
/// An input matters if it takes some solution this share of its slowest time.
const LEAST_RANK: f64 = 0.5;
/// A further input is repeated only if there is time for this many rounds.
const WANTED_ROUNDS: u32 = 8;
/// An input is repeated the greater number of times, or the lesser if that takes this long.
const ROUNDS: (usize, usize) = (10, 30);
const LONG_ENOUGH: Duration = Duration::from_secs(1);

pub struct Turns<'a> {
    /// The cases that have yet to be run, with the next one last.
    pub cases_left: Vec<&'a Case>,
    inputs: Vec<TimedInput>,
}

pub struct TimedInput {
    pub input: Rc<Input>,
    /// Each solution's runs, a round at a time. One that has failed the input has none.
    pub runs: Vec<Vec<Run>>,
}

/// The problem's cases, to be taken from the end: the samples, and then the largest inputs.
pub fn case_stack(problem: &Problem) -> Vec<&Case> {
    let mut cases = Vec::from_iter(problem.cases.iter().filter(|it| it.same_as.is_none()));
    cases.sort_by_cached_key(|case| {
        let length = case.input.metadata().map_or(0, |file| file.len());
        Reverse(if is_sample(&case.name) {
            u64::MAX
        } else {
            length
        })
    });
    cases.reverse();
    cases
}

impl<'a> Turns<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        Self {
            cases_left: case_stack(problem),
            inputs: Vec::new(),
        }
    }

    /// Runs each solution once on each case that is left, and starts on none after `deadline`.
    pub fn run_cases(&mut self, watch: &mut Stopwatch<'_>, deadline: Instant) -> Result<()> {
        let engine = watch.engine;
        engine.notify(Event::Begin("running the cases", self.cases_left.len()));
        while Instant::now() < deadline
            && !watch.solutions.iter().all(Solution::fails_a_case)
            && let Some(case) = self.cases_left.last()
        {
            self.add(Rc::new(Input::stored(case)), watch)?;
            self.cases_left.pop();
            engine.notify(Event::Step { failed: false });
        }
        Ok(())
    }

    /// Runs the first round on an input. A solution that has failed a case gets no more of those.
    pub fn add(&mut self, input: Rc<Input>, watch: &mut Stopwatch<'_>) -> Result<()> {
        let solutions = &watch.solutions;
        let takes_part =
            |it: &Solution| !it.is_wrong() && (input.is_generated || !it.fails_a_case());
        let mut order = Vec::from_iter(0..solutions.len());
        order.retain(|&index| takes_part(&solutions[index]));
        let mut timed = TimedInput::new(input, solutions.len());
        let outcome = timed.run_round(&order, watch);
        self.inputs.push(timed);
        outcome
    }

    /// A solution's time on the input that takes it longest.
    pub fn slowest_ms(&self, solution: usize) -> f64 {
        let times = self.inputs.iter().map(|timed| timed.mean_ms(solution));
        times.fold(0.0, f64::max)
    }

    /// Repeats the slowest inputs until each has been timed well enough, or `deadline` is near.
    pub fn repeat(&mut self, watch: &mut Stopwatch<'_>, deadline: Instant) -> Result<()> {
        let mut chosen = self.slowest_inputs(&watch.solutions);
        let time_left = deadline.saturating_duration_since(Instant::now());
        let cost = |chosen: &[usize]| {
            chosen
                .iter()
                .map(|&it| self.inputs[it].cost())
                .sum::<Duration>()
        };
        while chosen.len() > 1 && cost(&chosen) * WANTED_ROUNDS > time_left {
            chosen.pop();
        }
        watch.engine.notify(Event::Begin("timing", ROUNDS.1));
        for _ in 0..ROUNDS.1 {
            for &input in &chosen {
                let timed = &mut self.inputs[input];
                let (rounds, cost) = (timed.rounds(), timed.cost());
                let is_long = rounds >= ROUNDS.0 && cost * rounds as u32 >= LONG_ENOUGH;
                let is_enough = is_long || rounds >= ROUNDS.1;
                let mut order = timed.entrants(&watch.solutions);
                if !is_enough && !order.is_empty() && Instant::now() + cost < deadline {
                    let first = rounds % order.len();
                    order.rotate_left(first);
                    timed.run_round(&order, watch)?;
                }
            }
            watch.engine.notify(Event::Step { failed: false });
        }
        Ok(())
    }

    /// The few inputs that matter, by their indices. Each solution's slowest comes before any
    /// solution's second.
    fn slowest_inputs(&self, solutions: &[Solution]) -> Vec<usize> {
        let slowest = (0..solutions.len()).map(|it| self.slowest_ms(it).max(TOO_SHORT_MS));
        let slowest = Vec::from_iter(slowest);
        let mut ranked = Vec::new();
        for (index, timed) in self.inputs.iter().enumerate() {
            let entrants = timed.entrants(solutions).into_iter();
            let shares = entrants.map(|it| timed.mean_ms(it) / slowest[it]);
            ranked.extend(shares.reduce(f64::max).map(|rank| (rank, index)));
        }
        ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
        let count = ranked.partition_point(|(rank, _)| *rank >= LEAST_RANK);
        ranked.truncate(count.clamp(1, MOST_INPUTS));
        Vec::from_iter(ranked.into_iter().map(|(_, index)| index))
    }

    /// An input that was run only once is shown only if it is the slowest.
    pub fn measurements(&self, solutions: &[Solution]) -> Vec<Measurement> {
        let mut measurements = Vec::new();
        for index in self.slowest_inputs(solutions) {
            let timed = &self.inputs[index];
            if measurements.is_empty() || timed.rounds() > 1 {
                measurements.push(timed.measurement(solutions));
            }
        }
        measurements
    }
}

impl TimedInput {
    pub fn new(input: Rc<Input>, solutions: usize) -> Self {
        let runs = (0..solutions).map(|_| Vec::new()).collect();
        Self { input, runs }
    }

    fn run_round(&mut self, order: &[usize], watch: &mut Stopwatch<'_>) -> Result<()> {
        for &index in order {
            let run = watch.run(index, &self.input, watch.solutions[index].limits.time)?;
            if run.ending == Ending::Passed {
                self.runs[index].push(run);
            } else {
                self.runs[index].clear();
            }
        }
        Ok(())
    }

    /// The solutions whose times on it count.
    pub fn entrants(&self, solutions: &[Solution]) -> Vec<usize> {
        let counts = |&index: &usize| !self.runs[index].is_empty() && !solutions[index].is_wrong();
        (0..solutions.len()).filter(counts).collect()
    }

    pub fn rounds(&self) -> usize {
        self.runs.iter().map(Vec::len).max().unwrap_or(0)
    }

    pub fn times(&self, solution: usize) -> Vec<f64> {
        self.runs[solution].iter().map(|run| run.cpu_ms).collect()
    }

    pub fn mean_ms(&self, solution: usize) -> f64 {
        match &self.times(solution)[..] {
            [] => 0.0,
            times => mean(times),
        }
    }

    /// What another round should take.
    pub fn cost(&self) -> Duration {
        let latest = self.runs.iter().filter_map(|runs| runs.last());
        latest.map(|run| run.cost).sum()
    }

    pub fn measurement(&self, solutions: &[Solution]) -> Measurement {
        let entrants = self.entrants(solutions);
        let mut timings = Vec::new();
        for &index in &entrants {
            let (runs, times) = (&self.runs[index], self.times(index));
            let peaks = Vec::from_iter(runs.iter().map(|run| (run.memory / KIB) as f64));
            let stopped = runs.iter().all(|run| run.ending == Ending::Stopped);
            let ratio = Ratio::of(&times, &self.times(entrants[0]));
            timings.push(Timing {
                solution: solutions[index].name.clone(),
                runs: runs.len(),
                checked: runs.iter().all(|run| run.is_checked),
                stopped,
                cpu_ms: Spread::of(&times),
                memory_kib: Spread::of(&peaks),
                ratio: ratio.filter(|_| index != entrants[0] && !stopped),
            });
        }
        Measurement {
            input: self.input.case.name.clone(),
            generated: self.input.is_generated,
            timings,
            change: None,
        }
    }
}
