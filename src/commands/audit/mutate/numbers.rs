//! Types that are too narrow, constants that are too small, and a modulus that is left out.
//!
//! These mistakes show only on large inputs, which weak cases tend to lack. Nothing here knows a
//! variable's type or purpose, so a type is known by its usual names, and a size or a modulus by
//! its value and the tokens around it. A type is narrowed both in each place alone, and everywhere
//! at once.

use std::collections::BTreeMap;
use std::ops::Range;

use super::code::{Code, MAX_SPAN};
use super::{Mistake, Mutation};
use crate::syntax::Syntax;
use crate::syntax::tokens::{self, Kind};

/// A number below this is more likely part of the method than a size or an infinity.
const LEAST_SIZE: f64 = 100.0;
const USUAL_MODULI: [f64; 3] = [998_244_353.0, 1_000_000_007.0, 1_000_000_009.0];
/// A number above this stands for infinity, and the usual mistake is the one that fits 32 bits.
const LARGEST_32_BIT: f64 = 4_294_967_295.0;

pub fn mutate(code: &Code<'_>, at: usize, found: &mut Vec<Mutation>) {
    if let Some((tokens, narrow)) = narrow_type(code, at) {
        found.push(code.replace(Mistake::NarrowType, tokens, narrow));
    }
    found.extend(narrow_literal(code, at));
    found.extend(smaller_constant(code, at));
    found.extend(without_modulus(code, at));
}

/// One mutation for each wide type, which narrows it wherever it stands. In Rust and Java, the
/// change of a single place seldom compiles.
pub fn narrow_everywhere(code: &Code<'_>) -> Vec<Mutation> {
    let mut by_type: BTreeMap<&str, Mutation> = BTreeMap::new();
    for at in code.live_tokens() {
        let Some((tokens, narrow)) = narrow_type(code, at) else {
            continue;
        };
        match by_type.get_mut(code.text(at)) {
            Some(mutation) => mutation.edits.push(code.edit(tokens, narrow)),
            None => {
                let mutation = code.replace(Mistake::NarrowType, tokens, narrow);
                by_type.insert(code.text(at), mutation);
            }
        }
    }
    // An alias such as `ll` is narrowed everywhere by the one change to its definition.
    by_type.retain(|name, _| {
        code.syntax != Syntax::C || ["long", "double"].contains(name) || name.ends_with("_t")
    });
    by_type.into_values().collect()
}

/// The tokens of the wide type that starts here, and the narrower one.
fn narrow_type(code: &Code<'_>, at: usize) -> Option<(Range<usize>, &'static str)> {
    let narrow = match (code.syntax, code.text(at)) {
        (Syntax::C, "long") => return narrow_long(code, at),
        (Syntax::C, _) if is_alias_definition(code, at) => return None,
        (Syntax::C, "ll" | "LL" | "lint" | "i64" | "int64_t") => "int",
        (Syntax::C, "ull" | "ULL" | "u64" | "uint64_t") => "unsigned",
        (Syntax::C, "__int128" | "__int128_t") => "long long",
        (Syntax::C, "__uint128_t") => "unsigned long long",
        (Syntax::C, "double") if code.before(at, 1) != "long" => "float",
        (Syntax::Java, "long") => "int",
        (Syntax::Java, "Long") => "Integer",
        (Syntax::Rust, "i64") => "i32",
        (Syntax::Rust, "u64") => "u32",
        (Syntax::Rust, "i128") => "i64",
        (Syntax::Rust, "u128") => "u64",
        (Syntax::Rust, "f64") => "f32",
        _ => return None,
    };
    Some((at..at + 1, narrow))
}

fn narrow_long(code: &Code<'_>, at: usize) -> Option<(Range<usize>, &'static str)> {
    if code.before(at, 1) == "long" {
        return None;
    }
    if code.text(at + 1) == "double" {
        return Some((at..at + 2, "double"));
    }
    let mut end = at + 1;
    for word in ["long", "int"] {
        end += usize::from(code.text(end) == word);
    }
    Some((at..end, "int"))
}

