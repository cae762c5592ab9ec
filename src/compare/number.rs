//! Numbers in output: an optional sign, decimal digits with an optional point, an optional exponent.

use crate::model::Tolerance;

pub fn parse(token: &[u8]) -> Option<f64> {
    // Rust's grammar is ours plus `inf` and `nan`, which are text to a judge.
    let number: f64 = std::str::from_utf8(token).ok()?.parse().ok()?;
    number.is_finite().then_some(number)
}

/// The sign and significant digits of an integer of any length. Zero is not negative.
fn integer(token: &[u8]) -> Option<(bool, &[u8])> {
    let digits = token
        .strip_prefix(b"-")
        .or(token.strip_prefix(b"+"))
        .unwrap_or(token);
    if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let zeros = digits.iter().take_while(|&&digit| digit == b'0').count();
    let significant = &digits[zeros..];
    let is_negative = token.starts_with(b"-") && !significant.is_empty();
    Some((is_negative, significant))
}

/// Whether both tokens are numbers, and are close enough.
pub fn within(expected: &[u8], actual: &[u8], tolerance: &Tolerance) -> bool {
    if tolerance.exact_integers
        && let (Some(expected), Some(actual)) = (integer(expected), integer(actual))
    {
        return expected == actual;
    }
    let (Some(expected), Some(actual)) = (parse(expected), parse(actual)) else {
        return false;
    };
    let allowed = tolerance.absolute.max(tolerance.relative * expected.abs());
    // An error of exactly the tolerance must not fail on the rounding of decimal to binary.
    let rounding = (expected.abs() * f64::EPSILON).min(allowed * 1e-6);
    (actual - expected).abs() <= allowed + rounding
}
