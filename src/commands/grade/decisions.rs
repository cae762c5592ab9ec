//! Reads `decisions.toml`, in which a teacher settles what the cases cannot.
//!
//! The file is the teacher's, and is never written. Leaving a decision out in silence would
//! give a wrong mark, so every key must be known, and every entry must be for exactly one student.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::{Spanned, Value};

use super::history::History;
use crate::formats::{Config, Percent, toml_error};
use crate::fs::{Digest, file};
use crate::model::{Error, Result};
use crate::report::class::{Author, Decision, listed};
use crate::text::{self, suggestion};

const FILE: &str = "decisions.toml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(default)]
    students: BTreeMap<Spanned<String>, BTreeMap<Spanned<String>, Value>>,
}

/// The table for one problem. A student's own table may have its last two keys.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct Table {
    score: Option<f64>,
    file: Option<String>,
    late_penalty: Option<Percent>,
    comment: Option<String>,
}

/// What was decided about one student.
#[derive(Default)]
pub struct Entry {
    /// An id or a name.
    key: String,
    span: Range<usize>,
    /// What holds for all of the student's work.
    pub own: Decision,
    problems: BTreeMap<String, (Range<usize>, Decision)>,
}

#[derive(Default)]
pub struct Decisions {
    path: PathBuf,
    text: String,
    entries: Vec<Entry>,
}

impl Decisions {
    /// The file in `root`, which need not exist. `problems` are all those of the repository.
    pub fn read(root: &Path, problems: &[String]) -> Result<Self> {
        let path = root.join(FILE);
        let mut text = String::new();
        if file::exists(&path) {
            text = file::read_text(&path, Config::MAX_BYTES)?;
        }
        Self::parse(path, text, problems)
    }

    fn parse(path: PathBuf, text: String, problems: &[String]) -> Result<Self> {
        let document: Document =
            toml::from_str(&text).map_err(|error| toml_error(&path, &text, &error))?;
        let mut decisions = Self {
            path,
            text,
            entries: Vec::new(),
        };
        for (student, keys) in document.students {
            let entry = decisions.parse_entry(&student, keys, problems)?;
            decisions.entries.push(entry);
        }
        Ok(decisions)
    }

    fn parse_entry(
        &self,
        student: &Spanned<String>,
        keys: BTreeMap<Spanned<String>, Value>,
        problems: &[String],
    ) -> Result<Entry> {
        let mut entry = Entry {
            key: text::name(student.get_ref()),
            span: student.span(),
            ..Entry::default()
        };
        let mut own = toml::Table::new();
        for (key, value) in keys {
            let name = text::name(key.get_ref());
            if value.is_table() && !problems.contains(&name) {
                let nearest = suggestion(&name, problems.iter().map(String::as_str));
                let message = format!(
                    "there is no problem `{name}`{nearest}; a student's name with a dot goes in quotes"
                );
                return Err(self.error(key.span(), &message));
            } else if value.is_table() {
                let decision = self.parse_table(value, key.span())?;
                entry.problems.insert(name, (key.span(), decision));
            } else if ["score", "file"].contains(&name.as_str()) || problems.contains(&name) {
                let message = format!(
                    "this belongs to a problem: write [students.{:?}.<problem>]",
                    entry.key
                );
                return Err(self.error(key.span(), &message));
            } else {
                own.insert(key.into_inner(), value);
            }
        }
        entry.own = self.parse_table(own.into(), student.span())?;
        Ok(entry)
    }

    fn parse_table(&self, value: Value, span: Range<usize>) -> Result<Decision> {
        let table = Table::deserialize(value);
        let table = table.map_err(|error| {
            let cause = error
                .to_string()
                .replace('\n', " ")
                .replace("f64", "a number");
            self.error(span.clone(), cause.trim())
        })?;
        if table
            .score
            .is_some_and(|score| !(0.0..=1e9).contains(&score))
        {
            return Err(self.error(span, "expected a `score` of 0 or more"));
        }
        let lines = |comment: String| text::lines(comment.trim().as_bytes(), usize::MAX).join("\n");
        Ok(Decision {
            score: table.score,
            file: table.file.map(|file| text::name(file.replace('\\', "/"))),
            late_penalty: table.late_penalty.map(|percent| percent.0),
            comment: table.comment.map(lines),
        })
    }

    /// Shards that follow different decisions must not be merged.
    pub fn add_to_fingerprint(&self, fingerprint: &str) -> String {
        let mut digest = Digest::default();
        digest.add(fingerprint);
        for line in self.text.lines() {
            digest.add(line);
        }
        digest.hex()
    }

    /// The entry of each of the `students`. One file serves all sections and weeks, so an entry may
    /// also be for a student of an earlier run, or only about problems that are not `graded` now.
    pub fn assign(
        &self,
        students: &[Author],
        graded: &[&str],
        history: &History,
    ) -> Result<Vec<Option<&Entry>>> {
        let mut assigned: Vec<Option<&Entry>> = vec![None; students.len()];
        for entry in &self.entries {
            let is_graded = |problem: &String| graded.contains(&problem.as_str());
            let is_in_force = !entry.own.is_empty() || entry.problems.keys().any(is_graded);
            let mut places: Vec<usize> = (0..students.len()).collect();
            places.retain(|place| students[*place].is_called(&entry.key));
            let key = &entry.key;
            let message = match places[..] {
                [] if !is_in_force && !entry.problems.is_empty() => continue,
                [] if history.knows_as_absent(key, students) => continue,
                [] => {
                    let nearest = suggestion(key, students.iter().map(|one| one.label.as_str()));
                    format!("no student in this run has the id or the name `{key}`{nearest}")
                }
                [place] => match assigned[place].replace(entry) {
                    None => continue,
                    Some(other) => {
                        format!("`{}` is the same student; join the two entries", other.key)
                    }
                },
                _ => {
                    let labels = Vec::from_iter(places.iter().map(|place| &students[*place].label));
                    format!(
                        "`{key}` could be any of these, so write one of them: {}",
                        listed(&labels)
                    )
                }
            };
            return Err(self.error(entry.span.clone(), &message));
        }
        Ok(assigned)
    }

    /// An error in what `entry` decides about `problem`.
    pub fn error_in(&self, entry: &Entry, problem: &str, message: &str) -> Error {
        let span = entry.problems.get(problem).map(|(span, _)| span);
        self.error(span.unwrap_or(&entry.span).clone(), message)
    }

    fn error(&self, span: Range<usize>, message: &str) -> Error {
        Error::Invalid(text::annotated(
            &text::path(&self.path),
            &self.text,
            span,
            message,
        ))
    }
}

impl Entry {
    /// What holds for the work on `problem`, apart from the comment on the student.
    pub fn about(&self, problem: &str) -> Decision {
        let decision = self.problems.get(problem).map(|(_, decision)| decision);
        let mut decision = decision.cloned().unwrap_or_default();
        decision.late_penalty = decision.late_penalty.or(self.own.late_penalty);
        decision
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_loads_or_names_its_file(text in r#"(\[students.é|.sum|.max|score|file|comment|late_penalty|[\[\]="“%\r\n ]|1e99|-1|nan|20){0,14}"#) {
            if let Err(error) = Decisions::parse(FILE.into(), text, &["sum".to_owned()]) {
                prop_assert!(error.to_string().contains(FILE), "{}", error);
            }
        }
    }
}
