//! The one reader of zips, all of which come from someone else and are not trusted.
//!
//! An [`Archive`] lists entries and reads single ones into memory, and [`unpack`] writes them all
//! to a folder. The sizes that a zip states can be false, so both count the bytes as they come,
//! against the caller's limit. Neither follows a link, and [`inside`] keeps a name from leading
//! out of its folder.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use super::listing::{MAX_DEPTH, is_by_product};
use crate::exec::{Interrupt, system};
use crate::model::units::show_size;
use crate::model::{Context, Result, fail};
use crate::text;

/// The most entries that are unpacked. Even empty files cost time and room on the disk.
const MAX_ENTRIES: usize = 100_000;

trait Source: Read + Seek {}

impl<T: Read + Seek> Source for T {}

/// A zip in which every entry has a readable name of its own.
pub struct Archive(ZipArchive<Box<dyn Source>>);

pub struct Entry {
    pub index: usize,
    /// Its name as it is stored.
    pub name: String,
}

impl Entry {
    /// Its name with `/` between the parts. Some tools on Windows store `\`.
    pub fn path(&self) -> String {
        self.name.replace('\\', "/")
    }

    pub fn is_folder(&self) -> bool {
        self.name.ends_with(['/', '\\'])
    }
}

/// Why a zip cannot be opened. It is shown as a phrase that follows the zip's name.
pub enum OpenError {
    /// This holds the cause.
    NotZip(String),
    /// Some file would be missing from the list of entries.
    BadNames,
}

impl fmt::Display for OpenError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotZip(cause) => write!(out, "is not a zip that can be read ({cause})"),
            Self::BadNames => {
                out.write_str("holds two files of one name, or a name that cannot be read")
            }
        }
    }
}

/// Why an entry cannot be read.
pub enum ReadError {
    Link,
    OverLimit,
    Io(io::Error),
}

impl Archive {
    pub fn from_file(file: File) -> std::result::Result<Self, OpenError> {
        Self::new(Box::new(BufReader::new(file)))
    }

    pub fn from_bytes(bytes: Vec<u8>) -> std::result::Result<Self, OpenError> {
        Self::new(Box::new(Cursor::new(bytes)))
    }

    fn new(source: Box<dyn Source>) -> std::result::Result<Self, OpenError> {
        let zip = ZipArchive::new(source).map_err(|cause| OpenError::NotZip(cause.to_string()))?;
        if zip.has_duplicate_names() || zip.file_names().any(|name| name.is_err()) {
            return Err(OpenError::BadNames);
        }
        Ok(Self(zip))
    }

    /// Its files and folders, in the order in which they are stored.
    pub fn entries(&self) -> Vec<Entry> {
        let mut entries = Vec::new();
        for index in 0..self.0.len() {
            if let Some(Ok(name)) = self.0.name_for_index(index) {
                let name = name.into_owned();
                entries.push(Entry { index, name });
            }
        }
        entries
    }

    pub fn read(
        &mut self,
        index: usize,
        max_bytes: u64,
    ) -> std::result::Result<Vec<u8>, ReadError> {
        read_within(&mut self.open_entry(index)?, max_bytes)
    }

    /// An entry as a stream, which the caller must bound.
    pub fn open_entry(&mut self, index: usize) -> std::result::Result<impl Read, ReadError> {
        let entry = self.0.by_index(index);
        let entry = entry.map_err(|cause| ReadError::Io(io::Error::other(cause)))?;
        if entry.is_symlink() {
            return Err(ReadError::Link);
        }
        Ok(entry)
    }
}

/// All of `source`, unless it turns out to be longer than `max_bytes`.
pub fn read_within(
    source: &mut dyn Read,
    max_bytes: u64,
) -> std::result::Result<Vec<u8>, ReadError> {
    let mut bytes = Vec::new();
    let mut source = source.take(max_bytes.saturating_add(1));
    source.read_to_end(&mut bytes).map_err(ReadError::Io)?;
    if bytes.len() as u64 > max_bytes {
        return Err(ReadError::OverLimit);
    }
    Ok(bytes)
}

/// Writes only plain files, only under `target`, and at most `max_bytes` in all.
pub fn unpack(path: &Path, target: &Path, max_bytes: u64, interrupt: &Interrupt) -> Result<()> {
    const REMEDY: &str = "unpack it, and import the folder";
    let shown = text::path(path);
    let mut archive = match Archive::from_file(File::open(path).cannot_at("read", path)?) {
        Ok(archive) => archive,
        Err(error) => fail!("{shown} {error}; {REMEDY}"),
    };
    if archive.0.len() > MAX_ENTRIES {
        fail!("{shown} is over the limit of {MAX_ENTRIES} entries; {REMEDY}");
    }
    let mut room = max_bytes;
    for entry in archive.entries() {
        interrupt.check()?;
        let name = entry.path();
        let about = format!("{} in {shown}", text::clipped(name.as_bytes(), 200));
        let Some(relative) = inside(&name) else {
            fail!(
                "{about} lies outside the archive's folder, or too deep in it, or has a name that this system refuses; do not use this archive"
            );
        };
        let contents = match archive.open_entry(entry.index) {
            Ok(contents) => contents.take(room.saturating_add(1)),
            Err(ReadError::Io(cause)) => fail!(
                "cannot unpack {shown}: {cause}; unpack it with another tool, and import the folder"
            ),
            Err(_) => fail!("{about} is a symbolic link; pack the file itself"),
        };
        if entry.is_folder() || lies_in_by_product(&relative) {
            continue;
        }

        let written = store(contents, &target.join(relative)).cannot(&format!("unpack {about}"))?;
        if written > room {
            fail!(
                "{shown} unpacks to more than the limit of {}; raise it with --max-size",
                show_size(max_bytes)
            );
        }
        room -= written;
    }
    Ok(())
}

/// An entry's name as a path that can only lead down.
pub fn inside(name: &str) -> Option<PathBuf> {
    let is_absolute = name.starts_with('/') || name.get(1..3) == Some(":/");
    let mut parts: Vec<&str> = name.split('/').collect();
    parts.retain(|part| !["", "."].contains(part));
    let is_refused = parts.iter().any(|part| system::refuses_name(part));
    if is_absolute || is_refused || parts.contains(&"..") || parts.len() > MAX_DEPTH {
        return None;
    }
    Some(parts.iter().collect())
}

/// Whether the file, or any folder above it, was left by some tool.
fn lies_in_by_product(relative: &Path) -> bool {
    let mut parts = relative.iter().map(|part| part.to_string_lossy());
    parts.any(|part| is_by_product(&part))
}

/// Writes a new file, and returns its size.
fn store(mut contents: impl Read, path: &Path) -> io::Result<u64> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    io::copy(&mut contents, &mut File::create_new(path)?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use std::path::Component;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_entry_can_only_lead_down(name in "[aé./:]{0,9}") {
            let path = inside(&name).unwrap_or_default();
            prop_assert!(path.components().all(|part| matches!(part, Component::Normal(_))));
        }
    }
}
