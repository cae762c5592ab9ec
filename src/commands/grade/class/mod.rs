//! A class's work: a folder for each student, or the download of a learning management system.
//!
//! The runner itself reads these files, outside the sandbox, so it follows no link out of a
//! student's folder. Each program is copied out with just the files that it needs.

mod choose;
mod code;
mod download;
mod file_names;
mod hand_in;
mod lms_names;
mod program;
mod roster;
mod top_level;

use std::collections::HashSet;
use std::fs::File;
use std::path::Path;

use crate::exec::Interrupt;
use crate::model::{Expectation, Languages, Notes, Problem, Result, Source, Submission};
use crate::text;
use choose::Exercise;
use download::Download;
pub use file_names::letters_and_digits;
use hand_in::{CodeFile, HandIn};
pub use lms_names::{Lms, name_in_moodle_download};
use program::Program;
pub use roster::{Student, Who};

/// What is to be graded.
pub struct Class<'a> {
    /// A folder or a zip.
    pub path: &'a Path,
    pub who: Who<'a>,
    /// This also names the problems that are not being graded.
    pub all_problems: &'a [String],
    pub languages: &'a Languages,
    /// An empty folder for the copies of the programs, which must outlast the judging.
    pub staging: &'a Path,
    pub interrupt: &'a Interrupt,
}

/// Why a student has no program to judge.
#[derive(Clone, Debug)]
pub enum Absence {
    Missing(String),
    /// There may be a program, but only the teacher can tell which, or open it.
    Unclear(String),
    /// The program is in a language that the problem does not take.
    Refused(String),
}

impl Absence {
    fn message(&self) -> String {
        match self {
            Self::Missing(reason) => format!("missing: {reason}"),
            Self::Unclear(reason) => format!("unclear: {reason}"),
            Self::Refused(reason) => format!("wrong language: {reason}"),
        }
    }
}

/// What one student handed in for one problem.
pub struct Work {
    pub student: Student,
    pub problem: String,
    /// The program's files, with the one that starts it first.
    pub files: std::result::Result<Vec<GradedFile>, Absence>,
    pub language: Option<String>,
}

pub struct GradedFile {
    /// Its path within the student's work.
    pub name: String,
    pub code: String,
}

pub struct Enrolment {
    pub works: Vec<Work>,
    /// Those who are left out because one student was named.
    pub classmates: Vec<Student>,
}

impl Class<'_> {
    /// Gives each problem one submission for each student.
    pub fn enrol(&self, problems: &mut [Problem], notes: &mut Notes) -> Result<Enrolment> {
        let mut download = Download::open(self.path)?;
        let mut works = Vec::new();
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
                    is_alone: problems.len() == 1,
                    wants_exact_name: student.lms.is_none() && !matches!(self.who, Who::Whole),
                    languages: self.languages,
                });
            let choices = choose::programs(&Vec::from_iter(exercises), &hand_in);
            for (problem, choice) in problems.iter_mut().zip(choices) {
                let folder = self.staging.join(works.len().to_string());
                let staged = choice.and_then(|program| Ok((program.stage(&folder)?, program)));
                works.push(hand_over(&student, staged, problem));
            }
        }
        Ok(Enrolment { works, classmates })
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

fn hand_over(
    student: &Student,
    staged: std::result::Result<(Source, Program<'_>), Absence>,
    problem: &mut Problem,
) -> Work {
    let mut submission = Submission {
        name: format!("{}/{}", student.origin, problem.name),
        source: Err(String::new()),
        expectation: Expectation::anything(),
        student: Some(student.label.clone()),
    };
    let mut language = None;
    let files = match staged {
        Ok((source, program)) => {
            submission.name.clone_from(&program.main.origin);
            submission.source = Ok(source);
            language.clone_from(&program.main.language);
            Ok(program.files().into_iter().map(graded_file).collect())
        }
        Err(absence) => {
            submission.source = Err(absence.message());
            Err(absence)
        }
    };
    problem.submissions.push(submission);
    Work {
        student: student.clone(),
        problem: problem.name.clone(),
        files,
        language,
    }
}

fn graded_file(file: &CodeFile) -> GradedFile {
    GradedFile {
        name: text::name(&file.path),
        code: file.text.clone(),
    }
}
