//! Where the students' feedback may be written, and which files it may replace.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use super::feedback_zip::{self, Letters, is_zip};
use super::paths::{is_stdout, resolved};
use crate::fs::save;
use crate::model::{Context, Result, fail};
use crate::report::class_review::listed;
use crate::report::feedback::{FIRST_LINE, Letter, letters};
use crate::report::{Command, Report};
use crate::text;

const DEFAULT_FOLDER: &str = "feedback";

/// What became of the feedback.
pub enum Feedback {
    /// None was wanted, there are no students, or the report's notes say what went wrong.
    NotWritten,
    /// An interrupted run gives none, since its results are not whole.
    Interrupted,
    Written {
        /// A folder or a zip.
        place: PathBuf,
        students: usize,
    },
}

/// What has been done with the letters so far.
#[derive(Default)]
struct Delivery {
    written: usize,
    /// The students whose earlier feedback says more than this run's would.
    kept: Vec<String>,
    /// The students for whom their system takes no file back.
    unreachable: Vec<String>,
    errors: Vec<String>,
}

pub fn check_place(place: &Path) -> Result<()> {
    if is_zip(place) {
        return feedback_zip::read(place).map(drop);
    }
    if is_stdout(place) || (place.exists() && !place.is_dir()) {
        fail!(
            "{} is not a folder; --feedback needs one, for a file per student, or the name of a zip",
            text::path(place)
        );
    }
    Ok(())
}

/// The folder to use when none was named, unless it lies among the students' work.
pub fn default_folder(report: &Report) -> Result<PathBuf> {
    let folder = Path::new(DEFAULT_FOLDER);
    check_outside(folder, report)?;
    Ok(folder.to_owned())
}

/// Writes a file for each student. Whatever goes wrong is added to the report's notes.
pub fn write(place: &Path, report: &mut Report, is_regrade: bool) -> Feedback {
    if report.interrupted.is_some() {
        return Feedback::Interrupted;
    }
    let mut delivery = Delivery::default();
    if let Err(error) = delivery.deliver(place, report, is_regrade) {
        report.notes.errors.push(error.to_string());
        return Feedback::NotWritten;
    }
    let notes = &mut report.notes;
    notes.errors.extend(delivery.errors);
    if !delivery.kept.is_empty() {
        notes.warnings.push(format!(
            "the earlier feedback for {} in {} covers more than this filtered run, and is kept; \
             name another place with --feedback",
            text::count(delivery.kept.len(), "student"),
            text::path(place)
        ));
    }
    if !delivery.unreachable.is_empty() {
        notes.warnings.push(format!(
            "{} has nothing for those whom the LMS cannot match a file to: {}",
            text::path(place),
            listed(&delivery.unreachable)
        ));
    }
    if delivery.written == 0 {
        return Feedback::NotWritten;
    }
    Feedback::Written {
        place: place.to_owned(),
        students: delivery.written,
    }
}

impl Delivery {
    fn deliver(&mut self, place: &Path, report: &Report, is_regrade: bool) -> Result<()> {
        check_outside(place, report)?;
        if is_zip(place) {
            return self.pack(place, letters(report), is_regrade);
        }
        for letter in letters(report) {
            if let Err(error) = self.write_file(&place.join(&letter.file_name), letter) {
                self.errors.push(error.to_string());
            }
        }
        Ok(())
    }

    /// A regrade keeps the other students' letters.
    fn pack(&mut self, path: &Path, letters: Vec<Letter>, is_regrade: bool) -> Result<()> {
        let earlier = feedback_zip::read(path)?;
        let mut packed = if is_regrade {
            earlier.clone()
        } else {
            Letters::new()
        };
        for letter in letters {
            let Some(name) = letter.name_in_zip.clone() else {
                self.unreachable.push(letter.student);
                continue;
            };
            if let Some(fuller) = earlier.get(&name).filter(|old| letter.says_less_than(old)) {
                packed.insert(name, fuller.clone());
                self.kept.push(letter.student);
            } else {
                packed.insert(name, letter.text);
                self.written += 1;
            }
        }
        feedback_zip::write(path, &packed)
    }

    fn write_file(&mut self, path: &Path, letter: Letter) -> Result<()> {
        if path.symlink_metadata().is_err() {
            save::create(path, letter.text.as_bytes())?;
        } else {
            let earlier = earlier_letter(path)?;
            if letter.says_less_than(&earlier) {
                self.kept.push(letter.student);
                return Ok(());
            }
            // After one resubmission, the other letters keep their dates and cost no writing.
            if letter.text != earlier {
                save::replace(path, letter.text.as_bytes())?;
            }
        }
        self.written += 1;
        Ok(())
    }
}

fn earlier_letter(path: &Path) -> Result<String> {
    if path.is_file() && !path.is_symlink() {
        let file = File::open(path).cannot_at("read", path)?;
        let letter = text::read_to_string(file).cannot_at("read", path)?;
        if letter.starts_with(FIRST_LINE) {
            return Ok(letter);
        }
    }
    fail!(
        "{} is not feedback that the runner wrote, and is left as it is; \
         move it, or name another folder with --feedback",
        text::path(path)
    );
}

/// The folders on this machine that hold the students' work.
fn work_folders(report: &Report) -> BTreeSet<&Path> {
    let mut folders = BTreeSet::new();
    if report.command != Command::Grade {
        return folders;
    }
    for submission in &report.submissions {
        let own = Path::new(&submission.name).parent();
        let own = own.filter(|folder| folder.is_dir());
        folders.extend(own);
        match &submission.work {
            Some(work) => folders.extend([Path::new(&work.class)]),
            None => folders.extend(own.and_then(Path::parent)),
        }
    }
    folders
}

/// Inside the class's folder, feedback would be one student's to read, or be graded as a student.
fn check_outside(place: &Path, report: &Report) -> Result<()> {
    let real = resolved(place);
    let folders = work_folders(report);
    if folders.iter().any(|work| real.starts_with(resolved(work))) {
        fail!(
            "no feedback is written, since {} lies among the students' work; \
             name a folder elsewhere with --feedback",
            text::path(place)
        );
    }
    Ok(())
}
