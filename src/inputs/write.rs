//! Writes values in the one form that the validator takes.

use super::spec::{Variable, VariableKind};

/// Lines of values with one space between them.
#[derive(Default)]
pub struct Writer {
    pub bytes: Vec<u8>,
    /// Whether the current line has a value already.
    pub needs_space: bool,
}

impl Writer {
    #[inline]
    pub fn word(&mut self, word: &[u8]) {
        self.start_value();
        self.bytes.extend_from_slice(word);
    }

    #[inline]
    pub fn value(&mut self, variable: &Variable, value: i128, text: &[u8]) {
        self.start_value();
        if variable.kind == VariableKind::Text {
            self.bytes.extend_from_slice(text);
        } else {
            number(&mut self.bytes, value, variable);
        }
    }

    pub fn end_line(&mut self) {
        self.bytes.push(b'\n');
        self.needs_space = false;
    }

    #[inline]
    fn start_value(&mut self) {
        if std::mem::replace(&mut self.needs_space, true) {
            self.bytes.push(b' ');
        }
    }
}

pub fn number(bytes: &mut Vec<u8>, value: i128, variable: &Variable) {
    if value < 0 {
        bytes.push(b'-');
    }
    let size = value.unsigned_abs();
    if variable.decimals == 0 {
        return digits(bytes, size);
    }
    let unit = 10_u128.pow(variable.decimals);
    digits(bytes, size / unit);
    let fraction = format!(".{:01$}", size % unit, variable.decimals as usize);
    let mut fraction = fraction.as_str();
    if !variable.has_all_decimals {
        fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    }
    bytes.extend_from_slice(fraction.as_bytes());
}

/// `write!` would take most of the time of generating an input.
fn digits(bytes: &mut Vec<u8>, number: u128) {
    const EIGHT_DIGITS: u64 = 100_000_000;
    let Ok(number) = u64::try_from(number) else {
        return bytes.extend_from_slice(number.to_string().as_bytes());
    };
    let lanes = digit_lanes(number % EIGHT_DIGITS);
    let mut zeros = (lanes.trailing_zeros() / 8).min(7);
    if number >= EIGHT_DIGITS {
        digits(bytes, (number / EIGHT_DIGITS).into());
        zeros = 0;
    }
    let text = (lanes | u64::from_ne_bytes([b'0'; 8])) >> (8 * zeros);
    bytes.extend_from_slice(&text.to_le_bytes());
    bytes.truncate(bytes.len() - zeros as usize);
}

/// Eight digits, each in one byte of a word, with the first lowest. The number is split into fours,
/// pairs and digits, in all lanes at once. Each multiplication and shift divides by 100 or by 10.
fn digit_lanes(number: u64) -> u64 {
    let fours = (number / 10_000) | (number % 10_000) << 32;
    let hundreds = ((fours * 10_486) >> 20) & 0x7f_0000_007f;
    let pairs = hundreds | (fours - hundreds * 100) << 16;
    let tens = ((pairs * 103) >> 10) & 0x000f_000f_000f_000f;
    tens | (pairs - tens * 10) << 8
}
