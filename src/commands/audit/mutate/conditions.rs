//! Special cases that are left out: a whole condition, or one clause of it.
//!
//! Only finding a condition's tokens depends on the language. The condition is then made false, as
//! if its branch had never been written, and each clause outside brackets is dropped in turn. A
//! `while` only loses clauses, since a loop that never runs is not a forgotten special case.

use std::ops::Range;

use super::code::{Code, MAX_SPAN};
use super::{Mistake, Mutation};
use crate::syntax::Syntax;

const CONNECTIVES: [&str; 4] = ["&&", "||", "and", "or"];
/// What may stand just before the condition of a `?`, apart from an assignment.
const BEFORE_TERNARY: [&str; 9] = ["return", "(", "[", "{", "}", ",", ";", ":", "?"];

pub fn mutate(code: &Code<'_>, at: usize, found: &mut Vec<Mutation>) {
    let is_short = |tokens: &Range<usize>| (1..=MAX_SPAN).contains(&tokens.len());
    let Some(condition) = condition(code, at).filter(is_short) else {
        return;
    };
    if code.text(at) != "while" {
        found.extend(always_false(code, condition.clone()));
    }
    without_each_clause(code, condition, found);
}

/// The tokens of the condition that belongs to this keyword or `?`.
fn condition(code: &Code<'_>, at: usize) -> Option<Range<usize>> {
    let start = at + 1;
    match (code.syntax, code.text(at)) {
        (Syntax::C | Syntax::Java, "if" | "while") if code.text(start) == "(" => {
            Some(start + 1..code.partner(start)?)
        }
        (Syntax::C | Syntax::Java, "?") => Some(start_of_ternary(code, at)?..at),
        (Syntax::Rust, "if" | "while") if code.text(start) != "let" => {
            Some(start..code.find_outside_brackets(start, &["{", "=>"])?)
        }
        (Syntax::Python, "if" | "elif" | "while") if code.text(start) != "__name__" => {
            let end = if code.starts_line(at) { ":" } else { "else" };
            Some(start..code.find_outside_brackets(start, &[end])?)
        }
        _ => None,
    }
}

/// The first token of the condition before a `?`, if that is on the same line.
fn start_of_ternary(code: &Code<'_>, question_mark: usize) -> Option<usize> {
    let mut start = question_mark;
    loop {
        let last = start.checked_sub(1)?;
        let word = code.text(last);
        let is_assignment = word.ends_with('=') && !["==", "!=", "<=", ">="].contains(&word);
        if is_assignment || BEFORE_TERNARY.contains(&word) {
            return Some(start);
        }
        if code.line(last) != code.line(question_mark) || question_mark - last > MAX_SPAN {
            return None;
        }
        start = code.partner(last).unwrap_or(last).min(last);
    }
}

fn always_false(code: &Code<'_>, condition: Range<usize>) -> Option<Mutation> {
    let never = match code.syntax {
        Syntax::C => "0",
        Syntax::Python => "False",
        _ => "false",
    };
    let first = code.text(condition.start);
    let is_so_already = condition.len() == 1 && ["0", "false", "False"].contains(&first);
    (!is_so_already).then(|| code.replace(Mistake::NoSpecialCase, condition, never))
}

/// Makes one mutation for each clause of a condition, which leaves that clause out: `a && b` gives
/// `b` and `a`.
fn without_each_clause(code: &Code<'_>, condition: Range<usize>, found: &mut Vec<Mutation>) {
    let next_connective = |from: usize| {
        let connective = code.find_outside_brackets_in(from..condition.end, &CONNECTIVES);
        connective.unwrap_or(condition.end)
    };
    let mut start = next_connective(condition.start);
    if start + 1 >= condition.end {
        return;
    }
    // Taking the second clause's first token along leaves no stray blank before it.
    let through_second = condition.start..start + 2;
    let kept = code.text(start + 1);
    if !kept.is_empty() && !kept.contains('\n') {
        found.push(code.replace(Mistake::NoClause, through_second, kept));
    }
    while start < condition.end {
        let end = next_connective(start + 1);
        found.push(code.remove(Mistake::NoClause, start..end));
        start = end;
    }
}
