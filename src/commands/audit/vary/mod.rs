//! Makes a new input from an old one, with no knowledge of its format.
//!
//! Each change is a guess, and many break the input. The validator sorts them out, and it also
//! shows how large a value or a count may be.

mod random;
mod resize;
#[cfg(test)]
mod tests;
mod values;

use crate::model::Result;
pub use random::Random;
use resize::Resize;
use values::Selection;

/// The limits that statements usually set on a value, with their neighbours.
#[rustfmt::skip]
const USUAL_BOUNDS: [i64; 36] = [
    3, 5, 8, 9, 10, 16, 20, 30, 40, 50, 64, 100, 200, 300, 500, 1_000, 2_000, 5_000, 10_000, 50_000,
    100_000, 200_000, 500_000, 1_000_000, 10_000_000, 100_000_000, 998_244_352, 999_999_999,
    1_000_000_000, 1_000_000_006, (1 << 30) - 1, (1 << 31) - 1, (1 << 32) - 1, 1_000_000_000_000,
    1_000_000_000_000_000_000, i64::MAX,
];
/// The limits that statements usually set on a count.
const USUAL_SIZES: [i64; 9] = [
    100, 300, 500, 1_000, 5_000, 20_000, 100_000, 200_000, 500_000,
];
/// How many ways to read a count are tried, before a large input is given up.
const READINGS: usize = 12;

/// Splitting at single spaces and line feeds loses nothing.
type Lines = Vec<Vec<String>>;

/// Asks the validator about an input.
pub type IsValid<'a> = &'a mut dyn FnMut(&str) -> Result<bool>;

/// How far a new input may be from the old one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Values and counts stay small, so that a solution is quick on it.
    Near,
    /// Values may be as large as the validator allows.
    Far,
    /// A count is as large as the validator allows.
    Large,
}

/// A valid input that differs from `old`, if the guess leads to one.
pub fn vary(
    old: &str,
    reach: Reach,
    random: &mut Random,
    is_valid: IsValid<'_>,
) -> Result<Option<String>> {
    let mut lines = split(old);
    if reach == Reach::Large {
        return enlarge(&lines, random, is_valid);
    }
    if reach == Reach::Far && random.chance(30) {
        let selection = Selection::choose_many(&lines, random);
        let style = random.next();
        let make = |bound| Some(join(&selection.pushed_to(&lines, bound, style)));
        return largest_valid(&USUAL_BOUNDS, &make, is_valid);
    }
    for _ in 0..1 + usize::from(random.chance(25)) {
        change(&mut lines, reach, random);
    }
    let new = join(&lines);
    Ok((new != old && is_valid(&new)?).then_some(new))
}

fn change(lines: &mut Lines, reach: Reach, random: &mut Random) {
    if random.chance(30)
        && let Some(resize) = Resize::guess(lines, random)
    {
        let longest_step = if reach == Reach::Near { 8 } else { 40 };
        let size = if random.chance(30) {
            random.between(0, resize.size.min(longest_step))
        } else {
            resize.size + random.between(1, longest_step)
        };
        if let Some(resized) = resize.apply(lines, size) {
            *lines = resized;
        }
    } else if random.chance(12) {
        change_line(lines, random);
    } else {
        Selection::choose(lines, random).change(lines, reach, random);
    }
}

fn change_line(lines: &mut Lines, random: &mut Random) {
    let one = random.below(lines.len());
    let other = random.below(lines.len());
    match random.below(6) {
        0 | 1 => lines.swap(one, other),
        2 => lines[one] = lines[other].clone(),
        3 => lines.insert(one, lines[other].clone()),
        4 if lines.len() > 1 => drop(lines.remove(one)),
        _ => lines[one].reverse(),
    }
}

/// A guess is first tried on a small scale, where a wrong one costs little.
fn enlarge(lines: &Lines, random: &mut Random, is_valid: IsValid<'_>) -> Result<Option<String>> {
    for _ in 0..READINGS {
        let Some(resize) = Resize::guess(lines, random) else {
            continue;
        };
        let make = |size| Some(join(&resize.apply(lines, size)?));
        if let Some(trial) = make(resize.size + 5)
            && is_valid(&trial)?
        {
            return largest_valid(&USUAL_SIZES, &make, is_valid);
        }
    }
    Ok(None)
}

/// Bisects rising `steps`, supposing that a step is valid if a larger one is.
fn largest_valid(
    steps: &[i64],
    make: &dyn Fn(i64) -> Option<String>,
    is_valid: IsValid<'_>,
) -> Result<Option<String>> {
    let mut largest = None;
    let mut left = steps;
    while !left.is_empty() {
        let middle = left.len() / 2;
        match make(left[middle]) {
            Some(input) if is_valid(&input)? => {
                largest = Some(input);
                left = &left[middle + 1..];
            }
            _ => left = &left[..middle],
        }
    }
    Ok(largest)
}

/// There is always a line, and each line has a token, though that may be empty.
fn split(input: &str) -> Lines {
    let input = input.strip_suffix('\n').unwrap_or(input);
    let tokens = |line: &str| line.split(' ').map(str::to_owned).collect();
    input.split('\n').map(tokens).collect()
}

fn join(lines: &Lines) -> String {
    let mut input = String::new();
    for line in lines {
        input += &line.join(" ");
        input.push('\n');
    }
    input
}

/// The token as an integer, if that is how an integer is usually written.
fn integer(token: &str) -> Option<i64> {
    let digits = token.strip_prefix('-').unwrap_or(token);
    let is_usual = digits == "0" || !digits.starts_with(['0', '+']);
    token.parse().ok().filter(|_| is_usual)
}
