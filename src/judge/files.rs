//! Case files on their way to a program.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::compare::Normalized;
use crate::exec::disk_is_full;
use crate::model::{Context, Result, fail};
use crate::text;

/// Opens a case file. With `normalize`, it reads as the clean UTF-8 file would.
pub fn open(path: &Path, normalize: bool) -> Result<Normalized<File>> {
    File::open(path)
        .and_then(|file| Normalized::new(file, normalize))
        .cannot_at("read", path)
}

pub fn read(path: &Path, normalize: bool) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path, normalize)?
        .read_to_end(&mut bytes)
        .cannot_at("read", path)?;
    Ok(bytes)
}

/// A new file in the scratch folder. Truncating an old one would make ext4 flush it on close.
pub fn create(path: &Path) -> Result<File> {
    let _ = fs::remove_file(path);
    File::create_new(path).cannot_at("write", path)
}

pub fn store(mut contents: impl Read, path: &Path) -> Result<()> {
    io::copy(&mut contents, &mut create(path)?).cannot_at("write", path)?;
    Ok(())
}

/// A path at which a checker finds the case file as it should be: the file itself, or `copy`.
/// An absent file is an empty one.
pub fn clean_path(path: Option<&Path>, normalize: bool, copy: PathBuf) -> Result<PathBuf> {
    let Some(path) = path else {
        create(&copy)?;
        return Ok(copy);
    };
    let mut reader = open(path, normalize)?;
    if normalize {
        io::copy(&mut reader, &mut io::sink()).cannot_at("read", path)?;
    }
    if reader.changed() {
        store(open(path, true)?, &copy)?;
        Ok(copy)
    } else {
        Ok(path.to_owned())
    }
}

pub fn check_space(folder: &Path) -> Result<()> {
    if disk_is_full(folder) {
        fail!(
            "the disk that holds {} is full; free some space, or set TMPDIR",
            text::path(folder)
        );
    }
    Ok(())
}
