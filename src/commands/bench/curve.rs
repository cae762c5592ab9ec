//! One solution's times along one ramp of inputs: where to run next, and how the time grows.
//!
//! All reasoning is about *net* time, which is what a run takes beyond the solution's start-up. On
//! logarithmic axes a power of the size is a straight line, and its slope is the exponent. So two
//! points say where a wanted time lies, and a line through the slowest few names the growth. An
//! estimate only ever chooses the next run. Nothing here runs a program.

use std::ops::Range;

use serde::Serialize;

use super::statistics::mean;
use crate::inputs::Size;

/// A net time is noise unless it is this long, and this share of the start-up.
const MEASURABLE_MS: f64 = 1.0;
const MEASURABLE_SHARE: f64 = 0.25;
/// Two times that differ by less than this factor give no slope.
const SLOPE_SPAN: f64 = 1.5;
/// Sizes that differ by less than this factor are not worth telling apart.
const RESOLUTION: f64 = 1.05;
/// Lower terms fade as the size grows, so growth is named from the times within this factor of the
/// longest. They must span at least the second factor, and none may be off the line by the third.
const FIT_WINDOW: f64 = 20.0;
const FIT_SPAN: f64 = 4.0;
const FIT_ERROR: f64 = 1.35;
const FIT_POINTS: usize = 3;

/// The least exponent of each class. The slope of an exponential is the logarithm of the number of
/// its steps, which is over 9 for any time that can be measured.
const CLASSES: [(f64, Class); 6] = [
    (7.0, Class::Exponential),
    (3.5, Class::Polynomial),
    (2.55, Class::Cubic),
    (1.7, Class::Quadratic),
    (1.4, Class::Superlinear),
    (0.7, Class::Linear),
];

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    /// The largest input takes hardly longer than the smallest.
    TooQuick,
    Unsettled,
    Sublinear,
    /// This includes n log n, which times cannot tell from n.
    Linear,
    Superlinear,
    Quadratic,
    Cubic,
    Polynomial,
    Exponential,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Passed,
    /// It was stopped before its limit, to save time.
    Stopped,
    Failed,
    /// It failed, but a validator rejects the input. No curve has such a point.
    Invalid,
}

#[derive(Clone)]
pub struct Point {
    pub step: i128,
    pub sizes: Vec<Size>,
    pub ending: Ending,
    /// The least CPU time of its runs. Unless it passed, it needs more than this.
    pub ms: f64,
    pub memory: u64,
    /// Whether its output was compared with another solution's.
    pub is_checked: bool,
}

pub struct Curve {
    /// The time on the smallest input, and that input's size.
    start_ms: f64,
    start_size: f64,
    last_step: i128,
    /// These are in the order of their steps.
    pub points: Vec<Point>,
}

#[derive(Serialize)]
pub struct Fit {
    pub class: Class,
    pub exponent: Option<f64>,
    /// The sizes that grew among the points that it rests on.
    pub variables: Vec<String>,
}

impl Point {
    pub fn has_passed(&self) -> bool {
        self.ending == Ending::Passed
    }

    /// The greatest of its sizes.
    pub fn size(&self) -> f64 {
        let sizes = self.sizes.iter().map(|size| size.value as f64);
        sizes.fold(1.0, f64::max)
    }
}

impl Curve {
    pub fn new(start: &Point, last_step: i128) -> Self {
        Self {
            start_ms: start.ms,
            start_size: start.size(),
            last_step,
            points: Vec::new(),
        }
    }

    /// Noise only ever adds time, so of two passes at one step the quicker is kept.
    pub fn add(&mut self, mut point: Point) {
        let place = self.points.partition_point(|it| it.step < point.step);
        match self.points.get_mut(place) {
            Some(old) if old.step == point.step => {
                if old.has_passed() && point.has_passed() {
                    point.ms = point.ms.min(old.ms);
                    point.is_checked |= old.is_checked;
                }
                *old = point;
            }
            _ => self.points.insert(place, point),
        }
    }

    pub fn net(&self, point: &Point) -> f64 {
        point.ms - self.start_ms
    }

    pub fn least_measurable(&self) -> f64 {
        MEASURABLE_MS.max(self.start_ms * MEASURABLE_SHARE)
    }

    pub fn first_failure(&self) -> Option<&Point> {
        self.points.iter().find(|it| it.ending == Ending::Failed)
    }

    /// The passes below any failure.
    pub fn passes(&self) -> impl Iterator<Item = &Point> {
        let points = self.points.iter();
        let below = points.take_while(|it| it.ending != Ending::Failed);
        below.filter(|it| it.has_passed())
    }

