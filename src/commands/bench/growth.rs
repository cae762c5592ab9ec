//! Runs a solution on growing inputs of every shape, to find its worst input and how far it gets.
//!
//! A run that breaks the limit costs the whole limit, so there is time for only a few. The work is
//! therefore in order of worth, and may be cut off anywhere.
//!
//! First, [`Climber::survey`] finds the size at which the most ordinary shape takes a short time,
//! the *aim*, and tries the other shapes at that size. A run that is far slower is stopped. Later
//! stages take the worst shape to its bounds under the real limit, and then the others.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::curve::{Curve, Ending, FIT_POINTS, Point};
use super::inputs::{Maker, Place};
use super::report::{GrowthReport, PointReport, Reach};
use super::stopwatch::{Input, Stopwatch};
use crate::model::Result;
use crate::model::units::millis;

/// The aim is this share of the time that a solution has, and no shorter than can be measured well.
const AIM_SHARE: f64 = 0.01;
const LEAST_AIM_MS: f64 = 10.0;
/// A run of the survey is stopped at this many times the aim.
const SURVEY_SLACK: f64 = 3.0;
/// One shape is worse than another only if it is slower by this factor, and by this time.
const WORSE_FACTOR: f64 = 1.25;
const WORSE_MS: f64 = 2.0;
/// The search for a failure aims at this many times the limit, so that the input makes a sure case.
const OVERSHOOT: f64 = 3.0;
/// A run that takes this share of the limit is near enough to the largest that fits.
const NEARLY_FULL: f64 = 0.6;
/// Growth is named best from long runs, so one is wanted between these shares of the limit.
const LONG_RUN: Range<f64> = 0.2..0.5;
/// Below the longest run, others are wanted, each shorter by a factor: first coarsely, then finely.
const COARSE: f64 = 2.5;
const FINE: f64 = 1.6;
const REPEATS: usize = 3;

/// What is known of one solution.
#[derive(Default)]
pub struct Growth {
    /// There is one for each ramp, or none until the solution has passed the smallest input.
    curves: Vec<Curve>,
    worst: usize,
    aim_ms: f64,
    /// The time at which a run of the survey is stopped.
    cap: Duration,
}

/// Adds to the [`Growth`] of the stopwatch's solution at the index `solution`.
pub struct Climber<'a, 'w> {
    pub solution: usize,
    pub growth: &'a mut Growth,
    pub maker: &'a mut Maker,
    pub watch: &'a mut Stopwatch<'w>,
    /// No run starts after this.
    pub deadline: Instant,
}

impl Growth {
    pub fn has_started(&self) -> bool {
        !self.curves.is_empty()
    }

    /// The largest input that has passed on the worst ramp.
    pub fn furthest(&self) -> Option<Place> {
        let last = self.curves.get(self.worst)?.passes().last()?;
        Some(Place {
            ramp: self.worst,
            step: last.step,
        })
    }

    /// Whether it has been run at the end of every ramp that gives valid inputs.
    pub fn has_tried_all(&self, maker: &Maker) -> bool {
        let mut ramps = self.curves.iter().enumerate();
        self.has_started() && ramps.all(|(ramp, it)| it.is_decided() || maker.is_abandoned(ramp))
    }

    pub fn report(&self, maker: &Maker, limit: Duration) -> Option<GrowthReport> {
        let ramps = &maker.ramps;
        let worst = self.curves.get(self.worst)?;
        let ramp = &ramps[self.worst];
        let mut points = Vec::new();
        for (index, (curve, other)) in self.curves.iter().zip(ramps).enumerate() {
            // A count and a value cannot share an axis.
            if other.grows_values == ramp.grows_values {
                let report = |point| PointReport::new(point, other.shape, index == self.worst);
                points.extend(curve.points.iter().map(report));
            }
        }
        let largest = worst.passes().last();
        let is_near = |point: &Point, failure: &Point| {
            let is_next = failure.step <= point.step + 1 + point.step / 10;
            is_next || point.ms >= millis(limit) * NEARLY_FULL
        };
        let reach = match (largest, worst.first_failure()) {
            (Some(point), _) if point.step == ramp.last_step && self.has_tried_all(maker) => {
                Reach::All
            }
            (Some(point), Some(failure)) if is_near(point, failure) => Reach::Near,
            _ => Reach::AtLeast,
        };
        Some(GrowthReport {
            shape: ramp.shape.name(),
            fit: worst.fit(ramp.grows_values),
            largest_fit: largest.map(|point| PointReport::new(point, ramp.shape, true)),
            reach,
            points,
        })
    }
}

