//! Lists and reads the files of a folder or a zip, without unpacking it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use zip::ZipArchive;

use super::lms_names;
use crate::exec::system::RealPath;
use crate::formats::{archive, is_litter, list};
use crate::model::units::show_size;
use crate::model::{Context, Result, fail};
use crate::text;

/// The most files that one student may hand in, apart from litter.
pub const MAX_FILES: usize = 10_000;
/// The folders that tools fill with other people's code, or with their own products.
const TOOL_FOLDERS: [&str; 5] = [
    "venv",
    "site-packages",
    "node_modules",
    "CMakeFiles",
    "target",
];

pub struct Download {
    pub path: PathBuf,
    archive: Option<ZipArchive<BufReader<File>>>,
}

/// A file or folder at the top of the download.
pub struct Item {
    pub name: String,
    /// Its whole path, to show.
    pub origin: String,
    pub is_folder: bool,
    pub entries: Vec<Entry>,
}

pub struct Entry {
    /// Its path within its item or its student's work, with `/` between the parts.
    pub path: String,
    /// Its whole path, to show.
    pub origin: String,
    pub place: Place,
}

pub enum Place {
    Disk(PathBuf),
    /// Its index in the zip that lists it.
    Packed(usize),
    /// It cannot be read. This is a phrase that follows its name.
    Fault(String),
}

impl Download {
    pub fn open(path: &Path) -> Result<Self> {
        let shown = text::path(path);
        let mut archive = None;
        if path.is_file() {
            let file = File::open(path).cannot_at("read", path)?;
            match ZipArchive::new(BufReader::new(file)) {
                Ok(opened) => archive = Some(opened),
                Err(cause) => fail!(
                    "{shown} is not a folder, nor a zip that can be read ({cause}); download it again, or unpack it"
                ),
            }
        } else if !path.is_dir() {
            fail!(
                "{shown} is not a folder or a zip; name the download, or the folder that holds <student>/<problem>.<ext>"
            );
        }
        let path = path.to_owned();
        Ok(Self { path, archive })
    }

    /// All of it, as the work of one student.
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
        }
    }

    /// What lies at its top, or in the one folder that a packer has put around it all.
    pub fn items(&self) -> Result<Vec<Item>> {
        if self.archive.is_some() {
            let mut items = split(self.whole());
            if matches!(&items[..], [only] if is_wrapper(only)) {
                items = split(items.remove(0));
            }
            return Ok(items);
        }
        let mut paths = list(&self.path)?;
        if let [only] = &paths[..]
            && only.is_dir()
            && let Ok(inner) = list(only)
            && inner.iter().any(|path| is_from_lms(&own_name(path)))
        {
            paths = inner;
        }
        Ok(paths.iter().map(|path| item_on_disk(path)).collect())
    }

    /// The error is a phrase that follows the file's name.
    pub fn read(&mut self, place: &Place, limit: u64) -> std::result::Result<Vec<u8>, String> {
        match (place, &mut self.archive) {
            (Place::Packed(index), Some(archive)) => read_packed(archive, *index, limit),
            (Place::Disk(path), _) => read_within(File::open(path).map_err(unreadable)?, limit),
            (Place::Fault(fault), _) => Err(fault.clone()),
            (Place::Packed(_), None) => Err(unreadable("it is in no zip")),
        }
    }
}

pub fn unreadable(cause: impl std::fmt::Display) -> String {
    format!("cannot be read ({})", text::name(cause.to_string()))
}

pub fn read_packed(
    archive: &mut ZipArchive<impl Read + Seek>,
    index: usize,
    limit: u64,
) -> std::result::Result<Vec<u8>, String> {
    let entry = archive.by_index(index).map_err(unreadable)?;
    if entry.is_symlink() {
        return Err("is a symbolic link; hand in the file itself".to_owned());
    }
    read_within(entry, limit)
}

/// The sizes that an archive states can lie, so the bytes are counted as they come.
fn read_within(source: impl Read, limit: u64) -> std::result::Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let mut source = source.take(limit + 1);
    source.read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > limit {
        return Err(format!("is over the limit of {}", show_size(limit)));
    }
    Ok(bytes)
}

