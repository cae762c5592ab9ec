//! The checksums of the files that the runner wrote in a folder, kept in a file of that folder.
//!
//! Each line holds a checksum and a path from the folder. The lines are sorted, so that a record
//! under version control changes only where its files do. A line that cannot be understood is
//! passed over, which at worst keeps a file that could have been replaced.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::save;
use super::standing::{Standing, copy_with_checksum, is_absent};
use crate::model::{Context, Result};
use crate::text;

const HEADING: &str = "# The runner replaces these files only while their checksums hold.\n";
const SEPARATOR: &str = "  ";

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
        if !text.is_empty() && !text.contains(HEADING.trim_end()) {
            Standing::Foreign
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
            if let Some((checksum, name)) = line.split_once(SEPARATOR) {
                record.note(name.as_ref(), checksum.to_owned());
            }
        }
        Ok(record)
    }

    pub fn standing(&self, file: &Path) -> Result<Standing> {
        Standing::of_file(file, self.checksum(file))
    }

    /// Writes `file` unless it must be kept, and returns its standing from before. Call
    /// [`Self::save`] after the last file, even if one of them failed.
    pub fn write(&mut self, file: &Path, contents: impl Read) -> Result<Standing> {
        let mut draft = save::Draft::beside(file)?;
        let checksum = copy_with_checksum(contents, draft.file()).cannot_at("write", file)?;
        let standing = self.standing(file)?;
        match standing {
            Standing::Vacant => draft.create()?,
            Standing::Untouched => draft.replace()?,
            Standing::Edited | Standing::Foreign => return Ok(standing),
        }
        self.note(file, checksum);
        Ok(standing)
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
        let mut text = HEADING.to_owned();
        for (name, checksum) in &self.checksums {
            text += &format!("{checksum}{SEPARATOR}{name}\n");
        }
        text
    }

    fn name(&self, file: &Path) -> String {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        text::name(file.strip_prefix(folder).unwrap_or(file))
    }
}
