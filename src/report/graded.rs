//! Whose marks a report holds.
//!
//! A class's report may be just as the runner wrote it, and still be the only copy of marks that
//! a later run does not give again: another section's, another week's, or those of all the
//! students but one. So each such report lists what it covers, and the later run compares.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::class::{self, Student};
use super::class_review::listed;
use super::work::Coverage;
use super::{Command, Report};

/// The students and the problems of a whole run of `grade`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Graded {
    /// Each student's name, under the id if there is one and otherwise under that name.
    pub students: BTreeMap<String, String>,
    pub problems: BTreeSet<String>,
}

impl Graded {
    /// Other commands give no marks, and those from a part of the cases are not final.
    pub fn of(report: &Report) -> Self {
        let is_whole = report.shard.is_none()
            && report.interrupted.is_none()
            && class::coverage(report) != Coverage::SomeCases;
        if report.command != Command::Grade || !is_whole {
            return Self::default();
        }
        Self {
            students: class::students(report).iter().map(key_and_name).collect(),
            problems: report.problems.iter().map(|one| one.name.clone()).collect(),
        }
    }

    /// What a JSON or HTML report of the runner's says of itself. A quote inside a JSON string is
    /// escaped, so no student's text can pass for the field's name.
    pub fn stated_in(report: &[u8]) -> Self {
        const FIELD: &[u8] = b"\"graded\":";
        let Some(start) = memchr::memmem::find(report, FIELD) else {
            return Self::default();
        };
        let mut value = serde_json::Deserializer::from_slice(&report[start + FIELD.len()..]);
        Self::deserialize(&mut value).unwrap_or_default()
    }

    /// Adds the students of `earlier`, whose marks a regrade has carried over.
    pub fn carry_over(&mut self, earlier: &Self) {
        for (key, name) in &earlier.students {
            self.students.entry(key.clone()).or_insert(name.clone());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.students.is_empty()
    }

    /// The students, or else the problems, that `later` lacks.
    pub fn lacking_from(&self, later: &Self) -> Option<String> {
        let mut lacking = Vec::new();
        for (key, name) in &self.students {
            if !later.students.contains_key(key) {
                lacking.push(name);
            }
        }
        if lacking.is_empty() {
            lacking.extend(self.problems.difference(&later.problems));
        }
        (!lacking.is_empty()).then(|| listed(&lacking))
    }
}

/// A name may change between two downloads, and an id does not.
fn key_and_name(student: &Student<'_>) -> (String, String) {
    let key = student.id().unwrap_or(student.name);
    (key.to_owned(), student.name.to_owned())
}