fn is_alias_definition(code: &Code<'_>, at: usize) -> bool {
    ["using", "define"].contains(&code.before(at, 1))
        || code.text(at + 1) == ";"
        || code.before(at, 1) == "::"
}

/// `1LL * a * b` becomes `1 * a * b`.
fn narrow_literal(code: &Code<'_>, at: usize) -> Option<Mutation> {
    let literal = code.text(at);
    let is_widening = ["*", "<<"].contains(&code.text(at + 1)) || code.before(at, 1) == "*";
    let narrow = literal.trim_end_matches(['l', 'L']);
    let is_wide = code.is(at, Kind::Number) && narrow != literal;
    (is_wide && is_widening).then(|| code.replace(Mistake::NarrowType, at..at + 1, narrow))
}

/// The whole numbers that `source` spells out in decimal, each with both signs.
pub fn constants(source: &[u8], syntax: Syntax) -> Vec<i128> {
    let mut constants = Vec::new();
    for token in tokens::pieces(source, syntax).filter(|token| token.kind == Kind::Number) {
        let digits = digits_of(token.text(source));
        let rounded = || digits.parse::<f64>().ok().map(|value| value as i128);
        if let Some(value) = digits.parse().ok().or_else(rounded) {
            constants.extend([value, -value]);
        }
    }
    constants
}

/// A literal without its suffix and its separators.
fn digits_of(literal: &str) -> String {
    let end = literal.find(['l', 'L', 'u', 'U', 'i']);
    literal[..end.unwrap_or(literal.len())].replace(['_', '\''], "")
}

/// The size of an array or a named constant is halved, and an infinity is made too small.
fn smaller_constant(code: &Code<'_>, at: usize) -> Option<Mutation> {
    if !code.is(at, Kind::Number) {
        return None;
    }
    let value: f64 = digits_of(code.text(at)).parse().ok()?;
    let is_defined = code.before(at, 2) == "define";
    let is_size = ["[", "=", ";", "(", "*", "<"].contains(&code.before(at, 1)) || is_defined;
    let names_modulus = (1..=3).any(|steps| code.before(at, steps).to_lowercase().contains("mod"));
    if !is_size || names_modulus || USUAL_MODULI.contains(&value) {
        return None;
    }
    let smaller = if value > LARGEST_32_BIT {
        "1000000000".to_owned()
    } else if value >= LEAST_SIZE {
        format!("{}", (value / 2.0).floor())
    } else if code.text(at + 1) == "<<" || value < 16.0 || !is_named_constant(code, at) {
        return None;
    } else {
        // A constant of this size is most often a number of bits or of levels.
        format!("{}", (value * 0.75).floor())
    };
    Some(code.replace(Mistake::SmallConstant, at..at + 1, &smaller))
}

fn is_named_constant(code: &Code<'_>, at: usize) -> bool {
    let name = if code.before(at, 1) == "=" {
        code.before(at, 2)
    } else {
        code.before(at, 1)
    };
    name == "[" || name.starts_with(|first: char| first.is_ascii_uppercase())
}

/// `x % MOD` becomes `x`. A remainder by a small number is part of the method, and stays.
fn without_modulus(code: &Code<'_>, at: usize) -> Option<Mutation> {
    let is_format = at > 0 && code.is(at - 1, Kind::Text);
    if code.text(at) != "%" || is_format || code.before(at, 1) == "operator" {
        return None;
    }
    let end = match code.text(at + 1) {
        "(" => code.partner(at + 1).filter(|end| end - at <= MAX_SPAN)?,
        number if code.is(at + 1, Kind::Number) && number.len() > 3 => at + 1,
        _ if code.is(at + 1, Kind::Word) => at + 1,
        _ => return None,
    };
    let goes_on = ["(", "[", ".", "::", "->"].contains(&code.text(end + 1));
    (!goes_on).then(|| code.remove(Mistake::NoModulus, at..end + 1))
}
