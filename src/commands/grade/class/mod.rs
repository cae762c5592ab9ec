//! Finds the students and their programs, in a folder for each student or in an LMS's download.
//!
//! 1. [`download`] lists a folder and a zip alike.
//! 2. [`roster`] works out whose each file is, with the [`lms_names`] of each system.
//! 3. [`hand_in`] reads one student's code, out of nested zips too, and [`code`] outlines each file.
//! 4. [`choose`] picks the file that starts the program for each problem, helped by [`file_names`].
//! 5. [`program`] gathers the files that it needs, and copies them out under clean names.
//!
//! The runner itself reads these files, outside the sandbox. So it limits how much it reads, and
//! follows no link out of a student's folder.

mod choose;
mod code;
mod download;
mod file_names;
mod hand_in;
mod lms_names;
mod program;
mod roster;

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use super::decisions::{Decisions, Entry};
use super::history::History;
use crate::exec::Interrupt;
use crate::fs::Digest;
use crate::model::units::show_score;
use crate::model::{Expectation, Languages, Notes, Problem, Result, Source, Submission};
use crate::report::ProblemReport;
use crate::report::class::{Author, Coverage, Decision, WorkReport, WorkState};
use crate::text;
use choose::{Attempts, Choice, Exercise};
use download::Download;
pub use file_names::letters_and_digits;
use hand_in::{CodeFile, HandIn};
pub use lms_names::name_in_moodle_download;
use program::Program;
use roster::RosterStudent;
pub use roster::Who;

/// How much of a program a report holds, so that a class of hundreds stays one quick page.
const SOURCE_BYTES: usize = 48_000;
const LINE_BYTES: usize = 400;

/// What is to be graded.
pub struct Class<'a> {
    /// The downloads, each a folder or a zip.
    pub paths: &'a [PathBuf],
    pub decisions: &'a Decisions,
    /// The names of the students in the gradebook by their ids, if there is one.
    pub listed: &'a HashMap<String, String>,
    /// The students of earlier runs.
    pub history: &'a History,
    pub who: Who<'a>,
    /// This also names the problems that are not being graded.
    pub all_problems: &'a [String],
    pub coverage: Coverage,
    pub languages: &'a Languages,
    /// An empty folder for the copies of the programs, which must outlast the judging.
    pub staging: &'a Path,
    pub interrupt: &'a Interrupt,
}

/// Why a student has no program to judge.
pub enum NoProgram {
    Missing(String),
    /// There may be a program, but only the teacher can tell which, or open it.
    Unclear(String),
    /// The program is in a language that the problem does not take.
    WrongLanguage(String),
}

impl NoProgram {
    fn state_and_message(&self) -> (WorkState, String) {
        let (state, reason) = match self {
            Self::Missing(reason) => (WorkState::Missing, reason),
            Self::Unclear(reason) => (WorkState::Unclear, reason),
            Self::WrongLanguage(reason) => (WorkState::WrongLanguage, reason),
        };
        let label = state.label().unwrap_or_default();
        (state, format!("{label}: {reason}"))
    }
}

/// What is known about a submission before judging, and is added to its report afterwards.
pub struct SubmissionDetails {
    /// The student's label.
    pub student: String,
    pub problem: String,
    pub report: WorkReport,
    pub language: Option<String>,
    /// The names and contents of the files that are graded.
    pub files: Vec<(String, Vec<u8>)>,
}

/// What [`Class::enrol`] found out, besides the submissions that it added to the problems.
#[derive(Default)]
pub struct Enrolment {
    /// Those of one student are adjacent.
    pub submissions: Vec<SubmissionDetails>,
    /// Those who are left out because one student was named.
    pub classmates: Vec<Author>,
}

