//! An output as a list of lines, in a form in which one test's part of it can be compared.

use crate::compare::compare;
use crate::model::Comparison;

/// A line with its line end.
pub type Line = Vec<u8>;

/// Blank lines are dropped, since they belong to no test in particular. A label such as `Case #7`
/// gets the number that it would have if its test stood alone.
pub fn lines(output: &[u8]) -> Vec<Line> {
    let lines = output.split(|&byte| byte == b'\n');
    let filled = lines.filter(|line| !line.trim_ascii().is_empty());
    filled.map(as_first_test).collect()
}

fn as_first_test(line: &[u8]) -> Line {
    for label in [b"Case #".as_slice(), b"Case "] {
        if let Some(rest) = line.strip_prefix(label) {
            let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
            if digits > 0 {
                return [label, b"1", &rest[digits..], b"\n"].concat();
            }
        }
    }
    [line, b"\n"].concat()
}

pub fn agree(expected: &[Line], actual: &[Line], rules: &Comparison) -> bool {
    if expected.len() != actual.len() {
        return false;
    }
    expected == actual
        || compare(&expected.concat()[..], &actual.concat()[..], rules)
            .is_ok_and(|mismatch| mismatch.is_none())
}

/// Whether `actual` says something, and is the start of `expected`.
pub fn begins(expected: &[Line], actual: &[Line], rules: &Comparison) -> bool {
    let start = expected.get(..actual.len());
    !actual.is_empty() && start.is_some_and(|start| agree(start, actual, rules))
}

/// Whether `actual` says something, and is the end of `expected`.
pub fn ends(expected: &[Line], actual: &[Line], rules: &Comparison) -> bool {
    let start = expected.len().checked_sub(actual.len());
    start.is_some_and(|start| begins(&expected[start..], actual, rules))
}
