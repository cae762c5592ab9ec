//! Users' YAML files to typed structs, leniently as to form and strictly as to values.
//!
//! A file is parsed once, into a [`Section`], and structs are filled from that. So the parser is
//! compiled for one type only, and each message can name its key.

mod fill;
mod parse;
mod write;

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use serde::de::DeserializeOwned;

use crate::fs::file::{exists, read_text};
use crate::model::units::MIB;
use crate::model::{Context, Error, Result, fail};
use crate::text::{self, suggestion};
use parse::Value;

/// A list, or one string of words.
pub type Words<T = String> = Vec<T>;

/// A file or a part of one, with the place it came from. An absent file or key is an empty section.
#[derive(Clone)]
pub struct Section {
    file: Rc<Path>,
    source: Rc<str>,
    /// The keys that lead here, joined by dots.
    keys: String,
    value: Rc<Value>,
}

/// A key that the struct being filled has no field for.
pub struct UnknownKey {
    pub name: String,
    pub section: Section,
    pub known: &'static [&'static str],
}

impl UnknownKey {
    fn warning(&self) -> String {
        let suggestion = suggestion(&self.name, self.known.iter().copied());
        format!("{}: unknown key, ignored{suggestion}", self.section.place())
    }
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
            value: Rc::default(),
        };
        empty.parse(read_source(file)?, constants)
    }

    /// Whether both hold the same values, whatever their comments and layout.
    pub fn means_the_same_as(&self, other: &Self) -> bool {
        self.value == other.value
    }

    /// A map as the text of a file of its own, written as it was where that is possible.
    pub fn to_document(&self) -> String {
        write::document(&self.value, &self.source)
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
        self.parse(self.to()?, &BTreeMap::new())
    }

    /// The map in `source`, under this section's name.
    fn parse(&self, source: String, constants: &BTreeMap<String, String>) -> Result<Self> {
        let section = Self {
            source: source.as_str().into(),
            value: parse::document(source, constants).cannot_at("parse", &self.file)?,
            ..self.clone()
        };
        section.expect_map()?;
        Ok(section)
    }

    /// The section as a `T`, passing over unknown keys.
    pub fn to<T: DeserializeOwned>(&self) -> Result<T> {
        self.to_with_unknown(&mut Vec::new())
    }

    /// The section as a `T`, with a warning for each unknown key.
    pub fn to_with_warnings<T: DeserializeOwned>(&self, warnings: &mut Vec<String>) -> Result<T> {
        let mut unknown = Vec::new();
        let value = self.to_with_unknown(&mut unknown)?;
        warnings.extend(unknown.iter().map(UnknownKey::warning));
        Ok(value)
    }

    /// The section as a `T`, leaving unknown keys to the caller.
    pub fn to_with_unknown<T: DeserializeOwned>(&self, unknown: &mut Vec<UnknownKey>) -> Result<T> {
        let filler = fill::Filler {
            section: self,
            unknown,
        };
        T::deserialize(filler).map_err(|mismatch| mismatch.at(self))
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

    /// Refuses a single value or a list, which would otherwise read as a map with no keys.
    pub fn expect_map(&self) -> Result<()> {
        if self.is_present() && !self.is_map() {
            return Err(self.expected("lines of `key: value`"));
        }
        Ok(())
    }

    pub fn get(&self, key: &str) -> Self {
        let pair = self.value.pairs().iter().find(|(name, _)| name == key);
        self.child(
            key,
            pair.map(|(_, value)| value.clone()).unwrap_or_default(),
        )
    }

    /// For a key that has two names.
    pub fn or(self, other: Self) -> Self {
        if self.is_present() { self } else { other }
    }

    /// The pairs in the file's order, for a map whose keys the user chooses.
    pub fn entries(&self) -> Vec<(String, Self)> {
        let pairs = self.value.pairs().iter();
        pairs
            .map(|(key, value)| (key.clone(), self.child(key, value.clone())))
            .collect()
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
        Error::Invalid(format!("{}: expected {what}", self.place()))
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
            value,
        }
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
