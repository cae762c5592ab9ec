//! Reads BAPCtools' `generators.yaml`, which lists the cases of `data/` and how each is made.
//!
//! The file is a tree of folders and cases. This module walks it and gives every case the name that
//! `bt generate` would, and [`case`] turns one entry into a recipe. The result is a [`Listing`] of
//! what `data/` would hold. Nothing is run or written here: the engine makes the cases in the
//! cache.

mod case;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use walkdir::WalkDir;

use super::metadata::Metadata;
use super::submissions::Submissions;
use super::{NAME_RULE, is_valid_name};
use crate::formats::cases::MAX_CASES;
use crate::formats::yaml::Section;
use crate::fs::listing::is_ignored;
use crate::model::{Notes, Origin, Result, fail};
use crate::text::{self, suggestion};
pub use case::may_have_answer;
use case::{CASE_KEYS, EXTENSIONS, INHERITED_KEYS, Inherited, ListedCase, Sources};

const ROOT_FOLDERS: [&str; 8] = [
    "sample",
    "secret",
    "invalid_output",
    "invalid_answer",
    "invalid_input",
    "valid_output",
    "testing_tool_test",
    "fuzz",
];
const SETTINGS_FILES: [&str; 2] = ["test_group.yaml", "testdata.yaml"];
const FOLDER_KEYS: [&str; 4] = ["data", "include", "generators", "version"];
const MAX_COUNT: usize = 100;

/// What `data/` holds once it has been generated.
#[derive(Default)]
pub struct Listing {
    /// The key is a folder's path under `data/`.
    folders: HashMap<String, ListedFolder>,
    /// Every file that is neither an input nor an answer.
    pub files: Vec<(PathBuf, Origin)>,
}

#[derive(Default)]
pub struct ListedFolder {
    /// What takes the place of its `test_group.yaml`.
    pub settings: Option<Section>,
    pub cases: HashMap<String, Rc<ListedCase>>,
    pub folders: Vec<String>,
}

impl Listing {
    pub fn folder(&self, name: &str) -> Option<&ListedFolder> {
        self.folders.get(name)
    }

    pub fn case(&self, name: &str) -> Option<&ListedCase> {
        let (folder, name) = name.rsplit_once('/')?;
        self.folder(folder)?.cases.get(name).map(Rc::as_ref)
    }
}

pub fn file(package: &Path) -> PathBuf {
    package.join("generators/generators.yaml")
}

/// The path of `name` under `data/`, whose own path is empty.
pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        return name.to_owned();
    }
    format!("{folder}/{name}")
}

/// A package without the file lists nothing.
pub fn read(
    package: &Path,
    metadata: &Metadata,
    submissions: &Submissions,
    notes: &mut Notes,
) -> Result<Listing> {
    let file = file(package);
    if file.symlink_metadata().is_err() && !file.with_extension("yml").exists() {
        return Ok(Listing::default());
    }
    let mut warnings = Vec::new();
    let listing = Section::read(&file).and_then(|root| {
        let sources = Sources {
            package,
            metadata,
            submissions,
            file_lists: root.get("generators"),
            known: HashMap::new(),
        };
        walk(&root, sources, &mut warnings)
    });
    let stored = stored_cases(&package.join("data"));
    let complaint = listing
        .as_ref()
        .ok()
        .and_then(|listing| unlisted(listing, &stored, &file));

    // Older releases of BAPCtools had other keys and other numbers, so their data is taken as it
    // is.
    if !metadata.is_final && stored.iter().any(|name| text::is_under(name, "secret")) {
        let cause = listing.as_ref().err().map(ToString::to_string);
        if let Some(cause) = cause.or(complaint.clone()) {
            let shown = text::path(&file);
            let reason =
                format!("{shown} is not used, and only the stored cases are judged: {cause}");
            notes.skipped.push(reason);
            return Ok(Listing::default());
        }
    }
    notes.warnings.extend(warnings);
    notes.warnings.extend(complaint);
    listing
}

