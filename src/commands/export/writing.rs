//! Writes a package's files as a folder or as a zip, with the record that shows them to be ours.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufWriter, Read, Write};
use std::path::Path;

use zip::write::SimpleFileOptions;
use zip::{DateTime, System, ZipWriter};

use super::package::{Contents, Package};
use crate::exec::{Interrupt, system};
use crate::fs::{Record, copy_with_checksum};
use crate::judge;
use crate::model::units::GIB;
use crate::model::{Context, Result};

/// The name of the package's [`Record`]. Kattis's tools refuse a package with a hidden file.
pub const RECORD: &str = "runner-export.txt";

/// `folder` must be new.
pub fn folder(package: &Package, folder: &Path, interrupt: &Interrupt) -> Result<()> {
    let mut record = Record::open(&folder.join(RECORD))?;
    for (name, contents) in &package.files {
        interrupt.check()?;
        let path = folder.join(name);
        // A file system that ignores the case of letters may take two names for one.
        let standing = record.write(&path, open(contents)?)?;
        standing.require_replaceable(&path, "export the package as a zip")?;
        if matches!(contents, Contents::Script(_)) {
            system::make_executable(&path).cannot_at("write", &path)?;
        }
    }
    record.save()
}

/// Every name starts with `prefix`. No entry tells when or where the zip was made.
pub fn zip(package: &Package, path: &Path, prefix: &str, interrupt: &Interrupt) -> Result<()> {
    let file = File::create_new(path).cannot_at("write", path)?;
    let mut zip = ZipWriter::new(BufWriter::new(file));
    let options = SimpleFileOptions::default()
        .system(System::Unix)
        .last_modified_time(DateTime::DEFAULT)
        .unix_permissions(0o755);
    let mut folders = BTreeSet::new();
    let mut add = |name: &str, contents: &Contents| {
        let name = format!("{prefix}{name}");
        // DOMjudge finds a submission of several files only by its folder's own entry.
        for (end, _) in name.match_indices('/') {
            let folder = &name[..end];
            if folders.insert(folder.to_owned()) {
                zip.add_directory(folder, options)
                    .cannot_at("write", path)?;
            }
        }
        let options = match contents {
            Contents::Script(_) => options,
            Contents::Bytes(_) => options.unix_permissions(0o644),
            Contents::Copy { path, .. } => {
                let is_large = fs::metadata(path).is_ok_and(|file| file.len() > 2 * GIB);
                options.unix_permissions(0o644).large_file(is_large)
            }
        };
        zip.start_file(&name, options).cannot_at("write", path)?;
        copy_with_checksum(open(contents)?, &mut zip).cannot_at("write", path)
    };
    let mut record = Record::default();
    for (name, contents) in &package.files {
        interrupt.check()?;
        record.note(name.as_ref(), add(name, contents)?);
    }
    add(RECORD, &Contents::Bytes(record.to_text().into()))?;
    let mut file = zip.finish().cannot_at("write", path)?;
    file.flush().cannot_at("write", path)
}

fn open(contents: &Contents) -> Result<Box<dyn Read + '_>> {
    Ok(match contents {
        Contents::Bytes(bytes) | Contents::Script(bytes) => Box::new(bytes.as_slice()),
        Contents::Copy { path, normalize } => Box::new(judge::open(path, *normalize)?),
    })
}
