//! Fits `time = base + factor * size^exponent` to some runs.
//!
//! The base is the start-up. A runtime that compiles as it goes, as Java's does, spends about as long
//! again on warming up, but only once an input gives it work. So the base may be up to twice the time
//! on the smallest input. Each exponent is tried in turn, with the base and the factor that suit it
//! best. The result holds every exponent that fits about as well as the best, which shows whether the
//! runs settle the growth at all.

/// The exponents that are tried start here, and each is a hundredth more than the one before.
const LEAST_EXPONENT: f64 = 0.1;
const EXPONENTS: i32 = 650;
const WARM_UP: f64 = 2.0;
/// Even the least of several runs is off by about this share of its time.
const NOISE: f64 = 0.02;

#[derive(Clone, Copy)]
pub struct PowerLaw {
    pub exponent: f64,
    base: f64,
    /// The time beyond the base at `size`.
    rise: f64,
    size: f64,
    /// The sum of the squares of its relative errors.
    error: f64,
}

pub struct Fitted {
    pub best: PowerLaw,
    /// The least and the greatest exponent that fit about as well.
    pub plausible: [f64; 2],
}

impl PowerLaw {
    /// Each run is a size and a time above zero.
    pub fn fit(runs: &[(f64, f64)], start_ms: f64) -> Option<Fitted> {
        let exponents = (0..EXPONENTS).map(|index| LEAST_EXPONENT * 1.01_f64.powi(index));
        let mut laws = Vec::from_iter(exponents.map(|it| Self::with_exponent(it, runs, start_ms)));
        laws.retain(|law| law.rise > 0.0 && law.error.is_finite());
        let best = *laws
            .iter()
            .min_by(|one, other| one.error.total_cmp(&other.error))?;
        laws.retain(|law| law.error <= best.error + NOISE.powi(2));
        Some(Fitted {
            best,
            plausible: [laws.first()?.exponent, laws.last()?.exponent],
        })
    }

    pub fn time_at(&self, size: f64) -> f64 {
        self.base + self.rise * (size / self.size).powf(self.exponent)
    }

    /// This is least squares, with each run divided by its own time.
    fn with_exponent(exponent: f64, runs: &[(f64, f64)], start_ms: f64) -> Self {
        let size = runs.iter().map(|run| run.0).fold(1.0, f64::max);
        let sum = |term: &dyn Fn(f64, f64) -> f64| -> f64 {
            let weighted =
                |&(own, ms): &(f64, f64)| term((own / size).powf(exponent), ms) / (ms * ms);
            runs.iter().map(weighted).sum()
        };
        let (ones, powers, squares) = (sum(&|_, _| 1.0), sum(&|x, _| x), sum(&|x, _| x * x));
        let (times, products) = (sum(&|_, ms| ms), sum(&|x, ms| x * ms));
        let base = (times * squares - products * powers) / (ones * squares - powers * powers);
        let base = base.clamp(start_ms, start_ms * WARM_UP);
        let rise = (products - base * powers) / squares;
        Self {
            exponent,
            base,
            rise,
            size,
            error: sum(&|x, ms| (base + rise * x - ms).powi(2)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit(start_ms: f64, time: &dyn Fn(f64) -> f64) -> Fitted {
        let runs = [1000.0, 2000.0, 3000.0, 5000.0].map(|size| (size, time(size)));
        PowerLaw::fit(&runs, start_ms).unwrap()
    }

    #[test]
    fn a_warm_up_does_not_lower_the_exponent() {
        let fitted = fit(50.0, &|n| 90.0 + n * n / 50_000.0);
        assert!((fitted.best.exponent - 2.0).abs() < 0.02);
        assert!(1.8 < fitted.plausible[0] && fitted.plausible[1] < 2.2);
    }

    #[test]
    fn a_rise_that_is_small_beside_the_start_up_leaves_the_exponent_open() {
        let [least, greatest] = fit(100.0, &|n| 130.0 + n * n / 1e6).plausible;
        assert!(least < 1.5 && 2.5 < greatest, "{least} to {greatest}");
    }
}