/// The names of the inputs that are in `data`.
fn stored_cases(data: &Path) -> Vec<String> {
    let is_wanted = |name: &str| !is_ignored(name) && !name.ends_with(".files");
    let walk = WalkDir::new(data).sort_by_file_name().into_iter();
    let walk = walk.filter_entry(|entry| is_wanted(&text::name(entry.file_name())));
    let mut names = Vec::new();
    for entry in walk.flatten() {
        let relative = entry.path().strip_prefix(data).unwrap_or(entry.path());
        let parts: Vec<String> = relative.iter().map(text::name).collect();
        names.extend(parts.join("/").strip_suffix(".in").map(str::to_owned));
    }
    names
}

/// A complaint about the stored cases that `listing` lacks, which `bt generate` would remove.
fn unlisted(listing: &Listing, stored: &[String], file: &Path) -> Option<String> {
    let mut missing = stored.iter().filter(|name| listing.case(name).is_none());
    let first = missing.next()?;
    let others = match missing.count() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    let file = text::path(file);
    Some(format!(
        "{file} does not list data/{first}.in{others}; list or remove what is stored"
    ))
}

/// A case with its file name.
type NamedCase = (String, Rc<ListedCase>);

struct Walker<'a> {
    sources: Sources<'a>,
    warnings: &'a mut Vec<String>,
    listing: Listing,
    /// For each key so far, the cases under each entry that has it.
    by_key: HashMap<String, Vec<Vec<NamedCase>>>,
    /// One counter numbers the cases of the whole file.
    last_number: usize,
    numbered_cases: usize,
    listed_cases: usize,
}

/// Lists the folders in the order in which BAPCtools numbers them.
fn walk<'a>(
    root: &Section,
    sources: Sources<'a>,
    warnings: &'a mut Vec<String>,
) -> Result<Listing> {
    if root.is_present() && !is_folder(root) {
        return Err(root.expected("the cases to be under `data`"));
    }
    root.get("data").expect_map()?;
    let defaults = Inherited {
        solution: sources.submissions.reference.clone(),
        salt: String::new(),
        retries: 1,
    };
    let mut walker = Walker {
        sources,
        warnings,
        listing: Listing::default(),
        by_key: HashMap::new(),
        last_number: 0,
        numbered_cases: count_numbered_cases(root)?,
        listed_cases: 0,
    };
    walker.folder(root, "", &defaults)?;
    Ok(walker.listing)
}

