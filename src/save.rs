//! Writes files whole or not at all.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::NamedTempFile;

use crate::model::{Context, Result, fail};
use crate::text;

/// Writes a file that must not exist yet.
pub fn create(path: &Path, contents: &[u8]) -> Result<()> {
    match beside(path, contents).and_then(|file| Ok(file.persist_noclobber(path)?)) {
        Err(error)
            if error.kind() == io::ErrorKind::AlreadyExists && path.symlink_metadata().is_ok() =>
        {
            fail!("{} exists already, and is left as it is", text::path(path))
        }
        other => other.map(drop).cannot_at("write", path),
    }
}

/// Writes a file, in place of any that is there. A link is followed, and a device is written to.
pub fn replace(path: &Path, contents: &[u8]) -> Result<()> {
    let write = || match fs::metadata(path) {
        Ok(old) if !old.is_file() => fs::write(path, contents),
        Ok(old) => {
            let real = path.canonicalize()?;
            let file = beside(&real, contents)?;
            file.as_file().set_permissions(old.permissions())?;
            Ok(file.persist(real).map(drop)?)
        }
        Err(_) => Ok(beside(path, contents)?.persist(path).map(drop)?),
    };
    write().cannot_at("write", path)
}

/// A hidden file in the same folder, from where a rename is atomic.
fn beside(path: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new()
        .prefix(".runner-")
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(folder)?;
    file.write_all(contents)?;
    Ok(file)
}
