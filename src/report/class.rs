//! What a report says about a class: each student's work, its score, and whose marks it holds.
//!
//! `grade` fills this in. It lies here because the shared formats show it, and because `merge`
//! must be able to make gradebooks and feedback from a saved report alone.
//!
//! One rule runs through it: a score that is not known is `None`, and never passes for a zero.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::{Command, Report, SubmissionReport, SubmissionStatus};
use crate::model::Verdict;
use crate::model::units::show_score;
use crate::text;

const NAMES_LISTED: usize = 40;

#[derive(Clone, Default, Serialize, Deserialize)]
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
    /// The login in the name of a folder from GitHub Classroom.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub login: Option<String>,
    pub late: bool,
    /// The percentage that the problem's settings take off late work.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub late_penalty: Option<f64>,
    /// What the teacher decided about this work.
    #[serde(skip_serializing_if = "Decision::is_empty")]
    pub decision: Decision,
    /// The teacher's comment on all of the student's work.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
    /// What the cases gave, if a penalty or the teacher has set the score in its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earned: Option<f64>,
    /// The compiler's warnings that may explain a failure.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// A hash of the work, which changes when the student hands in something else.
    pub digest: String,
    /// The name under which that system takes feedback back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub feedback_file: Option<String>,
    pub coverage: Coverage,
}

impl WorkReport {
    /// The percentage that is taken off. One that the teacher decided holds whether or not the work
    /// is known to be late.
    fn penalty(&self) -> f64 {
        let by_rule = self.late_penalty.filter(|_| self.late);
        self.decision.late_penalty.or(by_rule).unwrap_or(0.0)
    }
}

/// What `decisions.toml` says about a piece of work.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Decision {
    /// The final score, which no penalty changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    /// The file to grade.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// A percentage.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub late_penalty: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
}

impl Decision {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether it bears on the score.
    pub fn sets_mark(&self) -> bool {
        self.score.is_some() || self.file.is_some() || self.late_penalty.is_some()
    }
}

/// Gives each score its late penalty, or the value that the teacher set. Doing so again, as for a
/// report that was merged, changes nothing.
pub fn adjust_scores(report: &mut Report) {
    for submission in &mut report.submissions {
        let Some(work) = &mut submission.work else {
            continue;
        };
        if work.decision.score.is_some() || work.penalty() > 0.0 {
            let earned = *work.earned.get_or_insert(submission.score);
            let after_penalty = earned * (100.0 - work.penalty()) / 100.0;
            submission.score = work.decision.score.unwrap_or(after_penalty);
        }
    }
}

/// Why the score is not just what the cases gave for the file that the runner chose.
pub fn adjustments(submission: &SubmissionReport) -> Vec<String> {
    let mut remarks = Vec::new();
    let Some(work) = &submission.work else {
        return remarks;
    };
    let decision = &work.decision;
    if let Some(file) = &decision.file {
        remarks.push(format!("file {file} chosen by hand"));
    }
    let penalty = show_score(work.penalty());
    let mut remark = match (decision.score, decision.late_penalty) {
        (Some(_), _) => "score set by hand".to_owned(),
        (None, Some(_)) => format!("late penalty set by hand to {penalty}%"),
        (None, None) if work.earned.is_some_and(|earned| earned > 0.0) => {
            format!("late penalty of {penalty}%")
        }
        (None, None) => return remarks,
    };
    if let Some(earned) = work.earned.filter(|_| is_judged(submission)) {
        remark += &format!(" (the cases gave {})", show_score(earned));
    }
    remarks.push(remark);
    remarks
}

/// A learning management system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Lms {
    Moodle,
    Canvas,
    Blackboard,
    Brightspace,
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

pub fn coverage(report: &Report) -> Coverage {
    let works = report.submissions.iter().flat_map(|one| &one.work);
    works.map(|work| work.coverage).max().unwrap_or_default()
}

/// Who a piece of work is from, as far as the name of its folder or its file says.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Author {
    /// The name, with the id if another student has the same name.
    pub label: String,
    pub name: String,
    pub id: Option<String>,
    pub login: Option<String>,
    /// The folder or zip that holds the work.
    pub class: String,
    pub is_from_lms: bool,
}

impl Author {
    /// Whether `typed` is exactly this student's id, login or name, which may have the download
    /// after it in brackets.
    pub fn is_called(&self, typed: &str) -> bool {
        let names = [&self.label, &self.name]
            .into_iter()
            .chain(&self.id)
            .chain(&self.login);
        names.into_iter().any(|name| name == typed)
            || typed == format!("{} ({})", self.name, self.class)
    }
}

/// One student's submissions in a report.
pub struct Student<'a> {
    pub name: &'a str,
    /// The key is the problem's place in the report.
    work: BTreeMap<usize, &'a SubmissionReport>,
    problem_count: usize,
}