/// The files of a zip whose path is shown as `origin`.
pub fn packed_entries(archive: &ZipArchive<impl Read + Seek>, origin: &str) -> Vec<Entry> {
    let mut entries = Vec::new();
    for index in 0..archive.len() {
        let Some(Ok(name)) = archive.name_for_index(index) else {
            continue;
        };
        let name = name.replace('\\', "/");
        let parts = name
            .split('/')
            .filter(|part| !["", ".", ".."].contains(part));
        let parts: Vec<&str> = parts.collect();
        let is_ignored = parts.iter().any(|part| is_ignored(part));
        if name.ends_with('/') || parts.is_empty() || is_ignored {
            continue;
        }
        let place = match archive::inside(&name) {
            Some(_) => Place::Packed(index),
            None => Place::Fault("lies outside its zip's folder, or too deep in it".to_owned()),
        };
        let path = parts.join("/");
        entries.push(Entry {
            origin: format!("{origin}/{}", text::name(&path)),
            path,
            place,
        });
    }
    entries.sort_by(|a, b| text::natural_order(&a.path, &b.path));
    entries
}

fn is_ignored(name: &str) -> bool {
    is_litter(name) || TOOL_FOLDERS.contains(&name) || name.starts_with("cmake-build-")
}

fn is_from_lms(name: &str) -> bool {
    lms_names::moodle(name).is_some() || lms_names::canvas(name).is_some()
}

fn is_wrapper(item: &Item) -> bool {
    let paths = || item.entries.iter().map(|entry| entry.path.as_str());
    let holds_students = paths().all(|path| path.contains('/')) || paths().any(is_from_lms);
    item.is_folder && holds_students && !is_from_lms(&item.name)
}

/// The items that lie directly in a packed folder.
fn split(folder: Item) -> Vec<Item> {
    let mut items: BTreeMap<String, Item> = BTreeMap::new();
    for mut entry in folder.entries {
        let whole = std::mem::take(&mut entry.path);
        let (name, rest) = whole.split_once('/').unwrap_or((&whole, ""));
        let item = items.entry(name.to_owned()).or_insert_with(|| Item {
            name: name.to_owned(),
            origin: format!("{}/{}", folder.origin, text::name(name)),
            is_folder: !rest.is_empty(),
            entries: Vec::new(),
        });
        entry.path = rest.to_owned();
        item.entries.push(entry);
    }
    items.into_values().collect()
}

/// The name itself, unless it is not Unicode. Then escapes keep it apart from others.
fn own_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_str()
        .map_or_else(|| text::name(name), str::to_owned)
}

fn item_on_disk(root: &Path) -> Item {
    let is_folder = root.is_dir();
    let walk = WalkDir::new(root).sort_by_file_name().into_iter();
    let walk =
        walk.filter_entry(|found| found.depth() == 0 || !is_ignored(&own_name(found.path())));
    let mut entries = Vec::new();
    for found in walk {
        let (path, place) = match found {
            Ok(found) if found.path().is_dir() => continue,
            Ok(found) => (found.path().to_owned(), place_on_disk(found.path(), root)),
            Err(cause) => {
                let path = cause.path().unwrap_or(root).to_owned();
                (path, Place::Fault("cannot be opened".to_owned()))
            }
        };
        let relative = path.strip_prefix(root).unwrap_or(&path);
        let parts: Vec<String> = relative
            .iter()
            .map(|part| own_name(part.as_ref()))
            .collect();
        entries.push(Entry {
            path: parts.join("/"),
            origin: text::path(&path),
            place,
        });
        if entries.len() > MAX_FILES {
            break;
        }
    }
    Item {
        name: own_name(root),
        origin: text::path(root),
        is_folder,
        entries,
    }
}

fn place_on_disk(path: &Path, root: &Path) -> Place {
    if path.is_symlink() {
        let ends = path.real_path().ok().zip(root.real_path().ok());
        if path == root || !ends.is_some_and(|(real, root)| real.starts_with(root)) {
            let fault = "is a symbolic link out of the student's folder; hand in the file itself";
            return Place::Fault(fault.to_owned());
        }
    }
    if !path.is_file() {
        return Place::Fault("is not a regular file".to_owned());
    }
    Place::Disk(path.to_owned())
}
