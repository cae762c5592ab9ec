//! Writes the graded files for a tool that looks for copying, such as JPlag, Dolos or MOSS.
//!
//! Those take a folder for each student. A [`Record`] among them lets a later run replace the files
//! of this one, and remove those that a resubmission no longer has.

use std::io;
use std::path::Path;

use super::class::SubmissionDetails;
use super::feedback::letter::file_stems;
use crate::fs::{Record, copy_with_checksum, save};
use crate::model::{Context, Result};

const RECORD: &str = "runner-sources.txt";
const REMEDY: &str = "move it, name another folder with --sources, or add --overwrite";

/// With several problems, each has a folder of its own within a student's.
pub fn write(folder: &Path, submissions: &[SubmissionDetails], overwrites: bool) -> Result<()> {
    let mut record = Record::open(&folder.join(RECORD))?;
    let written = write_all(folder, submissions, overwrites, &mut record);
    record.save()?;
    written
}

fn write_all(
    folder: &Path,
    submissions: &[SubmissionDetails],
    overwrites: bool,
    record: &mut Record,
) -> Result<()> {
    let students: Vec<&[SubmissionDetails]> = submissions
        .chunk_by(|a, b| a.student == b.student)
        .collect();
    let names = Vec::from_iter(students.iter().map(|own| own[0].student.as_str()));
    for (own, name) in students.into_iter().zip(file_stems(&names)) {
        let student_folder = folder.join(name);
        record.remove_unchanged_in(&student_folder)?;
        for submission in own {
            let mut place = student_folder.clone();
            if own.len() > 1 {
                place.push(&submission.problem);
            }
            for (name, contents) in &submission.files {
                let path = place.join(name);
                let status = record.write(&path, contents.as_slice())?;
                if overwrites && !status.is_replaceable() {
                    save::replace(&path, contents)?;
                    let checksum = copy_with_checksum(contents.as_slice(), io::sink());
                    record.note(&path, checksum.cannot_at("write", &path)?);
                } else {
                    status.require_replaceable(&path, REMEDY)?;
                }
            }
        }
    }
    Ok(())
}