    /// Whether it is known to pass at the end of its ramp, or to fail on the way there.
    pub fn is_decided(&self) -> bool {
        self.first_failure().is_some() || self.passes().any(|it| it.step == self.last_step)
    }

    /// The next step to try for a run whose net time is in `wanted`. There is none once such a run
    /// is known, or once no step is left at which there could be one.
    pub fn step_towards(&self, wanted: &Range<f64>) -> Option<i128> {
        if self.passes().any(|it| wanted.contains(&self.net(it))) {
            return None;
        }
        let is_above = |it: &&Point| it.ending == Ending::Failed || self.net(it) >= wanted.start;
        let above = self.points.iter().find(is_above).map(|it| it.step);
        let below = self.passes().map(|it| it.step);
        let below = below.filter(|&step| above.is_none_or(|above| step < above));
        let below = below.last().unwrap_or(0);
        let highest = above.map_or(self.last_step, |above| above - 1);

        let (low, high) = (below as f64, above.map_or(f64::INFINITY, |it| it as f64));
        if below >= highest || high <= low * RESOLUTION {
            return None;
        }
        let estimate = self.step_taking((wanted.start * wanted.end).sqrt());
        let step = match estimate.filter(|&step| low < step && step < high) {
            Some(step) => step,
            None if below == 0 => 1.0,
            // A leap to the end could make an exponential solution crash, and not merely be slow.
            None => low.powf(1.5).max(4.0).min((low * high).sqrt()),
        };
        Some((step.round() as i128).clamp(below + 1, highest))
    }

    /// The step that should take `net_ms`, or the last if none is known to.
    pub fn step_for(&self, net_ms: f64) -> i128 {
        let passed = self.passes().last().map_or(0, |it| it.step);
        let estimate = self.step_taking(net_ms).filter(|&it| it > passed as f64);
        let step = estimate.map_or(self.last_step, |step| step.ceil() as i128);
        step.max(passed + 1).min(self.last_step)
    }

    /// Where the line through the two measurable points nearest to `net_ms` reaches it.
    fn step_taking(&self, net_ms: f64) -> Option<f64> {
        let mut near = self.measurable();
        let distance = |point: &Point| (self.net(point) / net_ms).ln().abs();
        near.sort_by(|one, other| distance(one).total_cmp(&distance(other)));
        let (nearest, others) = near.split_first()?;
        let rise_to = |point: &Point| (self.net(point) / self.net(nearest)).ln();
        let other = others
            .iter()
            .find(|it| rise_to(it).abs() > SLOPE_SPAN.ln())?;
        let slope = rise_to(other) / (other.step as f64 / nearest.step as f64).ln();
        let factor = (net_ms / self.net(nearest)).powf(1.0 / slope);
        (slope > 0.0).then_some(nearest.step as f64 * factor)
    }

    fn measurable(&self) -> Vec<&Point> {
        let least = self.least_measurable();
        self.passes().filter(|it| self.net(it) >= least).collect()
    }

    /// The points that growth is named from.
    pub fn window(&self) -> Vec<&Point> {
        let mut points = self.measurable();
        // Near a smallest input that is itself large, the start-up includes much of the work.
        points.retain(|it| it.size() >= 4.0 * self.start_size || it.ms >= 8.0 * self.start_ms);
        let longest = points.last().map_or(0.0, |last| self.net(last));
        let too_short = points
            .iter()
            .rposition(|it| self.net(it) < longest / FIT_WINDOW);
        let first = too_short.map_or(0, |index| index + 1);
        points.split_off(first.min(points.len().saturating_sub(FIT_POINTS)))
    }

    /// An input must be read, so only one that `grows_values` can take less than linear time.
    pub fn fit(&self, grows_values: bool) -> Fit {
        let mut fit = Fit {
            class: Class::Unsettled,
            exponent: None,
            variables: Vec::new(),
        };
        let window = self.window();
        let (Some(exponent), [first, .., last]) = (self.exponent(&window), &window[..]) else {
            let is_quick =
                |it: &Point| it.has_passed() && self.net(it) < FIT_SPAN * self.least_measurable();
            if self.is_decided() && self.points.iter().all(is_quick) {
                fit.class = Class::TooQuick;
            }
            return fit;
        };
        fit.exponent = Some(exponent);
        fit.class = match CLASSES.iter().find(|(least, _)| exponent >= *least) {
            Some((_, class)) => *class,
            None if grows_values => Class::Sublinear,
            None => Class::Linear,
        };
        let grown = last.sizes.iter().filter(|size| !first.sizes.contains(size));
        fit.variables = grown.map(|size| size.name.clone()).collect();
        fit
    }

