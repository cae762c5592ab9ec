//! Unpacks a zip that nobody has vouched for.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use crate::exec::Interrupt;
use crate::formats::cases::MAX_DEPTH;
use crate::formats::is_litter;
use crate::model::units::show_size;
use crate::model::{Context, Result, fail};
use crate::text;

const MAX_ENTRIES: usize = 100_000;

/// Writes only plain files, only under `target`, and at most `max_bytes` in all.
pub fn unpack(path: &Path, target: &Path, max_bytes: u64, interrupt: &Interrupt) -> Result<()> {
    let shown = text::path(path);
    let mut archive =
        match ZipArchive::new(BufReader::new(File::open(path).cannot_at("read", path)?)) {
            Ok(archive) => archive,
            Err(cause) => fail!(
                "{shown} is not a zip that can be read ({cause}); unpack it, and import the folder"
            ),
        };
    if archive.len() > MAX_ENTRIES {
        fail!(
            "{shown} is over the limit of {MAX_ENTRIES} entries; unpack it, and import the folder"
        );
    }
    if archive.has_duplicate_names() {
        fail!("{shown} holds two files of one name; unpack it, and import the folder");
    }
    let mut room = max_bytes;
    for index in 0..archive.len() {
        interrupt.check()?;
        let mut entry = match archive.by_index(index) {
            Ok(entry) => entry,
            Err(cause) => fail!(
                "cannot unpack {shown}: {cause}; unpack it with another tool, and import the folder"
            ),
        };
        let name = entry
            .name()
            .cannot_at("read a name in", path)?
            .replace('\\', "/");
        let about = format!("{} in {shown}", text::clipped(name.as_bytes(), 200));
        let Some(relative) = inside(&name) else {
            fail!(
                "{about} lies outside the archive's folder, or too deep in it; do not use this archive"
            );
        };
        if entry.is_symlink() {
            fail!("{about} is a symbolic link; pack the file itself");
        }
        if name.ends_with('/')
            || relative
                .iter()
                .any(|part| is_litter(&part.to_string_lossy()))
        {
            continue;
        }
        // The sizes that an archive states can lie, so the bytes are counted as they come.
        let written = store(&mut entry.by_ref().take(room + 1), &target.join(relative))
            .cannot(&format!("unpack {about}"))?;
        let Some(left) = room.checked_sub(written) else {
            fail!(
                "{shown} unpacks to more than the limit of {}; raise it with --max-size",
                show_size(max_bytes)
            );
        };
        room = left;
    }
    Ok(())
}

/// An entry's name as a path that can only lead down.
fn inside(name: &str) -> Option<PathBuf> {
    let parts: Vec<&str> = name
        .split('/')
        .filter(|part| !["", "."].contains(part))
        .collect();
    let is_absolute = name.starts_with('/') || name.get(1..3) == Some(":/");
    (!is_absolute && !parts.contains(&"..") && parts.len() <= MAX_DEPTH)
        .then(|| parts.iter().collect())
}

fn store(contents: &mut impl Read, path: &Path) -> io::Result<u64> {
    path.parent().map(fs::create_dir_all).transpose()?;
    io::copy(contents, &mut File::create_new(path)?)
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
