//! The place of a package. It changes all at once, and only if nobody's work is lost by that.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use zip::ZipArchive;

use super::package::{Format, Package};
use super::writing::{self, RECORD};
use crate::exec::Interrupt;
use crate::fs::{Record, Standing};
use crate::model::{Context, Result, fail};
use crate::session::setup::Setup;
use crate::text;

pub struct Destination {
    path: PathBuf,
    format: Format,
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
    pub fn new(setup: &Setup, typed: &Path, format: Format) -> Result<Self> {
        let path = setup.path(typed);
        if path.file_name().is_none() || setup.folder.starts_with(&path) {
            fail!(
                "-o {} would put the package in place of a folder that is in use; add a name for it",
                text::name(typed)
            );
        }
        let extension = path.extension().unwrap_or_default();
        let is_zip = extension.eq_ignore_ascii_case("zip") || extension.eq_ignore_ascii_case("kpp");
        let destination = Self {
            path,
            format,
            is_zip,
        };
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
        (self.format == Format::Kattis && !name.bytes().all(is_allowed)).then(|| {
            format!("a judge may refuse a package named `{name}`; use only a to z and 0 to 9")
        })
    }

    pub fn write(&self, package: &Package, interrupt: &Interrupt) -> Result<()> {
        let parent = self.path.parent().unwrap_or(&self.path);
        fs::create_dir_all(parent).cannot_at("write", parent)?;
        let mut builder = tempfile::Builder::new();
        let draft = builder.prefix(".runner-").tempdir_in(parent);
        let draft = draft.cannot_at("write in", parent)?;
        let new = draft.path().join("new");
        match (self.is_zip, self.format) {
            (false, _) => writing::folder(package, &new, interrupt)?,
            (true, Format::Domjudge) => writing::zip(package, &new, "", interrupt)?,
            (true, Format::Kattis) => {
                writing::zip(package, &new, &format!("{}/", self.name()), interrupt)?;
            }
        }
        // Making the cases may have taken long enough for someone to save a file there.
        self.check_is_ours()?;
        let old = draft.path().join("old");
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
            Ok(found) if found.is_dir() && !self.is_zip => in_folder(&self.path)?,
            Ok(found) if found.is_file() && self.is_zip => {
                in_zip(&self.path).unwrap_or(Occupant::Foreign)
            }
            Ok(_) => Occupant::Foreign,
        };
        let way_on = "remove it, or give -o another name";
        match occupant {
            Occupant::Replaceable => Ok(()),
            Occupant::Foreign => Standing::Foreign.require_replaceable(&self.path, way_on),
            Occupant::Edited(file) => fail!(
                "{file} in {} was changed or added after the export, so the package is left as it is; {way_on}",
                text::path(&self.path)
            ),
        }
    }
}

fn in_folder(folder: &Path) -> Result<Occupant> {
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
        if !record.standing(entry.path())?.is_replaceable() {
            return Ok(Occupant::Edited(text::name(entry.relative_path())));
        }
    }
    Ok(Occupant::Replaceable)
}

/// `None` if it has no record, or cannot be read.
fn in_zip(path: &Path) -> Option<Occupant> {
    let mut zip = ZipArchive::new(BufReader::new(File::open(path).ok()?)).ok()?;
    let is_record = |name: &str| name.split_once('/').map_or(name, |(_, rest)| rest) == RECORD;
    let found = zip.file_names().flatten().find(|name| is_record(name));
    let record_name = found?.into_owned();
    let prefix = record_name.strip_suffix(RECORD)?;
    let record = Record::parse(zip.by_name(&record_name).ok()?).ok()?;
    for index in 0..zip.len() {
        let entry = zip.by_index(index).ok()?;
        let name = entry.name().ok()?.into_owned();
        if name.ends_with('/') || name == record_name {
            continue;
        }
        let noted = record.checksum(name.strip_prefix(prefix)?.as_ref());
        if !Standing::of_contents(entry, noted).ok()?.is_replaceable() {
            return Some(Occupant::Edited(text::name(name)));
        }
    }
    Some(Occupant::Replaceable)
}
