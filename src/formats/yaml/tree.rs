//! Builds a tree of strings from the YAML parser's events, under a budget.
//!
//! The events are taken directly, and not through serde, which would turn `1.10` into a float and
//! lose its spelling. An alias shares the value of its anchor, but is charged to the budget as a
//! copy, because readers walk it as one.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use granit_parser::{Event, Parser, Span, StrInput, Tag};

use super::is_number_or_boolean;
use crate::text;

// Aliases and constants let a few lines stand for billions of values.
const MAX_NODES: usize = 200_000;
const MAX_DEPTH: usize = 64;
const MAX_TEXT_MIB: usize = 4;
const MAX_TEXT_BYTES: usize = MAX_TEXT_MIB << 20;

#[derive(Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    /// Any other scalar, be it a string, a number or a boolean.
    Text(String),
    List(Vec<Rc<Value>>),
    Map(Map),
}

pub struct Map {
    pub pairs: Vec<(String, Rc<Value>)>,
    /// Where its first key is in the source.
    pub start: Option<usize>,
    /// The line of each key. The pairs that `<<` brought in come last, and have none.
    lines: Vec<usize>,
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

    /// The line of the key of the pair at `index`.
    pub fn line_of(&self, index: usize) -> Option<usize> {
        match self {
            Self::Map(map) => map.lines.get(index).copied(),
            _ => None,
        }
    }
}

/// The first document in `source` that is not empty, with each `{{name}}` replaced by its constant.
pub fn parse(
    mut source: String,
    constants: &BTreeMap<String, String>,
) -> Result<Rc<Value>, String> {
    if !constants.is_empty() {
        source =
            text::with_constants(&source, constants, MAX_TEXT_BYTES).ok_or_else(too_much_text)?;
    }
    let mut builder = TreeBuilder {
        parser: Parser::new_from_str(&source),
        anchors: HashMap::new(),
        nodes: 0,
        text_bytes: 0,
    };
    builder.first_document()
}

struct TreeBuilder<'a> {
    parser: Parser<'a, StrInput<'a>>,
    /// The finished values that have an anchor, by the parser's number for it.
    anchors: HashMap<usize, Rc<Value>>,
    nodes: usize,
    text_bytes: usize,
}

impl<'a> TreeBuilder<'a> {
    /// Later documents are read too, so that an error in them is not passed over.
    fn first_document(&mut self) -> Result<Rc<Value>, String> {
        let mut first = Rc::new(Value::Null);
        while let Some((event, span)) = self.next_event()? {
            if event.is_node() {
                let root = self.value(event, span, 0)?;
                if *first == Value::Null {
                    first = root;
                }
            }
        }
        Ok(first)
    }

    /// `None` at the end of a list, of a map, or of the file.
    fn next_event(&mut self) -> Result<Option<(Event<'a>, Span)>, String> {
        match self.parser.next() {
            None | Some(Ok((Event::SequenceEnd { .. } | Event::MappingEnd { .. }, _))) => Ok(None),
            Some(Ok(event)) => Ok(Some(event)),
            Some(Err(error)) => Err(at(Span::empty(*error.marker()), &error.info())),
        }
    }

