//! Times, sizes and scores, read from and written for people.
//!
//! Flags and settings share these parsers, so a value is spelt the same way in both. Units are read
//! as online judges mean them: a bare time is in seconds, a bare size in MiB, and `MB` is `MiB`.
//! Each parser also bounds its value, which keeps times and sizes far from overflow. Its error says
//! only what was expected, and the caller adds the place.

use std::ops::RangeInclusive;
use std::time::Duration;

use serde::Deserialize;

pub const KIB: u64 = 1 << 10;
pub const MIB: u64 = 1 << 20;
pub const GIB: u64 = 1 << 30;

const TIME_RANGE: RangeInclusive<Duration> = Duration::from_millis(1)..=Duration::from_hours(24);
const SIZE_RANGE: RangeInclusive<u64> = 1..=1024 * GIB;

const EXPECTED_TIME: &str = r#"expected a time from 1ms to 24h, such as "2s", "500ms" or 1.5"#;
const EXPECTED_SIZE: &str =
    r#"expected a size from 1B to 1024GiB, such as "256MiB", "64 KB" or 256 (MiB)"#;
const EXPECTED_FACTOR: &str = "expected a factor from 0.01 to 100, such as 2 or 1.5";
const EXPECTED_TOLERANCE: &str = "expected a number that is not negative, such as 1e-6";

/// Reads `2s`, `500ms`, or a bare number of seconds.
pub fn parse_time(text: &str) -> Result<Duration, String> {
    let text = text.trim();
    let time = match text.parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(&text.to_lowercase()).ok(),
    };
    match time {
        Some(time) if TIME_RANGE.contains(&time) => Ok(time),
        _ => Err(EXPECTED_TIME.to_owned()),
    }
}

/// Reads `256MiB`, `256 MB` or a bare `256`, which all mean the same, as on online judges.
pub fn parse_size(text: &str) -> Result<u64, String> {
    match bytes_in(&text.trim().to_lowercase()) {
        Some(size) if SIZE_RANGE.contains(&size) => Ok(size),
        _ => Err(EXPECTED_SIZE.to_owned()),
    }
}

/// The bytes that a number and a lowercase unit stand for.
fn bytes_in(text: &str) -> Option<u64> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let unit = match &text[digits.len()..] {
        "b" | "bytes" => 1,
        "k" | "kb" | "kib" | "kilobytes" => KIB,
        "" | "m" | "mb" | "mib" | "megabytes" => MIB,
        "g" | "gb" | "gib" | "gigabytes" => GIB,
        _ => return None,
    };
    let number: f64 = digits.trim().parse().ok()?;
    Some((number * unit as f64) as u64)
}

/// The sign is required, since `0.2` and `20` could each mean either.
pub fn parse_percent(text: &str) -> Result<f64, String> {
    let number = text
        .trim()
        .strip_suffix('%')
        .and_then(|number| number.trim().parse().ok());
    let percent = number.filter(|percent| (0.0..=100.0).contains(percent));
    percent.ok_or_else(|| "expected a percentage from \"0%\" to \"100%\", in quotes".to_owned())
}

pub fn parse_tolerance(text: &str) -> Result<f64, String> {
    match text.trim().parse::<f64>() {
        Ok(tolerance) if tolerance.is_finite() && tolerance >= 0.0 => Ok(tolerance),
        _ => Err(EXPECTED_TOLERANCE.to_owned()),
    }
}

/// A number from 0.01 to 100 that time limits are multiplied by.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(try_from = "f64")]
pub struct TimeFactor(pub f64);

impl Default for TimeFactor {
    fn default() -> Self {
        Self(1.0)
    }
}

impl TryFrom<f64> for TimeFactor {
    type Error = &'static str;

    fn try_from(factor: f64) -> Result<Self, Self::Error> {
        let is_in_range = (0.01..=100.0).contains(&factor);
        is_in_range.then_some(Self(factor)).ok_or(EXPECTED_FACTOR)
    }
}

pub fn parse_time_factor(text: &str) -> Result<TimeFactor, &'static str> {
    let factor: f64 = text.trim().parse().map_err(|_| EXPECTED_FACTOR)?;
    factor.try_into()
}

/// What `time` was before it was multiplied by `factor`. Rounding to the microsecond gives a stated
/// limit back exactly.
pub fn unscaled(time: Duration, factor: f64) -> Duration {
    Duration::from_micros((time.as_secs_f64() * 1e6 / factor).round() as u64)
}

/// A time in milliseconds, exact to the microsecond.
pub fn millis(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

/// Shows a time in the unit and to the precision that suit its size.
pub fn show_millis(millis: f64) -> String {
    match millis {
        ..9.95 => format!("{} ms", show_number(millis, 1)),
        ..999.5 => format!("{millis:.0} ms"),
        _ => format!("{} s", show_number(millis / 1000.0, 2)),
    }
}

pub fn show_time(time: Duration) -> String {
    show_millis(millis(time))
}

pub fn show_size(bytes: u64) -> String {
    let (unit, name) = match bytes {
        ..KIB => (1, "B"),
        KIB..MIB => (KIB, "KiB"),
        MIB..GIB => (MIB, "MiB"),
        _ => (GIB, "GiB"),
    };
    format!("{} {name}", show_number(bytes as f64 / unit as f64, 1))
}

pub fn show_score(score: f64) -> String {
    show_number(score, 2)
}

/// Rounds to `decimals` places, which must be at least one, and drops trailing zeros.
fn show_number(number: f64, decimals: usize) -> String {
    // Adding zero turns -0 into 0.
    let text = format!("{:.decimals$}", number + 0.0);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn spellings_agree() {
        for text in ["256MiB", "256 MB", "256", "262144kb", "0.25G"] {
            assert_eq!(parse_size(text), Ok(268_435_456), "{text}");
        }
        for text in ["1.5", "1.5s", "1500ms", "1s 500ms", "1500 MS"] {
            assert_eq!(parse_time(text), Ok(Duration::from_millis(1500)), "{text}");
        }
        for text in ["", "0", "-1", "nan", "inf", "1e99", "2 parsecs", "1,5"] {
            assert!(parse_time(text).is_err(), "{text}");
            assert!(parse_size(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_scaled_limit_comes_back_exactly(limit in 1..=86_400_000_u64, factor in 0.01..=100.0) {
            let limit = Duration::from_millis(limit);
            prop_assert_eq!(unscaled(limit.mul_f64(factor), factor), limit);
        }

        #[test]
        fn whatever_parses_is_in_range(text in "[0-9.e+-]{0,22} ?[a-zA-Zµİ]{0,3}") {
            if let Ok(time) = parse_time(&text) {
                prop_assert!(TIME_RANGE.contains(&time));
            }
            if let Ok(size) = parse_size(&text) {
                prop_assert!(SIZE_RANGE.contains(&size));
            }
        }
    }
}
