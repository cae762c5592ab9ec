//! The spread of repeated measurements, and the ratio of two programs' times.
//!
//! A machine's pace drifts, so only runs from the same round are compared, by the logarithm of their
//! ratio. Now and then one run is disturbed, so the highest and the lowest fifth of those are trimmed.
//! The interval is Tukey and McLaughlin's for a trimmed mean.

use serde::Serialize;

/// With fewer rounds there is no interval.
pub const LEAST_ROUNDS: usize = 3;
/// A clock that ticks coarsely gives times of zero, which have no ratio.
const LEAST_MS: f64 = 0.1;
/// Student's t for a two-sided interval of 99%, with 1 to 10 degrees of freedom.
const STUDENT_T: [f64; 10] = [
    63.657, 9.925, 5.841, 4.604, 4.032, 3.707, 3.499, 3.355, 3.250, 3.169,
];

#[derive(Clone, Copy, Serialize)]
pub struct Spread {
    pub mean: f64,
    /// The standard deviation. One run has none.
    pub deviation: Option<f64>,
    pub min: f64,
    pub max: f64,
}

/// How many times as long one program takes as another, with its 99% confidence interval.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Ratio {
    pub estimate: f64,
    pub low: f64,
    pub high: f64,
}

impl Spread {
    /// `values` must not be empty.
    pub fn of(values: &[f64]) -> Self {
        Self {
            mean: mean(values),
            deviation: (values.len() > 1).then(|| deviation(values)),
            min: values.iter().copied().fold(f64::INFINITY, f64::min),
            max: values.iter().copied().fold(0.0, f64::max),
        }
    }
}

impl Ratio {
    /// Each list has a time in milliseconds for each round.
    pub fn of(times: &[f64], baseline: &[f64]) -> Option<Self> {
        let mut logs = Vec::new();
        for (time, base) in times.iter().zip(baseline) {
            logs.push((time.max(LEAST_MS) / base.max(LEAST_MS)).ln());
        }
        let rounds = logs.len();
        if rounds < LEAST_ROUNDS {
            return None;
        }
        logs.sort_by(f64::total_cmp);
        let kept = &logs[rounds / 5..rounds - rounds / 5];
        let (least, greatest) = (kept[0], kept[kept.len() - 1]);
        let winsorized: Vec<f64> = logs.iter().map(|log| log.clamp(least, greatest)).collect();
        let error = deviation(&winsorized) * (rounds as f64).sqrt() / kept.len() as f64;
        let margin = student_t(kept.len() - 1) * error;
        let middle = mean(kept);
        Some(Self {
            estimate: middle.exp(),
            low: (middle - margin).exp(),
            high: (middle + margin).exp(),
        })
    }
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn deviation(values: &[f64]) -> f64 {
    let mean = mean(values);
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    (squares / (values.len() - 1) as f64).sqrt()
}

/// Past the table, this is the start of Fisher's series around the normal distribution.
fn student_t(freedom: usize) -> f64 {
    let inverse = 1.0 / freedom as f64;
    let series = 2.576 + 4.917 * inverse + 8.835 * inverse.powi(2) + 12.14 * inverse.powi(3);
    STUDENT_T.get(freedom - 1).copied().unwrap_or(series)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_series_agrees_with_the_published_table() {
        for (freedom, published) in [(11, 3.106), (15, 2.947), (30, 2.750), (120, 2.617)] {
            assert!((student_t(freedom) - published).abs() < 0.002, "{freedom}");
        }
    }

    #[test]
    fn a_spread_is_the_sample_deviation() {
        let spread = Spread::of(&[2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0]);
        assert_eq!((spread.mean, spread.min, spread.max), (5.0, 2.0, 9.0));
        assert_eq!(spread.deviation, Some((32.0_f64 / 7.0).sqrt()));
        assert_eq!(Spread::of(&[3.0]).deviation, None);
    }

    /// The pace drifts between rounds, each run has its own noise, and one in ten is disturbed.
    #[test]
    fn the_interval_holds_the_true_ratio_nearly_always() {
        let mut state = 1_u64;
        let mut uniform = || {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            (state >> 11) as f64 / (1_u64 << 53) as f64
        };
        for rounds in [3, 5, 10, 40] {
            let mut held = 0;
            for _ in 0..1000 {
                let mut times = [Vec::new(), Vec::new()];
                for _ in 0..rounds {
                    let pace = 1.0 + uniform();
                    for (list, needed) in times.iter_mut().zip([125.0, 100.0]) {
                        let disturbance = if uniform() < 0.1 { 2.0 } else { 1.0 };
                        list.push(needed * pace * disturbance * (1.0 + 0.1 * uniform()));
                    }
                }
                let ratio = Ratio::of(&times[0], &times[1]).unwrap();
                held += usize::from((ratio.low..=ratio.high).contains(&1.25));
            }
            assert!(held >= 975, "{held} of 1000 with {rounds} rounds");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn swapping_the_programs_inverts_the_ratio(
            rounds in prop::collection::vec((0.0..1e4_f64, 0.0..1e4_f64), 3..40),
        ) {
            let (one, other): (Vec<f64>, Vec<f64>) = rounds.into_iter().unzip();
            let [forth, back] = [Ratio::of(&one, &other), Ratio::of(&other, &one)].map(Option::unwrap);
            prop_assert!(forth.low <= forth.estimate && forth.estimate <= forth.high);
            prop_assert!((forth.estimate * back.estimate - 1.0).abs() < 1e-9);
            prop_assert!((forth.low * back.high - 1.0).abs() < 1e-9);
        }
    }
}