    /// The slope of the least-squares line through `window`, if all that was seen agrees with it.
    fn exponent(&self, window: &[&Point]) -> Option<f64> {
        let (first, last) = (window.first()?, window.last()?);
        if window.len() < FIT_POINTS || self.net(last) < FIT_SPAN * self.net(first) {
            return None;
        }
        let xs: Vec<f64> = window.iter().map(|it| it.size().ln()).collect();
        let ys: Vec<f64> = window.iter().map(|it| self.net(it).ln()).collect();
        let (mean_x, mean_y) = (mean(&xs), mean(&ys));
        let mut covariance = 0.0;
        let mut variance = 0.0;
        for (x, y) in xs.iter().zip(&ys) {
            covariance += (x - mean_x) * (y - mean_y);
            variance += (x - mean_x).powi(2);
        }
        let slope = covariance / variance;

        let agrees = |point: &Point| {
            let on_line = (mean_y + slope * (point.size().ln() - mean_x)).exp();
            let factor = self.net(point) / on_line;
            match point.ending {
                Ending::Passed => (1.0 / FIT_ERROR..=FIT_ERROR).contains(&factor),
                _ => factor <= FIT_ERROR.powi(2),
            }
        };
        let mut from_first = self.points.iter().filter(|it| it.step >= first.step);
        (slope > 0.0 && from_first.all(agrees)).then_some(slope)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const LIMIT_MS: f64 = 2000.0;

    fn point(step: i128, ms: f64) -> Point {
        let name = "n".to_owned();
        Point {
            step,
            sizes: vec![Size {
                name,
                value: step,
                bound: None,
            }],
            ending: if ms > LIMIT_MS {
                Ending::Failed
            } else {
                Ending::Passed
            },
            ms: ms.min(LIMIT_MS),
            memory: 0,
            is_checked: false,
        }
    }

    /// Follows the curve's advice for a program that takes `time`, and counts the runs.
    fn follow(last_step: i128, time: &dyn Fn(f64) -> f64) -> (Curve, usize) {
        let mut curve = Curve::new(&point(1, time(1.0)), last_step);
        let mut runs = 0;
        for wanted in [10.0..30.0, 60.0..160.0, 300.0..700.0, 1200.0..LIMIT_MS] {
            while let Some(step) = curve.step_towards(&wanted) {
                assert!((1..=last_step).contains(&step));
                curve.add(point(step, time(step as f64)));
                runs += 1;
                assert!(runs < 200, "the search does not end");
            }
        }
        (curve, runs)
    }

    #[test]
    fn known_growth_is_named_in_few_runs() {
        let factorial = |n: f64| (1..=n.min(30.0) as u32).map(f64::from).product::<f64>();
        let programs: [(Class, i128, &dyn Fn(f64) -> f64); 9] = [
            (Class::TooQuick, 10_i128.pow(18), &|n| n.ln()),
            (Class::Sublinear, 10_i128.pow(18), &|n| n.sqrt()),
            (Class::Linear, 10_i128.pow(7), &|n| 50.0 * n),
            (Class::Linear, 10_i128.pow(7), &|n| 5.0 * n * n.log2()),
            (Class::Superlinear, 1_000_000, &|n| n.powf(1.5)),
            (Class::Quadratic, 200_000, &|n| n * n + 50.0 * n),
            (Class::Cubic, 5000, &|n| n.powi(3) + 50.0 * n * n),
            (Class::Exponential, 10_i128.pow(18), &|n| n.exp2()),
            (Class::Exponential, 100, &factorial),
        ];
        for (class, last_step, nanoseconds) in programs {
            let (curve, runs) = follow(last_step, &|n| 1.0 + nanoseconds(n) / 1e6);
            assert_eq!(curve.fit(true).class, class);
            assert!(runs <= 20, "{class:?} took {runs} runs");
        }
    }

    #[test]
    fn a_cliff_or_a_hump_is_not_named() {
        let cliff = |n: f64| if n > 50_000.0 { 1e9 } else { 1.0 + n / 500.0 };
        let hump = |n: f64| if n > 50_000.0 { 1.0 } else { 1.0 + n / 500.0 };
        for time in [&cliff as &dyn Fn(f64) -> f64, &hump] {
            assert_eq!(follow(1_000_000, time).0.fit(false).class, Class::Unsettled);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_search_ends_whatever_the_times_are(
            digits in 0..37_u32,
            times in prop::collection::vec(0.0..2500.0_f64, 1..20),
        ) {
            let last_step = 10_i128.pow(digits);
            let (curve, _) = follow(last_step, &|n| times[(n.ln() * 3.0) as usize % times.len()]);
            prop_assert!(curve.points.is_sorted_by_key(|point| point.step));
            prop_assert!((1..=last_step).contains(&curve.step_for(6000.0)));
            prop_assert!(curve.fit(false).exponent.is_none_or(f64::is_finite));
        }
    }
}
