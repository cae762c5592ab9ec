//! Fills the `{placeholders}` of a language's commands. A value never splits into more words.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};

use crate::model::units::{GIB, KIB, MIB};

/// A word of a run command. The memory limit is known only when the program runs.
#[derive(Clone, Debug)]
pub enum Word {
    Fixed(OsString),
    Sized(String),
}

const SIZES: [&str; 3] = ["{memory_mib}", "{heap_mib}", "{stack_kib}"];

impl Word {
    pub fn new(word: OsString) -> Self {
        match word.to_str() {
            Some(text) if SIZES.iter().any(|size| text.contains(size)) => {
                Self::Sized(text.to_owned())
            }
            _ => Self::Fixed(word),
        }
    }

    pub fn for_memory(&self, limit: u64) -> OsString {
        match self {
            Self::Fixed(word) => word.clone(),
            Self::Sized(text) => {
                // A collected runtime needs room beside its heap, or garbage alone would be MLE.
                let heap = limit
                    .saturating_sub((limit / 10).max(48 * MIB))
                    .max(limit / 2)
                    .max(8 * MIB);
                let stack = (limit / 4 * 3).clamp(MIB, GIB);
                let values = [limit / MIB, heap / MIB, stack / KIB];
                SIZES
                    .iter()
                    .zip(values)
                    .fold(text.clone(), |text, (size, value)| {
                        text.replace(size, &value.to_string())
                    })
                    .into()
            }
        }
    }
}

#[derive(Default)]
pub struct Placeholders(HashMap<&'static str, Vec<OsString>>);

impl Placeholders {
    pub fn set(&mut self, name: &'static str, value: impl AsRef<OsStr>) {
        self.set_list(name, [value]);
    }

    /// A list stands for any number of words, and so only as a whole word.
    pub fn set_list(&mut self, name: &'static str, values: impl IntoIterator<Item: AsRef<OsStr>>) {
        self.0.insert(
            name,
            values
                .into_iter()
                .map(|value| value.as_ref().to_owned())
                .collect(),
        );
    }

    pub fn command(&self, words: &[String]) -> Vec<OsString> {
        words
            .iter()
            .flat_map(|word| {
                self.0
                    .get(word.as_str())
                    .cloned()
                    .unwrap_or_else(|| vec![self.word(word)])
            })
            .collect()
    }

    /// Braces that name no placeholder stay as they are.
    pub fn word(&self, mut text: &str) -> OsString {
        let mut word = OsString::new();
        while let Some(start) = text.find('{') {
            word.push(&text[..start]);
            text = &text[start..];
            let name = text.split_inclusive('}').next().unwrap_or(text);
            let (value, length) = match self.0.get(name).map(Vec::as_slice) {
                Some([value]) => (value.as_os_str(), name.len()),
                _ => ("{".as_ref(), 1),
            };
            word.push(value);
            text = &text[length..];
        }
        word.push(text);
        word
    }
}
