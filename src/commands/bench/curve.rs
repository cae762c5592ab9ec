//! One solution's times along one ramp of inputs: where to run next, and how the time grows.
//!
//! *Net* time is what a run takes beyond the solution's start-up. On logarithmic axes a power of the
//! size is a straight line, so two points say where a wanted time lies. Such an estimate only ever
//! chooses the next run. The growth is named from the slowest few points, and only if every exponent
//! that fits them is in one class. Nothing here runs a program.

use std::ops::Range;

use serde::Serialize;

use super::power_law::PowerLaw;
use crate::inputs::Size;

/// A net time is noise unless it is this long, and this share of the start-up.
const MEASURABLE_MS: f64 = 1.0;
const MEASURABLE_SHARE: f64 = 0.25;
/// A ramp is too quick to name if no net time is this many times the least that can be measured.
const QUICK: f64 = 6.0;
/// With one time and no slope, the next size is chosen as if the growth had this exponent.
const WARY_SLOPE: f64 = 2.5;
/// Two times that differ by less than this factor give no slope.
const SLOPE_SPAN: f64 = 1.5;
/// Sizes that differ by less than this factor are not worth telling apart.
const RESOLUTION: f64 = 1.05;
/// Lower terms fade as the size grows, so growth is named from the points within these factors of
/// the last, in time and in size.
const FIT_TIMES: f64 = 20.0;
const FIT_SIZES: f64 = 10.0;
/// Their net times must span this factor, and none may be off the fit by the second.
const FIT_SPAN: f64 = 2.0;
const FIT_ERROR: f64 = 1.3;
pub const FIT_POINTS: usize = 3;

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
    /// It failed, but that says nothing against it, as on an input that a validator rejects. No
    /// curve has such a point.
    Void,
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
}

impl Class {
    /// An input must be read, so only one that `grows_values` can take less than linear time.
    fn of(exponent: f64, grows_values: bool) -> Self {
        match CLASSES.iter().find(|(least, _)| exponent >= *least) {
            Some((_, class)) => *class,
            None if grows_values => Self::Sublinear,
            None => Self::Linear,
        }
    }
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
        let target = (wanted.start * wanted.end).sqrt();
        let wary = |it: &Point| it.step as f64 * (target / self.net(it)).powf(1.0 / WARY_SLOPE);
        let estimate = self.step_taking(target);
        let estimate = estimate.or_else(|| self.measurable().pop().map(wary));
        let estimate = estimate.map(|step| step.min(self.latest_step_taking(target)));
        let step = match estimate.filter(|&step| low < step && step < high) {
            // A run that was cut off may have needed far longer, so the next keeps clear of it.
            Some(step) if below > 0 => step.min(low.powf(0.15) * high.powf(0.85)),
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

    /// A run that was cut off shows how steep the curve is at least, beyond the last pass.
    fn latest_step_taking(&self, net_ms: f64) -> f64 {
        let Some(last) = self.measurable().pop().filter(|it| self.net(it) < net_ms) else {
            return f64::INFINITY;
        };
        let mut slope: f64 = 0.0;
        for point in self.points.iter().filter(|it| it.step > last.step) {
            let rise = (self.net(point) / self.net(last)).ln();
            slope = slope.max(rise / (point.step as f64 / last.step as f64).ln());
        }
        last.step as f64 * (net_ms / self.net(last)).powf(1.0 / slope)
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
        let (longest, largest) = points
            .last()
            .map_or((0.0, 0.0), |it| (self.net(it), it.size()));
        let too_short = points
            .iter()
            .rposition(|it| self.net(it) < longest / FIT_TIMES || it.size() < largest / FIT_SIZES);
        let first = too_short.map_or(0, |index| index + 1);
        points.split_off(first.min(points.len().saturating_sub(FIT_POINTS)))
    }

    pub fn fit(&self, grows_values: bool) -> Fit {
        let exponent = self.exponent(grows_values);
        let is_quick =
            |it: &Point| it.has_passed() && self.net(it) < QUICK * self.least_measurable();
        let class = match exponent {
            Some(exponent) => Class::of(exponent, grows_values),
            None if self.is_decided() && self.points.iter().all(is_quick) => Class::TooQuick,
            None => Class::Unsettled,
        };
        Fit { class, exponent }
    }

    /// The exponent that fits the window, if it settles the class and all that was seen agrees.
    fn exponent(&self, grows_values: bool) -> Option<f64> {
        let window = self.window();
        let (first, last) = (window.first()?, window.last()?);
        if window.len() < FIT_POINTS || self.net(last) < FIT_SPAN * self.net(first) {
            return None;
        }
        let runs = Vec::from_iter(window.iter().map(|it| (it.size(), it.ms)));
        let fitted = PowerLaw::fit(&runs, self.start_ms)?;
        let agrees = |point: &Point| {
            let factor = point.ms / fitted.best.time_at(point.size());
            match point.ending {
                Ending::Passed => (1.0 / FIT_ERROR..=FIT_ERROR).contains(&factor),
                _ => factor <= FIT_ERROR.powi(2),
            }
        };
        let mut from_first = self.points.iter().filter(|it| it.step >= first.step);
        let [least, greatest] = fitted.plausible.map(|it| Class::of(it, grows_values));
        (least == greatest && from_first.all(agrees)).then_some(fitted.best.exponent)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const LIMIT_MS: f64 = 2000.0;

    type Time<'a> = &'a dyn Fn(f64) -> f64;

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
    fn follow(last_step: i128, time: Time<'_>) -> (Curve, usize) {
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
        let programs: [(Class, i128, Time<'_>); 9] = [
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
        for time in [&cliff as Time<'_>, &hump] {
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
