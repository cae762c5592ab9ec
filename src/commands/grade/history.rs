//! Remembers the marks from one run to the next, in `marks.runner` beside `runner.toml`.
//!
//! That lets a rerun say whose marks have changed and why, and notice work that has changed since a
//! decision was made about it. The file is not in the cache, since that may be emptied at any time.
//! No mark is ever taken from it.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::formats::Repository;
use crate::fs::{FileStatus, file, save};
use crate::model::units::{MIB, show_score};
use crate::model::{Context, Result};
use crate::report::class::{self, Author, Decision, WorkReport};
use crate::report::{Report, SubmissionReport, json};

const FILE: &str = "marks.runner";
const MAX_BYTES: u64 = 256 * MIB;

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    students: BTreeSet<Author>,
    /// The key is a problem's name, and then a student's id or name.
    marks: BTreeMap<String, BTreeMap<String, Mark>>,
}

#[derive(Serialize, Deserialize)]
struct Mark {
    score: Option<f64>,
    /// What the cases gave.
    earned: f64,
    /// The digest of the work.
    work: String,
    decision: Decision,
    /// The digest that the work had when that decision was first applied.
    decided_on: String,
}

impl History {
    pub fn read(root: &Path) -> Result<Self> {
        let path = root.join(FILE);
        if !file::exists(&path) {
            return Ok(Self::default());
        }
        let history = serde_json::from_str(&file::read_text(&path, MAX_BYTES)?);
        if history.is_err() {
            FileStatus::Foreign.require_replaceable(&path, "move it")?;
        }
        Ok(history.unwrap_or_default())
    }

    /// Whether `typed` is a student of an earlier run, such as another section's, and none of those
    /// `present` under another name.
    pub fn knows_as_absent(&self, typed: &str, present: &[Author]) -> bool {
        let is_absent =
            |known: &Author| known.id.is_none() || present.iter().all(|one| one.id != known.id);
        self.students
            .iter()
            .any(|known| known.is_called(typed) && is_absent(known))
    }
}

/// Compares the marks in `report` with those of the repository around the current folder, and
/// stores them there. Returns the list of those that have changed, if any has.
pub fn update(report: &mut Report) -> Result<Option<String>> {
    let folder = env::current_dir().cannot("find the current folder")?;
    let root = Repository::root_around(&folder);
    let mut history = History::read(root)?;
    let mut changes = Vec::new();
    let mut warnings = Vec::new();
    for student in class::students(report) {
        history.students.insert(student.author());
        for submission in student.work() {
            let Some(work) = &submission.work else {
                continue;
            };
            let subject = format!("{}, {}", student.name, submission.problem);
            let marks = history.marks.entry(submission.problem.clone()).or_default();
            let earlier = marks.get(student.key());
            let mark = Mark::new(submission, work, earlier);
            if !mark.decision.is_empty() && mark.decided_on != mark.work {
                warnings.push(format!(
                    "{subject}: the work has changed since your decision in decisions.toml, which still applies; \
                     remove it, or confirm it with a new `comment`"
                ));
            }
            if let Some(change) = earlier.and_then(|earlier| mark.change_from(earlier)) {
                changes.push(format!("\n  {subject}: {change}"));
            }
            marks.insert(student.key().to_owned(), mark);
        }
    }
    report.add_warnings(warnings);
    save::replace(&root.join(FILE), &json::render(&history)?)?;
    let changes = (!changes.is_empty()).then(|| changes.concat());
    Ok(changes.map(|changes| format!("marks that have changed since the last run:{changes}")))
}

impl Mark {
    fn new(submission: &SubmissionReport, work: &WorkReport, earlier: Option<&Self>) -> Self {
        // A new comment on the student confirms what was decided about each problem too.
        let mut decision = work.decision.clone();
        let comments = Vec::from_iter(decision.comment.iter().chain(&work.comment).cloned());
        decision.comment = (!comments.is_empty()).then(|| comments.join("\n"));
        let same_decision = earlier.filter(|earlier| earlier.decision == decision);
        Self {
            score: class::score(submission),
            earned: work.earned.unwrap_or(submission.score),
            work: work.digest.clone(),
            decided_on: same_decision
                .map_or(&work.digest, |earlier| &earlier.decided_on)
                .clone(),
            decision,
        }
    }

    fn change_from(&self, earlier: &Self) -> Option<String> {
        let [old, new] =
            [earlier, self].map(|mark| mark.score.map_or("no score".to_owned(), show_score));
        let is_decided = |mark: &Self| Decision {
            comment: None,
            ..mark.decision.clone()
        };
        // Choosing a file changes what the digest covers.
        let is_new_work = self.work != earlier.work && self.decision.file == earlier.decision.file;
        let is_new_decision = is_decided(self) != is_decided(earlier);
        let cause = if is_new_decision && is_new_work {
            "by your decision, although the work is new too"
        } else if is_new_decision {
            "by your decision"
        } else if is_new_work {
            "for new work"
        } else if self.earned == earlier.earned && self.score.is_some() == earlier.score.is_some() {
            "by the late penalty"
        } else {
            "for the same work: either the cases or the settings have changed, or the program varies from run to run"
        };
        (old != new).then(|| format!("from {old} to {new}, {cause}"))
    }
}
