//! The forms that the values of settings may take.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer, StrDeserializer};
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Spanned;

use crate::model::{Language, Words, units};

/// A value that may be written as a number or as text.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a number, or text in quotes")]
enum Quantity {
    Number(f64),
    Text(String),
}

macro_rules! quantity {
    ($(#[$doc:meta])* $name:ident($inner:ty), $parse:path) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        #[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "Quantity"))]
        pub struct $name(pub $inner);

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                $parse(text).map(Self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                match Quantity::deserialize(deserializer)? {
                    Quantity::Number(number) => number.to_string().parse(),
                    Quantity::Text(text) => text.parse(),
                }
                .map_err(serde::de::Error::custom)
            }
        }
    };
}

quantity!(
    #[doc = "`\"2s\"`, `\"500ms\"`, or a number of seconds."]
    Time(Duration),
    units::parse_time
);
quantity!(
    #[doc = "`\"256MiB\"`, `\"256 MB\"`, or a number of MiB."]
    Size(u64),
    units::parse_size
);
quantity!(
    #[doc = "A number such as `1e-6`."]
    Tolerance(f64),
    units::parse_tolerance
);

/// A name in the solution's working folder.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(try_from = "String")]
pub struct FileName(pub String);

impl TryFrom<String> for FileName {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let is_plain = !["", ".", ".."].contains(&name.as_str())
            && !name.contains('/')
            && !name.contains(char::is_control);
        is_plain
            .then_some(Self(name))
            .ok_or("expected a file name with no folder, such as \"milk.in\"")
    }
}

/// One path, or a list of them.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a path in quotes, or a list of them")]
pub enum Paths {
    One(PathBuf),
    Many(Vec<PathBuf>),
}

impl Paths {
    pub fn as_slice(&self) -> &[PathBuf] {
        match self {
            Self::One(path) => std::slice::from_ref(path),
            Self::Many(paths) => paths,
        }
    }

    pub fn as_mut_slice(&mut self) -> &mut [PathBuf] {
        match self {
            Self::One(path) => std::slice::from_mut(path),
            Self::Many(paths) => paths,
        }
    }
}

/// A score, or the lowest and the highest of a range.
#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a number, or a range such as [30, 50]")]
pub enum Score {
    Exactly(f64),
    Between(f64, f64),
}

impl Score {
    pub fn range(self) -> (f64, f64) {
        match self {
            Self::Exactly(score) => (score, score),
            Self::Between(lowest, highest) => (lowest, highest),
        }
    }
}

/// A generator's command, alone or in a table.
#[derive(Clone, Debug)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "GeneratedForm"))]
pub struct Generated(pub GeneratedTable);

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct GeneratedTable {
    /// The generator's path from the root, and its arguments. `{seed}` is the case's own seed.
    pub run: Words,
    /// How many cases to make. Their names end in `-1`, `-2` and so on.
    pub count: Option<u32>,
}

#[cfg(test)]
#[derive(schemars::JsonSchema)]
#[schemars(untagged)]
#[expect(dead_code, reason = "it only describes the forms in the schema")]
enum GeneratedForm {
    Command(Words),
    Table(GeneratedTable),
}

/// This is written by hand, because an untagged enum would hide which key is misspelt.
impl<'de> Deserialize<'de> for Generated {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(GeneratedVisitor).map(Self)
    }
}

struct GeneratedVisitor;

impl<'de> Visitor<'de> for GeneratedVisitor {
    type Value = GeneratedTable;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a generator's command, or a table with `run` and `count`")
    }

    fn visit_str<E: de::Error>(self, line: &str) -> Result<Self::Value, E> {
        let run = Words::deserialize(StrDeserializer::<E>::new(line))?;
        Ok(GeneratedTable { run, count: None })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, words: A) -> Result<Self::Value, A::Error> {
        let run = Words(Vec::deserialize(SeqAccessDeserializer::new(words))?);
        Ok(GeneratedTable { run, count: None })
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
        GeneratedTable::deserialize(MapAccessDeserializer::new(table))
    }
}

/// The key `languages`, which is either a list of names or a table for each language.
#[derive(Clone, Debug, Default)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "LanguagesForm"))]
pub struct LanguagesKey {
    pub allowed: Option<Vec<Spanned<String>>>,
    pub tables: BTreeMap<Spanned<String>, Language>,
}

#[cfg(test)]
#[derive(schemars::JsonSchema)]
#[schemars(untagged)]
#[expect(dead_code, reason = "it only describes the forms in the schema")]
enum LanguagesForm {
    Allowed(Vec<String>),
    Tables(BTreeMap<String, Language>),
}

/// This is written by hand, because an untagged enum would lose the places of the names.
impl<'de> Deserialize<'de> for LanguagesKey {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LanguagesVisitor)
    }
}

struct LanguagesVisitor;

impl<'de> Visitor<'de> for LanguagesVisitor {
    type Value = LanguagesKey;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list such as [\"c\"], or a table for each language")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, names: A) -> Result<Self::Value, A::Error> {
        Ok(LanguagesKey {
            allowed: Some(Vec::deserialize(SeqAccessDeserializer::new(names))?),
            ..LanguagesKey::default()
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, tables: A) -> Result<Self::Value, A::Error> {
        Ok(LanguagesKey {
            tables: BTreeMap::deserialize(MapAccessDeserializer::new(tables))?,
            ..LanguagesKey::default()
        })
    }
}