impl Walker<'_> {
    /// Lists the folder `path`, and returns every case in and under it.
    fn folder(
        &mut self,
        entry: &Section,
        path: &str,
        inherited: &Inherited,
    ) -> Result<Vec<NamedCase>> {
        self.check_keys(entry, &[&FOLDER_KEYS, &SETTINGS_FILES])?;
        let keys = inherited.overridden_by(entry, &self.sources)?;
        // A folder is listed even if it stays empty.
        self.listed(path);
        self.settings(entry, path)?;
        let included = self.included(&entry.get("include"))?;

        let data = entry.get("data");
        let children = children(&data, path.is_empty())?;
        let folders = children
            .iter()
            .filter(|(_, child)| is_folder(child))
            .count();
        let mut last_folder = 0;
        let mut all = Vec::new();
        for (key, child) in children {
            if !is_folder(&child) {
                all.extend(self.cases(&child, &key, data.is_list(), path, &keys)?);
                continue;
            }
            let mut name = key.clone();
            if data.is_list() {
                last_folder += 1;
                name = numbered(&key, last_folder, folders);
            }
            check_name(&name, &child)?;
            let inner = self.folder(&child, &join(path, &name), &keys)?;
            self.listed(path).folders.push(name);
            all.extend(inner.clone());
            self.by_key.entry(key).or_default().push(inner);
        }
        for named in included {
            if self.add(path, &named, &entry.get("include"))? {
                all.push(named);
            }
        }
        Ok(all)
    }

    fn settings(&mut self, entry: &Section, path: &str) -> Result<()> {
        let Some(file) = SETTINGS_FILES.into_iter().find(|file| entry.has(file)) else {
            return Ok(());
        };
        let settings = entry.get(file);
        settings.expect_map()?;
        // BAPCtools lays the file out in its own way, and that copy is as good as ours.
        let stored = Section::read(&self.sources.package.join("data").join(path).join(file));
        let is_stored = stored.is_ok_and(|stored| stored.means_the_same_as(&settings));
        if !settings.entries().is_empty() && !is_stored {
            let text = settings.to_document().into_bytes();
            self.add_file(&join(path, file), Origin::Text(text));
        }
        self.listed(path).settings = Some(settings);
        Ok(())
    }

    fn included(&self, include: &Section) -> Result<Vec<NamedCase>> {
        let mut cases = Vec::new();
        for item in include.items() {
            match self.by_key.get(&item.required_text()?).map(Vec::as_slice) {
                Some([only]) => cases.extend_from_slice(only),
                Some(_) => return Err(item.expected("a key that only one case or folder has")),
                None => return Err(item.expected("the key of an earlier case or folder")),
            }
            if cases.len() > MAX_CASES {
                return Err(include.expected(&format!("at most {MAX_CASES} cases")));
            }
        }
        Ok(cases)
    }

    /// Lists the cases that one entry stands for.
    fn cases(
        &mut self,
        entry: &Section,
        key: &str,
        is_numbered: bool,
        path: &str,
        inherited: &Inherited,
    ) -> Result<Vec<NamedCase>> {
        self.check_keys(entry, &[&CASE_KEYS, &EXTENSIONS])?;
        let keys = inherited.overridden_by(entry, &self.sources)?;
        let is_solved = matches!(path.split('/').next(), Some("sample" | "secret" | "fuzz"));
        let mut cases: Vec<NamedCase> = Vec::new();
        for repeat in repeats(entry)? {
            let mut name = key.to_owned();
            if is_numbered {
                self.last_number += 1;
                name = numbered(key, self.last_number, self.numbered_cases);
            }
            name.push_str(&repeat.suffix);
            check_name(&name, entry)?;
            let case = match cases.first() {
                Some((_, first)) if !case::varies(entry) => first.clone(),
                _ => Rc::new(case::read(
                    entry,
                    repeat.count,
                    &keys,
                    is_solved,
                    &mut self.sources,
                )?),
            };
            let named = (name, case);
            self.add(path, &named, entry)?;
            self.by_key
                .entry(key.to_owned())
                .or_default()
                .push(vec![named.clone()]);
            cases.push(named);
        }
        Ok(cases)
    }

    /// Puts a case into the folder `path`, and says whether it is new there.
    fn add(&mut self, path: &str, (name, case): &NamedCase, place: &Section) -> Result<bool> {
        let folder = self.listed(path);
        if let Some(other) = folder.cases.get(name) {
            if Rc::ptr_eq(other, case) {
                return Ok(false);
            }
            let place = place.place();
            fail!("{place}: two cases would be {path}/{name}; rename one");
        }
        if case.recipe.is_some() {
            folder.cases.insert(name.clone(), case.clone());
        }
        self.listed_cases += 1;
        if self.listed_cases > MAX_CASES {
            return Err(place.expected(&format!("at most {MAX_CASES} cases in the file")));
        }
        for (extension, origin) in &case.others {
            self.add_file(&format!("{path}/{name}.{extension}"), origin.clone());
        }
        Ok(true)
    }

    fn listed(&mut self, path: &str) -> &mut ListedFolder {
        self.listing.folders.entry(path.to_owned()).or_default()
    }

    fn add_file(&mut self, name: &str, origin: Origin) {
        let file = self.sources.package.join("data").join(name);
        self.listing.files.push((file, origin));
    }

    /// A key of the other kind of entry means that cases would be lost, so it is an error.
    fn check_keys(&mut self, entry: &Section, own: &[&[&str]]) -> Result<()> {
        let known = [&own.concat()[..], &INHERITED_KEYS].concat();
        for (key, value) in entry.unknown_entries(&known) {
            let place = value.place();
            if key == "data" || key == "include" {
                fail!("{place} is a folder's key, beside those of a case; remove one kind");
            }
            let suggestion = suggestion(&key, known.iter().chain(&CASE_KEYS).copied());
            if value.is_present() && is_folder(entry) && !entry.has("data") && !entry.has("include")
            {
                fail!("{place} is an unknown key, in an entry that gives no case{suggestion}");
            }
            let warning = format!("{place}: unknown key, ignored{suggestion}");
            self.warnings.push(warning);
        }
        Ok(())
    }
}

