//! Reads the code among one student's files, and in their zips, within limits.
//!
//! A zip counts as a folder. A file that cannot be read is noted, and so is a limit that stopped the
//! reading, since either may hide the program and must not lead to a zero.

use std::collections::HashSet;
use std::path::Path;

use super::code::Outline;
use super::download::{self, Download, Entry, Location, MAX_FILES};
use super::file_names::{self, Visibility, base, folder, visibility};
use super::roster::Upload;
use crate::fs::archive::{Archive, OpenError};
use crate::model::Languages;
use crate::model::units::{MIB, show_size};
use crate::model::{Linking, Traits};
use crate::text;

const MAX_SOURCE: u64 = 4 * MIB;
const MAX_ZIP: u64 = 64 * MIB;
/// The sources and zips of one student together.
const MAX_READ: u64 = 128 * MIB;
const MAX_CODE: usize = 16 * MIB as usize;
const MAX_SOURCES: usize = 500;
const MAX_NESTING: usize = 3;
/// Where a virtual environment keeps scripts, apart from `site-packages`.
const ENVIRONMENT_FOLDERS: [&str; 2] = ["bin/", "Scripts/"];
/// Archives, documents and entries that may hold a program, though the runner cannot get it out.
const UNSUPPORTED_CONTAINERS: [&str; 13] = [
    ".rar",
    ".7z",
    ".tar",
    ".gz",
    ".tgz",
    ".xz",
    ".bz2",
    ".jar",
    ".ipynb",
    ".docx",
    ".rtf",
    "text.html",
    "link.html",
];

#[derive(Default)]
pub struct HandIn {
    pub code: Vec<CodeFile>,
    /// The paths of the files that are no code.
    pub others: Vec<String>,
    /// The paths of the sources and zips that are not read because of where they lie.
    pub set_aside: Vec<String>,
    /// The files that could not be read, and so may hold a program.
    pub unreadable: Vec<UnreadableFile>,
    /// The limit at which reading stopped, so that no choice among the files can be trusted.
    pub exceeded_limit: Option<String>,
    bytes_read: u64,
    files_seen: usize,
}

pub struct UnreadableFile {
    pub path: String,
    /// A phrase that follows the path.
    pub reason: String,
}

#[derive(Clone)]
pub struct CodeFile {
    /// Its path within the hand-in. A zip counts as a folder.
    pub path: String,
    /// Its whole path, to show.
    pub origin: String,
    pub stem: String,
    pub extension: String,
    /// A header has none.
    pub language: Option<String>,
    pub bytes: Vec<u8>,
    pub text: String,
    pub outline: Outline,
}

impl HandIn {
    pub fn read(download: &mut Download, entries: Vec<Entry>, languages: &Languages) -> Self {
        let mut hand_in = Self::default();
        hand_in.add_all(entries, download.archive(), 0, languages);
        hand_in
    }

    /// The files of one attempt.
    pub fn of(uploads: &[&Upload], downloads: &mut [Download], languages: &Languages) -> Self {
        let mut hand_in = Self::default();
        for own in uploads.chunk_by(|a, b| a.download == b.download) {
            let entries = own
                .iter()
                .flat_map(|upload| upload.entries.clone())
                .collect();
            hand_in.add_all(entries, downloads[own[0].download].archive(), 0, languages);
        }
        hand_in
    }

    /// The newest copy of each source in `attempts`, which start with the latest.
    pub fn combined(attempts: &[Self]) -> Self {
        let mut combined = Self::default();
        for attempt in attempts {
            let kept = attempt.not_replaced_by(&combined.code);
            combined.code.extend(kept);
        }
        combined
    }

    /// A newer file replaces those of its name in any folder, since a zip's name may change. But one
    /// that lies beside a program that this attempt lacks belongs to that, and to its folder alone.
    fn not_replaced_by(&self, newer: &[CodeFile]) -> Vec<CodeFile> {
        let name = |file: &CodeFile| format!("{}.{}", file.original_stem(), file.extension);
        let own_names: HashSet<String> = self.code.iter().map(name).collect();
        let new_programs: HashSet<&str> = newer
            .iter()
            .filter(|file| file.outline.has_entry_point && !own_names.contains(&name(file)))
            .map(|file| folder(&file.path))
            .collect();
        let mut kept = self.code.clone();
        for file in newer {
            let place = folder(&file.path);
            let is_elsewhere =
                |own: &CodeFile| new_programs.contains(place) && folder(&own.path) != place;
            let replaced = name(file);
            kept.retain(|own| name(own) != replaced || is_elsewhere(own));
        }
        kept
    }

