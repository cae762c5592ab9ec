//! Lists and reads the files of a folder or a zip, without unpacking it.
//!
//! Both are listed alike, and nothing is left out here for its name alone. What is a student, and
//! what is a program, is decided later and in the same way for both.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::file_names::{Visibility, visibility};
use crate::exec::system::RealPath;
use crate::fs::archive::{self, Archive, OpenError, ReadError};
use crate::model::units::show_size;
use crate::model::{Context, Result, fail};
use crate::text;

/// The most files that one student may hand in, apart from what tools left there.
pub const MAX_FILES: usize = 10_000;

pub struct Download {
    pub path: PathBuf,
    archive: Option<Archive>,
}

/// A file or folder at the top of the download.
pub struct Item {
    pub name: String,
    /// Its whole path, to show.
    pub origin: String,
    pub is_folder: bool,
    on_disk: Option<PathBuf>,
    pub entries: Vec<Entry>,
}

#[derive(Clone)]
pub struct Entry {
    /// Its path within its item or its student's hand-in, with `/` between the parts.
    pub path: String,
    /// Its whole path, to show.
    pub origin: String,
    pub location: Location,
}

#[derive(Clone)]
pub enum Location {
    Disk(PathBuf),
    /// Its index in the zip that lists it.
    Packed(usize),
    /// A zip lists a folder too, and it may be all that is left of a student.
    Folder,
    /// It cannot be read. This is a phrase that follows its name.
    Unreadable(String),
}

impl Entry {
    /// `archive` is the zip that lists it, if any. The error is a phrase that follows its name.
    pub fn read(
        &self,
        archive: Option<&mut Archive>,
        limit: u64,
    ) -> std::result::Result<Vec<u8>, String> {
        let read = match (&self.location, archive) {
            (Location::Packed(index), Some(archive)) => archive.read(*index, limit),
            (Location::Disk(path), _) => match File::open(path) {
                Ok(mut file) => archive::read_within(&mut file, limit),
                Err(cause) => Err(ReadError::Io(cause)),
            },
            (Location::Unreadable(reason), _) => return Err(reason.clone()),
            (Location::Packed(_), None) | (Location::Folder, _) => {
                return Err("is not a file".to_owned());
            }
        };
        read.map_err(|error| match error {
            ReadError::Link => "is a symbolic link; hand in the file itself".to_owned(),
            ReadError::OverLimit => format!("is over the limit of {}", show_size(limit)),
            ReadError::Io(cause) => format!("cannot be read ({})", text::name(cause.to_string())),
        })
    }
}

impl Download {
    pub fn open(path: &Path) -> Result<Self> {
        let shown = text::path(path);
        let mut archive = None;
        if path.is_file() {
            let file = File::open(path).cannot_at("read", path)?;
            match Archive::from_file(file) {
                Ok(opened) => archive = Some(opened),
                Err(OpenError::NotZip(cause)) => fail!(
                    "{shown} is not a folder, nor a zip that can be read ({cause}); download it again, or unpack it"
                ),
                Err(error) => fail!("{shown} {error}; unpack it, and grade the folder"),
            }
        } else if !path.is_dir() {
            fail!(
                "{shown} is not a folder or a zip; name the download, or the folder that holds <student>/<problem>.<ext>"
            );
        }
        let path = path.to_owned();
        Ok(Self { path, archive })
    }

    /// All of it, as the hand-in of one student.
    pub fn whole(&self) -> Item {
        let Some(archive) = &self.archive else {
            return item_on_disk(&self.path);
        };
        let origin = text::path(&self.path);
        Item {
            name: text::name(self.path.file_stem().unwrap_or_default()),
            entries: packed_entries(archive, &origin),
            origin,
            is_folder: true,
            on_disk: None,
        }
    }

    /// What lies at its top.
    pub fn items(&self) -> Result<Vec<Item>> {
        match self.archive {
            Some(_) => self.whole().children(),
            None => items_on_disk(&self.path),
        }
    }

    /// The zip that its packed entries are in, if it is one.
    pub fn archive(&mut self) -> Option<&mut Archive> {
        self.archive.as_mut()
    }
}

