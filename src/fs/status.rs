//! Whether a file is as the runner wrote it, and so may be replaced.
//!
//! The answer is a [`FileStatus`], and it comes from a checksum in one of two places: a [`Seal`] at
//! the end of the file, or a [`Record`] beside it.
//!
//! Checksums leave out carriage returns. Git adds and removes those as it checks a file in and
//! out, and that is not an edit.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use memchr::memmem;

use walkdir::WalkDir;

use super::{Digest, save};
use crate::model::units::GIB;
use crate::model::{Context, Result, fail};
use crate::text;

/// What is in the place where the runner means to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileStatus {
    /// There is nothing to lose.
    Missing,
    /// The runner wrote it, and nobody has changed it.
    Unchanged,
    /// The runner wrote it, and somebody has changed it since.
    Edited,
    /// Nothing shows that the runner wrote it.
    Foreign,
}

impl FileStatus {
    /// Compares a file with the checksum that the runner noted for it, if it noted one. A link is
    /// not followed, since the runner makes none.
    pub fn of_file(path: &Path, noted: Option<&str>) -> Result<Self> {
        let metadata = match path.symlink_metadata() {
            Err(error) if is_absent(&error) => return Ok(Self::Missing),
            other => other.cannot_at("write", path)?,
        };
        if !metadata.is_file() {
            return Ok(Self::Foreign);
        }
        let file = File::open(path).cannot_at("read", path)?;
        Self::of_contents(file, noted).cannot_at("read", path)
    }

    /// As [`Self::of_file`], for contents that lie elsewhere, such as in a zip.
    pub fn of_contents(contents: impl Read, noted: Option<&str>) -> io::Result<Self> {
        let Some(noted) = noted else {
            return Ok(Self::Foreign);
        };
        if copy_with_checksum(contents, io::sink())? == noted {
            return Ok(Self::Unchanged);
        }
        Ok(Self::Edited)
    }

    pub fn is_replaceable(self) -> bool {
        matches!(self, Self::Missing | Self::Unchanged)
    }

    /// Refuses to go on if the file at `path` must be kept. `fix` says what the user can do.
    pub fn require_replaceable(self, path: &Path, fix: &str) -> Result<()> {
        let cause = match self {
            Self::Missing | Self::Unchanged => return Ok(()),
            Self::Edited => "was changed after the runner wrote it",
            Self::Foreign => "is not known to be the runner's own output",
        };
        let name = text::path(path);
        fail!("{name} {cause}, and is left as it is; {fix}");
    }
}

/// Enough to notice an edit. A seal is no defence against someone who means to forge one.
const SEAL_DIGITS: usize = 12;
/// A sealed file is made in memory, so a larger one is not worth reading.
const MAX_SEALED_BYTES: u64 = GIB;

/// A checksum at the end of a file, in a form that the file's readers ignore.
///
/// This holds the text on each side of the checksum. Each kind of file has its own, so that one
/// kind never replaces another.
#[derive(Clone, Copy)]
pub struct Seal {
    pub before: &'static str,
    pub after: &'static str,
}

impl Seal {
    /// The text to add after `body`.
    pub fn text_for(self, body: &[u8]) -> String {
        let mut body = body.to_vec();
        let length = drop_returns(&mut body);
        let checksum = Digest::default().add(&body[..length]).hex();
        format!("{}{}{}", self.before, &checksum[..SEAL_DIGITS], self.after)
    }

    /// A link is followed. An empty file counts as none, since scripts make one to reserve a name.
    pub fn status(self, path: &Path) -> Result<FileStatus> {
        let metadata = match fs::metadata(path) {
            Err(error) if is_absent(&error) => return Ok(FileStatus::Missing),
            other => other.cannot_at("write", path)?,
        };
        if !metadata.is_file() || metadata.len() > MAX_SEALED_BYTES {
            return Ok(FileStatus::Foreign);
        }
        let file = File::open(path).cannot_at("read", path)?;
        self.status_of(file).cannot_at("read", path)
    }

    /// As [`Self::status`], for contents that lie elsewhere, such as in a zip.
    pub fn status_of(self, contents: impl Read) -> io::Result<FileStatus> {
        let mut bytes = Vec::new();
        contents.take(MAX_SEALED_BYTES).read_to_end(&mut bytes)?;
        if bytes.is_empty() {
            return Ok(FileStatus::Missing);
        }
        let length = drop_returns(&mut bytes);
        bytes.truncate(length);
        let Some(start) = memmem::rfind(&bytes, self.before.as_bytes()) else {
            return Ok(FileStatus::Foreign);
        };
        let (body, seal) = bytes.split_at(start);
        if seal.trim_ascii_end() == self.text_for(body).trim_end().as_bytes() {
            return Ok(FileStatus::Unchanged);
        }
        Ok(FileStatus::Edited)
    }
}

const RECORD_HEADING: &str = "# The runner replaces these files only while their checksums hold.\n";
const RECORD_SEPARATOR: &str = "  ";

/// The checksums of the files that the runner wrote in a folder, kept in a file of that folder.
///
/// Each line holds a checksum and a path from the folder. The lines are sorted, so that a record
/// under version control changes only where its files do. A line that cannot be understood is
/// ignored, which at worst keeps a file that could have been replaced.
#[derive(Default)]
pub struct Record {
    /// The record's own file.
    path: PathBuf,
    checksums: BTreeMap<String, String>,
}

