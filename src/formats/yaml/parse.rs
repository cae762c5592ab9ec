//! YAML text to a tree of strings, under a budget.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;
use std::{fmt, panic, thread};

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::{MergeKeyPolicy, NonFiniteFloatPolicy, Options, Spanned, UserMessageFormatter};

use crate::text;

// Aliases and constants let a few lines stand for billions of values.
const MAX_NODES: usize = 200_000;
const MAX_DEPTH: usize = 64;
const MAX_TEXT_MIB: usize = 4;
const MAX_TEXT_BYTES: usize = MAX_TEXT_MIB << 20;

const PARSER_STACK_BYTES: usize = 16 << 20;

#[derive(Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    Text(String),
    List(Vec<Rc<Value>>),
    Map(Map),
}

pub struct Map {
    pub pairs: Vec<(String, Rc<Value>)>,
    /// Where its first key is in the source.
    pub start: Option<usize>,
}

/// Maps are equal wherever they were written.
impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.pairs == other.pairs
    }
}

impl Value {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn pairs(&self) -> &[(String, Rc<Value>)] {
        match self {
            Self::Map(map) => &map.pairs,
            _ => &[],
        }
    }
}

/// The first document in `source`.
pub fn document(
    mut source: String,
    constants: &BTreeMap<String, String>,
) -> Result<Rc<Value>, String> {
    for (name, value) in constants {
        let placeholder = format!("{{{{{name}}}}}");
        let growth = source
            .matches(&placeholder)
            .count()
            .saturating_mul(value.len());
        if growth > MAX_TEXT_BYTES.saturating_sub(source.len()) {
            return Err(too_much_text());
        }
        source = source.replace(&placeholder, value);
    }
    if source.is_empty() {
        return Ok(Rc::default());
    }
    let first = documents(&source)?.into_iter().next();
    Ok(first
        .map(|root| to_value(root, &source))
        .unwrap_or_default())
}

/// The parser gets a thread of its own, because at `MAX_DEPTH` it overflows a stack of 2 MiB.
fn documents(source: &str) -> Result<Vec<Spanned<Parsed>>, String> {
    let parse = || serde_saphyr::from_multiple_with_options(source, options()).map_err(explain);
    thread::scope(|scope| {
        let parser = thread::Builder::new()
            .stack_size(PARSER_STACK_BYTES)
            .spawn_scoped(scope, parse)
            .map_err(|cause| cause.to_string())?;
        parser
            .join()
            .unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}

fn options() -> Options {
    serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_nodes: MAX_NODES,
            max_aliases: MAX_NODES,
            max_anchors: MAX_NODES,
            max_depth: MAX_DEPTH,
            max_total_scalar_bytes: MAX_TEXT_BYTES,
            enforce_alias_anchor_ratio: false,
        },
        merge_keys: MergeKeyPolicy::AsOrdinary,
        non_finite_float_policy: NonFiniteFloatPolicy::PassThrough,
        strict_booleans: true,
        allow_numeric_underscores: false,
        lowercase_radix_prefixes_only: true,
        with_snippet: false,
    }
}

fn explain(error: serde_saphyr::Error) -> String {
    match error.budget_breach() {
        Some(serde_saphyr::budget::BudgetBreach::ScalarBytes { .. }) => too_much_text(),
        Some(_) => format!("it is over the limit of {MAX_NODES} values, {MAX_DEPTH} deep"),
        None => text::name(error.render_with_formatter(&UserMessageFormatter)),
    }
}

fn too_much_text() -> String {
    format!(
        "it is over the limit of {MAX_TEXT_MIB} MiB of text, with aliases and constants written out"
    )
}

fn to_value(parsed: Spanned<Parsed>, source: &str) -> Rc<Value> {
    let value = match parsed.value {
        // In capitals it is a word, such as a constant for a C program.
        Parsed::Null => match spelling(parsed.defined.span(), source) {
            Some(word @ ("NULL" | "Null")) => Value::Text(word.to_owned()),
            _ => Value::Null,
        },
        Parsed::Text(text) => Value::Text(text),
        Parsed::Float(number) => {
            let spelling = spelling(parsed.defined.span(), source);
            Value::Text(spelling.map_or_else(|| number.to_string(), str::to_owned))
        }
        Parsed::List(items) => Value::List(
            items
                .into_iter()
                .map(|item| to_value(item, source))
                .collect(),
        ),
        Parsed::Map(pairs) => Value::Map(to_map(pairs, source)),
    };
    Rc::new(value)
}

