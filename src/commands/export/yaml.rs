//! Writes the YAML files of a package.
//!
//! They are all maps of scalars, lists and further maps, so a few lines do. Text is always quoted,
//! since the judges' parsers disagree on what a bare word such as `no` or `1e3` means.

use std::fmt::Display;

/// A map, with its keys in the order in which they were added.
#[derive(Clone, Default)]
pub struct Yaml {
    lines: Vec<String>,
}

impl Yaml {
    /// A number, or a word that needs no quotes.
    pub fn plain(&mut self, key: &str, value: impl Display) {
        self.lines.push(format!("{key}: {value}"));
    }

    pub fn text(&mut self, key: &str, text: &str) {
        self.plain(key, quoted(text));
    }

    /// An empty list is left out.
    pub fn list(&mut self, key: &str, items: &[String]) {
        if !items.is_empty() {
            let items: Vec<String> = items.iter().map(|item| quoted(item)).collect();
            self.plain(key, format!("[{}]", items.join(", ")));
        }
    }

    /// A list as one text, which is how the legacy format has arguments.
    pub fn words(&mut self, key: &str, words: &[String]) {
        if !words.is_empty() {
            self.text(key, &words.join(" "));
        }
    }

    /// An empty map is left out.
    pub fn map(&mut self, key: &str, map: Self) {
        if !map.is_empty() {
            self.lines.push(format!("{key}:"));
            let indented = map.lines.into_iter().map(|line| format!("  {line}"));
            self.lines.extend(indented);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn into_text(self) -> String {
        self.lines.join("\n") + "\n"
    }
}

/// A string of JSON is one of YAML too.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