impl Class<'_> {
    /// Gives each problem one submission for each student.
    pub fn enrol(&self, problems: &mut [Problem], notes: &mut Notes) -> Result<Enrolment> {
        let downloads = self.paths.iter().map(|path| Download::open(path));
        let mut downloads = downloads.collect::<Result<Vec<_>>>()?;
        let needs: Vec<_> = problems.iter().map(|one| self.driver_needs(one)).collect();
        let students = roster::read(&mut downloads, self, notes)?;
        let authors = Vec::from_iter(students.iter().map(|student| student.author.clone()));
        let graded = Vec::from_iter(problems.iter().map(|problem| problem.name.as_str()));
        let entries = self.decisions.assign(&authors, &graded, self.history)?;
        let selected = match self.who {
            Who::Named(typed) => Some(roster::select(&authors, typed)?),
            Who::Everyone | Who::Whole => None,
        };

        let mut enrolment = Enrolment::default();
        let undecided = Entry::default();
        for (place, (student, entry)) in students.iter().zip(entries).enumerate() {
            if selected.is_some_and(|selected| selected != place) {
                enrolment.classmates.push(student.author.clone());
                continue;
            }
            self.interrupt.check()?;
            let entry = entry.unwrap_or(&undecided);
            let read = |uploads: Vec<_>| HandIn::of(&uploads, &mut downloads, self.languages);
            let attempts = Attempts::new(student.attempts().into_iter().map(read).collect());
            let choices = self.choose(student, entry, &attempts, problems, &needs)?;
            for (problem, choice) in problems.iter_mut().zip(choices) {
                // `strip_staging_folder` in `grade/mod.rs` counts on this one level of folders.
                let folder = self.staging.join(enrolment.submissions.len().to_string());
                let mut details = self.describe(student, entry, problem);
                details.report.digest =
                    digest_of(&choice, &details.report.decision, &attempts.each);
                let staged = choice.and_then(|program| Ok((program.stage(&folder)?, program)));
                problem
                    .submissions
                    .push(submission(student, staged, &mut details));
                enrolment.submissions.push(details);
            }
        }
        Ok(enrolment)
    }

    /// The student's program for each problem, after checking what the teacher decided about it.
    fn choose<'h>(
        &self,
        student: &RosterStudent,
        entry: &Entry,
        attempts: &'h Attempts,
        problems: &[Problem],
        needs: &[HashSet<String>],
    ) -> Result<Vec<Choice<'h>>> {
        let exercise = |(problem, driver_needs)| Exercise {
            problem,
            driver_needs,
            all_problems: self.all_problems,
            is_only_problem: problems.len() == 1,
            wants_exact_name: student.lms.is_none() && !matches!(self.who, Who::Whole),
            languages: self.languages,
        };
        let exercises: Vec<Exercise<'_>> = problems.iter().zip(needs).map(exercise).collect();
        let mut choices = attempts.programs(&exercises);
        for (exercise, choice) in exercises.iter().zip(&mut choices) {
            let name = &exercise.problem.name;
            let error = |message: String| self.decisions.error_in(entry, name, &message);
            let decision = entry.about(name);
            if let Some(file) = &decision.file {
                *choice = Ok(attempts.decided(file, exercise).map_err(error)?);
            }
            let Some(score) = decision.score else {
                continue;
            };
            let worth = ProblemReport::of(exercise.problem).worth();
            if score > worth {
                return Err(error(format!(
                    "this score is over the {} that {name} is worth",
                    show_score(worth)
                )));
            }
        }
        Ok(choices)
    }

    /// What is known of a submission before its files are looked at.
    fn describe(
        &self,
        student: &RosterStudent,
        entry: &Entry,
        problem: &Problem,
    ) -> SubmissionDetails {
        let author = student.author.clone();
        SubmissionDetails {
            student: author.label,
            problem: problem.name.clone(),
            report: WorkReport {
                class: author.class,
                lms: student.lms,
                name: author.name,
                id: author.id,
                login: author.login,
                late: student.uploads.iter().all(|upload| upload.is_late),
                late_penalty: problem.late_penalty,
                decision: entry.about(&problem.name),
                comment: entry.own.comment.clone(),
                feedback_file: student.feedback.as_ref().map(text::name),
                coverage: self.coverage,
                ..WorkReport::default()
            },
            language: None,
            files: Vec::new(),
        }
    }

    /// A driver that cannot be read is reported when it is built.
    fn driver_needs(&self, problem: &Problem) -> HashSet<String> {
        let mut needs = HashSet::new();
        for path in &problem.drivers {
            if let Some((language, _)) = self.languages.of(path)
                && let Ok(driver) = File::open(path).and_then(text::read_to_string)
            {
                needs.extend(code::needed_by(&driver, language));
            }
        }
        needs
    }
}

/// The student's submission, whether or not there is a program. Its files are added to `details`.
fn submission(
    student: &RosterStudent,
    staged: std::result::Result<(Source, Program<'_>), NoProgram>,
    details: &mut SubmissionDetails,
) -> Submission {
    let report = &mut details.report;
    let (name, source) = match staged {
        Ok((source, program)) => {
            let files = program.files();
            for file in &files {
                report.files.push(text::name(&file.path));
                report
                    .sources
                    .push(excerpt(&file.text, SOURCE_BYTES / files.len()));
            }
            report.late = student.was_late_with(&program.main.origin);
            details.files = program.contents();
            details.language.clone_from(&program.main.language);
            (program.main.origin.clone(), Ok(source))
        }
        Err(no_program) => {
            let (state, message) = no_program.state_and_message();
            report.state = state;
            (
                format!("{}/{}", student.origin, details.problem),
                Err(message),
            )
        }
    };
    Submission {
        name,
        source,
        expectation: Expectation::anything(),
        student: Some(details.student.clone()),
    }
}

/// A hash of the program. Where the runner did not choose one, any of the student's code may be it.
fn digest_of(choice: &Choice<'_>, decision: &Decision, attempts: &[HandIn]) -> String {
    let mut digest = Digest::default();
    let files: Vec<&CodeFile> = match choice {
        Ok(program) if decision.file.is_none() => program.files(),
        _ => attempts.iter().flat_map(|hand_in| &hand_in.code).collect(),
    };
    for file in files {
        digest.add(&file.bytes);
    }
    if choice.is_err() {
        for file in attempts.iter().flat_map(|hand_in| &hand_in.unreadable) {
            digest.add(&file.path);
        }
    }
    digest.hex()
}

/// The start of a source, for the report.
fn excerpt(code: &str, room: usize) -> String {
    let end = code.floor_char_boundary(room);
    let mut lines = text::lines(&code.as_bytes()[..end], LINE_BYTES);
    if end < code.len() {
        lines.push("…".to_owned());
    }
    lines.join("\n")
}
