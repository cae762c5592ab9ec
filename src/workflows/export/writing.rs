//! Writes a package's files as a folder or as a zip, with the record that shows them to be ours.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use zip::write::SimpleFileOptions;
use zip::{DateTime, System, ZipWriter};

use crate::exec::{Interrupt, system};
use crate::formats::export::{Contents, Package};
use crate::judge;
use crate::model::units::GIB;
use crate::model::{Context, Result};
use crate::workflows::generating::Hashed;

/// The file that lists the others as `sha256sum` would. Judges pass over a hidden file.
pub const RECORD: &str = ".runner-export";

pub fn record_line(sha256: &str, name: &str) -> String {
    format!("{sha256}  {name}")
}

pub fn folder(package: &Package, folder: &Path, interrupt: &Interrupt) -> Result<()> {
    each_file(package, interrupt, |name, contents| {
        let path = folder.join(name);
        let parent = path.parent().unwrap_or(folder);
        fs::create_dir_all(parent).cannot_at("write", parent)?;
        let file = File::create_new(&path).cannot_at("write", &path)?;
        let sha256 = copy(name, contents, file)?;
        if matches!(contents, Contents::Script(_)) {
            system::make_executable(&path).cannot_at("write", &path)?;
        }
        Ok(sha256)
    })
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
    each_file(package, interrupt, |name, contents| {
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
        copy(&name, contents, &mut zip)
    })?;
    let mut file = zip.finish().cannot_at("write", path)?;
    file.flush().cannot_at("write", path)
}

/// `write` returns the SHA-256 of what it wrote.
fn each_file(
    package: &Package,
    interrupt: &Interrupt,
    mut write: impl FnMut(&str, &Contents) -> Result<String>,
) -> Result<()> {
    let mut record = String::new();
    for (name, contents) in &package.files {
        interrupt.check()?;
        record.push_str(&record_line(&write(name, contents)?, name));
        record.push('\n');
    }
    write(RECORD, &Contents::Bytes(record.into()))?;
    Ok(())
}

fn copy(name: &str, contents: &Contents, file: impl Write) -> Result<String> {
    let mut file = Hashed::new(file);
    match contents {
        Contents::Bytes(bytes) | Contents::Script(bytes) => {
            file.write_all(bytes).cannot(&format!("write {name}"))?;
        }
        Contents::Copy { path, normalize } => {
            let mut source = judge::open(path, *normalize)?;
            io::copy(&mut source, &mut file).cannot_at("copy", path)?;
        }
    }
    Ok(file.sha256())
}
