//! Comparisons, bounds and indices that are off by one, and functions taken for their opposites.
//!
//! Each rule looks at one token and its neighbours, and does nothing unless they fit its pattern.
//! Comparisons and indices look alike in every language, but loops do not, so each syntax has its
//! own rules for those. Where two rules would move a bound in the same way, one of them gives way,
//! since every mutant costs a build.

use super::code::{Code, MAX_SPAN};
use super::{Mistake, Mutation};
use crate::syntax::Syntax;
use crate::syntax::tokens::Kind;

const COMPARISONS: [(&str, &str); 2] = [("<", "<="), (">", ">=")];
const LOOP_MACROS: [&str; 5] = ["rep", "REP", "FOR", "forn", "F0R"];
const OPPOSITES: [(&str, &str); 7] = [
    ("min", "max"),
    ("fmin", "fmax"),
    ("chmin", "chmax"),
    ("min_element", "max_element"),
    ("lower_bound", "upper_bound"),
    ("bisect_left", "bisect_right"),
    ("floor", "ceil"),
];

pub fn mutate(code: &Code<'_>, at: usize, found: &mut Vec<Mutation>) {
    found.extend(comparison(code, at));
    found.extend(opposite(code, at));
    found.extend(without_one(code, at));
    found.extend(other_index(code, at));
    found.extend(search_range(code, at).into_iter().flatten().flatten());
    match code.syntax {
        Syntax::C | Syntax::Java => {
            found.extend(loop_start(code, at));
            found.extend(loop_end(code, at));
            loop_macro(code, at, found);
        }
        Syntax::Rust => rust_range(code, at, found),
        Syntax::Python => python_range(code, at, found),
        _ => {}
    }
}

fn counterpart(pairs: &[(&'static str, &'static str)], word: &str) -> Option<&'static str> {
    for &(one, other) in pairs {
        if word == one {
            return Some(other);
        }
        if word == other {
            return Some(one);
        }
    }
    None
}

fn comparison(code: &Code<'_>, at: usize) -> Option<Mutation> {
    let other = counterpart(&COMPARISONS, code.text(at))?;
    if code.is_angle_bracket(at) || code.before(at, 1) == "operator" {
        return None;
    }
    Some(code.replace(Mistake::Comparison, at..at + 1, other))
}

fn opposite(code: &Code<'_>, at: usize) -> Option<Mutation> {
    let other = counterpart(&OPPOSITES, code.text(at))?;
    let is_defined_here = ["def", "fn", "define", "bool", "void"].contains(&code.before(at, 1));
    let is_call = code.text(at + 1) == "(" && !is_defined_here;
    is_call.then(|| code.replace(Mistake::Opposite, at..at + 1, other))
}

/// `n + 1` and `n - 1` become `n`.
fn without_one(code: &Code<'_>, at: usize) -> Option<Mutation> {
    if at == 0 || !["+", "-"].contains(&code.text(at)) || code.text(at + 1) != "1" {
        return None;
    }
    let follows_value = match code.before(at, 1) {
        ")" | "]" => true,
        "return" | "else" | "case" | "in" | "if" => false,
        _ => code.is(at - 1, Kind::Word),
    };
    let is_whole_term = !["*", "/", "%"].contains(&code.text(at + 2));
    (follows_value && is_whole_term).then(|| code.remove(Mistake::Bound, at..at + 2))
}

/// `a[0]` and `a[1]` are taken for each other.
fn other_index(code: &Code<'_>, at: usize) -> Option<Mutation> {
    let other = counterpart(&[("0", "1")], code.text(at))?;
    let is_in_brackets = code.before(at, 1) == "[" && code.text(at + 1) == "]";
    let list = at.checked_sub(2)?;
    let follows_value = code.is(list, Kind::Word) || [")", "]"].contains(&code.text(list));
    (is_in_brackets && follows_value).then(|| code.replace(Mistake::Index, at..at + 1, other))
}

fn one_later(code: &Code<'_>, at: usize) -> Option<Mutation> {
    let later = match code.text(at) {
        "0" => "1",
        "1" => "2",
        _ => return None,
    };
    Some(code.replace(Mistake::Bound, at..at + 1, later))
}

fn loop_start(code: &Code<'_>, at: usize) -> Option<Mutation> {
    if code.text(at) != "for" || code.text(at + 1) != "(" {
        return None;
    }
    let end = code.find_outside_brackets(at + 2, &[";"])?;
    one_later(code, end - 1).filter(|_| code.before(end, 2) == "=")
}

/// `i < n;` becomes `i < n - 1;`. With `<=`, the comparison's own mutation does that.
fn loop_end(code: &Code<'_>, at: usize) -> Option<Mutation> {
    if code.text(at) != "for" || code.text(at + 1) != "(" {
        return None;
    }
    let start = code.find_outside_brackets(at + 2, &[";"])?;
    let end = code.find_outside_brackets(start + 1, &[";"])?;
    one_earlier(code, end).filter(|_| code.text(start + 2) == "<")
}

