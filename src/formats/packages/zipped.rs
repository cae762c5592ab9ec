//! Packages that come as a zip. Each is unpacked once, into the cache.

use std::fs;
use std::path::{Path, PathBuf};

use crate::cache::{Cache, Key};
use crate::exec::{Interrupt, Stamp};
use crate::fs::archive;
use crate::model::units::GIB;
use crate::model::{Context, Result};
use crate::text::file_stem;

const MAX_BYTES: u64 = 8 * GIB;

pub fn is_zip(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("zip") && path.is_file()
}

/// The folder that holds the zip's files. It is named after the zip, and lasts while that does
/// not change.
pub fn unpack(zip: &Path) -> Result<PathBuf> {
    #[derive(Hash)]
    struct UnpackedKey<'a>(&'a Path, Option<Stamp>);
    let cache = Cache::open()?;
    let home = cache.folder(&Key::of(&UnpackedKey(zip, Stamp::of(zip))))?;
    let folder = home.join(folder_name(zip));
    if folder.is_dir() {
        return Ok(folder);
    }
    // The rename keeps a half-unpacked package from ever being found.
    let draft = tempfile::tempdir_in(&home).cannot_at("write in", &home)?;
    archive::unpack(zip, draft.path(), MAX_BYTES, &Interrupt::default())?;
    let renamed = fs::rename(draft.path(), &folder);
    // Another runner may have unpacked the same zip meanwhile.
    if !folder.is_dir() {
        renamed.cannot_at("create", &folder)?;
    }
    Ok(folder)
}

/// Polygon ends a zip's name with `$linux` or `$windows`, which is no part of the problem's.
fn folder_name(zip: &Path) -> String {
    let stem = file_stem(zip);
    let name = stem.split('$').next().unwrap_or_default();
    match name.trim_matches('.') {
        "" => "package".to_owned(),
        name => name.to_owned(),
    }
}
