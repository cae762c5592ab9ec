//! Reads users' YAML files, leniently as to form and strictly as to values.
//!
//! A format's reader fills its own structs straight from a [`Section`], one key at a time:
//! `yaml.get("limits").get("memory").number()?`. Each accessor gives `None` for a key that is
//! absent or has no value, and an error that names the file, the key and the line for a value that
//! does not fit.
//!
//! Nothing is derived with serde, because the files do not have one shape. Real packages write
//! `"256"` for `256` and `a b` for `[a, b]`, many keys have several forms or two names, and an
//! argument such as `1.0` must reach a program as it was spelt. So every scalar is kept as text
//! until a reader says what it wants.

mod tree;

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use crate::fs::file::{exists, read_text};
use crate::model::units::MIB;
use crate::model::{Context, Error, Result, fail};
use crate::text::{self, suggestion};
use tree::Value;

/// A file or a part of one, with the place it came from. An absent file or key is an empty section.
#[derive(Clone)]
pub struct Section {
    file: Rc<Path>,
    source: Rc<str>,
    /// The keys that lead here, joined by dots.
    keys: String,
    /// The line of the last key, where that is known.
    line: Option<usize>,
    /// Whether the lines that were parsed are the file's. Those of a part that is parsed anew are
    /// not.
    has_file_lines: bool,
    value: Rc<Value>,
}

impl Section {
    pub fn read(file: &Path) -> Result<Self> {
        Self::read_with_constants(file, &BTreeMap::new())
    }

    /// Replaces each `{{name}}` in the file before it is parsed.
    pub fn read_with_constants(file: &Path, constants: &BTreeMap<String, String>) -> Result<Self> {
        let empty = Self {
            file: file.into(),
            source: Rc::default(),
            keys: String::new(),
            line: None,
            has_file_lines: false,
            value: Rc::default(),
        };
        let mut section = empty.parse(read_source(file)?, constants)?;
        // A constant of several lines moves all that follows it.
        section.has_file_lines = !constants.values().any(|value| value.contains('\n'));
        Ok(section)
    }

    /// The map as [`Self::read_with_constants`] would read it from a file of its own.
    pub fn with_constants(&self, constants: &BTreeMap<String, String>) -> Result<Self> {
        if constants.is_empty() || !self.is_map() {
            return Ok(self.clone());
        }
        self.parse(self.to_document(), constants)
    }

    /// The map that this section's text spells out.
    pub fn text_as_map(&self) -> Result<Self> {
        self.parse(self.required_text()?, &BTreeMap::new())
    }

    /// The map in `source`, under this section's name.
    fn parse(&self, source: String, constants: &BTreeMap<String, String>) -> Result<Self> {
        let section = Self {
            source: source.as_str().into(),
            value: tree::parse(source, constants).cannot_at("parse", &self.file)?,
            has_file_lines: false,
            ..self.clone()
        };
        section.expect_map()?;
        Ok(section)
    }

    pub fn get(&self, key: &str) -> Self {
        match self.value.pairs().iter().position(|(name, _)| name == key) {
            Some(index) => self.value_of_pair(index),
            None => self.child(key, Rc::default()),
        }
    }

    /// For a key that has two names.
    pub fn or(self, other: Self) -> Self {
        if self.is_present() { self } else { other }
    }

    /// The pairs in the file's order, for a map whose keys the user chooses.
    pub fn entries(&self) -> Vec<(String, Self)> {
        let pairs = self.value.pairs().iter().enumerate();
        pairs
            .map(|(index, (key, _))| (key.clone(), self.value_of_pair(index)))
            .collect()
    }

    fn value_of_pair(&self, index: usize) -> Self {
        let (key, value) = &self.value.pairs()[index];
        Self {
            line: self.value.line_of(index).filter(|_| self.has_file_lines),
            ..self.child(key, value.clone())
        }
    }

    /// The items of a list, numbered from 1 in messages. Any other value is a list of one.
    pub fn items(&self) -> Vec<Self> {
        match &*self.value {
            Value::Null => Vec::new(),
            Value::List(items) => (1..)
                .zip(items)
                .map(|(number, item): (usize, _)| self.child(&number.to_string(), item.clone()))
                .collect(),
            _ => vec![self.clone()],
        }
    }

    fn child(&self, key: &str, value: Rc<Value>) -> Self {
        let keys = if self.keys.is_empty() {
            key.to_owned()
        } else {
            format!("{}.{key}", self.keys)
        };
        Self {
            file: self.file.clone(),
            source: self.source.clone(),
            keys,
            line: None,
            has_file_lines: self.has_file_lines,
            value,
        }
    }

