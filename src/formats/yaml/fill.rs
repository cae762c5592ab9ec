//! Fills serde structs from a [`Section`].
//!
//! Any single value serves as text, and text serves as a number or as a list of words. A type
//! with `try_from` gives what it expects as its error, such as "two numbers".

use std::fmt::Display;
use std::vec;

use serde::de::value::{SeqDeserializer, StrDeserializer};
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, Visitor};

use super::parse::Value;
use super::{Section, UnknownKey};
use crate::model::Error;

type Names = &'static [&'static str];
type Result<T> = std::result::Result<T, Mismatch>;

#[derive(Debug, thiserror::Error)]
pub enum Mismatch {
    #[error("expected {0}")]
    Expected(String),
    /// The message already names the innermost key.
    #[error("{0}")]
    Placed(Error),
}

impl Mismatch {
    pub fn at(self, section: &Section) -> Error {
        match self {
            Self::Expected(what) => section.expected(&what),
            Self::Placed(error) => error,
        }
    }
}

impl de::Error for Mismatch {
    fn custom<T: Display>(what: T) -> Self {
        Self::Expected(what.to_string())
    }

    fn unknown_variant(_: &str, known: Names) -> Self {
        Self::Expected(format!("words among {}", known.join(", ")))
    }
}

fn expected(what: &str) -> Mismatch {
    Mismatch::Expected(what.to_owned())
}

pub struct Filler<'a> {
    pub section: &'a Section,
    pub unknown: &'a mut Vec<UnknownKey>,
}

impl<'a> Filler<'a> {
    fn text(&self) -> Result<&'a str> {
        let text = self.section.value.text();
        text.ok_or_else(|| expected("a single value"))
    }

    fn number(&self) -> Result<f64> {
        match self.text()?.parse::<f64>() {
            Ok(number) if number.is_finite() => Ok(number),
            _ => Err(expected("a number")),
        }
    }

    fn words(&self) -> Result<Vec<&'a str>> {
        let Value::List(items) = &*self.section.value else {
            return Ok(self.text()?.split_whitespace().collect());
        };
        let words: Option<Vec<&str>> = items.iter().map(|item| item.text()).collect();
        words.ok_or_else(|| expected("a list of strings"))
    }

    fn choice(&self, choices: Names) -> Result<&'a str> {
        let text = self.text()?;
        if !choices.contains(&text) {
            return Err(expected(&format!("one of {}", choices.join(", "))));
        }
        Ok(text)
    }

    /// Sets the unknown keys aside. A key with no value counts as absent.
    fn fields(self, known: Names) -> Fields<'a> {
        let mut given = Vec::new();
        for (name, section) in self.section.entries() {
            if !known.contains(&name.as_str()) {
                self.unknown.push(UnknownKey {
                    name,
                    section,
                    known,
                });
            } else if section.is_present() {
                given.push((name, section));
            }
        }
        Fields {
            rest: given.into_iter(),
            unknown: self.unknown,
        }
    }
}

impl<'de> Deserializer<'de> for Filler<'_> {
    type Error = Mismatch;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_str(self.text()?)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_f64(self.number()?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.section.is_present() {
            visitor.visit_some(self)
        } else {
            visitor.visit_none()
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_seq(SeqDeserializer::new(self.words()?.into_iter()))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        choices: Names,
        visitor: V,
    ) -> Result<V::Value> {
        visitor.visit_enum(StrDeserializer::new(self.choice(choices)?))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        known: Names,
        visitor: V,
    ) -> Result<V::Value> {
        visitor.visit_map(self.fields(known))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 char str string bytes byte_buf
        unit unit_struct newtype_struct tuple tuple_struct map identifier
    }
}

struct Fields<'a> {
    rest: vec::IntoIter<(String, Section)>,
    unknown: &'a mut Vec<UnknownKey>,
}

impl<'de> MapAccess<'de> for Fields<'_> {
    type Error = Mismatch;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        match self.rest.as_slice().first() {
            Some((name, _)) => seed.deserialize(StrDeserializer::new(name)).map(Some),
            None => Ok(None),
        }
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value> {
        let (_, section) = self.rest.next().ok_or_else(|| expected("a value"))?;
        let filler = Filler {
            section: &section,
            unknown: self.unknown,
        };
        seed.deserialize(filler)
            .map_err(|mismatch| Mismatch::Placed(mismatch.at(&section)))
    }
}