/// A `while` that compares two variables runs between them, as a binary search does. Each of them
/// is made to start one step further in.
fn search_range(code: &Code<'_>, at: usize) -> Option<[Option<Mutation>; 2]> {
    if code.text(at) != "while" {
        return None;
    }
    let end = match code.syntax {
        Syntax::C | Syntax::Java => code.partner(at + 1).filter(|end| *end < at + MAX_SPAN)?,
        _ => code.find_outside_brackets(at + 1, &["{", ":"])?,
    };
    let names: Vec<usize> = (at + 1..end)
        .filter(|&it| code.is(it, Kind::Word))
        .collect();
    let [mut low, mut high] = <[usize; 2]>::try_from(names).ok()?;
    let sign = (at..end).find(|&it| ["<", "<=", "!=", ">", ">="].contains(&code.text(it)))?;
    if code.text(sign).starts_with('>') {
        std::mem::swap(&mut low, &mut high);
    }
    Some([(low, "+"), (high, "-")].map(|(name, step)| {
        let mut earlier = (at.saturating_sub(MAX_SPAN)..at).rev();
        let last = earlier.find_map(|it| assigned_value(code, it, code.text(name)))?;
        let moved = format!("{} {step} 1", code.text(last));
        Some(code.replace(Mistake::Bound, last..last + 1, &moved))
    }))
}

/// If this token is the `=` that gives `name` a value, the last token of that value.
fn assigned_value(code: &Code<'_>, at: usize, name: &str) -> Option<usize> {
    if code.text(at) != "=" {
        return None;
    }
    // Python and Rust assign two at once, as in `lo, hi = 1, n` and `(mut lo, mut hi) = (1, n)`.
    let before = (1..=at.min(6)).map(|steps| code.before(at, steps));
    let before: Vec<&str> = before.filter(|it| !["mut", ")"].contains(it)).collect();
    let has_pairs = matches!(code.syntax, Syntax::Python | Syntax::Rust);
    let targets = match before[..] {
        [second, ",", first, ..] if has_pairs => vec![first, second],
        _ => vec![code.before(at, 1)],
    };
    let position = targets.iter().position(|target| *target == name)?;
    let mut start = at + 1 + usize::from(targets.len() == 2 && code.text(at + 1) == "(");
    if position == 1 {
        start = code.find_outside_brackets(start, &[","])? + 1;
    }
    let line_end = (start + 1..start + MAX_SPAN).find(|&it| code.starts_line(it))?;
    let end = code.find_outside_brackets_in(start..line_end, &[",", ";", ")"]);
    Some(end.unwrap_or(line_end) - 1)
}

/// The bounds of a loop that is written as `rep(i, n)` or `rep(i, 0, n)`.
fn loop_macro(code: &Code<'_>, at: usize, found: &mut Vec<Mutation>) {
    let is_loop = LOOP_MACROS.contains(&code.text(at)) && code.before(at, 1) != "define";
    if !is_loop || code.text(at + 1) != "(" || code.text(at + 3) != "," {
        return;
    }
    if code.text(at + 5) == "," {
        found.extend(one_later(code, at + 4));
    }
    found.extend(code.partner(at + 1).and_then(|end| one_earlier(code, end)));
}

/// Lowers the bound that ends before this token. One that ends in `+ 1` has that left out already.
fn one_earlier(code: &Code<'_>, end: usize) -> Option<Mutation> {
    let earlier = format!(" - 1{}", code.text(end));
    let has_one = code.before(end, 2) == "+" && code.before(end, 1) == "1";
    (!has_one).then(|| code.replace(Mistake::Bound, end..end + 1, &earlier))
}

fn rust_range(code: &Code<'_>, at: usize, found: &mut Vec<Mutation>) {
    let Some(other) = counterpart(&[("..", "..=")], code.text(at)) else {
        return;
    };
    let has_end = !["]", ")", "}", "{", ","].contains(&code.text(at + 1));
    if has_end {
        found.push(code.replace(Mistake::Bound, at..at + 1, other));
    }
    if at > 0 {
        found.extend(one_later(code, at - 1));
    }
}

fn python_range(code: &Code<'_>, at: usize, found: &mut Vec<Mutation>) {
    if code.text(at) != "range" || code.text(at + 1) != "(" {
        return;
    }
    let Some(first_end) = code.find_outside_brackets(at + 2, &[",", ")"]) else {
        return;
    };
    let mut stop_end = Some(first_end);
    if code.text(first_end) == ")" {
        found.push(code.replace(Mistake::Bound, at + 1..at + 2, "(1, "));
    } else {
        found.extend(one_later(code, at + 2).filter(|_| first_end == at + 3));
        stop_end = code.find_outside_brackets(first_end + 1, &[",", ")"]);
    }
    found.extend(stop_end.and_then(|end| one_earlier(code, end)));
}
