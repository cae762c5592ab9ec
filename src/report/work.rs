//! What the JSON report says about a student's work, apart from its results.

use serde::{Deserialize, Serialize};

use crate::commands::grade::class::{Absence, GradedFile, Lms, Work};
use crate::text;

/// How much of a program a report holds, so that a class of hundreds stays one quick page.
const SOURCE_BYTES: usize = 48_000;
const LINE_BYTES: usize = 400;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct WorkReport {
    pub state: WorkState,
    /// The files that were graded.
    pub files: Vec<String>,
    /// The text of each of those files. A long one is cut.
    pub sources: Vec<String>,
    /// The folder or zip that held the class's work.
    pub class: String,
    /// The system that it was downloaded from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lms: Option<Lms>,
    /// The name of the student or team in that download.
    pub name: String,
    /// The student's id in that system.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub late: bool,
    /// The name under which that system takes feedback back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub feedback_file: Option<String>,
    pub coverage: Coverage,
}

/// Whether there was a program to judge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum WorkState {
    #[default]
    Found,
    /// Nothing was handed in for the problem. It scores 0.
    Missing,
    /// The teacher has to look, and until then there is no score.
    Unclear,
    /// The problem does not take the program's language. It scores 0.
    WrongLanguage,
}

/// What the run's filters left to be graded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Coverage {
    #[default]
    Whole,
    SomeProblems,
    /// The score is not final.
    SomeCases,
}

impl WorkState {
    /// What stands in a table in place of a verdict.
    pub fn label(self) -> Option<&'static str> {
        match self {
            Self::Found => None,
            Self::Missing => Some("missing"),
            Self::Unclear => Some("unclear"),
            Self::WrongLanguage => Some("wrong language"),
        }
    }
}

impl WorkReport {
    pub fn new(work: &Work, class: String, coverage: Coverage) -> Self {
        let state = match work.files {
            Ok(_) => WorkState::Found,
            Err(Absence::Missing(_)) => WorkState::Missing,
            Err(Absence::Unclear(_)) => WorkState::Unclear,
            Err(Absence::Refused(_)) => WorkState::WrongLanguage,
        };
        let files = work.files.as_deref().unwrap_or_default();
        let student = &work.student;
        let room = SOURCE_BYTES / files.len().max(1);
        Self {
            state,
            files: files.iter().map(|file| file.name.clone()).collect(),
            sources: files.iter().map(|file| source(file, room)).collect(),
            class,
            lms: student.lms,
            name: student.name.clone(),
            id: student.id.clone(),
            late: student.is_late,
            feedback_file: student.feedback.as_ref().map(text::name),
            coverage,
        }
    }
}

fn source(file: &GradedFile, room: usize) -> String {
    let end = file.code.floor_char_boundary(room);
    let mut lines = text::lines(&file.code.as_bytes()[..end], LINE_BYTES);
    if end < file.code.len() {
        lines.push("…".to_owned());
    }
    lines.join("\n")
}
