//! Comparisons and bounds that are off by one, and functions taken for their opposites.

use super::code::Code;
use super::tokens::Kind;
use super::{Mistake, Mutation, Syntax};

const COMPARISONS: [(&str, &str); 2] = [("<", "<="), (">", ">=")];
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
    match code.syntax {
        Syntax::C | Syntax::Java => found.extend(loop_start(code, at)),
        Syntax::Rust => rust_range(code, at, found),
        Syntax::Python => python_range(code, at, found),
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
    // A stop that ends in `+ 1` has that left out already.
    if let Some(end) = stop_end.filter(|&end| code.before(end, 1) != "1") {
        let earlier = format!(" - 1{}", code.text(end));
        found.push(code.replace(Mistake::Bound, end..end + 1, &earlier));
    }
}
