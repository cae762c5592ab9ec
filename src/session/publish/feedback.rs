//! Where the students' feedback may be written, and which files it may replace.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::path::{Path, PathBuf};

use super::Destinations;
use super::feedback_zip::{self, Letters, is_zip};
use super::paths::{is_stdout, resolved};
use crate::fs::{Seal, Standing, save};
use crate::model::{Context, Result, fail};
use crate::report::class_review::listed;
use crate::report::feedback::{Letter, letters, recipient_of, student_in};
use crate::report::{Command, Report};
use crate::text;

const DEFAULT_FOLDER: &str = "feedback";
pub(super) const SEAL: Seal = Seal {
    before: "\nChecksum of the runner's text: ",
    after: "\n",
};
pub(super) const WAY_ON: &str = "move it, name another place with --feedback, or add --overwrite";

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
    overwrites: bool,
    written: usize,
    /// The students whose earlier feedback says more than this run's would.
    kept: Vec<String>,
    /// The files that the teacher has edited, and whose results have not changed since.
    edited: Vec<String>,
    /// The students for whom their system takes no file back.
    unreachable: Vec<String>,
    errors: Vec<String>,
}

pub fn check_place(place: &Path, overwrites: bool) -> Result<()> {
    if is_zip(place) && overwrites {
        return Ok(());
    }
    if is_zip(place) {
        return feedback_zip::read(place, false).map(drop);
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
pub fn write(place: &Path, report: &mut Report, destinations: &Destinations) -> Feedback {
    if report.interrupted.is_some() {
        return Feedback::Interrupted;
    }
    let mut delivery = Delivery {
        overwrites: destinations.overwrites,
        ..Delivery::default()
    };
    if let Err(error) = delivery.deliver(place, report, destinations.is_regrade) {
        report.notes.errors.push(error.to_string());
        return Feedback::NotWritten;
    }
    let notes = &mut report.notes;
    notes.errors.extend(delivery.errors);
    if !delivery.kept.is_empty() {
        notes.warnings.push(format!(
            "the earlier feedback for {} in {} covers more than this filtered run, and is kept; \
             name another place with --feedback, or add --overwrite",
            text::count(delivery.kept.len(), "student"),
            text::path(place)
        ));
    }
    if !delivery.edited.is_empty() {
        notes.warnings.push(format!(
            "edited feedback is kept, and the results in it still hold; add --overwrite to replace it: {}",
            listed(&delivery.edited)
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
        let mut earlier = Letters::new();
        if is_regrade || !self.overwrites {
            earlier = feedback_zip::read(path, self.overwrites)?;
        }
        // A resubmission to Canvas changes the name of a letter's file.
        let mut earlier = by_recipient(earlier);
        let mut packed = Letters::new();
        for letter in letters {
            let recipient = recipient_of(&letter.text).map(str::to_owned);
            let own = earlier.remove(&recipient).unwrap_or_default();
            let Some(name) = letter.name_in_zip.clone() else {
                self.unreachable.push(letter.student);
                continue;
            };
            let is_fuller = |old: &Vec<u8>| letter.says_less_than(&String::from_utf8_lossy(old));
            if !self.overwrites && own.values().any(is_fuller) {
                packed.extend(own);
                self.kept.push(letter.student);
            } else {
                let seal = SEAL.text_for(letter.text.as_bytes());
                packed.insert(name, (letter.text + &seal).into_bytes());
                self.written += 1;
            }
        }
        let mut others: Letters = earlier.into_values().flatten().collect();
        if !is_regrade {
            require_no_lost_student(path, &others)?;
        }
        others.extend(packed);
        feedback_zip::write(path, &others)
    }

    fn write_file(&mut self, path: &Path, letter: Letter) -> Result<()> {
        let seal = SEAL.text_for(letter.text.as_bytes());
        let sealed = format!("{}{seal}", letter.text);
        if path.symlink_metadata().is_err() {
            save::create(path, sealed.as_bytes())?;
            self.written += 1;
            return Ok(());
        }
        // A student's name must not lead the runner to a file elsewhere.
        if path.is_symlink() || !path.is_file() {
            return Standing::Foreign.require_replaceable(path, "move it");
        }
        let file = File::open(path).cannot_at("read", path)?;
        let earlier = text::read_to_string(file).cannot_at("read", path)?;
        if !self.overwrites && earlier != letter.text {
            let standing = SEAL.standing_of(earlier.as_bytes());
            let standing = standing.cannot_at("read", path)?;
            // The same checksum shows that the teacher started from this very letter.
            if standing == Standing::Edited && earlier.contains(seal.trim()) {
                self.edited.push(text::path(path));
                return Ok(());
            }
            standing.require_replaceable(path, WAY_ON)?;
            if letter.is_for_namesake_of(&earlier) {
                let path = text::path(path);
                fail!("{path} is for another student of that name, and is left as it is; {WAY_ON}");
            }
            if standing == Standing::Untouched && letter.says_less_than(&earlier) {
                self.kept.push(letter.student);
                return Ok(());
            }
        }
        // After one resubmission, the other letters keep their dates and cost no writing.
        if sealed != earlier {
            save::replace(path, sealed.as_bytes())?;
        }
        self.written += 1;
        Ok(())
    }
}

fn by_recipient(letters: Letters) -> HashMap<Option<String>, Letters> {
    let mut groups: HashMap<_, Letters> = HashMap::new();
    for (name, letter) in letters {
        let recipient = recipient_of(&String::from_utf8_lossy(&letter)).map(str::to_owned);
        groups.entry(recipient).or_default().insert(name, letter);
    }
    groups
}

/// `left` are the earlier letters whose students have no new one.
fn require_no_lost_student(path: &Path, left: &Letters) -> Result<()> {
    let mut lacking = Vec::new();
    for letter in left.values() {
        lacking.push(student_in(&String::from_utf8_lossy(letter)).to_owned());
    }
    if !lacking.is_empty() {
        fail!(
            "{} has feedback for students who are not in this run ({}), and is left as it is; {WAY_ON}",
            text::path(path),
            listed(&lacking)
        );
    }
    Ok(())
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
