//! Resets, reductions and other steps that are left out.
//!
//! Removing any statement at all would give many mutants that the first sample catches. So only
//! those that people forget are removed, such as clearing an array between tests, `%=`, a sort or a
//! `break`. The statement must fit on one line, and an empty statement takes its place, so that the
//! code around it still parses.

use std::ops::Range;

use super::code::Code;
use super::{Mistake, Mutation};
use crate::syntax::Syntax;
use crate::syntax::tokens::Kind;

const RESETTING_CALLS: [&str; 6] = ["clear", "memset", "fill", "fill_n", "assign", "reset"];
const ORDERING_CALLS: [&str; 6] = [
    "sort",
    "sort_unstable",
    "stable_sort",
    "swap",
    "reverse",
    "dedup",
];
const RESET_VALUES: [&str; 7] = ["0", "false", "False", "None", "nullptr", "INF", "inf"];

pub fn mutate(code: &Code<'_>, at: usize, found: &mut Vec<Mutation>) {
    if let Some(statement) = statement_from(code, at)
        && let Some(mistake) = mistake_without(code, &statement)
    {
        let nothing = match code.syntax {
            Syntax::Python => "pass",
            Syntax::Rust => "()",
            _ => "",
        };
        found.push(code.replace(mistake, statement, nothing));
    }
}

/// The tokens of the one-line statement that starts here with a name, less its semicolon.
fn statement_from(code: &Code<'_>, at: usize) -> Option<Range<usize>> {
    if !code.is(at, Kind::Word) {
        return None;
    }
    if code.syntax == Syntax::Python {
        if !code.starts_line(at) {
            return None;
        }
        let end = (at + 1..).find(|&next| code.line(next) != code.line(at))?;
        let is_whole = (at..end).all(|one| {
            code.partner(one)
                .is_none_or(|other| (at..end).contains(&other))
        });
        return (is_whole && code.before(end, 1) != ",").then_some(at..end);
    }
    if ![";", "{", "}", ")", "else"].contains(&code.before(at, 1)) {
        return None;
    }
    let end = code.find_outside_brackets(at, &[";", "{"])?;
    (code.text(end) == ";" && code.line(end) == code.line(at)).then_some(at..end)
}

/// The mistake of leaving this statement out, if it is one that people make.
fn mistake_without(code: &Code<'_>, statement: &Range<usize>) -> Option<Mistake> {
    if statement.len() == 1 && ["break", "continue"].contains(&code.text(statement.start)) {
        return Some(Mistake::NoStep);
    }
    let after = end_of_place(code, statement);
    match code.text(after) {
        "%=" => Some(Mistake::NoModulus),
        "(" if RESETTING_CALLS.contains(&code.before(after, 1)) => Some(Mistake::NoReset),
        "(" if ORDERING_CALLS.contains(&code.before(after, 1)) => Some(Mistake::NoStep),
        "=" => {
            let value: String = (after + 1..statement.end).map(|at| code.text(at)).collect();
            let is_reset = RESET_VALUES.contains(&value.as_str())
                || ["-1", "[]", "{}"].contains(&value.as_str());
            is_reset.then_some(Mistake::NoReset)
        }
        _ => None,
    }
}

/// Passes over the first name with its fields and indices, such as `graph[v].edges`.
fn end_of_place(code: &Code<'_>, statement: &Range<usize>) -> usize {
    let mut at = statement.start + 1;
    while at < statement.end {
        match (code.text(at), code.partner(at)) {
            ("." | "::" | "->", _) => at += 2,
            ("[", Some(closing)) => at = closing + 1,
            _ => return at,
        }
    }
    statement.end
}
