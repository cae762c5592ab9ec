//! Writes each student's [`letter`], as a file in a folder or in a zip that the LMS takes back.
//!
//! Teachers add their own words to letters, so each ends with a checksum, the [`Seal`], and one
//! that was edited is kept. So is an earlier letter that covers more than a filtered run, or is for
//! another student of the same name. In a folder, each file is kept or replaced separately. A zip
//! is replaced whole, and so only if nothing in it would be lost.

pub mod letter;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::File;
use std::io::{Cursor, Write};
use std::path::Path;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::fs::archive::{Archive, OpenError, ReadError};
use crate::fs::{FileStatus, Seal, save};
use crate::model::units::MIB;
use crate::model::{Context, Result, fail};
use crate::report::class::listed;
use crate::report::{Command, Report};
use crate::session::publish::{is_empty_file, is_stdout, resolved};
use crate::text;
use letter::{Letter, letters, recipient_of, student_in};

const SEAL: Seal = Seal {
    before: "\nChecksum of the runner's text: ",
    after: "\n",
};
const REMEDY: &str = "move it, name another place with --feedback, or add --overwrite";
/// No letter is as long, and a stranger's zip may unpack to any size.
const MAX_LETTER_BYTES: u64 = 16 * MIB;

/// The contents of each letter, by its name in the zip.
type Letters = BTreeMap<String, Vec<u8>>;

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

/// Refuses a place that could not be written to, before judging starts.
pub fn check(place: &Path, overwrites: bool) -> Result<()> {
    if is_zip(place) && overwrites {
        return Ok(());
    }
    if is_zip(place) {
        return read_zip(place, false).map(drop);
    }
    if is_stdout(place) || (place.exists() && !place.is_dir()) {
        fail!(
            "{} is not a folder; --feedback needs one, for a file per student, or the name of a zip",
            text::path(place)
        );
    }
    Ok(())
}

/// Writes a file for each student. Whatever goes wrong is added to the report's notes.
/// Returns a remark for the teacher, if there is one.
pub fn write(
    place: &Path,
    report: &mut Report,
    is_regrade: bool,
    overwrites: bool,
) -> Option<String> {
    if report.interrupted.is_some() {
        return Some("no feedback is written for an interrupted run".to_owned());
    }
    let mut delivery = Delivery {
        overwrites,
        ..Delivery::default()
    };
    if let Err(error) = delivery.deliver(place, report, is_regrade) {
        report.notes.errors.push(error.to_string());
        return None;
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
        return None;
    }
    let students = text::count(delivery.written, "student");
    Some(format!(
        "feedback for {students} is in {}",
        text::path(place)
    ))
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
            earlier = read_zip(path, self.overwrites)?;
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
        let mut others = Letters::new();
        for letters in earlier.into_values() {
            others.extend(letters);
        }
        if !is_regrade {
            require_no_lost_student(path, &others)?;
        }
        others.extend(packed);
        save::replace(path, &zip_of(&others).cannot_at("write", path)?)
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
            return FileStatus::Foreign.require_replaceable(path, "move it");
        }
        let file = File::open(path).cannot_at("read", path)?;
        let earlier = text::read_to_string(file).cannot_at("read", path)?;
        if !self.overwrites && earlier != letter.text {
            let status = SEAL.status_of(earlier.as_bytes());
            let status = status.cannot_at("read", path)?;
            // The same checksum shows that the teacher started from this very letter.
            if status == FileStatus::Edited && earlier.contains(seal.trim()) {
                self.edited.push(text::path(path));
                return Ok(());
            }
            status.require_replaceable(path, REMEDY)?;
            if letter.is_for_namesake_of(&earlier) {
                let path = text::path(path);
                fail!("{path} is for another student of that name, and is left as it is; {REMEDY}");
            }
            if status == FileStatus::Unchanged && letter.says_less_than(&earlier) {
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
            "{} has feedback for students who are not in this run ({}), and is left as it is; {REMEDY}",
            text::path(path),
            listed(&lacking)
        );
    }
    Ok(())
}

/// The folders on this machine that hold the hand-ins.
fn hand_in_folders(report: &Report) -> BTreeSet<&Path> {
    let mut folders = BTreeSet::new();
    if report.command != Command::Grade {
        return folders;
    }
    for submission in &report.submissions {
        let own = Path::new(&submission.name).parent();
        let own = own.filter(|folder| folder.is_dir());
        folders.extend(own);
        match &submission.work {
            Some(details) => folders.extend([Path::new(&details.class)]),
            None => folders.extend(own.and_then(Path::parent)),
        }
    }
    folders
}

/// Refuses a place inside the class's folder. Feedback there could be read by one student, or be
/// taken for a hand-in by the next run.
pub fn check_outside(place: &Path, report: &Report) -> Result<()> {
    let real = resolved(place);
    let folders = hand_in_folders(report);
    if folders
        .iter()
        .any(|folder| real.starts_with(resolved(folder)))
    {
        fail!(
            "no feedback is written, since {} lies among the students' work; \
             name a folder elsewhere with --feedback",
            text::path(place)
        );
    }
    Ok(())
}

fn is_zip(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("zip") && !path.is_dir()
}

/// The letters that are there already. A zip is kept whole if anything in it is not an untouched
/// letter, unless the user `overwrites` it. Then edited letters and other files are returned too.
fn read_zip(path: &Path, overwrites: bool) -> Result<Letters> {
    let mut letters = Letters::new();
    if !path.exists() || is_empty_file(path) {
        return Ok(letters);
    }
    let mut archive = match Archive::from_file(File::open(path).cannot_at("read", path)?) {
        Ok(archive) => archive,
        Err(OpenError::NotZip(_)) => {
            if !overwrites {
                FileStatus::Foreign.require_replaceable(path, REMEDY)?;
            }
            return Ok(letters);
        }
        Err(error) => fail!(
            "{} {error}; move it, or grade the whole class with --overwrite",
            text::path(path)
        ),
    };
    for entry in archive.entries() {
        if entry.is_folder() {
            continue;
        }
        let letter = match archive.read(entry.index, MAX_LETTER_BYTES) {
            Ok(letter) => letter,
            Err(ReadError::Io(cause)) => return Err(cause).cannot_at("read", path),
            Err(ReadError::Link | ReadError::OverLimit) => fail!(
                "{} in {} is not a letter of the runner's; move the zip",
                text::name(&entry.name),
                text::path(path)
            ),
        };
        match SEAL.status_of(&letter[..]).cannot_at("read", path)? {
            FileStatus::Unchanged => {}
            _ if overwrites => {}
            FileStatus::Edited => {
                FileStatus::Edited.require_replaceable(&path.join(&entry.name), REMEDY)?
            }
            _ => FileStatus::Foreign.require_replaceable(path, REMEDY)?,
        }
        letters.insert(entry.name, letter);
    }
    Ok(letters)
}

fn zip_of(letters: &Letters) -> zip::result::ZipResult<Vec<u8>> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, letter) in letters {
        writer.start_file(name, SimpleFileOptions::default())?;
        writer.write_all(letter)?;
    }
    Ok(writer.finish()?.into_inner())
}
