//! Times, sizes and scores, read from and written for people.

use std::time::Duration;

pub const KIB: u64 = 1 << 10;
pub const MIB: u64 = 1 << 20;
pub const GIB: u64 = 1 << 30;

const LONGEST: Duration = Duration::from_secs(24 * 60 * 60);
const LARGEST: u64 = 1024 * GIB;

/// `2s`, `500ms`, or a bare number of seconds.
pub fn parse_time(text: &str) -> Result<Duration, String> {
    let time = match text.trim().parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(&text.trim().to_lowercase()).ok(),
    };
    time.filter(|time| (Duration::from_millis(1)..=LONGEST).contains(time))
        .ok_or_else(|| {
            r#"expected a time from 1ms to 24h, such as "2s", "500ms" or 1.5"#.to_owned()
        })
}

/// `256MiB`, `256 MB` or a bare `256`: all alike, as on online judges.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let text = text.trim().to_lowercase();
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = match &text[number.len()..] {
        "b" | "bytes" => Some(1),
        "k" | "kb" | "kib" | "kilobytes" => Some(KIB),
        "" | "m" | "mb" | "mib" | "megabytes" => Some(MIB),
        "g" | "gb" | "gib" | "gigabytes" => Some(GIB),
        _ => None,
    };
    unit.zip(number.trim().parse::<f64>().ok())
        .map(|(unit, number)| (number * unit as f64) as u64)
        .filter(|size| (1..=LARGEST).contains(size))
        .ok_or_else(|| {
            r#"expected a size from 1B to 1024GiB, such as "256MiB", "64 KB" or 256 (MiB)"#
                .to_owned()
        })
}

pub fn parse_tolerance(text: &str) -> Result<f64, String> {
    (text.trim().parse::<f64>().ok())
        .filter(|tolerance| tolerance.is_finite() && *tolerance >= 0.0)
        .ok_or_else(|| "expected a number that is not negative, such as 1e-6".to_owned())
}

/// Milliseconds, to the microsecond.
pub fn millis(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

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

/// At most `decimals` decimals, which must be at least one, and no trailing zeros.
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
            assert!(
                parse_time(text).is_err() && parse_size(text).is_err(),
                "{text}"
            );
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn whatever_parses_is_in_range(text in "[0-9.e+-]{0,22} ?[a-zA-Zµİ]{0,3}") {
            prop_assert!(parse_time(&text).ok().is_none_or(|time| !time.is_zero() && time <= LONGEST));
            prop_assert!(parse_size(&text).ok().is_none_or(|size| size > 0 && size <= LARGEST));
        }
    }
}