    pub fn is_present(&self) -> bool {
        !matches!(*self.value, Value::Null)
    }

    pub fn is_map(&self) -> bool {
        matches!(*self.value, Value::Map(_))
    }

    pub fn is_list(&self) -> bool {
        matches!(*self.value, Value::List(_))
    }

    /// Whether the key is there, even with no value.
    pub fn has(&self, key: &str) -> bool {
        self.value.pairs().iter().any(|(name, _)| name == key)
    }

    /// Refuses a single value or a list, which would otherwise read as a map with no keys.
    pub fn expect_map(&self) -> Result<()> {
        if self.is_present() && !self.is_map() {
            return Err(self.expected("lines of `key: value`"));
        }
        Ok(())
    }

    /// Any scalar, as text.
    pub fn text(&self) -> Result<Option<String>> {
        if !self.is_present() {
            return Ok(None);
        }
        self.required_text().map(Some)
    }

    pub fn required_text(&self) -> Result<String> {
        let text = self.value.text().map(str::to_owned);
        text.ok_or_else(|| self.expected("a single value"))
    }

    /// A finite number, whether it is quoted or not.
    pub fn number(&self) -> Result<Option<f64>> {
        let Some(text) = self.text()? else {
            return Ok(None);
        };
        match text.parse::<f64>() {
            Ok(number) if number.is_finite() => Ok(Some(number)),
            _ => Err(self.expected("a number")),
        }
    }

    pub fn boolean(&self) -> Result<Option<bool>> {
        match self.text()?.as_deref() {
            None => Ok(None),
            Some("true" | "True" | "yes") => Ok(Some(true)),
            Some("false" | "False" | "no") => Ok(Some(false)),
            Some(_) => Err(self.expected("true or false")),
        }
    }

    /// A list of scalars, or one string of words.
    pub fn words(&self) -> Result<Option<Vec<String>>> {
        let Value::List(items) = &*self.value else {
            let split = |text: String| text.split_whitespace().map(str::to_owned).collect();
            return Ok(self.text()?.map(split));
        };
        let mut words = Vec::new();
        for item in items {
            match item.text() {
                Some(word) => words.push(word.to_owned()),
                None => return Err(self.expected("a list of strings")),
            }
        }
        Ok(Some(words))
    }

    /// The meaning that `choices` gives to the section's text.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<Option<T>> {
        let text = self.text()?;
        text.map(|text| self.meaning(&text, choices)).transpose()
    }

    /// The meaning that `choices` gives to `word`, which was read from this section.
    pub fn meaning<T: Copy>(&self, word: &str, choices: &[(&str, T)]) -> Result<T> {
        let mut names = Vec::new();
        for &(name, meaning) in choices {
            if name == word {
                return Ok(meaning);
            }
            names.push(name);
        }
        Err(self.expected(&format!("one of {}", names.join(", "))))
    }

    /// The entries whose keys are not among `known`.
    pub fn unknown_entries(&self, known: &[&str]) -> Vec<(String, Self)> {
        let mut entries = self.entries();
        entries.retain(|(key, _)| !known.contains(&key.as_str()));
        entries
    }

    pub fn warn_about_unknown_keys(&self, known: &[&str], warnings: &mut Vec<String>) {
        for (key, section) in self.unknown_entries(known) {
            let place = section.place();
            let suggestion = suggestion(&key, known.iter().copied());
            warnings.push(format!("{place}: unknown key, ignored{suggestion}"));
        }
    }

    /// `file: key`, to start a message.
    pub fn place(&self) -> String {
        let file = text::path(&self.file);
        if self.keys.is_empty() {
            return file;
        }
        format!("{file}: {}", text::name(&self.keys))
    }

    pub fn expected(&self, what: &str) -> Error {
        let mut message = format!("{}: expected {what}", self.place());
        if let Some(line) = self.line {
            message += &format!(" (line {line})");
        }
        Error::Invalid(message)
    }

    /// Whether both hold the same values, whatever their comments and layout.
    pub fn means_the_same_as(&self, other: &Self) -> bool {
        self.value == other.value
    }

    /// A map as the text of a file of its own. That is the user's own text, with its comments, if
    /// it reads back as the map. One that needs an anchor from elsewhere does not, and becomes
    /// JSON.
    pub fn to_document(&self) -> String {
        if let Value::Map(map) = &*self.value
            && let Some(start) = map.start
            && let Some((before, rest)) = self.source.split_at_checked(start)
            && let Some(text) = block(before, rest).or_else(|| braces(before, rest))
            && tree::parse(text.clone(), &BTreeMap::new()).is_ok_and(|read| read == self.value)
        {
            return text;
        }
        json(&self.value) + "\n"
    }
}

