//! Unpacks a zip that nobody has vouched for.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use super::listing::is_by_product;
use crate::exec::{Interrupt, system};
use crate::formats::cases::MAX_DEPTH;
use crate::model::units::show_size;
use crate::model::{Context, Result, fail};
use crate::text;

const MAX_ENTRIES: usize = 100_000;

/// Writes only plain files, only under `target`, and at most `max_bytes` in all.
pub fn unpack(path: &Path, target: &Path, max_bytes: u64, interrupt: &Interrupt) -> Result<()> {
    let shown = text::path(path);
    let mut archive = open(path)?;
    let mut room = max_bytes;
    for index in 0..archive.len() {
        interrupt.check()?;
        let entry = match archive.by_index(index) {
            Ok(entry) => entry,
            Err(cause) => fail!(
                "cannot unpack {shown}: {cause}; unpack it with another tool, and import the folder"
            ),
        };
        let name = entry.name().cannot_at("read a name in", path)?;
        let name = name.replace('\\', "/");
        let about = format!("{} in {shown}", text::clipped(name.as_bytes(), 200));
        let Some(relative) = inside(&name) else {
            fail!(
                "{about} lies outside the archive's folder, or too deep in it, or has a name that this system refuses; do not use this archive"
            );
        };
        if entry.is_symlink() {
            fail!("{about} is a symbolic link; pack the file itself");
        }
        if name.ends_with('/') || lies_in_by_product(&relative) {
            continue;
        }
        // The sizes that an archive states can lie, so the bytes are counted as they come.
        let contents = entry.take(room.saturating_add(1));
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

fn open(path: &Path) -> Result<ZipArchive<BufReader<File>>> {
    const MEND: &str = "unpack it, and import the folder";
    let shown = text::path(path);
    let file = File::open(path).cannot_at("read", path)?;
    let archive = match ZipArchive::new(BufReader::new(file)) {
        Ok(archive) => archive,
        Err(cause) => fail!("{shown} is not a zip that can be read ({cause}); {MEND}"),
    };
    if archive.len() > MAX_ENTRIES {
        fail!("{shown} is over the limit of {MAX_ENTRIES} entries; {MEND}");
    }
    if archive.has_duplicate_names() {
        fail!("{shown} holds two files of one name; {MEND}");
    }
    Ok(archive)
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