    /// The value that `event` starts.
    fn value(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<Rc<Value>, String> {
        if let Some(anchor) = event.alias_id() {
            let Some(value) = self.anchors.get(&anchor).cloned() else {
                return Err(at(span, "an alias is inside the value that it names"));
            };
            self.charge_copy(&value, depth)?;
            return Ok(value);
        }
        check_tag(&event).map_err(|cause| at(span, &cause))?;
        let scalar = event.scalar();
        self.charge(depth, scalar.map_or(0, |(text, _)| text.len()))?;
        let value = if let Some((text, style)) = scalar {
            let value = resolve(text, style.is_plain(), event.tag());
            value.ok_or_else(|| at(span, "a !!binary value is not UTF-8 text in base64"))?
        } else if matches!(event, Event::SequenceStart { .. }) {
            Value::List(self.list(depth + 1)?)
        } else {
            Value::Map(self.map(depth + 1)?)
        };
        let value = Rc::new(value);
        if let Some(anchor) = event.anchor_id() {
            self.anchors.insert(anchor, value.clone());
        }
        Ok(value)
    }

    fn list(&mut self, depth: usize) -> Result<Vec<Rc<Value>>, String> {
        let mut items = Vec::new();
        while let Some((event, span)) = self.next_event()? {
            items.push(self.value(event, span, depth)?);
        }
        Ok(items)
    }

    /// A null key is the empty one, and `<<` brings in the keys of other maps that this one lacks.
    fn map(&mut self, depth: usize) -> Result<Map, String> {
        let mut start = None;
        let mut seen = HashSet::new();
        let mut pairs = Vec::new();
        let mut lines = Vec::new();
        let mut merged = Vec::new();
        while let Some((event, key_span)) = self.next_event()? {
            start = start.or(key_span.start.byte_offset());
            let is_unquoted = event.scalar().is_some_and(|(_, style)| style.is_plain());
            let key = self.value(event, key_span, depth)?;
            let Some((event, span)) = self.next_event()? else {
                return Err(at(key_span, "a key has no value"));
            };
            let value = self.value(event, span, depth)?;
            let key = match &*key {
                Value::Text(text) => text.clone(),
                Value::Null => String::new(),
                // To YAML, a `{{name}}` that has not been replaced is a map with a map for its key.
                Value::List(_) | Value::Map(_) => continue,
            };
            // To YAML, `a` and `"a"` are one key, but `1` and `"1"` are two.
            let is_string = !is_unquoted || !(key.is_empty() || is_number_or_boolean(&key));
            if !seen.insert((key.clone(), is_string)) {
                let cause = format!("the key `{key}` is there twice; remove one");
                return Err(at(key_span, &cause));
            }
            match &*value {
                Value::Map(_) if key == "<<" => merged.push(value),
                Value::List(maps) if key == "<<" => merged.extend_from_slice(maps),
                _ => {
                    pairs.push((key, value));
                    lines.push(key_span.start.line());
                }
            }
        }
        let mut keys: HashSet<String> = pairs.iter().map(|(key, _)| key.clone()).collect();
        for pair in merged.iter().flat_map(|map| map.pairs()) {
            if keys.insert(pair.0.clone()) {
                pairs.push(pair.clone());
            }
        }
        Ok(Map {
            pairs,
            start,
            lines,
        })
    }

    /// Counts one value against the budget.
    fn charge(&mut self, depth: usize, text_bytes: usize) -> Result<(), String> {
        self.nodes += 1;
        self.text_bytes += text_bytes;
        if self.nodes > MAX_NODES || depth > MAX_DEPTH {
            return Err(format!(
                "it is over the limit of {MAX_NODES} values, {MAX_DEPTH} deep"
            ));
        }
        if self.text_bytes > MAX_TEXT_BYTES {
            return Err(too_much_text());
        }
        Ok(())
    }

    /// Counts `value` and all that it holds, as if it were written out again.
    fn charge_copy(&mut self, value: &Value, depth: usize) -> Result<(), String> {
        self.charge(depth, value.text().map_or(0, str::len))?;
        if let Value::List(items) = value {
            for item in items {
                self.charge_copy(item, depth + 1)?;
            }
        }
        for (key, inner) in value.pairs() {
            self.charge(depth + 1, key.len())?;
            self.charge_copy(inner, depth + 1)?;
        }
        Ok(())
    }
}

/// `cause` with its place. It may quote the user's text.
fn at(span: Span, cause: &str) -> String {
    let line = span.start.line();
    let column = span.start.col() + 1;
    format!("line {line}, column {column}: {}", text::name(cause))
}

fn too_much_text() -> String {
    format!(
        "it is over the limit of {MAX_TEXT_MIB} MiB of text, with aliases and constants written out"
    )
}

/// Refuses a value that is not of the type that its tag states. A judge's parser refuses it too, or
/// reads it as another value: `!!null 5` is no number there. A tag of another kind says nothing.
fn check_tag(event: &Event<'_>) -> Result<(), String> {
    let Some(kind) = event.tag().and_then(standard_type) else {
        return Ok(());
    };
    let text = event.scalar().map(|(text, _)| text);
    let is_list = matches!(event, Event::SequenceStart { .. });
    let (fits, expected) = match kind.as_str() {
        "str" | "binary" => (text.is_some(), "a single value"),
        "int" => (text.and_then(decimal).is_some(), "an integer such as 12"),
        "float" => (text.is_some_and(is_float), "a number such as 1.5"),
        "bool" => (
            matches!(
                text,
                Some("true" | "True" | "TRUE" | "false" | "False" | "FALSE")
            ),
            "true or false",
        ),
        "null" => (
            matches!(text, Some("" | "~" | "null" | "Null" | "NULL")),
            "null",
        ),
        "seq" => (is_list, "a list"),
        "map" => (text.is_none() && !is_list, "lines of `key: value`"),
        _ => return Ok(()),
    };
    if !fits {
        return Err(format!(
            "expected {expected} after !!{kind}; change the value, or remove the tag"
        ));
    }
    Ok(())
}

/// The `int` of `!!int`. A tag that is not one of YAML's own has none.
fn standard_type(tag: &Tag) -> Option<String> {
    tag.suffix_in_namespace("tag:yaml.org,2002:")
        .map(String::from)
}

/// YAML writes `.inf` and `.nan` where Rust reads `inf` and `nan`.
fn is_float(text: &str) -> bool {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text).to_lowercase();
    if unsigned.starts_with(char::is_alphabetic) {
        return false;
    }
    unsigned == ".inf"
        || unsigned == ".nan"
        || text.parse::<f64>().is_ok()
        || decimal(text).is_some()
}