    /// `archive` is the zip that lists the entries, if any, and `nesting` counts the student's own
    /// zips around them.
    fn add_all(
        &mut self,
        mut entries: Vec<Entry>,
        mut archive: Option<&mut Archive>,
        nesting: usize,
        languages: &Languages,
    ) {
        entries.retain(|entry| !matches!(entry.location, Location::Folder));
        entries.retain(|entry| visibility(&entry.path) != Visibility::Unlisted);
        entries.sort_by(|a, b| text::natural_order(&a.path, &b.path));
        for entry in without_environments(entries) {
            if visibility(&entry.path) == Visibility::SetAside {
                if is_code_or_backup(base(&entry.path), languages) {
                    self.set_aside.push(entry.path);
                }
                continue;
            }
            self.files_seen += 1;
            self.exceeded_limit = self.broken_limit();
            if self.exceeded_limit.is_some() {
                return;
            }
            if let Err(reason) = self.add(&entry, archive.as_deref_mut(), nesting, languages) {
                let path = entry.path;
                self.unreadable.push(UnreadableFile { path, reason });
            }
        }
    }

    fn broken_limit(&self) -> Option<String> {
        let code: usize = self.code.iter().map(|file| file.bytes.len()).sum();
        if self.files_seen > MAX_FILES {
            Some(format!("{MAX_FILES} files"))
        } else if self.code.len() > MAX_SOURCES {
            Some(format!("{MAX_SOURCES} sources"))
        } else if code > MAX_CODE {
            Some(format!("{} of code", show_size(MAX_CODE as u64)))
        } else if self.bytes_read > MAX_READ {
            Some(show_size(MAX_READ))
        } else {
            None
        }
    }

    fn add(
        &mut self,
        entry: &Entry,
        archive: Option<&mut Archive>,
        nesting: usize,
        languages: &Languages,
    ) -> Result<(), String> {
        let name = base(&entry.path);
        let lower = name.to_lowercase();
        if let Some((stem, extension)) = file_names::split_code_name(name, languages) {
            let bytes = self.charge(entry.read(archive, MAX_SOURCE), MAX_SOURCE)?;
            self.code
                .push(CodeFile::new(entry, stem, extension, bytes, languages));
        } else if lower.ends_with(".zip") {
            if nesting == MAX_NESTING {
                return Err(format!("lies within {MAX_NESTING} other zips"));
            }
            let bytes = self.charge(entry.read(archive, MAX_ZIP), MAX_ZIP / 2)?;
            self.add_zip(entry, bytes, nesting, languages)?;
        } else if UNSUPPORTED_CONTAINERS
            .iter()
            .any(|ending| lower.ends_with(ending))
        {
            return Err("may hold the program, but only source files and zips are read".to_owned());
        } else if let Location::Unreadable(reason) = &entry.location {
            return Err(reason.clone());
        } else {
            self.others.push(entry.path.clone());
        }
        Ok(())
    }

    /// Counts a read against [`MAX_READ`]. A failed read counts as `cost_of_failure` bytes, so that
    /// a zip full of oversized files reaches the limit too.
    fn charge(
        &mut self,
        read: Result<Vec<u8>, String>,
        cost_of_failure: u64,
    ) -> Result<Vec<u8>, String> {
        self.bytes_read += read
            .as_ref()
            .map_or(cost_of_failure, |bytes| bytes.len() as u64);
        read
    }

    fn add_zip(
        &mut self,
        zip: &Entry,
        bytes: Vec<u8>,
        nesting: usize,
        languages: &Languages,
    ) -> Result<(), String> {
        let mut archive = Archive::from_bytes(bytes).map_err(|error| match error {
            OpenError::NotZip(_) => "is damaged, or is not a zip".to_owned(),
            OpenError::BadNames => error.to_string(),
        })?;
        let mut entries = download::packed_entries(&archive, &zip.origin);
        for entry in &mut entries {
            entry.path = format!("{}/{}", zip.path, entry.path);
        }
        self.add_all(entries, Some(&mut archive), nesting + 1, languages);
        Ok(())
    }
}

