//! Times the solutions of a problem on its slowest inputs, in turns.
//!
//! A first round goes through the cases, which checks the answers and shows which are slowest.
//! Further rounds repeat those few. Within a round every solution runs once, and a different one
//! starts each time, so that a change in the machine's pace falls on all of them alike.

use std::cmp::Reverse;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::curve::Ending;
use super::report::{Change, Measurement, TOO_SHORT_MS, Timing};
use super::statistics::{Ratio, Spread, mean};
use super::stopwatch::{Input, Run, Solution, Stopwatch};
use crate::engine::Event;
use crate::model::units::KIB;
use crate::model::{Result, is_sample};

/// At most this many inputs are repeated, and only as many as there is time for so many rounds of.
const MOST_INPUTS: usize = 3;
/// Nor is one that takes every solution less than this share of its slowest, unless it has lost time.
const LEAST_RANK: f64 = 0.25;
const WANTED_ROUNDS: u32 = 8;
/// Without a gate, an input is repeated this often, or the lesser number if that takes this long.
const ROUNDS: (usize, usize) = (10, 30);
const LONG_ENOUGH: Duration = Duration::from_secs(1);
/// The gate looks for a result only after these rounds, since each look is a chance to be misled.
const GATE_ROUNDS: [usize; 5] = [10, 20, 40, 80, 160];
/// A slowdown of less than this is within what starting a process varies by.
const LEAST_SLOWDOWN_MS: f64 = 1.0;
/// A single run that takes this many times what the gate allows is slower, however noisy the machine.
const BEYOND_NOISE: f64 = 3.0;

pub struct Turns {
    /// With a tolerance this is a gate, and the solutions are the earlier version and today's.
    tolerance: Option<f64>,
    inputs: Vec<TimedInput>,
    /// Whether only the inputs to repeat are left.
    has_chosen: bool,
    /// How many of the problem's cases have been run.
    pub cases_run: usize,
    /// The inputs that the earlier version does not pass, which are therefore not compared.
    pub uncompared: Vec<String>,
}

struct TimedInput {
    input: Rc<Input>,
    /// Each solution's runs. One that has not passed the input has none.
    runs: Vec<Vec<Run>>,
}

impl Turns {
    pub fn new(tolerance: Option<f64>) -> Self {
        Self {
            tolerance,
            inputs: Vec::new(),
            has_chosen: false,
            cases_run: 0,
            uncompared: Vec::new(),
        }
    }