/// What a scalar means. Booleans and integers get their usual spelling, and all else keeps its own.
fn resolve(text: &str, is_unquoted: bool, tag: Option<&Tag>) -> Option<Value> {
    let kind = tag.and_then(standard_type);
    let is_string = match kind.as_deref() {
        Some("binary") => return from_base64(text).map(Value::Text),
        Some("null" | "bool" | "int") => false,
        Some("str") => true,
        _ => !is_unquoted || tag.is_some_and(|tag| tag.original() == "!"),
    };
    let text = match text {
        _ if is_string => text.to_owned(),
        // `NULL` is not among these, since it may be a constant for a C program.
        "" | "~" | "null" => return Some(Value::Null),
        "True" | "TRUE" | "False" | "FALSE" => text.to_lowercase(),
        _ => decimal(text).unwrap_or_else(|| text.to_owned()),
    };
    Some(Value::Text(text))
}

/// An integer such as `+5` or `0x1F` in plain digits. One such as `007` is more likely a name.
fn decimal(text: &str) -> Option<String> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        Some((start, _)) if start.starts_with('0') => return None,
        _ => (10, unsigned),
    };
    if digits.starts_with(['+', '-']) {
        return None;
    }
    let magnitude = u128::from_str_radix(digits, radix).ok()?;
    let is_negative = text.starts_with('-') && magnitude != 0;
    let sign = if is_negative { "-" } else { "" };
    Some(format!("{sign}{magnitude}"))
}