/// A null key is the empty one, and `<<` brings in the keys of other maps that this one lacks.
fn to_map(parsed: Vec<(Spanned<Parsed>, Spanned<Parsed>)>, source: &str) -> Map {
    let first_key = parsed.first().map(|(key, _)| key.defined.span());
    let start = first_key.and_then(|span| span.byte_offset());
    let mut pairs = Vec::new();
    let mut merged = Vec::new();
    for (key, value) in parsed {
        let value = to_value(value, source);
        match (&*to_value(key, source), &*value) {
            (Value::Text(key), Value::Map(_)) if key == "<<" => merged.push(value),
            (Value::Text(key), Value::List(maps)) if key == "<<" => merged.extend(maps.clone()),
            (Value::Text(key), _) => pairs.push((key.clone(), value)),
            (Value::Null, _) => pairs.push((String::new(), value)),
            _ => {}
        }
    }
    let mut keys: HashSet<String> = pairs.iter().map(|(key, _)| key.clone()).collect();
    for pair in merged.iter().flat_map(|map| map.pairs()) {
        if keys.insert(pair.0.clone()) {
            pairs.push(pair.clone());
        }
    }
    Map {
        pairs,
        start: start.map(|offset| offset as usize),
    }
}

/// `1.0` and `1e-6` may be arguments or constants, which must reach a program as they were written.
fn spelling(span: serde_saphyr::Span, source: &str) -> Option<&str> {
    let start = span.byte_offset()? as usize;
    source.get(start..start + span.byte_len()? as usize)
}

/// A value as the parser gives it, which has lost the spelling of a float.
enum Parsed {
    Null,
    Text(String),
    Float(f64),
    List(Vec<Spanned<Parsed>>),
    Map(Vec<(Spanned<Parsed>, Spanned<Parsed>)>),
}

impl<'de> Deserialize<'de> for Parsed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ParsedVisitor)
    }
}

struct ParsedVisitor;

impl<'de> Visitor<'de> for ParsedVisitor {
    type Value = Parsed;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a YAML value")
    }

    fn visit_unit<E>(self) -> Result<Parsed, E> {
        Ok(Parsed::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Parsed, E> {
        Ok(Parsed::Text(flag.to_string()))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Parsed, E> {
        Ok(Parsed::Text(number.to_string()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Parsed, E> {
        Ok(Parsed::Text(number.to_string()))
    }

    fn visit_i128<E>(self, number: i128) -> Result<Parsed, E> {
        Ok(Parsed::Text(number.to_string()))
    }

    fn visit_u128<E>(self, number: u128) -> Result<Parsed, E> {
        Ok(Parsed::Text(number.to_string()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Parsed, E> {
        Ok(Parsed::Float(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Parsed, E> {
        Ok(Parsed::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Parsed, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            items.push(item);
        }
        Ok(Parsed::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Parsed, A::Error> {
        let mut pairs = Vec::new();
        while let Some(pair) = map.next_entry()? {
            pairs.push(pair);
        }
        Ok(Parsed::Map(pairs))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(source: &str) -> Result<Rc<Value>, String> {
        document(source.to_owned(), &BTreeMap::new())
    }

    #[test]
    fn scalars_keep_their_spelling() {
        for scalar in [
            "1.0", "1e-6", "1.10", "no", "NULL", "1_000", ".inf", "1e999", "-5",
        ] {
            let source = format!("é: {scalar} # note\nb: &b {scalar}\nc: *b");
            let root = parse(&source).unwrap();
            let texts: Vec<_> = root.pairs().iter().map(|pair| pair.1.text()).collect();
            assert_eq!(texts, [Some(scalar); 3]);
        }
    }

    #[test]
    fn expansion_and_depth_are_refused() {
        let long = "x".repeat(100_000);
        let aliases = format!("a: &a [{long}]\nb: [{}]", "*a,".repeat(100));
        let nested = "[".repeat(100) + &"]".repeat(100);
        let constants = BTreeMap::from([("c".to_owned(), long)]);
        let expanded = document("{{c}}".repeat(100), &constants);
        for result in [parse(&aliases), parse(&nested), expanded] {
            assert!(result.err().unwrap().contains("over the limit"));
        }
    }
}