impl Climber<'_, '_> {
    /// Measures the start-up, as the least time on the smallest input. `share` is the solution's part
    /// of the problem's time.
    pub fn start(&mut self, share: Duration) -> Result<()> {
        let smallest = self.maker.ramps.len() - 1;
        let mut runs = Vec::new();
        for _ in 0..REPEATS {
            let point = self.measure(smallest, 1, self.limit())?;
            let Some(point) = point.filter(Point::has_passed) else {
                return Ok(());
            };
            let is_long = point.ms > millis(share.mul_f64(AIM_SHARE * SURVEY_SLACK));
            runs.push(point);
            if is_long {
                break;
            }
        }
        runs.sort_by(|one, other| one.ms.total_cmp(&other.ms));
        let start = &runs[0];
        let aim_ms = millis(share.mul_f64(AIM_SHARE).min(self.limit() / 4)).max(LEAST_AIM_MS);
        let cap = Duration::from_secs_f64((1.5 * start.ms + SURVEY_SLACK * aim_ms) / 1000.0);
        let ramps = self.maker.ramps.iter();
        *self.growth = Growth {
            curves: ramps.map(|it| Curve::new(start, it.last_step)).collect(),
            worst: 0,
            aim_ms,
            cap: cap.min(self.limit()),
        };
        Ok(())
    }

    /// An input of the most ordinary shape that takes about the aim, or less.
    pub fn find_aim(&mut self) -> Result<Option<Place>> {
        if !self.growth.has_started() {
            return Ok(None);
        }
        // If even the fewest values are too slow, it is their size that matters.
        for ramp in [0, self.maker.ramps.len() - 1] {
            if let Some(step) = self.climb_to_aim(ramp)? {
                // A smaller input shows a far slower shape just as well, and is quicker to make.
                let curve = &self.growth.curves[ramp];
                let wanted = self.growth.aim_ms / 5.0..=self.growth.aim_ms;
                let short = curve.passes().filter(|it| wanted.contains(&curve.net(it)));
                let step = short.last().map_or(step, |point| point.step);
                return Ok(Some(Place { ramp, step }));
            }
        }
        Ok(None)
    }

    pub fn survey(&mut self) -> Result<()> {
        let Some(aim) = self.find_aim()? else {
            return Ok(());
        };
        if !self.has_failed() {
            self.growth.worst = aim.ramp;
        }
        for Place { ramp, step } in self.maker.others_like(aim) {
            self.try_step(ramp, step, self.growth.cap)?;
            self.compare(ramp, [step; 2], self.growth.cap)?;
            if self.time_at(self.growth.worst, step) == Some(f64::INFINITY) {
                break;
            }
        }
        self.climb_to_aim(self.growth.worst)?;
        Ok(())
    }

    /// The largest step on a ramp, up to that of a place, that takes at most about the aim.
    pub fn furthest_up_to(&mut self, Place { ramp, step }: Place) -> Result<i128> {
        if self.time_at(ramp, step).is_none() {
            self.try_step(ramp, step, self.growth.cap)?;
        }
        if self.time_at(ramp, step).is_some_and(f64::is_finite) {
            return Ok(step);
        }
        Ok(self.climb_to_aim(ramp)?.unwrap_or(step).min(step))
    }

    /// Adds runs on the worst shape, so that there are enough to name the growth from.
    pub fn fill(&mut self) -> Result<()> {
        let worst = self.growth.worst;
        self.climb_to_aim(worst)?;
        if self.has_failed() {
            let limit_ms = millis(self.limit());
            self.climb(
                worst,
                &(limit_ms * LONG_RUN.start..limit_ms * LONG_RUN.end),
                self.limit(),
            )?;
        }
        self.add_shorter_runs(COARSE, 3)
    }

    fn add_shorter_runs(&mut self, factor: f64, count: usize) -> Result<()> {
        let curve = &self.growth.curves[self.growth.worst];
        let mut middle = curve.passes().last().map_or(0.0, |it| curve.net(it));
        let least = curve.least_measurable();
        for added in 0.. {
            middle /= factor;
            // A steep curve has few steps to offer, so it may take more tries.
            let has_enough = self.growth.curves[self.growth.worst].window().len() >= FIT_POINTS;
            if middle < least || (added >= count && has_enough) {
                break;
            }
            let wanted = middle / factor.sqrt()..middle * factor.sqrt();
            self.climb(self.growth.worst, &wanted, self.limit())?;
        }
        Ok(())
    }

    pub fn push_worst(&mut self) -> Result<()> {
        self.push(self.growth.worst)
    }

    /// Goes up a ramp under the real limit, until its end or the solution's first failure.
    fn push(&mut self, ramp: usize) -> Result<()> {
        while !self.growth.curves[ramp].is_decided() && !self.has_failed() {
            let step = self.growth.curves[ramp].step_for(OVERSHOOT * millis(self.limit()));
            if !self.try_step(ramp, step, self.limit())? {
                break;
            }
        }
        Ok(())
    }

    /// The most ordinary shape comes first, and then those that were slowest in the survey.
    pub fn push_others(&mut self) -> Result<()> {
        let curves = &self.growth.curves;
        let longest = |ramp: usize| curves[ramp].passes().last().map_or(0.0, |it| it.ms);
        let mut ramps = Vec::from_iter(0..curves.len());
        ramps[1..].sort_by(|&one, &other| longest(other).total_cmp(&longest(one)));
        self.push_worst()?;
        for ramp in ramps {
            self.push(ramp)?;
            let ends = [ramp, self.growth.worst].map(|it| self.maker.ramps[it].last_step);
            self.compare(ramp, ends, self.limit())?;
        }
        Ok(())
    }

