//! Whose marks a report holds.
//!
//! A class's report may be just as the runner wrote it, and still be the only copy of marks that
//! a later run does not give again: another section's, another week's, or those of all the
//! students but one. So each such report lists what it covers, and the later run compares.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::class::{self, Student};
use super::class_review::listed;
use super::{Command, Report};

/// The students and the problems of a whole run of `grade`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Graded {
    /// Each student's name, with the id if there is one.
    pub students: BTreeSet<String>,
    pub problems: BTreeSet<String>,
}

impl Graded {
    /// Other commands give no marks, and a shard's are not final.
    pub fn of(report: &Report) -> Self {
        if report.command != Command::Grade || report.shard.is_some() {
            return Self::default();
        }
        Self {
            students: class::students(report).iter().map(identity).collect(),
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

    pub fn is_empty(&self) -> bool {
        self.students.is_empty()
    }

    /// The students, or else the problems, that `later` lacks.
    pub fn lacking_from(&self, later: &Self) -> Option<String> {
        let mut lacking = Vec::from_iter(self.students.difference(&later.students));
        if lacking.is_empty() {
            lacking.extend(self.problems.difference(&later.problems));
        }
        (!lacking.is_empty()).then(|| listed(&lacking))
    }
}

/// Unlike the name that is shown, this does not change when a namesake hands in work.
fn identity(student: &Student<'_>) -> String {
    match (student.about(), student.id()) {
        (Some(about), Some(id)) => format!("{} ({id})", about.name),
        _ => student.name.to_owned(),
    }
}