/// Python writes a string of bytes in this way.
fn from_base64(text: &str) -> Option<String> {
    const DIGITS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let mut bytes = Vec::new();
    let mut bits = 0_usize;
    let mut bit_count = 0;
    for digit in text
        .split_whitespace()
        .flat_map(|line| line.trim_end_matches('=').chars())
    {
        bits = bits << 6 | DIGITS.find(digit)?;
        bit_count += 6;
        if bit_count >= 8 {
            bit_count -= 8;
            bytes.push((bits >> bit_count) as u8);
        }
    }
    // One digit too many for a whole byte means that the text was cut short.
    String::from_utf8(bytes).ok().filter(|_| bit_count < 6)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(source: &str) -> Result<Rc<Value>, String> {
        parse(source.to_owned(), &BTreeMap::new())
    }

    #[test]
    fn scalars_keep_their_spelling() {
        for scalar in [
            "1.0", "1e-6", "1.10", "no", "NULL", "1_000", ".inf", "1e999", "-5", "007",
        ] {
            let source = format!("é: {scalar} # note\nb: &b {scalar}\nc: *b");
            let root = read(&source).unwrap();
            let texts: Vec<_> = root.pairs().iter().map(|pair| pair.1.text()).collect();
            assert_eq!(texts, [Some(scalar); 3]);
        }
    }

    #[test]
    fn a_scalar_is_resolved_unless_it_is_quoted() {
        for (source, wanted) in [
            ("0x1F", Some("31")),
            ("-0o17", Some("-15")),
            ("+5", Some("5")),
            ("-0", Some("0")),
            ("TRUE", Some("true")),
            ("~", None),
            ("'0x1F'", Some("0x1F")),
            ("!!str null", Some("null")),
            ("!!binary MSAyCg==", Some("1 2\n")),
        ] {
            assert_eq!(read(source).unwrap().text(), wanted, "{source}");
        }
    }

    #[test]
    fn a_tag_must_fit_its_value() {
        for (tag, fitting, others) in [
            ("int", ["'5'", "-0x1F"], ["abc", "1.5", "010", "[1]"]),
            ("float", ["1e-6", "-.inf"], ["abc", "nan", "", "1_0.5"]),
            ("bool", ["false", "TRUE"], ["maybe", "yes", "1", "{}"]),
            ("null", ["", "~"], ["5", "none", "[]", "{}"]),
            ("seq", ["[]", "[a]"], ["a", "", "{}", "{a: 1}"]),
            ("map", ["{}", "{a: 1}"], ["a", "", "[]", "[a]"]),
            ("str", ["5", ""], ["[]", "[a]", "{}", "{a: 1}"]),
        ] {
            let tagged = |value| read(&format!("a: !own 1\nb: !!{tag} {value}"));
            for value in fitting {
                assert!(tagged(value).is_ok(), "!!{tag} {value}");
            }
            for value in others {
                let error = tagged(value).err().unwrap();
                assert!(error.starts_with("line 2,"), "{error}");
                assert!(error.ends_with("remove the tag"), "{error}");
            }
        }
    }

    #[test]
    fn keys_of_different_types_are_no_duplicates() {
        assert_eq!(
            read("{1: a, '1': b, ~: c, '': d}").unwrap().pairs().len(),
            4
        );
    }

    #[test]
    fn an_error_names_its_line() {
        for source in [
            "a: 1\n'a': 2",
            "a: 1\nb: &b [*b]",
            "a: 1\nb: ]",
            "a: 1\nb: *c",
        ] {
            let error = read(source).err().unwrap();
            assert!(error.starts_with("line 2,"), "{source}: {error}");
        }
    }

    #[test]
    fn expansion_and_depth_are_refused() {
        let long = "x".repeat(100_000);
        let aliases = format!("a: &a [{long}]\nb: [{}]", "*a,".repeat(100));
        let nested = "[".repeat(100) + &"]".repeat(100);
        let (open, close) = ("[".repeat(40), "]".repeat(40));
        let nested_aliases = format!("a: &a {open}{close}\nb: {open}*a{close}");
        let constants = BTreeMap::from([("c".to_owned(), long)]);
        let expanded = parse("{{c}}".repeat(100), &constants);
        for result in [
            read(&aliases),
            read(&nested),
            read(&nested_aliases),
            expanded,
        ] {
            assert!(result.err().unwrap().contains("over the limit"));
        }
    }
}
