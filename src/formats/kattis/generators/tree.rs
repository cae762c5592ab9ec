//! Walks the folders of `generators.yaml` in the order in which BAPCtools numbers them.

use std::collections::HashMap;
use std::rc::Rc;

use super::case::{self, CASE_KEYS, EXTENSIONS, INHERITED_KEYS, Inherited, ListedCase};
use super::numbering::{self, is_folder};
use super::sources::Sources;
use super::{Listing, join};
use crate::formats::cases::MAX_CASES;
use crate::formats::kattis::names;
use crate::formats::yaml::Section;
use crate::model::{Origin, Result, fail};
use crate::text::{self, suggestion};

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

/// A case with its file name.
type Named = (String, Rc<ListedCase>);

struct Walker<'a> {
    sources: Sources<'a>,
    warnings: &'a mut Vec<String>,
    listing: Listing,
    /// For each key so far, the cases under each entry that has it.
    by_key: HashMap<String, Vec<Vec<Named>>>,
    /// One counter numbers the cases of the whole file.
    last_number: usize,
    numbered_cases: usize,
    listed_cases: usize,
}

pub fn read<'a>(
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
        numbered_cases: numbering::numbered_cases(root)?,
        listed_cases: 0,
    };
    walker.folder(root, "", &defaults)?;
    Ok(walker.listing)
}

impl Walker<'_> {
    /// Lists the folder `path`, and returns every case in and under it.
    fn folder(&mut self, entry: &Section, path: &str, inherited: &Inherited) -> Result<Vec<Named>> {
        self.check_keys(entry, &[&FOLDER_KEYS, &SETTINGS_FILES])?;
        let keys = inherited.overridden_by(entry, &self.sources)?;
        self.listing.folders.entry(path.to_owned()).or_default();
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
                name = numbering::numbered(&key, last_folder, folders);
            }
            check_name(&name, &child)?;
            let inner = self.folder(&child, &join(path, &name), &keys)?;
            self.listing
                .folders
                .entry(path.to_owned())
                .or_default()
                .folders
                .push(name);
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
        self.listing
            .folders
            .entry(path.to_owned())
            .or_default()
            .settings = Some(settings);
        Ok(())
    }

    fn included(&self, include: &Section) -> Result<Vec<Named>> {
        let mut cases = Vec::new();
        for item in include.items() {
            match self.by_key.get(&item.to::<String>()?).map(Vec::as_slice) {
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
    ) -> Result<Vec<Named>> {
        self.check_keys(entry, &[&CASE_KEYS, &EXTENSIONS])?;
        let keys = inherited.overridden_by(entry, &self.sources)?;
        let is_solved = matches!(path.split('/').next(), Some("sample" | "secret" | "fuzz"));
        let mut cases: Vec<Named> = Vec::new();
        for repeat in numbering::repeats(entry)? {
            let mut name = key.to_owned();
            if is_numbered {
                self.last_number += 1;
                name = numbering::numbered(key, self.last_number, self.numbered_cases);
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
    fn add(&mut self, path: &str, (name, case): &Named, place: &Section) -> Result<bool> {
        let folder = self.listing.folders.entry(path.to_owned()).or_default();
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

    fn add_file(&mut self, name: &str, origin: Origin) {
        let file = self.sources.package.join("data").join(name);
        self.listing.files.push((file, origin));
    }

    /// A key of the other kind of entry means that cases would be lost, so it is an error.
    fn check_keys(&mut self, entry: &Section, own: &[&[&str]]) -> Result<()> {
        let known = [&own.concat()[..], &INHERITED_KEYS].concat();
        for (key, value) in entry.entries() {
            if known.contains(&key.as_str()) {
                continue;
            }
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
    if !names::is_valid(name) || name.ends_with(".in") || name == "test_group" {
        fail!(
            "{}: `{}` cannot name a case or folder; use only {}, and neither `test_group` nor the ending `.in`",
            entry.place(),
            text::name(name),
            names::RULE
        );
    }
    Ok(())
}