impl Record {
    /// The record in the file `path`, which need not exist yet. It covers the files in the same
    /// folder and below.
    pub fn open(path: &Path) -> Result<Self> {
        let text = match File::open(path).and_then(text::read_to_string) {
            Err(error) if is_absent(&error) => String::new(),
            other => other.cannot_at("read", path)?,
        };
        if !text.is_empty() && !text.contains(RECORD_HEADING.trim_end()) {
            FileStatus::Foreign
                .require_replaceable(path, "move it, since the runner needs its name")?;
        }
        let mut record = Self::parse(text.as_bytes()).cannot_at("read", path)?;
        path.clone_into(&mut record.path);
        Ok(record)
    }

    /// A record that lies elsewhere, such as in a zip.
    pub fn parse(source: impl Read) -> io::Result<Self> {
        let mut record = Self::default();
        for line in text::read_to_string(source)?.lines() {
            if let Some((checksum, name)) = line.split_once(RECORD_SEPARATOR) {
                record.note(name.as_ref(), checksum.to_owned());
            }
        }
        Ok(record)
    }

    pub fn status(&self, file: &Path) -> Result<FileStatus> {
        FileStatus::of_file(file, self.checksum(file))
    }

    /// Writes `file` unless it must be kept, and returns its status from before. Call
    /// [`Self::save`] after the last file, even if one of them failed.
    pub fn write(&mut self, file: &Path, contents: impl Read) -> Result<FileStatus> {
        let mut draft = save::Draft::beside(file)?;
        let checksum = copy_with_checksum(contents, draft.file()).cannot_at("write", file)?;
        let status = self.status(file)?;
        match status {
            FileStatus::Missing => draft.create()?,
            FileStatus::Unchanged => draft.replace()?,
            FileStatus::Edited | FileStatus::Foreign => return Ok(status),
        }
        self.note(file, checksum);
        Ok(status)
    }

    /// Removes the files below `folder` that are still as they were written.
    pub fn remove_unchanged_in(&mut self, folder: &Path) -> Result<()> {
        for entry in WalkDir::new(folder).into_iter().flatten() {
            let file = entry.path();
            if entry.file_type().is_file() && self.status(file)? == FileStatus::Unchanged {
                std::fs::remove_file(file).cannot_at("remove", file)?;
                self.checksums.remove(&self.name(file));
            }
        }
        Ok(())
    }

    pub fn save(&self) -> Result<()> {
        save::replace(&self.path, self.to_text().as_bytes())
    }

    pub fn checksum(&self, file: &Path) -> Option<&str> {
        self.checksums.get(&self.name(file)).map(String::as_str)
    }

    /// Notes a file that the caller wrote with [`copy_with_checksum`].
    pub fn note(&mut self, file: &Path, checksum: String) {
        self.checksums.insert(self.name(file), checksum);
    }

    pub fn to_text(&self) -> String {
        let mut text = RECORD_HEADING.to_owned();
        for (name, checksum) in &self.checksums {
            text += &format!("{checksum}{RECORD_SEPARATOR}{name}\n");
        }
        text
    }

    fn name(&self, file: &Path) -> String {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        text::name(file.strip_prefix(folder).unwrap_or(file))
    }
}

/// Whether the error says that there is no file, and not that one cannot be seen.
fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// Copies all of `source` to `target`, and returns the checksum to note for it.
pub fn copy_with_checksum(mut source: impl Read, mut target: impl Write) -> io::Result<String> {
    let contents = Copying {
        source: &mut source,
        target: &mut target,
    };
    Ok(Digest::default().add_contents(contents)?.hex())
}

/// A reader that copies its source as it is, and yields it without carriage returns.
struct Copying<'a> {
    source: &'a mut dyn Read,
    target: &'a mut dyn Write,
}

impl Read for Copying<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.source.read(buffer)?;
            self.target.write_all(&buffer[..length])?;
            let kept = drop_returns(&mut buffer[..length]);
            // Yielding nothing would mean that the source has ended.
            if kept > 0 || length == 0 {
                return Ok(kept);
            }
        }
    }
}

/// Moves all but the carriage returns to the front, and returns how many bytes those are.
fn drop_returns(bytes: &mut [u8]) -> usize {
    let mut kept = 0;
    let mut start = 0;
    while let Some(length) = memchr::memchr(b'\r', &bytes[start..]) {
        bytes.copy_within(start..start + length, kept);
        kept += length;
        start += length + 1;
    }
    bytes.copy_within(start.., kept);
    kept + bytes.len() - start
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const SEAL: Seal = Seal {
        before: "#",
        after: ";\n",
    };

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_seal_outlasts_a_checkout_but_no_edit(body in "[a#\n]{0,8}", place in 0usize..30) {
            let mut sealed = format!("{body}{}", SEAL.text_for(body.as_bytes()));
            let checked_out = sealed.replace('\n', "\r\n");
            prop_assert_eq!(SEAL.status_of(checked_out.as_bytes()).unwrap(), FileStatus::Unchanged);
            sealed.insert(place.min(sealed.len()), 'x');
            prop_assert_eq!(SEAL.status_of(sealed.as_bytes()).unwrap(), FileStatus::Edited);
        }

        #[test]
        fn only_carriage_returns_do_not_count(start in "[a\r\n]{0,4}", end in "[a\r\n]{0,4}", now in "[a\r\n]{0,4}") {
            let mut copy = Vec::new();
            let source = start.as_bytes().chain(end.as_bytes());
            let noted = copy_with_checksum(source, &mut copy).unwrap();
            let written = start + &end;
            prop_assert_eq!(copy, written.as_bytes());
            let status = FileStatus::of_contents(now.as_bytes(), Some(&noted)).unwrap();
            prop_assert_eq!(status.is_replaceable(), now.replace('\r', "") == written.replace('\r', ""));
        }
    }
}