impl Item {
    /// What lies directly in this folder.
    pub fn children(&self) -> Result<Vec<Self>> {
        if let Some(path) = &self.on_disk {
            return items_on_disk(path);
        }
        let mut items: HashMap<&str, Self> = HashMap::new();
        for entry in self.entries.iter().filter(|entry| !entry.path.is_empty()) {
            let (name, rest) = entry.path.split_once('/').unwrap_or((&entry.path, ""));
            let item = items.entry(name).or_insert_with(|| Self {
                name: name.to_owned(),
                origin: format!("{}/{}", self.origin, text::name(name)),
                is_folder: !rest.is_empty() || matches!(entry.location, Location::Folder),
                on_disk: None,
                entries: Vec::new(),
            });
            let path = rest.to_owned();
            item.entries.push(Entry {
                path,
                ..entry.clone()
            });
        }
        Ok(sorted_by_name(items.into_values().collect()))
    }
}

/// The files of a zip whose path is shown as `origin`.
pub fn packed_entries(archive: &Archive, origin: &str) -> Vec<Entry> {
    let mut entries = Vec::new();
    for packed in archive.entries() {
        let name = packed.path();
        let parts = name
            .split('/')
            .filter(|part| !["", ".", ".."].contains(part));
        let parts: Vec<&str> = parts.collect();
        if parts.is_empty() {
            continue;
        }
        let location = match archive::inside(&name) {
            _ if packed.is_folder() => Location::Folder,
            Some(_) => Location::Packed(packed.index),
            None => {
                Location::Unreadable("lies outside its zip's folder, or too deep in it".to_owned())
            }
        };
        let path = parts.join("/");
        entries.push(Entry {
            origin: format!("{origin}/{}", text::name(&path)),
            path,
            location,
        });
    }
    entries
}

/// The name itself, unless it is not Unicode. Then escapes keep it apart from others.
fn own_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_str()
        .map_or_else(|| text::name(name), str::to_owned)
}

fn items_on_disk(folder: &Path) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    for entry in fs::read_dir(folder).cannot_at("read", folder)? {
        items.push(item_on_disk(&entry.cannot_at("read", folder)?.path()));
    }
    Ok(sorted_by_name(items))
}

fn sorted_by_name(mut items: Vec<Item>) -> Vec<Item> {
    items.sort_by(|a, b| a.name.cmp(&b.name));
    items
}

fn item_on_disk(root: &Path) -> Item {
    let is_folder = root.is_dir();
    let within = |path: &Path| {
        let parts = path.strip_prefix(root).unwrap_or(path).iter();
        Vec::from_iter(parts.map(|part| own_name(part.as_ref()))).join("/")
    };
    let walk = WalkDir::new(root).into_iter();
    let walk = walk.filter_entry(|found| visibility(&within(found.path())) != Visibility::Unlisted);
    let mut entries = Vec::new();
    let mut plain_files = 0;
    for found in walk {
        let (path, location) = match found {
            Ok(found) if found.path().is_dir() => continue,
            Ok(found) => (
                found.path().to_owned(),
                location_on_disk(found.path(), root),
            ),
            Err(cause) => {
                let path = cause.path().unwrap_or(root).to_owned();
                (path, Location::Unreadable("cannot be opened".to_owned()))
            }
        };
        let entry = Entry {
            path: within(&path),
            origin: text::path(&path),
            location,
        };
        plain_files += usize::from(visibility(&entry.path) == Visibility::Plain);
        entries.push(entry);
        if plain_files > MAX_FILES {
            break;
        }
    }
    Item {
        name: own_name(root),
        origin: text::path(root),
        is_folder,
        on_disk: Some(root.to_owned()),
        entries,
    }
}

fn location_on_disk(path: &Path, root: &Path) -> Location {
    if path.is_symlink() {
        let ends = path.real_path().ok().zip(root.real_path().ok());
        if path == root || !ends.is_some_and(|(real, root)| real.starts_with(root)) {
            let reason = "is a symbolic link out of the student's folder; hand in the file itself";
            return Location::Unreadable(reason.to_owned());
        }
    }
    if !path.is_file() {
        return Location::Unreadable("is not a regular file".to_owned());
    }
    Location::Disk(path.to_owned())
}