/// A list keeps its order, and a map is taken alphabetically. The root has an order of its own.
fn children(data: &Section, is_root: bool) -> Result<Vec<(String, Section)>> {
    let mut children = Vec::new();
    for item in data.items() {
        item.expect_map()?;
        let entries = item.entries();
        if data.is_list() && entries.len() != 1 {
            return Err(
                item.expected("one `name: case`, with the case's own keys indented further")
            );
        }
        children.extend(entries);
    }
    if is_root {
        for (key, child) in &children {
            if !ROOT_FOLDERS.contains(&key.as_str()) || !is_folder(child) {
                let known = ROOT_FOLDERS.join(", ");
                return Err(child.expected(&format!("a folder named one of {known}")));
            }
        }
        children.sort_by_key(|(key, _)| ROOT_FOLDERS.iter().position(|known| known == key));
    } else if !data.is_list() {
        children.sort_by(|one, other| one.0.cmp(&other.0));
    }
    Ok(children)
}

/// The name becomes a path that is written to, so it must not lead out of its folder.
fn check_name(name: &str, entry: &Section) -> Result<()> {
    if !is_valid_name(name) || name.ends_with(".in") || name == "test_group" {
        fail!(
            "{}: `{}` cannot name a case or folder; use only {}, and neither `test_group` nor the ending `.in`",
            entry.place(),
            text::name(name),
            NAME_RULE
        );
    }
    Ok(())
}

/// One of the cases that an entry stands for.
struct Repeat {
    /// What `{count}` stands for, if the entry has a `count`.
    count: Option<i64>,
    /// What follows the entry's name.
    suffix: String,
}

fn is_folder(entry: &Section) -> bool {
    entry.is_map()
        && !CASE_KEYS
            .iter()
            .chain(&EXTENSIONS)
            .any(|key| entry.has(key))
}

/// `07-key`, padded to the width of `total`.
fn numbered(key: &str, number: usize, total: usize) -> String {
    let width = total.to_string().len();
    if key.is_empty() {
        return format!("{number:0width$}");
    }
    format!("{number:0width$}-{key}")
}

/// How many cases in and under `folder` take a number.
fn count_numbered_cases(folder: &Section) -> Result<usize> {
    let data = folder.get("data");
    let mut total = 0;
    for (_, entry) in data.items().iter().flat_map(Section::entries) {
        if is_folder(&entry) {
            total += count_numbered_cases(&entry)?;
        } else if data.is_list() {
            total += repeats(&entry)?.len();
        }
    }
    Ok(total)
}

fn repeats(entry: &Section) -> Result<Vec<Repeat>> {
    let count = entry.get("count");
    if !count.is_present() {
        let only = Repeat {
            count: None,
            suffix: String::new(),
        };
        return Ok(vec![only]);
    }
    let Some(values) = count_values(&count) else {
        let expected = "a number, a list of different integers, or a range such as `-4..=5`, that gives 1 to 100 cases";
        return Err(count.expected(expected));
    };
    let mut sorted = values.clone();
    sorted.sort_unstable();
    let mut width = 0;
    if sorted.windows(2).all(|pair| pair[0] + 1 == pair[1]) {
        let lengths = values.iter().map(|value| value.to_string().len());
        width = lengths.max().unwrap_or_default();
    }
    let repeat = |value: i64| Repeat {
        count: Some(value),
        suffix: format!("-{value:0width$}"),
    };
    Ok(values.into_iter().map(repeat).collect())
}

fn count_values(count: &Section) -> Option<Vec<i64>> {
    let mut values = Vec::new();
    if count.is_list() {
        for word in count.words().ok()?? {
            values.push(word.parse().ok()?);
        }
    } else {
        let text = count.required_text().ok()?;
        let (first, last) = text.split_once("..=").unwrap_or(("1", &text));
        let range = first.parse::<i64>().ok()?..=last.parse().ok()?;
        values.extend(range.take(MAX_COUNT + 1));
    }
    let distinct: HashSet<&i64> = values.iter().collect();
    let is_valid = distinct.len() == values.len() && (1..=MAX_COUNT).contains(&values.len());
    is_valid.then_some(values)
}
