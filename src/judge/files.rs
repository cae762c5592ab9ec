//! Case files on their way to a program.
//!
//! A solution never gets a handle through which it could change a case file. It reads a copy or,
//! for a large file that needs no cleaning, a read-only view. A checker is given paths: the file's
//! own if it needs no cleaning, and otherwise that of a clean copy.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::build::Program;
use crate::compare::Normalized;
use crate::exec::{Input, disk_is_full};
use crate::model::{Context, Result, fail};
use crate::text;

/// How many bytes of a file are searched for what is not UTF-8 text.
const SEARCHED: u64 = 1 << 20;

/// Opens a case file. With `normalize`, it reads as the clean UTF-8 file would.
pub fn open(path: &Path, normalize: bool) -> Result<Normalized<File>> {
    File::open(path)
        .and_then(|file| Normalized::new(file, normalize))
        .cannot_at("read", path)
}

pub fn read(path: &Path, normalize: bool) -> Result<Vec<u8>> {
    read_start(path, normalize, u64::MAX)
}

pub fn read_start(path: &Path, normalize: bool, max_bytes: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut start = open(path, normalize)?.take(max_bytes);
    start.read_to_end(&mut bytes).cannot_at("read", path)?;
    Ok(bytes)
}

/// What to do about a case file that, once cleaned, has NUL bytes or invalid UTF-8.
pub fn non_utf8_advice(path: &Path) -> Option<String> {
    // A file that cannot be read is reported by the code that needs its contents.
    let start = read_start(path, true, SEARCHED).ok()?;
    let is_utf8 = match str::from_utf8(&start) {
        Ok(_) => true,
        // The end of the search may have cut a character in two.
        Err(error) => error.error_len().is_none() && start.len() as u64 == SEARCHED,
    };
    let is_text = is_utf8 && memchr::memchr(0, &start).is_none();
    (!is_text).then(|| format!("{} {}", text::path(path), text::NOT_UTF8))
}

/// The standard input through which `program` reads `contents`, which were opened from `path`.
pub fn stdin(
    path: &Path,
    contents: Normalized<File>,
    normalize: bool,
    program: &Program,
) -> Result<Input> {
    let is_large = !contents.is_short()
        && fs::metadata(path).is_ok_and(|metadata| metadata.len() >= Input::LARGE);
    if !is_large {
        return Input::copy_of(contents).cannot_at("pass on", path);
    }
    let needs_no_cleaning = |file: &File| {
        let verdict = Normalized::new(file, normalize).and_then(|mut file| file.is_verbatim());
        verdict.unwrap_or(false)
    };
    if !program.is_sandboxed()
        && let Some(view) = Input::view_of(path, needs_no_cleaning)
    {
        return Ok(view);
    }
    Input::copy_of_large(contents).cannot_at("pass on", path)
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
    if reader.is_verbatim().cannot_at("read", path)? {
        return Ok(path.to_owned());
    }
    // A fault in the rest of the file must be reported under its own name.
    io::copy(&mut reader, &mut io::sink()).cannot_at("read", path)?;
    store(open(path, true)?, &copy)?;
    Ok(copy)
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
