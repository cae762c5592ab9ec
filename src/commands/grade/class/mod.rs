//! Finds the students and their programs, in a folder for each student or in an LMS's download.
//!
//! 1. [`download`] lists a folder and a zip alike.
//! 2. [`roster`] works out whose each file is, with the [`lms_names`] of Moodle and Canvas.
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
use std::path::Path;

use crate::exec::Interrupt;
use crate::model::{Expectation, Languages, Notes, Problem, Result, Source, Submission};
use crate::report::class::{Author, Coverage, WorkReport, WorkState};
use crate::text;
use choose::Exercise;
use download::Download;
pub use file_names::letters_and_digits;
use hand_in::HandIn;
pub use lms_names::name_in_moodle_download;
use program::Program;
use roster::RosterStudent;
pub use roster::Who;

/// How much of a program a report holds, so that a class of hundreds stays one quick page.
const SOURCE_BYTES: usize = 48_000;
const LINE_BYTES: usize = 400;

/// What is to be graded.
pub struct Class<'a> {
    /// A folder or a zip.
    pub path: &'a Path,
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
    pub report: WorkReport,
    pub language: Option<String>,
}

/// What [`Class::enrol`] found out, besides the submissions that it added to the problems.
pub struct Enrolment {
    /// The key is the student's label and the problem's name.
    pub details_by_submission: HashMap<(String, String), SubmissionDetails>,
    /// Those who are left out because one student was named.
    pub classmates: Vec<Author>,
}

impl Class<'_> {
    /// Gives each problem one submission for each student.
    pub fn enrol(&self, problems: &mut [Problem], notes: &mut Notes) -> Result<Enrolment> {
        let mut download = Download::open(self.path)?;
        let mut details_by_submission = HashMap::new();
        let mut copies = 0;
        let needs: Vec<_> = problems.iter().map(|one| self.driver_needs(one)).collect();
        let mut roster = roster::read(&mut download, self, notes)?;
        let classmates = match self.who {
            Who::Named(typed) => roster::select(&mut roster, typed)?,
            Who::Everyone | Who::Whole => Vec::new(),
        };
        for (student, entries) in roster {
            self.interrupt.check()?;
            let hand_in = HandIn::read(&mut download, entries, self.languages);
            let exercises = problems
                .iter()
                .zip(&needs)
                .map(|(problem, needs)| Exercise {
                    problem,
                    driver_needs: needs,
                    all_problems: self.all_problems,
                    is_only_problem: problems.len() == 1,
                    wants_exact_name: student.lms.is_none() && !matches!(self.who, Who::Whole),
                    languages: self.languages,
                });
            let choices = choose::programs(&Vec::from_iter(exercises), &hand_in);
            for (problem, choice) in problems.iter_mut().zip(choices) {
                // `strip_staging_folder` in `grade/mod.rs` counts on this one level of folders.
                let folder = self.staging.join(copies.to_string());
                copies += 1;
                let staged = choice.and_then(|program| Ok((program.stage(&folder)?, program)));
                let details = self.submit(&student, staged, problem);
                details_by_submission
                    .insert((student.label.clone(), problem.name.clone()), details);
            }
        }
        Ok(Enrolment {
            details_by_submission,
            classmates,
        })
    }

    /// Adds the student's submission to the problem, whether or not there is a program.
    fn submit(
        &self,
        student: &RosterStudent,
        staged: std::result::Result<(Source, Program<'_>), NoProgram>,
        problem: &mut Problem,
    ) -> SubmissionDetails {
        let mut report = WorkReport {
            class: text::path(self.path),
            lms: student.lms,
            name: student.name.clone(),
            id: student.id.clone(),
            late: student.is_late,
            feedback_file: student.feedback.as_ref().map(text::name),
            coverage: self.coverage,
            ..WorkReport::default()
        };
        let (name, source, language) = match staged {
            Ok((source, program)) => {
                let files = program.files();
                for file in &files {
                    report.files.push(text::name(&file.path));
                    report
                        .sources
                        .push(excerpt(&file.text, SOURCE_BYTES / files.len()));
                }
                let main = program.main;
                (main.origin.clone(), Ok(source), main.language.clone())
            }
            Err(no_program) => {
                let (state, message) = no_program.state_and_message();
                report.state = state;
                let name = format!("{}/{}", student.origin, problem.name);
                (name, Err(message), None)
            }
        };
        problem.submissions.push(Submission {
            name,
            source,
            expectation: Expectation::anything(),
            student: Some(student.label.clone()),
        });
        SubmissionDetails { report, language }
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

/// The start of a source, for the report.
fn excerpt(code: &str, room: usize) -> String {
    let end = code.floor_char_boundary(room);
    let mut lines = text::lines(&code.as_bytes()[..end], LINE_BYTES);
    if end < code.len() {
        lines.push("…".to_owned());
    }
    lines.join("\n")
}