    /// A failed input makes a case only with an answer, so now a reference gets the whole limit.
    pub fn answer_failure(&mut self) -> Result<()> {
        let solution = &mut self.watch.solutions[self.solution];
        match &mut solution.failed_input {
            Some(Input { case, .. }) if case.answer.is_none() => {
                self.maker
                    .answer_slowly(case, &solution.name, self.watch.jury, self.watch.worker)
            }
            _ => Ok(()),
        }
    }

    pub fn find_largest_fit(&mut self) -> Result<()> {
        let (worst, limit) = (self.growth.worst, self.limit());
        let wanted = millis(limit) * NEARLY_FULL..millis(limit);
        // Time that could not hold such a run is better spent on the growth.
        while self.has_failed()
            && Instant::now() + limit < self.deadline
            && let Some(step) = self.growth.curves[worst].step_towards(&wanted)
            && self.try_step(worst, step, limit)?
        {}
        Ok(())
    }

    /// Noise only ever adds time, so each repeat can only bring a point nearer to the truth.
    pub fn refine(&mut self) -> Result<()> {
        self.add_shorter_runs(FINE, 5)?;
        let worst = self.growth.worst;
        for _ in 1..REPEATS {
            let mut window = self.growth.curves[worst].window();
            window.retain(|point| self.is_worth_repeating(point.ms));
            for step in Vec::from_iter(window.iter().map(|point| point.step)) {
                self.try_step(worst, step, self.limit())?;
            }
        }
        Ok(())
    }

    /// A run near the limit costs much, and could fail by chance.
    fn is_worth_repeating(&self, ms: f64) -> bool {
        ms < millis(self.limit()) * NEARLY_FULL
    }

    /// Makes `ramp` the worst if it is clearly slower than that is, each at its own of `steps`.
    fn compare(&mut self, ramp: usize, steps: [i128; 2], time: Duration) -> Result<()> {
        let Some(worst_ms) = self.time_at(self.growth.worst, steps[1]) else {
            return Ok(());
        };
        let is_worse = |ms: &f64| *ms > (worst_ms * WORSE_FACTOR).max(worst_ms + WORSE_MS);
        let first_ms = self.time_at(ramp, steps[0]).filter(is_worse);
        // A single run may have been disturbed.
        if first_ms.is_some_and(|ms| self.is_worth_repeating(ms)) {
            self.try_step(ramp, steps[0], time)?;
        }
        if self.time_at(ramp, steps[0]).filter(is_worse).is_some() && !self.has_failed() {
            self.growth.worst = ramp;
        }
        Ok(())
    }

    /// It is infinite for a run that did not pass.
    fn time_at(&self, ramp: usize, step: i128) -> Option<f64> {
        let points = &self.growth.curves[ramp].points;
        let point = points.iter().find(|point| point.step == step)?;
        Some(match point.ending {
            Ending::Passed => point.ms,
            _ => f64::INFINITY,
        })
    }

    /// Returns the largest step that has passed.
    fn climb_to_aim(&mut self, ramp: usize) -> Result<Option<i128>> {
        let Growth { aim_ms, cap, .. } = *self.growth;
        self.climb(ramp, &(aim_ms / 2.0..aim_ms * 2.0), cap)?;
        Ok(self.growth.curves[ramp].passes().last().map(|it| it.step))
    }

    fn climb(&mut self, ramp: usize, wanted_ms: &Range<f64>, time: Duration) -> Result<()> {
        while let Some(step) = self.growth.curves[ramp].step_towards(wanted_ms)
            && self.try_step(ramp, step, time)?
        {}
        Ok(())
    }

    /// Adds a run to its curve, and returns whether there could be one. The first shape to fail is
    /// the worst.
    fn try_step(&mut self, ramp: usize, step: i128, time: Duration) -> Result<bool> {
        if Instant::now() > self.deadline {
            return Ok(false);
        }
        let had_failed = self.has_failed();
        let Some(point) = self.measure(ramp, step, time)? else {
            return Ok(false);
        };
        if point.ending == Ending::Failed && !had_failed {
            self.growth.worst = ramp;
        }
        self.growth.curves[ramp].add(point);
        Ok(true)
    }

    /// There is no point if the ramp gives no valid input, or the solution is known to be wrong.
    fn measure(&mut self, ramp: usize, step: i128, time: Duration) -> Result<Option<Point>> {
        if self.watch.solutions[self.solution].is_wrong() {
            return Ok(None);
        }
        let Some(input) = self.maker.input(Place { ramp, step }, self.watch)? else {
            return Ok(None);
        };
        let run = self.watch.run(self.solution, &input, time)?;
        if run.ending == Ending::Void {
            self.maker.abandon(ramp);
            return Ok(None);
        }
        Ok(Some(Point {
            step,
            sizes: input.sizes.clone(),
            ending: run.ending,
            ms: run.cpu_ms,
            memory: run.memory,
            is_checked: run.is_checked,
        }))
    }

    fn limit(&self) -> Duration {
        self.watch.solutions[self.solution].limits.time
    }

    fn has_failed(&self) -> bool {
        self.watch.solutions[self.solution].failed_input.is_some()
    }
}
