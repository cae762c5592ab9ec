//! Fills the `{placeholders}` of a language's commands. A value never splits into more words.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};

use crate::model::units::{GIB, KIB, MIB};

const MEMORY_MIB: &str = "{memory_mib}";
const HEAP_MIB: &str = "{heap_mib}";
const STACK_KIB: &str = "{stack_kib}";

/// A word of a run command, or the value of one of its environment variables.
#[derive(Clone, Debug, Hash)]
pub enum Word {
    Fixed(OsString),
    /// This depends on the memory limit, which is known only when the program runs.
    Sized(String),
}

impl Word {
    pub fn new(word: OsString) -> Self {
        let sizes = [MEMORY_MIB, HEAP_MIB, STACK_KIB];
        if let Some(text) = word.to_str()
            && sizes.iter().any(|size| text.contains(size))
        {
            return Self::Sized(text.to_owned());
        }
        Self::Fixed(word)
    }

    /// The word for a run whose memory limit is `limit` bytes.
    pub fn for_memory(&self, limit: u64) -> OsString {
        match self {
            Self::Fixed(word) => word.clone(),
            Self::Sized(text) => text
                .replace(MEMORY_MIB, &(limit / MIB).to_string())
                .replace(HEAP_MIB, &(heap_size(limit) / MIB).to_string())
                .replace(STACK_KIB, &(stack_size(limit) / KIB).to_string())
                .into(),
        }
    }
}

/// A runtime with a collector needs room beside its heap, or garbage alone would be MLE.
fn heap_size(limit: u64) -> u64 {
    let reserve = (limit / 10).max(48 * MIB);
    let smallest = (limit / 2).max(8 * MIB);
    limit.saturating_sub(reserve).max(smallest)
}

fn stack_size(limit: u64) -> u64 {
    (limit / 4 * 3).clamp(MIB, GIB)
}

/// The words that each placeholder stands for, by its name with the braces.
#[derive(Default)]
pub struct Placeholders(HashMap<&'static str, Vec<OsString>>);

impl Placeholders {
    pub fn set(&mut self, name: &'static str, value: impl AsRef<OsStr>) {
        self.set_list(name, [value]);
    }

    /// A list stands for any number of words, so it is filled only where it is a whole word.
    pub fn set_list(&mut self, name: &'static str, values: impl IntoIterator<Item: AsRef<OsStr>>) {
        let words = values.into_iter().map(|value| value.as_ref().to_owned());
        self.0.insert(name, words.collect());
    }

    pub fn fill_command(&self, template: &[String]) -> Vec<OsString> {
        let mut command = Vec::new();
        for word in template {
            match self.0.get(word.as_str()) {
                Some(values) => command.extend_from_slice(values),
                None => command.push(self.fill_word(word)),
            }
        }
        command
    }

    /// Braces that name no placeholder stay as they are.
    pub fn fill_word(&self, template: &str) -> OsString {
        let mut word = OsString::new();
        let mut rest = template;
        while let Some(start) = rest.find('{') {
            word.push(&rest[..start]);
            rest = &rest[start..];
            let name = rest.split_inclusive('}').next().unwrap_or(rest);
            if let Some([value]) = self.0.get(name).map(Vec::as_slice) {
                word.push(value);
                rest = &rest[name.len()..];
            } else {
                word.push("{");
                rest = &rest[1..];
            }
        }
        word.push(rest);
        word
    }
}