impl<'a> Student<'a> {
    /// The student's submissions, in the order of the problems.
    pub fn work(&self) -> impl Iterator<Item = &'a SubmissionReport> {
        self.work.values().copied()
    }

    /// One item for each of the report's problems. A shard may lack the work on some.
    pub fn work_by_problem(&self) -> impl Iterator<Item = Option<&'a SubmissionReport>> {
        (0..self.problem_count).map(|place| self.work.get(&place).copied())
    }

    /// What holds for all of the student's work, such as the id. Only `grade` reports it.
    pub fn about(&self) -> Option<&'a WorkReport> {
        self.work().find_map(|work| work.work.as_ref())
    }

    pub fn id(&self) -> Option<&'a str> {
        self.about()?.id.as_deref()
    }

    /// A name may change between two downloads, and an id does not.
    pub fn key(&self) -> &'a str {
        self.id().unwrap_or(self.name)
    }

    /// Whether the teacher had a hand in the total.
    pub fn is_marked_by_hand(&self) -> bool {
        let mut works = self.work().flat_map(|submission| &submission.work);
        works.any(|work| work.decision.sets_mark())
    }

    pub fn is_late(&self) -> bool {
        let mut works = self.work().flat_map(|submission| &submission.work);
        works.any(|work| work.late)
    }

    pub fn is_from_lms(&self) -> bool {
        self.about().is_some_and(|about| about.lms.is_some())
    }

    pub fn author(&self) -> Author {
        let name = self.about().map_or(self.name, |about| &about.name);
        Author {
            label: self.name.to_owned(),
            name: name.to_owned(),
            id: self.id().map(str::to_owned),
            login: self.about().and_then(|about| about.login.clone()),
            class: self
                .about()
                .map(|about| about.class.clone())
                .unwrap_or_default(),
            is_from_lms: self.is_from_lms(),
        }
    }

    /// What the total is out of.
    pub fn max_total(&self) -> f64 {
        self.work().map(|work| work.max_score).sum()
    }

    /// There is no total while any of the work has no score.
    pub fn total(&self) -> Option<f64> {
        self.work().map(score).sum()
    }
}

/// The students, in natural order.
pub fn students(report: &Report) -> Vec<Student<'_>> {
    let mut places: HashMap<&str, usize> = HashMap::new();
    for (place, problem) in report.problems.iter().enumerate() {
        places.entry(&problem.name).or_insert(place);
    }
    let mut submissions: Vec<&SubmissionReport> = report.submissions.iter().collect();
    submissions.sort_by(|a, b| text::natural_order(label(a), label(b)));

    let mut students = Vec::new();
    for own in submissions.chunk_by(|a, b| label(a) == label(b)) {
        let mut work = BTreeMap::new();
        for &submission in own {
            if let Some(&place) = places.get(submission.problem.as_str()) {
                work.entry(place).or_insert(submission);
            }
        }
        students.push(Student {
            name: label(own[0]),
            work,
            problem_count: report.problems.len(),
        });
    }
    students
}

/// Outside `grade`, each submission stands as a student of its own.
fn label(submission: &SubmissionReport) -> &str {
    submission.student.as_deref().unwrap_or(&submission.name)
}

/// Whether there was nothing that could be run, such as no file, or two for one problem.
pub fn is_missing(work: &SubmissionReport) -> bool {
    work.verdict == Verdict::Skipped && work.status == SubmissionStatus::NotRun
}

/// Work that was not run counts as missing, unless the report gives another reason.
pub fn state(work: &SubmissionReport) -> WorkState {
    match &work.work {
        Some(about) if about.state != WorkState::Found => about.state,
        _ if is_missing(work) => WorkState::Missing,
        _ => WorkState::Found,
    }
}

/// A judge's error, an interruption or unclear work must not pass for a low mark. Missing work
/// earns its zero.
fn is_judged(work: &SubmissionReport) -> bool {
    let is_finished = work.verdict != Verdict::Skipped || is_missing(work);
    is_finished && !work.has_judge_error() && state(work) != WorkState::Unclear
}

pub fn has_score(work: &SubmissionReport) -> bool {
    let decision = work.work.as_ref().map(|about| &about.decision);
    is_judged(work) || decision.is_some_and(|decision| decision.score.is_some())
}

pub fn score(work: &SubmissionReport) -> Option<f64> {
    has_score(work).then_some(work.score)
}

/// The titles of a table that has a row for each student.
pub fn column_titles(report: &Report) -> Vec<&str> {
    let mut titles = vec!["student"];
    titles.extend(report.problems.iter().map(|problem| problem.name.as_str()));
    titles.push("total");
    titles
}

/// The students and the problems of a whole run of `grade`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Graded {
    /// Each student's name, under the id if there is one and otherwise under that name.
    pub students: BTreeMap<String, String>,
    pub problems: BTreeSet<String>,
}

/// A report may be just as the runner wrote it, and still be the only copy of marks that a later
/// run does not give again: another section's, another week's, or those of all the students but
/// one. So each report lists what it covers, and the later run compares before it replaces it.
impl Graded {
    /// Other commands give no marks, and those from a part of the cases are not final.
    pub fn of(report: &Report) -> Self {
        let is_whole = report.shard.is_none()
            && report.interrupted.is_none()
            && coverage(report) != Coverage::SomeCases;
        if report.command != Command::Grade || !is_whole {
            return Self::default();
        }
        let mut graded = Self::default();
        graded
            .students
            .extend(students(report).iter().map(key_and_name));
        graded
            .problems
            .extend(report.problems.iter().map(|one| one.name.clone()));
        graded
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

fn key_and_name(student: &Student<'_>) -> (String, String) {
    (student.key().to_owned(), student.name.to_owned())
}

/// Names in a sentence. A long list is cut.
pub fn listed(names: &[impl AsRef<str>]) -> String {
    let shown: Vec<&str> = names.iter().take(NAMES_LISTED).map(AsRef::as_ref).collect();
    let mut list = shown.join("; ");
    if names.len() > NAMES_LISTED {
        list += &format!("; and {} more", names.len() - NAMES_LISTED);
    }
    list
}