/// An absent file reads as an empty one.
fn read_source(file: &Path) -> Result<String> {
    if !exists(file) {
        let misnamed = file.with_extension("yml");
        if misnamed.exists() {
            let misnamed = text::path(&misnamed);
            fail!("{misnamed} would be ignored; rename it to end in .yaml");
        }
        return Ok(String::new());
    }
    read_text(file, MIB)
}

/// The lines that are indented as far as the first key, which starts `rest`.
fn block(before: &str, rest: &str) -> Option<String> {
    let indent = before.rsplit('\n').next()?;
    if indent.bytes().any(|byte| byte != b' ') {
        return None;
    }
    let mut lines = rest.lines();
    let mut text = format!("{}\n", lines.next()?);
    for line in lines {
        match line.strip_prefix(indent) {
            Some(inner) => text.push_str(inner),
            None if line.trim().is_empty() => {}
            None => break,
        }
        text.push('\n');
    }
    Some(text)
}

/// The text from the brace that ends `before` to the one that closes it.
fn braces(before: &str, rest: &str) -> Option<String> {
    if !before.trim_end().ends_with('{') {
        return None;
    }
    let mut depth = 1;
    for (index, brace) in rest.match_indices(['{', '}']) {
        depth += if brace == "{" { 1 } else { -1 };
        if depth == 0 {
            return Some(format!("{{{}}}\n", &rest[..index]));
        }
    }
    None
}

/// JSON is YAML too. It is joined here, since `serde_json` would sort keys and respell numbers.
fn json(value: &Value) -> String {
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    match value {
        Value::Null => "null".to_owned(),
        Value::Text(text) => quoted(text),
        Value::List(items) => {
            let items: Vec<String> = items.iter().map(|item| json(item)).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Map(map) => {
            let mut pairs = Vec::new();
            for (key, value) in &map.pairs {
                // Scores and booleans must not become text, as arguments in a list must.
                let written = match value.text() {
                    Some(text) if is_number_or_boolean(text) => text.to_owned(),
                    _ => json(value),
                };
                pairs.push(format!("{}: {written}", quoted(key)));
            }
            format!("{{{}}}", pairs.join(", "))
        }
    }
}

fn is_number_or_boolean(text: &str) -> bool {
    let is_number = text
        .parse::<f64>()
        .is_ok_and(|number| number.to_string() == text);
    is_number || text == "true" || text == "false"
}

#[cfg(test)]
mod tests {
    use super::*;

    fn section(source: &str) -> Section {
        let empty = Section::read(Path::new("absent/a.yaml")).unwrap();
        empty.parse(source.to_owned(), &BTreeMap::new()).unwrap()
    }

    #[test]
    fn a_value_may_have_any_form_that_fits() {
        let yaml = section("n: '256'\nline: a  1.0\nlist: [a, 1.0]\non: yes\nempty:");
        assert_eq!(yaml.get("n").number().unwrap(), Some(256.0));
        assert_eq!(yaml.get("line").words().unwrap().unwrap(), ["a", "1.0"]);
        assert_eq!(yaml.get("list").words().unwrap().unwrap(), ["a", "1.0"]);
        assert_eq!(yaml.get("on").boolean().unwrap(), Some(true));
        assert_eq!(yaml.get("empty").number().unwrap(), None);
    }

    #[test]
    fn a_value_that_does_not_fit_is_named_by_its_key() {
        let value = section("a: {b: lots}").get("a").get("b");
        let error = value.number().unwrap_err().to_string();
        assert!(error.ends_with("a.yaml: a.b: expected a number"), "{error}");
        let error = value.choice(&[("x", 1), ("y", 2)]).unwrap_err().to_string();
        assert!(error.ends_with("a.b: expected one of x, y"), "{error}");
    }

    #[test]
    fn an_inner_map_keeps_its_text_or_at_least_its_meaning() {
        for (source, wanted) in [
            (
                "m:\n  a: ['1'] # é\n  b:\n    - x\nz: 1",
                "a: ['1'] # é\nb:\n  - x\n",
            ),
            ("m:\r\n  a: 1\r\n  b: 2\r\n", "a: 1\nb: 2\n"),
            ("m: {a: {b: 1}} # note", "{a: {b: 1}}\n"),
            (
                "x: &x {a: 1}\nm:\n  <<: *x\n  b: ['2']",
                "{\"b\": [\"2\"], \"a\": 1}\n",
            ),
        ] {
            assert_eq!(section(source).get("m").to_document(), wanted);
        }
    }
}
