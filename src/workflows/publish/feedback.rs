//! Where the students' feedback may be written, and which files it may replace.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::paths::{is_stdout, resolved};
use crate::model::{Context, Result, fail};
use crate::report::feedback::{FIRST_LINE, letters};
use crate::report::{Command, Report};
use crate::{save, text};

const DEFAULT_FOLDER: &str = "feedback";

/// What became of the feedback.
pub enum Feedback {
    /// None was wanted, there are no students, or the report's notes say what went wrong.
    NotWritten,
    /// An interrupted run gives none, since its results are not whole.
    Interrupted,
    Written {
        folder: PathBuf,
        students: usize,
    },
}

pub fn check_folder(folder: &Path) -> Result<()> {
    if is_stdout(folder) || (folder.exists() && !folder.is_dir()) {
        fail!(
            "{} is not a folder; --feedback needs one, for a file per student",
            text::path(folder)
        );
    }
    Ok(())
}

/// The folder to use when none was named, unless it lies among the work of `class`.
pub fn default_folder(class: &Path, report: &Report) -> Result<PathBuf> {
    let folder = Path::new(DEFAULT_FOLDER);
    let mut work_folders = work_folders(report);
    work_folders.insert(class);
    check_outside(folder, &work_folders)?;
    Ok(folder.to_owned())
}

/// Writes a file for each student. Whatever goes wrong is added to the report's errors.
pub fn write(folder: &Path, report: &mut Report) -> Feedback {
    if report.interrupted.is_some() {
        return Feedback::Interrupted;
    }
    if let Err(error) = check_outside(folder, &work_folders(report)) {
        report.notes.errors.push(error.to_string());
        return Feedback::NotWritten;
    }
    let mut students = 0;
    for letter in letters(report) {
        match write_letter(&folder.join(&letter.file_name), &letter.text) {
            Ok(()) => students += 1,
            Err(error) => report.notes.errors.push(error.to_string()),
        }
    }
    if students == 0 {
        return Feedback::NotWritten;
    }
    Feedback::Written {
        folder: folder.to_owned(),
        students,
    }
}

/// The students' folders that are on this machine, and the folders that hold them.
fn work_folders(report: &Report) -> BTreeSet<&Path> {
    let mut folders = BTreeSet::new();
    if report.command != Command::Grade {
        return folders;
    }
    for submission in &report.submissions {
        if let Some(folder) = Path::new(&submission.name).parent()
            && folder.is_dir()
        {
            folders.insert(folder);
            folders.extend(folder.parent());
        }
    }
    folders
}

/// Inside the class's folder, feedback would be one student's to read, or be graded as a student.
fn check_outside(folder: &Path, work_folders: &BTreeSet<&Path>) -> Result<()> {
    let real = resolved(folder);
    if work_folders
        .iter()
        .any(|work| real.starts_with(resolved(work)))
    {
        fail!(
            "no feedback is written, since {} lies among the students' work; \
             name a folder elsewhere with --feedback",
            text::path(folder)
        );
    }
    Ok(())
}

fn write_letter(path: &Path, letter: &str) -> Result<()> {
    let Ok(existing) = path.symlink_metadata() else {
        return save::create(path, letter.as_bytes());
    };
    if !existing.is_file() || !starts_as_feedback(path)? {
        fail!(
            "{} is not feedback that the runner wrote, and is left as it is; \
             move it, or name another folder with --feedback",
            text::path(path)
        );
    }
    save::replace(path, letter.as_bytes())
}

fn starts_as_feedback(path: &Path) -> Result<bool> {
    let file = File::open(path).cannot_at("read", path)?;
    let mut start = Vec::new();
    file.take(FIRST_LINE.len() as u64)
        .read_to_end(&mut start)
        .cannot_at("read", path)?;
    Ok(start == FIRST_LINE.as_bytes())
}
