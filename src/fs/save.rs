//! Writes files whole or not at all.
//!
//! The contents go to a temporary file in the same folder, which is then renamed. So an interrupt
//! or a full disk leaves the old file as it was, and a reader never sees half of the new one.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::exec::system::{self, RealPath};
use crate::model::{Context, Result, fail};
use crate::text;

const MAX_LINKS: usize = 40;

/// A file in the making. It is removed unless it is put in its place.
pub(super) struct Draft<'a> {
    file: NamedTempFile,
    path: &'a Path,
}

impl<'a> Draft<'a> {
    pub fn beside(path: &'a Path) -> Result<Self> {
        let file = beside(path, b"").cannot_at("write", path)?;
        Ok(Self { file, path })
    }

    pub fn file(&mut self) -> &mut fs::File {
        self.file.as_file_mut()
    }

    /// Puts it in a place where there must be no file yet.
    pub fn create(self) -> Result<()> {
        let path = self.path;
        let Err(failure) = self.file.persist_noclobber(path) else {
            return Ok(());
        };
        if failure.error.kind() == io::ErrorKind::AlreadyExists {
            fail!("{} exists already, and is left as it is", text::path(path));
        }
        Err(failure.error).cannot_at("write", path)
    }

    pub fn replace(self) -> Result<()> {
        system::move_over(self.file.into_temp_path(), self.path).cannot_at("write", self.path)
    }
}

/// Writes a file that must not exist yet.
pub fn create(path: &Path, contents: &[u8]) -> Result<()> {
    let mut draft = Draft::beside(path)?;
    draft.file().write_all(contents).cannot_at("write", path)?;
    draft.create()
}

/// Writes a file, in place of any that is there. A link is followed, and a device is written to.
pub fn replace(path: &Path, contents: &[u8]) -> Result<()> {
    write_over(path, contents).cannot_at("write", path)
}

/// Adds to the end of a file that exists.
pub fn append(path: &Path, contents: &[u8]) -> Result<()> {
    let file = fs::File::options().append(true).open(path);
    let written = file.and_then(|mut file| file.write_all(contents));
    written.cannot_at("write", path)
}

fn rename_over(path: &Path, contents: &[u8]) -> io::Result<()> {
    system::move_over(beside(path, contents)?.into_temp_path(), path)
}

/// Where a chain of links ends, though there is no file there yet.
fn end_of_links(path: &Path) -> io::Result<PathBuf> {
    let mut end = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&end) else {
            return Ok(end);
        };
        end.pop();
        end.push(target);
    }
    Err(io::Error::other("its links lead in a circle"))
}

fn write_over(path: &Path, contents: &[u8]) -> io::Result<()> {
    let Ok(old) = fs::metadata(path) else {
        return rename_over(&end_of_links(path)?, contents);
    };
    if !old.is_file() {
        return fs::write(path, contents);
    }
    let real = path.real_path()?;
    let file = beside(&real, contents)?;
    file.as_file().set_permissions(old.permissions())?;
    system::move_over(file.into_temp_path(), &real)
}

/// A hidden file in the same folder, from where a rename is atomic.
fn beside(path: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut file = system::create_temporary_file(folder, ".runner-")?;
    file.write_all(contents)?;
    Ok(file)
}
