//! Writes a package to its place, as a folder or as a zip.
//!
//! The package is written in a temporary folder and then renamed, so its place changes all at once.
//! Every export holds a [`Record`] of its files' checksums. By that, a later export knows whether
//! what it would replace is an untouched export, or somebody's work that it must leave alone.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use zip::write::SimpleFileOptions;
use zip::{DateTime, System, ZipWriter};

use super::Kind;
use super::package::{Contents, Package};
use crate::exec::{Interrupt, system};
use crate::formats::Repository;
use crate::fs::archive::Archive;
use crate::fs::{FileStatus, Record, copy_with_checksum};
use crate::model::units::GIB;
use crate::model::{Context, Result, fail};
use crate::session::setup::Setup;
use crate::{judge, text};

/// The name of the package's [`Record`]. Kattis's tools refuse a package with a hidden file.
const RECORD: &str = Repository::EXPORT_RECORD;

pub struct Destination {
    path: PathBuf,
    kind: Kind,
    is_zip: bool,
}

/// Whose work is in the package's place.
enum Occupant {
    /// There is nothing, or only an export that nobody has changed.
    Replaceable,
    /// An export in which this file was changed or added.
    Edited(String),
    Foreign,
}

impl Destination {
    pub fn new(setup: &Setup, typed: &Path, kind: Kind) -> Result<Self> {
        let path = setup.path(typed);
        if path.file_name().is_none() || setup.folder.starts_with(&path) {
            fail!(
                "-o {} would put the package in place of a folder that is in use; add a name for it",
                text::name(typed)
            );
        }
        let extension = path.extension().unwrap_or_default();
        let is_zip = extension.eq_ignore_ascii_case("zip") || extension.eq_ignore_ascii_case("kpp");
        let destination = Self { path, kind, is_zip };
        destination.check_is_ours()?;
        Ok(destination)
    }

    /// A judge takes this for the problem's short name.
    fn name(&self) -> String {
        let mut name = self.path.file_name();
        if self.is_zip {
            name = self.path.file_stem();
        }
        text::name(name.unwrap_or_default())
    }

    pub fn warning(&self) -> Option<String> {
        let name = self.name();
        let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
        (self.kind == Kind::Kattis && !name.bytes().all(is_allowed)).then(|| {
            format!("Kattis refuses a package named `{name}`; give -o a name with only a to z and 0 to 9")
        })
    }

    pub fn write(&self, package: &Package, interrupt: &Interrupt) -> Result<()> {
        let parent = self.path.parent().unwrap_or(&self.path);
        fs::create_dir_all(parent).cannot_at("write", parent)?;
        let mut builder = tempfile::Builder::new();
        let temporary = builder.prefix(".runner-").tempdir_in(parent);
        let temporary = temporary.cannot_at("write in", parent)?;
        let new = temporary.path().join("new");
        match (self.is_zip, self.kind) {
            (false, _) => write_folder(package, &new, interrupt)?,
            (true, Kind::Domjudge) => write_zip(package, &new, "", interrupt)?,
            (true, Kind::Kattis | Kind::Student) => {
                write_zip(package, &new, &format!("{}/", self.name()), interrupt)?;
            }
        }
        // Making the cases may have taken long enough for someone to save a file there.
        self.check_is_ours()?;
        let old = temporary.path().join("old");
        if self.path.is_dir() {
            fs::rename(&self.path, &old).cannot_at("replace", &self.path)?;
        }
        let moved = fs::rename(&new, &self.path);
        if moved.is_err() && old.exists() {
            fs::rename(&old, &self.path).cannot_at("put back", &self.path)?;
        }
        moved.cannot_at("write", &self.path)
    }

    fn check_is_ours(&self) -> Result<()> {
        let occupant = match self.path.symlink_metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Occupant::Replaceable,
            Err(error) => return Err(error).cannot_at("write", &self.path),
            Ok(found) if found.is_dir() && !self.is_zip => occupant_of_folder(&self.path)?,
            Ok(found) if found.is_file() && self.is_zip => {
                occupant_of_zip(&self.path).unwrap_or(Occupant::Foreign)
            }
            Ok(_) => Occupant::Foreign,
        };
        let advice = "remove it, or give -o another name";
        match occupant {
            Occupant::Replaceable => Ok(()),
            Occupant::Foreign => FileStatus::Foreign.require_replaceable(&self.path, advice),
            Occupant::Edited(file) => fail!(
                "{file} in {} was changed or added after the export, so the package is left as it is; {advice}",
                text::path(&self.path)
            ),
        }
    }
}

fn occupant_of_folder(folder: &Path) -> Result<Occupant> {
    let record_path = folder.join(RECORD);
    if !record_path.is_file() {
        let mut entries = fs::read_dir(folder).cannot_at("read", folder)?;
        return Ok(entries
            .next()
            .map_or(Occupant::Replaceable, |_| Occupant::Foreign));
    }
    let record = Record::open(&record_path)?;
    for entry in WalkDir::new(folder) {
        let entry = entry.cannot_at("read", folder)?;
        if entry.file_type().is_dir() || entry.path() == record_path {
            continue;
        }
        if !record.status(entry.path())?.is_replaceable() {
            return Ok(Occupant::Edited(text::name(entry.relative_path())));
        }
    }
    Ok(Occupant::Replaceable)
}

/// `None` if it has no record, or cannot be read.
fn occupant_of_zip(path: &Path) -> Option<Occupant> {
    let mut zip = Archive::from_file(File::open(path).ok()?).ok()?;
    let mut files = zip.entries();
    files.retain(|entry| !entry.is_folder());
    let is_record = |name: &str| name.split_once('/').map_or(name, |(_, rest)| rest) == RECORD;
    let record = files.remove(files.iter().position(|file| is_record(&file.name))?);
    let prefix = record.name.strip_suffix(RECORD)?;
    let record = Record::parse(zip.open_entry(record.index).ok()?).ok()?;
    for file in files {
        let noted = record.checksum(file.name.strip_prefix(prefix)?.as_ref());
        let contents = zip.open_entry(file.index).ok()?;
        if !FileStatus::of_contents(contents, noted)
            .ok()?
            .is_replaceable()
        {
            return Some(Occupant::Edited(text::name(file.name)));
        }
    }
    Some(Occupant::Replaceable)
}

/// `folder` must be new.
fn write_folder(package: &Package, folder: &Path, interrupt: &Interrupt) -> Result<()> {
    let mut record = Record::open(&folder.join(RECORD))?;
    for (name, contents) in &package.files {
        interrupt.check()?;
        let path = folder.join(name);
        // A file system that ignores the case of letters may take two names for one.
        let status = record.write(&path, open(contents)?)?;
        status.require_replaceable(&path, "export the package as a zip")?;
        if matches!(contents, Contents::Script(_)) {
            system::make_executable(&path).cannot_at("write", &path)?;
        }
    }
    record.save()
}

/// Every name starts with `prefix`. No entry tells when or where the zip was made.
fn write_zip(package: &Package, path: &Path, prefix: &str, interrupt: &Interrupt) -> Result<()> {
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