    /// Runs each solution once on each case, and starts on no further case after `deadline`. The
    /// samples come first, and then the largest inputs.
    pub fn run_cases(&mut self, watch: &mut Stopwatch<'_>, deadline: Instant) -> Result<()> {
        let mut cases = Vec::from_iter(&watch.jury.problem().cases);
        cases.sort_by_cached_key(|case| {
            let length = case.input.metadata().map_or(0, |file| file.len());
            Reverse(if is_sample(&case.name) {
                u64::MAX
            } else {
                length
            })
        });
        let engine = watch.engine;
        engine.notify(Event::Begin("running the cases", cases.len()));
        for case in cases {
            let mut judged = watch.solutions.iter().filter(|it| !it.is_earlier);
            let is_late = self.cases_run > 0 && Instant::now() > deadline;
            if is_late || judged.all(Solution::fails_a_case) {
                break;
            }
            if case.same_as.is_none() {
                self.add(Rc::new(Input::stored(case)), watch)?;
            }
            self.cases_run += 1;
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
        let runs = solutions.iter().map(|_| Vec::new()).collect();
        self.inputs.push(TimedInput { input, runs });
        self.round(self.inputs.len() - 1, &order, watch)
    }

    /// The longest run of a solution so far.
    pub fn slowest(&self, solution: usize) -> Duration {
        Duration::from_secs_f64(self.slowest_ms(solution) / 1000.0)
    }

    fn slowest_ms(&self, solution: usize) -> f64 {
        let times = self.inputs.iter().map(|timed| timed.mean_ms(solution));
        times.fold(0.0, f64::max)
    }

    /// Repeats the slowest inputs until each has been timed well enough, or `deadline` is near.
    pub fn repeat(&mut self, watch: &mut Stopwatch<'_>, deadline: Instant) -> Result<()> {
        self.keep_slowest(&watch.solutions, deadline);
        let engine = watch.engine;
        let most_rounds = match self.tolerance {
            Some(_) => GATE_ROUNDS[GATE_ROUNDS.len() - 1],
            None => ROUNDS.1,
        };
        engine.notify(Event::Begin("timing", most_rounds));
        let mut open = Vec::from_iter(0..self.inputs.len());
        for round in 1..most_rounds {
            open.retain(|&input| !self.is_timed(&self.inputs[input], round));
            for &input in &open {
                let timed = &self.inputs[input];
                let mut order = timed.entrants(&watch.solutions);
                if !order.is_empty() && Instant::now() + timed.cost() < deadline {
                    let first = round % order.len();
                    order.rotate_left(first);
                    self.round(input, &order, watch)?;
                }
            }
            engine.notify(Event::Step { failed: false });
        }
        Ok(())
    }

    /// Each solution's slowest input comes before any solution's second. In a gate, those that seem
    /// to have lost the most time come next.
    fn keep_slowest(&mut self, solutions: &[Solution], deadline: Instant) {
        self.inputs
            .retain(|timed| !timed.entrants(solutions).is_empty());
        let slowest = Vec::from_iter((0..solutions.len()).map(|index| self.slowest_ms(index)));
        let rank = |timed: &TimedInput| {
            let entrants = timed.entrants(solutions).into_iter();
            let shares =
                entrants.map(|index| timed.mean_ms(index) / slowest[index].max(TOO_SHORT_MS));
            shares.fold(0.0, f64::max)
        };
        let tolerance = self.tolerance;
        let loss = |timed: &TimedInput| tolerance.map_or(0.0, |it| timed.loss_ms(it));
        self.inputs
            .sort_by(|one, other| rank(other).total_cmp(&rank(one)));
        if let [_, others @ ..] = &mut self.inputs[..] {
            others.sort_by(|one, other| loss(other).total_cmp(&loss(one)));
        }
        let matters = |timed: &&TimedInput| rank(timed) >= LEAST_RANK || loss(timed) > 0.0;

        let time_left = deadline.saturating_duration_since(Instant::now());
        let mut needed = Duration::ZERO;
        let affordable = self.inputs.iter().take_while(matters).take_while(|timed| {
            needed += timed.cost() * WANTED_ROUNDS;
            needed < time_left
        });
        let count = affordable.count().clamp(1, MOST_INPUTS);
        self.inputs.truncate(count);
        self.has_chosen = true;
    }

    fn is_timed(&self, timed: &TimedInput, rounds: usize) -> bool {
        match self.tolerance {
            Some(tolerance) => {
                GATE_ROUNDS.contains(&rounds) && timed.change(tolerance) != Change::Unclear
            }
            None => rounds >= ROUNDS.0 && timed.cost() * rounds as u32 >= LONG_ENOUGH,
        }
    }

    fn round(&mut self, input: usize, order: &[usize], watch: &mut Stopwatch<'_>) -> Result<()> {
        let timed = &mut self.inputs[input];
        for &index in order {
            let mut limit = watch.solutions[index].limits.time;
            // A gate has no fixed limit, which a slow machine could break by chance.
            if let Some(tolerance) = self.tolerance {
                let allowed = timed.mean_ms(0) / 1000.0 * (1.0 + tolerance);
                limit = limit.max(Duration::from_secs_f64(allowed * BEYOND_NOISE));
            }
            let run = watch.run(index, &timed.input, limit)?;
            if run.ending == Ending::Passed {
                timed.runs[index].push(run);
            } else if self.tolerance.is_none() {
                timed.runs[index].clear();
            } else {
                timed.runs.iter_mut().for_each(Vec::clear);
                if watch.solutions[index].is_earlier {
                    self.uncompared.push(timed.input.case.name.clone());
                }
                break;
            }
        }
        Ok(())
    }

    pub fn measurements(mut self, solutions: &[Solution]) -> Vec<Measurement> {
        // The time may have run out before the slowest were chosen.
        if !self.has_chosen {
            self.keep_slowest(solutions, Instant::now());
        }
        let mut measurements = Vec::new();
        for timed in &self.inputs {
            let entrants = timed.entrants(solutions);
            let Some(&baseline) = entrants.first() else {
                continue;
            };
            let timing = |&index: &usize| timed.timing(index, baseline, &solutions[index]);
            measurements.push(Measurement {
                input: timed.input.case.name.clone(),
                generated: timed.input.is_generated,
                timings: entrants.iter().map(timing).collect(),
                change: self.tolerance.map(|tolerance| timed.change(tolerance)),
            });
        }
        measurements
    }
}

impl TimedInput {
    /// The solutions whose times on it count.
    fn entrants(&self, solutions: &[Solution]) -> Vec<usize> {
        let counts = |&index: &usize| !self.runs[index].is_empty() && !solutions[index].is_wrong();
        (0..solutions.len()).filter(counts).collect()
    }

    fn times(&self, solution: usize) -> Vec<f64> {
        self.runs[solution].iter().map(|run| run.cpu_ms).collect()
    }

    fn mean_ms(&self, solution: usize) -> f64 {
        match &self.times(solution)[..] {
            [] => 0.0,
            times => mean(times),
        }
    }

    /// What another round should take.
    fn cost(&self) -> Duration {
        let latest = self.runs.iter().filter_map(|runs| runs.last());
        latest.map(|run| run.cost).sum()
    }

    /// How many times as long as the earlier version today's may take.
    fn allowed(&self, tolerance: f64) -> f64 {
        1.0 + tolerance.max(LEAST_SLOWDOWN_MS / self.mean_ms(0).max(f64::MIN_POSITIVE))
    }

    /// By how much today's version has been slower than that so far.
    fn loss_ms(&self, tolerance: f64) -> f64 {
        (self.mean_ms(1) - self.mean_ms(0) * self.allowed(tolerance)).max(0.0)
    }

    fn change(&self, tolerance: f64) -> Change {
        let allowed = self.allowed(tolerance);
        match Ratio::of(&self.times(1), &self.times(0)) {
            Some(ratio) if ratio.low > allowed => Change::Slower,
            Some(ratio) if ratio.high <= allowed => Change::Within,
            _ => Change::Unclear,
        }
    }

    fn timing(&self, index: usize, baseline: usize, solution: &Solution) -> Timing {
        let times = self.times(index);
        let peaks = self.runs[index].iter().map(|run| (run.memory / KIB) as f64);
        Timing {
            solution: solution.name.clone(),
            runs: times.len(),
            checked: self.runs[index].iter().all(|run| run.is_checked),
            cpu_ms: Spread::of(&times),
            memory_kib: Spread::of(&Vec::from_iter(peaks)),
            ratio: Ratio::of(&times, &self.times(baseline)).filter(|_| index != baseline),
        }
    }
}