/// Whether the file is a source, or something that students put their programs in.
pub fn may_hold_program(name: &str, languages: &Languages) -> bool {
    let lower = name.to_lowercase();
    let is_container = lower.ends_with(".zip")
        || UNSUPPORTED_CONTAINERS
            .iter()
            .any(|end| lower.ends_with(end));
    is_container || file_names::split_code_name(name, languages).is_some()
}

/// A backup adds a sign or an extension to the name of the file.
fn is_code_or_backup(name: &str, languages: &Languages) -> bool {
    let name = name.trim_end_matches(['~', '#']);
    let original = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    may_hold_program(name, languages) || may_hold_program(original, languages)
}

/// Leaves out Python's virtual environments, which may have any name but always hold one file.
fn without_environments(mut entries: Vec<Entry>) -> Vec<Entry> {
    let mut environments = HashSet::new();
    for entry in entries
        .iter()
        .filter(|entry| base(&entry.path) == "pyvenv.cfg")
    {
        // The environment may have been made in the project's own folder, so that folder stays.
        let root = folder(&entry.path);
        environments.extend(ENVIRONMENT_FOLDERS.map(|name| format!("{root}{name}")));
    }
    // A list that was cut at the limit must still be seen to be over it.
    let is_plain = |entry: &&Entry| visibility(&entry.path) == Visibility::Plain;
    if entries.iter().filter(is_plain).count() <= MAX_FILES {
        entries.retain(|entry| !environments.contains(folder(&entry.path)));
    }
    entries
}

impl CodeFile {
    fn new(
        entry: &Entry,
        stem: &str,
        extension: &str,
        bytes: Vec<u8>,
        languages: &Languages,
    ) -> Self {
        let text = text::read_to_string(bytes.as_slice()).unwrap_or_default();
        let name = format!("{stem}.{extension}");
        let mut language = languages.of(Path::new(&name)).map(|(name, _)| name);
        // `SUM.C` is a C file with its name in capitals, although `sum.C` is C++.
        let looks_like_cpp = text.contains("std::") || text.contains("namespace");
        if extension == "C" && name == name.to_uppercase() && !looks_like_cpp {
            language = Some("c");
        }
        // Compilers go by the extension, in their own case of letters.
        let known = language.and_then(|name| languages.named(name));
        let usual = known.filter(|(_, known)| !known.matches_extension_of(Path::new(&name)));
        let usual = usual.and_then(|(_, known)| known.extensions().next());
        Self {
            path: entry.path.clone(),
            origin: entry.origin.clone(),
            stem: stem.to_owned(),
            extension: usual.unwrap_or(extension).to_owned(),
            outline: Outline::of(&text, language.unwrap_or("c")),
            language: language.map(str::to_owned),
            bytes,
            text,
        }
    }

    /// Its stem without a suffix that copying added, such as ` (1)`.
    pub fn original_stem(&self) -> &str {
        file_names::without_copy_suffixes(&self.stem)
    }

    /// Whether its language lets it use the files beside it without naming them.
    pub fn sees_its_folder(&self) -> bool {
        self.linking() == Linking::Folder
    }

    pub fn traits(&self) -> Option<&'static Traits> {
        Traits::of(self.language.as_deref()?)
    }

    fn linking(&self) -> Linking {
        self.traits()
            .map(|traits| traits.linking)
            .unwrap_or_default()
    }

    pub fn is_same(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }

    /// Whether this file's code calls for `other`, as far as their texts show.
    pub fn uses(&self, other: &Self) -> bool {
        if self.is_same(other) || self.language != other.language {
            return false;
        }
        let outline = &self.outline;
        match self.linking() {
            Linking::Headers => other
                .names()
                .any(|name| outline.included_names.contains(&name)),
            Linking::Classes => !outline.mentions.is_disjoint(&other.outline.defines),
            Linking::Imports | Linking::Folder => {
                other.original_stem() != "main" && outline.mentions.contains(other.original_stem())
            }
        }
    }

    /// Whether `name` means this file, on a system that ignores the case of letters.
    pub fn is_called(&self, name: &str) -> bool {
        self.names().any(|own| own.eq_ignore_ascii_case(name))
    }

    /// Its name in lower case, and those that it had before it was copied.
    pub fn names(&self) -> impl Iterator<Item = String> {
        let stems = file_names::copies_of(&self.stem);
        stems.map(|stem| format!("{stem}.{}", self.extension).to_ascii_lowercase())
    }
}
