//! A package's YAML files, read leniently as to form and strictly as to values.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::{Yaml, YamlLoader};

use crate::formats::suggestion;
use crate::model::units::MIB;
use crate::model::{Context, Error, Result, fail};
use crate::text;

const MAX_NODES: usize = 200_000;
const MAX_DEPTH: usize = 64;

/// A value and the place it came from. An absent file or key is an absent value.
#[derive(Clone)]
pub struct Node {
    file: PathBuf,
    key: String,
    value: Yaml,
}

impl Node {
    pub fn read(file: &Path, constants: &BTreeMap<String, String>) -> Result<Self> {
        let mut node = Self {
            file: file.to_owned(),
            key: String::new(),
            value: Yaml::Null,
        };
        if file.symlink_metadata().is_err() {
            if file.with_extension("yml").exists() {
                fail!(
                    "{} would be ignored; rename it to end in .yaml",
                    text::path(&file.with_extension("yml"))
                );
            }
            return Ok(node);
        }
        if !file
            .metadata()
            .is_ok_and(|metadata| metadata.is_file() && metadata.len() <= MIB)
        {
            fail!(
                "{} is not a regular file of at most 1 MiB",
                text::path(file)
            );
        }
        let bytes = fs::read(file).cannot_at("read", file)?;
        let source = text::with_constants(
            &text::read_to_string(bytes.as_slice()).cannot_at("read", file)?,
            constants,
        );
        check_size(&source).cannot_at("parse", file)?;
        node.value = YamlLoader::load_from_str(&source)
            .cannot_at("parse", file)?
            .into_iter()
            .next()
            .unwrap_or(Yaml::Null);
        if node.is_present() && node.value.as_hash().is_none() {
            return Err(node.expected("lines of `key: value`"));
        }
        Ok(node)
    }

    pub fn is_present(&self) -> bool {
        !matches!(self.value, Yaml::Null | Yaml::BadValue)
    }

    pub fn is_map(&self) -> bool {
        self.value.as_hash().is_some()
    }

    /// `file: key`, to start a message.
    pub fn place(&self) -> String {
        format!(
            "{}{}{}",
            text::path(&self.file),
            if self.key.is_empty() { "" } else { ": " },
            text::name(&self.key)
        )
    }

    pub fn expected(&self, what: &str) -> Error {
        Error::Invalid(format!("{}: expected {what}", self.place()))
    }

    fn child(&self, key: &str, value: &Yaml) -> Self {
        let key = if self.key.is_empty() {
            key.to_owned()
        } else {
            format!("{}.{key}", self.key)
        };
        Self {
            file: self.file.clone(),
            key,
            value: value.clone(),
        }
    }

    pub fn get(&self, key: &str) -> Self {
        self.child(key, &self.value[key])
    }

    pub fn or(self, other: Self) -> Self {
        if self.is_present() { self } else { other }
    }

    pub fn entries(&self) -> Vec<(String, Self)> {
        let pairs = self.value.as_hash().into_iter().flatten();
        pairs
            .filter_map(|(key, value)| scalar(key).map(|key| (self.child(&key, value), key)))
            .map(|(node, key)| (key, node))
            .collect()
    }

    /// A warning for each key that is not among `known`.
    pub fn unknown_keys(&self, known: &[&str]) -> Vec<String> {
        let unknown = self
            .entries()
            .into_iter()
            .filter(|(key, _)| !known.contains(&key.as_str()));
        unknown
            .map(|(key, node)| {
                format!(
                    "{}: unknown key, ignored{}",
                    node.place(),
                    suggestion(&key, known.iter().copied())
                )
            })
            .collect()
    }

    pub fn text(&self) -> Result<Option<String>> {
        self.is_present()
            .then(|| scalar(&self.value).ok_or_else(|| self.expected("a single value")))
            .transpose()
    }

    /// A list, or one string of words.
    pub fn words(&self) -> Result<Option<Vec<String>>> {
        match &self.value {
            Yaml::Array(items) => items
                .iter()
                .map(scalar)
                .collect::<Option<_>>()
                .map(Some)
                .ok_or_else(|| self.expected("a list of strings")),
            _ => Ok(self
                .text()?
                .map(|text| text.split_whitespace().map(str::to_owned).collect())),
        }
    }

    pub fn number(&self) -> Result<Option<f64>> {
        let parse = |text: String| {
            text.parse::<f64>()
                .ok()
                .filter(|number| number.is_finite())
                .ok_or_else(|| self.expected("a number"))
        };
        self.text()?.map(parse).transpose()
    }

    /// A number that is safe to scale a limit by.
    pub fn positive(&self) -> Result<Option<f64>> {
        let check = |number: f64| {
            (0.001..=1e6)
                .contains(&number)
                .then_some(number)
                .ok_or_else(|| self.expected("a number from 0.001 to 1000000"))
        };
        self.number()?.map(check).transpose()
    }

    /// One of `choices`.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<Option<T>> {
        let names = || {
            choices
                .iter()
                .map(|(name, _)| *name)
                .collect::<Vec<_>>()
                .join(", ")
        };
        let pick = |text: String| {
            choices
                .iter()
                .find(|(name, _)| *name == text)
                .map(|(_, value)| *value)
                .ok_or_else(|| self.expected(&format!("one of {}", names())))
        };
        self.text()?.map(pick).transpose()
    }
}

fn scalar(value: &Yaml) -> Option<String> {
    match value {
        Yaml::String(text) | Yaml::Real(text) => Some(text.clone()),
        Yaml::Integer(number) => Some(number.to_string()),
        Yaml::Boolean(flag) => Some(flag.to_string()),
        _ => None,
    }
}

/// Aliases let a few lines stand for billions of values, and the loader would make them all.
fn check_size(source: &str) -> std::result::Result<(), String> {
    let (mut parser, mut total) = (Parser::new_from_str(source), 0);
    let (mut open, mut sizes): (Vec<(usize, usize)>, HashMap<usize, usize>) = Default::default();
    while total <= MAX_NODES && open.len() <= MAX_DEPTH {
        match parser.next_token().map_err(|error| error.to_string())?.0 {
            Event::StreamEnd => return Ok(()),
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push((anchor, total))
            }
            Event::SequenceEnd | Event::MappingEnd => {
                sizes.extend(open.pop().map(|(anchor, start)| (anchor, total - start)))
            }
            Event::Scalar(text, _, anchor, _) => _ = sizes.insert(anchor, text.len() / 100),
            Event::Alias(anchor) => total += sizes.get(&anchor).unwrap_or(&0),
            _ => {}
        }
        total += 1;
    }
    Err(format!(
        "it is over the limit of {MAX_NODES} values, {MAX_DEPTH} deep"
    ))
}
